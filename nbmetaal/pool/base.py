"""What all pools share: row identity, subsets, and features that are worked out once."""

from __future__ import annotations

import copy
import hashlib
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from nbmetaal.core.arrays import Bools, Ints, generator
from nbmetaal.files.source import Source
from nbmetaal.pool.ids import Ids

T = TypeVar("T")
BLANK = 0  # the key of a row with nothing in it


def progress_bar(*items: Any, **options: Any) -> Any:
    """It shows in a notebook and in a terminal, and stays out of a log."""
    from tqdm.auto import tqdm  # in a notebook, importing this loads ipywidgets

    is_watched = type(sys.stderr).__module__.startswith("ipykernel") or bool(sys.stderr and sys.stderr.isatty())
    options["disable"] = options.get("disable") or not is_watched
    return tqdm(*items, **options)


def progress(items: Iterable[T], total: int, doing: str) -> Iterable[T]:
    """A bar for pools large enough to keep a person waiting."""
    if total < 200_000:
        return items
    return progress_bar(items, desc=doing, total=total, unit=" rows", unit_scale=True, leave=False)


def hash_rows(contents: Iterable[bytes], total: int) -> Ints:
    """A 64-bit key for each row's content. Session files hold these keys, so this may never change."""
    digests = bytearray()
    for content in progress(contents, total, "Reading rows"):
        digests += hashlib.blake2b(content, digest_size=8).digest() if content else bytes(8)
    return np.frombuffer(digests, dtype=">u8").astype(np.uint64)


def take(rows_of: Any, rows: Any) -> Any:
    """Rows by position, from a frame, an array or a sparse matrix."""
    return rows_of.iloc[rows] if isinstance(rows_of, pd.DataFrame) else rows_of[rows]


class Pool(ABC):
    """Prepared data. Make one with `nbmetaal.prepare`; any number of sessions can share it.

    Everything is indexed by position in the data as passed. Rows with the same content have the
    same key, and only the first of them is ever asked.

    Examples
    --------
    >>> pool = nm.prepare(["Hello", "bye", "hello "])
    >>> len(pool), pool.text(1), pool.first.tolist()
    (3, 'bye', [0, 1, 0])
    """

    may_cache = False  # whether its features may be kept on disk, which is so once it has a session on disk

    def __init__(self, inputs: Any, keys: Ints, table: pd.DataFrame | None = None) -> None:
        self.inputs = inputs  # what a model takes, one entry a row
        self.keys = keys
        # The parts of a row that the default learner reads, each with an entry for every row, or None.
        self.texts: Any = None
        self.cells: Any = None  # numbers, categories and dates, as a frame or a matrix
        self.embeddings: Any = None  # the user's own vectors
        self.pictures: Any = None
        self.ids: Ids | None = None  # the user's own names for the rows
        self.prose: list[Hashable] = []  # of the columns in `features=`, those that make the texts
        self.read_cells: Any = None  # what made a frame of `cells` from the user's table
        self.sources: list[Source] = []  # the files that it was read from, and how
        self.reading: dict[str, Any] = {}  # the first file's name, and the options that were named for it
        self.columns: dict[str, Any] = {}  # the arguments to `prepare` that choose these inputs
        self._table = table
        self._parent: tuple[Self, Ints] | None = None
        self._cache: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self.keys)

    @abstractmethod
    def text(self, row: int) -> str:
        """The row as a person reads it."""

    def values(self, row: int) -> Any:
        """The row's input as JSON, for pools whose text is not that. It lets an answer outlive its row."""
        return None

    def reference(self, row: int) -> dict[str, str] | None:
        """The row's bibliographic fields, if it is a paper."""
        return None

    def searched(self, row: int) -> str:
        """What a search looks through."""
        return self.text(row)

    @abstractmethod
    def inputs_from(self, stored: Sequence[Any]) -> Any:
        """Model input for examples that are not in the pool, from their texts or stored `values`."""

    @abstractmethod
    def parts_from(self, stored: Sequence[Any]) -> tuple[Any, Any]:
        """The same examples' `texts` or `pictures`, and their `cells`."""

    def recognise(self, stored: Sequence[Any]) -> list[int | None]:
        """From texts or `values` whose keys are gone, the rows that they have become by being saved again."""
        return [None] * len(stored)

    def may_be_edited(self, stored: Any, row: int) -> bool:
        """Whether this row, which has the id of one that is gone, may be what became of that one's `values`."""
        return True

    @property
    def table(self) -> pd.DataFrame:
        """The user's own columns, or the row numbers where the data came without any."""
        if self._table is not None:
            return self._table
        if self._parent:
            return self._parent[0].table.iloc[self._parent[1]]
        return pd.DataFrame({"row": np.arange(len(self))})

    @property
    def root(self) -> Self:
        """The pool that this one is a subset of, or else itself."""
        return self._parent[0] if self._parent else self

    @cached_property
    def _identity(self) -> tuple[pd.Index, Ints, Ints]:
        codes, distinct = pd.factorize(self.keys)
        first_rows = np.empty(len(distinct), dtype=np.int32)
        first_rows[codes[::-1]] = np.arange(len(self))[::-1]
        return pd.Index(distinct), first_rows, first_rows[codes]

    @property
    def first(self) -> Ints:
        """For each row, the first row with the same content."""
        return self._identity[2]

    @cached_property
    def askable(self) -> Bools:
        return (self.first == np.arange(len(self))) & (self.keys != BLANK)

    @cached_property
    def copies(self) -> Ints:
        """How many rows each askable row stands for; zero for the others."""
        return np.bincount(self.first, minlength=len(self)) * self.askable

    @property
    def text_keys(self) -> Ints:
        """Keys that change whenever the text that the model reads does. A paper's `keys` outlast such a change."""
        return self.keys

    def take_ids(self, ids: Ids) -> None:
        ids.require_distinct(self.keys)
        self.ids = ids

    def _forget_identity(self) -> None:
        for name in ("_identity", "askable", "copies"):
            vars(self).pop(name, None)

    def id_of(self, row: int | None) -> Any:
        return self.ids[row] if self.ids else None

    def key(self, row: int) -> str:
        return f"{self.keys.item(row):016x}"

    def locate(self, key: str) -> int | None:
        distinct, first_rows, _ = self._identity
        try:
            return first_rows.item(distinct.get_loc(int(key, 16)))
        except KeyError:
            return None

    def shuffled(self, seed: int, purpose: str) -> Ints:
        """The askable rows in a seeded order."""
        rng = generator(seed, 0, purpose)
        return self.cached(("shuffled", seed, purpose), lambda _: rng.permutation(np.flatnonzero(self.askable)))

    def subset(self, rows: ArrayLike) -> Self:
        """A pool of these rows that shares this one's keys and features."""
        rows = np.arange(len(self))[np.asarray(rows)]
        part = copy.copy(self)
        part._forget_identity()
        part.inputs, part.keys = take(self.inputs, rows), self.keys[rows]
        for name in ("texts", "cells", "embeddings", "pictures"):
            if (whole := getattr(self, name)) is not None:
                setattr(part, name, part.inputs if whole is self.inputs else take(whole, rows))
        part._parent = (self.root, self._parent[1][rows] if self._parent else rows)
        part._table, part._cache, part.ids = None, {}, None
        return part

    def cached(self, name: Hashable, compute: Callable[[Self], T]) -> T:
        """`compute(self)`, worked out once. Use `pool.root.cached` for what subsets should share."""
        with self._lock:
            if name not in self._cache:
                self._cache[name] = compute(self)
            return self._cache[name]

    def derived(self, name: Hashable, compute: Callable[[Self], T]) -> T:
        """A matrix with a line for each row: computed once for the root, and sliced for its subsets."""
        if self._parent is None:
            return self.cached(name, compute)
        root, rows = self._parent
        return self.cached(name, lambda _: take(root.cached(name, compute), rows))
