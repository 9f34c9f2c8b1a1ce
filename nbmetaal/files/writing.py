"""Tables into files: whole or not at all, and with nothing in them that a spreadsheet would run."""

from __future__ import annotations

import csv
import datetime as dt
import io
import itertools
import json
import math
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from nbmetaal.core.folding import counted
from nbmetaal.files.ris import write_ris

# What a spreadsheet would run. A signed number is harmless. Apostrophes count, so that adding one can be undone.
_FORMULA = re.compile(r"(?![+-][\d.,]*\d([eE][+-]?\d+)?\Z)'*(\s*[=+\-@]|[\t\r])")
_ANSWER_COLUMNS = {"row", "text", "source", "cost"}  # by which a table of answers is known
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS, EXCEL_DIGITS = 1_048_575, 16_384, 32_767, 15
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_table(table: pd.DataFrame, path: Path, raw: bool = False) -> None:
    """Write in the format of the suffix."""
    write = _writer(path.suffix, raw)
    with replacing(path) as file:
        write(_with_index(table), file)


def protect(path: Path, roles: Mapping[Path | None, str]) -> None:
    """Refuse to write over any of these files, each of which is named by its role."""
    for own, role in roles.items():
        if own and own.exists() and path.exists() and path.samefile(own):
            raise ValueError(f"{path} is the {role} file, and an export never replaces that. Choose another name.")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes this path's place once it is whole."""
    draft = path.with_name(f".nbmetaal-{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise type(error)(
            f"{path} could not be written: {error.strerror or error}. Nothing was replaced. Check that its folder "
            "exists, is writable and has room, and that the file is not open in another program."
        ) from error
    finally:
        if draft.exists():
            draft.unlink()


def table_bytes(table: pd.DataFrame, suffix: str = ".csv", raw: bool = False) -> bytes:
    """What `write_table` would put in a file with this suffix."""
    file = io.BytesIO()
    _writer(suffix, raw)(_with_index(table), file)
    return file.getvalue()


def added_columns(table: pd.DataFrame) -> list[Any]:
    """If the table is an export of ours, the columns that it gained. Predictions come without a label."""
    names = [str(name).replace("nbmetaal_", "") for name in table.columns]
    # A letter for each column. Named classes have a probability each.
    letters = {"assistant_label": "a", "label": "l", "label_status": "s", "labelled_by": "b"}
    letters |= {"reason": "r", "note": "n", "duplicate_of": "u"}
    letters |= {"probability": "p", "prediction": "d", "decision": "e", "reasons": "w"}
    spelled = "".join("p" if name.startswith("probability_") else letters.get(name, " ") for name in names)
    return [
        name
        for added in re.finditer("(a?l(sb)?(rn)?u?)p+de?|p+dw?", spelled)
        for name in table.columns[added.start() : added.end()]
    ]


def with_added(table: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """A copy with these columns at the end. One whose name is taken becomes `nbmetaal_label` and so on."""
    table = table.copy()
    for name, values in columns.items():
        taken = {str(column).strip().casefold() for column in table.columns}
        while name in taken:
            name = f"nbmetaal_{name}"
        table[name] = values
    return table


def unguarded(cell: str) -> str:
    """A CSV cell without the apostrophe that kept its formula inert."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def without_guards(table: pd.DataFrame) -> pd.DataFrame:
    """An export in CSV reads back as it was, without the apostrophes that kept its formulas inert."""
    names = {name.replace("nbmetaal_", "") for name in table.columns}
    if added_columns(table) or names >= _ANSWER_COLUMNS:
        return table.map(unguarded).rename(columns=unguarded)
    return table


def guarded_cells(table: pd.DataFrame, suffix: str) -> int:
    """How many cells get an apostrophe in a file with this suffix."""
    columns = (cells.tolist() for _, cells in _with_index(table).items() if cells.dtype.kind == "O")
    cells = itertools.chain(table.columns, *columns) if suffix.lower() in _DELIMITERS else ()
    return sum(isinstance(cell, str) and bool(_FORMULA.match(cell)) for cell in cells)


def guard_notice(count: int, option: str) -> str:
    return (
        f"An apostrophe was put before {counted(count, 'cell')} that a spreadsheet would run as a formula, such as "
        f"one that begins with @ or =. For a program to read, pass {option}, or write .parquet or .jsonl."
    )


def _writer(suffix: str, raw: bool) -> Callable[[pd.DataFrame, IO[bytes]], None]:
    if suffix.lower() in _DELIMITERS:
        return partial(_write_delimited, delimiter=_DELIMITERS[suffix.lower()], raw=raw)
    if suffix.lower() not in _WRITERS:
        raise ValueError(f"The file's name must end in one of {', '.join(_DELIMITERS | _WRITERS)}; got {suffix!r}.")
    return _WRITERS[suffix.lower()]


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    """An index that says more than a position is data too: named, it leads; nameless, it comes last."""
    index = table.index
    if any(name is not None and name not in table.columns for name in index.names):
        return table.reset_index(allow_duplicates=True)
    table = table.reset_index(drop=True)
    if index.names[0] is None and not pd.api.types.is_integer_dtype(index):
        table.insert(table.shape[1], "index", index.to_flat_index(), allow_duplicates=True)
    return table


def _rows(table: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    """Rows of Python values, with None for what is missing."""
    for start in range(0, len(table), 50_000):
        part = table.iloc[start : start + 50_000].astype(object)
        yield from part.where(part.notna(), None).itertuples(index=False, name=None)


def _distinct(names: Iterable[Any]) -> list[str]:
    """For formats in which a repeated name would hide a column."""
    distinct: dict[str, None] = {}
    for name in map(str, names):
        while name in distinct:
            name += "_"
        distinct[name] = None
    return list(distinct)


def _json(value: Any) -> str:
    def plain(cell: Any) -> Any:
        if isinstance(cell, np.ndarray | np.generic):
            return cell.tolist()
        return cell.isoformat() if isinstance(cell, dt.date | dt.time) else str(cell)

    return json.dumps(value, ensure_ascii=False, default=plain)


def _text(cell: Any) -> str:
    return _json(cell) if isinstance(cell, list | dict | np.ndarray) else str(cell)


def _write_delimited(table: pd.DataFrame, file: IO[bytes], delimiter: str, raw: bool) -> None:
    def inert(cell: Any) -> Any:
        if isinstance(cell, str):
            return f"'{cell}" if not raw and _FORMULA.match(cell) else cell
        return _json(cell) if isinstance(cell, list | dict | np.ndarray) else cell

    # Without the byte-order mark, Excel garbles every accent.
    text = io.TextIOWrapper(file, "utf-8-sig", errors="replace", newline="")
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(inert(str(name)) for name in table.columns)
    writer.writerows(map(inert, row) for row in _rows(table))
    text.detach()


def _write_json_lines(table: pd.DataFrame, file: IO[bytes]) -> None:
    names = _distinct(table.columns)
    for row in _rows(table):
        cells = (str(cell) if isinstance(cell, float) and math.isinf(cell) else cell for cell in row)
        # Half an emoji cannot be UTF-8, but its backslash form is valid JSON.
        file.write(_json(dict(zip(names, cells, strict=True))).encode(errors="backslashreplace") + b"\n")


def _write_parquet(table: pd.DataFrame, file: IO[bytes]) -> None:
    table = table.set_axis(_distinct(table.columns), axis=1)
    file.write(_as_parquet(table) or table.apply(_storable).to_parquet(index=False))


def _as_parquet(table: pd.DataFrame) -> bytes | None:
    """None if a column has no one type that Parquet knows."""
    import pyarrow as pa

    try:
        return table.to_parquet(index=False)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return None


def _storable(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.SparseDtype):
        return column.sparse.to_dense()
    if _as_parquet(column.to_frame()):
        return column
    return column.astype(object).map(lambda cell: _text(cell).encode(errors="replace").decode(), "ignore")


def _write_excel(table: pd.DataFrame, file: IO[bytes]) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    if len(table) > EXCEL_ROWS or table.shape[1] > EXCEL_COLUMNS:
        raise ValueError(f"Excel holds {EXCEL_ROWS:,} rows of {EXCEL_COLUMNS:,} columns at most. Use .csv or .parquet.")
    rows = [[_excel_value(cell) for cell in row] for row in itertools.chain([map(str, table.columns)], _rows(table))]
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("nbmetaal")
    sheet.freeze_panes = "A2"
    for place, column in enumerate(zip(*rows[:100], strict=True), 1):
        longest = max(len(str(value)) for value in column)
        sheet.column_dimensions[get_column_letter(place)].width = min(max(longest + 2, 12), 80)

    def inert(value: Any) -> Any:
        if not isinstance(value, str) or not (_FORMULA.match(value) or value.startswith("#")):
            return value
        cell = WriteOnlyCell(sheet, value)
        cell.data_type, cell.quotePrefix = "s", True  # text, also after someone edits it
        return cell

    for row in rows:
        sheet.append([inert(value) for value in row])
    book.save(file)


def _excel_value(cell: Any) -> Any:
    """The cell itself where Excel can hold it, and else its text."""
    cell = cell.item() if isinstance(cell, np.number | np.bool_) else cell
    if (
        cell is None
        or (isinstance(cell, int) and abs(cell) < 10**EXCEL_DIGITS)
        or (isinstance(cell, float) and math.isfinite(cell))
        or (isinstance(cell, dt.date) and cell.year >= 1900 and getattr(cell, "tzinfo", None) is None)
    ):
        return cell
    text = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", _text(cell))
    if len(text) > EXCEL_CHARACTERS:
        raise ValueError(
            f"An Excel cell holds {EXCEL_CHARACTERS:,} characters, and the one that begins {text[:40]!r} has "
            f"{len(text):,}. Use .csv, .jsonl or .parquet."
        )
    return text


_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_WRITERS: dict[str, Callable[[pd.DataFrame, IO[bytes]], None]] = {
    ".xlsx": _write_excel,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
    ".ris": lambda table, file: write_ris(list(table.columns), _rows(table), added_columns(table), file),
}
