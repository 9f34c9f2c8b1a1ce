"""Pools of references, in which the records of one paper are read as one row."""

from __future__ import annotations

import copy
import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.arrays import Ints
from nbmetaal.core.folding import plain_name
from nbmetaal.files.layout import TEXT_NAMES
from nbmetaal.files.paper_fields import TEXT, are_papers, field_of, paper_columns
from nbmetaal.pool.base import BLANK, hash_rows
from nbmetaal.pool.text import TextPool, is_placeholder
from nbmetaal.references.grouping import Catalogue, Groups
from nbmetaal.references.reference import Record, records_of

SHARED = -1  # in the place of a group: a key that records of several papers have
_OTHER_TEXT = re.compile(rf".*({TEXT_NAMES}|summary|snippet).*")


def paper_text(table: pd.DataFrame, is_known: bool) -> list[Hashable] | None:
    """The title and the abstract, if the table is known to hold references or says where each was published."""
    columns = paper_columns(table.columns)
    is_cited = are_papers(columns.values()) and len(columns.keys() & {"abstract", "authors", "doi", "journal"}) > 1
    names = [plain_name(name) for name in table.columns if not field_of(name)]
    has_other_text = "text" in names or ("abstract" not in columns and any(map(_OTHER_TEXT.fullmatch, names)))
    if is_known or (is_cited and not has_other_text):
        return [columns[field] for field in TEXT if field in columns]
    return None


def reads_papers(table: pd.DataFrame, columns: Sequence[Hashable]) -> bool:
    """Whether these columns are what one reads of a paper. Other texts about one paper are rows of their own."""
    fields = set(map(field_of, columns))
    return fields >= set(TEXT) or (are_papers(table.columns) and fields <= set(TEXT))


def is_supplied(name: Hashable, columns: Collection[Any]) -> bool:
    """Whether a file of references with these columns can stand beside one that has the column `name`."""
    return field_of(name) in TEXT and "title" in paper_columns(columns)


class PaperPool(TextPool):
    """A paper's records all have one key, and the text of the first of them that has an abstract.

    The key is made from the title, so that it outlasts a fresh export. Where papers share a title it takes in more.
    """

    def __init__(self, table: pd.DataFrame, columns: Sequence[Hashable], beside: Sequence[Hashable] = ()) -> None:
        super().__init__(table, columns, beside)
        self.own_texts, self.own_text_keys = self.inputs, self.keys
        self.records = list(map(_readable, records_of(table), self.own_texts))
        self.catalogue = Catalogue(self.records)
        references = self.catalogue.references
        forms = (
            (each.title or each.content for each in references),
            (each.stated if each.title else each.content for each in references),
            (each.content for each in references),
        )
        # For each record the keys that its paper may go by, the most lasting first.
        self.candidates = np.column_stack(
            [hash_rows((f"paper {each}".encode() for each in form), len(self)) for form in forms]
        )
        self.groups = self.found = self.catalogue.groups()
        self.aliases: Mapping[str, str] = {}  # other keys by which a session has known a paper
        self._arrange(self.keys_of(self.groups))

    def keys_of(self, groups: Groups, taken: Collection[int] = ()) -> list[int]:
        """For each group, the most lasting key that is not `taken` and is no other paper's."""
        owners, candidates = self.owners(groups), self.candidates.tolist()

        def free(rows: list[int]) -> list[int]:
            keys = [key for level in zip(*(candidates[row] for row in rows), strict=True) for key in sorted(level)]
            return [key for key in keys if owners[key] != SHARED and key not in taken] or keys[-1:]

        return [free(rows)[0] for rows in groups.members]

    def owners(self, groups: Groups) -> dict[int, int]:
        """For each of the records' keys, its group. Session files of format 2 know a record by its text."""
        owners: dict[int, int] = {}
        keys = np.column_stack([self.candidates, self.own_text_keys]).tolist()
        for group, rows in enumerate(groups.members):
            for key in (key for row in rows for key in keys[row]):
                owners[key] = group if owners.get(key, group) == group else SHARED
        return owners | {BLANK: SHARED}

    def regrouped(self, groups: Groups, keys: list[int], aliases: Mapping[str, str]) -> PaperPool:
        """This table as one session knows it. If that changes nothing, they share their features."""
        other = copy.copy(self)
        other._forget_identity()
        other.groups, other.aliases = groups, aliases
        other._arrange(keys)
        if not (np.array_equal(other.keys, self.keys) and np.array_equal(other.first, self.first)):
            other._cache = {}
        elif aliases == self.aliases and groups == self.groups:
            return self
        return other

    def _arrange(self, keys: list[int]) -> None:
        self._read_as, self.keys = np.arange(len(self)), np.zeros(len(self), dtype=np.uint64)
        for rows, key in zip(self.groups.members, keys, strict=True):
            read = max(rows, key=self._fullness) if len(rows) > 1 else rows[0]
            for row in rows if self.own_text_keys[read] != BLANK else ():
                self._read_as[row], self.keys[row] = read, key
        self.inputs = self.texts = self.own_texts[self._read_as]

    def _fullness(self, row: int) -> tuple[bool, bool]:
        return self.own_text_keys[row] != BLANK, bool(self.catalogue.references[row].abstract)

    @cached_property
    def _identity(self) -> tuple[pd.Index, Ints, Ints]:
        distinct, first_rows, first = super()._identity
        if self._parent:
            return distinct, first_rows, first
        return distinct, self._read_as[first_rows], self._read_as[first]

    @property
    def text_keys(self) -> Ints:
        return self.root.own_text_keys[self.root.first][self._parent[1] if self._parent else slice(None)]

    def locate(self, key: str) -> int | None:
        return super().locate(self.aliases.get(key, key))

    def record(self, row: int) -> Record:
        return self.records[self._parent[1][row] if self._parent else row]

    def reference(self, row: int) -> dict[str, str]:
        return {name: cell for name, cell in self.record(row)._asdict().items() if cell and name != "abstract"}

    def searched(self, row: int) -> str:
        record = self.cited(row)
        return " ".join([self.text(row), record.authors, record.year, record.journal, record.doi])

    def cited(self, row: int) -> Record:
        """The paper's record, with what only its duplicates state."""
        records = map(self.record, [row, *self.repeats.get(row, ())])
        return Record(*(next(filter(None, cells), "") for cells in zip(*records, strict=True)))

    @property
    def repeats(self) -> dict[int, list[int]]:
        """For each record that is read for others, their rows."""

        def find(_: object) -> dict[int, list[int]]:
            repeats: dict[int, list[int]] = {}
            for row in np.flatnonzero(~self.askable & (self.keys != BLANK)).tolist():
                repeats.setdefault(self.first.item(row), []).append(row)
            return repeats

        return self.cached("repeats", find)

    def recognise(self, stored: Sequence[Any]) -> list[int | None]:
        """A text is too little to know a paper by. `session/papers.py` finds them again."""
        return [None] * len(stored)


def _readable(record: Record, text: str) -> Record:
    title, abstract = ("" if is_placeholder(cell) else cell for cell in record[:2])
    return record._replace(title=title, abstract=abstract if title or abstract else text)
