"""What the dashboard plots, as plain numbers from a session's history. Nothing here draws."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import Any, Literal, TypeVar

from nbmetaal.core.money import Payment
from nbmetaal.core.rounds import DUTY, Round
from nbmetaal.core.stored import describe
from nbmetaal.core.votes import Example
from nbmetaal.goals.find_all import FindAll
from nbmetaal.journal import History
from nbmetaal.learners.reliability import consensus
from nbmetaal.report.wording import OTHER_SOURCES, unit

T = TypeVar("T")
Scale = Literal["free", "count", "share", "percent", "log"]
MOST_POINTS = 100
MOST_LINES = 9  # classes that get a line each
# For each kind of bandit, what its dotted line is, and how it chooses.
BOUNDS = {
    "Auto": (
        "for a surprising one; dotted: at best",
        "Each round goes to the source with the lowest dotted line: its cost at best for a positive that is news to "
        "the model.",
    ),
    "Thompson": (
        "so far; dotted: a draw of what it may be",
        "Each round goes to the arm with the lowest dotted line, which is a random draw from what its cost may be. "
        "Writing costs its price.",
    ),
    "MB-CB": (
        "so far; dotted: less a bonus, even below 0",
        "Each round goes to the arm with the lowest dotted line: its mean cost less a bonus for exploring. The bonus "
        "shrinks with each pull, and until then it can take the line below zero. Writing costs its price.",
    ),
}


@dataclass(frozen=True)
class Series:
    """One line, row of marks or bar. `spans` gives each point's low and high, and `notes` its hover text."""

    name: str
    x: list[Any]
    y: list[Any]
    style: Literal["line", "steps", "dotted", "marks", "lane", "bar"] = "line"
    spans: list[tuple[float, float]] | None = None
    notes: list[str] | None = None


@dataclass(frozen=True)
class Chart:
    """A titled group of series. They are arms, which share one legend, unless `own_key` names them in this chart."""

    title: str
    series: list[Series]
    note: str = ""
    empty: str = "Appears with the first answers"
    scale: Scale = "free"
    own_key: bool = False
    winner: str | None = None  # the series to mark as the best
    along: str = ""  # what the horizontal axis counts, if not the spending
    rule: str = ""  # how the policy chooses by what this chart shows


def is_finding(history: History) -> bool:
    """Whether the goal is to find every positive."""
    return describe(FindAll())["class"] == (history.settings.get("goal") or {}).get("class")


def progress(history: History) -> list[Chart]:
    """What was found, and how good the model is."""
    if is_finding(history):
        return [found_against_read(history)]
    tested = any(past.test for past in history.rounds)
    return [positives_found(history), quality(history), *([learning_curve(history.rounds)] if tested else [])]


def decisions(history: History) -> list[Chart]:
    """How the questions were chosen, in the charts that suit what this session's policies have journalled."""
    rounds = history.rounds
    keys = {key for past in rounds for key in past.numbers}
    blends = keys & {"probabilities", "weights"}
    chosen = []
    if "probabilities" in keys:
        chosen += [probabilities(rounds), *strategy_choice(rounds)]
    if "weights" in keys:
        chosen.append(weights(rounds))
    if blends:
        reward = _series("Reward", rounds, lambda past: (past.outcome or {}).get("reward"))
        chosen.append(Chart("Reward", reward, "what the bandit got for each question", own_key=True))
    if switches := any(past.policy == "GL-Hybrid" for past in rounds):
        chosen += flattening([past for past in rounds if past.policy == "GL-Hybrid"])
    if "arms" in keys or not (blends or switches):
        chosen.append(cost_per_positive(rounds, unit(history.settings)))
    if "arms" in keys or not blends:
        chosen += [arm_choice(history.payments), spending(history.payments)]
    return [*chosen, balance(rounds)] if len(history.classes.names) == 1 else chosen


def cost_per_positive(rounds: list[Round], unit: str) -> Chart:
    """The policy's own estimate and bound for each arm; for a policy that keeps none, what was paid."""
    title = "Cost per positive"
    decided = [past for past in rounds if past.numbers.get("arms") and rounds[-1].spent]
    if not decided:
        paid = [_cost_so_far(_listed(arm), pulls) for arm, pulls in _grouped(rounds, lambda past: past.arm).items()]
        lines = [series for series in paid if series.x]
        return Chart(
            title, lines, f"{unit} paid so far; no choice rests on it".strip(), "Appears with the first positive"
        )
    series = []
    shown = thinned(decided)
    for arm in dict.fromkeys(arm for past in shown for arm in past.numbers["arms"]):
        for key, style in (("estimate", "steps"), ("bound", "dotted")):
            points = [(_start(past), past.numbers["arms"].get(arm, {}).get(key)) for past in shown]
            # A decision holds until the next, so the last one reaches to the present.
            points = [(x, y) for x, y in [*points, (rounds[-1].spent, points[-1][1])] if y is not None]
            if points:
                series.append(Series(_listed(arm), [x for x, _ in points], [y for _, y in points], style))  # type: ignore[arg-type]
    costs = [cost for line in series for cost in line.y] or [0]
    scale: Scale = "log" if 0 < 30 * min(costs) < max(costs) else "free"
    note, rule = BOUNDS.get(shown[-1].policy, ("so far; dotted: its bound", ""))
    return Chart(title, series, f"{unit or 'cost'} {note}", scale=scale, rule=rule)


def flattening(rounds: list[Round]) -> list[Chart]:
    """GL-Hybrid's learning curve, and the slope of it that decides when writing ends."""

    def line(name: str, key: str) -> list[Series]:
        return _series(name, rounds, lambda past: (past.outcome or {}).get(key))

    rule = "It has examples written until the slope of their F1 falls below the dotted line, and then only labels."
    for past in rounds:
        if (past.outcome or {}).get("switch"):
            rule += f" That happened with {past.spent:,.2f} spent."
    f1, slope = line("F1", "f1"), line("slope", "slope")
    slope += [replace(least, style="dotted") for least in line("threshold", "threshold") if slope]
    return [
        Chart("Cross-validated F1", f1, "of the training set", "Appears after the first batch", "share", True),
        Chart("Slope of that F1", slope, "", "Appears after six batches", own_key=True, rule=rule),
    ]


def probabilities(rounds: list[Round]) -> Chart:
    rule = "Each question follows the strategies with these probabilities. A reward raises those that spoke for it."
    learns = any("reward" in (past.outcome or {}) for past in rounds)
    return Chart("Each strategy's probability", _numbers(rounds, "probabilities"), scale="percent", rule=rule * learns)


def strategy_choice(rounds: list[Round]) -> list[Chart]:
    """Which strategy chose each row, for the blenders that draw one strategy for a question."""
    paid = []
    for past in rounds:
        names, draws = list(past.numbers.get("probabilities", ())), past.numbers.get("draws", ())
        chosen_by = {draw["key"]: names[draw["member"]] for draw in reversed(draws) if "member" in draw}
        paid += [(chosen_by.get(answer.key), answer.cost) for answer in past.answers]
    lanes = _lanes(paid)
    return [Chart("Strategy followed", lanes, "for each question")] if lanes else []


def _cost_so_far(arm: str, pulls: list[Round]) -> Series:
    costs, found = accumulate(pull.cost for pull in pulls), accumulate(pull.positives for pull in pulls)
    points = thinned([(pull.spent, cost / n) for pull, cost, n in zip(pulls, costs, found, strict=True) if n])
    return Series(arm, [x for x, _ in points], [y for _, y in points])


def arm_choice(payments: list[Payment]) -> Chart:
    return Chart("Arm choice", _lanes((_source(each), each.cost) for each in payments), "when each was in use")


def _lanes(paid: Iterable[tuple[str | None, float]]) -> list[Series]:
    """A lane for each name, filled over every stretch of spending that went to it."""
    ends: dict[str, list[float | None]] = defaultdict(list)
    spent = 0.0
    for name, turn in groupby((pair for pair in paid if pair[1]), lambda pair: pair[0]):
        start, spent = spent, spent + sum(cost for _, cost in turn)
        if name:
            ends[name] += [start, spent, None]
    return [Series(name, x, [lane] * len(x), "lane") for lane, (name, x) in enumerate(ends.items())]


def spending(payments: list[Payment]) -> Chart:
    sources = _grouped((payment for payment in payments if payment.cost), _source)
    bars = [
        Series(name, [sum(payment.cost for payment in paid)], [lane], "bar")
        for lane, (name, paid) in enumerate(sources.items())
    ]
    return Chart("Spending", bars, "by source")


def positives_found(history: History) -> Chart:
    paid_at = [payment.id for payment in history.payments]
    spent = [0.0, *accumulate(payment.cost for payment in history.payments)]
    series = []
    by_class = _by_class(history)
    for name, given in (by_class or _grouped(consensus(history).values(), _source)).items():
        found = sorted((spent[bisect_right(paid_at, one.id)], (one.text or "")[:70]) for one in given if one.label)
        points = thinned([(then, count, text) for count, (then, text) in enumerate(found, 1)], MOST_POINTS // 2)
        x, y, notes = zip((0.0, 0, ""), *points, (history.spent, len(found), ""), strict=True)
        series.append(Series(name, list(x), list(y), "steps", notes=list(notes)))
    return Chart("Positives found", series, "by class" if by_class else "by source", scale="count")


def found_against_read(history: History) -> Chart:
    read = [example for example in history.examples.values() if not example.written]
    agreed = [example for example in read if example.key not in history.labels.contested]
    places, by_class = {example.key: place for place, example in enumerate(read, 1)}, _by_class(history)
    series = []
    for name, given in (by_class or {"found": agreed}).items() if read else ():
        found = thinned(list(enumerate((places[one.key] for one in given if one.label), 1)))
        y, x = zip((0, 0), *found, (found[-1][0] if found else 0, len(read)), strict=True)
        series.append(Series(name, list(x), list(y), "steps"))
    return Chart("Found against read", series, scale="count", own_key=not by_class, along="rows read")


def _by_class(history: History) -> dict[str, list[Example]]:
    """Each class's rows, if there are several classes and a chart can tell them apart."""
    names, examples = history.classes.names, consensus(history).values()
    if not (examples and 1 < len(names) <= MOST_LINES):
        return {}
    return {name: [each for each in examples if each.says.get(name) and not each.written] for name in names}


def balance(rounds: list[Round]) -> Chart:
    series = _model_numbers(rounds, {"positives": "positive", "negatives": "negative"})
    series += [replace(line, style="dotted") for line in _model_numbers(rounds, {"assumed": "assumed"})]
    return Chart("Training set", series, "", "Appears after the first batch", "count", True)


def quality(history: History) -> Chart:
    """What the quality checks measured, as intervals. Until there is one, the model's own guess as lines."""
    alone = len(history.classes.names) == 1  # a round knows only the model of its own class
    series = []
    for name in ("precision", "recall"):
        checks = [(audit.spent, found) for audit in history.audits if (found := (audit.outcome or {}).get(name))]
        if checks:
            spans = [(low, high) for _, (_, low, high) in checks]
            series.append(Series(name, [x for x, _ in checks], [found[0] for _, found in checks], "marks", spans))
    note = "at each check" if series else ""
    if alone and not series:
        series = _model_numbers(history.rounds, {"precision": "precision", "recall": "recall"})
        note = "unchecked, and likely too high" if series else ""
    return Chart(
        "Estimated quality",
        series,
        note,
        f"Appears {'once there is a model' if alone and not history.examples else 'after a quality check'}",
        "share",
        True,
    )


def learning_curve(rounds: list[Round]) -> Chart:
    tested = thinned([past for past in rounds if past.test])
    series = [
        Series(name, [past.spent for past in tested], [(past.test or {})[name.lower()] for past in tested])
        for name in ("precision", "recall", "F1", "accuracy")
    ]
    return Chart("On the test set", series, scale="share", own_key=True)


def weights(rounds: list[Round]) -> Chart:
    """LSA's weights, over a dotted line at each value that it began from."""
    began = next((past for past in rounds if past.numbers.get("experience")), None)
    lines = _numbers(rounds, "weights")
    rule = "It asks the row whose scores, summed with these weights, promise the most reward at best."
    if began is None:
        return Chart("Each strategy's weight", lines, "begun without experience", rule=rule)
    span = [_start(began), rounds[-1].spent]
    lines += [Series(name, span, [weight, weight], "dotted") for name, weight in began.numbers["experience"].items()]
    return Chart("Each strategy's weight", lines, "dotted: the experience that it began from", rule=rule)


def thinned(points: Sequence[T], most: int = MOST_POINTS) -> list[T]:
    """Every 2^k-th point and the last, so that a longer series mostly keeps the points of a shorter one."""
    stride = 1 << (max(len(points) - 1, 0) // most).bit_length()
    return [*points[:-1:stride], *points[-1:]]


def _numbers(rounds: list[Round], key: str) -> list[Series]:
    shown = thinned([past for past in rounds if key in past.numbers])
    names = dict.fromkeys(name for past in shown for name in past.numbers[key])
    x = [_start(past) for past in shown]
    return [Series(name, x, [past.numbers[key].get(name) for past in shown]) for name in names]


def _model_numbers(rounds: list[Round], names: dict[str, str]) -> list[Series]:
    shown = thinned([past for past in rounds if past.policy != DUTY])
    x = [_start(past) for past in shown]
    series = [Series(name, x, [past.model.get(key) for past in shown]) for key, name in names.items()]
    return [line for line in series if any(line.y)]


def _series(name: str, rounds: list[Round], value: Callable[[Round], Any]) -> list[Series]:
    shown = thinned([past for past in rounds if value(past) is not None])
    return [Series(name, [past.spent for past in shown], [value(past) for past in shown])] if shown else []


def _start(past: Round) -> float:
    return round(past.spent - past.cost, 9)  # or the first round could begin just below zero


def _source(answer: Example | Payment) -> str:
    return _listed(answer.source)


def _listed(arm: str) -> str:
    """An arm's name in every chart, so that a legend lists it once."""
    return OTHER_SOURCES.get(arm, arm)


def _grouped(things: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return groups
