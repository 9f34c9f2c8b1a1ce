"""Audits, estimates and the stop signal, through the session."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import nbmetaal as nm
from tests.support import blobs, drive, open_session, oracle_for, tickets

DATA, TRUTH = blobs(3000, share=0.1)
ORACLE = oracle_for(TRUTH)


def trained(path=None, **settings):
    session = open_session(
        DATA, path, learner=LogisticRegression(), policy=nm.policies.LabelActive(batch=20), **settings
    )
    drive(session, ORACLE, 90)
    return session


def test_there_is_no_estimate_without_check_answers():
    session = trained()
    session.audit(50)
    drive(session, ORACLE, 5)
    estimate = session.estimate()
    assert (estimate.precision, estimate.recall, estimate.prevalence) == (None, None, None)
    assert "Too little evidence" in str(estimate)


def test_check_answers_are_paid_for_and_kept_out_of_training_until_the_next_audit():
    session = trained()
    pending, before = session.ask(), session.fitted().scores
    session.audit(30)
    assert {task.source for task in drive(session, ORACLE, 30)} == {"Audit"}
    assert (session.spent, len(session.labels())) == (3.6, 120)
    assert session.ask().source == pending.source
    assert np.array_equal(session.fitted().scores, before)
    session.audit(5)
    assert not np.array_equal(session.fitted().scores, before)


def test_an_audit_survives_reopening_and_its_result_is_journalled(path):
    session = trained(path)
    session.audit(100)
    drive(session, ORACLE, 40)
    session = nm.Session(DATA, path, learner=LogisticRegression())
    drive(session, ORACLE, 60)
    estimate = session.estimate()
    session.ask()
    assert (estimate.checks, session.history.audits[0].outcome["recall"]) == (100, list(estimate.recall))


def test_the_estimate_holds_on_fresh_data_after_more_labelling():
    fresh_data, fresh_truth = blobs(20_000, share=0.1, seed=1)
    fresh_pool, covered, widths = nm.prepare(fresh_data), [], []
    for seed in range(10):
        session = trained(seed=seed)
        session.audit(100)
        drive(session, ORACLE, 140)
        estimate, fresh = session.estimate(), session.score(fresh_pool, fresh_truth) | {"prevalence": 0.1}
        for name in ("precision", "recall", "prevalence"):
            covered.append(getattr(estimate, name).low <= fresh[name] <= getattr(estimate, name).high)
        widths.append(estimate.precision.high - estimate.precision.low)
    assert np.mean(covered) >= 0.9
    assert np.median(widths) < 0.25


def test_a_model_that_memorised_noise_is_not_called_good():
    noise = np.random.default_rng(0).random(200) < 0.3
    session = open_session(DATA[:200], learner=DecisionTreeClassifier(), labels=dict(enumerate(noise)))
    assert session.score(DATA[:200], noise)["precision"] == 1
    assert session.estimate().precision.value < 0.45
    assert session.estimate().precision.low < 0.3


def test_prevalence_counts_rows_as_passed():
    texts = ["out of office"] * 400 + [f"note number {row}" for row in range(600)]
    session = open_session(texts)
    session.audit(60)
    drive(session, lambda task: task.row < 400, 60)
    prevalence = session.estimate().prevalence
    assert prevalence.value == pytest.approx(0.4)
    assert 0.35 < prevalence.low < prevalence.high < 0.46


def test_an_audit_fits_the_budget_and_can_be_undone():
    session = trained(budget=3)
    pending = session.ask()
    session.audit(100)
    assert len(session.tasks()) == 10
    session.undo()
    assert session.ask() == pending
    drive(session, ORACLE)
    with pytest.raises(ValueError, match="budget"):
        session.audit(1)
    with pytest.raises(ValueError, match="whole number"):
        session.audit(0)


def test_the_stop_signal_tells_a_settled_model_from_one_that_is_changing():
    assert open_session(DATA, learner=LogisticRegression()).stop_signal().stop is None
    session = trained()
    drive(session, ORACLE, 210)
    signal, last = session.stop_signal(), session.labels().tail(60)
    assert (signal.stop, signal.answers, signal.positives) == (True, 60, last["label"].sum())
    assert signal.cost == pytest.approx(1.8)
    drive(session, lambda task: True, 80)
    assert session.stop_signal().stop is False
    assert "keep going" in str(session.stop_signal())


def test_a_slip_is_doubted_and_the_right_answers_are_not():
    texts, truth = tickets(400, 0.2)
    slip = int(np.flatnonzero(truth[:200])[0])
    session = nm.Session(texts, None, labels=dict(enumerate(truth[:200].tolist())) | {slip: False})
    assert list(session.doubts()) == [slip]
