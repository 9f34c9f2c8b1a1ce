"""Taking turns: with other threads by a lock, and with other kernels by catching up."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar
from weakref import WeakMethod, WeakValueDictionary, ref

from nbmetaal.core.folding import counted
from nbmetaal.core.warning import warn
from nbmetaal.journal.events import Voted
from nbmetaal.journal.journal import Journal
from nbmetaal.journal.store import BehindError, SessionFileError

T = TypeVar("T")
LOOK_EVERY = 1.0  # seconds, for whether another kernel has written to a file that a widget shows
_OPEN: WeakValueDictionary[Path, Guard] = WeakValueDictionary()
_STILL_HELD = (
    "The open session still holds every answer. Once the file can be written, or that one is moved away, "
    "they are saved with the next answer; session.to_bytes() gives a copy now."
)


class SessionClosedError(ValueError):
    """The session was closed, or a newer one has taken over its file."""


def open_journal(path: Path | None, by: str | None) -> Journal:
    """The file's events, with any that it has lost and an open session of this kernel still holds."""
    earlier = _OPEN.get(path) if path else None
    if earlier is None or earlier.closed:
        return Journal(path, by)
    try:
        with earlier.mutex:
            journal = Journal(path, by, earlier.journal.events)
    except SessionFileError as error:
        raise SessionFileError(f"{error} {_STILL_HELD} To let them go, close() that session.") from error
    if lost := sum(len(event.votes) or isinstance(event.fact, Voted) for event in journal.unsaved):
        warn(
            f"{path} had lost {counted(lost, 'answer')} that this kernel still holds, and the session goes "
            "on with them. To start afresh, choose a new file, or close() the session before you delete its file."
        )
    return journal


class Guard:
    """The one place that catches up with the file. Every read is made `with` it, and every change through `change`.

    It catches up when a thread first enters, so all that is read inside is of one moment.
    """

    def __init__(self, journal: Journal, follow: Callable[[], None]) -> None:
        """Whenever the journal has grown, the method `follow` is called, and then the watchers."""
        self.journal = journal
        self.mutex = threading.RLock()  # the bare lock, for one who must wait on it
        self.closed: str | None = None  # why it takes no more answers
        self.watchers: list[Callable[[], None]] = []
        self._follow = WeakMethod(follow)  # weak, so that a session's memory is freed as soon as it is dropped
        self._seen = len(journal.events)
        self._depths: dict[int, int] = {}  # how often each thread has entered
        self._looking = False
        if journal.path:
            if earlier := _OPEN.get(journal.path):
                earlier.close("This session was opened again, and the newer one has taken over. Use that one.")
            _OPEN[journal.path] = self

    def __enter__(self) -> None:
        self.mutex.acquire()
        depth = self._depths[threading.get_ident()] = self._depths.get(threading.get_ident(), 0) + 1
        try:
            if depth == 1 and not self.closed:
                self._catch_up()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        if depth := self._depths.pop(threading.get_ident()) - 1:
            self._depths[threading.get_ident()] = depth
        self.mutex.release()

    def change(self, work: Callable[[], T], even_if_closed: bool = False) -> T:
        """Do the work on the latest history, and again if another kernel wrote meanwhile."""
        with self:
            attempts, is_behind = self.journal.attempts(), even_if_closed
            while True:
                with next(attempts):
                    if is_behind:
                        self._catch_up()
                    if self.closed and not even_if_closed:
                        raise SessionClosedError(self.closed)
                    try:
                        return work()
                    except BehindError:
                        is_behind = True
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
        with self.mutex:
            if not self.closed:
                self.closed = reason
                self.notify()

    def watch(self, callback: Callable[[], None]) -> Callable[[], None]:
        """While anyone watches, other kernels' work is taken in unasked. Returns a function that stops it."""
        with self.mutex:
            self.watchers.append(callback)
            if self.journal.path and not self._looking:
                self._looking = True
                arguments = ref(self), self.journal.path
                threading.Thread(target=_keep_looking, args=arguments, name="nbmetaal file", daemon=True).start()
        return partial(self.watchers.remove, callback)

    def notify(self) -> None:
        for watcher in list(self.watchers):
            watcher()

    def _catch_up(self) -> None:
        self.journal.catch_up()
        self._announce()

    def _announce(self) -> None:
        if self._seen != len(self.journal.events):
            self._seen = len(self.journal.events)
            if follow := self._follow():
                follow()
            self.notify()


def _keep_looking(guarding: Callable[[], Guard | None], path: Path) -> None:
    """The file is opened only once it has changed. The guard is held weakly, so this ends with its session."""
    seen = None
    while (guard := guarding()) and not guard.closed:
        with suppress(OSError):
            status = path.stat()
            if guard.watchers and seen != (seen := (status.st_ino, status.st_mtime_ns, status.st_size)):
                with guard:
                    pass
        del guard
        time.sleep(LOOK_EVERY)
