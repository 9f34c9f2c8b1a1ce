"""When two texts count as the same, and how a cell or a count reads as text."""

from __future__ import annotations

import re
import unicodedata
from typing import Any

import pandas as pd


def fold(text: str) -> str:
    """The text without its case and spacing, which do not make it another row."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def whole(text: str) -> str:
    """Half an emoji, which JSON can hold but no file, page or table of strings can, becomes the replacement mark."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if pd.isna(cell) is True:
        return ""
    # One missing cell turns a column of whole numbers into floats; 7 should not become "7.0".
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def plain_name(name: Any) -> str:
    """A column's name, in which underscores count as spaces too."""
    return fold(str(name).replace("_", " "))


def word_count(text: str) -> int:
    """The number of words. In scripts that put no spaces between words, two characters count as one."""
    return len(text.split()) + len(re.findall("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]", text)) // 2


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def quoted(value: Any) -> str:
    """A value as a message shows it, which must stay readable whatever was passed."""
    return shown if len(shown := repr(value)) <= 100 else f"{shown[:96]} ..."
