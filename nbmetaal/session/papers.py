"""Finding a session's papers in the references that it is opened on.

An answer belongs to the record that was shown, and counts for whichever paper that record is part of today. A paper
keeps the key by which the session has known it, so the evidence for a stop outlasts a fresh export.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, product

import numpy as np

from nbmetaal.core.classes import Verdicts
from nbmetaal.core.folding import cell_text, fold
from nbmetaal.core.samples import Frame
from nbmetaal.core.votes import Item
from nbmetaal.files.writing import added_columns
from nbmetaal.journal import Journal, events
from nbmetaal.journal.events import Event, live_events
from nbmetaal.pool import PaperPool, Pool
from nbmetaal.pool.base import hash_rows
from nbmetaal.pool.papers import SHARED
from nbmetaal.references.comparison import Verdict, compare
from nbmetaal.references.grouping import Groups, Link
from nbmetaal.references.reference import Record

RULINGS = {True: Verdict(True, "joined by a person"), False: Verdict(False, "split by a person")}
ANSWERED_APART = Verdict(False, "they have different answers")


class Past:
    """What a session's events say of its rows."""

    def __init__(self, journalled: list[Event]) -> None:
        self.shown: dict[str, list[Item]] = {}  # by key, what people were shown, the earliest first
        self.said: defaultdict[str, set[frozenset[str]]] = defaultdict(set)  # every answer that a key has had
        self.asked: set[str] = set()
        self.pairings: list[events.Paired] = []
        self.frame: Frame | None = None  # of the table when it was last ranked or sampled
        for event in live_events(journalled):
            self._take(event.fact)

    def _take(self, fact: events.Fact) -> None:
        match fact:
            case events.Voted(item=item) if item.key:
                self._show(item)
                self.said[item.key] |= {_yeses(fact.says)} if fact.rank != "assistant" else set()
            case events.Swept() | events.Imported():
                for vote in fact.votes:
                    self._take(vote)
            case events.Ruled(says=says) if says is not None:
                for key in fact.items:
                    self.said[key].add(_yeses(says))
            case events.Skipped(slot=slot) if slot.kind == "label":
                self._show(Item(*slot))
            case events.Noted(item=Item() as item):
                self._show(item)
            case events.Rematched():
                for old, item in fact.rows.items():
                    self.shown.pop(old, None)
                    self.said[item.key or old] |= self.said[old]
                    self._show(item)
            case events.Paired():
                self.pairings.append(fact)
            case events.Framed():
                self.frame = fact.frame
            case events.Sampled():
                self._take(fact.plan)
            case events.Planned():
                self.asked.update(slot.key for slot in fact.slots if slot.key)
                self.frame = Frame(*fact.numbers["frame"]) if "frame" in fact.numbers else self.frame

    def _show(self, item: Item) -> None:
        if item.key and item.text:
            self.shown.setdefault(item.key, []).append(item)


def as_known(pool: Pool, journalled: list[Event]) -> Pool:
    """The pool with the groups and keys that it has in a session. Only references have any of their own."""
    if not (isinstance(pool, PaperPool) and pool is pool.root):
        return pool
    past = Past(journalled)
    finder = Finder(pool, past.pairings)
    seen = {key: row for key, items in past.shown.items() if (row := finder.first_of(items)) is not None}
    rulings = [*finder.rulings(reversed(past.pairings)), *_as_exported(pool)]
    groups = pool.catalogue.groups(rulings) if rulings else pool.found
    if apart := list(_answered_apart(groups, seen, past)):
        groups = pool.catalogue.groups(rulings + apart)
    return pool.regrouped(groups, *_keys(pool, groups, seen, past))


def replay(journal: Journal, pool: Pool) -> Pool:
    """Build the history for this table. Returns its pool `as_known`."""
    pool = as_known(pool, journal.events)
    journal.replay(pool.locate, pool.aliases if isinstance(pool, PaperPool) else {})
    return pool


class Finder:
    """Finds the row in today's table for a record as it was stored."""

    def __init__(self, pool: PaperPool, pairings: list[events.Paired]) -> None:
        self._pool = pool
        self._placed: dict[Record, int] = {}
        self._with_text: defaultdict[int, list[int]] = defaultdict(list)
        for row, key in enumerate(pool.own_text_keys.tolist()):
            self._with_text[key].append(row)
        for split in (pairing for pairing in pairings if not pairing.same):
            self._place([*split.others, *split.records])

    def _place(self, items: list[Item]) -> None:
        """Records that were split are much alike, so after a change both may be most like the same row."""
        catalogue = self._pool.catalogue
        records = sorted(map(_record, items), key=lambda record: not catalogue.holds(record))
        taken = {self._placed.get(record) for record in records}
        for record in (record for record in records if record not in self._placed):
            rows = catalogue.matches(record, exactly=catalogue.holds(record))
            if free := [row for row in rows if row not in taken]:
                self._placed[record] = free[0]
                taken.add(free[0])

    def first_of(self, items: list[Item]) -> int | None:
        rows = map(self.row, sorted(items, key=lambda item: item.reference is None))
        return next((row for row in rows if row is not None), None)

    def row(self, item: Item) -> int | None:
        text, pool = item.text or "", self._pool
        if item.reference is None:  # a skip, or an answer in a file of format 1 or 2
            key = int(item.key or "0", 16)
            if rows := self._with_text.get(hash_rows([fold(text).encode()], 1).item()):
                return max(rows, key=lambda row: (key in pool.candidates[row, 1:].tolist(), row == item.row))
        record = _record(item)
        return self._placed[record] if record in self._placed else next(iter(pool.catalogue.matches(record)), None)

    def rulings(self, pairings: Iterable[events.Paired]) -> Iterator[Link]:
        for pairing in pairings:
            for one, other in product(map(self.row, pairing.records), map(self.row, pairing.others)):
                if one is not None and other is not None:
                    yield Link(one, other, RULINGS[pairing.same])


def _record(item: Item) -> Record:
    text = item.text or ""
    fields = item.reference or {"title": text.partition("\n\n")[0]}
    return Record(**fields, abstract=text.strip().removeprefix(fields.get("title", "")).strip())


def lost_splits(pool: Pool, journalled: list[Event]) -> Iterator[str]:
    """A sentence for each paper that a person split, and whose records nothing tells apart any more."""
    if not isinstance(pool, PaperPool) or pool is not pool.root:
        return
    pairings = [event.fact for event in live_events(journalled) if isinstance(event.fact, events.Paired)]
    latest: dict[frozenset[int], Link] = {}
    for link in Finder(pool, pairings).rulings(pairings) if pairings else ():
        latest[frozenset(link[:2])] = link
    for row in sorted({one for one, other, verdict in latest.values() if one == other and not verdict.is_same}):
        yield f"Row {row} was split from a record that is now the same as it, or gone. Check that its label is right."


def _as_exported(pool: PaperPool) -> Iterator[Link]:
    """An export that is read back keeps the joins and splits that a person made.

    `duplicate_of` holds positions, so it is believed only while each of them names a record that is alike.
    """
    added = [str(name) for name in added_columns(pool.table)]
    if len(pool.sources) != 1 or "label" not in added:
        return
    cells = map(cell_text, pool.table["duplicate_of"].tolist()) if "duplicate_of" in added else ()
    read_as = {row: int(cell) for row, cell in enumerate(cells) if cell.isdecimal()}
    references = pool.catalogue.references
    if not all(other < len(pool) and compare(references[row], references[other]) for row, other in read_as.items()):
        return
    group_of = {row: rows[0] for rows in pool.found.members for row in rows}
    joined = {read for row, read in read_as.items() if group_of[row] != group_of[read]}
    yield from (Link(row, read, RULINGS[True]) for row, read in read_as.items() if read in joined)
    # An export of an earlier version flagged no duplicate.
    for rows in pool.found.members if "duplicate_of" in added else ():
        for one, other in combinations({pool.catalogue.first[row] for row in rows}, 2):
            if read_as.get(one, one) != read_as.get(other, other):
                yield Link(one, other, RULINGS[False])


def _yeses(says: Verdicts) -> frozenset[str]:
    return frozenset(name for name in says if says[name])


def _by_group(groups: Groups, seen: dict[str, int]) -> dict[int, list[str]]:
    group_of = {row: group for group, rows in enumerate(groups.members) for row in rows}
    keys = defaultdict(list)
    for key, row in seen.items():
        keys[group_of[row]].append(key)
    return keys


def _answered_apart(groups: Groups, seen: dict[str, int], past: Past) -> Iterator[Link]:
    """Records that were asked separately and never had the same answer stay two, so that neither answer is lost."""
    for keys in _by_group(groups, seen).values():
        for one, other in combinations(keys, 2):
            if past.said[one] and past.said[other] and past.said[one].isdisjoint(past.said[other]):
                yield Link(seen[one], seen[other], ANSWERED_APART)


def _keys(pool: PaperPool, groups: Groups, seen: dict[str, int], past: Past) -> tuple[list[int], dict[str, str]]:
    """Each group's key, and what the session's other keys stand for. A key that was shown stays with its record."""
    taken = {int(key, 16) for key in past.shown}
    owners = {key: group for key, group in pool.owners(groups).items() if group != SHARED and key not in taken}
    keys = pool.keys_of(groups, taken)
    for group, shown in _by_group(groups, seen).items():
        keys[group] = int(shown[0], 16)
        owners |= {int(key, 16): group for key in shown}
    if past.frame:
        known = np.array(sorted(owners), dtype=np.uint64)
        framed = set(known[past.frame.holds(known)].tolist())
        for key in sorted(framed):
            keys[owners[key]] = keys[owners[key]] if keys[owners[key]] in framed else key
    used = (key for key in past.asked | seen.keys() if int(key, 16) in owners)
    return keys, {key: today for key in used if (today := f"{keys[owners[int(key, 16)]]:016x}") != key}
