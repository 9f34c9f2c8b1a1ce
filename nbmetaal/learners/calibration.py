"""From margins to probabilities that hold for the pool, and from those to a threshold."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from nbmetaal.arrays import Bools, Floats

# A weak prior, which carries the first few answers: log-odds at the pool's mean margin, and per standard deviation.
PRIOR = np.array([-3.0, 2.0])
PRIOR_SPREAD = np.array([4.0, 0.5])
LEAST_SLOPE = 0.3
STEP, REACH = 0.05, 12  # thresholds are tried at these steps of log-odds, this far on either side of even


def calibrate(margins: Floats, labels: Bools, pool_margins: Floats) -> tuple[float, float]:
    """The slope and offset that turn a margin into log-odds (Platt scaling).

    `margins` must come from fits that did not see their rows. That these rows were chosen by their
    margins does no harm, since the curve is one of the label given the margin.
    """
    mean, deviation = float(pool_margins.mean()), float(pool_margins.std()) or 1.0
    design = np.column_stack([np.ones(len(margins)), (margins - mean) / deviation])
    line = _fit_line(design, labels, PRIOR, PRIOR_SPREAD)
    if line[1] < LEAST_SLOPE:  # a few unlucky answers must not turn the ranking over
        line = _fit_line(design, labels, np.array([PRIOR[0], LEAST_SLOPE]), np.array([PRIOR_SPREAD[0], 1e-4]))
    slope = float(line[1]) / deviation
    return slope, float(line[0]) - slope * mean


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


def choose_cut(
    log_odds: Floats, positive: Floats, copies: Floats, min_precision: float | None, min_recall: float | None
) -> Cut:
    """The cut with the best expected F1, or the best that keeps a least precision or recall.

    `positive` is each row's label where that is known, and otherwise its probability.
    """
    steps = round(2 * REACH / STEP)
    step = np.clip((REACH - log_odds) / STEP, 0, steps - 1).astype(np.intp)
    flagged = np.bincount(step, copies, steps).cumsum()
    hits = np.bincount(step, copies * positive, steps).cumsum()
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
