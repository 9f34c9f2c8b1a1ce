"""What is believed of a class before any answer: it is rare, and its rows resemble its description.

All numbers are in log-odds. They were chosen on other intents, samples and seeds than docs/results.md reports.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nbmetaal.core.arrays import Floats
from nbmetaal.features.blocks import Features, Product
from nbmetaal.features.spaces import Encoded, Space
from nbmetaal.features.text_encoder import TextEncoder
from nbmetaal.learners.line import Line
from nbmetaal.learners.posterior import Scale

# The variance that each block adds to a row's log-odds. Together they let a class be all but separable.
SCALES = {
    "meaning": 28,
    "words": 7,
    "letters": 6,
    "vectors": 30,
    "numbers": 10,
    "categories": 10,
    "curves": 12,
    "dates": 4,
}
BESIDE_TEXT = 0.2  # the share of that which a table's blocks begin with beside a text, since most classes ignore them
FIRMNESS = 3  # of those scales: a few telling answers move them
ENGLISH = 0.7  # the share of an English text's words that the built-in vectors know, at least
ABROAD = 0.3  # beside an encoder, the share that words, letters and the description keep in another language
SHORT = 30  # distinct words; the mean vector of a longer text blurs what each passage says
LONG_WORDS = 4  # so its words take over the meaning's scale, which is so many times their own

LEVEL, LEVEL_VARIANCE = -2.5, 6.0  # of a row that nothing is known of: from one in two to one in a thousand
# What a standard deviation of likeness to the description adds, with its variance: in meaning, and word for word.
# Wording says least in between. An abstract that repeats the description is seldom the likeliest, while in a text of
# many subjects nothing else shows that one of them is the one sought.
BY_MEANING, BY_WORDING, BY_LONG_WORDING = (1.05, 0.1), (0.3, 0.03), (1.8, 0.4)
LOWERING = 2.3  # of the level for each unit of that, so that the best matches are at about even odds
LEAST_SPREAD = 0.01  # of a likeness, so that a description which matches next to nothing is not blown up


class Lead(NamedTuple):
    """A score that the model leans on, as far as the answers bear it out."""

    line: Line
    weight: float
    variance: float


@dataclass(frozen=True, eq=False)
class Prior:
    """The first lead is the constant, whose weight is the level. The others are likenesses to the description."""

    scales: dict[str, Scale]
    leads: list[Lead]

    @classmethod
    def of(cls, space: Space, typical: Features, description: str = "") -> Prior:
        """`typical` is a sample of the pool."""
        familiar = min(1, space.text.familiar / ENGLISH) if isinstance(space.text, TextEncoder) else 1
        brevity = brevity_of(typical) if space.text else 1
        if space.sentences:  # an encoder reads each passage, in any language, and doubles a text's scales
            trust, heard, words, beside = max(familiar, ABROAD), 1.0, 1.0, 2 * BESIDE_TEXT
        else:
            trust, heard, words, beside = 1.0, familiar * brevity, 1 + LONG_WORDS * (1 - brevity), BESIDE_TEXT
        shares = {"meaning": max(familiar**2, 0.02) * brevity**2, "vectors": 1.0}
        shares |= {"words": trust * words, "letters": trust * (2 - familiar)}
        other = beside if space.text else 1
        scales = {name: Scale(SCALES[name] * shares.get(name, other), FIRMNESS) for name in typical.blocks}
        leads = []
        if description.strip() and space.reads_texts:
            wanted = space.examples([description])
            meaning = np.multiply(BY_MEANING, heard)
            wording = np.multiply(BY_WORDING, brevity**2) + np.multiply(BY_LONG_WORDING, (1 - brevity) ** 4)
            for names, belief in [(("meaning", "vectors"), meaning), (("words", "letters"), wording)]:
                if (blocks := wanted.only(names)).blocks:
                    weight, variance = belief.tolist()
                    leads.append(Lead(_likeness(blocks, scales, typical), trust * weight, variance))
        level = LEVEL - LOWERING * sum(lead.weight for lead in leads)
        return cls(scales, [Lead(Line({}, 1.0), level, LEVEL_VARIANCE), *leads])

    @property
    def is_described(self) -> bool:
        return len(self.leads) > 1

    def line(self, learned: Floats | None = None) -> Line:
        """The leads' part of the log-odds. `learned` are the weights that the answers gave to their `block`."""
        moves = np.zeros(len(self.leads)) if learned is None else learned
        terms = zip(self.leads, moves.tolist(), strict=True)
        return Line.sum_of((lead.weight + lead.variance**0.5 * move, lead.line) for lead, move in terms)

    def block(self, rows: Features) -> Floats:
        """The leads as features, scaled so that their weights have a variance of one."""
        return np.column_stack([np.float32(lead.variance**0.5) * lead.line.margins(rows) for lead in self.leads])


def prior_of(encoded: Encoded, description: str) -> Prior:
    return encoded.pool.cached((encoded, description), lambda _: Prior.of(encoded.space, encoded.typical, description))


def brevity_of(typical: Features) -> float:
    """One for short texts, and less for longer ones."""
    return float(SHORT / max(SHORT, typical.blocks["words"].nnz / len(typical))) ** 0.5


def _likeness(wanted: Features, scales: dict[str, Scale], typical: Features) -> Line:
    """To one row, in standard deviations over the pool."""
    total = sum(scales[name].likeliest for name in wanted.blocks)
    line = Line({name: _first_row(block) * (scales[name].likeliest / total) for name, block in wanted.blocks.items()})
    margins = line.margins(typical)
    return Line.sum_of([(1 / (float(margins.std()) + LEAST_SPREAD), Line(line.weights, -float(margins.mean())))])


def _first_row(block: Any) -> Floats:
    block = block.left @ block.right if isinstance(block, Product) else block
    return (block if isinstance(block, np.ndarray) else block.toarray())[0].astype(np.float32)
