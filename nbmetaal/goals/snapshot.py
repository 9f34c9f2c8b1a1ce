"""The answers about one class at one moment, which can be judged without holding the session's lock."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from nbmetaal.core.arrays import Bools
from nbmetaal.core.votes import Example
from nbmetaal.goals.find_reading import Reading
from nbmetaal.journal import ClassView
from nbmetaal.learners import Model, Trainer, Training
from nbmetaal.state import TrainingRule


class Snapshot:
    """`examples` are the answers that count as evidence. The `unsure` ones only mark their rows in the export."""

    def __init__(self, view: ClassView, trainer: Trainer, rule: TrainingRule, read_once: dict[str, list[str]]) -> None:
        history = view.history
        self.trainer, self.pool, self._rule = trainer, trainer.pool, rule
        self.name, self.name_for_users = view.name, history.classes.name_for_users(view.name)
        in_bulk = {key: example for key, example in view.examples.items() if example.in_bulk}
        self.unsure = view.doubted() | in_bulk
        self.examples = {key: example for key, example in view.examples.items() if key not in self.unsure}
        self.trainable, self._advice = view.trainable(), view.advice()
        self.set_aside, self.renewed = dict(history.set_aside), max(history.renewed, view.since)
        self.reading = Reading.of(view, self.pool, [*self.examples.values(), *in_bulk.values()], read_once)

    @cached_property
    def training(self) -> Training:
        return self.training_on(self.trainable)

    def training_on(self, examples: list[Example]) -> Training:
        return replace(self._rule(examples, self.pool, self.trainer.seed), advice=self._advice)

    def fitted(self) -> Model | None:
        """As the training answers alone make it, before checks and the user's rule have moved its cut."""
        return self.trainer.fit(self.training)

    @cached_property
    def open(self) -> Bools:
        """For each row, whether it is neither answered nor set aside."""
        return self.pool.askable & ~self.mask(each.row for each in (self.examples | self.set_aside).values())

    def mask(self, rows: Iterable[int | None]) -> Bools:
        mask = np.zeros(len(self.pool), dtype=bool)
        mask[[row for row in rows if row is not None]] = True
        return mask
