"""Files into tables, with every cell as it was typed: 00123 keeps its zeros and "NA" stays a word."""

from __future__ import annotations

import gzip
import itertools
import json
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nbmetaal.files import limits
from nbmetaal.files.delimited import read_delimited, read_texts
from nbmetaal.files.folder import read_folder
from nbmetaal.files.layout import PART, in_parts, is_empty
from nbmetaal.files.numerals import TYPES
from nbmetaal.files.references import SUFFIXES, format_of, read_references
from nbmetaal.files.source import Source
from nbmetaal.files.workbook import read_workbook


def read_table(source: Source) -> pd.DataFrame:
    """The whole table, without columns that have neither a name nor a cell."""
    table = pd.concat(list(read_parts(source)) or [pd.DataFrame()], ignore_index=source.suffix != ".parquet")
    table = table.drop(columns=[n for at, n in enumerate(table) if n == f"column {at + 1}" and is_empty(table[n])])
    source.columns = list(table.columns)
    return table.apply(_typed) if len(table) and READERS.get(source.suffix) in (_read_json, read_workbook) else table


def read_parts(source: Source) -> Iterator[pd.DataFrame]:
    """The table a part at a time, read in the format of the suffix."""
    if not (source.path.is_file() or source.is_folder):
        raise FileNotFoundError(f"There is no file at {source.path}. Check the name and the folder.")
    try:
        for part in read_folder(source) if source.is_folder else _read_file(source):
            source.rows, source.columns = source.rows + len(part), list(part.columns)
            limits.check_shape(source.rows, part.shape[1])
            yield part
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{source.path.name} is cut off, damaged or not gzip ({error}). Fetch it again.") from error
    except ValueError as error:
        raise ValueError(f"{source.path.name} cannot be read. {error}") from error.__cause__


def _read_file(source: Source) -> Iterator[pd.DataFrame]:
    if (read := READERS.get(source.suffix)) is None:
        raise ValueError(f"Its name must end in one of {', '.join(READERS)}. Save it as one of those.")
    limits.check_size(packed := source.path.stat().st_size)
    with source.open() as file:
        while isinstance(file, gzip.GzipFile) and file.read(2**24):  # measured before any of it is kept
            limits.check_size(file.tell(), packed)
    if read not in (read_workbook, _read_parquet):
        source.check_text()
    return read(source)


def _typed(column: pd.Series) -> pd.Series:
    """Numbers get a type, in which a missing cell does not turn 7 into 7.0."""
    kind = TYPES.get(pd.api.types.infer_dtype(column))
    return column.astype(kind) if kind and column.dropna().abs().max() < 2**53 else column


def _read_txt(source: Source) -> Iterator[pd.DataFrame]:
    return read_references(source) if format_of(source) else read_texts(source)


def _read_json(source: Source) -> Iterator[pd.DataFrame]:
    values = _values(source)
    first = list(itertools.islice(values, 2))
    is_whole = len(first) == 1 and (source.suffix == ".json" or isinstance(first[0], list))
    return in_parts(map(_record, _records_in(first[0], source) if is_whole else itertools.chain(first, values)))


def _values(source: Source) -> Iterator[Any]:
    """The value on each line, or the one that spans them all."""
    lines = ((number, line) for number, line in enumerate(source.lines(), 1) if line.strip())
    for count, (number, line) in enumerate(lines):
        try:
            yield json.loads(line)
        except (json.JSONDecodeError, RecursionError):
            try:
                yield json.loads("".join(source.lines()))
                return
            except (json.JSONDecodeError, RecursionError) as error:
                number = number if count else getattr(error, "lineno", number)
                raise ValueError(f"Line {number:,} is not valid JSON. Correct it or remove it.") from None


def _record(value: Any) -> dict[Any, Any]:
    if isinstance(value, list):
        return {f"column {place}": cell for place, cell in enumerate(value, 1)}
    if not isinstance(value, dict | str | None):
        raise ValueError('It must hold a record such as {"text": "..."} on each line, or one list of such records.')
    return value if isinstance(value, dict) else {"text": value}


def _records_in(value: Any, source: Source) -> list[Any]:
    """The records of a list, of an object that wraps one, or of any form that `DataFrame.to_json` writes."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if set(value) - {"index"} == {"columns", "data"}:
        return [dict(zip(value["columns"], row, strict=True)) for row in value["data"]]
    if all(key.isdigit() for key in value):
        return list(value.values())
    shapes = {tuple(part) if type(part) is dict else type(part) is list and len(part) for part in value.values()}
    if len(shapes) == 1 and all(shapes):
        table = pd.DataFrame(value, dtype=object)
        if table.map(pd.api.types.is_scalar).all().any():
            by_column = len(table) >= table.shape[1] or all(str(key).isdigit() for key in table.index)
            return (table if by_column else table.T).to_dict("records")
    lists = _lists_in(value) or {"": [value]}
    if source.sheet not in lists and (source.sheet or len(lists) > 1):
        raise ValueError(f"It holds the lists {list(lists)}. Say which to read, as sheet={next(iter(lists))!r}.")
    source.sheet = source.sheet or next(iter(lists))
    return lists[source.sheet]


def _lists_in(wrapper: dict[str, Any]) -> dict[str, list[Any]]:
    """By name, the lists of records that lie least deep, or else any lists."""
    lists = {name: cells for name, cells in wrapper.items() if isinstance(cells, list) and cells}
    inner = {f"{a}.{b}": cell for a, cells in wrapper.items() if isinstance(cells, dict) for b, cell in cells.items()}
    found = {name: cells for name, cells in lists.items() if isinstance(cells[0], dict)}
    return found or (_lists_in(inner) if inner else {}) or lists


def _read_parquet(source: Source) -> Iterator[pd.DataFrame]:
    try:
        with source.open() as content:
            about = (file := pq.ParquetFile(content, buffer_size=2**20, pre_buffer=False)).metadata
            limits.check_shape(about.num_rows, about.num_columns)
            size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            limits.check_size(size, source.path.stat().st_size)
            # A repeated text is stored once, so its full size shows only when the repeats are counted.
            texts = [field.name for field in file.schema_arrow if str(field.type).endswith(("string", "binary"))]
            batches = pq.ParquetFile(content, read_dictionary=texts, pre_buffer=False).iter_batches(columns=texts)
            chunks = (chunk for batch in batches for chunk in batch.columns)
            limits.check_size(sum(pc.sum(pc.binary_length(c.dictionary).take(c.indices)).as_py() or 0 for c in chunks))
            index = file.read([], use_pandas_metadata=True).to_pandas().index
            for batch in file.iter_batches(PART):
                yield from_arrow(batch).set_axis(index[source.rows : source.rows + len(batch)])
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"It is damaged or not Parquet ({error}). Save it again.") from error


def from_arrow(data: Any) -> pd.DataFrame:
    """An Arrow or Polars table as a frame. Long identifiers stay exact beside missing ones."""
    table = pa.table(data.to_arrow() if hasattr(data, "to_arrow") else data)
    limits.check_shape(table.num_rows)
    return table.to_pandas(integer_object_nulls=True)


READERS: dict[str, Callable[[Source], Iterator[pd.DataFrame]]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], read_delimited),
    ".txt": _read_txt,
    **dict.fromkeys(SUFFIXES, read_references),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], _read_json),
    ".parquet": _read_parquet,
}
