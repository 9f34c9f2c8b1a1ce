"""What a policy is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from nbmetaal.core.rounds import Round
from nbmetaal.core.stored import Stored, name_of
from nbmetaal.core.tasks import Plan
from nbmetaal.core.votes import Example
from nbmetaal.learners import Training
from nbmetaal.pool import Pool
from nbmetaal.primitives import Primitive
from nbmetaal.state import State


class Policy(Stored, ABC):
    """Frozen configuration that decides what to ask. All that it remembers is in `state.rounds`.

    Examples
    --------
    >>> class OnlyWrite(nm.policies.Policy):
    ...     def decide(self, state):
    ...         return nm.primitives.GeneratePositive().plan(state, 5)
    >>> nm.demo.practice(3, policy=OnlyWrite()).answers()["kind"].tolist()
    ['generate', 'generate', 'generate']
    """

    @abstractmethod
    def decide(self, state: State) -> Plan | None:
        """The next round, or None when there is nothing left to ask."""

    def with_near_misses(self) -> Policy:
        """The policy for a labeller who is ready to write them, though nobody has asked for that."""
        return self

    def turns(self, states: list[State]) -> list[State]:
        """The classes in the order that they are offered the next round: by default, the least spent on first."""
        return sorted(states, key=lambda state: sum(past.cost for past in state.rounds))

    def prepare(self, state: State) -> Callable[[], object]:
        """The slow work that the next decision will need, to be done on another thread. It may only fill caches."""
        return partial(state.trainer.fit, state.training)

    def measure(self, state: State, finished: Round) -> dict[str, Any]:
        """Numbers to journal as the outcome of a round."""
        return {}

    def training(self, examples: list[Example], pool: Pool, seed: int) -> Training:
        """What the model learns from: by default, every answer."""
        return Training(examples)


def first_plan(state: State, arms: Iterable[Primitive], count: int) -> Plan | None:
    """The plan of the first arm that can offer one."""
    return next(filter(None, (arm.plan(state, count) for arm in arms)), None)


def checked_arms(arms: Any, negating: bool = False) -> tuple[Primitive, ...]:
    """A bandit's arms, each under a name of its own. All can yield positives, or with `negating`, some."""
    arms = tuple(arms) if isinstance(arms, Iterable) else (arms,)
    yielding = [isinstance(arm, Primitive) and arm.kind != "negate" for arm in arms]
    if not (any(yielding) and all(isinstance(arm, Primitive) for arm in arms) and (negating or all(yielding))):
        raise ValueError(
            "The arms must be primitives that can yield positives, such as nm.primitives.LabelActive() and "
            f"nm.primitives.GeneratePositive(); got {arms!r}."
        )
    if len({name_of(arm) for arm in arms}) < len(arms):
        raise ValueError("Two of the arms have the same name. Give each a `name` of its own.")
    return arms


def measure_arm(state: State, arms: Iterable[Primitive], finished: Round) -> dict[str, Any]:
    """What the arm that filled this round makes of it."""
    return next((arm.measure(state, finished) for arm in arms if name_of(arm) == finished.arm), {})
