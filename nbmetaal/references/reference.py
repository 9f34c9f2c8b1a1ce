"""What a record says of its paper, without the habits of the database that it came from."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

import pandas as pd

from nbmetaal.core.folding import cell_text, whole
from nbmetaal.files.paper_fields import authors_in, paper_columns

_MARKUP = re.compile(r"</?[a-zA-Z][\w:-]*(\s+[\w:-]+=(\"[^\"]*\"|'[^']*'))*\s*/?>")
_WORD = re.compile(r"[\u0e00-\u109f\u3040-\u9fff]{1,2}|[^\W_]+")
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa", "μ": "mu"}
_SPELLED = str.maketrans(_GREEK | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "&": " and "})
# "[German]", "[Review] [42 refs]", "[erratum appears in ...]", or the title in its own language; but not "[Part 2]".
_REMARKS = re.compile(
    r"(?<=\S)[\s.]*(\[(?!\s*(part|reply|correction|\w{1,2}\]))[^\[\]]*(\[[^\]]*\][^\[\]]*)*\]"
    r"|\[(erratum|retract|republished|comment)\w* (appears|in|from|on)\b.*"
    r"|\((author'?s transl|(structured|provisional) abstract|review)\))[\s.]*$",
    re.IGNORECASE,
)
# Scopus has it before the abstract, and the others after.
_MARK = r"(?:(?:copyright\s*)?©|(?:copyright|\(c\))\s*(?:\(c\)\s*)?\d{4})"
_COPYRIGHT = re.compile(
    rf"^{_MARK}.{{,150}}?(\w\w\.|$)(\s*all rights reserved\.)?|(?<=.){_MARK}.{{,400}}$", re.IGNORECASE
)
_NOT_IN_JOURNALS = {"the", "of", "and", "for", "in", "on", "de", "la", "et", "und", "fur", "der", "des", "du"}
_NOT_NAMES = {"and", "et", "al", "anonymous", "anon", "no", "author", "authors", "name", "available", "listed", "group"}
_NOT_NAMES |= {"van", "von", "der", "den", "de", "la", "le", "da", "del", "jr", "the", "of", "for", "study", "others"}


def without_markup(text: str) -> str:
    return _MARKUP.sub("", html.unescape(text)) if "<" in text or "&" in text else text


def words_of(text: str) -> list[str]:
    """A text's words, without markup, case or accents.

    >>> words_of("<i>Müller</i>'s β-test")
    ['muller', 's', 'beta', 'test']
    """
    text = without_markup(text).casefold()
    if not text.isascii():
        text = "".join(sign for sign in unicodedata.normalize("NFKD", text) if not unicodedata.combining(sign))
    return _WORD.findall(text.translate(_SPELLED) if "&" in text or not text.isascii() else text)


def doi_in(text: str) -> str:
    """The bare DOI in a cell, a link or a citation.

    >>> doi_in("http://dx.doi.org/10.1000/ABC%281%292.")
    '10.1000/abc(1)2'
    """
    found = re.search(r"10\.\d{3,}/\S*[^\s.,;]", unquote(html.unescape(text)).replace("\\", ""))
    return found[0].lower() if found else ""


class Record(NamedTuple):
    """A record's cells, as they were typed."""

    title: str = ""
    abstract: str = ""
    authors: str = ""
    year: str = ""
    journal: str = ""
    volume: str = ""
    issue: str = ""
    start_page: str = ""
    end_page: str = ""
    doi: str = ""
    type: str = ""


def records_of(table: pd.DataFrame) -> list[Record]:
    columns = paper_columns(table.columns)

    def cells(field: str) -> Sequence[str]:
        if field not in columns:
            return [""] * len(table)
        column = table.iloc[:, list(table.columns).index(columns[field])]
        return [whole(cell_text(cell)).strip() for cell in column.tolist()]

    return list(map(Record, *map(cells, Record._fields)))


class Reference:
    """A record in the form in which it is compared. Whatever it does not state is empty."""

    def __init__(self, record: Record) -> None:
        self.record, title = record, record.title
        while (bare := _REMARKS.sub("", title[:1000]) if "[" in title or "(" in title else title) != title:
            title = bare
        self.words = words_of(title)
        self.title = "".join(self.words)
        self.doi = doi_in(record.doi) if record.doi else ""
        self.year = int(found[0]) if (found := re.search(r"(1[5-9]|20)\d\d", record.year)) else 0
        self.volume, self.issue = _number_in(record.volume), _number_in(record.issue)
        self.page, self.last_page = _pages(f"{record.start_page}-{record.end_page}")
        self.is_translated = title.lstrip('"').startswith("[")
        self.is_of_meeting = record.type in ("CONF", "CPAPER", "ABST")

    @cached_property
    def abstract(self) -> frozenset[str]:
        return frozenset(words_of(_COPYRIGHT.sub("", self.record.abstract)))

    @cached_property
    def journal(self) -> list[str]:
        return [word for word in words_of(self.record.journal) if word not in _NOT_IN_JOURNALS]

    @cached_property
    def authors(self) -> list[frozenset[str]]:
        """For each author the words of the surname, or of the whole name where it is not plain which those are."""
        names = (
            re.sub(r"(?<=[a-z]) [A-Z]{1,3}\b", "", name.partition(",")[0]) for name in authors_in(self.record.authors)
        )
        words = (frozenset(word for word in words_of(name) if not (word.isascii() and len(word) < 2)) for name in names)
        return [each - _NOT_NAMES for each in words if each - _NOT_NAMES]

    @cached_property
    def stated(self) -> tuple[str, int, str, str, str]:
        """What a fresh export leaves as it is."""
        return self.title, self.year, self.volume, self.page, self.doi

    @cached_property
    def content(self) -> tuple[object, ...]:
        """Records with the same content cannot be told apart by anyone."""
        record = self.record
        texts = (" ".join(text.casefold().split()) for text in (record.title, record.abstract, record.authors))
        return *self.stated, self.issue, "".join(self.journal), *texts


def _number_in(cell: str) -> str:
    return str(int(found[0])) if (found := re.search(r"\d{1,12}", cell)) else ""


def _pages(cell: str) -> tuple[str, int]:
    """The first page, with the S of a supplement, and the number of the last.

    >>> _pages("1234-9"), _pages("12S-14S"), _pages("e0042-")
    (('1234', 1239), ('s12', 14), ('42', 0))
    """
    found = re.search(
        r"([a-z]*) ?0*(\d+)(s?)(?:[a-z]*\s*[-–—]+\s*[a-z]*(\d{1,9}))?", unicodedata.normalize("NFKC", cell[:50].lower())
    )
    # Ovid has "Suppl-29" and "t-20" for pages that end so, and a spreadsheet makes "01-Jun" of 1-6.
    if not found or re.match(r"[^\d-]+-|\d+-[A-Z][a-z]{2}\b", cell):
        return "", 0
    before, first, after, last = found.groups("")
    last = last and first[: max(len(first) - len(last), 0)] + last
    return "s" * ("s" in (before, after)) + first, int(last or 0)
