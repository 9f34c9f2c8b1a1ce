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
