"""The goal of one who wants the rows and not a model: find nearly every positive, and know when that is so."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from nbmetaal.core.goal import Goal
from nbmetaal.goals.find_signal import FindSignal
from nbmetaal.goals.quality import Quality
from nbmetaal.policies import Auto, Screen


@dataclass(frozen=True)
class FindAll(Goal, stored_as="goals.FindAll"):
    """Read the likeliest rows first, and stop once `recall` of the positives are found with this `confidence`.

    >>> FindAll(recall=0.9).confidence
    0.95
    """

    recall: float = 0.95
    confidence: float = 0.95
    even_checks: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not (isinstance(self.recall, Real) and 0 < self.recall <= 1):
            raise ValueError(f"recall= takes a share above 0 and up to 1, such as 0.95; got {self.recall!r}.")
        if not (isinstance(self.confidence, Real) and 0.5 <= self.confidence < 1):
            raise ValueError(f"confidence= takes a share from 0.5 to under 1, such as 0.95; got {self.confidence!r}.")

    def reward(self, chance: Any) -> Any:
        return np.ones_like(chance)

    def controller(self, policy: Any) -> Any:
        return Screen() if isinstance(policy, Auto) else policy

    def stop_signal(self, quality: Quality) -> FindSignal:
        return FindSignal(quality.reading, self.recall, self.confidence)
