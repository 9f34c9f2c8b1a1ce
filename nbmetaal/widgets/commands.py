"""What the person can do to a session from the panel. Each command returns what to tell them."""

from __future__ import annotations

from typing import NamedTuple

from nbmetaal.controller.corrections import ItemName
from nbmetaal.controller.undoing import Change
from nbmetaal.core.classes import Labelled
from nbmetaal.core.folding import counted, fold
from nbmetaal.core.money import OverBudgetError
from nbmetaal.core.tasks import SKIP, StaleTaskError, Task
from nbmetaal.primitives import new_words, taboo_words
from nbmetaal.report.wording import Json, amount, label_name, shortened
from nbmetaal.session import Session
from nbmetaal.widgets import classing, views, voices
from nbmetaal.widgets.items import Items
from nbmetaal.widgets.messages import typed_number

Named = int | str | list[int]  # a row, another item by its name, or many rows
REMARKS = {"note": "A note on", "join": "Joined", "split": "Split off"}


class BudgetChange(NamedTuple):
    """The session's undo passes over settings, but here a budget is one more thing that the person just did."""

    before: float | None
    after: float | None
    on_top_of: Change | None  # the session's last change at the time


class Commands:
    """Hold the session's lock. `task` is the one on show, and a command names the `ticket` that the page has seen.

    The ticket outlasts what an assistant or a colleague adds meanwhile. Anything that the person did, here or in
    a cell, makes a new one, so that an answer which arrives after an undo cannot pass for a fresh one.
    """

    def __init__(self, session: Session, items: Items) -> None:
        self.task: Task | None = None
        self.ticket = session.revision
        self._session, self._items = session, items
        self._shown_steps: tuple[Change | None, Change | None, str] = None, None, ""
        self._budgets: list[BudgetChange] = []
        self._undone_budgets: list[BudgetChange] = []
        self._idle_at: int | None = None  # the revision at which a label was given that was there already

    def show(self, task: Task | None, after_command: bool) -> None:
        """Note which task the page shows. A new ticket makes commands that were meant for the last view stale."""
        if after_command or _identity(task) != _identity(self.task) or self._own_steps() != self._shown_steps:
            self.ticket = self._session.revision
        self.task, self._shown_steps = task, self._own_steps()

    def _own_steps(self) -> tuple[Change | None, Change | None, str]:
        """What undo and redo would do, and the classes' wording, under which an answer has its meaning."""
        return self._session.undoable(), self._session.redoable(), self._session.history.wordings.today

    def refresh(self) -> Json:
        return {}

    def answer(
        self,
        ticket: int,
        answer: Labelled | None,
        seconds: float | None = None,
        note: str | None = None,
        reason: str | None = None,
    ) -> Json:
        self._require_current(ticket)
        if (task := self.task) is None:
            raise StaleTaskError
        if task.kind == "negate" and isinstance(answer, str):
            self._check_edit(task.text or "", answer)
        self._session.tell(task, SKIP if answer is None else answer, seconds=seconds)
        if task.row is not None and (note is not None or reason):
            self._session.note(task.row, note, reason=reason, with_answer=True)
        if reason:
            return {"notice": f"No, {shortened(reason)}: {self._items.name(task.row, task.text)}"}
        return self._report_change()

    def note(self, name: int | str, text: str, reason: str | None = None) -> Json:
        return self._report_label(
            self._session.note(ItemName(name) if isinstance(name, str) else name, text, reason=reason)
        )

    def aids(self, reasons: list[str], highlight: dict[str, list[str]]) -> Json:
        self._session.set_aids(reasons=reasons, highlight=highlight)
        return {"notice": "Your reasons and words are saved."}

    def join(self, row: int, other: int) -> Json:
        return self._report_label(self._session.join(row, other))

    def split(self, row: int) -> Json:
        return self._report_label(self._session.split(row))

    def _check_edit(self, original: str, edit: str) -> None:
        if fold(edit) == fold(shortened(original)):
            raise ValueError("The text is unchanged. Edit it so that it no longer fits, or skip it.")
        if used := sorted(new_words(original, edit) & set(taboo_words(self._session.history.examples.values()))):
            raise ValueError(f"Too many near misses bring in {', '.join(map(repr, used))}. Find another way.")

    def amend(
        self, name: Named, answer: Labelled | None, text: str | None = None, seconds: float | None = None
    ) -> Json:
        """Beside other people's votes, a label is one's own opinion. Only the Conflicts tab makes rulings there."""
        session = self._session
        if isinstance(name, str):
            return self._report_label(session.amend(ItemName(name), answer, text=text))
        keys = [session.pool.key(row) for row in (name if isinstance(name, list) else [name])]
        is_only_advice = answer is None and not any(key in session.history.examples for key in keys)
        if is_only_advice or not any(voices.is_opinion(session, key) for key in keys):
            return self._report_label(session.amend(name, answer, seconds=seconds))
        if answer is None:
            raise ValueError("Clearing would take your colleagues' answers too. Change yours, or undo it.")
        rulings = [voices.ruling_on(session, key) for key in keys]
        if all(ruling and ruling.by == session.journal.by for ruling in rulings):
            return self._report_label(session.amend(name, answer, seconds=seconds))
        report = self._report_label(session.vote(name, answer, seconds=seconds))
        return report | {"notice": f"{report['notice']}. The ruling stands."} if any(rulings) else report

    def hand_back(self, name: str) -> Json:
        return {"notice": f"Taken back from {shortened(name, 60)}: {counted(self._session.hand_back(name), 'task')}."}

    def settle(self, name: int, answer: Labelled, seconds: float | None = None) -> Json:
        return self._report_label(self._session.amend(name, answer, seconds=seconds))

    def add_class(
        self, name: str, description: str = "", rows: Named | None = None, seconds: float | None = None
    ) -> Json:
        """Add a class, and give it `rows` as its first."""
        notice = classing.add(self._session, name, description)
        if rows is None:
            return {"notice": shortened(notice)}
        try:
            notice += f" {self.amend(rows, name, seconds=seconds)['notice']}"
        except OverBudgetError:
            self._session.undo()
            raise
        return {"notice": shortened(notice)}

    def edit_class(self, old: str | None, name: str, description: str) -> Json:
        notice = classing.edit(self._session, old, name, description)
        return {"notice": shortened(notice)} if notice else self._report_label(False)

    def merge_class(self, old: str, into: str | None) -> Json:
        return {"notice": shortened(classing.merge(self._session, old, into))}

    def end_check(self) -> Json:
        dropped = self._session.end_audit()
        return {"notice": f"The check has ended, {counted(dropped, 'question')} early. Its answers count."}

    def _report_label(self, changed: bool) -> Json:
        if changed:
            return self._report_change()
        self._idle_at = self._session.revision
        return {"notice": "It was like that already, so nothing changed."}

    def check(self, count: str) -> Json:
        number = typed_number(count)
        if number < 1 or not number.is_integer():
            raise ValueError("A check takes a whole number of questions, such as 50.")
        self._session.audit(int(number))
        asked = counted(self._session.history.audits[-1].questions, "question")
        return {"notice": f"A quality check of {asked} has begun."}

    def threshold(self, value: float | None, name: str | None = None) -> Json:
        self._session.set_threshold(value, name=name)
        return {"notice": f"Set: {self._name(self._session.undoable())}."}

    def budget(self, budget: str) -> Json:
        before, after = self._session.settings.budget, typed_number(budget) if budget.strip() else None
        if after == before:
            self._idle_at = self._session.revision
        else:
            self._session.set_budget(after)
            self._budgets.append(BudgetChange(before, after, self._session.undoable()))
            self._undone_budgets.clear()
        return {"notice": f"Set: {self._budget_name(after)}."}

    # Undo and redo

    def steps(self) -> Json:
        """What undo and redo would do now."""
        undo, redo = self._budget_to_undo(), self._budget_to_redo()
        return {
            "undo": self._budget_name(undo.after) if undo else self._name(self._session.undoable()),
            "redo": self._budget_name(redo.after) if redo else self._name(self._session.redoable()),
        }

    def undo(self, ticket: int) -> Json:
        self._require_current(ticket)
        if (name := self.steps()["undo"]) is None:
            return {"notice": "There is nothing to undo."}
        if self._idle_at == ticket:
            self._idle_at = None
            return {"notice": f"Your last step changed nothing. Undo again to take back: {name}", "tone": "warn"}
        if change := self._budget_to_undo():
            self._session.set_budget(change.before)
            self._undone_budgets.append(self._budgets.pop())
        else:
            self._session.undo(self._shown_steps[0])
        return {"notice": f"Undone: {name}", "undid": True}

    def redo(self, ticket: int) -> Json:
        self._require_current(ticket)
        if (name := self.steps()["redo"]) is None:
            return {"notice": "There is nothing to redo."}
        if change := self._budget_to_redo():
            self._session.set_budget(change.after)
            self._budgets.append(self._undone_budgets.pop())
        else:
            self._session.redo(self._shown_steps[1])
        return {"notice": f"Redone: {name}"}

    def _budget_to_undo(self) -> BudgetChange | None:
        now = self._session.settings.budget, self._session.undoable()
        return next((last for last in self._budgets[-1:] if (last.after, last.on_top_of) == now), None)

    def _budget_to_redo(self) -> BudgetChange | None:
        now = self._session.settings.budget, self._session.undoable()
        return next((last for last in self._undone_budgets[-1:] if (last.before, last.on_top_of) == now), None)

    def _require_current(self, ticket: int) -> None:
        if ticket != self.ticket or self._own_steps() != self._shown_steps:
            raise StaleTaskError

    def _report_change(self) -> Json:
        return {"notice": self._name(self._session.undoable())}

    def _budget_name(self, budget: float | None) -> str:
        unit = views.unit_of(self._session)
        return "no limit on the budget" if budget is None else f"a budget of {amount(budget, unit)} {unit}".strip()

    def _name(self, change: Change | None) -> str | None:
        if change is None:
            return None
        if change.what == "check":
            return "the start of a quality check"
        if change.what == "threshold":
            return change.text
        if change.what == "classes":
            return "a change of the classes"
        item = self._items.name(change.row, change.text)
        if change.what in REMARKS:
            return f"{REMARKS[change.what]} {item if change.text else 'an example'}"
        if change.items > 1:
            item = f"{counted(change.items, 'example' if change.row is None else 'row')}, from {item}"
        if change.what == "skip":
            return f"Skipped {item if change.kind == 'label' else 'a writing task'}"
        if change.what == "answer" and change.kind != "label":
            return f"Wrote {item}"
        if change.label is None:
            return f"Cleared {item}"
        return f"{label_name(change.label)}{' to' if isinstance(change.label, bool) else ':'} {item}"


def _identity(task: Task | None) -> object:
    """What makes two tasks the same question. The price is left out, since it may move with the clock."""
    return task and (task.origin, task.place, task.text)
