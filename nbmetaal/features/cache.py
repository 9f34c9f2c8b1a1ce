"""Features on disk, so that a large pool reopens quickly.

They derive from the user's text, so only the user can read them, and their total size is bounded.
"""

from __future__ import annotations

import hashlib
import os
import sqlite3
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

LIMIT = 2 * 10**9  # bytes
SUFFIX = ".nbmetaal-features"  # nothing else is ever deleted, whatever folder the user names

Arrays = dict[str, Any]


def cache_folder() -> Path | None:
    """The folder that NBMETAAL_CACHE names, or else one in the user's cache. None if it says "off"."""
    named = os.environ.get("NBMETAAL_CACHE")
    return None if named == "off" else Path(named or user_cache_path("nbmetaal")).expanduser() / "features"


def clear_cache() -> int:
    """Delete all cached features, and return the bytes freed. Sessions lose nothing by it.

    Examples
    --------
    >>> _ = nm.learners.clear_cache()
    >>> nm.learners.clear_cache()
    0
    """
    return _trim(0)


def remembered(identity: bytes, compute: Callable[[], Arrays]) -> Arrays:
    """The arrays that were stored under this identity, or else computed now. A failing disk only costs time."""
    if (folder := cache_folder()) is None:
        return compute()
    path = folder / (hashlib.sha256(identity).hexdigest() + SUFFIX)
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), path.open("rb") as file:
        arrays = dict(np.load(file, allow_pickle=False))
        path.touch()
        return arrays
    arrays = compute()
    if (size := sum(array.nbytes for array in arrays.values())) < LIMIT:
        with suppress(OSError):
            _trim(LIMIT - size)
            _write(path, arrays)
    return arrays


class VectorFile:
    """An encoder's vectors by the hash of what they encode, so that any table finds those of its rows."""

    def __init__(self, identity: str | None) -> None:
        """Without an identity it holds nothing."""
        folder = cache_folder()
        self._path = folder / (hashlib.sha256(identity.encode()).hexdigest() + SUFFIX) if folder and identity else None

    def read(self, keys: list[bytes]) -> dict[bytes, Any]:
        found = {}
        with suppress(OSError, ValueError, sqlite3.Error), self._opened() as file:
            for key in keys:
                for count, content in file.execute("SELECT count, content FROM vectors WHERE key = ?", [key]):
                    found[key] = np.frombuffer(content, "<f2").reshape(count, -1)
        return found

    def write(self, vectors: dict[bytes, Any]) -> None:
        with suppress(OSError, sqlite3.Error):
            with self._opened() as file:
                lines = ((key, len(own), own.astype("<f2").tobytes()) for key, own in vectors.items())
                file.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", lines)
            if self._path:
                _trim(LIMIT)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        if self._path:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(self._path or ":memory:")) as file, file:
                file.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, count INTEGER, content BLOB)")
                yield file
        except sqlite3.DatabaseError as error:
            if self._path and not isinstance(error, sqlite3.OperationalError):  # damaged, and not just busy
                self._path.unlink(missing_ok=True)
            raise


def _write(path: Path, arrays: Arrays) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(SUFFIX, dir=path.parent)  # readable by its owner alone
    try:
        with os.fdopen(handle, "wb") as file:
            np.savez(file, **arrays)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _trim(room: int) -> int:
    """Keep the most recently used files that fit in `room` bytes."""
    folder = cache_folder()
    files = [(path.stat(), path) for path in folder.glob(f"*{SUFFIX}")] if folder else []
    freed = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        room -= max(status.st_size, 1)
        if room < 0:
            path.unlink(missing_ok=True)
            freed += status.st_size
    return freed
