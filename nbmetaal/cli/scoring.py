"""A file's rows with a model's probabilities and predictions, a part at a time."""

from __future__ import annotations

import itertools
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.arrays import Bools
from nbmetaal.core.classes import POSITIVE, Classes
from nbmetaal.core.folding import cell_text, counted
from nbmetaal.files.layout import TITLE_ROWS, holds
from nbmetaal.files.reading import read_parts
from nbmetaal.files.references import SUFFIXES
from nbmetaal.files.source import Source
from nbmetaal.files.writing import with_added
from nbmetaal.goals.top import flag_top
from nbmetaal.learners.estimator import require_explainable
from nbmetaal.learners.joint import answers_of, scored_columns, winners
from nbmetaal.learners.reasons import spoken
from nbmetaal.learners.several_estimator import SeveralClassifier
from nbmetaal.pool.base import take
from nbmetaal.pool.cells import cell_of
from nbmetaal.pool.columns import evident_columns
from nbmetaal.pool.numeric import CellReader
from nbmetaal.pool.pictures import Picture, pictures_in, require_most, unread
from nbmetaal.pool.tables import has_columns, names_in, select
from nbmetaal.pool.text import texts_in, texts_of

REASONS, TELLING = 3, 0.25  # the most for a flagged row, and the least weight as a share of its strongest


@dataclass
class Scoring:
    """`text` names the file's own columns of text, where they are not those that the model was trained on."""

    model: SeveralClassifier
    text: Sequence[Hashable] = ()
    embeddings: Any = None  # a vector for each row of the file
    threshold: float | None = None  # in the place of the model's own
    top: Bools | None = None  # the flags of the rows still to come, if a number of rows was asked for
    explains: bool = False
    flagged: int = 0
    blank: int = 0
    doubts: list[str] = field(default_factory=list)  # how the rows differ from those that the model knew

    def __post_init__(self) -> None:
        if self.explains:
            require_explainable(self._reader.columns_)

    @classmethod
    def of(cls, model: Any, **options: Any) -> Scoring:
        several = isinstance(model, SeveralClassifier)
        return cls(model if several else SeveralClassifier(Classes.of(""), {POSITIVE: model}), **options)

    @property
    def _reader(self) -> Any:
        return next(each for each in self.model.estimators.values() if each is not None)

    def flag_top(self, source: Source, count: int) -> None:
        """Set the thresholds so that `count` rows are flagged, which takes a pass of its own through the file."""
        parts = self._read(replace(source))
        chances = np.concatenate([self.model.judge(X, **given)[0] * ~blank[:, None] for _, X, given, blank in parts])
        counts = dict.fromkeys(range(chances.shape[1]), count)
        self.top, _ = flag_top(chances, np.zeros_like(chances, dtype=bool), counts, self.model.classes.exclusive)

    def parts(self, source: Source) -> Iterator[pd.DataFrame]:
        classes, counts = self.model.classes, np.zeros(len(self.model.estimators), dtype=int)
        for place, (part, X, given, blank) in enumerate(self._read(source)):
            chances, flags = self.model.judge(X, **given)
            counts += flags[~blank].sum(axis=0)
            if self.top is not None:
                flags, self.top = winners(self.top[: len(part)], chances, classes.exclusive), self.top[len(part) :]
            elif self.threshold is not None:
                flags = winners(chances > self.threshold, chances, classes.exclusive)
            self.flagged += int((flags.any(axis=1) & ~blank).sum())
            self.blank += int(blank.sum())
            self.doubts += [] if place else self._reader.odd_columns(X)
            answers = answers_of(classes, flags)
            added = scored_columns(classes, chances, answers if classes.exclusive else [*map(cell_of, answers)], blank)
            reasons = {"reasons": self._reasons(X, given, flags & ~blank[:, None])} if self.explains else {}
            yield with_added(part, added | reasons)
        self.doubts += self.model.odd_shares(counts, source.rows - self.blank)
        if self.blank:
            self.doubts.append(f"Left without a score, as what the model reads is blank: {counted(self.blank, 'row')}.")

    def _reasons(self, X: Any, given: dict[str, Any], flags: Bools) -> list[str]:
        """Of the classes that each row is flagged for."""
        said: list[dict[str, None]] = [{} for _ in flags]
        for estimator, rows in zip(self.model.estimators.values(), map(np.flatnonzero, flags.T), strict=True):
            if len(rows):
                lines = estimator.explain(take(X, rows), *(each[rows] for each in given.values())).query("weight > 0")
                lines = lines[lines["weight"] >= TELLING * lines.groupby("row")["weight"].transform("max")]
                for line in lines.groupby("row").head(REASONS).to_dict("records"):
                    said[rows[line["row"]]][spoken(line["feature"], line["value"], line["kind"])] = None
        return ["; ".join(each) for each in said]

    def _read(self, source: Source) -> Iterator[tuple[pd.DataFrame, Any, dict[str, Any], Bools]]:
        """Each part, what the model takes of it, its vectors as a keyword, and which of its rows are blank."""
        reader, text, start = self._reader, self.text, 0
        if text and "text" not in reader.columns_:
            kind = "pictures" if "pictures" in reader.columns_ else "a table of numbers and categories"
            raise ValueError(f"This model reads {kind}, and no text.")
        if reader.needs_embeddings_ and self.embeddings is None:
            raise ValueError("This model reads your own vectors. Pass those of these rows as --embeddings FILE.npy.")
        source.names = text or reader.columns_.get("text") or names_in(reader.columns_)
        if source.suffix == ".txt" and not _names_columns(source):
            source.names = ()
        for part in _even_parts(source):
            if not (start or text) and reader.columns_ == {"text": ["text"]} and not has_columns(part, ["text"]):
                text = evident_columns(part).get("text", ())  # it was trained on bare texts, which had no name
            if source.is_folder and "text" in reader.columns_:
                text = ["text"]
            start += len(part)
            if self.embeddings is not None and start > len(self.embeddings):
                break
            given = {} if self.embeddings is None else {"embeddings": self.embeddings[start - len(part) : start]}
            if "pictures" in reader.columns_:
                pictures = pictures_in(part, reader.columns_["pictures"], source.path.parent)
                if start == len(part):  # a last part may be one damaged picture
                    require_most(pictures)
                self.doubts += [doubt for doubt in unread(pictures) if doubt not in self.doubts]
                blank = np.array([not picture.digest for picture in pictures])
                yield part, [picture if picture.digest else Picture() for picture in pictures], given, blank
            else:
                rows = _rows_for(reader, part, text)
                yield part, _with_cells(reader.columns_, rows, part), given, _blank(rows)
        if not source.rows:
            raise ValueError(f"{source.path.name} has no rows.")
        if self.embeddings is not None and start != len(self.embeddings):
            raise ValueError(f"--embeddings has {len(self.embeddings):,} vectors, not one for each row of the file.")


def _rows_for(reader: Any, part: pd.DataFrame, text: Sequence[Hashable]) -> pd.DataFrame | pd.Series:
    if text:
        return pd.Series(texts_of(select(part, text), text), dtype=object)
    if "text" in reader.columns_:
        return pd.Series(texts_in(part, reader.columns_["text"]), dtype=object)
    return select(part, reader.columns_["features"]) if reader.columns_ else CellReader.fit(part)(part)


def _with_cells(columns: dict[str, Any], rows: pd.DataFrame | pd.Series, part: pd.DataFrame) -> Any:
    """Texts with the columns that the model reads beside them, as far as the file has those."""
    if not columns.keys() >= {"text", "features"}:
        return rows
    first, *others = columns["text"]
    cells = {name: select(part, [name])[name].to_numpy() for name in columns["features"] if has_columns(part, [name])}
    return pd.DataFrame({first: rows.to_numpy()} | dict.fromkeys(others, "") | cells)


def _blank(rows: pd.DataFrame | pd.Series) -> Bools:
    if isinstance(rows, pd.Series):
        return np.array([not text or text.isspace() for text in rows.tolist()], dtype=bool)
    return np.all([[not cell_text(cell).strip() for cell in column.tolist()] for _, column in rows.items()], axis=0)


def _names_columns(source: Source) -> bool:
    """A file of one text a line has no header to look for."""
    source.check_text()
    return any(holds(re.split('[\t,;|"]', line), source.names) for line in itertools.islice(source.lines(), TITLE_ROWS))


def _even_parts(source: Source) -> Iterator[pd.DataFrame]:
    """A record may bring a name that none before it had, so a file of records is gone through twice."""
    if source.suffix not in (".json", ".jsonl", ".ndjson", ".txt", *SUFFIXES):
        return read_parts(source)
    names = dict.fromkeys(name for part in read_parts(replace(source)) for name in part.columns)
    return (part.reindex(columns=list(names)) for part in read_parts(source))
