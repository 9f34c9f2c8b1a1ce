"""The default learner's model as a scikit-learn estimator."""

from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from nbmetaal.arrays import Bools, Floats
from nbmetaal.learners.calibration import calibrate, choose_cut
from nbmetaal.learners.features import Features
from nbmetaal.learners.logistic import Logistic, Weights
from nbmetaal.learners.spaces import Space
from nbmetaal.learners.text_encoder import TextEncoder
from nbmetaal.pool.text import texts_of


def sigmoid(log_odds: Floats) -> Floats:
    """Three times as fast as SciPy's on single precision."""
    return 1 / (1 + np.exp(-np.maximum(log_odds, -80)))


class DefaultClassifier(ClassifierMixin, BaseEstimator):
    """Takes raw input. `predict` flags the rows whose probability is above `threshold_`.

    If the session had `embeddings=`, pass those of the new rows too. Without them a second model
    answers, which was fitted on the same answers without embeddings.
    """

    def __init__(self, space: Space) -> None:
        self.space = space

    def adopt(self, weights: Weights, threshold: float, fallback: DefaultClassifier | None = None) -> Self:
        self.classes_ = np.array([False, True])
        self.weights_, self.threshold_, self.fallback_ = weights, threshold, fallback
        return self

    def fit(self, X: Any, y: Any, embeddings: Any = None) -> Self:
        """Start afresh from a fully labelled sample, in the same features."""
        rows, labels = self._features(X, embeddings), np.asarray(y, dtype=bool)
        regression, costs = Logistic(rows, labels), np.full(len(rows), 8.0)
        raw = regression.fit(costs)
        unseen = regression.left_out(costs, len(rows))
        slope, offset = calibrate(unseen, labels, unseen)
        cut = choose_cut(slope * unseen + offset, labels.astype(float), np.ones(len(rows)), None, None)
        return self.adopt(Weights(slope * raw.sparse, slope * raw.dense, slope * raw.bias + offset), cut.threshold)

    def predict_proba(self, X: Any, embeddings: Any = None) -> Floats:
        chances = self._answering(embeddings)._chances(X, embeddings).astype(float)
        return np.column_stack([1 - chances, chances])

    def predict(self, X: Any, embeddings: Any = None) -> Bools:
        model = self._answering(embeddings)
        return model._chances(X, embeddings) > model.threshold_

    def _answering(self, embeddings: Any) -> DefaultClassifier:
        check_is_fitted(self)
        if self.fallback_ is None or embeddings is not None:
            return self
        warnings.warn("No embeddings= were passed, so a model without them answers. It may be weaker.", stacklevel=3)
        return self.fallback_

    def _chances(self, X: Any, embeddings: Any) -> Floats:
        return sigmoid(self.weights_.margins(self._features(X, embeddings)))

    def _features(self, X: Any, embeddings: Any) -> Features:
        if isinstance(self.space.base, TextEncoder):
            if isinstance(X, str):
                raise ValueError("The model takes a list of texts. For one text, pass [text].")
            table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(list(X), dtype=object)
            X = texts_of(table, table.columns) if len(table) else []
        return self.space.transform(X, None if embeddings is None else np.asarray(embeddings))
