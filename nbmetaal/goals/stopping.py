"""Whether as many answers again would improve the model."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from nbmetaal.core.arrays import Bools
from nbmetaal.core.votes import Example
from nbmetaal.goals.snapshot import Snapshot
from nbmetaal.learners.scores import confusion_scores

RECENT_SHARE = 0.2
LEAST_RECENT = 30
# The rule of `has_settled`. These were chosen on simulated runs; docs/results.md has its record on others.
LEAST_ANSWERS = 150
MOST_DRIFT, MOST_DRIFT_AN_ANSWER = 0.08, 0.025 / 100
MOST_PROMISE = 0.025

TOO_EARLY = "It is too early to say whether to stop: keep going."
LEARNING = "The model may still be learning: keep going."
SETTLED = "You can stop: as many answers again would probably improve the model very little."
UNCHECKED = "A quality check tells whether it is good enough."
RENEWED = "The table or the target has changed, so it is too early to say whether to stop: keep going."
EXHAUSTED = "You can stop: no row is left to ask."


@dataclass(frozen=True)
class StopSignal:
    """What the latest answers have bought. `stop` is None while it is too early to say."""

    stop: bool | None = None
    answers: int = 0  # the last fifth of them, which the next three describe
    cost: float = 0.0
    positives: int = 0  # found among the rows
    change: float | None = None  # from 0, where the model flags the same rows as before them, to 1
    drift: float | None = None  # the same over the last half of the answers
    reason: str = TOO_EARLY

    def __str__(self) -> str:
        if self.change is None:
            return self.reason
        return (
            f"{self.reason} The last {self.answers:,} answers found {self.positives:,} "
            f"positive{'' if self.positives == 1 else 's'} and changed {self.change:.0%} of what the model flags."
        )


def stop_signal(snapshot: Snapshot, is_unchecked: bool) -> StopSignal:
    given = [example for example in snapshot.trainable if example.source != "known" and not example.in_bulk]
    recent = given[-max(LEAST_RECENT, round(RECENT_SHARE * len(given))) :]
    is_early = len(given) < 2 * LEAST_RECENT
    positives = sum(example.label and not example.written for example in recent)
    signal = StopSignal() if is_early else StopSignal(None, len(recent), sum(each.cost for each in recent), positives)
    if not (snapshot.open & ~snapshot.mask(snapshot.reading.in_bulk)).any():
        return replace(signal, stop=True, reason=EXHAUSTED)
    if word := no_positives((snapshot.examples | snapshot.unsure).values(), snapshot.name_for_users):
        check = ", or check the quality" * is_unchecked
        return replace(signal, reason=f"{word} Search for words that one would have{check}.")
    if is_early or (model := snapshot.fitted()) is None or not (flags := model.predictions(snapshot.pool)).any():
        return signal
    if given[-LEAST_RECENT].id < snapshot.renewed:
        return replace(signal, reason=RENEWED)
    change, drift = (_change_over(snapshot, last, flags) for last in (recent, given[len(given) // 2 :]))
    settled = has_settled(len(given), drift, positives / len(recent))
    reason = SETTLED + f" {UNCHECKED}" * is_unchecked if settled else LEARNING
    return replace(signal, stop=settled, change=change, drift=drift, reason=reason)


def _change_over(snapshot: Snapshot, last: list[Example], flags: Bools) -> float:
    """How far today's flags differ from those of a model without the last answers: 1 less their F1."""
    ids = {example.id for example in last}
    before = snapshot.trainer.fit_anew(snapshot.training_on([e for e in snapshot.trainable if e.id not in ids]))
    return 1 - confusion_scores(before.predictions(snapshot.pool), flags)["f1"] if before else 1.0


def has_settled(answers: int, drift: float, positive_share: float) -> bool:
    """Whether doubling the answers is likely to gain under 3 points of F1.

    The last doubling is the guide: `drift` is the change in the flags over it. A model can rest for a
    while before it meets a new kind of positive, so the drift must be small for the answers that it took.
    And it tends to be progress rather than noise as far as recent answers are still positive.
    """
    slow = drift <= min(MOST_DRIFT, MOST_DRIFT_AN_ANSWER * answers / 2)
    return answers >= LEAST_ANSWERS and slow and drift * positive_share <= MOST_PROMISE


def no_positives(examples: Iterable[Example], name: str | None) -> str:
    """A word that there may be nothing to find, once many rows were answered and none fits. Otherwise empty."""
    rows = 0
    for example in examples:
        if example.label and not example.written:
            return ""
        rows += not example.written
    if rows < LEAST_RECENT:
        return ""
    fits, sought = (f"is of the class {name!r}", "such rows") if name else ("fits", "positives")
    return f"None of the {rows:,} rows answered so far {fits}, so your table may hold no {sought}, or very few."
