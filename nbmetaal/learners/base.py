"""What a learner is given, and what it must give back."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit

from nbmetaal.core.arrays import Bools, Floats, Ints, log_odds
from nbmetaal.core.cuts import CutRule
from nbmetaal.core.stored import Stored
from nbmetaal.core.votes import Example
from nbmetaal.features.spaces import Encoded, space_of
from nbmetaal.learners.mistakes import Mistakes
from nbmetaal.learners.prior import prior_of
from nbmetaal.pool import Pool


@dataclass(frozen=True, eq=False)
class Training:
    """The answers that a policy admits, and unlabelled rows to take for negatives.

    A policy can only propose those rows. The learner settles them, and its model reports what it used.
    `labels` is in the order: answered rows, assumed rows, then examples from outside the pool.

    Examples
    --------
    >>> session = nm.Session(["a", "b", "c"], None, labels={0: True, 1: False})
    >>> nm.learners.Training(session.history.trainable()).labels.tolist()
    [True, False]
    """

    examples: list[Example]
    assumed: Ints = field(default_factory=lambda: np.empty(0, dtype=int))
    # Rows held out to judge the model. A learner that uses unanswered rows must pass over these.
    unseen: Ints = field(default_factory=lambda: np.empty(0, dtype=int))
    advice: list[Example] = field(default_factory=list)  # assistants' answers
    skewed: bool = False  # whether the policy leaves it unbalanced, so that a cut at one half would not suit

    @cached_property
    def inside(self) -> list[Example]:
        return [example for example in self.examples if example.row is not None]

    @cached_property
    def outside(self) -> list[Example]:
        """Written examples, and answers whose rows have left the table."""
        return [example for example in self.examples if example.row is None]

    @cached_property
    def departed(self) -> list[Example]:
        """Answers whose rows have left the table."""
        return [example for example in self.outside if not example.written]

    @cached_property
    def written(self) -> list[Example]:
        return [example for example in self.outside if example.written]

    @cached_property
    def answered(self) -> Ints:
        """The rows of the pool that have an answer."""
        return np.array([example.row for example in self.inside], dtype=int)

    @cached_property
    def rows(self) -> Ints:
        return np.concatenate([self.answered, self.assumed])

    @cached_property
    def labels(self) -> Bools:
        inside, outside = ([example.label for example in part] for part in (self.inside, self.outside))
        return np.array(inside + [False] * len(self.assumed) + outside, dtype=bool)

    @property
    def has_both_classes(self) -> bool:
        return 0 < self.labels.sum() < len(self.labels)

    def sizes(self) -> dict[str, float]:
        """The negatives include the assumed ones."""
        positives = int(self.labels.sum())
        return {"positives": positives, "negatives": len(self.labels) - positives, "assumed": len(self.assumed)}

    def outside_inputs(self, pool: Pool) -> Any:
        return inputs_of(self.outside, pool)

    def without(self, rows: Ints) -> Training:
        """The same with these rows held out."""
        held = set(rows.tolist())
        examples = [example for example in self.examples if example.row not in held]
        advice = [answer for answer in self.advice if answer.row not in held]
        return Training(examples, self.assumed[~np.isin(self.assumed, rows)], rows, advice, self.skewed)

    @cached_property
    def content(self) -> tuple[Any, ...]:
        """Equal for two training sets exactly when they should give the same model."""
        outside = tuple(example.key or example.text for example in self.outside)
        votes = tuple((each.time, each.confidence, len(each.votes)) for each in self.examples)
        advice = tuple((answer.by, answer.key or answer.text, answer.label) for answer in self.advice)
        return self.rows.tobytes(), self.labels.tobytes(), outside, votes, advice, self.skewed


def inputs_of(examples: list[Example], pool: Pool) -> Any:
    """Examples from outside the pool, in the form of its rows."""
    return pool.inputs_from([example.values or example.text for example in examples])


class Model(ABC):
    """A fitted classifier, tied to the pool whose features it shares.

    Examples
    --------
    >>> model = nm.demo.practice().fitted()
    >>> model.probabilities(nm.prepare(["A thief has my card", "Is the branch open?"])).argmax().item()
    0
    """

    threshold: float = 0.5
    curve: tuple[float, float] | None = None  # the level and slope that make its log-odds hold for the pool
    holds_for_the_pool: ClassVar[bool] = False  # whether its probabilities claim to, so that checks may correct them
    trained: Ints | None = None  # the rows that it was fitted on, if more than those of its training set
    mistakes: Mistakes | None = None  # how often each labeller errs, if the model can tell
    _allowed: Bools | bool = True

    def __init__(self, pool: Pool) -> None:
        self.pool = pool

    @property
    def boundary(self) -> float:
        """The probability at which a question teaches most. It need not be where the user wants rows flagged."""
        return self.threshold

    @cached_property
    def scores(self) -> Floats:
        """The probability that each row of the pool is positive."""
        return self.probabilities(self.pool)

    @abstractmethod
    def probabilities(self, pool: Pool) -> Floats:
        """For any pool of the same kind. Subsets of one root are not tokenised again."""

    @abstractmethod
    def estimator(self) -> Any:
        """The same model as a scikit-learn estimator of its own, which takes raw input."""

    def most_telling(self, rows: Ints, count: int) -> Ints:
        """Which of these rows to ask. They come in the order of their nearness to the `boundary`."""
        return rows[:count]

    def reasons(self) -> Any:
        """What explains its scores by words and columns, if it has that."""
        return None

    def held_out(self) -> dict[int, float] | None:
        """For each answered row, the log-odds that it would have without its answer. None if that takes refits."""
        return None

    def slips(self) -> dict[int, float] | None:
        """For each answered row, the chance that its answer is wrong. None if the model cannot tell."""
        return None

    def levelled(self, level: float, slope: float) -> Model:
        """With its log-odds times the slope plus the level. Only one that `holds_for_the_pool` is asked."""
        raise NotImplementedError

    def cut_at(self, threshold: float, allowed: Bools | bool = True) -> Model:
        """Of its own pool it flags only the `allowed` rows."""
        other = copy.copy(self)
        other.threshold, other._allowed = threshold, allowed
        return other

    def calibrated(self, scores: Floats) -> Floats:
        """The share of positives in the pool among rows with these scores, as far as the model can tell."""
        return scores if self.curve is None else expit(self.curve[0] + self.curve[1] * log_odds(scores))

    def portable(self) -> Any:
        """The same model as a `DefaultClassifier`, which is all that a model file can hold."""
        raise ValueError(
            "A model file holds only numbers and words, so it cannot hold your own learner's code. Save "
            "session.model() with skops or pickle, or open the session with learner=nm.learners.Default()."
        )

    def predictions(self, pool: Pool) -> Bools:
        if pool is self.pool:
            return (self.scores > self.threshold) & self._allowed
        return self.probabilities(pool) > self.threshold

    def summary(self) -> dict[str, float]:
        """What the model believes of itself, for the journal and the dashboard."""
        return {}


class Learner(Stored, ABC):
    """Frozen configuration that turns a training set into a model.

    Examples
    --------
    >>> pool, answers = nm.demo.problem().pool, nm.demo.practice().history.trainable()
    >>> len(nm.learners.BagOfWords().fit(pool, nm.learners.Training(answers), nm.demo.TARGET, 0).scores)
    4000
    """

    # Whether it judges people's and assistants' answers itself. Otherwise the advice that counts joins its examples.
    weighs_answers: ClassVar[bool] = False

    @abstractmethod
    def fit(self, pool: Pool, training: Training, target: str, seed: int) -> Model | None:
        """A model that depends on these arguments alone, or None while there is too little to fit."""

    def rank(self, pool: Pool, training: Training, target: str, seed: int) -> Floats | None:
        """Scores to read the rows by, the likeliest positive highest. None while there is nothing to go by."""
        if model := self.fit(pool, training, target, seed):
            return model.scores
        return self.likeness(pool, target) if target.strip() else None

    @property
    def cut_rule(self) -> CutRule | None:
        """Where its options ask for rows to be flagged."""
        return None

    def prepare(self, pool: Pool) -> None:
        """Check the pool and work out its features as the session opens, so that no question waits for it."""

    def space(self, pool: Pool) -> Encoded:
        """Features in which rows can be compared, and the pool's own."""
        return space_of(pool)

    def first_questions(self, pool: Pool, description: str, rows: Ints, count: int) -> Ints | None:
        """Of these best matches, those that would tell most before any answer. None if it has no prior to go by."""
        return None

    def likeness(self, pool: Pool, description: str) -> Floats | None:
        """How near each row's meaning is to a description, or None if the rows have no meaning to compare."""
        prior = prior_of(encoded := self.space(pool), description)
        return prior.line().margins(encoded.rows) if prior.is_described else None
