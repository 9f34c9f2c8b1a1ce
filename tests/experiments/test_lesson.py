import math
from dataclasses import dataclass
from statistics import fmean

import pytest

from nbmetaal.experiments import lesson
from nbmetaal.primitives import Primitive


def bandit(bonus=lambda exploration, total, own: (exploration * math.log(total) / own) ** 0.5, estimate=fmean):
    def choose_arm(costs, exploration):
        total, untried = sum(map(len, costs.values())), [arm for arm, seen in costs.items() if not seen]
        if untried:
            return untried[0]
        return min(costs, key=lambda arm: estimate(costs[arm]) - bonus(exploration, total, len(costs[arm])))

    return choose_arm


def keyword(matches=lambda word, text: word.casefold() in text.casefold(), most=lambda count: count):
    @dataclass(frozen=True)
    class LabelKeyword(Primitive):
        word: str

        def choose(self, state, count):
            rows = [row for row, text in enumerate(state.pool.inputs) if state.open[row] and matches(self.word, text)]
            return rows[: most(count)] if most else None

    return LabelKeyword


def cost(formula):
    def cost_per_positive(spent, positives):
        return formula(spent, positives)

    return cost_per_positive


@pytest.mark.parametrize(
    "attempt", [lesson.cost_per_positive, lesson.choose_arm, lesson.LabelKeyword, bandit(), keyword()]
)
def test_a_right_attempt_is_kept(attempt, capsys):
    assert lesson.check(attempt) is attempt
    assert "is right" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("attempt", "hint"),
    [
        (cost(lambda spent, positives: spent / positives), "(0.6, 0) should give 0.6, but it raised ZeroDivisionError"),
        (cost(lambda spent, positives: None), "Is a return missing?"),
        (cost(lambda spent, positives: "0.15"), "should give 0.15, but it gave '0.15'"),
        (bandit(estimate=lambda costs: costs[0]), "should give 'b', but it gave 'a'"),
        (bandit(estimate=lambda costs: costs[-1]), "but it gave"),
        (bandit(lambda exploration, total, own: -math.sqrt(exploration * math.log(total) / own)), "but it gave"),
        (bandit(lambda exploration, total, own: math.sqrt(2 * exploration * math.log(total) / own)), "but it gave"),
        (bandit(lambda exploration, total, own: math.sqrt(exploration * math.log(total + 1) / own)), "but it gave"),
        (keyword(lambda word, text: word in text), "should give [2, 3, 5], but it gave [3]"),
        (keyword(lambda word, text: "card" in text.lower()), "LabelKeyword('hello')"),
        (keyword(lambda word, text: word in text.lower()), "LabelKeyword('Card')"),
        (keyword(most=lambda count: 2), "but it gave [2, 3]"),
        (keyword(most=lambda count: 99), "any 1 of the rows"),
        (keyword(most=None), "Is a return missing?"),
    ],
)
def test_a_wrong_attempt_is_shown_the_input_and_both_results(attempt, hint, capsys):
    assert lesson.check(attempt) is getattr(lesson, attempt.__name__)
    assert hint in capsys.readouterr().out
