"""The Quality tab's figures and sentences."""

from __future__ import annotations

from typing import Any

from nbmetaal.goals.estimate import Interval
from nbmetaal.journal import History
from nbmetaal.report.wording import Json, percent
from nbmetaal.session import Session

MEASURES = {"recall": "Positives that it finds", "precision": "Right when it says yes"}


def quality(session: Session) -> Json:
    estimate = session.estimate()
    groups = [
        _group("In your table", "Your answers, and the model's for the rest", estimate.table),
        _group("On new data", "The model alone", estimate),
    ]
    return {
        "groups": [group for group in groups if group["measures"]],
        "estimate": _remarks(estimate),
        "signal": str(session.stop_signal()),
    }


def _group(title: str, about: str, estimate: Any) -> Json:
    measures = [_measure(name, part) for key, name in MEASURES.items() if (part := getattr(estimate, key))]
    return {"title": title, "about": about, "measures": measures}


def _remarks(estimate: Any) -> str:
    """What is left to say beside the figures. Several classes have only their sentences."""
    share = getattr(estimate, "prevalence", None)
    remarks = f"Positives are {share} of all rows. {estimate.note}" if share else str(estimate)
    return remarks.replace(" with audit(n)", "")


def check_result(session: Session) -> str:
    estimate = session.estimate()
    recall, precision = estimate.table.recall, estimate.table.precision
    if not (recall and precision):
        return _remarks(estimate)
    return f"In your table, {recall} of the positives are marked, and {precision} of the rows marked yes are right."


def _measure(name: str, part: Interval) -> Json:
    """A single figure would mislead where its range is wide, so there the range stands alone."""
    measure, span = {"name": name} | part._asdict(), f"{percent(part.low)} to {percent(part.high)}"
    if part.wide:
        return measure | {"figure": span, "range": "", "value": None}
    return measure | {"figure": percent(part.value), "range": span if part.low < part.high else ""}


def headlines(history: History) -> tuple[Json, ...]:
    """The dashboard's figures in large print. The model's are those of the last check: its own guess flatters it."""
    positives = [example for example in history.examples.values() if example.label]
    written = sum(example.written for example in positives)
    besides = f"and {written:,} written" if written else "in your data"
    tiles = [{"name": "Positives found", "figure": f"{len(positives) - written:,}", "note": besides}]
    outcome = next((check.outcome for check in reversed(history.audits) if check.outcome), {})
    for key, name in MEASURES.items():
        if numbers := outcome.get(key):
            measure = _measure(name, Interval(*numbers))
            note = f"{measure['range']} on new data, at the last check".strip()
            tiles.append({"name": name, "figure": measure["figure"].replace("% to ", "–"), "note": note})
        else:
            tiles.append({"name": name, "figure": "?", "note": "a quality check tells"})
    return tuple(tiles)
