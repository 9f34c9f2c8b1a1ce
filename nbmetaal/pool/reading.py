"""Files into tables."""

from __future__ import annotations

from pathlib import Path

import pandas as pd


def read_table(path: Path, encoding: str | None = None) -> pd.DataFrame:
    """Every cell as it was typed: 00123 keeps its zeros and "NA" stays a word."""
    return pd.read_csv(path, dtype=str, keep_default_na=False, encoding=encoding or "utf-8-sig")
