"""Awkward pools and people, under the default policy and learner."""

import sys

import numpy as np
import pytest

import nbmetaal as nm
from nbmetaal.experiments import Crowd
from tests.support import TARGET, drive, oracle_for, tickets


def f1_after(texts, truth, oracle=None, target=TARGET, budget=4):
    session = nm.Session(texts, None, target=target, budget=budget)
    session.run(oracle or oracle_for(truth), progress=False)
    assert session.ask() is None
    return session.score(texts, truth)["f1"]


def test_a_pool_with_no_positives_finishes_and_flags_next_to_nothing():
    texts, truth = tickets(600, share=0)
    session = nm.Session(texts, None, target=TARGET, budget=4)
    session.run(oracle_for(truth), progress=False)
    assert 3.9 < session.spent <= 4
    assert session.table()["prediction"].fillna(False).mean() < 0.01


def test_a_pool_with_95_percent_positives():
    texts, truth = tickets(600, share=0.95)
    assert f1_after(texts, truth) > 0.97


@pytest.mark.parametrize("boilerplate_is_positive", [False, True])
def test_a_pool_that_is_40_percent_one_row(boilerplate_is_positive):
    texts, truth = tickets(600, share=0.05)
    texts, truth = texts + ["This message was sent automatically"] * 400, [*truth, *[boilerplate_is_positive] * 400]
    assert f1_after(texts, truth) > 0.9


def test_a_misleading_target_is_given_up():
    texts, truth = tickets(1500, share=0.02)
    session = nm.Session(texts, None, target="a late delivery to the wrong address", budget=5)
    asked = drive(session, oracle_for(truth))
    assert sum(task.source == "Search-Target" for task in asked) <= 30
    assert session.score(texts, truth)["f1"] > 0.8


@pytest.mark.parametrize(
    ("positive", "negative", "space"),
    [
        (["被盗", "诈骗", "盗刷"], ["快递", "发票", "密码", "退款", "地址"], ""),
        (["سرقة", "احتيال", "اختراق"], ["فاتورة", "توصيل", "عنوان", "استرداد", "حجم"], " "),
        (["😡", "🚨", "👮"], ["📦", "🙂", "🧾", "🔑", "🏠"], ""),
    ],
    ids=["Chinese", "Arabic", "emoji"],
)
def test_the_default_learner_learns_in_any_script(positive, negative, space):
    rng = np.random.default_rng(0)
    truth = rng.random(500) < 0.1
    texts = [space.join([rng.choice(positive if yes else negative), *rng.choice(negative, 4)]) for yes in truth]
    assert f1_after(texts, truth, Crowd(truth), target=None) > 0.9


def test_quality_falls_gradually_with_an_oracle_that_errs():
    texts, truth = tickets(1500, share=0.1)
    f1 = [f1_after(texts, truth, Crowd(truth, error_rate=rate), budget=9) for rate in (0, 0.1)]
    assert f1[0] > 0.95
    assert f1[1] > 0.75


def test_tied_scores_and_a_batch_larger_than_what_is_left_ask_no_row_twice():
    texts = [f"the same words {'!' * row}" for row in range(30)]
    session = nm.Session(texts, None, policy=nm.policies.LabelActive(batch=20), labels={0: True, 1: False})
    assert sorted(task.row for task in drive(session, lambda task: False)) == list(range(2, 30))


@pytest.mark.parametrize("terminal", [True, False])
def test_a_large_pool_shows_a_progress_bar_while_it_opens_but_not_in_a_log(capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    nm.prepare([f"row {row}" for row in range(200_000)])
    assert ("Reading rows" in capsys.readouterr().err) == terminal
