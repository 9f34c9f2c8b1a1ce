"""What `estimate()` returns, and how it reads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from nbmetaal.core.classes import listed
from nbmetaal.core.folding import counted

Result = TypeVar("Result")
LEAST_CHECKS = 20
MANY_SKIPS = 0.05  # as a share of the check answers; past it, the skipped rows are what makes a range wide
WIDEST = 0.3  # a range that spans more than this, or than the factor below, is too wide to sum up in one figure
WIDEST_FACTOR = 5


class Interval(NamedTuple):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float

    @property
    def wide(self) -> bool:
        """Whether `value` would mislead, so that only the range should be shown."""
        return self.high - self.low > WIDEST or self.high > WIDEST_FACTOR * self.low

    def __str__(self) -> str:
        value, low, high = (_percent(share, 0 if self.high >= 0.1 else 1 if self.high >= 0.01 else 2) for share in self)
        if low == high:
            return value
        return f"between {low} and {high}" if self.wide else f"{value} ({low} to {high})"


def _percent(share: float, digits: int) -> str:
    return f"{share:.{digits}%}" if share else "0%"


@dataclass(frozen=True)
class TableEstimate:
    """The exported table, in which a row is marked by its answer if it has one, and otherwise by the model."""

    precision: Interval | None = None
    recall: Interval | None = None


@dataclass(frozen=True)
class Estimate:
    """The present model on new data from the same source, and in `table` the exported table.

    A part is None while it lacks evidence.
    """

    precision: Interval | None = None
    recall: Interval | None = None
    prevalence: Interval | None = None
    checks: int = 0  # the check answers that count
    table: TableEstimate = field(default_factory=TableEstimate)
    unchecked: int = 0  # rows that no check speaks for, since they were added later or skipped before
    outdated: int = 0  # check answers that were given for another target, other columns or another table
    more_checks: int | None = None  # about how many more would narrow the wide ranges, if any number would
    skipped: int = 0  # check questions, each of which stands for rows that are unknown
    unconfirmed: int = 0  # labels that were passed in, and that nobody has read since
    slips: float = 0.0  # the share of answers that seem to be slips, by the rows that were read twice
    promise: str = ""  # whether a least precision or recall that was asked for is shown
    is_shown: bool | None = None  # None if none was asked for
    owed: int = 0  # while there are no figures, the check questions that are still open

    def numbers(self) -> dict[str, Any]:
        """As the journal keeps it."""
        return vars(self) | {"table": vars(self.table)}

    def __str__(self) -> str:
        if self.prevalence is None:
            return self.note
        lines = [self._of_table(), self._of_new_data(), f"Positives are {self.prevalence} of all rows."]
        return "\n".join([*lines, self.note])

    @property
    def note(self) -> str:
        """All that there is to say besides the figures: what they rest on, or why there are none."""
        if self.prevalence is None:
            return f"{self.promise} {self._why_withheld()}".strip()
        basis = counted(self.checks, "check answer") if self.checks else "the labels"
        sentences = [*filter(None, [self.promise]), f"The ranges are 95% intervals from {basis}.", *self.allowances]
        if self.unchecked:
            rows = f"{counted(self.unchecked, 'row')}, skipped before them or added since"
            sentences.append(f"The checks do not cover {rows}, so the ranges allow for either answer there.")
        if self.skipped > self.checks * MANY_SKIPS:
            return " ".join(sentences)
        if self.more_checks:
            sentences.append(f"About {self.more_checks:,} more checks would narrow the wide ranges.")
        elif any(part and part.wide for part in (self.precision, self.recall)):
            sentences.append("More checks would not narrow the ranges for new data much: that takes a larger table.")
        return " ".join(sentences)

    @property
    def allowances(self) -> list[str]:
        """What the ranges allow for, besides the luck of the draw."""
        sentences = []
        if self.slips:
            sentences.append(f"They allow for slips, which seem to be {_percent(self.slips, 1)} of the answers.")
        if self.skipped:
            sentences.append(
                f"They allow for either answer to {counted(self.skipped, 'skipped check question')} and to the rows "
                "like those. Label the skipped rows to narrow them."
            )
        if self.unconfirmed:
            sentences.append(
                f"Nobody has checked {counted(self.unconfirmed, 'known label')}, so the ranges allow for the "
                "model being right where it doubts one. The goal CleanLabels asks those again."
            )
        return sentences

    def _of_table(self) -> str:
        right, found = self.table.precision, self.table.recall
        clauses = [
            f"{right} of the rows marked yes are right" if right else "no row is marked yes",
            *([f"{found} of the positives are marked"] if found else []),
        ]
        return f"In your table, with your answers and the model's for the rest: {', and '.join(clauses)}."

    def _of_new_data(self) -> str:
        right, found = self.precision, self.recall
        clauses = [
            *([f"{right} of the rows that it flags are right"] if right else []),
            *([f"it finds {found} of the positives"] if found else []),
        ]
        return f"On new data, with the model alone: {', and '.join(clauses) or 'too few positives are known to say'}."

    def _why_withheld(self) -> str:
        if self.unchecked:
            reason = (
                f"No estimate yet for this table: the checks so far do not cover {counted(self.unchecked, 'row')} "
                "that came later. The next check goes to the new rows first."
            )
        else:
            reason = (
                f"Too little evidence for an estimate: it takes at least {LEAST_CHECKS} check answers, "
                f"and there {'is' if self.checks == 1 else 'are'} {self.checks}."
            )
        if self.outdated:
            reason += (
                f" The estimate leaves out {counted(self.outdated, 'check answer')} from before "
                "the target, the columns or the table changed."
            )
        if self.owed:
            return f"{reason} Answer the {counted(self.owed, 'open check question')}, since they count in order."
        if self.skipped and not self.unchecked:
            skipped = counted(self.skipped, "skipped check question")
            return f"{reason} Label the {skipped}, or start another check with audit(n)."
        return f"{reason} Start a quality check with audit(n)."


class ByClass(Mapping[str, Result], Generic[Result]):
    """A result for each class, by its name."""

    def __init__(self, each: Mapping[str, Result]) -> None:
        self._each = dict(each)

    def __getitem__(self, name: str) -> Result:
        if name not in self._each:
            raise KeyError(f"There is no class {name!r}. The names are {listed(self._each)}.")
        return self._each[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._each)

    def __len__(self) -> int:
        return len(self._each)

    def __repr__(self) -> str:
        return str(self)


class Estimates(ByClass[Estimate]):
    """Each class's estimate. `precision`, `recall` and `table` are means over the classes that have one.

    A mean's bounds are the means of the bounds, since one sample can err the same way for every class.
    """

    def __init__(self, each: Mapping[str, Estimate]) -> None:
        super().__init__(each)
        self.precision, self.recall = (_mean([getattr(one, part) for one in each.values()]) for part in _PARTS)
        self.table = TableEstimate(*(_mean([getattr(one.table, part) for one in each.values()]) for part in _PARTS))
        self.checks = max(one.checks for one in each.values())

    def numbers(self) -> dict[str, Any]:
        """As the journal keeps it."""
        mean = Estimate(self.precision, self.recall, None, self.checks, self.table)
        return mean.numbers() | {"classes": {name: one.numbers() for name, one in self.items()}}

    @property
    def is_shown(self) -> bool | None:
        """Whether every least precision or recall is. None if none was asked for."""
        asked = [one.is_shown for one in self.values() if one.is_shown is not None]
        return all(asked) if asked else None

    @property
    def note(self) -> str:
        """What the figures rest on, or why there are none."""
        withheld = [name for name, one in self.items() if one.prevalence is None]
        if len(withheld) == len(self):
            return str(self[withheld[0]])
        notes = [f"The ranges are 95% intervals from {self.checks:,} check answers."]
        notes += max(self.values(), key=lambda one: (one.slips, one.prevalence is not None)).allowances
        notes += [f"{name}: {one.promise}" for name, one in self.items() if one.promise and name not in withheld]
        if more := max(one.more_checks or 0 for one in self.values()):
            notes.append(f"About {more:,} more checks would narrow the wide ranges.")
        if withheld:
            notes.append(f"For {listed(withheld)}: {self[withheld[0]]}")
        return " ".join(notes)

    def __str__(self) -> str:
        lines = [f"{name}: {_line(one)}" for name, one in self.items() if one.prevalence is not None]
        mean = [f"The mean of the classes that have a figure: {_line(self)}"] if lines else []
        return "\n".join([*lines, *mean, self.note])


_PARTS = "precision", "recall"


def _mean(intervals: list[Interval | None]) -> Interval | None:
    known = [interval for interval in intervals if interval]
    return Interval(*np.mean(known, axis=0).tolist()) if known else None


def _line(estimate: Estimate | Estimates) -> str:
    table, new = (
        ", ".join(f"{part} {getattr(of, part) or 'not known yet'}" for part in _PARTS)
        for of in (estimate.table, estimate)
    )
    return f"in your table, {table}; on new data, {new}."
