"""The default learner."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from nbmetaal.arrays import Floats, Ints, generator
from nbmetaal.learners.base import Learner, Model, Training
from nbmetaal.learners.calibration import Cut, calibrate, choose_cut
from nbmetaal.learners.estimator import DefaultClassifier, sigmoid
from nbmetaal.learners.features import Features
from nbmetaal.learners.logistic import Logistic, Weights
from nbmetaal.learners.sentence_encoder import SentenceEncoder
from nbmetaal.learners.spaces import Space, fit_space
from nbmetaal.pool import Pool, TextPool

C = 8.0
WRITTEN_FADE = 10  # a written positive counts half once the pool has given this many of its own
FIRST_WEIGHT, ASSUMED_WEIGHT = 0.005, 0.5  # of an assumed negative, before and after the model has vetted it
PW = 4
WT = 1.0
RARE = 1e9
CB = 0


@dataclass(frozen=True)
class Default(Learner):
    """Logistic regression on sparse and dense features, with a threshold for the pool's own prevalence.

    Args:
        encoder: A `SentenceEncoder`, for better features of text at a far higher cost.
        min_precision: Find as many positives as this expected precision allows, instead of the best F1.
        min_recall: Be as precise as this expected recall allows.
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
        """The way from raw input to features, and the pool's own."""
        options: Any = {"dense": self.dense, "context": self.context, "sentences": self.encoder}
        name = "space", embeddings, *options.values()
        return pool.cached(name, lambda _: fit_space(pool, embeddings=embeddings, **options))

    def likeness(self, pool: Pool, target: str) -> Floats:
        """How near each row's meaning is to a description."""
        space, rows = self.space(pool)
        wanted = space.examples([target])
        return rows.dense @ wanted.dense[0] + SP * (rows.sparse @ wanted.sparse.toarray()[0])

    def fit(self, pool: Pool, training: Training, target: str, seed: int) -> Model | None:
        return DefaultModel(self, pool, training, target, seed) if training.has_both_classes else None


SP = 0.0


class DefaultModel(Model):
    def __init__(
        self, learner: Default, pool: Pool, training: Training, target: str, seed: int, embeddings: bool = True
    ) -> None:
        super().__init__(pool)
        self._learner, self._arguments = learner, (pool, training, target, seed)
        self._space, everything = learner.space(pool, embeddings)
        answered = training.rows[: len(training.inside)]
        labels = training.labels[: len(answered)]
        unlabelled = _unlabelled(pool, answered, seed, max(learner.assumed, 500))
        assumed = unlabelled[: learner.assumed]

        rows, answers = everything[np.concatenate([answered, assumed])], training.labels
        outside, outside_labels, outside_weights = self._outside(training, target, int(labels.sum()))
        rows = rows.above(outside) if outside else rows
        answers = np.concatenate([labels, np.zeros(len(assumed), dtype=bool), outside_labels])
        regression = Logistic(rows, answers)
        typical = everything[_unlabelled(pool, answered[:0], seed, 2000)]

        def fit(assumed_weights: Floats) -> tuple[Weights, Floats]:
            costs = C * np.concatenate([np.ones(len(answered)), assumed_weights, outside_weights])
            costs *= (max(len(answered), 100) / 100) ** -CB
            raw = regression.fit(costs)
            unseen = regression.left_out(costs, len(answered))
            slope, offset = calibrate(unseen, labels, raw.margins(typical))
            return Weights(slope * raw.sparse, slope * raw.dense, slope * raw.bias + offset), slope * unseen + offset

        # A first fit, which hardly leans on the assumed negatives, says which of them to believe.
        self._weights, unseen = fit(np.full(len(assumed), FIRST_WEIGHT))
        if len(assumed):
            chances = sigmoid(self._weights.margins(rows)[len(answered) :][: len(assumed)])
            self._weights, unseen = fit(ASSUMED_WEIGHT * (1 - chances) ** PW / (1 + chances.mean() / RARE))

        log_odds = self._weights.margins(everything)
        self.scores = sigmoid(log_odds)
        positive = self.scores.copy()
        log_odds[answered], positive[answered] = unseen, labels
        self.cut: Cut = choose_cut(log_odds, positive, pool.copies, learner.min_precision, learner.min_recall)
        self.threshold = self.cut.threshold

    def _outside(self, training: Training, target: str, found: int) -> tuple[Features | None, Any, Any]:
        """Written examples, answers whose rows are gone, and the target as one more written positive."""
        inputs = training.outside_inputs(self.pool) if training.outside else []
        labels = [example.label for example in training.outside]
        faded = WRITTEN_FADE / (WRITTEN_FADE + found)
        weights = [faded if example.written and example.label else 1.0 for example in training.outside]
        if target.strip() and isinstance(self.pool, TextPool):
            inputs, labels, weights = [*inputs, target], [*labels, True], [*weights, WT * faded]
        return self._space.examples(inputs) if labels else None, np.array(labels, dtype=bool), weights

    def _without_embeddings(self) -> DefaultModel:
        return DefaultModel(self._learner, *self._arguments, embeddings=False)

    def probabilities(self, pool: Pool) -> Floats:
        space = self._space
        if pool is self.pool:
            return self.scores
        if space.needs_embeddings and pool.embeddings is None:
            return self._without_embeddings().probabilities(pool)
        if pool.root is self.pool.root:
            rows = pool.cached(space, space.of_relative)
        else:
            rows = pool.cached(space, lambda _: space.transform(pool.inputs, pool.embeddings))
        return sigmoid(self._weights.margins(rows))

    def estimator(self) -> DefaultClassifier:
        fallback = self._without_embeddings().estimator() if self._space.needs_embeddings else None
        return DefaultClassifier(self._space).adopt(self._weights, self.threshold, fallback)

    def summary(self) -> dict[str, float]:
        return {name: round(value, 6) for name, value in self.cut._asdict().items()}


def _unlabelled(pool: Pool, answered: Ints, seed: int, count: int) -> Ints:
    """The first unanswered rows of one seeded order."""
    order = pool.cached(
        ("background", seed), lambda _: generator(seed, 0, "background").permutation(np.flatnonzero(pool.askable))
    )
    head = order[: count + len(answered)]
    return head[~np.isin(head, answered)][:count]
