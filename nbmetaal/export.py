"""`nbmetaal export`: the answers from a session file alone."""

from __future__ import annotations

import sys
from contextlib import closing
from pathlib import Path

from nbmetaal.journal import History, Journal, SessionFileError, salvage
from nbmetaal.pool.writing import table_bytes, write_table
from nbmetaal.session.results import answers_table


def export(session: str, out: str | None = None, force: bool = False) -> None:
    """Write every standing answer to `out`, or as CSV to standard output."""
    path = Path(session).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no session file at {path}.")
    try:
        with closing(Journal(path)) as journal:
            table = answers_table(History(journal.events))
    except SessionFileError as error:
        try:
            table = answers_table(History(salvage(path)))
        except SessionFileError:
            raise error from None  # it says why, such as that the file is from a newer version
        print(f"{path} is damaged. These answers could be read; others may be missing.", file=sys.stderr)
    if out is None:
        sys.stdout.buffer.write(table_bytes(table))
        return
    target = Path(out).expanduser().resolve()
    # The session file does not know where its input is, so any file may be that.
    if target.exists() and not force and not target.samefile(path):
        raise FileExistsError(f"{out} exists. Choose another name, or pass --force to replace it.")
    write_table(table, target, {"session": path})
    print(f"Wrote {len(table):,} answers to {out}.", file=sys.stderr)
