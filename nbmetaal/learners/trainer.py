"""Fitting each training set once."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from nbmetaal.core.arrays import Floats
from nbmetaal.core.stored import name_of
from nbmetaal.core.votes import Example
from nbmetaal.learners.base import Learner, Model, Training
from nbmetaal.learners.weighing import Weigher
from nbmetaal.pool import Pool

T = TypeVar("T")
REMEMBERED = 3  # the model that is planning, the next one, and the one that the user asked for


class LearnerError(ValueError):
    """The learner raised. No answer is affected."""


class Trainer:
    """A learner bound to a pool. A model is known by its training content, so threads cannot change it.

    `leads` are the scores of a classifier that was trained elsewhere, which say where to look first.

    Examples
    --------
    >>> session = nm.demo.practice()
    >>> trainer = nm.learners.Trainer(nm.learners.BagOfWords(), session.pool, nm.demo.TARGET, 0)
    >>> first, again = (trainer.fit(nm.learners.Training(session.history.trainable())) for _ in range(2))
    >>> first is again
    True
    """

    def __init__(self, learner: Learner, pool: Pool, target: str, seed: int, leads: Floats | None = None) -> None:
        self.learner, self.pool, self.target, self.seed, self.leads = learner, pool, target, seed, leads
        self.weigher = Weigher(learner, pool, target)
        self.latest: Model | None = None
        self._remembered: dict[Any, Any] = {}
        self._lock = threading.Lock()

    def fit(self, training: Training) -> Model | None:
        """The model of this training set, with the pool scored."""
        self.latest = model = self._once(("model", training.content), lambda: self.fit_anew(training, score=True))
        return model

    def rank(self, training: Training) -> Floats | None:
        """Scores to read the rows by. The leads hold until the answers show both classes."""
        if self.leads is not None and not training.has_both_classes:
            return self.leads

        def ranked() -> Floats | None:
            with self._reporting():
                return self.learner.rank(self.pool, self.weigher.settled(training), self.target, self.seed)

        return self._once(("ranking", training.content), ranked)

    def kept(self, training: Training) -> list[Example]:
        """The assistants' answers that count."""
        has_own = self.learner.weighs_answers and training.advice
        return self.weigher.kept(training, self.fit(training) if has_own else None)

    def fit_anew(self, training: Training, score: bool = False) -> Model | None:
        """A model that is not remembered, such as one of a fold."""
        with self._reporting():
            model = self.learner.fit(self.pool, self.weigher.settled(training), self.target, self.seed)
            if model is not None and score:
                _ = model.scores
        return model

    def _once(self, content: Any, work: Callable[[], T]) -> T:
        if (result := self._remembered.get(content)) is not None:
            return result
        with self._lock:
            if content not in self._remembered:
                self._remembered[content] = work()
                if len(self._remembered) > REMEMBERED:
                    del self._remembered[next(iter(self._remembered))]
            return self._remembered[content]

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            name = name_of(getattr(self.learner, "classifier", self.learner))
            raise LearnerError(
                f"The learner {name} failed with {type(error).__name__}: {error}\n"
                "Every answer is saved. Try again, or open the session with another learner=."
            ) from error
