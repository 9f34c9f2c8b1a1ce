"""The ledger of who owes which answer. Members, sheets, checks, second looks and assistants are all entries in it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from nbmetaal.core.assignments import Assignment, Seat, Slot
from nbmetaal.core.money import to_units
from nbmetaal.core.patience import Patience
from nbmetaal.core.rounds import Round
from nbmetaal.core.tasks import Kind
from nbmetaal.core.votes import Example

HELD = "held"  # among the numbers of an assistant's round: the most that its call can cost


@dataclass
class Calls:
    """An assistant's account. A call counts from when it is sent, since a kernel that dies is billed for it too."""

    replies: int = 0
    failures: int = 0  # calls that brought nothing to store, and may have been billed
    paid_units: int = 0
    excesses: int = 0  # calls that cost more than was held for them
    dearest_excess_units: int = 0
    held_units: dict[str, int] = field(default_factory=dict)  # for each call that has no reply
    rows: dict[str, str | None] = field(default_factory=dict)  # the keys of those that it was sent, with the wording
    written: list[Example] = field(default_factory=list)  # its replies to writing tasks, valid or not

    @property
    def sent(self) -> int:
        return self.replies + self.failures + len(self.held_units)

    @property
    def committed_units(self) -> int:
        return self.paid_units + sum(self.held_units.values())

    def replied(self, reply: Example, call: str | None) -> None:
        self.replies += 1
        self._settle(call or "", reply.cost)
        if reply.key:
            self.rows[reply.key] = reply.wording
        else:
            self.written.append(reply)

    def failed(self, call: str, cost: float | None) -> None:
        self.failures += cost is not None
        self._settle(call, cost or 0.0)

    def _settle(self, call: str, cost: float) -> None:
        held, paid = self.held_units.pop(call, 0), to_units(cost)
        self.paid_units += paid
        if paid > held:
            self.excesses += held > 0
            self.dearest_excess_units = max(self.dearest_excess_units, paid)


class Ledger:
    """Wherever a method takes `now`, that is the place of the present event in the order of events."""

    def __init__(self) -> None:
        self.rounds: dict[str | None, Round] = {}  # every round, check and call, by its identity
        self.unfinished: dict[str, Round] = {}  # people's rounds and checks that have not been measured
        self.rereads: dict[str, Round] = {}  # the second or third readings of a check, by the round that they repeat
        self.latest: dict[Seat, Round] = {}
        self.patience: defaultdict[Seat, Patience] = defaultdict(Patience)
        self.calls: dict[str | None, Calls] = {}  # by the assistant's name
        self.returned: list[Assignment] = []  # the rows that people and sheets have handed back
        self.on_sheets: Counter[Kind] = Counter()
        # The open assignments: by seat, round and place, and those of labels by their row's key.
        self._owed: defaultdict[Seat, dict[str, dict[int, Assignment]]] = defaultdict(dict)
        self._on_row: dict[str | None, list[Assignment]] = {}

    # What is owed

    def find(self, origin: str | None, place: int | None) -> Assignment | None:
        """An assignment, or None if its round was undone or lost with a damaged part of the file."""
        asked = self.rounds.get(origin)
        return None if asked is None or place is None else asked.slots[place]

    def seats(self) -> list[Seat]:
        """The people and sheets that owe something."""
        return [seat for seat, rounds in self._owed.items() if rounds and seat.role != "assistant"]

    def rounds_of(self, seat: Seat) -> list[Round]:
        """The rounds in which the seat owes something, with checks first."""
        rounds = [self.rounds[origin] for origin in self._owed.get(seat, ())]
        return sorted(rounds, key=lambda asked: (not asked.is_check, asked.event)) if len(rounds) > 1 else rounds

    def owed(self, seat: Seat, asked: Round) -> Iterable[Assignment]:
        return self._owed.get(seat, {}).get(asked.uid, {}).values()

    def owing(self, key: str | None) -> list[Assignment]:
        """The open assignments that ask a person or a sheet for this row's label."""
        return [assignment for assignment in self._on_row.get(key, ()) if assignment.seat.role != "assistant"]

    def open_assignments(self) -> Iterator[Assignment]:
        """All that people and sheets still owe."""
        for seat in self.seats():
            for places in self._owed[seat].values():
                yield from places.values()

    # Entries

    def begin(self, asked: Round) -> None:
        self.rounds[asked.uid] = asked
        for assignment in asked.slots:
            self._enter(assignment)
        if asked.seat.role == "assistant":
            calls = self.calls.setdefault(asked.seat.name, Calls())
            calls.held_units[asked.uid] = to_units(asked.numbers.get(HELD, 0))
            calls.rows |= {each.key: each.wording for each in asked.slots if each.key and each.kind == "label"}
            return
        self.unfinished[asked.uid] = asked
        if asked.rereads:
            self.rereads[asked.rereads] = asked
        if not asked.is_check:
            self.latest[asked.seat] = asked

    def close(self, assignment: Assignment, now: int) -> None:
        if assignment.state == "open":
            self._strike(assignment)
        assignment.state, assignment.ended = "closed", now

    def close_row(self, key: str | None, seat: Seat, by: str | None, now: int) -> None:
        """However a labeller comes to a row, their word on it is the answer that they owe."""
        for assignment in self.owing(key):
            if assignment.seat == seat or (by is not None and assignment.seat.name == by):
                self.close(assignment, now)

    def hand_over(self, assignment: Assignment, seat: Seat, wording: str | None) -> None:
        if assignment.state == "open":
            self._strike(assignment)
            assignment.seat, assignment.wording = seat, wording
            self._enter(assignment)

    def recall_checks(self, assignments: Iterable[Assignment]) -> list[Assignment]:
        """Whoever put a check's questions on a sheet owes them again, since later ones count only after them.

        Returns the other assignments.
        """
        others = []
        for assignment in assignments:
            asked = self.rounds[assignment.origin]
            if asked.is_check and assignment.seat.name != asked.seat.name:
                self.hand_over(assignment, asked.seat, assignment.wording)
            else:
                others.append(assignment)
        return others

    def hand_back(self, assignments: Iterable[Assignment], now: int, cost: float | None = None) -> None:
        for assignment in [each for each in assignments if each.state == "open"]:
            self._strike(assignment)
            assignment.state, assignment.ended = "returned", now
            if assignment.seat.role == "assistant":
                calls = self.calls[assignment.seat.name]
                calls.failed(assignment.origin, cost)
                if assignment.key and assignment.kind == "label":
                    calls.rows.pop(assignment.key, None)
            elif assignment.kind == "label":
                self.returned.append(assignment)

    def end(self, asked: Round, now: int) -> None:
        """Finish a round, and hand back what it has not asked. A check keeps its questions for a larger budget."""
        self.unfinished.pop(asked.uid, None)
        if not asked.is_sample:
            self.hand_back(self.owed(asked.seat, asked), now)

    def start_afresh(self, now: int) -> None:
        """Under another policy, goal or team, people are asked other rows. Their checks and the sheets stay."""
        for asked in [each for each in self.unfinished.values() if not each.is_sample]:
            del self.unfinished[asked.uid]
            self.hand_back((each for each in asked.slots if each.seat.role == "person"), now)
        self.latest = {}

    def reword(self, old: str | None, new: str | None) -> None:
        """A text that was withdrawn or reworded is not put before anyone for a near miss."""
        for assignment in self.open_assignments():
            if assignment.text and assignment.text == old:
                assignment.text = new

    def move(self, moved: dict[str, Slot]) -> None:
        """Rows go by other keys from now on."""
        for asked in self.rounds.values():
            for assignment in (each for each in asked.slots if each.kind == "label"):
                if new := moved.get(assignment.key or ""):
                    _, assignment.key, assignment.row, assignment.text = new
        for old, new in moved.items():
            if assignments := self._on_row.pop(old, None):
                self._on_row.setdefault(new.key, []).extend(assignments)
        for calls in self.calls.values():
            calls.rows = {(moved[key].key or key) if key in moved else key: each for key, each in calls.rows.items()}

    def _enter(self, assignment: Assignment) -> None:
        self._owed[assignment.seat].setdefault(assignment.origin, {})[assignment.place] = assignment
        self.on_sheets[assignment.kind] += assignment.seat.role == "sheet"
        if assignment.kind == "label":
            self._on_row.setdefault(assignment.key, []).append(assignment)

    def _strike(self, assignment: Assignment) -> None:
        rounds = self._owed[assignment.seat]
        del rounds[assignment.origin][assignment.place]
        if not rounds[assignment.origin]:
            del rounds[assignment.origin]
        self.on_sheets[assignment.kind] -= assignment.seat.role == "sheet"
        if others := [each for each in self._on_row.pop(assignment.key, ()) if each is not assignment]:
            self._on_row[assignment.key] = others
