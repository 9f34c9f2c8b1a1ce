"""`nbmetaal export`: the answers from a session file alone."""

from __future__ import annotations

import sys
from pathlib import Path

from nbmetaal.files.writing import protect, table_bytes, write_table
from nbmetaal.journal import History, SessionFileError, read_history, salvage
from nbmetaal.session.results import answers_table, as_cells


def export(session: str, out: str | None = None, force: bool = False) -> None:
    """Write every standing answer to `out`, or as CSV to standard output."""
    path = Path(session).expanduser()
    try:
        history = read_history(path)
    except SessionFileError as error:
        try:
            history = History(salvage(path))
        except SessionFileError:
            raise error from None  # it says why, such as that the file is from a newer version
        print(f"{path} is damaged. These answers could be read; others may be missing.", file=sys.stderr)
    table = as_cells(answers_table(history, history.labels.advice.values()), history.classes)
    if out is None:
        sys.stdout.buffer.write(table_bytes(table))
        return
    target = Path(out).expanduser().resolve()
    # The session file knows its input's name at most, so any file may be that.
    if target.exists() and target.name == history.settings.get("reading", {}).get("file"):
        raise ValueError(f"{out} has the name of the input file, and an export never replaces that. Choose another.")
    if target.exists() and not force and not target.samefile(path):
        raise FileExistsError(f"{out} exists. Choose another name, or pass --force to replace it.")
    protect(target, {path: "session"})
    write_table(table, target)
    print(f"Wrote {len(table):,} answers to {out}.", file=sys.stderr)
