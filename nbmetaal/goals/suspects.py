"""How likely each inherited label is to be wrong.

Three witnesses speak of each row, and none has seen its label: the model, the row's nearest neighbours, and a smooth
fit. The neighbours follow a class that is made of many small groups, which a line cannot. The smooth fit is steadier
where classes shade into each other. EM finds each witness's weight for each class, together with how often a row of
that class was given another label.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import is_
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.neighbors import NearestNeighbors

from nbmetaal.core.arrays import Bools, Floats, Ints
from nbmetaal.core.classes import NONE, Classes
from nbmetaal.core.votes import Example
from nbmetaal.exploring.likeness import vectors_of
from nbmetaal.features.blocks import evenly_spaced
from nbmetaal.goals.evidence import Odds
from nbmetaal.goals.unseen import odds_of
from nbmetaal.learners import Learner, Trainer, Training
from nbmetaal.learners.weighing import foreseen
from nbmetaal.pool import Pool

NEIGHBOURS = 10
NO_MODEL = -10.0  # the log-odds of a class that has none
# A prior for the weights of a constant and of the three witnesses: with few labels, the model alone is believed.
WEIGHTS, WEIGHT_DOUBTS = np.array([0.0, 1.0, 0.0, 0.0]), np.array([2.0, 0.5, 4.0, 4.0])
FIRST_GUESS = 0.05  # of the share of wrong labels
FIRMNESS = 100  # each class's share is drawn toward that of all classes, as if by so many rows
STEPS, LEAST_CURVATURE = 40, 0.02

_LATEST: WeakKeyDictionary[Trainer, Suspects] = WeakKeyDictionary()


def suspects_of(classes: Classes, known: list[Example], each: Sequence[tuple[Trainer, Training]]) -> Suspects:
    """The estimate and the advice to stop ask for the same ones, so the latest are kept. `each` is by class."""
    (trainer, _), odds = each[0], [odds_of(*one) for one in each]
    new, kept = Suspects(classes, known, odds, trainer.pool, trainer.learner), _LATEST.get(trainer)
    if kept is None or kept.labels != new.labels or not all(map(is_, kept.odds, odds)):
        _LATEST[trainer] = kept = new
    return kept


def known_among(examples: Mapping[str, Example]) -> list[Example]:
    """The rows that came with a label."""
    return [each for each in examples.values() if each.row is not None and each.votes[0].rank == "known"]


def is_unread(example: Example) -> bool:
    return example.votes[-1].rank == "known"


@dataclass(frozen=True)
class Suspects:
    """Each array has a line for each of the `known` rows. `odds` are each class's, for the whole table."""

    classes: Classes
    known: list[Example]
    odds: list[Odds | None]
    pool: Pool
    learner: Learner

    @cached_property
    def labels(self) -> tuple[Any, ...]:
        """All that is taken from the `classes` and the `known` rows."""
        return self.classes, [(each.row, each.votes[0].says, each.says, is_unread(each)) for each in self.known]

    @cached_property
    def read(self) -> Bools:
        return np.array([not is_unread(each) for each in self.known], dtype=bool)

    @cached_property
    def has_class(self) -> Bools:
        return np.asarray(self._old.any(axis=1))

    @cached_property
    def mended(self) -> Bools:
        return self.read & (self._old != self._now).any(axis=1)

    @cached_property
    def chances(self) -> Floats:
        """That each old label is wrong."""
        return 1 - (self._beliefs[1] * self._as_options(self._old)).sum(axis=2).prod(axis=1)

    def doubts(self, name: str) -> Floats:
        """For each row of the table, the chance that its unread label is wrong about this class."""
        column, doubts = self.classes.names.index(name), np.zeros(len(self.pool))
        chances = self._beliefs[1][..., :-1].reshape(len(self.known), -1)[:, column]
        doubts[np.array([each.row for each in self.known])] = np.abs(chances - self._now[:, column])
        return doubts

    def reason(self, place: int) -> str:
        chances = self._beliefs[0][place]
        flags = (np.arange(chances.shape[1] - 1) == chances.argmax(axis=1)[:, None]).ravel()
        old, new = self._spoken(self._old[place]), self._spoken(flags)
        return f"The old label is {old}, and the model {'doubts it' if new == old else f'suggests {new}'}."

    @cached_property
    def _beliefs(self) -> tuple[Floats, Floats]:
        """The chance of each option, by the witnesses alone and with the row's own label too."""
        old, now, witnesses = self._as_options(self._old), self._as_options(self._now), self._witnesses()
        # Where every row was given a class, none is no option.
        is_option = np.ones(old.shape[2], dtype=bool)
        is_option[-1] = old.shape[2] == 2 or (old | now)[..., -1].any()
        weights, rates = np.tile(WEIGHTS, (len(witnesses), 1)), np.full(old.shape[1:], FIRST_GUESS)
        for _ in range(STEPS):
            chances = expit(witnesses @ weights[:, :, None])[..., 0]
            before = _shares(self._as_options(chances.T) * is_option)
            after = _shares(before * np.where(old, 1 - rates, rates / (is_option.sum() - 1)))
            after[self.read] = now[self.read]
            wrong, rows = (after * ~old).sum(axis=0), after.sum(axis=0)
            rates = np.clip((wrong + FIRMNESS * wrong.sum() / rows.sum()) / (rows + FIRMNESS), 1e-4, 0.5)
            weights += _newton_step(witnesses, weights, chances, after[..., :-1].reshape(len(old), -1).T)
        return before, after

    def _as_options(self, of_classes: Floats | Bools) -> Any:
        """By row, question and option. Exclusive classes are one question, and others one each. None comes last."""
        each = of_classes[:, None, :] if self.classes.exclusive else of_classes[:, :, None]
        return np.concatenate([each, (1 - each).prod(axis=2, keepdims=True).astype(each.dtype)], axis=2)

    def _witnesses(self) -> Floats:
        """By class, row and witness, with a constant first."""
        rows, pool, labels = np.array([each.row for each in self.known]), self.pool, self._now.astype(float)
        vectors = vectors_of(pool, self.learner)
        neighbours = pool.cached(("neighbours", id(vectors), rows.tobytes()), lambda _: _neighbours(vectors[rows]))
        model = np.array([odds.strict[rows] if odds else np.full(len(rows), NO_MODEL) for odds in self.odds])
        near = neighbours @ (labels - labels.mean(axis=0))
        smooth = foreseen(np.column_stack([np.ones(len(rows)), vectors[rows]]), labels.T)
        return np.stack([np.ones_like(smooth), model, near.T, smooth], axis=2)

    @cached_property
    def _old(self) -> Bools:
        return self._table([each.votes[0].says for each in self.known])

    @cached_property
    def _now(self) -> Bools:
        return self._table([each.says for each in self.known])

    def _table(self, verdicts: list[Mapping[str, bool]]) -> Bools:
        names = self.classes.names
        lines = [[says.get(name, False) for name in names] for says in verdicts]
        return np.array(lines, dtype=bool).reshape(-1, len(names))

    def _spoken(self, flags: Bools) -> str:
        if not self.classes.named:
            return "Yes" if flags[0] else "No"
        return " and ".join(f"“{name}”" for name, yes in zip(self.classes.names, flags, strict=True) if yes) or NONE


def _neighbours(vectors: Floats) -> sparse.csr_array:
    """The matrix that averages over each row's nearest others. In a large table they are sought in a sample."""
    among: Ints = evenly_spaced(len(vectors))
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS + 1, len(among))).fit(vectors[among])
    nearest = among[search.kneighbors(vectors, return_distance=False)]
    rows, places = np.nonzero(nearest != np.arange(len(vectors))[:, None])
    return sparse.csr_array((1 / np.bincount(rows)[rows], (rows, nearest[rows, places])), (len(vectors),) * 2)


def _newton_step(witnesses: Floats, weights: Floats, chances: Floats, truth: Floats) -> Floats:
    """Of each class's logistic regression. A floor under the curvature keeps it from overshooting."""
    across, curvature = witnesses.transpose(0, 2, 1), np.maximum(chances * (1 - chances), LEAST_CURVATURE)
    slopes = across @ (truth - chances)[..., None] + ((WEIGHTS - weights) / WEIGHT_DOUBTS**2)[..., None]
    return np.linalg.solve((across * curvature[:, None]) @ witnesses + np.diag(WEIGHT_DOUBTS**-2), slopes)[..., 0]


def _shares(weights: Floats) -> Floats:
    return weights / (weights.sum(axis=2, keepdims=True) + 1e-300)
