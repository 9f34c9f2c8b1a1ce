"""`start=`: a classifier that was trained elsewhere says which rows to look at first."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.arrays import Floats
from nbmetaal.core.classes import NONE, Classes, listed
from nbmetaal.core.folding import fold
from nbmetaal.learners.estimator import sought_class
from nbmetaal.learners.model_file import ModelFileError, load_model
from nbmetaal.pool import Pool
from nbmetaal.pool.tables import has_columns, names_in, select


def leads_of(start: Any, pool: Pool, classes: Classes, encoder: Any) -> dict[str, Floats]:
    """For each class that `start` speaks of, a score for every row. `encoder` is the one passed beside it."""
    if start is None:
        return {}
    if isinstance(start, Mapping):
        return {classes.name(name): _for_one(_scores(each, pool, encoder)) for name, each in start.items()}
    scores = _scores(start, pool, encoder)
    if not classes.named:
        return dict.fromkeys(classes.names, _for_one(scores))
    known = {fold(str(name)): column.to_numpy() for name, column in scores.items()}
    if not (leads := {name: known[fold(name)] for name in classes.names if fold(name) in known}):
        raise ValueError(f"start= knows none of the classes {listed(classes.names)}. Pass start={{name: classifier}}.")
    return leads


def _loaded(path: str | os.PathLike[str], encoder: Any) -> Any:
    """A file that loads by itself may have another encoder than the session."""
    try:
        return load_model(path)
    except ModelFileError:
        if not encoder:
            raise
    return load_model(path, encoder=encoder)


def _scores(start: Any, pool: Pool, encoder: Any) -> pd.DataFrame:
    """What `start` makes of each row, with a column for each class that it knows."""
    model = _loaded(start, encoder) if isinstance(start, str | os.PathLike) else start
    if method := getattr(model, "predict_proba", None) or getattr(model, "decision_function", None):
        try:
            start = method(_input_for(model, pool))
        except (ValueError, TypeError, AttributeError, KeyError) as error:
            raise ValueError(f"start= could not score these rows ({error}). Pass its scores, one a row.") from error
    scores = np.asarray(start)
    if scores.dtype.kind not in "biuf" or scores.shape[:1] != (len(pool),) or scores.ndim > 2:
        raise ValueError(
            f"start= takes a fitted classifier, a model file, or a score for each of the {len(pool):,} rows."
        )
    scores = scores.astype(float)
    scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    return pd.DataFrame(scores, columns=getattr(model, "classes_", None))


def _input_for(model: Any, pool: Pool) -> Any:
    """The columns that it was trained on, if it names them, and else what the session reads."""
    if "pictures" in getattr(model, "columns_", {}) and pool.pictures is not None:
        return pool.pictures
    names = list(getattr(model, "feature_names_in_", names_in(getattr(model, "columns_", {}))))
    for table in (pool.inputs, pool.table):
        if names and has_columns(table, names):
            return select(table, names)
    return pool.inputs


def _for_one(scores: pd.DataFrame) -> Floats:
    if scores.shape[1] != 2:
        known = listed(str(name) for name in scores.columns if name != NONE)
        raise ValueError(f"start= knows several classes ({known}). Pass the scores of one, or name them in target=.")
    places = scores.to_numpy().argmax(axis=1)
    return scores.iloc[:, sought_class(np.array(scores.columns.tolist()), places)].to_numpy()
