import pandas as pd
import pytest

from nbmetaal.experiments.verdicts import Claims, Mean, judge, lead, leads, with_best


def runs(**scores):
    rows = [(seed, name, score) for name, values in scores.items() for seed, score in enumerate(values)]
    return pd.DataFrame(rows, columns=["seed", "policy", "score"])


def test_a_lead_is_paired_by_seed():
    # The differences are 1, 2 and 3: a standard error of 0.577, and t = 4.303 with two degrees of freedom.
    found = lead(runs(a=[11, 52, 93], b=[10, 50, 90]), "score", "a", "b")
    assert found == pytest.approx((2, -0.484, 4.484), abs=1e-3)


def test_more_cells_for_each_seed_do_not_count_as_more_seeds():
    once = runs(a=[11, 52, 93], b=[10, 50, 90])
    twice = pd.concat([once.assign(skew=1), once.assign(skew=9)])
    expected = lead(once, "score", "a", "b")
    assert lead(twice, "score", "a", "b") == expected
    assert leads(twice, "score", "a", "b", by="skew") == {"1:1": expected, "1:9": expected}


@pytest.mark.parametrize("table", [runs(a=[1, 2, 3], b=[1, 2]), runs(c=[1, 2])])
def test_unpaired_runs_are_refused(table):
    with pytest.raises(ValueError, match="do not pair"):
        lead(table, "score", "a", "b")


@pytest.mark.parametrize(
    ("a", "verdict"),
    [
        ([5, 6, 5], "holds"),
        ([-5, -6, -5], "does not hold"),
        ([0, 0, 0], "does not hold"),
        ([9, -1, 2], "inconclusive"),
        ([9], "inconclusive"),
    ],
)
def test_the_verdict_follows_the_interval(a, verdict):
    assert lead(runs(a=a, b=[0] * len(a)), "score", "a", "b").above() == verdict


def test_a_claim_is_as_weak_as_its_weakest_part():
    ahead, level, behind = Mean(2, 1, 3), Mean(0, -0.9, 0.9), Mean(-2, -3, -1)
    assert judge("", "", {"x": ahead, "y": level}, "").verdict == "inconclusive"
    assert judge("", "", {"x": ahead, "y": level}, "", bar=-1).verdict == "holds"
    failed = judge("It wins", "Always", {"x": level, "y": behind}, "None")
    assert str(Claims([failed])).splitlines()[-1] == (
        "| It wins | Always | x: +0.0 (−0.9 to 0.9)<br>y: −2.0 (−3.0 to −1.0) | **does not hold** | None |"
    )


def test_alike_needs_the_whole_interval_inside_the_margin():
    found = [mean.within(2) for mean in (Mean(0, -1, 1), Mean(1.5, 0.5, 2.5), Mean(3, 2.5, 3.5), Mean(-3, -4, -2.5))]
    assert found == ["holds", "inconclusive", "does not hold", "does not hold"]


def test_the_best_policy_is_not_chosen_on_the_run_that_scores_it():
    table = with_best(runs(a=[9, 1, 1], b=[2, 2, 2]).assign(data="x"), "score", ["a", "b"], "data", "best")
    assert table.query("policy == 'best'").sort_values("seed")["score"].tolist() == [2, 1, 2]


def test_one_seed_gives_no_interval():
    table = runs(a=[11, 52, 93], b=[10, 50, 90]).assign(seed=0)
    assert str(lead(table, "score", "a", "b")) == "+2.0 (one seed)"
