"""What can be taken from a session. Nothing here changes it."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.arrays import Bools
from nbmetaal.files.writing import ADDED_COLUMNS, write_table
from nbmetaal.goals.estimate import Estimate
from nbmetaal.goals.quality import StopSignal
from nbmetaal.journal import History
from nbmetaal.learners import Model
from nbmetaal.learners.scores import confusion_scores
from nbmetaal.policies.experience import experience_of
from nbmetaal.pool import Pool, TextPool, prepare
from nbmetaal.pool.search import search
from nbmetaal.session.loop import Loop

FilePath = str | os.PathLike[str]
LABEL_COLUMNS = ["row", "text", "label", "source", "cost"]
_TYPES = {"row": "Int64", "label": bool, "cost": float, "seconds": float, "corrected": bool}


class Results(Loop):
    """The reading half of `Session`."""

    def search(self, query: str, limit: int | None = None) -> pd.DataFrame:
        """Rows that hold every word of the query, with their label if they have one. Repeats show once."""
        rows = search(self.pool, str(query))[:limit].tolist()
        with self.lock:
            standing = [self.history.examples.get(self.pool.key(row)) for row in rows]
        texts = pd.array([self.pool.text(row) for row in rows], dtype=object)
        labels = pd.array([example and example.label for example in standing], dtype="boolean")
        return pd.DataFrame({"row": np.array(rows, dtype=int), "text": texts, "label": labels})

    def labels(self) -> pd.DataFrame:
        """One row for each standing answer: `row`, `text`, `label`, `source` and `cost`."""
        return self.answers()[LABEL_COLUMNS]

    def answers(self) -> pd.DataFrame:
        """`labels()`, and for each its kind, what it was edited from, and when, how fast and by whom it was given."""
        with self.lock:
            return answers_table(self.history)

    def skipped(self) -> pd.DataFrame:
        """Rows that were skipped or cleared. They are not asked again; `amend` labels them."""
        with self.lock:
            slots = [(slot.row, slot.text) for slot in self.history.set_aside.values() if slot.row is not None]
        return pd.DataFrame(slots, columns=["row", "text"])

    def fitted(self) -> Model | None:
        """The model of every answer so far, with its scores for the pool. None while nothing can be fitted."""
        return self._quality().model()

    def model(self) -> Any:
        """A fitted scikit-learn estimator that takes raw input."""
        if (fitted := self.fitted()) is None:
            examples = self.history.trainable()
            positives = sum(example.label for example in examples)
            raise ValueError(
                f"There is no model yet: {positives} positive and {len(examples) - positives} negative answers are "
                "too few. It needs some of each. Label on, or use search() and amend(), or add() an example."
            )
        return fitted.estimator()

    def estimate(self) -> Estimate:
        """The present model's precision and recall on new data, and the prevalence, from the latest audit."""
        return self._quality().estimate()

    def stop_signal(self) -> StopSignal:
        """What recent spending has bought."""
        return self._quality().stop_signal()

    def doubts(self) -> dict[int, float]:
        """The answered rows that the model contradicts, the most strongly first, each with its probability."""
        return self._quality().doubts()

    def experience(self) -> dict[str, Any]:
        """What the blender has learned, as a small JSON value for the next policy's `experience=`."""
        with self.lock:
            return experience_of(self.history.rounds)

    def score(self, data: Any, truth: Any) -> dict[str, float]:
        """The present model's F1, precision, recall and accuracy on a test set. No model flags nothing."""
        pool, labels = self._test_set(data, truth)
        fitted = self.fitted()
        return confusion_scores(labels, fitted.predictions(pool) if fitted else np.zeros_like(labels))

    def _test_set(self, data: Any, truth: Any) -> tuple[Pool, Bools]:
        strings = isinstance(self.pool, TextPool) and isinstance(data, list | tuple | np.ndarray | pd.Series)
        pool, labels = prepare(data, **({} if strings else self.pool.columns)), np.asarray(truth)
        if labels.shape != (len(pool),) or not (labels.dtype == bool or np.isin(labels, (0, 1)).all()):
            raise ValueError(f"A test set needs True or False for each of its {len(pool):,} rows.")
        return pool, labels.astype(bool)

    def table(self) -> pd.DataFrame:
        """Your table with `label`, `probability` and `prediction` columns added."""
        with self.lock:
            return labelled_table(self.history, self.pool, self.fitted())

    def export(self, path: FilePath) -> None:
        """Write `table()` to a file, in the format of its suffix."""
        write_table(self.table(), Path(path).expanduser().resolve(), {"session": self.path, "input": self.pool.path})

    def to_bytes(self) -> bytes:
        """A complete copy of the session file, also for a session in memory."""
        with self.lock:
            self._require_open()
            return self._journal.to_bytes()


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
    table = pool.table.copy()
    for name, values in zip(ADDED_COLUMNS, (labels[pool.first], probability, prediction), strict=True):
        taken = {str(column).strip().casefold() for column in table.columns}
        while name in taken:
            name = f"nbmetaal_{name}"
        table[name] = values
    return table
