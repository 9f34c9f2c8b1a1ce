"""A session's charts, live or from its file."""

from __future__ import annotations

import os
from contextlib import closing
from pathlib import Path

from nbmetaal.journal import History, Journal
from nbmetaal.session import Session
from nbmetaal.widgets.charts import Chart, charts
from nbmetaal.widgets.live import LiveFigure


class Dashboard(LiveFigure):
    """What a policy decided, and why. It follows an open session; a session file is read without its data.

    `figure` is the same as a plain plotly figure, and `charts()` gives the numbers behind it.
    """

    def __init__(self, session: Session | str | os.PathLike[str]) -> None:
        if isinstance(session, Session):

            def current() -> list[Chart]:
                with session.lock:
                    return charts(session.history)

            with session.lock:
                super().__init__(current, _unit(session.history))
                self._unwatch = session.watch(self.mark_changed)
        elif isinstance(session, str | os.PathLike):
            history = _read(Path(session).expanduser())
            super().__init__(lambda: charts(history), _unit(history))
        else:
            raise ValueError(f"A dashboard needs a session or its file's path; got a {type(session).__name__}.")

    def close(self) -> None:
        """Remove the dashboard. The session stays open."""
        if unwatch := self.__dict__.pop("_unwatch", None):
            unwatch()
        super().close()


def _read(path: Path) -> History:
    if not path.is_file():
        raise FileNotFoundError(f"There is no session file at {path}.")
    with closing(Journal(path)) as journal:
        return History(journal.events)


def _unit(history: History) -> str:
    return "minutes" if history.settings.get("clock") else "spent"
