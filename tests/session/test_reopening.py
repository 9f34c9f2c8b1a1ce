"""Row identity, and opening a session again with the same or another table."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import nbmetaal as nm
from tests.support import TARGET, blobs, drive, open_session, oracle_for, tickets

TEXTS, TRUTH = tickets()
ORACLE = oracle_for(TRUTH)
TABLE = pd.DataFrame({"subject": [f"ticket number {row}" for row in range(120)], "body": TEXTS})


@pytest.fixture
def saved(path):
    with open_session(TABLE, path, text="body", target=TARGET, budget=9, seed=4) as session:
        for row in range(20):
            session.amend(row, bool(TRUTH[row]))
        session.ask()
    return path


def refused(path, match, data=TABLE, **settings):
    before = path.read_bytes()
    with pytest.raises(ValueError, match=match):
        nm.Session(data, path, **settings)
    assert path.read_bytes() == before


def test_stored_settings_hold_where_none_are_given(saved):
    before = saved.read_bytes()
    settings = nm.Session(TABLE, saved).settings
    assert (settings.target, settings.budget, settings.seed) == (TARGET, 9, 4)
    assert (settings.policy, settings.learner) == (nm.policies.MBCB(batch=5), nm.learners.BagOfWords())
    assert saved.read_bytes() == before


def test_a_new_policy_applies_from_then_on_and_survives_an_undo(saved):
    session = nm.Session(TABLE, saved, policy=nm.policies.GL(), budget=np.inf)
    assert (session.ask().kind, len(session.labels())) == ("generate", 20)
    session.undo()
    session = nm.Session(TABLE, saved)
    assert (session.ask().kind, len(session.labels()), session.settings.budget) == ("generate", 19, None)


def test_a_sorted_and_extended_table_keeps_each_answer_and_the_pending_question(saved):
    pending = nm.Session(TABLE, saved).ask()
    table = pd.concat([pd.DataFrame({"body": ["a new row"]}), TABLE.iloc[::-1]])
    session = nm.Session(table, saved)
    assert session.labels()["row"].tolist() == [120 - row for row in range(20)]
    assert (session.ask().text, session.ask().row) == (pending.text, 120 - pending.row)


def test_answers_whose_rows_are_gone_still_train(saved):
    whole = nm.Session(TABLE, saved).model().predict_proba(TEXTS)
    session = nm.Session(TABLE.iloc[8:], saved)
    assert session.labels()["row"].isna().sum() == 8
    assert session.model().predict_proba(TEXTS) == pytest.approx(whole, abs=1e-4)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, pd.DataFrame])
def test_numeric_answers_whose_rows_are_gone_still_train(form, path):
    data, truth = blobs()
    known = dict(enumerate(truth[:30]))
    whole = open_session(form(data), path, labels=known, learner=LogisticRegression()).model().predict_proba(data)
    model = nm.Session(form(data[10:]), path, learner=LogisticRegression()).model()
    assert model.predict_proba(data) == pytest.approx(whole, abs=1e-3)


def test_another_table_is_refused_unless_it_is_meant(saved):
    refused(saved, "another table.*9 of its 20", TABLE.iloc[11:])
    refused(saved, "another table", blobs()[0], allow_change="table")
    assert len(nm.Session(TABLE.iloc[11:], saved, allow_change="table").labels()) == 20


def test_a_changed_target_needs_the_users_word(saved):
    refused(saved, "allow_change", target="a customer is angry")
    assert nm.Session(TABLE, saved, target="fraud", allow_change="target").settings.target == "fraud"


def test_changed_text_columns_need_the_users_word_and_keep_the_answers_on_their_rows(saved):
    refused(saved, "allow_change", text=["subject", "body"])
    nm.Session(TABLE, saved, text=["subject", "body"], allow_change="text").close()
    session = nm.Session(TABLE, saved)
    assert session.labels()["row"].tolist() == list(range(20))
    assert session.labels()["text"][0] == f"ticket number 0\n\n{TEXTS[0]}"
    session.undo()
    session.amend(3, not TRUTH[3])
    assert (len(session.labels()), session.spent) == (19, 0.57)


def test_a_custom_learner_must_be_passed_again(path):
    open_session(TEXTS, path, learner=LogisticRegression()).close()
    refused(path, "LogisticRegression.*Pass learner= again", TEXTS)


def test_known_labels_never_override_an_answer_or_undo_a_clearing(path):
    known = {0: True, 1: False, 2: True}
    with open_session(TEXTS, path, labels=known) as session:
        session.amend(0, False)
        session.amend(2, None)
    session = nm.Session(TEXTS, path, labels=known | {3: True})
    assert session.labels()[["row", "label"]].to_numpy().tolist() == [[0, False], [1, False], [3, True]]
    assert session.spent == 0


def test_known_labels_are_refused_when_their_positions_hold_other_rows(path):
    open_session(TEXTS, path, labels={0: True, 1: False}).close()
    refused(path, "now holds another row", TEXTS[::-1], labels={0: True, 1: False})
    refused(path, "now holds another row", [TEXTS[1], TEXTS[0], *TEXTS[2:]], labels={0: True, 1: False})
    assert len(nm.Session(TEXTS[::-1], path, labels={119: True, 118: False}).labels()) == 2


def test_known_labels_in_a_series_go_by_its_index():
    table = TABLE.iloc[::-1]
    session = open_session(table, text="body", labels=pd.Series({0: True, 5: False}))
    assert session.labels()[["text", "label"]].to_numpy().tolist() == [[TEXTS[5], False], [TEXTS[0], True]]
    with pytest.raises(ValueError, match="index of labels="):
        open_session(table, text="body", labels=pd.Series({"a": True}))


def test_a_repeated_text_is_asked_once_and_labelled_everywhere():
    session = open_session(["Card stolen", "late parcel", "card  STOLEN ", None, "Card stolen", " "])
    asked = drive(session, lambda task: "stolen" in task.text)
    assert (sorted(task.row for task in asked), session.spent) == ([0, 1], 0.06)
    assert session.table()["label"].tolist() == [True, False, True, pd.NA, True, pd.NA]


def test_a_correction_survives_reopening_and_leaves_spending_and_past_decisions_alone(path):
    with open_session(TEXTS, path) as session:
        row = drive(session, ORACLE, 50)[2].row
        before, spent = session.model().predict_proba([TEXTS[row]])[0, 1], session.spent
        decisions = [past.numbers for past in session.history.rounds]
        session.amend(row, not TRUTH[row])
    session = nm.Session(TEXTS, path)
    assert (session.table()["label"][row], session.spent) == (not TRUTH[row], spent)
    assert (session.model().predict_proba([TEXTS[row]])[0, 1] < before) == TRUTH[row]
    assert [past.numbers for past in session.history.rounds] == decisions


def test_running_the_cell_again_takes_over_and_the_old_session_writes_nothing(saved):
    old = nm.Session(TABLE, saved)
    task = old.ask()
    refused(saved, "allow_change", target="something else")
    assert old.ask() == task
    new = nm.Session(TABLE, saved)
    with pytest.raises(nm.SessionClosedError, match="taken over"):
        old.tell(task, True)
    new.tell(task, False)
    assert len(nm.Session(TABLE, saved).labels()) == 21


def test_a_change_of_columns_that_would_merge_two_answers_is_refused(path):
    table = pd.DataFrame({"subject": ["Help", "Help", "Other"], "body": ["card stolen", "new address", "hello"]})
    open_session(table, path, text=["subject", "body"], labels={0: True, 1: False}).close()
    refused(path, "row 1 would be the same as the answered row 0", table, text="subject", allow_change="text")
    assert len(nm.Session(table, path, text="body", allow_change="text", labels={0: True, 1: False}).labels()) == 2


def test_a_change_of_columns_keeps_check_answers_but_ends_their_check(saved):
    with nm.Session(TABLE, saved) as session:
        session.audit(30)
        drive(session, ORACLE, 25)
    session = nm.Session(TABLE, saved, text=["subject", "body"], allow_change="text")
    estimate = session.estimate()
    assert (estimate.checks, estimate.outdated, estimate.prevalence) == (0, 25, None)
    assert session.ask().source != "Audit"


def test_a_new_row_that_turns_numbers_into_categories_keeps_the_answers(path):
    table = pd.DataFrame({"rooms": ["1", "2", "3", "NA"] * 10, "area": np.arange(40.0)})
    nm.Session(table, path, features=["rooms", "area"], labels={row: row < 4 for row in range(10)}).close()
    longer = pd.concat([table, pd.DataFrame({"rooms": ["4+"], "area": [99.0]})])
    session = nm.Session(longer, path)
    assert session.labels()["row"].tolist() == list(range(10))
    session.amend(40, True)
    assert len(nm.Session(table, path).model().predict(table)) == 40


def test_a_files_encoding_is_remembered(path, tmp_path):
    (tmp_path / "names.txt").write_text("a symphony by Dvořák\na song by Smith\n", encoding="cp1250")
    open_session(tmp_path / "names.txt", path, encoding="cp1250", labels={0: True}).close()
    assert nm.Session(tmp_path / "names.txt", path).labels()["row"].tolist() == [0]


def test_an_answer_whose_row_is_gone_can_be_withdrawn_by_its_text(saved):
    session = nm.Session(TABLE.iloc[1:], saved)
    session.amend(TEXTS[0], None)
    assert len(session.labels()) == 19


def test_the_column_of_known_labels_is_no_feature():
    data, truth = blobs()
    table = pd.DataFrame(data, columns=pd.date_range("2024", periods=4)).assign(fraud=truth)
    assert len(nm.Session(table, None, labels=table["fraud"][:10]).pool.columns["features"]) == 4
