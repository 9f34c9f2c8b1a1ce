"""Labellers cast votes on items, and labels are derived from the votes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Final, Literal, NamedTuple

from nbmetaal.core.classes import Verdicts
from nbmetaal.core.tasks import Kind

# A vote of a later rank outranks any number of an earlier one. "known" is `labels=`, and "ruling" is `amend`.
Rank = Literal["assistant", "known", "person", "ruling"]
RANKS: Final[tuple[Rank, ...]] = ("assistant", "known", "person", "ruling")


@dataclass(frozen=True)
class Item:
    """A row, known by its content, or a written text. It holds enough to show it and to train without the table."""

    kind: Kind
    key: str | None = None  # the row's identity; None for a written text
    row: int | None = None
    text: str | None = None  # None once it is erased from a copy of the session
    values: Any = None  # the model's input, where that is not the text
    original: str | None = None  # the text that a near miss was edited from
    reference: dict[str, str] | None = None  # of a paper, the fields by which it is found in a fresh export
    id: int | str | None = None  # the user's own, by which the row is found after an edit
    vector: str | None = None  # its embedding, packed


class Vote(NamedTuple):
    """Who said what of an item."""

    by: str | None
    says: Verdicts
    rank: Rank
    time: float = 0.0
    seconds: float | None = None
    seat: str | None = None  # the member or the sheet that it was cast for
    wording: str | None = None  # of the classes that it answered
    id: int = 0  # its place in the order of events
    was_asked: bool = False  # or else its author came to the item by themselves
    bulk: bool = False  # whether it was cast on many rows at once


class Label(NamedTuple):
    """What an item's votes come to."""

    says: Verdicts
    confidence: float
    vote: Vote  # the latest of those that decided it


@dataclass(frozen=True, slots=True)
class Example:
    """An item with its label: a labelled row or a written text."""

    id: int  # the place of its first vote in the order of events
    kind: Kind
    label: bool  # whether it is a positive: of any class, or in a view of one class, of that
    text: str | None
    key: str | None
    row: int | None  # None for a written text, and for a row that has left the table
    source: str
    cost: float
    values: Any = None
    round: int | None = None  # the round that asked for it, if one did
    audit: int | None = None  # the sample that asked for it, if one did
    original: str | None = None
    corrected: bool = False
    time: float = 0.0  # this and the next two are of the vote that decided the label
    seconds: float | None = None
    by: str | None = None
    says: Verdicts = field(default_factory=dict, compare=False)
    confidence: float = 1.0
    votes: tuple[Vote, ...] = field(default=(), compare=False, repr=False)  # all that count, the earliest first
    wording: str | None = field(default=None, repr=False)  # of the classes that its newest votes answered
    about: str | None = field(default=None, compare=False, repr=False)  # the class of `label`, if it has several votes
    row_id: int | str | None = field(default=None, compare=False)
    vector: str | None = field(default=None, compare=False, repr=False)
    _opposite: Example | None = field(default=None, init=False, compare=False, repr=False)

    @property
    def written(self) -> bool:
        return self.key is None

    @property
    def is_only_known(self) -> bool:
        """Whether its label was passed in, and no person has voted on it."""
        return all(vote.rank == "known" for vote in self.votes)

    @property
    def is_confirmed(self) -> bool:
        """Whether a person has looked at it again, and has borne out an earlier vote or ruled."""
        if len(self.votes) < 2 or (last := self.votes[-1]).rank == "known" or last.bulk:
            return False
        return last.rank == "ruling" or any(vote.says == last.says or vote.rank == "known" for vote in self.votes[:-1])

    @property
    def in_bulk(self) -> bool:
        """Whether its label rests on a glance at many rows. It is trained on and exported, but is never evidence."""
        if not (self.votes and self.votes[-1].bulk):
            return False
        return not any(vote.says == self.says and not vote.bulk for vote in self.votes)

    def labelled(self, label: bool) -> Example:
        """With this label. The copy is kept, since every class but its own sees a positive as a negative."""
        if label == self.label:
            return self
        opposite = self._opposite or replace(self, label=label)
        object.__setattr__(self, "_opposite", opposite)
        return opposite

    def decided_by(self, says: Verdicts, confidence: float, vote: Vote) -> Example:
        """A copy with another label."""
        given: dict[str, Any] = {"by": vote.by, "time": vote.time, "seconds": vote.seconds}
        return replace(self, label=any(says.values()), says=says, confidence=confidence, **given)
