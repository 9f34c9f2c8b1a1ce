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


def test_a_task_costs_the_mean_time_so_far_with_idle_time_left_out(path):
    with open_session(TEXTS, path, minutes=10) as session:
        assert prices_quoted(session, [3, 9, 3600, 3, 200]) == [6, 3, 6, 6, 5]
        assert session.spent * 60 == pytest.approx(26, abs=1e-3)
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
    monkeypatch.setattr("nbmetaal.session.loop.time.monotonic", lambda: now[0])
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
