"""From check answers to 95% intervals, for one class. These are pure functions of arrays.

A count or a rate is held as an array whose first entry is its plain estimate, and whose others are
random draws of what it may really be.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from nbmetaal.core.arrays import Bools, Floats, Ints
from nbmetaal.core.estimate import Interval
from nbmetaal.goals.sampling import Checks

DRAWS = 4000
TAIL = 0.025
EDGE = 0.5  # rows that nobody could answer are all negative in a quarter of the draws, and all positive in as many
NO_DOUBT = 1e-4
TINY = 1e-12  # in place of a divisor of zero


class Part(NamedTuple):
    """Unanswered rows that are all flagged or all unflagged, and the checks that stand for them."""

    rows: int  # those that the checks speak for
    unchecked: int  # those that no check speaks for
    truth: Floats  # the chance that each check's row is a positive: for the plain estimate, and for the draws
    skipped: Bools
    weights: Floats  # these sum to `rows`


def part_of(side: Bools, unanswered: Bools, truth: Floats, copies: Ints, checks: Checks) -> Part:
    """The unanswered rows of one side of the threshold. A cohort's checks stand for that cohort's rows alone."""
    wanted, cohorts = side & unanswered, checks.cohorts
    inside = side[checks.rows] & (checks.weights > 0)
    rows, weights = checks.rows[inside], checks.weights[inside]
    sizes = np.bincount(cohorts, copies * (wanted & checks.covered))
    totals = np.bincount(cohorts[rows], weights, minlength=len(sizes))
    spoken_for = int(sizes[totals > 0].sum())
    weights = weights * sizes[cohorts[rows]] / totals[cohorts[rows]]
    return Part(spoken_for, int(copies[wanted].sum()) - spoken_for, truth[:, inside], unanswered[rows], weights)


def positives_in(part: Part, rng: np.random.Generator, growth: float = 1.0) -> Floats:
    """How many of a part's rows are positive. `growth` looks ahead to that many times the checks."""
    unknown = rng.uniform(-EDGE, 1 + EDGE, DRAWS).clip(0, 1)
    rate = _rate(part, unknown, rng, growth)
    positives = rng.binomial(part.rows, rate[1:]) + rng.binomial(part.unchecked, unknown)
    return np.concatenate([[rate[0] * (part.rows + part.unchecked)], positives])


def _rate(part: Part, unknown: Floats, rng: np.random.Generator, growth: float) -> Floats:
    """The weighted share of positives. With equal weights, its draws give Jeffreys's interval.

    Each class's weighted count is drawn from the gamma distribution of its mean and variance. Half a
    case joins each class, with the weight that a row picked at random would have had as a check.
    The checks that were skipped stand for rows like them, of which the share `unknown` is positive.
    """
    weights, answered, (plain, truth) = part.weights, ~part.skipped, part.truth
    if not weights.sum():
        return np.full(DRAWS + 1, 0.5)
    typical = weights @ weights / weights.sum()

    # An answer in doubt is a yes or a no in each draw, and no fraction of one: there may be no positive at all.
    doubted = answered & (np.abs(truth - 0.5) < 0.5 - NO_DOUBT)
    yeses, sure = rng.random((DRAWS, doubted.sum())) < truth[doubted], answered & ~doubted

    def count(shares: Floats, drawn: Bools | None, extra: float) -> Floats:
        mean, variance = (
            growth * (shares @ each + (0 if drawn is None else drawn @ each[doubted])) for each in (weights, weights**2)
        )
        mean, variance = mean + extra * typical, variance + extra * typical**2
        scale = variance / np.maximum(mean, TINY)
        return rng.gamma(mean / np.maximum(scale, TINY), scale, DRAWS)

    positives = count(sure * truth, yeses, 0.5)
    negatives = count(sure * (1 - truth), ~yeses, 0.5)
    if part.skipped.any():
        hard = count(1.0 * part.skipped, None, 0.0)
        positives, negatives = positives + unknown * hard, negatives + (1 - unknown) * hard
    return np.concatenate([[min(plain @ weights / weights.sum(), 1.0)], _share(positives, negatives)])


def unanswered_counts(
    parts: tuple[Part, Part], rng: np.random.Generator, growth: float = 1.0, checked: float = 0.0
) -> Floats:
    """The unanswered rows by flag (no, yes), by truth (negative, positive) and by draw.

    To look ahead, `growth` multiplies the checks, and `checked` is the share of these rows that they would take.
    """
    counts = []
    for part in parts:
        positives = positives_in(part, rng, growth)
        positives = positives[0] + (positives - positives[0]) * np.sqrt(1 - checked)
        counts.append([np.maximum(part.rows + part.unchecked - positives, 0), positives])
    return np.array(counts)


def either(first: Floats, second: Floats) -> Floats:
    """Counts that may be as in `first` or as in `second`: half the draws each, and their mean as the estimate."""
    counts = np.where(np.arange(DRAWS + 1) % 2, first, second)
    counts[..., 0] = (first[..., 0] + second[..., 0]) / 2
    return counts


def share_in_table(part: Floats, rest: Floats) -> Interval:
    """The interval of `part / (part + rest)` for the table itself."""
    shares = _share(part, rest)
    return _interval(shares[0], shares[1:], shares[1:])


def share_in_source(part: Floats, rest: Floats, rng: np.random.Generator) -> Interval:
    """The same for the source that the table is a sample of. For fixed counts it is Clopper and Pearson's interval."""
    lows = _share(rng.gamma(part[1:]), rng.gamma(rest[1:] + 1))
    highs = _share(rng.gamma(part[1:] + 1), rng.gamma(rest[1:]))
    return _interval(_share(part, rest)[0], lows, highs)


def _share(part: Floats, rest: Floats) -> Floats:
    return part / np.maximum(part + rest, TINY)


def _interval(value: float, lows: Floats, highs: Floats) -> Interval:
    low, high = float(np.quantile(lows, TAIL)), float(np.quantile(highs, 1 - TAIL))
    return Interval(float(value), min(low, float(value)), max(high, float(value)))
