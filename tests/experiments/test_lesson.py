import math
import re
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np
import pandas as pd
import pytest

import nbmetaal as nm
from nbmetaal.core.stored import describe, rebuild
from nbmetaal.experiments import lesson
from nbmetaal.primitives import Primitive


def bandit(
    bonus=lambda exploration, total, own: (exploration * math.log(total) / own) ** 0.5,
    estimate=fmean,
    untried=-math.inf,
    lowest=math.inf,
    total=lambda costs: sum(map(len, costs.values())),
    arms=list,
    seen_as=float,
):
    def choose_arm(costs, exploration):
        best, least = next(iter(costs)), lowest
        for arm in arms(costs):
            seen = costs[arm]
            bound = seen_as(estimate(seen) - bonus(exploration, total(costs), len(seen))) if seen else untried
            if bound < least:
                best, least = arm, bound
        return best

    return choose_arm


def with_arrays():
    def choose_arm(costs, exploration):
        pulls = np.array([len(seen) for seen in costs.values()])
        means = np.array([np.mean(seen or 0) for seen in costs.values()])
        bounds = means - np.sqrt(exploration) * np.sqrt(np.log(pulls.sum()) / pulls) if pulls.all() else pulls
        return np.array(list(costs))[bounds.argmin()]

    return choose_arm


def without_ties(costs, exploration):
    best = lesson.choose_arm(costs, exploration)
    return None if costs[best] and list(costs.values()).count(costs[best]) > 1 else best


def free_as_untried(costs, exploration):
    return lesson.choose_arm({arm: seen if any(seen) else [] for arm, seen in costs.items()}, exploration)


def chooser(choose):
    def choose_arm(costs, exploration):
        return choose(costs, exploration)

    return choose_arm


def keyword(
    matches=lambda word, text: word.casefold() in text.casefold(),
    offer=lambda rows, count: rows[:count],
    is_open=lambda state, row: state.open[row],
    base=Primitive,
):
    @dataclass(frozen=True)
    class LabelKeyword(base):
        word: str

        def choose(self, state, count):
            texts = enumerate(state.pool.inputs)
            return offer([row for row, text in texts if is_open(state, row) and matches(self.word, text)], count)

    return LabelKeyword


def cost(formula):
    def cost_per_positive(spent, positives):
        return formula(spent, positives)

    return cost_per_positive


RIGHT = [
    lesson.cost_per_positive,
    cost(lambda spent, positives: spent / positives if positives else spent),
    cost(lambda spent, positives: np.float64(spent) * (1 / np.clip(positives, 1, None))),
    lesson.choose_arm,
    bandit(),
    bandit(arms=reversed),
    bandit(arms=sorted, estimate=lambda seen: sum(seen) / len(seen)),
    with_arrays(),
    lesson.LabelKeyword,
    keyword(),
    keyword(lambda word, text: re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE)),
    keyword(offer=lambda rows, count: iter(rows[::-1][:count])),
    keyword(offer=lambda rows, count: pd.Index(rows)[:count]),
    keyword(offer=lambda rows, count: [nm.Request("label", row) for row in rows[:count]]),
]
WRONG = [
    (cost(lambda spent, positives: spent / positives), "(0.6, 0) should give 0.6, but it raised ZeroDivisionError"),
    (cost(lambda spent, positives: None), "Is a return missing?"),
    (cost(lambda spent, positives: "0.15"), "should give 0.15, but it gave '0.15'"),
    (cost(lambda spent, positives: spent / (positives + 1)), "but it gave"),
    (cost(lambda spent, positives: round(spent / max(positives, 1), 4)), "but it gave"),
    (cost(lambda spent, positives: min(spent / max(positives, 1), 100)), "but it gave"),
    (cost(lambda spent, positives: (spent or 1) / (positives or 1)), "(0, 0) should give 0.0"),
    (bandit(estimate=lambda costs: costs[0]), "should give 'b', but it gave 'a'"),
    *[(bandit(estimate=wrong), "but it gave") for wrong in (median, min, sum, lambda costs: costs[-1])],
    (bandit(estimate=lambda costs: fmean(set(costs))), "but it gave"),
    (bandit(estimate=lambda costs: fmean(costs[-10:])), "but it gave"),
    *[(bandit(untried=bound), "should give") for bound in (0, -1, -999, math.inf)],
    *[(bandit(lowest=start), "but it gave") for start in (0, 1, 999)],
    (bandit(total=lambda costs: max(1, sum(map(len, list(costs.values())[:2])))), "but it gave"),
    (bandit(total=lambda costs: max(map(len, costs.values()))), "but it gave"),
    (bandit(total=len), "but it gave"),
    (bandit(arms=lambda costs: list(costs)[:3]), "but it gave"),
    (bandit(seen_as=lambda bound: max(bound, 0)), "but it gave"),
    (bandit(seen_as=lambda bound: round(bound, 4)), "but it gave"),
    (bandit(seen_as=abs), "but it gave"),
    (bandit(lambda exploration, total, own: 0), "but it gave"),
    (bandit(lambda exploration, total, own: -math.sqrt(exploration * math.log(total) / own)), "but it gave"),
    (bandit(lambda exploration, total, own: math.sqrt(2 * exploration * math.log(total) / own)), "but it gave"),
    (bandit(lambda exploration, total, own: math.sqrt(exploration * math.log(total + 1) / own)), "but it gave"),
    (bandit(lambda exploration, total, own: math.sqrt(exploration * math.log2(total) / own)), "but it gave"),
    (bandit(lambda exploration, total, own: math.sqrt(exploration * math.log(total) / (own + 1))), "but it gave"),
    (bandit(lambda exploration, total, own: math.sqrt((exploration or 1) * math.log(total) / own)), "but it gave"),
    (bandit(lambda exploration, total, own: exploration * math.sqrt(math.log(total) / own)), "but it gave"),
    (chooser(without_ties), "should give 'b' or 'c', but it gave None"),
    (chooser(free_as_untried), "should give 'b', but it gave 'a'"),
    (keyword(is_open=lambda state, row: state.open[row] and row < 1000), "on 1,207 texts that end in"),
    (keyword(lambda word, text: word in text), "should give [2, 3, 5], but it gave [3]"),
    (keyword(lambda word, text: "card" in text.lower()), "LabelKeyword('hello')"),
    (keyword(lambda word, text: word in text.lower()), "LabelKeyword('Card')"),
    (keyword(lambda word, text: word.lower() in text.lower().split()), "should give [1, 6], but it gave [1]"),
    (keyword(lambda word, text: re.search(word, text, re.IGNORECASE)), "but it"),
    (keyword(is_open=lambda state, row: True), "but it gave [0, 2, 3, 5]"),
    (keyword(is_open=lambda state, row: row > 0), "but it gave"),
    (keyword(offer=lambda rows, count: rows[:2]), "but it gave [2, 3]"),
    (keyword(offer=lambda rows, count: rows), "any 1 of the rows"),
    (keyword(offer=lambda rows, count: rows[:1] * min(count, len(rows))), "but it gave [2, 2, 2]"),
    (keyword(offer=lambda rows, count: None), "Is a return missing?"),
    (keyword(base=object), "must be a subclass"),
]


@pytest.mark.parametrize("attempt", RIGHT)
def test_a_right_attempt_is_kept(attempt, capsys):
    assert lesson.check(attempt) is attempt
    assert "is right" in capsys.readouterr().out


@pytest.mark.parametrize(("attempt", "hint"), WRONG)
def test_a_wrong_attempt_is_shown_the_input_and_both_results(attempt, hint, capsys):
    assert lesson.check(attempt) is getattr(lesson, attempt.__name__)
    assert hint in capsys.readouterr().out


@pytest.mark.parametrize(("number", "name"), [(1, "cost_per_positive"), (2, "choose_arm"), (3, "LabelKeyword")])
def test_a_printed_solution_passes_when_it_is_pasted_alone(number, name):
    notebook = {"__name__": "__main__"}
    exec(re.split(r"# Exercise \d\n", lesson.solutions())[number], notebook)
    assert lesson.check(notebook[name]) is notebook[name]
    assert type(rebuild(describe(lesson.LabelKeyword("card")))) is lesson.LabelKeyword


def test_a_lambda_is_known_by_the_name_that_it_was_given(capsys):
    notebook = {"lesson": lesson}
    for body, is_right in (("spent / max(found, 1)", True), ("spent", False)):
        exec(f"cost_per_positive = lambda spent, found: {body}\nkept = lesson.check(cost_per_positive)", notebook)
        assert notebook["kept"] is (notebook["cost_per_positive"] if is_right else lesson.cost_per_positive)
        assert ("is right" in capsys.readouterr().out) == is_right
    with pytest.raises(ValueError, match="one of the names"):
        lesson.check(lambda spent, found: spent)
