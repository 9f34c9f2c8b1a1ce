"""QUIRE: querying informative and representative examples (Huang, Jin and Zhou 2010)."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from nbmetaal.core.arrays import Bools, Floats, Ints, kernel
from nbmetaal.features.general import features
from nbmetaal.pool import Pool
from nbmetaal.strategies.geometry import Geometric, natural_gamma


@dataclass(frozen=True)
class Quire(Geometric, stored_as="strategies.Quire"):
    """Ask the row whose worse label would leave kernel ridge regression the least loss.

    The paper's min-max over an n × n matrix is, up to a constant, (1 + |μ|)² / σ², where μ and σ²
    are the row's mean and variance under a Gaussian process on the answers. So only the answers'
    own kernel is inverted. In a larger pool it scores a seeded subset of `candidates` rows.

    Examples
    --------
    >>> policy = nm.policies.Single(nm.strategies.Quire())
    >>> nm.Session([[0], [1], [5], [9], [10]], None, policy=policy, labels={0: False, 4: True}).ask().row
    2
    """

    ridge: float = 1.0  # the paper's λ
    gamma: float | None = None  # of the RBF kernel; by default one over the summed variance of the features

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in {"ridge": self.ridge, "gamma": 1 if self.gamma is None else self.gamma}.items():
            if not isinstance(value, Real) or not 0 < value < math.inf:
                raise ValueError(f"{name} must be a number above zero; got {value!r}.")

    def scorer(self, pool: Pool, known: Any, labels: Bools) -> Callable[[Ints], Floats]:
        gamma = self.gamma or natural_gamma(pool)
        root = cholesky(kernel(known, known, gamma) + self.ridge * np.eye(len(labels)), lower=True)
        targets = solve_triangular(root, np.where(labels, 1.0, -1.0), lower=True)

        def score(rows: Ints) -> Floats:
            similar = kernel(features(pool)[rows], known, gamma).T
            explained = solve_triangular(root, similar, lower=True, overwrite_b=True, check_finite=False)
            variance = 1 + self.ridge - np.einsum("ij,ij->j", explained, explained)
            return -((1 + np.abs(targets @ explained)) ** 2) / variance

        return score
