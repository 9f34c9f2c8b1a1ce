"""How good the model is, and whether spending more is likely to help."""

from __future__ import annotations

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from nbmetaal.arrays import Bools, Ints, generator, log_odds
from nbmetaal.core.state import State, TrainingRule
from nbmetaal.core.tasks import Plan, Request
from nbmetaal.core.votes import Example
from nbmetaal.goals.estimate import LEAST_CHECKS, Checks, Estimate, draw_checks, intervals, tally
from nbmetaal.journal import History
from nbmetaal.learners import Model, Trainer
from nbmetaal.learners.scores import confusion_scores

FOLDS, DOUBT_FOLDS = 10, 4
RECENT_SHARE = 0.2
LEAST_RECENT = 30
STEADY = 0.95  # the F1 between two models' flags above which they count as the same

_UNSEEN_FLAGS: WeakKeyDictionary[Model, Bools] = WeakKeyDictionary()


@dataclass(frozen=True)
class StopSignal:
    """What the last fifth of the paid answers has bought. `stop` is None while it is too early to say."""

    stop: bool | None = None
    answers: int = 0
    cost: float = 0.0
    positives: int = 0  # found among the rows
    change: float | None = None  # from 0, where the model flags the same rows as before them, to 1

    def __str__(self) -> str:
        if self.change is None:
            return "Too early to say whether to stop: keep going."
        advice = (
            "More of the same is buying little. Check the quality, and stop if it will do."
            if self.stop
            else "The model is still learning: keep going."
        )
        return (
            f"The last {self.answers} answers cost {self.cost:.2f}, found {self.positives} "
            f"positive{'' if self.positives == 1 else 's'} and "
            f"changed {self.change:.0%} of what the model flags. {advice}"
        )


def plan_audit(state: State, model: Model | None, count: int, number: int) -> Plan:
    rows = np.flatnonzero(state.open)
    scores, threshold = (model.scores[rows], model.threshold) if model else (np.zeros(len(rows)), 0.5)
    rng = generator(state.trainer.seed, state.number, f"audit {number}")
    places, chances = draw_checks(scores, threshold, state.pool.copies[rows], count, rng)
    requests = tuple(Request("label", row) for row in rows[places].tolist())
    reason = "A quality check: drawn at random to measure the model, and kept out of its training."
    return Plan("Audit", requests, reason, {"chances": chances})


class Quality:
    """A snapshot of the answers, which can be judged without holding the session's lock."""

    def __init__(self, history: History, trainer: Trainer, rule: TrainingRule) -> None:
        self._trainer, self._rule, self._pool = trainer, rule, trainer.pool
        self._examples = history.trainable()
        self._answered = [example for example in history.examples.values() if example.row is not None]
        audit = history.audits[-1] if history.audits else None
        self._audit_event = audit.event if audit else np.inf
        drawn = zip(audit.slots, audit.chances, strict=True) if audit else ()
        answers = ((history.examples.get(slot.key or ""), chance) for slot, chance in drawn)
        self._checks = [
            (answer, chance)
            for answer, chance in answers
            if answer and answer.row is not None and answer.audit is not None
        ]

    def model(self, examples: list[Example] | None = None) -> Model | None:
        examples = self._examples if examples is None else examples
        return self._trainer.fit(self._rule(examples, self._pool, self._trainer.seed))

    def estimate(self) -> Estimate:
        pool, checks = self._pool, self._checks
        # Rows labelled since the audit were part of what it drew from, so its checks speak for them too.
        known = [example for example in self._examples if example.row is not None and example.id < self._audit_event]
        known += [answer for answer, chance in checks if chance >= 1]
        drawn = [(answer, chance) for answer, chance in checks if chance < 1]
        if len(self._answered) == pool.askable.sum():
            known, drawn = self._answered, []
        elif len(checks) < LEAST_CHECKS:
            return Estimate(checks=len(checks))
        model, flags = self.model(), self.unseen_flags()
        own_flags = model.predictions(pool) if model else flags
        rows, labels = _rows_and_labels([answer for answer, _ in drawn])
        precision, recall, prevalence = intervals(
            tally(flags, *_rows_and_labels(known), pool.copies),
            tally(own_flags, *_rows_and_labels(known), pool.copies),
            Checks(labels, flags[rows], pool.copies[rows] / [chance for _, chance in drawn]),
            generator(self._trainer.seed, 0, "estimate"),
        )
        return Estimate(precision, recall if model else None, prevalence, len(checks))

    def unseen_flags(self) -> Bools:
        """What the model flags, with each row that it was trained on scored by a refit that was not."""
        if (model := self.model()) is None:
            return np.zeros(len(self._pool), dtype=bool)
        if model not in _UNSEEN_FLAGS:
            trainer, pool, flags = self._trainer, self._pool, model.predictions(self._pool)
            training = self._rule(self._examples, pool, trainer.seed)
            trained = training.rows if model.trained is None else model.trained
            trained = trained[pool.copies[trained] == 1]  # a repeated row will recur in new data too
            for held in filter(len, (trained[fold::FOLDS] for fold in range(FOLDS))):
                blind = trainer.fit_anew(training.without(held))
                flags[held] = blind.probabilities(pool.subset(held)) > model.threshold if blind else False
            _UNSEEN_FLAGS[model] = flags
        return _UNSEEN_FLAGS[model]

    def doubts(self) -> dict[int, float]:
        """A model agrees with much of what it was trained on, so each answer is judged by one that has not seen it."""
        training = self._rule(self._examples, self._pool, self._trainer.seed)
        by_class, found = sorted(self._answered, key=lambda example: example.label), []
        for fold in filter(None, (by_class[start::DOUBT_FOLDS] for start in range(DOUBT_FOLDS))):
            rows, labels = _rows_and_labels(fold)
            if blind := self._trainer.fit_anew(training.without(rows)):
                chances = blind.probabilities(self._pool.subset(rows))
                strength = np.abs(log_odds(chances) - log_odds(blind.threshold))
                wrong = np.flatnonzero((chances > blind.threshold) != labels)
                found += [(strength[at], int(rows[at]), float(chances[at])) for at in wrong]
        return {row: chance for _, row, chance in sorted(found, reverse=True)}

    def stop_signal(self) -> StopSignal:
        paid = [example for example in self._examples if example.cost]
        recent = paid[-max(LEAST_RECENT, round(RECENT_SHARE * len(paid))) :]
        if len(paid) < 2 * LEAST_RECENT:
            return StopSignal()
        recent_ids = {example.id for example in recent}
        before, now = self.model([e for e in self._examples if e.id not in recent_ids]), self.model()
        bought = len(recent), sum(e.cost for e in recent), sum(e.label and not e.written for e in recent)
        if before is None or now is None or not now.predictions(self._pool).any():
            return StopSignal(None, *bought)
        agreement = confusion_scores(before.predictions(self._pool), now.predictions(self._pool))["f1"]
        return StopSignal(agreement >= STEADY, *bought, 1 - agreement)


def _rows_and_labels(examples: list[Example]) -> tuple[Ints, Bools]:
    rows, labels = [example.row for example in examples], [example.label for example in examples]
    return np.array(rows, dtype=int), np.array(labels, dtype=bool)
