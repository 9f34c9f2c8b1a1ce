"""ALBL: Active Learning by Learning (Hsu and Lin 2015), on EXP4.P (Beygelzimer and others 2011)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from nbmetaal.core.arrays import Floats
from nbmetaal.core.rounds import Round
from nbmetaal.policies.blender import Bandit, followed, horizon
from nbmetaal.policies.rewards import Evidence, answered, evidence
from nbmetaal.state import State
from nbmetaal.strategies import Random, Strategy
from nbmetaal.strategies.base import favourites

DELTA = 0.1
FREE_DRAWS = 20  # in a round, beyond one for each row; then the uniform expert keeps to open rows


def least_probability(experts: int, horizon: int) -> float:
    return min(1 / experts, math.sqrt(math.log(experts) / (experts * horizon)))


def exp4p_probabilities(log_weights: Floats, horizon: int) -> Floats:
    least = least_probability(len(log_weights), horizon)
    return (1 - len(log_weights) * least) * softmax(log_weights) + least


def exp4p_gain(probabilities: Floats, advice: Floats, reward: float, horizon: int) -> Floats:
    """What a draw adds to each log weight. `advice` is the chance that each expert gave the drawn row."""
    experts = len(probabilities)
    doubt = math.sqrt(math.log(experts / DELTA) / (experts * horizon)) / probabilities
    return least_probability(experts, horizon) / 2 * (reward * advice / (probabilities @ advice) + doubt)


@dataclass(frozen=True)
class ALBL(Bandit, stored_as="policies.ALBL"):
    """Draw a strategy, ask its best row, and reward it with the new model's importance-weighted accuracy.

    `Random` always takes part, so that every row has a chance to weigh by. It may draw a row that is
    already labelled, which is free. `balanced` gives each class half of the reward. With
    `experience` it is T-ALBL, and starts from an earlier session's probabilities.

    Examples
    --------
    >>> session = nm.Session([[x] for x in range(50)], None, policy=nm.policies.ALBL(), budget=0.3)
    >>> session.run(lambda task: task.row > 20, progress=False)
    10
    >>> list(session.experience()["probabilities"])
    ['Uncertainty', 'Representative', 'Quire', 'Random']
    """

    balanced: bool = field(default=False, kw_only=True)
    algorithm: ClassVar[str] = "ALBL"

    @property
    def members(self) -> Sequence[Strategy]:
        return [*(strategy for strategy in self.strategies if strategy != Random()), Random()]

    def pick(self, state: State, count: int) -> tuple[list[int], str, dict[str, Any]]:
        memory, rng = self.memory(state), state.rng("albl")
        planned = horizon(state, memory["queries"])
        probabilities = exp4p_probabilities(np.array(memory["log_weights"]), planned)
        rankings = [favourites(member, state, count).tolist() for member in self.members[:-1]]
        pool = state.pool.cached("askable rows", lambda whole: np.flatnonzero(whole.askable))
        rows: dict[int, int] = {}  # with the member that chose each
        draws: list[dict[str, Any]] = []
        while len(rows) < count:
            patient = len(draws) - len(rows) < FREE_DRAWS + count
            among = pool if patient else np.setdiff1d(np.flatnonzero(state.open), list(rows))
            best = [next(row for row in ranking if row not in rows) for ranking in rankings]
            member = int(rng.choice(len(probabilities), p=probabilities))
            row = best[member] if member < len(best) else int(rng.choice(among))
            advice = [*(float(row == favourite) for favourite in best), 1 / len(among)]
            weight = 1 / (len(pool) * float(probabilities @ advice))
            draws.append({"key": state.pool.key(row), "member": member, "advice": advice, "weight": weight})
            if state.open[row]:
                rows.setdefault(row, member)
        numbers = {"probabilities": self.named(probabilities), "horizon": planned, "draws": draws}
        return list(rows), followed(self, list(rows.values()), probabilities), numbers

    def measure(self, state: State, finished: Round) -> dict[str, Any]:
        memory, planned = self.memory(state), finished.numbers["horizon"]
        log_weights, reward = np.array(memory["log_weights"]), None
        if (draws := answered(state, finished)) and (seen := evidence(state, self.own_rounds(state))):
            reward, probabilities = self.reward(seen, planned), exp4p_probabilities(log_weights, planned)
            log_weights += sum(exp4p_gain(probabilities, np.array(draw["advice"]), reward, planned) for draw in draws)
        return {
            "reward": reward,
            "probabilities": self.named(exp4p_probabilities(log_weights, planned)),
            "log_weights": log_weights.tolist(),
            "queries": memory["queries"] + len(finished.answers),
        }

    def reward(self, seen: Evidence, horizon: int) -> float:
        """Σ [right] / q over the draws, divided by n T."""
        return seen.accuracy(self.balanced) * float(seen.weights.sum()) / horizon


@dataclass(frozen=True)
class ALBLTrain(ALBL, stored_as="policies.ALBLTrain"):
    """ALBL rewarded with plain training accuracy, which flatters a strategy that asks easy questions.

    Examples
    --------
    >>> session = nm.Session([[x] for x in range(50)], None, policy=nm.policies.ALBLTrain(), budget=0.3)
    >>> _ = session.run(lambda task: task.row > 20, progress=False)
    >>> 0 <= session.history.rounds[-1].outcome["reward"] <= 1
    True
    """

    algorithm: ClassVar[str] = "ALBL-Train"

    def reward(self, seen: Evidence, horizon: int) -> float:
        return seen._replace(weights=np.ones_like(seen.weights)).accuracy(self.balanced)
