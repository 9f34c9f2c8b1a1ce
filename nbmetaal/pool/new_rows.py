"""What a model is given to score. Files and folders are read as `prepare` reads them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from nbmetaal.files import folder
from nbmetaal.pool.pictures import Picture, pictures_in, require_most
from nbmetaal.pool.prepare import are_files, files_of, sources_of, table_of
from nbmetaal.pool.tables import names_in


def rows_for(data: Any, columns: Mapping[str, Any]) -> Any:
    """The rows for a model that reads these `columns`, which for a model of pictures are the pictures themselves."""
    beside = None
    if paths := _files_meant(data, "pictures" in columns):
        # A column's name would turn .txt files into tables.
        sources = sources_of(paths, () if paths[0].suffix.lower() == ".txt" else names_in(columns))
        data, beside = table_of(paths, sources), sources[0].path.parent
        if sources[0].is_folder:
            require_kind(columns, folder.PICTURE in data)
            data = data.iloc[:, -1:]
    if "pictures" not in columns:
        return data
    pictures = pictures_in(data, columns["pictures"], beside)
    if not _are_read(data):  # whoever read them has judged them, as a session does its own
        require_most(pictures)
    return pictures


def require_kind(columns: Mapping[str, Any], are_pictures: bool) -> None:
    if columns and are_pictures != ("pictures" in columns):
        raise ValueError(
            "These are pictures, which this model does not read."
            if are_pictures
            else "This model reads pictures, and these are not pictures."
        )


def _are_read(data: Any) -> bool:
    return isinstance(data, list | np.ndarray) and all(isinstance(each, Picture) for each in data)


def _files_meant(data: Any, of_pictures: bool) -> list[Path]:
    """A text may end as a file's name does, so strings count only if one names something that exists."""
    if isinstance(data, str | os.PathLike):
        data = [Path(data)] if isinstance(data, os.PathLike) or _exists(data) else []
    elif not isinstance(data, list | tuple):
        return []
    elif of_pictures:  # a list of pictures is rows already, and may have a missing one
        data = [os.fspath(each) if isinstance(each, os.PathLike) else each for each in data]
    elif len(data) == 1 and isinstance(text := data[0], str):  # anyone may have typed it, so it opens no file
        if os.path.isfile(text) and are_files(data):  # noqa: PTH113, since Path's raises for a long text
            raise ValueError(f"{text!r} names a file. Pass it as a Path to read it, or in a Series to score the name.")
        return []
    is_meant = are_files(data) and any(isinstance(each, os.PathLike) or _exists(each) for each in data)
    return files_of(data) if is_meant else []


def _exists(name: str) -> bool:
    return os.path.exists(os.path.expanduser(name))  # noqa: PTH110, PTH111
