"""What people have written beside their answers, and the reasons for which they excluded a row."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from nbmetaal.core.votes import Example
from nbmetaal.journal.events import Noted


class Note(NamedTuple):
    text: str = ""
    reason: str = ""
    reasoned: int = 0  # the place of the event that gave the reason


class Notes:
    """Each person has one note on an item, which is named as in `Labels`."""

    def __init__(self) -> None:
        self.on: dict[str, dict[str | None, Note]] = {}
        self.reasons: dict[str, None] = {}  # all that were ever given, the earliest first

    def __bool__(self) -> bool:
        return any(note.text or note.reason for notes in self.on.values() for note in notes.values())

    def of(self, name: str, by: str | None) -> Note:
        return self.on.get(name, {}).get(by, Note())

    def text(self, name: str) -> str:
        """All notes on an item. Where several people have written, each has its author's name."""
        texts = {by: note.text for by, note in self.on.get(name, {}).items() if note.text}
        return "\n".join(f"{by}: {text}" if by and len(texts) > 1 else text for by, text in texts.items())

    def reason(self, name: str, example: Example | None) -> str:
        """One reason for an item, so that they add up: the latest. It may be one side of a conflict that was lost."""
        notes = self.on.get(name, {})
        if example and example.label:
            against = {vote.by for vote in example.votes if not any(vote.says.values())}
            notes = {by: note for by, note in notes.items() if by not in against}
        given = [note for note in notes.values() if note.reason]
        return max(given, key=lambda note: note.reasoned).reason if given else ""

    def write(self, fact: Noted, by: str | None, now: int) -> None:
        note = self.of(fact.about, by)
        if fact.text is not None:
            note = note._replace(text=fact.text)
        if fact.reason is not None:
            note = note._replace(reason=fact.reason, reasoned=now)
            self.reasons |= dict.fromkeys(filter(None, [fact.reason]))
        self.on.setdefault(fact.about, {})[by] = note

    def drop_reason(self, name: str, by: str | None) -> None:
        """Whoever says yes to an item has no reason against it any more."""
        if by in self.on.get(name, ()):
            self.on[name][by] = self.on[name][by]._replace(reason="")

    def move(self, keys: Mapping[str, str]) -> None:
        moved = {keys[old]: self.on.pop(old) for old in keys.keys() & self.on.keys()}
        self.on |= {new: notes | self.on.get(new, {}) for new, notes in moved.items()}
