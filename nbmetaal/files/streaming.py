"""Tables that are written a part at a time, so that memory does not grow with their length."""

from __future__ import annotations

import io
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from nbmetaal.files.writing import replacing, table_bytes


def write_parts(parts: Iterable[pd.DataFrame], path: Path, raw: bool) -> None:
    """As `write_table` would write them all. A workbook is held in memory whole."""
    suffix = path.suffix.lower()
    table_bytes(pd.DataFrame(columns=["title"]), suffix)  # a wrong suffix is refused before the work
    with replacing(path) as file:
        if suffix == ".parquet":
            _write_parquet(parts, file)
        elif suffix in (".csv", ".tsv", ".jsonl"):
            for place, part in enumerate(parts):
                content = table_bytes(part, suffix, raw)
                file.write(content.removeprefix(table_bytes(part[:0], suffix, raw)) if place else content)
        else:
            file.write(table_bytes(pd.concat(parts), suffix))


def _write_parquet(parts: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    """A column's type is known only once every part has been seen, so the parts wait in a temporary file."""
    sizes: list[int] = []
    types: dict[str, set[pa.DataType]] = {}
    with tempfile.TemporaryFile() as waiting:
        for part in parts:
            sizes.append(waiting.write(content := table_bytes(part, ".parquet")))
            for field in pq.read_schema(io.BytesIO(content)):
                types.setdefault(field.name, set()).add(field.type)
        schema = pa.schema({name: _common(kinds) for name, kinds in types.items()})
        waiting.seek(0)
        with pq.ParquetWriter(file, schema) as writer:
            for size in sizes:
                writer.write_table(_cast(pq.read_table(io.BytesIO(waiting.read(size))), schema))


def _common(types: set[pa.DataType]) -> pa.DataType:
    try:
        return pa.unify_schemas([pa.schema({"": each}) for each in types], promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()


def _cast(table: pa.Table, schema: pa.Schema) -> pa.Table:
    def column(field: pa.Field) -> pa.Array:
        cells = table[field.name]
        if cells.type == field.type:
            return cells
        is_text = pa.types.is_string(field.type)
        return pa.array([str(cell) if is_text and cell is not None else cell for cell in cells.to_pylist()], field.type)

    return pa.table(list(map(column, schema)), schema=schema)
