"""How a table was read, in words, so that no row vanishes unseen."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from nbmetaal.core.folding import cell_text, counted, fold
from nbmetaal.files.layout import TEXT_NAMES, holds, is_blank
from nbmetaal.files.source import Source
from nbmetaal.pool.base import Pool
from nbmetaal.pool.columns import left_out
from nbmetaal.pool.papers import PaperPool
from nbmetaal.pool.pictures import unread
from nbmetaal.pool.tables import names_in

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?")
SHOWN = 160  # characters of a list of names or cells


def account(pool: Pool) -> Iterator[str]:
    """A line for each file and for each row that was passed over, and one for what the model reads."""
    for source in pool.sources:
        yield from file_account(source)
    yield from (f"The model reads {role}={_listing(names)}." for role, names in pool.columns.items())
    if pool.columns:
        kinds = pool.cached("left out", lambda _: left_out(pool.table, names_in(pool.columns)))
        yield from (f"Left out, as {why}: {_listing(names)}." for why, names in kinds.items())
    if blank := len(pool) - int(pool.copies.sum()):
        yield f"Blank, and never asked: {counted(blank, 'row')}."
    if repeats := int(pool.copies.sum() - pool.askable.sum()):
        same = "A duplicate of another record" if isinstance(pool, PaperPool) else "The same as an earlier row"
        yield f"{same}, and answered with it: {counted(repeats, 'row')}."


def file_account(source: Source) -> Iterator[str]:
    ways = {"sheet": source.sheet, "encoding": source.encoding, "separator": source.separator}
    how = "".join(f", {name} {value!r}" for name, value in ways.items() if value)
    rows = "file" if source.is_folder else "row"
    size = f"{counted(source.rows, rows)} and {counted(len(source.columns), 'column')}"
    yield f"{source.path.name}: {size} ({_listing(source.columns)}){how}."
    for row in source.passed:
        what = f" {counted(len(row), 'other file')}" if source.is_folder else ""
        yield f"Passed over{what}: {_listing(row)}"


def doubts(pool: Pool) -> Iterator[str]:
    """What may have been read otherwise than it was meant."""
    for source in pool.sources:
        yield from file_doubts(source)
    if pool.pictures is not None:
        yield from unread(pool.pictures)
    if (
        pool.sources
        and not pool.sources[0].is_folder
        and any(_TOTAL.fullmatch(fold(cell_text(cell))) for cell in pool.table.iloc[-1, :2])
    ):
        yield f"The last row looks like a row of totals, and is read like any other: {_listing(pool.table.iloc[-1])}."


def file_doubts(source: Source) -> Iterator[str]:
    if source.damaged:
        yield (
            f"{source.path.name} has bytes that are not {source.encoding} in {counted(len(source.damaged), 'line')}"
            f", first in line {source.damaged[0]:,}. They read as \ufffd. Correct them, or pass encoding=."
        )
    if source.garbled:
        yield f"Some bytes fit no encoding, and read as \ufffd, in {_listing(source.garbled)}. Correct them."
    if _header_may_be_text(source):
        yield (
            f"The first line of {source.path.name}, {source.columns[0]!r}, was taken as the column's name. "
            "Pass header=False if it is a row, or header=True if it is the name."
        )


def _header_may_be_text(source: Source) -> bool:
    """A lone column's name of several words cannot be told from a short text."""
    if source.header != "auto" or source.separator != "" or holds(source.columns, source.names):
        return False
    words = fold(str(source.columns[0])).split()
    return len(words) > 1 and words != ["column", "1"] and not any(re.fullmatch(TEXT_NAMES, word) for word in words)


def _listing(cells: Iterable[Any]) -> str:
    return textwrap.shorten(
        ", ".join(repr(cell_text(cell)[: SHOWN // 2]) for cell in cells if not is_blank(cell)), SHOWN
    )
