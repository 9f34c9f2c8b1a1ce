"""Active learning with one fixed strategy."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from nbmetaal.core.arrays import Ints
from nbmetaal.core.stored import name_of
from nbmetaal.policies.blender import Labeller
from nbmetaal.state import State
from nbmetaal.strategies import Random, Strategy, Uncertainty
from nbmetaal.strategies.base import favourites, require_strategy


@dataclass(frozen=True)
class Single(Labeller, stored_as="policies.Single"):
    """Ask the row that one strategy scores highest, and train on every answer.

    Examples
    --------
    >>> def longest(state):
    ...     return [len(text) for text in state.pool.inputs]
    >>> nm.Session(["a note", "a longer note", "hi"], None, policy=nm.policies.Single(longest)).ask().text
    'a longer note'
    """

    strategy: Strategy = field(default_factory=Uncertainty)

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.strategy, list | tuple):
            if len(self.strategy) != 1:
                raise ValueError(f"Single takes one strategy; got {len(self.strategy)}. ALBL blends a list of them.")
            object.__setattr__(self, "strategy", self.strategy[0])
        require_strategy(self.strategy)

    @property
    def name(self) -> str:
        return name_of(self.strategy)

    def pick(self, state: State, count: int) -> tuple[Ints, str, dict[str, Any]]:
        reason = "Drawn at random." if self.strategy == Random() else f"{self.name} ranks this row highest."
        return favourites(self.strategy, state, count), reason, {}
