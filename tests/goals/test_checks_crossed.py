"""Checks and their repeated readings, where they meet sheets and the goals."""

import numpy as np
import pandas as pd
import pytest

import nbmetaal as nm
from tests.goals.test_careless import LABELS_ONLY, POOL, TEXTS, TRUTH, says_yes_wrongly, trained
from tests.support import TARGET, drive, oracle_for

ORACLE = oracle_for(TRUTH)


def through_a_sheet(session, file, size, person, **author):
    session.write_tasks(file, size=size)
    tasks = session.open_tasks()
    sheet = pd.read_csv(file)
    by_text = {task.text: task for task in tasks}
    sheet["answer"] = ["yes" if person(by_text[text]) else "no" for text in sheet["text"]]
    return session.read_answers(sheet, **author)


@pytest.mark.parametrize("author", [{}, {"by": "colleague"}])
def test_second_readings_count_when_they_come_back_on_a_sheet(tmp_path, author):
    session, (person, _) = trained(), says_yes_wrongly(1)
    session.audit(100)
    through_a_sheet(session, tmp_path / "first.csv", 90, person, **author)
    assert through_a_sheet(session, tmp_path / "second.csv", 10, person, **author).taken == 10
    assert session.estimate().checks == 100 and session.estimate().slips > 0


def test_a_sheet_mends_inherited_labels(tmp_path):
    old = TRUTH[:600] ^ (np.arange(600) % 40 == 0)
    session = nm.Session(TEXTS[:600], None, target=TARGET, labels=dict(enumerate(old.tolist())), goal=nm.CleanLabels())
    receipt = through_a_sheet(session, tmp_path / "tasks.csv", 5, ORACLE)
    assert receipt.taken == 5 and (session.table()["label"].to_numpy(bool) != old).sum() == 5


def test_a_correction_made_while_the_sheet_was_out_still_stands(tmp_path):
    session = trained()
    session.audit(100)
    drive(session, ORACLE, 90)
    session.write_tasks(tmp_path / "again.csv", size=10)
    row = next(task.row for task in session.open_tasks() if task.source == "Audit" and not TRUTH[task.row])
    session.amend(row, True)
    receipt = session.read_answers(pd.read_csv(tmp_path / "again.csv").assign(answer="no"))
    assert receipt.repeated == 1 and session.table()["label"][row]


def test_check_questions_that_a_sheet_hands_back_are_asked_and_the_later_ones_then_count(path, tmp_path):
    session = nm.Session(POOL, path, target=TARGET, prices=LABELS_ONLY)
    drive(session, ORACLE, 60)
    session.audit(100)
    session.write_tasks(tmp_path / "lost.csv", size=20)
    drive(session, ORACLE, 70)
    assert "Answer the 20 open check questions" in str(session.estimate())
    assert session.hand_back("lost.csv") == 20
    session.close()
    session = nm.Session(POOL, path)
    assert {task.source for task in drive(session, ORACLE, 30)} == {"Audit"} and session.estimate().checks == 100


def slips_on_a_second_reading(**settings):
    """A session whose check has just ended, and the positive that it was told yes and then no of."""
    session = nm.Session(POOL, None, target=TARGET, prices=LABELS_ONLY, **settings)
    drive(session, ORACLE, 20)
    session.audit(400)
    drive(session, ORACLE, 380)
    row = next(task.row for task in session.tasks() if TRUTH[task.row])
    drive(session, lambda task: bool(TRUTH[task.row]) and task.row != row, 20)
    return session, row


@pytest.mark.parametrize("settings", [{}, {"goal": nm.FindAll()}], ids=["best model", "find all"])
def test_a_third_reading_decides_between_two_that_differ(settings):
    session, row = slips_on_a_second_reading(**settings)
    asked = drive(session, ORACLE, 60)
    assert [task.row for task in asked if task.source == "Third-Reading"] == [row] == [asked[0].row]
    assert session.table()["label"][row] and session.estimate().checks == 400


def test_a_third_reading_is_owed_at_once_and_goes_with_the_slip_if_that_is_undone():
    session, row = slips_on_a_second_reading()
    assert session.owed().query("source == 'Third-Reading'")["row"].tolist() == [row]
    while not session.table()["label"][row]:
        session.undo()
    assert "Third-Reading" not in {task.source for task in drive(session, ORACLE, 40)}


def test_a_third_reading_outlasts_a_merge_with_a_colleague_who_has_answered_the_row(tmp_path):
    team = {"team": ["one", "two"], "overlap": 0}
    session, row = slips_on_a_second_reading(by="one", **team)
    other = nm.Session(POOL, tmp_path / "two.nbmetaal", target=TARGET, prices=LABELS_ONLY, by="two", **team)
    other.vote(row, True)
    session.merge(tmp_path / "two.nbmetaal")
    assert drive(session, ORACLE, 1)[0].row == row
    assert session.table()["label"][row] and session.conflicts().empty


def test_a_row_of_both_a_check_and_an_open_round_is_on_a_sheet_once_and_not_asked_meanwhile(tmp_path):
    session = nm.Session(TEXTS[:300], None, target=TARGET, prices=LABELS_ONLY)
    drive(session, ORACLE, 100)
    while len(waiting := {task.row for task in session.tasks()}) < 5:
        drive(session, ORACLE, 1)
    session.audit(120)
    drawn = {task.row for task in session.tasks()}
    assert waiting & drawn
    session.write_tasks(tmp_path / "check.csv", size=len(drawn))
    assert session.tasks() and not drawn & {task.row for task in session.tasks()}
    session.write_tasks(tmp_path / "check.csv", size=len(drawn) + 20)
    assert pd.read_csv(tmp_path / "check.csv")["text"].is_unique


def test_skips_that_withhold_the_estimate_are_counted_and_labelling_them_gives_it():
    session, skips = trained(), iter([True] * 10)
    session.audit(25)
    drive(session, lambda task: nm.SKIP if next(skips, False) else bool(TRUTH[task.row]), 25)
    assert session.estimate().skipped == 10 and "Label the 10 skipped check questions" in str(session.estimate())
    for row in session.skipped()["row"]:
        session.amend(row, bool(TRUTH[row]))
    assert session.estimate().prevalence is not None


def test_a_third_reading_that_is_skipped_is_not_asked_again_and_the_advice_names_it():
    session, row = slips_on_a_second_reading(goal=nm.FindAll())
    asked = drive(session, lambda task: nm.SKIP if task.row == row else bool(TRUTH[task.row]), 60)
    assert sum(task.row == row for task in asked) == 1 and f"both ways (row {row})" in str(session.stop_signal())
    session.amend(row, True)
    assert "both ways" not in str(session.stop_signal())


def test_a_sample_that_interrupts_a_round_of_reading_passes_no_row_over():
    session = nm.Session(POOL, None, target=TARGET, goal=nm.FindAll(), prices=LABELS_ONLY)
    drive(session, ORACLE, 400)
    while len(session.tasks()) < 10:
        drive(session, ORACLE, 1)
    waiting = {task.row for task in session.tasks()}
    session.audit(1200)
    assert 0 < len(waiting & {task.row for task in drive(session, ORACLE, 1200)}) < len(waiting)
    assert session.stop_signal().undecided == 0
