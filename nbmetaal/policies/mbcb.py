"""MB-CB: Make Balanced, Cost Bound (Lin, Mausam and Weld 2018)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, ClassVar

from nbmetaal.core.rounds import Round
from nbmetaal.core.stored import name_of
from nbmetaal.core.tasks import Plan
from nbmetaal.policies.balanced import Balanced
from nbmetaal.policies.base import checked_arms, first_plan, measure_arm
from nbmetaal.primitives import GeneratePositive, LabelActive, LabelRandom, Primitive
from nbmetaal.state import State

PAPER_LABEL_PRICE = 0.03  # the exploration bonus is in the paper's dollars


@dataclass(frozen=True)
class MBCB(Balanced, stored_as="policies.MBCB"):
    """Pull the arm whose cost per positive has the lowest bound.

    Writing yields a positive every time, so its cost is its price. A labelling arm's cost is the
    mean over its batches, less a bonus that shrinks as it is pulled. This follows the authors'
    code, which gave the published results; the printed Algorithm 1 differs.

    Parameters
    ----------
    arms
        The primitives to choose from.
    exploration
        The weight of the bonus.
    batch
        The tasks in a round.
    ratio
        The negatives to train on for each positive.

    Examples
    --------
    >>> session = nm.demo.practice(30, policy=nm.policies.MBCB(batch=10), learner=nm.learners.BagOfWords())
    >>> [(past.arm, past.positives) for past in session.history.rounds[:3]]
    [('Label-Active', 0), ('Generate-Positive', 10), ('Label-Active', 10)]
    """

    arms: Sequence[Primitive] = (LabelActive(), GeneratePositive())
    exploration: float = 1.0
    name: ClassVar[str] = "MB-CB"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "arms", checked_arms(self.arms))
        if not self.exploration >= 0:
            raise ValueError(f"exploration must be zero or more; got {self.exploration!r}.")

    def decide(self, state: State) -> Plan | None:
        arms = [arm for arm in self.arms if state.prices.of(arm.kind)]
        costs = {name_of(arm): self.cost(state, arm) for arm in arms}

        def rank(arm: Primitive) -> tuple[float, bool]:
            bound = costs[name_of(arm)]["bound"]
            return -math.inf if bound is None else bound, arm.kind != "label"

        plan = first_plan(state, sorted(arms, key=rank), self.batch)
        if plan is None:
            return LabelRandom().plan(state, self.batch)
        reason = f"{plan.reason} {_explain(plan.arm, costs)}"
        return replace(plan, reason=reason.strip(), numbers=plan.numbers | {"arms": costs})

    def measure(self, state: State, finished: Round) -> dict[str, Any]:
        return measure_arm(state, self.arms, finished)

    def cost(self, state: State, arm: Primitive) -> dict[str, Any]:
        """An arm's pulls, and its estimated cost per positive with a lower bound (None until it is tried)."""
        price, name = state.prices.of(arm.kind) or 0.0, name_of(arm)
        pulls = [past for past in state.rounds if past.arm == name and past.answers]
        estimate, bound = (price, price) if arm.kind == "generate" else (None, None)
        if arm.kind == "label" and pulls:
            estimate, bound = self.label_cost(state, pulls, price)
        return {"pulls": len(pulls), "estimate": estimate, "bound": bound}

    def label_cost(self, state: State, pulls: list[Round], price: float) -> tuple[float, float]:
        estimate = fmean(len(pull.answers) * price / max(pull.positives, 1) for pull in pulls)
        # A generation also counts its batches of free negatives.
        batches = sum(1 + self.ratio * (past.kind == "generate") for past in state.rounds if past.answers)
        bonus = math.sqrt(self.exploration * math.log(batches) / len(pulls))
        return estimate, estimate - bonus * price / PAPER_LABEL_PRICE


@dataclass(frozen=True)
class Thompson(MBCB, stored_as="policies.Thompson"):
    """MB-CB with a draw in place of the bound: the positive rate is Beta(5 + positives, 1 + negatives).

    Examples
    --------
    >>> session = nm.demo.practice(20, policy=nm.policies.Thompson(batch=10), learner=nm.learners.BagOfWords())
    >>> {name: round(value, 2) for name, value in session.history.rounds[1].numbers["arms"]["Label-Active"].items()}
    {'pulls': 1, 'estimate': 0.1, 'bound': 0.1}
    """

    name: ClassVar[str] = "Thompson"

    def label_cost(self, state: State, pulls: list[Round], price: float) -> tuple[float, float]:
        positives = sum(pull.positives for pull in pulls)
        alpha, beta = 5 + positives, 1 + sum(len(pull.answers) for pull in pulls) - positives
        return price * (alpha + beta) / alpha, price / state.rng(f"rate of {pulls[0].arm}").beta(alpha, beta)


def _explain(chosen: str, costs: dict[str, dict[str, Any]]) -> str:
    cost = costs[chosen]["estimate"]
    if cost is None:
        return "This first batch shows what a positive costs this way."
    rivals = [other["estimate"] for name, other in costs.items() if name != chosen and other["estimate"]]
    if not rivals:
        return ""
    verdict = "against" if cost <= min(rivals) else "but worth another try against"
    return f"A positive costs about {cost:.2f} this way, {verdict} {min(rivals):.2f} the other way."
