import json
import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare
from sklearn.linear_model import LogisticRegression

import nbmetaal as nm
from nbmetaal.policies import ALBL, COMB, LSA, MBCB, ALBLTrain, FixedBlend, Single
from nbmetaal.policies.comb import entropy_reward, exp4_chances
from nbmetaal.policies.rewards import Evidence
from nbmetaal.primitives import GeneratePositive
from nbmetaal.strategies import Quire, Random, Uncertainty
from tests.support import blobs, drive, oracle_for, tickets

BANDITS = [ALBL, ALBLTrain, COMB, LSA]
ROWS = np.arange(10)
LINE = nm.prepare(ROWS[:, None])
BLOBS, TRUTH = nm.prepare(blobs(80)[0]), blobs(80)[1]


def first(state):
    return -np.arange(len(state.pool))


def last(state):
    return np.arange(len(state.pool))


class Fixed(nm.learners.Learner):
    """Takes the upper half of the rows for positives, whatever it is told."""

    class Model(nm.learners.Model):
        def probabilities(self, pool):
            return 1.0 * (np.arange(len(pool)) >= len(pool) / 2)

        def estimator(self):
            raise NotImplementedError

    def fit(self, pool, training, target, seed):
        return self.Model(pool)


def on_line(policy, queries, pool=LINE, **settings):
    return nm.Session(pool, None, policy=policy, learner=Fixed(), budget=queries, prices=nm.Prices(1), **settings)


def on_blobs(policy, queries=12, **settings):
    session = nm.Session(BLOBS, None, policy=policy, learner=LogisticRegression(), budget=0.03 * queries, **settings)
    drive(session, oracle_for(TRUTH))
    return session


def first_round(policy, row, answer):
    """The finished first round of a run of eight queries on ten rows that happens to start at `row`."""
    sessions = (on_line(policy, 8, seed=seed) for seed in range(100))
    session = next(session for session in sessions if session.ask().row == row)
    session.tell(session.ask(), answer)
    session.ask()
    return session.history.rounds[0]


def test_exp4p_update_by_hand():
    # K = 2, T = 8: p_min = sqrt(ln 2 / 16) = 0.20814, and the doubt is sqrt(ln 20 / 16) / 0.5 = 0.86541.
    # Row 0 has q = 0.5 + 0.5 / 10 = 0.55, and the model is right on it: reward = 1 / 0.55 / (10 × 8) = 0.022727.
    # The gains are 0.10407 × (0.022727 × (1, 0.1) / 0.55 + 0.86541).
    finished = first_round(ALBL([first]), 0, False)
    assert finished.numbers["probabilities"] == {"first": 0.5, "Random": 0.5}
    assert finished.outcome["reward"] == pytest.approx(0.022727, abs=1e-6)
    assert finished.outcome["log_weights"] == pytest.approx([0.094363, 0.090493], abs=1e-6)
    assert finished.outcome["probabilities"]["first"] == pytest.approx(0.500565, abs=1e-6)
    assert first_round(ALBL([first]), 0, True).outcome["reward"] == 0
    assert first_round(ALBLTrain([first]), 0, False).outcome["reward"] == 1


def test_exp4_update_by_hand():
    # m = K = 2, T = 8: γ = sqrt(2 ln 2 / (1.71828 × 8)) = 0.317567. Weights of 3 to 1 mix the advice to (0.8, 0.2).
    chances, gains = exp4_chances(np.log([3, 1]), np.array([[0.9, 0.1], [0.5, 0.5]]), 8)
    assert chances == pytest.approx([0.704730, 0.295270], abs=1e-6)
    assert gains[:, 0] == pytest.approx([0.202780, 0.112655], abs=1e-6)
    assert [entropy_reward(*pair) for pair in [(1, 0), (0.3, 0.3), (0, 1)]] == pytest.approx([0, 0.5, 1])
    # Asking row 0 leaves 5 of 9 predicted positive: the entropy falls from 1 to 0.991076.
    outcome = first_round(COMB([first, last]), 0, False).outcome
    assert outcome["reward"] == pytest.approx(0.492973, abs=1e-6)
    assert outcome["log_weights"] == pytest.approx([0.317567 * 0.492973, 0], abs=1e-6)


def test_linucb_update_by_hand():
    # Row 9 has z = (1, 0.5), so u = 1.5 × sqrt(1.25). A reward of 1 gives A = I + z z', b = z and w = z / 2.25.
    session = on_line(LSA([last]), 2)
    drive(session, lambda task: task.row == 9)
    one, two = session.history.rounds
    assert one.numbers["draws"][0]["weight"] == pytest.approx(1 / 1.677051)
    assert one.outcome["A"] == [[2, 0.5], [0.5, 1.25]]
    assert one.outcome["weights"] == pytest.approx({"last": 4 / 9, "last reward": 2 / 9})
    # Row 8 has z = (1, 1), so u = 2 / 3 + 1.5 × sqrt(1). The model is wrong on it.
    reward = (1 / 1.677051) / (1 / 1.677051 + 6 / 13)
    assert two.outcome["reward"] == pytest.approx(reward)
    assert two.outcome["b"] == pytest.approx([1 + reward, 0.5 + reward])


LEANING = {"probabilities": {"first": 0.7, "last": 0.1, "Random": 0.2}}


def test_albl_draws_rows_as_often_as_it_journals():
    policy, counts, chances = ALBL([first, last], experience=LEANING), Counter(), {}
    for seed in range(1000):
        session = on_line(policy, 8, seed=seed)
        row = session.ask().row
        counts[row] += 1
        chances[row] = 1 / (10 * session.history.rounds[0].numbers["draws"][0]["weight"])
    shares = session.history.rounds[0].numbers["probabilities"]
    expected = shares["Random"] / 10 + shares["first"] * (ROWS == 0) + shares["last"] * (ROWS == 9)
    assert [chances[row] for row in ROWS] == pytest.approx(expected)
    assert chisquare([counts[row] for row in ROWS], 1000 * expected).pvalue > 0.01


@pytest.mark.parametrize(
    "policy",
    [COMB([first, last], experience={"probabilities": {"first": 4, "last": 1}}), FixedBlend([first, last], [4, 1])],
)
def test_comb_and_the_fixed_blend_draw_as_often_as_they_journal(policy):
    sessions = [on_line(policy, 8, seed=seed) for seed in range(500)]
    at_first = [session for session in sessions if session.ask().row == 0]
    numbers = at_first[0].history.rounds[0].numbers
    chance = numbers["draws"][0]["chance"] if isinstance(policy, COMB) else numbers["probabilities"]["first"]
    assert len(at_first) / 500 == pytest.approx(chance, abs=3 * math.sqrt(chance * (1 - chance) / 500))


def test_weighted_accuracy_is_unbiased_where_training_accuracy_is_not():
    # The fixed model is wrong on the first 30 of 100 rows, which are just those that the strategy asks.
    pool, truth = nm.prepare(np.arange(100)[:, None]), (np.arange(100) < 30) | (np.arange(100) >= 50)
    weighted, plain = [], []
    for seed in range(200):
        session = on_line(ALBL([first]), 15, pool, seed=seed)
        asked = drive(session, oracle_for(truth))
        draws = sum(len(past.numbers["draws"]) for past in session.history.rounds)
        weighted.append(session.history.rounds[-1].outcome["reward"] * 15 / draws)
        plain.append(np.mean([task.row >= 30 for task in asked]))
    assert np.mean(weighted) == pytest.approx(0.7, abs=3 * np.std(weighted) / math.sqrt(200))
    assert np.mean(plain) < 0.45


def test_the_balanced_reward_gives_a_rare_class_half():
    missed = Evidence(np.array([97.0, 2, 1]), np.array([False, True, True]), np.array([True, False, True]))
    assert missed.accuracy() == pytest.approx(0.98)
    assert missed.accuracy(balanced=True) == pytest.approx((1 + 1 / 3) / 2)
    assert first_round(LSA([first], balanced=True), 0, False).outcome["reward"] == 0.5
    assert first_round(ALBL([first], balanced=True), 0, False).outcome["reward"] == pytest.approx(1 / 88)


@pytest.mark.parametrize("bandit", BANDITS)
def test_a_skip_teaches_nothing(bandit):
    session = on_line(bandit([first, last]), 8)
    session.tell(session.ask(), nm.SKIP)
    session.ask()
    skipped = session.history.rounds[0]
    assert skipped.outcome["reward"] is None
    assert skipped.outcome[bandit.learns] == pytest.approx(skipped.numbers[bandit.learns])


def test_a_corrected_label_counts_as_it_now_stands():
    session = on_line(LSA([first]), 2)
    session.tell(session.ask(), True)
    task = session.ask()
    session.amend(0, False)
    session.tell(task, False)
    session.ask()
    assert [past.outcome["reward"] for past in session.history.rounds] == [0, 1]


def test_free_draws_are_not_asked_and_come_to_an_end():
    session = on_line(ALBL([Random()]), 5, nm.prepare(np.arange(500)[:, None]), labels=dict.fromkeys(range(498), True))
    assert sorted(task.row for task in drive(session, lambda task: True)) == [498, 499]
    assert session.spent == 2
    assert all(1 < len(past.numbers["draws"]) <= 22 for past in session.history.rounds)


def test_the_horizon_doubles_with_no_budget_and_follows_one_that_is_set():
    session = on_line(ALBL([first]), None, nm.prepare(np.arange(300)[:, None]))
    drive(session, lambda task: False, 65)
    session.set_budget(100)
    drive(session, lambda task: False)
    assert [past.numbers["horizon"] for past in session.history.rounds] == [64] * 64 + [128] + [100] * 35


@pytest.mark.parametrize("blender", [*BANDITS, FixedBlend])
def test_a_blender_beats_its_harmful_strategy(blender):
    def harmful(state):
        return -Uncertainty()(state)

    data, truth = blobs(300)
    pool, labels = nm.prepare(data), {int(truth.argmax()): True, int(truth.argmin()): False}

    def error(policy):
        session = nm.Session(pool, None, policy=policy, learner=LogisticRegression(), labels=labels, budget=0.6)
        drive(session, oracle_for(truth))
        return np.mean(session.fitted().predictions(pool) != truth)

    assert error(blender([Uncertainty(), harmful])) < error(Single(harmful))


@pytest.mark.parametrize("blender", [*BANDITS, FixedBlend])
def test_members_share_one_fit_a_round(blender):
    class Counted(LogisticRegression):
        fits = 0

        def fit(self, inputs, labels):
            Counted.fits += 1
            return super().fit(inputs, labels)

    policy = blender([Uncertainty(), nm.strategies.MostLikelyPositive(), Quire()])
    session = nm.Session(BLOBS, None, policy=policy, learner=Counted(), labels=dict(enumerate(TRUTH[:10])))
    drive(session, oracle_for(TRUTH), 10)
    assert Counted.fits <= 10


@pytest.mark.parametrize("blender", [*BANDITS, FixedBlend, Single])
def test_a_blender_is_an_arm_of_mbcb(blender, path):
    (texts, truth), arm = tickets(200, share=0.1), blender()
    settings = {"policy": MBCB([arm, GeneratePositive()], batch=6, exploration=0.01), "budget": 4}
    clean = nm.Session(texts, None, learner=nm.learners.BagOfWords(), **settings)
    expected = drive(clean, oracle_for(truth))
    with nm.Session(texts, path, learner=nm.learners.BagOfWords(), **settings) as session:
        asked = drive(session, oracle_for(truth), 20)
    with nm.Session(texts, path) as session:
        assert asked + drive(session, oracle_for(truth)) == expected
    assert {past.arm for past in clean.history.rounds} == {arm.name, "Generate-Positive"}
    if blender in BANDITS:
        own = [past for past in clean.history.rounds if past.arm == arm.name]
        assert own[-1].outcome["reward"] > 0
        assert own[-1].numbers[arm.learns] != own[0].numbers[arm.learns]
        assert clean.experience()[arm.learns] == own[-1].outcome[arm.learns]


@pytest.mark.parametrize("bandit", BANDITS)
def test_learning_goes_on_after_the_table_is_sorted_and_cut(bandit, path):
    data, settings = blobs(80)[0], {"policy": bandit(), "learner": LogisticRegression()}
    with nm.Session(data, path, **settings) as session:
        gone = drive(session, oracle_for(TRUTH), 12)[0].row
    order = np.delete(np.arange(80), gone)[::-1]
    with nm.Session(data[order], path, **settings) as session:
        drive(session, oracle_for(TRUTH[order]), 5)
        assert len(session.labels()) == 17
        assert session.history.rounds[-2].outcome["reward"] > 0


@pytest.mark.parametrize("bandit", BANDITS)
def test_experience_passes_through_json_and_the_session_file(bandit, path):
    experience = json.loads(json.dumps(on_blobs(bandit()).experience()))
    policy = bandit(bandit().strategies[::-1], experience=experience)
    nm.Session(BLOBS, path, policy=policy).close()
    with nm.Session(BLOBS, path) as session:
        assert session.settings.policy == policy
        assert session.ask().source == f"T-{experience['blender']}"
        began, learned = session.history.rounds[0].numbers[bandit.learns], experience[bandit.learns]
    assert sorted(began, key=began.get) == sorted(learned, key=learned.get)
    if bandit in (COMB, LSA):
        assert began == pytest.approx(learned)


def test_zero_experience_is_plain_lsa():
    plain, zero = (on_blobs(LSA(experience=given)) for given in (None, {"weights": dict.fromkeys(LSA().names, 0)}))
    assert plain.labels()["row"].tolist() == zero.labels()["row"].tolist()
    assert plain.experience() == zero.experience()


def test_experience_steers_lsa():
    for liked, row in [("first", 0), ("last", 9)]:
        weights = {"first": 0, "last": 0, "last reward": 0} | {liked: 0.1}
        assert on_line(LSA([first, last], experience={"weights": weights}), 1).ask().row == row


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: ALBL([Uncertainty()], experience=LEANING), r"other strategies.*'first'.*'Uncertainty'"),
        (lambda: LSA([first, last], experience={"blender": "ALBL"} | LEANING), "comes from ALBL and holds no weights"),
        (lambda: LSA(experience="experience.json"), "json.load"),
        (lambda: COMB([first], experience={"probabilities": {"first": math.nan}}), "finite"),
        (lambda: COMB([first], experience={"probabilities": {"first": 0}}), "not all zero"),
        (lambda: on_blobs(Single(), 2).experience(), "no experience"),
        (lambda: ALBL([]), "list of strategies"),
        (lambda: ALBL(Uncertainty()), "list of strategies"),
        (lambda: ALBL([Uncertainty]), "brackets"),
        (lambda: Single("uncertainty"), "A strategy is"),
        (lambda: Single([first, last]), "one strategy"),
        (lambda: Single(batch=0), "batch"),
        (lambda: FixedBlend([first, last], [1]), "each of the 2"),
        (lambda: LSA(alpha=-1), "alpha"),
        (lambda: on_line(COMB([lambda state: [1, 2]]), 1).ask(), "each of the pool's 10 rows"),
    ],
)
def test_a_mistake_is_named(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()


@pytest.mark.parametrize("value", [0, np.nan, np.inf, -np.inf, True, [np.inf, 1, 2, np.nan, -np.inf] * 2])
@pytest.mark.parametrize("blender", [*BANDITS, FixedBlend, Single])
def test_ties_and_missing_scores_still_reach_every_row_once(blender, value):
    strategies = [lambda state: np.full(10, value)] * (1 if blender is Single else 2)
    session = on_line(blender(strategies, batch=4), None)
    assert sorted(task.row for task in drive(session, lambda task: task.row > 4)) == list(range(10))
    json.dumps([(past.numbers, past.outcome) for past in session.history.rounds], allow_nan=False)


@pytest.mark.parametrize("blender", [*BANDITS, FixedBlend, Single])
def test_each_reason_names_what_chose_the_row(blender):
    assert "last" in first_round(blender([last]), 9, True).reason
