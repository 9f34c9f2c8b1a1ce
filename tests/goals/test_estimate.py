"""The draw of check questions and the intervals, on populations whose truth is known."""

import numpy as np
import pytest
from scipy.stats import beta

from nbmetaal.goals.estimate import Checks, draw_checks, intervals


def from_checks_alone(checks, unflagged, flagged, rng):
    rows = np.array([[0, 0, unflagged], [0, 0, flagged]], dtype=float)
    return intervals(rows, rows, checks, rng)


def test_rows_are_drawn_as_often_as_their_chances_say():
    scores, copies = np.linspace(0, 0.6, 60), np.array([1] * 59 + [30])
    rng, drawn, stated = np.random.default_rng(0), np.zeros(60), np.zeros(60)
    for _ in range(3000):
        places, chances = draw_checks(scores, 0.5, copies, 12, rng)
        assert len(set(places)) == 12
        drawn[places] += 1 / 3000
        stated[places] = chances
    assert stated.min() > 0.05
    assert stated[-1] == 1
    assert drawn == pytest.approx(stated, abs=0.03)


def test_asking_for_more_checks_than_rows_takes_them_all():
    places, chances = draw_checks(np.zeros(5), 0.5, np.ones(5, int), 9, np.random.default_rng(0))
    assert (sorted(places), chances.tolist()) == ([0, 1, 2, 3, 4], [1] * 5)


def test_an_even_sample_gives_jeffreys_interval():
    checks = Checks(np.arange(100) < 7, np.zeros(100, bool), np.full(100, 1000.0))
    precision, _, prevalence = from_checks_alone(checks, 100_000, 0, np.random.default_rng(0))
    assert precision is None
    assert prevalence == pytest.approx((0.07, *beta.ppf([0.025, 0.975], 7.5, 93.5)), abs=0.004)


@pytest.mark.parametrize("hidden_share", [0.0, 0.25, 0.5])
def test_intervals_cover_the_truth_even_when_some_positives_look_like_any_negative(hidden_share):
    rng = np.random.default_rng(0)
    truth = rng.random(20_000) < 0.02
    scores = rng.normal(size=20_000) + 3.5 * (truth & (rng.random(20_000) >= hidden_share))
    flags = scores > 2.6
    actual = truth[flags].mean(), flags[truth].mean(), truth.mean()
    covered = []
    for _ in range(100):
        rows, chances = draw_checks(scores, 2.6, np.ones(20_000, int), 300, rng)
        found = from_checks_alone(Checks(truth[rows], flags[rows], 1 / chances), *np.bincount(flags), rng)
        covered.append([interval.low <= value <= interval.high for interval, value in zip(found, actual, strict=True)])
    assert np.mean(covered, axis=0).min() >= 0.9
