"""The MB-CB paper's protocol: a pool and a test set at a chosen skew, and the area under F1 against spending."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.arrays import Bools, Ints, generator
from nbmetaal.experiments.crowd import Crowd
from nbmetaal.experiments.nads import load_nads, load_nads_generate
from nbmetaal.pool import Pool, prepare
from nbmetaal.session import Session

SKEWS = (1, 9, 49, 99, 499, 999)
TEST_POSITIVES = 100
SIMULATED_GENERATION = 2000
TARGETS = {
    "business": "business news",
    "entertainment": "entertainment news",
    "health": "health news",
    "science": "science and technology news",
}
# Shares of the budget at which a policy with small rounds is measured: dense early, where curves are steep.
CHECKPOINTS = (0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1.0)


@dataclass(frozen=True)
class Problem:
    """All that one simulated run needs. Only the crowd sees `truth`.

    Examples
    --------
    >>> pool = nm.prepare([[0], [1], [9], [10]])
    >>> problem = nm.experiments.Problem(pool, [False, False, True, True], nm.prepare([[2], [8]]), [False, True])
    >>> nm.experiments.simulate(problem, budget=1)[0]["f1"].tolist()[-1]
    1.0
    """

    pool: Pool
    truth: Bools
    test: Pool
    test_truth: Bools
    target: str = ""
    written: Sequence[str] = ()
    edits: Mapping[str, str] = field(default_factory=dict)


@cache
def nads_corpus() -> Pool:
    """NADS, prepared once for every problem that is cut from it."""
    return prepare(load_nads(), text="title")


@cache
def topic_truth(topic: str) -> Bools:
    return (nads_corpus().table["topic"] == topic).to_numpy()


def at_skew(positives: Ints, negatives: Ints, skew: float, most_positives: int | None = None) -> Ints:
    """As many rows as there can be with `skew` negatives for each positive, from the front of each."""
    count = min(len(positives), int(len(negatives) / skew), most_positives or len(positives))
    return np.concatenate([positives[:count], negatives[: round(count * skew)]])


def nads_problem(topic: str, skew: int, seed: int, *, real: bool = True, grouped: bool = False) -> Problem:
    """One topic against the rest.

    `real` has the crowd hand in NADS-Generate; otherwise it hands in held-out positives. `grouped`
    keeps each news story wholly on one side, so that the test set holds no near copy of a pool row.

    Examples
    --------
    >>> problem = nm.experiments.nads_problem("health", skew=99, seed=0)  # downloads the data
    >>> round(float(problem.truth.mean()), 3)
    0.01
    """
    written, corpus = load_nads_generate(topic), nads_corpus()
    truth = topic_truth(topic)
    rng = generator(seed, skew, f"split of {topic}")
    rows = rng.permutation(np.flatnonzero(corpus.askable))
    if not real:
        held = rows[truth[rows]][:SIMULATED_GENERATION]
        written, rows = corpus.inputs[held].tolist(), rows[~np.isin(rows, held)]
    if grouped:
        stories = corpus.cached("stories", lambda _: pd.factorize(corpus.table["story"])[0])
        # Enough stories that even 100 test positives come from many of them.
        share = max(0.1, 1.1 * TEST_POSITIVES * skew / np.count_nonzero(~truth))
        for_test = (rng.random(stories.max() + 1) < share)[stories[rows]]
        candidates, rows = rows[for_test], rows[~for_test]
    else:
        candidates = rows
    test = at_skew(candidates[truth[candidates]], candidates[~truth[candidates]], skew, TEST_POSITIVES)
    rows = rows[~np.isin(rows, test)]
    pool = np.sort(at_skew(rows[truth[rows]], rows[~truth[rows]], skew))
    return Problem(corpus.subset(pool), truth[pool], corpus.subset(test), truth[test], TARGETS[topic], written)


def simulate(
    problem: Problem,
    *,
    budget: float = 100,
    seed: int = 0,
    checkpoints: Sequence[float] | None = CHECKPOINTS,
    error_rate: float = 0.0,
    slip_rate: float = 0.0,
    **settings: Any,
) -> tuple[pd.DataFrame, Session]:
    """Run a session against the simulated crowd, and return its learning curve with it.

    The curve is measured at `checkpoints`, or with None after every round, as in the paper.
    `settings` go to `Session`.

    Examples
    --------
    >>> curve, _ = nm.experiments.simulate(nm.demo.problem(), budget=3, policy=nm.policies.GL(), checkpoints=[0.5, 1])
    >>> curve["spent"].tolist()
    [1.5, 3.0]
    """
    crowd = Crowd(problem.truth, problem.written, problem.edits, error_rate=error_rate, slip_rate=slip_rate, seed=seed)
    session = Session(problem.pool, None, target=problem.target, budget=budget, seed=seed, **settings)
    points = []

    def measure() -> None:
        points.append({"spent": session.spent} | session.score(problem.test, problem.test_truth))

    if checkpoints is None:
        while session.run(crowd, rounds=1, progress=False):
            measure()
    for share in checkpoints or ():
        if session.run(crowd, until=share * budget, progress=False):
            measure()
    return pd.DataFrame(points, columns=["spent", "f1", "precision", "recall", "accuracy"]), session


def outcome(curve: pd.DataFrame, session: Session, budget: float) -> dict[str, float]:
    """A run as a line of a result table."""
    writing = sum(past.cost for past in session.history.rounds if past.kind == "generate")
    return {"f1_auc": f1_auc(curve, budget), "f1": 100 * curve["f1"].iloc[-1], "spent_writing": writing}


def f1_auc(curve: pd.DataFrame, budget: float) -> float:
    """The area under F1 against spending, from (0, 0) to the budget, in points out of 100.

    Examples
    --------
    >>> import pandas as pd
    >>> nm.experiments.f1_auc(pd.DataFrame({"spent": [5, 10], "f1": [0.8, 0.8]}), budget=10)
    60.0
    """
    f1 = [0.0, *curve["f1"]]
    return float(100 * np.trapezoid([*f1, f1[-1]], [0.0, *curve["spent"], budget]) / budget)
