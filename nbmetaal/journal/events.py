"""The facts that a session is made of. Their fields are the names in a session file, so they may not change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from nbmetaal.core.assignments import Role, Slot
from nbmetaal.core.classes import POSITIVE, Classes, Verdicts
from nbmetaal.core.cuts import CutRule
from nbmetaal.core.samples import Frame
from nbmetaal.core.stored import rebuild
from nbmetaal.core.votes import Item, Rank

CLASSES = "target", "multilabel"  # the settings that make up the classes, which are always journalled together


@dataclass
class Configured:
    """Settings took new values. `renamed` has the new name of each class that got one, or was merged."""

    settings: dict[str, Any]
    renamed: dict[str, str] | None = None
    undoable: bool | None = None  # true of a step that a person took, as against an opening

    @property
    def classes(self) -> Classes | None:
        """The new classes, if there are any."""
        settings = self.settings
        return Classes.of(rebuild(settings["target"]), settings["multilabel"]) if "target" in settings else None


@dataclass
class Planned:
    """A round was decided. Its seat owes an answer to each of its slots."""

    policy: str
    arm: str
    reason: str
    numbers: dict[str, Any]
    lag: int
    model: dict[str, Any]
    slots: list[Slot]
    target: str = POSITIVE
    seat: str | None = None
    again: bool = False
    role: Role = "person"


@dataclass
class Handed:
    """Open assignments went to a sheet, or with no sheet were handed back unanswered."""

    assignments: list[tuple[str, int]]  # the round and the place of each
    sheet: str | None = None
    anonymous: bool | None = None  # whether that is only the name of its file
    cost: float | None = None  # of an assistant's call that failed and may have been billed, which still counts


@dataclass
class Framed:
    """Which rows the table has, for the samples that are drawn from it."""

    frame: Frame


@dataclass
class Sampled:
    """Check questions were drawn."""

    plan: Planned
    chances: list[float]
    frame_name: str | None = None
    closed: Frame | None = None  # the rows that could not be drawn, since they were answered or skipped


@dataclass
class Measured:
    """A round or a sample ended."""

    round: str
    numbers: dict[str, Any]
    test: dict[str, float] | None = None


@dataclass
class Voted:
    """A vote on a row, or on a text that was written for it. `round` and `place` name the task, if one asked."""

    item: Item
    says: Verdicts
    rank: Rank
    source: str
    cost: float
    round: str | None = None
    place: int | None = None
    seconds: float | None = None


@dataclass
class Swept:
    """Many rows were given one label in one step."""

    votes: list[Voted]


@dataclass
class Skipped:
    """A task was passed over. That costs only where time is what is spent, or if an assistant gave no answer."""

    slot: Slot
    cost: float = 0.0
    round: str | None = None
    place: int | None = None
    seconds: float | None = None
    rank: Rank = "person"


@dataclass
class Ruled:
    """Items that have a label got another, or a better text. With no verdicts they were cleared."""

    items: list[str]  # a row's key, or the identity of the event that wrote a text
    says: Verdicts | None = None
    text: str | None = None


@dataclass
class Imported:
    """What `labels=` gave, in place of what it gave before for the same rows.

    `given` has the position, key and verdicts of each row that was named by position or disagrees with a twin.
    """

    votes: list[Voted]
    given: list[tuple[int, str, Verdicts]]
    column: str | None = None
    emptied: list[str] | None = None  # the keys of rows whose cells in that column have become blank


@dataclass
class Rematched:
    """The columns changed, and with them every row's key. `rows` has each old key's row as it is now."""

    rows: dict[str, Item]


@dataclass
class Cut:
    """The rule for a class's threshold was chosen, or with no name for all. Without a rule it is the default."""

    rule: CutRule | None = None
    name: str | None = None


@dataclass
class Noted:
    """A note or a reason for exclusion, in the place of its author's last. None leaves it, and "" clears it."""

    about: str  # as in `Ruled.items`
    item: Item | None = None
    text: str | None = None
    reason: str | None = None
    answer: str | None = None  # the event with which it is undone, or "known" if it came with `labels=`


@dataclass
class Paired:
    """A person said that these records are of the `same` paper as the others, or of another."""

    records: list[Item]
    others: list[Item]
    same: bool


@dataclass
class Undone:
    """Events were taken back: the first, and those that were worked out from it. To redo is to undo one of these."""

    events: list[str]


Fact = (
    Voted
    | Swept
    | Skipped
    | Ruled
    | Sampled
    | Configured
    | Planned
    | Framed
    | Measured
    | Handed
    | Cut
    | Imported
    | Rematched
    | Noted
    | Paired
    | Undone
)


class Event(NamedTuple):
    """A fact with its identity and its author. Events sort into one order wherever they were written."""

    clock: int  # higher than that of every event which its writer knew of
    uid: str
    time: float
    by: str | None
    fact: Fact
    via: str | None = None  # the name of the session that entered it, which for a sheet's answer is not its author
    wording: str | None = None  # of the classes that its author saw

    @property
    def is_change(self) -> bool:
        """Whether undo takes it back."""
        fact = self.fact
        if isinstance(fact, Voted | Skipped):
            return fact.rank != "assistant"
        if isinstance(fact, Configured):
            return bool(fact.undoable)
        if isinstance(fact, Noted):
            return fact.answer is None
        return isinstance(fact, Ruled | Swept | Sampled | Paired | Cut)

    @property
    def votes(self) -> list[Voted]:
        """The votes that a person cast with this event."""
        fact = self.fact
        return fact.votes if isinstance(fact, Swept) else [fact] if isinstance(fact, Voted) and self.is_change else []

    @property
    def is_plan(self) -> bool:
        return isinstance(self.fact, Planned | Sampled)

    @property
    def plan(self) -> Planned:
        """What this event planned, which must be a round or a check."""
        return cast(Planned, self.fact.plan if isinstance(self.fact, Sampled) else self.fact)


def as_author(by: Any) -> Any:
    return by if isinstance(by, str | int | None) else str(by)


def live_events(events: Sequence[Event]) -> list[Event]:
    """The events that no undo has taken back, with the undos that stand."""
    live: list[Event] = []
    undone: set[str] = set()
    for event in reversed(events):
        if event.uid not in undone:
            live.append(event)
            if isinstance(event.fact, Undone):
                undone.update(event.fact.events)
    return live[::-1]


def stored_settings(events: Sequence[Event]) -> dict[str, Any]:
    """The latest of each setting, for use before the table is read and a history can be built."""
    changes = (event.fact.settings for event in live_events(events) if isinstance(event.fact, Configured))
    return {name: value for settings in changes for name, value in settings.items()}
