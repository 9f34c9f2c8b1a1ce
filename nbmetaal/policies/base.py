"""What a policy is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from nbmetaal.journal import Example, Round
from nbmetaal.learners import Training
from nbmetaal.pool import Pool
from nbmetaal.primitives import Primitive
from nbmetaal.state import State
from nbmetaal.stored import Stored
from nbmetaal.tasks import Plan


class Policy(Stored, ABC):
    """Frozen configuration that decides what to ask. All that it remembers is in `state.rounds`."""

    @abstractmethod
    def decide(self, state: State) -> Plan | None:
        """The next round, or None when there is nothing left to ask."""

    def measure(self, state: State, finished: Round) -> dict[str, Any]:
        """Numbers to journal as the outcome of a round."""
        return {}

    def training(self, examples: list[Example], pool: Pool, seed: int) -> Training:
        """What the model learns from: by default, every answer."""
        return Training(examples)


def first_plan(state: State, arms: Iterable[Primitive], count: int) -> Plan | None:
    """The plan of the first arm that can offer one."""
    return next(filter(None, (arm.plan(state, count) for arm in arms)), None)


def require_count(name: str, value: object) -> None:
    if not isinstance(value, Integral) or int(value) < 1:
        raise ValueError(f"{name} must be a whole number of at least 1; got {value!r}.")
