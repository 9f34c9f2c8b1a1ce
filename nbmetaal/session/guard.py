"""Taking turns: with other threads by a lock, and with other kernels by catching up."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar
from weakref import WeakMethod, WeakValueDictionary

from nbmetaal.journal import Journal, SessionFileError
from nbmetaal.journal.events import Voted
from nbmetaal.journal.store import BehindError

T = TypeVar("T")
_OPEN: WeakValueDictionary[Path, Guard] = WeakValueDictionary()
_STILL_HELD = (
    "The open session still holds every answer. Once the file can be written, or that one is moved away, "
    "they are saved with the next answer; session.to_bytes() gives a copy now."
)


class SessionClosedError(ValueError):
    """The session was closed, or a newer one has taken over its file."""


def open_journal(path: Path | None) -> Journal:
    """The file's events, with any that it has lost and an open session of this kernel still holds."""
    earlier = _OPEN.get(path) if path else None
    if earlier is None or earlier.closed:
        return Journal(path)
    try:
        with earlier.lock:
            journal = Journal(path, earlier.journal.events)
    except SessionFileError as error:
        raise SessionFileError(f"{error} {_STILL_HELD} To let them go, close() that session.") from error
    if lost := sum(isinstance(event.fact, Voted) for event in journal.unsaved):
        warnings.warn(
            f"{path} had lost {lost:,} answer{'s' * (lost != 1)} that this kernel still holds, and the session goes "
            "on with them. To start afresh, choose a new file, or close() the session before you delete its file.",
            stacklevel=4,
        )
    return journal


class Guard:
    """Every reading and every change of a session goes through this, and so works from all that the file has."""

    def __init__(self, journal: Journal, follow: Callable[[], None]) -> None:
        """`follow` is a method that is called after the journal has grown, before the watchers are."""
        self.journal = journal
        self.lock = threading.RLock()
        self.closed: str | None = None  # why it takes no more answers
        self.watchers: list[Callable[[], None]] = []
        self._follow = WeakMethod(follow)  # weak, so that a session's memory is freed as soon as it is dropped
        self._seen = len(journal.events)
        if journal.path:
            if earlier := _OPEN.get(journal.path):
                earlier.close("This session was opened again, and the newer one has taken over. Use that one.")
            _OPEN[journal.path] = self

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Holds the lock, after catching up."""
        with self.lock:
            if not self.closed:
                self.journal.catch_up()
                self._announce()
            yield

    def change(self, work: Callable[[], T]) -> T:
        """Do the work on the latest history, and again if another kernel wrote meanwhile."""
        attempts = self.journal.attempts()
        while True:
            with self.lock, next(attempts), self.reading():
                if self.closed:
                    raise SessionClosedError(self.closed)
                try:
                    return work()
                except BehindError:
                    continue
                except SessionFileError as error:
                    raise SessionFileError(f"{error} {_STILL_HELD}") from error
                finally:
                    self._announce()

    def save(self) -> bool:
        """Give the file whatever it has lost, if it can be written. Returns whether it holds everything."""
        with suppress(SessionFileError, SessionClosedError):
            self.change(self.journal.append)
            return True
        return bool(self.closed)

    def close(self, reason: str) -> None:
        with self.lock:
            if not self.closed:
                self.closed = reason
                self.notify()

    def _announce(self) -> None:
        if self._seen != len(self.journal.events):
            self._seen = len(self.journal.events)
            if follow := self._follow():
                follow()
            self.notify()

    def notify(self) -> None:
        for watcher in list(self.watchers):
            watcher()
