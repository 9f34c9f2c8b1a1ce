"""Replay: the state of a session as a pure fold over its events."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from nbmetaal.core.rounds import Round, Slot
from nbmetaal.core.tasks import KINDS, Kind, from_units, to_units
from nbmetaal.core.votes import Example
from nbmetaal.journal.records import CLASS_NAMES, Event
from nbmetaal.journal.store import DAMAGED, SessionFileError

# What undo takes back, and what goes with it because it was worked out afterwards.
CHANGES = frozenset({"answer", "skip", "amend", "audit"})
DERIVED = frozenset({"round", "outcome"})


def live_events(events: Sequence[Event]) -> list[Event]:
    """The events that no undo has taken back."""
    live: list[Event] = []
    for event in events:
        if event.type != "undo":
            live.append(event)
            continue
        kept = []
        while (last := live.pop()).id != event.data["event"]:
            if last.type not in DERIVED:
                kept.append(last)
        live.extend(reversed(kept))
    return live


def stored_settings(events: Sequence[Event]) -> dict[str, Any]:
    """The latest of each setting, for use before the table is read and a history can be built."""
    return {name: value for event in events if event.type == "settings" for name, value in event.data.items()}


class History:
    """Everything that has happened and still stands.

    `locate` gives a row's present position from its key. Without it, as for a file read without
    its table, rows keep the positions that they had when they were asked.
    """

    def __init__(self, events: Sequence[Event], locate: Callable[[str], int | None] | None = None) -> None:
        self._locate = locate
        self.settings: dict[str, Any] = {}
        self.rounds: list[Round] = []
        self.policy_start = 0  # rounds before this one were decided by another policy
        self.audits: list[Round] = []
        self.examples: dict[str | int, Example] = {}  # by the row's key, or a written text's event id
        self.set_aside: dict[str, Slot] = {}  # rows that were skipped or cleared
        self.paid: dict[str, float] = {}  # what each row that ever had a label cost
        self.given: dict[int, tuple[str, bool]] = {}  # `labels=` as it was passed, by position
        self.offered: set[str] = set()  # texts that were offered for a near miss
        self.changes: list[int] = []
        self.spent_units = 0
        self.answered = 0
        self.skips: Counter[Kind] = Counter()  # in a row, since the last answer of that kind
        self.skipped_at: dict[Kind, int] = {}  # the number of answers at that kind's last skip
        self.seconds: dict[Kind, list[float]] = {kind: [] for kind in KINDS}
        try:
            for event in live_events(events):
                self.apply(event)
        except (KeyError, IndexError, TypeError, AttributeError) as error:
            raise SessionFileError(f"The session file {DAMAGED}.") from error

    @property
    def spent(self) -> float:
        return from_units(self.spent_units)

    @property
    def open_round(self) -> Round | None:
        last = self.rounds[-1] if len(self.rounds) > self.policy_start else None
        return last if last and last.outcome is None else None

    def is_settled(self, key: str) -> bool:
        return key in self.examples or key in self.set_aside

    def trainable(self) -> list[Example]:
        """Standing answers, less those of the latest audit: they must stay unseen to judge the model."""
        if not self.audits:
            return list(self.examples.values())
        return [example for example in self.examples.values() if example.audit != self.audits[-1].number]

    def apply(self, event: Event) -> None:
        _HANDLERS[event.type](self, event)
        if event.type in CHANGES:
            self.changes.append(event.id)

    def _row(self, data: dict[str, Any]) -> int | None:
        key = data.get("key")
        return self._locate(key) if key and self._locate else data.get("row")

    def _slot(self, data: dict[str, Any]) -> Slot:
        return Slot(data["kind"], data.get("key"), self._row(data), data.get("text"))

    def _new_round(self, number: int, event: Event) -> Round:
        data = event.data
        slots = [self._slot(task) for task in data["tasks"]]
        details = {name: data[name] for name in ("policy", "arm", "reason", "numbers", "lag", "model")}
        return Round(number, slots=slots, event=event.id, waiting=dict(enumerate(slots)), spent=self.spent, **details)

    def _round_of(self, data: dict[str, Any]) -> Round:
        return self.audits[data["audit"]] if "audit" in data else self.rounds[data["round"]]

    def _respond(self, event: Event) -> Round | None:
        """Tick off the task that this answer or skip replies to, if it was asked for."""
        data = event.data
        if "slot" not in data:
            return None
        asked = self._round_of(data)
        slot = asked.waiting.pop(data["slot"])
        asked.responses.append(event.id)
        if slot.kind == "negate" and slot.text:
            self.offered.add(slot.text)
        return asked

    def _add_example(self, event: Event, data: dict[str, Any]) -> Example:
        key, get = data.get("key"), data.get
        example = Example(
            event.id, data["kind"], data["class"] == CLASS_NAMES[True], get("text"), key, self._row(data),
            data["source"], data["cost"] + self.paid.get(key or "", 0), get("values"), get("round"), get("audit"),
            get("original"), False, event.time, get("seconds"), get("by"),
        )  # fmt: skip
        self.examples[key or event.id] = example
        if key:
            self.paid[key] = example.cost
            self.set_aside.pop(key, None)
        return example

    def _on_settings(self, event: Event) -> None:
        if "policy" in event.data:
            self.policy_start = len(self.rounds)
        if event.data.keys() & {"policy", "prices", "budget"}:
            self.skips.clear()  # new terms, so every kind of task is offered again
        self.settings = self.settings | event.data

    def _on_known(self, event: Event) -> None:
        for data in event.data["answers"]:
            if data["key"] not in self.paid:
                self._add_example(event, data)
        self.given |= {row: (key, name == CLASS_NAMES[True]) for row, key, name in event.data["given"]}

    def _on_round(self, event: Event) -> None:
        self.rounds.append(self._new_round(len(self.rounds), event))

    def _on_audit(self, event: Event) -> None:
        self.audits.append(self._new_round(len(self.audits), event))

    def _on_outcome(self, event: Event) -> None:
        closed = self._round_of(event.data)
        closed.outcome, closed.test = event.data["numbers"], event.data.get("test")

    def _on_answer(self, event: Event) -> None:
        example = self._add_example(event, event.data)
        self.spent_units += to_units(event.data["cost"])
        self.answered += 1
        self.skips[example.kind] = 0
        if example.seconds is not None:
            self.seconds[example.kind].append(example.seconds)
        if asked := self._respond(event):
            asked.answers.append(example)
            asked.positives += example.label
            asked.cost += example.cost
            asked.spent = self.spent

    def _on_skip(self, event: Event) -> None:
        slot = self._slot(event.data)
        self._respond(event)
        if "audit" not in event.data:
            self.skips[slot.kind] += 1
            self.skipped_at[slot.kind] = self.answered
        if slot.key and slot.kind == "label":
            self.set_aside[slot.key] = slot

    def _on_amend(self, event: Event) -> None:
        data = event.data
        for name in data["examples"]:
            if (old := self.examples.get(name)) is None:
                continue  # its answer was lost with a damaged part of the file
            if data["class"] is not None:
                label = data["class"] == CLASS_NAMES[True]
                self.examples[name] = replace(old, label=label, text=data.get("text", old.text), corrected=True)
                continue
            del self.examples[name]
            if old.key:
                self.set_aside[old.key] = Slot("label", old.key, old.row, old.text)

    def _on_lost(self, event: Event) -> None:
        """Holds the place of an event that could not be recovered from a damaged file."""

    def _on_rematch(self, event: Event) -> None:
        """The text columns changed, and with them every row's key."""
        for old_key, data in event.data["rows"].items():
            slot = self._slot(data)
            if example := self.examples.pop(old_key, None):
                self.examples[data["key"]] = replace(
                    example, key=slot.key, row=slot.row, text=slot.text, values=data.get("values")
                )
            if self.set_aside.pop(old_key, None):
                self.set_aside[data["key"]] = slot
            if old_key in self.paid:
                self.paid[data["key"]] = self.paid.pop(old_key)
        for audit in self.audits:
            rows = event.data["rows"]
            audit.slots = [self._slot(rows[slot.key]) if slot.key in rows else slot for slot in audit.slots]
            audit.waiting = {place: audit.slots[place] for place in audit.waiting}
        self.given = {}


_HANDLERS: dict[str, Callable[[History, Event], None]] = {
    name.removeprefix("_on_"): handler for name, handler in vars(History).items() if name.startswith("_on_")
}
