"""A row as the page shows it: text, named fields, an image, or the user's own HTML."""

from __future__ import annotations

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from IPython.core.formatters import DisplayFormatter
from IPython.core.getipython import get_ipython
from PIL import Image

from nbmetaal.pool import PaperPool, Pool, TablePool, TextPool
from nbmetaal.pool.text import texts_of
from nbmetaal.report.wording import Json, shortened
from nbmetaal.session import Session
from nbmetaal.widgets import papers

LISTED = 5000  # characters of a text in a list
SHOWN_PIXELS, LISTED_PIXELS = 900, 240  # of a picture's longer side
TINY = 100  # pixels, under which an image is enlarged


@dataclass(frozen=True)
class Items:
    """Turns rows into JSON. Only what `display` returns is ever treated as markup."""

    session: Session
    display: Callable[[int], Any] | None = None
    extra: tuple[Any, ...] = ()  # columns that are shown below it

    @property
    def pool(self) -> Pool:
        return self.session.pool

    def full(self, row: int) -> Json:
        item = self._displayed(row) if self.display else self._plain(row)
        return item | {"extra": self._fields(row, self.extra)} if self.extra else item

    def listed(self, row: int | None, text: str | None) -> Json:
        """For a line in a list."""
        item = self._displayed(row) if self.display and row is not None else {}
        if not item and self.pool.pictures is not None and row is not None:
            item = self._picture(row, LISTED_PIXELS)
        if isinstance(self.pool, PaperPool) and row is not None:
            text = papers.as_line(self.pool, row)
        return item if "image" in item else {"text": shortened(item.get("text", text), LISTED)}

    def name(self, row: int | None, text: str | None) -> str:
        """For a notice: the beginning of a text, or else the row's number."""
        readable = row is None or (isinstance(self.pool, TextPool) and not self.display)
        return f"“{shortened(' '.join((text or '')[:400].split()), 80)}”" if readable else self.place(row)

    def place(self, row: Any) -> str:
        """Where the person finds the row in their own table: by its id, its row in a spreadsheet, or its index."""
        pool, rest = self.pool, row
        if (own := pool.id_of(row)) is not None:
            return shortened(f"id {own}", 60)
        for source in pool.sources:
            if 0 <= rest < source.rows:
                file = f" of {source.path.name}" * (len(pool.sources) > 1)
                return shortened(f"row {source.numbers[rest] if source.numbers else rest + 1}{file}", 60)
            rest -= source.rows
        return shortened(f"row {pool.table.index[row] if pool.columns else row}", 60)

    def _picture(self, row: int, longest: int) -> Json:
        try:
            image = self.pool.pictures[row].image(longest)
        except OSError as error:
            return {"text": shortened(self.pool.text(row)), "problem": str(error)}
        is_tiny = max(image.size) < TINY
        image.save(file := io.BytesIO(), kind := "png" if is_tiny else "jpeg", quality=88)
        return {"image": _data_address(f"image/{kind}", file.getvalue()), "pixels": is_tiny}

    def _plain(self, row: int) -> Json:
        if self.pool.pictures is not None:
            return self._picture(row, SHOWN_PIXELS)
        if isinstance(self.pool, PaperPool):
            return papers.card(self.pool, row)
        if isinstance(self.pool, TablePool):
            return {"fields": self._fields(row, self.pool.columns["features"]), "compact": True}
        if isinstance(self.pool, TextPool) and len(self.pool.columns["text"]) > 1:
            return {"fields": self._fields(row, self.pool.columns["text"])}
        return {"text": shortened(self.pool.text(row))}

    def _fields(self, row: int, columns: Any) -> list[list[str]]:
        line = self.pool.subset([row]).table
        return [[str(column), shortened(_cell(line, column))] for column in columns]

    def _displayed(self, row: int) -> Json:
        try:
            return _rendered(self.display(row)) if self.display else {}
        except Exception as error:
            return self._plain(row) | {"problem": f"display({row}) raised {type(error).__name__}: {error}"}


def _cell(line: pd.DataFrame, column: Any) -> str:
    cell = line[column].iloc[0]
    return f"{cell:.10g}" if isinstance(cell, float) and cell == cell else texts_of(line, [column])[0]


def _rendered(shown: Any) -> Json:
    if isinstance(shown, str):
        return {"text": shortened(shown)}
    if isinstance(shown, np.ndarray) and shown.ndim in (2, 3):
        return {"image": _data_address("image/png", _png(shown)), "pixels": max(shown.shape) < TINY}
    formatter: Any = getattr(get_ipython(), "display_formatter", None) or DisplayFormatter()
    formats, _ = formatter.format(shown)
    if "image/svg+xml" in formats:
        return {"image": _data_address("image/svg+xml", formats["image/svg+xml"].encode())}
    for kind in ("image/png", "image/jpeg", "image/gif"):
        if kind in formats:
            return {"image": _data_address(kind, formats[kind])}
    return {"html": formats["text/html"]} if "text/html" in formats else {"text": shortened(str(shown))}


def _data_address(kind: str, content: bytes | str) -> str:
    return f"data:{kind};base64,{content if isinstance(content, str) else base64.b64encode(content).decode()}"


def _png(array: Any) -> bytes:
    """Grey, RGB or RGBA pixels as a PNG. Anything but bytes is stretched over its own range."""
    if array.dtype != np.uint8:
        array = array.astype(float)
        array = (255 * (array - array.min()) / (np.ptp(array) or 1)).astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array).save(file, "PNG")
    return file.getvalue()
