"""The model as users get it: at the level that the checks show, and cut where they want."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from nbmetaal.core.arrays import Bools, log_odds
from nbmetaal.core.classes import Classes
from nbmetaal.core.cuts import CutRule
from nbmetaal.goals.checked import Checked
from nbmetaal.goals.cutting import Cuts, level_of, threshold_after_checks
from nbmetaal.goals.evidence import Flags, Odds
from nbmetaal.goals.slips import Slips
from nbmetaal.goals.snapshot import Snapshot
from nbmetaal.goals.top import flag_top
from nbmetaal.goals.unseen import odds_of
from nbmetaal.learners import Model
from nbmetaal.learners.joint import lost_to_rivals
from nbmetaal.learners.several import Models
from nbmetaal.pool import Pool

NO_ODDS = -3.0  # every row's log-odds while there is no model


class Lost(NamedTuple):
    """The rows that another class wins, wherever this one is cut."""

    in_table: Bools
    as_new: Bools


class Decision:
    """One class by itself. `Decisions` sets it beside the others."""

    def __init__(self, snapshot: Snapshot, checked: Checked, rule: CutRule | None) -> None:
        self._snapshot, self._checked, self._pool, self.rule = snapshot, checked, snapshot.pool, rule

    @cached_property
    def model(self) -> Model | None:
        """A rule that depends on the other classes is not yet applied."""
        if (model := self._snapshot.fitted()) is None:
            return None
        if self._level:
            level, slope = self._level
            same = min(float(expit(level + slope * log_odds(model.threshold))), 0.5)
            model = model.levelled(level, slope)
            in_table, answers = log_odds(model.scores), self._checked.answers
            in_table[answers.rows] = np.where(answers.labels, np.inf, -np.inf)  # there an answer overrides the model
            model = model.cut_at(threshold_after_checks(same, (in_table, self.odds.strict), self._pool.copies))
        return model.cut_at(self.rule.amount) if self.rule and self.rule.kind == "value" else model

    def flags(self, own: Bools, threshold: float, lost: Lost) -> Flags:
        cut = float(log_odds(threshold))
        return Flags(own, self.odds.strict - cut, self.odds.lenient - cut, cut, lost.as_new)

    def cuts(self, model: Model, lost: Lost) -> Cuts:
        scores = model.scores * (self._pool.askable[self._pool.first] & ~lost.in_table)
        evidence = self._checked.evidence(self.flags(scores > 0.5, 0.5, lost)) if self._checked.gives_estimate else None
        return Cuts(scores, self.odds.strict, lost.as_new, self._pool.copies, evidence)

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
    def odds(self) -> Odds:
        if (odds := odds_of(self._snapshot.trainer, self._snapshot.training)) is None:
            return Odds(*np.full((2, len(self._pool)), NO_ODDS))
        level, slope = self._level or (0.0, 1.0)
        return Odds(*(level + slope * each for each in odds))


class Decisions:
    """All classes together. As in the export, a row that several exclusive classes flag goes to the likeliest."""

    def __init__(self, classes: Classes, each: Mapping[str, Decision], pool: Pool) -> None:
        self._classes, self._each, self._pool = classes, each, pool

    def model(self, name: str) -> Model | None:
        """Without a rule, no other class has to be fitted for it."""
        return self.models.each[name] if self._each[name].rule else self._each[name].model

    @cached_property
    def models(self) -> Models:
        models = Models(self._classes, {name: each.model for name, each in self._each.items()})
        return self._with_tops(self._with_promises(models))

    @cached_property
    def flags(self) -> dict[str, Flags]:
        columns = zip(self._each.items(), self._predictions.values(), _thresholds(self.models), strict=True)
        return {name: each.flags(own, threshold, self._lost[name]) for (name, each), own, threshold in columns}

    def operating_points(self, name: str) -> pd.DataFrame | None:
        """Each line has the other classes cut where they are now."""
        if (model := self.models.each[name]) is None:
            return None
        cuts = self._each[name].cuts(model, self._lost[name])
        now = cuts.table([model.threshold]).assign(flagged=np.count_nonzero(cuts.scores[self._predictions[name]]))
        points = pd.concat([now, cuts.points]).drop_duplicates("threshold")
        return points.sort_values("threshold", ascending=False, ignore_index=True)

    def _with_promises(self, models: Models) -> Models:
        """Each is cut beside the others' default cuts."""
        if not (ruled := self._ruled(models, "precision", "recall")):
            return models
        lost, each = self._lost_under(models), dict(models.each)
        for name, (model, rule) in ruled.items():
            each[name] = model.cut_at(self._each[name].cuts(model, lost[name]).threshold(rule))
        return Models(self._classes, each)

    def _with_tops(self, models: Models) -> Models:
        if not (ruled := self._ruled(models, "top")):
            return models
        pool, each, columns = self._pool, dict(models.each), {name: at for at, name in enumerate(self._each)}
        precision = np.result_type(*(model.scores for model, _ in ruled.values()))  # a threshold must part them in that
        chances = models.chances(pool).astype(precision) * pool.askable[pool.first, None]
        counts = {columns[name]: int(rule.amount) for name, (_, rule) in ruled.items()}
        flags, thresholds = flag_top(chances, models.flags(pool), counts, self._classes.exclusive)
        for name, (model, _) in ruled.items():
            each[name] = model.cut_at(thresholds[columns[name]], flags[:, columns[name]])
        return Models(self._classes, each)

    def _ruled(self, models: Models, *kinds: str) -> dict[str, tuple[Model, CutRule]]:
        pairs = ((name, model, self._each[name].rule) for name, model in models.each.items())
        return {name: (model, rule) for name, model, rule in pairs if model and rule and rule.kind in kinds}

    @cached_property
    def _predictions(self) -> dict[str, Bools]:
        return dict(zip(self._each, self.models.predictions(self._pool).T, strict=True))

    @cached_property
    def _lost(self) -> dict[str, Lost]:
        return self._lost_under(self.models)

    def _lost_under(self, models: Models) -> dict[str, Lost]:
        exclusive, odds = self._classes.exclusive, np.column_stack([each.odds.strict for each in self._each.values()])
        in_table = lost_to_rivals(models.flags(self._pool), models.chances(self._pool), exclusive)
        as_new = lost_to_rivals(odds > log_odds(np.array(_thresholds(models))), odds, exclusive)
        return dict(zip(self._each, map(Lost, in_table.T, as_new.T), strict=True))


def _thresholds(models: Models) -> list[float]:
    """A class without a model flags no row, since its odds are `NO_ODDS`."""
    return [model.threshold if model else 0.5 for model in models.each.values()]
