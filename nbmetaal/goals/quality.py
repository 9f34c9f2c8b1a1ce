"""How good the model of one class is."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from nbmetaal.core.arrays import Floats
from nbmetaal.core.estimate import Estimate
from nbmetaal.goals.checked import Checked
from nbmetaal.goals.decision import Decision
from nbmetaal.goals.evidence import Flags
from nbmetaal.goals.snapshot import Snapshot
from nbmetaal.journal import ClassView
from nbmetaal.learners import Trainer
from nbmetaal.state import TrainingRule


class Quality:
    """The answers, what the checks among them speak for, and the decision that is made of both."""

    def __init__(self, view: ClassView, trainer: Trainer, rule: TrainingRule, read_once: dict[str, list[str]]) -> None:
        self.snapshot = snapshot = Snapshot(view, trainer, rule, read_once)
        self.checked = Checked(snapshot, view)
        self.decision = Decision(snapshot, self.checked, view.history.cuts.get(view.name) or trainer.learner.cut_rule)
        # In the export, an unsure label overrides the model. A check stands for the rows that are marked as its own
        # row was before it.
        displaced = (each for key, each in view.history.labels.displaced.items() if key in snapshot.examples)
        self._marks = {each.row: each.says[view.name] for each in displaced if view.name in each.says}
        self._marks |= {each.row: each.label for each in snapshot.unsure.values()}

    def estimate(self, flags: Callable[[], Flags], doubts: Callable[[], Floats], in_full: bool) -> Estimate:
        """`flags` gives this class's, beside the other classes, and `doubts` its `Suspects.doubts`."""
        checked = self.checked
        if checked.gives_estimate:
            evidence = checked.evidence(self._as_exported(flags()))
            evidence = replace(evidence, doubts=doubts()) if checked.answers.known.any() else evidence
            estimate = evidence.estimate() if in_full else evidence.ranges()
            estimate = estimate if self.decision.model else replace(estimate, recall=None)
        else:
            unchecked = checked.uncovered if checked.is_enough else 0
            estimate = Estimate(unchecked=unchecked, skipped=checked.skipped, owed=checked.owed)
        return replace(estimate, checks=checked.count, outdated=checked.outdated)

    def _as_exported(self, flags: Flags) -> Flags:
        yes, no = (self.snapshot.mask(row for row, mark in self._marks.items() if mark == side) for side in (1, 0))
        return flags._replace(own=(flags.own | yes) & ~no)
