"""Estimates and advice for a person who slips and skips."""

from collections import Counter

import numpy as np
import pytest
from scipy.special import expit, logit

import nbmetaal as nm
from nbmetaal.goals.cutting import threshold_after_checks
from nbmetaal.learners.cut import choose_cut
from tests.support import CLASSES, TARGET, blobs, drive, oracle_for, sorted_tickets, sorter_for, tickets

LABELS_ONLY = nm.Prices(generate=None, negate=None)
TEXTS, TRUTH = tickets(3000, 0.05)
POOL = nm.prepare(TEXTS)


def trained(**settings):
    session = nm.Session(POOL, None, target=TARGET, prices=LABELS_ONLY, **settings)
    drive(session, oracle_for(TRUTH), 60)
    return session


def says_yes_wrongly(times):
    """To the first negative that is asked, so many times."""
    slipped = Counter()

    def person(task):
        if not TRUTH[task.row] and (not slipped or 0 < slipped[task.row] < times):
            slipped[task.row] += 1
            return True
        return bool(TRUTH[task.row])

    return person, slipped


def test_a_check_reads_a_contradicted_answer_again_within_its_size_and_without_saying_why():
    session, (person, slipped) = trained(), says_yes_wrongly(1)
    session.audit(200)
    asked, before = drive(session, person, 200), 60 * 0.03
    times = Counter(task.row for task in asked)
    assert times[next(iter(slipped))] == 2 and Counter(times.values()) == {1: 180, 2: 10}
    assert len({(task.source, task.reason) for task in asked}) == 1
    assert session.spent == pytest.approx(before + 200 * 0.03) and session.ask().source != "Audit"
    assert session.estimate().slips > 0 and session.estimate().table.recall.value > 0.95


def test_one_slip_among_hundreds_of_sound_noes_is_not_taken_for_a_habit():
    """One of ten second readings differs, which alone would suggest several slips in a hundred."""
    session, (person, _) = trained(), says_yes_wrongly(1)
    session.audit(200)
    drive(session, person, 200)
    assert 0 < session.estimate().slips < 0.015


def test_the_check_of_a_screening_shows_the_screeners_slips_too():
    session, (person, slipped) = trained(goal=nm.FindAll()), says_yes_wrongly(1)
    session.audit(200)
    times = Counter(task.row for task in drive(session, person, 200))
    assert times[next(iter(slipped))] == 2
    assert session.estimate().slips > 0 and session.estimate().table.precision.low < 1


def test_an_answer_that_is_repeated_is_believed_against_the_model():
    session, (person, slipped) = trained(), says_yes_wrongly(2)
    session.audit(200)
    drive(session, person, 200)
    assert session.table()["label"][next(iter(slipped))]
    assert session.estimate().slips == 0 and session.estimate().table.recall.value < 0.95


def test_skipped_checks_are_unknown_and_the_text_says_what_settles_them():
    X, truth = blobs(3000, 0.2)
    X = X - 1.2 * truth[:, None]
    session, hard = nm.Session(X, None), np.abs(X.mean(axis=1) - 0.8) < 0.25
    drive(session, oracle_for(truth), 60)
    session.audit(300)
    drive(session, lambda task: nm.SKIP if hard[task.row] else bool(truth[task.row]), 300)
    estimate, marked = session.estimate(), session.table()["decision"].to_numpy(bool)
    assert estimate.skipped == len(session.skipped()) > 20
    assert estimate.table.precision.low <= truth[marked].mean() <= estimate.table.precision.high
    assert f"{estimate.skipped} skipped check questions" in str(estimate) and "Label the skipped rows" in str(estimate)
    for row in session.skipped()["row"]:
        session.amend(row, bool(truth[row]))
    settled = session.estimate()
    assert settled.skipped == 0
    assert settled.prevalence.high - settled.prevalence.low < estimate.prevalence.high - estimate.prevalence.low


def test_checks_correct_a_level_that_is_too_low_and_move_the_threshold_with_it():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 3))
    truth = rng.random(4000) < 1 / (1 + np.exp(2 - 2 * X[:, 0]))
    known = {row: bool(truth[row]) for row in range(600) if not truth[row] or row % 8 == 0}
    session = nm.Session(X, None, labels=known)
    before = session.table()
    assert before["probability"].mean() < 0.5 * truth.mean()
    session.audit(400)
    drive(session, oracle_for(truth), 400)
    after = session.table()
    drawable = ~np.isin(np.arange(4000), list(known))  # the known rows are mostly noes, and no check speaks for them
    assert after["probability"][drawable].mean() == pytest.approx(truth[drawable].mean(), rel=0.2)
    assert session.model().predict_proba(X[:50])[:, 1] == pytest.approx(after["probability"][:50], abs=1e-4)
    assert (after["prediction"] != before["prediction"]).any()


@pytest.mark.parametrize(("level", "moves"), [(0.2, False), (-0.2, False), (1.5, True), (-1.5, True)])
def test_only_a_clear_correction_changes_which_rows_are_flagged(level, moves):
    odds, copies = np.random.default_rng(0).normal(-6, 2.2, 20_000), np.ones(20_000, dtype=int)
    same = expit(logit(choose_cut(odds, copies).threshold) + level)
    after = threshold_after_checks(same, [odds + level], copies)
    assert ((expit(odds + level) > after) != (expit(odds + level) > same)).any() == moves


@pytest.mark.parametrize(("same", "read", "flagged"), [(0.5, 0, 200), (0.5, 100, 0), (0.1, 100, 200)])
def test_the_threshold_stays_where_a_move_would_help_only_the_table_or_only_new_data(same, read, flagged):
    """The 200 doubtful rows raise F1 on new data, and lower it in a table where half of them were read as yeses."""
    as_new, copies = logit(np.repeat([0.25, 0.2, 0.001], [100, 100, 5000])), np.ones(5200, dtype=int)
    in_table = np.where(np.arange(5200) < read, np.inf, as_new)
    assert (expit(as_new) > threshold_after_checks(same, [in_table, as_new], copies)).sum() == flagged


def test_second_readings_serve_several_classes_sheets_and_reopening(path, tmp_path):
    texts, answers = sorted_tickets(600)
    session = nm.Session(texts, path, target=CLASSES, prices=LABELS_ONLY)
    drive(session, sorter_for(answers), 40)
    session.audit(60)
    first = drive(session, sorter_for(answers), 54)
    assert session.write_tasks(tmp_path / "again.csv") == 6
    session.close()
    session = nm.Session(texts, path)
    assert {task.row for task in session.open_tasks()} < {task.row for task in first}
    assert session.hand_back("again.csv") == 6


def test_the_default_learner_is_fitted_once_for_an_estimate(monkeypatch):
    session = trained()
    session.audit(40)
    monkeypatch.setattr("nbmetaal.learners.Trainer.fit_anew", None)
    drive(session, oracle_for(TRUTH), 40)
    assert session.estimate().precision and session.doubts() == {}


def test_a_stretch_that_was_ranked_on_overturned_answers_is_no_evidence_for_a_stop():
    """The false yeses all share a word, so the ranking follows that word and passes over the positives."""
    texts, truth = tickets(400, 0.1, seed=1)
    decoys = [row for row in range(400) if "invoice" in texts[row]]
    session = nm.Session(texts, None, goal=nm.FindAll(), labels={int(np.flatnonzero(truth)[0]): True, decoys[0]: True})
    asked = drive(session, lambda task: task.row in decoys, 250)
    for row in [decoys[0], *(task.row for task in asked)]:
        session.amend(row, bool(truth[row]))
    while not session.stop_signal().stop:
        drive(session, oracle_for(truth), 1)
    assert session.table()["label"].fillna(False).to_numpy(bool)[truth].mean() >= 0.95
