"""The quality of every class, from one shared sample."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.arrays import Floats, Ints
from nbmetaal.core.classes import listed
from nbmetaal.core.estimate import ByClass, Estimate, Estimates
from nbmetaal.core.tasks import Plan, Request
from nbmetaal.core.votes import Example
from nbmetaal.goals.cutting import with_promise
from nbmetaal.goals.decision import Decisions
from nbmetaal.goals.evidence import Flags
from nbmetaal.goals.quality import Quality
from nbmetaal.goals.sampling import draw_checks
from nbmetaal.goals.suspects import Suspects, known_among, suspects_of
from nbmetaal.goals.unseen import doubts
from nbmetaal.journal import ClassView, History
from nbmetaal.journal.owing import read_once
from nbmetaal.learners import Model, Trainer
from nbmetaal.learners.reliability import consensus
from nbmetaal.learners.several import Models
from nbmetaal.state import TrainingRule

AUDIT, CHECK = "Audit", "A quality check: drawn at random to measure the model. A few rows come twice."
LEAST_THRESHOLD = 1e-12  # a model may flag every row, with a threshold of zero


class StopSignals(ByClass[Any]):
    """Each class's advice. `stop` is true once it is for all, and None while it is too early to say of any."""

    @property
    def stop(self) -> bool | None:
        stops = [signal.stop for signal in self.values()]
        return None if all(stop is None for stop in stops) else all(stops)

    @property
    def reason(self) -> str:
        going = [name for name, signal in self.items() if not signal.stop]
        if going and all(getattr(self[name], "has_read_enough", False) for name in going):
            return self[going[0]].reason
        return f"Keep going for {listed(going)}." if going else "You can stop, for every class."

    def __str__(self) -> str:
        return "\n".join([self.reason, *(f"{name}: {signal}" for name, signal in self.items())])


class SharedSignal(StopSignals):
    """Advice that is about all classes at once. It has that advice's fields."""

    def __init__(self, names: list[str], signal: Any) -> None:
        super().__init__(dict.fromkeys(names, signal))
        self._signal = signal

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_signal"), name)

    @property
    def reason(self) -> str:
        return self._signal.reason

    def __str__(self) -> str:
        return str(self._signal)


class Qualities:
    """Every class's quality at one moment."""

    def __init__(self, history: History, trainers: Mapping[str, Trainer], rule: TrainingRule) -> None:
        self.classes, self._pool = history.classes, next(iter(trainers.values())).pool
        labelled, once = consensus(history), read_once(history)
        views = {name: ClassView(history, name, labelled) for name in trainers}
        self._each = {name: Quality(view, trainers[name], rule, once) for name, view in views.items()}
        self._decisions = Decisions(self.classes, {name: one.decision for name, one in self._each.items()}, self._pool)
        self._newest = self._each[max(views, key=lambda name: views[name].since)]
        self.examples = dict(labelled)
        self._replies = list(history.labels.advice.values())
        records = (history.examples | history.set_aside).items()
        unswept = ((key, record) for key, record in records if not history.labels.is_in_bulk(key))
        rows = [record.row for key, record in unswept if record.row is not None and history.labels.is_settled(key)]
        self.settled = np.array(rows, dtype=int)  # the rows that a check would only ask again

    def of(self, name: str | None) -> Quality:
        if name is None and len(self._each) == 1:
            return self._newest
        if name not in self._each:
            raise ValueError(f"Name one of the classes {listed(self._each)}; got {name!r}.")
        return self._each[name]

    def models(self) -> Models:
        return self._decisions.models

    def model(self, name: str | None) -> Model | None:
        return self._decisions.model(self.of(name).snapshot.name)

    def fitted(self) -> Models:
        return Models(self.classes, {name: quality.snapshot.fitted() for name, quality in self._each.items()})

    @cached_property
    def suspects(self) -> Suspects:
        each = [(one.snapshot.trainer, one.snapshot.training) for one in self._each.values()]
        return suspects_of(self.classes, known_among(self.examples), each)

    @cached_property
    def drawable(self) -> Ints:
        """The rows that a check could ask."""
        mask = self._pool.askable.copy()
        mask[self.settled] = False
        return np.flatnonzero(mask)

    @property
    def has_promise(self) -> bool:
        return any(each.decision.rule and each.decision.rule.is_promise for each in self._each.values())

    def checks_needed(self) -> int:
        return max(quality.checked.needed for quality in self._each.values())

    def plan_check(self, count: int, rng: np.random.Generator, evenly: bool) -> Plan:
        rows = self.drawable
        numbers: dict[str, Any]
        if evenly:
            drawn = rng.permutation(rows)[:count]
            numbers = {"chances": [len(drawn) / len(rows)] * len(drawn), "even": True}
        else:
            checked = self._newest.checked  # the newest class has had the fewest checks
            cohorts = checked.cohorts[rows], checked.cohorts[checked.rows]
            places, chances = draw_checks(self._leads()[rows], 1.0, self._pool.copies[rows], count, rng, *cohorts)
            drawn, numbers = rows[places], {"chances": chances}
        return Plan(AUDIT, tuple(Request("label", row) for row in drawn.tolist()), CHECK, numbers)

    def _leads(self) -> Floats:
        """Each row's probability as a multiple of the threshold, in the class that comes nearest to flagging it."""
        leads = np.zeros(len(self._pool))
        for model in filter(None, self.models().each.values()):
            leads = np.maximum(leads, model.scores.astype(float) / max(model.threshold, LEAST_THRESHOLD))
        return leads

    def flags(self) -> dict[str, Flags]:
        """The slow part of an estimate."""
        return self._decisions.flags

    def estimate(self, in_full: bool = True) -> Estimates:
        """In full it also says how many more checks the wide ranges need, which takes longer."""
        return Estimates({name: self._estimate_of(name, in_full) for name in self._each})

    def _estimate_of(self, name: str, in_full: bool) -> Estimate:
        quality = self._each[name]
        estimate = quality.estimate(lambda: self.flags()[name], lambda: self.suspects.doubts(name), in_full)
        return with_promise(estimate, quality.decision.rule, len(self.drawable))

    def operating_points(self, name: str | None) -> pd.DataFrame:
        """Of one class, or of all with a column that names them."""
        names = self._each if name is None else [self.classes.name(name)]
        points = {each: self._decisions.operating_points(each) for each in names}
        tables = {each: table for each, table in points.items() if table is not None}
        if not tables:
            raise ValueError("There is no model yet, and so no threshold to choose. Label on.")
        table = pd.concat(tables, names=["class", None]).reset_index("class").reset_index(drop=True)
        return table if self.classes.named else table.drop(columns="class")

    def kept_advice(self) -> list[Example]:
        """The assistants' answers that the models learn from: of the class that they name, or if none, of any."""
        snapshots = (quality.snapshot for quality in self._each.values())
        kept = [answer for each in snapshots for answer in each.trainer.kept(each.training)]
        ids = {answer.id for answer in kept if answer.label or not any(answer.says.values())}
        return [reply for reply in self._replies if reply.id in ids]

    def doubts(self) -> dict[int, float]:
        """The classes' strongest doubts first, then their second strongest, and so on."""
        ranked = zip_longest(*(doubts(quality.snapshot).items() for quality in self._each.values()))
        found: dict[int, float] = {}
        for row, chance in filter(None, chain.from_iterable(ranked)):
            found.setdefault(row, chance)
        return found
