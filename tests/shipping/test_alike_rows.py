"""Customers who are alike in every column that the model reads, and differ by their ids."""

import numpy as np
import pandas as pd
import pytest

import nbmetaal as nm

rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "customer": [f"C{row}" for row in range(200)],
        "plan": rng.choice(list("ABC"), 200),
        "cards": rng.integers(2, size=200),
    }
)
LEFT = rng.random(200) < np.where(TABLE["plan"] == "C", 0.6, 0.1)
ONE, TWIN = TABLE.query("plan == 'C' and cards == 1")["customer"][:2]


def labels_of(session):
    return session.table().set_index("customer")["label"].dropna().to_dict()


def test_each_keeps_its_own_answer_also_in_another_order(path):
    with nm.Session(TABLE, path, id="customer") as session:
        session.amend(id=ONE, answer=True)
        session.amend(id=TWIN, answer=False)
    assert labels_of(nm.Session(TABLE[::-1], path)) == {ONE: True, TWIN: False}


def test_the_answer_of_one_who_has_gone_passes_to_no_other(path):
    with nm.Session(TABLE, path, id="customer") as session:
        for name in TABLE["customer"][-3:]:
            session.amend(id=name, answer=False)
        session.amend(id=ONE, answer=True)
    with pytest.warns(UserWarning, match="lacks 1 of"):
        assert not any(labels_of(nm.Session(TABLE[TABLE["customer"] != ONE], path)).values())


def test_right_known_labels_stay_right_when_they_are_read_again():
    session = nm.Session(TABLE, None, id="customer", labels=LEFT, goal=nm.CleanLabels())
    session.run(lambda task: bool(LEFT[task.row]), tasks=40, progress=False)
    assert session.table()["label"].tolist() == LEFT.tolist()


def test_a_session_that_gains_ids_keeps_its_answers_on_the_rows_that_were_asked(path):
    with nm.Session(TABLE, path) as session:
        session.amend(int(TABLE["customer"].eq(ONE).argmax()), True)
    assert labels_of(nm.Session(TABLE, path, id="customer")) == {ONE: True}
