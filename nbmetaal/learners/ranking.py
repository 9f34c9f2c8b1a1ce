"""The order in which to read texts, so as to meet every positive soon.

A ranking must reach the last, oddest positives, so it leans hard on what the positives share and only lightly on the
negatives. It is a weighted ridge regression. That measures better than the posterior from the start on long texts, for
which it has blocks of its own, and after some hundred answers on short ones. The posterior orders all other rows.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from nbmetaal.core.arrays import Bools, Floats, Ints
from nbmetaal.features.blocks import Features, narrowed
from nbmetaal.features.phrases import Phrases, title_of
from nbmetaal.features.spaces import Encoded
from nbmetaal.learners.base import Training
from nbmetaal.learners.lesson import sample_of
from nbmetaal.learners.line import Line
from nbmetaal.learners.prior import brevity_of
from nbmetaal.pool import Pool

LONG = 0.8  # the brevity below which texts are ranked so: from about 50 distinct words
# Chosen on four of the eight reviews in docs/results.md.
POSITIVES = 20  # all positives together weigh so many times all negatives
MEAN_WEIGHT = 0.12  # of an answer, against the penalty
MEANING, TITLE_MEANING = 0.05, 0.1  # the weights of word vectors, where stems and pairs each have one
SHORT_MEANING = 0.15  # the same where texts have no title
OWN_VECTORS = 4  # a sentence-transformer's vectors, or the user's, count so many times as much
STAND_INS = 50  # unread rows that are taken for negatives until there is a real one
INTERCEPT = 2.5  # the square of a constant feature, about as large as all the others together
TOLERANCE = 1e-3  # of the solver; a finer one changes no order that matters
LATE = 500  # answers; until then the posterior's prior finds more among short texts
SHORT_TEXTS = {"words": 1.0, "letters": 1.0, "meaning": 0.4}  # the weights of their blocks, chosen on headlines


def is_long(encoded: Encoded) -> bool:
    return encoded.pool.cells is None and brevity_of(encoded.typical) < LONG


def late_scores(encoded: Encoded, training: Training, target: str) -> Floats | None:
    """Of short texts. None while people's answers are few or all alike, or if a row is more than a text."""
    is_text = encoded.rows.blocks.keys() <= SHORT_TEXTS.keys()
    if not (is_text and len(training.examples) >= LATE and training.has_both_classes):
        return None
    training = _with_advice(training)
    rows, positive, _ = sample_of(training.inside + training.departed + training.written, encoded)
    if target.strip():
        rows, positive = Features.stacked([rows, encoded.space.examples([target])]), np.append(positive, True)
    return _ridge(rows, positive, SHORT_TEXTS).margins(encoded.rows)


@dataclass(frozen=True, eq=False)
class Ranker:
    """A pool of long texts in the features that it is ranked by."""

    encoded: Encoded
    phrases: Phrases
    rows: Features

    @classmethod
    def of(cls, encoded: Encoded) -> Ranker:
        phrases, matrix = Phrases.fit(texts := encoded.pool.texts)
        return cls(encoded, phrases, Features({"phrases": matrix, "dense": _meaning(encoded, encoded.rows, texts)}))

    def scores(self, training: Training, target: str, seed: int, among: Ints | None = None) -> Floats | None:
        """Higher is likelier. The description counts as one more positive. None while there is none of any kind."""
        training = _with_advice(training)
        texts = [(example.text or "", example.label) for example in training.outside]
        texts += [(target, True)] if target.strip() else []
        rows, labels = training.answered, [example.label for example in training.inside]
        if all(labels):
            drawn = self.encoded.pool.shuffled(seed, "background")[:STAND_INS]
            rows = np.concatenate([rows, drawn[~np.isin(drawn, rows)]])
        positive = np.array(labels + [False] * (len(rows) - len(labels)) + [label for _, label in texts], dtype=bool)
        if positive.all() or not positive.any():
            return None
        lesson = Features.stacked([self._taken(rows), *(self._encoded(text) for text, _ in texts)])
        line = _ridge(lesson, positive, dict.fromkeys(lesson.blocks, 1.0))
        return line.margins(self.rows if among is None else self._taken(among))

    def _taken(self, rows: Ints) -> Features:
        """Of a large table with an encoder, `self.rows` lack its vectors."""
        if not self.encoded.is_large:
            return self.rows[rows]
        dense = _meaning(self.encoded, self.encoded.rows[rows], self.encoded.pool.texts[rows])
        return self.rows[rows] | Features({"dense": dense})

    def _encoded(self, text: str) -> Features:
        def encode(_: Pool) -> Features:
            dense = _meaning(self.encoded, self.encoded.space.examples([text]), [text])
            lacking = max(self.rows.blocks["dense"].shape[1] - dense.shape[1], 0)  # the user's own vectors
            return Features({"phrases": self.phrases.transform([text]), "dense": np.pad(dense, [(0, 0), (0, lacking)])})

        return self.encoded.pool.cached((self, text), encode)


def _with_advice(training: Training) -> Training:
    """An assistant's answer counts like a person's where there is none."""
    answered = {example.key for example in training.examples if example.key}
    return Training(training.examples + [each for each in training.advice if each.key not in answered])


def _meaning(encoded: Encoded, rows: Features, texts: list[str]) -> Floats:
    space, pool = encoded.space, encoded.pool
    has_titles = len(pool.prose or pool.columns["text"]) > 1 and space.dense
    weight = MEANING if has_titles else SHORT_MEANING
    titles = space.text.transform(list(map(title_of, texts))).blocks["meaning"] if has_titles and space.text else None
    own = rows.blocks.get("vectors"), OWN_VECTORS * weight
    parts = [(rows.blocks.get("meaning"), weight), (titles, TITLE_MEANING), own]
    blocks = (block[:] * np.float32(weight**0.5) for block, weight in parts if block is not None)
    return np.hstack([np.empty((len(rows), 0), np.float32), *blocks])


def _ridge(rows: Features, positive: Bools, scales: dict[str, float]) -> Line:
    """There are far fewer rows than features, so it is solved for how much each row adds to the line."""
    weights = np.where(positive, POSITIVES / positive.sum(), 1 / (~positive).sum())
    slack = (weights.mean() / (weights * MEAN_WEIGHT)).astype(np.float32)
    narrow = {name: narrowed(block)[0] if sparse.issparse(block) else block for name, block in rows.blocks.items()}
    factors = [(scales[name], block, block.transpose()) for name, block in narrow.items()]

    def times(dual: Floats) -> Floats:
        by_blocks = sum(scale * (block @ (transposed @ dual)) for scale, block, transposed in factors)
        return by_blocks + INTERCEPT * dual.sum() + slack * dual

    system = LinearOperator((len(rows), len(rows)), times, dtype=np.float32)
    targets = np.where(positive, 1, -1).astype(np.float32)
    dual = cg(system, targets, rtol=TOLERANCE, M=sparse.diags(1 / (1 + slack)))[0]
    return Line({name: scales[name] * (block.transpose() @ dual) for name, block in rows.blocks.items()})
