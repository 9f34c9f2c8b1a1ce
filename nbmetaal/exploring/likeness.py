"""How alike rows are, and which are nearest to a row or a text."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from nbmetaal.core.arrays import Floats, Ints
from nbmetaal.features.spaces import space_of
from nbmetaal.learners import Default, Learner
from nbmetaal.pool import Pool
from nbmetaal.pool.items import labellable_row
from nbmetaal.pool.search import require_limit

WIDEST, MOST_CELLS = 200, 5e7  # of a sparse block that is spread out


def vectors_of(pool: Pool, learner: Learner) -> Floats:
    """A vector for each row, such that near ones are alike. Exploring reaches the features only through this."""
    encoded = learner.space(pool) if isinstance(learner, Default) and learner.dense else space_of(pool)
    # Texts are alike by what they say, whatever stands beside them.
    blocks = encoded.rows.only({"meaning", "vectors"}) if "text" in pool.columns else encoded.rows
    if encoded.space.sentences and not encoded.is_large:
        blocks = pool.cached((encoded, "whole"), lambda _: blocks | encoded.rows.only({"vectors"})[:])
    kept = [each for each in blocks.blocks.values() if isinstance(each, np.ndarray) or _is_narrow(each)]
    if len(kept) == 1 and isinstance(kept[0], np.ndarray):
        return kept[0]

    def joined(_: Pool) -> Floats:
        return np.hstack([each.toarray() if sparse.issparse(each) else each for each in kept], dtype=np.float32)

    return pool.cached((encoded.space, "dense"), joined)


def _is_narrow(block: Any) -> bool:
    """As a table's categories are, and its words are not."""
    return bool(sparse.issparse(block) and block.shape[1] <= min(WIDEST, MOST_CELLS / block.shape[0]))


def similar(pool: Pool, learner: Learner, to: object, limit: int | None) -> Ints:
    """The rows that are most like a row or a text, the nearest first. A row is not among its own."""
    require_limit(limit)
    among = pool.askable.copy()
    if isinstance(to, str):
        if (likeness := learner.likeness(pool, to) if to.strip() else None) is None:
            return _nothing(pool)
    else:
        among[row := pool.first[labellable_row(pool, to)]] = False
        likeness = _to_row(pool, learner, row)
    rows = np.flatnonzero(among)
    if limit is not None and limit < len(rows):
        rows = np.sort(rows[np.argpartition(-likeness[rows], limit)[:limit]])
    return rows[np.argsort(-likeness[rows], kind="stable")]


def _nothing(pool: Pool) -> Ints:
    """A text without a word is like no row, but a text cannot be compared with numbers at all."""
    if pool.texts is None:
        raise ValueError("These rows have no text to compare with. Pass a row's position.")
    return np.empty(0, dtype=int)


def _to_row(pool: Pool, learner: Learner, row: int) -> Floats:
    """It falls as the distance grows."""
    vectors = vectors_of(pool, learner)
    squares = pool.cached(("squares", id(vectors)), lambda _: np.einsum("ij,ij->i", vectors, vectors))
    return vectors @ vectors[row] - squares / 2
