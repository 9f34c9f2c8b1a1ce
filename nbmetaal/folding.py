"""When two texts count as the same, and how a cell reads as text."""

from __future__ import annotations

import unicodedata
from typing import Any

import pandas as pd


def fold(text: str) -> str:
    """The text without its case and spacing, which do not make it another row."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if pd.isna(cell) is True:
        return ""
    # One missing cell turns a column of whole numbers into floats; 7 should not become "7.0".
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
