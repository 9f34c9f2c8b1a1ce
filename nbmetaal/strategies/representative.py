"""Representative sampling by kernel herding (Chen, Welling and Smola 2010)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nbmetaal.core.arrays import Bools, Floats, Ints, generator, kernel
from nbmetaal.features.general import features
from nbmetaal.pool import Pool
from nbmetaal.state import State
from nbmetaal.strategies.geometry import Geometric, in_blocks, natural_gamma

LANDMARKS = 256


@dataclass(frozen=True)
class Representative(Geometric, stored_as="strategies.Representative"):
    """Ask where the pool is dense and the answers are still sparse: the most frequent question.

    A row's score is its mean kernel with 256 fixed random rows, less that with the answers. In a
    larger pool it scores a seeded subset of `candidates` rows.

    Examples
    --------
    >>> policy = nm.policies.Single(nm.strategies.Representative())
    >>> nm.Session([[0], [1], [2], [20], [21], [22]], None, policy=policy, labels={1: False}).ask().row
    4
    """

    def scorer(self, pool: Pool, known: Any, labels: Bools) -> Callable[[Ints], Floats]:
        def score(rows: Ints) -> Floats:
            covered = kernel(features(pool)[rows], known, natural_gamma(pool)).sum(axis=1)
            return pool.cached("density", _density)[rows] - covered / (len(labels) + 1)

        return score

    def without_answers(self, state: State) -> Floats:
        return state.pool.cached("density", _density)


def _density(pool: Pool) -> Floats:
    matrix, gamma = features(pool), natural_gamma(pool)
    landmarks = generator(0, 0, "landmarks").permutation(np.flatnonzero(pool.askable))[:LANDMARKS]
    marks = matrix[landmarks]
    total = in_blocks(lambda rows: kernel(matrix[rows], marks, gamma).sum(axis=1), np.arange(len(pool)))
    if len(landmarks) < np.count_nonzero(pool.askable):
        # Being its own neighbour would put a landmark ahead of every other row.
        total[landmarks] = (total[landmarks] - 1) * LANDMARKS / (LANDMARKS - 1)
    return total / len(landmarks)
