"""Matching a session file, and labels that are already known, to the table that was passed."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping
from numbers import Integral
from typing import Any

import pandas as pd

from nbmetaal.core.tasks import as_label
from nbmetaal.folding import fold
from nbmetaal.journal import History
from nbmetaal.journal.records import CLASS_NAMES, Entry
from nbmetaal.pool import MatrixPool, Pool, prepare
from nbmetaal.pool.columns import find_columns, labels_in, listed
from nbmetaal.pool.prepare import file_of, load


def row_facts(pool: Pool, row: int) -> dict[str, Any]:
    """What the journal keeps of a row: enough to find it again, to show it, and to train without it."""
    facts = {"kind": "label", "key": pool.key(row), "row": row, "text": pool.text(row)}
    values = pool.values(row)
    return facts if values is None else facts | {"values": values}


def checked_row(pool: Pool, row: object) -> int:
    if isinstance(row, bool) or not isinstance(row, Integral) or not 0 <= int(row) < len(pool):
        raise ValueError(f"A row is a position from 0 to {len(pool) - 1:,} in the data as passed; got {row!r}.")
    return int(row)


def open_pool(data: Any, stored: dict[str, Any], labels: Any, **options: Any) -> Pool:
    """Prepare the data, reading the stored columns unless others are named."""
    if isinstance(data, Pool):
        if any(value is not None for value in options.values()):
            raise ValueError(f"This data is already prepared. Pass {', '.join(options)} to nm.prepare instead.")
        return data
    columns = stored.get("columns", {})
    names = listed(options["text"]) + listed(options["features"]) or listed(
        columns.get("text", columns.get("features"))
    )
    given = {name: options.pop(name) for name in ("encoding", "sheet")}
    path, earlier = file_of(data), stored.get("reading", {})
    reading: dict[str, Any] = {
        name: value for name, value in (given | {"file": path and path.name}).items() if value is not None
    }
    if reading.get("file") == earlier.get("file"):
        reading = earlier | reading
    table = load(data, reading.get("encoding"), reading.get("sheet"), names)
    if options["text"] is None and options["features"] is None and _has_columns(table, columns):
        options |= columns
    # The model must not read the column that holds the answers.
    answers = getattr(labels, "name", labels)
    is_column = isinstance(labels, str | pd.Series) and _has_columns(table, {"labels": [answers]})
    pool = prepare(table, ignore=[answers] if is_column else [], **options)
    pool.path, pool.reading = path, reading
    return pool


def _has_columns(table: Any, columns: dict[str, list[Hashable]]) -> bool:
    present = {fold(str(name)) for name in getattr(table, "columns", ())}
    return all(fold(str(name)) in present for names in columns.values() for name in names)


def pool_settings(pool: Pool) -> dict[str, Any]:
    kind = type(pool).__name__.removesuffix("Pool").lower()
    if isinstance(pool, MatrixPool):
        kind += f" of {pool.inputs.shape[1]} columns"
    return {
        "input": kind,
        "columns": {
            role: [name if isinstance(name, int) else str(name) for name in names]
            for role, names in pool.columns.items()
        },
        "reading": pool.reading,
        "rows": len(pool),
        "embeddings": pool.embeddings is not None,
    }


def match_table(history: History, pool: Pool, named_columns: bool, allowed: Collection[str]) -> list[Entry]:
    """Refuse a table that is not this session's. Returns what must be journalled for a change of columns."""
    stored, now = history.settings, pool_settings(pool)
    if not stored:
        return []
    if history.examples and stored["input"] != now["input"]:
        raise ValueError(
            f"This session belongs to another table: its input is {stored['input']}, and this is "
            f"{now['input']}. Pass the session's own data, or use a new file."
        )
    if stored["embeddings"] and not now["embeddings"] and "embeddings" not in allowed:
        raise ValueError(
            "This session uses your own embeddings, which a session file does not store. "
            'Pass embeddings= again, or allow_change="embeddings" to go on without them.'
        )
    moved = {}
    if named_columns and fold(str(stored["columns"])) != fold(str(now["columns"])):
        if not {"text", "features"} & set(allowed):
            ((argument, names),) = (stored["columns"] or now["columns"]).items()
            raise ValueError(
                f"This session reads {argument}={names}. To read other columns and keep its answers, "
                f'pass allow_change="{argument}".'
            )
        if _has_columns(pool.table, stored["columns"]):
            before = prepare(pool.table, **stored["columns"])
            rows = {key: before.locate(key) for key in [*history.paid, *history.set_aside]}
            rows |= {slot.key: before.locate(slot.key) for audit in history.audits for slot in audit.slots if slot.key}
            moved = {key: row_facts(pool, row) for key, row in rows.items() if row is not None}
            _refuse_losses(history, pool, moved)
    answered = [example for example in history.examples.values() if example.key]
    found = sum(example.key in moved or example.row is not None for example in answered)
    if 2 * found < len(answered) and "table" not in allowed:
        raise ValueError(
            f"This session seems to belong to another table: this one holds {found:,} of its {len(answered):,} "
            'answered rows. Pass its own data, use a new file, or pass allow_change="table" if this is meant.'
        )
    return [("rematch", {"rows": moved})] if moved else []


def _refuse_losses(history: History, pool: Pool, moved: dict[str, dict[str, Any]]) -> None:
    """Under other columns, an answered row may be blank, or the same as another."""
    rows: dict[str, int] = {}
    for facts in (moved[key] for key in history.examples if isinstance(key, str) and key in moved):
        row, twin = facts["row"], rows.setdefault(facts["key"], facts["row"])
        if twin != row or not pool.askable[pool.first[row]]:
            problem = f"the same as the answered row {twin}" if twin != row else "blank"
            raise ValueError(
                f"With these columns, the answered row {row} would be {problem}, and its answer would be lost. "
                f"Choose other columns, or first clear it with amend({row}, None)."
            )


def known_labels(history: History, pool: Pool, labels: Any, rematched: bool) -> list[Entry]:
    """The event for `labels=`: a mapping from position to label, or the name of a column."""
    if labels is None:
        return []
    by_column = isinstance(labels, str)
    if by_column:
        labels = labels_in(pool.table[_answer_column(pool, labels)])
    elif isinstance(labels, pd.Series):
        labels = _by_position(labels, pool.table.index)
    elif not isinstance(labels, Mapping):
        raise ValueError(f"labels= takes a dict from position to True or False, or a column's name; got {labels!r}.")
    by_row = {checked_row(pool, row): as_label(label) for row, label in labels.items()}
    given = {row: (pool.key(row), label) for row, label in by_row.items() if pool.askable[pool.first[row]]}
    if not (by_column or rematched):
        _refuse_moved(history.given, given)
    first_rows: dict[str, int] = {}
    for row, (key, label) in given.items():
        if given[first_rows.setdefault(key, row)][1] != label and key not in history.paid:
            raise ValueError(
                f"Rows {first_rows[key]} and {row} are the same to the model, but labels= calls one positive "
                "and the other negative. Correct or leave out one of them."
            )
    answers = [
        row_facts(pool, row) | {"class": CLASS_NAMES[by_row[row]], "source": "known", "cost": 0.0}
        for key, row in first_rows.items()
        if key not in history.paid
    ]
    unseen = [] if by_column else [row for row in given if history.given.get(row) != given[row]]
    positions = [[row, given[row][0], CLASS_NAMES[given[row][1]]] for row in unseen]
    return [("known", {"answers": answers, "given": positions})] if answers or positions else []


def _answer_column(pool: Pool, wanted: str) -> Hashable:
    (name,) = find_columns(pool.table, wanted)
    for argument, read in pool.columns.items():
        if name in read:
            raise ValueError(
                f"The model reads the column {name!r}, so it would only copy the answers from there. Pass "
                f"{argument}={[other for other in read if other != name]}, and for a session that exists already, "
                f'allow_change="{argument}".'
            )
    return name


def _by_position(labels: pd.Series, index: pd.Index) -> dict[int, bool]:
    """A Series is aligned by its index, as everywhere in pandas."""
    if labels.index.equals(index):
        return labels_in(labels)
    if not (index.is_unique and labels.index.is_unique and labels.index.isin(index).all()):
        raise ValueError("The index of labels= does not match the table's. Pass a dict from position to label.")
    return labels_in(labels.astype(object).reindex(index))


def _refuse_moved(before: dict[int, tuple[str, bool]], now: dict[int, tuple[str, bool]]) -> None:
    """The same positions on a sorted table would put each label on a stranger."""
    earlier = set(before.values())
    if earlier <= set(now.values()):
        return
    for row, entry in now.items():
        if row in before and before[row][0] != entry[0] and entry not in earlier:
            raise ValueError(
                f"labels= names position {row}, which now holds another row than when it was first passed. "
                "The session already has those labels: leave labels= out, or give the rows' new positions."
            )
