"""Undo and redo."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal, NamedTuple

from nbmetaal.core.classes import Labelled, Verdicts
from nbmetaal.core.tasks import Kind
from nbmetaal.journal import Journal
from nbmetaal.journal.events import CHANGES, DERIVED, Advised, Event, Ruled, Skipped, Undone, Voted
from nbmetaal.pool import Pool


class Change(NamedTuple):
    """What undo would take back, or redo bring back. `label` is None where it left the item without one."""

    what: Literal["answer", "skip", "correction", "check"]
    kind: Kind = "label"
    row: int | None = None
    text: str | None = None
    label: Labelled | None = None


@dataclass(frozen=True)
class Undoing:
    """One labeller's way back and forth. It passes over what a colleague does meanwhile in another kernel."""

    journal: Journal
    pool: Pool
    by: str | None

    def undoable(self) -> Change | None:
        return self._described(event) if (event := self._last_change()) else None

    def redoable(self) -> Change | None:
        return self._described(self._taken_by(event)) if (event := self._last_undo()) else None

    def undo(self) -> bool:
        return self._take_back(self._last_change())

    def redo(self) -> bool:
        return self._take_back(self._last_undo())

    def _take_back(self, event: Event | None) -> bool:
        if event is None:
            return False
        later = list(takewhile(lambda other: other is not event, self._latest_first()))
        # The rounds since then go with it, unless a colleague has answered in them.
        in_use = any(isinstance(other.fact, CHANGES) for other in later)
        derived = [other.uid for other in later if isinstance(other.fact, DERIVED) and not in_use]
        self.journal.append(Undone([event.uid, *derived]), by=self.by)
        return True

    def _latest_first(self) -> Iterator[Event]:
        """In a team each has rounds of their own, so nothing that a colleague ever did is in the way."""
        journal = self.journal
        events = reversed(journal.history.live)
        if journal.history.settings.get("team"):
            return (event for event in events if event.by == self.by or event.uid in journal.written)
        return events

    def _is_own(self, event: Event) -> bool:
        return event.by == self.by or event.uid not in self.journal.arrived

    def _last_change(self) -> Event | None:
        changes = (event for event in self._latest_first() if isinstance(event.fact, CHANGES))
        return next(filter(self._is_own, changes), None)

    def _last_undo(self) -> Event | None:
        """The last undo of a change, if nothing has happened since but planning and redoing."""
        for event in self._latest_first():
            if isinstance(event.fact, Undone):
                taken = self._taken_by(event)
                if taken and isinstance(taken.fact, CHANGES) and self._is_own(event):
                    return event
            elif not isinstance(event.fact, (*DERIVED, Advised)):
                break
        return None

    def _taken_by(self, undo: Event) -> Event | None:
        """None in a copy of the session, which leaves out what was undone."""
        return self.journal.by_uid.get(undo.fact.events[0]) if isinstance(undo.fact, Undone) else None

    def _described(self, event: Event | None) -> Change:
        history = self.journal.history
        match fact := event and event.fact:
            case Voted(item=item):
                return Change("answer", item.kind, self._row(item.key), item.text, self._label(fact.says))
            case Skipped(slot=slot):
                return Change("skip", slot.kind, self._row(slot.key), slot.text)
            case Ruled(items=[name, *_]):
                label = None if fact.says is None else self._label(fact.says)
                if example := history.examples.get(name) or history.withdrawn.get(name):
                    return Change("correction", example.kind, example.row, fact.text or example.text, label)
                return Change("correction", label=label)
        return Change("check")

    def _label(self, says: Verdicts) -> Labelled:
        return self.journal.history.classes.answer(says)

    def _row(self, key: str | None) -> int | None:
        return self.pool.locate(key) if key else None
