"""What tells a group from the rest of its table: words of a text, and values of other columns."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from nbmetaal.core.arrays import Ints
from nbmetaal.features.blocks import evenly_spaced
from nbmetaal.features.vocabulary import words
from nbmetaal.pool import Pool, TextPool

MOST_WORDS = 6
READ_ROWS, READ_CHARACTERS, READ_COLUMNS = 150, 1000, 200  # of a group, of a text and of a table
# They tell how a group's rows are put, and not what they are about.
FILLERS = frozenset(
    words(
        "a an the i me my we our you your he she his her it its they their this that these those there is am are was "
        "were be been do does did have has had can could will would should to of in on at for from with by as and or "
        "but if so s t m ve ll re d"
    )
)


def telling(pool: Pool, groups: Sequence[Ints]) -> list[list[str]]:
    """For each group, the terms that add most to its divergence from the table (Kullback and Leibler)."""
    samples = [rows[evenly_spaced(len(rows), READ_ROWS)] for rows in groups]
    terms = iter(_terms(pool, np.concatenate(samples)) if samples else ())
    counts = [Counter(term for _ in rows for term in next(terms)) for rows in samples]
    shares = [{term: n / len(rows) for term, n in each.items()} for each, rows in zip(counts, samples, strict=True)]
    total, usual = sum(map(len, groups)), dict[str, float]()
    for own, rows in zip(shares, groups, strict=True):
        for term, share in own.items():
            usual[term] = usual.get(term, 0) + share * len(rows) / total
    return [_best(own, usual) for own in shares]


def _best(shares: dict[str, float], usual: dict[str, float]) -> list[str]:
    gains = {term: share * math.log(share / usual[term]) for term, share in shares.items()}
    ranked = sorted(gains, key=lambda term: (-gains[term], -shares[term], term))
    return [term for term in ranked[:MOST_WORDS] if gains[term] >= 0]


def _terms(pool: Pool, rows: Ints) -> list[set[str]]:
    if pool.pictures is not None:
        return [set() for _ in rows]
    if isinstance(pool, TextPool):
        return [set(words(pool.text(row)[:READ_CHARACTERS])) - FILLERS for row in rows.tolist()]
    if isinstance(pool.inputs, pd.DataFrame):
        cells = pool.inputs.iloc[rows, :READ_COLUMNS]
    elif sparse.issparse(pool.inputs):
        return [{f"x{column}" for column in line.indices} for line in sparse.csr_matrix(pool.inputs[rows])]
    else:
        cells = pd.DataFrame(pool.inputs[rows, :READ_COLUMNS]).add_prefix("x")
    columns = [_of_column(str(name), column) for name, column in cells.items()]
    return [set().union(*of_row) for of_row in zip(*columns, strict=True)]


def _of_column(name: str, column: pd.Series) -> list[set[str]]:
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > 2:
        low, high = column.quantile([1 / 3, 2 / 3])
        return [{f"high {name}"} if cell > high else {f"low {name}"} if cell < low else set() for cell in column]
    texts = ["missing" if pd.isna(cell) else f"{cell:g}" if isinstance(cell, float) else str(cell) for cell in column]
    is_prose = np.mean([len(text.split()) for text in texts]) > 4
    return [set(words(text[:READ_CHARACTERS])) - FILLERS if is_prose else {f"{name}: {text[:40]}"} for text in texts]
