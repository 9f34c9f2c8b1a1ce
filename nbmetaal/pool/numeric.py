"""Pools of numbers: arrays, sparse matrices, and tables that may also hold categories."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from nbmetaal.arrays import Floats
from nbmetaal.files.numerals import CellReader, number_in
from nbmetaal.pool.base import Pool, hash_rows

SHOWN_VALUES = 40


def _show(names: Sequence[Any], values: Sequence[Any]) -> str:
    shown = [
        f"{name}: {value:.6g}" if isinstance(value, float) else f"{name}: {value}"
        for name, value in zip(names[:SHOWN_VALUES], values, strict=False)
    ]
    return ", ".join(shown) + (", …" if len(values) > SHOWN_VALUES else "")


def _bytes_of(numbers: Any) -> bytes:
    """Equal numbers give equal bytes, whatever their type, sign of zero or kind of NaN."""
    numbers = np.asarray(numbers, dtype="<f8") + 0.0
    return np.where(np.isnan(numbers), np.nan, numbers).tobytes()


class MatrixPool(Pool):
    """The rows of a 2-D array or a sparse matrix."""

    def __init__(self, matrix: Any) -> None:
        if sparse.issparse(matrix):
            matrix = sparse.csr_matrix(matrix, copy=True)
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
        elif matrix.flags.writeable:
            matrix = matrix.copy()  # a later edit must not change rows under their keys
        self.inputs = matrix
        if np.isinf(matrix.data if sparse.issparse(matrix) else matrix).any():
            raise ValueError("The data holds infinite values. Replace them with numbers or NaN.")
        rows = matrix.shape[0]
        super().__init__(matrix, hash_rows(map(self._content, range(rows)), rows))

    def _entries(self, row: int) -> tuple[Any, Any]:
        """The columns that are not zero, and their values."""
        if sparse.issparse(self.inputs):
            span = slice(*self.inputs.indptr[row : row + 2])
            return self.inputs.indices[span], self.inputs.data[span]
        columns = np.flatnonzero(self.inputs[row])
        return columns, self.inputs[row, columns]

    def _content(self, row: int) -> bytes:
        columns, values = self._entries(row)
        return b"row" + columns.astype("<i8").tobytes() + _bytes_of(values)

    def text(self, row: int) -> str:
        if sparse.issparse(self.inputs):
            columns, values = self._entries(row)
        else:
            columns, values = range(self.inputs.shape[1]), self.inputs[row]
        return _show([f"x{column}" for column in columns[:SHOWN_VALUES]], values.tolist())

    def values(self, row: int) -> Any:
        columns, values = self._entries(row)
        return {"columns": columns.tolist(), "values": [None if v != v else v for v in values.tolist()]}

    def inputs_from(self, stored: Sequence[Any]) -> Any:
        matrix = sparse.lil_matrix((len(stored), self.inputs.shape[1]))
        for place, entry in enumerate(stored):
            matrix[place, entry["columns"]] = np.array(entry["values"], dtype=float)
        return matrix.tocsr() if sparse.issparse(self.inputs) else matrix.toarray()


def _codes(column: pd.Series) -> Floats:
    """A number for each cell that depends on that cell alone, so a new row cannot change another's key."""
    if column.dtype == float:
        return column.to_numpy()
    places, words = pd.factorize(column)
    digests = hash_rows((word.encode(errors="surrogatepass") for word in words), len(words)).astype(float)
    codes = [
        digest if (number := number_in(word)) is None else number for word, digest in zip(words, digests, strict=True)
    ]
    return np.array([*codes, np.nan])[places]


class TablePool(Pool):
    """The rows of a frame of numbers and categories."""

    def __init__(self, table: pd.DataFrame, columns: Sequence[Hashable]) -> None:
        self.read_cells = CellReader(table[list(columns)])
        inputs = self.read_cells(table)
        # In order of name, so that moving a column does not make every row a stranger.
        codes = np.column_stack([_codes(inputs[name]) for name in sorted(columns, key=str)])
        if np.isinf(codes).any():
            raise ValueError("The table holds infinite values. Replace them with numbers or leave them empty.")
        blank = inputs.isna().all(axis=1).to_numpy()
        contents = (b"" if blank[row] else _bytes_of(codes[row]) for row in range(len(inputs)))
        super().__init__(inputs, hash_rows(contents, len(inputs)), table)
        self.columns = {"features": list(columns)}

    def _cells(self, row: int) -> dict[Hashable, Any]:
        return {name: None if pd.isna(cell) else cell for name, cell in self.inputs.iloc[row].items()}

    def text(self, row: int) -> str:
        cells = {name: cell for name, cell in self._cells(row).items() if cell is not None}
        return _show(list(cells), list(cells.values()))

    def values(self, row: int) -> Any:
        return {str(name): cell for name, cell in self._cells(row).items()}

    def inputs_from(self, stored: Sequence[Any]) -> Any:
        cells = [[entry.get(str(name)) for name in self.inputs.columns] for entry in stored]
        table = pd.DataFrame(cells, columns=self.inputs.columns, dtype=object)
        for name in self.inputs.select_dtypes(float):
            table[name] = pd.to_numeric(table[name], errors="coerce")  # the column may have held words once
        return self.read_cells(table)
