"""How far a team agrees, and how reliable each labeller is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.classes import Classes, Verdicts
from nbmetaal.core.consensus import Ballot, is_contested
from nbmetaal.core.folding import counted
from nbmetaal.journal import History
from nbmetaal.learners.mistakes import Mistakes
from nbmetaal.learners.reliability import by_votes_alone

COLUMNS = ["by", "class", "shared", "sensitivity", "specificity", "reliability"]


@dataclass(frozen=True, eq=False)
class Agreement:
    """How far people agree on the rows that two or more have answered. A figure is None while those are too few.

    `labellers` has a line for each labeller and class. Its `sensitivity` is the share of the positives to which
    they say yes, its `specificity` the share of the other rows to which they say no, and `reliability` is
    the mean of the two, so that guessing scores 0.5. These are NaN for two people who disagree, until a model can
    tell which of them errs.
    """

    rows: int
    overall: float | None  # the share of pairs of people on one row who gave the same answer
    alpha: float | None  # Krippendorff's, over the classes: 1 is full agreement, and 0 is what chance gives
    labellers: pd.DataFrame

    def __str__(self) -> str:
        if self.overall is None:
            return "No row has answers from two people yet."
        beyond_chance = "" if self.alpha is None else f" Krippendorff's alpha is {self.alpha:.2f}."
        rows = counted(self.rows, "shared row")
        return f"On {rows}, two people agree {self.overall:.0%} of the time.{beyond_chance}"

    def __repr__(self) -> str:
        return f"{self}\n{self.labellers.round(2)}" if self.rows else str(self)

    def _repr_html_(self) -> str:
        table = self.labellers.round(2).to_html(index=False, max_rows=pd.get_option("display.max_rows"))
        return f"<p>{escape(str(self))}</p>{table if self.rows else ''}"


def agreement_of(history: History, judged: Mapping[str, Mistakes | None] | None = None) -> Agreement:
    """`judged` has the rates by each class's model, where there is one."""
    ballots, classes = list(history.labels.shared.values()), history.classes
    pairs = [_agree(*pair) for ballot in ballots for pair in combinations(ballot.words.values(), 2)]
    rates = [line for name in classes.names for line in _rates(ballots, name, (judged or {}).get(name))]
    rates.sort(key=lambda line: str(line[0]))
    labellers = pd.DataFrame([(*line, (line[-2] + line[-1]) / 2) for line in rates], columns=COLUMNS)
    return Agreement(len(ballots), float(np.mean(pairs)) if pairs else None, _alpha(ballots, classes), labellers)


def _rates(ballots: Sequence[Ballot], name: str, judged: Mistakes | None) -> list[tuple[Any, str, int, float, float]]:
    """How reliable each labeller is on a class. It is NaN for two who disagree, unless a model tells them apart."""
    shared = Counter(by for ballot in ballots for by, says in ballot.words.items() if name in says)
    if judged is None or not shared.keys() <= set(judged.readings.labellers):
        if len(shared) < 3 and any(map(is_contested, ballots)):
            return [(by, name, count, np.nan, np.nan) for by, count in shared.items()]
        judged = by_votes_alone(ballots, name)[0] if shared else None
    rates = dict(zip(judged.readings.labellers, np.transpose(judged.expected_rates), strict=True)) if judged else {}
    return [(by, name, count, 1 - rates[by][1], 1 - rates[by][0]) for by, count in shared.items()]


def _agree(one: Verdicts, other: Verdicts) -> bool:
    return all(one[name] == other[name] for name in one.keys() & other.keys())


def _alpha(ballots: Sequence[Ballot], classes: Classes) -> float | None:
    """One less the disagreement that was seen over what chance would give.

    Exclusive classes are one question, to which "none" is an answer like any other. Otherwise each class is a question
    of its own, and the disagreements are summed.
    """
    if classes.exclusive:
        questions = [[[str(classes.answer(says)) for says in ballot.words.values()] for ballot in ballots]]
    else:
        words = [ballot.words.values() for ballot in ballots]
        questions = [[[str(says[name]) for says in each if name in says] for each in words] for name in classes.names]
    seen = by_chance = 0.0
    for units in questions:
        pairable = [unit for unit in units if len(unit) > 1]
        seen += sum(map(_disagreement, pairable))
        by_chance += _disagreement([answer for unit in pairable for answer in unit])
    return 1 - seen / by_chance if by_chance else None


def _disagreement(answers: list[str]) -> float:
    """The pairs that differ, each weighted so that every answer counts once."""
    return (len(answers) ** 2 - sum(count**2 for count in Counter(answers).values())) / max(1, len(answers) - 1)
