"""The rows that a member owes because a colleague was given them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.stats import rankdata

from nbmetaal.core.arrays import Ints
from nbmetaal.core.money import to_units
from nbmetaal.core.tasks import Plan, Request
from nbmetaal.journal import History
from nbmetaal.journal.owing import owed_on, read_once, units_free
from nbmetaal.learners import Trainer
from nbmetaal.pool import Pool
from nbmetaal.state import State

SHARED = "Shared"
REASON = "A colleague answers this row too, so that your agreement can be measured."
AT_ONCE = 20  # second readings in one round
AHEAD = 5  # a share of rows is owed this many answers early
EQUAL_RANKS = 20  # so many best matches have nearly the same chance


def shared_round(state: State) -> Plan | None:
    """The shared rows that this member owes, if any."""
    history, name = state.view.history, state.view.seat.name
    team = history.team
    if not (team.overlap and name and name in team.members and len(team.members) > 1 and state.allows("label")):
        return None
    keys = islice(_second_readings(history, name), AT_ONCE) if team.reads_twice else _share(state, name)
    rows = [row for key in keys if (row := state.pool.locate(key)) is not None]
    requests = tuple(Request("label", row) for row in rows[: _affordable(state, len(rows))])
    return Plan(SHARED, requests, REASON, lag=1, again=True) if requests else None


def _affordable(state: State, count: int) -> int:
    """How many of these the budget covers. Second readings may use the money that is kept back for them."""
    if not state.view.history.team.reads_twice:
        return int(min(count, state.affordable("label")))
    free = units_free(state.view.history, state.prices, state.budget)
    return int(min(count, max(free, 0) / to_units(state.prices.label or 1)))


def _second_readings(history: History, name: str) -> Iterator[str]:
    """The rows that one other person has read, then those that a colleague is about to."""
    for key, readers in read_once(history).items():
        if name in readers and not owed_on(history, key):
            yield key
    for owed in history.ledger.open_assignments():
        key, is_colleagues = owed.key or "", owed.seat.name != name and owed.seat.name in history.team.members
        if is_colleagues and owed_on(history, key) == [owed] and not history.labels.readers(key):
            yield from [key] * (name in history.team.readers_of(key))


def _share(state: State, name: str) -> Iterator[str]:
    """As many of colleagues' rows as bring this member up to the overlap.

    While the file shows none, as when each has a file of their own, they are the first of a list that is the same
    for all.
    """
    history = state.view.history
    mine, theirs = set(), dict[str, bool]()  # for each of theirs, whether it is a shared row to them too
    for past in history.rounds:
        for each in past.slots:
            if each.kind == "label" and each.key and each.row is not None and each.state != "returned":
                if each.seat.name == name:
                    mine.add(each.key)
                elif each.seat.name in history.team.members:
                    theirs[each.key] = past.arm == SHARED or theirs.get(each.key, False)
    quota = int(history.team.overlap * (len(mine) + AHEAD))
    if theirs:
        candidates = sorted(theirs.keys() - mine, key=lambda key: (not theirs[key], key))
    else:
        common = _common_list(state.trainer, tuple(sorted(history.classes.descriptions.values())))[:quota]
        candidates = [key for key in map(state.pool.key, common.tolist()) if key not in mine]
    checks = {each.key for sample in history.audits for each in sample.slots}
    askable = (key for key in candidates if key not in checks and _takes_vote(history, key, name))
    return islice(askable, max(0, quota - len(mine & theirs.keys())))


def _takes_vote(history: History, key: str, name: str) -> bool:
    labels = history.labels
    is_ruled = key in labels.withdrawn or any(vote.rank == "ruling" for vote in labels.votes(key))
    return not (is_ruled or labels.has_had_say(name, key))


def _common_list(trainer: Trainer, descriptions: tuple[str, ...]) -> Ints:
    """The rows in an order that all members arrive at, whatever their answers, seeds and machines.

    Rows at random would hold too few positives. So each row draws a lot from its own key, and its chance
    falls with its rank by likeness to a description: as many come from the first hundred as from the next thousand.
    """

    def listed(pool: Pool) -> Ints:
        rows = np.flatnonzero(pool.askable)
        found = (trainer.learner.likeness(pool, text) for text in descriptions if text.strip())
        ranks = [rankdata(-each[rows]) for each in found if each is not None] or [np.zeros(len(rows))]
        return rows[np.argsort(pool.keys[rows] / 2.0**64 * (np.min(ranks, axis=0) + EQUAL_RANKS))]

    return trainer.pool.cached(("common list", repr(trainer.learner), descriptions), listed)
