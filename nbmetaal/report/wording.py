"""The session's terms in the words of the person who labels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from nbmetaal.core.classes import NONE, Labelled
from nbmetaal.core.folding import counted

Json = dict[str, Any]
LONGEST = 100_000  # characters of one text

# Where an answer came from. An arm that is not here, such as a user's own, goes by its name.
ARMS = {
    "Label-Active": "Doubtful rows",
    "Generate-Positive": "Written examples",
    "Search-Target": "Rows like the target",
    "Label-Random": "Random rows",
    "Label-PredPos": "Likely rows",
    "Generate-Negate": "Near misses",
}
OTHER_SOURCES = {
    "Label-Likeliest": "Likeliest rows",
    "Label-Added": "New rows",
    "Second-Look": "Second looks",
    "Control": "Control questions",
    "Recheck": "Rechecks of the assistant",
    "Revisit": "Asked again",
    "Passed-Over": "Rows that were passed over",
    "Re-Read": "Known labels read again",
    "Confirm": "Confirmations",
    "Shared": "Shared rows",
    "Third-Reading": "Third readings",
    "assistant": "The assistant",
    "vote": "Opinions",
    "amend": "Your picks",
    "add": "Your examples",
    "known": "Known before",
    "Audit": "Checks",
}


def shortened(text: str | None, limit: int = LONGEST) -> str:
    """The text within a limit, and without the half emoji that a message cannot carry."""
    text = text or ""
    return (text if len(text) <= limit else f"{text[:limit]}…").encode(errors="replace").decode()


def source_name(source: str) -> str:
    return ARMS.get(source) or OTHER_SOURCES.get(source, source)


def label_name(label: Labelled) -> str:
    if isinstance(label, bool):
        return "Yes" if label else "No"
    return label if isinstance(label, str) else ", ".join(label) or NONE


def owing(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{shortened(name, 60)} has {counted(count, 'task')}" for name, count in counts.items())


def unit(settings: Mapping[str, Any]) -> str:
    """Prices are in a unit of the user's choice, which has no name."""
    return "minutes" if settings.get("clock") else ""


def amount(value: float, unit: str) -> str:
    """A sum without its unit. A very small price keeps its digits."""
    if unit == "minutes" and not 0 < value < 0.1:
        return f"{value:,.1f}".removesuffix(".0")
    return f"{value:.2g}" if 0 < value < 0.01 else f"{value:,.2f}"


def percent(share: float) -> str:
    return f"{share:.0%}" if share == 0 or share >= 0.0995 else f"{100 * share:.2g}%"
