"""The default learner's features for each kind of pool."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.kernel_approximation import Nystroem
from sklearn.utils.extmath import row_norms

from nbmetaal.arrays import Floats
from nbmetaal.learners.cache import Arrays, remembered
from nbmetaal.learners.features import Features, column_encoder, evenly_spaced, principal_axes, unit_rows
from nbmetaal.learners.sentence_encoder import SentenceEncoder
from nbmetaal.learners.text_encoder import CHUNK, VOCABULARY, Counts, TextEncoder, count_words
from nbmetaal.pool import Pool, TextPool

CACHE_FORMAT = b"text 2"  # change it with anything that changes a text's features
CACHED_FROM = 1_000_000  # characters; a smaller pool is encoded in about a second
LANDMARKS = 128
WIDEST_EMBEDDING, WIDEST_TABLE = 256, 1024  # a table's weak directions may be just the ones that matter
BESIDE = 0.7  # the scale of the built-in dense features beside better vectors


class Projection:
    """Centres vectors, keeps at most `widest` directions, and brings their mean length to one."""

    def __init__(self, vectors: Floats, widest: int = WIDEST_EMBEDDING) -> None:
        sample = vectors[evenly_spaced(len(vectors))].astype(np.float32)
        self.centre = sample.mean(axis=0)
        sample -= self.centre
        axes = principal_axes(sample, widest)
        self.axes = axes / (float(row_norms(sample @ axes).mean()) or 1)

    def __call__(self, vectors: Floats) -> Floats:
        parts = (vectors[start : start + CHUNK].astype(np.float32) for start in range(0, len(vectors), CHUNK))
        return np.concatenate([(part - self.centre) @ self.axes for part in parts])


class TableEncoder:
    """Scaled numbers and categories, beside their likeness to some landmark rows, which lets the boundary bend."""

    def __init__(self, columns: Any, matrix: Any) -> None:
        """`matrix` is the pool as the fitted transformer `columns` gives it."""
        self.columns, sample = columns, matrix[evenly_spaced(matrix.shape[0])]
        variance = row_norms(sample, squared=True).mean() - np.square(np.asarray(sample.mean(axis=0))).sum()
        self.scale = float(variance) ** -0.5 if variance > 1e-9 else 1.0
        self.projection = None if sparse.issparse(matrix) else Projection(matrix, WIDEST_TABLE)
        self.landmarks = Nystroem(gamma=self.scale**2, n_components=min(LANDMARKS, matrix.shape[0]), random_state=0)
        self.landmarks.fit(sample)

    def transform(self, inputs: Any) -> Features:
        return self.encode(self.columns.transform(inputs))

    def encode(self, matrix: Any) -> Features:
        parts = (matrix[start : start + CHUNK] for start in range(0, matrix.shape[0], CHUNK))
        likeness = np.concatenate([self.landmarks.transform(part).astype(np.float32) for part in parts])
        if self.projection is None:
            return Features(sparse.csr_matrix(matrix * self.scale, dtype=np.float32), likeness)
        nothing = sparse.csr_matrix((len(matrix), 0), dtype=np.float32)
        return Features(nothing, np.hstack([self.projection(matrix), likeness]))


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    """From raw input to features. It holds no pool, so an estimator can take it along."""

    base: TextEncoder | TableEncoder
    dense: bool = True
    sentences: SentenceEncoder | None = None
    projection: Projection | None = None  # of the sentence-transformer's vectors, or else of the user's own

    @property
    def needs_embeddings(self) -> bool:
        return self.projection is not None and self.sentences is None

    def transform(self, inputs: Any, embeddings: Any = None) -> Features:
        vectors = self.sentences.encode(inputs) if self.sentences else embeddings
        return self.join(self.base.transform(inputs), vectors)

    def examples(self, inputs: Any) -> Features:
        """As `transform`, but an example's features never depend on the others beside it."""
        vectors = np.concatenate([self.sentences.encode([text]) for text in inputs]) if self.sentences else None
        return self.join(self.base.transform(inputs), vectors)

    def join(self, base: Features, vectors: Any) -> Features:
        dense = base.dense if self.dense else base.dense[:, :0]
        if self.projection is None:
            return replace(base, dense=dense)
        if vectors is None:  # a written example has none of the user's vectors, and gets their mean
            vectors = np.tile(self.projection.centre, (len(base), 1))
        joined = np.hstack([dense, self.projection(vectors)])
        joined[:, : dense.shape[1]] *= BESIDE
        return replace(base, dense=joined)

    def of_relative(self, pool: Pool) -> Features:
        """For a pool that shares its root with the one that this space was fitted on. No text is read again."""
        base = (
            self.base.encode(_counts(pool)) if isinstance(self.base, TextEncoder) else self.base.transform(pool.inputs)
        )
        return self.join(base, _vectors(pool, self.sentences))


def space_of(
    pool: Pool,
    *,
    dense: bool = True,
    context: bool = True,
    sentences: SentenceEncoder | None = None,
    embeddings: bool = True,
) -> tuple[Space, Features]:
    """A space and the pool in it, worked out once. Of a subset, only its own rows are learned from."""
    options = dense, context, sentences, embeddings
    return pool.cached(("space", *options), lambda _: _fit_space(pool, *options))


def likeness(
    pool: Pool, description: str, *, context: bool = True, sentences: SentenceEncoder | None = None
) -> Floats | None:
    """How near each text's meaning is to a description. Numbers cannot be compared with one."""
    if not isinstance(pool, TextPool):
        return None
    space, rows = space_of(pool, context=context, sentences=sentences)
    return rows.dense @ space.examples([description]).dense[0]


def _fit_space(
    pool: Pool, dense: bool, context: bool, sentences: SentenceEncoder | None, embeddings: bool
) -> tuple[Space, Features]:
    if sentences and not isinstance(pool, TextPool):
        raise ValueError("A sentence encoder needs text. Pass text=, or leave encoder= out.")
    if sentences and pool.embeddings is not None:
        raise ValueError("Pass embeddings= or a learner with an encoder, not both.")
    base, rows = pool.cached(("default features", context), lambda _: _fit_base(pool, context))
    vectors = _vectors(pool, sentences) if embeddings else None
    if vectors is not None and not (vectors.dtype.kind in "biuf" and vectors.size and np.isfinite(vectors).all()):
        raise ValueError("embeddings= must hold only finite numbers. Give a row without a vector zeros.")
    space = Space(base, dense, sentences, None if vectors is None else Projection(vectors))
    return space, space.join(rows, vectors)


def _vectors(pool: Pool, sentences: SentenceEncoder | None) -> Any:
    if sentences is None:
        return pool.embeddings
    return pool.derived(sentences, lambda root: sentences.encode(root.inputs, keep=root.may_cache))


def _counts(pool: Pool) -> Counts:
    counts = pool.root.cached("default counts", lambda root: count_words(root.inputs, VOCABULARY))
    return counts._replace(matrix=pool.derived("default count matrix", lambda _: counts.matrix))


def _fit_base(pool: Pool, context: bool) -> tuple[TextEncoder | TableEncoder, Features]:
    if not isinstance(pool, TextPool):
        columns = column_encoder(pool, robust=True)
        matrix = columns.fit_transform(pool.inputs)
        table = TableEncoder(columns, matrix)
        return table, table.encode(matrix)

    def fit() -> tuple[TextEncoder, Features]:
        counts = _counts(pool)
        text = TextEncoder.fit(counts._replace(matrix=counts.matrix[pool.askable]), context)
        return text, text.encode(counts)

    if pool is not pool.root or not pool.may_cache or sum(map(len, pool.inputs)) < CACHED_FROM:
        return fit()
    fit_once = cache(fit)
    arrays = remembered(CACHE_FORMAT + bytes([context]) + pool.keys.tobytes(), lambda: _pack(*fit_once()))
    return fit_once() if fit_once.cache_info().currsize else _unpack(arrays)


def _pack(text: TextEncoder, rows: Features) -> Arrays:
    """Without the dense block, which would be most of the file and takes one product to make."""
    arrays = {name: getattr(text, name) for name in ("idf", "vectors", "centre", "axes")}
    arrays |= {name: getattr(rows.sparse, name) for name in ("data", "indices", "indptr")}
    return arrays | {"words": np.frombuffer(" ".join(text.words).encode(), np.uint8)}


def _unpack(arrays: Arrays) -> tuple[TextEncoder, Features]:
    words, starts = arrays["words"].tobytes().decode().split(), arrays["indptr"]
    tfidf = sparse.csr_matrix((arrays["data"], arrays["indices"], starts), shape=(len(starts) - 1, len(words)))
    text = TextEncoder(words, *(arrays[name] for name in ("idf", "vectors", "centre", "axes")))
    return text, Features(tfidf, unit_rows(tfidf @ text.vectors))
