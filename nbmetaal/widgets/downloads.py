"""The files that the panel offers."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nbmetaal.files.writing import table_bytes, with_added
from nbmetaal.goals.find_all import FindAll
from nbmetaal.pool import PaperPool
from nbmetaal.pool.cells import cell_of
from nbmetaal.report.wording import Json, shortened
from nbmetaal.session import Session
from nbmetaal.session.results import exported_answers, voice_columns
from nbmetaal.session.screening import note_columns


class Download(NamedTuple):
    name: str
    ending: str  # of the file's name, after the session's own
    holds: str
    content: Callable[[Session], bytes]


def labelled_rows(session: Session) -> pd.DataFrame:
    """The user's own rows that have a label, then the texts that have a label and no row."""
    pool = session.pool
    with session.lock:
        examples = exported_answers(session.history, lambda: session.models().predictions(pool))
        voices = voice_columns(session.history, examples)
        name_of = {each.id: name for name, each in session.history.examples.items()}
        notes = note_columns(session.history, [each.key or name_of[each.id] for each in examples])
    classes = session.settings.classes
    cells: list[Any] = [classes.answer(example.says) for example in examples]
    cells = cells if classes.exclusive else [cell_of(cell) for cell in cells]
    is_review = isinstance(pool, PaperPool) and isinstance(session.settings.goal, FindAll)
    if is_review and voices:  # a conflict is no decision
        cells = [
            None if status == "conflict" else cell for cell, status in zip(cells, voices["label_status"], strict=True)
        ]
    places = {example.row: place for place, example in enumerate(examples)}
    rows = np.flatnonzero(np.isin(pool.first, [row for row in places if row is not None]))
    rows = rows[pool.askable[rows]] if is_review else rows  # a paper counts once
    others = [example for example in examples if example.row is None]
    table = pool.table.iloc[rows].astype(object)
    if (not isinstance(pool.table.index, pd.RangeIndex) and any(table.index.names)) or (pool.ids and pool.ids.is_index):
        table = table.reset_index(allow_duplicates=True)
    names = list(table.columns)
    text_column = names.index(pool.columns["text"][0]) if "text" in pool.columns else None
    lines = table.to_numpy().tolist()
    lines += [[example.text if at == text_column else None for at in range(len(names))] for example in others]
    order = [places[first] for first in pool.first[rows].tolist()]
    order += [place for place, example in enumerate(examples) if example.row is None]
    added: dict[str, list[Any]] = {
        name: [each[at] for at in order] for name, each in ({"label": cells} | voices | notes).items()
    }
    added["origin"] = ["data"] * len(rows) + ["written" if e.written else "no longer in the data" for e in others]
    if others and text_column is None:
        added["text"] = [None] * len(rows) + [example.text for example in others]
    return with_added(pd.DataFrame(lines, columns=names, dtype=object), added)


def _written_by(write: Callable[[Session, Path], None], suffix: str) -> Callable[[Session], bytes]:
    def content(session: Session) -> bytes:
        with TemporaryDirectory() as folder:
            write(session, file := Path(folder, f"download{suffix}"))
            return file.read_bytes()

    return content


DOWNLOADS = {
    "labels": Download(
        "Download labels",
        "-labels.csv",
        "The rows that you answered, with your own columns. Written examples follow, with the origin “written”.",
        lambda session: table_bytes(labelled_rows(session)),
    ),
    "table": Download(
        "Download table",
        "-table.csv",
        "Every row of your data, with your label, the model's prediction and the decision. It has no written example.",
        _written_by(Session.export, ".csv"),
    ),
    "references": Download(
        "Download RIS",
        "-screened.ris",
        "Every record with its fields and your decision, for a reference manager.",
        _written_by(Session.export, ".ris"),
    ),
    "model": Download(
        "Download model",
        ".model",
        "A small file that classifies new rows, in Python or from a terminal.",
        _written_by(Session.save_model, ".model"),
    ),
    "report": Download(
        "Download report",
        "-report.html",
        "One page for a colleague: what was sought, the effort, and how good the result is. It quotes no row.",
        _written_by(Session.report, ".html"),
    ),
    "session": Download(
        "Download session file",
        ".nbmetaal",
        "To go on elsewhere, or if this disk does not last, as on Binder. Put it beside the notebook and run the cell.",
        Session.to_bytes,
    ),
}


def offers(session: Session) -> Json:
    """The session file keeps its name, so that the same cell opens it after an upload."""
    path = session.path or Path("session.nbmetaal")
    files = {what: path.stem + download.ending for what, download in DOWNLOADS.items()} | {"session": path.name}
    return {
        what: {"name": download.name, "file": shortened(files[what]), "holds": download.holds}
        for what, download in DOWNLOADS.items()
        if what != "references" or isinstance(session.pool, PaperPool)
    }


def download(session: Session, what: str) -> bytes:
    return DOWNLOADS[what].content(session)
