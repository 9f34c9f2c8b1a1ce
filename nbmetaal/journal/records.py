"""Events as they are stored, and the records that replay builds from them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nbmetaal.tasks import Kind

# Classes are stored by name, so that a third one would need no new format.
CLASS_NAMES = {True: "positive", False: "negative", None: None}

Entry = tuple[str, dict[str, Any]]  # an event's type and data, before it is stored


class Event(NamedTuple):
    id: int
    time: float
    type: str
    data: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Example:
    """A standing answer: a labelled row or a written text."""

    id: int  # of the event that gave it
    kind: Kind
    label: bool
    text: str | None
    key: str | None  # the row's identity; None for a written text
    row: int | None  # None for a written text, and for a row that has left the table
    source: str
    cost: float
    values: Any = None  # the model's input, where that is not the text
    round: int | None = None  # the round that asked for it, if one did
    audit: int | None = None  # the audit that asked for it, if one did
    original: str | None = None  # the text that a near miss was edited from
    corrected: bool = False
    time: float = 0.0
    seconds: float | None = None
    by: str | None = None

    @property
    def written(self) -> bool:
        return self.key is None


class Slot(NamedTuple):
    """One task of a round."""

    kind: Kind
    key: str | None
    row: int | None
    text: str | None


@dataclass
class Round:
    """One decision, its tasks, and its outcome. An audit has the same shape."""

    number: int
    policy: str
    arm: str
    reason: str
    numbers: dict[str, Any]
    slots: list[Slot]
    event: int = 0  # the id of the event that began it
    lag: int = 0
    model: dict[str, Any] = field(default_factory=dict)  # the summary of the model that planned it
    waiting: dict[int, Slot] = field(default_factory=dict)
    responses: list[int] = field(default_factory=list)  # event ids of its answers and skips
    answers: list[Example] = field(default_factory=list)  # as first given: corrections leave the past alone
    spent: float = 0.0  # the session's spending at this round's last answer
    outcome: dict[str, Any] | None = None  # what the policy measured; None while the round is open
    test: dict[str, float] | None = None  # scores on the user's test set afterwards
    positives: int = 0
    cost: float = 0.0

    @property
    def kind(self) -> Kind:
        return self.slots[0].kind
