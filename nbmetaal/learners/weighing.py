"""Whether an assistant knows the class at all. What it gets wrong if it does is for the fit to learn.

Three accounts of its answers compete: that it knows the class, that it guesses, and that it has yes and no the wrong
way round. Its answers are used only while the first is much the likeliest.
"""

from __future__ import annotations

import threading
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaln, expit

from nbmetaal.core.arrays import Bools, Floats
from nbmetaal.core.votes import Example
from nbmetaal.learners.base import Learner, Model, Training
from nbmetaal.learners.default import Default
from nbmetaal.pool import Pool

# Beta priors for its share of yeses on people's positives, and on their negatives, which mostly lie near the boundary.
ON_POSITIVES, ON_NEGATIVES = (8, 2), (1.5, 4)
GOODWILL, UPRIGHT = 2.5, 3.0  # the log-odds against guessing, and against inverting, before it has said anything
USED, DROPPED = 0.9, 0.2  # between these chances that it knows, it is asked on and its answers wait
FORESEEN = 0.35  # the least correlation to expect between a knowing assistant's answers and a fit to its others
MOST_FOR_PATTERN = 5.0  # in log-odds, so that a few of people's answers can outweigh it
# The most that either sign of inverting counts: many yeses may come of a good search, and yeses that are unlike the
# description of a poor description.
MISLEADING = 2.5
LONE = 3  # so few yeses, or noes, need not resemble each other at all
STEADY = 20  # the answers that a guesser's share of yeses so far counts for
RIDGE = 1.0  # of that fit, for vectors of length one


@dataclass(frozen=True)
class Verdict:
    """On one assistant's answers for one class."""

    knows: float  # the chance that it knows the class
    compared: int  # the rows that a person has answered too

    @property
    def is_dropped(self) -> bool:
        return self.knows < DROPPED


class Weigher:
    """Judges assistants' answers about one class."""

    def __init__(self, learner: Learner, pool: Pool, target: str) -> None:
        self._learner, self._pool, self._target = learner, pool, target
        self._latest: dict[str | None, Verdict] = {}
        self._lock = threading.Lock()

    def verdicts(self, training: Training) -> dict[str | None, Verdict]:
        labels: dict[str | None, bool] = {example.key: example.label for example in training.examples if example.key}
        names = dict.fromkeys(answer.by for answer in training.advice)
        verdicts = {by: self._verdict([each for each in training.advice if each.by == by], labels) for by in names}
        with self._lock:
            self._latest |= verdicts
        return verdicts

    def latest(self, name: str) -> Verdict | None:
        """The last verdict on this assistant that was worked out. It never waits, so it suits display."""
        with self._lock:
            return self._latest.get(name)

    def trusted(self, training: Training) -> Training:
        """With only the assistants that know. The order in which their answers arrived makes no difference."""
        if not training.advice:
            return training
        verdicts = self.verdicts(training)
        advice = [answer for answer in training.advice if verdicts[answer.by].knows >= USED]
        return replace(training, advice=sorted(advice, key=lambda answer: (answer.by or "", _name(answer))))

    def kept(self, training: Training, model: Model | None = None) -> list[Example]:
        """The answers that count: no person has answered the row, and the default learner's `model` bears them out."""
        training = self.trusted(training)
        if not training.advice:
            return []
        model = model or Default().fit(self._pool, training, self._target, 0)
        answered = {example.key for example in training.examples if example.key}
        kept = (
            answer
            for answer in training.advice
            if answer.key not in answered
            if answer.row is None or answer.label == (model is not None and model.scores[answer.row] > model.threshold)
        )
        return list({_name(answer): answer for answer in kept}.values())

    def settled(self, training: Training) -> Training:
        """As the learner takes it. For one that cannot weigh advice, what counts of it joins the examples."""
        if self._learner.weighs_answers or not training.advice:
            return self.trusted(training)
        kept = self.kept(training)
        assumed = training.assumed[~np.isin(training.assumed, [each.row for each in kept if each.row is not None])]
        return replace(training, examples=training.examples + kept, assumed=assumed, advice=[])

    def _verdict(self, answers: list[Example], labels: dict[str | None, bool]) -> Verdict:
        counts = np.zeros((2, 2))  # by the person's label, then the assistant's
        for answer in answers:
            if answer.key in labels:
                counts[int(labels[answer.key]), int(answer.label)] += 1
        (negatives, positives), either = counts[:, ::-1], counts.sum(axis=0)[::-1]
        knows = _evidence(positives, ON_POSITIVES) + _evidence(negatives, ON_NEGATIVES)
        inverts = _evidence(positives[::-1], ON_POSITIVES) + _evidence(negatives[::-1], ON_NEGATIVES)
        pattern, upright = self._signs(sorted((each.row, each.label) for each in answers if each.row is not None))
        yeses = sum(answer.label and not answer.written for answer in answers) / len(answers)
        rival = max(
            _evidence(either, (1 + STEADY * yeses, 1 + STEADY * (1 - yeses))) - GOODWILL - pattern,
            inverts - UPRIGHT - upright,
        )
        return Verdict(float(expit(knows - rival)), int(counts.sum()))

    def _signs(self, answers: list[tuple[int, bool]]) -> tuple[float, float]:
        """What its answers say by themselves, in log-odds: against guessing, and against inverting."""
        rows, said = [row for row, _ in answers], np.array([label for _, label in answers], dtype=bool)
        rarity = max(2 * float(np.log((1 + np.sum(~said)) / (1 + np.sum(said)))), -MISLEADING)
        if said.all() or not said.any():
            return 0.0, rarity
        rarer = min(np.sum(said), np.sum(~said))
        blocks = self._learner.space(self._pool).rows.blocks.values()
        dense = np.hstack([np.ones((len(rows), 1)), *(each[rows] for each in blocks if isinstance(each, np.ndarray))])
        expected = FORESEEN * np.sqrt(4 * (1 - rarer / len(said)) * max(rarer - LONE, 0))
        pattern = expected * (_correlation(foreseen(dense, said), said) - expected / 2)
        likeness = self._likeness()
        agrees = 0.0 if likeness is None else _correlation(likeness[rows], said)
        return float(np.clip(pattern, -MOST_FOR_PATTERN, MOST_FOR_PATTERN)), rarity + max(agrees, -MISLEADING)

    def _likeness(self) -> Floats | None:
        learner, target = self._learner, self._target
        return self._pool.cached(("likeness", repr(learner), target), lambda pool: learner.likeness(pool, target))


def _evidence(yeses_and_noes: Floats, prior: tuple[float, float]) -> float:
    return float(betaln(*(yeses_and_noes + prior)) - betaln(*prior))


def foreseen(vectors: Floats, said: Bools | Floats) -> Floats:
    """What a ridge regression on all the other answers says of each. `said` may have a line for each class."""
    centred = said - said.mean(axis=-1, keepdims=True)
    hat = vectors @ np.linalg.inv(vectors.T @ vectors + RIDGE * np.eye(vectors.shape[1]))
    leverage = np.einsum("ij,ij->i", hat, vectors)
    return (centred @ vectors @ hat.T - leverage * centred) / (1 - leverage)


def _correlation(scores: Floats, said: Bools) -> float:
    """In standard errors."""
    return float((scores - scores.mean()) @ said / (scores.std() * said.std() * np.sqrt(len(said)) + 1e-9))


def _name(example: Example) -> str:
    return example.key or example.text or ""
