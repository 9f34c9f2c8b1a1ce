"""The default learner's model as a scikit-learn estimator."""

from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from nbmetaal.arrays import Bools, Floats
from nbmetaal.learners.blocks import Features
from nbmetaal.learners.calibration import choose_cut, fit_calibrated, sigmoid
from nbmetaal.learners.logistic import Line, Logistic
from nbmetaal.learners.spaces import Space
from nbmetaal.learners.text_encoder import TextEncoder
from nbmetaal.pool.text import texts_in


class DefaultClassifier(ClassifierMixin, BaseEstimator):
    """Takes raw input. `predict` flags the rows whose probability is above `threshold_`.

    If the session had `embeddings=`, pass those of the new rows too. Without them a second model
    answers, which was fitted on the same answers without embeddings.
    """

    def __init__(self, space: Space, columns: Any = None) -> None:
        self.space = space
        self.columns = columns

    def adopt(self, line: Line, threshold: float, fallback: DefaultClassifier | None = None) -> Self:
        self.classes_ = np.array([False, True])
        self.line_, self.threshold_, self.fallback_ = line, threshold, fallback
        return self

    def fit(self, X: Any, y: Any, embeddings: Any = None) -> Self:
        """Start afresh from a fully labelled sample, in the same features."""
        rows, labels = self._features(X, embeddings), np.asarray(y, dtype=bool)
        line, unseen, *_ = fit_calibrated(Logistic(rows, labels), np.ones(len(rows)), labels, rows)
        return self.adopt(line, choose_cut(unseen, np.ones(len(rows), dtype=int)).threshold)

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
        return sigmoid(self.line_.margins(self._features(X, embeddings)))

    def _features(self, X: Any, embeddings: Any) -> Features:
        if isinstance(self.space.base, TextEncoder):
            X = texts_in(X, self.columns)
        if embeddings is not None:
            embeddings = np.asarray(embeddings)
            projection = self.space.projection
            if projection is None or not self.space.needs_embeddings:
                raise ValueError("This model was fitted without embeddings=, so leave them out.")
            if embeddings.shape != (shape := (X.shape[0] if hasattr(X, "shape") else len(X), len(projection.centre))):
                raise ValueError(f"embeddings= needs the shape {shape}; got {embeddings.shape}.")
        return self.space.transform(X, embeddings)
