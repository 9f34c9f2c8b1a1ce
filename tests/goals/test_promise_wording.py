import pytest

from nbmetaal.core.cuts import CutRule
from nbmetaal.core.estimate import Estimate, Interval
from nbmetaal.goals.cutting import with_promise


@pytest.mark.parametrize(("unanswered", "remedy"), [(5000, "About 2,000 more checks"), (600, "so ask for less")])
def test_no_more_checks_are_advised_than_there_are_rows(unanswered, remedy):
    estimate = Estimate(precision=Interval(0.82, 0.72, 0.9), checks=100)
    assert remedy in with_promise(estimate, CutRule.of(precision=0.8), unanswered).promise
