"""A session's charts, live or from its file."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from nbmetaal.core.rounds import DUTY
from nbmetaal.goals.find_signal import FindSignal
from nbmetaal.goals.outline import saved_signals
from nbmetaal.journal import History, read_history
from nbmetaal.report import charts
from nbmetaal.report.wording import ARMS, unit
from nbmetaal.session import Session
from nbmetaal.widgets import scores, standings
from nbmetaal.widgets.axes import common_end
from nbmetaal.widgets.choices import class_colours
from nbmetaal.widgets.drawing import Look
from nbmetaal.widgets.live import Board, LiveFigure, Part
from nbmetaal.widgets.panel import acting

PUSH_EVERY = 0.5  # seconds


class Dashboard(LiveFigure):
    """What was found, how good the model is, and how the questions were chosen.

    It follows an open session; a session file is read without its data.
    `figure` is the same as a plain plotly figure, and `charts()` gives the numbers behind it.

    Examples
    --------
    >>> dashboard = nm.Dashboard(nm.demo.practice(30, policy=nm.policies.MBCB(batch=10)))
    >>> [chart.title for chart in dashboard.charts()][2:]
    ['Cost per positive', 'Arm choice', 'Spending', 'Training set']
    """

    def __init__(self, session: Session | str | os.PathLike[str]) -> None:
        if isinstance(session, Session):
            with session.lock:
                super().__init__(
                    lambda: _board(session.history, scores.latest(session), _find_signals(session)), session.lock
                )
                self._due = time.monotonic() + PUSH_EVERY
                self._unwatch = session.watch(self._on_change)
        elif isinstance(session, str | os.PathLike):
            history = read_history(Path(session).expanduser())
            signals = saved_signals(history) if charts.is_finding(history) else []
            super().__init__(lambda: _board(history, scores.last_check(history), signals), nullcontext())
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


def _find_signals(session: Session) -> list[FindSignal]:
    history = session.history
    return list(history.classes.by_name(session.stop_signal()).values()) if charts.is_finding(history) else []


def _board(history: History, numbers: scores.Numbers, signals: Sequence[FindSignal]) -> Board:
    """Whoever picks a policy of their own wants to see it work. With the default, that is a click away."""
    spent = f"{unit(history.settings)} spent".strip()
    by_default = all(past.policy in ("Auto", "Screen", DUTY) for past in history.rounds[:1])
    finding = charts.is_finding(history)
    found, chosen = charts.progress(history), charts.decisions(history)
    look = Look(spent, until=common_end(found + chosen))
    progress = Part(found, replace(look, plot=240 if finding else 96, two_columns_from=600))
    caption = _caption(chosen, name_the_arms=not by_default)
    decisions = Part(chosen, look, "How the questions are chosen", folded=by_default, caption=caption)
    tiles = standings.finding_headlines(history, signals) if finding else standings.headlines(history, numbers)
    return Board([progress, decisions], tiles, standings.tables(history, numbers), class_colours(history))


def _caption(drawn: list[charts.Chart], name_the_arms: bool) -> str:
    """How the policy chooses, and what the paper calls the arms."""
    arms = dict.fromkeys(series.name for chart in drawn for series in chart.series if series.name in ARMS)
    named = " and ".join(f"“{ARMS[arm]}” {arm}" for arm in arms if name_the_arms)
    return " ".join(filter(None, [*(chart.rule for chart in drawn), named and f"The paper calls {named}."]))
