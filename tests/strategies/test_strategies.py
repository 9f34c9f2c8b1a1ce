import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import nbmetaal as nm
from nbmetaal.policies import Single
from nbmetaal.strategies import Committee, ExpectedError, FarthestFirst, Quire, Representative, Uncertainty
from tests.support import blobs, drive, oracle_for, tickets

STRATEGIES = [
    pytest.param(ExpectedError(2) if name == "ExpectedError" else getattr(nm.strategies, name)(), id=name)
    for name in nm.strategies.__all__
    if name != "Strategy"
]


def scores(strategy, data, labels, **settings):
    """What the strategy returns for a session's first question."""
    seen = []

    def watched(state):
        seen.append(strategy(state))
        return seen[0]

    settings = {"learner": LogisticRegression()} | settings
    nm.Session(data, None, policy=Single(watched), labels=labels, **settings).ask()
    return seen[0]


def mixed_table():
    numbers, truth = blobs(60)
    table = pd.DataFrame({"amount": numbers[:, 0], "shop": np.where(numbers[:, 1] > 1, "web", "till")})
    table.loc[::7, "amount"] = np.nan
    return nm.prepare(table, features=["amount", "shop"]), truth


POOLS = {
    "array": lambda: blobs(60),
    "sparse": lambda: (sparse.csr_array(blobs(60)[0].clip(0)), blobs(60)[1]),
    "table": mixed_table,
    "text": lambda: tickets(60),
}


@pytest.mark.parametrize("kind", POOLS)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_runs_from_no_labels_and_reopens_on_every_kind_of_pool(strategy, kind, path):
    data, truth = POOLS[kind]()
    with nm.Session(data, path, policy=Single(strategy)) as session:
        asked = drive(session, oracle_for(truth), 3)
        session.amend(int(truth.argmax()), True)
        session.amend(int(truth.argmin()), False)
        if kind == "text":
            session.add("a thief has my card")
        asked += drive(session, oracle_for(truth), 3)
        session.amend(asked[0].row, None)
        asked.append(session.ask())
    with nm.Session(data, path) as session:
        assert session.settings.policy == Single(strategy)
        assert session.ask() == asked[-1]
    assert len({task.row for task in asked}) == 7


@pytest.mark.parametrize("learner", [DecisionTreeClassifier(), LinearSVC()], ids=["zero or one", "no probabilities"])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_gives_no_nan_with_an_awkward_classifier(strategy, learner):
    data, truth = blobs(40)
    given = scores(strategy, data, dict(enumerate(truth[:10])), learner=learner)
    assert not np.isnan(given).any()
    assert np.isfinite(given[10:]).any()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_memory_stays_far_below_a_square_matrix(strategy):
    data, truth = blobs(10_000)
    pool = nm.prepare(data)
    tracemalloc.start()
    scores(strategy, pool, dict(enumerate(truth[:30])))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data) ** 2 / 4


@pytest.mark.parametrize(("ridge", "gamma"), [(1.0, None), (0.1, 0.7)])
def test_quire_equals_the_min_max_by_brute_force(ridge, gamma):
    data, truth = blobs(30)
    data, known = scale(data), 8
    loss = np.linalg.inv(rbf_kernel(data, gamma=gamma) + ridge * np.eye(30))

    def least_loss(row, label):
        """y' L y, with every label that is still unknown set to what makes it least."""
        fixed = [*range(known), row]
        free = np.setdiff1d(range(30), fixed)
        y = np.zeros(30)
        y[fixed] = [*np.where(truth[:known], 1, -1), label]
        y[free] = -np.linalg.solve(loss[np.ix_(free, free)], loss[np.ix_(free, fixed)] @ y[fixed])
        return y @ loss @ y

    worst = np.array([max(least_loss(row, -1), least_loss(row, 1)) for row in range(known, 30)])
    ours = scores(Quire(ridge=ridge, gamma=gamma), data, dict(enumerate(truth[:known])))[known:]
    assert ours - ours.max() == pytest.approx(worst.min() - worst, abs=1e-10)


def test_candidates_are_a_seeded_subset_with_the_scores_of_the_whole():
    data, truth = blobs(2500)
    labels = dict(enumerate(truth[:10]))
    whole = scores(Quire(candidates=None), data, labels)
    part, again, other = (scores(Quire(candidates=50), data, labels, seed=seed) for seed in (0, 0, 1))
    scored = np.isfinite(part)
    assert np.isfinite(whole[10:]).all()
    assert 45 <= scored.sum() <= 50
    assert part[scored] == pytest.approx(whole[scored])
    assert (part == again).all()
    assert (scored != np.isfinite(other)).any()
    assert (scored == np.isfinite(scores(FarthestFirst(50), data, labels))).all()
    assert scored[10 + scores(Uncertainty(), data, labels)[10:].argmax()]


def test_representative_visits_clusters_by_their_size_and_leaves_the_outlier():
    rng = np.random.default_rng(0)
    cluster = np.repeat([0, 1, 2, 3], [300, 150, 100, 1])
    data = np.array([[0, 0], [10, 0], [0, 10], [-30, -30]])[cluster] + rng.normal(size=(551, 2)) / 2
    session = nm.Session(data, None, policy=Single(Representative()))
    visited = cluster[[task.row for task in drive(session, lambda task: False, 11)]]
    assert visited[:3].tolist() == [0, 1, 2]
    assert np.bincount(visited).tolist() == [6, 3, 2]


def test_a_written_example_counts_as_ground_already_covered():
    session = nm.Session(["red apple", "green pear", "blue sky"], None, policy=Single(FarthestFirst()), labels={0: 0})
    session.add("a green pear")
    assert session.ask().text == "blue sky"


def test_the_committee_disagrees_where_the_answers_do():
    line = np.arange(60.0)[:, None]
    labels = {row: row > 30 for row in (0, 5, 10, 24, 36, 50, 55, 59)}
    assert 15 < scores(Committee(members=20), line, labels).argmax() < 45


def test_expected_error_equals_refitting_by_hand():
    data, truth = blobs(14)
    known, rest = list(range(8)), list(range(8, 14))
    belief = LogisticRegression().fit(data[known], truth[known]).predict_proba(data)

    def errors(row, label):
        refitted = LogisticRegression().fit(data[[*known, row]], [*truth[known], label])
        return refitted.predict_proba(data[[other for other in rest if other != row]]).min(axis=1).sum()

    expected = [belief[row] @ [errors(row, False), errors(row, True)] for row in rest]
    assert -scores(ExpectedError(), data, dict(enumerate(truth[known])))[rest] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Quire(ridge=0), "ridge"),
        (lambda: Quire(gamma="scale"), "gamma"),
        (lambda: Representative(candidates=0), "candidates"),
        (lambda: Committee(members=1), "members"),
        (lambda: ExpectedError(candidates=2.5), "candidates"),
    ],
)
def test_a_wrong_setting_is_named(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()
