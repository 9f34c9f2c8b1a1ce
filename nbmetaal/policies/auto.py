"""The default policy: spend where a positive that the model did not foresee is cheapest."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from nbmetaal.core.arrays import Floats
from nbmetaal.core.rounds import Round
from nbmetaal.core.stored import name_of, require_count
from nbmetaal.core.tasks import Kind, Plan
from nbmetaal.core.votes import Example
from nbmetaal.learners import Training
from nbmetaal.policies.arms import LabelBoundary, LabelBy, SearchTarget
from nbmetaal.policies.base import Policy, checked_arms, measure_arm
from nbmetaal.policies.second_look import SecondLook
from nbmetaal.policies.turns import gain
from nbmetaal.pool import Pool, prepare
from nbmetaal.primitives import AddRandomNeg, GenerateNegate, GeneratePositive, LabelRandom, Primitive
from nbmetaal.state import State
from nbmetaal.strategies import Strategy

FIRST_BATCH = 5  # small, since the first answers change the model most
FIRST_OF_SEVERAL = 2  # smaller still where there are several classes, so that each soon has its turn
GROWTH = 0.2  # an arm's batch, as a share of its answers so far
LARGE_BATCH, LATE_GROWTH = 250, 0.08  # a fit takes time in step with the answers, so rounds must go on growing
FIRMNESS = 1.0  # the reward that an arm must have been forecast before its record counts as much as a new forecast
MOST_CREDIT = 2.0  # an arm that beats its forecasts teaches the model, whose next forecasts then know it
WRITING_FADE = 5  # a written positive is worth half once there are this many positives of any kind
EXPLORATION = 0.2  # the standard errors of doubt that an arm is given the benefit of, times the root of log time
NEAR_MISS = 0.5  # the probability that the model is expected to give a near miss, which is its reward
CHANCE = 0.1  # the share of positives to expect of any rows while there is no model
FRUITLESS = 14  # noes without a yes, after which rows at random get their chance beside the model's
BLIND_CHANCE = 0.07  # that of the model's rows once those at random get theirs: a poor description may still be near
PROMISED_ROUNDS = 2  # an arm that has had so many rounds and given no model is no better than chance
FAVOUR = 2  # an arm that had none of so many last rounds comes back with a small trial
LEAST_YIELD = 1e-4  # keeps the cost of an arm finite
LAG_EVERY = 50  # the next model leaves out one answer, and one more for each so many, since a later fit takes longer
# Writing is a way to find the table's positives, so it goes on only as far as they turn up.
WRITING_ON_TRUST, WRITING_PER_FIND = 20, 5
RATIO = 3  # MB-CB's assumed negatives for each positive that was written or searched for


@dataclass(frozen=True)
class _NearMisses(GenerateNegate):
    """Only of one who writes positives too."""

    def plan(self, state: State, count: int) -> Plan | None:
        return super().plan(state, count) if state.allows("generate") else None


@dataclass(frozen=True)
class Auto(Policy, stored_as="policies.Auto"):
    """A bandit over primitives with the goal's reward. By default a positive counts as far as the model missed it.

    An arm's yield is the model's forecast for the tasks that it offers, times the share of its earlier forecasts
    that came true. Every answer is trained on, and batches start small. Of several classes, the one with most to
    gain gets the round.

    Parameters
    ----------
    arms
        The primitives to choose from.
    strategies
        Query strategies, each an arm under its own name. They take the place of Label-Active.
    batch
        The most tasks between two fits. By default it is 250, and more once there are thousands of answers.
    second_look
        Whether to ask again where an answer may have been a slip.

    Examples
    --------
    >>> session = nm.demo.practice(60, policy=nm.policies.Auto(batch=5))
    >>> session.history.rounds[0].arm, max(len(past.slots) for past in session.history.rounds)
    ('Search-Target', 5)
    """

    arms: Sequence[Primitive] = (LabelBoundary(), SearchTarget(), GeneratePositive(), LabelRandom())
    _: KW_ONLY
    strategies: Sequence[Strategy] = ()
    batch: int | None = None
    second_look: bool = True
    retired: ClassVar[tuple[str, ...]] = ("memory",)

    def __post_init__(self) -> None:
        if self.batch is not None:
            require_count("batch", self.batch)
        if not isinstance(self.strategies, list | tuple):
            raise ValueError(f"strategies= takes a list, such as [Uncertainty(), Quire()]; got {self.strategies!r}.")
        object.__setattr__(self, "strategies", tuple(self.strategies))
        object.__setattr__(self, "arms", checked_arms(self.arms, negating=True))
        checked_arms(self.all_arms, negating=True)

    @cached_property
    def all_arms(self) -> list[Primitive]:
        """With the strategies, and the arm that asks again."""
        fresh = [arm for arm in self.arms if not (self.strategies and arm == LabelBoundary())]
        return [*map(LabelBy, self.strategies), *fresh, *[SecondLook()] * self.second_look]

    def with_near_misses(self) -> Policy:
        return replace(self, arms=(*self.arms, _NearMisses())) if self.arms == Auto.arms else self

    def turns(self, states: list[State]) -> list[State]:
        return states if len(states) == 1 else sorted(states, key=gain, reverse=True)

    def prepare(self, state: State) -> Callable[[], object]:
        works = [super().prepare(state), *(arm.prepare(state) for arm in self.all_arms)]
        return lambda: [work() for work in works]

    def training(self, examples: list[Example], pool: Pool, seed: int) -> Training:
        """Every answer, and for a learner that needs assumed negatives, MB-CB's."""
        sought = sum(each.label for each in examples if each.written)
        if not all(each.label for each in examples):  # until it meets a negative, a search needs no model
            sought += sum(each.label for each in examples if each.source == SearchTarget.name)
        return Training(examples, AddRandomNeg().draw(examples, pool, seed, RATIO * sought), skewed=True)

    def reward(self, state: State, chance: Any) -> Any:
        """What the goal pays for a positive to which the model gave this chance."""
        return state.goal.reward(chance)

    def decide(self, state: State) -> Plan | None:
        rounds = [past for past in state.rounds if past.event > state.view.since]
        offers = [(arm, plan) for arm in self.all_arms if (plan := self._offer(state, rounds, arm))]
        if _has_written_enough(state):
            offers = [(arm, plan) for arm, plan in offers if arm.kind != "generate"] or offers
        if not offers:
            return LabelRandom().plan(state, min(FIRST_BATCH, self.batch or FIRST_BATCH))
        costs = {plan.arm: self._cost(state, rounds, arm, plan) for arm, plan in offers}
        plan = min((plan for _, plan in offers), key=lambda plan: costs[plan.arm]["bound"])
        numbers = plan.numbers | {"arms": costs}
        if plan.requests[0].kind == "label":
            numbers["chances"] = _chances(state, plan).astype(float).round(3).tolist()
        lag = min(len(plan.requests) - 1, 1 + len(plan.requests) // LAG_EVERY)
        return replace(plan, reason=f"{plan.reason} {_explain(plan.arm, costs)}".strip(), numbers=numbers, lag=lag)

    def measure(self, state: State, finished: Round) -> dict[str, Any]:
        """An arm that has a reward of its own gives it as `surprise`."""
        surprise = {"surprise": round(self._surprise(state, finished), 3)}
        return surprise | measure_arm(state, self.all_arms, finished)

    def _surprise(self, state: State, finished: Round) -> float:
        if finished.kind == "label":
            found = {answer.key for answer in finished.answers if answer.label}
            chances = zip(finished.slots, finished.numbers.get("chances", ()), strict=False)
            return float(sum(self.reward(state, chance) for slot, chance in chances if slot.key in found))
        if not finished.answers:
            return 0.0
        # Thanks to the lag, the model has not seen the last text. That one speaks for the round.
        last = prepare([finished.answers[-1].text], text="text")
        chance = float(state.model.calibrated(state.model.probabilities(last))[0]) if state.model else 0.0
        return len(finished.answers) * float(self.reward(state, chance if finished.kind == "generate" else 1 - chance))

    def _offer(self, state: State, rounds: list[Round], arm: Primitive) -> Plan | None:
        needs_model = arm.follows_model or arm.kind == "negate"
        if (needs_model and state.model is None) or (arm.kind == "generate" and _should_look_first(state)):
            return None
        name = name_of(arm)
        trusted = arm.follows_model or any(past.arm == name for past in rounds[-FAVOUR:])
        answers = sum(len(past.answers) for past in rounds if past.arm == name)
        size = int(GROWTH * answers) if trusted and arm.kind == "label" else 0
        first = FIRST_BATCH if len(state.view.history.classes.names) == 1 else FIRST_OF_SEVERAL
        most = self.batch or max(LARGE_BATCH, int(LATE_GROWTH * len(state.examples)))
        return arm.plan(state, min(max(size, first), most))

    def _cost(self, state: State, rounds: list[Round], arm: Primitive, plan: Plan) -> dict[str, Any]:
        """An arm's pulls, and its estimated cost per unforeseen positive with a lower bound."""
        pulls = [past for past in rounds if past.arm == plan.arm]
        forecast = self._forecast(state, arm, plan, len(pulls))
        expected = came_true = FIRMNESS
        for past in pulls:
            if past.outcome and (earlier := past.numbers.get("arms", {}).get(past.arm, {}).get("forecast")) is not None:
                expected += earlier * len(past.responses)
                came_true += past.outcome.get("surprise", 0)
        rate = forecast * min(came_true / expected, MOST_CREDIT) + LEAST_YIELD
        if pulls and (last := pulls[-1]) is rounds[-1] and last.outcome and not state.trainer.learner.weighs_answers:
            # Another learner's probabilities may be all but nothing for rows that turn out to be positives.
            rate = max(rate, last.outcome.get("surprise", 0) / (len(last.responses) + FIRST_BATCH))
        hope = rate * (1 + EXPLORATION * math.sqrt(math.log(2 + len(rounds)) / came_true))
        kind = plan.requests[0].kind
        price = (state.prices.of(kind) or 0.0) / _worth(state, kind)
        return {"pulls": len(pulls), "forecast": round(forecast, 4), "estimate": price / rate, "bound": price / hope}

    def _forecast(self, state: State, arm: Primitive, plan: Plan, pulls: int) -> float:
        """The reward to expect of one of these tasks."""
        if "forecast" in plan.numbers:
            return plan.numbers["forecast"]
        if (kind := plan.requests[0].kind) != "label":
            return 1.0 if kind == "generate" else NEAR_MISS
        promise = arm.promise if pulls < PROMISED_ROUNDS else None
        # Until a positive turns up, the model has only the description to go by, which may mislead.
        labels = state.training.labels
        is_blind = len(labels) >= FRUITLESS and not (arm.promise or labels.any())
        if state.model is None or is_blind:
            return promise or (BLIND_CHANCE if arm.follows_model else CHANCE)
        if promise and (state.view.former or state.trainer.leads is not None):  # these know what the model does not
            return promise
        chances = _chances(state, plan)
        return float(np.mean(chances * self.reward(state, chances)))


def _worth(state: State, kind: Kind) -> float:
    """Written examples start a search, but they are not the pool's own kind."""
    if kind == "label":
        return 1.0
    if kind == "negate":
        return WRITING_FADE / (WRITING_FADE + sum(each.kind == kind for each in state.training.written))
    slips = (state.model and state.model.slips()) or {}
    alike = sum(1 if each.row is None else 1 - slips.get(each.row, 0) for each in state.training.examples if each.label)
    return WRITING_FADE / (WRITING_FADE + alike)


def _should_look_first(state: State) -> bool:
    """Writing waits if nothing is known of the class yet, or if a batch of it would pay for labelling every row."""
    if not state.allows("label"):
        return False
    all_rows = int(np.count_nonzero(state.open)) * (state.prices.label or 0)
    return not (state.target or state.rounds) or all_rows <= FIRST_BATCH * (state.prices.generate or 0)


def _has_written_enough(state: State) -> bool:
    written = sum(len(past.answers) for past in state.rounds if past.kind == "generate")
    found = sum(example.label and not example.written for example in state.examples)
    return written >= WRITING_ON_TRUST + WRITING_PER_FIND * found


def _chances(state: State, plan: Plan) -> Floats:
    """That each row is positive; without a model, by Laplace's rule of succession."""
    if state.model:
        rows = [request.row for request in plan.requests if request.row is not None]
        return state.model.calibrated(state.model.scores[rows])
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
