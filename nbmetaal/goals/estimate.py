"""What `estimate()` returns, and how it reads."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nbmetaal.folding import counted

LEAST_CHECKS = 20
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

    def numbers(self) -> dict[str, Any]:
        """As the journal keeps it."""
        return vars(self) | {"table": vars(self.table)}

    def __str__(self) -> str:
        if self.prevalence is None:
            return self._why_withheld()
        lines = [self._of_table(), self._of_new_data(), f"Positives are {self.prevalence} of all rows."]
        return "\n".join([*lines, self.note])

    @property
    def note(self) -> str:
        """All that there is to say besides the figures: what they rest on, or why there are none."""
        if self.prevalence is None:
            return self._why_withheld()
        basis = counted(self.checks, "check answer") if self.checks else "your answers"
        sentences = [f"The ranges are 95% intervals from {basis}."]
        if self.unchecked:
            rows = counted(self.unchecked, "skipped or new row")
            sentences.append(f"The checks do not cover {rows}, so the ranges allow for either answer there.")
        if self.more_checks:
            sentences.append(f"About {self.more_checks:,} more checks would narrow the wide ranges.")
        elif any(part and part.wide for part in (self.precision, self.recall)):
            sentences.append("More checks would not narrow the ranges for new data much: that takes a larger table.")
        return " ".join(sentences)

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
        return f"{reason} Start a quality check with audit(n)."
