"""Labels that are already known: `labels=` as votes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.classes import MOST_CLASSES, Classes, Verdicts
from nbmetaal.core.folding import quoted
from nbmetaal.core.votes import Item
from nbmetaal.journal import History
from nbmetaal.journal.events import Fact, Imported, Noted, Rematched, Voted
from nbmetaal.pool import PaperPool, Pool
from nbmetaal.pool.cells import answers_in, verdicts_in
from nbmetaal.pool.items import checked_row, item_at, rows_meant
from nbmetaal.pool.other_tools import notes_in
from nbmetaal.pool.tables import find_columns, has_columns


def label_columns(labels: Any) -> list[Hashable]:
    """The columns that `labels=` may name: one, also as a Series or {column: {word: label}}, or one a class."""
    if isinstance(labels, Mapping):
        return list(labels) if len(labels) == 1 and isinstance(next(iter(labels.values())), Mapping) else []
    if isinstance(labels, pd.DataFrame):
        return list(labels.columns)
    if isinstance(labels, list | tuple):
        return list(labels) if len(labels) <= MOST_CLASSES and all(isinstance(each, str) for each in labels) else []
    return [name for name in [labels if isinstance(labels, str) else getattr(labels, "name", None)] if name is not None]


def known_labels(
    history: History, pool: Pool, classes: Classes, labels: Any, moved: Mapping[str, Item], finds_all: bool
) -> list[Fact]:
    """The events for what is new in `labels=`. Each row is one vote. `moved` has the rows whose keys are changing."""
    if labels is None:
        return []
    named = _named_columns(pool, labels)
    column = ", ".join(map(str, named)) if named else None
    by_row = {checked_row(pool, row): says for row, says in _by_row(pool, classes, labels, named).items()}
    if finds_all and isinstance(pool, PaperPool):  # other tools mark a paper's duplicates as excluded
        included = {pool.key(row) for row, says in by_row.items() if any(says.values())}
        by_row = {row: says for row, says in by_row.items() if any(says.values()) or pool.key(row) not in included}
    given = {row: (pool.key(row), says) for row, says in by_row.items() if pool.askable[pool.first[row]]}
    renamed = {old: item.key or old for old, item in moved.items()}
    if column is None:
        _refuse_moved({row: (renamed.get(key, key), says) for row, (key, says) in history.given.items()}, given)
    now: dict[str, list[Verdicts]] = defaultdict(list)
    for key, says in given.values():
        now[key].append(says)
    before, settled = _standing(history, renamed)
    changed = {key for key in now.keys() - settled if _tally(now[key]) != _tally(before.get(key, []))}
    votes = [
        Voted(item_at(pool, row), says, "known", "known", 0.0) for row, (key, says) in given.items() if key in changed
    ]
    emptied = [] if column is None else _emptied(history, pool, column, renamed, before.keys() - now.keys())
    # Of a column, only the rows that disagree with a twin need their positions kept.
    kept = [
        row for row, (key, _) in given.items() if column is None or row in history.given or len(_tally(now[key])) > 1
    ]
    unseen = [(row, *given[row]) for row in kept if moved or history.given.get(row) != given[row]]
    imported = [Imported(votes, unseen, column, emptied or None)] if votes or unseen or emptied else []
    return [*imported, *(_known_notes(history, pool, named[0]) if len(named) == 1 else ())]


def _known_notes(history: History, pool: Pool, column: Hashable) -> list[Noted]:
    """The notes and reasons that came with a column of labels, for the rows that have none in the session."""
    notes = {pool.key(row): (row, *note) for row, note in notes_in(pool.table, column).items() if pool.keys[row]}
    return [
        Noted(key, item_at(pool, row), text or None, reason or None, "known")
        for key, (row, text, reason) in notes.items()
        if key not in history.notes.on
    ]


def own_labels(history: History, pool: Pool) -> dict[int, Verdicts]:
    """What `labels=` said of single rows. Each keeps that beside a twin that disagrees, until a person answers."""
    known, _ = _standing(history, {})
    twins = {row: (key, says) for row, (key, says) in history.given.items() if len(known.get(key, ())) > 1}
    return {
        row: says
        for row, (key, says) in twins.items()
        if row < len(pool) and pool.key(row) == key and says in known[key]
    }


def _named_columns(pool: Pool, labels: Any) -> list[Hashable]:
    """A list of strings names columns, unless it is as long as the table and does not."""
    names = [] if isinstance(labels, pd.Series | pd.DataFrame) else label_columns(labels)
    is_cells = isinstance(labels, list | tuple) and len(labels) == len(pool)
    if is_cells and not (len(set(names)) == len(names) and has_columns(pool.table, names)):
        return []
    if isinstance(labels, list | tuple) and not any(has_columns(pool.table, [name]) for name in names):
        return []
    return [_answer_column(pool, name) for name in names]


def _by_row(pool: Pool, classes: Classes, labels: Any, named: list[Hashable]) -> Mapping[Any, Verdicts]:
    if named and isinstance(labels, list | tuple) and (len(named) > 1 or classes.named):
        return verdicts_in(classes, pool.table[named])
    if isinstance(labels, pd.DataFrame):
        return verdicts_in(classes, _by_position(labels, pool.table.index))
    if named:
        words = next(iter(labels.values())) if isinstance(labels, Mapping) else None
        labels = answers_in(classes, pool.table[named[0]], words)
    elif isinstance(labels, Mapping | pd.Series) and _are_ids(pool, list(labels.keys())):
        rows = rows_meant(pool, None, list(labels.keys()))
        given = answers_in(classes, pd.Series([label for _, label in labels.items()], dtype=object, name="labels"))
        labels = {rows[place]: label for place, label in given.items()}
    elif isinstance(labels, pd.Series):
        labels = answers_in(classes, _by_position(labels, pool.table.index))
    elif isinstance(labels, list | tuple | np.ndarray | pd.api.extensions.ExtensionArray):
        labels = _in_order(pool, classes, labels)
    if not isinstance(labels, Mapping):
        raise ValueError(
            "labels= takes a column's name, a dict from position to label, or a label for each row; "
            f"got a {type(labels).__name__}."
        )
    return {row: classes.verdicts(label) for row, label in labels.items()}


def _are_ids(pool: Pool, names: list[Any]) -> bool:
    """Whole numbers are positions or values of the index, as they are without ids."""
    return bool(pool.ids) and all(isinstance(name, str) for name in names) and list(pool.table.index) != names


def _in_order(pool: Pool, classes: Classes, labels: Any) -> Mapping[int, Any]:
    if len(labels) != len(pool):
        raise ValueError(
            f"labels= has {len(labels):,} entries, {quoted(list(labels[:7]))}, and the table has "
            f"{len(pool):,} rows. Pass a label for each row, with None where it is not known, or names of columns."
        )
    if isinstance(labels, np.ndarray) and labels.ndim > 1:
        if labels.shape[1:] != (len(classes.names),):
            raise ValueError(f"labels= needs one column for each class; its shape is {labels.shape}.")
        verdicts = verdicts_in(classes, pd.DataFrame(labels, columns=classes.names))
        return {row: classes.answer(says) for row, says in verdicts.items()}
    return answers_in(classes, pd.Series(list(labels), dtype=object, name="labels"))


def _standing(history: History, renamed: Mapping[str, str]) -> tuple[dict[str, list[Verdicts]], set[str]]:
    """By key, the known labels that no person has overruled; and the rows that a person has answered or cleared."""
    known, settled = {}, {renamed.get(key, key) for key in history.labels.paid}
    for old, example in history.examples.items():
        if example.is_only_known:
            known[renamed.get(old, old)] = [vote.says for vote in example.votes]
    return known, settled - known.keys()


def _tally(verdicts: list[Verdicts]) -> Counter[Any]:
    """Count labels by their yeses alone, since an unchanged cell says nothing of a class that was added since."""
    return Counter(frozenset(name for name in says if says[name]) for says in verdicts)


def _emptied(history: History, pool: Pool, column: str, renamed: Mapping[str, str], unsaid: set[str]) -> list[str]:
    """The rows whose cells in this column were filled, and are blank now.

    Where most of those rows are blank or gone, it is another table, whose repeats are only not labelled yet.
    """
    filled: set[str] = set()
    for event in history.live:
        match event.fact:
            case Imported(votes, _, name) if name == column:
                filled.update(vote.item.key or "" for vote in votes)
            case Rematched(rows):
                filled = {(rows[key].key or key) if key in rows else key for key in filled}
    filled = {renamed.get(key, key) for key in filled & history.examples.keys()}
    emptied = sorted(key for key in filled & unsaid if pool.locate(key) is not None)
    return emptied if 2 * len(filled & unsaid) <= len(filled) else []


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


def _by_position(labels: Any, index: pd.Index) -> Any:
    """A Series or a frame is aligned by its index, as everywhere in pandas."""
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
