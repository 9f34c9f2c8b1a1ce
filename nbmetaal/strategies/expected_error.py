"""Expected error reduction (Roy and McCallum 2001)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nbmetaal.core.arrays import Floats
from nbmetaal.core.stored import Stored, require_count
from nbmetaal.state import State
from nbmetaal.strategies.candidates import spread
from nbmetaal.strategies.refit import Refitter
from nbmetaal.strategies.simple import Random, Uncertainty

JUDGED_ROWS = 1000


@dataclass(frozen=True)
class ExpectedError(Stored, stored_as="strategies.ExpectedError"):
    """Ask the row whose answer should leave the model the fewest errors: the most helpful question.

    It tries both answers for each candidate, and weighs them by the model's present belief. That
    is two small fits a candidate, so it scores only `candidates` rows, a seeded draw from five
    times as many that the model is least sure of. Errors are counted on those and 1,000 random rows.

    Examples
    --------
    >>> policy = nm.policies.Single(nm.strategies.ExpectedError(candidates=3))
    >>> session = nm.Session([[x] for x in range(50)], None, policy=policy, labels={0: False, 49: True})
    >>> session.run(lambda task: task.row > 20, tasks=3, progress=False)
    3
    """

    candidates: int = 10

    def __post_init__(self) -> None:
        require_count("candidates", self.candidates)

    def __call__(self, state: State) -> Floats:
        if state.model is None:
            return Random()(state)
        unsure = state.best(Uncertainty()(state), 5 * self.candidates)
        rows = state.rng("expected error").permutation(unsure)[: self.candidates]
        judged = np.setdiff1d(state.sample(JUDGED_ROWS, "judged"), rows)
        refitter = Refitter(state, np.concatenate([rows, judged]))

        def errors(place: int, label: bool) -> float:
            beliefs = refitter.probabilities([*refitter.examples, refitter.imagined(place, label)])
            return float(np.delete(np.minimum(beliefs, 1 - beliefs), place).sum())

        chances = enumerate(state.model.scores[rows])
        expected = [chance * errors(at, True) + (1 - chance) * errors(at, False) for at, chance in chances]
        return spread(state, rows, -np.array(expected))
