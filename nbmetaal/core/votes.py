"""Votes, and the labels that are derived from them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from nbmetaal.core.tasks import Kind


@dataclass(frozen=True, slots=True)
class Example:
    """A standing answer: a labelled row or a written text."""

    id: int  # of the event that gave it
    kind: Kind
    label: bool
    text: str | None
    key: str | None  # the row's identity; None for a written text
    row: int | None  # None for a written text, and for a row that has left the table
    source: str
    cost: float
    values: Any = None  # the model's input, where that is not the text
    round: int | None = None  # the round that asked for it, if one did
    audit: int | None = None  # the audit that asked for it, if one did
    original: str | None = None  # the text that a near miss was edited from
    corrected: bool = False
    time: float = 0.0
    seconds: float | None = None
    by: str | None = None

    @property
    def written(self) -> bool:
        return self.key is None
