"""From whatever the user passes to a pool."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from nbmetaal.pool.base import Pool
from nbmetaal.pool.columns import Columns, evident_text, find_columns, typed
from nbmetaal.pool.numeric import MatrixPool, TablePool
from nbmetaal.pool.reading import read_table
from nbmetaal.pool.text import TextPool


def prepare(
    data: Any,
    *,
    text: Columns | None = None,
    features: Columns | None = None,
    embeddings: Any = None,
    encoding: str | None = None,
    ignore: Sequence[Hashable] = (),
) -> Pool:
    """Prepare a DataFrame, a list of strings, a 2-D array, a sparse matrix or a file for sessions.

    `text` names the columns to read as text. `features` instead names those of a numeric or mixed
    table. With neither, the evident choice is made among the columns that are not in `ignore`.
    """
    if isinstance(data, Pool):
        return data
    path, data = file_of(data), load(data, encoding)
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


def load(data: Any, encoding: str | None = None) -> Any:
    """The data as a frame, a 2-D array of numbers or a sparse matrix."""
    if path := file_of(data):
        return read_table(path, encoding)
    if sparse.issparse(data):
        return data
    if isinstance(data, pd.DataFrame):
        return data.copy()
    if isinstance(data, pd.Series):
        return data.to_frame("text" if data.name is None else data.name)
    # As objects, since NumPy would pad every string to the longest.
    array = np.asarray(data) if isinstance(data, np.ndarray) else np.array(data, dtype=object)
    if array.ndim == 1:
        return pd.DataFrame(array.tolist() if len(array) and isinstance(array[0], dict) else {"text": array})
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
    if text is not None:
        return TextPool(table, find_columns(table, text))
    if features is not None:
        return TablePool(table, typed(table[find_columns(table, features)]))
    candidates = table.drop(columns=find_columns(table, list(ignore)))
    if column := evident_text(candidates):
        return TextPool(table, column)
    return TablePool(table, typed(candidates))
