"""What goes with the loop's questions: the assistant works before them, they are timed, and a check is carried on."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbmetaal.assistant.assistant import Assistant
from nbmetaal.controller import checks, handing, receiving
from nbmetaal.controller.assisting import Assisting
from nbmetaal.controller.loop import Loop
from nbmetaal.controller.undoing import Change, Undoing
from nbmetaal.core.pace import Stopwatch
from nbmetaal.core.tasks import Answer, Task
from nbmetaal.core.warning import warn
from nbmetaal.session.wiring import Wiring


class Asker:
    """Its methods are those of `Session` with the same names, where they are described."""

    def __init__(self, wiring: Wiring, assistant: Assistant | None) -> None:
        self._wiring, self._guard, self._stopwatch = wiring, wiring.guard, Stopwatch()
        self.assisting = Assisting(assistant, wiring.guard, lambda: wiring.loop) if assistant else None

    def ask(self, wait: bool, near_misses: bool) -> Task | None:
        def pending(loop: Loop) -> Task | None:
            return next(checks.ask(replace(loop, policy=loop.policy.with_near_misses()) if near_misses else loop), None)

        with self._guard:
            self._keep_up(wait)
            self._stopwatch.show(task := self._wiring.change(pending))
            return task

    def tasks(self, plan: bool) -> list[Task]:
        with self._guard:
            if plan:
                self._keep_up(wait=True)
            waiting = self._wiring.change(lambda loop: list(checks.ask(loop) if plan else loop.agenda.tasks()))
        return _in_any_order(waiting)

    def open_tasks(self) -> list[Task]:
        with self._guard:
            return _in_any_order(handing.open_tasks(self._wiring.loop))

    def tell(self, task: Task, answer: Answer, seconds: float | None, by: str | None) -> None:
        if not isinstance(task, Task):
            raise ValueError(f"tell takes the task that ask returned, then the answer; got {task!r}.")
        self._wiring.change(Loop.tell, task, answer, self._stopwatch.seconds(task, seconds), by)
        self._wiring.change(checks.carry_on)

    def undo(self, change: Change | None) -> bool:
        self._stopwatch.show(None)
        return self._wiring.change(lambda loop: Undoing(loop.agenda).undo(change))

    def write_tasks(self, path: Path, size: int | None, names: Collection[str] | None) -> int:
        with self._guard:
            self._keep_up(wait=True)
            return self._wiring.change(handing.write_tasks, path, size, names)

    def read_answers(self, sheet: Any, by: str | None, encoding: str | None) -> receiving.Receipt:
        receipt = receiving.read_answers(self._guard, lambda: self._wiring.loop, sheet, by, encoding)
        self._wiring.change(checks.carry_on)
        return receipt

    def end_audit(self) -> int:
        dropped = self._wiring.change(checks.end)
        self._wiring.change(checks.carry_on)
        return dropped

    def assist(self, answers: int | None) -> int:
        if self.assisting is None:
            raise ValueError("This session was opened without assistant=.")
        return self.assisting.order(answers)

    def close(self) -> None:
        if self.assisting:
            self.assisting.close()
        if not self._guard.save():
            warn(f"{self._wiring.journal.path} may lack answers, and cannot be written. to_bytes() has them.")
        self._guard.close("This session is closed. Open it again to go on.")

    def _keep_up(self, wait: bool) -> None:
        if self.assisting:
            self.assisting.keep_up(wait)


def _in_any_order(tasks: list[Task]) -> list[Task]:
    return [replace(task, any_order=True) for task in tasks]
