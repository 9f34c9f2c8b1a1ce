"""The tables and scores that can be taken from a session. Nothing here changes it."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nbmetaal.arrays import Bools
from nbmetaal.files.writing import ADDED_COLUMNS, with_added
from nbmetaal.journal import History
from nbmetaal.learners import Model
from nbmetaal.learners.scores import confusion_scores
from nbmetaal.pool import Pool, TextPool, prepare

LABEL_COLUMNS = ["row", "text", "label", "source", "cost"]
_TYPES = {"row": "Int64", "label": bool, "cost": float, "seconds": float, "corrected": bool}


class TestSet(NamedTuple):
    """Other rows, with their true labels."""

    pool: Pool
    truth: Bools

    @classmethod
    def like(cls, own: Pool, data: Any, truth: Any) -> TestSet:
        """Read as the session's own rows are."""
        strings = isinstance(own, TextPool) and isinstance(data, list | tuple | np.ndarray | pd.Series)
        pool, labels = prepare(data, **({} if strings else own.columns)), np.asarray(truth)
        if labels.shape != (len(pool),) or not (labels.dtype == bool or np.isin(labels, (0, 1)).all()):
            raise ValueError(f"A test set needs True or False for each of its {len(pool):,} rows.")
        return cls(pool, labels.astype(bool))

    def scores(self, model: Model | None) -> dict[str, float]:
        return confusion_scores(self.truth, model.predictions(self.pool) if model else np.zeros_like(self.truth))


def estimator_of(history: History, model: Model | None) -> Any:
    if model is None:
        examples = history.trainable()
        positives = sum(example.label for example in examples)
        raise ValueError(
            f"There is no model yet: {positives} positive and {len(examples) - positives} negative answers are "
            "too few. It needs some of each. Label on, or use search() and amend(), or add() an example."
        )
    return model.estimator()


def rows_table(history: History, pool: Pool, rows: list[int]) -> pd.DataFrame:
    """These rows, with their label if they have one."""
    standing = [history.examples.get(pool.key(row)) for row in rows]
    texts = pd.array([pool.text(row) for row in rows], dtype=object)
    labels = pd.array([example and example.label for example in standing], dtype="boolean")
    return pd.DataFrame({"row": np.array(rows, dtype=int), "text": texts, "label": labels})


def skipped_table(history: History) -> pd.DataFrame:
    slots = [(slot.row, slot.text) for slot in history.set_aside.values() if slot.row is not None]
    return pd.DataFrame(slots, columns=["row", "text"])


def answers_table(history: History) -> pd.DataFrame:
    """One row for each standing answer, in the order given. It needs no pool."""
    columns = [*LABEL_COLUMNS, "kind", "original", "corrected", "time", "seconds", "by"]
    examples = history.examples.values()
    table = pd.DataFrame({name: [getattr(example, name) for example in examples] for name in columns})
    return table.astype(_TYPES).assign(time=pd.to_datetime(table["time"], unit="s", utc=True))


def labelled_table(history: History, pool: Pool, model: Model | None) -> pd.DataFrame:
    """The user's table with each row's label, if it has one, and the model's view of it."""
    labels = pd.array([None] * len(pool), dtype="boolean")
    answered = [example for example in history.examples.values() if example.row is not None]
    labels[np.array([example.row for example in answered], dtype=int)] = [example.label for example in answered]
    probability = model.scores.astype(float).round(6) if model else np.full(len(pool), np.nan)
    prediction = pd.array(model.predictions(pool) if model else [None] * len(pool), dtype="boolean")
    blank = ~pool.askable[pool.first]
    probability[blank], prediction[blank] = np.nan, None
    return with_added(pool.table, dict(zip(ADDED_COLUMNS, (labels[pool.first], probability, prediction), strict=True)))
