"""A plotly figure that follows changing charts, at a few kB for each change.

Plotly's own `FigureWidget` sends 5 MB of JavaScript for each figure and whole arrays for each update, and it
redraws whenever the kernel says so. Here the page asks for new data when it has time to draw.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, ClassVar

import anywidget
import plotly.graph_objects as go
import plotly.offline
import traitlets

from nbmetaal.widgets import drawing
from nbmetaal.widgets.assets import static
from nbmetaal.widgets.charts import Chart
from nbmetaal.widgets.items import Json

LARGEST_PATCH = 2500  # characters


class _Library(anywidget.AnyWidget):
    """plotly.js, sent once for all the figures of a kernel."""

    _esm = "export default {};"
    source = traitlets.Unicode().tag(sync=True)
    _shared: ClassVar[_Library | None] = None

    @classmethod
    def shared(cls) -> _Library:
        if cls._shared is None or cls._shared.comm is None:
            cls._shared = cls(source=plotly.offline.get_plotlyjs())
        return cls._shared


class LiveFigure(anywidget.AnyWidget):
    """Draws what `charts` returns. The page holds `base` with `patch` laid over it, so a reload finds it whole."""

    _esm = static("figure.js")
    _css = static("figure.css")
    library = traitlets.Unicode().tag(sync=True)
    base = traitlets.Dict().tag(sync=True)
    patch = traitlets.Dict().tag(sync=True)
    changes = traitlets.Int().tag(sync=True)

    def __init__(
        self, charts: Callable[[], list[Chart]], lock: Any, unit: str = "spent", plot_height: int = drawing.PLOT
    ) -> None:
        """`lock` is held while `charts` is called."""
        self.charts, self._unit, self._plot_height = charts, unit, plot_height
        self.on_request: Callable[[], None] = self.refresh
        self._arms: dict[str, None] = {}  # in order of appearance, so that each keeps its colour
        self._announced = False
        self._lock = lock
        super().__init__(
            library=_Library.shared().model_id, base=self._drawn() | {"number": 0}, layout={"min_width": "0"}
        )
        self.on_msg(lambda *_: self.on_request())

    @property
    def figure(self) -> Any:
        """The charts as they are now, as a plotly figure of its own to save or restyle."""
        with self._lock:
            drawn = self._drawn()
        return go.Figure(drawn["data"], drawn["wide"] | {"template": "none"})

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
        charts = self.charts()
        self._arms |= {series.name: None for chart in charts if not chart.own_key for series in chart.series}
        wide, narrow = (drawing.layout(charts, columns, self._plot_height, self._unit) for columns in (2, 1))
        return {"data": drawing.traces(charts, list(self._arms)), "wide": wide, "narrow": narrow}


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
