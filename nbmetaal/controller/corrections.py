"""Answers that nobody asked for: opinions, labels set or corrected by hand, and examples added."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from typing import Any

from nbmetaal.controller.loop import Loop
from nbmetaal.core.classes import Verdicts, as_text
from nbmetaal.core.consensus import last_words
from nbmetaal.core.cuts import CutRule
from nbmetaal.core.folding import fold
from nbmetaal.core.pace import BREAK_FACTOR, checked_seconds
from nbmetaal.core.tasks import Kind
from nbmetaal.core.votes import Example, Item, Rank
from nbmetaal.journal import History
from nbmetaal.journal.events import Cut, Ruled, Swept, Voted, as_author
from nbmetaal.journal.owing import is_half_read, second_readers
from nbmetaal.pool.items import item_at, labellable_row

Doubts = Callable[[], Container[int]]  # the rows whose labels the model contradicts, which takes fits to tell


class ItemName(str):
    """Names one written example among equal ones, by the event that wrote it. Its text would name them all."""


def vote(loop: Loop, row: object, answer: object, by: str | None, seconds: float | None) -> bool:
    """A labeller's first vote on a row is paid for, and a change of mind is free."""
    rows, says = _rows(loop, row), loop.classes.verdicts(answer)
    history, by = loop.journal.history, as_author(by or loop.journal.by)
    is_new = {}
    for each in rows:
        standing = history.examples.get(loop.pool.key(each))
        words = last_words(standing.votes if standing else ())
        own = next((word for word in words if (word.by, word.rank) == (by, "person")), None)
        if not (own and own.says == says and history.wordings.is_current(own) and (_is_many(row) or not own.bulk)):
            is_new[each] = own is None
    return _cast(loop, is_new, says, "person", by, seconds, _is_many(row))


def amend(
    loop: Loop, row: object, answer: object, text: str | None, by: str | None, seconds: float | None, doubts: Doubts
) -> bool:
    """A row alone that has a label is corrected for free. Any other gets a vote, which is paid for if it is new."""
    if isinstance(row, str):
        return _amend_text(loop, row, answer, text, by)
    if text is not None:
        raise ValueError("Only a written example can be given another text. A row's text is the table's.")
    keys, history = {each: loop.pool.key(each) for each in _rows(loop, row)}, loop.journal.history
    if answer is None:
        return _clear(loop, keys.values(), by)
    says, labels, in_bulk = loop.classes.verdicts(answer), history.labels, _is_many(row)

    def is_news(key: str) -> bool:
        """Another label is. So is the same one if that was in question, since to say it again confirms it."""
        example = labels.examples.get(key)
        if example is None or example.says != says or _is_in_question(history, key, example):
            return True
        return not in_bulk and (example.in_bulk or example.row in doubts())

    changed = {each: key for each, key in keys.items() if is_news(key)}
    corrected = [key for key in changed.values() if key in labels.examples and not labels.is_in_bulk(key)]
    if corrected and not in_bulk:
        loop.journal.append(Ruled(corrected, says), by=by)
        return True
    is_new = {each: key not in labels.paid for each, key in changed.items()}
    return _cast(loop, is_new, says, "ruling", by, seconds, in_bulk)


def _is_in_question(history: History, key: str, example: Example) -> bool:
    """Whether the label was only passed in, answers an earlier wording, is in conflict, or lacks its second reading."""
    return (
        example.is_only_known
        or not history.wordings.is_current(example)
        or key in history.labels.contested
        or bool(second_readers(history, key))
        or is_half_read(history, key)
    )


def _is_many(row: object) -> bool:
    return isinstance(row, Iterable) and not isinstance(row, str | bytes)


def _rows(loop: Loop, row: Any) -> list[int]:
    """The positions that are named. Of rows with the same content, only the first is kept."""
    rows = [labellable_row(loop.pool, each) for each in (row if _is_many(row) else [row])]
    return list({loop.pool.key(each): each for each in reversed(rows)}.values())[::-1]


def _clear(loop: Loop, keys: Iterable[str], by: str | None) -> bool:
    labels, assistants = loop.journal.history.labels, loop.journal.history.ledger.calls
    said = [key for key in keys if key in labels.examples or any((name, key) in labels.advice for name in assistants)]
    if said:
        loop.journal.append(Ruled(said), by=by)
    return bool(said)


def _cast(
    loop: Loop, is_new: dict[int, bool], says: Verdicts, rank: Rank, by: str | None, seconds: float | None, bulk: bool
) -> bool:
    """A vote on each row, or on none if the budget does not cover the new ones. They share the time that they took."""
    paid, source = sum(is_new.values()), "amend" if rank == "ruling" else "vote"
    each = None if seconds is None else checked_seconds(seconds) / max(paid, 1)
    cost = _cost_of_each(loop, paid, each, by) if paid else 0.0
    votes = [
        Voted(item_at(loop.pool, row), says, rank, source, cost * new, seconds=each if new else None)
        for row, new in is_new.items()
    ]
    if votes:
        loop.journal.append(Swept(votes) if bulk else votes[0], by=by)
    return bool(votes)


def _cost_of_each(loop: Loop, count: int, seconds: float | None, by: str | None) -> float:
    """Time that has been spent is charged even if it passes the limit, as a question's is."""
    price, labeller = loop.agenda.price("label"), loop.agenda.labeller.named(by)
    if labeller.timed and seconds is not None:
        pace = loop.journal.history.pace
        hides_a_break = pace.is_break(labeller.name, "label", count * seconds) and seconds / 60 > BREAK_FACTOR * price
        return price if count > 1 and hides_a_break else labeller.cost(pace, "label", seconds)
    loop.agenda.require_budget_for(count * price)
    return price


def _amend_text(loop: Loop, old: str, answer: object, new: str | None, by: str | None) -> bool:
    """Amend a written example, or an answer whose row is gone. Unless classes have names, a string rewords it."""
    labels = loop.journal.history.labels
    own = named_by(labels.examples, old)
    standing = named_by({name: each for (_, name), each in labels.advice.items()}, old) | own
    copies = standing or named_by(labels.withdrawn, old)
    if not copies:
        raise ValueError(f"No written example reads {old[:200]!r}. For a row of the data, pass its position, or id=.")
    if answer is None:
        ruling, changes = Ruled(list(copies)), bool(standing)
    else:
        reworded = isinstance(answer, str) and not loop.classes.named
        says = [*copies.values()][-1].says if reworded else loop.classes.verdicts(answer)
        text = as_text(answer) if reworded else None if new is None else as_text(new)
        differs = any(copy.says != says or text not in (None, copy.text) for copy in copies.values())
        ruling, changes = Ruled(list(copies), says, text), differs or copies.keys() != own.keys()
    if changes:
        loop.journal.append(ruling, by=by)
    return changes


def named_by(examples: dict[str, Example], text: str) -> dict[str, Example]:
    """The examples without a row that this text or `ItemName` means."""
    rowless = {name: example for name, example in examples.items() if example.row is None}
    if isinstance(text, ItemName):
        return {name: example for name, example in rowless.items() if name == text}
    return {name: example for name, example in rowless.items() if fold(example.text or "") == fold(text)}


def set_cut(loop: Loop, rule: CutRule | None, name: str | None) -> None:
    if name is not None and (name := loop.classes.name(name)) not in loop.classes.descriptions:
        raise ValueError("Only a class has a threshold. A row is of none if no class flags it.")
    loop.journal.append(Cut(rule, name))


def add(loop: Loop, text: str, answer: object, by: str | None) -> None:
    if loop.pool.texts is None:
        raise ValueError("Examples can be written only for text. To label a row of the data, use amend.")
    says = loop.classes.verdicts(answer)
    kind: Kind = "generate" if any(says.values()) else "negate"
    item = Item(kind, text=as_text(text))
    # Turning a kind of task off stops the asking. What a person brings all the same costs as a label does.
    priced = next((each for each in (kind, "label") if loop.agenda.terms.prices.of(each)), None)
    loop.journal.append(Voted(item, says, "person", "add", loop.agenda.price(priced) if priced else 0.0), by=by)
