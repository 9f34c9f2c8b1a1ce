import math
from dataclasses import dataclass
from statistics import fmean

import pytest

from nbmetaal.experiments import lesson
from nbmetaal.primitives import Primitive


def bandit(bonus):
    def choose_arm(costs, exploration):
        pulls = sum(map(len, costs.values()))
        untried = [arm for arm, seen in costs.items() if not seen]
        if untried:
            return untried[0]
        return min(costs, key=lambda arm: fmean(costs[arm]) - bonus(exploration, math.log(pulls) / len(costs[arm])))

    return choose_arm


def keyword(matches):
    @dataclass(frozen=True)
    class LabelKeyword(Primitive):
        word: str

        def choose(self, state, count):
            return [row for row, text in enumerate(state.pool.inputs) if matches(self.word, text)]

    return LabelKeyword


def cost_per_positive(spent, positives):
    return spent / positives


@pytest.mark.parametrize(
    "attempt",
    [
        lesson.cost_per_positive,
        lesson.choose_arm,
        lesson.LabelKeyword,
        bandit(lambda exploration, doubt: (exploration * doubt) ** 0.5),
        keyword(lambda word, text: word in text.casefold()),
    ],
)
def test_a_right_attempt_is_kept(attempt, capsys):
    assert lesson.check(attempt) is attempt
    assert "is right" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("attempt", "hint"),
    [
        (cost_per_positive, "ZeroDivisionError"),
        (bandit(lambda exploration, doubt: -math.sqrt(exploration * doubt)), "subtracted"),
        (bandit(lambda exploration, doubt: math.sqrt(2 * exploration * doubt)), "sqrt"),
        (keyword(lambda word, text: word in text), "they asked [0, 3, 5]"),
    ],
)
def test_a_wrong_attempt_gets_a_hint_and_the_solution(attempt, hint, capsys):
    assert lesson.check(attempt) is getattr(lesson, attempt.__name__)
    assert hint in capsys.readouterr().out
