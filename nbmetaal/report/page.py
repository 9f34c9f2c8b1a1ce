"""Sections as one HTML page that needs no other file and runs no script. All text is escaped here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from nbmetaal.report.charts import Chart
from nbmetaal.report.plots import Colours, plot

# A report is known by how it begins.
OPENING = '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="generator" content="nbmetaal">\n'
STYLE = Path(__file__).with_name("page.css")


class Table(NamedTuple):
    """Cells of text. Without a `head`, the first cell of each row names the others."""

    rows: Sequence[Sequence[object]]
    head: Sequence[str] = ()


class Box(NamedTuple):
    name: str
    total: int
    parts: Sequence[tuple[str, int]] = ()


class Step(NamedTuple):
    stage: str  # empty where the one above goes on
    box: Box
    away: Sequence[Box]


class Flow(NamedTuple):
    steps: Sequence[Step]


Block = str | Table | Chart | Flow  # a string is a paragraph


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


def page(title: str, subtitle: str, sections: Iterable[Section]) -> bytes:
    colours = Colours()
    body = "\n".join(
        f"<section><h2>{escape(title)}</h2>\n{''.join(_block(block, colours) for block in blocks)}</section>"
        for title, blocks in sections
    )
    return (
        f'{OPENING}<meta name="viewport" content="width=device-width">\n<title>{escape(title)}</title>\n'
        f"<style>\n{STYLE.read_text(encoding='utf-8')}</style>\n"
        f'<h1 dir="auto">{escape(title)}</h1>\n<p class="aside">{escape(subtitle)}</p>\n{body}\n</html>\n'
    ).encode(errors="replace")


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(OPENING)) == OPENING.encode()


def _block(block: Block, colours: Colours) -> str:
    match block:
        case Chart():
            return plot(block, colours)
        case Flow(steps):
            return f'<div class="flow">{"".join(_step(steps, place) for place in range(len(steps)))}</div>\n'
        case Table(rows, head):
            lines = [_cells(head, len(head))] * bool(head) + [_cells(row, 0 if head else 1) for row in rows]
            return f"<table>{''.join(lines)}</table>\n"
    return f'<p dir="auto">{escape(block)}</p>\n'


def _step(steps: Sequence[Step], place: int) -> str:
    (stage, box, away), later = steps[place], steps[place + 1 :]
    span = 1 + len(list(takewhile(lambda step: not step.stage, later)))
    label = f'<div class="stage" style="grid-area: {place + 1} / 1 / span {span}">{escape(stage)}</div>' * bool(stage)
    down = '<div class="down"></div>' * bool(later)
    across = f'<div class="across"></div><div class="away">{"".join(map(_box, away))}</div>' * bool(away)
    return f'{label}<div class="main">{_box(box)}{down}</div>{across}\n'


def _box(box: Box) -> str:
    parts = "".join(f"<li><bdi>{escape(name)}</bdi> <span>(n = {count:,})</span></li>" for name, count in box.parts)
    return f'<div class="box"><b>{escape(box.name)}</b> <span>(n = {box.total:,})</span><ul>{parts}</ul></div>'


def _cells(cells: Sequence[object], headings: int) -> str:
    tags = ["th" if place < headings else "td" for place in range(len(cells))]
    marked = (f'<{tag} dir="auto">{escape(str(cell))}</{tag}>' for tag, cell in zip(tags, cells, strict=True))
    return f"<tr>{''.join(marked)}</tr>\n"
