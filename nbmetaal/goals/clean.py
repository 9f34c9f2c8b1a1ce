"""The goal of one who has inherited labels: find the wrong ones with the least reading."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from nbmetaal.core.arrays import Bools, Floats, Ints
from nbmetaal.core.classes import NONE, Classes
from nbmetaal.core.folding import counted
from nbmetaal.core.goal import Goal
from nbmetaal.core.rounds import REASONS
from nbmetaal.core.tasks import Plan, Request
from nbmetaal.core.votes import Example
from nbmetaal.goals.several import Qualities, SharedSignal
from nbmetaal.goals.unseen import odds_of
from nbmetaal.state import State

REREAD = "Re-Read"
LEAST_ROUND, ROUND_SHARE, CLASSES_A_ROUND = 20, 0.01, 10  # a round costs a fit of every class, so it grows with those
FIRST_GUESS, STEPS = 0.05, 30  # of the share of wrong labels, and the steps of EM that improve it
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
        known = _known(history.examples)
        is_open = [
            _is_unread(each) and state.view.is_own(each.row) and each.key not in history.labels.skips for each in known
        ]
        if not any(is_open):
            return None
        unseen = {name: odds_of(each.trainer, each.training) for name, each in states.items()}
        suspects = Suspects(
            history.classes, known, {name: odds.strict if odds else None for name, odds in unseen.items()}
        )
        size = max(LEAST_ROUND, ROUND_SHARE * len(known)) * (1 + len(states) // CLASSES_A_ROUND)
        order = np.argsort(-np.where(is_open, suspects.chances, -1), kind="stable")
        places = order[: int(min(size, sum(is_open), state.affordable("label")))].tolist()
        requests = tuple(Request("label", known[place].row) for place in places)
        reasons = {REASONS: [suspects.reason(place) for place in places]}
        return Plan(REREAD, requests, "The model doubts this label most.", reasons, lag=len(places) // 10, again=True)

    def stop_signals(self, qualities: Qualities) -> SharedSignal:
        odds = {name: qualities.of(name).unseen_odds() for name in qualities.classes.names}
        suspects = Suspects(qualities.classes, _known(qualities.examples), odds)
        return SharedSignal(qualities.classes.names, CleanSignal.of(suspects))


def _known(examples: Mapping[str, Example]) -> list[Example]:
    return [each for each in examples.values() if each.row is not None and each.votes[0].rank == "known"]


def _is_unread(example: Example) -> bool:
    return example.votes[-1].rank == "known"


@dataclass(frozen=True)
class Suspects:
    """The rows that came with a label. `odds` are each class's for the whole table, as if it had not seen the row."""

    classes: Classes
    known: list[Example]
    odds: Mapping[str, Floats | None]

    @cached_property
    def read(self) -> Bools:
        return np.array([not _is_unread(each) for each in self.known], dtype=bool)

    @cached_property
    def mended(self) -> Bools:
        return self.read & (self._old != self._table([each.says for each in self.known])).any(axis=1)

    @cached_property
    def chances(self) -> Floats:
        """That each old label is wrong, if a wrong one is any other alike. EM finds the share of wrong ones."""
        (fits, others), rate = self._fits, FIRST_GUESS
        for _ in range(STEPS):
            wrong = rate * (1 - fits) / others
            each = wrong / (wrong + (1 - rate) * fits + 1e-12)
            each[self.read] = self.mended[self.read, None] / fits.shape[1]
            rate = float(np.clip(each.mean(), 1e-4, 0.5))
        return 1 - (1 - each).prod(axis=1)

    def reason(self, place: int) -> str:
        chances = self._model[place]
        flags = (
            (chances == chances.max()) & (chances > (1 - chances).prod()) if self.classes.exclusive else chances > 0.5
        )
        old, new = self._spoken(self._old[place]), self._spoken(flags)
        return f"The old label is {old}, and the model {'doubts it' if new == old else f'suggests {new}'}."

    @cached_property
    def _old(self) -> Bools:
        return self._table([each.votes[0].says for each in self.known])

    @cached_property
    def _model(self) -> Floats:
        rows: Ints = np.array([each.row for each in self.known], dtype=int)
        each = [np.zeros(len(rows)) if odds is None else expit(odds[rows].astype(float)) for odds in self.odds.values()]
        return np.column_stack(each)

    @property
    def _fits(self) -> tuple[Floats, int]:
        """The model's chance for the old answer to each question, and how many other answers a question has."""
        model, old = self._model, self._old
        if not self.classes.exclusive:
            return np.where(old, model, 1 - model), 1
        has_none = (~old.any(axis=1)).any() or model.shape[1] == 1
        none = (1 - model).prod(axis=1) * has_none
        own = np.where(old.any(axis=1), (model * old).sum(axis=1), none)
        return (own / (model.sum(axis=1) + none + 1e-12))[:, None], max(model.shape[1] - (not has_none), 1)

    def _table(self, verdicts: list[Mapping[str, bool]]) -> Bools:
        names = self.classes.names
        return np.array([[says.get(name, False) for name in names] for says in verdicts], dtype=bool).reshape(
            -1, len(names)
        )

    def _spoken(self, flags: Bools) -> str:
        if not self.classes.named:
            return "Yes" if flags[0] else "No"
        return " and ".join(f"“{name}”" for name, yes in zip(self.classes.names, flags, strict=True) if yes) or NONE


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
        return cls(bool(chances.max(initial=0) < WORTH_READING), *counts)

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
