"""Putting an estimate together from the answers, the samples and the model's flags, for one class."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from nbmetaal.core.arrays import Bools, Floats, Ints, generator
from nbmetaal.core.estimate import Estimate, Interval, TableEstimate
from nbmetaal.goals import intervals
from nbmetaal.goals.intervals import DRAWS, Part, share_in_source, share_in_table
from nbmetaal.goals.sampling import Checks, Drawn, pooled
from nbmetaal.goals.slips import Answers, Slips

LEAST_CASES = 5
GROWTHS = (1.25, 1.5, 2, 3, 4, 6, 9, 13, 20, 30, 50, 100)  # the multiples of today's checks that are looked ahead to


class Odds(NamedTuple):
    """Each row's log-odds had it not been in the table. For a row that the policy chose, they lie between two."""

    strict: Floats
    lenient: Floats


class Flags(NamedTuple):
    """`own` is what the exported table has. The others are log-odds above the threshold, as in `Odds`."""

    own: Bools
    strict: Floats
    lenient: Floats
    threshold: float  # in log-odds
    lost: Bools | np.bool_ = np.False_  # the rows that another class would win on new data

    def above(self, shift: float) -> tuple[Bools, Bools]:
        """The strict and the lenient flags at a threshold that is higher by so many log-odds."""
        return (self.strict > shift) & ~self.lost, (self.lenient > shift) & ~self.lost


class Use(NamedTuple):
    """The rows as the table marks them, or as the model would flag them if they were new."""

    answered: Floats
    parts: tuple[Part, Part]
    lenient_parts: tuple[Part, Part] | None = None

    def counts(self, rng: np.random.Generator, growth: float = 1.0, checked: float = 0.0) -> Floats:
        rest = intervals.unanswered_counts(self.parts, rng, growth, checked)
        if self.lenient_parts:
            rest = intervals.either(rest, intervals.unanswered_counts(self.lenient_parts, rng, growth, checked))
        return self.answered + rest


@dataclass(frozen=True)
class Evidence:
    answers: Answers
    copies: Ints
    flags: Flags
    samples: Sequence[Drawn]
    seed: int = 0
    doubts: Floats | None = None  # for each row, the chance that its unread known label is wrong

    def estimate(self) -> Estimate:
        now = self.ranges()
        return replace(now, more_checks=self._more_checks(now))

    def on_new_data(self, shift: float) -> tuple[Interval | None, Interval | None]:
        """Precision and recall at a threshold that is higher by so many log-odds."""
        return self._of_new_data(self._as_new_data(shift), shift)[:2]

    def ranges(self, growth: float = 1.0, checked: float = 0.0) -> Estimate:
        """The estimate without `more_checks`. The arguments look ahead, as in `intervals.unanswered_counts`."""
        in_table, as_new = self._uses
        (_, missed), (wrong, right) = in_table.counts(generator(self.seed, 0, "estimate"), growth, checked)
        of_table = TableEstimate(
            share_in_table(right, wrong) if right[0] + wrong[0] else None,
            share_in_table(right, missed) if self.answers.labels.any() else None,
        )
        return Estimate(
            *self._of_new_data(as_new, 0.0, growth, checked),
            table=of_table,
            unchecked=int(self.copies[self._unanswered & ~self._checks.covered].sum()),
            skipped=int(self._unanswered[self._checks.rows].sum()),
            unconfirmed=int(self.answers.known.sum()),
            slips=self._slips.rate,
        )

    @cached_property
    def _unanswered(self) -> Bools:
        unanswered = np.ones(len(self.copies), dtype=bool)
        unanswered[self.answers.rows] = False
        return unanswered

    @cached_property
    def _odds(self) -> Floats:
        """The strict log-odds, which are the same wherever the threshold is."""
        return self.flags.strict.astype(float) + self.flags.threshold

    @cached_property
    def _slips(self) -> Slips:
        return Slips(self.answers, self._odds[self.answers.rows])

    @cached_property
    def _checks(self) -> Checks:
        return pooled(self.samples, self._unanswered, self._odds, self.copies)

    @cached_property
    def _truth(self) -> Floats:
        """As in `Part`. Of a check that was skipped, it is the model's chance."""
        truth = np.tile(expit(self._odds), (2, 1))
        truth[:, self.answers.rows] = self._slips.truth, self._slips.chances
        return truth[:, self._checks.rows]

    def _parts(self, flags: Bools) -> tuple[Part, Part]:
        unflagged, flagged = (
            intervals.part_of(side, self._unanswered, self._truth, self.copies, self._checks)
            for side in (~flags, flags)
        )
        return unflagged, flagged

    def _answered(self, flags: Bools, rng: np.random.Generator, as_marks: bool = False) -> Floats:
        return self._slips.counts(flags, self.copies[self.answers.rows], DRAWS, rng, as_marks)

    @cached_property
    def _uses(self) -> list[Use]:
        """In the table an answer overrides the model."""
        rng = generator(self.seed, 0, "answers")
        marks, answers = self._answered(self.answers.labels, rng, True), self.answers
        if self.doubts is not None:  # the draws allow for far more, but this many are likely wrong
            wrong = np.bincount(answers.labels, (self.doubts * self.copies)[answers.rows] * answers.known, 2)
            marks[..., 0] += wrong[:, None] * np.array([[-1, 1], [1, -1]])
        return [Use(marks, self._parts(self.flags.own)), self._as_new_data(0)]

    def _as_new_data(self, shift: float) -> Use:
        """Rows that an assistant answered have two flags as well, and they are among the unanswered ones."""
        rng = generator(self.seed, 0, "answers")
        strict, lenient = self.flags.above(shift)
        counts = [self._answered(flags[self.answers.rows], rng) for flags in (strict, lenient)]
        differ = (strict != lenient)[self._unanswered].any()
        return Use(intervals.either(*counts), self._parts(strict), self._parts(lenient) if differ else None)

    def _of_new_data(
        self, use: Use, shift: float, growth: float = 1.0, checked: float = 0.0
    ) -> tuple[Interval | None, Interval | None, Interval]:
        """With draws of its own, so that a cut has the same intervals when it is chosen as when it is judged."""
        rng = generator(self.seed, 0, "estimate")
        (passed, missed), (wrong, right) = use.counts(rng, growth, checked)
        flagged = np.count_nonzero(self.flags.above(shift)[0][self.answers.rows])
        return (
            share_in_source(right, wrong, rng) if flagged >= LEAST_CASES else None,
            share_in_source(right, missed, rng) if self.answers.labels.sum() >= LEAST_CASES else None,
            share_in_source(right + missed, wrong + passed, rng),
        )

    def _more_checks(self, now: Estimate) -> int | None:
        """How many more, if they go like those so far, would narrow each wide range that checks can narrow."""
        left = np.count_nonzero(self.copies[self._unanswered & self._checks.covered])
        if not (left and _wide(now)):
            return None
        if not (narrowable := _wide(now) - _wide(self.ranges(checked=1.0))):
            return None

        def more(growth: float) -> int:
            return int(float(f"{len(self._checks.rows) * (growth - 1):.2g}"))

        def is_enough(growth: float) -> bool:
            return not narrowable & _wide(self.ranges(growth, more(growth) / left))

        growths = [growth for growth in GROWTHS if 0 < more(growth) < left]
        first = bisect_left(growths, True, key=is_enough)
        return more(growths[first]) if first < len(growths) else int(left)


def _wide(estimate: Estimate) -> set[int]:
    """Which of its precisions and recalls are too wide."""
    parts: list[Interval | None] = [
        estimate.precision,
        estimate.recall,
        estimate.table.precision,
        estimate.table.recall,
    ]
    return {place for place, part in enumerate(parts) if part and part.wide}
