"""Each update rule of the MB-CB paper against numbers worked by hand."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import nbmetaal as nm
from nbmetaal.policies import GL, MBCB, GenModify, GenRand, GLHybrid, RoundRobin, Thompson
from nbmetaal.policies.gl_hybrid import final_slope
from nbmetaal.primitives import GenerateNegate, GeneratePositive, LabelActive, LabelPredPos, LabelRandom
from tests.support import blobs, drive, open_session, oracle_for, tickets

TEXTS, TRUTH = tickets(600)


def answer_round(session, positives=0):
    """Answer a whole round, the first `positives` of its labels with yes."""
    tasks = session.tasks()
    for place, task in enumerate(tasks):
        session.tell(task, place < positives if task.kind == "label" else f"stolen card {task.ticket}")
    return tasks[0].source


def decision(session):
    session.ask()
    last = session.history.rounds[-1]
    return last.arm, last.numbers["arms"]


def trained_on(session):
    return session.settings.policy.training(session.history.trainable(), session.pool, 0)


def test_mbcb_costs_and_bounds():
    session = open_session(TEXTS, policy=MBCB())
    assert answer_round(session, 0) == "Label-Active"

    # A batch without positives counts as one: 50 × 0.03 / 1. The bonus is sqrt(ln 1 / 1) = 0.
    arm, arms = decision(session)
    assert arm == "Generate-Positive"
    assert arms["Label-Active"] == {"pulls": 1, "estimate": 1.5, "bound": 1.5}
    assert arms["Generate-Positive"] == {"pulls": 0, "estimate": 0.15, "bound": 0.15}

    answer_round(session)  # 1 + (1 + 3) batches: 1.5 - sqrt(ln 5)
    arm, arms = decision(session)
    assert (arm, arms["Label-Active"]["bound"]) == ("Generate-Positive", pytest.approx(0.23136, abs=1e-5))

    answer_round(session)  # 1.5 - sqrt(ln 9)
    arm, arms = decision(session)
    assert (arm, arms["Label-Active"]["bound"]) == ("Label-Active", pytest.approx(0.01770, abs=1e-5))

    answer_round(session, 10)  # the mean of 1.5 and 0.15, less sqrt(ln 10 / 2)
    assert decision(session)[1]["Label-Active"] == pytest.approx(
        {"pulls": 2, "estimate": 0.825, "bound": -0.24798}, abs=1e-5
    )


def test_mbcb_gives_the_same_run_in_cents():
    truth = np.arange(600) % 60 == 0
    runs = [
        drive(open_session(TEXTS, policy=MBCB(batch=20), budget=20 * unit, prices=prices), oracle_for(truth))
        for unit, prices in [(1, nm.Prices()), (100, nm.Prices(3, 15, 10))]
    ]
    dollars, cents = ([(task.kind, task.row) for task in run] for run in runs)
    assert dollars == cents
    assert {kind for kind, _ in dollars} == {"label", "generate"}


def test_mbcb_tries_each_labelling_arm_and_then_prefers_the_cheaper():
    session = open_session(TEXTS, policy=MBCB([GeneratePositive(), LabelRandom(), LabelPredPos()], batch=10))
    assert [answer_round(session, 1), answer_round(session, 8)] == ["Label-Random", "Label-PredPos"]
    assert decision(session)[0] == "Label-PredPos"


@pytest.mark.parametrize("arms", [[], [GenerateNegate()], [LabelActive(), LabelActive()], ["uncertainty"]])
def test_mbcb_refuses_arms_that_it_cannot_compare(arms):
    with pytest.raises(ValueError, match="arms"):
        MBCB(arms)


def test_thompson_draws_the_rate_from_the_beta_posterior():
    rates = []
    for seed in range(150):
        session = open_session(TEXTS[:30], policy=Thompson(batch=10), seed=seed)
        answer_round(session, 0)
        arm, arms = decision(session)
        assert arms["Label-Active"]["estimate"] == pytest.approx(0.03 * 16 / 5)  # Beta(5, 11)
        assert (arm == "Generate-Positive") == (arms["Label-Active"]["bound"] > 0.15)
        rates.append(0.03 / arms["Label-Active"]["bound"])
    assert (np.mean(rates), np.std(rates)) == pytest.approx((0.3125, 0.1124), abs=0.025)


@pytest.mark.parametrize(("positives", "negatives"), [(0, 3), (1, 3), (4, 12), (20, 30)])
def test_make_balanced_keeps_three_negatives_for_each_positive(positives, negatives):
    session = open_session(TEXTS, policy=MBCB())
    answer_round(session, positives)
    assert np.bincount(trained_on(session).labels, minlength=2).tolist() == [negatives, positives]
    assert len(session.labels()) == 50


def test_make_balanced_keeps_a_corrected_answer():
    session = open_session(TEXTS, policy=MBCB())
    answer_round(session, 0)
    row = int(session.labels()["row"].iloc[-1])
    session.amend(row, True)
    session.amend(row, False)
    assert row in trained_on(session).rows


@pytest.mark.parametrize(("policy", "assumed"), [(GL(batch=4), 12), (GenRand(batch=4), 4), (GenModify(batch=4), 0)])
def test_written_positives_bring_assumed_negatives(policy, assumed):
    session = open_session(TEXTS[:20], policy=policy, labels={0: True, 1: False})
    drive(session, oracle_for(TRUTH), steps=5 if isinstance(policy, GenModify) else 4)
    training = trained_on(session)
    assert len(set(training.assumed) - {0, 1}) == assumed
    assert session.labels()["row"].dropna().tolist() == [0, 1]


def test_fixed_schedules():
    def kinds(policy, steps):
        return "".join(task.kind[0] for task in drive(open_session(TEXTS, policy=policy), oracle_for(TRUTH), steps))

    assert kinds(RoundRobin(batch=2), 8) == "ggllggll"
    assert kinds(GenModify(batch=2), 8) == "ggnnggnn"
    assert kinds(GL(batch=2), 5) == "ggggg"


def test_gen_modify_writes_only_what_it_can_afford_to_edit():
    asked = drive(open_session(TEXTS, policy=GenModify(), budget=1), oracle_for(TRUTH))
    assert [task.kind for task in asked] == ["generate"] * 4 + ["negate"] * 4


def test_gl_hybrid_fits_a_line_to_the_last_four_of_six_records():
    curve = [(1, 0.0), (2, 0.9), (3, 0.5), (4, 0.6), (5, 0.6), (6, 0.8)]
    assert final_slope(curve[:5]) is None
    assert final_slope(curve) == pytest.approx(0.45 / 5)


@pytest.mark.parametrize(("threshold", "switches"), [(10.0, True), (-10.0, False)])
def test_gl_hybrid_switches_for_good(threshold, switches):
    session = open_session(TEXTS, policy=GLHybrid(batch=5, threshold=threshold))
    arms = [answer_round(session) for _ in range(9)]
    assert arms == ["Generate-Positive"] * 6 + ["Label-Active" if switches else "Generate-Positive"] * 3


def test_writing_comes_back_after_a_rest_and_then_rests_longer():
    session = open_session(TEXTS, policy=GL(batch=10))
    asked = drive(session, lambda task: False if task.kind == "label" else nm.SKIP, steps=310)
    assert [place for place, task in enumerate(asked) if task.kind == "generate"] == [0, 1, 2, 103, 304]


def test_mbcb_turns_to_writing_when_every_label_is_skipped():
    asked = drive(open_session(TEXTS, policy=MBCB()), lambda task: nm.SKIP, steps=15)
    assert "".join(task.kind[0] for task in asked) == "l" * 10 + "ggg" + "ll"


def test_writing_is_off_for_numbers():
    data, truth = blobs()
    asked = drive(open_session(data, policy=GL(batch=5), learner=LogisticRegression(), budget=0.6), oracle_for(truth))
    assert [task.kind for task in asked] == ["label"] * 20
