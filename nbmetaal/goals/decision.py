"""The model as users get it: at the level that the checks show, and cut where they want."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd

from nbmetaal.core.arrays import Bools, log_odds
from nbmetaal.core.cuts import CutRule
from nbmetaal.goals.checked import Checked
from nbmetaal.goals.cutting import Cuts, level_of
from nbmetaal.goals.evidence import Flags, Odds
from nbmetaal.goals.slips import Slips
from nbmetaal.goals.snapshot import Snapshot
from nbmetaal.goals.unseen import odds_of
from nbmetaal.learners import Model
from nbmetaal.learners.cut import choose_cut

NO_ODDS = -3.0  # every row's log-odds while there is no model


class Decision:
    def __init__(self, snapshot: Snapshot, checked: Checked, rule: CutRule | None) -> None:
        self._snapshot, self._checked, self._pool, self.rule = snapshot, checked, snapshot.pool, rule

    @cached_property
    def model(self) -> Model | None:
        if (fitted := self._snapshot.fitted()) is None or not (self.rule or self._level):
            return fitted
        model = fitted.levelled(*self._level) if self._level else fitted
        if self.rule:
            return model.cut_at(self._cuts(model).threshold(self.rule))
        return model.cut_at(choose_cut(self._odds.strict, self._pool.copies).threshold)

    def flags(self) -> Flags:
        """Without a model, no row is flagged."""
        if self.model is None:
            return self._flags(np.zeros(len(self._pool), dtype=bool), 0.0)
        return self._flags(self.model.predictions(self._pool), float(log_odds(self.model.threshold)))

    def operating_points(self) -> pd.DataFrame | None:
        if self.model is None:
            return None
        cuts = self._cuts(self.model)
        points = pd.concat([cuts.table([self.model.threshold]), cuts.points]).drop_duplicates("threshold")
        return points.sort_values("threshold", ascending=False, ignore_index=True)

    @cached_property
    def _level(self) -> tuple[float, float] | None:
        """The level and the slope by which the checks correct the model's log-odds, if they can."""
        fitted = self._snapshot.fitted()
        if not (fitted and fitted.holds_for_the_pool and self._checked.is_enough):
            return None
        answers = self._checked.answers
        clear = np.isin(answers.rows, self._checked.rows) & (answers.lead > 0)
        odds = log_odds(fitted.scores[answers.rows]).astype(float)
        return level_of(odds[clear], Slips(answers, odds).chances[clear])  # or slips would raise the level

    @cached_property
    def _odds(self) -> Odds:
        if (odds := odds_of(self._snapshot.trainer, self._snapshot.training)) is None:
            return Odds(*np.full((2, len(self._pool)), NO_ODDS))
        level, slope = self._level or (0.0, 1.0)
        return Odds(*(level + slope * each for each in odds))

    def _flags(self, own: Bools, threshold: float) -> Flags:
        return Flags(own, self._odds.strict - threshold, self._odds.lenient - threshold, threshold)

    def _cuts(self, model: Model) -> Cuts:
        scores = model.scores * self._pool.askable[self._pool.first]
        evidence = self._checked.evidence(self._flags(scores > 0.5, 0.0)) if self._checked.gives_estimate else None
        return Cuts(scores, self._odds.strict, self._pool.copies, evidence)
