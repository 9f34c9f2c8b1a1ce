"""One model for each class, and their joint answer."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nbmetaal.core.arrays import Bools, Floats
from nbmetaal.core.classes import Classes
from nbmetaal.learners.base import Model
from nbmetaal.learners.joint import shared, winners
from nbmetaal.learners.several_estimator import SeveralClassifier
from nbmetaal.pool import Pool


@dataclass(frozen=True)
class Models:
    """A class that has no model yet flags nothing."""

    classes: Classes
    each: Mapping[str, Model | None]

    def __bool__(self) -> bool:
        return any(self.each.values())

    def probabilities(self, pool: Pool) -> Floats:
        return shared(self.chances(pool), self.classes.exclusive)

    def predictions(self, pool: Pool) -> Bools:
        flags = self.flags(pool)
        return flags if len(self.each) == 1 else winners(flags, self.chances(pool), self.classes.exclusive)

    def flags(self, pool: Pool) -> Bools:
        """Each class's own, whatever the others say. So are the `chances`."""
        nothing = np.zeros(len(pool), dtype=bool)
        return np.column_stack([model.predictions(pool) if model else nothing for model in self.each.values()])

    def estimator(self) -> Any:
        each = {name: model and model.estimator() for name, model in self.each.items()}
        return SeveralClassifier(self.classes, each) if self.classes.named else each.popitem()[1]

    def chances(self, pool: Pool) -> Floats:
        chances = np.zeros((len(pool), len(self.each)))
        for column, model in enumerate(self.each.values()):
            if model:
                chances[:, column] = model.scores if pool is model.pool else model.probabilities(pool)
        return chances
