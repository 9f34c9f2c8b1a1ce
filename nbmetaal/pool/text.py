"""Pools of text."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.folding import cell_text, fold
from nbmetaal.pool.base import Pool, hash_rows


def texts_of(table: pd.DataFrame, columns: Sequence[Hashable]) -> list[str]:
    """One text for each row: its cells in these columns, a paragraph each."""
    cells = [[cell_text(cell) for cell in table[column].tolist()] for column in columns]
    if len(cells) == 1:
        return cells[0]
    return ["\n\n".join(part for part in parts if part.strip()) for parts in zip(*cells, strict=True)]


def texts_in(data: Any, columns: Sequence[Hashable]) -> list[str]:
    """What a model of text was given to predict: a list of texts, or a frame with the columns that it reads."""
    if isinstance(data, str):
        raise ValueError("The model takes a list of texts. For one text, pass [text].")
    table = data if isinstance(data, pd.DataFrame) else pd.DataFrame(list(data), dtype=object)
    named = set(columns) <= set(table.columns)
    if not named and table.shape[1] > len(columns):
        raise ValueError(f"The model takes a list of texts, or a frame with the columns {columns}.")
    return texts_of(table, columns if named else list(table.columns))


class TextPool(Pool):
    """Rows whose model input is one string each."""

    def __init__(self, table: pd.DataFrame, columns: Sequence[Hashable]) -> None:
        texts = texts_of(table, columns)
        keys = hash_rows((fold(text).encode(errors="surrogatepass") for text in texts), len(texts))
        super().__init__(self.inputs_from(texts), keys, table)
        self.columns = {"text": list(columns)}

    def text(self, row: int) -> str:
        return self.inputs[row]

    def inputs_from(self, stored: Sequence[Any]) -> Any:
        return np.array(stored, dtype=object)
