"""CSV and its kin, and files with one text a line."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, TextIO

import pandas as pd

from nbmetaal.files import limits
from nbmetaal.files.layout import SAMPLE, filled, find_header, holds, table_from
from nbmetaal.files.writing import without_guards

SEPARATORS = "\t;,|"  # of two that fit equally, the earlier


class Lines:
    """A text file that can be gone through more than once, without holding it twice in memory."""

    def __init__(self, content: bytes, encoding: str | None) -> None:
        encoding = encoding or _encoding_of(content)
        try:
            text = content.decode(encoding)
        except LookupError:
            raise ValueError(f'{encoding!r} is not an encoding. Use a name such as "utf-8" or "cp1252".') from None
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise ValueError(f"Line {line:,} is not {encoding} text. Pass the right encoding=.") from None
        if '"' not in text:  # no cell can span lines, so the rows are known before any is parsed
            limits.check_shape(text.count("\n") - 1)
        self._content, self._encoding, self._marked = content, encoding, text.startswith("\ufeff")

    def __iter__(self) -> Iterator[str]:
        return self.open()

    def open(self) -> TextIO:
        file = io.TextIOWrapper(io.BytesIO(self._content), self._encoding, newline="")
        file.read(self._marked)
        return file


def _encoding_of(content: bytes) -> str:
    import chardet

    guesses = chardet.detect_all(
        content, True, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1, prefer_superset=True
    )
    # A few accents fit many code pages about equally well, and Windows-1252 is by far the most common of them.
    best = max(guesses, key=lambda guess: guess["confidence"] * (1.7 if guess["encoding"] == "Windows-1252" else 1))
    return best["encoding"] or "utf-8"


def read_texts(lines: Lines, names: Collection[Any]) -> pd.DataFrame:
    """One text a line; or a table, if it has tabs or if columns are asked for by name."""
    top = [line for line in itertools.islice(lines, SAMPLE) if line.strip()]
    tabbed = len(top) > 1 and sum("\t" in line.strip() for line in top) > 0.8 * len(top)
    if tabbed or (names and not holds(["text"], names)):
        return read_delimited(lines, names)
    texts = [line.rstrip("\r\n") for line in lines if line.strip()]
    return pd.DataFrame({"text": texts}, dtype=object)


def read_delimited(lines: Lines, names: Collection[Any]) -> pd.DataFrame:
    """The table under whichever separator gives a header and rows that agree; one column if none does."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CHARACTERS + 1))
    top = list(io.StringIO(lines.open().read(limits.CHARACTERS), newline=""))
    _, separator, first = max((_fit(top, separator, names) for separator in SEPARATORS), key=lambda fit: fit[0])
    if not first:
        return without_guards(table_from(_whole_lines(lines), names, ""))
    options: dict[str, Any] = {"skipinitialspace": all(cell.startswith(" ") for cell in first[1:])}
    if separator == "\t" and _quotes_are_text(lines, len(first)):
        options["quoting"] = csv.QUOTE_NONE
    return without_guards(table_from(_rows(lines, separator, strict=True, **options), names, ""))


def _fit(top: list[str], separator: str, names: Collection[Any]) -> tuple[float, str, list[str]]:
    """How well the separator fits, and the table's first row. Generic sniffers are misled by titles and by prose."""
    sample = list(itertools.islice(_rows(top, separator), SAMPLE))
    place = find_header(sample, names)
    titles, rows = ([row for row in part if filled(row)] for part in (sample[: place or 0], sample[place or 0 :]))
    if not rows or _is_one_column(rows, headed=place is not None, titled=bool(titles)):
        return 0, separator, []
    # A row of another length is weak evidence, and so is a separator with a space after it.
    agree = sum(1 if len(row) == len(rows[0]) and row[1][:1] != " " else 0.5 * (len(row) > 1) for row in rows)
    return (agree + (place is not None)) / (len(titles) + len(rows) + 1), separator, rows[0]


def _rows(lines: Iterable[str], separator: str, **options: Any) -> Iterator[list[str]]:
    reader, line = csv.reader(lines, delimiter=separator, **options), 1
    try:
        for row in reader:
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise ValueError(
                f"A cell at line {line:,} is over the limit of {limits.CHARACTERS:,} characters, or its quote is "
                "never closed. Shorten it or close it."
            ) from None
        raise ValueError(
            f'The row at line {line:,} has a stray quote, or is cut off. A quote inside a quoted cell is written "".'
        ) from None


def _is_one_column(rows: list[list[str]], headed: bool, titled: bool) -> bool:
    """Whether the separators are only the punctuation of texts that nobody put in quotes."""
    first, split = rows[0], [row for row in rows if len(row) > 1]
    if len(first) == 1:
        return True
    short_names = headed and all(len(cell.split()) <= 2 for cell in first)
    if short_names and not first[1].startswith(" "):
        return False
    if 2 * len(split) <= len(rows):
        return True
    numbers = all(any(re.fullmatch(r"\W*\d[\d\W]*", cell) for cell in row) for row in rows[1:])
    punctuation = 2 * sum(row[1].startswith(" ") for row in split) > len(split)
    return punctuation and not numbers and not (short_names and not titled)


def _whole_lines(lines: Lines) -> Iterator[list[str]]:
    """A cell for each line, or for each quoted text where the quotes are in order."""
    try:
        return iter(list(_rows(lines, "\x1f", strict=True)))
    except ValueError:
        quotes = {(line.count('"') % 2, line.rstrip().endswith('"')) for line in lines if line.startswith('"')}
        if {(0, True), (1, False)} <= quotes:  # the file does quote its cells, and one of them is not closed
            raise
        return ([line.rstrip("\r\n")] if line.strip() else [] for line in lines)


def _quotes_are_text(lines: Lines, width: int) -> bool:
    """Many programs write TSV with no quoting. A text that opens with a quote must not swallow the next rows."""
    if not any('"' in line for line in lines):
        return False
    counts = [line.count("\t") + 1 for line in lines if "\t" in line]
    if max(counts) > width or counts.count(width) < 0.8 * len(counts):
        return False
    try:
        return sum(len(row) == width for row in _rows(lines, "\t", strict=True)) < counts.count(width)
    except ValueError:
        return True
