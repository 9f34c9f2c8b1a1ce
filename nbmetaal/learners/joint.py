"""From each class's own flags and chances to one answer a row. Arrays have a column for each class."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.arrays import Bools, Floats
from nbmetaal.core.classes import NONE, Classes


def winners(flags: Bools, chances: Floats, exclusive: bool) -> Bools:
    """Of exclusive classes that flag one row, the likeliest keeps it."""
    return flags & ~lost_to_rivals(flags, chances, exclusive)


def lost_to_rivals(flags: Bools, chances: Floats, exclusive: bool) -> Bools:
    """The rows that each class would not keep if it flagged them. A tie goes to the earlier class."""
    if not exclusive or flags.shape[1] == 1:
        return np.zeros_like(flags)
    bids = np.where(flags, chances, -np.inf)
    best, is_later = bids.max(axis=1, keepdims=True), np.arange(flags.shape[1]) > bids.argmax(axis=1)[:, None]
    return (chances < best) | ((chances == best) & is_later)


def shared(chances: Floats, exclusive: bool) -> Floats:
    """Exclusive classes' chances may not add up to more than one."""
    return chances / np.maximum(chances.sum(axis=1, keepdims=True), 1) if exclusive else chances


def answers_of(classes: Classes, flags: Bools) -> Any:
    """For each row the answer that its flags come to: a bool, a name, or a list of names."""
    names = np.array([*classes.names, NONE], dtype=object)
    if not classes.named:
        return flags[:, 0]
    if classes.exclusive:
        return names[np.where(flags.any(axis=1), flags.argmax(axis=1), -1)]
    return pd.Series([names[:-1][row].tolist() for row in flags], dtype=object).to_numpy()


def scored_columns(classes: Classes, chances: Floats, answers: Any, blank: Bools) -> dict[str, Any]:
    """What a table gains from a model: `probability`, or one for each named class, and `prediction`."""
    chances = np.where(blank[:, None], np.nan, chances.astype(float).round(6))
    names = [f"probability_{name}" for name in classes.names] if classes.named else ["probability"]
    predictions = pd.Series(answers, dtype=object if classes.named else "boolean").mask(blank, None).array
    return dict(zip(names, chances.T, strict=True)) | {"prediction": predictions}
