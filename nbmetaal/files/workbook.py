"""Excel workbooks."""

from __future__ import annotations

import io
import itertools
import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from nbmetaal.files import limits
from nbmetaal.files.layout import SAMPLE, filled, holds, table_from
from nbmetaal.folding import fold


def read_workbook(content: bytes, names: Collection[Any], sheet: str | None) -> pd.DataFrame:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check_unpacked(sum(part.file_size for part in archive.infolist()), len(content))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles, which are not used
            chosen = _choose(_open(content, computed=False).worksheets, names, sheet)
            return table_from(_rows(chosen, content), names)
    except (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, TypeError, OSError) as error:
        raise ValueError(
            f"It is damaged, has a password, or is not an Excel workbook ({error}). Save it again as .xlsx or .csv."
        ) from error


def _open(content: bytes, computed: bool) -> Any:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=computed, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state too few rows, and the rest would be cut off
    return book


def _choose(sheets: list[Any], names: Collection[Any], wanted: str | None) -> Any:
    if wanted is not None:
        if found := [sheet for sheet in sheets if fold(sheet.title) == fold(str(wanted))]:
            return found[0]
        raise ValueError(f"It has no sheet named {wanted!r}. Its sheets are {[sheet.title for sheet in sheets]}.")
    tops = {sheet: list(itertools.islice(sheet.values, SAMPLE)) for sheet in sheets if sheet.sheet_state == "visible"}
    used = [sheet for sheet, rows in tops.items() if any(map(filled, rows))]
    used = [sheet for sheet in used if any(holds(row, names) for row in tops[sheet])] or used
    # A few lines in one column, beside a longer sheet, are notes about it.
    notes = min(10, max((len(tops[sheet]) for sheet in used), default=0) - 1)
    tables = [sheet for sheet in used if max(map(filled, tops[sheet])) > 1 or len(tops[sheet]) > 10]
    used = [sheet for sheet in used if sheet in tables or len(tops[sheet]) > notes] if tables else used
    if len(used) > 1:
        titles = [sheet.title for sheet in used]
        raise ValueError(f"Several sheets hold data: {titles}. Say which to read, as sheet={titles[0]!r}.")
    return (used or sheets)[0]


def _rows(sheet: Any, content: bytes) -> Iterator[list[Any]]:
    """Cells as the spreadsheet shows them. A formula that was never computed is taken as it was typed."""
    from openpyxl.utils.escape import unescape

    def shown(cell: Any) -> Any:
        if isinstance(cell.value, str):
            return unescape(cell.value)
        if type(cell.value) is int and cell.value >= 0 and "00" in (cell.number_format or ""):
            return _identifier(cell.value, cell.number_format)
        return cell.value

    computed = None  # a second pass, which only sheets with formulas pay for
    for number, row in enumerate(sheet.rows):
        if any(cell.data_type == "f" for cell in row):
            computed = computed or enumerate(_open(content, computed=True)[sheet.title].rows)
            results = next(cells for place, cells in computed if place == number)
            row = [
                cell if result.value is None and result.data_type == "n" else result
                for cell, result in zip(row, results, strict=True)
            ]
        yield [shown(cell) for cell in row]


def _identifier(number: int, number_format: str) -> int | str:
    """123 as 00123 or T-00123, under a format of zeros and fixed characters. Any other format is for a quantity."""
    parts = re.findall(r'"[^"]*"|\\.|.', number_format.removesuffix(";@"))
    if parts[-1] != "0" or any(part not in "0- " and len(part) == 1 for part in parts):
        return number
    digits, shown = f"{number:0{parts.count('0')}}", ""
    extra = len(digits) - parts.count("0")  # all of these go to the first zero
    for part in parts:
        if part == "0":
            shown, digits, extra = shown + digits[: extra + 1], digits[extra + 1 :], 0
        else:
            shown += part.strip('"\\')
    return shown
