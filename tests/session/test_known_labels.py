"""A column of known labels, as people fill it in and change it."""

import pandas as pd
import pytest

import nbmetaal as nm
from tests.support import open_session, tickets

TEXTS, _ = tickets(30)


def labels_of(session):
    return dict(session.labels()[["row", "label"]].to_numpy().tolist())


def table(*cells, texts=TEXTS):
    return pd.DataFrame({"body": texts, "fraud": [*cells, *[""] * (len(texts) - len(cells))]})


def test_missing_marks_are_unknown_and_other_words_can_be_given_a_meaning():
    assert labels_of(open_session(table("1", "NA", "0", "-"), labels="fraud")) == {0: True, 2: False}
    words = table("accept", "Reject", "ignore", "reject")
    with pytest.raises(ValueError, match=r"labels=\{'fraud': \{'accept': \.\.\., 'Reject'"):
        open_session(words, labels="fraud")
    session = open_session(words, labels={"fraud": {"accept": True, "reject": False, "ignore": None}})
    assert labels_of(session) == {0: True, 1: False, 3: False}


def test_changed_cells_count_except_where_a_person_has_answered(path):
    with open_session(table(*["yes"] * 10), path, labels="fraud", by="one") as session:
        session.amend(0, False), session.amend(0, True), session.amend(1, None)
    changed = table("no", "no", "no", "", *["yes"] * 6, "no")
    session = nm.Session(changed, path, labels="fraud", by="two")
    expected = {0: True, 2: False, 10: False} | dict.fromkeys(range(4, 10), True)
    assert labels_of(session) == expected
    assert session.skipped()["row"].tolist() == [1]
    again = nm.Session(changed, path, labels="fraud")
    assert (labels_of(again), again.revision, again.spent) == (expected, session.revision, 0)


def test_next_month_s_blank_column_takes_no_label_away(path):
    open_session(table(*["yes"] * 10), path, labels="fraud").close()
    later = table(texts=[*TEXTS[8:], "a new one"])
    with pytest.warns(UserWarning, match="lacks 8 of the 10"):
        assert len(nm.Session(later, path, labels="fraud", allow_change="table").labels()) == 10


def test_twins_that_disagree_are_votes_and_keep_their_own_cells(path):
    twins = table("yes", "yes", "no", texts=["same text", "Same  text", "SAME TEXT", "same text ", "other"])
    session = open_session(twins, path, labels="fraud")
    assert labels_of(session) == {0: True}
    assert session.table()["label"].tolist() == [True, True, False, True, pd.NA]
    session = nm.Session(twins.assign(fraud=["no", "no", "no", "", ""]), path, labels="fraud")
    assert session.table()["label"].tolist()[:4] == [False] * 4
    session.amend(2, True)
    assert session.table()["label"].tolist()[:4] == [True] * 4
