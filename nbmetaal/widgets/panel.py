"""The panel that a person labels in."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from typing import Any

import anywidget
import traitlets

from nbmetaal.core.money import OverBudgetError
from nbmetaal.core.tasks import StaleTaskError
from nbmetaal.learners.advice import advice_on_features
from nbmetaal.pool.tables import Columns, as_list, find_columns
from nbmetaal.report.wording import Json
from nbmetaal.session import Session
from nbmetaal.widgets import curve, downloads, quality, views
from nbmetaal.widgets.assets import script, static
from nbmetaal.widgets.commands import Commands
from nbmetaal.widgets.explore import Explorer
from nbmetaal.widgets.hints import Hints
from nbmetaal.widgets.items import Items
from nbmetaal.widgets.lists import Lists
from nbmetaal.widgets.messages import explained
from nbmetaal.widgets.papers import Duplicates

HEAD_START = 0.04  # seconds that the next item has to reach the page before a fit competes with it
LOOKUP_WAIT = 0.02  # seconds; the page asks again for a slower lookup, so that no key queues behind it

# The panel whose command is being carried out. While there is one, a person is waiting for the next item.
acting: ContextVar[Panel | None] = ContextVar("acting", default=None)


class Panel(anywidget.AnyWidget):
    """Asks a session's questions, by keyboard or mouse, and lets the person explore, correct and check.

    Parameters
    ----------
    session
        The session to label.
    display
        A function from a row's position to what to show for it: a string, an array of pixels, or anything that a
        notebook can draw as an image or HTML.
    show
        Columns to show below each row. The model does not see them.
    highlight
        Whether to begin with the words that drive the model highlighted.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> digits = load_digits()
    >>> panel = nm.Panel(nm.Session(digits.data, None, target="an eight"), display=lambda row: digits.images[row])
    """

    _esm = script("panel.js")
    _css = static("panel.css")
    about = traitlets.Dict().tag(sync=True)
    view = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        session: Session,
        *,
        display: Callable[[int], Any] | None = None,
        show: Columns = (),
        highlight: bool = False,
    ) -> None:
        if not isinstance(session, Session):
            raise ValueError(f"A panel needs a session, as in nm.Session(data, path); got a {type(session).__name__}.")
        if display is not None and not callable(display):
            raise ValueError(f"display= takes a function of a row's position; got {display!r}. For columns, use show=.")
        self.session, self._classes = session, session.history.classes
        self._options = {"highlight": highlight, "downloads": downloads.offers(session)}
        self._options |= {"roomy": False} if display else {}
        self._items = Items(
            session, display, tuple(find_columns(session.pool.table, [*_beside(session), *as_list(show)]))
        )
        self._commands, self._lookups = Commands(session, self._items), _lookups(session, self._items)
        self._worker = ThreadPoolExecutor(4, "nbmetaal")
        self._jobs: dict[str, Future[Any]] = {}
        self.afterwards: list[Callable[[], None]] = []  # called once the present command's view has been sent
        with session.lock:
            about = views.about(session) | self._options
            advice = advice_on_features(session.pool, session.settings.learner)
            view = self._next_view() | ({"notice": advice, "tone": "warn"} if advice else {})
            super().__init__(about=about, view=view, layout={"min_width": "0"})
            self._unwatch = session.watch(self._on_change)
        self.on_msg(self._on_message)
        self._prepare_ahead()

    def close(self) -> None:
        """Remove the panel. The session stays open."""
        if unwatch := self.__dict__.pop("_unwatch", None):
            unwatch()
            self._worker.shutdown(wait=False, cancel_futures=True)
        super().close()

    def _next_view(self, after_command: bool = True) -> Json:
        session, commands, task = self.session, self._commands, None
        try:
            task = session.ask(wait=False, near_misses=True)
            question = views.question(session, task, self._items)
        except Exception as error:
            task, question = (
                None,
                {"state": "closed" if session.closed else "error", "item": {"text": explained(error)}},
            )
        commands.show(task, after_command)
        return question | views.tally(session) | commands.steps() | {"ticket": commands.ticket}

    def _follow_classes(self) -> bool:
        """Returns whether they had changed."""
        before, self._classes = self._classes, self.session.history.classes
        if changed := before != self._classes:
            self.about = views.about(self.session) | self._options
        return changed

    def _on_change(self) -> None:
        """Something else changed the session. Asking in the middle of that is unsafe, so the page will."""
        if self.session.closed:
            self.view = self._next_view()
        elif acting.get() is not self and not self.view.get("stale"):
            self.view = self.view | {"stale": True}

    def _on_message(self, _: object, message: Json, _buffers: object) -> None:
        if "look" in message:
            self._look(message["id"], message["look"], message["with"])
            return
        before = acting.set(self)
        try:
            with self.session.lock:
                report = self._carry_out(message["do"], message["with"])
                if self._follow_classes() and message["do"] == "refresh":
                    report = {"notice": "The classes were changed elsewhere.", "tone": "warn"}
                view = self._next_view(after_command=message["do"] != "refresh")
                if not report and view["ticket"] == self.view["ticket"] and self.view.get("unsaved"):
                    report = {"unsaved": True}
                self.view = view | report | {"done": message["id"]}
                while self.afterwards:
                    self.afterwards.pop()()
        finally:
            acting.reset(before)
        self._prepare_ahead()

    def _carry_out(self, name: str, arguments: Json) -> Json:
        try:
            return getattr(self._commands, name)(**arguments)
        except StaleTaskError:
            notice, tone = "That came too late: the question had changed. Nothing was stored.", "warn"
        except OverBudgetError:
            notice, tone = "Too little is left for that. Raise the budget in the Session tab.", "bad"
        except OSError as error:
            return {"notice": explained(error), "tone": "bad", "failed": True, "unsaved": True}
        except Exception as error:
            notice, tone = explained(error), "bad"
        return {"notice": notice, "tone": tone, "failed": True}

    def _prepare_ahead(self) -> None:
        def prepare() -> None:
            with suppress(Exception):  # the same fit is tried again when it is needed, and reported then
                self.session.prepare_ahead()

        timer = threading.Timer(HEAD_START, prepare)
        timer.daemon = True
        timer.start()

    def _look(self, request: str, name: str, arguments: Json) -> None:
        """The reply is always sent from here: Colab drops what a thread sends."""
        if request not in self._jobs:
            self._jobs[request] = self._worker.submit(self._lookups[name], **arguments)
        if not wait([self._jobs[request]], LOOKUP_WAIT).done:
            self.send({"id": request, "pending": True})
        elif error := (job := self._jobs.pop(request)).exception():
            self.send({"id": request, "error": explained(error)})
        elif isinstance(result := job.result(), bytes):
            self.send({"id": request}, [result])
        else:
            self.send({"id": request, "result": result})


def _beside(session: Session) -> list[Any]:
    """The person sees whatever the model reads beside a text."""
    return session.pool.columns.get("features", []) if "text" in session.pool.columns else []


def _lookups(session: Session, items: Items) -> dict[str, Callable[..., Any]]:
    """What the page may ask for besides the next question. Each only reads, and runs on a worker thread."""
    lists, explorer, hints = Lists(session, items), Explorer(session, items), Hints(session)
    methods: list[Callable[..., Any]] = [lists.answers, lists.conflicts, Duplicates(session, items.place).duplicates]
    methods += [explorer.groups, explorer.page, explorer.labels, explorer.suggestions, explorer.prepare_search]
    methods += [hints.why, hints.highlights, hints.near_copy]
    functions: list[Callable[..., Any]] = [quality.quality, quality.check_result, quality.reached]
    functions += [curve.curve, downloads.download]
    return {each.__name__: each for each in methods} | {each.__name__: partial(each, session) for each in functions}
