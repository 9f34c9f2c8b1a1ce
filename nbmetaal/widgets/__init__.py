"""Notebook widgets: a panel to label in, a dashboard, the two together, and a race between policies."""

from nbmetaal.widgets.dashboard import Dashboard
from nbmetaal.widgets.panel import Panel
from nbmetaal.widgets.race import Race
from nbmetaal.widgets.workbench import Workbench

__all__ = ["Dashboard", "Panel", "Race", "Workbench"]
