"""Finding every positive, and the statement that says when to stop."""

import numpy as np
import pytest

import nbmetaal as nm
from nbmetaal.goals.find_bound import Bound, Draws
from tests.support import (
    CLASSES,
    TARGET,
    blobs,
    drive,
    in_another_kernel,
    oracle_for,
    sorted_tickets,
    sorter_for,
    tickets,
)

TEXTS, TRUTH = tickets(800, 0.1)
POOL, ORACLE = nm.prepare(TEXTS), oracle_for(TRUTH)


def start(data=POOL, path=None, **settings):
    return nm.Session(data, path, **{"target": TARGET, "goal": nm.FindAll(recall=0.9)} | settings)


def until_stop(session, oracle=ORACLE):
    while not session.stop_signal().stop:
        assert drive(session, oracle, 10)
    return session.stop_signal()


def test_it_reads_the_likeliest_first_and_stops_well_before_the_end():
    session = start()
    assert TRUTH[[task.row for task in drive(session, ORACLE, 100)]].sum() >= 76
    assert not (early := session.stop_signal()).stop and early.at_least < 0.9 and "A guess" in str(early)
    signal = until_stop(session)
    assert signal.found == 80 and 0.9 <= signal.at_least < 1 and signal.read < 500
    assert signal.read - 100 <= 2 * early.more_to_read
    assert "with 95% confidence you have found at least 9" in str(signal)


def test_with_a_random_order_and_a_look_after_every_answer_it_rarely_stops_too_soon():
    def stops_too_soon(seed):
        order = np.random.default_rng(seed).permutation(1000) < 200
        # The last moment at which fewer than 95% are found; a total that is ruled out stays so.
        read = order[: np.flatnonzero(order)[189]]
        draws = Draws(read, ~read, read, 1000 - np.arange(len(read)), np.zeros(len(read), int), 1000 - len(read))
        return Bound(draws, 0.95, 0.95).most < 200

    assert sum(map(stops_too_soon, range(300))) <= 15


def test_known_labels_and_rows_that_the_person_picks_prove_nothing_about_the_rest():
    positives, negatives = np.flatnonzero(TRUTH), np.flatnonzero(~TRUTH)
    session = start(
        labels=dict.fromkeys(positives[:40].tolist(), True) | dict.fromkeys(negatives[:300].tolist(), False)
    )
    for row in negatives[300:600].tolist():
        session.amend(row, False)
    assert (signal := session.stop_signal()).most == 40 + 160 and not signal.stop


def test_skipped_rows_may_all_be_positives():
    session = start()
    drive(session, lambda task: nm.SKIP if TRUTH[task.row] and task.row % 2 else ORACLE(task))
    assert not (signal := session.stop_signal()).stop and signal.most >= 80 and "skipped" in str(signal)
    for row in session.skipped()["row"].tolist():
        session.amend(row, True)
    assert session.stop_signal().stop


def test_rows_that_are_appended_withdraw_the_advice_until_they_are_read(path):
    until_stop(start(path=path))
    more, truth = tickets(200, 0.3, seed=5)
    session = nm.Session([*TEXTS, *(f"{text} new" for text in more)], path)
    assert not session.stop_signal().stop
    assert until_stop(session, oracle_for(np.append(TRUTH, truth))).found >= 0.9 * 140


def test_an_assistant_orders_the_reading_but_its_answers_do_not_count():
    session = start(assistant=nm.Assistant(ORACLE, limit=800, write=False))
    session.assist()
    assert (signal := session.stop_signal()).read == 0 and not signal.stop


def test_a_session_changes_its_goal_and_keeps_its_answers(path):
    with nm.Session(POOL, path, target=TARGET) as session:
        drive(session, ORACLE, 22)
    labels, session = session.labels(), start(path=path)
    assert session.labels().equals(labels) and session.ask().source == "Label-Likeliest"
    assert nm.Session(POOL, path).settings.goal == nm.FindAll(recall=0.9)
    assert nm.Session(POOL, path, goal=nm.BestClassifier()).ask().source != "Label-Likeliest"


def test_a_table_of_numbers_starts_from_known_rows():
    numbers, truth = blobs(600, 0.1)
    session = start(numbers, labels={int(truth.argmax()): True, int(truth.argmin()): False})
    assert until_stop(session, oracle_for(truth)).found >= 54


def test_each_of_several_classes_has_a_statement_of_its_own():
    texts, answers = sorted_tickets(400)
    signals = until_stop(start(texts, target=CLASSES), sorter_for(answers))
    assert all(signals[name].found >= 0.9 * answers.count(name) for name in CLASSES)


def test_a_team_stops_only_once_every_member_has_read_their_part(path):
    one, two = (
        in_another_kernel(POOL, path, target=TARGET, goal=nm.FindAll(0.9), by=by, team=["a", "b"]) for by in "ab"
    )
    drive(one, ORACLE, 300)
    assert not one.stop_signal().stop
    assert until_stop(two).found >= 72


def test_a_random_sample_is_evidence_too():
    session = start(policy=nm.policies.LabelActive())
    for row in np.flatnonzero(TRUTH).tolist():
        session.amend(row, True)
    session.audit(400)
    drive(session, ORACLE, 400)
    assert session.stop_signal().stop


def test_a_small_table_asks_for_no_writing_and_a_large_barren_one_for_little():
    assert {task.kind for task in drive(start(), lambda task: False, 60)} == {"label"}
    asked = drive(start(tickets(3000, 0)[0]), oracle_for(np.zeros(3000)), 100)
    assert 1 <= sum(task.kind == "generate" for task in asked) <= 3


@pytest.mark.parametrize("options", [{"recall": 95}, {"recall": 0}, {"confidence": 1}])
def test_a_share_that_is_none_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        nm.FindAll(**options)
