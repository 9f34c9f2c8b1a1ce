import re

import pytest

import nbmetaal as nm
from nbmetaal import demo


def test_messages_are_distinct_finished_and_hold_no_answers():
    table = demo.messages()
    assert list(table.columns) == ["text"]
    assert len(table) == table["text"].nunique() == 4000
    assert not table["text"].str.contains(r"[\[\]{}<>|]").any()
    assert demo.problem().truth.sum() == 160


def test_the_seed_decides_the_messages():
    first = demo.messages(200, seed=1)
    demo.problem.cache_clear()
    assert first.equals(demo.messages(200, seed=1))
    assert not first.equals(demo.messages(200, seed=2))


def test_no_word_gives_the_class_away():
    problem = demo.problem()
    words = [set(re.findall(r"\w+", text.lower())) for text in problem.pool.inputs]
    for word in set().union(*words):
        hits = problem.truth[[word in row for row in words]]
        assert 2 * hits.sum() / (len(hits) + problem.truth.sum()) < 0.4, word


def test_pool_test_set_and_written_examples_share_no_text():
    problem = demo.problem()
    parts = [*problem.pool.inputs, *problem.test.inputs, *problem.written]
    assert len(parts) == len(set(parts))


def test_the_crowd_does_every_kind_of_task():
    session = nm.Session(demo.messages(), None, target=demo.TARGET, budget=6, policy=nm.policies.GenModify(batch=5))
    session.run(demo.crowd(), progress=False)
    assert set(session.answers()["kind"]) >= {"generate", "negate"}


def test_a_size_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="100,000 rows"):
        demo.messages(10**7)
