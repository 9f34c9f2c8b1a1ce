"""What was read of a table, as the bound on its positives must see it: in order, and with how each row was drawn.

The evidence is the closed assignments that a ranking or an even sample chose, in the order in which they were planned.
Known labels and rows that a person picked count as read, and no more. A row may be a positive until it is decided:
if it was skipped, is in conflict, waits for another reading, or is still owed while later rows were answered.
A row that was labelled in bulk counts as unread.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbmetaal.core.arrays import Bools, Floats, Ints
from nbmetaal.core.assignments import Assignment
from nbmetaal.core.rounds import Round
from nbmetaal.core.samples import Frame, Sample
from nbmetaal.core.team import part_of
from nbmetaal.core.votes import Example
from nbmetaal.goals.find_bound import Draws
from nbmetaal.journal import ClassView
from nbmetaal.journal.owing import answered_both_ways, is_half_read
from nbmetaal.pool import Pool
from nbmetaal.pool.items import frame_of, rows_in

NOT_DRAWN = -1
MISLEADING = 0.2  # wrong answers for each true yes; a ranking shrugs off fewer
FAR_AHEAD = 20  # rows, from which on the member who holds up the bound is named


class Turn(NamedTuple):
    """An assignment at its place in the order of planning."""

    time: float
    row: int
    frame: int  # the number of the frame that it was drawn from, if it is evidence
    assignment: Assignment


@dataclass(frozen=True, eq=False)
class Reading:
    """A snapshot of one class. A row that the table repeats counts once."""

    pool: Pool
    name: str
    answers: list[Example]  # people's, as the class is described now
    closed: list[int]  # the rows that are not asked again, with an answer or without
    rounds: list[Round]  # and samples
    now: int  # the place of the last event; an assignment that ends later is open
    read_once: dict[int, list[str]] = field(default_factory=dict)  # the rows that await a second reader, and who may be
    conflicts: list[int] = field(default_factory=list)
    half_read: list[int] = field(default_factory=list)  # one of two readers said no, and the other skipped
    in_bulk: dict[int, Example] = field(default_factory=dict)  # by row; they are not among `answers` or `closed`
    both_ways: list[int] = field(default_factory=list)  # a check asked them twice, and got a yes and a no

    @classmethod
    def of(cls, view: ClassView, pool: Pool, answers: list[Example], read_once: dict[str, list[str]]) -> Reading:
        history, name = view.history, view.name
        rounds = [past for past in (*history.rounds, *view.samples()) if view.is_asked_by(past.wording)]
        once = {row: names for key, names in read_once.items() if (row := pool.locate(key)) is not None}
        ballots = {key: history.labels.shared[key].words.values() for key in history.labels.contested}
        split = (key for key, words in ballots.items() if {True, False} <= {says.get(name) for says in words})
        conflicts = [row for key in split if (row := history.examples[key].row) is not None]
        skipped = (view.examples.get(key) for key in history.labels.skips if is_half_read(history, key))
        halves = [each.row for each in skipped if each and not each.label and each.row is not None]
        in_bulk = {each.row: each for each in answers if each.in_bulk and each.row is not None}
        answers, closed = [each for each in answers if not each.in_bulk], view.closed_rows()
        if in_bulk:
            passed = {row for row, each in in_bulk.items() if history.labels.is_passed(each.key or "")}
            closed = [row for row in closed if row not in in_bulk or row in passed]
            once = {row: names for row, names in once.items() if row not in in_bulk}
        twice = (each for each in answered_both_ways(history) if any(vote.says.get(name) for vote in each.votes))
        both_ways = [each.row for each in twice if each.row is not None]
        return cls(pool, name, answers, closed, rounds, len(history.live), once, conflicts, halves, in_bulk, both_ways)

    @cached_property
    def to_confirm(self) -> list[int]:
        """The rows labelled in bulk that hold the bound up: the positives, and those that a ranking had chosen."""
        return [row for row, each in self.in_bulk.items() if each.label or self.undecided[row]]

    def if_confirmed(self) -> Reading:
        """As if those were read alone now, and kept their labels."""
        confirmed = [replace(self.in_bulk[row], id=self.now) for row in self.to_confirm]
        return replace(self, answers=[*self.answers, *confirmed], in_bulk={})

    def at_face_value(self) -> Reading:
        """As if every second reading agreed with the first, and every conflict were settled as it leans."""
        is_final = not (self.read_once or self.conflicts or self.half_read or self.both_ways)
        return self if is_final else replace(self, read_once={}, conflicts=[], half_read=[], both_ways=[])

    @cached_property
    def _on_rows(self) -> list[Example]:
        return [answer for answer in self.answers if answer.row is not None]

    def mask(self, rows: list[int] | list[int | None]) -> Bools:
        mask = np.zeros(len(self.pool), dtype=bool)
        mask[np.array(rows, dtype=int)] = True
        return mask & self.pool.askable

    @cached_property
    def read(self) -> Bools:
        return self.mask([answer.row for answer in self._on_rows])

    @cached_property
    def decided(self) -> Bools:
        return self.read & ~self.mask([*self.read_once, *self.conflicts, *self.half_read, *self.both_ways])

    @cached_property
    def positive(self) -> Bools:
        """By the label as it stands, decided or not."""
        return self.mask([answer.row for answer in self._on_rows if answer.label])

    @cached_property
    def undecided(self) -> Bools:
        """The rows that came up and may still be positives."""
        return np.isfinite(self._sequence[0]) & ~self.decided

    @cached_property
    def gaps(self) -> list[Turn]:
        """The rows that were passed over for later ones and have no answer yet, the earliest first."""
        answered = {answer.row for answer in self._on_rows} | set(self.closed)
        return [turn for turn in reversed(self._turns) if turn.row not in answered]

    @cached_property
    def waiting_for(self) -> dict[str, int]:
        """For whose rows the bound waits, and for how many."""
        owed = {turn.row: turn.assignment.seat.name for turn in self.gaps if turn.assignment.ended > self.now}
        names = owed | {row: " or ".join(names) for row, names in self.read_once.items()}
        return dict(Counter(name for name in names.values() if name))

    @cached_property
    def slowest(self) -> str | None:
        """The member of whose part the least was read, if others are far ahead."""
        return self._members[self._order[2]] if self._members and np.sum(~self._order[1]) >= FAR_AHEAD else None

    @cached_property
    def ranked_finds(self) -> Bools:
        """For each answer to a row that a ranking chose, whether it was a positive."""
        ranked = {past.number for past in self._ranked}
        return np.array([answer.label for answer in self._on_rows if answer.round in ranked], dtype=bool)

    @cached_property
    def added(self) -> Bools:
        """The rows that the table lacked before it last changed, if any was read then."""
        earlier = [frame for name, frame in self._frames.items() if name != frame_of(self.pool).name]
        return self.pool.askable & (~rows_in(earlier[-1], self.pool) if earlier and self.answers else False)

    # Which assignments are evidence

    @cached_property
    def _members(self) -> tuple[str, ...]:
        """Among whom the table was last split, if rankings chose within parts of it."""
        teams = (past.numbers["team"] for past in reversed(self.rounds) if past.numbers.get("team"))
        return tuple(next(teams, ()))

    @cached_property
    def _ranked(self) -> list[Round]:
        """The best of the whole table is the best of its part too. The best of another team's part need not be."""
        own = (past for past in self.rounds if past.target == self.name and "ranked" in past.numbers)
        return [past for past in own if tuple(past.numbers.get("team") or ()) in ((), self._members)]

    @cached_property
    def _frames(self) -> dict[str, Frame]:
        listed = (past.numbers for past in self.rounds if "frame" in past.numbers)
        frames = {numbers["ranked"]: Frame(*numbers["frame"]) for numbers in listed}
        return frames | {frame.name: frame for _, frame in self._samples}

    @cached_property
    def _samples(self) -> list[tuple[Round, Frame]]:
        return [(past, past.frame) for past in self.rounds if isinstance(past, Sample) and past.frame]

    @cached_property
    def _sampled(self) -> Bools:
        return self.mask([each.row for past, _ in self._samples for each in past.slots if each.row is not None])

    @cached_property
    def _parts(self) -> Ints:
        count = len(self._members)
        return self.pool.cached(("parts", count), lambda pool: part_of(pool.keys, count))

    @cached_property
    def _turns(self) -> list[Turn]:
        """The assignments that are closed or were passed over, the latest first.

        One was passed over if a later one of its line was planned while it was owed, and is closed. So it proves
        nothing to answer the easy rows first, or to return one sheet of three.
        """
        frames = {name: number for number, name in enumerate(self._frames)}
        ranked = {past.uid: past.numbers["ranked"] for past in self._ranked}
        even = {past.uid: frame.name for past, frame in self._samples if past.numbers.get("even")}
        drawn_evenly = {each.ended for past, _ in self._samples if past.uid in even for each in past.slots}
        turns, next_closed = [], dict[int, int]()  # by line, the place of the round of the nearest later closed one
        # A check's second readings bring no new row, and so pass none over.
        for past in sorted((past for past in self.rounds if not past.rereads), key=lambda past: -past.event):
            frame = frames.get(ranked.get(past.uid) or even.get(past.uid, ""), NOT_DRAWN)
            for each in reversed(past.slots):
                if each.row is None or each.kind != "label":
                    continue
                # To hold back rows that were drawn evenly hides nothing from a ranking, so a sample is a line apart.
                line = -past.event if past.uid in even else self._parts.item(each.row)
                is_out_of_turn = each.ended in drawn_evenly and past.uid not in even  # a sample drew its row too
                if each.state == "closed" and each.ended <= self.now and not is_out_of_turn:
                    next_closed[line] = past.event
                elif next_closed.get(line, math.inf) >= each.ended:
                    continue
                turns.append(Turn(past.event + each.place / len(past.slots), each.row, frame, each))
        return turns

    @cached_property
    def _sequence(self) -> tuple[Floats, Ints]:
        """For each row, when it first came up, if it did; and the frame that it was drawn from, if it is evidence."""
        when, drawn = np.full(len(self.pool), np.inf), np.full(len(self.pool), NOT_DRAWN)
        when[np.array([each.row for each in self._on_rows], dtype=int)] = [each.id for each in self._on_rows]
        for time, row, frame, _ in self._turns:
            if time < when[row]:
                when[row], drawn[row] = time, frame
        when[self.mask(self.closed) & np.isinf(when)] = 0
        return np.where(self.pool.askable, when, np.inf), drawn

    @cached_property
    def _order(self) -> tuple[Ints, Bools, int]:
        """The rows that came up; for each whether it was in step with the whole table; and the part that lags.

        A team's members each rank a part. Their readings are dealt together by the share of the part that was read,
        and one who is ahead of the others proves nothing about the others' parts.
        """
        when = self._sequence[0]
        order = np.flatnonzero(np.isfinite(when))
        order = order[np.argsort(when[order], kind="stable")]
        shares, progress = np.zeros(len(order)), [1.0] * max(len(self._members), 1)
        for part, size in enumerate(np.bincount(self._parts[self.pool.askable])):
            own = self._parts[order] == part
            shares[own] = np.arange(own.sum()) / max(size, 1)
            progress[part] = own.sum() / size if size else 1.0
        dealt = np.argsort(shares, kind="stable")
        return order[dealt], shares[dealt] < min(progress), int(np.argmin(progress))

    @cached_property
    def draws(self) -> Draws:
        order, in_step, _ = self._order
        drawn = np.where(in_step, self._sequence[1][order], NOT_DRAWN)
        negative = self.decided & ~self.positive
        among, hidden = np.ones(len(order), dtype=int), _before(self.undecided[order])
        for number, frame in enumerate(self._frames.values()):
            there, of_frame = rows_in(frame, self.pool) & self.pool.askable, drawn == number
            among[of_frame] = (there.sum() - _before(there[order]))[of_frame]
            to_come = self.pool.askable & ~there & ~negative
            hidden[of_frame] += (to_come.sum() - _before(to_come[order]))[of_frame]
        # A row that was known by another key when it was drawn gains nothing now, but what it lost stays lost.
        ranked = {past.number for past in self._ranked}
        asked = self.mask([answer.row for answer in self._on_rows if answer.round in ranked])[order] & in_step
        is_bet, unread = drawn != NOT_DRAWN, int(self.pool.askable.sum() - self.decided.sum())
        lost = (is_bet | asked) & ~negative[order]
        won = is_bet & negative[order] & ~(self._was_misled(self._sequence[0][order]) & ~self._sampled[order])
        return Draws((self.positive & self.decided)[order], won, lost, among, hidden, unread)

    def _was_misled(self, times: Floats) -> Bools:
        """Whether a ranking of each time learned from many answers that have been overturned since.

        It may then have been worse than chance, so its negatives prove nothing. What it lost stays lost.
        """
        spans = [span for answer in self._on_rows if (span := _overturned(answer, self.name))]
        if not spans:
            return np.zeros(len(times), dtype=bool)
        begun, ended = (np.searchsorted(np.sort(each), times) for each in zip(*spans, strict=True))
        yeses = np.searchsorted(np.sort([answer.id for answer in self._on_rows if answer.label]), times)
        return begun - ended > MISLEADING * yeses


def _overturned(answer: Example, name: str) -> tuple[int, int] | None:
    """The places of its first vote and of the one that put it right, if the first was wrong."""
    if len(answer.votes) < 2 or answer.votes[0].says.get(name) in (answer.label, None):
        return None
    return answer.votes[0].id, next(
        (v.id for v in answer.votes if v.says.get(name) == answer.label), answer.votes[-1].id
    )


def _before(marks: Bools) -> Ints:
    return np.cumsum(marks) - marks
