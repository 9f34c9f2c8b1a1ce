"""The exercises of the lesson notebook: their solutions, and the checks that mark an attempt."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from nbmetaal.arrays import Ints
from nbmetaal.core.state import State
from nbmetaal.learners import BagOfWords
from nbmetaal.policies import MBCB
from nbmetaal.primitives import Primitive
from nbmetaal.session import Session


def cost_per_positive(spent: float, positives: int) -> float:
    return spent / max(positives, 1)


def choose_arm(costs: dict[str, list[float]], exploration: float) -> str:
    pulls = sum(len(seen) for seen in costs.values())

    def bound(arm: str) -> float:
        if not costs[arm]:
            return -math.inf
        return fmean(costs[arm]) - math.sqrt(exploration * math.log(pulls) / len(costs[arm]))

    return min(costs, key=bound)


@dataclass(frozen=True)
class LabelKeyword(Primitive, stored_as="experiments.LabelKeyword"):
    word: str

    def choose(self, state: State, count: int) -> Ints:
        holds_word = np.array([self.word.lower() in text.lower() for text in state.pool.inputs])
        return state.sample(count, among=holds_word)


def _cost_faults(attempt: Any) -> Iterator[str]:
    for spent, positives, wanted in ((1.5, 10, 0.15), (0.3, 1, 0.3), (0.6, 0, 0.6)):
        if not math.isclose(found := attempt(spent, positives), wanted):
            yield f"{spent} spent on {positives} positives should give {wanted}, not {found}."


def _choice_faults(attempt: Any) -> Iterator[str]:
    often = [0.2] * 9  # with one pull of another arm at 0.5, the bounds cross at an exploration of 0.088
    cases: list[tuple[dict[str, list[float]], float, str, str]] = [
        ({"a": [0.3], "b": [0.1], "c": [0.2]}, 0, "b", "without exploration, the cheapest wins"),
        ({"a": [0.5, 0.1], "b": [0.2, 0.2, 0.35]}, 0, "b", "an arm's estimate is the mean of its costs"),
        ({"a": [0.1], "b": []}, 0, "b", "an arm that was never pulled goes first"),
        ({"a": []}, 1, "a", "an arm that was never pulled goes first"),
        ({"a": often, "b": [0.5]}, 0.09, "b", "the bonus is subtracted, and is larger for an arm with few pulls"),
        ({"a": often, "b": [0.5]}, 0.08, "a", "the bonus is sqrt(exploration * ln(all pulls) / its pulls)"),
    ]
    for costs, exploration, wanted, why in cases:
        if (found := attempt(costs, exploration)) != wanted:
            yield f"choose_arm({costs}, {exploration}) should give {wanted!r}, not {found!r}: {why}."


def _primitive_faults(attempt: Any) -> Iterator[str]:
    texts = ["my card is late", "hello there", "Card stolen", "a new card", "many thanks", "lost my card"]
    session = Session(texts, None, policy=MBCB([attempt("card")], batch=2), learner=BagOfWords())
    asked: list[Any] = []
    for _ in range(2):
        for task in session.tasks():
            asked += [task.row] if task.source == attempt.__name__ else []
            session.tell(task, task.row == 2)
    if sorted(asked) != [0, 2, 3, 5]:
        yield f"Two rounds of two should ask rows 0, 2, 3 and 5 of {texts}; they asked {sorted(asked)}."


_EXERCISES: dict[str, tuple[Any, Callable[[Any], Iterator[str]]]] = {
    "cost_per_positive": (cost_per_positive, _cost_faults),
    "choose_arm": (choose_arm, _choice_faults),
    "LabelKeyword": (LabelKeyword, _primitive_faults),
}


def check(attempt: Any) -> Any:
    """Mark an attempt, and return it if it is right. Otherwise return the solution, so that the lesson runs on."""
    if (name := getattr(attempt, "__name__", None)) not in _EXERCISES:
        raise ValueError(f"check takes a function or class with one of the names {', '.join(_EXERCISES)}.")
    solution, faults = _EXERCISES[name]
    try:
        fault = next(faults(attempt), None)
    except NotImplementedError:
        fault = "It is not written yet."
    except Exception as error:
        fault = f"It raised {type(error).__name__}: {error}."
    print(f"✗ {name}: {fault}\n  Until it passes, the solution stands in." if fault else f"✓ {name} is right.")
    return solution if fault else attempt


def solutions() -> str:
    return "\n\n".join(inspect.getsource(solution) for solution, _ in _EXERCISES.values())
