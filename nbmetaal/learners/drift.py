"""Whether new rows are far from those that a model knew. It has no row to compare with, only each column's scale."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import poisson

from nbmetaal.features.blocks import evenly_spaced
from nbmetaal.features.columns import Columns
from nbmetaal.features.spaces import Space

LEAST_ROWS = 50  # fewer may well be unusual
FAR = 4  # usual distances from a column's centre, for the middle of the new rows
MOSTLY = 0.9
LEAST_EXPECTED = 10  # rows; a lack of fewer may be chance
FACTOR, UNLIKELY = 3, 1e-3  # a share of flagged rows must be off by this factor, and by more than chance


def odd_columns(space: Space, cells: Any) -> Iterator[str]:
    """A sentence for each column that is empty, on another scale, or full of unknown categories."""
    columns = space.table.columns if space.table else None
    if not isinstance(columns, Columns) or not isinstance(cells, pd.DataFrame) or len(cells) < LEAST_ROWS:
        return
    cells, scale = columns.read_cells(cells.iloc[evenly_spaced(len(cells))]), columns.scale
    for number, place in enumerate(columns.numeric):
        name, column, centre, spread = (
            cells.columns[place],
            cells.iloc[:, place],
            scale.centre[number],
            scale.spread[number],
        )
        if column.isna().mean() >= (1 if number in scale.marked else MOSTLY):
            yield f"The column {name!r} is empty, or nearly so, and the model relies on it."
        elif abs((middle := column.median()) - centre) > FAR * spread or _has_shrunk(column, centre, spread):
            yield f"Column {name!r} is around {middle:.3g}, and the model knew {centre:.3g}. Is the unit right?"
    for each in columns.categories:
        unknown = each.transform(cells).indices >= len(each.names)
        if each.names and each.shared <= len(each.names) and unknown.mean() >= MOSTLY:
            yield f"The column {cells.columns[each.place]!r} is empty or holds categories that the model does not know."


def _has_shrunk(column: pd.Series, centre: float, spread: float) -> bool:
    """As when cents have become whole amounts."""
    return bool(column.nunique() > LEAST_ROWS / 2 and column.abs().quantile(MOSTLY) * FAR**2 < abs(centre) + spread)


def changed_columns(answered: Any, cells: Any, rows_then: int) -> Iterator[str]:
    """A sentence for each column of numbers whose `answered` cells, of an earlier table, have no like in today's.

    Answered rows may be unusual ones. But the earlier table held them, so one from the same source has its share too.
    """
    if not isinstance(cells, pd.DataFrame) or len(cells) < LEAST_ROWS:
        return
    for name, column in cells.select_dtypes(float).items():
        old = answered[name].dropna().astype(float)
        expected, middle = len(old) / 2 * len(cells) / rows_then, old.median()
        if expected < LEAST_EXPECTED:
            continue
        if column.isna().all():
            yield f"The column {name!r} is empty, and the answers so far rely on it."
        elif min((column <= middle).sum(), (column >= middle).sum()) * FACTOR < expected:
            now = column.median()
            yield f"Column {name!r} is around {now:.3g}, and in earlier answers {middle:.3g}. Is the unit right?"


def odd_share(known: float | None, flagged: int, rows: int) -> Iterator[str]:
    """`known` is the share of its own table that the model flagged."""
    if known is None or rows < LEAST_ROWS:
        return
    too_many = poisson.sf(flagged - 1, FACTOR * known * rows + 1) < UNLIKELY or (flagged == rows and known < 0.7)
    if too_many or poisson.cdf(flagged, known * rows / FACTOR) < UNLIKELY:
        shares = (
            np.format_float_positional(100 * each, 2, fractional=False, trim="-") for each in (flagged / rows, known)
        )
        yield "The model flags {}% of these rows, and {}% of its own table. Check a sample of them.".format(*shares)
