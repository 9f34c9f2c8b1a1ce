"""Several people on one table: who is in the team, and which rows are whose."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from nbmetaal.core.arrays import Bools, Ints
from nbmetaal.core.assignments import Seat
from nbmetaal.core.folding import fold

OVERLAP = 0.1  # enough to see disagreement after a few hundred answers, at a tenth of the effort


@dataclass(frozen=True)
class Team:
    """A row is in one member's part by its content alone, so members need no way to reach each other.

    Where every row is read twice, each part is also the next member's, and whoever comes to a row first is joined.
    """

    members: tuple[str, ...] = ()
    overlap: float = OVERLAP  # the share of a member's rows that a colleague answers too

    @property
    def reads_twice(self) -> bool:
        return self.overlap == 1 and len(self.members) > 1

    def seat(self, name: str | None) -> Seat:
        return Seat(name if self.members else None)

    def counts_on(self, seat: Seat) -> bool:
        """Whether others leave this seat's open rows to it. A visitor, such as one who settles conflicts, has none."""
        return seat.role == "sheet" or (seat.role == "person" and (seat.name in self.members or not self.members))

    def parts(self, name: str | None) -> tuple[str, ...]:
        """The members among whom the table is split, if this labeller is kept to a share of it."""
        return self.members if name in self.members and len(self.members) > 1 + self.reads_twice else ()

    def rows_of(self, name: str | None, keys: Ints) -> Bools:
        """For each row's key, whether this labeller's policy may choose the row."""
        if name is None or not (parts := self.parts(name)):
            return np.ones(len(keys), dtype=bool)
        return (parts.index(name) - part_of(keys, len(parts))) % len(parts) <= self.reads_twice

    def readers_of(self, key: str) -> tuple[str, ...]:
        """The two who owe a row's label, where every row is read twice."""
        first = int(key, 16) % max(len(self.members), 1)
        return (self.members * 2)[first : first + 2] if self.reads_twice else ()


def part_of(keys: Ints, parts: int) -> Ints:
    return (keys % max(parts, 1)).astype(np.intp)


def as_names(argument: str, names: Any) -> tuple[str, ...]:
    """Sorted, so that it does not matter in which order each member lists them."""
    if not (isinstance(names, list | tuple | set) and all(isinstance(name, str) and name.strip() for name in names)):
        raise ValueError(f'{argument}= takes a list of names, such as ["one", "two"]; got {names!r}.')
    if len({fold(name) for name in names}) < len(names):
        raise ValueError(f"{argument}= has the same name twice; got {names!r}.")
    return tuple(sorted(names))


def as_overlap(overlap: Any) -> float:
    if isinstance(overlap, bool) or not (isinstance(overlap, Real) and 0 <= float(overlap) <= 1):
        raise ValueError(f"overlap= takes a share from 0 to 1, such as 0.1; got {overlap!r}.")
    return float(overlap)


def require_member(by: object, team: Any) -> None:
    """Refuse a `by` that is not in the team. Under a mistyped name, someone would be asked their colleagues' rows."""
    if team is not None and (names := as_names("team", team)) and by not in names:
        raise ValueError(
            f"With team=, by= says which of them is answering: {', '.join(map(repr, names))}; got {by!r}. "
            "To open a team's file as someone else, leave team= out."
        )
