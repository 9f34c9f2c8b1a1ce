"""From whatever the user passes to a pool."""

from __future__ import annotations

import os
from collections.abc import Collection, Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.folding import plain_name
from nbmetaal.files import folder, limits
from nbmetaal.files.reading import READERS, read_table
from nbmetaal.files.source import Header, Source
from nbmetaal.pool.base import Pool
from nbmetaal.pool.columns import columns_beside, evident_columns, is_prose
from nbmetaal.pool.ids import Ids
from nbmetaal.pool.numeric import CellReader, MatrixPool, TablePool, contents_of
from nbmetaal.pool.papers import PaperPool, is_supplied, paper_text, reads_papers
from nbmetaal.pool.pictures import START, PicturePool, picture_columns
from nbmetaal.pool.tables import Columns, as_list, as_table, find_columns, has_columns, names_in, with_nested
from nbmetaal.pool.text import TextPool
from nbmetaal.references.tables import under_common_names

BESIDE_PICTURES = 5  # columns of numbers and categories that may only describe a picture, as its size and date do


def prepare(
    data: Any,
    *,
    text: Columns | None = None,
    features: Columns | None = None,
    pictures: Columns | None = None,
    id: Hashable | None = None,
    embeddings: Any = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: Header = "auto",
    separator: str | None = None,
    ignore: Sequence[Hashable] = (),
) -> Pool:
    """Prepare a DataFrame, a list of strings, a 2-D array, a sparse matrix, files or a folder for sessions.

    `text` names the columns to read as text, `features` those of numbers, categories and dates, and `pictures` one of
    pictures' paths. With none of them, the evident choice is made among the columns that are not in `ignore`.
    `id` names the column, or "index", that holds your own name for each row.
    `encoding`, `sheet`, `header` and `separator` say how to read a file, where that is not evident.

    Examples
    --------
    >>> import pandas as pd
    >>> pool = nm.prepare(pd.DataFrame({"subject": ["Help", "Hi"], "body": ["Stolen card", "Thanks"]}), text="body")
    >>> nm.Session(pool, None).search("card")["text"].tolist()
    ['Stolen card']
    """
    if isinstance(data, Pool):
        return data
    sources = sources_of(data, as_list(text) + as_list(features), encoding, sheet, header, separator)
    return pool_of(table_of(data, sources), sources, text, features, embeddings, ignore, id, pictures)


def pool_of(
    data: Any,
    sources: list[Source],
    text: Any,
    features: Any,
    embeddings: Any,
    ignore: Sequence[Hashable],
    id: Hashable | None,
    pictures: Any,
) -> Pool:
    """`prepare`, for data that has been read from these sources."""
    limits.check_shape(data.shape[0])
    if 0 in data.shape:
        raise ValueError("The data is empty: there is nothing to label.")
    if pictures is not None and (text is not None or features is not None or len(as_list(pictures)) != 1):
        raise ValueError("pictures= takes one column, and the model reads no other beside it.")
    is_open = text is None and features is None and pictures is None
    if sources and sources[0].is_folder:
        id = folder.ID if id is None else id
        if is_open:
            text, pictures = (None, folder.PICTURE) if folder.PICTURE in data else (folder.TEXT, None)
    elif is_open and isinstance(data, pd.DataFrame):
        text = paper_text(data, is_known=any(source.text for source in sources))
        pictures = None if text else evident_pictures(data, ignore)
    if id is not None and has_columns(data, [id]):
        ignore = [*ignore, id]
    pool: Pool
    if pictures is not None:
        pool = PicturePool(pd.DataFrame(data), as_list(pictures)[0], sources[0].path.parent if sources else None)
    else:
        pool = _from_table(data, text, features, ignore) if isinstance(data, pd.DataFrame) else MatrixPool(data)
    if not pool.askable.any():
        raise ValueError("Every row is blank: there is nothing to label. Is text= the right column?")
    for source in sources:
        present = set(map(plain_name, source.columns))
        present |= {plain_name(name) for name in pool.columns.get("text", ()) if is_supplied(name, source.columns)}
        read = names_in(pool.columns)
        if lacking := [name for name in read if not {plain_name(name), plain_name(name).split(".")[0]} & present]:
            raise ValueError(f"{source.path.name} has no column named {lacking[0]!r}, as the other files have.")
    pool.sources = sources
    if id is not None:
        pool.take_ids(Ids(pool.table, id))
    if embeddings is not None:
        pool.embeddings = np.asarray(embeddings)
        if pool.embeddings.ndim != 2 or len(pool.embeddings) != len(pool):
            raise ValueError(
                f"embeddings= needs one vector for each of the {len(pool):,} rows; "
                f"its shape is {pool.embeddings.shape}."
            )
    return pool


def evident_pictures(table: pd.DataFrame, ignore: Sequence[Hashable] = ()) -> Hashable | None:
    """A column of pictures' paths, unless the table has a text to read, or enough numbers."""
    if not (found := picture_columns(table)):
        return None
    try:
        others = evident_columns(table.drop(columns=[*found, START], errors="ignore"), ignore)
    except ValueError:
        others = {}
    has_text = any(is_prose(table[name]) for name in others.get("text", ()) if name in table)
    return None if has_text or len(others.get("features", ())) > BESIDE_PICTURES else found[-1]


def are_files(data: Any) -> bool:
    """Whether it is a list of paths. A string is one if it has the suffix of a format, or names a folder."""

    def is_path(name: Any) -> bool:
        if not isinstance(name, str):
            return isinstance(name, os.PathLike)
        has_suffix = name.lower().removesuffix(".gz").endswith((*READERS, *folder.DOCUMENTS))
        return has_suffix or (bool(name.strip("./~")) and os.path.isdir(os.path.expanduser(name)))  # noqa: PTH111, PTH112

    return isinstance(data, list | tuple) and all(map(is_path, data))


def files_of(data: Any) -> list[Path]:
    """The files or folders that the data names."""
    data = [Path(data)] if isinstance(data, str | os.PathLike) else data
    return [Path(name).expanduser().resolve() for name in data] if are_files(data) else []


def sources_of(
    data: Any,
    names: Collection[Hashable] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    header: Header = "auto",
    separator: str | None = None,
) -> list[Source]:
    if header not in ("auto", None) and not (isinstance(header, int) and header >= 0):
        raise ValueError(f"header= takes True, False, or the number of rows above the header; got {header!r}.")
    if not isinstance(separator, str | None) or len(separator or "") > 1:
        raise ValueError(f'separator= takes one character, or "" for a single column; got {separator!r}.')
    sources = [Source(path, encoding, sheet, names, header, separator) for path in files_of(data)]
    paths = [source.path for source in sources]
    if len(sources) > 1 and any(source.is_folder for source in sources):
        raise ValueError("Pass one folder, which may have others in it, or a list of files.")
    if not sources or sources[0].is_folder or not folder.are_rows(paths, sources[0]):
        return sources
    if missing := [path for path in paths if not path.is_file()]:
        raise FileNotFoundError(f"There is no file at {missing[0]}. Check the name and the folder.")
    return [Source(Path(os.path.commonpath([path.parent for path in paths])), encoding, members=paths)]


def load(data: Any, encoding: str | None = None, names: Collection[Hashable] = ()) -> Any:
    return table_of(data, sources_of(data, names, encoding))


def table_of(data: Any, sources: list[Source]) -> Any:
    """The data as a frame of its own, a 2-D array of numbers or a sparse matrix. Files' rows follow each other."""
    if not sources:
        return data.copy() if isinstance(data, pd.DataFrame) else as_table(data)
    first, *others = under_common_names([read_table(source) for source in sources])
    spelled = {plain_name(name): name for name in first.columns}
    others = [table.rename(columns=lambda name: spelled.get(plain_name(name), name)) for table in others]
    return pd.concat([first, *others], ignore_index=True) if others else first


def _from_table(
    table: pd.DataFrame, text: Columns | None, features: Columns | None, ignore: Sequence[Hashable]
) -> Pool:
    if is_evident := text is None and features is None:
        evident = evident_columns(table, ignore)
        text, features = evident.get("text"), evident.get("features")
    table = with_nested(table, as_list(text) + as_list(features))
    prose, others = find_columns(table, as_list(text)), find_columns(table, as_list(features))
    if not prose + others:
        raise ValueError(f"Name at least one of the columns {list(table.columns)}.")
    if not prose:
        return TablePool(table, others)
    for name in prose:
        limits.check_texts(len(cell) if isinstance(cell, str) else 0 for cell in table[name].tolist())
    kind = PaperPool if reads_papers(table, prose) else TextPool
    if is_evident and kind is TextPool:
        others = [name for name in columns_beside(table, prose, ignore) if _is_readable(table[[name]])]
    return kind(table, prose, [name for name in others if name not in prose])


def _is_readable(column: pd.DataFrame) -> bool:
    """A stray cell in a column that nobody asked for is no reason to refuse the table."""
    try:
        contents_of(CellReader.fit(column)(column))
    except ValueError:
        return False
    return True
