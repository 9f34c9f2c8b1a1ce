"""From margins to probabilities that hold for the pool, and from those to a threshold."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from nbmetaal.arrays import Bools, Floats
from nbmetaal.learners.features import Features
from nbmetaal.learners.logistic import Line, Logistic

COST = 8.0  # of an answer's loss, against the size of the weights
# Later questions were chosen to go where an answer made the model unsure, so leaving it out in full overstates
# how badly a new row fares.
LEFT_OUT = 0.8
MEAN_LOG_ODDS, MEAN_DOUBT = -3.0, 4.0  # a vague prior, for a row with the pool's mean margin
SLOPE, SLOPE_DOUBT = 1.9, 0.2  # a firm one, for margins with a standard deviation of one
LEAST_SLOPE = 0.05
STEP, REACH = 0.05, 12  # thresholds are tried at these steps of log-odds, this far on either side of even


def sigmoid(log_odds: Floats) -> Floats:
    """Three times as fast as SciPy's on single precision."""
    return 1 / (1 + np.exp(-np.maximum(log_odds, -80)))


def fit_calibrated(regression: Logistic, weights: Floats, labels: Bools, typical: Features) -> tuple[Line, Floats]:
    """A line whose margins are log-odds, and those that it would give the answered rows had it not seen them.

    The answered rows are the regression's first, one for each of `labels`. `typical` is a sample of the pool.
    """
    raw = regression.fit(COST * weights)
    unseen = regression.left_out(COST * weights, len(labels), LEFT_OUT)
    slope, offset = calibrate(unseen, labels, raw.margins(typical))
    return Line(slope * raw.sparse, slope * raw.dense, slope * raw.bias + offset), slope * unseen + offset


def calibrate(margins: Floats, labels: Bools, pool_margins: Floats) -> tuple[float, float]:
    """The slope and offset that turn a margin into log-odds (Platt scaling).

    `margins` must come from fits that did not see their rows. Rows that were asked lie in a narrow
    band, which fixes the offset well but says little of the slope; hence the slope's firm prior.
    """
    mean, deviation = float(pool_margins.mean()), max(float(pool_margins.std()), 0.1)
    design = np.column_stack([np.ones(len(margins)), margins - mean])
    prior = np.array([MEAN_LOG_ODDS, SLOPE / deviation**0.5])
    level, slope = _fit_line(design, labels, prior, np.array([MEAN_DOUBT, SLOPE_DOUBT]))
    if slope < LEAST_SLOPE:  # unlucky answers must not turn the ranking over
        level, slope = _fit_line(design, labels, np.array([MEAN_LOG_ODDS, LEAST_SLOPE]), np.array([MEAN_DOUBT, 1e-4]))
    return float(slope), float(level - slope * mean)


def _fit_line(design: Floats, labels: Bools, prior: Floats, spread: Floats) -> Floats:
    line, firmness = prior.copy(), spread**-2
    for _ in range(50):
        chances = expit(design @ line)
        hessian = (design.T * (chances * (1 - chances))) @ design + np.diag(firmness)
        step = np.linalg.solve(hessian, design.T @ (chances - labels) + firmness * (line - prior))
        largest = np.abs(design @ step).max(initial=0)
        line -= step / max(1, largest / 2)
        if largest < 1e-3:
            break
    return line


class Cut(NamedTuple):
    """A threshold, and what the model expects of it on data like the pool."""

    threshold: float
    f1: float
    precision: float
    recall: float
    prevalence: float


def choose_cut(log_odds: Floats, copies: Floats, min_precision: float | None, min_recall: float | None) -> Cut:
    """The cut with the best expected F1, or the best that keeps a least precision or recall."""
    steps = round(2 * REACH / STEP)
    step = np.clip((REACH - log_odds) / STEP, 0, steps - 1).astype(np.intp)
    rows = np.bincount(step, copies, steps)
    flagged, hits = rows.cumsum(), (rows * expit(REACH - (np.arange(steps) + 0.5) * STEP)).cumsum()
    total = hits[-1] + 1e-9
    f1, precision, recall = 2 * hits / (flagged + total), hits / np.maximum(flagged, 1e-9), hits / total
    merit = f1
    if min_precision is not None:
        merit = np.where(precision >= min_precision, 1 + recall, precision)
    if min_recall is not None:
        merit = np.where(recall >= min_recall - 1e-6, 1 + precision, recall)
    best = np.flatnonzero(merit == merit.max())
    at = best[len(best) // 2]  # the middle of a gap between the classes
    threshold = expit(REACH - (at + 1) * STEP) if at < steps - 1 else 0.0
    return Cut(*map(float, (threshold, f1[at], precision[at], recall[at], total / flagged[-1])))
