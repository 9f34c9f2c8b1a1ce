"""CSV and its kin, and files with one text a line."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from nbmetaal.files import limits
from nbmetaal.files.layout import SAMPLE, find_header, holds, in_parts, is_empty, table_parts
from nbmetaal.files.source import Source
from nbmetaal.files.writing import without_guards

SEPARATORS = "\t;,|"  # of two that fit equally, the earlier


def read_texts(source: Source) -> Iterator[pd.DataFrame]:
    """One text a line; or a table, if it has tabs or if the user speaks of its columns."""
    top = [line for line in itertools.islice(source.lines(), SAMPLE) if line.strip()]
    tabbed = source.separator is None and len(top) > 1 and sum("\t" in line.strip() for line in top) > 0.8 * len(top)
    has_header = source.header not in ("auto", None) and source.header is not False
    if tabbed or source.separator or has_header or (source.names and not holds(["text"], source.names)):
        return read_delimited(source)
    return in_parts((line.rstrip("\r\n") for line in source.lines() if line.strip()), ["text"])


def read_delimited(source: Source) -> Iterator[pd.DataFrame]:
    """The table under whichever separator gives a header and rows that agree; one column if none does."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CHARACTERS + 1))
    if source.separator is None:
        scores = {separator: _fit(source, separator) for separator in SEPARATORS}
        source.separator = max(scores, key=scores.__getitem__) if any(scores.values()) else ""
    if not source.separator:
        return map(without_guards, table_parts(_whole_lines(source), source))
    first = next(iter(_top(source, source.separator)[2]), [])
    options = {"skipinitialspace": len(first) > 1 and all(cell.startswith(" ") for cell in first[1:]), "strict": True}
    quoting = csv.QUOTE_NONE if source.separator == "\t" and _quotes_are_text(source, len(first)) else csv.QUOTE_MINIMAL
    return map(without_guards, table_parts(_rows(source.lines(), source.separator, quoting=quoting, **options), source))


def _top(source: Source, separator: str) -> tuple[int, bool, list[list[str]]]:
    """The number of title rows, whether there is a header, and the rows from that on."""
    top = io.StringIO("".join(itertools.islice(source.lines(), 5 * SAMPLE))[: limits.CHARACTERS], newline="")
    sample = list(itertools.islice(_rows(top, separator), SAMPLE))
    place = find_header(sample, source) if any(len(row) > 1 for row in sample) else None
    titles, rows = ([row for row in part if not is_empty(row)] for part in (sample[: place or 0], sample[place or 0 :]))
    return len(titles), place is not None, rows


def _fit(source: Source, separator: str) -> float:
    """Zero if the separators are only the punctuation of texts. Generic sniffers are misled by titles and by prose."""
    titles, headed, rows = _top(source, separator)
    if not rows or len(first := rows[0]) == 1:
        return 0
    split = [row for row in rows if len(row) > 1]
    short_names = headed and all(len(cell.split()) <= 2 for cell in first)
    numbers = all(any(re.fullmatch(r"\W*\d[\d\W]*", cell) for cell in row) for row in rows[1:])
    spaced = 2 * sum(row[1].startswith(" ") for row in split) > len(split)
    is_prose = 2 * len(split) <= len(rows) or (spaced and not numbers and not (short_names and not titles))
    if is_prose and not (short_names and not first[1].startswith(" ")):
        return 0
    # A row of another length is weak evidence, and so is a separator with a space after it.
    agree = sum(1 if len(row) == len(first) and row[1][:1] != " " else 0.5 for row in split)
    return (agree + headed) / (titles + len(rows) + 1)


def _rows(lines: Iterable[str], separator: str, **options: Any) -> Iterator[list[str]]:
    reader, line = csv.reader(lines, delimiter=separator, **options), 1
    try:
        for row in reader:
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        fault = 'has a stray quote, or is cut off. A quote inside a quoted cell is written ""'
        if "field limit" in str(error):
            fault = f"has a cell over the limit of {limits.CHARACTERS:,} characters, or a quote that is never closed"
        raise ValueError(f"The row at line {line:,} {fault}.") from None


def _whole_lines(source: Source) -> Iterator[list[str]]:
    """A cell for each line, or for each quoted text where the quotes are in order."""
    try:
        deque(_rows(source.lines(), "\x1f", strict=True), maxlen=0)
    except ValueError:
        quotes = {(line.count('"') % 2, line.rstrip().endswith('"')) for line in source.lines() if line[:1] == '"'}
        if not {(0, True), (1, False)} <= quotes:  # else the file does quote its cells, and one is not closed
            return _rows(source.lines(), "\x1f", quoting=csv.QUOTE_NONE)
    return _rows(source.lines(), "\x1f", strict=True)


def _quotes_are_text(source: Source, width: int) -> bool:
    """Many programs write TSV with no quoting. A text that opens with a quote must not swallow the next rows."""
    lines = Counter((line.count("\t") + 1, line.rstrip().count("\t") + 1) for line in source.lines() if "\t" in line)
    full = sum(count for (cells, _), count in lines.items() if cells >= width)
    if any(used > width for _, used in lines) or full < 0.8 * lines.total():
        return False
    try:
        return sum(len(row) >= width for row in _rows(source.lines(), "\t", strict=True)) < full
    except ValueError:
        return True
