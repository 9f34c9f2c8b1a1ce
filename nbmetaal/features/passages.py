"""The block of a pretrained encoder. Encoding is costly, so a row is encoded only when it is asked for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from nbmetaal.core.arrays import Floats, Ints
from nbmetaal.features.blocks import Features, unit_rows
from nbmetaal.features.pretrained import vectors_of
from nbmetaal.features.projection import Projection
from nbmetaal.features.sentence_encoder import SentenceEncoder

LARGE_ROWS, LARGE_CHARACTERS = 20_000, 1_500_000  # from either on, encoding every text takes minutes
SHARPNESS = 15.0  # a passage that is nearer the focus by a tenth weighs 4.5 times as much


@dataclass(frozen=True, eq=False, repr=False)
class Passages:
    """Taking rows of it gives an array. A long text's vector is a mean of its passages', where those weigh most that
    lie in the direction of the `focus`. So one relevant passage counts wherever it lies.
    """

    items: Any  # texts or pictures, as an array
    encoder: SentenceEncoder
    projection: Projection
    keep: bool = False  # whether the vectors may be cached on disk
    focus: Floats | None = None
    held: tuple[Floats, Ints] | None = None  # all passages, and how many each row has, once they are encoded

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.items), self.projection.axes.shape[1]

    def __getitem__(self, rows: Any) -> Floats:
        if self.held is None:
            return _joined(*self._read(rows), self.focus)
        vectors, counts = self.held
        starts, counts = (np.cumsum(counts) - counts)[rows], counts[rows]
        return _joined(vectors[_ranges(starts, counts)], counts, self.focus)

    def __matmul__(self, weights: Floats) -> Floats:
        return self[:] @ weights

    def settled(self) -> Passages | Floats:
        """With every row encoded. If each has one passage, that leaves a plain array."""
        vectors, counts = self._read(slice(None))
        return vectors if len(vectors) == len(counts) else replace(self, held=(vectors, counts))

    def _read(self, rows: Any) -> tuple[Floats, Ints]:
        each = vectors_of(self.encoder, self.items[rows], self.keep)
        vectors = np.concatenate([np.empty((0, len(self.projection.centre)), np.float16), *each])
        return self.projection(vectors), np.array([len(own) for own in each], dtype=int)


def _ranges(starts: Ints, counts: Ints) -> Ints:
    """
    >>> _ranges(np.array([7, 2]), np.array([1, 3])).tolist()
    [7, 2, 3, 4]
    """
    return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())


def _joined(vectors: Floats, counts: Ints, focus: Floats | None) -> Floats:
    """One vector for each row, which has so many of these."""
    starts, long = np.cumsum(counts) - counts, counts > 1
    joined, vectors = vectors[starts], vectors[_ranges(starts[long], counts[long])]
    if long.any():
        lengths = np.linalg.norm(vectors, axis=1) + 1e-9
        weights = np.ones_like(lengths) if focus is None else np.exp(SHARPNESS * (vectors @ focus) / lengths)
        ends = np.r_[0, np.cumsum(counts[long])]
        means = normalize(sparse.csr_matrix((weights, np.arange(len(weights)), ends)), norm="l1")
        # As long as a passage, since a mean of unlike passages would be short.
        joined[long] = unit_rows(means @ vectors) * (means @ lengths)[:, None]
    return joined


def is_large(encoder: SentenceEncoder, items: Sequence[Any]) -> bool:
    """Whether only some of these rows are to be encoded. Pictures have no cheaper features that could choose them."""
    if encoder.every_row or not (len(items) and isinstance(items[0], str)):
        return False
    return len(items) >= LARGE_ROWS or sum(map(len, items)) > LARGE_CHARACTERS


def focused(rows: Features, focus: Floats | None) -> Features:
    block = rows.blocks.get("vectors")
    return rows | Features({"vectors": replace(block, focus=focus)}) if isinstance(block, Passages) else rows
