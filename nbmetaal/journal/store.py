"""The session file: one append-only SQLite table of JSON events."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nbmetaal.journal.records import Entry, Event

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"nbML")
TABLE = "CREATE TABLE events (id INTEGER PRIMARY KEY, time REAL NOT NULL, type TEXT NOT NULL, data TEXT NOT NULL)"

_CAUSES = {
    "SQLITE_CONSTRAINT_PRIMARYKEY": "was changed by another kernel or program, so this session is behind. "
    "Nothing was overwritten. Open the session again to go on from its latest answer",
    "SQLITE_NOTADB": "is not an nbmetaal session. Choose another name for the session file",
    "SQLITE_READONLY_DBMOVED": "was moved or deleted while it was open. Open the session again from where it is now",
    "SQLITE_CORRUPT": "is damaged. Restore a copy of it",
    "SQLITE_FULL": "cannot grow because the disk is full. Earlier answers are safe. Free some space and try again",
    "SQLITE_READONLY": "or its folder is read-only. Copy it to a folder that you can write to",
    "SQLITE_CANTOPEN": "cannot be opened. Check that its folder exists and that you can write there",
    "SQLITE_BUSY": "is locked by another program. Close that one and try again",
    "SQLITE_IOERR": "could not be read or written. Earlier answers are safe. Check the disk and its free space",
}


class SessionFileError(OSError, ValueError):
    """The session file cannot be used as it is."""


class Journal:
    """Reads and appends events. With no path they are kept in memory."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._is_new = path is not None and not path.exists()
        with self._explained():
            # Callers hold the session's lock, so any thread may use the connection.
            self._db = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False)
        try:
            self.events = self.read()
        except BaseException:
            self._db.close()
            raise

    def read(self) -> list[Event]:
        with self._explained():
            self._db.execute("PRAGMA trusted_schema = OFF")
            schema = [sql for (sql,) in self._db.execute("SELECT sql FROM sqlite_master")]
            (application,) = self._db.execute("PRAGMA application_id").fetchone()
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if not schema and not application:
                return []
            if application == APPLICATION_ID and version > FORMAT_VERSION:
                raise SessionFileError(
                    f"{self.path} was written by a newer nbmetaal (format {version}). Upgrade to open it."
                )
            if application != APPLICATION_ID or schema != [TABLE]:
                raise SessionFileError(f"{self.path} {_CAUSES['SQLITE_NOTADB']}.")
            rows = self._db.execute("SELECT id, time, type, data FROM events ORDER BY id").fetchall()
        return [Event(number, when, kind, json.loads(data)) for number, when, kind, data in rows]

    def append(self, *entries: Entry) -> list[Event]:
        """Store all of these or none. They are on disk when this returns."""
        # Naming the next id makes the insert fail if someone else has written since we read.
        rows = [
            (len(self.events) + place, time.time(), kind, _ENCODER.encode(data))
            for place, (kind, data) in enumerate(entries, 1)
        ]
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if not self.events:
                self._db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                self._db.execute(TABLE.replace("TABLE", "TABLE IF NOT EXISTS"))
            self._db.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)
        # Decoded again, so that a live session works from exactly what a reopened one would.
        events = [Event(number, when, kind, json.loads(data)) for number, when, kind, data in rows]
        self.events.extend(events)
        return events

    def to_bytes(self) -> bytes:
        """A complete copy of the session file."""
        with self._explained():
            return self._db.serialize()

    def close(self) -> None:
        self._db.close()
        # A session that was refused before its first event leaves nothing behind.
        if self.path and self._is_new and self.path.exists() and not self.path.stat().st_size:
            self.path.unlink()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorname", "")
            cause = next((text for name, text in _CAUSES.items() if code.startswith(name)), f"failed: {error}")
            raise SessionFileError(f"{self.path or 'The session'} {cause}.") from error


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=lambda array: array.tolist())
