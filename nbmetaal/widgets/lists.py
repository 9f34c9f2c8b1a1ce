"""What the Search and Answers tabs list."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nbmetaal.core.rounds import Slot
from nbmetaal.core.votes import Example
from nbmetaal.folding import counted
from nbmetaal.pool.search import loosely, search
from nbmetaal.report.wording import Json, percent, source_name
from nbmetaal.session import Session
from nbmetaal.widgets.items import Items

LEAD_IN, EXCERPT = 40, 400  # characters of a closed line: before its first match, and in all


@dataclass(frozen=True)
class Lists:
    session: Session
    items: Items

    def search(self, query: str, count: int) -> Json:
        if not query.strip():
            return self._best_guesses(count)
        pool = self.session.pool
        rows = search(pool, query)
        with self.session.lock:
            standing = self.session.history.examples
            page = [standing.get(pool.key(row)) or self._unanswered(row) for row in rows[:count].tolist()]
        summary = f"{counted(len(rows), 'row')} found." if len(rows) else "No row holds all of these words."
        return {"total": len(rows), "summary": summary, "lines": [self._line(record, query) for record in page]}

    def _best_guesses(self, count: int) -> Json:
        """What the model has learned so far, at a glance. During a check it would give away answers."""
        session = self.session
        with session.lock:
            history = session.history
            checking = history.open_sample is not None
            settled: list[Example | Slot] = [*history.examples.values(), *history.set_aside.values()]
        if checking or (model := session.fitted()) is None:
            summary = "Find rows by their words, and label the ones that you are sure of."
            return {"total": 0, "summary": summary, "lines": []}
        likely = session.pool.askable & model.predictions(session.pool)
        likely[[record.row for record in settled if record.row is not None]] = False
        rows = np.flatnonzero(likely)
        best = rows[np.argsort(-model.scores[rows], kind="stable")[:count]].tolist()
        summary = (
            f"The model says yes to {counted(len(rows), 'row')} that you have not answered. The surest come first."
        )
        return {"total": len(rows), "summary": summary, "lines": [self._line(self._unanswered(row)) for row in best]}

    def answers(self, which: str, query: str, count: int) -> Json:
        """Past answers, newest first. `which` is one of `views.FILTERS`."""
        with self.session.lock:
            history = self.session.history
            examples = list(history.examples.values())[::-1]
            rows = [slot.row for slot in history.set_aside.values() if slot.row is not None][::-1]
            cleared = [example for example in history.withdrawn.values() if example.row is None][::-1]
        doubts = self.session.doubts() if which == "doubted" else {}
        by_row = {example.row: example for example in examples}
        choices: dict[str, Sequence[Example | Slot]] = {
            "all": examples,
            "yes": [example for example in examples if example.label],
            "no": [example for example in examples if not example.label],
            "written": [example for example in examples if example.written],
            "skipped": [Slot(e.kind, e.key, None, e.text) for e in cleared] + [self._unanswered(row) for row in rows],
            "doubted": [by_row[row] for row in doubts if row in by_row],
        }
        records = choices[which]
        if wanted := loosely(query).split():
            texts = (loosely(record.text or "") for record in records)
            records = [r for r, text in zip(records, texts, strict=True) if all(word in text for word in wanted)]
        summaries = {
            "skipped": f"{len(records):,} skipped or cleared.",
            "doubted": f"{counted(len(records), 'answer')} that a model trained on your other answers contradicts.",
        }
        return {
            "total": len(records),
            "summary": summaries.get(which, f"{counted(len(records), 'answer')}."),
            "lines": [self._line(record, query, doubts) for record in records[:count]],
        }

    def _unanswered(self, row: int) -> Slot:
        return Slot("label", self.session.pool.key(row), row, self.session.pool.text(row))

    def _line(self, record: Example | Slot, query: str = "", chances: dict[int, float] | None = None) -> Json:
        """`name` is what `amend` knows it by."""
        item, written = self.items.listed(record.row, record.text), record.key is None
        facts = ["written" if written else "no longer in the data" if record.row is None else f"row {record.row}"]
        if isinstance(record, Example) and not written:
            facts.append(source_name(record.source))
        if chances and record.row in chances:
            facts.append(f"the model: {percent(chances[record.row])} yes")
        text = item.get("text", "")
        spans = _matches(text, query)
        return {
            "name": record.text if record.row is None else record.row,
            "label": record.label if isinstance(record, Example) else None,
            "written": written,
            "facts": " · ".join(facts),
            "item": item,
            "excerpt": _excerpt(text, min(spans, default=(0, 0))[0]),
            "matches": sorted({text[start:end] for start, end in spans}, key=len, reverse=True),
        }


def _matches(text: str, query: str) -> list[tuple[int, int]]:
    """Where the query's words stand in the text, however that spells them.

    >>> _matches("Le Café, der Fuß", "cafe fuss")
    [(3, 7), (13, 16)]
    """
    wanted = loosely(query).split()
    if not wanted:
        return []
    letters = [" " if letter.isspace() else loosely(letter) for letter in text]
    origins = [place for place, letter in enumerate(letters) for _ in letter] + [len(text)]
    loose, spans = "".join(letters), []
    for word in wanted:
        start = loose.find(word)
        while start >= 0:
            end = start + len(word)
            spans.append((origins[start], max(origins[end], origins[end - 1] + 1)))
            start = loose.find(word, end)
    return spans


def _excerpt(text: str, first_match: int) -> str:
    """A closed line shows two lines of text, so a long one begins shortly before its first match."""
    start = text.rfind(" ", 0, first_match - LEAD_IN) + 1 if first_match > 2 * LEAD_IN else 0
    start = max(start, first_match - 2 * LEAD_IN)
    return "… " * bool(start) + " ".join(text[start : start + EXCERPT].split())
