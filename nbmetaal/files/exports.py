"""What is written replaces only an earlier file of its own kind."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path

import pandas as pd

from nbmetaal.files.reading import read_parts
from nbmetaal.files.source import Source
from nbmetaal.files.writing import added_columns, protect, replacing, write_table


def require_free(path: Path, kind: str, is_earlier: Callable[[Path], bool], option: str = "overwrite=True") -> None:
    if path.is_file() and path.stat().st_size and not is_earlier(path):
        raise FileExistsError(
            f"{path} exists and is not an earlier {kind}, so it was left as it is. Choose another name, or pass "
            f"{option} to replace it."
        )


def export_table(
    table: pd.DataFrame, path: Path, protected: Mapping[Path | None, str], overwrite: bool, raw: bool
) -> None:
    protect(path, protected)
    if not overwrite:
        # An export that was read as the data has fewer of our columns than `table`. It is a source like any other.
        require_free(path, "export", lambda _: _layers(first_rows(path)) >= _layers(table))
    write_table(table, path, raw=raw)


def export_bytes(
    content: bytes,
    path: Path,
    kind: str,
    is_earlier: Callable[[Path], bool],
    protected: Mapping[Path | None, str],
    overwrite: bool,
) -> None:
    protect(path, protected)
    if not overwrite:
        require_free(path, kind, is_earlier)
    with replacing(path) as file:
        file.write(content)


def _layers(table: pd.DataFrame) -> int:
    """How many of our columns it has, however many classes, labellers, notes and duplicates each export had."""
    return sum(bool(re.fullmatch("(nbmetaal_)*(label|prediction)", str(name))) for name in added_columns(table))


def first_rows(path: Path) -> pd.DataFrame:
    """Of a file that we may have written; none if it is no table."""
    try:
        return next(read_parts(Source(path, header=True)), pd.DataFrame())
    except ValueError:
        return pd.DataFrame()
