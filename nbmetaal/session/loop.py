"""Ask and tell: the loop that a person, a simulated crowd and a script all go through."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from numbers import Real
from typing import Any

from nbmetaal.arrays import Bools
from nbmetaal.core.rounds import Round, Slot
from nbmetaal.core.state import PATIENCE, State
from nbmetaal.core.tasks import (
    SKIP,
    Answer,
    Plan,
    Prices,
    Request,
    StaleTaskError,
    Task,
    as_label,
    as_text,
    to_units,
)
from nbmetaal.goals.estimate import Estimate
from nbmetaal.goals.quality import Quality
from nbmetaal.journal import History, Journal
from nbmetaal.journal.records import CLASS_NAMES, Entry, Event
from nbmetaal.labellers.pace import clock_prices
from nbmetaal.learners import LearnerError, Model, Trainer
from nbmetaal.learners.scores import confusion_scores
from nbmetaal.pool import Pool, TextPool
from nbmetaal.session.matching import checked_row, row_facts
from nbmetaal.session.settings import Settings
from nbmetaal.stored import name_of


class SessionClosedError(ValueError):
    """The session was closed, or a newer one has taken over its file."""


class Loop:
    """Plans rounds, hands out their tasks and journals the answers. `Session` adds all the rest.

    Hold `lock` to read `history` from another thread.
    """

    def __init__(self, pool: Pool, journal: Journal, history: History, settings: Settings) -> None:
        self.pool, self.history, self.settings = pool, history, settings
        self.lock = threading.RLock()
        self.closed: str | None = None  # why it takes no more answers
        self.path, self._journal = journal.path, journal
        self._trainer = Trainer(settings.learner, pool, settings.target, settings.seed)
        self._prices = settings.prices
        if not isinstance(pool, TextPool):
            self._prices = replace(settings.prices, generate=None, negate=None)
        self._test: tuple[Pool, Bools] | None = None
        self._by: str | None = None
        self._shown: tuple[str, float] | None = None  # the pending task's ticket, and when it was first asked
        self._watchers: list[Callable[[], None]] = []

    @property
    def spent(self) -> float:
        return self.history.spent

    @property
    def prices(self) -> Prices:
        """What each kind of task costs now. Writing is off unless the input is text."""
        return clock_prices(self.history, self._prices) if self.settings.clock else self._prices

    @property
    def events(self) -> Sequence[Event]:
        """The journal, undone events included."""
        return self._journal.events

    @property
    def revision(self) -> int:
        """A number that grows with every change, undo included."""
        return len(self._journal.events)

    @property
    def latest_model(self) -> Model | None:
        """Whichever model was fitted last. It never waits, so it suits display but no decision."""
        return self._trainer.latest

    def ask(self) -> Task | None:
        """The pending task, or None when finished. Asking twice changes nothing."""
        with self.lock:
            task = next(self._open_tasks(), None)
            if task and (self._shown is None or self._shown[0] != task.ticket):
                self._shown = task.ticket, time.monotonic()
            return task

    def tasks(self, *, plan: bool = True) -> list[Task]:
        """All open tasks of the present round that the budget covers. They can be told in any order.

        With `plan=False` there are none between two rounds.
        """
        with self.lock:
            self._require_open()
            waiting = self._open_tasks() if plan or self._current_round() else ()
            return [replace(task, any_order=True) for task in waiting]

    def place_of(self, task: Task) -> tuple[int, int]:
        """The number of the event that began an open task's round, and the task's place in that round."""
        asked, place = self._find(task)
        return asked.event, place

    def tell(self, task: Task, answer: Answer, *, seconds: float | None = None, by: str | None = None) -> None:
        """Answer with a bool for a label, a string for a written example, or `SKIP`.

        The answer is on disk when this returns. `seconds` defaults to the time since `ask`.
        """
        with self.lock:
            self._require_open()
            asked, place = self._find(task)
            slot = asked.waiting[place]
            data: dict[str, Any] = {
                "audit" if asked.policy == "audit" else "round": asked.number,
                "slot": place,
            }
            if seconds is None and not task.any_order and self._shown and self._shown[0] == task.ticket:
                seconds = round(time.monotonic() - self._shown[1], 3)
            elif seconds is not None and not (isinstance(seconds, Real) and 0 <= seconds < math.inf):
                raise ValueError(f"seconds= takes a number, zero or more; got {seconds!r}.")
            data |= {"seconds": seconds, "by": by or self._by}
            if answer is SKIP:
                self._record(("skip", data | slot._asdict() | {"text": self._text(slot)}))
                return
            if slot.kind == "label" and slot.row is not None:
                data |= row_facts(self.pool, slot.row) | {"class": CLASS_NAMES[as_label(answer)]}
            else:
                data |= {"kind": slot.kind, "text": as_text(answer), "original": slot.text}
                data["class"] = CLASS_NAMES[slot.kind == "generate"]
            self._require_budget(task.price)
            self._record(("answer", data | {"source": asked.arm, "cost": task.price}))

    def prepare_ahead(self) -> None:
        """Fit now what the end of this round will need, if its answers are in. Meant for a background thread.

        It fills a cache and no more, so the run is the same whether or when it is called.
        """
        with self.lock:
            current = None if self.closed else self._current_round()
            if not current:
                return
            if current.policy == "audit":
                work: Callable[[], object] = self._quality().unseen_flags
            elif len(current.responses) >= len(current.slots) - current.lag:
                work = partial(self._trainer.fit, self._state().training)
            else:
                return
        work()

    def watch(self, callback: Callable[[], None]) -> Callable[[], None]:
        """Call back, with the lock held, after every change and on closing. Returns a function that stops it."""
        self._watchers.append(callback)
        return lambda: self._watchers.remove(callback)

    def _state(self) -> State:
        return State(self.history, self._trainer, self.settings.policy.training, self.prices, self.settings.budget)

    def _quality(self) -> Quality:
        with self.lock:
            return Quality(self.history, self._trainer, self.settings.policy.training)

    def _open_tasks(self) -> Iterator[Task]:
        self._require_open()
        asked = self._current_round()
        audit = self.history.audits[-1] if self.history.audits else None
        if audit and audit.outcome is None and audit is not asked:
            estimate = Estimate()
            with suppress(LearnerError):  # `estimate()` reports it; here it would only block the next question
                estimate = self._quality().estimate()
            self._record(("outcome", {"audit": audit.number, "numbers": vars(estimate)}))
        if asked := asked or self._next_round():
            for place, slot, price in self._open_slots(asked):
                yield Task(slot.kind, slot.row, self._text(slot), price, asked.arm, asked.reason, _ticket(asked, place))

    def _text(self, slot: Slot) -> str | None:
        return slot.text if slot.row is None else self.pool.text(slot.row)

    def _current_round(self) -> Round | None:
        """The round with a task still to ask. Check questions go first."""
        for asked in (*self.history.audits[-1:], self.history.open_round):
            if asked and next(self._open_slots(asked), None):
                return asked
        return None

    def _open_slots(self, asked: Round) -> Iterator[tuple[int, Slot, float]]:
        """A round's tasks that can still be asked, with their prices, as far as the budget goes."""
        if self._is_declined(asked):
            return
        prices, left = self.prices, self._units_left()
        for place, slot in asked.waiting.items():
            price = prices.of(slot.kind)
            if price is not None and to_units(price) <= left and self._is_open(slot):
                left -= to_units(price)
                yield place, slot, price

    def _is_declined(self, asked: Round) -> bool:
        """A round ends early when the person keeps skipping its kind. Check questions are always put."""
        skips, patience = self.history.skips[asked.kind], PATIENCE[asked.kind]
        if skips < patience or asked.policy == "audit" or len(asked.responses) == len(asked.answers):
            return False
        # Labels go on when nothing else can be asked; do not plan afresh at every skip then.
        return asked.kind != "label" or skips % patience == 0

    def _is_open(self, slot: Slot) -> bool:
        return slot.kind != "label" or (slot.row is not None and not self.history.is_settled(slot.key or ""))

    def _find(self, task: Task) -> tuple[Round, int]:
        if not isinstance(task, Task):
            raise ValueError(f"tell takes the task that ask returned, then the answer; got {task!r}.")
        for asked in filter(None, (*self.history.audits[-1:], self.history.open_round)):
            for place, slot in asked.waiting.items():
                if not self._is_open(slot):
                    continue
                if _ticket(asked, place) == task.ticket:
                    return asked, place
                if not task.any_order and any(place == first for first, *_ in islice(self._open_slots(asked), 1)):
                    break  # a later task is the one that was on show before an undo
        raise StaleTaskError("This task is no longer open: it was answered or undone. Call ask() for the next.")

    def _next_round(self) -> Round | None:
        policy, state = self.settings.policy, self._state()
        if finished := self.history.open_round:
            outcome = {"round": finished.number, "numbers": policy.measure(state, finished)}
            if self._test and state.model:
                outcome["test"] = confusion_scores(self._test[1], state.model.predictions(self._test[0]))
            self._record(("outcome", outcome))
        if not state.open.any():
            return None
        plan = policy.decide(state)
        if plan is None and not state.allows("label"):
            state.willing = {"label"}
            plan = policy.decide(state)
        if plan is None:
            return None
        self._record(("round", self._round_data(name_of(policy), plan, state)))
        if asked := self._current_round():
            return asked
        raise ValueError(f"{name_of(policy)} planned a round with no task that is open and affordable.")

    def _round_data(self, policy: str, plan: Plan, state: State) -> dict[str, Any]:
        if not plan.requests:
            raise ValueError(f"{policy} planned a round with no tasks. Return None to finish.")
        model = vars(state).get("model")  # only if the decision needed one
        labels = state.training.labels
        summary = {
            "positives": labels.sum(),
            "negatives": (~labels).sum(),
            "assumed": len(state.training.assumed),
        }
        return {
            "policy": policy,
            "arm": plan.arm,
            "reason": plan.reason,
            "numbers": plan.numbers,
            "lag": plan.lag,
            "model": summary | (model.summary() if model else {}),
            "tasks": [self._slot_data(request) for request in plan.requests],
        }

    def _slot_data(self, request: Request) -> dict[str, Any]:
        if request.row is None:
            return {"kind": request.kind, "text": request.text}
        row = checked_row(self.pool, request.row)
        data = {"kind": request.kind, "key": self.pool.key(row), "row": row}
        return data if request.kind == "label" else data | {"text": self.pool.text(row)}

    def _units_left(self) -> float:
        budget = self.settings.budget
        return math.inf if budget is None else to_units(budget) - self.history.spent_units

    def _require_budget(self, price: float) -> None:
        if to_units(price) > self._units_left():
            raise ValueError(
                f"That costs {price:g}, and {self.spent:g} of the budget of {self.settings.budget:g} is spent. "
                "Raise it with set_budget(...) to go on."
            )

    def _require_open(self) -> None:
        if self.closed:
            raise SessionClosedError(self.closed)

    def _record(self, *entries: Entry) -> None:
        self._require_open()
        try:
            for event in self._journal.append(*entries):
                if event.type == "undo":
                    self._replay()
                else:
                    self.history.apply(event)
        except KeyboardInterrupt:
            # It may have fallen between the disk and memory; the disk decides.
            self._journal.events = self._journal.read()
            self._replay()
            raise
        self._notify()

    def _replay(self) -> None:
        self.history = History(self._journal.events, self.pool.locate)
        self._shown = None

    def _notify(self) -> None:
        for watcher in list(self._watchers):
            watcher()


def _ticket(asked: Round, place: int) -> str:
    """Names a task by its place and content, so that it is the same after reopening and stale once answered."""
    slot = asked.slots[place]
    return f"{'a' if asked.policy == 'audit' else 'r'}{asked.number}-{place}-{slot.kind[0]}{slot.key or ''}"
