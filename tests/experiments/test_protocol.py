import numpy as np
import pandas as pd
import pytest

import nbmetaal as nm
from nbmetaal.experiments import Crowd, f1_auc, load_nads, nads_problem


def task(kind, row=None, text=None, ticket="r0-0"):
    return nm.Task(kind, row, text, 0.03, "test", "", ticket)


def test_the_crowd_hands_in_each_written_example_once_and_skips_what_it_lacks():
    crowd = Crowd([True], ["one", "two"], {"good film": "bad film"})
    answers = [crowd(task("generate", ticket=ticket)) for ticket in "aabc"]
    assert (answers[0], set(answers[1:3]), answers[3]) == (answers[1], {"one", "two"}, nm.SKIP)
    assert [crowd(task("negate", text=text)) for text in ("good film", "other")] == ["bad film", nm.SKIP]


def test_the_crowd_errs_at_its_rate_and_on_the_same_rows_each_time():
    crowd = Crowd(np.zeros(5000), error_rate=0.1)
    first, second = ([crowd(task("label", row)) for row in range(5000)] for _ in range(2))
    assert first == second
    assert np.mean(first) == pytest.approx(0.1, abs=0.015)


def test_f1_auc_starts_at_the_origin_and_holds_the_last_value_to_the_budget():
    curve = pd.DataFrame({"spent": [2, 6], "f1": [0.5, 0.7]})
    assert f1_auc(curve, 10) == pytest.approx(100 * (0.5 + 2.4 + 2.8) / 10)


def test_the_real_headlines(real_data):
    nads = load_nads()
    assert 400_000 < len(nads) == nads["title"].nunique() < 423_000


@pytest.mark.parametrize("options", [{}, {"grouped": True}, {"real": False}], ids=str)
def test_a_problem_has_its_skew_and_nothing_leaks_into_its_test_set(options, real_data):
    problem = nads_problem("health", 49, seed=0, **options)
    assert np.bincount(problem.test_truth).tolist() == [4900, 100]
    assert (~problem.truth).sum() == 49 * problem.truth.sum() > 250_000
    assert not set(problem.test.inputs) & {*problem.pool.inputs, *problem.written}
    shared_stories = set(problem.test.table["story"]) & set(problem.pool.table["story"])
    assert bool(shared_stories) != ("grouped" in options)
