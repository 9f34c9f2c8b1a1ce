"""How a model uses a pretrained encoder: which passages of a text count, and which rows are worth encoding.

A second model, without the encoder, scores every row cheaply. On a large table only the rows nearest its boundary are
encoded, more of them as the answers grow. Every other row keeps the cheap model's score. All of that follows from the
answers alone, so no result depends on what has been encoded so far.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from nbmetaal.core.arrays import Floats, Ints
from nbmetaal.features.blocks import Features, unit_rows
from nbmetaal.features.passages import LARGE_CHARACTERS, Passages, focused, is_large
from nbmetaal.features.spaces import Encoded
from nbmetaal.learners.base import Training
from nbmetaal.learners.head import Head

FIRST, EACH_ANSWER = 12_000, 1_200  # characters to encode of a large table; an answer's take a tenth of a second
LEAST_ROWS = 10  # besides one for each answer, where texts are long
REFOCUSINGS = 2
STAGES, SPOT_CHECK = 20, 40  # of new rows: a twentieth at a time, with one in forty of the rest
NOTABLE = -1.5  # the log-odds from which a row might be flagged


@dataclass(frozen=True, eq=False, repr=False)
class Reader:
    """From features to log-odds, as a `Head` is.

    With a `band`, the encoder reads the rows whose cheap log-odds lie in it. Without one it reads all, but for a large
    number of new rows, of which it reads the likeliest until they run dry.
    """

    close: Head
    focus: Floats | None = None
    cheap: Head | None = None
    band: tuple[float, float] | None = None

    def margins(self, rows: Features) -> Floats:
        rows, block = focused(rows, self.focus), rows.blocks["vectors"]
        is_many = isinstance(block, Passages) and is_large(block.encoder, block.items)
        if self.cheap is None or not (self.band or is_many):
            return self.close.margins(rows)
        margins = self.cheap.margins(rows)
        if self.band:
            if len(near := np.flatnonzero((self.band[0] <= margins) & (margins <= self.band[1]))):
                margins[near] = self.close.margins(rows[near])
            return margins
        left, stage = np.argsort(-margins, kind="stable"), -(-len(rows) // STAGES)
        while len(left):
            places = np.r_[: min(stage, len(left)), stage : len(left) : SPOT_CHECK]
            read, left = left[places], np.delete(left, places)
            margins[read] = self.close.margins(rows[read])
            if margins[np.r_[read, left[:1]]].max() < NOTABLE:
                break
        return margins

    def levelled(self, level: float, slope: float) -> Reader:
        low, high = sorted(level + slope * end for end in self.band or (0, 0))
        cheap = self.cheap and self.cheap.levelled(level, slope)
        return Reader(self.close.levelled(level, slope), self.focus, cheap, (low, high) if self.band else None)


def for_description(encoded: Encoded, description: str) -> Encoded:
    """Long texts are read for what is like the description."""
    if not (isinstance(encoded.rows.blocks.get("vectors"), Passages) and description.strip()):
        return encoded

    def work(_: object) -> Encoded:
        return encoded.with_focus(unit_rows(encoded.space.examples([description]).blocks["vectors"])[0])

    return encoded.pool.cached((encoded, "focus", description), work)


def for_answers(encoded: Encoded, training: Training) -> Encoded:
    """And for what tells the yeses from the noes. The description counts as one yes."""
    labels, wanted = np.array([answer.label for answer in training.inside], dtype=bool), encoded.focus
    if isinstance(encoded.rows.blocks.get("vectors"), Passages) and 0 < labels.sum() < len(labels):
        for _ in range(REFOCUSINGS):
            vectors = encoded.rows.blocks["vectors"][training.answered]
            telling = labels.sum() * (vectors[labels].mean(axis=0) - vectors[~labels].mean(axis=0))
            encoded = encoded.with_focus(unit_rows((telling if wanted is None else telling + wanted)[None])[0])
    return encoded


def allowance(encoded: Encoded, answers: int) -> int:
    """How many rows may be looked at closely after so many answers."""
    if not encoded.is_large:
        return len(encoded.pool)
    characters = min(FIRST + EACH_ANSWER * answers, LARGE_CHARACTERS)
    return max(int(characters / encoded.usual_length), LEAST_ROWS + answers)


def worth_reading(encoded: Encoded, merit: Floats, answered: Ints) -> Ints:
    """The open rows of a large table that have most merit."""
    count, is_open = allowance(encoded, len(answered)), encoded.pool.askable.copy()
    is_open[answered] = False
    rows = np.flatnonzero(is_open)
    return rows if count >= len(rows) else np.sort(rows[np.argpartition(-merit[rows], count)[:count]])


def band_of(cheap: Head, boundary: float, encoded: Encoded, answered: Ints) -> tuple[float, float]:
    """Around the cheap model's `boundary`, in log-odds."""
    distances = np.abs(cheap.margins(encoded.rows) - boundary)
    reach = float(distances[worth_reading(encoded, -distances, answered)].max(initial=0))
    return boundary - reach, boundary + reach


def reordered(merit: Floats, rows: Ints, closer: Floats) -> Floats:
    """These rows swap their merits, so that they come in the order of a `closer` reading."""
    merit = merit.copy()
    merit[rows[np.argsort(closer, kind="stable")]] = np.sort(merit[rows])
    return merit
