"""Bayesian logistic regression on blocks of features, each with a scale that is learned from the answers.

A row's log-odds are an offset plus the sum of its blocks' features times their weights. Each block's weights have a
Gaussian prior around zero, whose variance is the block's scale. The posterior is Laplace's approximation, found as in
algorithm 3.1 of Rasmussen and Williams, Gaussian Processes for Machine Learning (2006), whose letters are used here:

1. Take the curvature W of the likelihood at the present log-odds f.
2. Make a Newton step in the dual weights a, by solving a system in B = I + √W K √W, where K is the kernel.
3. Move each scale toward the greatest evidence, by MacKay's update (Neural Computation 4, 1992), and go back to 1.

The book factors B, which is cubic in the answers. Here K is only ever multiplied with, through the features, and the
system is solved by conjugate gradients. So the time grows in step with the answers.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit

from nbmetaal.core.arrays import Bools, Floats, Ints
from nbmetaal.features.blocks import Features, Product, narrowed

PROBES = 7  # random vectors that estimate a trace; with the Newton step they fill one vector register
WARM_UP, UPDATES = 2, 3  # Newton steps before the scales are first updated, and those after each of which they are
MOST_STEPS, SETTLED = 25, 0.05  # the search ends once no probability moves by more than this
LONGEST_STEP, SAFE = 2.0, 3.0  # in log-odds: how far a step may go, but for the side beyond which an answer is fitted
LEAST_CURVATURE = 1e-4
ROUGHNESS, MOST_ITERATIONS = 0.1, 30  # of conjugate gradients: the next Newton step corrects what is left
EXACT_UP_TO = 1500  # answers, up to which `held_out` inverts B


class Scale(NamedTuple):
    """A prior for a block's scale."""

    likeliest: float
    firmness: float = np.inf  # it counts as so many well-determined weights of that size


class _Block:
    """A sparse block, cut down to the columns that the answers use."""

    def __init__(self, block: Any) -> None:
        self.width = block.shape[1]
        if isinstance(block, Product):
            right, self.used = narrowed(block.right)
            self.rows: Any = Product(block.left, right)
        else:
            self.rows, self.used = narrowed(block)
        self.columns = self.rows.transpose()
        self.squares = squared_lengths(block)

    def of_weights(self, scale: float, curvatures: Floats) -> Floats:
        """Each weight's variance, if they were independent of each other."""
        precisions = np.full(self.width, 1 / scale, dtype=np.float32)
        precisions[self.used] += self.columns.power(2) @ curvatures
        return 1 / precisions

    def variances(self, scale: float, curvatures: Floats) -> Floats:
        """What it adds to each row's variance given the other rows, if its weights were independent of each other."""
        rows = self.rows.left if isinstance(self.rows, Product) else self.rows
        squares = rows.data**2 * (squared_lengths(self.rows.right)[rows.indices] if rows is not self.rows else 1)
        owners = np.repeat(np.arange(len(curvatures)), np.diff(rows.indptr))
        own = curvatures[owners] * squares
        precisions = 1 / scale + np.bincount(rows.indices, own)[rows.indices] - own
        return np.bincount(owners, squares / precisions, len(curvatures)).astype(float, copy=False)


def squared_lengths(block: Any) -> Floats:
    """Of a sparse block's rows. A product's words are taken to share no letters."""
    if isinstance(block, Product):
        return block.left.power(2) @ squared_lengths(block.right)
    return block.power(2) @ np.ones(block.shape[1], dtype=np.float32)


class Posterior:
    """The belief about the weights after these answers.

    Args:
        rows: The answered rows.
        scales: A prior for each of their blocks.
        offsets: Each row's log-odds before any answer.
        keys: A hash of each row. Random probes are taken from its bits, so they do not depend on the rows' order.
    """

    def __init__(self, rows: Features, scales: Mapping[str, Scale], offsets: Floats, keys: Ints) -> None:
        self.keys = keys
        self._priors, self._offsets = scales, offsets.astype(np.float32)
        self.scales = {name: float(scales[name].likeliest) for name in rows.blocks}
        dense = {name: block for name, block in rows.blocks.items() if isinstance(block, np.ndarray)}
        ends = np.cumsum([0, *(block.shape[1] for block in dense.values())])
        self._spans = {name: slice(*ends[place : place + 2]) for place, name in enumerate(dense)}
        self._dense = np.hstack(list(dense.values()), dtype=np.float32)
        self._sparse = {name: _Block(block) for name, block in rows.blocks.items() if name not in dense}
        bits = (keys.astype(np.uint64)[:, None] >> np.arange(PROBES, dtype=np.uint64)) & np.uint64(1)
        self._probes = 2 * bits.astype(np.float32) - 1
        self._dual = np.zeros(len(rows), dtype=np.float32)
        self.margins: Floats = self._offsets

    def fit(self, labels: Bools, weights: Floats, updates: int = UPDATES) -> Posterior:
        """Find the mode. A second call goes on from the first one's result."""
        weights, side = weights.astype(np.float32), np.where(labels, np.float32(1), np.float32(-1))
        self._held_out: dict[bool, tuple[Floats, Floats]] = {}
        is_new = not self._dual.any()
        # The likelihood is flat far on an answer's wrong side, and Newton's method would overshoot from there.
        at = side * np.maximum(side * self.margins, 1) if is_new else self.margins
        first = WARM_UP * is_new
        updates *= any(self._priors[name].firmness < np.inf for name in self.scales)
        solved = np.zeros_like(self._probes)
        for step in range(MOST_STEPS):
            chances = expit(at)
            self._take_curvature(weights * np.maximum(chances * (1 - chances), LEAST_CURVATURE))
            slopes = weights * (labels - chances) - self._dual - self._root**2 * (self.margins - at)
            sought = (slopes / self._root)[:, None]
            if learning := first <= step < first + updates:
                left = self._probes - self._times_b(solved) if solved.any() else self._probes
                sought = np.hstack([sought, left])
            found = self._solve(sought)
            self._dual += self._root * found[:, 0]
            self.margins = self._offsets + self._times_kernel(self._dual[:, None])[:, 0]
            before = np.minimum(side * at, SAFE)
            highest = np.where(before + LONGEST_STEP < SAFE, before + LONGEST_STEP, np.inf)
            at = side * np.clip(side * self.margins, before - LONGEST_STEP, highest)
            if learning:
                solved += found[:, 1:]
                self._update_scales(solved)
                self.margins = self._offsets + self._times_kernel(self._dual[:, None])[:, 0]
            elif step >= first + updates and np.abs(expit(self.margins) - chances).max(initial=0) < SETTLED:
                break
        return self

    # Step 1

    def _take_curvature(self, curvatures: Floats) -> None:
        """And factor B as it would be if no two rows shared a sparse feature. That guides the solver."""
        self._root = np.sqrt(curvatures)
        self._own = np.zeros_like(curvatures)
        for name, block in self._sparse.items():
            self._own += np.float32(self.scales[name]) * block.squares
        self._diagonal = 1 + curvatures * self._own
        self._scaled = self._dense * np.sqrt(curvatures / self._diagonal)[:, None]
        spreads = np.sqrt(self._dense_scales())
        precision = (self._scaled.T @ self._scaled).astype(float) * spreads * spreads[:, None]
        precision.flat[:: len(spreads) + 1] += 1
        factor = lapack.dtrtri(lapack.dpotrf(precision, lower=True)[0], lower=True)[0]
        self._whitening = (factor * spreads).astype(np.float32)  # its square is the dense weights' covariance

    def _dense_scales(self) -> Floats:
        widths = [span.stop - span.start for span in self._spans.values()]
        return np.repeat(np.array([self.scales[name] for name in self._spans], dtype=np.float32), widths)

    # Step 2

    def _times_kernel(self, vectors: Floats) -> Floats:
        total = self._dense @ (self._dense_scales()[:, None] * (self._dense.T @ vectors))
        for name, block in self._sparse.items():
            total += np.float32(self.scales[name]) * (block.rows @ (block.columns @ vectors))
        return total

    def _times_b(self, vectors: Floats) -> Floats:
        return vectors + self._root[:, None] * self._times_kernel(self._root[:, None] * vectors)

    def _solve(self, sought: Floats) -> Floats:
        """B⁻¹ times each column, by preconditioned conjugate gradients."""
        shrink = self._diagonal[:, None] ** np.float32(-0.5)

        def guess(vectors: Floats) -> Floats:
            vectors = shrink * vectors
            inner = self._whitening.T @ (self._whitening @ (self._scaled.T @ vectors))
            return shrink * (vectors - self._scaled @ inner)

        found, left = np.zeros_like(sought), sought.copy()
        direction = guess(left)
        size = np.einsum("ij,ij->j", left, direction)
        enough = ROUGHNESS**2 * size + 1e-12
        for _ in range(MOST_ITERATIONS):
            if (size <= enough).all():
                break
            image = self._times_b(direction)
            length = size / (np.einsum("ij,ij->j", direction, image) + 1e-20)
            found += length * direction
            left -= length * image
            guessed, before = guess(left), size
            size = np.einsum("ij,ij->j", left, guessed)
            direction = guessed + size / (before + 1e-20) * direction
        return found

    # Step 3

    def _update_scales(self, solved: Floats) -> None:
        """A scale becomes the mean square of the weights that the answers determine. Probes count those.

        Laplace's approximation makes all scales too small, and so the probabilities too timid. The answers
        therefore only share out the scales' sum among the blocks.
        """
        vectors = np.column_stack([self._dual, self._root[:, None] * self._probes, self._root[:, None] * solved])
        learned = {}
        for name, scale in self.scales.items():
            likeliest, firmness = self._priors[name]
            if firmness < np.inf:
                pulls = self._columns(name) @ vectors
                squares = scale**2 * float(pulls[:, 0] @ pulls[:, 0])
                determined = scale * float(np.vdot(pulls[:, 1 : 1 + PROBES], pulls[:, 1 + PROBES :])) / PROBES
                learned[name] = (squares + firmness * likeliest) / (max(determined, 0) + firmness)
        total = sum(self.scales[name] for name in learned)
        self.scales |= {name: scale * total / sum(learned.values()) for name, scale in learned.items()}

    def _columns(self, name: str) -> Any:
        return self._sparse[name].columns if name in self._sparse else self._dense[:, self._spans[name]].T

    # What is believed

    def weights(self) -> dict[str, Floats]:
        """At the mode, for each block."""
        weights = {name: np.float32(scale) * (self._columns(name) @ self._dual) for name, scale in self.scales.items()}
        for name, block in self._sparse.items():
            narrow, weights[name] = weights[name], np.zeros(block.width, dtype=np.float32)
            weights[name][block.used] = narrow
        return weights

    def covariance(self, rows: Features) -> Floats:
        """Of these rows' log-odds. The weights of a sparse block are taken to be independent of each other.

        A product would be slow to multiply out, and mostly repeats another block, so the others stand in for it.
        """
        spans = ((block, self._spans[name]) for name, block in rows.blocks.items() if name in self._spans)
        shared = np.asarray(sum(block @ self._whitening[:, span].T for block, span in spans))
        covariance = shared @ shared.T
        plain = {name: block for name, block in self._sparse.items() if not isinstance(block.rows, Product)}
        for name, block in plain.items():
            share = self.scales[name] / sum(self.scales[each] for each in plain)
            variances = block.of_weights(share * sum(self.scales[each] for each in self._sparse), self._root**2)
            covariance += (rows.blocks[name].multiply(variances).tocsr() @ rows.blocks[name].T).toarray()
        return covariance

    def held_out(self, exact: bool = False) -> tuple[Floats, Floats]:
        """The mean and the variance of each answered row's log-odds, had its answer not been given."""
        exact &= len(self._dual) <= EXACT_UP_TO
        if exact not in self._held_out:
            variances = self._variances_held_out(exact)
            self._held_out[exact] = self.margins - self._dual * variances, variances
        return self._held_out[exact]

    def _variances_held_out(self, exact: bool) -> Floats:
        curvatures = self._root.astype(float) ** 2
        if exact:
            kernel = self._times_kernel(np.eye(len(curvatures), dtype=np.float32)).astype(float)
            root = np.linalg.cholesky(kernel + np.diag(1 / curvatures))
            inverse_root, _ = lapack.dtrtri(root, lower=True)  # a third of the work of the whole inverse
            variances = 1 / np.square(inverse_root).sum(axis=0) - 1 / curvatures
        else:
            reach = np.square(self._dense @ self._whitening.T).sum(axis=1)
            variances = reach / np.maximum(1 - curvatures / self._diagonal * reach, 1e-3)
            variances += sum(block.variances(self.scales[name], curvatures) for name, block in self._sparse.items())
        return variances
