"""Pools of pictures. A picture is known by its file's content, so it may be moved and renamed."""

from __future__ import annotations

import base64
import hashlib
import io
import os
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from nbmetaal.core.arrays import Floats
from nbmetaal.core.folding import cell_text, counted, whole
from nbmetaal.files import folder
from nbmetaal.files.numerals import sample_of
from nbmetaal.pool.base import Pool, hash_rows, progress_bar
from nbmetaal.pool.tables import as_table, find_columns, has_columns, select

FORMATS = "JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF"  # Pillow has others, for some of which it would run programs
GRID = 8  # without an encoder, a picture is the colours of so many squares each way
READ, STORED = 512, 128  # pixels of the longer side: for an encoder, and in a session file
LARGEST_FILE = 500_000_000  # bytes
SAME = 0.2  # the `difference` up to which a picture was only saved again or resized
RELATIVE_PATHS = (
    "A relative path starts from the folder of the table's file, or else from the working folder. If the table was "
    "moved or read into a DataFrame, work in the folder that its paths start from."
)
START = "nbmetaal_picture_folder"  # in an export to another folder, the column that says where its paths start


@dataclass(frozen=True)
class Picture:
    """Without a digest it could not be read, and stands for a grey one."""

    digest: bytes = b""
    source: Path | bytes | None = field(default=None, compare=False)
    colours: bytes = field(default=b"\x80" * (3 * GRID**2), compare=False)
    start: Path | None = field(default=None, compare=False)  # the folder from which its relative path was found

    @classmethod
    def of(cls, source: Path | bytes) -> Picture:
        try:
            small = _decoded(content := _content(source), 8 * GRID).resize((GRID, GRID), Image.Resampling.BOX)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            return cls(source=source)
        return cls(_digest(content), source, small.tobytes())

    def image(self, longest: int = READ) -> Image.Image:
        if not (self.digest and self.source):
            return Image.new("RGB", (GRID, GRID), "grey")
        if _digest(content := _content(self.source)) != self.digest:
            raise OSError(f"{self.source!s} has changed since it was read. Open the session again.")
        return _decoded(content, longest)


def _content(source: Path | bytes) -> bytes:
    if isinstance(source, bytes):
        return source
    if not source.is_file() or source.stat().st_size > LARGEST_FILE:
        raise OSError(f"There is no picture at {source}.")
    return source.read_bytes()


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=16).digest()


def _decoded(content: bytes, longest: int) -> Image.Image:
    """Upright, in eight bits of RGB, and on white where it is transparent."""
    image: Image.Image = Image.open(io.BytesIO(content), formats=FORMATS)
    if image.mode.startswith(("I", "F")):
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32))
        image = Image.fromarray((255 * (levels - levels.min()) / (np.ptp(levels) or 1)).astype(np.uint8))
    image.thumbnail((longest, longest))
    image = ImageOps.exif_transpose(image).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def difference(one: Image.Image, other: Image.Image) -> float:
    """As a share of the first one's contrast. It leaves out the detail that resizing and JPEG lose."""
    side = min(32, max(min(*one.size, *other.size) // 2, 1))

    def outline(image: Image.Image) -> Floats:
        light = image.convert("L").resize((side, side), Image.Resampling.BILINEAR)
        hues = image.convert("YCbCr").resize((4, 4), Image.Resampling.BILINEAR).resize((side, side))
        return np.dstack([np.asarray(light), np.asarray(hues)[..., 1:]]).astype(float)

    first, second = outline(one), outline(other)
    contrast = np.sqrt(first.var(axis=(0, 1)).sum()) + 4  # a plain picture has none, and rounding still changes it
    return float(np.linalg.norm(first - second) / side / contrast)


def read_pictures(table: pd.DataFrame, column: pd.Series, beside: Path | None) -> Any:
    """An array of the pictures that a table's column names.

    A relative path is looked for where an export says, then `beside` the table's file, then in the working folder.
    """

    def read(cell: Any, noted: Any) -> Picture:
        if isinstance(cell, Picture):
            return cell
        if not (name := cell if isinstance(cell, str | os.PathLike) else cell_text(cell)):
            return Picture()
        path = Path(os.path.expanduser(name))  # noqa: PTH111, since Path's raises for an unknown user
        folders = [] if path.is_absolute() else map(Path, filter(None, [cell_text(noted), beside, Path.cwd()]))
        start = next((each for each in folders if os.path.isfile(each / path)), None)  # noqa: PTH113
        return replace(Picture.of(start / path if start else path.absolute()), start=start)

    cells, starts = column.tolist(), table[START].tolist() if START in table else [None] * len(column)
    with ThreadPoolExecutor() as threads:
        bar = {"desc": "Reading pictures", "total": len(cells), "leave": False, "disable": len(cells) < 500}
        return np.fromiter(progress_bar(threads.map(read, cells, starts), **bar), object)


def with_starts(table: pd.DataFrame, pool: Pool, folder: Path) -> pd.DataFrame:
    """The pool's table for a file in this folder, from which its pictures are found although their paths stay."""
    if pool.pictures is None or all(each.start in (None, folder) for each in pool.pictures):
        return table
    table = table.drop(columns=START, errors="ignore")
    place = list(table.columns).index(pool.columns["pictures"][0]) + 1
    table.insert(place, START, [each.start and str(each.start) for each in pool.pictures])
    return table


def pictures_in(data: Any, columns: Sequence[Hashable], beside: Path | None) -> Any:
    """What a model of pictures was given to predict: their paths, or a table with a column of those."""
    if isinstance(data, str | os.PathLike):
        raise FileNotFoundError(f"There is no folder or file at {os.fspath(data)}. Check the name.")
    if not isinstance(table := as_table(data if hasattr(data, "__len__") else list(data)), pd.DataFrame):
        raise ValueError("The model takes a folder or a list of pictures' paths; got numbers.")
    paths = table
    if table.shape[1] > 1:
        paths = select(table, columns if has_columns(table, columns) else picture_columns(table)[-1:] or columns)
    return read_pictures(table, paths.iloc[:, 0], beside)


def colours_of(pictures: Any) -> Floats:
    cells = np.frombuffer(b"".join(picture.colours for picture in pictures), np.uint8)
    return cells.reshape(len(pictures), 3 * GRID**2) / np.float32(255)


def unread(pictures: Any) -> list[str]:
    """A sentence, if some of them could not be read."""
    failed = [whole(str(each.source)) for each in pictures if each.source and not each.digest]
    return [f"Missing or damaged: {counted(len(failed), 'picture')}, such as {failed[0]}."] if failed else []


def require_most(pictures: Any) -> None:
    """Scores would say nothing where most of the pictures that are named cannot be read."""
    read, named = sum(bool(each.digest) for each in pictures), sum(bool(each.source) for each in pictures)
    if len(pictures) and (not read or 2 * read < named):
        count = f"Only {read:,}" if read else "None"
        raise ValueError(" ".join([f"{count} of these pictures can be read.", *unread(pictures), RELATIVE_PATHS]))


def picture_columns(table: pd.DataFrame) -> list[Hashable]:
    """Those that hold pictures' paths."""

    def is_path(cell: Any) -> bool:
        return (name := str(cell).strip().lower()).endswith(folder.PICTURES) and "://" not in name

    samples = ((name, sample_of(column, 50)) for name, column in table.items() if column.dtype.kind == "O")
    return [name for name, cells in samples if cells and sum(map(is_path, cells)) >= 0.9 * len(cells)]


class PicturePool(Pool):
    """Its `cells` are each picture's colours on a coarse grid, which any learner can read."""

    def __init__(self, table: pd.DataFrame, column: Hashable, beside: Path | None) -> None:
        (name,) = find_columns(table, [column])
        pictures = read_pictures(table, table[name], beside)
        if not any(picture.digest for picture in pictures):
            raise ValueError(
                f"No picture of the column {name!r} can be read. {' '.join(unread(pictures))} {RELATIVE_PATHS} "
                f"To learn from the names themselves, pass text={name!r}."
            )
        super().__init__(colours_of(pictures), hash_rows((each.digest for each in pictures), len(pictures)), table)
        self.pictures, self.cells, self.columns = pictures, self.inputs, {"pictures": [name]}
        self._names = folder.ID if name == folder.PICTURE and folder.ID in table else name

    def text(self, row: int) -> str:
        return whole(cell_text(self.table[self._names].iloc[row]))

    def values(self, row: int) -> Any:
        """A small copy, from which the model still learns when the file is gone."""
        try:
            image = self.pictures[row].image(STORED)
        except OSError:  # it was moved while it was on show, and the answer must not be lost
            image = Image.frombytes("RGB", (GRID, GRID), self.pictures[row].colours)
        image.save(file := io.BytesIO(), "JPEG", quality=85)
        return {"picture": base64.b64encode(file.getvalue()).decode()}

    def may_be_edited(self, stored: Any, row: int) -> bool:
        """Cameras and downloads use names again, so it must look the same."""
        if not stored:
            return False
        (before, now), _ = self.parts_from([stored, self.values(row)])
        return difference(before.image(), now.image()) <= SAME

    def inputs_from(self, stored: Sequence[Any]) -> Any:
        return self.parts_from(stored)[1]

    def parts_from(self, stored: Sequence[Any]) -> tuple[Any, Any]:
        pictures = [Picture.of(base64.b64decode(entry["picture"])) for entry in stored]
        return pictures, colours_of(pictures)
