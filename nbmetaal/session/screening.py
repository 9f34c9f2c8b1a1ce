"""What a session's tables say of duplicates, notes and reasons."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.arrays import Ints
from nbmetaal.files.writing import added_columns
from nbmetaal.journal import History
from nbmetaal.journal.events import Imported
from nbmetaal.learners.reliability import consensus
from nbmetaal.pool import PaperPool, Pool
from nbmetaal.pool.base import BLANK
from nbmetaal.pool.cells import answers_in

CITED = ["title", "authors", "year", "journal", "volume", "start_page", "doi"]


def duplicates_table(pool: Pool) -> pd.DataFrame:
    """A line for each record of a group. The groups that are read as one come first, each led by the one that is."""
    papers = pool if isinstance(pool, PaperPool) and pool is pool.root else None
    repeated = np.flatnonzero(pool.copies[pool.first] > 1).tolist()
    repeated.sort(key=lambda row: (pool.first[row], not pool.askable[row]))
    lines = [(pool.first[row], row, True, papers.groups.why[row] if papers else "the same content") for row in repeated]
    for number, (*pair, verdict) in enumerate(papers.groups.near if papers else (), len(pool)):
        if BLANK not in pool.keys[pair]:
            lines += [(number, row, False, verdict.why) for row in sorted(pair)]
    table = pd.DataFrame(lines, columns=["group", "row", "joined", "why"]).astype({"row": int, "joined": bool})
    rows = table["row"].tolist()
    table["group"] = pd.factorize(table["group"])[0]
    if papers:
        table[CITED] = pd.DataFrame(
            [[getattr(papers.record(row), name) for name in CITED] for row in rows], columns=CITED
        )
    else:
        table["text"] = [pool.text(row) for row in rows]
    return table.assign(file=_file_names(pool)[rows]) if pool.sources else table


def _file_names(pool: Pool) -> Any:
    """For each row, the name of the file that it came from."""
    names = np.array([source.path.name for source in pool.sources], dtype=object)
    return names.repeat([source.rows for source in pool.sources])


def note_columns(history: History, names: list[str]) -> dict[str, list[str | None]]:
    """The columns `reason` and `note` for these items, once somebody has written either."""
    if not (notes := history.notes):
        return {}
    labelled = consensus(history)
    reasons = [notes.reason(name, labelled.get(name)) or None for name in names]
    return {"reason": reasons, "note": [notes.text(name) or None for name in names]}


def places_among(pool: Pool, rows: Sequence[int | None]) -> Ints:
    """For each row of the table, where it or the row that it repeats stands among `rows`, or else -1."""
    places = np.full(len(pool), -1)
    places[np.array(rows, dtype=int)] = np.arange(len(rows))
    return places[pool.first]


def row_columns(history: History, pool: Pool) -> dict[str, Any]:
    """What stands beside a row's label in `table()`."""
    noted = {name: row for name in history.notes.on if (row := pool.locate(name)) is not None}
    places = places_among(pool, list(noted.values()))
    columns: dict[str, Any] = {
        name: np.array([*cells, None], dtype=object)[places]
        for name, cells in note_columns(history, list(noted)).items()
    }
    if isinstance(pool, PaperPool) and (pool.repeats or history.pairings):
        columns["duplicate_of"] = pd.Series(pool.first, dtype="Int64").mask(pool.askable | (pool.keys == BLANK)).array
    return columns


def counted_once(table: pd.DataFrame, history: History, pool: Pool) -> pd.DataFrame:
    """A review's table for a file, in which people count the labels: a duplicate has none, and nor has a conflict.

    An earlier export's columns are left out if the session has its labels, since today's say the same or better.
    """
    if not isinstance(pool, PaperPool):
        return table
    own = {str(name).replace("nbmetaal_", ""): name for name in table.columns[pool.table.shape[1] :]}
    is_repeat = ~pool.askable
    is_disputed = table[own["label_status"]].eq("conflict").to_numpy() if "label_status" in own else False
    blanked = {own[name]: table[own[name]].mask(is_repeat) for name in own.keys() & {"assistant_label", "note"}}
    for name in own.keys() & {"label", "reason", "decision"}:
        blanked[own[name]] = table[own[name]].mask(is_repeat | is_disputed)
    table = table.assign(**blanked)
    taken = {event.fact.column for event in history.live if isinstance(event.fact, Imported)}
    earlier = added_columns(pool.table)
    is_first = "label" in earlier and not any(str(name).startswith("nbmetaal_") for name in earlier)
    if is_first and ("label" in taken or _has_answered(history, pool, pool.table["label"])):
        return table.drop(columns=earlier).rename(columns={f"nbmetaal_{name}": name for name in earlier})
    return table


def _has_answered(history: History, pool: Pool, labels: pd.Series) -> bool:
    """Whether every row with one of these labels has been answered in the session."""
    with suppress(ValueError):
        return all(pool.key(row) in history.labels.paid for row in answers_in(history.classes, labels))
    return False
