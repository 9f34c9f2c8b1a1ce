"""A session's charts, live or from its file."""

from __future__ import annotations

import os
import time
from contextlib import nullcontext
from pathlib import Path

from nbmetaal.journal import History, read_history
from nbmetaal.session import Session
from nbmetaal.widgets.charts import charts
from nbmetaal.widgets.live import LiveFigure
from nbmetaal.widgets.panel import acting

PUSH_EVERY = 0.5  # seconds


class Dashboard(LiveFigure):
    """What a policy decided, and why. It follows an open session; a session file is read without its data.

    `figure` is the same as a plain plotly figure, and `charts()` gives the numbers behind it.
    """

    def __init__(self, session: Session | str | os.PathLike[str]) -> None:
        if isinstance(session, Session):
            with session.lock:
                super().__init__(lambda: charts(session.history), session.lock, _unit(session.history))
                self._due = time.monotonic() + PUSH_EVERY
                self._unwatch = session.watch(self._on_change)
        elif isinstance(session, str | os.PathLike):
            history = read_history(Path(session).expanduser())
            super().__init__(lambda: charts(history), nullcontext(), _unit(history))
        else:
            raise ValueError(f"A dashboard needs a session or its file's path; got a {type(session).__name__}.")

    def _on_change(self) -> None:
        if panel := acting.get():
            panel.afterwards.append(self.mark_changed)
            return
        # A running cell keeps the page's requests waiting, so the changes that it makes are sent unasked.
        if time.monotonic() > self._due:
            self.refresh()
            self._due = time.monotonic() + PUSH_EVERY
        self.mark_changed()

    def close(self) -> None:
        """Remove the dashboard. The session stays open."""
        if unwatch := self.__dict__.pop("_unwatch", None):
            unwatch()
        super().close()


def _unit(history: History) -> str:
    return "minutes" if history.settings.get("clock") else "spent"
