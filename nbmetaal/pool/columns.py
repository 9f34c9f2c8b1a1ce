"""Which of a table's columns the model should read, and as what."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from statistics import median
from typing import Literal

import numpy as np
import pandas as pd

from nbmetaal.core.folding import cell_text, fold, plain_name, word_count
from nbmetaal.files.layout import TEXT_NAMES
from nbmetaal.files.numerals import is_numeric, sample_of
from nbmetaal.files.writing import added_columns
from nbmetaal.pool.cells import SPELLINGS
from nbmetaal.pool.dates import date_format
from nbmetaal.pool.tables import find_columns, nested_names, with_nested

Role = Literal["text", "phrase", "number", "category", "date", "identifier", "counter"]

_IDENTIFIER_NAMES = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid|nr)|index|idx|row([ _]?(number|num|no))?|no\.?|#|unnamed: 0)|.*[a-z]I[Dd]"
)
# Who wrote a row and where, and what a paper's export holds beside its title and abstract.
_ABOUT_NAMES = re.compile(
    r"(.* )?(address(es)?|(e-?mail) ?(address|from|to)|phone|url|doi|references|citations?|affiliations?|keywords"
    r"|mesh( terms)?|journal|publisher|editors?|authors?( .*)?|(source|publication) title|copyright|funding( .*)?)"
)
_PEOPLE_NAMES = re.compile(
    r"(.* )?(sur|nick|first|last|middle|given|family|full|user|screen|host|owner|customer|client|patient) ?names?"
)
MOST_EXPLAINED = 100  # columns
LEAST_NUMBERED = 10  # in fewer rows, a measurement may look like a running number
_ANSWER_NAMES = re.compile(r"(.* )?labels?( .*)?|class|target|included?|decision|verdict|relevant|answer")
_TITLES, _ABSTRACTS = re.compile(r"((article|document|primary) )?title|ti"), re.compile(r"abstract( note)?|ab")


class UnclearColumnsError(ValueError):
    guess: dict[str, list[Hashable]]  # the likeliest reading


def _role(name: Hashable, column: pd.Series) -> Role:
    """A phrase is too short to tell: it may be a headline, or a person's name."""
    counts_rows = name == "column 1" and _counts_rows([str(cell) for cell in sample_of(column)])
    if counts_rows or _IDENTIFIER_NAMES.fullmatch(str(name).strip()) or not sample_of(column, 1):
        return "identifier"
    if is_numeric(column):
        return "counter" if _numbers_rows(column) else "number"
    if date_format(column):
        return "date"
    cells = [str(cell).strip()[:500] for cell in sample_of(column)]
    distinct = len(set(map(fold, cells)))
    share = distinct / len(cells)
    varied = share > 0.5 or distinct > 100
    words = median(word_count(cell) if re.search(r"[^\W\d]{2}", cell) else 0 for cell in cells)
    if words > 6 or (re.fullmatch(TEXT_NAMES, _own_name(name)) and words and (varied or words > 2)):
        return "text"
    if varied and median(len(re.findall(r"\d", cell)) / len(cell) for cell in cells) > 0.25:  # codes
        return "identifier"
    if words > 2 and varied and 2 * sum(cell.istitle() for cell in cells) <= len(cells):
        return "text"
    if share > 0.75:
        return "phrase"
    return "category" if len(set(map(cell_text, column.tolist()))) > 1 else "identifier"


def _counts_rows(cells: list[str]) -> bool:
    return all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)


def _numbers_rows(column: pd.Series) -> bool:
    """Whole numbers that go up in even steps, or that repeat far more rarely than measurements in their range would."""
    numbers = pd.to_numeric(column.iloc[:100_000], errors="coerce").dropna().to_numpy(float)
    if len(numbers) < max(LEAST_NUMBERED, min(len(column), 100_000) / 2) or (numbers != np.round(numbers)).any():
        return False
    distinct = np.unique(numbers)
    if len(distinct) < 0.9 * len(numbers):
        return False
    step = np.median(np.diff(distinct))  # the usual gap, which is one where numbers count
    by_chance = len(numbers) * min(0.37, 0.35 / step)
    is_even = bool(np.mean(np.diff(distinct) == step) > 0.9)
    return is_even or by_chance > 10 * (len(numbers) - len(distinct) + 1)


def _own_name(name: Hashable) -> str:
    return plain_name(name).rpartition(".")[2]


def _why_out(name: Hashable, column: pd.Series, role: Role) -> str | None:
    """Names, addresses and answers are read only if the user names them."""
    own = _own_name(name)
    if _ANSWER_NAMES.fullmatch(own) and role != "text":
        return "answers" if len(set(map(str, sample_of(column)))) <= 20 else None
    cells = [str(cell)[:500] for cell in sample_of(column)] if role in ("text", "phrase", "category") else []
    if not cells:
        return None
    is_varied = role != "category" or _PEOPLE_NAMES.fullmatch(own) or len(set(cells)) > 50
    if is_varied and own.endswith("name") and median(map(word_count, cells)) <= 5:
        return "names"
    links = sum(bool(re.search(r"^https?://\S+$|^(\S+ ){0,4}\S+@\S+\.\S+$", cell)) for cell in cells)
    return "addresses or credits" if _ABOUT_NAMES.fullmatch(own) or 2 * links > len(cells) else None


def left_out(table: pd.DataFrame, read: Sequence[Hashable]) -> dict[str, list[Hashable]]:
    """The columns that are not read, by what they seem to hold."""
    kinds: dict[str, list[Hashable]] = {}
    added = added_columns(table)
    for place in [place for place, name in enumerate(table.columns) if name not in read][:MOST_EXPLAINED]:
        name, column = table.columns[place], table.iloc[:, place]
        role = _role(name, column)
        why = "an earlier export" if name in added else _why_out(name, column, role)
        why = why or "ids, running numbers or one value" * (role in ("identifier", "counter"))
        kinds.setdefault(why or "not among the columns to read", []).append(name)
    return kinds


def evident_columns(table: pd.DataFrame, ignore: Sequence[Hashable] = ()) -> dict[str, list[Hashable]]:
    """The evident `text=` or `features=`, but for `ignore` and what an export added. It refuses a close choice."""
    table = table.drop(columns=[*find_columns(table, list(ignore)), *added_columns(table)])
    if not table.shape[1]:
        raise ValueError(
            "No column is left to read besides the labels. Pass a table that has the texts or numbers too."
        )
    if named := [name for name in table.columns if plain_name(name) == "text"]:
        return {"text": named}
    roles = _roles(table)
    if set(roles.values()) <= {"identifier", "counter"}:  # with nothing else to read, they are meant as numbers
        roles |= {name: "number" for name, role in roles.items() if role == "counter"}
    if "text" not in roles.values() and (inner := nested_names(table)):
        table = with_nested(table, inner)
        found = _roles(table[[name for name in inner if name in table]])
        roles |= {name: role for name, role in found.items() if role == "text" or _own_name(name) == "text"}
        if len(named := [name for name in roles if _own_name(name) == "text"]) == 1:
            return {"text": named}
    texts, phrases, numbers, features = (
        [name for name, role in roles.items() if role in wanted]
        for wanted in (["text"], ["phrase"], ["number"], ["number", "category", "date"])
    )
    paper = [name for names in (_TITLES, _ABSTRACTS) for name in texts + phrases if names.fullmatch(_own_name(name))]
    if len(paper) == 2 and _ABSTRACTS.fullmatch(_own_name(paper[1])):
        return {"text": paper}
    usual = [name for name in texts if re.fullmatch(TEXT_NAMES, _own_name(name))]
    if len(numbers) > 1 and not usual:  # rare notes beside measurements
        texts, phrases = ([name for name in names if _share_filled(table, name) >= 0.2] for names in (texts, phrases))
    is_remark = len(texts) == 1 and bool(len(numbers) > 2 or phrases) and _median_words(table, texts[0]) < 5
    if len(texts) == 1 and not is_remark:
        return {"text": texts}
    if not texts:
        undated = [name for name in features if roles[name] != "date"]
        strings = [name for name, cells in table.items() if name not in numbers and _is_words(cells)]
        if not numbers and len(only := phrases or undated or strings) == 1:
            return {"text": only}
        if undated and len(features) > bool(strings) and (not phrases or len(numbers) > 2):
            return {"features": features}
    guess = texts or phrases or list(roles or table.columns)
    longest = max(usual or guess, key=lambda name: _median_words(table, name))
    options = [f"text={longest!r}" + f" or text={guess}" * (len(texts) > 1), f"features={features or '[...]'}"]
    error = UnclearColumnsError(
        f"It is not evident which columns to read among {list(table.columns)}. Name the text, as in "
        f"{options[0]}; or, for a numeric or mixed table, pass {options[1]}."
    )
    error.guess = (
        {"features": features} if features and (not texts or not _median_words(table, longest)) else {"text": guess}
    )
    raise error


def columns_beside(table: pd.DataFrame, text: Sequence[Hashable], ignore: Sequence[Hashable]) -> list[Hashable]:
    """The numbers, categories and dates that go with an evident text. A paper is judged by its words alone."""
    if any(_ABSTRACTS.fullmatch(_own_name(name)) for name in text):
        return []
    rest = table.drop(columns=[*text, *find_columns(table, list(ignore)), *added_columns(table)])
    rest = rest.loc[:, ~pd.Index(map(plain_name, rest.columns)).duplicated(keep=False)]
    read = (name for name, role in _roles(rest).items() if role in ("number", "category", "date"))
    return [name for name in read if _may_tell(rest[name])]


def _may_tell(column: pd.Series) -> bool:
    """Not if it never varies, or has a yes or a no for some rows only, as answers do."""
    cells = {fold(cell_text(cell)) for cell in column.iloc[:: len(column) // 10_000 + 1].tolist()}
    return len(cells) > 1 and not ("" in cells and cells <= {"", *SPELLINGS})


def _roles(table: pd.DataFrame) -> dict[Hashable, Role]:
    roles = ((name, column, _role(name, column)) for name, column in table.items())
    return {name: role for name, column, role in roles if not _why_out(name, column, role)}


def _is_words(column: pd.Series) -> bool:
    return bool(sample_of(column, 1)) and not is_numeric(column)


def _spread(table: pd.DataFrame, name: Hashable) -> list[str]:
    """About a thousand cells from all over the column."""
    return [
        cell_text(cell)[:500].strip() for cell in table[find_columns(table, [name])[0]].iloc[:: len(table) // 1000 + 1]
    ]


def _share_filled(table: pd.DataFrame, name: Hashable) -> float:
    cells = _spread(table, name)
    return sum(map(bool, cells)) / len(cells)


def _median_words(table: pd.DataFrame, name: Hashable) -> float:
    return median(map(word_count, _spread(table, name)))


def is_prose(column: pd.Series) -> bool:
    """Whether the cells read as free text, and not as numbers, dates, categories or identifiers."""
    return _role(column.name, column) in ("text", "phrase")
