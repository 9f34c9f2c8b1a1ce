"""The learner of Lin, Mausam and Weld (2018)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from nbmetaal.core.arrays import Floats, Ints
from nbmetaal.features.general import text_input
from nbmetaal.features.hashed_words import HashedWords, checksums
from nbmetaal.features.spaces import Space
from nbmetaal.learners.base import Learner, Model, Training
from nbmetaal.learners.estimator import DefaultClassifier
from nbmetaal.learners.head import Head
from nbmetaal.learners.line import Line
from nbmetaal.learners.thresholds import at_threshold, with_threshold
from nbmetaal.pool import Pool, TextPool
from nbmetaal.pool.base import progress

_tokenise = CountVectorizer().build_analyzer()


@dataclass(frozen=True)
class BagOfWords(Learner, stored_as="learners.BagOfWords"):
    """Unigram TF-IDF fitted on the training set, logistic regression, and a threshold of 0.5.

    Under a policy that does not balance its training set, such as `Auto`, the threshold is fitted.

    The result is that of scikit-learn's pipeline, but the pool's words are counted only once.

    Examples
    --------
    >>> texts, labels = ["stolen card", "late parcel"], {0: True, 1: False}
    >>> nm.Session(texts, None, labels=labels, learner=nm.learners.BagOfWords()).model().predict(["stolen"]).tolist()
    [True]
    """

    C: float = 1.0

    def prepare(self, pool: Pool) -> None:
        if not isinstance(pool, TextPool):
            raise ValueError("BagOfWords needs text. For numbers, leave learner= out or pass a classifier.")
        _counts(pool)

    def fit(self, pool: Pool, training: Training, target: str, seed: int) -> Model | None:
        return with_threshold(partial(self._fit, pool), training)

    def _fit(self, pool: Pool, training: Training) -> Model | None:
        if not training.has_both_classes:
            return None
        counts = _counts(pool)[training.rows]
        if training.outside:
            outside = _count_outside(training.outside_inputs(pool), _vocabulary(pool))
            counts.resize(counts.shape[0], outside.shape[1])
            counts = sparse.vstack([counts, outside], format="csr")
        if not counts.nnz:
            return None
        seen, columns, documents = np.unique(counts.indices, return_inverse=True, return_counts=True)
        idf = np.log((1 + counts.shape[0]) / (1 + documents)) + 1
        tfidf = sparse.csr_matrix((counts.data * idf[columns], columns, counts.indptr))
        # With its intercept all but unpenalised, liblinear reaches L-BFGS's optimum in a third of the time.
        classifier = LogisticRegression(C=self.C, solver="liblinear", intercept_scaling=30, tol=1e-5, random_state=0)
        classifier.fit(normalize(tfidf, copy=False), training.labels)
        folded = np.zeros((2, counts.shape[1]), dtype=np.float32)
        folded[:, seen] = idf * classifier.coef_[0], idf**2
        return _FoldedModel(pool, training, folded, classifier)


class _FoldedModel(Model):
    """Scores raw counts: idf and the row norms are folded into two sparse products."""

    def __init__(self, pool: Pool, training: Training, folded: Floats, classifier: Any) -> None:
        super().__init__(pool)
        self._training, self._folded, self._classifier = training, folded, classifier

    def probabilities(self, pool: Pool) -> Floats:
        if pool.root is not self.pool.root:
            return self.estimator().predict_proba(pool.inputs)[:, 1]
        counts, squares, places = pool.cached("counts by length", _by_length)
        weights, squared_idf = self._folded[:, : counts.shape[1]]
        margins = counts @ weights / np.sqrt(squares @ squared_idf + np.float32(1e-24))
        return (1 / (1 + np.exp(-margins - np.float32(self._classifier.intercept_[0])))).take(places)

    def estimator(self) -> Any:
        return at_threshold(self._pipeline(), self)

    def portable(self) -> DefaultClassifier:
        _, words, classifier = (step for _, step in self._pipeline().steps)
        hashed, places = np.unique(checksums(words.get_feature_names_out()), return_index=True)
        head = Head(Line({"words": classifier.coef_[0, places]}, float(classifier.intercept_[0])))
        space = Space(HashedWords(hashed, words.idf_[places]))
        return DefaultClassifier(space, {"text": self.pool.columns["text"]}).adopt(head, self.threshold)

    def _pipeline(self) -> Any:
        texts = [*self.pool.inputs[self._training.rows], *self._training.outside_inputs(self.pool)]
        pipeline = make_pipeline(text_input(self.pool), TfidfVectorizer(), clone(self._classifier))
        return pipeline.fit(texts, self._training.labels)


def _count_words(pool: Pool) -> tuple[dict[str, int], Any]:
    vectorizer = CountVectorizer(dtype=np.float32)
    # One more text, since scikit-learn refuses a pool without a single word.
    counts = vectorizer.fit_transform(chain(progress(pool.inputs, len(pool), "Counting words"), ["the"]))
    return vectorizer.vocabulary_, sparse.csr_matrix(counts[:-1])


def _vocabulary(pool: Pool) -> dict[str, int]:
    return pool.root.cached("word counts", _count_words)[0]


def _counts(pool: Pool) -> Any:
    return pool.derived("counts", lambda root: root.cached("word counts", _count_words)[1])


def _by_length(pool: Pool) -> tuple[Any, Any, Ints]:
    """Counts and their squares with rows in order of length, and each row's place in that order.

    Equal lengths keep the processor's branch prediction right, which halves the time of a product.
    """
    counts = _counts(pool)
    order = np.argsort(np.diff(counts.indptr).astype(np.uint16), kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    counts = counts[order]
    return counts, sparse.csr_matrix((counts.data**2, counts.indices, counts.indptr), counts.shape), places


def _count_outside(texts: Any, vocabulary: dict[str, int]) -> Any:
    """Counts for written texts. Words that the pool lacks get columns after its own."""
    new: dict[str, int] = {}
    columns, starts = [], [0]
    for text in texts:
        for word in _tokenise(text):
            known = vocabulary.get(word)
            columns.append(new.setdefault(word, len(vocabulary) + len(new)) if known is None else known)
        starts.append(len(columns))
    shape = (len(texts), len(vocabulary) + len(new))
    counts = sparse.csr_matrix((np.ones(len(columns), dtype=np.float32), columns, starts), shape=shape)
    counts.sum_duplicates()
    return counts
