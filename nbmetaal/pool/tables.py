"""Whatever holds rows as a frame, and finding its columns by name. Sessions and models read their input alike."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from nbmetaal.core.folding import plain_name, quoted
from nbmetaal.files.paper_fields import TEXT, field_of, paper_columns
from nbmetaal.files.reading import from_arrow

Columns = Hashable | Sequence[Hashable]


def as_table(data: Any) -> Any:
    """Data in memory as a frame, a 2-D array of numbers or a sparse matrix."""
    if sparse.issparse(data) or isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame("text" if data.name is None else data.name)
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
        return from_arrow(data)
    if isinstance(data, dict) and all(map(pd.api.types.is_list_like, data.values())):
        return pd.DataFrame(data)
    # As objects, since NumPy would pad every string to the longest.
    array = np.asarray(data) if isinstance(data, np.ndarray) else np.array(data, dtype=object)
    if array.ndim == 1:
        if array.dtype.kind == "f" or (len(array) and isinstance(array[0], list | np.ndarray)):
            raise ValueError("Numeric data needs two dimensions: a row for each item, all of the same length.")
        records = len(array) and isinstance(array[0], dict)
        return pd.DataFrame(array.tolist() if records else {"text": array}, dtype=object)
    if array.ndim != 2:
        raise ValueError(
            "The data must be a DataFrame, a list of strings, a 2-D array, a sparse matrix or a file's path; "
            f"got a {type(data).__name__} with {array.ndim} dimensions."
        )
    if array.dtype.kind in "biuf":
        return array
    table = pd.DataFrame(array).infer_objects()
    return table.to_numpy(float) if all(map(pd.api.types.is_numeric_dtype, table.dtypes)) else table


def as_list(wanted: Columns | None) -> list[Hashable]:
    if wanted is None:
        return []
    return list(wanted) if pd.api.types.is_list_like(wanted) else [wanted]  # type: ignore[call-overload]


def names_in(columns: Mapping[str, Columns]) -> list[Hashable]:
    """The names in `text=` or `features=`."""
    return [name for names in columns.values() for name in as_list(names)]


def find_columns(table: pd.DataFrame, wanted: Columns) -> list[Hashable]:
    """The table's own names for these columns, whatever their case and spacing."""
    found, columns = [], list(table.columns)
    for name in as_list(wanted):
        matches = _matches(columns, name)
        if not matches:
            raise ValueError(f"The table has no column named {quoted(name)}. Its columns are {columns}.")
        if len(matches) > 1:
            raise ValueError(f"The table has several columns named {name!r}. Give each a name of its own.")
        found += matches
    return list(dict.fromkeys(found))


def _matches(columns: list[Hashable], name: Hashable) -> list[Hashable]:
    """A paper's title and abstract are found under whichever name a database gives them."""
    same = [column for column in columns if column == name]
    same = same or [column for column in columns if plain_name(column) == plain_name(name)]
    field, fields = field_of(name), {} if same else paper_columns(columns)
    return [fields[field]] if field in TEXT and field in fields else same


def has_columns(table: Any, names: Sequence[Hashable]) -> bool:
    present = list(with_nested(table, names).columns) if isinstance(table, pd.DataFrame) else []
    return all(_matches(present, name) for name in names)


def select(data: Any, names: Sequence[Hashable]) -> pd.DataFrame:
    """A model's columns from new rows: by name, or in order where the columns have no names."""
    table = as_table(data)
    table = pd.DataFrame(table.toarray() if sparse.issparse(table) else table)
    nameless = list(table.columns) in (list(range(len(names))), [f"column {at + 1}" for at in range(len(names))])
    if not nameless or has_columns(table, names):
        table = with_nested(table, names)
        table = table[find_columns(table, names)]
    return table.set_axis(list(names), axis=1)


def nested_names(table: pd.DataFrame) -> list[str]:
    """The dotted names of what the first rows hold in records, such as "fields.body"."""
    records = [
        {str(name): cell} for name, column in table.head(100).items() for cell in column if isinstance(cell, dict)
    ]
    return list(dict.fromkeys(name for record in records for name in _paths(record)))


def _paths(record: dict[Any, Any], depth: int = 5) -> list[str]:
    inner = {key: _paths(cell, depth - 1) if isinstance(cell, dict) and depth else [] for key, cell in record.items()}
    return [name for key, paths in inner.items() for name in [f"{key}.{path}" for path in paths] or [str(key)]]


def with_nested(table: pd.DataFrame, names: Sequence[Hashable]) -> pd.DataFrame:
    """The table with a column for each dotted name that reaches into its records."""
    for name in names:
        outer, *keys = str(name).split(".")
        if keys and name not in table.columns and outer in table.columns:
            cells = table[outer].tolist()
            for key in keys:
                cells = [cell.get(key) if isinstance(cell, dict) else None for cell in cells]
            if any(cell is not None for cell in cells):
                table = table.assign(**{str(name): pd.Series(cells, table.index, dtype=object)})
    return table
