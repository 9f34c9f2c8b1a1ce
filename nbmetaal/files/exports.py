"""What an export may replace."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from nbmetaal.files.reading import read_parts
from nbmetaal.files.source import Source
from nbmetaal.files.writing import added_columns


def may_replace(path: Path, table: pd.DataFrame) -> bool:
    """Whether nothing is there, or an earlier export.

    An export that was read as the data has fewer of our columns than `table`, and is the user's source like any other.
    """
    if not path.is_file() or not path.stat().st_size:
        return True
    try:
        earlier = next(read_parts(Source(path, header=True)), pd.DataFrame())
    except ValueError:
        return False
    return len(added_columns(earlier)) >= len(added_columns(table))
