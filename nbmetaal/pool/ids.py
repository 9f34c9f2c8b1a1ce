"""The user's own names for the rows: a column of ids, or the table's index."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import pandas as pd

from nbmetaal.core.folding import cell_text, plain_name, quoted
from nbmetaal.pool.tables import find_columns, has_columns


class Ids:
    """An id is the same as a number and as text, so it outlasts being saved to a file."""

    def __init__(self, table: pd.DataFrame, name: Hashable | None) -> None:
        """Without a name, they are the index."""
        is_index = name is None or (not has_columns(table, [name]) and names_index(table, name))
        cells = table.index.to_flat_index() if is_index else table[find_columns(table, [name])[0]]
        self.name, self.is_index = name, is_index
        self.values: list[Any] = [_plain(cell) for cell in cells.tolist()]
        self.spellings = pd.Index(map(_spelling, self.values), dtype=object)

    def __getitem__(self, row: int | None) -> Any:
        return None if row is None else self.values[row]

    def find(self, wanted: Any) -> int | None:
        spelling = _spelling(_plain(wanted))
        rows = self.spellings.get_indexer_for([spelling])
        return int(rows[0]) if spelling and rows[0] >= 0 else None

    def require_distinct(self, keys: Any) -> None:
        """Rows that are alike may share one."""
        pairs = pd.DataFrame({"id": self.spellings, "key": keys}).query("id != ''").drop_duplicates()
        if len(repeated := pairs["id"][pairs["id"].duplicated()]):
            where = "The index" if self.name is None else f"id={self.name!r}"
            raise ValueError(
                f"{where} has {quoted(repeated.iloc[0])} for several different rows. An id names one row: "
                "pass a column of those as id=."
            )


def names_index(table: pd.DataFrame, name: Hashable) -> bool:
    return plain_name(name) in ("index", plain_name(table.index.name))


def _plain(cell: Any) -> int | str | None:
    if isinstance(cell, int) or (isinstance(cell, float) and cell.is_integer()):
        return int(cell)
    return cell_text(cell).strip() or None


def _spelling(value: int | str | None) -> str:
    return "" if value is None else str(value)
