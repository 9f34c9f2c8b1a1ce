"""The order of reading among short texts, once there are many answers."""

import numpy as np
import pandas as pd
import pytest

import nbmetaal as nm
from nbmetaal.learners.ranking import LATE, late_scores
from tests.support import TARGET, drive, oracle_for, tickets

TEXTS, TRUTH = tickets(2000, 0.05)
KNOWN = dict(enumerate(TRUTH[:LATE].tolist()))


def scores_of(data, labels, **settings):
    session = nm.Session(data, None, target=TARGET, labels=labels, **settings)
    training = nm.learners.Training(session.history.trainable())
    return late_scores(nm.learners.Default().space(session.pool), training, TARGET)


def test_it_puts_the_unread_positives_first():
    unread = np.argsort(-scores_of(TEXTS, KNOWN)[LATE:])
    assert TRUTH[LATE:][unread[: TRUTH[LATE:].sum()]].mean() > 0.95


@pytest.mark.parametrize("labels", [dict(list(KNOWN.items())[:100]), dict.fromkeys(KNOWN, False)], ids=["few", "noes"])
def test_the_posterior_ranks_while_the_answers_say_too_little(labels):
    assert scores_of(TEXTS, labels) is None


def test_the_posterior_ranks_rows_that_are_more_than_a_text():
    table = pd.DataFrame({"text": TEXTS, "amount": np.arange(len(TEXTS))})
    assert scores_of(table, KNOWN, features=["text", "amount"]) is None


def test_answers_on_rows_that_left_the_table_still_lead_the_reading(path):
    nm.Session(TEXTS[:LATE], path, target="something", labels=KNOWN, goal=nm.FindAll()).close()
    with pytest.warns(UserWarning, match="lacks"), nm.Session(TEXTS[LATE:], path, allow_change="table") as session:
        asked = drive(session, oracle_for(TRUTH[LATE:]), 20)
    assert TRUTH[LATE:][[task.row for task in asked]].all()
