"""What every policy promises, on text and on numbers, with the default learner."""

import dataclasses
import inspect

import numpy as np
import pytest

import nbmetaal as nm
from tests.support import CLASSES, TARGET, blobs, drive, oracle_for, sorted_tickets, sorter_for, tickets


def every_policy():
    for name in nm.policies.__all__:
        kind = getattr(nm.policies, name)
        if inspect.isclass(kind) and issubclass(kind, nm.policies.Policy) and not inspect.isabstract(kind):
            # Small batches, so that a short run crosses many rounds.
            batched = any(field.name == "batch" for field in dataclasses.fields(kind))
            yield pytest.param(kind(batch=3) if batched else kind(), id=name)


pytestmark = pytest.mark.parametrize("policy", list(every_policy()))
POOLS = {
    "text": (nm.prepare(tickets(80)[0]), tickets(80)[1], 1.6),
    "numbers": (nm.prepare(blobs(80)[0]), blobs(80)[1], 0.5),
}


@pytest.fixture(params=POOLS)
def case(request, policy):
    pool, truth, budget = POOLS[request.param]
    return pool, oracle_for(truth), {"policy": policy, "budget": budget, "target": TARGET, "seed": 3}


def record(session):
    rounds = [(past.arm, past.numbers, past.outcome) for past in session.history.rounds]
    return session.labels().to_dict("list"), session.spent, rounds


def test_reopening_or_undoing_at_any_point_gives_the_clean_run(case, path):
    pool, oracle, settings = case
    clean = nm.Session(pool, None, **settings)
    expected = drive(clean, oracle)
    assert len(expected) >= 10

    nm.Session(pool, path, **settings).close()
    for task in expected:
        with nm.Session(pool, path) as session:
            assert session.ask() == task
        with nm.Session(pool, path) as session:
            session.tell(session.ask(), oracle(task))
    with nm.Session(pool, path) as session:
        assert session.ask() is None
        assert record(session) == record(clean)

    session = nm.Session(pool, None, **settings)
    for step, task in enumerate(expected):
        wrong = not oracle(task) if task.kind == "label" else "a slip of the pen"
        session.tell(session.ask(), wrong if step % 3 else nm.SKIP)
        session.ask()
        session.undo()
        assert session.ask() == task
        session.prepare_ahead()
        session.fitted()
        session.tell(session.ask(), oracle(task))
    assert session.ask() is None
    assert record(session) == record(clean)


def test_spending_stays_in_the_budget_and_no_row_is_paid_for_twice(policy):
    texts, truth = tickets(30)
    session = nm.Session(texts + [text.upper() for text in texts], None, policy=policy, budget=0.7, target=TARGET)
    oracle = oracle_for(np.tile(truth, 2))
    asked = drive(session, oracle)
    assert 0.55 < session.spent <= 0.7
    session.set_budget(1.5)
    asked += drive(session, oracle)
    assert 0.7 < session.spent <= 1.5
    assert session.spent == pytest.approx(sum(task.price for task in asked))
    rows = [task.row % 30 for task in asked if task.kind == "label"]
    assert len(rows) == len(set(rows))


@pytest.mark.parametrize("yes_at", [None, 0, 20])
def test_keeps_asking_with_no_labels_or_one_class(policy, yes_at):
    session = nm.Session(POOLS["text"][0], None, policy=policy, prices=nm.Prices(generate=None, negate=None))
    for step in range(30):
        session.tell(session.ask(), step == yes_at)
    assert session.ask().kind == "label"
    assert session.estimate().precision is None


def test_survives_a_skip_a_chosen_label_and_an_added_example_at_any_point(policy):
    pool, truth, _ = POOLS["text"]
    session, oracle = nm.Session(pool, None, policy=policy, target=TARGET), oracle_for(truth)
    session.add("somebody forged my signature", True)
    session.amend(0, bool(truth[0]))
    skipped = []
    for step in range(18):
        task = session.ask()
        assert task.kind != "label" or task.row not in skipped
        if step % 4 == 0:
            session.tell(task, nm.SKIP)
            skipped += [task.row] * (task.kind == "label")
        elif step % 4 == 1 and task.kind == "label":
            session.amend(task.row, oracle(task))
        elif step % 4 == 2:
            session.add(f"a late delivery {step}", False)
        else:
            session.tell(task, oracle(task))
    assert session.skipped()["row"].tolist() == skipped
    assert not set(skipped) & set(session.labels()["row"].dropna())
    assert session.model().classes_.tolist() == [False, True]


def test_moves_on_when_the_person_will_not_write(policy):
    pool, truth, _ = POOLS["text"]
    session = nm.Session(pool, None, policy=policy, budget=0.9, target=TARGET)
    asked = drive(session, lambda task: bool(truth[task.row]) if task.kind == "label" else nm.SKIP)
    assert sum(task.kind != "label" for task in asked) <= 6
    assert len(session.labels()) == 30


@pytest.mark.parametrize("answer", [False, True, nm.SKIP])
def test_finishes_calmly_when_the_rows_run_out(policy, answer):
    session = nm.Session(tickets(14)[0], None, policy=policy)
    asked = drive(session, lambda task: answer if task.kind == "label" else nm.SKIP, steps=40)
    assert sorted(task.row for task in asked if task.kind == "label") == list(range(14))
    assert session.ask() is None


@pytest.mark.parametrize("multilabel", [False, True])
def test_with_several_classes_reopening_and_undoing_give_the_clean_run(policy, multilabel, path):
    texts, answers = sorted_tickets(60, multilabel)
    pool, oracle = nm.prepare(texts), sorter_for(answers)
    settings = {"policy": policy, "target": CLASSES, "multilabel": multilabel, "seed": 3}
    expected = drive(clean := nm.Session(pool, None, **settings), oracle, 12)
    for task in expected:
        with nm.Session(pool, path, **settings) as session:
            session.tell(session.ask(), nm.SKIP)
            session.ask()
            session.undo()
            assert session.ask() == task
            session.tell(session.ask(), oracle(task))
    assert record(session) == record(clean)
    assert len({past.target for past in clean.history.rounds}) > 1
