"""Opening a session: its table, its settings, and what the journal must be told of them."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterator
from typing import Any

from nbmetaal.journal import History, Journal
from nbmetaal.journal.events import Fact, Rematched, stored_settings
from nbmetaal.journal.store import BehindError
from nbmetaal.pool import Pool
from nbmetaal.pool.account import account, doubts
from nbmetaal.pool.reopening import open_pool
from nbmetaal.session.known import known_labels, label_column
from nbmetaal.session.matching import match_table, pool_settings
from nbmetaal.session.settings import Settings, resolve


def open_table(data: Any, journal: Journal, labels: Any, **options: Any) -> Pool:
    pool = open_pool(data, stored_settings(journal.events), label_column(labels), **options)
    pool.root.may_cache |= journal.path is not None
    return pool


def statement(history: History, pool: Pool) -> str:
    """How the table was read, and what is in doubt."""
    return "\n".join([*account(pool), *_doubts(history, pool)])


def _doubts(history: History, pool: Pool) -> Iterator[str]:
    yield from doubts(pool)
    answered = [example for example in history.examples.values() if example.key]
    if gone := sum(example.row is None for example in answered):
        yield (
            f"This table lacks {gone:,} of the {len(answered):,} answered rows: they were changed or removed. "
            "Their answers still train the model, and labels() lists them without a row."
        )


def begin(
    journal: Journal, pool: Pool, passed: dict[str, Any], labels: Any, named_columns: bool, allowed: Collection[str]
) -> Settings:
    """Journal what this opening changes. A table or a target that is not the session's is refused first."""
    journal.replay(pool.locate)
    while True:
        history, stored = journal.history, journal.history.settings
        settings, changed = resolve(history, passed, allowed)
        moved = match_table(history, pool, named_columns, allowed)
        facts: list[Fact] = [Rematched(moved)] if moved else []
        facts += known_labels(history, pool, settings.classes, labels, moved)
        settings.learner.prepare(pool)
        changed.settings |= {
            name: value for name, value in pool_settings(pool).items() if stored.get(name, ...) != value
        }
        try:
            journal.append(*([changed] if changed.settings else []), *facts)
            break
        except BehindError:  # another kernel wrote while the table was read
            journal.catch_up()
    for doubt in _doubts(journal.history, pool):
        warnings.warn(doubt, stacklevel=3)
    return settings
