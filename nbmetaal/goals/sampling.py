"""Drawing check questions with known chances, and working out which rows each answer stands for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from nbmetaal.core.arrays import Bools, Floats, Ints

# Shares of a sample. Flagged rows measure precision. Missed positives thin out from the threshold down,
# but only an even draw can bound those that look like nothing the model has seen.
FLAGGED_SHARE, NEAR_SHARE, EVEN_SHARE = 0.35, 0.25, 0.40
THINNING = 1.5  # the power of its depth in the ranking by which an unflagged row's part of the near share falls
BAND = 0.5  # rows whose log-odds fall in one band of this width count as alike
NEGLIGIBLE = 1e-9


class Drawn(NamedTuple):
    """A sample as far as it is answered. The masks have an entry for each row of today's table."""

    rows: Ints  # those that were answered or skipped
    chances: Floats  # that each had of being drawn and reached
    frame: Bools  # the rows that were in the table
    drawable: Bools  # those of them that were still open


class Checks(NamedTuple):
    """The answers of all samples together."""

    rows: Ints
    weights: Floats  # within a cohort, in proportion to the unanswered rows that each stands for
    cohorts: Ints  # for each row of the table; rows that were there for the same samples share a number
    covered: Bools  # for each row of the table, whether any check speaks for it


def draw_checks(
    scores: Floats,
    threshold: float,
    copies: Ints,
    count: int,
    rng: np.random.Generator,
    cohorts: Ints | None = None,
    checked: Ints | None = None,
) -> tuple[Ints, Floats]:
    """Places of `count` rows in random order, and the probability that each had of being drawn.

    `cohorts` has each row's cohort, and `checked` that of each earlier check. Those short of checks go first.
    """
    order = np.lexsort((rng.random(len(scores)), -scores))
    sizes, flagged = copies[order].astype(float), scores[order] > threshold
    # By rank, not by score, so that the draw does not rest on the model being calibrated.
    depth = np.cumsum(sizes * ~flagged) + max(sizes[flagged].sum(), count)
    parts = [(FLAGGED_SHARE, sizes * flagged), (NEAR_SHARE, sizes * ~flagged / depth**THINNING), (EVEN_SHARE, sizes)]
    shares = np.sum([share * part / part.sum() for share, part in parts if part.any()], axis=0)
    if cohorts is not None and checked is not None:
        shares = _topped_up(shares, cohorts[order], checked, count)
    chances = _capped(shares, count)
    # Evenly spaced through the ranking: every chance is exact, and no stretch of it is passed over.
    ends = np.cumsum(chances)
    places = np.unique(np.searchsorted(ends, rng.random() + np.arange(round(ends[-1]))).clip(max=len(ends) - 1))
    places = rng.permutation(places)
    return order[places], chances[places]


def _topped_up(shares: Floats, cohorts: Ints, checked: Ints, count: int) -> Floats:
    """Scale each cohort's shares to what it lacks of its part of all the checks, old and new."""
    parts = np.bincount(cohorts, shares / shares.sum())
    had = np.bincount(checked, minlength=len(parts))[: len(parts)] * (parts > 0)
    lacking = np.maximum(parts * (count + had.sum()) - had, NEGLIGIBLE)
    return shares * lacking[cohorts] / parts[cohorts]


def _capped(sizes: Floats, count: int) -> Floats:
    """Chances in proportion to the sizes that sum to `count`, with none above one."""
    certain = np.full(len(sizes), count >= len(sizes))
    while not certain.all():
        chances = np.where(certain, 1.0, sizes * (count - certain.sum()) / sizes[~certain].sum())
        if chances.max() <= 1:
            return chances
        certain = chances >= 1
    return np.ones(len(sizes))


def cohorts_of(samples: Sequence[Drawn], size: int) -> Ints:
    """Number the rows so that those which were in the table for the same samples share a number."""
    cohorts = np.zeros(size, dtype=np.intp)
    for sample in samples:
        cohorts = pd.factorize(2 * cohorts + sample.frame)[0]
    return cohorts


def covered_by(samples: Sequence[Drawn], cohorts: Ints) -> Bools:
    """The rows that a sample could have drawn, in the cohorts where it has an answer."""
    covered = np.zeros(len(cohorts), dtype=bool)
    for sample in samples:
        covered |= sample.drawable & np.isin(cohorts, cohorts[sample.rows])
    return covered


def pooled(samples: Sequence[Drawn], unanswered: Bools, odds: Floats, copies: Ints) -> Checks:
    """Add samples up. In each cohort a sample counts as much as it has answers there.

    A check that was drawn with the chance p stands for 1 / p - 1 other rows. Labelling has since taken
    some of those, mostly near the threshold, so it keeps the share that is left among rows with like
    `odds`. Those are log-odds, by a model that has not seen the row.
    """
    cohorts = cohorts_of(samples, len(copies))
    bands = np.floor((odds - np.floor(odds.min())) / BAND).astype(np.intp)
    rows: list[Ints] = [np.empty(0, dtype=np.intp)]
    weights: list[Floats] = [np.empty(0)]
    for sample in samples:
        others = sample.drawable.copy()
        others[sample.rows] = False
        left = np.bincount(bands, others & unanswered) / np.maximum(np.bincount(bands, others), 1)
        answers = np.bincount(cohorts[sample.rows])[cohorts[sample.rows]]
        rows.append(sample.rows)
        weights.append(answers * copies[sample.rows] * (1 / sample.chances - 1) * left[bands[sample.rows]])
    return Checks(np.concatenate(rows), np.concatenate(weights), cohorts, covered_by(samples, cohorts))
