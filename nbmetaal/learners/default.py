"""The default learner."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np

from nbmetaal.arrays import Bools, Floats
from nbmetaal.learners.base import Learner, Model, Training
from nbmetaal.learners.calibration import Calibrated, choose_cut, fit_calibrated, sigmoid
from nbmetaal.learners.estimator import DefaultClassifier
from nbmetaal.learners.features import Features
from nbmetaal.learners.logistic import Logistic
from nbmetaal.learners.sentence_encoder import SentenceEncoder
from nbmetaal.learners.spaces import Space, fit_space
from nbmetaal.pool import Pool

UNVETTED, VETTED = 0.005, 0.5  # the weight of an assumed negative, before and after a model has found it likely
TYPICAL_ROWS = 2000
LEAST_TRUST = 0.15


@dataclass(frozen=True)
class Default(Learner, stored_as="learners.Default"):
    """Logistic regression on sparse and dense features, with a threshold for the pool's own prevalence.

    Args:
        encoder: A `SentenceEncoder`, for better features of text at a far higher cost.
        min_precision: Instead of the best F1, find as many positives as this precision allows.
        min_recall: Instead of the best F1, be as precise as this recall allows.
        assumed: How many unlabelled rows to train on as likely negatives.
        dense: Whether to use word vectors for text, and a curved boundary for numbers.
        context: Whether word vectors also learn from the pool.

    >>> Default(min_recall=0.9).min_recall
    0.9
    """

    encoder: SentenceEncoder | None = None
    _: KW_ONLY
    min_precision: float | None = None
    min_recall: float | None = None
    assumed: int = 2000
    dense: bool = True
    context: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.encoder, SentenceEncoder | None):
            raise ValueError(f'encoder= takes nm.learners.SentenceEncoder("name or folder"); got {self.encoder!r}.')
        if self.min_precision is not None and self.min_recall is not None:
            raise ValueError("One threshold can keep min_precision or min_recall, not both.")
        for least in (self.min_precision, self.min_recall):
            if least is not None and not (isinstance(least, Real) and 0 < least <= 1):
                raise ValueError(f"A least precision or recall is a share above 0 and up to 1; got {least!r}.")
        if not isinstance(self.assumed, Integral) or self.assumed < 0:
            raise ValueError(f"assumed must be a whole number, zero or more; got {self.assumed!r}.")

    def prepare(self, pool: Pool) -> None:
        self.space(pool)

    def space(self, pool: Pool, embeddings: bool = True) -> tuple[Space, Features]:
        """The way from raw input to features, and the pool's own features."""
        options: Any = {"dense": self.dense, "context": self.context, "sentences": self.encoder}
        name = "space", embeddings, *options.values()
        return pool.cached(name, lambda _: fit_space(pool, embeddings=embeddings, **options))

    def likeness(self, pool: Pool, description: str) -> Floats:
        """How near each text's meaning is to a description."""
        space, rows = replace(self, dense=True).space(pool)
        return rows.dense @ space.examples([description]).dense[0]

    def fit(self, pool: Pool, training: Training, target: str, seed: int) -> Model | None:
        return DefaultModel(self, pool, training, seed) if training.has_both_classes else None


class DefaultModel(Model):
    """It draws assumed negatives of its own, in place of any that the policy offers."""

    def __init__(self, learner: Default, pool: Pool, training: Training, seed: int, embeddings: bool = True) -> None:
        super().__init__(pool)
        self._arguments = learner, pool, training, seed
        self._space, self.rows = learner.space(pool, embeddings)
        answered, labels = training.rows[: len(training.inside)], training.labels[: len(training.inside)]
        order = pool.shuffled(seed, "background")
        head = order[: learner.assumed + len(answered)]
        assumed = head[~np.isin(head, answered)][: learner.assumed]
        assumed = assumed[~np.isin(assumed, training.unseen)]
        self.trained = np.concatenate([answered, assumed])

        rows = self.rows[self.trained]
        if training.outside:
            rows = rows.above(self._space.examples(training.outside_inputs(pool)))
        outside_labels = training.labels[len(training.rows) :]
        regression = Logistic(rows, np.concatenate([labels, np.zeros(len(assumed), dtype=bool), outside_labels]))
        typical = self.rows[order[:TYPICAL_ROWS]]

        # A first fit, which hardly leans on the assumed negatives, says which of them and of the answers to believe.
        weights, doubtful = np.ones(len(rows)), slice(len(answered), len(self.trained))
        weights[doubtful] = UNVETTED
        first = fit_calibrated(regression, weights, labels, typical)
        weights[: len(answered)] = _trust(first, training) * np.sqrt(pool.copies[answered])
        weights[doubtful] = VETTED * (1 - sigmoid(first.line.margins(rows)[doubtful])) ** 4
        self._line, unseen, *_ = fit_calibrated(regression, weights, labels, typical)

        log_odds = self._line.margins(self.rows)
        self.scores = sigmoid(log_odds)
        # New data will not have been trained on, except for rows that keep recurring.
        log_odds[answered] = np.where(pool.copies[answered] > 1, log_odds[answered], unseen)
        self.cut = choose_cut(log_odds, pool.copies)
        self.boundary = self.cut.threshold  # where questions teach most, whatever the user wants flagged
        if learner.min_precision or learner.min_recall:
            self.cut = choose_cut(log_odds, pool.copies, learner.min_precision, learner.min_recall)
        self.threshold = self.cut.threshold

    @cached_property
    def _without_embeddings(self) -> DefaultModel:
        return DefaultModel(*self._arguments, embeddings=False)

    def probabilities(self, pool: Pool) -> Floats:
        space = self._space
        if pool is self.pool:
            return self.scores
        if space.needs_embeddings and pool.embeddings is None:
            return self._without_embeddings.probabilities(pool)
        if pool.root is self.pool:
            rows = pool.derived(space, lambda _: self.rows)
        elif pool.root is self.pool.root:
            rows = pool.cached(space, space.of_relative)
        else:
            rows = pool.cached(space, lambda _: space.transform(pool.inputs, pool.embeddings))
        return sigmoid(self._line.margins(rows))

    def predictions(self, pool: Pool) -> Bools:
        if self._space.needs_embeddings and pool.embeddings is None:
            return self._without_embeddings.predictions(pool)
        return super().predictions(pool)

    def estimator(self) -> DefaultClassifier:
        fallback = self._without_embeddings.estimator() if self._space.needs_embeddings else None
        estimator = DefaultClassifier(self._space, self.pool.columns.get("text"))
        return estimator.adopt(self._line, self.threshold, fallback)

    def summary(self) -> dict[str, float]:
        return {name: round(value, 6) for name, value in self.cut._asdict().items()}


def _trust(fit: Calibrated, training: Training) -> Floats:
    """An unlikely answer may be the first of its kind. One that the person brought or picked is taken to be that."""
    if fit.noisy:
        return fit.trust
    unasked = np.array([example.source in ("known", "amend") for example in training.inside], dtype=bool)
    return np.where(unasked, 1, np.maximum(fit.trust, LEAST_TRUST))
