"""The block of a pretrained encoder. Encoding is costly, so a row is encoded only when it is asked for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nbmetaal.core.arrays import Floats
from nbmetaal.features.blocks import CHUNK, Features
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

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.items), self.projection.axes.shape[1]

    def __getitem__(self, rows: Any) -> Floats:
        each = vectors_of(self.encoder, self.items[rows], self.keep)
        parts = [self._joined(each[start : start + CHUNK]) for start in range(0, len(each), CHUNK)]
        return np.concatenate([np.empty((0, self.shape[1]), np.float32), *parts])

    def __matmul__(self, weights: Floats) -> Floats:
        return self[:] @ weights

    def _joined(self, each: list[Floats]) -> Floats:
        vectors, counts = self.projection(np.concatenate(each)), np.array([len(own) for own in each])
        if len(vectors) == len(each):
            return vectors
        starts, lengths = np.cumsum(counts) - counts, np.linalg.norm(vectors, axis=1) + 1e-9
        weights = np.ones_like(lengths) if self.focus is None else np.exp(SHARPNESS * (vectors @ self.focus) / lengths)
        sums = np.add.reduceat(weights[:, None] * vectors, starts)
        # As long as a passage, since a mean of unlike passages would be short.
        usual = np.add.reduceat(weights * lengths, starts) / np.add.reduceat(weights, starts)
        return (sums * (usual / (np.linalg.norm(sums, axis=1) + 1e-30))[:, None]).astype(np.float32)


def is_large(encoder: SentenceEncoder, items: Sequence[Any]) -> bool:
    """Whether only some of these rows are to be encoded. Pictures have no cheaper features that could choose them."""
    if encoder.every_row or not (len(items) and isinstance(items[0], str)):
        return False
    return len(items) >= LARGE_ROWS or sum(map(len, items)) > LARGE_CHARACTERS


def focused(rows: Features, focus: Floats | None) -> Features:
    block = rows.blocks.get("vectors")
    return rows | Features({"vectors": replace(block, focus=focus)}) if isinstance(block, Passages) else rows
