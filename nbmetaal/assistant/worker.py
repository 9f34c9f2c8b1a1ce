"""Calling an assistant in the background: several calls at once, who waits for them, and what to do when they fail."""

from __future__ import annotations

import random
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

from nbmetaal.assistant.assistant import Assistant
from nbmetaal.assistant.attempts import Attempt, CallError, worded
from nbmetaal.assistant.brief import Brief, Reply
from nbmetaal.core.tasks import Kind, Task
from nbmetaal.journal.guard import Guard

PATIENCE = 15.0  # seconds without a reply, after which nobody waits for the assistant
LOOK_EVERY = 0.5  # seconds, while waiting, for whether it has gone silent
FAILURES = 5  # calls in a row that gave no answer, after which it rests until it is next set to work
ATTEMPTS = 2  # a row on which so many calls have failed is not tried again in this run
WRITING_FAILURES = 3  # calls in a row for one kind of writing, after which that kind is given up
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 120.0  # seconds before a retry; the first doubles, unless the service names its own
QUOTED = 300  # characters of an error that are shown


class Call(NamedTuple):
    task: Task
    target: str  # the class that it was chosen for
    brief: Brief
    is_retry: bool = False


class Employer(Protocol):
    """Says what to ask, and keeps the account."""

    def next_calls(self) -> list[Call]:
        """No calls mean that there is nothing more to do for now."""

    def is_wanted(self, call: Call) -> bool: ...

    def send(self, call: Call, most_cost: float) -> str | None:
        """Enter the call as owed, and return what it is known by. None if the limits do not allow it."""

    def receive(self, sent: str, reply: Reply) -> str | None:
        """Store the reply. Returns what it held, if that was no valid answer."""

    def take_back(self, sent: str, cost: float | None) -> None:
        """The call failed. With a cost it may have been billed, and still counts."""


class Worker:
    """All of its state is guarded by the session's lock, which no call to the assistant holds."""

    def __init__(self, assistant: Assistant, guard: Guard) -> None:
        self._assistant, self._guard, self._changed = assistant, guard, threading.Condition(guard.mutex)
        self.fault: str | None = None  # why the last call gave no answer
        self.unable: dict[Kind, CallError] = {}  # the kinds of writing that it has given up, and why
        self.under_way = 0
        self._pausing = 0  # calls that wait to be tried again
        self.is_at_work = False
        self._is_halted = False  # until it is next set to work
        self._is_closed = False  # from then on a late reply is not saved, since the file may have been removed
        self._is_late = False  # whether it has kept a script waiting in vain
        self._has_answered = False
        self._interruption: BaseException | None = None
        self._raised: Counter[int] = Counter()
        self._writing_streaks: Counter[Kind] = Counter()
        self._streak = 0
        self._heard = 0.0

    @property
    def is_failing(self) -> bool:
        return self._streak >= FAILURES

    @property
    def is_silent(self) -> bool:
        return bool(self.under_way or self._pausing) and time.monotonic() - self._heard > PATIENCE

    @property
    def is_in_trouble(self) -> bool:
        return self.is_failing or self.is_silent or self._is_late

    def hopeless_rows(self) -> list[int]:
        return [row for row, count in self._raised.items() if count >= ATTEMPTS]

    def start(self, employer: Employer) -> None:
        if not (self.is_at_work or self._is_closed or self._guard.closed):
            self.is_at_work, self._is_halted = True, False
            for kind in [kind for kind, error in self.unable.items() if error.is_passing]:
                del self.unable[kind], self._writing_streaks[kind]
            threading.Thread(target=self._work, args=(employer,), name="nbmetaal assistant", daemon=True).start()

    def wait(self, until_silent: bool) -> None:
        """Waiting lets go of the session's lock. Once silent, it is not waited for again until a call succeeds."""
        try:
            while self.is_at_work:
                self._is_late = self.is_silent or (self._is_late and self.fault is not None)
                if until_silent and self._is_late:
                    break
                self._changed.wait(LOOK_EVERY)
        except KeyboardInterrupt:
            self._is_halted = True
            raise
        if interruption := self._interruption:
            self._interruption = None
            raise interruption

    def close(self) -> None:
        """The replies under way are paid for, so they are waited for while they keep coming."""
        with self._changed:
            self._is_halted = True
            self._changed.notify_all()
            while self.is_at_work and not self.is_silent:
                self._changed.wait(LOOK_EVERY)
            self._is_closed = True

    # On its own threads

    @property
    def _is_stopped(self) -> bool:
        return self._is_halted or bool(self._guard.closed)

    def _work(self, employer: Employer) -> None:
        try:
            while not self._is_stopped and (calls := deque(employer.next_calls())):
                # One call alone shows whether a service is back, which requests it takes, and what they really cost.
                while calls and (self.is_failing or not self._has_answered):
                    if not self._serve(employer, deque([calls.popleft()]), 1):
                        calls.clear()
                # Daemons, unlike an executor's threads, let Python exit while a call hangs.
                at_once = min(self._assistant.concurrency, len(calls))
                serve = partial(self._serve, employer, calls, at_once)
                threads = [threading.Thread(target=serve, daemon=True) for _ in range(at_once - 1)]
                for thread in threads:
                    thread.start()
                serve()
                for thread in threads:
                    thread.join()
        except Exception as error:
            self._halt(error)
        finally:
            with self._changed:
                self.is_at_work = False
                self._changed.notify_all()
                self._guard.notify()

    def _serve(self, employer: Employer, calls: deque[Call], at_once: int) -> bool:
        """Returns whether there is room for more calls."""
        try:
            while call := self._take(employer, calls):
                if not self._see_through(employer, call, at_once):
                    return False
        except BaseException as error:
            self._halt(error)
        return not self._is_stopped

    def _take(self, employer: Employer, calls: deque[Call]) -> Call | None:
        with self._guard:
            while calls and (calls[0].task.kind in self.unable or not employer.is_wanted(calls[0])):
                calls.popleft()
            return calls.popleft() if calls and not self._is_stopped else None

    def _see_through(self, employer: Employer, call: Call, at_once: int) -> bool:
        """Each attempt is a call of its own in the account. Returns whether the limits allowed the first."""
        attempt = self._prepared(call, partial(self._assistant.prepare, call.task, call.brief))
        error, retried = None, 0
        while attempt and (sent := self._enter(employer, call, attempt)):
            if not (error := self._make(employer, call, attempt, sent, at_once)):
                return True
            call = call._replace(is_retry=True)
            if error.amended:
                attempt = self._prepared(call, error.amended)
            elif error.is_passing and retried < self._assistant.retries and not self.is_failing:
                self._pause(FIRST_PAUSE * 2**retried * random.uniform(0.75, 1) if error.pause is None else error.pause)
                retried += 1
            else:
                self._give_up(call, error)
                return True
        # A retry that the limits refuse is no fault of the service. But if each row needs a request that the budget
        # cannot cover, the assistant has to come to rest.
        if attempt and error and error.amended:
            self._give_up(call, error)
        return call.is_retry or not attempt

    def _prepared(self, call: Call, prepare: Callable[[], Attempt]) -> Attempt | None:
        """Build an attempt, or give the call up. No lock is held, since this may run the user's prompt function."""
        try:
            return prepare()
        except Exception as error:
            self._give_up(call, CallError(worded(error)))
            return None

    def _enter(self, employer: Employer, call: Call, attempt: Attempt) -> str | None:
        """Journal a call. If the limits have no room beside the calls under way, wait for what those cost."""
        with self._changed:
            while True:
                with self._guard:
                    if self._is_stopped:
                        return None
                    if sent := employer.send(call, self._assistant.most_cost(attempt)):
                        break
                if not self.under_way:
                    return None
                self._changed.wait()
            if not (self.under_way or self._pausing or call.is_retry):
                self._heard = time.monotonic()
            self.under_way += 1
            return sent

    def _make(self, employer: Employer, call: Call, attempt: Attempt, sent: str, at_once: int) -> CallError | None:
        try:
            outcome = self._assistant.make(attempt, at_once)
            with self._changed:
                if isinstance(outcome, CallError):
                    if not self._is_closed:
                        employer.take_back(sent, outcome.cost)
                    return outcome
                fault = None if self._is_closed else employer.receive(sent, outcome)
                self._has_answered |= not fault
                self._writing_streaks[call.task.kind] = 0
                self._note(call, fault and f"It replied with {fault[:QUOTED]}, which is no valid answer.")
                return None
        finally:
            with self._changed:
                self.under_way -= 1
                self._changed.notify_all()

    def _pause(self, seconds: float) -> None:
        with self._changed:
            self._pausing += 1
            self._changed.wait_for(lambda: self._is_stopped, min(seconds, LONGEST_PAUSE))
            self._pausing -= 1

    def _give_up(self, call: Call, error: CallError) -> None:
        kind, row = call.task.kind, call.task.row
        with self._changed:
            if kind == "label" and row is not None:
                self._raised[row] += not (error.is_passing and error.cost is None)  # a rate limit is not the row's
            else:
                self._writing_streaks[kind] += 1
                if self._writing_streaks[kind] >= WRITING_FAILURES:
                    self.unable[kind] = error
            self._note(call, str(error)[:QUOTED])

    def _note(self, call: Call, fault: str | None) -> None:
        """One that cannot write may still label well, so only labels count towards a rest."""
        self._heard = time.monotonic()
        if call.task.kind == "label":
            self.fault, self._streak = fault, self._streak + 1 if fault else 0
            self._is_halted |= self.is_failing

    def _halt(self, error: BaseException) -> None:
        """Stop all work, after an error that trying the next call would not mend."""
        with self._changed:
            self._is_halted, self._streak, self.fault = True, FAILURES, worded(error)[:QUOTED]
            if not isinstance(error, Exception):
                self._interruption = error
