"""Finding the table in a grid of cells: what is a title, what is the header, and what is data."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from statistics import mode
from typing import Any

import pandas as pd

from nbmetaal.files import limits
from nbmetaal.files.numerals import MISSING
from nbmetaal.folding import fold

Row = Sequence[Any]
SAMPLE = 200  # rows that decide the layout
TITLE_ROWS = 30  # the most that may stand above the header
TEXT_NAMES = "(abstract|body|comment|content|description|headline|message|review|sentence|text|title|tweet)s?"


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def filled(row: Row) -> int:
    return sum(not is_blank(cell) for cell in row)


def holds(row: Row, names: Collection[Any]) -> bool:
    return bool(names) and {fold(str(name)) for name in names} <= {fold(str(cell)) for cell in row}


def word_count(text: str) -> int:
    """In scripts that put no spaces between words, two characters count as one."""
    return len(text.split()) + len(re.findall("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]", text)) // 2


def _kind(cell: Any) -> str | None:
    """A number (dates too), a code such as T-0042, a sentence, or a word or two."""
    if is_blank(cell):
        return None
    text = str(cell).strip()[:200]
    if re.fullmatch(MISSING, text.lower()):
        return None
    if re.fullmatch(r"\W*\d[\d\W]*([eET][\d\W]+Z?)?", text):
        return "number"
    if word_count(text) + (text[-1] in ".?!") >= 4:
        return "sentence"
    return "code" if " " not in text and re.search(r"\d", text) else "word"


def _column_kinds(rows: Sequence[Row]) -> list[str | None]:
    counts = [Counter(filter(None, map(_kind, cells))) for cells in itertools.zip_longest(*rows)]
    return [max(count, key=count.__getitem__, default=None) for count in counts]


def _is_data(row: Row, kinds: Sequence[str | None], by_sentences: bool = True) -> bool:
    """Whether the row is like those below it. Without evidence either way, it may be a header."""
    numbers = [str(cell).strip() for cell in row if _kind(cell) == "number"]
    # As pandas names an array's columns.
    counting = numbers == [str(place) for place in range(len(numbers))] and "sentence" not in map(_kind, row)
    if len(numbers) > 1 and (
        (counting and (len(numbers) >= min(3, filled(row)) or _names_numbers(row, kinds)))
        or (len(set(numbers)) == len(numbers) and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers))
    ):
        return False
    pairs = [(kind, below) for kind, below in zip(map(_kind, row), kinds, strict=False) if kind]
    for telling in (("number", "code"), ("sentence",) if by_sentences else ()):
        if votes := sum(1 if kind == below else -1 for kind, below in pairs if below in telling):
            return votes > 0
    return False


def find_header(sample: Sequence[Row], names: Collection[Any] = ()) -> int | None:
    """The header's place among the first rows, or None if the data starts at once.

    It is the row that holds the `names` that the user asked for, or else the fullest above the data.
    """
    rows = {place: row for place, row in enumerate(sample) if filled(row)}
    if not rows:
        return None
    later = list(rows.values())[len(rows) // 2 :]  # past any title
    kinds, usual = _column_kinds(later), mode(map(filled, later))
    top = {place: row for place, row in itertools.islice(rows.items(), TITLE_ROWS) if filled(row) > usual / 2}
    for place, row in top.items():
        # A question as a column's name looks like data; further down, a row with numbers where they belong is data.
        if holds(row, names) and (place == min(rows) or not _is_data(row, kinds, by_sentences=False)):
            return place
    least = max(usual, min(2, mode(map(len, later))))  # a column may be mostly blank
    if not names and (named := _named_header(top, kinds, least)) is not None:
        return named
    above: list[int] = []
    for place, row in itertools.islice(rows.items(), TITLE_ROWS):
        if above and place - 1 not in rows and not _is_data(row, kinds) and _is_caption(rows[above[-1]], row):
            above = []
        under_name = above and len(rows[above[-1]]) == len(row) and _names_text(rows[above[-1]], kinds)
        if _is_data(row, kinds) or (under_name and place - 1 in rows and _shares_a_value(row, later)):
            if filled(row) > usual / 2 and (above or (filled(row) >= usual and len(row) >= least)):
                break
        elif not above or _is_narrow(rows[above[-1]], least) or _names_numbers(row, kinds):
            above.append(place)
    return max(above, key=lambda place: filled(rows[place]) + is_blank(rows[place][0]), default=None)


def _named_header(top: dict[int, Row], kinds: Sequence[str | None], least: int) -> int | None:
    """The row with a usual name for its text, unless more than a title's one sentence stands above it."""
    ranks, sentences = {}, 0
    for place, row in top.items():
        sentences += any(_kind(cell) == below == "sentence" for cell, below in zip(row, kinds, strict=False))
        if sentences > 1:
            break
        set_off = place - 1 not in top
        is_named = _names_text(row, kinds) or (set_off and holds(row, ["text"]))
        if is_named and not _is_narrow(row, least) and not _is_data(row, kinds):
            # "Reviews", an empty row and "review" are a title and a header; "review" right above "Comment" is not.
            ranks[place] = filled(row), place > 0 and set_off
    return max(ranks, key=ranks.__getitem__, default=None)


def _names_text(row: Row, kinds: Sequence[str | None]) -> bool:
    """Whether a name such as "comment" stands over sentences."""
    pairs = zip(row, kinds, strict=False)
    return any(below == "sentence" and re.fullmatch(TEXT_NAMES, fold(str(cell))) for cell, below in pairs)


def _shares_a_value(row: Row, later: Sequence[Row]) -> bool:
    """Such as "yes" in a column of yes and no. A header that is repeated further down does not count."""
    others = [other for other in later if other != row]
    return sum(any(a == b and not is_blank(a) for a, b in zip(row, other, strict=False)) for other in others) > 1


def _is_caption(row: Row, below: Row) -> bool:
    """Such as "Tickets, March 2024", which is as wide as a table of two columns."""
    marked = [any(re.search(r"^ |\d{4}|:", str(cell)) for cell in cells) for cells in (row, below)]
    return filled(row) <= filled(below) and marked == [True, False]


def _is_narrow(row: Row, least: int) -> bool:
    """A title is; a header that only lacks the name of its index is not."""
    return filled(row) + is_blank(row[0]) < least


def _names_numbers(row: Row, kinds: Sequence[str | None]) -> bool:
    return any(below == "number" and _kind(cell) == "word" for cell, below in zip(row, kinds, strict=False))


def table_from(rows: Iterable[Row], names: Collection[Any] = (), missing: str | None = None) -> pd.DataFrame:
    """The table under its header. Empty rows go; short rows are filled with `missing`.

    That is None for a workbook, whose cells keep their places, so that a long row only adds columns.
    """
    rows = iter(rows)
    sample = list(itertools.islice(rows, SAMPLE))
    place = find_header(sample, names)
    header, start = ([], 0) if place is None else (list(sample[place]), place + 1)
    width = max(map(len, sample), default=0) if place is None else len(header)
    numbered = enumerate(itertools.chain(sample[start:], rows), start + 1)
    # In a single column, a cell that was written as "" is a row with a blank text.
    body = (
        row if len(row) == width else _fitted(row, number, width, missing)
        for number, row in numbered
        if not all(map(is_blank, row)) or (width == 1 and row == [""])
    )
    parts, count = [pd.DataFrame(columns=range(width), dtype=object)], 0
    while part := list(itertools.islice(body, 10_000)):
        count += len(part)
        widest = max(map(len, part))
        limits.check_shape(count, widest)
        padded = part if widest == width else [_fitted(row, 0, widest, missing) for row in part]
        parts.append(pd.DataFrame(padded, dtype=object))
    table = pd.concat(parts, ignore_index=True)
    titles = {place: str(cell).strip() for place, cell in enumerate(header) if not is_blank(cell)}
    kept = [place for place in table if place in titles or not all(map(is_blank, table[place].dropna()))]
    return table[kept].set_axis([titles.get(place, f"column {place + 1}") for place in kept], axis=1)


def _fitted(row: Row, number: int, width: int, missing: str | None) -> Row:
    if filled(row[width:]):
        if missing is None:
            return row
        raise ValueError(
            f"Row {number:,} has {len(row)} cells, but the table has {width} columns: {str(list(row))[:120]}. "
            "Put quotes around a cell that holds the separator, or give every column a name."
        )
    return [*row[:width], *[missing] * (width - len(row))]
