"""Pools of numbers: arrays, sparse matrices, and tables that may also hold categories."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from nbmetaal.core.arrays import Floats
from nbmetaal.core.folding import cell_text, fold, whole
from nbmetaal.files.numerals import MISSING, decimal_marks, numbers_in
from nbmetaal.pool.base import BLANK, Pool, hash_rows
from nbmetaal.pool.columns import is_prose
from nbmetaal.pool.ids import Ids
from nbmetaal.pool.resaving import find_numbers
from nbmetaal.pool.tables import select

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


class NumbersPool(Pool):
    """Rows of numbers or categories may be alike and yet different, as two customers of one plan are."""

    def take_ids(self, ids: Ids) -> None:
        """Rows with the same cells and different ids become different rows, unless they hold prose."""
        super().take_ids(ids)
        if self.texts is not None:
            return
        names = ids.spellings
        named = (names != "") & (self.keys != BLANK)
        alike = pd.Series(names.where(named)).groupby(self.keys).transform("nunique").to_numpy()
        rows = np.flatnonzero(named & (alike > 1))
        contents = (f"{self.key(row)} {names[row]}".encode(errors="surrogatepass") for row in rows.tolist())
        self.keys[rows] = hash_rows(contents, len(rows))
        self._forget_identity()


class MatrixPool(NumbersPool):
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
        self.cells = matrix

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

    def parts_from(self, stored: Sequence[Any]) -> tuple[Any, Any]:
        return None, self.inputs_from(stored)

    def recognise(self, stored: Sequence[Any]) -> list[int | None]:
        if sparse.issparse(self.inputs):
            return super().recognise(stored)
        return find_numbers(self.inputs, self.inputs_from(stored))


@dataclass(eq=False, repr=False)
class CellReader:
    """Turns a table's cells into a model's input, and new rows in the same way: floats, or strings and None."""

    marks: dict[Hashable, str]  # for each column its decimal mark, or "" if it holds categories
    spellings: dict[Hashable, dict[str, str]]  # each category's most usual one, so that North is north

    @classmethod
    def fit(cls, table: pd.DataFrame) -> CellReader:
        marks = decimal_marks(table)
        return cls(marks, {name: _spellings(table[name]) for name, mark in marks.items() if not mark})

    def __call__(self, table: Any) -> pd.DataFrame:
        """From a frame that may hold other columns too, or from a bare array of just these."""
        table = select(table, list(self.marks))
        return pd.DataFrame({name: self._read(name, column) for name, column in table.items()})

    def restored(self, stored: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
        """From rows as `stored_cells` gave them."""
        cells = [[entry.get(str(name)) for name in self.marks] for entry in stored]
        table = pd.DataFrame(cells, columns=pd.Index(list(self.marks), tupleize_cols=False), dtype=object)
        for name in filter(self.marks.get, self.marks):
            table[name] = pd.to_numeric(table[name], errors="coerce")  # the column may have held words once
        return self(table)

    def _read(self, name: Hashable, column: pd.Series) -> Any:
        if self.marks[name]:
            return numbers_in(column, self.marks[name])
        words = _words(column)
        usual = {word: self.spellings[name].get(fold(word), word) or None for word in set(words)}
        return pd.Series([usual[word] for word in words], dtype=object)


def _spellings(column: pd.Series) -> dict[str, str]:
    counts = Counter(_words(column))
    return {fold(word): word for word in sorted(counts, key=lambda word: (counts[word], word))}


def _words(column: pd.Series) -> list[str]:
    return [whole(cell_text(cell)).strip() for cell in column.tolist()]


def _number_in(word: str) -> float | None:
    """What a category such as "3" or "NA" would be in a column of numbers; None for any other word."""
    if re.fullmatch(MISSING, word.lower()):
        return np.nan
    return float(word) if re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?", word) else None


def _codes(column: pd.Series) -> Floats:
    """A number for each cell that depends on that cell alone, so a new row cannot change another's key."""
    if column.dtype == float:
        return column.to_numpy()
    places, words = pd.factorize(column)
    digests = hash_rows((word.encode(errors="surrogatepass") for word in words), len(words)).astype(float)
    codes = [
        digest if (number := _number_in(word)) is None else number for word, digest in zip(words, digests, strict=True)
    ]
    return np.array([*codes, np.nan])[places]


def _coded(inputs: pd.DataFrame) -> Floats:
    """In order of name, so that moving a column does not make every row a stranger."""
    return np.column_stack([_codes(inputs[name]) for name in sorted(inputs.columns, key=str)])


def contents_of(cells: pd.DataFrame) -> Iterator[bytes]:
    """What each row's key is made from."""
    codes = _coded(cells)
    if len(infinite := np.argwhere(np.isinf(codes))):
        row, name = infinite[0, 0], sorted(cells.columns, key=str)[infinite[0, 1]]
        raise ValueError(f"Column {name!r} holds infinite values, first at position {row:,}. Correct those cells.")
    content, width = _bytes_of(codes), 8 * codes.shape[1]
    blank = cells.isna().all(axis=1).tolist()
    return (b"" if is_blank else content[row * width : (row + 1) * width] for row, is_blank in enumerate(blank))


def stored_cells(cells: pd.DataFrame, row: int) -> dict[str, Any]:
    return {str(name): None if pd.isna(cell) else cell for name, cell in cells.iloc[row].items()}


def joined_prose(cells: pd.DataFrame) -> Any:
    """One text for each row: its cells, a paragraph each."""
    rows = cells.to_numpy(object).tolist()
    return np.array(["\n\n".join(filter(str.strip, map(cell_text, row))) for row in rows], dtype=object)


class TablePool(NumbersPool):
    """The rows of a frame of numbers and categories. Some of its columns may be prose."""

    def __init__(self, table: pd.DataFrame, columns: Sequence[Hashable]) -> None:
        read_cells = CellReader.fit(table[list(columns)])
        inputs = read_cells(table)
        super().__init__(inputs, hash_rows(contents_of(inputs), len(inputs)), table)
        self.read_cells, self.columns = read_cells, {"features": list(columns)}
        words = inputs.select_dtypes(object)
        self.prose = [name for name, column in words.items() if is_prose(column)]
        self.texts, self.cells = self._parts(inputs)

    def _parts(self, inputs: pd.DataFrame) -> tuple[Any, Any]:
        if not self.prose:
            return None, inputs
        cells = inputs.drop(columns=self.prose)
        return joined_prose(inputs[self.prose]), cells if cells.shape[1] else None

    def text(self, row: int) -> str:
        cells = {name: cell for name, cell in self.values(row).items() if cell is not None}
        return _show(list(cells), list(cells.values()))

    def values(self, row: int) -> Any:
        return stored_cells(self.inputs, row)

    def inputs_from(self, stored: Sequence[Any]) -> Any:
        """A written text is a row with nothing but prose."""
        first = str((self.prose or [None])[0])
        return self.read_cells.restored([{first: entry} if isinstance(entry, str) else entry for entry in stored])

    def parts_from(self, stored: Sequence[Any]) -> tuple[Any, Any]:
        return self._parts(self.inputs_from(stored))

    def recognise(self, stored: Sequence[Any]) -> list[int | None]:
        return find_numbers(_coded(self.inputs), _coded(self.inputs_from(stored)))
