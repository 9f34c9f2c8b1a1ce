"""The Quality tab's curve of precision and recall, along which the cut is dragged."""

from __future__ import annotations

from typing import Any

import numpy as np

from nbmetaal.core.estimate import Interval
from nbmetaal.core.folding import counted
from nbmetaal.goals.find_all import FindAll
from nbmetaal.report.wording import Json
from nbmetaal.session import Session


def curve(session: Session, name: str | None = None) -> Json | None:
    """One class's operating points, for the page. There are none without a model, or under `FindAll`."""
    classes = session.history.classes
    name = (name if name in classes.names else classes.names[0]) if classes.named else None
    if isinstance(session.settings.goal, FindAll) or (model := session.fitted(name)) is None:
        return None
    points = session.operating_points(name)
    rule = session.history.cuts.get(name or classes.names[0])
    return {
        "names": classes.names if len(classes.names) > 1 else [],
        "name": name,
        "at": int(np.abs(points["threshold"] - model.threshold).argmin()),
        "chosen": bool(rule),
        "points": [_point(line) for line in points.to_dict("records")],
    }


def _point(line: dict[Any, Any]) -> Json:
    ranges = {part: [line[f"{part}{end}"] for end in ("", "_low", "_high")] for part in ("precision", "recall")}
    right, found = (_figure(*numbers) for numbers in ranges.values())
    is_guess = any(np.isnan(low) for _, low, _ in ranges.values())
    text = f"It flags {counted(line['flagged'], 'row')}: {right} are right, and it finds {found} of the positives."
    drawn = {part: np.nan_to_num(numbers, nan=np.nan_to_num(numbers[0])).tolist() for part, numbers in ranges.items()}
    return drawn | {"threshold": line["threshold"], "text": text + " “Perhaps” is the model's own guess." * is_guess}


def _figure(value: float, low: float, high: float) -> str:
    return f"perhaps {np.nan_to_num(value):.0%}" if np.isnan(low) else str(Interval(value, low, high))
