"""The goal of one who has inherited labels: find the wrong ones with the least reading."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nbmetaal.core.arrays import Floats
from nbmetaal.core.folding import counted
from nbmetaal.core.goal import Goal
from nbmetaal.core.rounds import REASONS
from nbmetaal.core.tasks import Plan, Request
from nbmetaal.goals.several import Qualities, SharedSignal
from nbmetaal.goals.suspects import Suspects, is_unread, known_among, suspects_of
from nbmetaal.state import State

REREAD = "Re-Read"
LEAST_ROUND, ROUND_SHARE, CLASSES_A_ROUND = 20, 0.01, 10  # a round costs a fit of every class, so it grows with those
LEAST_READ = 10  # of the labels with a class, and of those with none
WORTH_READING = 0.05  # the chance of being wrong, under which nobody need read a label again


@dataclass(frozen=True)
class CleanLabels(Goal, stored_as="goals.CleanLabels"):
    """Take `labels=` for one labeller's votes, and ask the likeliest wrong ones first.

    Each task's reason names the old class and the one that the model suggests. `stop_signal()` has the labels that
    were `read` and `mended`, and a guess at the wrong ones that are `left`.

    Examples
    --------
    >>> known = nm.demo.problem(300, 4)
    >>> old = known.truth.copy()
    >>> old[7] = not old[7]
    >>> session = nm.Session(known.pool, None, target=known.target, labels=old, goal=nm.CleanLabels())
    >>> _ = session.run(nm.demo.crowd(300, 4), tasks=30, progress=False)
    >>> session.stop_signal().mended
    1
    """

    def reward(self, chance: Any) -> Any:
        return 1 - chance

    def duty(self, state: State, states: Mapping[str, State]) -> Plan | None:
        """Once every known label has been read, the policy goes on with the other rows."""
        history = state.view.history
        if state is not next(iter(states.values())) or not (state.allows("label") and state.affordable("label")):
            return None
        known = known_among(history.examples)
        is_open = [
            is_unread(each) and state.view.is_own(each.row) and each.key not in history.labels.skips for each in known
        ]
        if not any(is_open):
            return None
        suspects = suspects_of(history.classes, known, [(each.trainer, each.training) for each in states.values()])
        size = max(LEAST_ROUND, ROUND_SHARE * len(known)) * (1 + len(states) // CLASSES_A_ROUND)
        order = np.argsort(-np.where(is_open, _worth_of(suspects), -1), kind="stable")
        places = order[: int(min(size, sum(is_open), state.affordable("label")))].tolist()
        requests = tuple(Request("label", known[place].row) for place in places)
        reasons = {REASONS: [suspects.reason(place) for place in places]}
        return Plan(REREAD, requests, "The model doubts this label most.", reasons, lag=len(places) // 10, again=True)

    def stop_signals(self, qualities: Qualities) -> SharedSignal:
        return SharedSignal(qualities.classes.names, CleanSignal.of(qualities.suspects))


def _worth_of(suspects: Suspects) -> Floats:
    """Each label's chance of being wrong, but a few with a class and a few with none are always worth reading.

    Only reading tells labels that miss a fixed share of a class from a class that is hard to tell.
    """
    worth = suspects.chances.copy()
    for side in (suspects.has_class, ~suspects.has_class):
        unread = np.flatnonzero(side & ~suspects.read)
        lacking = max(LEAST_READ - np.count_nonzero(side & suspects.read), 0)
        likeliest = unread[np.argsort(-worth[unread], kind="stable")[:lacking]]
        worth[likeliest] = np.maximum(worth[likeliest], WORTH_READING)
    return worth


@dataclass(frozen=True)
class CleanSignal:
    """`left` is the model's guess. It cannot see a wrong label that it agrees with."""

    stop: bool
    read: int
    mended: int
    unread: int
    left: int

    @classmethod
    def of(cls, suspects: Suspects) -> CleanSignal:
        chances = suspects.chances[~suspects.read] if suspects.known else np.zeros(0)
        counts = int(suspects.read.sum()), int(suspects.mended.sum()), len(chances), round(float(chances.sum()))
        if not len(chances):
            return cls(True, *counts)
        is_tried = suspects.read.sum() >= LEAST_ROUND
        return cls(bool(is_tried and _worth_of(suspects)[~suspects.read].max() < WORTH_READING), *counts)

    @property
    def reason(self) -> str:
        if not self.unread:
            return (
                "You can stop: every known label has been read."
                if self.read
                else "There are no known labels. Pass labels=."
            )
        left = f"about {self.left:,} of the {counted(self.unread, 'unread label')} may be wrong"
        return f"You can stop: the model doubts no label much, though {left}." if self.stop else f"Keep going: {left}."

    def __str__(self) -> str:
        return f"{self.reason} You have read {self.read:,}, and changed {self.mended:,}."
