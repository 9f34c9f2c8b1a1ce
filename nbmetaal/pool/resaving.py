"""Finding rows again in a table that another program has saved, with other quotes or fewer digits."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from nbmetaal.core.arrays import Floats
from nbmetaal.core.folding import fold, whole

PRECISION = 2e-7  # a little over the relative step of a single-precision float
_STRAIGHT = str.maketrans("‘’‚‛´`“”„‟«»–—−", "''''''\"\"\"\"\"\"---")
# What a file's bytes may have been taken for, before it was read in its own encoding.
_MISTAKEN_FOR = "cp1252", "latin-1", "cp1250", "cp1251", "cp1254", "cp1257"


def find_texts(texts: Sequence[str], wanted: Sequence[str], encodings: Collection[str]) -> list[int | None]:
    """For each wanted text, the first of `texts` that differs only in its typography or in how it was decoded."""
    forms = [[_plain(form) for form in _decodings(text, encodings)] for text in wanted]
    sought = {form for each in forms for form in each}
    rows: dict[str, int] = {}
    for row, text in enumerate(map(_plain, texts)):
        if text in sought:
            rows.setdefault(text, row)
    return [next((rows[form] for form in each if form in rows), None) for each in forms]


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", whole(text).translate(_STRAIGHT))
    return fold(text).replace("`", "'").replace("--", "-").lstrip("'")  # a leading one kept a formula inert


def _decodings(text: str, encodings: Collection[str]) -> list[str]:
    forms = [text]
    for wrong in () if text.isascii() else _MISTAKEN_FOR:
        with suppress(UnicodeEncodeError):
            forms += [text.encode(wrong).decode(right, "replace") for right in encodings]
    # Bytes that are not of an encoding say nothing of which row it is, so only one may stand in a match.
    return [form for form in forms if form is text or form.count("\ufffd") <= 1]


def find_numbers(rows: Floats, wanted: Floats) -> list[int | None]:
    """For each wanted row, the first of the nearest `rows`, if all their numbers agree to single precision."""
    from scipy.spatial import KDTree

    def scaled(numbers: Floats) -> Floats:
        """So that a distance is a relative difference. Blanks lie beyond all numbers."""
        with np.errstate(over="ignore"):
            return np.nan_to_num(np.arcsinh(numbers.astype(float) * 1e30), nan=1000, posinf=900, neginf=-900)

    distinct, first = np.unique(scaled(rows), axis=0, return_index=True)
    _, found = KDTree(distinct, balanced_tree=False).query(scaled(wanted), p=np.inf, distance_upper_bound=PRECISION)
    return [int(first[place]) if place < len(first) else None for place in found.tolist()]
