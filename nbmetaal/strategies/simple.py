"""Strategies that need nothing but the model's probabilities. With no model yet, they choose at random."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nbmetaal.core.arrays import Floats
from nbmetaal.core.stored import Stored
from nbmetaal.state import State


@dataclass(frozen=True)
class Random(Stored, stored_as="strategies.Random"):
    """Every row is as good as any other.

    Examples
    --------
    >>> policy = nm.policies.Single(nm.strategies.Random())
    >>> sorted({nm.Session(["a", "b", "c"], None, policy=policy, seed=seed).ask().text for seed in range(20)})
    ['a', 'b', 'c']
    """

    def __call__(self, state: State) -> Floats:
        return state.rng("random").random(len(state.pool))


@dataclass(frozen=True)
class Uncertainty(Stored, stored_as="strategies.Uncertainty"):
    """Rows nearest to the model's decision threshold (Lewis and Catlett 1994).

    Examples
    --------
    >>> policy = nm.policies.Single(nm.strategies.Uncertainty())
    >>> nm.Session([[0], [1], [5], [9], [10]], None, policy=policy, labels={0: False, 4: True}).ask().row
    2
    """

    def __call__(self, state: State) -> Floats:
        if state.model is None:
            return Random()(state)
        return -np.abs(state.model.scores - state.model.threshold)


@dataclass(frozen=True)
class MostLikelyPositive(Stored, stored_as="strategies.MostLikelyPositive"):
    """Rows that the model is surest are positive.

    Examples
    --------
    >>> policy = nm.policies.Single(nm.strategies.MostLikelyPositive())
    >>> nm.Session([[0], [1], [5], [9], [10]], None, policy=policy, labels={0: False, 4: True}).ask().row
    3
    """

    def __call__(self, state: State) -> Floats:
        return Random()(state) if state.model is None else state.model.scores
