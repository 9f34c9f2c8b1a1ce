"""The default policy and learner: against the paper's, with each ingredient removed, and in harder conditions.

Their constants were chosen on seeds from 100 up, on other intents than these, and on other splits of the reviews.
"""

from __future__ import annotations

import itertools
import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

import numpy as np

from nbmetaal import policies
from nbmetaal.core.arrays import Ints
from nbmetaal.experiments.grids import SEEDS, Experiment, grid
from nbmetaal.experiments.mbcb_grids import DATA
from nbmetaal.experiments.natural import CLINC_FILE, REVIEWS, natural_problem
from nbmetaal.experiments.protocol import CHECKPOINTS, SKEWS, TARGETS, Problem, nads_problem, outcome, simulate
from nbmetaal.learners import BagOfWords, Default, Model, SentenceEncoder
from nbmetaal.learners.scores import confusion_scores
from nbmetaal.policies import Auto, LabelBoundary
from nbmetaal.state import State

MINILM = SentenceEncoder("sentence-transformers/all-MiniLM-L6-v2")
WRONG = 0.1  # the share of wrong answers in the harder conditions
# Every fifteenth in alphabetical order.
INTENTS = (
    "accept_reservations",
    "cancel",
    "credit_score",
    "freeze_account",
    "international_fees",
    "next_song",
    "pto_request_status",
    "roll_dice",
    "thank_you",
    "uber",
)


@dataclass(frozen=True)
class _NearestTheBoundary(LabelBoundary):
    def choose(self, state: State, count: int) -> Ints:
        model = cast(Model, state.model)
        return state.best(-np.abs(model.scores - model.boundary), count)


def _without(arm: str) -> Auto:
    return Auto([other for other in Auto().arms if getattr(other, "name", None) != arm])


RIVALS = {
    "Defaults": (Auto(), Default()),
    "MB-CB": (policies.MBCB(), BagOfWords()),
}
ABLATIONS = {
    "MB-CB, default learner": (policies.MBCB(), Default()),
    "Auto, paper's learner": (Auto(), BagOfWords()),
    "Nearest the boundary": (Auto([_NearestTheBoundary(), *Auto().arms[1:]]), Default()),
    "No writing": (_without("Generate-Positive"), Default()),
    "No word vectors": (Auto(), Default(dense=False)),
}
SET_UPS = {
    **RIVALS,
    **ABLATIONS,
    "Label-Active": (policies.LabelActive(), BagOfWords()),
    "Sentence-transformer": (Auto(), Default(MINILM)),
}

# Neighbouring cells differ only in their policy.
_headlines = lru_cache(maxsize=1)(nads_problem)
_natural = lru_cache(maxsize=1)(natural_problem)


def _run(problem: Problem, name: str, seed: int, budget: float, condition: str = "") -> dict[str, float]:
    policy, learner = SET_UPS[name]
    curve, session = simulate(
        problem,
        budget=budget,
        seed=seed,
        checkpoints=CHECKPOINTS if isinstance(policy, Auto) else None,
        error_rate=WRONG * (condition == "errors"),
        slip_rate=WRONG * (condition == "slips"),
        policy=policy,
        learner=learner,
    )
    return outcome(curve, session, budget)


def on_headlines(seed: int, topic: str, skew: int, policy: str, budget: float, condition: str = "") -> dict[str, float]:
    """One run of the paper's protocol, with the headlines that workers really found."""
    problem = _headlines(topic, skew, seed, grouped=condition == "grouped")
    return _run(problem, policy, seed, budget, condition)


def on_natural_class(seed: int, data: str, policy: str, budget: float) -> dict[str, float]:
    return _run(_natural(data, seed), policy, seed, budget)


def keeping_a_least(seed: int, data: str, budget: float) -> list[dict[str, Any]]:
    """The precision and recall on the test set when a least one is asked for, after one run of the defaults."""
    topic, _, skew = data.partition(" 1:")
    problem = _headlines(topic, int(skew), seed) if skew else _natural(data, seed)
    _, session = simulate(problem, budget=budget, seed=seed, checkpoints=[1])
    rows = []
    for measure, least in itertools.product(("precision", "recall"), (0.7, 0.9)):
        wish: dict[str, Any] = {measure: least}
        with warnings.catch_warnings(action="ignore"):  # that no check shows it
            session.set_threshold(**wish)
        flagged = cast(Model, session.fitted()).predictions(problem.test)
        rows.append({"measure": measure, "least": least} | confusion_scores(problem.test_truth, flagged))
    return rows


HEADLINES = Experiment(
    "auto",
    "The defaults against MB-CB and uncertainty sampling, on the paper's protocol",
    grid(seed=SEEDS, topic=TARGETS, skew=SKEWS, policy=[*RIVALS, "Label-Active"]),
    on_headlines,
    {"budget": 100},
    DATA,
    check=grid(seed=[0], topic=TARGETS, skew=[9], policy=["Defaults"]),
)
ABLATION = Experiment(
    "auto-ablation",
    "The defaults with another policy, another learner, or one ingredient less",
    [
        cell
        for seed, topic in enumerate(TARGETS)
        for cell in grid(seed=[seed], topic=[topic], skew=(9, 999), policy=["Defaults", *ABLATIONS])
    ],
    on_headlines,
    {"budget": 100},
    DATA,
    check=grid(seed=[0], topic=["business"], skew=[9], policy=["Defaults", *ABLATIONS]),
)
STRESS = Experiment(
    "auto-stress",
    "The defaults and MB-CB with a story-grouped split, and with one answer in ten wrong, for good or by a slip",
    grid(seed=range(4), condition=("grouped", "errors", "slips"), topic=TARGETS, skew=(99, 999), policy=RIVALS),
    on_headlines,
    {"budget": 100},
    DATA,
    check=grid(seed=[0], condition=["slips"], topic=TARGETS, skew=[99], policy=["Defaults"]),
)
NATURAL = Experiment(
    "auto-natural",
    "The defaults against MB-CB on CLINC150's intents and on literature screening",
    grid(seed=SEEDS, data=[*INTENTS, *REVIEWS], policy=["Defaults", "MB-CB"]),
    on_natural_class,
    {"budget": 15},
    [CLINC_FILE, *(f"{review}.csv" for review in REVIEWS)],
    check=grid(seed=[0], data=INTENTS, policy=["Defaults"]),
)
LEAST = Experiment(
    "auto-least",
    "Whether min_precision and min_recall hold on fresh data",
    grid(seed=range(5), data=[*(f"{topic} 1:{skew}" for skew in (9, 99) for topic in TARGETS), *INTENTS, *REVIEWS]),
    keeping_a_least,
    {"budget": 15},
    [*DATA, *NATURAL.data],
    check=grid(seed=[0], data=INTENTS),
)
TRANSFORMER = Experiment(
    "auto-transformer",
    "CLINC150's intents with all-MiniLM-L6-v2; it needs the transformers extra",
    grid(seed=range(5), data=INTENTS, policy=["Sentence-transformer"]),
    on_natural_class,
    {"budget": 15},
    [CLINC_FILE],
    check=grid(seed=[0], data=INTENTS[:4], policy=["Sentence-transformer"]),
    needs=["sentence_transformers"],
)
