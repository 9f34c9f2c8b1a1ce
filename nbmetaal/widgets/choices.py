"""The answers that the panel offers. The page makes its buttons and its keys from these."""

from __future__ import annotations

from itertools import cycle

from nbmetaal.core.classes import Classes
from nbmetaal.report.wording import Json, shortened
from nbmetaal.widgets.drawing import CLASS_PALETTE

DIGITS = 9  # classes that have a key; with more, typing filters them


def class_colours(classes: Classes) -> dict[str, str]:
    """By their place, so that a class has one colour in the panel and on the dashboard."""
    return dict(zip(classes.names, cycle(CLASS_PALETTE))) if classes.named else {}


def choices(classes: Classes) -> list[Json]:
    if not classes.named:
        return [
            {"name": "Yes", "key": "y", "value": True, "tone": "yes"},
            {"name": "No", "key": "n", "value": False, "tone": "no"},
        ]
    named = [
        {"name": shortened(name), "key": str(place) if place <= DIGITS else "", "value": name, "tone": "class"}
        | {"colour": colour, "about": shortened(classes.descriptions[name], 500)}
        for place, (name, colour) in enumerate(class_colours(classes).items(), 1)
    ]
    return [*named, {"name": "None of these", "key": "n", "value": classes.answer({}), "tone": "no"}]


def filters(classes: Classes) -> list[tuple[str, str]]:
    """What the Answers tab can list, each with its title."""
    if classes.named:
        labels = [*((f"class {name}", shortened(name)) for name in classes.names), ("no", "None of these")]
    else:
        labels = [("yes", "Yes"), ("no", "No")]
    others = {"written": "Written", "skipped": "Skipped or cleared", "doubted": "Model disagrees"}
    return [("all", "All answers"), *labels, *others.items()]
