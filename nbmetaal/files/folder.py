"""A folder as a table, with a row for each document or for each picture."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import pandas as pd

from nbmetaal.core.folding import whole
from nbmetaal.files import limits
from nbmetaal.files.layout import PART
from nbmetaal.files.mail import mail_text
from nbmetaal.files.references import format_of
from nbmetaal.files.source import Source

PICTURES = ".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".tif", ".tiff"
DOCUMENTS = ".txt", ".text", ".md", ".rst", ".eml"
ID, TEXT, PICTURE = "file", "text", "picture"  # its columns
LEAST_DOCUMENTS, MOST_LINES = 5, 1000  # fewer or longer .txt files in a list hold a text on each line
LONGEST_MAIL = 100_000_000  # bytes, with its attachments


def read_folder(source: Source) -> Iterator[pd.DataFrame]:
    """The pictures or the documents, whichever are more, in the order of their names."""
    files = source.members or _files_in(source.path)
    pictures = [path for path in files if path.suffix.lower() in PICTURES]
    documents = [path for path in files if _is_document(path)]
    if not (members := max(documents, pictures, key=len)):
        raise ValueError(
            f"It holds no documents ({', '.join(DOCUMENTS)}) and no pictures ({', '.join(PICTURES)}). "
            "To read tables, pass a list of their files."
        )
    limits.check_shape(len(members))
    if others := sorted(set(files) - set(members)):
        source.passed.append([_name(path, source) for path in others])
    is_nested, size = any(path.parent != source.path for path in members), 0
    for start in range(0, len(members), PART):
        part = members[start : start + PART]
        table = {ID: [_name(path, source) for path in part]}
        table |= {"folder": [name.rpartition("/")[0] for name in table[ID]]} if is_nested else {}
        if members is pictures:
            table[PICTURE] = list(map(os.fspath, part))
        else:
            limits.check_size(size := size + sum(path.stat().st_size for path in part))
            table[TEXT] = [_text_of(path, source) for path in part]
        yield pd.DataFrame(table, dtype=object)


def are_rows(paths: list[Path], source: Source) -> bool:
    """Whether each of these files is one row, and not a table. `source` says how they are to be read."""
    suffixes = {path.suffix.lower() for path in paths}
    if suffixes != {".txt"}:
        return bool(paths) and suffixes <= {*PICTURES, *DOCUMENTS}
    speaks_of_columns = source.separator is not None or source.header != "auto" or set(source.names) - {TEXT}
    if speaks_of_columns or len(paths) < LEAST_DOCUMENTS or not all(map(Path.is_file, paths)):
        return False
    first = [Source(path, source.encoding) for path in paths[:LEAST_DOCUMENTS]]
    for each in first:
        each.check_text()
    return not format_of(first[0]) and median(each.line_count or 0 for each in first) < MOST_LINES


def _files_in(folder: Path) -> list[Path]:
    """Without what is hidden, and with "2" before "10"."""

    def refuse(error: OSError) -> None:
        raise error

    files = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        files += [path for name in names if not name.startswith(".") and (path := Path(parent, name)).is_file()]
    return sorted(files, key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(20), path.as_posix()), path))


def _is_document(path: Path) -> bool:
    """Mail programs name each message by a number, with no suffix."""
    if not re.fullmatch(r"\.?\d*", path.suffix):
        return path.suffix.lower() in DOCUMENTS
    with path.open("rb") as file:
        return b"\0" not in file.read(4096)


def _name(path: Path, source: Source) -> str:
    """Bytes of a name that are not text are spelled out, so that no two names become one."""
    return os.fsencode(path.relative_to(source.path).as_posix()).decode(errors="backslashreplace")


def _text_of(path: Path, folder: Source) -> str:
    is_mail = path.suffix.lower() == ".eml"
    try:
        is_too_long = path.stat().st_size > (LONGEST_MAIL if is_mail else 4 * limits.CHARACTERS)
        text = "" if is_too_long else _mail(path, folder) if is_mail else _plain(path, folder)
        if is_too_long or len(text) > limits.CHARACTERS:
            raise ValueError(f"It is longer than the limit of {limits.CHARACTERS:,} characters. Split it.")
    except ValueError as error:
        raise ValueError(f"In {_name(path, folder)}: {error}") from None
    return re.sub("\r\n?", "\n", whole(text)).strip()


def _plain(path: Path, folder: Source) -> str:
    (own := Source(path, folder.encoding)).check_text()
    folder.garbled += [_name(path, folder)] * bool(own.damaged)
    return "".join(own.lines())


def _mail(path: Path, folder: Source) -> str:
    try:
        text = mail_text(path.read_bytes())
    except RecursionError:
        raise ValueError("Its parts are nested too deeply. Remove it from the folder.") from None
    folder.garbled += [_name(path, folder)] * ("\ufffd" in text)
    return text
