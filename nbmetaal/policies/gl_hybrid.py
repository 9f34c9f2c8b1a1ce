"""GL-Hybrid (Attenberg and Provost 2010)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from nbmetaal.core.rounds import Round
from nbmetaal.core.tasks import Plan
from nbmetaal.core.votes import Example
from nbmetaal.learners import Training
from nbmetaal.learners.scores import confusion_scores
from nbmetaal.policies.baselines import GL
from nbmetaal.policies.mbcb import PAPER_LABEL_PRICE
from nbmetaal.pool import prepare
from nbmetaal.primitives import LabelActive
from nbmetaal.state import State

FOLDS = 5
LEAST_RECORDS = 6
RECORDS_IN_LINE = 4


@dataclass(frozen=True)
class GLHybrid(GL, stored_as="policies.GLHybrid"):
    """Guided learning until its learning curve flattens, then uncertainty sampling for good.

    The curve is the training set's cross-validated F1. `threshold` is a slope per dollar at the
    paper's prices, and is scaled by the label price.

    Examples
    --------
    >>> policy = nm.policies.GLHybrid(batch=2, threshold=1)
    >>> session = nm.demo.practice(14, policy=policy, learner=nm.learners.BagOfWords())
    >>> [past.kind for past in session.history.rounds[4:7]]
    ['generate', 'generate', 'label']
    """

    threshold: float = 0.00005
    name: ClassVar[str] = "GL-Hybrid"

    def decide(self, state: State) -> Plan | None:
        if any((past.outcome or {}).get("switch") for past in state.rounds):
            return LabelActive().plan(state, self.batch) or super().decide(state)
        return super().decide(state)

    def measure(self, state: State, finished: Round) -> dict[str, Any]:
        if finished.kind != "generate" or not finished.answers or not state.training.has_both_classes:
            return {}
        f1 = cross_validated_f1(state)
        curve = [(past.spent, past.outcome["f1"]) for past in state.rounds if past.outcome]
        slope = final_slope([*curve, (finished.spent, f1)])
        dollar = (state.prices.label or PAPER_LABEL_PRICE) / PAPER_LABEL_PRICE
        is_flat = slope is not None and slope * dollar < self.threshold
        return {"f1": f1, "slope": slope, "threshold": self.threshold / dollar, "switch": is_flat}


def final_slope(curve: list[tuple[float, float]]) -> float | None:
    """The slope of a line through the last few (spending, F1) records; None while there are too few."""
    if len(curve) < LEAST_RECORDS:
        return None
    spending, f1 = np.transpose(curve[-RECORDS_IN_LINE:])
    return float(np.polyfit(spending, f1, 1)[0])


def cross_validated_f1(state: State) -> float:
    training, trainer = state.training, state.trainer
    # As a pool of its own, the training set is tokenised once for all the folds.
    own = prepare([*state.pool.inputs[training.rows], *training.outside_inputs(state.pool)])
    examples = [
        Example(row, "label", label, None, own.key(row), row, "fold", 0.0)
        for row, label in enumerate(training.labels.tolist())
    ]
    shuffled = state.rng("folds").permutation(len(own))
    folds = np.empty(len(own), dtype=int)
    folds[shuffled[np.argsort(training.labels[shuffled], kind="stable")]] = np.arange(len(own)) % FOLDS
    scores = []
    for fold in np.unique(folds):
        held = folds == fold
        rest = Training([example for example, out in zip(examples, held, strict=True) if not out])
        model = trainer.learner.fit(own, rest, trainer.target, trainer.seed)
        scores.append(confusion_scores(training.labels[held], model.predictions(own)[held])["f1"] if model else 0)
    return float(np.mean(scores))
