"""Getting the answers out of a damaged session file."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from nbmetaal.journal.history import CHANGES, History
from nbmetaal.journal.records import Event
from nbmetaal.journal.store import FORMAT_VERSION, TABLE, Journal, SessionFileError, decode

LEAST_EVENT_BYTES = 32


def salvage(path: Path) -> list[Event]:
    """Every intact event of the file, in a form that replays. The file is only read."""
    found = _intact_events(path)
    if not found:
        raise SessionFileError(f"Nothing of a session can be read from {path}. Restore a copy of it.")
    events: list[Event] = []
    changes: set[int] = set()
    past_gap = False
    for number in range(1, max(found) + 1):
        past_gap |= number not in found
        event = found.get(number, Event(number, 0.0, "lost", {}))
        if past_gap:
            # Rounds are known by their count, so from here on an answer stands without its round.
            orphan = event.type == "undo" and event.data["event"] not in changes
            if orphan or event.type in ("round", "outcome", "audit") or (event.type == "settings" and 1 not in found):
                event = event._replace(type="lost", data={})
            alone = {name: value for name, value in event.data.items() if name not in ("round", "audit", "slot")}
            event = event._replace(data=alone)
        if event.type in CHANGES:
            changes.add(number)
        events.append(event)
    return events


def recover(path: str | os.PathLike[str], new_path: str | os.PathLike[str]) -> int:
    """Copy all that is intact in a damaged session file to a new one. Returns how many answers that holds."""
    events, target = salvage(Path(path).expanduser()), Path(new_path).expanduser()
    if target.exists():
        raise FileExistsError(f"{target} exists already. Choose a new name for the recovered session.")
    with closing(Journal(target)) as journal:
        journal.append(*((event.type, event.data) for event in events), times=[event.time for event in events])
    return len(History(events).examples)


def _intact_events(path: Path) -> dict[int, Event]:
    most, found = path.stat().st_size // LEAST_EVENT_BYTES, {}
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
        try:
            # This has SQLite read a file that is shorter than its header says.
            db.execute("PRAGMA writable_schema = ON")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION or (TABLE,) not in db.execute("SELECT sql FROM sqlite_master").fetchall():
                return {}
        except (sqlite3.Error, ValueError):
            return {}
        # One at a time, since a scan would stop at the first bad page.
        for number in range(1, most):
            with suppress(sqlite3.Error, ValueError):
                if row := db.execute("SELECT * FROM events WHERE id = ?", (number,)).fetchone():
                    found[number] = decode(row)
    return found
