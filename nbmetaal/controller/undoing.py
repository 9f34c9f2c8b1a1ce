"""Undo and redo."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import takewhile
from typing import Literal, NamedTuple

from nbmetaal.controller.agenda import Agenda
from nbmetaal.core.classes import Labelled, Verdicts
from nbmetaal.core.tasks import Kind, StaleTaskError
from nbmetaal.journal.events import (
    Configured,
    Cut,
    Event,
    Framed,
    Handed,
    Measured,
    Noted,
    Paired,
    Planned,
    Ruled,
    Skipped,
    Swept,
    Undone,
    Voted,
)


class Change(NamedTuple):
    """What undo would take back, or redo bring back. `label` is None where it left the item without one."""

    what: Literal["answer", "skip", "correction", "check", "threshold", "classes", "note", "join", "split"]
    kind: Kind = "label"
    row: int | None = None
    text: str | None = None
    label: Labelled | None = None
    items: int = 1  # how many it is about; `row` and `text` are the first one's


@dataclass(frozen=True)
class Undoing:
    """One labeller's way back and forth. It passes over all that others do."""

    agenda: Agenda

    def undoable(self) -> Change | None:
        return self._described(event) if (event := self._last_change()) else None

    def redoable(self) -> Change | None:
        return self._described(taken) if (taken := self._taken_by(self._last_undo())) else None

    def undo(self, meant: Change | None) -> bool:
        _require_as_meant(meant, self.undoable())
        return self._take_back(self._last_change())

    def redo(self, meant: Change | None) -> bool:
        _require_as_meant(meant, self.redoable())
        taken = self._taken_by(undo := self._last_undo())
        if taken and (cost := sum(vote.cost for vote in taken.votes)) and not self.agenda.labeller.timed:
            self.agenda.require_budget_for(cost)  # which a colleague may have spent meanwhile
        return self._take_back(undo)

    def _take_back(self, event: Event | None) -> bool:
        """Undo an event, along with this seat's later rounds unless somebody has taken up their tasks."""
        if event is None:
            return False
        history, seat = self.agenda.history, self.agenda.seat
        later = list(takewhile(lambda other: other is not event, reversed(history.live)))
        facts = [(other.uid, other.fact) for other in later if isinstance(other.fact, Planned | Measured)]
        rounds = {
            uid: history.ledger.rounds.get(fact.round if isinstance(fact, Measured) else uid) for uid, fact in facts
        }
        own = {uid: asked for uid, asked in rounds.items() if asked and asked.seat == seat}
        places = range(len(history.live) - len(later) + 1, len(history.live) + 1)
        is_taken_up = any(
            any(place in places for place in asked.responses)
            or (uid == asked.uid and any(each.seat != seat for each in asked.slots))
            for uid, asked in own.items()
        )
        notes = [other.uid for other in later if isinstance(other.fact, Noted) and other.fact.answer == event.uid]
        self.agenda.journal.append(Undone([event.uid, *notes, *(() if is_taken_up else own)]))
        return True

    def _is_own(self, event: Event) -> bool:
        """A session with no name can take back what anyone left in the file, unless that is a team's.

        One name in two kernels follows the other's work only until it has done some of its own.
        """
        journal = self.agenda.journal
        if event.uid in journal.arrived:
            return event.via == journal.by and not journal.has_changed
        return event.via == journal.by or not (journal.by or self.agenda.history.team.members)

    def _last_change(self) -> Event | None:
        own = (event for event in reversed(self.agenda.history.live) if event.is_change and self._is_own(event))
        return next((event for event in own if not self._is_built_on(event)), None)

    def _is_built_on(self, event: Event) -> bool:
        """A change of the classes stays once anybody else has been asked, or has answered, in its wording."""
        if not (isinstance(event.fact, Configured) and event.fact.classes):
            return False
        later = takewhile(lambda other: other is not event, reversed(self.agenda.history.live))
        return not all(
            other.fact.seat == self.agenda.seat.name and other.fact.role == "person"
            if isinstance(other.fact, Planned)
            else isinstance(other.fact, Measured | Undone | Framed)
            or (isinstance(other.fact, Configured) and not other.fact.classes)
            for other in later
        )

    def _last_undo(self) -> Event | None:
        """The last undo of a change, if nothing has happened in this seat since but planning and redoing."""
        history = self.agenda.history
        for event in reversed(history.live):
            if history.team.seat(event.via) != self.agenda.seat:
                continue
            if isinstance(event.fact, Undone):
                taken = self._taken_by(event)
                if taken and taken.is_change and self._is_own(event):
                    return event
            elif event.is_change or not isinstance(event.fact, Planned | Measured | Handed | Voted | Skipped | Noted):
                break
        return None

    def _taken_by(self, undo: Event | None) -> Event | None:
        """The event that an undo took back. A copy of the session leaves that out, and gives None."""
        return self.agenda.journal.by_uid.get(undo.fact.events[0]) if undo and isinstance(undo.fact, Undone) else None

    def _described(self, event: Event) -> Change:
        labels = self.agenda.history.labels
        match fact := event.fact:
            case Voted(item=item):
                return Change("answer", item.kind, self._row(item.key), item.text, self._label(event, fact.says))
            case Swept(votes=[Voted(item=item, says=says), *_] as votes):
                return Change("answer", "label", self._row(item.key), item.text, self._label(event, says), len(votes))
            case Configured():
                return Change("classes")
            case Skipped(slot=slot):
                return Change("skip", slot.kind, self._row(slot.key), slot.text)
            case Ruled(items=[name, *_] as names):
                label = None if fact.says is None else self._label(event, fact.says)
                if example := labels.examples.get(name) or labels.withdrawn.get(name):
                    text = fact.text or example.text
                    return Change("correction", example.kind, example.row, text, label, len(names))
                return Change("correction", label=label)
            case Cut(rule=rule):
                return Change("threshold", text=str(rule or "the default threshold"))
            case Noted(about=about, item=noted):
                return Change("note", "label", self._row(about), noted.text) if noted else Change("note")
            case Paired(records=[record, *_]):
                return Change("join" if fact.same else "split", "label", None, record.text)
        return Change("check")

    def _label(self, event: Event, says: Verdicts) -> Labelled:
        history = self.agenda.history
        return history.classes.answer(history.wordings.translated(says, event.wording))

    def _row(self, key: str | None) -> int | None:
        return self.agenda.pool.locate(key) if key else None


def _require_as_meant(meant: Change | None, actual: Change | None) -> None:
    if meant is not None and meant != actual:
        raise StaleTaskError("That is no longer the last step, so nothing was changed.")
