"""A table for a session that may have read it before."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pandas as pd

from nbmetaal.pool.base import Pool
from nbmetaal.pool.ids import names_index
from nbmetaal.pool.pictures import picture_columns
from nbmetaal.pool.prepare import files_of, pool_of, sources_of, table_of
from nbmetaal.pool.tables import has_columns, names_in

FILE_OPTIONS = "encoding", "sheet", "header", "separator"


def open_pool(
    data: Any, earlier: Mapping[str, Any], answers: Sequence[Hashable], of_pictures: bool, **options: Any
) -> Pool:
    """As `prepare`, but what is not named now is read as `earlier`. It never chooses one of the `answers`.

    `of_pictures` says that a column of pictures' paths is meant, whatever stands beside it.
    """
    header = options.pop("header")
    named = {name: value for name, value in options.items() if value is not None}
    named |= {} if header == "auto" else {"header": False if header is None else header}
    if isinstance(data, Pool):
        if named:
            raise ValueError(f"This data is already prepared. Pass {', '.join(named)} to nm.prepare instead.")
        return data
    reading: dict[str, Any] = {"file": paths[0].name} if (paths := files_of(data)) else {}
    if reading.get("file") == earlier.get("reading", {}).get("file"):
        reading |= earlier.get("reading", {})
    reading |= {name: named[name] for name in FILE_OPTIONS if name in named}

    chosen: dict[str, Any] = {role: named[role] for role in ("text", "features", "pictures") if role in named}
    columns = chosen or earlier.get("columns", {})
    names = names_in(columns)
    sources = sources_of(data, names, **{name: reading[name] for name in FILE_OPTIONS if name in reading})
    table = table_of(data, sources)
    columns = columns if chosen or has_columns(table, names) else {}
    if of_pictures and "pictures" not in columns and isinstance(table, pd.DataFrame):
        found = [name for name in picture_columns(table) if not columns or name in names]
        columns = {"pictures": found[-1]} if found else columns
    ignore = [name for name in answers if has_columns(table, [name])]
    own = named.get("id", earlier.get("id") if _has_ids(table, earlier.get("id")) else None)
    text, features, pictures = map(columns.get, ("text", "features", "pictures"))
    pool = pool_of(table, sources, text, features, named.get("embeddings"), ignore, own, pictures)
    pool.reading = reading
    return pool


def _has_ids(table: Any, name: Hashable | None) -> bool:
    """An index that has been reset since only counts the rows, so it is no longer taken for the ids."""
    if name is None or has_columns(table, [name]):
        return name is not None
    index = getattr(table, "index", None)
    return index is not None and not isinstance(index, pd.RangeIndex) and names_index(table, name)
