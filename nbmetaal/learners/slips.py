"""How often a labeller slips, by the control questions: rows that are all but sure to be negatives."""

from __future__ import annotations

from collections.abc import Iterable

from nbmetaal.core.votes import Example

CONTROL = "Control"  # the source of their answers
LEAST_YESES, LEAST_SHARE = 3, 0.04  # fewer may be true positives that the model does not know yet
MOST_SHARE = 0.15


def slips_among(examples: Iterable[Example]) -> float | None:
    """The share of wrong answers, if the controls show more than is always allowed for."""
    labels = [example.label for example in examples if example.source == CONTROL]
    if sum(labels) < max(LEAST_YESES, LEAST_SHARE * len(labels)):
        return None
    return min(sum(labels) / len(labels), MOST_SHARE)
