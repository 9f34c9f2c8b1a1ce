"""What the panel asks for besides the next question. Each only reads, and runs on a worker thread."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.arrays import log_odds
from nbmetaal.core.rounds import Slot
from nbmetaal.core.votes import Example
from nbmetaal.files.writing import table_bytes
from nbmetaal.folding import fold
from nbmetaal.learners.vocabulary import words
from nbmetaal.pool import prepare
from nbmetaal.pool.search import search
from nbmetaal.session import Session
from nbmetaal.widgets.items import Items, Json, shortened

NEAR_COPY = 0.7  # the share of their words that two texts have in common
PROBED_WORDS, HIGHLIGHTED_WORDS = 150, 6


@dataclass(frozen=True)
class Lookups:
    session: Session
    items: Items

    def search(self, query: str, count: int) -> Json:
        pool = self.session.pool
        rows = search(pool, query)
        with self.session.lock:
            standing = self.session.history.examples
            page = [standing.get(pool.key(row)) or self._unanswered(row) for row in rows[:count].tolist()]
        return {"total": len(rows), "lines": [self._line(record) for record in page]}

    def answers(self, which: str, query: str, count: int) -> Json:
        """Past answers, newest first: all, yes, no, written, skipped, or doubted by the model."""
        with self.session.lock:
            examples = list(self.session.history.examples.values())[::-1]
            rows = [slot.row for slot in self.session.history.set_aside.values() if slot.row is not None][::-1]
        doubts: dict[Any, float] = self.session.doubts() if which == "doubted" else {}
        by_row = {example.row: example for example in examples}
        choices: dict[str, Sequence[Example | Slot]] = {
            "all": examples,
            "yes": [example for example in examples if example.label],
            "no": [example for example in examples if not example.label],
            "written": [example for example in examples if example.written],
            "skipped": [self._unanswered(row) for row in rows],
            "doubted": [by_row[row] for row in doubts if row in by_row],
        }
        wanted = fold(query).split()
        records = [record for record in choices[which] if all(word in fold(record.text or "") for word in wanted)]
        lines = [self._line(record) | {"chance": doubts.get(record.row)} for record in records[:count]]
        return {"total": len(records), "lines": lines}

    def _unanswered(self, row: int) -> Slot:
        return Slot("label", None, row, self.session.pool.text(row))

    def _line(self, record: Example | Slot) -> Json:
        line = {"row": record.row, "item": self.items.brief(record.row, record.text), "label": None}
        if isinstance(record, Slot):
            return line
        return line | {"label": record.label, "source": record.source, "written": record.written and record.text}

    def near_copy(self, text: str) -> str | None:
        """The positive that this text all but repeats, if there is one."""
        with self.session.lock:
            positives = [example.text or "" for example in self.session.history.examples.values() if example.label]
        mine = set(words(text))

        def overlap(other: str) -> float:
            theirs = set(words(other))
            return len(mine & theirs) / (len(mine | theirs) or 1)

        nearest = max(positives, key=overlap, default="")
        return shortened(nearest, 300) if overlap(nearest) >= NEAR_COPY else None

    def highlights(self, row: int) -> dict[str, float]:
        """The words whose removal moves the model most: from -1, against, to 1, for the class."""
        model, text = self.session.latest_model, self.session.pool.text(row)[:5000]
        distinct = list(dict.fromkeys(words(text)))[:PROBED_WORDS]
        if model is None or not distinct or self.session.pool.embeddings is not None:
            return {}
        variants = [text, *(re.sub(_whole(word), " ", text, flags=re.IGNORECASE) for word in distinct)]
        odds = log_odds(model.probabilities(prepare(pd.DataFrame({"text": variants}), text="text")))
        effects = odds[0] - odds[1:]
        strongest = np.argsort(-abs(effects))[:HIGHLIGHTED_WORDS]
        scale = abs(effects).max() or 1
        weights = {distinct[place]: round(float(effects[place] / scale), 2) for place in strongest}
        return {word: weight for word, weight in weights.items() if abs(weight) >= 0.3}

    def quality(self) -> Json:
        estimate, signal = self.session.estimate(), self.session.stop_signal()
        intervals = {name: getattr(estimate, name) for name in ("precision", "recall", "prevalence")}
        return {
            "estimate": str(estimate).replace(" with audit(n)", ""),
            "intervals": {name: [part.value, part.low, part.high] for name, part in intervals.items() if part},
            "signal": str(signal),
            "stop": signal.stop,
        }

    def download(self, what: str) -> bytes:
        return self.session.to_bytes() if what == "session" else table_bytes(self.session.labels(), ".csv")


def _whole(word: str) -> str:
    """A pattern for the word. Scripts without spaces, which lie beyond U+0E00, have no boundaries to match."""
    return re.escape(word) if word >= "\u0e00" else rf"(?<!\w){re.escape(word)}(?!\w)"
