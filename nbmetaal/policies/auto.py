"""The default policy: spend where a unit of effort brings the most surprising positives."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from nbmetaal.arrays import Floats, Ints
from nbmetaal.journal import Example, Round
from nbmetaal.learners import Default, Training
from nbmetaal.policies.base import Policy, require_count
from nbmetaal.pool import Pool, TextPool, prepare
from nbmetaal.primitives import AddRandomNeg, GeneratePositive, LabelActive, LabelRandom, Primitive
from nbmetaal.state import State
from nbmetaal.stored import name_of
from nbmetaal.tasks import Plan

FIRST_BATCH, GROWTH = 5, 0.15
MEMORY = 0.7  # what is left of an arm's record after each further round
FORECAST = 4  # the number of answers that a forecast counts for
WRITTEN_FADE = 10
EXPLORATION = 0.3
ZIPF = 1.2


@dataclass(frozen=True)
class SearchTarget(Primitive):
    """Label rows that resemble the target's description: mostly the best matches, and a few from further down."""

    name: ClassVar[str] = "Search-Target"

    def choose(self, state: State, count: int) -> Ints:
        if not state.target.strip() or not isinstance(state.pool, TextPool):
            return np.empty(0, dtype=int)
        learner = state.trainer.learner if isinstance(state.trainer.learner, Default) else Default()
        ranking = state.pool.cached(
            ("ranking", learner, state.target), lambda pool: np.argsort(-learner.likeness(pool, state.target))
        )
        rows = ranking[:20_000][state.open[ranking[:20_000]]]
        luck = state.rng("search").gumbel(size=len(rows)) - ZIPF * np.log1p(np.arange(len(rows)))
        return rows[np.sort(np.argsort(-luck)[:count])]

    def reason(self, state: State) -> str:
        return "Found by searching for your description."


@dataclass(frozen=True)
class Auto(Policy):
    arms: Sequence[Primitive] = (LabelActive(), SearchTarget(), GeneratePositive(), LabelRandom())
    batch: int = 200

    def __post_init__(self) -> None:
        require_count("batch", self.batch)
        object.__setattr__(self, "arms", tuple(self.arms))

    def training(self, examples: list[Example], pool: Pool, seed: int) -> Training:
        written = sum(example.label for example in examples if example.written)
        return Training(examples, AddRandomNeg().draw(examples, pool, seed, 3 * written))

    def decide(self, state: State) -> Plan | None:
        plans = [plan for arm in self.arms if (plan := self._offer(state, arm))]
        if not plans:
            return LabelRandom().plan(state, FIRST_BATCH)
        costs = {plan.arm: self._cost(state, plan) for plan in plans}
        plan = min(plans, key=lambda plan: costs[plan.arm]["bound"])
        numbers: dict[str, Any] = {"arms": costs}
        if plan.requests[0].kind == "label":
            numbers["chances"] = _chances(state, plan).astype(float).round(3).tolist()
        return replace(
            plan, numbers=plan.numbers | numbers, lag=min(len(plan.requests) - 1, 1 + len(plan.requests) // 50)
        )

    def _offer(self, state: State, arm: Primitive) -> Plan | None:
        if isinstance(arm, LabelActive) and state.model is None:
            return None
        recent = [past for past in state.rounds[-2:] if past.arm == name_of(arm)]
        size = FIRST_BATCH
        if arm.kind == "label" and (recent or isinstance(arm, LabelActive)):
            size = max(size, int(GROWTH * sum(len(past.answers) for past in state.rounds if past.arm == name_of(arm))))
        return arm.plan(state, min(size, self.batch))

    def _cost(self, state: State, plan: Plan) -> dict[str, Any]:
        kind = plan.requests[0].kind
        worth = 1.0
        if kind == "generate":
            forecast = 1.0
            worth = WRITTEN_FADE / (WRITTEN_FADE + int(state.training.labels.sum()))
        else:
            chances = _chances(state, plan)
            forecast = float(np.mean(chances * (1 - chances)))
            if state.model is None:
                forecast = 0.5 if plan.arm == SearchTarget.name else 0.1
        gain, tries, pulls = FORECAST * forecast, float(FORECAST), 0
        for age, past in enumerate(reversed(state.rounds)):
            if past.arm == plan.arm and past.outcome:
                gain += MEMORY**age * past.outcome["surprise"]
                tries += MEMORY**age * len(past.responses)
                pulls += 1
        rate = gain / tries + 1e-4
        hope = rate + EXPLORATION * math.sqrt(rate * math.log(2 + len(state.rounds)) / tries)
        price = state.prices.of(kind) or 0.0
        return {"pulls": pulls, "estimate": price / (worth * rate), "bound": price / (worth * hope)}

    def measure(self, state: State, finished: Round) -> dict[str, Any]:
        if finished.kind == "label":
            chances = dict(
                zip((slot.key for slot in finished.slots), finished.numbers.get("chances", ()), strict=False)
            )
            return {"surprise": sum(1 - chances.get(answer.key, 0) for answer in finished.answers if answer.label)}
        if not finished.answers or state.model is None:
            return {"surprise": len(finished.answers)}
        chance = float(state.model.probabilities(prepare([finished.answers[-1].text], text="text"))[0])
        return {"surprise": round(len(finished.answers) * (1 - chance), 3)}


def _chances(state: State, plan: Plan) -> Floats:
    rows = np.array([request.row for request in plan.requests], dtype=int)
    if state.model:
        return state.model.scores[rows]
    labels = state.training.labels
    return np.full(len(rows), labels.sum() / (len(labels) + 1))
