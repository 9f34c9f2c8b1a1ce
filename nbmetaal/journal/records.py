"""Events as they are stored, and the records that replay builds from them."""

from __future__ import annotations

from typing import Any, NamedTuple

# Classes are stored by name, so that a third one would need no new format.
CLASS_NAMES = {True: "positive", False: "negative", None: None}

Entry = tuple[str, dict[str, Any]]  # an event's type and data, before it is stored


class Event(NamedTuple):
    id: int
    time: float
    type: str
    data: dict[str, Any]
