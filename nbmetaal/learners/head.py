"""Training one class's head on features that any number of classes can share.

1. Fit once, hardly leaning on the assumed negatives.
2. By that fit, weigh each answer by its chance of being right, and each assumed negative by its chance of being one.
3. Fit again with those weights.

Each fit is calibrated, so that its margins are log-odds in the pool.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nbmetaal.arrays import Bools, Floats, Ints
from nbmetaal.learners.blocks import Features
from nbmetaal.learners.calibration import Calibrated, fit_calibrated, sigmoid
from nbmetaal.learners.logistic import Logistic

# The weights of an assumed negative, where an answer weighs one.
UNVETTED = 0.005  # in the first fit: all 2,000 together weigh as ten answers, in case many are positive
VETTED = 0.5  # in the second, if the first was sure of it
CAUTION = 4  # the power of its chance of being negative: at even odds it keeps a sixteenth of its weight
LEAST_TRUST = 0.15  # of an unlikely answer, which may be the first of its kind and no slip


@dataclass(frozen=True, eq=False)
class Lesson:
    """What a head learns from. Its rows are the answered ones, the assumed negatives, then written examples."""

    rows: Features
    labels: Bools
    copies: Ints  # for each answered row, how many rows of the table it stands for
    volunteered: Bools  # for each answered row, whether the person brought or picked it
    assumed_count: int

    @property
    def answered(self) -> slice:
        return slice(len(self.copies))

    @property
    def assumed(self) -> slice:
        return slice(len(self.copies), len(self.copies) + self.assumed_count)


def fit_head(lesson: Lesson, typical: Features) -> Calibrated:
    """`typical` is a sample of the pool, which the probabilities are to suit."""
    regression, answers = Logistic(lesson.rows, lesson.labels), lesson.labels[lesson.answered]
    weights = np.ones(len(lesson.rows))
    weights[lesson.assumed] = UNVETTED
    first = fit_calibrated(regression, weights, answers, typical)
    weights[lesson.answered] = _weigh_answers(lesson, first)
    weights[lesson.assumed] = _weigh_assumed(lesson, first)
    return fit_calibrated(regression, weights, answers, typical)


def _weigh_answers(lesson: Lesson, first: Calibrated) -> Floats:
    """Unless the answers show many slips, an unlikely one keeps some weight, and a volunteered one keeps all."""
    trust = first.trust if first.noisy else np.where(lesson.volunteered, 1, np.maximum(first.trust, LEAST_TRUST))
    # A repeated row matters more, but it was still judged only once.
    return trust * np.sqrt(lesson.copies)


def _weigh_assumed(lesson: Lesson, first: Calibrated) -> Floats:
    chance_of_negative = 1 - sigmoid(first.line.margins(lesson.rows)[lesson.assumed])
    return VETTED * chance_of_negative**CAUTION
