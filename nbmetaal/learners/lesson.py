"""A training set as features: all that one class is learned from."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nbmetaal.core.arrays import Bools, Floats, Ints, unpacked
from nbmetaal.core.votes import Example
from nbmetaal.features.blocks import Features
from nbmetaal.features.spaces import Encoded
from nbmetaal.learners.base import Training
from nbmetaal.learners.mistakes import Readings, words_of

UNANSWERED = 300  # rows that show a forest the rest of the table
CONTROLS = 600  # rows of the pool that written positives are told from; no class is very rare among half as many
REMEMBERED = 64  # lists of written texts, which come back at every fit


class Sample(NamedTuple):
    """Rows with their labels, and a hash of each."""

    rows: Features
    labels: Bools
    keys: Ints


@dataclass(frozen=True, eq=False)
class Lesson:
    answers: Sample  # people's, those on rows of the pool first
    typical: Features  # a sample of the pool
    confidence: Floats | float = 1.0  # of each answer, where votes differ
    importance: Floats | float = 1.0  # a row that the table repeats matters more, though it was judged only once
    readings: Readings | None = None  # the votes behind the answers
    advice: list[Sample] = field(default_factory=list)  # each assistant's
    written: Sample | None = None  # positives
    near_misses: Sample | None = None  # and the positives that they were edited from
    controls: Sample | None = None  # rows of the pool that are not known to be positives, taken for negatives
    unanswered: Sample | None = None  # rows of a table

    @classmethod
    def of(cls, training: Training, encoded: Encoded) -> Lesson:
        """An answer whose row has left the table is still an answer, and so is a negative that a person brought."""
        brought = [each for each in training.written if not (each.label or each.original)]
        answers = training.inside + training.departed + brought
        written = [each for each in training.written + training.advice if each.written and each.label]
        edits = [each for each in training.written + training.advice if each.original and not each.label]
        advice: dict[str | None, list[Example]] = {}
        for answer in sorted(training.advice, key=lambda each: each.row is None):
            if not answer.written:
                advice.setdefault(answer.by, []).append(answer)
        # Too many of a tiny table's rows may be positives to tell written ones from.
        has_controls = written and 2 * len(encoded.typical_rows) >= CONTROLS
        is_table = encoded.pool.cells is not None
        found = training.answered[training.labels[: len(training.answered)]]
        copies = encoded.pool.copies[training.answered]
        return cls(
            answers=sample_of(answers, encoded),
            typical=encoded.typical,
            confidence=np.array([answer.confidence for answer in answers]),
            importance=np.sqrt(np.pad(copies, (0, len(answers) - len(copies)), constant_values=1)),
            readings=Readings.of(map(words_of, answers)),
            advice=[sample_of(own, encoded) for own in advice.values()],
            written=Sample(_of_texts(written, encoded), *_labels_and_keys(written)) if written else None,
            near_misses=_beside_originals(edits, encoded) if edits else None,
            controls=_drawn(encoded, CONTROLS, found, training.unseen) if has_controls else None,
            unanswered=_drawn(encoded, UNANSWERED, training.answered, training.unseen) if is_table else None,
        )


def sample_of(examples: list[Example], encoded: Encoded) -> Sample:
    """From examples in the order: on rows of the pool, on rows that have left it, written."""
    pool, space = encoded.pool, encoded.space
    parts = [encoded.rows[np.array([each.row for each in examples if each.row is not None], dtype=int)]]
    if departed := [each for each in examples if each.row is None and not each.written]:
        stored, keys = [each.values or each.text for each in departed], tuple(each.key for each in departed)
        vectors = (unpacked(each.vector) if each.vector else None for each in departed)
        parts.append(pool.cached((space, keys), lambda _: space.examples(*pool.parts_from(stored), list(vectors))))
    if written := [each for each in examples if each.written]:
        parts.append(_of_texts(written, encoded))
    return Sample(Features.stacked(parts), *_labels_and_keys(examples))


def _beside_originals(edits: list[Example], encoded: Encoded) -> Sample:
    both = edits + [replace(each, label=True, text=each.original) for each in edits]
    return Sample(_of_texts(both, encoded), *_labels_and_keys(both))


def _of_texts(written: list[Example], encoded: Encoded) -> Features:
    """With only the blocks that a text has."""
    encode = encoded.pool.cached((encoded.space, "written"), lambda _: lru_cache(REMEMBERED)(encoded.space.examples))
    return encode(tuple(each.text or "" for each in written))


def _labels_and_keys(examples: list[Example]) -> tuple[Bools, Ints]:
    keys = [int(each.key, 16) if each.key else zlib.crc32(ascii(each.text).encode()) for each in examples]
    return np.array([each.label for each in examples], dtype=bool), np.array(keys, dtype=np.uint64)


def _drawn(encoded: Encoded, count: int, *left_out: Ints) -> Sample | None:
    rows = encoded.typical_rows
    rows = rows[~np.isin(rows, np.concatenate(left_out))][:count]
    return Sample(encoded.rows[rows], np.zeros(len(rows), dtype=bool), encoded.pool.keys[rows]) if len(rows) else None
