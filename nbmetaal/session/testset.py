"""Other rows with their true labels, on which a model is scored."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nbmetaal.core.arrays import Bools
from nbmetaal.core.classes import Classes
from nbmetaal.learners.scores import confusion_scores
from nbmetaal.learners.several import Models
from nbmetaal.learners.several_estimator import truth_of
from nbmetaal.pool import PicturePool, Pool, TextPool, prepare
from nbmetaal.pool.new_rows import require_kind
from nbmetaal.pool.pictures import require_most


class TestSet(NamedTuple):
    pool: Pool
    truth: Bools  # a column for each class

    @classmethod
    def like(cls, own: Pool, classes: Classes, data: Any, truth: Any, embeddings: Any = None) -> TestSet:
        """A test set whose data is read as the session's `own` rows are."""
        is_list = isinstance(data, list | tuple | np.ndarray | pd.Series)
        is_folder = isinstance(data, str | os.PathLike) and Path(data).expanduser().is_dir()
        strings = (is_list or is_folder) and isinstance(own, TextPool | PicturePool)
        pool = prepare(data, embeddings=embeddings, **({} if strings else own.columns))
        require_kind(own.columns, pool.pictures is not None)
        if pool.pictures is not None:
            require_most(pool.pictures)
        if own.embeddings is not None and np.shape(pool.embeddings)[1:] != own.embeddings.shape[1:]:
            raise ValueError(
                f"This session reads your own vectors, so these rows need theirs, each of {own.embeddings.shape[1]} "
                "numbers. Pass embeddings= to score(), and for test= use nm.prepare(data, embeddings=...)."
            )
        labels = truth_of(classes, truth)
        if labels.shape != (len(pool), len(classes.names)) or not np.isin(labels, (0, 1)).all():
            answer = "a class's name or 'none'" if classes.named else "True or False"
            raise ValueError(f"A test set needs {answer} for each of its {len(pool):,} rows.")
        return cls(pool, labels.astype(bool))

    def scores(self, models: Models) -> dict[str, float]:
        """Each is the mean over the classes, but for accuracy, which is the share of rows that are wholly right."""
        predicted = models.predictions(self.pool)
        each = [confusion_scores(*columns) for columns in zip(self.truth.T, predicted.T, strict=True)]
        means = {name: sum(scores[name] for scores in each) / len(each) for name in each[0]}
        return means | {"accuracy": 1 - int((predicted != self.truth).any(axis=1).sum()) / len(predicted)}
