"""The model's quality as the panel and the dashboard both show it, so that one measure has one figure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from nbmetaal.core.estimate import Interval
from nbmetaal.journal import History
from nbmetaal.report.wording import Json, percent
from nbmetaal.session import Session

MEASURES = {"recall": "Positives that it finds", "precision": "Right when it says yes"}
GOOD = 0.9  # a class is weak only under this
POOR = 0.7  # a range that ends under this says enough, however wide it is
TOO_FEW = "too few checks"

Numbers = Mapping[str, Any]  # an estimate, as the journal keeps it
# The estimate that a panel last worked out, which is newer than the check that it rests on.
_LATEST: WeakKeyDictionary[Session, tuple[object, Numbers]] = WeakKeyDictionary()


def last_check(history: History) -> Numbers:
    return next((check.outcome for check in reversed(history.audits) if check.outcome), {})


def remember(session: Session, numbers: Numbers) -> None:
    _LATEST[session] = _basis(session), numbers


def latest(session: Session) -> Numbers:
    basis, numbers = _LATEST.get(session, (None, {}))
    return numbers if basis == _basis(session) else last_check(session.history)


def _basis(session: Session) -> object:
    with session.lock:
        return last_check(session.history), session.history.wordings.today


def interval(numbers: Numbers, key: str) -> Interval | None:
    return Interval(*numbers[key]) if numbers.get(key) else None


def span(part: Interval) -> str:
    return "–".join(dict.fromkeys(f"{end:.0%}" for end in (part.low, part.high))).replace("%–", "–")


def measure(numbers: Numbers, key: str) -> Json | None:
    """A single figure would mislead where its range is wide, so there the range stands alone."""
    if (part := interval(numbers, key)) is None:
        return None
    shown = {"name": MEASURES[key]} | part._asdict()
    if part.wide:
        return shown | {"figure": span(part), "range": "", "value": None}
    return shown | {"figure": percent(part.value), "range": span(part) if part.low < part.high else ""}


class Standing(NamedTuple):
    """How one of several classes is doing."""

    name: str
    found: int
    parts: dict[str, Interval | None]  # by measure
    is_checked: bool

    @property
    def is_judged(self) -> bool:
        return any(map(_tells, self.parts.values()))

    @property
    def worst(self) -> tuple[float, str]:
        """Its lowest measure, judged by the upper half of each range, since a low end only shows few checks."""
        known = [((part.value + part.high) / 2, key) for key, part in self.parts.items() if part]
        return min(known, default=(1.0, "recall"))

    def cells(self) -> list[str]:
        unknown = TOO_FEW if self.is_checked else "?"
        figures = [
            unknown if not (part and _tells(part)) else f"under {part.high:.0%}" if part.wide else percent(part.value)
            for part in self.parts.values()
        ]
        return [self.name, f"{self.found:,}", *figures]


def _tells(part: Interval | None) -> bool:
    return part is not None and (not part.wide or part.high < POOR)


def standings(history: History, numbers: Numbers) -> list[Standing]:
    """The classes that can be judged, the weakest first, and then the others."""
    on_rows = (example for example in history.examples.values() if example.label and not example.written)
    found = Counter(name for example in on_rows for name, yes in example.says.items() if yes)
    checked = {name: numbers.get("classes", {}).get(name, {}) for name in history.classes.names}
    each = [
        Standing(name, found[name], {key: interval(own, key) for key in MEASURES}, bool(numbers.get("checks")))
        for name, own in checked.items()
    ]
    return sorted(each, key=lambda one: (not one.is_judged, one.worst[0]))


def class_table(each: list[Standing]) -> list[list[str]]:
    return [["Class", "Found", "It finds", "It is right"], *(one.cells() for one in each)]
