"""The policy of `nm.FindAll`: read the likeliest rows first."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from nbmetaal.core.arrays import Bools, Ints
from nbmetaal.core.samples import Frame
from nbmetaal.core.stored import require_count
from nbmetaal.core.tasks import Plan, Request
from nbmetaal.core.team import part_of
from nbmetaal.policies.base import Policy
from nbmetaal.pool.items import frame_of, rows_in
from nbmetaal.primitives import GeneratePositive
from nbmetaal.state import State

LIKELIEST, ADDED = "Label-Likeliest", "Label-Added"
GROWTH = 0.03  # a round, as a share of the answers so far
ROWS_AN_ANSWER = 100_000  # a round has at least one task for so many rows, since ranking them takes time
LAG_FROM = 3  # in rounds of so many tasks the next ranking leaves out an answer, and so is made while that is given
LAG_EVERY = 50  # and one more for each so many
SLOW_TABLE = 20_000  # rows, from which on no round is too short for that
FEW_ADDED = 0.05  # of the open rows
MOST_WRITTEN = 3
PATIENCE = 4  # an example is asked for each time that fruitless reading has cost so many times its price
LARGE_TABLE = 200  # in the price of examples; most of a smaller table is read anyway before the advice to stop


@dataclass(frozen=True)
class Screen(Policy, stored_as="policies.Screen"):
    """Read the rows in the order of the learner's ranking, which learns from every answer.

    With nothing to rank by it draws at random. If that or the description finds nothing in a large table, it asks
    for a written example.

    Parameters
    ----------
    batch
        The most tasks between two rankings.

    Examples
    --------
    >>> session = nm.demo.practice(50, policy=nm.policies.Screen())
    >>> bool(session.labels()["label"].sum() > 10)  # rows at random would give 2
    True
    """

    batch: int = 1000

    def __post_init__(self) -> None:
        require_count("batch", self.batch)

    def decide(self, state: State) -> Plan | None:
        if _writing_pays(state) and (plan := GeneratePositive().plan(state, 1)):
            return Plan(plan.arm, plan.requests, "None has been found yet. An example shows what to look for.")
        least = max(1 + len(state.pool) // ROWS_AN_ANSWER, LAG_FROM * (len(state.pool) >= SLOW_TABLE))
        size = max(int(GROWTH * len(state.examples)), least, state.wanted)
        count = int(min(size, self.batch, state.affordable("label")))
        if not count or not state.allows("label"):
            return None
        if 0 < (added := _added(state)).sum() <= FEW_ADDED * state.open.sum():
            reason = "This row is new. Once the few new rows are read, your earlier reading counts in full again."
            return Plan(ADDED, _requests(state.sample(count, among=added)), reason)
        if (scores := state.trainer.rank(state.training)) is None:
            rows, reason = state.sample(count), "Drawn at random, until a row fits."
        else:
            rows, reason = state.best(scores, count), "The likeliest of the rows that are left."
        lag = 1 + len(rows) // LAG_EVERY if len(rows) >= LAG_FROM else 0
        return Plan(LIKELIEST, _requests(rows), reason, _ranked(state), lag) if len(rows) else None

    def prepare(self, state: State) -> Callable[[], object]:
        return partial(state.trainer.rank, state.training)


def _requests(rows: Ints) -> tuple[Request, ...]:
    return tuple(Request("label", row) for row in rows.tolist())


def _writing_pays(state: State) -> bool:
    label, write = state.prices.label, state.prices.generate
    if not (label and write) or any(example.label and not example.written for example in state.examples):
        return False
    asked = sum(past.kind == "generate" for past in state.rounds)
    fruitless = label * sum(not example.written for example in state.examples)
    is_large = label * int(state.open.sum()) > LARGE_TABLE * write
    return is_large and asked < MOST_WRITTEN and fruitless >= PATIENCE * write * (asked + 1) - 1e-9


def _ranked(state: State) -> dict[str, Any]:
    """The stopping rule must know which rows a ranking chose among. The first round on a table lists them."""
    frame = frame_of(state.pool)
    is_listed = any(past.numbers.get("ranked") == frame.name for past in reversed(state.rounds))
    team = state.view.history.team.parts(state.view.seat.name)
    parts = (
        {"parts": np.bincount(part_of(state.pool.keys[state.pool.askable], len(team)), minlength=len(team))}
        if team
        else {}
    )
    return {"ranked": frame.name, "team": team} | parts | ({} if is_listed else {"frame": [frame.bits, frame.packed]})


def _added(state: State) -> Bools:
    """The open rows that the table before this one lacked."""
    now = frame_of(state.pool)
    listed = [past.numbers for past in state.rounds if "frame" in past.numbers]
    if not listed or listed[-1]["ranked"] == now.name:
        return np.zeros(0, dtype=bool)
    return state.open & ~rows_in(Frame(*listed[-1]["frame"]), state.pool)
