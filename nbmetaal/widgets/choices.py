"""The answers that the panel offers. The page makes its buttons and its keys from these."""

from __future__ import annotations

from itertools import count

from nbmetaal.journal import History
from nbmetaal.journal.events import Configured
from nbmetaal.report.wording import Json, shortened
from nbmetaal.widgets.drawing import CLASS_PALETTE

DIGITS = 9  # up to this number a key press chooses a class; past it, a number or a name is typed


def class_numbers(history: History) -> dict[str, int]:
    """A class keeps its number whatever happens to the others, since fingers have learned it."""
    numbers: dict[str, int] = {}
    for fact in (event.fact for event in history.live):
        if isinstance(fact, Configured) and (classes := fact.classes):
            renamed = {new: numbers[old] for old, new in reversed((fact.renamed or {}).items()) if old in numbers}
            numbers = {name: number for name, number in (renamed | numbers).items() if name in classes.descriptions}
            free = (number for number in count(1) if number not in numbers.values())
            numbers |= {name: next(free) for name in classes.names if name not in numbers}
    return dict(sorted(numbers.items(), key=lambda each: each[1]))


def class_colours(history: History) -> dict[str, str]:
    """Each class's colour. It goes by the class's number, so that the panel and the dashboard agree."""
    numbers = class_numbers(history) if history.classes.named else {}
    return {name: _colour(number) for name, number in numbers.items()}


def _colour(number: int) -> str:
    return CLASS_PALETTE[(number - 1) % len(CLASS_PALETTE)]


def choices(history: History) -> list[Json]:
    classes = history.classes
    if not classes.named:
        return [
            {"name": "Yes", "key": "y", "value": True, "tone": "yes"},
            {"name": "No", "key": "n", "value": False, "tone": "no"},
        ]
    named = [
        {"name": shortened(name), "key": str(number), "value": name, "tone": "class"}
        | {"colour": _colour(number), "about": shortened(classes.descriptions[name])}
        for name, number in class_numbers(history).items()
    ]
    return [*named, {"name": "None of these", "key": "n", "value": classes.answer({}), "tone": "no"}]


def filters(history: History, has_assistant: bool) -> list[tuple[str, str]]:
    """What the Answers tab can list, each with its title."""
    if history.classes.named:
        labels = [*((f"class {name}", shortened(name)) for name in history.classes.names), ("no", "None of these")]
    else:
        labels = [("yes", "Yes"), ("no", "No")]
    others = {"written": "Written", "skipped": "Skipped or cleared", "doubted": "Model disagrees", "bulk": "In bulk"}
    return [("all", "All answers"), *[("assistant", "The assistant's")] * has_assistant, *others.items(), *labels]
