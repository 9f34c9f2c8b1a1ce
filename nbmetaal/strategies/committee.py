"""Query by committee (Seung, Opper and Sompolinsky 1992), with bagging (Abe and Mamitsuka 1998)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from nbmetaal.core.arrays import Floats
from nbmetaal.core.stored import Stored, require_count
from nbmetaal.state import State
from nbmetaal.strategies.candidates import CANDIDATES, candidates, spread
from nbmetaal.strategies.refit import Refitter
from nbmetaal.strategies.simple import Random


@dataclass(frozen=True)
class Committee(Stored, stored_as="strategies.Committee"):
    """Ask the row on which models of resampled answers disagree most, by Jensen-Shannon divergence.

    Each class is resampled apart, so that no member loses a rare one. A query costs `members`
    small fits. In a larger pool it scores a seeded subset of `candidates` rows.

    Examples
    --------
    >>> policy = nm.policies.Single(nm.strategies.Committee(members=7))
    >>> session = nm.Session([[x] for x in range(50)], None, policy=policy, labels={0: False, 49: True})
    >>> session.run(lambda task: task.row > 20, tasks=3, progress=False)
    3
    """

    members: int = 5
    candidates: int | None = CANDIDATES

    def __post_init__(self) -> None:
        require_count("members", self.members, least=2)
        if self.candidates is not None:
            require_count("candidates", self.candidates)

    def __call__(self, state: State) -> Floats:
        if state.model is None:
            return Random()(state)
        rows, rng = candidates(state, self.candidates), state.rng("committee")
        refitter = Refitter(state, rows)
        classes = [[example for example in refitter.examples if example.label == label] for label in (False, True)]
        bags = [[part[at] for part in classes for at in rng.choice(len(part), len(part))] for _ in range(self.members)]
        votes = np.array([refitter.probabilities(bag) for bag in bags], dtype=float)
        return spread(state, rows, _entropy(votes.mean(axis=0)) - _entropy(votes).mean(axis=0))


def _entropy(probabilities: Floats) -> Floats:
    return entr(probabilities) + entr(1 - probabilities)
