"""Opening a session: its table, its settings, and what the journal must be told of them."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import pandas as pd

from nbmetaal.core.classes import Classes
from nbmetaal.journal import Journal
from nbmetaal.journal.events import Configured
from nbmetaal.journal.store import BehindError
from nbmetaal.pool import Pool, prepare
from nbmetaal.pool.columns import listed
from nbmetaal.pool.prepare import file_of, load
from nbmetaal.session.known import known_labels
from nbmetaal.session.matching import has_columns, match_table, pool_settings
from nbmetaal.session.settings import Settings, resolve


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
    if options["text"] is None and options["features"] is None and has_columns(table, columns):
        options |= columns
    # The model must not read the column that holds the answers.
    answers = getattr(labels, "name", labels)
    is_column = isinstance(labels, str | pd.Series) and has_columns(table, {"labels": [answers]})
    pool = prepare(table, ignore=[answers] if is_column else [], **options)
    pool.path, pool.reading = path, reading
    return pool


def begin(
    journal: Journal, pool: Pool, passed: dict[str, Any], labels: Any, named_columns: bool, allowed: Collection[str]
) -> Settings:
    """Journal what this opening changes. A table or a target that is not the session's is refused first."""
    journal.replay(pool.locate)
    while True:
        history, stored = journal.history, journal.history.settings
        settings, changes = resolve(stored, passed, history.spent, allowed)
        facts = match_table(history, pool, named_columns, allowed)
        facts += known_labels(history, pool, Classes.single(settings.target), labels, rematched=bool(facts))
        settings.learner.prepare(pool)
        changes |= {name: value for name, value in pool_settings(pool).items() if stored.get(name, ...) != value}
        try:
            journal.append(*([Configured(changes)] if changes else []), *facts)
            return settings
        except BehindError:  # another kernel wrote while the table was read
            journal.catch_up()
