"""Matching a session file to the table that was passed."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from nbmetaal.core.folding import fold
from nbmetaal.core.votes import Item
from nbmetaal.files.paper_fields import TEXT, field_of
from nbmetaal.journal import History
from nbmetaal.pool import MatrixPool, PaperPool, Pool, prepare
from nbmetaal.pool.items import item_at
from nbmetaal.pool.tables import has_columns, names_in
from nbmetaal.session.papers import as_known

FEW_EDITS = 5


def pool_settings(pool: Pool, stored: Mapping[str, Any]) -> dict[str, Any]:
    kind = "text" if isinstance(pool, PaperPool) else type(pool).__name__.removesuffix("Pool").lower()
    if isinstance(pool, MatrixPool):
        kind += f" of {pool.inputs.shape[1]} columns"
    return {
        "input": kind,
        "columns": _columns(pool, stored.get("columns", {})),
        "reading": pool.reading,
        "rows": len(pool),
        "embeddings": pool.embeddings is not None,
    } | ({"id": str(pool.ids.name)} if pool.ids else {})


def _columns(pool: Pool, stored: Mapping[str, Any]) -> Mapping[str, Any]:
    """A paper's title and abstract are the same under any database's names, and while no record has an abstract."""
    columns = {role: [n if isinstance(n, int) else str(n) for n in names] for role, names in pool.columns.items()}
    if not isinstance(pool, PaperPool) or list(columns) != ["text"]:
        return columns
    lacking = [] if has_columns(pool.table, ["abstract"]) else ["abstract"]
    now, before = (
        list(dict.fromkeys([field_of(name) or name for name in names_in(each)] + lacking)) for each in (columns, stored)
    )
    return stored if now == before else {"text": now} if now == TEXT else columns


def match_table(history: History, pool: Pool, named_columns: bool, allowed: Collection[str]) -> dict[str, Item]:
    """Refuse a table that is not this session's. Returns, by their old keys, the rows that now have others."""
    stored, now = history.settings, pool_settings(pool, history.settings)
    if not stored:
        return {}
    if history.examples and stored["input"] != now["input"]:
        raise ValueError(
            f"This session belongs to another table: its input is {stored['input']}, and this is "
            f"{now['input']}. Pass the session's own data, or use a new file."
        )
    if stored["embeddings"] and not now["embeddings"] and "embeddings" not in allowed:
        raise ValueError(
            "This session uses your own embeddings, which a session file holds only of the answered rows. "
            'Pass embeddings= again, or allow_change="embeddings" to go on without them.'
        )
    moved = {}
    if named_columns and fold(str(stored["columns"])) != fold(str(now["columns"])):
        if not {"text", "features", "pictures"} & set(allowed):
            columns = stored["columns"] or now["columns"]
            argument, read = next(iter(columns)), ", ".join(f"{role}={names}" for role, names in columns.items())
            raise ValueError(
                f"This session reads {read}. To read other columns and keep its answers, "
                f'pass allow_change="{argument}".'
            )
        if has_columns(pool.table, names_in(stored["columns"])):
            before = as_known(prepare(pool.table, **stored["columns"]), history.live)
            rows = {key: before.locate(key) for key in [*history.labels.paid, *history.set_aside, *history.notes.on]}
            rows |= {slot.key: before.locate(slot.key) for audit in history.audits for slot in audit.slots if slot.key}
            moved = {key: item_at(pool, row) for key, row in rows.items() if row is not None}
            _refuse_losses(history, pool, moved)
    edited = _edited(history, pool, moved, allowed)
    moved = (moved or _saved_again(history, pool, edited)) | edited
    answered = [example for example in history.examples.values() if example.key]
    found = sum(example.key in moved or example.row is not None for example in answered)
    if 2 * found < len(answered) and "table" not in allowed:
        raise ValueError(
            f"This session seems to belong to another table: this one holds {found:,} of its {len(answered):,} "
            'answered rows. Pass its own data, use a new file, or pass allow_change="table" if this is meant.'
        )
    return _completed(history, pool) | moved


def _edited(history: History, pool: Pool, moved: Mapping[str, Item], allowed: Collection[str]) -> dict[str, Item]:
    """The rows that are gone by their content, and there by their id. None is taken that has an answer of its own."""
    if not pool.ids:
        return {}
    answered = [each for each in history.examples.values() if each.row_id is not None]
    edited, taken = {}, {*history.labels.paid, *(item.key for item in moved.values())}
    for each in answered:
        row = pool.ids.find(each.row_id) if each.row is None and each.key not in moved else None
        is_free = row is not None and pool.askable[pool.first[row]] and pool.key(row) not in taken
        if row is not None and is_free and pool.may_be_edited(each.values, row):
            edited[each.key or ""] = item_at(pool, row)
            taken.add(pool.key(row))
    kept = sum(each.row is not None for each in answered)
    are_compared = pool.pictures is not None  # so their ids are not all that speaks for them
    if are_compared or len(edited) <= kept or {"text", "features", "pictures"} & set(allowed):
        return edited
    if "table" in allowed:  # as when every month's file counts from 1
        return {}
    if len(edited) < FEW_EDITS:
        return edited
    raise ValueError(
        f"Of the answered rows that this table has by their id, most are now different ({len(edited):,}). If they "
        f'were edited, pass allow_change="{next(iter(pool.columns), "features")}" to keep their answers. If this is '
        'another table that uses the same ids, pass allow_change="table".'
    )


def _completed(history: History, pool: Pool) -> dict[str, Item]:
    """The answered rows whose id or vector is not the one that the session has of them."""
    if not pool.ids and pool.embeddings is None:
        return {}
    completed = {}
    for key, each in history.examples.items():
        if each.row is not None:
            item, own = item_at(pool, each.row), pool.ids.find(each.row_id) if pool.ids else None
            has_id = not pool.ids or item.id is None or (own is not None and pool.key(own) == key)
            if not has_id or item.vector not in (None, each.vector):
                completed[key] = item
    return completed


def _saved_again(history: History, pool: Pool, edited: Mapping[str, Item]) -> dict[str, Item]:
    """The rows that seem gone, but were only changed by saving. None is taken that has an answer of its own."""
    examples = [*history.examples.values(), *history.labels.withdrawn.values()]
    if pool.ids and pool.texts is None:  # a row of the same numbers under another id is another row
        examples = [each for each in examples if each.row_id is None]
    gone = {each.key: each.values or each.text for each in examples if each.key and each.row is None and each.text}
    if not (gone := {key: stored for key, stored in gone.items() if key not in edited}):
        return {}
    moved, taken = {}, {*history.labels.paid, *(item.key for item in edited.values())}
    for key, row in zip(gone, pool.recognise(list(gone.values())), strict=True):
        if row is not None and pool.askable[pool.first[row]] and pool.key(row) not in taken:
            moved[key] = item_at(pool, row)
            taken.add(pool.key(row))
    return moved


def _refuse_losses(history: History, pool: Pool, moved: dict[str, Item]) -> None:
    """Under other columns, an answered row may be blank, or the same as another."""
    rows: dict[str | None, int | None] = {}
    for item in (moved[key] for key in history.examples if key in moved):
        row, twin = item.row, rows.setdefault(item.key, item.row)
        if twin != row or not pool.askable[pool.first[row]]:
            problem = f"the same as the answered row {twin}" if twin != row else "blank"
            raise ValueError(
                f"With these columns, the answered row {row} would be {problem}, and its answer would be lost. "
                f"Choose other columns, or first clear it with amend({row}, None)."
            )
