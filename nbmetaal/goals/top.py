"""Flagging a given number of rows."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from nbmetaal.core.arrays import Bools, Floats
from nbmetaal.learners.joint import lost_to_rivals

MOST_ROUNDS = 50


def threshold_for_top(scores: Floats, count: int) -> float:
    """Rows that tie at the last place are all left out, unless they are the very first."""
    if count >= len(scores):
        return 0.0
    (first_out, last_in), best = np.sort(np.partition(scores, -count - 1)[-count - 1 :])[:2], scores.max()
    if first_out == best:
        return float(scores[scores < best].max(initial=0))
    between = scores.dtype.type(first_out / 2 + last_in / 2)
    return float(between if between < last_in else first_out)


def flag_top(
    chances: Floats, flags: Bools, counts: Mapping[int, int], exclusive: bool
) -> tuple[Bools, dict[int, float]]:
    """The flags with so many rows in each of these columns, and those columns' thresholds.

    No threshold parts rows that tie for first place, so the earliest are taken. A class that loses a row to a rival
    takes its next one, which may in turn be a rival's.
    """
    flags, lost, thresholds = flags.copy(), np.zeros_like(flags), {}
    for _ in range(MOST_ROUNDS):
        for column, count in counts.items():
            scores = chances[:, column] * ~lost[:, column]
            thresholds[column] = threshold_for_top(scores, count)
            flags[:, column] = False
            flags[np.flatnonzero(scores > thresholds[column])[:count], column] = True
        lost = lost | lost_to_rivals(flags, chances, exclusive)
        if not (flags & lost)[:, list(counts)].any():
            break
    return flags, thresholds
