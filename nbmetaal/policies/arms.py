"""The two arms that `Auto` adds to the paper's primitives."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit

from nbmetaal.arrays import Floats, Ints, log_odds
from nbmetaal.core.state import State
from nbmetaal.learners import Default
from nbmetaal.learners.default import DefaultModel
from nbmetaal.learners.features import unit_rows
from nbmetaal.pool import Pool, TextPool
from nbmetaal.primitives import LabelActive, Primitive

MATCHES = 20_000
CANDIDATES = 1000
COMPARED = 2000  # the latest answers that a candidate is compared with
BAND = 1.0  # in log-odds from the cut: the rows that the model is really unsure of


@dataclass(frozen=True)
class SearchTarget(Primitive, stored_as="policies.SearchTarget"):
    """Label rows that resemble the target's description: mostly the best matches, and a few from further down."""

    name: ClassVar[str] = "Search-Target"

    def choose(self, state: State, count: int) -> Ints:
        if not state.target.strip() or not isinstance(state.pool, TextPool):
            return np.empty(0, dtype=int)
        learner = state.trainer.learner if isinstance(state.trainer.learner, Default) else Default()

        def rank(pool: Pool) -> Ints:
            order = np.argsort(-learner.likeness(pool, state.target), kind="stable")
            return order[pool.askable[order]][:MATCHES]

        matches = state.pool.cached(("matches", learner, state.target), rank)
        matches = matches[state.open[matches]]
        # A draw by Zipf's law, since the very best matches tend to repeat each other.
        luck = state.rng("search").gumbel(size=len(matches)) - 1.2 * np.log1p(np.arange(len(matches)))
        return matches[np.sort(np.argsort(-luck)[:count])]

    def reason(self, state: State) -> str:
        return "Found by searching for your description."


@dataclass(frozen=True)
class LabelBoundary(LabelActive, stored_as="policies.LabelBoundary"):
    """Label-Active at the cut of best F1, also where a least precision or recall has moved the threshold.

    Once too few rows are left there, it fills up with rows unlike those that were answered. The next
    nearest would mostly repeat known negatives, while a kind of positive that is new scores low.
    """

    def choose(self, state: State, count: int) -> Ints:
        if not isinstance(model := state.model, DefaultModel):
            return super().choose(state, count)
        rows = state.best(-np.abs(model.scores - model.boundary), max(CANDIDATES, count))
        distance = np.abs(log_odds(model.scores[rows]) - log_odds(model.boundary))
        unsure = distance < BAND
        if unsure[:count].all():
            return rows[:count]
        doubt = expit(distance) * expit(-distance)
        return _varied(state, model.rows.dense, rows, np.where(unsure, np.inf, doubt), count)

    def reason(self, state: State) -> str:
        return "The model is unsure of rows like this."


def _varied(state: State, vectors: Floats, rows: Ints, merit: Floats, count: int) -> Ints:
    """The rows of most merit, each discounted by its likeness to the nearest that was answered or taken before it."""
    candidates = unit_rows(vectors[rows])
    answered = unit_rows(vectors[state.training.rows[: len(state.training.inside)][-COMPARED:]])
    likeness = (candidates @ answered.T).max(axis=1, initial=0)
    taken: list[int] = []
    for _ in range(min(count, len(rows))):
        worth = merit * (1.001 - likeness) ** 2
        worth[taken] = -1
        taken.append(int(worth.argmax()))
        likeness = np.maximum(likeness, candidates @ candidates[taken[-1]])
    return rows[taken]
