"""The session file: one append-only SQLite table of JSON events."""

from __future__ import annotations

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbmetaal.journal.records import Entry, Event

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"nbML")
TABLE = "CREATE TABLE events (id INTEGER PRIMARY KEY, time REAL, type TEXT, data TEXT, crc INTEGER)"

DAMAGED = "is damaged, and was left as it is. nm.recover(path, new_path) copies all that is intact into a new session"
_NOT_A_SESSION = "is not an nbmetaal session, and was left as it is. Choose another name for the session file"
_CHANGED = (
    "was changed by another kernel or program, so this session is behind. "
    "Nothing was overwritten. Open the session again to go on from its latest answer"
)
_CAUSES = {
    "SQLITE_NOTADB": _NOT_A_SESSION,
    "SQLITE_CORRUPT": DAMAGED,
    "SQLITE_FULL": "cannot grow because the disk is full. Earlier answers are safe. Free some space and try again",
    "SQLITE_READONLY_DBMOVED": "was moved or deleted while it was open. Open the session again from where it is now",
    "SQLITE_READONLY": "or its folder is read-only. Copy it to a folder that you can write to",
    "SQLITE_CANTOPEN": "cannot be opened. Check that its folder exists and is not read-only",
    "SQLITE_BUSY": "is locked by another program. Close that one and try again",
    "SQLITE_IOERR": "could not be read or written; the disk may be full. Earlier answers are safe. Try again",
}


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise ValueError(f"A session file holds numbers, strings, lists and dicts, and cannot store {value!r}.")
    return value.tolist()


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=_plain)


class SessionFileError(OSError, ValueError):
    """The session file cannot be used as it is."""


def checksum(kind: str, data: str) -> int:
    """SQLite does not notice a changed byte inside a value, which could turn one answer into another."""
    return zlib.crc32(f"{kind} {data}".encode())


def decode(row: Sequence[Any]) -> Event:
    number, when, kind, data, crc = row
    if crc != checksum(kind, data) or not isinstance(content := json.loads(data), dict):
        raise ValueError(f"Event {number} does not match its checksum.")
    return Event(number, when, kind, content)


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
            self._db.execute("PRAGMA synchronous = EXTRA")
            schema = [sql for (sql,) in self._db.execute("SELECT sql FROM sqlite_master")]
            (application,) = self._db.execute("PRAGMA application_id").fetchone()
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if not schema and not (self.path and self.path.stat().st_size):
                return []
            if application != APPLICATION_ID:
                raise SessionFileError(f"{self.path} {_NOT_A_SESSION}.")
            if version > FORMAT_VERSION:
                raise SessionFileError(
                    f"{self.path} was written by a newer nbmetaal (format version {version}). Upgrade to open it."
                )
            try:
                # A view or a trigger in a stranger's file would be code.
                rows = self._db.execute("SELECT * FROM events ORDER BY id") if schema == [TABLE] else ()
                events = [decode(row) for row in rows]
            except ValueError:
                events = []
        if not events or [event.id for event in events] != list(range(1, len(events) + 1)):
            raise SessionFileError(f"{self.path} {DAMAGED}.")
        return events

    def append(self, *entries: Entry, times: Sequence[float] | None = None) -> list[Event]:
        """Store all of these or none. They are on disk when this returns."""
        rows = []
        for place, (kind, content) in enumerate(entries):
            data, when = _ENCODER.encode(content), times[place] if times else time.time()
            rows.append((len(self.events) + place + 1, when, kind, data, checksum(kind, data)))
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if not self.events:
                self._db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                self._db.execute(TABLE.replace("TABLE", "TABLE IF NOT EXISTS"))
            if self._db.execute("SELECT coalesce(max(id), 0) FROM events").fetchone() != (len(self.events),):
                raise SessionFileError(f"{self.path} {_CHANGED}.")
            self._db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows)
        # Decoded again, so that a live session works from exactly what a reopened one would.
        events = [decode(row) for row in rows]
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
        except (sqlite3.Error, UnicodeDecodeError) as error:
            # An error without a code is Python's own, on text that damage has left undecodable.
            code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
            cause = next((text for name, text in _CAUSES.items() if code.startswith(name)), f"failed: {error}")
            raise SessionFileError(f"{self.path or 'The session'} {cause}.") from error
