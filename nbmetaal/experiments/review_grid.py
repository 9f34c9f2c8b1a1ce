"""How soon the papers of a review turn up, when the reader starts from its description alone."""

from __future__ import annotations

import numpy as np

from nbmetaal.core.arrays import Bools, generator
from nbmetaal.experiments.grids import SEEDS, Experiment, grid
from nbmetaal.experiments.intents import LABELS_ONLY
from nbmetaal.experiments.natural import ALL_REVIEWS, load_screening
from nbmetaal.goals.find_all import FindAll
from nbmetaal.pool import Pool, prepare
from nbmetaal.session import Session


def likeliest_first(pool: Pool, included: Bools, target: str, seed: int) -> Bools:
    """The answers in the order of reading, up to the last included paper."""
    session = Session(pool, None, target=target, goal=FindAll(recall=1), prices=LABELS_ONLY, seed=seed)
    answers: list[bool] = []
    while sum(answers) < included.sum() and (task := session.ask()):
        answers.append(bool(included[task.row]))
        session.tell(task, answers[-1])
    return np.array(answers)


def random_order(pool: Pool, included: Bools, target: str, seed: int) -> Bools:
    return generator(seed, 0, f"reading for {target}").permutation(included[pool.askable])


POLICIES = {"Likeliest first": likeliest_first, "Random order": random_order}


def screening(seed: int, review: str, policy: str, marks: list[int]) -> list[dict[str, float]]:
    """The share of included papers found after each share of the records. Repeats and empty records are left out."""
    records = load_screening(review)
    pool = prepare(records, text=["title", "abstract"])
    included = np.isin(np.arange(len(pool)), pool.first[records["included"].to_numpy()]) & pool.askable
    answers, total = POLICIES[policy](pool, included, ALL_REVIEWS[review], seed), int(pool.askable.sum())
    return [{"read": mark, "found": 100 * answers[: total * mark // 100].sum() / included.sum()} for mark in marks]


SCREENING = Experiment(
    "reviews",
    "Papers found against records read in eight reviews, from the description alone",
    grid(seed=SEEDS, review=ALL_REVIEWS, policy=POLICIES),
    screening,
    {"marks": [0, 5, 10, 20, 30, 40, 60, 80, 100]},
    [f"{review}.csv" for review in ALL_REVIEWS],
    check=grid(seed=range(3), review=["Estrogens"], policy=POLICIES),
)
