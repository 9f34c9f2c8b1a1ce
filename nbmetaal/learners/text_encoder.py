"""Text as TF-IDF beside a dense vector of its meaning."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from nbmetaal.arrays import Floats
from nbmetaal.learners.features import Features, evenly_spaced, principal_axes, unit_rows, words
from nbmetaal.learners.word_vectors import token_counts, token_vectors
from nbmetaal.pool.base import progress

VOCABULARY = 100_000
WIDTH = 128
CONTEXT = 1.5  # the weight of a word's company in the pool, against that of its pretrained vector
EMPTY_COMPANY = 0.6  # the weight of nothing in each word's mean company, so that a word seen once says less
FLATTENING = 1.25  # the power of IDF that is divided out of a pretrained vector, whose length already holds it
CHUNK = 20_000  # rows at a time, which bounds memory


class Counts(NamedTuple):
    """How often each word stands in each text."""

    matrix: Any
    words: list[str]
    tokens: Any  # the words' `token_counts`


def count_words(texts: Sequence[str], most: int | None = None) -> Counts:
    """Count all words, or the `most` widespread ones."""
    numbers: defaultdict[str, int] = defaultdict(lambda: len(numbers))
    columns, starts = array("i"), array("q", [0])
    for text in progress(texts, len(texts), "Counting words"):
        columns.extend(map(numbers.__getitem__, words(text)))
        starts.append(len(columns))
    found = list(numbers)
    matrix = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), shape=(len(texts), len(found)))
    matrix.sum_duplicates()
    if most and len(found) > most:
        kept = np.sort(np.argsort(-matrix.getnnz(axis=0), kind="stable")[:most])
        matrix, found = matrix[:, kept], [found[column] for column in kept]
    return Counts(matrix, found, token_counts(found))


@dataclass(frozen=True, eq=False, repr=False)
class TextEncoder:
    """A text's dense vector is the sum of its words' vectors, weighted by TF-IDF.

    A word's vector joins its pretrained one with the mean of the pool's texts that hold it. That
    gives a meaning to the names and the jargon of the pool, in any language.
    """

    words: list[str]
    idf: Floats  # with one more entry, for the words that the pool lacks
    vectors: Floats
    centre: Floats  # of the pretrained vectors
    axes: Floats  # from those to `vectors`, for the words that the pool lacks

    @classmethod
    def fit(cls, counts: Counts, context: bool = True) -> TextEncoder:
        documents = counts.matrix.getnnz(axis=0)
        seen = np.flatnonzero(documents)
        idf = (np.log((1 + counts.matrix.shape[0]) / (1 + np.append(documents[seen], 0))) + 1).astype(np.float32)
        tfidf = _tfidf(counts.matrix[:, seen], idf)
        sample = tfidf[evenly_spaced(tfidf.shape[0])]

        def standardise(vectors: Floats) -> tuple[Floats, float]:
            centre = (sample @ vectors).sum(axis=0) / np.float32(sample.sum() or 1)
            vectors -= centre
            scale = 1 / (float(np.linalg.norm(sample @ vectors, axis=1).mean()) + 1e-6)
            vectors *= scale
            return centre, scale

        pretrained = _pretrained(counts.tokens[seen], idf[:-1])
        centre, scale = standardise(pretrained)
        company = np.zeros_like(pretrained)
        if context:
            for start in range(0, tfidf.shape[0], 4 * CHUNK):
                part = tfidf[start : start + 4 * CHUNK]
                company += part.T @ unit_rows(part @ pretrained)
            company /= np.asarray(tfidf.sum(axis=0)).T + EMPTY_COMPANY
            standardise(company)
            company *= CONTEXT
        axes = principal_axes(unit_rows(np.hstack([sample @ pretrained, sample @ company])), WIDTH)
        first, second = np.split(axes, 2)
        vectors = pretrained @ first + company @ second
        return cls([counts.words[column] for column in seen], idf, vectors, centre, scale * first)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def transform(self, texts: Sequence[str]) -> Features:
        return self.encode(count_words(texts))

    def encode(self, counts: Counts) -> Features:
        numbers = np.array([self._numbers.get(word, -1) for word in counts.words], dtype=np.int32)
        # A full vocabulary has left out rare words of the pool; new texts must be read in the same way.
        used = (counts.matrix.getnnz(axis=0) > 0) & ((numbers >= 0) | (len(self.words) < VOCABULARY))
        numbers = numbers[used]
        new = numbers < 0
        tfidf = _tfidf(counts.matrix[:, used], self.idf[numbers])
        vectors = np.empty((len(numbers), self.axes.shape[1]), dtype=np.float32)
        vectors[~new] = self.vectors[numbers[~new]]
        vectors[new] = (_pretrained(counts.tokens[used][new], self.idf[-1:]) - self.centre) @ self.axes
        known = tfidf[:, ~new]
        shape = tfidf.shape[0], len(self.words)
        known = sparse.csr_matrix((known.data, numbers[~new][known.indices], known.indptr), shape=shape)
        return Features(known, unit_rows(tfidf @ vectors))


def _tfidf(counts: Any, idf: Floats) -> Any:
    weights = (1 + np.log(counts.data)) * idf[counts.indices]
    weighted = sparse.csr_matrix((weights, counts.indices, counts.indptr), shape=counts.shape)
    return normalize(weighted, copy=False) if weighted.nnz else weighted


def _pretrained(tokens: Any, idf: Floats) -> Floats:
    """Their lengths already tell a weighty word from a slight one, so TF-IDF's share of that is taken out."""
    vectors = tokens @ token_vectors()
    vectors /= idf[:, None] ** FLATTENING
    return vectors
