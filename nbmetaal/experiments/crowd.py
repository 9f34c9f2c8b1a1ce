"""A simulated crowd."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from nbmetaal.arrays import generator
from nbmetaal.core.tasks import SKIP, Answer, Task


class Crowd:
    """An oracle that answers from the truth. It skips what it has no recorded answer for.

    Args:
        truth: The true label of each row.
        written: Positives to hand in when asked to write one; each is used once, in a seeded order.
        edits: For a positive's text, a near miss that a person made of it.
        error_rate: The share of rows whose label it gets wrong, the same ones however it is asked.

    >>> Crowd([False, True])(Task("label", 1, "...", 0.03, "Label-Random", "", "r0-0"))
    True
    """

    def __init__(
        self,
        truth: ArrayLike,
        written: Sequence[str] = (),
        edits: Mapping[str, str] | None = None,
        *,
        error_rate: float = 0.0,
        seed: int = 0,
    ) -> None:
        if not 0 <= error_rate <= 1:
            raise ValueError(f"error_rate must be from 0 to 1; got {error_rate!r}.")
        labels = np.asarray(truth, dtype=bool)
        self._labels = labels ^ (generator(seed, 0, "errors").random(len(labels)) < error_rate)
        self._unused = generator(seed, 0, "written").permutation(np.array(written, dtype=object)).tolist()
        self._handed_in: dict[str, str] = {}
        self._edits = {original.strip(): edit for original, edit in (edits or {}).items()}

    def __call__(self, task: Task) -> Answer:
        if task.kind == "label":
            return bool(self._labels[task.row])
        if task.kind == "negate":
            return self._edits.get((task.text or "").strip(), SKIP)
        # By ticket, so that a task that is asked again after an undo gets the same text.
        if task.ticket not in self._handed_in and self._unused:
            self._handed_in[task.ticket] = self._unused.pop()
        return self._handed_in.get(task.ticket, SKIP)
