"""The fixed schedules that the MB-CB paper compares with.

Where writing is turned off or the person keeps skipping it, each of them labels instead.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from nbmetaal import primitives
from nbmetaal.core.tasks import Plan
from nbmetaal.core.votes import Example
from nbmetaal.learners import Training
from nbmetaal.policies.balanced import Balanced, make_balanced
from nbmetaal.policies.base import first_plan
from nbmetaal.pool import Pool
from nbmetaal.primitives import GenerateNegate, GeneratePositive
from nbmetaal.state import State


@dataclass(frozen=True)
class LabelRandom(Balanced, stored_as="policies.LabelRandom"):
    """Label random rows.

    Examples
    --------
    >>> int(nm.demo.practice(200, policy=nm.policies.LabelRandom()).labels()["label"].sum())  # 1 in 25 is positive
    7
    """

    name: ClassVar[str] = "Label-Random"

    def decide(self, state: State) -> Plan | None:
        return primitives.LabelRandom().plan(state, self.batch)


@dataclass(frozen=True)
class LabelActive(Balanced, stored_as="policies.LabelActive"):
    """Label by uncertainty sampling.

    Examples
    --------
    >>> nm.demo.practice(10, policy=nm.policies.LabelActive(batch=10)).ask().reason
    'The model is unsure of this one.'
    """

    name: ClassVar[str] = "Label-Active"

    def decide(self, state: State) -> Plan | None:
        return primitives.LabelActive().plan(state, self.batch)


@dataclass(frozen=True)
class RoundRobin(Balanced, stored_as="policies.RoundRobin"):
    """Write a batch of positives, label a batch by uncertainty, and so on.

    Examples
    --------
    >>> nm.demo.practice(4, policy=nm.policies.RoundRobin(batch=1)).answers()["kind"].tolist()
    ['generate', 'label', 'generate', 'label']
    """

    name: ClassVar[str] = "Round-Robin"

    def decide(self, state: State) -> Plan | None:
        arms = [GeneratePositive(), primitives.LabelActive()]
        just_wrote = state.rounds and state.rounds[-1].kind == "generate"
        return first_plan(state, reversed(arms) if just_wrote else arms, self.batch)


@dataclass(frozen=True)
class GL(Balanced, stored_as="policies.GL"):
    """Guided learning (Attenberg and Provost 2010): write positives, and assume random rows negative.

    Examples
    --------
    >>> nm.demo.practice(3, policy=nm.policies.GL()).labels()["label"].tolist()
    [True, True, True]
    """

    name: ClassVar[str] = "GL"

    def decide(self, state: State) -> Plan | None:
        arm = GeneratePositive() if state.allows("generate") else primitives.LabelActive()
        return arm.plan(state, self.batch)


@dataclass(frozen=True, kw_only=True)
class GenRand(GL, stored_as="policies.GenRand"):
    """Guided learning with one assumed negative for each positive.

    Examples
    --------
    >>> session = nm.demo.practice(10, policy=nm.policies.GenRand())
    >>> len(session.settings.policy.training(session.history.trainable(), session.pool, 0).assumed)
    10
    """

    ratio: int = 1
    name: ClassVar[str] = "Gen+Rand"


@dataclass(frozen=True, kw_only=True)
class GenModify(GL, stored_as="policies.GenModify"):
    """Write a batch of positives, then edit each into a near miss.

    Examples
    --------
    >>> nm.demo.practice(4, policy=nm.policies.GenModify(batch=2)).answers()["kind"].tolist()
    ['generate', 'generate', 'negate', 'negate']
    """

    ratio: int = 1
    name: ClassVar[str] = "Gen+Modify"

    def decide(self, state: State) -> Plan | None:
        if plan := GenerateNegate().plan(state, self.batch):
            return plan
        if not state.allows("negate"):
            # Nothing else would bring negatives.
            return RoundRobin(batch=self.batch).decide(state)
        if not state.allows("generate"):
            return super().decide(state)
        # Write no more than the budget can also have edited.
        pair = (state.prices.generate or 0) + (state.prices.negate or 0)
        pairs = self.batch if state.budget is None else int((state.budget - state.spent) / pair + 1e-9)
        return GeneratePositive().plan(state, max(1, min(self.batch, pairs)))

    def training(self, examples: list[Example], pool: Pool, seed: int) -> Training:
        return make_balanced(examples, pool, seed, self.ratio, assume=False)
