"""A person's word on which records are of one paper."""

from __future__ import annotations

from collections.abc import Iterable

from nbmetaal.controller.loop import Loop
from nbmetaal.core.votes import Item
from nbmetaal.journal.events import Paired
from nbmetaal.pool import PaperPool, Pool
from nbmetaal.pool.items import labellable_row


def join(loop: Loop, pair: object) -> bool:
    if not (isinstance(pair, list) and len(pair) == 2):
        raise ValueError('join takes two rows, as in join(3, 8) or join(id=["W-3", "E-8"]).')
    pool, (row, other) = _papers(loop.pool), pair
    rows = [pool.first.item(labellable_row(pool, each)) for each in (row, other)]
    if rows[0] == rows[1]:
        return False
    one, two = (loop.journal.history.examples.get(pool.key(each)) for each in rows)
    if one and two and one.says != two.says:
        raise ValueError(
            f"Rows {row} and {other} have different answers, and a paper has only one. Correct one of them first."
        )
    sides = (_records(pool, [each, *pool.repeats.get(each, ())]) for each in rows)
    loop.journal.append(Paired(next(sides), next(sides), same=True))
    return True


def split(loop: Loop, row: object) -> bool:
    pool = _papers(loop.pool)
    read, copy_of = pool.first.item(own := labellable_row(pool, row)), pool.catalogue.first
    if read not in pool.repeats:
        return False
    if not (others := [each for each in (read, *pool.repeats[read]) if copy_of[each] != copy_of[own]]):
        raise ValueError(
            f"Row {row} has the same title, abstract, authors and source as its duplicates, so nothing could tell them "
            "apart later. Correct the record in its file."
        )
    loop.journal.append(Paired(_records(pool, [own]), _records(pool, others), same=False))
    return True


def _papers(pool: Pool) -> PaperPool:
    if not isinstance(pool, PaperPool) or pool is not pool.root:
        raise ValueError("Only references can be joined or split. Other rows are one exactly if they read the same.")
    return pool


def _records(pool: PaperPool, rows: Iterable[int]) -> list[Item]:
    distinct = dict.fromkeys(pool.catalogue.first[row] for row in rows)
    return [Item("label", None, row, pool.own_texts[row], reference=pool.reference(row)) for row in distinct]
