"""The default learner's model as a scikit-learn estimator."""

from __future__ import annotations

import warnings
from collections.abc import Hashable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d

from nbmetaal.core.arrays import Bools, Floats, Ints, sigmoid
from nbmetaal.features.blocks import Features
from nbmetaal.features.spaces import Space, space_of
from nbmetaal.learners import drift
from nbmetaal.learners.cut import choose_cut
from nbmetaal.learners.fit import Fit
from nbmetaal.learners.head import Head
from nbmetaal.learners.lesson import Lesson, Sample
from nbmetaal.learners.prior import Prior
from nbmetaal.learners.reader import Reader
from nbmetaal.learners.reasons import Reasons
from nbmetaal.pool import prepare
from nbmetaal.pool.cells import label_in
from nbmetaal.pool.new_rows import rows_for
from nbmetaal.pool.numeric import joined_prose
from nbmetaal.pool.pictures import colours_of, unread
from nbmetaal.pool.tables import as_table, has_columns, names_in, select
from nbmetaal.pool.text import texts_in

NO_VECTORS = "This model reads your own vectors, so pass those of these rows as embeddings=."


class DefaultClassifier(ClassifierMixin, BaseEstimator):
    """Takes raw input. `predict` flags the rows whose probability is above `threshold_`.

    If the session had `embeddings=`, pass those of the new rows too.

    Parameters
    ----------
    space
        The features of a session's table.
    columns
        What it reads, as {"text": names}, {"features": names}, both, or {"pictures": [name]}.

    Examples
    --------
    >>> model = nm.demo.practice(100).model()
    >>> list(model.explain(["My card was stolen"]))[:3]
    ['row', 'feature', 'weight']
    """

    share_flagged_: float | None = None  # of the session's table

    def __init__(self, space: Space | None = None, columns: dict[str, Any] | None = None) -> None:
        self.space = space
        self.columns = columns

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        reads_text = "text" in (self.columns or {})
        tags.classifier_tags.multi_class = False
        tags.input_tags.string, tags.input_tags.two_d_array = reads_text, not reads_text
        tags.input_tags.allow_nan = tags.input_tags.sparse = not reads_text
        return tags

    def adopt(self, head: Head | Reader, threshold: float) -> Self:
        """Become a model that a session has fitted."""
        self.space_: Any = self.space
        self.columns_ = self.columns or {}
        self.classes_, self.sought_ = np.array([False, True]), 1
        self.head_, self.threshold_ = head, threshold
        self.needs_embeddings_ = bool(self.space and self.space.needs_embeddings)
        return self

    def fit(self, X: Any, y: Any, embeddings: Any = None) -> Self:
        """Start afresh from a sample with any two labels. Text keeps its features, which the whole table has shaped."""
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        classes, places = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            raise ValueError(f"Only binary classification is supported, and y has {len(classes)} class(es).")
        self.columns_ = self.columns or {}
        X = rows_for(X, self.columns_)
        if self.space is not None and self.columns_.keys() & {"text", "pictures"}:
            self.space_ = self.space
        else:
            self._fit_space(X, embeddings)
        rows, sought = self._features(X, embeddings), sought_class(classes, places)
        rows = rows[:] if self.space_.sentences else rows
        check_consistent_length(range(len(rows)), y)
        keys = np.random.default_rng(0).integers(2**32, size=len(rows))
        fit = Fit(Lesson(Sample(rows, places == sought, keys), rows), Prior.of(self.space_, rows))
        self.classes_, self.sought_, self.head_ = (
            classes,
            sought,
            Reader(fit.head) if self.space_.sentences else fit.head,
        )
        self.needs_embeddings_, self.share_flagged_ = embeddings is not None, None
        self.threshold_ = choose_cut(fit.held_out(), np.ones(len(rows), dtype=int)).threshold
        return self

    def _fit_space(self, X: Any, embeddings: Any) -> None:
        if names := self.columns_.get("features"):
            pool = prepare(select(X, names), features=names, embeddings=embeddings)
        elif isinstance(table := as_table(X), pd.DataFrame):
            pool = prepare(table, embeddings=embeddings)
        else:
            pool = prepare(_numbers(table), embeddings=embeddings)
            self.n_features_in_ = pool.inputs.shape[1]
        self.space_, self.columns_ = space_of(pool).space, pool.columns

    def predict_proba(self, X: Any, embeddings: Any = None) -> Floats:
        """For each row, the probabilities that it is a negative and that it is a positive."""
        chances, _ = self.judge(X, embeddings)
        return np.column_stack([1 - chances, chances] if self.sought_ else [chances, 1 - chances])

    def predict(self, X: Any, embeddings: Any = None) -> Any:
        """Whether each row is flagged. It warns if the rows are far from those of the session that it comes from."""
        X = rows_for(X, self.columns or {})
        X = X if hasattr(X, "__len__") or hasattr(X, "shape") or "text" not in (self.columns or {}) else list(X)
        _, flags = self.judge(X, embeddings)
        if self.share_flagged_ is not None:
            for doubt in (*self.odd_columns(X), *drift.odd_share(self.share_flagged_, int(flags.sum()), len(flags))):
                warnings.warn(doubt, stacklevel=2)
        return self.classes_[np.where(flags, self.sought_, 1 - self.sought_)]

    def explain(self, X: Any = None, embeddings: Any = None, *, limit: int = 10) -> pd.DataFrame:
        """The words and columns that weigh most in each row's score, or without rows in the model as a whole.

        Each line has the `row`'s position, the `feature`, its `weight` in log-odds toward the class, a column's
        `value`, and its `kind`. A model from a file holds no text, so as a whole it lists only its numbers.
        """
        check_is_fitted(self, "head_")
        if X is not None and self.needs_embeddings_ and embeddings is None:
            raise ValueError(NO_VECTORS)
        require_explainable(self.columns_)
        reasons = Reasons.of(self.space_, self.head_)
        if X is None:
            return reasons.of_model(limit)
        X = rows_for(X, self.columns_)
        X = [X] if isinstance(X, str) else X
        return reasons.of_rows(*self._parts(X), None if embeddings is None else np.asarray(embeddings), limit)

    def odd_columns(self, X: Any) -> list[str]:
        """A sentence for each column of these rows that is far from what the model knew."""
        names = self.columns_.get("features")
        is_given = names and has_columns(table := as_table(X), names)
        return list(drift.odd_columns(self.space_, select(table, names))) if names and is_given else []

    def judge(
        self, X: Any, embeddings: Any = None, encoded: dict[Space, Features] | None = None
    ) -> tuple[Floats, Bools]:
        """Each row's probability and flag. Through `encoded`, the heads of several classes share one reading of X."""
        check_is_fitted(self, "head_")
        if self.needs_embeddings_ and embeddings is None:
            raise ValueError(NO_VECTORS)
        encoded = {} if encoded is None else encoded
        if self.space_ not in encoded:
            encoded[self.space_] = self._features(X, embeddings)
        chances = sigmoid(self.head_.margins(encoded[self.space_]))
        return chances.astype(float), chances > self.threshold_

    def _features(self, X: Any, embeddings: Any) -> Features:
        texts, cells = self._parts(X)
        if embeddings is not None:
            embeddings, projection = np.asarray(embeddings), self.space_.projection
            if not self.space_.needs_embeddings:
                raise ValueError("This model was fitted without embeddings=, so leave them out.")
            if embeddings.shape != (shape := (cells.shape[0] if texts is None else len(texts), len(projection.centre))):
                raise ValueError(f"embeddings= needs the shape {shape}; got {embeddings.shape}.")
        return self.space_.transform(texts, cells, embeddings)

    def _parts(self, X: Any) -> tuple[Any, Any]:
        """Its texts or pictures, and its cells."""
        X = rows_for(X, self.columns_)
        if "pictures" in self.columns_:
            for doubt in unread(X):
                warnings.warn(f"{doubt} Each is scored as a grey one.", stacklevel=5)
            return X, colours_of(X)
        if isinstance(X, pd.Series) and X.index.dtype.kind == "O" and set(names_in(self.columns_) or [0]) <= {*X.index}:
            X = X.to_frame().T  # one row of a table
        if "text" in self.columns_:
            X = X if hasattr(X, "__len__") else list(X)
            texts, beside = texts_in(X, self.columns_["text"]), self.columns_.get("features")
            return texts, _cells_beside(as_table(X), beside) if beside else None
        if not self.columns_:
            return None, _numbers(X)
        cells, prose = select(X, self.columns_["features"]), self.space_.prose
        return joined_prose(cells[prose]) if prose else None, cells


def require_explainable(columns: dict[str, Any]) -> None:
    if "pictures" in columns:
        raise ValueError("A model of pictures has no words or columns to explain itself by.")


def _cells_beside(table: pd.DataFrame, names: list[Hashable]) -> pd.DataFrame:
    """A model of text still takes bare texts."""
    if lacking := [name for name in names if not has_columns(table, [name])]:
        warnings.warn(f"The model also reads the columns {lacking}, and takes them for blank here.", stacklevel=6)
    cells = {name: None if name in lacking else select(table, [name])[name].to_numpy(object) for name in names}
    return pd.DataFrame(cells, index=range(len(table)), dtype=object)


def _numbers(X: Any) -> Any:
    X = np.asarray(X) if isinstance(X, np.matrix) else X
    return check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32], ensure_all_finite="allow-nan")


def sought_class(classes: Any, places: Ints) -> int:
    """Which of two sorted labels is the positive one: the larger number, the one that reads as yes, or the rarer.

    >>> [sought_class(np.array(pair), np.array([0, 1, 1])) for pair in ([-1, 1], ["Yes", "no"], ["fraud", "other"])]
    [1, 0, 0]
    """
    if not isinstance(classes[0], str):
        return 1
    try:
        return [label_in(label) for label in classes].index(True)
    except (KeyError, ValueError):
        return int(np.bincount(places, minlength=2)[1] <= len(places) / 2)
