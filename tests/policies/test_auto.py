from collections import Counter
from functools import cache

import numpy as np
import pytest
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import nbmetaal as nm
from nbmetaal.experiments import simulate
from nbmetaal.policies import Auto
from nbmetaal.primitives import GenerateNegate, GeneratePositive, LabelRandom
from tests.support import CLASSES, TARGET, blobs, drive, oracle_for, sorted_tickets, sorter_for, tickets

TEXTS, TRUTH = tickets(1000, 0.02)
POOL, TEST = nm.prepare(TEXTS), tickets(1000, 0.02, seed=1)
HARD = [nm.demo.problem(seed=seed) for seed in range(3)]  # positives of many kinds, and near misses
NO_WRITING = nm.Prices(generate=None)


def run(steps, oracle=None, **settings):
    session = nm.Session(POOL, None, **settings)
    return session, drive(session, oracle or oracle_for(TRUTH), steps)


@cache
def f1_where_it_is_hard(**settings):
    curves = (simulate(each, budget=4, seed=seed, checkpoints=[1], **settings)[0] for seed, each in enumerate(HARD))
    return np.mean([curve["f1"].iloc[-1] for curve in curves])


def test_the_description_finds_a_rare_positive_within_the_first_few_questions():
    _, asked = run(3, target="theft and swindles")
    assert TRUTH[[task.row for task in asked]].any()
    assert "description" in asked[0].reason


@pytest.mark.parametrize("target", [TARGET, "", "late delivery"])
def test_learns_a_rare_class_with_a_good_a_missing_or_a_misleading_target(target):
    session, asked = run(50, target=target)
    assert session.score(*TEST)["f1"] > 0.8
    if target != TARGET:
        assert [task.source for task in asked[:20]].count("Search-Target") <= 10


def test_a_misleading_target_gives_way_also_where_nobody_writes():
    _, asked = run(40, lambda task: False, target="late delivery", prices=NO_WRITING)
    assert Counter(task.source for task in asked[10:])["Label-Random"] >= 15


def test_writes_less_when_writing_is_dear_or_repeats_itself():
    def written(writer=None, **settings):
        count = 0
        for seed, problem in enumerate(HARD):
            crowd = nm.demo.crowd(seed=seed)
            session = nm.Session(problem.pool, None, target=problem.target, seed=seed, **settings)
            asked = drive(session, lambda task, crowd=crowd: (task.kind == "generate" and writer) or crowd(task), 60)
            count += sum(task.kind == "generate" for task in asked)
        return count

    cheap = nm.Prices(generate=0.05)
    assert written(prices=nm.Prices(generate=3)) < written()
    assert written("A thief took my money", prices=cheap) < written(prices=cheap)


@pytest.mark.parametrize(
    ("rival", "lead"),
    [
        ({"policy": nm.policies.LabelActive(batch=5)}, 0.1),
        ({"learner": nm.learners.BagOfWords()}, 0.15),
        ({"learner": nm.learners.Default(dense=False)}, 0.05),
    ],
    ids=["uncertainty sampling", "the paper's learner", "no word vectors"],
)
def test_where_there_is_room_to_lose_it_leads_its_rivals(rival, lead):
    assert 0.6 < f1_where_it_is_hard() < 0.95
    assert f1_where_it_is_hard(**rival) < f1_where_it_is_hard() - lead


def test_the_unit_of_the_prices_does_not_matter():
    _, dollars = run(40, target=TARGET)
    _, seconds = run(40, target=TARGET, prices=nm.Prices(label=3, generate=15))
    assert [(task.kind, task.row) for task in seconds] == [(task.kind, task.row) for task in dollars]


def test_every_round_takes_the_lowest_bound_says_why_and_leaves_time_to_refit():
    session, _ = run(200, target=TARGET, policy=Auto(batch=12))
    for past in session.history.rounds:
        arms = past.numbers["arms"]
        assert past.arm == min(arms, key=lambda name: arms[name]["bound"])
        assert f"{arms[past.arm]['estimate']:.2f}" in past.reason
        assert 0 < past.lag < len(past.slots) <= 12
    assert len(session.history.rounds[0].slots) == 5


def test_a_positive_that_the_model_foresaw_earns_little():
    texts, truth = tickets(300, 0.5)
    session = nm.Session(texts, None, policy=Auto([LabelRandom()]))
    drive(session, oracle_for(truth), 100)
    first, last = (session.history.rounds[at] for at in (0, -2))
    assert last.outcome["surprise"] / last.positives < 0.3 * first.outcome["surprise"] / first.positives


def test_finds_the_kinds_of_positives_that_its_first_answers_lacked():
    recalls = []
    for seed in range(3):
        problem = nm.demo.problem(seed=seed)
        recalls.append(simulate(problem, budget=15, seed=seed, checkpoints=[1])[0]["recall"].iloc[-1])
    assert np.mean(recalls) > 0.9


def test_an_arm_that_dries_up_is_left():
    class Lucky(LabelRandom):
        name = "Lucky"

        def choose(self, state, count):
            return state.best(TRUTH + np.zeros(len(TRUTH)), count)

    session, _ = run(80, policy=Auto([Lucky(), GeneratePositive()]), prices=nm.Prices(generate=0.3))
    arms = [past.arm for past in session.history.rounds]
    assert arms[:2] == ["Lucky", "Lucky"]
    assert "Generate-Positive" in arms


@pytest.mark.parametrize("learner", [nm.learners.BagOfWords(), LinearSVC(), DecisionTreeClassifier()], ids=repr)
def test_finds_the_positives_with_other_learners(learner):
    session, _ = run(100, target=TARGET, learner=learner)
    assert session.labels().dropna(subset="row")["label"].sum() >= 10


def test_the_default_learner_serves_the_paper_s_policy():
    session, _ = run(60, policy=nm.policies.MBCB(batch=10))
    assert session.score(*TEST)["f1"] > 0.6


@pytest.mark.parametrize("options", [{"arms": []}, {"arms": [GenerateNegate()]}, {"batch": 0}])
def test_refuses_senseless_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Auto(**options)


def test_a_pool_without_positives_gets_few_writing_tasks_and_says_so():
    texts, truth = tickets(2000, 0)
    asked = drive(nm.Session(texts, None, target=TARGET), oracle_for(truth), 200)
    assert sum(task.kind == "generate" for task in asked) <= 20
    assert "no positives, or very few" in asked[-1].reason


def test_a_good_strategy_gets_nearly_all_of_the_queries_from_a_harmful_one():
    def harmful(state):
        return -nm.strategies.Uncertainty()(state)

    numbers, truth = blobs(400)
    policy = Auto(strategies=[harmful, nm.strategies.Uncertainty()])
    asked = drive(
        nm.Session(numbers + np.random.default_rng(0).normal(size=numbers.shape), None, policy=policy),
        oracle_for(truth),
        60,
    )
    assert [task.source for task in asked[30:]].count("Uncertainty") >= 24


def test_near_misses_can_be_an_arm():
    _, asked = run(150, target=TARGET, policy=Auto([*Auto().arms, GenerateNegate()]))
    assert 0 < sum(task.kind == "negate" for task in asked) < 50


def test_a_doubtful_yes_is_asked_again_as_far_as_the_person_slips():
    def second_looks(slip_rate):
        session = nm.Session(POOL, None, target=TARGET, prices=NO_WRITING)
        asked = drive(session, nm.experiments.Crowd(TRUTH, slip_rate=slip_rate), 400)
        wrong = session.labels().query("label")["row"].map(lambda row: not TRUTH[row]).sum()
        return sum(task.source == "Second-Look" for task in asked), wrong

    (careful, _), (slipping, wrong) = second_looks(0), second_looks(0.1)
    assert careful <= 5 and slipping >= 20 and wrong <= 15


@pytest.mark.parametrize("error_rate", [0, 0.15])
def test_plain_negatives_show_errors_that_a_second_look_would_repeat(error_rate):
    texts, truth = tickets(20_000, 0.002)
    known = dict.fromkeys(np.flatnonzero(truth)[:10].tolist(), True)
    session = nm.Session(texts, None, target=TARGET, prices=NO_WRITING, labels=known)
    session.run(nm.experiments.Crowd(truth, error_rate=error_rate), tasks=700, progress=False)
    assert session.fitted().mistakes.is_careless.tolist() == [False, bool(error_rate)]  # the known labels come first


def test_of_several_classes_each_gets_its_turn_also_one_that_is_absent():
    texts, answers = sorted_tickets(600)
    session = nm.Session(texts, None, target=CLASSES | {"absent": "a recipe for soup"}, prices=NO_WRITING)
    drive(session, sorter_for(answers), 30)
    assert {past.target for past in session.history.rounds} == {*CLASSES, "absent"}
    assert session.score(texts, answers)["f1"] > 0.6


def test_another_learner_does_not_flag_most_rows_after_a_fruitful_search():
    problem = nm.demo.problem(3000, 9)
    terms = {"target": "a thief or a stranger took money", "learner": nm.learners.BagOfWords()}
    session = nm.Session(problem.pool, None, policy=nm.policies.Auto([nm.policies.SearchTarget()]), **terms)
    session.run(nm.demo.crowd(3000, 9), tasks=60, progress=False)
    assert session.labels()["label"].mean() > 0.5
    assert session.model().predict(problem.test.inputs).mean() < 0.25
