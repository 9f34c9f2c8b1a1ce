"""Assistants' answers, which are kept apart from people's. So no check, budget or undo can take one for a person's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from nbmetaal.core.classes import Verdicts
from nbmetaal.core.money import to_units
from nbmetaal.core.votes import Example, Item

ASSISTANT = "assistant"  # the source of these answers


class Advice:
    def __init__(self) -> None:
        # Each assistant's last reply on each item. One that held no answer says nothing.
        self.replies: dict[tuple[str | None, str], Example] = {}
        self.counts: Counter[str | None] = Counter()
        self.spent_units: Counter[str | None] = Counter()

    def add(self, name: str, reply: Example) -> None:
        self.replies[reply.by, name] = reply
        self.counts[reply.by] += 1
        self.spent_units[reply.by] += to_units(reply.cost)

    def answers(self) -> dict[tuple[str | None, str], Example]:
        return {name: reply for name, reply in self.replies.items() if reply.says}

    def reword(self, reworded: Callable[[Verdicts], Verdicts]) -> None:
        """Classes go by other names from now on."""
        self.replies = {name: replace(reply, says=reworded(reply.says)) for name, reply in self.replies.items()}

    def move(self, moved: Mapping[str, Item]) -> None:
        """Rows go by other keys from now on."""
        earlier, self.replies = self.replies, {}
        for (by, name), reply in earlier.items():
            if (item := moved.get(name)) and item.key:
                name, reply = item.key, replace(reply, key=item.key, row=item.row, text=item.text, values=item.values)
            self.replies[by, name] = reply
