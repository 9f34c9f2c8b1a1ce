import pytest

from nbmetaal.core.cuts import CutRule
from nbmetaal.core.estimate import Estimate, Interval
from nbmetaal.goals.cutting import with_promise


@pytest.mark.parametrize(("unanswered", "remedy"), [(5000, "About 2,000 more checks"), (600, "so ask for less")])
def test_no_more_checks_are_advised_than_there_are_rows(unanswered, remedy):
    estimate = Estimate(precision=Interval(0.82, 0.72, 0.9), checks=100)
    assert remedy in with_promise(estimate, CutRule.of(precision=0.8), unanswered).promise


@pytest.mark.parametrize(("measure", "lacking"), [("precision", "flagged"), ("recall", "positive")])
def test_a_check_is_advised_only_while_there_has_been_none(measure, lacking):
    rule, checked = CutRule.of(**{measure: 0.8}), Estimate(prevalence=Interval(0.01, 0.0, 0.04), checks=100)
    assert "A quality check would tell" in with_promise(Estimate(), rule, 5000).promise
    assert f"Too few answered rows are {lacking}" in with_promise(checked, rule, 5000).promise
