"""The arms that `Auto` adds to the paper's primitives, for rows that have no answer yet."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from nbmetaal.core.arrays import Floats, Ints
from nbmetaal.core.rounds import Round
from nbmetaal.core.stored import name_of
from nbmetaal.features.phrases import STEM
from nbmetaal.features.vocabulary import words
from nbmetaal.learners import Trainer
from nbmetaal.learners.default import first_questions
from nbmetaal.primitives import LabelActive, Primitive
from nbmetaal.state import State

MATCHES = 20_000  # the best matches of a description that are kept; nobody reads further
ZIPF = 1.2  # a match is drawn by its rank to minus this power, since the very best tend to repeat each other
TELLING, SENTENCE = 4, 3  # the letters of a word that tells, and how many such words say more than their topic
LITERAL = 1000  # the best matches that are searched for the description's own words
CANDIDATES, CANDIDATES_A_ROW = 300, 2  # the rows nearest the boundary, among which the most telling are chosen
CONTROL_EVERY, CONTROLS_FROM = 20, 40  # answers; the first ones teach too much to spare any

_MATCHES: WeakKeyDictionary[Trainer, Ints] = WeakKeyDictionary()


@dataclass(frozen=True)
class SearchTarget(Primitive, stored_as="policies.SearchTarget"):
    """Label rows that resemble the target's description: mostly the best matches, and a few from further down.

    Examples
    --------
    >>> policy = nm.policies.Auto([nm.policies.SearchTarget()])
    >>> nm.Session(["where is my parcel", "my card was stolen"], None, target="a stolen card", policy=policy).ask().row
    1
    """

    name: ClassVar[str] = "Search-Target"
    promise: ClassVar[float | None] = 0.5

    def choose(self, state: State, count: int) -> Ints:
        matches = _matches(state.trainer, state.view.former)
        matches = matches[state.open[matches]]
        trainer = state.trainer
        if len(matches) and not (state.examples or state.view.former) and trainer.leads is None:
            return first_questions(trainer.learner.space(trainer.pool), trainer.target, matches[:CANDIDATES], count)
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

    For a model that weighs its answers, one row in twenty is drawn at random. Nearly all of those are plain
    negatives, so they show how often a labeller says yes by mistake.

    Examples
    --------
    >>> nm.demo.practice(10, policy=nm.policies.Auto([nm.policies.LabelBoundary()])).ask().source
    'Label-Active'
    """

    def choose(self, state: State, count: int) -> Ints:
        if (model := state.model) is None:
            return super().choose(state, count)
        answers = len(state.examples)
        is_due = state.trainer.learner.weighs_answers and answers >= CONTROLS_FROM
        controls = (answers + count) // CONTROL_EVERY - answers // CONTROL_EVERY if is_due else 0
        near = state.best(-np.abs(model.scores - model.boundary), max(CANDIDATES, CANDIDATES_A_ROW * count))
        drawn = state.sample(controls, "controls") if controls else near[:0]
        return np.concatenate([model.most_telling(near[~np.isin(near, drawn)], count - len(drawn)), drawn])

    def reason(self, state: State) -> str:
        return "The model is unsure of rows like this."


@dataclass(frozen=True)
class LabelBy(_LabelUnsure):
    """A query strategy as an arm under its own name."""

    @property
    def name(self) -> str:
        return name_of(self.strategy)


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
        order = np.empty(0, dtype=int) if likeness is None else _best(likeness, np.flatnonzero(trainer.pool.askable))
        _MATCHES[trainer] = _literal_first(order, trainer) if trainer.leads is None and not former else order
    return _MATCHES[trainer]


def _best(likeness: Floats, rows: Ints) -> Ints:
    """Only those near the top are sorted, since a key press may be waiting."""
    if len(rows) > MATCHES:
        distances = -likeness[rows]
        rows = rows[~(distances > np.partition(distances, MATCHES)[MATCHES])]
    return rows[np.argsort(-likeness[rows], kind="stable")][:MATCHES]


def _literal_first(matches: Ints, trainer: Trainer) -> Ints:
    """Word vectors blur a sentence into its topic. So matches that hold all of its telling words go first."""
    stems = {word[:STEM] for word in words(trainer.target) if len(word) >= TELLING}
    if len(stems) < SENTENCE:
        return matches
    held = [stems & {word[:STEM] for word in words(trainer.pool.text(row))} for row in matches[:LITERAL].tolist()]
    in_use = set().union(*held)
    literal = [place for place, own in enumerate(held) if len(own) == len(in_use) >= SENTENCE]
    return np.concatenate([matches[literal], np.delete(matches, literal)])
