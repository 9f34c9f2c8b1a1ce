"""Farthest-first traversal (Hochbaum and Shmoys 1985), as used by Baram, El-Yaniv and Luz (2004)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from nbmetaal.core.arrays import Bools, Floats, Ints, squared_distances
from nbmetaal.features.general import features
from nbmetaal.pool import Pool
from nbmetaal.strategies.geometry import Geometric


@dataclass(frozen=True)
class FarthestFirst(Geometric, stored_as="strategies.FarthestFirst"):
    """Ask the row that lies farthest from every answer. It explores, and so it also finds outliers.

    In a larger pool it scores a seeded subset of `candidates` rows.

    Examples
    --------
    >>> policy = nm.policies.Single(nm.strategies.FarthestFirst())
    >>> nm.Session([[0], [1], [9], [2]], None, policy=policy, labels={0: False}).ask().row
    2
    """

    def scorer(self, pool: Pool, known: Any, labels: Bools) -> Callable[[Ints], Floats]:
        return lambda rows: squared_distances(features(pool)[rows], known).min(axis=1) ** 0.5
