"""A model agrees with much of what it was trained on, so those rows are judged as if it had not seen them.

A posterior tells that by itself. Any other learner is fitted again without them, a part at a time.
"""

from __future__ import annotations

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import expit

from nbmetaal.core.arrays import Floats, Ints, log_odds
from nbmetaal.core.votes import Example
from nbmetaal.goals.evidence import Odds
from nbmetaal.goals.snapshot import Snapshot
from nbmetaal.learners import Model, Trainer, Training
from nbmetaal.learners.cut import choose_cut

FOLDS, DOUBT_FOLDS = 10, 4
LEAST_FOR_DOUBTS = 10  # answers; with fewer, nearly each one is a surprise to the others
# Had a row that the policy chose not been in the table, other rows would have been asked. A good model would have met
# one that teaches much the same, which makes up for a share of the row's pull. A poor model might never have come to
# the row's neighbours, and would lose more than that pull. These are the least and the greatest share, by the model's
# expected F1, as measured on headlines, intents and complaints.
F1S, MADE_UP = (0.2, 0.65, 0.85), ((-0.15, -0.03, -0.03), (-0.03, 0.16, 0.75))
COMBED = 1 / 3  # both shares shrink where the policy has asked less than this part of the table's positives

_ODDS: WeakKeyDictionary[Model, Odds] = WeakKeyDictionary()


def odds_of(trainer: Trainer, training: Training) -> Odds | None:
    """Of this training set's model, if there is one."""
    if (model := trainer.fit(training)) is None:
        return None
    if model not in _ODDS:
        own, pool = log_odds(model.scores).astype(np.float32), trainer.pool
        chosen = [example for example in training.inside if example.round is not None]
        if held_out := model.held_out():
            advised = [answer for answer in training.advice if answer.row is not None]
            _ODDS[model] = _by_posterior(own, held_out, chosen + advised, pool.copies)
        else:
            _ODDS[model] = _by_refits(trainer, training, model, _rows(chosen), own)
    return _ODDS[model]


def _by_posterior(own: Floats, held_out: dict[int, float], chosen: list[Example], copies: Ints) -> Odds:
    rows, odds, pulls = np.array(list(held_out), dtype=int), own.copy(), np.zeros_like(own)
    odds[rows] = np.where(copies[rows] > 1, own[rows], list(held_out.values()))  # a repeated row recurs in new data
    cut, asked = choose_cut(odds, copies), _rows(chosen)
    found = len({example.row for example in chosen if example.label}) / (cut.prevalence * copies.sum())
    pulls[asked] = (own - odds)[asked] * min(found / COMBED, 1)
    return Odds(*(odds + float(np.interp(cut.f1, F1S, shares)) * pulls for shares in MADE_UP))


def _by_refits(trainer: Trainer, training: Training, model: Model, chosen: Ints, own: Floats) -> Odds:
    pool, odds = trainer.pool, Odds(own.copy(), own.copy())
    trained = trainer.weigher.settled(training).rows if model.trained is None else model.trained
    trained = trained[pool.copies[trained] == 1]
    for held in filter(len, (trained[fold::FOLDS] for fold in range(FOLDS))):
        rest, asked = training.without(held), held[np.isin(held, chosen)]
        blind = trainer.fit_anew(rest)
        odds.strict[held] = odds.lenient[held] = log_odds(blind.probabilities(pool.subset(held)) if blind else 0)
        if blind and len(asked) and (helped := trainer.fit_anew(_with_stand_ins(rest, len(asked), blind, model))):
            odds.lenient[asked] = log_odds(helped.probabilities(pool.subset(asked)))
    return odds


def _with_stand_ins(rest: Training, count: int, blind: Model, model: Model) -> Training:
    """Make up for `count` answers that were held out.

    Had their rows not been in the table, the policy would have asked others that teach the same. The
    unanswered rows on which the refit strays furthest from the model stand in, as the model labels them.
    """
    pool, free = model.pool, model.pool.askable.copy()
    free[_rows(rest.inside)] = free[rest.unseen] = False
    candidates = np.flatnonzero(free)
    strays = np.abs(blind.scores - model.scores)[candidates]
    rows = candidates[np.argpartition(-strays, count)[:count]] if count < len(candidates) else candidates
    stand_ins = [
        Example(0, "label", bool(model.scores[row] > model.boundary), None, pool.key(row), row, "stand-in", 0.0)
        for row in np.sort(rows).tolist()
    ]
    return replace(rest, examples=rest.examples + stand_ins, assumed=rest.assumed[~np.isin(rest.assumed, rows)])


def doubts(snapshot: Snapshot) -> dict[int, float]:
    """The rows that the model would contradict without their answers, the most strongly first, with its chance.

    Check answers are left out, since they have second readings of their own. So are confirmed ones.
    """
    answers = [each for each in snapshot.trainable if each.row is not None and not each.is_confirmed]
    if len(snapshot.trainable) < LEAST_FOR_DOUBTS:
        return {}
    if not (model := snapshot.fitted()) or (held_out := model.held_out()) is None:
        return _doubts_by_refits(snapshot.trainer, snapshot.training, answers)
    cut = float(log_odds(model.threshold))
    wrong = [each.row for each in answers if each.row in held_out and (held_out[each.row] > cut) != each.label]
    return {row: float(expit(held_out[row])) for row in sorted(wrong, key=lambda row: -abs(held_out[row] - cut))}


def _doubts_by_refits(trainer: Trainer, training: Training, answers: list[Example]) -> dict[int, float]:
    by_class, found = sorted(answers, key=lambda example: example.label), []
    for fold in filter(None, (by_class[start::DOUBT_FOLDS] for start in range(DOUBT_FOLDS))):
        rows, labels = _rows(fold), np.array([example.label for example in fold])
        if blind := trainer.fit_anew(training.without(rows)):
            chances = blind.probabilities(trainer.pool.subset(rows))
            strength = np.abs(log_odds(chances) - log_odds(blind.threshold))
            wrong = np.flatnonzero((chances > blind.threshold) != labels)
            found += [(strength[at], int(rows[at]), float(chances[at])) for at in wrong]
    return {row: chance for _, row, chance in sorted(found, reverse=True)}


def _rows(examples: list[Example]) -> Ints:
    return np.array([example.row for example in examples], dtype=int)
