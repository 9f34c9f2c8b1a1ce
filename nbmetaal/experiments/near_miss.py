"""Figure 1 of Lin, Mausam and Weld (2018): are near misses worth their price?"""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from nbmetaal import policies
from nbmetaal.core.arrays import generator
from nbmetaal.experiments import edited
from nbmetaal.experiments.grids import SEEDS, Experiment, grid
from nbmetaal.experiments.protocol import Problem, at_skew, f1_auc, simulate
from nbmetaal.learners import BagOfWords
from nbmetaal.pool import Pool, prepare
from nbmetaal.primitives import GenerateNegate
from nbmetaal.session import Session

SKEWS = (1, 9, 99)
LABEL_PRICE, WRITING_PRICE = 0.03, 0.15
# None of these adapts, so their batches serve only to keep one negative for each positive at every checkpoint.
POLICIES = {
    "Gen+Modify": policies.GenModify(batch=1),
    "Gen+Rand": policies.GenRand(),
    "Label-Random": policies.LabelRandom(batch=10_000, ratio=1),
}
CHECKPOINTS = [tenths / 10 for tenths in range(1, 11)]
MINTZ = make_pipeline(CountVectorizer(token_pattern="[^\t]+", lowercase=False, binary=True), LogisticRegression())
PILOT = "lived in (pilot)"

_reviews, _ld, _ld_edits = map(cache, (edited.load_paired_reviews, edited.load_ld, edited.load_ld_edits))


@cache
def _review_pool() -> Pool:
    """All the originals, then all the edits."""
    return prepare([*_reviews()["original"], *_reviews()["edit"]])


@cache
def _ld_pool() -> Pool:
    return prepare(_ld(), text="features")


def _cut(corpus: Pool, truth: Any, for_test: Any, skew: int, seed: int) -> tuple[Problem, float]:
    """A pool at this skew, with any positive outside the test set to be written, and a budget.

    The budget labels the smallest of the three pools, so that no policy runs out of examples.
    """
    truth, for_test = np.asarray(truth), np.asarray(for_test)
    rows = generator(seed, skew, "near misses").permutation(np.flatnonzero(~for_test & corpus.askable[: len(truth)]))
    positives, negatives, test = rows[truth[rows]], rows[~truth[rows]], np.flatnonzero(for_test)
    pool = np.sort(at_skew(positives, negatives, skew))
    budget = round(LABEL_PRICE * min(len(at_skew(positives, negatives, other)) for other in SKEWS), 2)
    written = corpus.inputs[positives].tolist()
    return Problem(corpus.subset(pool), truth[pool], corpus.subset(test), truth[test], written=written), budget


def _run(problem: Problem, budget: float, seed: int, policy: str, learner: Any) -> tuple[dict[str, float], Session]:
    curve, session = simulate(
        problem, budget=budget, seed=seed, checkpoints=CHECKPOINTS, policy=POLICIES[policy], learner=learner
    )
    return {"budget": budget, "f1_auc": f1_auc(curve, budget), "f1": 100 * curve["f1"].iloc[-1]}, session


def _review_problem(seed: int, skew: int) -> tuple[Problem, float]:
    reviews = _reviews()
    problem, budget = _cut(_review_pool(), reviews["positive"], reviews["split"] == "test", skew, seed)
    return replace(problem, edits=dict(zip(reviews["original"], reviews["edit"], strict=True))), budget


def on_reviews(seed: int, skew: int, policy: str) -> dict[str, float]:
    """The test set is of original reviews. The last model is also tried on their edits."""
    problem, budget = _review_problem(seed, skew)
    scores, session = _run(problem, budget, seed, policy, BagOfWords())
    test_edits = _review_pool().subset(len(_reviews()) + np.flatnonzero(_reviews()["split"] == "test"))
    return scores | {"f1_on_edits": 100 * session.score(test_edits, ~problem.test_truth)["f1"]}


def as_an_arm(seed: int, skew: int, near_misses: bool) -> dict[str, float]:
    """Under the default policy and learner."""
    problem, budget = _review_problem(seed, skew)
    problem = replace(problem, target="a positive review of a film")
    policy = policies.Auto([*policies.Auto().arms, *[GenerateNegate()] * near_misses])
    curve, session = simulate(problem, budget=budget, seed=seed, checkpoints=CHECKPOINTS, policy=policy)
    spent = sum(past.cost for past in session.history.rounds if past.kind == "negate")
    return {"budget": budget, "f1_auc": f1_auc(curve, budget), "spent_on_near_misses": spent}


def on_relations(seed: int, relation: str, skew: int, policy: str) -> dict[str, float]:
    """In the pilot, only the few positives that have a recorded edit can be written."""
    ld, column = _ld(), relation.removesuffix(" (pilot)")
    problem, budget = _cut(_ld_pool(), ld[column], ld["split"] == "test", skew, seed)
    if relation == PILOT:
        edits = _ld_edits().query("relation == @column").sample(frac=1, random_state=seed)
        positives = ld[ld[column] & (ld["split"] == "train")]
        pairs = edits.merge(positives, left_on="original", right_on="sentence", suffixes=("_edit", ""))
        near_misses = dict(pairs.drop_duplicates("original")[["features", "features_edit"]].to_numpy())
        problem = replace(problem, written=list(near_misses), edits=near_misses)
        budget = round(WRITING_PRICE * len(near_misses), 2)
    return _run(problem, budget, seed, policy, MINTZ)[0]


REVIEWS = Experiment(
    "figure1-reviews",
    "Gen+Modify, Gen+Rand and Label-Random on film reviews that people edited",
    grid(seed=range(20), skew=SKEWS, policy=POLICIES),
    on_reviews,
    data=edited.REVIEW_FILES,
)
RELATIONS = Experiment(
    "figure1-relations",
    "The same on the public slice of LD, which has edits for one small pilot only",
    [
        cell
        for cell in grid(seed=SEEDS, relation=[*edited.RELATIONS, PILOT], skew=SKEWS, policy=POLICIES)
        if cell["policy"] != "Gen+Modify" or cell["relation"] == PILOT
    ],
    on_relations,
    data=edited.LD_FILES,
    check=grid(seed=[0], relation=["died in"], skew=[9], policy=["Gen+Rand", "Label-Random"])
    + grid(seed=[0], relation=[PILOT], skew=[9], policy=["Gen+Modify"]),
)
AS_AN_ARM = Experiment(
    "auto-near-misses",
    "Auto with and without near misses as an arm, on the film reviews",
    grid(seed=range(8), skew=SKEWS, near_misses=[False, True]),
    as_an_arm,
    data=edited.REVIEW_FILES,
    check=grid(seed=range(2), skew=[1], near_misses=[True]),
)
