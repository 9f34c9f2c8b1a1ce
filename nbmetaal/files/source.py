"""A file that is being read: its bytes, its lines, and how they were taken."""

from __future__ import annotations

import gzip
import io
import itertools
import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from nbmetaal.files import limits

Header = bool | int | Literal["auto"] | None
# A line that is not English has two bytes besides such signs as €, £ and ’; or a Polish or Turkish letter in a word.
_FOREIGN = re.compile(rb"([^\0-\x80\x85\x91-\x97\xa0\xa3].*){2}|[\x9c\x9f\xb3\xb9\xbf\xf0\xfd\xfe][a-z]")


@dataclass
class Source:
    """What the user leaves open of `encoding`, `sheet` and `separator`, reading fills in."""

    path: Path
    encoding: str | None = None
    sheet: str | None = None
    names: Collection[Any] = ()  # of columns that are expected, which help to find the header and the sheet
    header: Header = "auto"
    separator: str | None = None
    rows: int = 0
    line_count: int | None = None
    columns: list[Any] = field(default_factory=list)
    text: list[str] | None = None  # the columns to read, where the format makes that evident
    passed: list[Any] = field(default_factory=list)  # rows that are neither header nor data, such as a title
    numbers: array[int] = field(default_factory=lambda: array("I"))  # of its rows, as a spreadsheet shows them
    damaged: list[int] = field(default_factory=list)  # lines with bytes that are not of the encoding
    members: list[Path] | None = None  # of a folder, where only these files are meant
    garbled: list[str] = field(default_factory=list)  # a folder's documents that have damaged lines

    @property
    def is_folder(self) -> bool:
        return self.path.is_dir()

    @property
    def suffix(self) -> str:
        return "" if self.is_folder else Path(self.path.name.lower().removesuffix(".gz")).suffix

    def open(self) -> Any:
        return gzip.open(self.path) if self.path.suffix.lower() == ".gz" else self.path.open("rb")

    def lines(self, errors: str = "replace") -> Iterator[str]:
        with io.TextIOWrapper(self.open(), self.encoding, errors, newline="") as text:
            yield from itertools.chain([next(text, "").removeprefix("\ufeff")], text)

    def check_text(self) -> None:
        """Settle the encoding, find damaged lines, and refuse too many rows before any is parsed."""
        if not (named := self.encoding):
            with self.open() as file:
                self.encoding = detect_encoding(file)
        lines, marks = self.lines(), Counter[str]()
        try:
            while block := "".join(itertools.islice(lines, 1000)):
                marks.update({mark: block.count(mark) for mark in '\n"\ufffd'})
        except LookupError:
            raise ValueError(f'{named!r} is not an encoding. Use a name such as "utf-8" or "cp1252".') from None
        self.line_count = marks["\n"]
        limits.check_shape(0 if marks['"'] else marks["\n"] - 1)  # a quoted cell may span lines
        pairs = zip(self.lines(), self.lines("ignore"), strict=False) if marks["\ufffd"] else ()
        self.damaged = [number for number, (line, sound) in enumerate(pairs, 1) if line != sound]
        if named and self.damaged:
            raise ValueError(f"Line {self.damaged[0]:,} is not {named} text. Pass the right encoding=.")


def detect_encoding(file: Any) -> str:
    """chardet is shown only the telling lines. On all, it would miss one Polish row and trip on one bad byte."""
    import chardet

    is_wide, top = b"\0" in file.peek(4)[:4], file.readlines(10_000)  # in UTF-16, every line tells
    marked = list(itertools.islice((line for line in itertools.chain(top, file) if not line.isascii()), 2000))
    if not (marked or is_wide or any(b"\x1b" in line for line in top)):  # ISO-2022 is ASCII with escapes
        return "utf-8"
    sample = b"".join(top if is_wide else [*filter(_FOREIGN.search, marked)] or top + marked)
    text = sample.decode(errors="ignore")
    if len(text) - len(text.encode("ascii", "ignore")) >= len(sample) - len(text.encode()):  # more sound than bad
        sample = text.encode()
    era, size = chardet.EncodingEra.MODERN_WEB, len(sample) + 1
    return chardet.detect(sample, encoding_era=era, max_bytes=size, prefer_superset=True)["encoding"] or "utf-8"
