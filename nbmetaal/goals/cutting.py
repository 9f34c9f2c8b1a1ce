"""From a model to a decision: the level of its probabilities, and where to cut them.

Checks set only a level, a slope and a threshold. Three numbers cannot learn a check's answers by heart, so the same
checks can still judge the result.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from nbmetaal.core.arrays import Bools, Floats, Ints, log_odds
from nbmetaal.core.cuts import CutRule
from nbmetaal.core.estimate import Estimate, Interval
from nbmetaal.goals.evidence import Evidence
from nbmetaal.goals.intervals import TINY
from nbmetaal.goals.top import threshold_for_top
from nbmetaal.learners.cut import choose_cut

# Priors: how far the log-odds at even chances, and the log of their slope, are off.
LEVEL_DOUBT, SLOPE_DOUBT = 1.0, 0.25
WORTH_MOVING = 0.02  # of expected F1; a smaller gain is within the noise of the checks
DEAREST = 2  # a safer cut is taken unless it flags over so many times more rows than the likeliest one, or fewer
# The numbers of flagged rows that are tried, as multiples of the expected positives.
MULTIPLES = np.concatenate([np.geomspace(0.03, 0.3, 5), np.linspace(0.4, 1.6, 13), np.geomspace(1.8, 60, 12)])
STEPS = 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7


def level_of(odds: Floats, labels: Floats) -> tuple[float, float]:
    """The level and the slope that make these rows' log-odds fit their answers.

    Checks are drawn by the model's scores and by chance alone, so the fit needs no weights.
    """
    doubts = np.array([LEVEL_DOUBT, SLOPE_DOUBT])

    def loss(curve: Floats) -> tuple[float, Floats]:
        scaled = np.exp(curve[1]) * odds
        errors = expit(curve[0] + scaled) - labels
        misfit = (np.logaddexp(0, curve[0] + scaled) - labels * (curve[0] + scaled)).sum()
        gradient = np.array([errors.sum(), errors @ scaled]) + curve / doubts**2
        return misfit + np.square(curve / doubts).sum() / 2, gradient

    level, log_slope = minimize(loss, np.zeros(2), jac=True, method="L-BFGS-B").x
    return float(level), float(np.exp(log_slope))


def threshold_after_checks(same: float, uses: Sequence[Floats], copies: Ints) -> float:
    """The rows that are flagged at `same` stay so, unless another cut is clearly better for each use of the model.

    The checks have measured just those rows. `uses` has the rows' log-odds in the table, and as on new data.
    """

    def f1(odds: Floats, threshold: float) -> float:
        return _expected(odds > log_odds(threshold), copies * expit(odds), copies)[2]

    bests = [choose_cut(odds, copies).f1 / 2 for odds in uses]  # a row adds to F1 if its chance is over half of that
    nearest = float(np.clip(same, min(bests), max(bests)))
    return nearest if all(f1(odds, nearest) > f1(odds, same) + WORTH_MOVING for odds in uses) else same


def _expected(flags: Bools, positives: Floats, copies: Ints) -> tuple[float, float, float]:
    """The precision, recall and F1 of these flags, if each row holds so many `positives`."""
    hits, flagged, total = float(positives[flags].sum()), int(copies[flags].sum()), float(positives.sum()) + TINY
    return hits / flagged if flagged else np.nan, hits / total, 2 * hits / (flagged + total)


@dataclass(frozen=True)
class Cuts:
    """The thresholds that a model could have. `evidence` is there once checks give an estimate."""

    scores: Floats  # of the table's rows, with zero for blank ones and those that another class wins
    odds: Floats  # as on new data
    lost: Bools  # the rows that another class would win there
    copies: Ints
    evidence: Evidence | None  # with flags at even odds

    def threshold(self, rule: CutRule) -> float:
        """For a least precision or recall."""
        points, is_recall = self.points, rule.kind == "recall"
        least = rule.amount

        def widest(column: str) -> float | None:
            """The cut that gives most of the other measure while this one is met."""
            met = points["threshold"][points[column] >= least]
            return None if met.empty else float(met.max() if is_recall else met.min())

        likeliest = widest(rule.kind)
        if likeliest is None:
            likeliest = float(points["threshold"].iloc[-1 if is_recall else int(points[rule.kind].fillna(0).argmax())])
        usual = max(self._flagged(likeliest), 1)
        if self.evidence is None:  # the model's own margin of safety, as far as it is affordable
            by_model = choose_cut(self.odds, self.copies, *((None, least) if is_recall else (least, None))).threshold
            low, high = (threshold_for_top(self.scores, max(int(usual * each), 1)) for each in (DEAREST, 1 / DEAREST))
            return float(np.clip(by_model, low, high))
        shown = widest(f"{rule.kind}_low")
        return shown if shown is not None and 1 / DEAREST <= self._flagged(shown) / usual <= DEAREST else likeliest

    @cached_property
    def points(self) -> pd.DataFrame:
        """The highest threshold first."""
        expected = max(float(self.copies @ expit(self.odds)), 1.0)
        counts = np.unique(np.clip(np.round(expected * MULTIPLES), 1, len(self.scores)).astype(int))
        # Few of the table's own rows are left near the threshold, since those were asked. New rows will be there.
        return self.table([*(threshold_for_top(self.scores, count) for count in counts), *STEPS])

    def table(self, thresholds: list[float]) -> pd.DataFrame:
        """Where the checks cannot say, a figure is the model's own guess and has no interval."""
        chances, lines = self.copies * expit(self.odds), []
        for threshold in sorted(set(thresholds), reverse=True):
            precision, recall, _ = _expected((self.odds > log_odds(threshold)) & ~self.lost, chances, self.copies)
            guesses = threshold if np.isnan(precision) else precision, recall
            judged = self.evidence.on_new_data(float(log_odds(threshold))) if self.evidence else (None, None)
            parts = (part or (guess, np.nan, np.nan) for part, guess in zip(judged, guesses, strict=True))
            lines.append((threshold, self._flagged(threshold), *(number for part in parts for number in part)))
        measures = [f"{measure}{end}" for measure in ("precision", "recall") for end in ("", "_low", "_high")]
        return pd.DataFrame(lines, columns=["threshold", "flagged", *measures])

    def _flagged(self, threshold: float) -> int:
        return int(np.count_nonzero(self.scores > threshold))


def with_promise(estimate: Estimate, rule: CutRule | None, drawable: int) -> Estimate:
    """It says whether the checks show a least precision or recall that was asked for, and if not what would."""
    if not (rule and rule.is_promise):
        return estimate
    part: Interval | None = getattr(estimate, rule.kind)
    wish = f"The threshold aims at {rule} on new data"
    if part and part.low >= rule.amount:
        return replace(estimate, promise=f"{wish}, and the checks show that with 95% confidence.", is_shown=True)
    if part is None:
        remedy = "A quality check would tell."
        if estimate.prevalence:
            remedy = f"Too few answered rows are {'positive' if rule.kind == 'recall' else 'flagged'} to tell."
    elif (more := _checks_to_show(part, rule.amount, estimate.checks)) > drawable:
        remedy = f"It is {part}, so ask for less, or label on for a better model."
    else:
        remedy = f"It is {part}. About {more:,.0f} more checks might show it, or ask for less."
    return replace(estimate, promise=f"{wish}, but that is not shown. {remedy}", is_shown=False)


def _checks_to_show(part: Interval, least: float, checks: int) -> float:
    """Roughly how many more would raise the interval's lower end to `least`."""
    if min(part.value, part.high) <= least:
        return np.inf
    more = max(checks, 20) * (((part.value - part.low) / (part.value - least)) ** 2 - 1)
    return float(f"{max(more, 20):.1g}")
