"""What one seat owes and can be asked now, as far as the budget goes. It only reads the ledger."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from nbmetaal.core.arrays import Bools
from nbmetaal.core.assignments import Assignment, Seat
from nbmetaal.core.labeller import Labeller
from nbmetaal.core.money import OverBudgetError, Terms, to_units, units_left
from nbmetaal.core.rounds import REASONS, Round
from nbmetaal.core.tasks import Kind, StaleTaskError, Task
from nbmetaal.journal import History, Journal
from nbmetaal.journal.owing import is_needed, read_once, takes_an_answer, units_free
from nbmetaal.pool import Pool


@dataclass(frozen=True)
class Agenda:
    journal: Journal
    pool: Pool
    labeller: Labeller
    budget: float | None
    seat: Seat

    @property
    def history(self) -> History:
        return self.journal.history

    @property
    def terms(self) -> Terms:
        """What the sheets that are out will cost is kept for them."""
        prices = self.labeller.prices(self.history.pace)
        return Terms(prices, self.budget, units_free(self.history, prices, self.budget))

    @property
    def terms_for_new_rows(self) -> Terms:
        """The prices, and the budget that is left for rows that nobody has read.

        Where every row is read twice, a new one costs two labels, and second readings that are due come first.
        """
        terms, history = self.terms, self.history
        if self.budget is None or not history.team.reads_twice:
            return terms
        planned = (each.key or "" for each in history.ledger.open_assignments() if each.seat != self.seat)
        due = len(read_once(history)) + 2 * len({key for key in planned if not history.labels.readers(key)})
        return terms._replace(left=(terms.left - due * to_units(terms.prices.label or 0)) // 2)

    def free_rows(self) -> Bools:
        """For each row, whether it is in this seat's part of the table and nobody owes its label."""
        history = self.history
        free = history.team.rows_of(self.seat.name, self.pool.keys)
        others = (each for each in history.ledger.open_assignments() if each.seat != self.seat)
        owed = [each for each in others if history.team.counts_on(each.seat) and is_needed(history, each)]
        owed += [each for asked in history.ledger.rounds_of(self.seat) for each in self._askable(asked)]
        free[[each.row for each in owed if each.kind == "label" and each.row is not None]] = False
        return free

    def current(self) -> Round | None:
        """The round with a task still to ask."""
        return next((asked for asked in self.history.ledger.rounds_of(self.seat) if any(self._askable(asked))), None)

    def is_finished(self, asked: Round) -> bool:
        """Whether one of this seat's rounds has nothing left to ask, of it or on a sheet."""
        on_sheets = (each for each in asked.slots if each.state == "open" and each.seat != self.seat)
        return not (any(self._askable(asked)) or any(is_needed(self.history, each) for each in on_sheets))

    def finished_rounds(self) -> list[Round]:
        """The rounds that have nothing left to ask, and wait to be measured."""
        history = self.history
        own = (asked for asked in history.ledger.unfinished.values() if asked.seat == self.seat and not asked.is_sample)
        return [asked for asked in own if history.is_in_force(asked) and self.is_finished(asked)]

    def tasks(self, asked: Round | None = None) -> Iterator[Task]:
        """The open tasks of the current round, unless another is named."""
        if asked := asked or self.current():
            yield from map(self.task, self._askable(asked))

    def all_tasks(self) -> list[Task]:
        """The open tasks of every round in which this seat owes something."""
        return [task for asked in self.history.ledger.rounds_of(self.seat) for task in self.tasks(asked)]

    def task(self, assignment: Assignment) -> Task:
        history, kind, row = self.history, assignment.kind, assignment.row
        asked, price = history.ledger.rounds[assignment.origin], self.labeller.prices(history.pace).of(kind) or 0.0
        target = asked.target if history.classes.named and kind != "label" else None
        reason = asked.numbers[REASONS][assignment.place] if REASONS in asked.numbers else asked.reason
        reason = reason if asked.is_check else f"{why_again(history, assignment)} {reason}".strip()
        shown = kind, row, self.text(assignment), price, asked.arm, reason, _ticket(asked, assignment)
        return Task(*shown, origin=asked.uid, place=assignment.place, target=target, id=self.pool.id_of(row))

    def text(self, assignment: Assignment) -> str | None:
        return assignment.text if assignment.row is None else self.pool.text(assignment.row)

    def purpose(self, assignment: Assignment, wording: str | None) -> tuple[str, str]:
        """The arm that asked for it, and the class that it was asked for by its name in this wording."""
        event = self.journal.by_uid[assignment.origin]
        return event.plan.arm, self.history.wordings.renamed(event.plan.target, event.wording, until=wording)

    def find(self, task: Task) -> Assignment:
        """The assignment that a task asks. One that was handed back, or on to a sheet, can still be answered."""
        history = self.history
        if task.origin and task.origin not in self.journal.by_uid:
            raise StaleTaskError("This task is another session's. Call ask() on this one, and answer that task.")
        found = history.ledger.find(task.origin, task.place) or self._planned_again(task)
        if found and found.state != "closed" and takes_an_answer(history, found):
            first = next(self._askable(history.ledger.rounds[found.origin]), found)
            # Otherwise it is a later task, which was on show before an undo.
            if task.any_order or found.seat != self.seat or first.place >= found.place:
                return found
        raise StaleTaskError("This task is no longer open: it was answered or undone. Call ask() for the next.")

    def _planned_again(self, task: Task) -> Assignment | None:
        """A round that was undone and decided anew is known by the ticket."""
        ledger = self.history.ledger
        owed = ((asked, each) for asked in ledger.rounds_of(self.seat) for each in ledger.owed(self.seat, asked))
        return next((each for asked, each in owed if _ticket(asked, each) == task.ticket), None)

    def price(self, kind: Kind, is_owed: bool = False) -> float:
        """The price of one more task of this kind, or a refusal that says why there is none to be had."""
        if (price := self.labeller.prices(self.history.pace).of(kind)) is None:
            raise ValueError(f"Tasks of the kind {kind!r} are turned off. Give them a price in prices= to use them.")
        self.require_budget_for(price)
        if not is_owed and to_units(price) > self.terms.left:
            raise OverBudgetError(
                "What is left of the budget is kept for the sheets that are out. Raise it with set_budget(...), "
                "or take their tasks back with hand_back(...)."
            )
        return price

    def require_budget_for(self, cost: float) -> None:
        if to_units(cost) > units_left(self.budget, self.history.spent_units):
            raise OverBudgetError(
                f"That costs {cost:g}, and {self.history.spent:g} of the budget of {self.budget:g} is spent. "
                "Raise it with set_budget(...) to go on."
            )

    def _askable(self, asked: Round) -> Iterator[Assignment]:
        history, is_sheet = self.history, self.seat.role == "sheet"
        if not is_sheet and history.ledger.patience[self.seat].has_declined(asked):
            return
        prices, _, left = self.terms
        for assignment in history.ledger.owed(self.seat, asked):
            price = prices.of(assignment.kind)
            is_due = is_needed(history, assignment) and (asked.is_check or not self._check_asks(assignment.key))
            if price is not None and (is_sheet or to_units(price) <= left) and is_due:
                left -= to_units(price)
                yield assignment

    def _check_asks(self, key: str | None) -> bool:
        """A check may draw a row that an open round has too. Only the check then asks it."""
        ledger = self.history.ledger
        owing = ((each, ledger.rounds[each.origin]) for each in ledger.owing(key))
        own = (each for each, asked in owing if asked.is_check and self.seat in (each.seat, asked.seat))
        return any(is_needed(self.history, each) for each in own)


def why_again(history: History, assignment: Assignment) -> str:
    """The reason to show for a row whose answer is from before a class was added. It is empty for any other."""
    answer = history.examples.get(assignment.key or "") if assignment.kind == "label" else None
    if answer is None or answer.wording not in history.wordings.outdated or history.wordings.is_complete(answer):
        return ""
    target = history.ledger.rounds[assignment.origin].target
    added = sorted((name for name in history.classes.names if name not in answer.says), key=lambda name: name != target)
    return f"This row was answered before “{added[0]}” was a class, and may belong to it." if added else ""


def _ticket(asked: Round, assignment: Assignment) -> str:
    """Names a task by its place and content, so that it is the same after reopening and stale once answered."""
    return (
        f"{'a' if asked.is_sample else 'r'}{asked.number}-{assignment.place}-{assignment.kind[0]}{assignment.key or ''}"
    )
