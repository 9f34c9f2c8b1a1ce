"""What the dashboard says in figures and tables, beside its charts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from nbmetaal.core.money import from_units
from nbmetaal.core.votes import Example
from nbmetaal.goals.find_signal import FindSignal, percent_down
from nbmetaal.journal import History
from nbmetaal.primitives import LabelRandom
from nbmetaal.report.wording import Json, amount, percent, shortened, unit
from nbmetaal.team.agreement import agreement_of
from nbmetaal.team.sharing import SHARED
from nbmetaal.widgets.choices import class_colours
from nbmetaal.widgets.scores import MEASURES, TOO_FEW, Numbers, class_table, measure, standings
from nbmetaal.widgets.voices import agreement

RELIABILITY = "Reliability is how often a labeller is right, judged by the other people. Guessing scores 50%."
CONFUSIONS = 5  # the pairs that are shown
LEAST_SHARED = 5  # rows; fewer say nothing of a labeller's reliability


def _tile(name: str, shown: str, note: str) -> Json:
    return {"name": name, "figure": shown, "note": note}


def _found(history: History) -> int:
    """A row in conflict is not found until it is settled."""
    agreed = (example for name, example in history.examples.items() if name not in history.labels.contested)
    return sum(example.label and not example.written for example in agreed)


def headlines(history: History, numbers: Numbers) -> list[Json]:
    """The model's figures rest on checks: its own guess flatters it."""
    written = sum(example.label and example.written for example in history.examples.values())
    tiles = [
        _tile("Positives found", f"{_found(history):,}", f"and {written:,} written" if written else "in your data")
    ]
    for key, name in MEASURES.items():
        if shown := measure(numbers, key):
            tiles.append(_tile(name, shown["figure"], f"{shown['range']} on new rows, when last measured".strip()))
        else:
            tiles.append(_tile(name, "?", TOO_FEW if numbers.get("checks") else "a quality check tells"))
    return tiles


def finding_headlines(history: History, signals: Sequence[FindSignal]) -> list[Json]:
    """The figures in large print under `FindAll`. Of several classes, the one furthest behind is shown."""
    read = sum(not example.written for example in history.examples.values())
    tiles = [_tile("Found", f"{_found(history):,}", f"in {read:,} rows read")]
    if not signals:
        return tiles
    last = min(signals, key=lambda signal: (signal.stop, signal.at_least))
    sure = f"{'of each class, ' * (len(signals) > 1)}with {100 * last.confidence:g}% confidence"
    tiles.append(_tile("Found at least", percent_down(last.at_least), sure))
    if last.stop:
        return [*tiles, _tile("You can stop", "✓", f"{last.unread:,} rows need no reading")]
    if last.has_read_enough:
        waits = {
            "await a second reading": last.read_once,
            "are in conflict": last.conflicts,
            "were passed over": last.undecided,
        }
        what, count = next((pair for pair in waits.items() if pair[1]), ("are undecided", 0))
        return [*tiles, _tile("Waiting", f"{count:,}", f"rows {what}")]
    more = "?" if last.more_to_read is None else f"{last.more_to_read:,}"
    return [*tiles, _tile("More to read", more, f"a guess, to reach {100 * last.recall:g}%")]


def tables(history: History, numbers: Numbers) -> list[Json]:
    """The dashboard's tables that have something to say. In each, `colours` marks the cells that name a class."""
    titled = {
        "Classes": class_table(standings(history, numbers)) if history.classes.named else [],
        "Taken for one another": _confusions(history),
        "Who answered": (labellers := _labellers(history)),
    }
    notes = {"Who answered": f"{agreement(agreement_of(history))} {RELIABILITY}".strip()} if labellers else {}
    colours = class_colours(history)
    return [
        {"title": title, "rows": rows, "colours": colours, "note": notes.get(title, "")}
        for title, rows in titled.items()
        if len(rows) > 1
    ]


def _confusions(history: History) -> list[list[str]]:
    """Rows that the model or the description picked for one class, and that were answered as another."""
    pairs: Counter[tuple[str, str]] = Counter()
    for example in history.examples.values():
        if example.label and not example.written and example.round is not None:
            past = history.rounds[example.round]
            if not (example.says.get(past.target, True) or past.again or past.arm in (LabelRandom.name, SHARED)):
                pairs.update((past.target, name) for name, yes in example.says.items() if yes)
    lines = [[*pair, f"{count:,}"] for pair, count in pairs.most_common(CONFUSIONS)]
    return [["Picked for", "Answered as", "Rows"], *lines]


def _labellers(history: History) -> list[list[str]]:
    """A person's reliability is judged by colleagues' answers, and an assistant's by people's."""
    voices = ({vote.by: 1 for vote in each.votes if vote.rank != "known"} for each in history.examples.values())
    answers, assistants = Counter(by for each in voices for by in each), history.ledger.calls
    if len(answers) < 2 and not any(calls.replies for calls in assistants.values()):
        return []
    units, costs = unit(history.settings), defaultdict[str | None, float](float)
    for payment in history.payments:
        costs[payment.by] += payment.cost
    rates = agreement_of(history).labellers
    reliability = rates[rates["shared"] >= LEAST_SHARED].groupby("by")["reliability"].mean().dropna()
    lines = [(by or "You", count, amount(costs[by], units), "", reliability.get(by)) for by, count in answers.items()]
    for by, calls in assistants.items():
        lines.append((f"{by} (assistant)", calls.replies, "", f"{from_units(calls.paid_units):.4g}", _fit(history, by)))
    total, is_billed = sum(count for _, count, *_ in lines), any(calls.paid_units for calls in assistants.values())
    cells = [
        [shortened(name, 60), f"{count:,}", percent(count / total), effort, *[bill] * is_billed, _share(rate)]
        for name, count, effort, bill, rate in lines
    ]
    spent = [units.capitalize() or "Budget used", *["Money billed"] * is_billed]
    return [["Labeller", "Answers", "Share", *spent, "Reliability"], *cells]


def _share(rate: float | None) -> str:
    return "?" if rate is None else percent(rate)


def _fit(history: History, assistant: str | None) -> float | None:
    """The mean of the shares of people's positives and of their negatives that it answered alike."""
    alike: dict[bool, list[bool]] = {True: [], False: []}
    for (by, name), reply in history.labels.advice.items():
        person: Example | None = history.examples.get(name)
        if by == assistant and person:
            alike[person.label].append(person.says == reply.says)
    if not all(alike.values()) or sum(map(len, alike.values())) < LEAST_SHARED:
        return None
    return sum(sum(side) / len(side) for side in alike.values()) / 2
