"""Files into tables, with every cell as it was typed: 00123 keeps its zeros and "NA" stays a word."""

from __future__ import annotations

import gzip
import json
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from nbmetaal.files import limits
from nbmetaal.files.delimited import Lines, read_delimited, read_texts
from nbmetaal.files.workbook import read_workbook

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".jsonl", ".ndjson", ".json", ".parquet")


def read_table(
    path: Path, encoding: str | None = None, sheet: str | None = None, names: Collection[Any] = ()
) -> pd.DataFrame:
    """Read in the format of the suffix. `names` of columns that are expected help to find the header and sheet."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file at {path}. Check the name and the folder.")
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        if suffix not in SUFFIXES:
            raise ValueError(f"Its name must end in one of {', '.join(SUFFIXES)}. Save it as one of those.")
        content = _content(path)
        if suffix == ".parquet":
            return _read_parquet(content)
        if suffix in (".xlsx", ".xlsm"):
            return _with_types(read_workbook(content, names, sheet))
        lines = Lines(content, encoding)
        if suffix in (".csv", ".tsv"):
            return read_delimited(lines, names)
        return read_texts(lines, names) if suffix == ".txt" else _with_types(_read_json(lines, suffix))
    except ValueError as error:
        raise ValueError(f"{path.name} cannot be read. {error}") from error.__cause__


def _content(path: Path) -> bytes:
    packed = path.stat().st_size
    limits.check_size(packed)
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    try:
        with gzip.open(path) as file:
            while file.read(2**24):  # measured before any of it is kept
                limits.check_unpacked(file.tell(), packed)
            file.seek(0)
            return file.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"It is cut off or not gzip ({error}). Fetch or pack it again.") from error


def _read_json(lines: Lines, suffix: str) -> pd.DataFrame:
    """A record or a string on each line, or one list of them."""
    records: list[Any] = []
    for number, line in enumerate(lines, 1):
        try:
            records += [json.loads(line)] if line.strip() else []
        except (json.JSONDecodeError, RecursionError):
            try:
                records = [json.loads("".join(lines))]
                break
            except (json.JSONDecodeError, RecursionError) as error:
                number = number if records else getattr(error, "lineno", number)
                raise ValueError(f"Line {number:,} is not valid JSON. Correct it or remove it.") from None
        limits.check_shape(len(records))
    if len(records) == 1 and isinstance(records[0], list):
        records = records[0]
    records = [{"text": record} if isinstance(record, str) else record for record in records]
    if not all(isinstance(record, dict) for record in records) or (
        suffix == ".json" and len(records) == 1 and any(isinstance(cell, list | dict) for cell in records[0].values())
    ):
        raise ValueError('It must hold a record such as {"text": "..."} on each line, or one list of such records.')
    limits.check_shape(len(records), len(set().union(*records)))
    return pd.DataFrame(records, dtype=object)


def _with_types(table: pd.DataFrame) -> pd.DataFrame:
    """Columns of numbers get a type, in which a missing cell does not turn 7 into 7.0."""
    types = {"integer": "Int64", "floating": float, "mixed-integer-float": float, "boolean": "boolean"}
    for place in range(table.shape[1]):
        column = table.iloc[:, place]
        kind = pd.api.types.infer_dtype(column)
        if kind in types and column.dropna().abs().max() < 2**53:
            table.isetitem(place, column.astype(types[kind]))
    return table


def _read_parquet(content: bytes) -> pd.DataFrame:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        about, schema = file.metadata, file.schema_arrow
        limits.check_shape(about.num_rows, about.num_columns)
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.check_unpacked(size, len(content))
        # A repeated text is stored once, so its full size shows only when the repeats are counted.
        texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string(), pa.binary())]
        packed = pq.ParquetFile(pa.BufferReader(content), read_dictionary=texts).read()
        chunks = (chunk for name in texts for chunk in packed[name].chunks)
        sizes = (pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in chunks)
        limits.check_size(sum(sizes))
        return from_arrow(file.read())
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"It is damaged or not Parquet ({error}). Save it again.") from error


def from_arrow(data: Any) -> pd.DataFrame:
    """An Arrow or Polars table as a frame. Long identifiers stay exact beside missing ones."""
    import pyarrow as pa

    table = pa.table(data.to_arrow() if hasattr(data, "to_arrow") else data)
    limits.check_shape(table.num_rows)
    return table.to_pandas(integer_object_nulls=True)
