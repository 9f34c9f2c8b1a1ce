"""`Auto` with query strategies as its arms, on the blenders' own tasks."""

from __future__ import annotations

from sklearn.svm import SVC

from nbmetaal.experiments.blending_grids import (
    BLENDING_POLICIES,
    FILES,
    HARMFUL,
    MEMBERS,
    PAIR,
    SEEDS,
    TWO_CLASS_TABLES,
    Row,
    accuracy_curve,
    curve_rows,
)
from nbmetaal.experiments.grids import Experiment, grid
from nbmetaal.experiments.uci import load_uci, table_problem
from nbmetaal.policies import Auto

# One row a round, as the blenders ask.
POLICIES = BLENDING_POLICIES | {
    "Auto": Auto(strategies=MEMBERS, batch=1),
    "Auto, no strategies": Auto(batch=1),
    "Auto, with a harmful one": Auto(strategies=PAIR, batch=1),
}
FIRST_LABELS, HELD_OUT = 10, 0.33  # as in the example of the authors' library, libact


def choose_strategies(seed: int, data: str, policy: str, queries: int) -> list[Row]:
    """The curve, with the share of the second half of the queries that went to Uncertainty."""
    curve, session = accuracy_curve(table_problem(*load_uci(data), seed), POLICIES[policy], queries, seed)
    asked = [past.arm for past in session.history.rounds for _ in past.answers]
    share = asked[queries // 2 :].count("Uncertainty") / (queries - queries // 2)
    return [row | {"uncertainty_share": round(share, 3)} for row in curve_rows(curve)]


def with_svm(seed: int, data: str, policy: str) -> list[Row]:
    problem = table_problem(*load_uci(data), seed, HELD_OUT)
    queries = int(problem.pool.askable.sum()) - FIRST_LABELS
    return curve_rows(accuracy_curve(problem, POLICIES[policy], queries, seed, SVC(kernel="linear"), FIRST_LABELS)[0])


WITH_AUTO = Experiment(
    "blending-auto",
    "Auto with the blenders' strategies, without them, and with a harmful one",
    grid(seed=SEEDS, data=TWO_CLASS_TABLES, policy=["Auto", "Auto, no strategies"])
    + grid(seed=SEEDS, data=HARMFUL.axes["data"], policy=["Auto, with a harmful one"]),
    choose_strategies,
    {"queries": 60},
    FILES,
    check=grid(seed=[0], data=["wdbc"], policy=["Auto", "Auto, with a harmful one"]),
)
WITH_SVM = Experiment(
    "blending-svm",
    "ALBL against COMB and Auto with a linear SVM, until the whole pool is labelled",
    grid(seed=range(10), data=("australian", "heart"), policy=("Random", "Uncertainty", "ALBL", "COMB", "Auto")),
    with_svm,
    data=FILES,
    check=grid(seed=[0], data=["heart"], policy=["COMB"]),
)
