"""Numbers as people write them: 1,234.5 or 1.234,5, with a currency or a unit, or "NA"."""

from __future__ import annotations

import itertools
import re
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.folding import cell_text

# Each pattern is one group, since pandas 2 anchors only the first and last of bare alternatives.
MISSING = r"(|na|n/a|n\.a\.|nan|null|none|nil|<na>|[-–—?.]|#n/a|#div/0!|#value!|#ref!|#num!|#name\?)"
_CURRENCIES = r"[a-z]{1,2}\$|(aud|brl|cad|chf|cny|czk|dkk|eur|gbp|inr|jpy|kr|nok|pln|rs|sek|usd)\.? "
_SIGNS = f"^({_CURRENCIES})|[$€£¥₹%'’ \u00a0\u202f]"
# By decimal mark. A number with a leading zero, such as 00123, is an identifier.
_STYLES = {
    mark: rf"[+-]?(((0|[1-9]\d*|[1-9]\d?\d?([{group}]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?|inf(inity)?)"
    for mark, group in (".,", ",.")
}


def _bare(column: pd.Series) -> pd.Series:
    """The cells that are not missing, without currency signs, spaces and a unit that they all share."""
    cells = column.dropna().astype("string[pyarrow]").str.strip().str.lower()
    cells = cells[~cells.str.fullmatch(MISSING)].replace({"true": "1", "false": "0"})
    cells = cells.str.replace(_SIGNS, "", regex=True).str.replace("−", "-")
    unit = re.fullmatch(r"[\d.,+-]+(\D{1,5})", cells.iloc[0]) if len(cells) else None
    return cells.str.removesuffix(unit[1]) if unit and cells.str.endswith(unit[1]).all() else cells


def is_numeric(column: pd.Series) -> bool:
    """Whether it holds numbers, or text of which most is numbers."""
    if not pd.api.types.is_string_dtype(column.dtype):
        return pd.api.types.is_numeric_dtype(column)
    sample = [str(cell)[:50].encode(errors="replace").decode() for cell in sample_of(column)]
    cells = _bare(pd.Series(sample, dtype=object))
    return bool(2 * cells.str.fullmatch(f"({'|'.join(_STYLES.values())})").sum() > len(cells))


def sample_of(column: pd.Series) -> list[object]:
    """Up to a thousand cells that are neither blank nor lists, the same on every call."""
    cells = column.dropna().to_numpy()
    shuffled = (cells[place] for place in np.random.default_rng(0).permutation(len(cells)))
    return list(itertools.islice(filter(_has_value, shuffled), 1000))


def _has_value(cell: object) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else not pd.api.types.is_list_like(cell)


class CellReader:
    """Turns a table's cells into a model's input, and new rows in the same way: floats, or strings and None."""

    def __init__(self, table: pd.DataFrame) -> None:
        table = table.reset_index(drop=True).infer_objects()
        # For each column its decimal mark, or "" if it holds categories.
        self.marks = {name: "." * pd.api.types.is_numeric_dtype(column) for name, column in table.items()}
        spelled = {}
        for name, column in table.items():
            is_spelled = pd.api.types.is_string_dtype(column.dtype) and is_numeric(column)
            if is_spelled and (marks := _decimal_marks(cells := _bare(column), column)):
                spelled[name] = cells, marks
        evident = {marks for _, marks in spelled.values() if len(marks) == 1}
        for name, (cells, marks) in spelled.items():
            self.marks[name] = next(iter(evident)) if len(marks) > 1 and len(evident) == 1 else marks[0]
            if len(marks) > 1 and len(evident) != 1 and (unclear := cells[cells.str.contains(",")]).size:
                raise ValueError(
                    f"In column {name!r}, the comma of {unclear.iloc[0]!r} may mark decimals or thousands. Save the "
                    "numbers without thousands separators and with a decimal point, or pass a DataFrame of numbers."
                )

    def __call__(self, table: Any) -> pd.DataFrame:
        """From a frame that may hold other columns too, or from a bare array of just these."""
        if not isinstance(table, pd.DataFrame):
            table = pd.DataFrame(table, columns=list(self.marks))
        if missing := [name for name in self.marks if name not in table.columns]:
            raise ValueError(f"The model also needs the columns {missing}.")
        table = table[list(self.marks)].reset_index(drop=True).infer_objects()
        columns = [_numbers(table[name], mark) if mark else _words(table[name]) for name, mark in self.marks.items()]
        return pd.concat(columns, axis=1)


def _numbers(column: pd.Series, mark: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    plain = _bare(column).str.replace("," if mark == "." else ".", "").str.replace(",", ".")
    return plain.astype(object).astype(float).reindex(column.index)


def _words(column: pd.Series) -> pd.Series:
    words = [cell_text(cell).strip() or None for cell in column.tolist()]
    return pd.Series(words, dtype=object, name=column.name)


def number_in(word: str) -> float | None:
    """What a category such as "3" or "NA" would be in a column of numbers; None for any other word."""
    if re.fullmatch(MISSING, word.lower()):
        return np.nan
    return float(word) if re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?", word) else None


def _decimal_marks(cells: pd.Series, column: pd.Series) -> str:
    """The marks with which every cell is a number. None do in a column of a few categories, such as 1, 2 and 3+."""
    fits = {mark: cells.str.fullmatch(style) for mark, style in _STYLES.items()}
    marks = "".join(mark for mark, fit in fits.items() if fit.all())
    if marks or cells.str.fullmatch(r"\d+").all() or cells.nunique() <= min(20, len(cells) / 2):
        return marks
    row = max(fits.values(), key=lambda fit: fit.sum()).astype(bool).idxmin()
    raise ValueError(
        f"Column {column.name!r} holds numbers, but also {column[row]!r} at position {row:,}. Correct or empty "
        "that cell, or name the columns to use with features=[...]."
    )
