"""Audits, estimates and the stop signal, through the session."""

from functools import partial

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


def test_check_answers_are_paid_for_and_kept_out_of_training():
    session = trained()
    pending, before = session.ask(), session.fitted().scores
    session.audit(30)
    assert {task.source for task in drive(session, ORACLE, 30)} == {"Audit"}
    assert (session.spent, len(session.labels())) == (3.6, 117)  # three of the questions were second readings
    assert session.ask().source == pending.source
    assert np.array_equal(session.fitted().scores, before)
    session.audit(5)
    assert np.array_equal(session.fitted().scores, before)


def checked(path=None, count=100, **settings):
    session = trained(path, **settings)
    session.audit(count)
    drive(session, ORACLE, count)
    return session


def inside(value, interval):
    return interval.low <= value <= interval.high


def test_starting_a_check_changes_neither_the_estimate_nor_the_advice_and_its_answers_add_up():
    session = checked()
    before = session.estimate(), session.stop_signal()
    session.audit(10)
    assert (session.estimate(), session.stop_signal()) == before
    drive(session, ORACLE, 10)
    assert (session.estimate().checks, session.stop_signal()) == (110, before[1])


def test_a_check_row_that_is_skipped_or_cleared_and_labelled_later_counts(path):
    session = trained(path)
    before = session.fitted().scores
    session.audit(30)
    skipped, cleared = drive(session, lambda task: nm.SKIP, 1)[0].row, drive(session, ORACLE, 29)[0].row
    session.amend(cleared, None)
    assert session.estimate().checks == 28
    session.audit(5)
    for row in (skipped, cleared):
        session.amend(row, TRUTH[row])
    session = nm.Session(DATA, path, learner=LogisticRegression())
    assert session.estimate().checks == 30
    assert np.array_equal(session.fitted().scores, before)


def test_a_row_of_a_check_that_was_given_up_is_a_row_like_any_other():
    session = trained()
    session.audit(30)
    row = session.ask().row
    session.audit(1)
    session.amend(row, TRUTH[row])
    assert (session.estimate().checks, len(session.history.trainable())) == (0, 91)


def test_appended_rows_withhold_the_estimate_until_they_have_checks_of_their_own(tmp_path):
    more, _ = blobs(1500, share=0.5, seed=1)
    data, truth, covered = np.vstack([DATA, more]), np.concatenate([TRUTH, np.arange(1500) % 3 == 0]), []
    for seed in range(10):
        (path := tmp_path / f"{seed}.nbmetaal").write_bytes(checked(None, 200, seed=seed).to_bytes())
        with nm.Session(data, path, learner=LogisticRegression()) as session:
            estimate = session.estimate()
            assert (estimate.precision, estimate.prevalence, estimate.table.precision) == (None, None, None)
            assert estimate.unchecked == 1500 and "do not cover 1,500 rows" in str(estimate)
            assert session.stop_signal().stop is None
            session.audit(100)
            assert min(task.row for task in drive(session, oracle_for(truth), 100)) >= 3000
            estimate, flags = session.estimate(), session.model().predict(data)
        assert (estimate.checks, estimate.unchecked) == (300, 0)
        covered.append((inside(truth[flags].mean(), estimate.precision), inside(truth.mean(), estimate.prevalence)))
    assert np.sum(covered, axis=0).min() >= 8  # a 95% interval misses three times in ten with a chance of 1%


def test_a_few_appended_rows_widen_the_ranges_and_are_named(path):
    before = checked(path).estimate()
    after = nm.Session(np.vstack([DATA, DATA[:25] + 9]), path, learner=LogisticRegression()).estimate()
    assert after.unchecked == 25 and "do not cover 25" in str(after)
    assert after.table.precision.low < before.table.precision.low


def test_checks_do_not_speak_for_rows_that_were_skipped_before_them():
    session = trained()
    drive(session, lambda task: nm.SKIP, 7)
    session.audit(50)
    drive(session, ORACLE, 50)
    assert session.estimate().unchecked == 7


def test_checks_speak_only_for_the_target_that_they_were_answered_for(path):
    before = checked(path, target="far out").estimate()
    reopen = partial(nm.Session, DATA, path, learner=LogisticRegression(), allow_change="target")
    estimate = reopen(target="another thing").estimate()
    assert (estimate.prevalence, estimate.checks, estimate.outdated) == (None, 0, 90)  # 10 rows came twice
    assert "leaves out 90 check answers" in str(estimate)
    assert reopen(target="Far  out").estimate() == before


def test_a_check_that_the_budget_cannot_bring_to_a_result_is_refused():
    session = trained(budget=3)
    with pytest.raises(ValueError, match=r"takes 20 more check answers, which cost 0\.6.*only 10"):
        session.audit(100)
    assert not session.history.audits
    session = checked(budget=5.73)
    session.audit(100)
    assert len(session.tasks()) == 1


def test_an_audit_survives_reopening_and_its_result_is_journalled(path):
    session = trained(path)
    session.audit(100)
    drive(session, ORACLE, 40)
    session = nm.Session(DATA, path, learner=LogisticRegression())
    drive(session, ORACLE, 60)
    estimate = session.estimate()
    session.ask()
    assert (estimate.checks, session.history.audits[0].outcome["recall"]) == (100, list(estimate.recall))


def test_the_estimate_holds_on_fresh_data_and_on_the_export_after_more_labelling():
    fresh_data, fresh_truth = blobs(20_000, share=0.1, seed=100)
    fresh_pool, covered, covered_in_table, widths = nm.prepare(fresh_data), [], [], []
    for seed in range(10):
        data, truth = blobs(3000, share=0.1, seed=seed)  # an interval for new data allows for the luck of the table
        session = open_session(data, learner=LogisticRegression(), policy=nm.policies.LabelActive(batch=20), seed=seed)
        drive(session, oracle_for(truth), 90)
        session.audit(100)
        drive(session, oracle_for(truth), 140)
        estimate, fresh = session.estimate(), session.score(fresh_pool, fresh_truth) | {"prevalence": 0.1}
        covered += [inside(fresh[name], getattr(estimate, name)) for name in ("precision", "recall", "prevalence")]
        widths.append(estimate.precision.high - estimate.precision.low)
        table = session.table()
        marked = table["label"].fillna(table["prediction"]).to_numpy(bool)
        covered_in_table += [
            inside(truth[marked].mean(), estimate.table.precision),
            inside(marked[truth].mean(), estimate.table.recall),
        ]
    assert "In your table" in str(estimate) and "On new data" in str(estimate)
    assert np.mean(covered_in_table) >= 0.9
    assert np.mean(covered) >= 0.9
    assert np.median(widths) < 0.25


def test_a_model_that_memorised_noise_is_not_called_good():
    noise = np.random.default_rng(0).random(200) < 0.3
    session = open_session(DATA[:200], learner=DecisionTreeClassifier(), labels=dict(enumerate(noise)))
    assert session.score(DATA[:200], noise)["precision"] == 1
    assert session.estimate().precision.high < 0.55


def test_prevalence_counts_rows_as_passed():
    texts = ["out of office"] * 400 + [f"note number {row}" for row in range(600)]
    session = open_session(texts)
    session.audit(60)
    drive(session, lambda task: task.row < 400, 60)
    prevalence = session.estimate().prevalence
    assert prevalence.value == pytest.approx(0.4)
    assert 0.35 < prevalence.low < prevalence.high < 0.46


def test_an_audit_fits_the_budget_and_can_be_undone():
    session = trained(budget=3.6)
    pending = session.ask()
    session.audit(100)
    assert len(session.tasks()) == 27  # and three second readings after those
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


def test_check_answers_are_never_doubted():
    session = trained()
    session.audit(30)
    wrong = {task.row for task in drive(session, lambda task: not ORACLE(task), 30)}
    assert session.doubts() and not wrong & set(session.doubts())


def test_a_table_without_positives_is_said_to_have_none():
    texts, truth = tickets(400, 0.0)
    session = nm.Session(texts, None, target="fraud", prices=nm.Prices(generate=None))
    asked = drive(session, oracle_for(truth), 60)
    assert "may hold no positives" not in asked[20].reason
    assert "may hold no positives" in asked[-1].reason and "may hold no positives" in str(session.stop_signal())
    session.amend(session.ask().row, True)
    assert "may hold no positives" not in str(session.stop_signal())
