"""What labels are worth."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

from nbmetaal.core.stored import Stored
from nbmetaal.core.tasks import Plan
from nbmetaal.core.votes import Example


class Goal(Stored, ABC):
    """Frozen configuration that gives the reward of a round, and says when to stop."""

    even_checks: ClassVar[bool] = False  # whether check questions are drawn evenly, and not where they measure best

    @abstractmethod
    def reward(self, chance: Any) -> Any:
        """The worth of a positive to which the model gave this chance, or of each in an array."""

    @abstractmethod
    def stop_signals(self, qualities: Any) -> Any:
        """By class, whether to stop, judged from `goals.several.Qualities`. Each has a `stop`, and prints as advice."""

    def can_stop(self, qualities: Any) -> bool:
        """Whether the advice is to stop. It is asked after every round, so a goal may have a cheaper way to tell."""
        return bool(self.stop_signals(qualities).stop)

    def controller(self, policy: Any) -> Any:
        """The policy that decides the rounds, given the session's."""
        return policy

    def require_usable(self, policy: Any) -> None:
        """Refuse a policy whose options would have no effect."""

    def duty(self, state: Any, states: Any) -> Plan | None:
        """A round that this goal needs whatever the policy. `states` has every class's, by name."""
        return None

    def remark(self, examples: Iterable[Example], name: str | None) -> str:
        """What the labeller should know of this class, if anything. It leads the reason for the next round."""
        return ""
