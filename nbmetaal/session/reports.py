"""A session's answers as tables."""

from __future__ import annotations

import numpy as np
import pandas as pd

from nbmetaal.journal import History
from nbmetaal.learners import Model
from nbmetaal.pool import Pool

LABEL_COLUMNS = ["row", "text", "label", "source", "cost"]
_TYPES = {"row": "Int64", "label": bool, "cost": float, "seconds": float, "corrected": bool}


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
    for name, values in {
        "label": labels[pool.first],
        "probability": probability,
        "prediction": prediction,
    }.items():
        taken = {str(column).strip().casefold() for column in table.columns}
        while name in taken:
            name = f"nbmetaal_{name}"
        table[name] = values
    return table
