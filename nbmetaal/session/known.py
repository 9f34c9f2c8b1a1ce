"""Labels that are already known: `labels=` as votes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from nbmetaal.core.classes import Classes, Verdicts
from nbmetaal.journal import History
from nbmetaal.journal.events import Fact, Imported, Voted
from nbmetaal.labellers.cells import answers_in
from nbmetaal.pool import Pool
from nbmetaal.pool.columns import find_columns
from nbmetaal.pool.items import checked_row, item_at


def label_column(labels: Any) -> Hashable | None:
    """The column that `labels=` names: by itself, as a Series, or with its words as {column: {word: label}}."""
    if isinstance(labels, Mapping) and len(labels) == 1 and isinstance(next(iter(labels.values())), Mapping):
        return next(iter(labels))
    return labels if isinstance(labels, str) else getattr(labels, "name", None)


def known_labels(history: History, pool: Pool, classes: Classes, labels: Any, rematched: bool) -> list[Fact]:
    """The event for `labels=`: a mapping from position to label, or the name of a column."""
    if labels is None:
        return []
    column = None if isinstance(labels, pd.Series) else label_column(labels)
    if by_column := column is not None:
        words = None if column is labels else labels[column]
        labels = answers_in(classes, pool.table[_answer_column(pool, column)], words)
    elif isinstance(labels, pd.Series):
        labels = answers_in(classes, _by_position(labels, pool.table.index))
    elif not isinstance(labels, Mapping):
        raise ValueError(f"labels= takes a dict from position to label, or a column's name; got {labels!r}.")
    by_row = {checked_row(pool, row): classes.verdicts(label) for row, label in labels.items()}
    given = {row: (pool.key(row), label) for row, label in by_row.items() if pool.askable[pool.first[row]]}
    if not (by_column or rematched):
        _refuse_moved(history.given, given)
    first_rows: dict[str, int] = {}
    for row, (key, label) in given.items():
        if given[first_rows.setdefault(key, row)][1] != label and key not in history.paid:
            raise ValueError(
                f"Rows {first_rows[key]} and {row} are the same to the model, but labels= gives them different "
                "labels. Correct or leave out one of them."
            )
    new_rows = [row for key, row in first_rows.items() if key not in history.paid]
    votes = [Voted(item_at(pool, row), by_row[row], "known", "known", 0.0) for row in new_rows]
    unseen = [] if by_column else [(row, *given[row]) for row in given if history.given.get(row) != given[row]]
    return [Imported(votes, unseen)] if votes or unseen else []


def _answer_column(pool: Pool, wanted: Hashable) -> Hashable:
    (name,) = find_columns(pool.table, wanted)
    for argument, read in pool.columns.items():
        if name in read:
            raise ValueError(
                f"The model reads the column {name!r}, so it would only copy the answers from there. Pass "
                f"{argument}={[other for other in read if other != name]}, and for a session that exists already, "
                f'allow_change="{argument}".'
            )
    return name


def _by_position(labels: pd.Series, index: pd.Index) -> pd.Series:
    """A Series is aligned by its index, as everywhere in pandas."""
    if labels.index.equals(index):
        return labels
    if not (index.is_unique and labels.index.is_unique and labels.index.isin(index).all()):
        raise ValueError("The index of labels= does not match the table's. Pass a dict from position to label.")
    return labels.astype(object).reindex(index)


def _refuse_moved(before: dict[int, tuple[str, Verdicts]], now: dict[int, tuple[str, Verdicts]]) -> None:
    """The same positions on a sorted table would put each label on a stranger."""
    earlier, present = ({(key, *says.items()) for key, says in given.values()} for given in (before, now))
    if earlier <= present:
        return
    for row, (key, says) in now.items():
        if row in before and before[row][0] != key and (key, *says.items()) not in earlier:
            raise ValueError(
                f"labels= names position {row}, which now holds another row than when it was first passed. "
                "The session already has those labels: leave labels= out, or give the rows' new positions."
            )
