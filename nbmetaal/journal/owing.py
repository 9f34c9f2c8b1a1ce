"""What is still owed: the ledger's open assignments, as far as the labels and the team still need them."""

from __future__ import annotations

from nbmetaal.core.assignments import Assignment, Slot
from nbmetaal.core.money import to_units, units_left
from nbmetaal.core.tasks import Prices
from nbmetaal.core.votes import Example
from nbmetaal.journal.history import History


def is_needed(history: History, assignment: Assignment) -> bool:
    """Whether the question can still be put, and its answer would not only repeat what its seat has said."""
    asked, labels = history.ledger.rounds[assignment.origin], history.labels
    if not history.is_in_force(asked):
        return False
    if assignment.kind != "label":
        return assignment.kind == "generate" or assignment.text is not None
    if assignment.row is None:
        return False
    key, name = assignment.key or "", assignment.seat.name
    if asked.again or (asked.is_sample and labels.is_in_bulk(key)) or not labels.is_settled(key):
        return True
    return name is not None and not labels.has_had_say(name, key)


def takes_an_answer(history: History, assignment: Assignment) -> bool:
    """A question on show may be made needless by a colleague's answers to other rows. Its answer still counts."""
    asked, key = history.ledger.rounds[assignment.origin], assignment.key or ""
    votes = history.labels.votes(key) if assignment.kind == "label" and assignment.row is not None else ()
    is_untouched = bool(votes) and votes[-1].id < asked.event and not history.labels.is_passed(key)
    return is_needed(history, assignment) or (is_untouched and history.is_in_force(asked))


def units_free(history: History, prices: Prices, budget: float | None) -> float:
    """What is left of the budget, less what the sheets that are out will cost."""
    on_sheets = history.ledger.on_sheets.items() if budget is not None else ()
    kept = sum(count * to_units(prices.of(kind) or 0) for kind, count in on_sheets)
    return units_left(budget, history.spent_units + kept)


def owed_on(history: History, key: str) -> list[Assignment]:
    """The open assignments on a row that others wait for."""
    counted = (each for each in history.ledger.owing(key) if history.team.counts_on(each.seat))
    return [each for each in counted if is_needed(history, each)]


def second_readers(history: History, key: str) -> list[str]:
    """If the row is to be read twice and has been read once, who owes the second reading, or else who may give it."""
    labels, team = history.labels, history.team
    if team.overlap != 1 or len(labels.readers(key)) != 1 or any(vote.rank != "person" for vote in labels.votes(key)):
        return []
    candidates = [each.seat.name for each in owed_on(history, key)], sorted(team.readers_of(key))
    others = ([name for name in names if name and not labels.has_had_say(name, key)] for names in candidates)
    return next(filter(None, others), [])


def read_once(history: History) -> dict[str, list[str]]:
    """By key, the `second_readers` of the rows that have any."""
    read: dict[str, Example | Slot] = {**history.examples, **history.set_aside} if history.team.overlap == 1 else {}
    keys = (key for key, each in read.items() if key not in history.labels.shared and each.row is not None)
    return {key: names for key in keys if (names := second_readers(history, key))}


def is_half_read(history: History, key: str) -> bool:
    """Whether the row is to be read twice, and one reader has skipped what the other answered."""
    votes = history.labels.votes(key)
    is_alone = all(vote.rank == "person" for vote in votes) and len({vote.by for vote in votes}) == 1
    return history.team.overlap == 1 and is_alone and len(history.labels.readers(key)) > 1


def answered_both_ways(history: History) -> list[Example]:
    """The rows of checks whose second reading went against the same person's first, with nothing said since."""
    keys = dict.fromkeys(each.key or "" for again in history.ledger.rereads.values() for each in again.answers)
    both_ways = []
    for key in keys:
        votes = history.labels.votes(key)
        own = [vote for vote in votes if vote.by == votes[-1].by]
        if len(own) == 2 and own[1].was_asked and history.examples[key].row is not None:
            differ = any(own[0].says.get(name, yes) != yes for name, yes in own[1].says.items())
            both_ways += [history.examples[key]] * differ
    return both_ways
