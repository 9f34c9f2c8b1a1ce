"""Inherited labels, of which some are wrong."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import nbmetaal as nm
from nbmetaal.goals.suspects import Suspects
from tests.support import CLASSES, TARGET, drive, oracle_for, sorted_tickets, sorter_for, tickets

TEXTS, TRUTH = tickets(500, 0.3)
WRONG = set(range(3, 500, 20))
TABLE = pd.DataFrame({"text": TEXTS, "old": [yes != (row in WRONG) for row, yes in enumerate(TRUTH.tolist())]})


def test_the_wrong_labels_come_first_with_the_old_and_the_suggested_class(path):
    session = nm.Session(TABLE, path, target=TARGET, labels="old", goal=nm.CleanLabels())
    assert len(WRONG) / 2 < session.stop_signal().left < 2 * len(WRONG) and not session.stop_signal().stop
    assert session.ask().reason in (
        f"The old label is {a}, and the model suggests {b}." for a, b in [("Yes", "No"), ("No", "Yes")]
    )
    asked = drive(session, oracle_for(TRUTH), 10)
    session.close()
    session = nm.Session(TABLE, path, labels="old")
    asked += drive(session, oracle_for(TRUTH), 20)
    assert {task.row for task in asked} > WRONG and len({task.row for task in asked}) == 30
    while not session.can_stop():  # until ten old noes are read too
        asked += drive(session, oracle_for(TRUTH), 1)
    signal = session.stop_signal()
    assert len(asked) <= 35 and sum(not TABLE["old"][task.row] for task in asked) >= 10
    assert (signal.read, signal.mended) == (len(asked), len(WRONG)) and signal.left < 5
    assert session.table()["label"].tolist() == TRUTH.tolist()
    assert session.spent == pytest.approx(len(asked) * 0.03)


def test_several_classes_are_cleaned_by_two_members_without_reading_a_row_twice(path):
    texts, answers = sorted_tickets(400)
    old = [("fee" if answer != "fee" else "lost") if row % 25 == 0 else answer for row, answer in enumerate(answers)]
    terms = {"target": CLASSES, "labels": old, "goal": nm.CleanLabels(), "team": ["one", "two"], "overlap": 0}
    asked = []
    for by in terms["team"]:
        with nm.Session(texts, path, by=by, **terms) as session:
            asked += [task.row for task in drive(session, sorter_for(answers), 20)]
    assert len(set(asked)) == 40 and session.table()["label"].tolist() == answers


def share_mended(data, truth, old, **settings):
    wrong = np.flatnonzero(truth != old)
    session = nm.Session(data, None, labels=old.tolist(), goal=nm.CleanLabels(), **settings)
    return np.isin(wrong, [task.row for task in drive(session, oracle_for(truth), round(1.25 * len(wrong)))]).mean()


def test_a_class_of_many_small_groups_is_cleaned_although_the_model_is_a_line():
    rng = np.random.default_rng(0)
    groups = rng.integers(40, size=1200)
    data, truth = rng.normal(size=(40, 5))[groups] + rng.normal(0, 0.1, (1200, 5)), groups % 2 == 0
    assert share_mended(data, truth, truth ^ (rng.random(1200) < 0.08), learner=LogisticRegression()) > 0.9


def test_labels_that_only_miss_positives_are_doubted_on_that_side():
    rng = np.random.default_rng(0)
    truth = rng.random(2000) < 0.3
    old = truth & (rng.random(2000) > 0.25)
    session = nm.Session(rng.normal(size=(2000, 3)) + 1.6 * truth[:, None], None, labels=old, goal=nm.CleanLabels())
    assert not session.stop_signal().stop
    asked = [task.row for task in drive(session, oracle_for(truth), 160)]
    assert old[asked[40:]].mean() < 0.05
    assert session.stop_signal().left == pytest.approx(np.delete(old != truth, asked).sum(), rel=0.3)


@pytest.mark.parametrize("labels", [{0: True}, {0: False}, {0: True, 1: False}, dict.fromkeys(range(30), False)])
@pytest.mark.parametrize("data", [TEXTS[:60], sparse.random(60, 5000, 0.01, "csr", random_state=0)])
def test_the_fewest_labels_and_any_kind_of_row_can_be_cleaned(data, labels):
    session = nm.Session(data, None, labels=labels, goal=nm.CleanLabels())
    assert session.stop_signal().unread == len(labels)
    assert {task.row for task in drive(session, oracle_for(TRUTH), len(labels))} == set(labels)


def test_several_labels_on_one_row_are_each_doubted():
    texts, answers = sorted_tickets(400, multilabel=True)
    old = [sorted({*each} ^ {"fee"}) if row % 25 == 0 else each for row, each in enumerate(answers)]
    session = nm.Session(texts, None, target=CLASSES, multilabel=True, labels=old, goal=nm.CleanLabels())
    assert {task.row for task in drive(session, sorter_for(answers), 20)} > set(range(0, 400, 25))


def test_a_confirmed_label_leaves_the_doubts():
    session = nm.Session(TABLE, None, labels="old")
    assert set(session.doubts()) == WRONG
    assert session.amend(3, bool(TABLE["old"][3]))
    assert set(session.doubts()) == WRONG - {3}


@pytest.mark.parametrize("goal", [None, nm.CleanLabels()])
def test_no_goal_vouches_for_labels_that_nobody_checked(goal, tmp_path):
    session = nm.Session(TABLE, None, labels="old", goal=goal)
    precision = session.estimate().table.precision
    assert precision.low <= TRUTH[TABLE["old"]].mean() <= precision.high and precision.value < 1
    prevalence = session.estimate().prevalence
    assert prevalence.low <= TRUTH.mean() <= prevalence.high
    session.report(tmp_path / "report.html")
    assert "Nobody has checked 500 known labels" in (tmp_path / "report.html").read_text()


def test_labels_that_miss_half_of_the_positives_have_their_noes_read():
    known = nm.demo.problem(1000, 9)
    old = known.truth & (np.arange(1000) % 2 == 0)
    session = nm.Session(known.pool, None, target=known.target, labels=old, goal=nm.CleanLabels())
    while not session.can_stop():
        drive(session, oracle_for(known.truth), 10)
    assert session.stop_signal().mended >= (known.truth & ~old).sum() / 2
    assert session.estimate().table.recall.low <= session.table()["label"][known.truth].mean()


@pytest.mark.parametrize("is_asked", [True, False])
def test_amending_a_doubted_answer_to_itself_confirms_it(is_asked):
    session = nm.Session(TEXTS, None, target=TARGET, prices=nm.Prices(generate=None))
    drive(session, oracle_for(TRUTH), 40)
    row = int(session.table()["probability"].where(session.table()["label"].isna()).idxmin())
    session.vote(row, True) if is_asked else session.amend(row, True)
    assert row in session.doubts() and session.amend(row, True)
    assert row not in session.doubts() and not session.amend(row, True)


@pytest.mark.parametrize("wrong", [0, 0.08])
def test_the_figures_for_unread_labels_follow_how_many_are_wrong(wrong):
    rng = np.random.default_rng(0)
    truth = rng.random(2000) < 0.3
    old = truth ^ (rng.random(2000) < wrong)
    table = nm.Session(rng.normal(size=(2000, 3)) + 1.5 * truth[:, None], None, labels=old).estimate().table
    assert (table.precision.value, table.recall.value) == pytest.approx(
        (truth[old].mean(), old[truth].mean()), abs=0.04
    )


@pytest.mark.parametrize("multilabel", [False, True])
def test_wrong_unread_labels_are_allowed_for_in_their_own_class_alone(multilabel):
    texts, answers = sorted_tickets(600)
    old = ["fee" if answer == "none" and row % 15 == 0 else answer for row, answer in enumerate(answers)]
    labels = [[each] * (each != "none") for each in old] if multilabel else old
    estimate = nm.Session(texts, None, target=CLASSES, labels=labels, multilabel=multilabel).estimate()
    assert estimate["fee"].table.precision.low <= answers.count("fee") / old.count("fee")
    assert estimate["lost"].table.precision.value > 0.99 and estimate["lost"].table.precision.low > 0.9


def test_the_advice_and_the_estimate_share_one_judgement(monkeypatch):
    session, calls, witnesses = nm.Session(TABLE, None, labels="old", goal=nm.CleanLabels()), [], Suspects._witnesses
    monkeypatch.setattr(Suspects, "_witnesses", lambda self: calls.append(self) or witnesses(self))
    for read in (0, 20):
        calls.clear()
        assert session.stop_signal().read == read and session.estimate().unconfirmed
        assert len(calls) == 1
        drive(session, oracle_for(TRUTH), 20)


def test_the_next_round_is_planned_while_the_last_labels_are_read():
    session = nm.Session(TABLE, None, labels="old", goal=nm.CleanLabels())
    session.ask()
    assert session.history.rounds[-1].lag > 0
