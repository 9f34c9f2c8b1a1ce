"""What the dashboard plots, as plain numbers from a session's history. Nothing here draws."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import Any, Literal, TypeVar

from nbmetaal.core.rounds import Round
from nbmetaal.core.votes import Example
from nbmetaal.journal import History

T = TypeVar("T")
MOST_POINTS = 100
SOURCE_NAMES = {"amend": "Your picks", "add": "Your examples", "known": "Known before", "Audit": "Checks"}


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
    """With `own_key`, the series are named in this chart. Otherwise they are arms, which share one legend."""

    title: str
    series: list[Series]
    note: str = ""
    empty: str = "Appears with the first answers"
    scale: Literal["free", "count", "share", "percent", "log"] = "free"
    own_key: bool = False


def charts(history: History) -> list[Chart]:
    """The charts that suit what this session's policies have journalled."""
    rounds, examples = history.rounds, list(history.examples.values())
    keys = {key for past in rounds for key in past.numbers}
    blends = keys & {"probabilities", "weights"}
    chosen = []
    if "probabilities" in keys:
        chosen.append(Chart("Each strategy's probability", _numbers(rounds, "probabilities"), scale="percent"))
    if "weights" in keys:
        chosen.append(weights(rounds))
    if blends:
        reward = _series("Reward", rounds, lambda past: (past.outcome or {}).get("reward"))
        chosen.append(Chart("Reward", reward, "what the bandit got for each question", own_key=True))
    if "arms" in keys or not blends:
        chosen += [cost_per_positive(rounds), arm_choice(history), spending(examples)]
    chosen += [positives_found(history), balance(rounds), quality(history)]
    if any(past.test for past in rounds):
        chosen.append(learning_curve(rounds))
    return chosen


def cost_per_positive(rounds: list[Round]) -> Chart:
    """The policy's own estimate and bound for each arm; for a policy that keeps none, what was paid."""
    title = "Cost per positive"
    decided = [past for past in rounds if past.numbers.get("arms") and rounds[-1].spent]
    if not decided:
        paid = [_cost_so_far(arm, pulls) for arm, pulls in _grouped(rounds, lambda past: past.arm).items()]
        return Chart(title, [series for series in paid if series.x], "paid so far", "Appears with the first positive")
    series = []
    shown = thinned(decided)
    for arm in dict.fromkeys(arm for past in shown for arm in past.numbers["arms"]):
        for key, style in (("estimate", "steps"), ("bound", "dotted")):
            points = [(_start(past), past.numbers["arms"].get(arm, {}).get(key)) for past in shown]
            # A decision holds until the next, so the last one reaches to the present.
            points = [(x, y) for x, y in [*points, (rounds[-1].spent, points[-1][1])] if y is not None]
            if points:
                series.append(Series(arm, [x for x, _ in points], [y for _, y in points], style))  # type: ignore[arg-type]
    costs = [cost for line in series for cost in line.y] or [0]
    scale: Literal["free", "log"] = "log" if 0 < 30 * min(costs) < max(costs) else "free"
    # Auto counts a positive only as far as the model did not foresee it.
    unforeseen = shown[-1].policy == "Auto"
    return Chart(title, series, f"{'per unforeseen one; ' * unforeseen}dotted: lower bound", scale=scale)


def _cost_so_far(arm: str, pulls: list[Round]) -> Series:
    costs, found = accumulate(pull.cost for pull in pulls), accumulate(pull.positives for pull in pulls)
    points = thinned([(pull.spent, cost / n) for pull, cost, n in zip(pulls, costs, found, strict=True) if n])
    return Series(arm, [x for x, _ in points], [y for _, y in points])


def arm_choice(history: History) -> Chart:
    """A lane for each arm, filled over the stretches of spending that went to it."""
    stretches: dict[str, list[list[float]]] = defaultdict(list)
    paid = (pair for pair in _with_spending(history) if pair[1].cost)
    for name, run in groupby(paid, lambda pair: _source(pair[1])):
        answers = list(run)
        stretches[name].append([answers[0][0] - answers[0][1].cost, answers[-1][0]])
    series = []
    for lane, (name, runs) in enumerate(stretches.items()):
        x = [end for run in thinned(runs) for end in (*run, None)]
        series.append(Series(name, x, [lane] * len(x), "lane"))
    return Chart("Arm choice", series, "when each was in use")


def spending(examples: list[Example]) -> Chart:
    sources = _grouped((example for example in examples if example.cost), _source)
    bars = [
        Series(name, [sum(example.cost for example in paid)], [lane], "bar")
        for lane, (name, paid) in enumerate(sources.items())
    ]
    return Chart("Spending", bars, "by source")


def positives_found(history: History) -> Chart:
    answers = _with_spending(history)
    series = []
    for name, given in _grouped(answers, lambda pair: _source(pair[1])).items():
        found = [(spent, (example.text or "")[:70]) for spent, example in given if example.label]
        points = thinned([(spent, count, text) for count, (spent, text) in enumerate(found, 1)], MOST_POINTS // 2)
        x, y, notes = zip((0.0, 0, ""), *points, (history.spent, len(found), ""), strict=True)
        series.append(Series(name, list(x), list(y), "steps", notes=list(notes)))
    return Chart("Positives found", series, "by source", scale="count")


def balance(rounds: list[Round]) -> Chart:
    series = _model_numbers(rounds, {"positives": "positive", "negatives": "negative"})
    series += [replace(line, style="dotted") for line in _model_numbers(rounds, {"assumed": "assumed"})]
    return Chart("Training set", series, "", "Appears after the first batch", "count", True)


def quality(history: History) -> Chart:
    """The model's own guess as lines, and what the quality checks measured as intervals."""
    series = _model_numbers(history.rounds, {"precision": "precision", "recall": "recall"})
    for name in ("precision", "recall"):
        checks = [(audit.spent, found) for audit in history.audits if (found := (audit.outcome or {}).get(name))]
        if checks:
            spans = [(low, high) for _, (_, low, high) in checks]
            series.append(Series(name, [x for x, _ in checks], [found[0] for _, found in checks], "marks", spans))
    note = "(lines are optimistic)" if any(line.style == "line" for line in series) else ""
    return Chart("Estimated quality", series, note, "Appears after a quality check", "share", True)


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
    if began is None:
        return Chart("Each strategy's weight", lines, "begun without experience")
    span = [_start(began), rounds[-1].spent]
    lines += [Series(name, span, [weight, weight], "dotted") for name, weight in began.numbers["experience"].items()]
    return Chart("Each strategy's weight", lines, "dotted: the experience that it began from")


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
    shown = thinned(rounds)
    x = [_start(past) for past in shown]
    series = [Series(name, x, [past.model.get(key) for past in shown]) for key, name in names.items()]
    return [line for line in series if any(line.y)]


def _series(name: str, rounds: list[Round], value: Callable[[Round], Any]) -> list[Series]:
    shown = thinned([past for past in rounds if value(past) is not None])
    return [Series(name, [past.spent for past in shown], [value(past) for past in shown])] if shown else []


def _with_spending(history: History) -> list[tuple[float, Example]]:
    """Each standing answer with the spending up to it."""
    examples = history.examples.values()
    return list(zip(accumulate(example.cost for example in examples), examples, strict=True))


def _start(past: Round) -> float:
    return past.spent - past.cost


def _source(example: Example) -> str:
    return SOURCE_NAMES.get(example.source, example.source)


def _grouped(things: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return groups
