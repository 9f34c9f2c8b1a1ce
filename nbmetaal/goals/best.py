"""The default goal: the best classifier for the least spending."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from nbmetaal.core.goal import Goal
from nbmetaal.core.votes import Example
from nbmetaal.goals.quality import Quality
from nbmetaal.goals.several import Qualities, StopSignals
from nbmetaal.goals.stopping import StopSignal, no_positives, stop_signal


@dataclass(frozen=True)
class BestClassifier(Goal, stored_as="goals.BestClassifier"):
    """The default goal: the best model for the money. It advises to stop once the model has settled.

    A positive is worth as much as the model failed to foresee it.

    Examples
    --------
    >>> nm.demo.practice(10, goal=nm.BestClassifier()).can_stop()
    False
    """

    def reward(self, chance: Any) -> Any:
        return 1 - chance

    def stop_signals(self, qualities: Qualities) -> StopSignals:
        return StopSignals({name: _signal(qualities.of(name)) for name in qualities.classes.names})

    def remark(self, examples: Iterable[Example], name: str | None) -> str:
        return no_positives(examples, name)

    def can_stop(self, qualities: Qualities) -> bool:
        return all(_signal(qualities.of(name)).stop for name in qualities.classes.names)


def _signal(quality: Quality) -> StopSignal:
    return stop_signal(quality.snapshot, bool(quality.checked.needed))
