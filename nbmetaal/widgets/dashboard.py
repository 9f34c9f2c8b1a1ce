"""A session's charts, live or from its file."""

from __future__ import annotations

import os
import time
from contextlib import nullcontext
from pathlib import Path

from nbmetaal.journal import History, read_history
from nbmetaal.report import charts
from nbmetaal.report.wording import unit
from nbmetaal.session import Session
from nbmetaal.widgets.drawing import Look
from nbmetaal.widgets.live import Board, LiveFigure, Part
from nbmetaal.widgets.panel import acting
from nbmetaal.widgets.quality import headlines

PUSH_EVERY = 0.5  # seconds


class Dashboard(LiveFigure):
    """What was found, how good the model is, and how the questions were chosen.

    It follows an open session; a session file is read without its data.
    `figure` is the same as a plain plotly figure, and `charts()` gives the numbers behind it.
    """

    def __init__(self, session: Session | str | os.PathLike[str]) -> None:
        if isinstance(session, Session):
            with session.lock:
                super().__init__(lambda: _board(session.history), session.lock)
                self._due = time.monotonic() + PUSH_EVERY
                self._unwatch = session.watch(self._on_change)
        elif isinstance(session, str | os.PathLike):
            history = read_history(Path(session).expanduser())
            super().__init__(lambda: _board(history), nullcontext())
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


def _board(history: History) -> Board:
    """Whoever picks a policy of their own wants to see it work. With the default, that is a click away."""
    spent = f"{unit(history.settings)} spent"
    by_default = all(past.policy == "Auto" for past in history.rounds[:1])
    progress = Part(charts.progress(history), Look(spent, plot=96, two_columns_from=600, plain_names=True))
    decisions = Part(charts.decisions(history), Look(spent), "How the questions are chosen", folded=by_default)
    return Board([progress, decisions], headlines(history))
