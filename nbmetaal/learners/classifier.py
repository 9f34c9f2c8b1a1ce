"""Any scikit-learn classifier as a learner."""

from __future__ import annotations

import copy
import re
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from nbmetaal.core.arrays import Floats
from nbmetaal.features.blocks import stack
from nbmetaal.features.columns import discreet_reader
from nbmetaal.features.general import encoder, features, only_numbers, picture_input, text_input
from nbmetaal.learners.base import Learner, Model, Training
from nbmetaal.learners.thresholds import at_threshold, with_threshold
from nbmetaal.pool import Pool, TablePool, TextPool
from nbmetaal.pool.base import take

# Neighbours and cross-validating classifiers refuse a handful of examples. That is "not yet", not a fault.
FEW = 30
_TOO_FEW = re.compile(r"n_neighbors|n_splits|-fold|number of samples|only (1|one) |too few|infeasible")
DENSE_WIDTH = 100


@dataclass(frozen=True)
class Classifier(Learner, stored_as="learners.Classifier"):
    """Wraps what a user passes as `learner=`.

    Numbers reach the classifier as they are. Text, categories and missing cells are encoded first,
    unless it is a pipeline that does so itself.

    Examples
    --------
    >>> from sklearn.svm import LinearSVC
    >>> session = nm.Session([[0], [1], [9], [10]], None, labels={0: False, 3: True}, learner=LinearSVC())
    >>> session.model().predict([[8]]).tolist()
    [True]
    """

    classifier: Any

    def __post_init__(self) -> None:
        if isinstance(self.classifier, type) or not hasattr(self.classifier, "fit"):
            raise ValueError(
                "learner= takes an nbmetaal learner or a scikit-learn classifier, such as "
                f"LogisticRegression(); got {self.classifier!r}."
            )

    def prepare(self, pool: Pool) -> None:
        self.view(pool)

    def view(self, pool: Pool) -> tuple[Any, Any]:
        """The fitted transformer that goes before the classifier, if any, and the pool as it gives it."""
        if self._reads_raw(pool):
            return None, pool.inputs
        if isinstance(pool, TablePool) and pool.root.cached("only numbers", only_numbers):
            select = FunctionTransformer(_numbers, kw_args={"read_cells": pool.read_cells})
            return select, pool.derived("numbers", lambda root: root.inputs.to_numpy())
        if not sparse.issparse(features(pool)) or get_tags(self.classifier).input_tags.sparse:
            return encoder(pool), features(pool)
        svd = pool.root.cached("svd", _fit_svd)
        return make_pipeline(encoder(pool), svd), pool.derived("dense", lambda root: svd.transform(features(root)))

    def _reads_raw(self, pool: Pool) -> bool:
        if isinstance(pool, TextPool):
            parts = self.classifier.get_params().values()
            return any(isinstance(part, CountVectorizer | HashingVectorizer) for part in parts)
        if isinstance(pool, TablePool):
            first = self.classifier[0] if isinstance(self.classifier, Pipeline) else None
            return hasattr(first, "transformers")
        if sparse.issparse(pool.inputs) and not get_tags(self.classifier).input_tags.sparse:
            return False
        return pool.root.cached("only numbers", only_numbers)

    def fit(self, pool: Pool, training: Training, target: str, seed: int) -> Model | None:
        fit = partial(self._fit, pool, seed)
        gives_scores = hasattr(self.classifier, "predict_proba") or hasattr(self.classifier, "decision_function")
        return with_threshold(fit, training) if gives_scores else fit(training)

    def _fit(self, pool: Pool, seed: int, training: Training) -> Model | None:
        if not training.has_both_classes:
            return None
        before, inputs = self.view(pool)
        inputs = take(inputs, training.rows)
        if training.outside:
            outside = training.outside_inputs(pool)
            outside = outside if before is None else before.transform(outside)
            inputs = pd.concat([inputs, outside]) if isinstance(inputs, pd.DataFrame) else stack(inputs, outside)
        classifier = clone(self.classifier)
        unseeded = [name for name, value in classifier.get_params().items() if value is None]
        classifier.set_params(**{name: seed for name in unseeded if name.endswith("random_state")})
        try:
            classifier.fit(inputs, training.labels)
            if len(training.labels) < FEW:
                classifier.predict(take(inputs, [0]))
        except ValueError as error:
            if np.bincount(training.labels).min() < FEW and _TOO_FEW.search(str(error)):
                return None
            raise
        return _ClassifierModel(pool, self, classifier)


class _ClassifierModel(Model):
    def __init__(self, pool: Pool, learner: Classifier, fitted: Any) -> None:
        super().__init__(pool)
        self._learner, self._fitted = learner, fitted

    def probabilities(self, pool: Pool) -> Floats:
        if pool.root is self.pool.root:
            return chances_by(self._fitted, self._learner.view(pool)[1])
        return chances_by(self.estimator(), pool.inputs if pool.pictures is None else pool.pictures)

    def estimator(self) -> Any:
        before, _ = self._learner.view(self.pool)
        steps = [] if before is None else [before]
        if isinstance(self.pool, TextPool):
            steps.insert(0, text_input(self.pool))
        elif self.pool.pictures is not None:
            steps.insert(0, picture_input(self.pool))
        elif isinstance(self.pool, TablePool) and before is None:
            steps.insert(0, FunctionTransformer(discreet_reader(self.pool.inputs, self.pool.read_cells)))
        return at_threshold(copy.deepcopy(make_pipeline(*steps, self._fitted) if steps else self._fitted), self)


def chances_by(fitted: Any, inputs: Any, **options: Any) -> Floats:
    if hasattr(fitted, "predict_proba"):
        return np.nan_to_num(fitted.predict_proba(inputs, **options)[:, 1], nan=0.5)
    if hasattr(fitted, "decision_function"):
        return expit(fitted.decision_function(inputs))
    return fitted.predict(inputs).astype(float)


def _numbers(table: Any, read_cells: Any) -> Floats:
    return read_cells(table).to_numpy(float)


def _fit_svd(pool: Pool) -> Any:
    matrix = features(pool)
    return TruncatedSVD(min(DENSE_WIDTH, *matrix.shape), random_state=0).fit(matrix)
