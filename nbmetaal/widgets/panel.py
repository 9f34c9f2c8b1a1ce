"""The panel that a person labels in."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import anywidget
import traitlets

from nbmetaal.core.tasks import SKIP, StaleTaskError, Task
from nbmetaal.folding import fold
from nbmetaal.pool.columns import Columns, find_columns
from nbmetaal.primitives import new_words, taboo_words
from nbmetaal.session import Session
from nbmetaal.widgets import views
from nbmetaal.widgets.assets import static
from nbmetaal.widgets.items import Items, Json, shortened
from nbmetaal.widgets.lookups import Lookups

HEAD_START = 0.04  # seconds that the next item has to reach the page before a fit competes with it
LOOKUP_WAIT = 0.01  # seconds; the page asks again for a slower lookup, so that no key queues behind it

# The panel whose command is being carried out. While there is one, a person is waiting for the next item.
acting: ContextVar[Panel | None] = ContextVar("acting", default=None)


class Panel(anywidget.AnyWidget):
    """Asks a session's questions, by keyboard or mouse, and lets the person search, correct and check.

    Args:
        session: The session to label.
        display: A function from a row's position to what to show for it: a string, an array of
            pixels, or anything that a notebook can draw as an image or HTML.
        show: Columns to show below each row. The model does not see them.
        highlight: Whether to begin with the words that drive the model highlighted.
    """

    _esm = static("dom.js", "kernel.js", "item.js", "question.js", "lists.js", "quality.js", "session.js", "panel.js")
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
        self.session = session
        self._items = Items(session.pool, display, tuple(find_columns(session.pool.table, show)))
        self._lookups = Lookups(session, self._items)
        self._worker = ThreadPoolExecutor(2, "nbmetaal")
        self._jobs: dict[str, Future[Any]] = {}
        self._task: Task | None = None
        self.afterwards: list[Callable[[], None]] = []  # called once the present command's view has been sent
        with session.lock:
            about = views.about(session) | {"highlight": highlight} | ({"roomy": False} if display else {})
            super().__init__(about=about, view=self._next_view(), layout={"min_width": "0"})
            self._unwatch = session.watch(self._on_change)
        self.on_msg(self._on_message)
        self._prepare_ahead()

    def close(self) -> None:
        """Remove the panel. The session stays open."""
        if unwatch := self.__dict__.pop("_unwatch", None):
            unwatch()
            self._worker.shutdown(wait=False, cancel_futures=True)
        super().close()

    def _next_view(self) -> Json:
        session, self._task = self.session, None
        try:
            self._task = session.ask()
            question = views.question(session, self._task, self._items)
        except Exception as error:
            question = {"state": "closed" if session.closed else "error", "item": {"text": _explained(error)}}
        # Any change makes a new ticket, so an answer that arrives after an undo cannot pass for a fresh one.
        return question | views.tally(session) | {"ticket": session.revision}

    def _on_change(self) -> None:
        """A cell or another panel changed the session. Asking in the middle of that is unsafe: the page will."""
        if self.session.closed:
            self.view = self._next_view()
        elif acting.get() is not self and not self.view.get("stale"):
            self.view = self.view | {"stale": True}

    def _on_message(self, _: object, message: Json, _buffers: object) -> None:
        if "look" in message:
            self._look(message["id"], message["look"], message["with"])
            return
        with self.session.lock:
            before = acting.set(self)
            try:
                notice = {"notice": getattr(self, f"_do_{message['do']}")(**message["with"])}
            except StaleTaskError:
                notice = {"notice": "That came too late: the question had changed. Nothing was stored.", "tone": "warn"}
            except Exception as error:
                notice = {"notice": _explained(error), "tone": "bad", "unsaved": isinstance(error, OSError)}
            try:
                self.view = self._next_view() | notice | {"done": message["id"]}
            finally:
                acting.reset(before)
            while self.afterwards:
                self.afterwards.pop()()
        self._prepare_ahead()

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
            self._jobs[request] = self._worker.submit(getattr(self._lookups, name), **arguments)
        if not wait([self._jobs[request]], LOOKUP_WAIT).done:
            self.send({"id": request, "pending": True})
        elif error := (job := self._jobs.pop(request)).exception():
            self.send({"id": request, "error": _explained(error)})
        elif isinstance(result := job.result(), bytes):
            self.send({"id": request}, [result])
        else:
            self.send({"id": request, "result": result})

    # The page's commands. Each returns what to tell the person.

    def _do_refresh(self) -> str:
        return ""

    def _do_answer(self, ticket: int, answer: bool | str | None, seconds: float | None = None) -> str:
        task = self._task
        if ticket != self.session.revision or task is None:
            raise StaleTaskError
        if task.kind == "negate" and isinstance(answer, str):
            self._check_edit(task.text or "", answer)
        self.session.tell(task, SKIP if answer is None else answer, seconds=seconds)
        if isinstance(answer, str):
            return f"Added: {shortened(answer, 120)}"
        verdict = {True: "Yes", False: "No", None: "Skipped"}[answer]
        readable = task.text and self.about["words"]
        return f"{verdict}: {shortened(task.text, 120)}" if readable else f"{verdict}."

    def _check_edit(self, original: str, edit: str) -> None:
        if fold(edit) == fold(shortened(original)):
            raise ValueError("The text is unchanged. Edit it so that it no longer fits, or skip it.")
        if used := sorted(new_words(original, edit) & set(taboo_words(self.session.history.examples.values()))):
            raise ValueError(f"Too many near misses bring in {', '.join(map(repr, used))}. Find another way.")

    def _do_undo(self, ticket: int) -> str:
        if ticket != self.session.revision:
            raise StaleTaskError
        return "Undone." if self.session.undo() else "There is nothing to undo."

    def _do_amend(self, row: int | str, answer: bool | str | None) -> str:
        self.session.amend(row, answer)
        name = "The example" if isinstance(row, str) else f"Row {row}"
        changes: dict[object, str] = {True: "is a yes", False: "is a no", None: "has no label now"}
        return f"{name} {changes.get(answer, 'is reworded')}."

    def _do_audit(self, count: int) -> str:
        self.session.audit(count)
        return "The quality check has begun."

    def _do_budget(self, budget: float | None) -> str:
        self.session.set_budget(budget)
        return "There is no limit now." if budget is None else f"The budget is now {budget:g}."


def _explained(error: BaseException) -> str:
    expected = isinstance(error, ValueError | OSError)
    return shortened(str(error) if expected else f"{type(error).__name__}: {error}", 2000)
