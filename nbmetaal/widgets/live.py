"""A plotly figure that follows changing charts, at a few kB for each change.

Plotly's own `FigureWidget` sends 5 MB of JavaScript for each figure and whole arrays for each update, and it
redraws whenever the kernel says so. Here the page asks for new data when it has time to draw.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

import anywidget
import plotly.graph_objects as go
import plotly.offline
import traitlets

from nbmetaal.report.charts import Chart
from nbmetaal.report.wording import Json
from nbmetaal.widgets import drawing
from nbmetaal.widgets.assets import script, static
from nbmetaal.widgets.drawing import Look

LARGEST_PATCH = 2500  # characters


class _Library(anywidget.AnyWidget):
    """plotly.js, sent once for all the figures of a kernel."""

    _esm = "export default {};"
    source = traitlets.Unicode().tag(sync=True)
    _shared: ClassVar[_Library | None] = None

    @classmethod
    def shared(cls) -> _Library:
        # marimo closes a widget's channel when the cell that made it runs again.
        if cls._shared is None or getattr(cls._shared.comm, "_closed", cls._shared.comm is None):
            cls._shared = cls(source=plotly.offline.get_plotlyjs())
        return cls._shared


class Part(NamedTuple):
    """Charts that are drawn together. With a `title` the reader can fold them away."""

    charts: list[Chart]
    look: Look
    title: str = ""
    folded: bool = False
    caption: str = ""


class Board(NamedTuple):
    """All that a figure shows: a few figures in large print, then its tables, then its charts."""

    parts: list[Part]
    headlines: Sequence[Json] = ()
    tables: Sequence[Json] = ()
    colours: Mapping[str, str] = MappingProxyType({})  # of the series that have one of their own


class LiveFigure(anywidget.AnyWidget):
    """Draws what `board` returns. The page holds `base` with `patch` laid over it, so a reload finds it whole."""

    _esm = script("figure.js")
    _css = static("figure.css")
    library = traitlets.Unicode().tag(sync=True)
    base = traitlets.Dict().tag(sync=True)
    patch = traitlets.Dict().tag(sync=True)
    changes = traitlets.Int().tag(sync=True)

    def __init__(self, board: Callable[[], Board], lock: Any) -> None:
        """`lock` is held while `board` is called."""
        self._board, self._lock = board, lock
        self.on_request: Callable[[], None] = self.refresh
        self._announced = False
        library = f"anywidget:{_Library.shared().model_id}"
        super().__init__(library=library, base=self._drawn() | {"number": 0}, layout={"min_width": "0"})
        self.on_msg(lambda *_: self.on_request())

    def charts(self) -> list[Chart]:
        """The numbers behind the charts."""
        with self._lock:
            return [chart for part in self._board().parts for chart in part.charts]

    @property
    def figure(self) -> Any:
        """The charts as they are now, as a plotly figure of its own to save or restyle.

        It is ink on paper, since a plain figure cannot know the colour of the page that it is put on.
        """
        with self._lock:
            board = self._board()
        charts = [chart for part in board.parts for chart in part.charts]
        colours, look = _colours(board), board.parts[-1].look
        paper = {"template": "none", "paper_bgcolor": "white", "plot_bgcolor": "white", "font_color": "#222"}
        return go.Figure(drawing.traces(charts, colours, look), drawing.layout(charts, colours, look, 2) | paper)

    def mark_changed(self) -> None:
        """Tell the page that there is something new. It costs nothing more until the page has asked for it."""
        if not self._announced:
            self._announced = True
            self.changes += 1

    def refresh(self) -> None:
        """Bring the page up to date now."""
        with self._lock:
            self._announced = False
            drawn = self._drawn()
            edits = differences({key: self.base[key] for key in drawn}, drawn)
            if len(json.dumps(edits)) > LARGEST_PATCH:
                self.base = drawn | {"number": self.base["number"] + 1}
            else:
                self.patch = {"number": self.base["number"], "edits": edits}

    def _drawn(self) -> Json:
        board = self._board()
        colours = _colours(board)
        parts = [
            {
                "title": part.title,
                "folded": part.folded,
                "caption": part.caption,
                "two_columns_from": part.look.two_columns_from,
                "data": drawing.traces(part.charts, colours, part.look),
                "wide": drawing.layout(part.charts, colours, part.look, 2),
                "narrow": drawing.layout(part.charts, colours, part.look, 1),
            }
            for part in board.parts
        ]
        return {"headlines": list(board.headlines), "tables": list(board.tables), "parts": parts}


def _colours(board: Board) -> dict[str, str]:
    """The last part chooses first. It names all of a policy's arms from the start, so their colours stay."""
    return drawing.colours_of([chart for part in reversed(board.parts) for chart in part.charts]) | dict(board.colours)


def differences(old: Any, new: Any, path: tuple[Any, ...] = ()) -> list[list[Any]]:
    """Edits that make `new` of `old`: [path, value] sets, and [path, tail, kept] replaces the end of a list."""
    if old == new:
        return []
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        return [edit for key in new for edit in differences(old[key], new[key], (*path, key))]
    if not (isinstance(old, list) and isinstance(new, list)):
        return [[list(path), new]]
    if len(old) == len(new) and isinstance(new[0], dict):
        return [
            edit for place, pair in enumerate(zip(old, new, strict=True)) for edit in differences(*pair, (*path, place))
        ]
    shared = min(len(old), len(new))
    kept = next((place for place in range(shared) if old[place] != new[place]), shared)
    return [[list(path), new[kept:], kept]]
