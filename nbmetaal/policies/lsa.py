"""LSA and T-LSA: Linear Strategy Aggregation (Chu and Lin 2016), on LinUCB (Li and others 2010)."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from nbmetaal.core.arrays import Floats, highest
from nbmetaal.core.rounds import Round
from nbmetaal.policies.blender import Bandit
from nbmetaal.policies.rewards import answered, evidence
from nbmetaal.state import State
from nbmetaal.strategies.base import scaled

LEAST_BOUND = 0.001


def upper_bounds(a: Floats, b: Floats, contexts: Floats, alpha: float) -> Floats:
    """u = w·z + α sqrt(z' A⁻¹ z) with w = A⁻¹ b, for each column z of `contexts`."""
    inverse = np.linalg.inv(a)
    return inverse @ b @ contexts + alpha * np.sqrt(np.einsum("ij,ij->j", contexts, inverse @ contexts))


@dataclass(frozen=True)
class LSA(Bandit, stored_as="policies.LSA"):
    """Ask the row whose strategy scores promise most, by a ridge regression of the reward on those scores.

    The reward is accuracy over the rows asked, each weighted by one over its upper bound.
    `balanced` gives each class half of it. With `experience` it is T-LSA: `ridge` then pulls the
    weights towards an earlier session's, and not towards zero.

    Examples
    --------
    >>> first = nm.Session([[x] for x in range(50)], None, policy=nm.policies.LSA(), budget=0.3)
    >>> first.run(lambda task: task.row > 20, progress=False)
    10
    >>> nm.policies.LSA(experience=first.experience()).name
    'T-LSA'
    """

    alpha: float = field(default=1.5, kw_only=True)
    ridge: float = field(default=1.0, kw_only=True)  # the paper's λ
    balanced: bool = field(default=False, kw_only=True)
    algorithm: ClassVar[str] = "LSA"
    learns: ClassVar[str] = "weights"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.alpha, Real) or not 0 <= self.alpha < math.inf:
            raise ValueError(f"alpha must be a number, zero or more; got {self.alpha!r}.")
        if not isinstance(self.ridge, Real) or not 0 < self.ridge < math.inf:
            raise ValueError(f"ridge must be a number above zero; got {self.ridge!r}.")

    @property
    def names(self) -> list[str]:
        return [*super().names, "last reward"]

    def start(self) -> dict[str, Any]:
        weights = np.array([self.experience["weights"][name] if self.experience else 0.0 for name in self.names])
        return {"A": self.ridge * np.eye(len(weights)), "b": self.ridge * weights, "last": 0.5}

    def pick(self, state: State, count: int) -> tuple[list[int], str, dict[str, Any]]:
        memory, rows = self.memory(state), np.flatnonzero(state.open)
        a, b = np.array(memory["A"]), np.array(memory["b"])
        contexts = np.array([*(scaled(member, state) for member in self.members), np.full(len(rows), memory["last"])])
        bounds, weights = upper_bounds(a, b, contexts, self.alpha), np.linalg.solve(a, b)
        places = highest(bounds, count, state.rng("ties"))
        draws = [
            {"key": state.pool.key(rows[at]), "context": contexts[:, at], "weight": 1 / max(bounds[at], LEAST_BOUND)}
            for at in places
        ]
        scores = zip(self.names[:-1], contexts[:-1, places].mean(axis=1), strict=True)
        reason = (
            f"{self.name} expects most from this {'row' if count == 1 else 'batch'}. Its scores, from 0 to 1: "
            f"{', '.join(f'{name} {score:.2f}' for name, score in scores)}."
        )
        began = {"experience": self.experience["weights"]} if self.experience else {}
        return rows[places].tolist(), reason, {"weights": self.named(weights), "draws": draws} | began

    def measure(self, state: State, finished: Round) -> dict[str, Any]:
        memory = self.memory(state)
        a, b, reward = np.array(memory["A"]), np.array(memory["b"]), None
        if (draws := answered(state, finished)) and (seen := evidence(state, self.own_rounds(state))):
            reward, contexts = seen.accuracy(self.balanced), np.array([draw["context"] for draw in draws])
            a, b = a + contexts.T @ contexts, b + reward * contexts.sum(axis=0)
        last = memory["last"] if reward is None else reward
        return {"reward": reward, "weights": self.named(np.linalg.solve(a, b)), "A": a, "b": b, "last": last}
