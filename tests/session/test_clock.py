import pytest

import nbmetaal as nm
from tests.support import open_session, tickets

TEXTS, _ = tickets(300)


def prices_quoted(session, times):
    quoted = []
    for seconds in times:
        task = session.ask()
        quoted.append(round(task.price * 60, 3))
        session.tell(task, True, seconds=seconds)
    return quoted


def test_a_task_is_priced_at_the_mean_time_so_far_with_idle_time_left_out(path):
    with open_session(TEXTS, path, minutes=10) as session:
        assert prices_quoted(session, [3, 9, 3600, 3, 200]) == [6, 3, 6, 6, 5]
        # The two breaks count as usual answers.
        assert (session.labels()["cost"] * 60).tolist() == pytest.approx([3, 9, 6, 3, 5], abs=1e-3)
    assert nm.Session(TEXTS, path).ask().price * 60 == pytest.approx(5, abs=1e-3)


def test_a_slow_reader_is_not_taken_for_an_absent_one():
    assert prices_quoted(open_session(TEXTS, minutes=60), [150, 210, 180]) == [6, 150, 180]


def test_a_first_long_break_does_not_set_the_pace():
    assert prices_quoted(open_session(TEXTS, minutes=60), [1200, 4, 4]) == [6, 6, 4]


def test_the_minutes_run_out():
    session = open_session(TEXTS, minutes=1)
    prices_quoted(session, [6] * 10)
    assert (session.ask(), session.spent) == (None, 1)


def test_seconds_run_from_the_first_ask(monkeypatch):
    session, now = open_session(TEXTS, minutes=5), [100.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    session.ask()
    now[0] += 4
    session.tell(session.ask(), True)
    assert session.answers()["seconds"].tolist() == [4]


def test_minutes_and_money_do_not_mix(path):
    with pytest.raises(ValueError, match="not both"):
        open_session(TEXTS, minutes=5, budget=5)
    prices_quoted(open_session(TEXTS, path, minutes=5), [3])
    with pytest.raises(ValueError, match="in minutes"):
        nm.Session(TEXTS, path, budget=5)


def test_what_is_spent_is_the_time_really_taken():
    session, times = open_session(TEXTS, minutes=5), [30, 1, 1, 1, 1, 2, 15]
    prices_quoted(session, times)
    session.tell(session.ask(), nm.SKIP, seconds=9)
    assert session.spent * 60 == pytest.approx(sum(times) + 9, abs=1e-3)
    assert sum(payment.cost for payment in session.history.payments) == pytest.approx(session.spent)


def test_the_limit_holds_when_the_person_slows_down():
    session, taken = open_session(TEXTS, minutes=5, policy=nm.policies.LabelRandom()), []
    while task := session.ask():
        taken.append(1 if len(taken) < 100 else 20)
        session.tell(task, False, seconds=taken[-1])
    assert sum(taken) == 300


def test_an_answer_that_runs_over_the_limit_is_kept():
    session = open_session(TEXTS, minutes=0.2)
    session.tell(session.ask(), True, seconds=30)
    assert (len(session.labels()), session.spent, session.ask()) == (1, 0.5, None)


def test_each_labeller_has_a_pace_of_their_own(path):
    prices_quoted(open_session(TEXTS, path, minutes=60, by="quick"), [2, 2])
    assert prices_quoted(nm.Session(TEXTS, path, by="slow"), [40, 40]) == [6, 40]
    assert prices_quoted(nm.Session(TEXTS, path, by="quick"), [2]) == [2]


def test_a_limit_in_minutes_ends_a_script_that_answers_at_once():
    session = open_session(TEXTS, minutes=0.6, policy=nm.policies.GL())
    assert 0 < session.run(lambda task: f"stolen card {task.ticket}", progress=False) <= 3600
