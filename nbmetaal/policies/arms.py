"""The arms that `Auto` adds to the paper's primitives, for rows that have no answer yet."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from nbmetaal.core.arrays import Floats, Ints
from nbmetaal.core.rounds import Round
from nbmetaal.core.stored import name_of
from nbmetaal.learners import Model, Trainer
from nbmetaal.primitives import LabelActive, Primitive
from nbmetaal.state import State

MATCHES = 20_000  # the best matches of a description that are kept; nobody reads further
ZIPF = 1.2  # a match is drawn by its rank to minus this power, since the very best tend to repeat each other
CANDIDATES, CANDIDATES_A_ROW = 300, 2  # the rows nearest the boundary, among which the most telling are chosen
CONTROLS_FROM = 80  # answers; the first ones teach too much to spare any
CONTROL_EVERY, CONTROL_EVERY_IN_DOUBT = 30, 6  # answers

_MATCHES: WeakKeyDictionary[Trainer, Ints] = WeakKeyDictionary()


@dataclass(frozen=True)
class SearchTarget(Primitive, stored_as="policies.SearchTarget"):
    """Label rows that resemble the target's description: mostly the best matches, and a few from further down.

    For the default learner the first ones are those that would tell its prior most.

    Examples
    --------
    >>> policy = nm.policies.Auto([nm.policies.SearchTarget()])
    >>> nm.Session(["where is my parcel", "my card was stolen"], None, target="a stolen card", policy=policy).ask().row
    1
    """

    name: ClassVar[str] = "Search-Target"
    promise: ClassVar[float | None] = 0.5

    def choose(self, state: State, count: int) -> Ints:
        trainer, former = state.trainer, state.view.former
        matches = _matches(trainer, former)
        matches = matches[state.open[matches]]
        if len(matches) and not (state.examples or former) and trainer.leads is None:
            first = trainer.learner.first_questions(trainer.pool, trainer.target, matches[:CANDIDATES], count)
            if first is not None:
                return first
        luck = state.rng("search").gumbel(size=len(matches)) - ZIPF * np.log1p(np.arange(len(matches)))
        return matches[np.sort(np.argsort(-luck)[:count])]

    def prepare(self, state: State) -> Callable[[], object]:
        return partial(_matches, state.trainer, state.view.former)

    def reason(self, state: State) -> str:
        if state.trainer.leads is not None:
            return "The classifier that you started from ranks this row high."
        return "Found by searching for your description."


@dataclass(frozen=True)
class _LabelUnsure(LabelActive):
    """Its reward is half the distance between an answer and the chance that the model gave it.

    For a model that is right on average, that is the reward for positives alone. But every answer counts, so a
    model that expects too much is corrected, and a few answers tell two strategies apart.
    """

    def measure(self, state: State, finished: Round) -> dict[str, Any]:
        chances = dict(zip((slot.key for slot in finished.slots), finished.numbers.get("chances", ()), strict=False))
        distances = (abs(each.label - chances[each.key]) for each in finished.answers if each.key in chances)
        return {"surprise": round(sum(distances) / 2, 3)}


@dataclass(frozen=True)
class LabelBoundary(_LabelUnsure, stored_as="policies.LabelBoundary"):
    """Label the rows near the model's boundary whose answers would tell it most.

    For a model that weighs its answers, a few rows are drawn from the less likely ones. Nearly all of those are
    plain negatives, so they show how often a labeller says yes by mistake. They are more while that is in doubt.

    Examples
    --------
    >>> nm.demo.practice(10, policy=nm.policies.Auto([nm.policies.LabelBoundary()])).ask().source
    'Label-Active'
    """

    def choose(self, state: State, count: int) -> Ints:
        if (model := state.model) is None:
            return super().choose(state, count)
        near = state.best(-np.abs(model.scores - model.boundary), max(CANDIDATES, CANDIDATES_A_ROW * count))
        drawn = _controls(state, model, count)
        return np.concatenate([model.most_telling(near[~np.isin(near, drawn)], count - len(drawn)), drawn])

    def reason(self, state: State) -> str:
        return "The model is unsure of rows like this."


@dataclass(frozen=True)
class LabelBy(_LabelUnsure):
    """A query strategy as an arm under its own name."""

    @property
    def name(self) -> str:
        return name_of(self.strategy)


def _controls(state: State, model: Model, count: int) -> Ints:
    """The less likely half of some random rows."""
    answers = len(state.examples)
    if model.mistakes is None or answers < CONTROLS_FROM:
        return np.empty(0, dtype=int)
    latest = max(state.examples, key=attrgetter("id"))
    every = CONTROL_EVERY_IN_DOUBT if model.mistakes.is_in_doubt(latest.by) else CONTROL_EVERY
    due = (answers + count) // every - answers // every
    rows = state.sample(2 * due, "controls") if due else np.empty(0, dtype=int)
    return rows[np.argsort(model.scores[rows])[:due]]


def likeness_of(trainer: Trainer, former: str = "") -> Floats | None:
    """How near each row is to the target. What a `former` description lacked counts double."""
    now, before = (
        trainer.learner.likeness(trainer.pool, text) if text.strip() else None for text in (trainer.target, former)
    )
    return now if now is None or before is None else 2 * now - before


def _matches(trainer: Trainer, former: str) -> Ints:
    """The askable rows that are most like the target, best first."""
    if trainer not in _MATCHES:
        likeness = likeness_of(trainer, former) if trainer.leads is None else trainer.leads
        rows = np.flatnonzero(trainer.pool.askable)
        _MATCHES[trainer] = rows[:0] if likeness is None else _best(likeness, rows)
    return _MATCHES[trainer]


def _best(likeness: Floats, rows: Ints) -> Ints:
    """Only those near the top are sorted, since a key press may be waiting."""
    if len(rows) > MATCHES:
        distances = -likeness[rows]
        rows = rows[~(distances > np.partition(distances, MATCHES)[MATCHES])]
    return rows[np.argsort(-likeness[rows], kind="stable")][:MATCHES]
