import pytest

import nbmetaal as nm
from tests.support import open_session, tickets


@pytest.mark.parametrize("policy", [nm.policies.LabelRandom(), nm.policies.GL()])
def test_the_demos_crowd_answers_nothing_in_another_table(policy):
    session = open_session(tickets(300)[0], policy=policy)
    with pytest.raises(ValueError, match="only the rows that it was made for"):
        session.run(nm.demo.crowd(), tasks=5, progress=False)
    assert session.labels().empty


def test_a_crowd_refuses_a_single_task_about_another_row():
    with pytest.raises(ValueError, match="only the rows that it was made for"):
        nm.demo.crowd()(open_session(tickets(300)[0]).ask())
    with pytest.raises(ValueError, match="only the rows that it was made for"):
        open_session(tickets(300)[0]).run(nm.experiments.Crowd([True] * 299), progress=False)


def test_the_demos_crowd_knows_its_rows_in_any_order_and_signs_its_answers():
    problem = nm.demo.problem()
    session = open_session(problem.pool.table[::-2], policy=nm.policies.LabelRandom(), by="one")
    session.run(nm.demo.crowd(), tasks=200, progress=False)
    answers = session.answers()
    assert answers["label"].tolist() == problem.truth[::-2][answers["row"].to_numpy(int)].tolist()
    assert answers["label"].any() and set(answers["by"]) == {"simulated crowd"}


def test_a_crowd_that_goes_by_position_keeps_to_its_first_table_even_as_that_grows():
    texts, truth = tickets(300)
    crowd = nm.experiments.Crowd(truth)
    for size in (200, 300):
        assert open_session(texts[:size], policy=nm.policies.LabelRandom()).run(crowd, tasks=3, progress=False) == 3
    with pytest.raises(ValueError, match="only the rows that it was made for"):
        open_session(texts[::-1]).run(crowd, progress=False)


def test_a_crowd_of_several_classes_answers_with_names_and_only_on_its_own_rows():
    crowd, truth = nm.demo.ticket_crowd(["fee", "lost"], 300), nm.demo.ticket_classes(300)
    terms = {"target": ["fee", "lost"], "policy": nm.policies.LabelRandom()}
    session = open_session(nm.demo.tickets(300), **terms)
    session.run(crowd, progress=False)
    assert session.table()["label"].tolist() == truth.replace({"fraud": "none", "refund": "none"}).tolist()
    with pytest.raises(ValueError, match="only the rows that it was made for"):
        open_session(tickets(300)[0], **terms).run(crowd, progress=False)


def test_a_truth_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="2 rows, and a truth for 1"):
        nm.experiments.Crowd([True], rows=["one", "two"])
    with pytest.raises(ValueError, match="truth of bools"):
        nm.experiments.Crowd(["fee"], error_rate=0.1)
