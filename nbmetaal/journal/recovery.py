"""Getting the answers out of a damaged session file."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from nbmetaal.journal import codec, upgrade
from nbmetaal.journal.events import Configured, Event
from nbmetaal.journal.history import History
from nbmetaal.journal.store import SessionFile, SessionFileError

LEAST_EVENT_BYTES = 32


def salvage(path: Path) -> list[Event]:
    """Every intact event of the file, in a form that replays. The file is only read."""
    version, found = _intact_rows(path.read_bytes())
    events = sorted(upgrade.upgraded(version, list(found.values())))
    if 1 not in found:  # later settings are only changes to those of the first event
        events = [event for event in events if not isinstance(event.fact, Configured)]
    if not events:
        raise SessionFileError(f"Nothing of a session can be read from {path}. Restore a copy of it.")
    return events


def recover(path: str | os.PathLike[str], new_path: str | os.PathLike[str]) -> int:
    """Copy all that is intact in a damaged session file to a new one. Returns how many answers that holds.

    Examples
    --------
    >>> nm.Session(["a", "b"], "old.nbmetaal").amend(0, True)
    True
    >>> nm.recover("old.nbmetaal", "new.nbmetaal")
    1
    """
    events, target = salvage(Path(path).expanduser()), Path(new_path).expanduser()
    if target.exists():
        raise FileExistsError(f"{target} exists already. Choose a new name for the recovered session.")
    SessionFile(target).append([codec.encode(event) for event in events], None)
    return len(History(events).examples)


def _intact_rows(content: bytes) -> tuple[int, dict[int, Any]]:
    """The format, and the events that can be decoded by their position."""
    found: dict[int, Any] = {}
    # From a copy in memory: SQLite opens a file read-only by its URI alone, and refuses that of a Windows share.
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.deserialize(content or b"\0")
            db.execute("PRAGMA writable_schema = ON")  # this has SQLite read a file that is shorter than it says
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if (upgrade.TABLES[version],) not in db.execute("SELECT sql FROM sqlite_master").fetchall():
                return 0, found
        except (sqlite3.Error, ValueError, KeyError):
            return 0, found
        # One at a time, since a scan would stop at the first bad page.
        for number in range(1, len(content) // LEAST_EVENT_BYTES):
            try:
                with suppress(sqlite3.Error, ValueError):
                    if row := db.execute("SELECT * FROM events WHERE id = ?", (number,)).fetchone():
                        found[number] = upgrade.decode(version, row)
            except codec.UnknownEventError:  # a newer version's file is not damaged, and would lose by this
                return 0, {}
    return version, found
