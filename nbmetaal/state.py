"""All that a policy, a primitive or a strategy may know when it is asked to choose."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from nbmetaal.core.arrays import Bools, Floats, Ints, generator, highest
from nbmetaal.core.goal import Goal
from nbmetaal.core.money import Terms, to_units
from nbmetaal.core.rounds import Round
from nbmetaal.core.tasks import Kind
from nbmetaal.core.votes import Example
from nbmetaal.journal import ClassView
from nbmetaal.learners import Model, Trainer, Training
from nbmetaal.pool import Pool

TrainingRule = Callable[[list[Example], Pool, int], Training]


class State:
    """A read-only view of one class at the start of a round. It holds no ground truth.

    Policies, primitives and strategies choose from it. It has the `pool`, the `open` rows, the `model`, the
    standing `examples`, the policy's past `rounds`, and the `prices`, `budget`, `spent` and `target`.

    Examples
    --------
    >>> def last_first(state):
    ...     return range(len(state.pool))
    >>> nm.Session(["a", "b", "c"], None, policy=nm.policies.Single(last_first)).ask().text
    'c'
    """

    def __init__(
        self, view: ClassView, trainer: Trainer, rule: TrainingRule, goal: Goal, terms: Terms, willing: set[Kind]
    ) -> None:
        self.view, self._history, self._rule = view, view.history, rule
        self.trainer, self.pool, self.target, self.goal = trainer, trainer.pool, trainer.target, goal
        self.prices, self.budget, self._left = terms
        self.willing = willing  # the kinds of task that the labeller has not turned down
        self.spent = view.history.spent
        self.number = len(view.history.rounds)
        self.wanted = 1  # how many tasks are planned before any is answered; more for a sheet

    @cached_property
    def rounds(self) -> list[Round]:
        """The rounds that the present policy has decided for this class."""
        return self.view.rounds()

    @cached_property
    def examples(self) -> list[Example]:
        """The standing answers that may be trained on."""
        return self.view.trainable()

    @cached_property
    def open(self) -> Bools:
        """For each row, whether it can still be asked."""
        mask = self.pool.askable & self.view.own
        mask[self.view.closed_rows()] = False
        return mask

    @cached_property
    def training(self) -> Training:
        """What the policy trains on, less the answers that the last round said not to wait for."""
        examples, advice = self.view.timely(self.examples), self.view.timely_advice()
        return replace(self._rule(examples, self.pool, self.trainer.seed), advice=advice)

    @cached_property
    def model(self) -> Model | None:
        """This round's one fit, made on first use. None while there is too little to fit."""
        return self.trainer.fit(self.training)

    @property
    def unedited_positives(self) -> list[Example]:
        """Positives that have not yet been offered for a near miss."""
        offered = self._history.offered
        return [example for example in self.examples if example.label and example.text not in offered]

    def summary(self) -> dict[str, float]:
        """Of the training set, and of the model if the decision needed one."""
        return self.training.sizes() | (self.model.summary() if vars(self).get("model") and self.model else {})

    def rng(self, purpose: str) -> np.random.Generator:
        """The same numbers for the same seed, round and purpose."""
        return generator(self.trainer.seed, self.number, purpose)

    def allows(self, kind: Kind) -> bool:
        """Whether this kind of task is turned on and the person is willing."""
        return self.prices.of(kind) is not None and kind in self.willing

    def affordable(self, kind: Kind) -> float:
        """How many tasks of this kind the budget still buys; infinite with no budget."""
        price = self.prices.of(kind)
        if price is None or self.budget is None:
            return 0 if price is None else math.inf
        return max(0, self._left) // max(1, to_units(price))

    def best(self, scores: Floats, count: int) -> Ints:
        """The open rows with the highest scores, best first."""
        return highest(np.where(self.open, scores, -np.inf), count, self.rng("ties"))

    def sample(self, count: int, purpose: str = "sample", among: Bools | None = None) -> Ints:
        """Open rows drawn evenly without replacement; fewer if fewer are left."""
        rows = np.flatnonzero(self.open if among is None else self.open & among)
        return self.rng(purpose).choice(rows, min(count, len(rows)), replace=False)
