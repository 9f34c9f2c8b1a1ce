"""Why a model scores a row as it does, and what moves it as a whole.

A word's weight is the log-odds that the row loses without it. A column's is what the row loses when its cell gets a
usual value. Both are found by scoring the changed row, so they hold for every block of features and for the forest.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from nbmetaal.core.arrays import Floats, log_odds
from nbmetaal.core.folding import cell_text
from nbmetaal.features.columns import Columns
from nbmetaal.features.scales import DenseScale
from nbmetaal.features.spaces import Space
from nbmetaal.features.text_encoder import TextEncoder
from nbmetaal.features.vocabulary import words
from nbmetaal.learners.base import Model
from nbmetaal.learners.head import Head
from nbmetaal.learners.reader import Reader
from nbmetaal.pool import prepare
from nbmetaal.pool.tables import select

COLUMNS = ["row", "feature", "weight", "value", "kind"]
MOST_PROBES = 200  # words or columns of one row, or categories of one column
COMMON_WORDS = 5000  # among which those of the whole model are sought
LONGEST = 5000  # characters of a text that is on show
UNKNOWN = "\0"  # a category that no table holds

Score = Callable[[Any, Any, Any], Floats]  # from texts, cells and embeddings to log-odds


class Probe(NamedTuple):
    """One change to a row."""

    feature: Hashable
    kind: str  # "word" or "column"
    value: Any = None  # what the cell becomes


def spoken(feature: Hashable, value: Any, kind: str) -> str:
    """One line of an explanation, for a person.

    >>> spoken("amount", 1250.0, "column"), spoken("stolen", None, "word")
    ('amount is 1250', 'stolen')
    """
    value = f"{value:.7g}" if isinstance(value, float) and value == value else cell_text(value)
    return str(feature) if kind == "word" else f"{feature} is {value or 'blank'}"


def without_word(text: str, word: str) -> str:
    """Scripts without spaces, which lie beyond U+0E00, have no boundaries to match."""
    pattern = re.escape(word) if word >= "\u0e00" else rf"(?<!\w){re.escape(word)}(?!\w)"
    return re.sub(pattern, " ", text.casefold())


@dataclass(frozen=True)
class Reasons:
    space: Space
    score: Score

    @classmethod
    def of(cls, space: Space, head: Head | Reader) -> Reasons:
        """A pretrained encoder's part is left out, since it would have to read the row again for every word."""
        if isinstance(head, Reader):
            return cls.of(replace(space, sentences=None, projection=None), head.close)
        return cls(space, lambda *parts: head.margins(space.transform(*parts)))

    def of_rows(self, texts: Any, cells: Any, embeddings: Any, limit: int) -> pd.DataFrame:
        """For each row its strongest reasons, for and against."""
        lines, frame = [], self._frame(cells)
        for row in range(len(texts) if texts is not None else cells.shape[0]):
            text, own = None if texts is None else texts[row], None if frame is None else _row_of(frame, row)
            probes = [*self._word_probes(text), *self._column_probes(own)]
            odds = self._scored(text, own, None if embeddings is None else embeddings[row], probes)
            for probe, weight in _strongest(probes, odds[0] - odds[1:], limit):
                value = own[probe.feature] if own is not None and probe.kind == "column" else None
                lines.append((row, self._name(probe), weight, value, probe.kind))
        return _table(lines)

    def of_model(self, limit: int) -> pd.DataFrame:
        """The words that it knows by name, each alone, and what each column does to a row that is otherwise usual."""
        lines: list[tuple[Any, ...]] = []
        text, usual = "" if self.space.text else None, self._usual or None
        if known := self._known_words():
            strongest = _strongest([Probe(word, "word") for word in known], self._alone(known), limit)
            lines += [(None, each.feature, weight, None, "word") for each, weight in strongest]
        if probes := list(self._model_probes()):
            odds = self._scored(text, usual, None, probes)
            lines += [
                (None, self._name(each), weight, each.value, "column")
                for each, weight in _strongest(probes, odds[1:] - odds[0], limit)
            ]
        return _table(sorted(lines, key=lambda line: -abs(line[2])))

    def trial(self) -> Floats:
        """The log-odds of a few made-up rows that reach every part of the space but a sentence encoder."""
        space = self.space
        text = " ".join(["a trial", *self._known_words()]) if space.text else None
        vector = np.ones(len(space.projection.centre)) if space.projection and space.needs_embeddings else None
        usual = (self._usual or {0: 1.0}) if space.table or space.dates else None
        return (
            np.zeros(1)
            if space.sentences or space.of_pictures
            else self._scored(text, usual, vector, [*self._model_probes()][:MOST_PROBES])
        )

    # What can be changed

    def _word_probes(self, text: str | None) -> list[Probe]:
        """Of a long text, those words that say most alone."""
        distinct = list(dict.fromkeys(words(text or "")))
        if len(distinct) > MOST_PROBES:
            distinct = [distinct[at] for at in np.argsort(-np.abs(self._alone(distinct)))[:MOST_PROBES]]
        return [Probe(word, "word") for word in distinct]

    def _column_probes(self, own: dict[Hashable, Any] | None) -> list[Probe]:
        changed = [
            name
            for name, cell in (own or {}).items()
            if name not in self.space.prose and cell != self._usual.get(name, 0)
        ]
        return [Probe(name, "column", self._usual.get(name, 0)) for name in changed[: 5 * MOST_PROBES]]

    def _model_probes(self) -> Iterator[Probe]:
        """A number goes a usual distance up, and a category takes each of its values."""
        names, columns = list(self._usual), self._columns
        scale = columns.scale if isinstance(columns, Columns) else columns
        if isinstance(scale, DenseScale):
            places = columns.numeric if isinstance(columns, Columns) else range(len(names))
            for place, centre, spread in zip(places, scale.centre.tolist(), scale.spread.tolist(), strict=True):
                yield Probe(names[place], "column", centre + spread)
        for each in columns.categories if isinstance(columns, Columns) else ():
            yield from (
                Probe(names[each.place], "column", name) for name in each.names[:MOST_PROBES] if not each.hashed
            )

    def _known_words(self) -> list[str]:
        if not isinstance(self.space.text, TextEncoder) or (vocabulary := self.space.text.vocabulary).hashed:
            return []
        return [vocabulary.words[at] for at in np.argsort(vocabulary.idf[:-1], kind="stable")[:COMMON_WORDS]]

    @property
    def _columns(self) -> Any:
        return self.space.table.columns if self.space.table else None

    @cached_property
    def _usual(self) -> dict[Hashable, Any]:
        """For each column, a value that says nothing. In a sparse matrix that is zero."""
        columns, dates = self._columns, dict.fromkeys(self.space.dates.formats if self.space.dates else ())
        if isinstance(columns, DenseScale):
            return dict(enumerate(columns.centre.tolist()))
        if not isinstance(columns, Columns):
            return dates
        names = list(columns.read_cells.marks)
        numbers = zip((names[place] for place in columns.numeric), columns.scale.centre.tolist(), strict=True)
        return (
            dict.fromkeys(names) | {names[each.place]: UNKNOWN for each in columns.categories} | dict(numbers) | dates
        )

    def _name(self, probe: Probe) -> Hashable:
        return f"x{probe.feature}" if probe.kind == "column" and self._is_matrix else probe.feature

    @property
    def _is_matrix(self) -> bool:
        return self._columns is not None and not isinstance(self._columns, Columns)

    # Scoring the changed rows

    def _frame(self, cells: Any) -> Any:
        """With its numbers read, so that a usual one can stand beside them."""
        if cells is None or self._is_matrix:
            return cells
        read = self._columns.read_cells(cells) if self._columns else pd.DataFrame(index=range(len(cells)))
        return (
            read.join(select(cells, list(self.space.dates.formats)).reset_index(drop=True))
            if self.space.dates
            else read
        )

    def _alone(self, texts: list[str]) -> Floats:
        """What each adds to an empty text, in a row that is otherwise usual."""
        odds = self.score(["", *texts], self._cells([self._usual] * (len(texts) + 1)) if self._usual else None, None)
        return odds[1:] - odds[0]

    def _scored(self, text: str | None, own: dict[Hashable, Any] | None, vector: Any, probes: list[Probe]) -> Floats:
        """The row as it is, then after each probe."""
        texts, rows = [text], [own or {}]
        for feature, kind, value in probes:
            if kind == "word":
                texts.append(without_word(text or "", str(feature)))
                prose = {
                    name: without_word(cell, str(feature))
                    for name, cell in rows[0].items()
                    if cell and name in self.space.prose
                }
                rows.append(rows[0] | prose)
            else:
                texts.append(text)
                rows.append(rows[0] | {feature: value})
        vectors = None if vector is None else np.tile(vector, (len(rows), 1))
        return self.score(None if text is None else texts, None if own is None else self._cells(rows), vectors)

    def _cells(self, rows: list[dict[Any, Any]]) -> Any:
        if not self._is_matrix:
            return pd.DataFrame(rows).infer_objects()
        entries = [(place, column, cell) for place, row in enumerate(rows) for column, cell in row.items()]
        places, columns, cells = np.array(entries, dtype=float).reshape(-1, 3).T
        shape = len(rows), len(self._columns.spread)
        matrix = sparse.csr_matrix((cells, (places.astype(int), columns.astype(int))), shape=shape)
        return matrix.toarray() if isinstance(self._columns, DenseScale) else matrix


def reasons_in_pool(model: Model, row: int, limit: int) -> pd.DataFrame:
    """For a row of the model's own pool. A learner without a space has only words, each left out in turn."""
    pool = model.pool.subset([row])
    if pool.pictures is not None:
        return _table([])
    texts = None if pool.texts is None else [pool.texts[0][:LONGEST]]
    if (reasons := model.reasons()) is not None:
        return reasons.of_rows(texts, pool.cells, pool.embeddings, limit)
    if "text" not in pool.columns:
        return _table([])

    def score(texts: list[str], *_: Any) -> Floats:
        return log_odds(model.probabilities(prepare(texts)))

    return Reasons(Space(), score).of_rows(texts, None, None, limit)


def _row_of(cells: Any, row: int) -> dict[Hashable, Any]:
    if isinstance(cells, pd.DataFrame):
        return {name: column.iloc[row] for name, column in cells.items()}
    return dict(enumerate(np.ravel(cells[row].toarray() if sparse.issparse(cells) else cells[row]).tolist()))


def _strongest(probes: list[Probe], weights: Floats, limit: int) -> list[tuple[Probe, float]]:
    order = np.argsort(-np.abs(weights), kind="stable")[:limit]
    return [(probes[at], round(float(weights[at]), 4)) for at in order if weights[at]]


def _table(lines: list[tuple[Any, ...]]) -> pd.DataFrame:
    return pd.DataFrame(lines, columns=COLUMNS, dtype=object).astype({"row": "Int64", "weight": float})
