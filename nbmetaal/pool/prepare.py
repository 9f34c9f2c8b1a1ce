"""From whatever the user passes to a pool."""

from __future__ import annotations

import os
from collections.abc import Collection, Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from nbmetaal.files import limits
from nbmetaal.files.reading import from_arrow, read_table
from nbmetaal.pool.base import Pool
from nbmetaal.pool.columns import Columns, evident_columns, find_columns, listed
from nbmetaal.pool.numeric import MatrixPool, TablePool
from nbmetaal.pool.text import TextPool


def prepare(
    data: Any,
    *,
    text: Columns | None = None,
    features: Columns | None = None,
    embeddings: Any = None,
    encoding: str | None = None,
    sheet: str | None = None,
    ignore: Sequence[Hashable] = (),
) -> Pool:
    """Prepare a DataFrame, a list of strings, a 2-D array, a sparse matrix or a file for sessions.

    `text` names the columns to read as text. `features` instead names those of a numeric or mixed
    table. With neither, the evident choice is made among the columns that are not in `ignore`.
    `encoding` and `sheet` say how to read a file, where that is not evident.
    """
    if isinstance(data, Pool):
        return data
    path, data = file_of(data), load(data, encoding, sheet, listed(text) + listed(features))
    limits.check_shape(data.shape[0])
    if 0 in data.shape:
        raise ValueError("The data is empty: there is nothing to label.")
    pool = _from_table(data, text, features, ignore) if isinstance(data, pd.DataFrame) else MatrixPool(data)
    if not pool.askable.any():
        raise ValueError("Every row is blank: there is nothing to label. Is text= the right column?")
    pool.path = path
    if embeddings is not None:
        pool.embeddings = np.asarray(embeddings)
        if pool.embeddings.ndim != 2 or len(pool.embeddings) != len(pool):
            raise ValueError(
                f"embeddings= needs one vector for each of the {len(pool):,} rows; "
                f"its shape is {pool.embeddings.shape}."
            )
    return pool


def file_of(data: Any) -> Path | None:
    return Path(data).expanduser().resolve() if isinstance(data, str | os.PathLike) else None


def load(data: Any, encoding: str | None = None, sheet: str | None = None, names: Collection[Hashable] = ()) -> Any:
    """The data as a frame, a 2-D array of numbers or a sparse matrix."""
    if path := file_of(data):
        return read_table(path, encoding, sheet, names)
    if sparse.issparse(data):
        return data
    if isinstance(data, pd.DataFrame):
        return data.copy()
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


def _from_table(
    table: pd.DataFrame, text: Columns | None, features: Columns | None, ignore: Sequence[Hashable]
) -> Pool:
    if text is not None and features is not None:
        raise ValueError("Pass text= for text or features= for a numeric or mixed table, not both.")
    if text is None and features is None:
        evident = evident_columns(table, ignore)
        text, features = evident.get("text"), evident.get("features")
    columns = find_columns(table, listed(text) + listed(features))
    if not columns:
        raise ValueError(f"Name at least one of the columns {list(table.columns)}.")
    if features is not None:
        return TablePool(table, columns)
    for name in columns:
        limits.check_texts(len(cell) if isinstance(cell, str) else 0 for cell in table[name].tolist())
    return TextPool(table, columns)
