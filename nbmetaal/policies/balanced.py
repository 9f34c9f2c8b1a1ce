"""Make-Balanced: the training rule of MB-CB and its baselines (Lin, Mausam and Weld 2018)."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from nbmetaal.core.stored import require_count
from nbmetaal.core.votes import Example
from nbmetaal.learners import Training
from nbmetaal.policies.base import Policy
from nbmetaal.pool import Pool
from nbmetaal.primitives import AddRandomNeg


def make_balanced(examples: list[Example], pool: Pool, seed: int, ratio: int, assume: bool = True) -> Training:
    """Hold the training set to `ratio` negatives for each positive.

    A labelled batch keeps its n positives and its first `ratio * max(n, 1)` negatives. Each written
    positive brings `ratio` assumed negatives. An answer that the person gave unasked, or took the
    trouble to correct, is always kept.

    Examples
    --------
    >>> session = nm.demo.practice(2, policy=nm.policies.GL())
    >>> len(nm.policies.make_balanced(session.history.trainable(), session.pool, seed=0, ratio=3).assumed)
    6
    """
    positives = Counter(example.round for example in examples if example.label)
    room: dict[int, int] = {}
    kept = []
    for example in examples:
        if not (example.label or example.round is None or example.corrected or example.key is None):
            room[example.round] = room.get(example.round, ratio * max(positives[example.round], 1)) - 1
            if room[example.round] < 0:
                continue
        kept.append(example)
    written = sum(example.label and example.written for example in kept) if assume else 0
    return Training(kept, AddRandomNeg().draw(examples, pool, seed, ratio * written))


@dataclass(frozen=True, kw_only=True)
class Balanced(Policy):
    """A policy that asks in batches of `batch` and trains by Make-Balanced."""

    batch: int = 50
    ratio: int = 3

    def __post_init__(self) -> None:
        require_count("batch", self.batch)
        require_count("ratio", self.ratio)

    def training(self, examples: list[Example], pool: Pool, seed: int) -> Training:
        return make_balanced(examples, pool, seed, self.ratio)
