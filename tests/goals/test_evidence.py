"""The draw of check questions and the intervals, on populations whose truth is known."""

from functools import reduce

import numpy as np
import pytest
from scipy.stats import beta

from nbmetaal.core.estimate import Estimate, Interval, TableEstimate
from nbmetaal.goals.evidence import Evidence, Flags
from nbmetaal.goals.sampling import Drawn, draw_checks
from nbmetaal.goals.slips import Answers


class Table:
    """Rows with a truth and a fixed model's margins, of which the first `present` are in the table."""

    def __init__(self, truth, margins, rng):
        self.truth, self.margins, self.rng = truth, margins, rng
        self.answered, self.copies, self.samples = np.zeros(len(truth), bool), np.ones(len(truth), int), []

    def check(self, count, present=None):
        frame = np.arange(len(self.truth)) < (present or len(self.truth))
        rows = np.flatnonzero(drawable := frame & ~self.answered)
        places, chances = draw_checks(self.margins[rows], 0, self.copies[rows], count, self.rng)
        self.samples.append(Drawn(rows[places], chances, frame, drawable))
        self.answered[rows[places]] = True
        return self

    def evidence(self):
        flags, rows = Flags(self.margins > 0, self.margins, self.margins, 0.0), np.flatnonzero(self.answered)
        answers = Answers(rows, self.truth[rows], np.ones(len(rows)), np.zeros(len(rows), bool), np.empty((0, 3), int))
        return Evidence(answers, self.copies, flags, self.samples)

    def estimate(self):
        return self.evidence().estimate()

    def covered(self):
        """Whether the table's precision and recall, and the prevalence, are inside their intervals."""
        found, marked = self.evidence().ranges(), np.where(self.answered, self.truth, self.margins > 0)
        actual = self.truth[marked].mean(), marked[self.truth].mean(), self.truth.mean()
        parts = found.table.precision, found.table.recall, found.prevalence
        return [part.low <= value <= part.high for part, value in zip(parts, actual, strict=True)]


def population(rng, share=0.02, hidden_share=0.0, size=10_000):
    truth = rng.random(size) < share
    return truth, rng.normal(size=size) + 3.5 * (truth & (rng.random(size) >= hidden_share)) - 2.6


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


@pytest.mark.parametrize(("new_rows", "count", "to_new"), [(1000, 60, 60), (1000, 300, 200), (5, 1003, 5)])
def test_new_rows_get_checks_until_they_have_their_part(new_rows, count, to_new):
    cohorts, rng = np.repeat([0, 1], [1000, new_rows]), np.random.default_rng(0)
    scores, copies = np.zeros(len(cohorts)), np.ones(len(cohorts), int)
    draws = [draw_checks(scores, 0.5, copies, count, rng, cohorts, cohorts[:100])[0] for _ in range(30)]
    assert {len(places) for places in draws} == {count}
    assert np.mean([cohorts[places].sum() for places in draws]) == pytest.approx(to_new, rel=0.03)


def test_an_even_sample_gives_jeffreys_interval():
    rows = np.arange(100_000)
    table = Table(rows < 7, np.full(len(rows), -1.0), None)
    table.samples, table.answered = [Drawn(rows[:100], np.full(100, 0.001), rows >= 0, rows >= 0)], rows < 100
    estimate = table.estimate()
    assert estimate.precision is None
    assert estimate.prevalence == pytest.approx((0.07, *beta.ppf([0.025, 0.975], 7.5, 93.5)), abs=0.004)


def test_a_table_that_is_all_answered_is_exact_and_gives_clopper_and_pearsons_interval_for_new_data():
    table = Table(np.arange(200) < 20, np.where(np.arange(200) < 15, 1.0, -1.0), None)
    table.answered[:] = True
    estimate = table.estimate()
    assert estimate.table == TableEstimate(Interval(1, 1, 1), Interval(1, 1, 1))
    assert estimate.recall == pytest.approx((0.75, beta.ppf(0.025, 15, 6), beta.ppf(0.975, 16, 5)), abs=0.01)
    assert estimate.more_checks is None and "larger table" in str(estimate)


@pytest.mark.parametrize("hidden_share", [0.0, 0.25, 0.5])
def test_intervals_cover_the_truth_even_when_some_positives_look_like_any_negative(hidden_share):
    rng = np.random.default_rng(0)
    truth, margins = population(rng, hidden_share=hidden_share)
    assert np.mean([Table(truth, margins, rng).check(300).covered() for _ in range(60)], axis=0).min() >= 0.9


def test_intervals_cover_the_truth_when_the_rows_at_the_threshold_are_labelled_after_the_check():
    rng, covered = np.random.default_rng(0), []
    truth, margins = population(rng, share=0.1)
    for _ in range(60):
        table = Table(truth, margins, rng).check(300)
        table.answered |= np.abs(margins) < 0.9
        covered.append(table.covered())
    assert np.mean(covered, axis=0).min() >= 0.9


def test_intervals_cover_the_truth_when_unlike_rows_have_a_check_of_their_own():
    rng = np.random.default_rng(0)
    old, new = population(rng, size=5000), population(rng, share=0.3, hidden_share=0.7, size=3000)
    truth, margins = map(np.concatenate, zip(old, new, strict=True))
    covered = [Table(truth, margins, rng).check(300, 5000).check(60).covered() for _ in range(60)]
    assert np.mean(covered, axis=0).min() >= 0.9


def test_many_small_samples_are_worth_about_as_much_as_one_large_one():
    rng = np.random.default_rng(0)
    population_, widths = population(rng, share=0.2, hidden_share=0.3), []
    for counts in ([400], [20] * 20):
        tables = [reduce(Table.check, counts, Table(*population_, rng)) for _ in range(60)]
        assert np.mean([table.covered() for table in tables]) >= 0.9
        widths.append(np.mean([np.ptp(table.evidence().ranges().prevalence) for table in tables]))
    assert widths[1] == pytest.approx(widths[0], rel=0.2)


def test_the_checks_that_are_said_to_narrow_a_range_do_so():
    rng, widths = np.random.default_rng(0), []
    for _ in range(9):
        table = Table(*population(rng, hidden_share=0.25), rng).check(200)
        before = table.estimate()
        assert before.table.recall.wide and f"About {before.more_checks:,} more checks" in str(before)
        after = table.check(before.more_checks).estimate().recall
        widths.append(after.high - after.low)
    assert 0.2 < np.median(widths) < 0.33


def test_a_wide_range_is_shown_without_its_figure():
    assert str(Interval(0.7, 0.08, 0.79)) == "between 8% and 79%"
    assert str(Interval(0.0, 0.0, 0.012)) == "between 0% and 1.2%"
    assert str(Interval(0.7, 0.62, 0.79)) == "70% (62% to 79%)"
    assert "70%" not in str(Estimate(recall=Interval(0.7, 0.08, 0.79), prevalence=Interval(0.1, 0.08, 0.12)))
