"""A round: one decision, its tasks and its outcome."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, ClassVar

from nbmetaal.core.assignments import Assignment, Seat
from nbmetaal.core.tasks import Kind
from nbmetaal.core.votes import Example

REREADS = (
    "rereads"  # among a check's numbers, how many second readings follow; among theirs, the round that they repeat
)
REASONS = "reasons"  # among a round's numbers, a reason for each task in place of the round's
DUTY = "duty"  # stands for the policy of a round that was owed whatever the policy, such as a team's shared rows


@dataclass
class Round:
    """One decision, its tasks, and its outcome."""

    number: int
    policy: str
    arm: str
    reason: str
    numbers: dict[str, Any]
    slots: list[Assignment]
    target: str  # the class that it was decided for
    event: int  # the place of its decision in the order of events
    uid: str  # that event's identity
    lag: int
    seat: Seat  # whom it was planned for, who may hand its assignments on to a sheet
    again: bool  # whether its rows are asked although they have a label
    wording: str | None  # of the classes at the time
    model: dict[str, Any]  # the summary of the model that planned it
    responses: list[int] = field(default_factory=list)  # the places of its answers and skips in that order
    answers: list[Example] = field(default_factory=list)  # as first given: corrections leave the past alone
    spent: float = 0.0  # the session's spending at this round's last answer
    outcome: dict[str, Any] | None = None  # what the policy measured; None while the round is open
    test: dict[str, float] | None = None  # scores on the user's test set afterwards
    positives: int = 0
    cost: float = 0.0
    is_sample: ClassVar[bool] = False

    @property
    def rereads(self) -> str | None:
        """The identity of the check, or of its second readings, whose rows it asks again."""
        return None if self.is_sample else self.numbers.get(REREADS)

    @property
    def is_check(self) -> bool:
        return self.is_sample or self.rereads is not None

    @property
    def questions(self) -> int:
        """The number of its tasks. A check also counts the second readings that will follow."""
        return len(self.slots) + (self.numbers.get(REREADS, 0) if self.is_sample else 0)

    @property
    def kind(self) -> Kind:
        return self.slots[0].kind
