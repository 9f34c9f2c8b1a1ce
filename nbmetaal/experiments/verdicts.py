"""Intervals from paired runs, and the verdicts that follow from them.

The seed is the unit of repetition: a table's scores are first averaged within each seed, so an
interval speaks for these data sets under new splits, and not for other data sets.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd
from scipy import stats

Verdict = Literal["holds", "does not hold", "inconclusive"]
WORST_FIRST = ("does not hold", "inconclusive", "holds")
MOST_SHOWN = 6  # parts of one claim


class Mean(NamedTuple):
    """A mean over seeds, with Student's 95% interval. One seed gives no interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, per_seed: pd.Series) -> Mean:
        value, half = per_seed.mean(), per_seed.sem() * stats.t.ppf(0.975, len(per_seed) - 1)
        return cls(float(value), float(value - half), float(value + half))

    def above(self, bar: float = 0.0) -> Verdict:
        """Whether the true mean is above the bar."""
        return "holds" if self.low > bar else "does not hold" if self.high <= bar else "inconclusive"

    def within(self, margin: float) -> Verdict:
        """Whether the true mean is nearer to zero than the margin."""
        return all_of([self.above(-margin), Mean(-self.value, -self.high, -self.low).above(-margin)])

    def __str__(self) -> str:
        if pd.isna(self.low):
            return f"{self.value:+.1f} (one seed)".replace("-", "−")
        digits = 1 if self.high - self.low > 0.5 else 2
        return "{:+.{d}f} ({:.{d}f} to {:.{d}f})".format(*self, d=digits).replace("-", "−")


def mean(table: pd.DataFrame, score: str) -> Mean:
    return Mean.of(table.groupby("seed")[score].mean())


def lead(table: pd.DataFrame, score: str, policy: str, rival: str) -> Mean:
    """How far a policy is ahead of a rival, from runs on the same splits. Each needs the same cells."""
    ours, theirs = (table[table["policy"] == name].groupby("seed")[score] for name in (policy, rival))
    if not len(ours) or not ours.size().equals(theirs.size()):
        raise ValueError(f"{policy} and {rival} were not run on the same cells of this table, so they do not pair.")
    return Mean.of(ours.mean() - theirs.mean())


def leads(table: pd.DataFrame, score: str, policy: str, rival: str, by: str) -> dict[str, Mean]:
    """`lead` for each value of the column `by`."""
    parts = table.groupby(by, sort=False)
    return {level_name(by, level): lead(part, score, policy, rival) for level, part in parts}


def with_best(table: pd.DataFrame, score: str, among: Sequence[str], by: str, name: str) -> pd.DataFrame:
    """The table and one more policy, which is the best of `among` for each value of `by`.

    It is chosen on the other half of the seeds, since the best on the same runs would be partly the luckiest.
    """
    chosen, candidates = [], table[table["policy"].isin(among)]
    odd = candidates["seed"] % 2
    for (level, half), runs in candidates.groupby([by, odd], sort=False):
        others = candidates[(candidates[by] == level) & (odd != half)]
        best = (others if len(others) else runs).groupby("policy")[score].mean().idxmax()
        chosen.append(runs[runs["policy"] == best].assign(policy=name))
    return pd.concat([table, *chosen], ignore_index=True)


def level_name(column: str, level: object) -> str:
    return f"1:{level}" if column == "skew" else str(level)


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    """A claim with several parts holds if all do, and fails if one does."""
    return min(verdicts, key=WORST_FIRST.index)


@dataclass(frozen=True)
class Claim:
    """A statement, the figure published for it, ours, the verdict, and how our set-up differs."""

    statement: str
    published: str
    ours: str
    verdict: Verdict
    difference: str


def judge(statement: str, published: str, parts: Mapping[str, Mean], difference: str, bar: float = 0.0) -> Claim:
    """The claim that each of these leads is above the bar."""
    verdicts = [part.above(bar) for part in parts.values()]
    ours = "<br>".join(f"{name}: {part}" if name else str(part) for name, part in parts.items())
    if len(parts) > MOST_SHOWN:
        weakest = min(parts, key=lambda name: (WORST_FIRST.index(parts[name].above(bar)), parts[name].value))
        counts = f"Holds in {verdicts.count('holds')} of {len(parts)}, fails in {verdicts.count('does not hold')}."
        ours = f"{counts}<br>Weakest, {weakest}: {parts[weakest]}"
    return Claim(statement, published, ours, all_of(verdicts), difference)


@dataclass(frozen=True)
class Claims:
    """Claims that show as a table in a notebook, and as Markdown with `str`."""

    claims: Sequence[Claim]

    def __str__(self) -> str:
        columns = {
            "Claim": [claim.statement for claim in self.claims],
            "Published": [claim.published for claim in self.claims],
            "Ours (95% interval)": [claim.ours for claim in self.claims],
            "Verdict": [f"**{claim.verdict}**" for claim in self.claims],
            "Difference in set-up": [claim.difference for claim in self.claims],
        }
        filled = [(name, "---", *cells) for name, cells in columns.items() if any(cells)]
        return "\n".join(f"| {' | '.join(row)} |" for row in zip(*filled, strict=True))

    def __repr__(self) -> str:
        return "\n".join(f"{claim.verdict}: {claim.statement}" for claim in self.claims)

    _repr_markdown_ = __str__
