"""A pool's rows as the items that votes are cast on, and as the frame that samples are drawn from."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.arrays import Bools, packed
from nbmetaal.core.assignments import Slot
from nbmetaal.core.folding import quoted
from nbmetaal.core.samples import Frame
from nbmetaal.core.tasks import Request
from nbmetaal.core.votes import Item
from nbmetaal.core.warning import warn
from nbmetaal.pool.base import Pool
from nbmetaal.pool.ids import Ids


def item_at(pool: Pool, row: int) -> Item:
    vector = None if pool.embeddings is None else packed(pool.embeddings[row])
    read = pool.key(row), row, pool.text(row), pool.values(row)
    return Item("label", *read, reference=pool.reference(row), id=pool.id_of(row), vector=vector)


def rows_meant(pool: Pool, row: Any, ids: Any) -> Any:
    """The position or positions that are given, or else those of the id or ids."""
    if row is not None and ids is not None:
        raise ValueError("Name the row either by its position or by id=, and the answer by answer=.")
    if ids is not None:
        return [_row_with(pool, each) for each in ids] if pd.api.types.is_list_like(ids) else _row_with(pool, ids)
    # An index and a table of ours both give NumPy's integers, so nothing but the user can tell which was meant.
    if (
        isinstance(row, np.integer)
        and 0 <= row < len(pool)
        and row in (index := pool.table.index)
        and index[row] != row
    ):
        warn(
            "A row is a position, and this table's index is in another order. If you meant a value of the index, "
            "undo() and pass id=value, answer=... instead."
        )
    return row


def _row_with(pool: Pool, wanted: Any) -> int:
    """The row that has this id. A table without `id=` goes by its index."""
    ids = pool.ids or pool.cached("index", _index_of)
    if (row := ids.find(wanted)) is None:
        hint = "" if pool.ids else " Without id= in Session(...), the ids are the table's index."
        raise ValueError(f"No row has the id {quoted(wanted)}.{hint}")
    return row


def _index_of(pool: Pool) -> Ids:
    ids = Ids(pool.table, None)
    ids.require_distinct(pool.keys)
    return ids


def checked_row(pool: Pool, row: object) -> int:
    if isinstance(row, bool) or not isinstance(row, Integral) or not 0 <= int(row) < len(pool):
        raise ValueError(f"A row is a position from 0 to {len(pool) - 1:,} in the data as passed; got {quoted(row)}.")
    return int(row)


def labellable_row(pool: Pool, row: object) -> int:
    if not pool.askable[pool.first[position := checked_row(pool, row)]]:
        raise ValueError(f"Row {row} is blank, so it cannot have a label.")
    return position


def slot_of(pool: Pool, request: Request) -> Slot:
    if request.row is None:
        return Slot(request.kind, None, None, request.text)
    row = checked_row(pool, request.row)
    return Slot(request.kind, pool.key(row), row, None if request.kind == "label" else pool.text(row))


def frame_of(pool: Pool) -> Frame:
    return pool.cached("frame", lambda _: Frame.of(pool.keys))


def rows_in(frame: Frame, pool: Pool) -> Bools:
    return pool.cached(("in frame", frame.name), lambda _: frame.holds(pool.keys))
