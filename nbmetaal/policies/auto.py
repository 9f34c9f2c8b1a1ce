"""The default policy: spend where a positive that the model did not foresee is cheapest."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from nbmetaal.arrays import Floats
from nbmetaal.core.rounds import Round
from nbmetaal.core.state import State
from nbmetaal.core.tasks import Plan
from nbmetaal.core.votes import Example
from nbmetaal.learners import Training
from nbmetaal.policies.arms import LabelBoundary, SearchTarget
from nbmetaal.policies.base import Policy, checked_arms, measure_arm
from nbmetaal.pool import Pool, prepare
from nbmetaal.primitives import AddRandomNeg, GeneratePositive, LabelRandom, Primitive
from nbmetaal.stored import name_of, require_count

FIRST_BATCH = 5  # small, since the first answers change the model most
GROWTH = 0.2  # an arm's batch, as a share of its answers so far
FORECAST = 4  # the number of answers that a forecast counts for
WRITING_FADE = 7  # a written positive is worth half once there are this many positives of any kind
EXPLORATION = 0.2  # the standard errors of doubt that an arm is given the benefit of, times the root of log time
CHANCE = 0.1  # the share of positives to expect of any rows while there is no model
PROMISED_ROUNDS = 2  # an arm that has had so many rounds and given no model is no better than chance
FAVOUR = 2  # an arm that had none of so many last rounds comes back with a small trial
LEAST_YIELD = 1e-4  # keeps the cost of an arm finite
LAG_EVERY = 50  # the next model leaves out one answer, and one more for each so many, since a later fit takes longer
# Writing is a way to find the table's positives, so it goes on only as far as they turn up.
WRITING_ON_TRUST, WRITING_PER_FIND = 20, 5
BARREN = 50  # rows without a positive, after which the person is told so
RATIO = 3  # MB-CB's assumed negatives for each written positive


@dataclass(frozen=True)
class Auto(Policy, stored_as="policies.Auto"):
    """A bandit over primitives with the goal's reward. By default a positive counts as far as the model missed it.

    An arm's yield is the model's forecast for the tasks that it offers, corrected by its recent
    rounds. Every answer is trained on, and batches start small.

    Args:
        arms: The primitives to choose from.
        batch: The most tasks between two fits.
        memory: What is left of a round's weight after each further round.

    >>> Auto([LabelBoundary(), SearchTarget()], batch=20).batch
    20
    """

    arms: Sequence[Primitive] = (LabelBoundary(), SearchTarget(), GeneratePositive(), LabelRandom())
    _: KW_ONLY
    batch: int = 250
    memory: float = 0.7

    def __post_init__(self) -> None:
        require_count("batch", self.batch)
        object.__setattr__(self, "arms", checked_arms(self.arms))
        if not (isinstance(self.memory, Real) and 0 <= self.memory <= 1):
            raise ValueError(f"memory must be from 0 to 1; got {self.memory!r}.")

    def training(self, examples: list[Example], pool: Pool, seed: int) -> Training:
        """Every answer, and for a learner that assumes no negatives of its own, MB-CB's."""
        written = sum(example.label for example in examples if example.key is None)
        return Training(examples, AddRandomNeg().draw(examples, pool, seed, RATIO * written))

    def reward(self, state: State, chance: Any) -> Any:
        """What the goal pays for a positive to which the model gave this chance."""
        return state.goal.reward(chance)

    def decide(self, state: State) -> Plan | None:
        offers = [(arm, plan) for arm in self.arms if (plan := self._offer(state, arm))]
        if _has_written_enough(state):
            offers = [(arm, plan) for arm, plan in offers if arm.kind != "generate"] or offers
        if not offers:
            return LabelRandom().plan(state, min(FIRST_BATCH, self.batch))
        costs = {plan.arm: self._cost(state, arm, plan) for arm, plan in offers}
        plan = min((plan for _, plan in offers), key=lambda plan: costs[plan.arm]["bound"])
        numbers = plan.numbers | {"arms": costs}
        if plan.requests[0].kind == "label":
            numbers["chances"] = _chances(state, plan).astype(float).round(3).tolist()
        lag = min(len(plan.requests) - 1, 1 + len(plan.requests) // LAG_EVERY)
        reason = f"{plan.reason} {_note_of_none(state) or _explain(plan.arm, costs)}".strip()
        return replace(plan, reason=reason, numbers=numbers, lag=lag)

    def measure(self, state: State, finished: Round) -> dict[str, Any]:
        found = [answer for answer in finished.answers if answer.label]
        if finished.kind == "label":
            chance_of = dict(zip(finished.slots, finished.numbers.get("chances", ()), strict=False))
            keys = {answer.key for answer in found}
            chances = [chance for slot, chance in chance_of.items() if slot.key in keys]
        elif found and state.model:
            # Thanks to the lag, the model has not seen the last text. That one speaks for the round.
            chances = state.model.probabilities(prepare([found[-1].text], text="text")).tolist() * len(found)
        else:
            chances = [0.0] * len(found)
        reward = float(sum(self.reward(state, chance) for chance in chances))
        return measure_arm(state, self.arms, finished) | {"surprise": round(reward, 3)}

    def _offer(self, state: State, arm: Primitive) -> Plan | None:
        if (arm.follows_model and state.model is None) or (arm.kind == "generate" and _should_look_first(state)):
            return None
        trusted = arm.follows_model or any(past.arm == name_of(arm) for past in state.rounds[-FAVOUR:])
        answers = sum(len(past.answers) for past in state.rounds if past.arm == name_of(arm))
        size = int(GROWTH * answers) if trusted and arm.kind == "label" else 0
        return arm.plan(state, min(max(size, FIRST_BATCH), self.batch))

    def _cost(self, state: State, arm: Primitive, plan: Plan) -> dict[str, Any]:
        """An arm's pulls, and its estimated cost per unforeseen positive with a lower bound."""
        kind, worth = plan.requests[0].kind, 1.0
        pulls = [past for past in state.rounds if past.arm == plan.arm]
        if kind == "generate":
            # Written examples start a search, but they are not the pool's own kind.
            forecast, worth = 1.0, WRITING_FADE / (WRITING_FADE + int(state.training.labels.sum()))
        elif state.model is None:
            forecast = arm.promise if arm.promise and len(pulls) < PROMISED_ROUNDS else CHANCE
        else:
            chances = _chances(state, plan)
            forecast = float(np.mean(chances * self.reward(state, chances)))
        reward, tries = FORECAST * forecast, float(FORECAST)
        for past in pulls:
            weight = self.memory ** (state.number - 1 - past.number)
            reward += weight * (past.outcome or {}).get("surprise", 0)
            tries += weight * len(past.responses)
        rate = reward / tries + LEAST_YIELD
        hope = rate + EXPLORATION * math.sqrt(rate * math.log(2 + len(state.rounds)) / tries)
        price = (state.prices.of(kind) or 0.0) / worth
        return {"pulls": len(pulls), "estimate": price / rate, "bound": price / hope}


def _should_look_first(state: State) -> bool:
    """Writing waits if nothing is known of the class yet, or if a batch of it would pay for labelling every row."""
    if not state.allows("label"):
        return False
    all_rows = int(np.count_nonzero(state.open)) * (state.prices.label or 0)
    return not (state.target or state.rounds) or all_rows <= FIRST_BATCH * (state.prices.generate or 0)


def _has_written_enough(state: State) -> bool:
    written = sum(len(past.answers) for past in state.rounds if past.kind == "generate")
    return written >= WRITING_ON_TRUST + WRITING_PER_FIND * _found(state)


def _found(state: State) -> int:
    return sum(example.label and not example.written for example in state.examples)


def _note_of_none(state: State) -> str:
    if _found(state) or (rows := sum(not example.written for example in state.examples)) < BARREN:
        return ""
    return f"None of the {rows:,} rows so far was a positive, so the table may hold few or none."


def _chances(state: State, plan: Plan) -> Floats:
    """That each row is positive; without a model, by Laplace's rule of succession."""
    if state.model:
        return state.model.scores[[request.row for request in plan.requests if request.row is not None]]
    labels = state.training.labels
    return np.full(len(plan.requests), (labels.sum() + 1) / (len(labels) + 2))


def _explain(chosen: str, costs: dict[str, dict[str, Any]]) -> str:
    cost = costs[chosen]["estimate"]
    rivals = [other["estimate"] for name, other in costs.items() if name != chosen]
    if not rivals:
        return ""
    other = f"{min(rivals):.2f} another way"
    verdict = "against" if cost <= min(rivals) else "but worth a try against"
    return f"A positive that is news to the model costs about {cost:.2f} this way, {verdict} {other}."
