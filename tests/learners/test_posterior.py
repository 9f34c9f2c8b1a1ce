"""The posterior against brute force, and the model of wrong answers against labellers whose rates are known."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import nbmetaal as nm
from nbmetaal.features.blocks import Features, Product
from nbmetaal.learners.line import Line
from nbmetaal.learners.posterior import Posterior, Scale
from nbmetaal.learners.questions import most_telling
from tests.support import TARGET, drive, oracle_for, tickets

rng = np.random.default_rng(0)
WORDS, GRAMS = (sparse.random(*shape, "csr", np.float32, rng) for shape in [(150, 600, 0.01), (600, 300, 0.01)])
ROWS = Features({"words": WORDS, "letters": Product(WORDS, GRAMS), "dense": rng.normal(size=(150, 8)).astype("f") / 3})
LABELS = ROWS.blocks["dense"][:, 0] + rng.normal(size=150) / 5 > 0.2
WEIGHTS, KEYS, SCALES = rng.uniform(0.5, 2, 150), rng.integers(2**60, size=150), {"words": 2, "letters": 1, "dense": 9}
JOINED = np.hstack([2**0.5 * WORDS.toarray(), (WORDS @ GRAMS).toarray(), 3 * ROWS.blocks["dense"]])


def fitted(weights=WEIGHTS, firmness=np.inf, offset=0.0):
    scales = {name: Scale(scale, firmness) for name, scale in SCALES.items()}
    return Posterior(ROWS, scales, np.full(150, offset), KEYS).fit(LABELS, weights)


def test_the_mode_is_the_optimum_that_scikit_learn_finds():
    peer = LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=1000).fit(JOINED, LABELS, WEIGHTS)
    assert Line(fitted().weights()).margins(ROWS) == pytest.approx(peer.decision_function(JOINED), abs=0.1)


def test_it_finds_the_mode_from_a_prior_that_is_far_off():
    posterior = fitted(offset=-12)
    slopes = WEIGHTS * (LABELS - expit(posterior.margins))
    assert posterior.weights()["dense"] == pytest.approx(9 * slopes @ ROWS.blocks["dense"], abs=0.5)


@pytest.mark.parametrize(("exact", "share"), [(True, 0.15), (False, 0.3)])
def test_held_out_margins_are_near_those_of_real_refits(exact, share):
    posterior = fitted()
    refits = [fitted(WEIGHTS * np.where(np.arange(150) == row, 1e-6, 1)).margins[row] for row in range(30)]
    held_out, _ = posterior.held_out(exact)
    assert np.abs(held_out[:30] - refits).mean() < share * np.abs(posterior.margins[:30] - refits).mean()


def test_the_scale_goes_to_the_block_that_explains_the_answers():
    noise, telling = np.random.default_rng(1).normal(size=(2, 200, 20)).astype("f") / 20**0.5
    rows, scales = Features({"noise": noise, "telling": telling}), dict.fromkeys(["noise", "telling"], Scale(10, 3))
    posterior = Posterior(rows, scales, np.zeros(200), rng.integers(2**60, size=200))
    learned = posterior.fit(telling.sum(axis=1) > 0, np.ones(200)).scales
    assert learned["telling"] > 5 * learned["noise"] and sum(learned.values()) == pytest.approx(20)


def test_the_most_telling_rows_are_those_that_the_full_covariance_gives():
    shared, chances = rng.normal(size=(60, 5)), rng.uniform(0.05, 0.95, 60)
    covariance, undecided, expected = shared @ shared.T, chances * (1 - chances), []
    for _ in range(8):
        gains = undecided @ covariance**2 / (covariance.diagonal() + 1 / undecided)
        gains[expected] = -1
        expected.append(best := gains.argmax())
        column = covariance[best]
        covariance = covariance - np.outer(column, column) / (column[best] + 1 / undecided[best])
    assert most_telling(shared @ shared.T, chances, 8).tolist() == expected


def test_rows_that_share_a_word_covary_until_answers_have_settled_its_weight():
    answered = Features(
        {"words": sparse.csr_matrix(np.tile(np.float32([1, 0, 0]), (40, 1))), "dense": np.zeros((40, 1))}
    )
    posterior = Posterior(answered, dict.fromkeys(answered.blocks, Scale(5)), np.zeros(40), KEYS[:40])
    posterior.fit(np.arange(40) < 20, np.ones(40))
    words = sparse.csr_matrix(np.eye(3, dtype="f")[[0, 0, 1, 1, 2]])
    covariance = posterior.covariance(Features({"words": words, "dense": np.zeros((5, 1), "f")}))
    assert covariance[[0, 2, 2], [1, 3, 4]] == pytest.approx([1 / (1 / 5 + 40 / 4), 5, 0], abs=0.01)


def test_a_large_round_is_of_distinct_rows():
    texts, truth = tickets(2000, 0.3)
    model = nm.Session(texts, None, target=TARGET, labels=dict(enumerate(truth[:20].tolist()))).fitted()
    assert len(set(model.most_telling(np.arange(20, 1020), 499).tolist())) == 499


def test_a_class_may_have_the_name_of_the_only_column():
    assert nm.Session(tickets()[0], None, target="text").ask().kind == "label"


@pytest.mark.parametrize("answer", [True, False])
def test_there_is_a_model_from_the_first_answer(answer):
    texts, truth = tickets(500, 0.05)
    session = nm.Session(texts, None, target=TARGET, labels={int(np.argmax(truth == answer)): answer})
    chances = session.model().predict_proba(texts)[:, 1]
    assert np.median(chances[truth]) > np.quantile(chances[~truth], 0.99)


def test_doubts_are_the_wrong_answers_and_take_no_refit(monkeypatch):
    texts, truth = tickets(400)
    told = truth[:200] ^ np.isin(np.arange(200), wrong := [3, 50, 120])
    session = nm.Session(texts, None, labels=dict(enumerate(told.tolist())))
    session.fitted()
    monkeypatch.setattr(Posterior, "fit", None)
    assert sorted(session.doubts()) == wrong


def two_labellers(**settings):
    """One misses every other positive, and one none."""
    texts, truth = tickets(400, 0.25)
    session, found = nm.Session(texts, None, target=TARGET, **settings), np.cumsum(truth)
    for row in range(200):
        session.vote(row, bool(truth[row]), by="thorough")
        session.vote(row, bool(truth[row] and found[row] % 2), by="hasty")
    return session, truth


def test_one_who_misses_half_is_told_from_one_who_misses_none():
    session, truth = two_labellers()
    rates = session.agreement().labellers.set_index("by")
    assert rates["sensitivity"].to_dict() == pytest.approx({"hasty": 0.5, "thorough": 1}, abs=0.1)
    assert rates["specificity"].min() > 0.97
    assert (session.table()["prediction"] == truth).mean() > 0.98


def test_without_a_model_that_can_tell_two_labellers_apart_their_rates_are_not_given():
    session, _ = two_labellers(learner=nm.learners.BagOfWords())
    assert session.agreement().labellers["reliability"].isna().all()


def test_near_misses_are_asked_of_a_person_and_not_of_a_script():
    texts, truth = tickets(1000, 0.01)
    session, kinds = nm.Session(texts, None, target=TARGET), []
    assert "negate" not in {task.kind for task in drive(session, oracle_for(truth), 60)}
    for _ in range(40):
        session.tell(task := session.ask(near_misses=True), oracle_for(truth)(task))
        kinds.append(task.kind)
    assert "negate" in kinds
