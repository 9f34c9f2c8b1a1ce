"""Letting an oracle answer.

An oracle is any function from a task to its answer. It may also have `answers_by`, the name that its
answers are stored under, and `require_own(pool)`, which refuses a table that it cannot answer for.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Protocol

from nbmetaal.core.tasks import Answer, Oracle, StaleTaskError, Task
from nbmetaal.journal import History, Journal
from nbmetaal.pool import Pool
from nbmetaal.pool.base import progress_bar


class Asking(Protocol):
    """`Session` is one."""

    @property
    def pool(self) -> Pool: ...

    @property
    def history(self) -> History: ...

    journal: Journal

    def ask(self) -> Task | None: ...

    def tell(self, task: Task, answer: Answer, *, by: str | None = None) -> None: ...

    def is_between_rounds(self) -> bool: ...


@dataclass(frozen=True)
class Limits:
    """Where a run stops before the session is finished."""

    tasks: int | None
    rounds: int | None
    until: float | None

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            kind = "an amount" if name == "until" else "a whole number"
            if not (limit is None or (_is_amount(limit) and (name == "until" or limit == math.inf or limit % 1 == 0))):
                raise ValueError(f"{name}= takes {kind}, zero or more; got {limit!r}.")

    def are_met(self, tasks: int, rounds: int, spent: float) -> bool:
        return tasks == self.tasks or rounds == self.rounds or (self.until is not None and spent >= self.until)


def _is_amount(limit: Any) -> bool:
    return isinstance(limit, Real) and not isinstance(limit, bool) and float(limit) >= 0


def run(session: Asking, oracle: Oracle, limits: Limits, progress: bool) -> int:
    """Returns the number of tasks told."""
    if not callable(oracle):
        raise ValueError(f"An oracle is a function from a task to its answer; got a {type(oracle).__name__}.")
    if require_own := getattr(oracle, "require_own", None):
        require_own(session.pool)
    by, journal, at_first = getattr(oracle, "answers_by", None), session.journal, session.history
    if by and journal.by and at_first.team.members:  # it stands in for one member of a team
        by = f"{journal.by} ({by})"
    told, rounds, spent, budget = 0, 0, at_first.spent, at_first.settings.get("budget")
    total = budget and max(budget, spent)
    shape = "{l_bar}{bar}| {n:.2f} of {total:.2f} [{elapsed}]" if total else "{desc}: {n:.2f} [{elapsed}]"
    with progress_bar(desc="Spent", total=total, initial=spent, bar_format=shape, disable=not progress) as bar:
        while not limits.are_met(told, rounds, journal.history.spent) and (task := session.ask()):
            arrived = len(journal.arrived)
            answer = _consult(oracle, task)
            try:
                session.tell(task, answer, by=by)
            except StaleTaskError:
                if len(journal.arrived) == arrived:
                    raise
                continue  # another kernel answered it meanwhile
            told += 1
            rounds += limits.rounds is not None and session.is_between_rounds()
            bar.update(min(journal.history.spent, total or math.inf) - bar.n)
    return told


def _consult(oracle: Oracle, task: Task) -> Answer:
    try:
        return oracle(task)
    except Exception as error:
        error.add_note(f"The oracle raised this on {task}. Earlier answers are saved; run again to go on.")
        raise
