"""Which of a table's columns the model should read, and as what."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import pandas as pd

from nbmetaal.pool.text import fold

Columns = Hashable | Sequence[Hashable]


def find_columns(table: pd.DataFrame, wanted: Columns) -> list[Hashable]:
    """The table's own names for these columns, whatever their case and spacing."""
    found = []
    for name in wanted if isinstance(wanted, list | tuple | pd.Index) else [wanted]:
        matches = [column for column in table.columns if column == name] or [
            column for column in table.columns if fold(str(column)) == fold(str(name))
        ]
        if len(matches) != 1:
            problem = "several columns" if matches else "no column"
            raise ValueError(f"The table has {problem} named {name!r}. Its columns are {list(table.columns)}.")
        found += matches
    return found


def is_prose(column: pd.Series) -> bool:
    """Whether the cells read as free text, and not as numbers, dates, categories or identifiers."""
    cells = [cell for cell in column.dropna().iloc[:: max(1, len(column) // 1000)] if isinstance(cell, str)]
    cells = [cell.strip() for cell in cells if cell.strip()]
    # Scripts that put no spaces between words all lie beyond U+0E00.
    wordy = [cell for cell in cells if any(map(str.isalpha, cell)) and (" " in cell or max(cell) >= "\u0e00")]
    varied = len(set(cells)) > min(len(cells) / 2, 30) or any(len(cell.split()) > 4 for cell in wordy)
    return len(wordy) > len(cells) / 2 and varied


def evident_text(table: pd.DataFrame) -> list[Hashable]:
    """The one column that is plainly the text, or none for a numeric or mixed table."""
    named = [name for name in table.columns if fold(str(name)) == "text"]
    prose = named or [name for name, column in table.items() if is_prose(column)]
    if len(prose) > 1:
        raise ValueError(
            f"Several columns hold text: {prose}. Say which to read, as text={prose[0]!r} or text={prose}; "
            "or pass features=[...] to treat the data as a mixed table."
        )
    if not prose and table.shape[1] == 1 and typed(table).select_dtypes("number").empty:
        return list(table.columns)
    return prose


def typed(table: pd.DataFrame) -> pd.DataFrame:
    """A file's cells are read as strings; for the model, columns of numbers become numbers."""

    def convert(column: pd.Series) -> pd.Series:
        if not pd.api.types.is_string_dtype(column.dtype):
            return column
        column = column.where(column != "")
        numbers = pd.to_numeric(column, errors="coerce")
        return numbers if numbers.count() == column.count() else column

    return table.apply(convert)


_SPELLINGS = {
    "yes": True,
    "true": True,
    "1": True,
    "1.0": True,
    "no": False,
    "false": False,
    "0": False,
    "0.0": False,
}


def labels_in(column: pd.Series) -> dict[int, bool]:
    """A column of yes/no, 1/0 or true/false, by position. Blank cells are not known."""
    labels = {}
    for row, cell in enumerate(column.tolist()):
        spelling = "" if pd.isna(cell) else fold(str(cell))
        if spelling and spelling not in _SPELLINGS:
            raise ValueError(
                f"Column {column.name!r} holds {cell!r} at position {row}. A label is yes/no, 1/0, true/false or blank."
            )
        if spelling:
            labels[row] = _SPELLINGS[spelling]
    return labels
