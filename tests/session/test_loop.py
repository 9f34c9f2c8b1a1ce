"""Asking, telling and changing answers, and what they cost."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import nbmetaal as nm
from tests.support import drive, open_session, oracle_for, tickets

TEXTS, TRUTH = tickets()
ORACLE = oracle_for(TRUTH)
LABELS_ONLY = nm.Prices(generate=None, negate=None)


def test_a_budget_of_exactly_ten_labels_buys_ten_and_more_budget_goes_on(path):
    with open_session(TEXTS, path, budget=0.30, prices=LABELS_ONLY) as session:
        assert session.run(ORACLE, progress=False) == 10
        assert (session.spent, session.labels()["row"].nunique(), session.ask()) == (0.30, 10, None)
    session = nm.Session(TEXTS, path, budget=11 * 0.03)
    assert (session.run(ORACLE, progress=False), session.spent) == (1, 0.33)


def test_a_three_row_pool_takes_three_answers():
    session = nm.Session(["one fish", "two fish", "red fish"], None)
    assert [task.kind for task in drive(session, lambda task: True, 5)] == ["label"] * 3


def test_reading_changes_nothing():
    session = open_session(TEXTS)
    drive(session, ORACLE, 17)
    task, before = session.ask(), session.to_bytes()
    for read in (session.ask, session.labels, session.model, session.table, session.estimate, session.stop_signal):
        read()
    session.search("card")
    assert (session.ask(), session.to_bytes()) == (task, before)


@pytest.mark.parametrize("answer", ["no", None, 2, 0.5, [], np.nan])
def test_only_a_bool_is_a_label(answer):
    session = open_session(TEXTS)
    with pytest.raises(ValueError, match="True or False"):
        session.tell(session.ask(), answer)
    assert session.labels().empty


@pytest.mark.parametrize("answer", ["  ", True, None])
def test_only_text_is_a_written_example(answer):
    session = open_session(TEXTS, policy=nm.policies.GL())
    with pytest.raises(ValueError, match="not blank"):
        session.tell(session.ask(), answer)


def test_a_repeated_or_late_answer_is_refused():
    session = open_session(TEXTS)
    first = session.ask()
    session.tell(first, True)
    second = session.ask()
    with pytest.raises(nm.StaleTaskError):
        session.tell(first, True)
    session.undo()
    with pytest.raises(nm.StaleTaskError):
        session.tell(second, True)
    assert (session.ask(), session.spent) == (first, 0)


def test_a_rounds_tasks_can_be_told_in_any_order():
    session = open_session(TEXTS)
    tasks = session.tasks()
    for task in reversed(tasks):
        session.tell(task, ORACLE(task))
    assert session.labels()["row"].tolist() == [task.row for task in reversed(tasks)]


def test_threads_racing_on_one_task_give_one_answer():
    session = open_session(TEXTS)
    task = session.ask()
    with ThreadPoolExecutor(4) as threads:
        results = [threads.submit(session.tell, task, True) for _ in range(8)]
    assert sum(result.exception() is None for result in results) == len(session.labels()) == 1


def test_a_skipped_row_is_no_negative_and_can_be_labelled_later():
    session = open_session(TEXTS)
    task = session.ask()
    session.tell(task, nm.SKIP)
    assert session.ask().row != task.row
    assert (session.labels().empty, session.spent, session.skipped()["row"].tolist()) == (True, 0, [task.row])
    session.amend(task.row, True)
    assert (session.skipped().empty, session.spent) == (True, 0.03)


def test_what_each_change_costs_and_what_undo_gives_back():
    session = open_session(TEXTS, labels={0: True}, budget=0.3)
    changes = [
        (lambda: session.amend(1, True), 0.03),
        (lambda: session.amend(1, False), 0.03),
        (lambda: session.amend(1, None), 0.03),
        (lambda: session.amend(1, True), 0.03),
        (lambda: session.amend(0, False), 0.03),
        (lambda: session.add("a forged cheque", True), 0.18),
        (lambda: session.add("a late cheque", False), 0.28),
    ]
    states = []
    for change, spent in changes:
        states.append((session.spent, session.labels().to_dict("list")))
        change()
        assert session.spent == spent
    for refused in (lambda: session.amend(2, True), lambda: session.add("more", True)):
        with pytest.raises(ValueError, match="budget"):
            refused()
    while session.undo():
        assert (session.spent, session.labels().to_dict("list")) == states.pop()
    assert not states


def test_a_task_is_not_paid_past_a_budget_that_an_amend_used_up():
    session = open_session(TEXTS, budget=0.03)
    task = session.ask()
    session.amend((task.row + 1) % len(TEXTS), True)
    with pytest.raises(ValueError, match="budget"):
        session.tell(task, True)
    assert (session.ask(), session.spent) == (None, 0.03)


def test_a_written_example_can_be_repeated_corrected_and_withdrawn():
    session = open_session(TEXTS, policy=nm.policies.GL())
    drive(session, lambda task: "stlen card", 2)
    assert (session.spent, session.labels()["row"].isna().tolist()) == (0.3, [True, True])
    session.amend("stlen card", "stolen card")
    assert session.labels()[["text", "label"]].to_numpy().tolist() == [["stolen card", True]] * 2
    session.amend("stolen card", None)
    assert (session.labels().empty, session.spent) == (True, 0.3)
    with pytest.raises(ValueError, match="No written example"):
        session.amend("stlen card", True)
    session.amend("stolen card", True)
    assert (session.labels()["text"].tolist(), session.spent) == (["stolen card"] * 2, 0.3)


@pytest.mark.parametrize("row", [-1, 120, 1.5, True, None])
def test_a_row_outside_the_table_is_refused(row):
    with pytest.raises(ValueError, match="from 0 to 119"):
        open_session(TEXTS).amend(row, True)


def test_the_model_has_seen_answers_given_in_mid_batch():
    session = open_session(TEXTS, policy=nm.policies.MBCB())
    with pytest.raises(ValueError, match="no model yet"):
        session.model()
    asked = drive(session, lambda task: task.row % 2 == 0, 10)
    vocabulary = session.model()["tfidfvectorizer"].vocabulary_
    assert all(f"ref{task.row}" in vocabulary for task in asked)


def test_search_takes_plain_words_in_any_case_and_script():
    texts = [
        "card Stolen today",
        "STOLEN  card",
        "a.c (x)",
        "abc",
        "我的卡被盗了",
        "سرقت بطاقتي",
        "so 😡",
        "stolen card",
    ]
    session = open_session(texts, labels={0: True})
    found = {
        query: session.search(query)["row"].tolist() for query in ["stolen card", "a.c", "(", "被盗", "سرقت", "😡", ""]
    }
    assert list(found.values()) == [[1, 0], [2], [2], [4], [5], [6], []]
    assert session.search("today")[["text", "label"]].to_numpy().tolist() == [["card Stolen today", True]]


@pytest.mark.parametrize("limit", [-1, 2.5, "3"])
def test_search_and_similar_refuse_a_limit_that_is_no_count(limit):
    session = open_session(TEXTS)
    for find in (session.search, session.similar):
        assert len(find("card", limit=2)) == 2
        with pytest.raises(ValueError, match="limit="):
            find("card", limit=limit)


def test_a_warning_names_the_callers_line(tmp_path):
    open_session([*TEXTS, "a new row"], theirs := tmp_path / "theirs.nbmetaal").amend([0, 1, len(TEXTS)], True)
    session = open_session(TEXTS)
    with pytest.warns(UserWarning, match="that this table lacks") as caught:
        session.merge(theirs)
    assert {each.filename for each in caught} == {__file__}


def test_a_test_set_gives_the_true_learning_curve():
    session = open_session(TEXTS, test=tickets(seed=1), budget=3)
    session.run(ORACLE, progress=False)
    assert session.history.rounds[-1].test == session.score(*tickets(seed=1))
    assert session.history.rounds[-1].test["precision"] > 0.9


@pytest.mark.parametrize(
    "settings",
    [{"budget": -1}, {"budget": "ten"}, {"budget": np.nan}, {"seed": -1}, {"policy": "MBCB"}, {"learner": 3}],
    ids=str,
)
def test_a_bad_setting_is_named_and_leaves_no_file(settings, path):
    with pytest.raises(ValueError, match=next(iter(settings))):
        open_session(TEXTS, path, **settings)
    assert not path.exists()


@pytest.mark.parametrize("price", [0, -1, np.inf, np.nan, "cheap"])
def test_a_price_is_above_zero(price):
    with pytest.raises(ValueError, match="label price"):
        nm.Prices(label=price)


def test_a_budget_that_is_lowered_under_the_spending_finishes_the_session():
    session = open_session(TEXTS)
    drive(session, ORACLE, 40)
    session.set_budget(0.1)
    assert session.run(ORACLE) == 0


def test_a_kind_that_was_turned_down_is_offered_again_with_a_new_budget():
    session = open_session(TEXTS, policy=nm.policies.GL(), prices=nm.Prices(label=None))
    assert session.run(lambda task: nm.SKIP, progress=False) == 3
    session.set_budget(5)
    assert session.ask().kind == "generate"
