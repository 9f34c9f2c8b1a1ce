"""A model's parts as JSON and arrays. Reading them builds only the classes named here, so a file runs no code."""

from __future__ import annotations

import dataclasses
import datetime as dt
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from nbmetaal.core.estimate import Estimate, Interval, TableEstimate
from nbmetaal.features.columns import Categories, Columns, Prose
from nbmetaal.features.dates import Dates
from nbmetaal.features.hashed_words import HashedWords
from nbmetaal.features.letters import Letters
from nbmetaal.features.projection import Projection
from nbmetaal.features.scales import DenseScale, SparseScale
from nbmetaal.features.sentence_encoder import SentenceEncoder
from nbmetaal.features.spaces import Space
from nbmetaal.features.table_encoder import Landmarks, TableEncoder
from nbmetaal.features.text_encoder import TextEncoder
from nbmetaal.features.vocabulary import Vocabulary
from nbmetaal.learners.forest import Forest
from nbmetaal.learners.head import Head
from nbmetaal.learners.line import Line
from nbmetaal.learners.reader import Reader
from nbmetaal.pool.numeric import CellReader

# Model files hold these names and their classes' fields. Neither may change, and a new field needs a default.
PARTS: dict[str, type] = {
    "space": Space,
    "text": TextEncoder,
    "vocabulary": Vocabulary,
    "letters": Letters,
    "dates": Dates,
    "hashed words": HashedWords,
    "table": TableEncoder,
    "columns": Columns,
    "cells": CellReader,
    "categories": Categories,
    "prose": Prose,
    "dense scale": DenseScale,
    "sparse scale": SparseScale,
    "landmarks": Landmarks,
    "projection": Projection,
    "head": Head,
    "reader": Reader,
    "line": Line,
    "forest": Forest,
    "estimate": Estimate,
    "table estimate": TableEstimate,
    "interval": Interval,
}
_NAMES = {part: name for name, part in PARTS.items()}


def pack(value: Any, arrays: list[Any]) -> Any:
    """As JSON, with no text of the table. Its arrays are added to `arrays`, and named by their places there."""
    if isinstance(value, Vocabulary | Categories):
        value = value.sealed()
    elif isinstance(value, CellReader):
        value = CellReader(value.marks, {name: {} for name in value.spellings})
    if type(value) in _NAMES:
        fields = getattr(value, "_fields", None) or [field.name for field in dataclasses.fields(value)]
        return {"part": _NAMES[type(value)], "fields": {name: pack(getattr(value, name), arrays) for name in fields}}
    match value:
        case None | bool() | int() | float() | str():
            return value
        case np.generic():
            return value.item()
        case np.ndarray():
            arrays.append(value)
            return {"array": len(arrays) - 1}
        case list():
            return [pack(item, arrays) for item in value]
        case tuple():
            return {"tuple": pack(list(value), arrays)}
        case dict():
            return {"pairs": [pack(list(pair), arrays) for pair in value.items()]}
        case dt.date():  # as a column's name, by which it is found all the same
            return str(value)
        case SentenceEncoder():
            return {"encoder": value.record()}
    raise ValueError(f"A model file cannot hold a {type(value).__name__}.")


def unpack(
    packed: Any, array: Callable[[int], Any], encoder: Callable[[Any], SentenceEncoder], parts: Mapping[str, Any]
) -> Any:
    def built(packed: Any) -> Any:
        match packed:
            case list():
                return [built(item) for item in packed]
            case {"part": name, "fields": fields}:
                return parts[name](**{field: built(value) for field, value in fields.items()})
            case {"array": int(place)}:
                return array(place)
            case {"tuple": items}:
                return tuple(built(items))
            case {"pairs": pairs}:
                return dict(built(pairs))
            case {"encoder": record}:
                return encoder(record)
        return packed

    return built(packed)
