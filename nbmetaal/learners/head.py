"""What a fitted model keeps of one class: enough to score a row."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nbmetaal.core.arrays import Floats
from nbmetaal.features.blocks import Features
from nbmetaal.learners.forest import Forest, log_odds_of
from nbmetaal.learners.line import Line


@dataclass(frozen=True, eq=False, repr=False)
class Head:
    """From features to log-odds in the pool."""

    line: Line
    forest: Forest | None = None
    say: float = 0.0  # the weight of the forest's log-odds

    def margins(self, rows: Features) -> Floats:
        margins = self.line.margins(rows)
        return margins + np.float32(self.say) * log_odds_of(self.forest.votes(rows)) if self.forest else margins

    def levelled(self, level: float, slope: float) -> Head:
        return Head(Line.sum_of([(slope, self.line), (level, Line({}, 1.0))]), self.forest, slope * self.say)
