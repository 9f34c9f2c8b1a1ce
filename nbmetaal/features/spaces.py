"""From the parts of a row to its blocks of features. Another kind of feature is one more block of a `Space`."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from nbmetaal.core.arrays import Floats, Ints
from nbmetaal.features.blocks import Features, evenly_spaced, unit_rows
from nbmetaal.features.cache import Arrays, remembered
from nbmetaal.features.dates import Dates
from nbmetaal.features.hashed_words import HashedWords
from nbmetaal.features.letters import Letters
from nbmetaal.features.passages import Passages, focused, is_large
from nbmetaal.features.pretrained import reads, vectors_of
from nbmetaal.features.projection import Projection
from nbmetaal.features.sentence_encoder import CHOSEN, SentenceEncoder
from nbmetaal.features.table_encoder import TableEncoder
from nbmetaal.features.text_encoder import TextEncoder
from nbmetaal.features.vocabulary import Counts, Vocabulary, count_words
from nbmetaal.features.word_vectors import spell
from nbmetaal.pool import Pool

CACHE_FORMAT = b"text 5"  # change it with anything that changes a text's features
CACHED_FROM = 1_000_000  # characters; a smaller pool is encoded in about a second
WIDEST_EMBEDDING = 256  # directions; a fit's time grows with their square
TYPICAL_ROWS = 2000  # enough to know the mean and the spread of a score over the pool
TYPICAL_CHARACTERS, LEAST_TYPICAL = 20_000, 20  # the same for a large table with an encoder, which must read them first
OPTIONAL_BLOCKS = "meaning", "curves"  # those that `dense=False` drops


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    """From raw input to features. An estimator takes it along, and any number of classes can share it.

    It is frozen dataclasses of arrays, strings and numbers all the way down. It holds no row, and no word
    or category that stands in only a few rows.
    """

    text: TextEncoder | HashedWords | None = None
    table: TableEncoder | None = None
    dates: Dates | None = None
    prose: list[Hashable] = field(default_factory=list)  # of the columns in `features=`, those that make the text
    dense: bool = True
    sentences: SentenceEncoder | None = None
    projection: Projection | None = None  # of the encoder's vectors, or else of the user's own
    of_pictures: bool = False  # whether the encoder reads pictures, which then stand wherever texts would

    @property
    def reads_texts(self) -> bool:
        """Also if only to compare a description with pictures."""
        return bool(self.text or (self.sentences and reads(self.sentences, "text")))

    @property
    def needs_embeddings(self) -> bool:
        return self.projection is not None and self.sentences is None

    def transform(self, texts: Any, cells: Any = None, embeddings: Any = None) -> Features:
        """The blocks of the parts that are given."""
        return self._joined(self._of_texts(texts), self._of_cells(cells), texts if self.sentences else embeddings)

    def examples(self, texts: Sequence[str] | None, cells: Any = None, vectors: Sequence[Any] = ()) -> Features:
        """For a few rows from outside the pool. One's features never depend on the others beside it."""
        rows = self._joined(self._of_texts(texts), self._of_cells(cells), None)
        if self.projection and self.needs_embeddings and any(vector is not None for vector in vectors):
            usual = self.projection.centre  # for a vector that is lacking, or that another encoder made
            own = [vector if np.shape(vector) == usual.shape else usual for vector in vectors]
            return self._joined(rows, Features({}), np.array(own))
        if self.sentences is None or texts is None:
            return rows
        if self.projection and self.of_pictures and isinstance(texts[0], str):
            # Texts lie far from all pictures, so the pictures' centre is not theirs.
            captions = np.concatenate(vectors_of(self.sentences, texts)).astype(np.float32)
            return Features({"vectors": unit_rows(captions @ self.projection.axes)})
        return rows | self._joined(Features({}), Features({}), texts)[:]

    def of_relative(self, pool: Pool) -> Features:
        """For a pool that shares its root with the one that this space was fitted on. No text is read again."""
        text = self.text.encode(*_counts(pool)) if isinstance(self.text, TextEncoder) else Features({})
        return self._joined(text, self._of_cells(pool.cells), _unprojected(pool, self.sentences), pool.root.may_cache)

    def of_other(self, pool: Pool) -> Features:
        """For any pool of the same kind."""
        parts = self._of_texts(pool.texts), self._of_cells(pool.cells), _unprojected(pool, self.sentences)
        return self._joined(*parts, pool.root.may_cache)

    def _of_texts(self, texts: Any) -> Features:
        return self.text.transform(texts) if self.text else Features({})

    def _of_cells(self, cells: Any) -> Features:
        if cells is None:
            return Features({})
        dates = Features({"dates": self.dates.transform(cells)} if self.dates else {})
        return self.table.transform(cells) | dates if self.table else dates

    def _joined(self, text: Features, cells: Features, vectors: Any, keep: bool = False) -> Features:
        """For a space with an encoder, `vectors` are what it is to encode."""
        blocks = {
            name: block for name, block in (text | cells).blocks.items() if self.dense or name not in OPTIONAL_BLOCKS
        }
        if self.projection and self.sentences and vectors is not None:
            blocks["vectors"] = Passages(np.fromiter(vectors, object), self.sentences, self.projection, keep)
        elif self.projection and vectors is not None:
            blocks["vectors"] = self.projection(vectors)
        return Features(blocks)


@dataclass(frozen=True, eq=False, repr=False)
class Encoded:
    """A pool's rows in a space."""

    pool: Pool
    space: Space
    rows: Features
    is_large: bool = False  # whether it has an encoder that can read only some of its rows

    @cached_property
    def usual_length(self) -> float:
        return _usual_length(self.pool)

    @property
    def focus(self) -> Floats | None:
        return getattr(self.rows.blocks.get("vectors"), "focus", None)

    def with_focus(self, focus: Floats | None) -> Encoded:
        """See `Passages`."""
        return replace(self, rows=focused(self.rows, focus))

    @cached_property
    def typical_rows(self) -> Ints:
        """A sample of the pool, in random order."""
        return _typical_rows(self.pool, self.is_large)

    @cached_property
    def typical(self) -> Features:
        return self.rows[self.typical_rows]


def space_of(
    pool: Pool,
    *,
    dense: bool = True,
    context: bool = True,
    sentences: SentenceEncoder | None = None,
) -> Encoded:
    """A space and the pool in it, worked out once. Of a subset, only its own rows are learned from."""
    options = dense, context, sentences
    return pool.cached(("space", *options), lambda _: _fit_space(pool, *options))


def _fit_space(pool: Pool, dense: bool, context: bool, sentences: SentenceEncoder | None) -> Encoded:
    if sentences:
        return _with_encoder(space_of(pool, dense=dense, context=context), sentences)
    text, of_text = pool.cached(("text blocks", context), lambda _: _text_blocks(pool, context))
    table, dates, of_cells = pool.cached("cell blocks", _cell_blocks)
    vectors = pool.embeddings
    if vectors is not None and not (vectors.dtype.kind in "biuf" and vectors.size and np.isfinite(vectors).all()):
        raise ValueError("embeddings= must hold only finite numbers. Give a row without a vector zeros.")
    projection = None if vectors is None else Projection.fit(vectors, WIDEST_EMBEDDING)
    space = Space(text, table, dates, pool.prose, dense, None, projection)
    return Encoded(pool, space, space._joined(of_text, of_cells, vectors))


def _with_encoder(plain: Encoded, encoder: SentenceEncoder) -> Encoded:
    pool, keep = plain.pool, plain.pool.root.may_cache
    if pool.texts is None and pool.pictures is None:
        raise ValueError("An encoder needs text or pictures. Pass text= or pictures=, or leave encoder= out.")
    if pool.embeddings is not None:
        raise ValueError("Pass embeddings= or encoder=, not both.")
    encoder, items = encoder.pinned(), _unprojected(pool, encoder)
    if (of_pictures := pool.pictures is not None) and not reads(encoder, "image"):
        raise ValueError(f'The encoder {encoder.name!r} does not read pictures. Pass encoder="images".')
    if not of_pictures and (encoder.model == CHOSEN["images"] or not reads(encoder, "text")):
        raise ValueError(
            f"The encoder {encoder.name!r} is for pictures. Pass their folder, or their column as pictures=."
        )
    if of_pictures:  # their coarse colours add nothing to its vectors
        plain = Encoded(pool, Space(of_pictures=True), Features({}))
    large = is_large(encoder, items)
    read = items[_typical_rows(pool, large)] if large else items
    vectors = np.concatenate(vectors_of(encoder, read, keep))
    # A small sample does not show the directions in which a rare class lies.
    projection = Projection.fit(vectors, vectors.shape[1] if large else WIDEST_EMBEDDING)
    space = replace(plain.space, sentences=encoder, projection=projection)
    rows = space._joined(plain.rows, Features({}), items, keep)
    return Encoded(
        pool, space, rows if large else rows | Features({"vectors": rows.blocks["vectors"].settled()}), large
    )


def _typical_rows(pool: Pool, is_large: bool) -> Ints:
    count = max(LEAST_TYPICAL, int(TYPICAL_CHARACTERS / _usual_length(pool))) if is_large else TYPICAL_ROWS
    return pool.shuffled(0, "typical")[: min(count, TYPICAL_ROWS)]


def _usual_length(pool: Pool) -> float:
    return pool.cached("usual length", lambda _: 1 + float(np.mean([*map(len, pool.texts[evenly_spaced(len(pool))])])))


def _cell_blocks(pool: Pool) -> tuple[TableEncoder | None, Dates | None, Features]:
    cells, table, rows = pool.cells, None, Features({})
    if dates := Dates.fit(cells) if isinstance(cells, pd.DataFrame) else None:
        cells = cells.drop(columns=list(dates.formats))
    if cells is not None and cells.shape[1]:
        table, rows = TableEncoder.fit(cells, pool.read_cells, pool.askable)
    return table, dates, rows | Features({"dates": dates.transform(pool.cells)} if dates else {})


def _unprojected(pool: Pool, sentences: SentenceEncoder | None) -> Any:
    return pool.embeddings if not sentences else pool.texts if pool.pictures is None else pool.pictures


def _counts(pool: Pool) -> tuple[Counts, Any]:
    """The pool's word counts, and those words' spellings."""
    counts = pool.root.cached("default counts", lambda root: count_words(root.texts, capped=True))
    matrix = pool.derived("default count matrix", lambda _: counts.matrix)
    return Counts(matrix, counts.words), pool.root.cached("spellings", lambda _: spell(counts.words))


def _text_blocks(pool: Pool, context: bool) -> tuple[TextEncoder | None, Features]:
    if pool.texts is None:
        return None, Features({})
    if pool is pool.root and pool.may_cache and sum(map(len, pool.texts)) >= CACHED_FROM:
        identity = CACHE_FORMAT + bytes([context]) + pool.text_keys.tobytes()
        text, counts, spellings = _unpack(remembered(identity, lambda: _pack(*_fit_text(pool, context))))
    else:
        text, counts, spellings = _fit_text(pool, context)
    return text, text.encode(counts, spellings)


def _fit_text(pool: Pool, context: bool) -> tuple[TextEncoder, Counts, Any]:
    counts, spellings = _counts(pool)
    first = pool.askable if pool.cells is None else pool.askable & ~pd.Index(pool.texts, dtype=object).duplicated()
    distinct = counts if first.all() else Counts(counts.matrix[first], counts.words)
    return TextEncoder.fit(distinct, spellings, context), counts, spellings


def _pack(text: TextEncoder, counts: Counts, spellings: Any) -> Arrays:
    """Without the features themselves, which would be most of the file and are quickly made from this."""
    arrays: Arrays = {"vectors": text.vectors, "centre": text.centre, "axes": text.axes, "topics": text.topics}
    arrays["words"] = np.frombuffer(" ".join(counts.words).encode(), np.uint8)
    arrays["common"] = np.frombuffer(" ".join(text.vocabulary.words).encode(), np.uint8)
    arrays |= {"idf": text.vocabulary.idf, "reads rare": np.array(text.vocabulary.reads_rare)}
    arrays |= {"grams": letters.grams, "grams idf": letters.idf} if (letters := text.letters) else {}
    arrays["familiar"] = np.array(text.familiar)
    for name, matrix in {"counts": counts.matrix, "spellings": spellings}.items():
        arrays |= {
            f"{name} {part}": np.asarray(getattr(matrix, part)) for part in ("data", "indices", "indptr", "shape")
        }
    return arrays


def _unpack(arrays: Arrays) -> tuple[TextEncoder, Counts, Any]:
    def matrix(name: str) -> Any:
        entries = tuple(arrays[f"{name} {part}"] for part in ("data", "indices", "indptr"))
        return sparse.csr_matrix(entries, shape=tuple(arrays[f"{name} shape"]))

    words, common = (arrays[name].tobytes().decode().split() for name in ("words", "common"))
    vocabulary = Vocabulary(common, arrays["idf"], bool(arrays["reads rare"]))
    meaning = (arrays[name] for name in ("vectors", "centre", "axes", "topics"))
    letters = Letters(arrays["grams"], arrays["grams idf"])
    text = TextEncoder(vocabulary, *meaning, letters, float(arrays["familiar"]))  # type: ignore[call-arg]
    return text, Counts(matrix("counts"), words), matrix("spellings")
