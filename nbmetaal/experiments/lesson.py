"""The exercises of the lesson notebook: their solutions, and the checks that mark an attempt."""

from __future__ import annotations

import copy
import inspect
import math
import operator
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from numbers import Real
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from nbmetaal.learners import BagOfWords
from nbmetaal.policies import Policy
from nbmetaal.primitives import Primitive
from nbmetaal.session import Session
from nbmetaal.state import State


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

    def choose(self, state: State, count: int) -> np.ndarray:
        holds_word = np.array([self.word.lower() in text.lower() for text in state.pool.inputs])
        return state.sample(count, among=holds_word)


class Trial(NamedTuple):
    """A call as the student would write it, a function that makes it on an attempt, and what is right."""

    call: str
    run: Callable[[Any], Any]
    wanted: str
    is_right: Callable[[Any], bool]


Costs = dict[str, list[float]]
RANDOM_CASES = 400  # of each kind, after the few that are easy to work out by hand
SCALES = 0.001, 1, 1, 1, 10_000  # prices can be in any unit
ARMS = "label", "write", "search", "ask", "edit", "buy"
WORDS = "card", "hello", "thief", "late", "2.5", "(fee"  # none is part of another, so matching whole words is right too


def _call_trial(name: str, case: tuple[Any, ...], wanted: str, is_right: Callable[[Any], bool]) -> Trial:
    call = f"{name}({', '.join(map(repr, case))})"
    return Trial(call, lambda function: function(*copy.deepcopy(case)), wanted, is_right)


def _cost_trials(rng: random.Random) -> Iterator[Trial]:
    def is_close(wanted: float, found: object) -> bool:
        return isinstance(found, Real) and math.isclose(found, wanted)

    varied = [(_cost(rng, rng.choice(SCALES)), rng.randint(0, rng.choice([2, 12, 500]))) for _ in range(RANDOM_CASES)]
    for case in [(1.5, 10), (0.3, 1), (0.6, 0), (0, 0), (0, 3), (3, 2), *varied]:
        wanted = cost_per_positive(*case)
        yield _call_trial("cost_per_positive", case, repr(wanted), partial(is_close, wanted))


def _cost(rng: random.Random, scale: float) -> float:
    return float(f"{scale * rng.randint(1, 150) / 100:.3g}")


def _choice_trials(rng: random.Random) -> Iterator[Trial]:
    by_hand: list[tuple[Costs, float]] = [
        ({"a": [0.3], "b": [0.1], "c": [0.2]}, 0),
        ({"a": [0.1, 0.5], "b": [0.2, 0.2, 0.35]}, 0),
        ({"a": [0.1], "b": []}, 0),
        ({"a": [0.1, 0.1], "b": []}, 100),
        ({"a": [3.0], "b": [2.0]}, 0),
        ({"a": [0.1]}, 1),
        ({"a": [], "b": []}, 1),
        ({"a": [0.0, 0.0, 0.0], "b": [0.1]}, 1),
        ({"a": [0.5], "b": [0.25], "c": [0.25]}, 1),
    ]
    for costs, exploration in [*by_hand, *_random_choices(rng)]:
        if best := _best_arms(costs, exploration):
            wanted = " or ".join(map(repr, best))
            yield _call_trial("choose_arm", (costs, exploration), wanted, partial(_is_among, best))


def _random_choices(rng: random.Random) -> Iterator[tuple[Costs, float]]:
    """Any costs at any exploration, and just to either side of an exploration at which the choice turns."""
    for _ in range(RANDOM_CASES):
        scale, most = rng.choice(SCALES), rng.choice([3, 6, 30])
        prices = [_cost(rng, scale) for _ in range(4)]
        costs = {arm: rng.choices(prices, k=rng.randint(1, most)) for arm in rng.sample(ARMS, rng.randint(2, 5))}
        untried = {arm: [] if rng.random() < 0.3 else seen for arm, seen in costs.items()}
        yield untried, scale**2 * rng.choice([0, 0.01, 1, 100])
        low, high = 1e-6 * scale**2, 1e3 * scale**2
        while high > 1.001 * low and choose_arm(costs, low) != choose_arm(costs, high):
            middle = math.sqrt(low * high)
            low, high = (middle, high) if choose_arm(costs, middle) == choose_arm(costs, low) else (low, middle)
        yield from ((costs, float(f"{exploration:.4g}")) for exploration in (0.995 * low, 1.005 * high))


def _best_arms(costs: Costs, exploration: float) -> list[str]:
    """Any untried arm, or else those with the lowest bound. Where rounding could decide, there is none."""
    if untried := [arm for arm, seen in costs.items() if not seen]:
        return untried
    best = choose_arm(costs, exploration)
    alike = [arm for arm, seen in costs.items() if seen == costs[best]]
    dearer = costs | {arm: [cost * (1 + 1e-6) for cost in costs[best]] for arm in alike}
    return alike if choose_arm(dearer, exploration) == best else []


def _is_among(names: list[str], found: object) -> bool:
    return isinstance(found, str) and found in names


def _primitive_trials(rng: random.Random) -> Iterator[Trial]:
    by_hand = ["my card is late", "hello there", "Card stolen", "a new card", "many thanks", "lost my CARD", "Hello!"]
    tables = [(by_hand, [0])]
    for size in (8, 12, 40):
        spelled = [style(word) for word in (*WORDS, "205") for style in (str, str.upper, str.title, "{},".format)]
        texts = [f"{' '.join(rng.sample(spelled, rng.randint(1, 3)))} #{'x' * row}" for row in range(size)]
        tables.append((texts, sorted(rng.sample(range(size), size // 4))))
    tables.append(([*(f"message #{'x' * row}" for row in range(1200)), *by_hand], [0]))
    for texts, labelled in tables:
        state = _state_of(texts, labelled)
        shown = texts if len(texts) <= 40 else f"{len(texts):,} texts that end in {by_hand}"
        for word in (*WORDS, "Card", "THIEF", "parcel"):
            fitting = [row for row, text in enumerate(texts) if row not in labelled and word.lower() in text.lower()]
            for count in (50, 1, 2, 3):
                call = f"LabelKeyword({word!r}).choose(state, {count}), on {shown} with the rows {labelled} labelled,"
                wanted = f"any {count} of the rows {fitting}" if count < len(fitting) else str(fitting)
                yield Trial(call, partial(_offered, state, word, count), wanted, partial(_are_of, fitting, count))


def _state_of(texts: list[str], labelled: list[int]) -> State:
    states = []

    class Looking(Policy):
        def decide(self, state: State) -> None:
            states.append(state)

    labels = {row: row % 2 == 1 for row in labelled}
    Session(texts, None, policy=Looking(), labels=labels, learner=BagOfWords()).ask()
    return states[0]


def _offered(state: State, word: str, count: int, primitive: Any) -> object:
    if not isinstance(arm := primitive(word), Primitive):
        raise TypeError("LabelKeyword must be a subclass of nm.primitives.Primitive")
    offer = arm.choose(state, count)
    if not isinstance(offer, Iterable):
        return offer
    return sorted(operator.index(getattr(each, "row", each)) for each in offer)


def _are_of(fitting: list[int], count: int, rows: object) -> bool:
    return isinstance(rows, list) and len(set(rows) & set(fitting)) == len(rows) == min(count, len(fitting))


def _first_fault(attempt: Any, trials: Iterable[Trial]) -> str | None:
    """It shows the input and both results, and does not guess at the mistake."""
    for call, run, wanted, is_right in trials:
        try:
            found = run(attempt)
        except NotImplementedError:
            return "It is not written yet."
        except Exception as error:
            return f"{call} should give {wanted}, but it raised {type(error).__name__}: {error}."
        if found is None:
            return f"{call} should give {wanted}, but it gave None. Is a return missing?"
        if not is_right(found):
            return f"{call} should give {wanted}, but it gave {found!r}."
    return None


class Exercise(NamedTuple):
    solution: Any
    trials: Callable[[random.Random], Iterator[Trial]]
    imports: str = ""  # what the solution needs when it is pasted into a notebook


_EXERCISES = {
    "cost_per_positive": Exercise(cost_per_positive, _cost_trials),
    "choose_arm": Exercise(choose_arm, _choice_trials, "import math\nfrom statistics import fmean"),
    "LabelKeyword": Exercise(
        LabelKeyword,
        _primitive_trials,
        "from dataclasses import dataclass\n\nimport numpy as np\n\n"
        "from nbmetaal import State\nfrom nbmetaal.primitives import Primitive",
    ),
}


def check(attempt: Any) -> Any:
    """Mark an attempt, and return it if it is right. Otherwise return the solution, so that the lesson runs on."""
    caller = sys._getframe(1)  # a lambda has only the name that it was assigned to
    assigned = (name for name, value in (caller.f_globals | dict(caller.f_locals)).items() if value is attempt)
    names = getattr(attempt, "__name__", ""), *assigned
    if (name := next((name for name in names if name in _EXERCISES), None)) is None:
        raise ValueError(f"check takes a function or class with one of the names {', '.join(_EXERCISES)}.")
    solution, trials, _ = _EXERCISES[name]
    fault = _first_fault(attempt, trials(random.Random(0)))
    print(f"✗ {name}: {fault}\n  Until it passes, the solution stands in." if fault else f"✓ {name} is right.")
    return solution if fault else attempt


def solutions() -> str:
    """The source of each solution with its imports, ready to be pasted."""
    parts = []
    for number, (solution, _, imports) in enumerate(_EXERCISES.values(), 1):
        # A pasted class must not take the place of ours in session files.
        source = inspect.getsource(solution).replace(', stored_as="experiments.LabelKeyword"', "")
        parts.append(f"# Exercise {number}\n" + "\n\n\n".join(filter(None, [imports, source])))
    return "\n\n".join(parts)
