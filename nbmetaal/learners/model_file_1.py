"""The parts that model files of format 1 hold under other fields than today's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nbmetaal.core.arrays import Floats
from nbmetaal.features.blocks import Features
from nbmetaal.features.passages import Passages
from nbmetaal.features.pretrained import first_passages
from nbmetaal.features.spaces import Space
from nbmetaal.features.table_encoder import TableEncoder
from nbmetaal.learners.forest import Forest

BESIDE_VECTORS = 0.7  # the factor of the built-in dense features, where there were better vectors


@dataclass(frozen=True, eq=False, repr=False)
class JoinedLine:
    """One array of weights for the sparse block, and one for all dense blocks side by side."""

    sparse: Floats
    dense: Floats
    bias: float

    def margins(self, rows: Features) -> Floats:
        margins, end = np.full(len(rows), self.bias, dtype=np.float32), len(self.dense)
        for name, block in reversed(rows.blocks.items()):
            if isinstance(block, Passages):
                block = block.projection(first_passages(block.encoder, block.items))
            if not isinstance(block, np.ndarray):
                margins += block @ self.sparse
            elif end:
                factor = BESIDE_VECTORS if "vectors" in rows.blocks and name != "vectors" else 1
                margins += factor * (block @ self.dense[end - block.shape[1] : end])
                end -= block.shape[1]
        return margins


def _space(base: Any, **others: Any) -> Space:
    return Space(table=base, **others) if isinstance(base, TableEncoder) else Space(text=base, **others)


def _forest(dense: int, **others: Any) -> Forest:
    return Forest(**others)


PARTS: dict[str, Callable[..., Any]] = {"space": _space, "line": JoinedLine, "forest": _forest}
