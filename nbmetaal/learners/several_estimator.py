"""The models of several classes as one scikit-learn estimator."""

from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from nbmetaal.core.arrays import Bools, Floats, Ints
from nbmetaal.core.classes import NONE, Classes
from nbmetaal.learners.classifier import chances_by
from nbmetaal.learners.drift import odd_share
from nbmetaal.learners.joint import answers_of, shared, winners
from nbmetaal.pool.base import take
from nbmetaal.pool.new_rows import rows_for
from nbmetaal.pool.tables import as_table


class SeveralClassifier(ClassifierMixin, BaseEstimator):
    """Takes raw input. `estimators` has a yes-or-no classifier for each class, or None where it has none yet.

    For exclusive classes, `predict` gives a name or "none", and `predict_proba` a column for each of `classes_`.
    Otherwise `predict` gives a table with a column of bools for each class, and `predict_proba` their chances.

    Examples
    --------
    >>> texts, labels = ["a red fox", "a grey wolf", "a stone"], ["fox", "wolf", "none"]
    >>> nm.Session(texts, None, target=["fox", "wolf"], labels=labels).model().predict(["a grey wolf"]).tolist()
    ['wolf']
    """

    def __init__(self, classes: Classes, estimators: dict[str, Any]) -> None:
        self.classes = classes
        self.estimators = estimators

    @property
    def classes_(self) -> Any:
        names = self.classes.names
        return np.array(sorted([*names, NONE]) if self.classes.exclusive else names, dtype=object)

    @property
    def threshold_(self) -> dict[str, float | None]:
        """The threshold of each class, or None for a class that has none."""
        return {name: getattr(each, "threshold_", None) for name, each in self._fitted.items()}

    @property
    def _fitted(self) -> dict[str, Any]:
        return getattr(self, "estimators_", self.estimators)

    def _rows(self, X: Any) -> Any:
        """Files are read once for all classes. Another learner's pipelines read them themselves."""
        columns = next((each.columns_ for each in self._fitted.values() if hasattr(each, "columns_")), None)
        return X if columns is None else rows_for(X, columns)

    def __sklearn_is_fitted__(self) -> bool:
        return all(each is None or hasattr(each, "classes_") for each in self._fitted.values())

    def fit(self, X: Any, y: Any, **options: Any) -> Self:
        """Start afresh from a fully labelled sample."""
        template = next(each for each in self.estimators.values() if each is not None)
        columns = zip(self.classes.names, truth_of(self.classes, y).T, strict=True)
        self.estimators_ = {
            name: clone(template).fit(X, labels, **options) if labels.any() else None for name, labels in columns
        }
        return self

    def predict(self, X: Any, **options: Any) -> Any:
        """Each row's class or classes. It warns if the rows are far from those of the session that it comes from."""
        _, flags = self.judge(rows := self._rows(X), **options)
        knowing = [each for each in self._fitted.values() if getattr(each, "share_flagged_", None) is not None]
        doubts = [*knowing[0].odd_columns(rows), *self.odd_shares(flags.sum(axis=0), len(flags))] if knowing else []
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
        if self.classes.exclusive:
            return answers_of(self.classes, flags)
        return pd.DataFrame(flags, X.index if isinstance(X, pd.DataFrame | pd.Series) else None, self.classes.names)

    def odd_shares(self, flagged: Ints, rows: int) -> list[str]:
        """A sentence for each class that flags a very different share of these rows than of its own table."""
        return [
            f"For {name!r}: " * self.classes.named + doubt
            for (name, each), count in zip(self._fitted.items(), flagged.tolist(), strict=True)
            for doubt in odd_share(getattr(each, "share_flagged_", None), count, rows)
        ]

    def predict_proba(self, X: Any, **options: Any) -> Floats:
        chances, _ = self.judge(X, **options)
        if not self.classes.exclusive:
            return chances
        with_none = np.column_stack([chances, np.maximum(1 - chances.sum(axis=1), 0)])
        return with_none[:, np.argsort([*self.classes.names, NONE])]

    def explain(self, X: Any = None, **options: Any) -> pd.DataFrame:
        """As for one class, with a column `class`. A row is explained for those that flag it, or else the likeliest."""
        fitted = {name: each for name, each in self._fitted.items() if hasattr(each, "explain")}
        if not fitted:
            raise ValueError("Only the default learner's models can explain themselves.")
        tables = {name: each.explain(**options) for name, each in fitted.items()} if X is None else {}
        if X is not None:
            X = self._rows(X)
            X, vectors = as_table([X] if isinstance(X, str) else X), options.pop("embeddings", None)
            chances, flags = self.judge(X, **({} if vectors is None else {"embeddings": vectors}))
            flags |= ~flags.any(axis=1, keepdims=True) & (chances.argmax(axis=1)[:, None] == np.arange(flags.shape[1]))
            for name, rows in zip(self._fitted, map(np.flatnonzero, flags.T), strict=True):
                if name in fitted and len(rows):
                    table = fitted[name].explain(
                        take(X, rows), None if vectors is None else np.asarray(vectors)[rows], **options
                    )
                    tables[name] = table.assign(row=pd.array(rows[table["row"].to_numpy(int)], dtype="Int64"))
        table = pd.concat([each.assign(**{"class": name}) for name, each in tables.items()])
        return table.sort_values("row", kind="stable", ignore_index=True)

    def judge(self, X: Any, **options: Any) -> tuple[Floats, Bools]:
        """Each row's chances and flags, with a column for each class in the order of the target."""
        fitted = {column: each for column, each in enumerate(self._fitted.values()) if each is not None}
        encoded: dict[Any, Any] = {}
        X = self._rows(X)
        judged = [
            each.judge(X, encoded=encoded, **options)
            if hasattr(each, "judge")
            else (chances_by(each, X, **options), each.predict(X, **options))
            for each in fitted.values()
        ]
        chances = np.zeros((len(judged[0][0]), len(self._fitted)))
        flags = np.zeros_like(chances, dtype=bool)
        for column, (own_chances, own_flags) in zip(fitted, judged, strict=True):
            chances[:, column], flags[:, column] = own_chances, own_flags
        return shared(chances, self.classes.exclusive), winners(flags, chances, self.classes.exclusive)


def truth_of(classes: Classes, labels: Any) -> Any:
    """A column for each class, from answers or from a table such as `predict` gives with multilabel=True."""
    if not classes.named:
        return np.asarray(labels)[..., None]
    if isinstance(labels, pd.DataFrame):
        return labels[classes.names].to_numpy()
    if isinstance(labels, np.ndarray) and labels.ndim == 2 and labels.dtype.kind in "biu":
        return labels
    return np.array([list(classes.verdicts(answer).values()) for answer in labels])
