"""What the Answers and Conflicts tabs list."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from nbmetaal.core.assignments import Slot
from nbmetaal.core.folding import counted
from nbmetaal.core.votes import Example
from nbmetaal.pool.search import loosely
from nbmetaal.report.wording import Json, label_name, percent, shortened
from nbmetaal.session.results import skipped_rows
from nbmetaal.widgets import remarks, voices
from nbmetaal.widgets.lines import Lines

KINDS: dict[str, Callable[[Example], bool]] = {
    "all": lambda _: True,
    "yes": lambda example: example.label,
    "no": lambda example: not example.label,
    "written": lambda example: example.written,
    "bulk": lambda example: example.in_bulk,
}


@dataclass(frozen=True)
class Lists(Lines):
    def answers(self, which: str, query: str, count: int) -> Json:
        """Past answers, newest first. `which` is one of `choices.filters`."""
        if which in (special := {"skipped": self._skipped, "doubted": self._doubted, "assistant": self._advice}):
            return special[which](query, count)
        fits = KINDS.get(which, lambda example: example.says.get(which.removeprefix("class ")))
        seen = reversed(voices.visible(self.session).items())
        listed = [(name, each) for name, each in seen if fits(each.example) and self._holds(each.example, query)]
        lines = [self.line(*each, _open_ended(query)) for each in listed[:count]]
        return {"total": len(listed), "summary": f"{counted(len(listed), 'answer')}.", "lines": lines}

    def _skipped(self, query: str, count: int) -> Json:
        with self.session.lock:
            history = self.session.history
            cleared = {name: each for name, each in history.labels.withdrawn.items() if each.row is None}
            slots = {name: Slot(each.kind, each.key, None, each.text) for name, each in reversed(cleared.items())}
            skipped = reversed(skipped_rows(history, self.session.journal.by).items())
        slots |= {key: self.unanswered(slot.row) for key, slot in skipped if slot.row is not None}
        listed = [(name, slot) for name, slot in slots.items() if self._holds(slot, query)]
        lines = [self.line(*each, _open_ended(query)) for each in listed[:count]]
        return {"total": len(listed), "summary": f"{len(listed):,} skipped or cleared.", "lines": lines}

    def _doubted(self, query: str, count: int) -> Json:
        session, seen = self.session, voices.visible(self.session)
        chances = {session.pool.key(row): chance for row, chance in session.doubts().items()}
        keys = [key for key in chances if key in seen and self._holds(seen[key].example, query)]
        alone = not session.history.classes.named
        lines = [
            self.line(key, seen[key], _open_ended(query), f"the model: {percent(chances[key])} yes" * alone)
            for key in keys[:count]
        ]
        summary = f"{counted(len(keys), 'answer')} that a model trained on your other answers contradicts."
        return {"total": len(keys), "summary": summary, "lines": lines}

    def _advice(self, query: str, count: int) -> Json:
        """The assistants' answers, but for rows that a check has yet to ask, which they would give away."""
        session, seen = self.session, voices.visible(self.session)
        with session.lock:
            history = session.history
            checked = {each.key for check in history.audits for each in check.slots if each.state == "open"}
            advice = [(name, reply) for (_, name), reply in reversed(history.labels.advice.items())]
        listed = [(name, reply) for name, reply in advice if name not in checked and self._holds(reply, query)]

        def line(name: str, reply: Example) -> Json:
            said, shown = history.classes.answer(reply.says), Slot(reply.kind, reply.key, reply.row, reply.text)
            votes = [[shortened(str(reply.by), 60), label_name(said)]]
            return self.line(name, seen.get(name, shown), _open_ended(query)) | {"votes": votes, "advised": said}

        summary = f"{counted(len(listed), 'answer')} by the assistant. Yours overrules it, and Clear withdraws it."
        return {"total": len(listed), "summary": summary, "lines": [line(*each) for each in listed[:count]]}

    def conflicts(self, query: str, count: int) -> Json:
        """The one place that shows what colleagues said. No answer is marked, since none is settled."""
        table = self.session.conflicts().dropna(subset="row")
        votes = dict(zip(table["row"].tolist(), table["votes"], strict=True))
        rows = [row for row in votes if self._holds(self.unanswered(row), query)]
        lines = [
            self.line("", self.unanswered(row), _open_ended(query))
            | {"votes": [[shortened(by or "unnamed"), label_name(said)] for by, said in votes[row].items()]}
            | {"notes": remarks.of_all(self.session, row)}
            for row in rows[:count]
        ]
        summary = f"People disagree on {counted(len(rows), 'row')}. Your answer here settles one for everybody."
        agreement = voices.agreement(self.session.agreement())
        return {
            "total": len(rows),
            "summary": f"{summary if rows else 'No conflict is open.'} {agreement}".strip(),
            "lines": lines,
        }

    def _holds(self, record: Example | Slot, query: str) -> bool:
        """A filter narrows the list as one types, so parts of words match. It finds authors and one's notes too."""
        if not (wanted := loosely(query).split()):
            return True
        text = record.text or "" if record.row is None else self.session.pool.searched(record.row)
        return all(map(loosely(" ".join([text, *remarks.own(self.session, record.key).values()])).__contains__, wanted))


def _open_ended(query: str) -> str:
    return " ".join(f"{word}*" for word in query.split())
