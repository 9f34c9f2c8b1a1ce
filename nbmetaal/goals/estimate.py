"""Honest quality: drawing check questions with known probabilities, and intervals from their answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nbmetaal.arrays import Bools, Floats, Ints

# Shares of an audit. Flagged rows measure precision. Missed positives crowd just under the threshold,
# but only an even draw can bound those that look like nothing the model has seen.
FLAGGED_SHARE, NEAR_SHARE, EVEN_SHARE = 0.24, 0.20, 0.56
LEAST_CHECKS = 20
LEAST_CASES = 5
DRAWS = 4000
LEAST_LEAN, MOST_LEAN = -0.1, 0.4
DISPERSION = 1.5  # refits differ from the model itself, so their counts vary more than a plain sample's


class Interval(NamedTuple):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        value, low, high = (f"{share:.0%}" if self.high >= 0.1 else f"{share:.2%}" for share in self)
        return f"{value} ({low} to {high})"


@dataclass(frozen=True)
class Estimate:
    """The present model on new data from the same source. A part is None while it lacks evidence."""

    precision: Interval | None = None
    recall: Interval | None = None
    prevalence: Interval | None = None
    checks: int = 0

    def __str__(self) -> str:
        if self.prevalence is None:
            return (
                f"Too little evidence for an estimate: it takes at least {LEAST_CHECKS} check answers, "
                f"and there are {self.checks}. Start a quality check with audit(n)."
            )
        lacking = "There is too little evidence yet for {}."
        return " ".join(
            [
                f"Of what the model flags, {self.precision} is right."
                if self.precision
                else lacking.format("precision"),
                f"It finds {self.recall} of the positives." if self.recall else lacking.format("recall"),
                f"Positives are {self.prevalence} of the rows.",
                f"The ranges are 95% intervals from {self.checks} check answers.",
            ]
        )


class Checks(NamedTuple):
    """Check answers: their truth, whether the model flags them, and how many rows each stands for."""

    labels: Bools
    flagged: Bools
    weights: Floats


def draw_checks(
    scores: Floats, threshold: float, copies: Ints, count: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Places of `count` rows in random order, and the probability that each had of being drawn."""
    order = np.lexsort((rng.random(len(scores)), -scores))
    sizes, flagged = copies[order].astype(float), scores[order] > threshold
    # By rank, not by score, so that the draw does not rest on the model being calibrated.
    depth = np.cumsum(sizes * ~flagged) + max(sizes[flagged].sum(), count)
    parts = [(FLAGGED_SHARE, sizes * flagged), (NEAR_SHARE, sizes * ~flagged / depth**1.5), (EVEN_SHARE, sizes)]
    chances = _capped(np.sum([share * part / part.sum() for share, part in parts if part.any()], axis=0), count)
    # Evenly spaced through the ranking: every chance is exact, and no stretch of it is passed over.
    ends = np.cumsum(chances)
    places = np.unique(np.searchsorted(ends, rng.random() + np.arange(round(ends[-1]))).clip(max=len(ends) - 1))
    places = rng.permutation(places)
    return order[places], chances[places]


def _capped(sizes: Floats, count: int) -> Floats:
    """Chances in proportion to the sizes that sum to `count`, with none above one."""
    certain = np.full(len(sizes), count >= len(sizes))
    while not certain.all():
        chances = np.where(certain, 1.0, sizes * (count - certain.sum()) / sizes[~certain].sum())
        if chances.max() <= 1:
            return chances
        certain = chances >= 1
    return np.ones(len(sizes))


def tally(flags: Bools, known: Ints, labels: Bools, copies: Ints) -> Floats:
    """Rows by flag (no, yes) and by answer (negative, positive, none). `labels` are those of the `known` rows."""
    answers = np.full(len(flags), 2)
    answers[known] = labels
    return np.bincount(3 * flags + answers, copies, minlength=6).reshape(2, 3).astype(float)


def intervals(
    unseen: Floats, seen: Floats, checks: Checks, rng: np.random.Generator
) -> tuple[Interval | None, Interval | None, Interval]:
    """Precision, recall and prevalence, by a Bayesian bootstrap. The checks speak for the rows with no answer.

    `seen` tallies the model's own flags, which flatter it on its training rows. `unseen` has refits
    judge those rows, which is too harsh where they were chosen for being hard. The estimate takes
    the harsh view, and the draws lean part of the way to the other.
    """
    lean = LEAST_LEAN + (MOST_LEAN - LEAST_LEAN) * rng.random(DRAWS) ** 2
    expected = np.maximum(unseen[..., None] + lean * (seen - unseen)[..., None], 0)
    expected[:, :2] += 0.5
    # By flag and answer: the plain estimate, then the draws.
    rows = np.concatenate([unseen[..., None], rng.gamma(expected / DISPERSION, DISPERSION)], axis=2)
    sides = (checks.flagged == flag for flag in (False, True))
    rates = np.array([_positive_rate(checks.labels[side], checks.weights[side], rng) for side in sides])
    positives, totals = rows[:, 1] + rates * rows[:, 2], rows.sum(axis=1)
    return (
        _interval(positives[1], totals[1]) if unseen[1, :2].sum() + checks.flagged.sum() >= LEAST_CASES else None,
        _interval(positives[1], positives.sum(0)) if unseen[:, 1].sum() + checks.labels.sum() >= LEAST_CASES else None,
        _interval(positives.sum(axis=0), totals.sum(axis=0)),
    )


def _positive_rate(labels: Bools, weights: Floats, rng: np.random.Generator) -> Floats:
    """The plain weighted rate, then draws of it.

    Half a case of each class joins at the heaviest weight. That is Jeffreys' prior, and it keeps room
    for positives where the checks were thinnest and met none.
    """
    unseen = weights.max(initial=1.0) * rng.gamma(0.5, size=(2, DRAWS))
    drawn = weights * rng.exponential(size=(DRAWS, len(weights)))
    plain = np.average(labels, weights=weights) if len(labels) else 0.5
    return np.array([plain, *((drawn @ labels + unseen[0]) / (drawn.sum(axis=1) + unseen.sum(axis=0)))])


def _interval(part: Floats, whole: Floats) -> Interval:
    shares = part / np.maximum(whole, 1e-12)
    value, (low, high) = float(shares[0]), np.quantile(shares[1:], [0.025, 0.975]).tolist()
    return Interval(value, min(low, value), max(high, value))
