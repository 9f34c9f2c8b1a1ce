"""Composing the demo's messages, their truth and their near misses from a seed."""

from __future__ import annotations

import random
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.classes import NONE
from nbmetaal.demo.phrases import FEE, FRAUD, LOST, OTHER, PARTS, REFUND
from nbmetaal.experiments.crowd import Crowd
from nbmetaal.experiments.protocol import Problem
from nbmetaal.pool import prepare
from nbmetaal.session import Session

TARGET = "a customer reports fraud on their account"
GUIDELINES = (
    "Yes: theft, a scam, or any use of the account that the customer did not allow.\n"
    "No: mistakes, lost cards that nobody has used, and general questions about fraud."
)
CLASSES = {
    "fraud": TARGET,
    "lost": "a customer has lost their card",
    "fee": "a customer asks about a fee that they were charged",
    "refund": "a customer is waiting for a refund",
}
CLASS_SHARE = 0.03  # of the tickets, for each class
MOST_ROWS, MOST_TICKETS = 100_000, 20_000
NEAR_MISS_SHARE = 0.08  # of the negatives, so that no single word gives the class away
WRITTEN = 700
TEST_POSITIVES = 60


def messages(rows: int = 4000, skew: float = 24, seed: int = 0) -> pd.DataFrame:
    """Synthetic messages in a `text` column, with `skew` others for each report of fraud.

    It holds no answers: `problem` with the same arguments has the same rows and their truth.

    Examples
    --------
    >>> nm.demo.messages(rows=100)["text"][0]
    'Dear team, my salary of $240 was due on Monday and is not in my current account.'
    """
    return problem(rows, skew, seed).pool.table.copy()


def crowd(rows: int = 4000, skew: float = 24, seed: int = 0, *, error_rate: float = 0.0) -> Crowd:
    """An oracle for `messages` with the same arguments. It labels, writes positives and edits near misses.

    Examples
    --------
    >>> nm.Session(nm.demo.messages(100), None).run(nm.demo.crowd(100), tasks=5, progress=False)
    5
    """
    known = problem(rows, skew, seed)
    return Crowd(known.truth, known.written, known.edits, error_rate=error_rate, seed=seed, rows=known.pool)


def practice(tasks: int = 60, **settings: Any) -> Session:
    """A session in memory on `messages()`, in which `crowd()` has answered so many tasks. `settings` go to it.

    Examples
    --------
    >>> len(nm.demo.practice(10, policy=nm.policies.LabelRandom()).labels())
    10
    """
    settings.setdefault("target", TARGET)
    session = Session(problem(4000, 24, 0).pool, None, **settings)
    session.run(crowd(), tasks=tasks, progress=False)
    return session


@lru_cache(maxsize=4)
def problem(rows: int = 4000, skew: float = 24, seed: int = 0) -> Problem:
    """The demo for a simulation: pool, truth, a test set at the same skew, written positives and their edits.

    Examples
    --------
    >>> int(nm.demo.problem(rows=1000, skew=9).truth.sum())
    100
    """
    if not (2 <= rows <= MOST_ROWS and 1 <= skew <= 999):
        raise ValueError(f"The demo takes 2 to {MOST_ROWS:,} rows and a skew of 1 to 999; got {rows!r} and {skew!r}.")
    writer = _Writer(seed)
    positives = max(1, round(rows / (1 + skew)))
    texts, truth = writer.mixture(positives, rows - positives)
    test, test_truth = writer.mixture(TEST_POSITIVES, round(TEST_POSITIVES * skew))
    written = [writer.message(FRAUD, fraud=True) for _ in range(WRITTEN)]
    return Problem(prepare(texts), np.array(truth), prepare(test), np.array(test_truth), TARGET, written, writer.edits)


def tickets(rows: int = 4000, seed: int = 0) -> pd.DataFrame:
    """Synthetic messages in a `text` column, of which a few are of each of `CLASSES`. It holds no answers.

    Examples
    --------
    >>> nm.demo.tickets(100).shape
    (100, 1)
    """
    return _tickets(rows, seed)[["text"]].copy()


def ticket_classes(rows: int = 4000, seed: int = 0) -> pd.Series:
    """The true class of each of `tickets` with the same arguments, or "none".

    Examples
    --------
    >>> sorted(set(nm.demo.ticket_classes()))
    ['fee', 'fraud', 'lost', 'none', 'refund']
    """
    return _tickets(rows, seed)["label"].copy()


def ticket_crowd(classes: Collection[str] = tuple(CLASSES), rows: int = 4000, seed: int = 0) -> Crowd:
    """An oracle for `tickets` with the same arguments. It answers "none" for a class that is not among `classes`.

    Examples
    --------
    >>> session = nm.Session(nm.demo.tickets(100), None, target=nm.demo.CLASSES)
    >>> session.run(nm.demo.ticket_crowd(rows=100), tasks=5, progress=False)
    5
    """
    truth = ticket_classes(rows, seed)
    return Crowd(truth.where(truth.isin(list(classes)), NONE), rows=tickets(rows, seed))


@lru_cache(maxsize=4)
def _tickets(rows: int, seed: int) -> pd.DataFrame:
    if not 2 <= rows <= MOST_TICKETS:
        raise ValueError(f"The demo of several classes takes 2 to {MOST_TICKETS:,} rows; got {rows!r}.")
    unrelated = [phrase for phrase in OTHER if not re.search(r"lost|refund of|charged \{a fee", phrase)]
    phrases = {"fraud": FRAUD, "lost": LOST, "fee": FEE, "refund": REFUND, NONE: unrelated}
    shares = [CLASS_SHARE] * len(CLASSES) + [1 - CLASS_SHARE * len(CLASSES)]
    labels, writer = random.Random(seed).choices(list(phrases), shares, k=rows), _Writer(seed)
    return pd.DataFrame({"text": [writer.message(phrases[name], name == "fraud") for name in labels], "label": labels})


class _Writer:
    """Composes messages, never the same one twice."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._used: set[str] = set()
        self.edits: dict[str, str] = {}

    def mixture(self, positives: int, negatives: int) -> tuple[list[str], list[bool]]:
        truth = [True] * positives + [False] * negatives
        self._random.shuffle(truth)
        sources = [FRAUD if fraud or self._random.random() < NEAR_MISS_SHARE else OTHER for fraud in truth]
        return [self.message(source, fraud) for source, fraud in zip(sources, truth, strict=True)], truth

    def message(self, templates: Sequence[str], fraud: bool) -> str:
        while True:
            both = self._expand(f"<open>{self._random.choice(templates)}<close>")
            report, innocent = (_capitalised(re.sub(r"\[(.*?)/(.*?)\]", side, both)) for side in (r"\1", r"\2"))
            if (text := report if fraud else innocent) not in self._used:
                break
        self._used.add(text)
        if fraud:
            self.edits[report] = innocent
        return text

    def _expand(self, template: str) -> str:
        filled = re.sub(r"<(\w+)>", lambda part: PARTS[part[1]], template)
        while "{" in filled:
            filled = re.sub(r"\{([^{}]*)\}", lambda choice: self._random.choice(choice[1].split("|")), filled)
        return filled


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
