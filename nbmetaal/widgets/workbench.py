"""The panel beside the dashboard."""

from __future__ import annotations

from typing import Any

import anywidget

from nbmetaal.session import Session
from nbmetaal.widgets.assets import script, static
from nbmetaal.widgets.dashboard import Dashboard
from nbmetaal.widgets.panel import Panel


class Workbench(anywidget.AnyWidget):
    """A `Panel` beside a `Dashboard`, or above it in a narrow window. The options are the panel's.

    Examples
    --------
    >>> bench = nm.Workbench(nm.demo.practice(10))  # as a cell's last line, it shows
    >>> bench.dashboard.charts()[0].title
    'Positives found'
    """

    _esm = script("workbench.js")
    _css = static("workbench.css")
    panel: Any = anywidget.WidgetTrait().tag(sync=True)
    dashboard: Any = anywidget.WidgetTrait().tag(sync=True)

    def __init__(self, session: Session, **options: Any) -> None:
        super().__init__(panel=Panel(session, **options), dashboard=Dashboard(session))

    def close(self) -> None:
        """Remove the workbench. The session stays open."""
        for child in filter(None, (self.panel, self.dashboard)):
            child.close()
        super().close()
