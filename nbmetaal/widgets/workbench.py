"""The panel beside the dashboard."""

from __future__ import annotations

from typing import Any

import ipywidgets

from nbmetaal.session import Session
from nbmetaal.widgets.dashboard import Dashboard
from nbmetaal.widgets.panel import Panel


class Workbench(ipywidgets.Box):
    """A `Panel` beside a `Dashboard`, or above it in a narrow window. The options are the panel's."""

    def __init__(self, session: Session, **options: Any) -> None:
        self.panel = Panel(session, **options)
        self.dashboard = Dashboard(session)
        self.panel.layout.flex, self.dashboard.layout.flex = "1 1 420px", "1 1 480px"
        layout = ipywidgets.Layout(flex_flow="row wrap", align_items="flex-start", grid_gap="12px")
        super().__init__([self.panel, self.dashboard], layout=layout)

    def close(self) -> None:
        """Remove the workbench. The session stays open."""
        for child in self.children:
            child.close()
        super().close()
