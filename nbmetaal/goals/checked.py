"""What the quality checks so far can speak for in today's table, for one class."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from nbmetaal.core.arrays import Bools, Ints
from nbmetaal.core.estimate import LEAST_CHECKS
from nbmetaal.core.samples import Sample
from nbmetaal.goals.evidence import Evidence, Flags
from nbmetaal.goals.sampling import Drawn, cohorts_of, covered_by
from nbmetaal.goals.slips import Answers
from nbmetaal.goals.snapshot import Snapshot
from nbmetaal.journal import ClassView
from nbmetaal.journal.owing import is_needed
from nbmetaal.pool.items import rows_in

MOST_UNCHECKED = 0.01  # the share of open rows that no check covers, past which there is no estimate


class Checked:
    def __init__(self, snapshot: Snapshot, view: ClassView) -> None:
        history = view.history
        self._snapshot, self._pool, self._samples = snapshot, snapshot.pool, view.samples()
        self._ever_given = sum(map(history.is_held_out, history.examples.values()))
        slots = (slot for sample in self._samples for slot in sample.slots)
        self.owed = sum(slot.state == "open" and is_needed(history, slot) for slot in slots)
        rereads = (history.ledger.rereads.get(sample.uid) for sample in self._samples)
        self._second_readings = sum(each.key in snapshot.examples for one in rereads if one for each in one.answers)

    @cached_property
    def answers(self) -> Answers:
        """All answered rows, of which the checks are a part."""
        return Answers.of(list(self._snapshot.examples.values()), self._snapshot.name)

    @cached_property
    def rows(self) -> Ints:
        """Those of the checks that count and have an answer."""
        rows = np.array([row for drawn in self._drawn for row in drawn.rows], dtype=int)
        return rows[np.isin(rows, self.answers.rows)] if len(rows) else rows

    @property
    def skipped(self) -> int:
        """The questions of the checks that count and have none."""
        return sum(len(drawn.rows) for drawn in self._drawn) - len(self.rows)

    @property
    def count(self) -> int:
        """The check answers that count, with the second readings."""
        return len(self.rows) + self._second_readings

    @property
    def outdated(self) -> int:
        """The check answers that were given for another target, other columns or another table."""
        drawn = {slot.row for each in self._samples if self._frame(each) is not None for slot in each.slots} - {None}
        current = sum(each.audit is not None and each.row in drawn for each in self._snapshot.examples.values())
        return self._ever_given - current

    @property
    def is_enough(self) -> bool:
        return len(self.rows) >= LEAST_CHECKS

    @cached_property
    def cohorts(self) -> Ints:
        return cohorts_of(self._drawn, len(self._pool))

    @cached_property
    def uncovered(self) -> int:
        """How many open rows no check speaks for."""
        covered = covered_by(self._drawn, self.cohorts) & self.is_enough
        return int(self._pool.copies[self._snapshot.open & ~covered].sum())

    @property
    def needed(self) -> int:
        """How many more check answers it takes to have an estimate."""
        if self.uncovered <= MOST_UNCHECKED * self._pool.copies.sum():
            return 0
        lacking = LEAST_CHECKS - len(self.rows)
        return min(lacking if lacking > 0 else LEAST_CHECKS, self.uncovered, int(self._snapshot.open.sum()))

    @property
    def gives_estimate(self) -> bool:
        return bool(len(self.answers.rows)) and not self.needed

    def evidence(self, flags: Flags) -> Evidence:
        return Evidence(self.answers, self._pool.copies, flags, self._drawn, self._snapshot.trainer.seed)

    @cached_property
    def _drawn(self) -> list[Drawn]:
        """The samples that have an answer in today's table. One that has only been started changes nothing."""
        return [drawn for sample in self._samples if (drawn := self._as_drawn(sample))]

    def _as_drawn(self, sample: Sample) -> Drawn | None:
        """Its answers count as far as the first question that is still owed, since easy ones may come back first."""
        present = [(slot, p) for slot, p in zip(sample.slots, sample.chances, strict=True) if slot.row is not None]
        checks = []
        for slot, chance in present:
            answer = self._snapshot.examples.get(slot.key or "")
            # A later check may draw a row that this one gave up, and then the answer is that one's.
            if answer and answer.audit is not None and (slot.state != "returned" or answer.audit == sample.number):
                checks.append((answer.row, chance))
            elif slot.state != "closed":
                break
            elif slot.key in self._snapshot.set_aside:
                checks.append((slot.row, chance))
        if not checks or (frame := self._frame(sample)) is None:
            return None
        rows, chances = map(np.array, zip(*checks, strict=True))
        drawable, settled = frame & self._pool.askable, np.flatnonzero(~self._snapshot.open)
        drawable[settled[sample.closed.holds(self._pool.keys[settled])]] = False
        # Checks are asked in random order, so those that are answered are a random share of them.
        return Drawn(rows, chances * len(checks) / len(present), frame, drawable)

    def _frame(self, sample: Sample) -> Bools | None:
        if frame := sample.frame:
            return rows_in(frame, self._pool)
        # Format 1 did not list the table's rows, so its samples speak only for a table that seems unchanged.
        unchanged = sample.rows == len(self._pool) and all(slot.row is not None for slot in sample.slots)
        return np.ones(len(self._pool), dtype=bool) if unchanged else None
