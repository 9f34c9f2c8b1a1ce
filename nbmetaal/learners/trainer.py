"""Fitting each training set once."""

from __future__ import annotations

import threading
from typing import Any

from nbmetaal.learners.base import Learner, Model, Training
from nbmetaal.learners.weighing import Weigher
from nbmetaal.pool import Pool
from nbmetaal.stored import name_of

REMEMBERED = 3  # the model that is planning, the next one, and the one that the user asked for


class LearnerError(ValueError):
    """The learner raised. No answer is affected."""


class Trainer:
    """A learner bound to a pool. A model is known by its training content, so threads cannot change it."""

    def __init__(self, learner: Learner, pool: Pool, target: str, seed: int) -> None:
        self.learner, self.pool, self.target, self.seed = learner, pool, target, seed
        self.weigher = Weigher(learner, pool, target)
        self._models: dict[Any, Model | None] = {}
        self.latest: Model | None = None
        self._lock = threading.Lock()

    def fit(self, training: Training) -> Model | None:
        """The model of this training set, with the pool scored."""
        if (model := self._models.get(training.content)) is not None:
            return model
        with self._lock:
            if training.content not in self._models:
                self.latest = self._models[training.content] = self.fit_anew(training, score=True)
                if len(self._models) > REMEMBERED:
                    del self._models[next(iter(self._models))]
            return self._models[training.content]

    def fit_anew(self, training: Training, score: bool = False) -> Model | None:
        """A model that is not remembered, such as one of a fold."""
        try:
            model = self.learner.fit(self.pool, self.weigher.settled(training), self.target, self.seed)
            if model is not None and score:
                _ = model.scores
        except Exception as error:
            name = name_of(getattr(self.learner, "classifier", self.learner))
            raise LearnerError(
                f"The learner {name} failed with {type(error).__name__}: {error}\n"
                "Every answer is saved. Try again, or open the session with another learner=."
            ) from error
        return model
