"""Which of a table's columns the model should read, and as what."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from statistics import median
from typing import Any, Literal

import pandas as pd

from nbmetaal.files.layout import TEXT_NAMES, word_count
from nbmetaal.files.numerals import is_numeric, sample_of
from nbmetaal.files.writing import added_columns
from nbmetaal.folding import fold

Columns = Hashable | Sequence[Hashable]
Role = Literal["text", "phrase", "number", "category", "identifier"]

_IDENTIFIER_NAMES = re.compile(r"(?i:(.*[ _.-])?(id|uuid|nr)|index|idx|row|no\.?|#|unnamed: 0)|.*[a-z]I[Dd]")
_SPELLINGS = {
    spelling: label
    for label, spellings in {True: "yes y true 1 1.0", False: "no n false 0 0.0"}.items()
    for spelling in spellings.split()
}


def listed(wanted: Columns | None) -> list[Hashable]:
    if wanted is None:
        return []
    return list(wanted) if pd.api.types.is_list_like(wanted) else [wanted]  # type: ignore[call-overload]


def find_columns(table: pd.DataFrame, wanted: Columns) -> list[Hashable]:
    """The table's own names for these columns, whatever their case and spacing."""
    found = []
    for name in listed(wanted):
        matches = [column for column in table.columns if column == name] or [
            column for column in table.columns if _plain(column) == _plain(name)
        ]
        if not matches:
            raise ValueError(f"The table has no column named {name!r}. Its columns are {list(table.columns)}.")
        if len(matches) > 1:
            raise ValueError(f"The table has several columns named {name!r}. Give each a name of its own.")
        found += matches
    return list(dict.fromkeys(found))


def _plain(name: Hashable) -> str:
    return fold(str(name).replace("_", " "))


def _role(name: Hashable, column: pd.Series) -> Role:
    """A phrase is too short to tell: it may be a headline, or a person's name."""
    cells = [str(cell).strip()[:500] for cell in sample_of(column)]
    counts_rows = name == "column 1" and all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)
    if not cells or counts_rows or _IDENTIFIER_NAMES.fullmatch(str(name).strip()):
        return "identifier"
    if is_numeric(column):
        return "number"
    share = len(set(cells)) / len(cells)
    varied = share > 0.5 or len(set(cells)) > 100
    words = median(word_count(cell) if re.search(r"[^\W\d]{2}", cell) else 0 for cell in cells)
    if words > 6 or (re.fullmatch(TEXT_NAMES, _plain(name)) and words and (varied or words > 2)):
        return "text"
    if varied and median(len(re.findall(r"\d", cell)) / len(cell) for cell in cells) > 0.25:  # dates and codes
        return "identifier"
    if words > 2 and varied and 2 * sum(cell.istitle() for cell in cells) <= len(cells):
        return "text"
    if share > 0.75:
        return "phrase"
    return "category" if column.astype(str).nunique(dropna=False) > 1 else "identifier"


def evident_columns(table: pd.DataFrame, ignore: Sequence[Hashable] = ()) -> dict[str, list[Hashable]]:
    """The evident `text=` or `features=`, but for `ignore` and what an export added. It refuses a close choice."""
    table = table.drop(columns=[*find_columns(table, list(ignore)), *added_columns(table)])
    named = [name for name in table.columns if _plain(name) == "text"]
    if named or (table.shape[1] == 1 and not is_numeric(table.iloc[:, 0])):
        return {"text": named or list(table.columns)}
    roles = [(name, _role(name, column)) for name, column in table.items()]
    texts, phrases, numbers, categories = (
        [name for name, role in roles if role == wanted] for wanted in ("text", "phrase", "number", "category")
    )
    features = [name for name, role in roles if role in ("number", "category")]
    # Phrases under a heading such as "customer name" are no text; others may be.
    unnamed = [name for name in phrases if "name" not in _plain(name)]
    if len(texts) == 1 and not ((len(numbers) > 2 or unnamed) and _is_remark(table[find_columns(table, texts)[0]])):
        return {"text": texts}
    if not texts:
        strings = [name for name, column in table.items() if not is_numeric(column) and sample_of(column)]
        if not numbers and len(only := unnamed or (phrases and phrases + categories) or strings) == 1:
            return {"text": only}
        if len(features) > bool(strings) and (not phrases or len(numbers) > (2 if unnamed else 1)):
            return {"features": features}
    guess = texts or phrases or list(table.columns)
    longest = max(guess, key=lambda name: len(str(table[[name]].head(100).to_numpy().tolist())))
    several = f" or text={guess}" if len(texts) > 1 else ""
    raise ValueError(
        f"It is not evident which columns to read among {list(table.columns)}. Name the text, as in "
        f"text={longest!r}{several}; or, for a numeric or mixed table, pass features={features or '[...]'}."
    )


def _is_remark(column: pd.Series) -> bool:
    """Short or mostly blank, like the notes beside measurements."""
    counts = [
        word_count(cell[:500]) if isinstance(cell, str) else 0 for cell in column.iloc[:: len(column) // 1000 + 1]
    ]
    return median(counts) < 5


def label_in(cell: Any) -> bool | None:
    """Raises KeyError for a spelling that is not known."""
    spelling = "" if pd.isna(cell) is True else fold(str(cell))
    return _SPELLINGS[spelling] if spelling else None


def labels_in(column: pd.Series) -> dict[int, bool]:
    """A column of yes/no, 1/0 or true/false, by position. Blank cells are not known."""
    labels = {}
    for row, cell in enumerate(column.tolist()):
        try:
            if (label := label_in(cell)) is not None:
                labels[row] = label
        except KeyError:
            raise ValueError(
                f"Column {column.name!r} holds {cell!r} at position {row}. A label is yes/no, 1/0, true/false or blank."
            ) from None
    return labels


def is_prose(column: pd.Series) -> bool:
    """Whether the cells read as free text, and not as numbers, dates, categories or identifiers."""
    return _role(column.name, column) in ("text", "phrase")
