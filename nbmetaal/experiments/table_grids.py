"""The default learner on tables: those whose class follows rules, and the UCI tables."""

from __future__ import annotations

import numpy as np

from nbmetaal.core.arrays import Bools, Floats, generator
from nbmetaal.experiments.crowd import Crowd
from nbmetaal.experiments.grids import SEEDS, Experiment, grid
from nbmetaal.experiments.protocol import Problem
from nbmetaal.experiments.uci import UCI_TABLES, load_uci, table_problem, uci_file
from nbmetaal.learners import Default
from nbmetaal.session import Session

COLUMNS, ROWS = 15, 12_500
# Each rule's thresholds, as quantiles of random columns: a row is positive if it is above all of one rule's.
RULES: dict[str, list[tuple[float, ...]]] = {
    "two rules of two": [(0.8, 0.85)] * 2,
    "one rule of three": [(0.6, 0.7, 0.7)],
    "three rules": [(0.85, 0.85)] * 3,
}


def table_of_rules(name: str, seed: int) -> tuple[Floats, Bools]:
    """Synthetic columns, a third each normal, even and skewed. Each threshold points up or down at random."""
    rng = generator(seed, 0, name)
    numbers = np.hstack([draw(size=(ROWS, COLUMNS // 3)) for draw in (rng.normal, rng.random, rng.lognormal)])
    signed = iter((numbers * rng.choice([-1, 1], COLUMNS)).T[rng.permutation(COLUMNS)])
    met = [[(column := next(signed)) > np.quantile(column, share) for share in rule] for rule in RULES[name]]
    return numbers, np.any([np.all(conditions, axis=0) for conditions in met], axis=0)


def on_table(seed: int, data: str, rules: bool) -> dict[str, float]:
    """F1 after 300 answers, or on the small UCI tables after 100."""
    problem: Problem = table_problem(*(table_of_rules(data, seed) if data in RULES else load_uci(data)), seed)
    session = Session(problem.pool, None, learner=Default(rules=rules), seed=seed)
    session.run(Crowd(problem.truth), tasks=300 if data in RULES else 100, progress=False)
    return {"f1": 100 * session.score(problem.test, problem.test_truth)["f1"]}


TABLES = Experiment(
    "auto-tables",
    "The default learner with and without its forest, on synthetic tables of rules and on the UCI tables",
    grid(seed=SEEDS, data=[*RULES, *UCI_TABLES], rules=[True, False]),
    on_table,
    data=[uci_file(name) for name in UCI_TABLES],
    check=grid(seed=[0], data=UCI_TABLES, rules=[True]),
)
