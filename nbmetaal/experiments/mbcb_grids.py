"""Figures 2 and 3 of Lin, Mausam and Weld (2018): MB-CB and its rivals on news headlines."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from nbmetaal import policies
from nbmetaal.core.stored import name_of
from nbmetaal.experiments.download import NADS_FILE
from nbmetaal.experiments.grids import SEEDS, Experiment, grid
from nbmetaal.experiments.protocol import SKEWS, TARGETS, f1_auc, nads_problem, outcome, simulate
from nbmetaal.learners import BagOfWords
from nbmetaal.primitives import GeneratePositive, LabelPredPos, Primitive
from nbmetaal.state import State

AUTHORS_SKEWS = (1, 99, 249, 499, 799, 999)  # the list in the README of the authors' code
DATA = (NADS_FILE, "bus_real", "ent_real", "health_real", "sci_real")


@dataclass(frozen=True)
class Algorithm1(policies.MBCB, stored_as="experiments.Algorithm1"):
    """MB-CB as the paper prints it: one bonus for every arm, also for writing, whose cost is known.

    Two gaps are filled so that it runs at all. Prices are read as those of a batch, and an arm
    that has found no positive, which would divide by zero, counts as having found one.
    """

    name: ClassVar[str] = "Algorithm 1"

    def cost(self, state: State, arm: Primitive) -> dict[str, Any]:
        rounds = [past for past in state.rounds if past.answers]
        pulls = [past for past in rounds if past.arm == name_of(arm)]
        if not pulls:
            return {"pulls": 0, "estimate": None, "bound": None}
        estimate = sum(pull.cost for pull in pulls) / max(sum(pull.positives for pull in pulls), 1)
        bonus = math.sqrt(self.exploration * math.log(len(rounds)) / len(pulls))
        return {"pulls": len(pulls), "estimate": estimate, "bound": estimate - bonus}


RIVALS = {
    name_of(policy): policy
    for policy in (policies.MBCB(), policies.GLHybrid(), policies.GL(), policies.RoundRobin(), policies.LabelActive())
}
POLICIES = RIVALS | {"Thompson": policies.Thompson(), "Algorithm 1": Algorithm1()}
# The slopes, in F1 per dollar, under which GL-Hybrid stops writing. The authors' is too low for it ever to.
SWITCHES = {f"GL-Hybrid {slope}": policies.GLHybrid(threshold=slope) for slope in (0.001, 0.003, 0.01, 1)}
LABELLING_ARMS = {"Active": policies.MBCB(), "PredPos": policies.MBCB([LabelPredPos(), GeneratePositive()])}

# Neighbouring cells differ only in their policy.
_problem = lru_cache(maxsize=1)(nads_problem)


def compare_policies(seed: int, topic: str, skew: int, policy: str, budget: float) -> dict[str, float]:
    """One run with the headlines that workers really found."""
    curve, session = simulate(
        _problem(topic, skew, seed),
        budget=budget,
        seed=seed,
        checkpoints=None,
        policy=(POLICIES | SWITCHES)[policy],
        learner=BagOfWords(),
    )
    return outcome(curve, session, budget)


def compare_labelling_arms(seed: int, topic: str, skew: int, policy: str, budget: float) -> list[dict[str, float]]:
    """One run with held-out positives for written ones.

    Every row has the whole run's F1 AUC. At the highest skew there is a row for each twentieth of the
    budget, with the answers up to there; at the others, one for the end.
    """
    curve, session = simulate(
        _problem(topic, skew, seed, real=False),
        budget=budget,
        seed=seed,
        checkpoints=None,
        policy=LABELLING_ARMS[policy],
        learner=BagOfWords(),
    )
    answers = session.answers()
    running, labelled = answers["cost"].cumsum().round(6), answers["kind"] == "label"
    return [
        {
            "spent": spent,
            "f1_auc": f1_auc(curve, budget),
            "labelled": (labelled & (running <= spent)).sum(),
            "written": (~labelled & (running <= spent)).sum(),
            "positives_labelled": (labelled & answers["label"] & (running <= spent)).sum(),
        }
        for spent in np.linspace(0, budget, 21 if skew == max(SKEWS) else 2)[1:]
    ]


FIGURE2 = Experiment(
    "figure2",
    "MB-CB with Label-Active against MB-CB with Label-PredPos",
    grid(seed=SEEDS, topic=TARGETS, skew=SKEWS, policy=LABELLING_ARMS),
    compare_labelling_arms,
    {"budget": 100},
    DATA,
    check=grid(seed=[0], topic=["health"], skew=[999], policy=LABELLING_ARMS),
)
FIGURE3 = Experiment(
    "figure3",
    "MB-CB against GL-Hybrid, GL, Round-Robin and Label-Active",
    grid(seed=SEEDS, topic=TARGETS, skew=SKEWS, policy=RIVALS),
    compare_policies,
    {"budget": 100},
    DATA,
    check=grid(seed=[0], topic=["health"], skew=[49], policy=RIVALS),
)
FIGURE3_EXTRA = Experiment(
    "figure3-extra",
    "What figure3 lacks: the authors' other two skews, Thompson, and Algorithm 1 as printed",
    [
        cell
        for cell in grid(seed=SEEDS, topic=TARGETS, skew=sorted({*SKEWS, *AUTHORS_SKEWS}), policy=POLICIES)
        if not (cell["skew"] in SKEWS and cell["policy"] in RIVALS)
        and (cell["skew"] in SKEWS or cell["policy"] != "Algorithm 1")
    ],
    compare_policies,
    {"budget": 100},
    DATA,
    check=grid(seed=[0], topic=["health"], skew=[49], policy=["Thompson", "Algorithm 1"]),
)
FIGURE3_SWITCH = Experiment(
    "figure3-switch",
    "GL-Hybrid with thresholds at which it does switch",
    [
        cell
        for seed in SEEDS  # each takes one of the four topics, by turns
        for cell in grid(seed=[seed], topic=[list(TARGETS)[seed % len(TARGETS)]], skew=SKEWS, policy=SWITCHES)
    ],
    compare_policies,
    {"budget": 100},
    DATA,
    check=grid(seed=[0], topic=["business"], skew=[49], policy=["GL-Hybrid 1"]),
)
