"""The default learner: one Bayesian model behind every probability, question and doubt. `fit.py` has its steps."""

from __future__ import annotations

import copy
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from numbers import Real
from typing import ClassVar

import numpy as np

from nbmetaal.core.arrays import Floats, Ints, log_odds, sigmoid
from nbmetaal.core.cuts import CutRule
from nbmetaal.features.sentence_encoder import SentenceEncoder
from nbmetaal.features.spaces import Encoded, space_of
from nbmetaal.learners.base import Learner, Model, Training
from nbmetaal.learners.cut import Cut, choose_cut
from nbmetaal.learners.estimator import NO_VECTORS, DefaultClassifier
from nbmetaal.learners.fit import Fit
from nbmetaal.learners.head import Head
from nbmetaal.learners.lesson import Lesson
from nbmetaal.learners.prior import prior_of
from nbmetaal.learners.questions import most_telling
from nbmetaal.learners.ranking import Ranker, is_long, late_scores
from nbmetaal.learners.reader import Reader, allowance, band_of, for_answers, for_description, reordered, worth_reading
from nbmetaal.learners.reasons import Reasons
from nbmetaal.pool import Pool

LOWEST_BOUNDARY = 0.25  # under a lower threshold nearly every answer would be a no, which teaches little
COMPARED = 300  # rows, among which the most telling are chosen at once


@dataclass(frozen=True)
class Default(Learner, stored_as="learners.Default"):
    """Bayesian logistic regression on blocks of features, with the description as its prior.

    Parameters
    ----------
    encoder
        A pretrained encoder, as `Session` takes one: better features at a far higher cost.
    min_precision
        Instead of the best F1, find as many positives as this precision allows.
    min_recall
        Instead of the best F1, be as precise as this recall allows.
    dense
        Whether to use word vectors for text, and a curved boundary for numbers.
    context
        Whether word vectors also learn from the pool.
    rules
        Whether a table also gets a small forest, where that foresees the answers better.

    Examples
    --------
    >>> usual, eager = nm.learners.Default(), nm.learners.Default(min_recall=0.99)
    >>> flagged = [nm.demo.practice(learner=each).table()["prediction"].sum() for each in (usual, eager)]
    >>> bool(flagged[1] > flagged[0])
    True
    """

    encoder: SentenceEncoder | None = None
    _: KW_ONLY
    min_precision: float | None = None
    min_recall: float | None = None
    dense: bool = True
    context: bool = True
    rules: bool = True
    retired: ClassVar[tuple[str, ...]] = ("assumed",)
    weighs_answers: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.encoder is not None:
            object.__setattr__(self, "encoder", SentenceEncoder.of(self.encoder))
        if self.min_precision is not None and self.min_recall is not None:
            raise ValueError("One threshold can keep min_precision or min_recall, not both.")
        for least in (self.min_precision, self.min_recall):
            if least is not None and not (isinstance(least, Real) and 0 < least <= 1):
                raise ValueError(f"A least precision or recall is a share above 0 and up to 1; got {least!r}.")

    @property
    def cut_rule(self) -> CutRule | None:
        return CutRule.of(precision=self.min_precision, recall=self.min_recall)

    def prepare(self, pool: Pool) -> None:
        self.space(pool)

    def space(self, pool: Pool) -> Encoded:
        """The way from raw input to features, and the pool's own features."""
        return space_of(pool, dense=self.dense, context=self.context, sentences=self.encoder)

    def fit(self, pool: Pool, training: Training, target: str, seed: int) -> Model | None:
        """There is a model from the first answer. Without a description it takes a yes, since noes point nowhere."""
        answers = training.examples + training.advice
        is_described = target.strip() and self.space(pool).space.reads_texts
        is_enough = answers if is_described else any(answer.label for answer in answers)
        return DefaultModel(self, pool, training, target) if is_enough else None

    def rank(self, pool: Pool, training: Training, target: str, seed: int) -> Floats | None:
        if not is_long(encoded := for_description(self.space(pool), target)):
            late = late_scores(encoded, training, target)
            return super().rank(pool, training, target, seed) if late is None else late
        whole = self.cheap.space(pool) if encoded.is_large else encoded
        ranker = pool.cached((whole, Ranker), lambda _: Ranker.of(whole))
        if (scores := ranker.scores(training, target, seed)) is None or not encoded.is_large:
            return scores
        rows = worth_reading(encoded, scores, training.answered)
        closer = pool.cached((encoded, Ranker), lambda _: replace(ranker, encoded=encoded))
        return reordered(scores, rows, closer.scores(training, target, seed, rows))  # type: ignore[arg-type]

    def likeness(self, pool: Pool, description: str) -> Floats | None:
        prior = prior_of(encoded := for_description(self.space(pool), description), description)
        if not prior.is_described:
            return None
        if not encoded.is_large:
            return prior.line().margins(encoded.rows)
        likeness = prior_of(cheap := self.cheap.space(pool), description).line().margins(cheap.rows)
        rows = np.union1d(worth_reading(encoded, likeness, np.empty(0, dtype=int)), encoded.typical_rows)
        return reordered(likeness, rows, prior.line().margins(encoded.rows[rows]))

    def first_questions(self, pool: Pool, description: str, rows: Ints, count: int) -> Ints | None:
        encoded = for_description(self.space(pool), description)
        fit = Fit(Lesson.of(Training([]), encoded), prior_of(encoded, description), rules=False)
        features = encoded.rows[rows := rows[: max(count, allowance(encoded, 0))]]
        return rows[np.sort(most_telling(fit.covariance(features), sigmoid(fit.head.margins(features)), count))]

    @property
    def cheap(self) -> Default:
        """The same without the encoder."""
        return replace(self, encoder=None)


class DefaultModel(Model):
    """A posterior on the pool's features, and the cut that suits the pool."""

    holds_for_the_pool: ClassVar[bool] = True

    def __init__(self, learner: Default, pool: Pool, training: Training, target: str) -> None:
        super().__init__(pool)
        self._learner, self._training, self._target = learner, training, target
        described = for_description(learner.space(pool), target)
        encoded = for_answers(described, training)
        self._space, self.rows = encoded.space, encoded.rows
        self._allowance = allowance(encoded, len(training.answered))
        self.fit = Fit(Lesson.of(training, encoded), prior_of(described, target), learner.rules)
        self.mistakes = self.fit.mistakes
        advised = np.array([answer.row for answer in training.advice if answer.row is not None], dtype=int)
        self.trained = np.concatenate([training.answered, np.setdiff1d(advised, training.answered)])
        self.head: Head | Reader = self._reader(encoded) if learner.encoder else self.fit.head
        log_odds = self.head.margins(self.rows)
        self.scores = sigmoid(log_odds)
        self.cut = self._best_cut(log_odds)
        self.threshold = self.cut.threshold

    def _reader(self, encoded: Encoded) -> Reader:
        if not encoded.is_large:
            return Reader(self.fit.head, encoded.focus)
        cheap = self._cheap
        band = band_of(cheap.fit.head, float(log_odds(np.array(cheap.boundary))), encoded, self._training.answered)
        return Reader(self.fit.head, encoded.focus, cheap.fit.head, band)

    @property
    def _cheap(self) -> DefaultModel:
        return DefaultModel(self._learner.cheap, self.pool, self._training, self._target)

    def _best_cut(self, log_odds: Floats) -> Cut:
        """That of the best F1. A session moves it to a least precision or recall. It changes `log_odds`."""
        # New data will not have been trained on, except for rows that keep recurring.
        rows, copies = self._training.answered, self.pool.copies
        log_odds[rows] = np.where(copies[rows] > 1, log_odds[rows], self.fit.held_out()[: len(rows)])
        return choose_cut(log_odds, copies)

    def levelled(self, level: float, slope: float) -> Model:
        other = copy.copy(self)
        other.head = self.head.levelled(level, slope)
        other.scores = sigmoid(other.head.margins(self.rows))
        return other

    @property
    def boundary(self) -> float:
        return max(self.cut.threshold, LOWEST_BOUNDARY)

    def most_telling(self, rows: Ints, count: int) -> Ints:
        """Many rows are dealt into groups, since the choice is quadratic in their number."""
        rows = rows[: max(count, self._allowance)]
        groups, chosen = -(-len(rows) // COMPARED), [rows[:0]]
        for place in range(groups):
            group, share = rows[place::groups], len(range(place, count, groups))
            chosen.append(group[most_telling(self.fit.covariance(self.rows[group]), self.scores[group], share)])
        return np.concatenate(chosen)

    def held_out(self) -> dict[int, float]:
        """A row loses the pull of its person's answer, and that of an assistant's."""
        odds = self._by_row(self.fit.held_out(exact=True))
        rows = sorted({answer.row for answer in self._training.advice if answer.row is not None})
        if rows:
            posterior, own = self.fit.posterior, self.fit.head.margins(self.rows[np.array(rows)]).tolist()
            # Assistants' answers come after people's, so theirs are the pulls that this keeps.
            pulls = dict(zip(posterior.keys.tolist(), posterior.margins - posterior.held_out()[0], strict=True))
            for row, margin, key in zip(rows, own, self.pool.keys[rows].tolist(), strict=True):
                odds[row] = float(odds.get(row, margin) - pulls.get(key, 0.0))
        return odds

    def slips(self) -> dict[int, float]:
        return self._slips

    @cached_property
    def _slips(self) -> dict[int, float]:
        return self._by_row(self.fit.chances_of_slips())

    def _by_row(self, of_answers: Floats) -> dict[int, float]:
        return dict(zip(self._training.answered.tolist(), of_answers.tolist(), strict=False))

    def probabilities(self, pool: Pool) -> Floats:
        space = self._space
        if pool is self.pool:
            return self.scores
        if space.needs_embeddings and pool.embeddings is None:
            raise ValueError(NO_VECTORS)
        if pool.root is self.pool and not space.sentences:
            rows = pool.derived(space, lambda _: self.rows)
        elif pool.root is self.pool.root:
            rows = pool.cached(space, space.of_relative)
        else:
            rows = pool.cached(space, lambda _: space.of_other(pool))
        return sigmoid(self.head.margins(rows))

    def reasons(self) -> Reasons:
        return Reasons.of(self._space, self.head)

    def estimator(self) -> DefaultClassifier:
        head = self.head
        if isinstance(head, Reader) and not head.cheap and self._space.text:  # for a large file of new rows
            head = replace(head, cheap=self._cheap.fit.head)
        estimator = DefaultClassifier(self._space, self.pool.columns).adopt(head, self.threshold)
        estimator.share_flagged_ = float(np.mean(self.scores > self.threshold))
        return estimator

    def portable(self) -> DefaultClassifier:
        return self.estimator()

    def summary(self) -> dict[str, float]:
        positives = sum(example.label for example in self._training.examples)
        sizes = {"positives": positives, "negatives": len(self._training.examples) - positives, "assumed": 0}
        return sizes | {name: round(value, 6) for name, value in self.cut._asdict().items()}
