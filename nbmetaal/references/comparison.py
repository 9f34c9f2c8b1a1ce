"""Whether two records are of one paper.

Joining two papers hides one of them, while a duplicate that is missed is only read twice. So records are joined only
if nothing that both state tells them apart, and the less their titles agree, the more else must.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, Levenshtein

from nbmetaal.references.reference import Reference

LEAST_TITLE_WORDS = 4  # a shorter title, such as "Editorial", names no one paper
LEAST_SHARED = 0.8  # of the shorter abstract's words
YEARS_APART = 1  # a paper is often online the year before it is in print
NEAR_TITLES = 85  # per cent of their letters; less alike ones are not even a near miss, unless they share a place
IDENTICAL, TOO_LITTLE = "the same in every field", "too little to go by"
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6", "one": "1", "two": "2", "three": "3"}
# With one of these more, a title is that of another piece, such as one about the same paper.
_ABOUT = re.compile(
    r"errat(um|a)|corrigendum|correction|retraction|repl(y|ies)|re|respon(ds?|se)|non|not|comment(s|ary)?|protocol"
)
_SMALL_WORDS = {"a", "an", "the", "of", "and", "in", "on", "for", "to", "s"}


class Verdict(NamedTuple):
    is_same: bool
    why: str
    is_contradicted: bool = False  # whether something tells them apart, as against there being too little to go by


class Titles(Enum):
    SAME = auto()
    MISSPELLED = auto()
    LONGER = auto()  # one has more at an end, such as a subtitle
    OTHER = auto()


def compare(one: Reference, other: Reference) -> Verdict | None:
    """Whether two records are one paper and why, or None if they are not even alike."""
    same_doi = bool(one.doi) and one.doi == other.doi
    is_located = same_doi or (bool(one.page and one.volume) and (one.page, one.volume) == (other.page, other.volume))
    if not (one.title and other.title):
        is_same = one.title == other.title and one.abstract and one.abstract == other.abstract
        return Verdict(True, "the same abstract") if is_same and not _conflict(one, other, is_located) else None
    is_short = min(len(one.words), len(other.words)) < LEAST_TITLE_WORDS
    if not (_are_near(one, other, is_short) or same_doi or (is_located and _share_authors(one, other))):
        return None
    titles = _titles(one, other)
    if titles is Titles.OTHER and _is_translated_twice(one, other) and not _conflict(one, other, is_located):
        return Verdict(True, "a translated title, and the same authors, volume and pages")
    if why := "the titles differ" if titles is Titles.OTHER else _conflict(one, other, is_located):
        return None if is_short and not is_located else Verdict(False, why, is_contradicted=True)
    named = "the same title" if titles is Titles.SAME else "nearly the same title"
    if is_located:
        # A supplement has one DOI, and several abstracts on a page. So a word or two in common need a witness.
        if titles is not Titles.LONGER or not is_short or _share_authors(one, other) or _share_abstracts(one, other):
            return Verdict(True, f"{named}, and the same {'DOI' if same_doi else 'volume and page'}")
    elif _share_abstracts(one, other):
        return Verdict(True, f"{named} and abstract")
    elif is_short:
        if _said(one) == _said(other):
            return Verdict(True, IDENTICAL)
    elif titles is Titles.SAME:
        return Verdict(True, "the same title, and nothing differs")
    elif titles is Titles.MISSPELLED and one.year == other.year and _share_authors(one, other):
        return Verdict(True, f"{named}, and the same authors and year")
    return Verdict(False, TOO_LITTLE)


def _said(reference: Reference) -> tuple[object, ...]:
    return reference.stated, reference.issue, reference.journal, reference.authors, reference.abstract


def _conflict(one: Reference, other: Reference, is_located: bool) -> str:
    """What tells them apart. At one place in a journal, its name may be translated and the abstract rewritten."""
    same_doi = bool(one.doi) and one.doi == other.doi
    if one.doi and other.doi and not same_doi:
        return "the DOIs differ"
    if one.year and other.year and abs(one.year - other.year) > YEARS_APART and not same_doi:
        return "the years differ"
    is_telling = one.title == other.title and len(one.words) >= LEAST_TITLE_WORDS
    if _differ(one.volume, other.volume) and not (same_doi and is_telling):
        return "the volumes differ"
    if _differ(one.page, other.page) and not _is_renumbered(one, other, same_doi and is_telling):
        return "the pages differ"
    has_one_range = is_telling and bool(one.last_page) and (one.page, one.last_page) == (other.page, other.last_page)
    if one.authors and other.authors and not _share_authors(one, other) and not (is_located and has_one_range):
        return "the authors differ"
    if one.abstract and other.abstract and not _share_abstracts(one, other) and not (is_located and is_telling):
        return "the abstracts differ"
    if is_located:
        return ""
    if one.journal and other.journal and not _is_one_journal(one.journal, other.journal):
        return "the journals differ"
    # Where one has no page, its issue may be an article's number.
    if _differ(one.issue, other.issue) and not ((one.page or other.page) and is_telling and one.year == other.year):
        return "the issues differ"
    if _differ(one.year, other.year) and not _may_be_ahead_of_print(one, other):
        return "the years differ"
    if one.is_of_meeting != other.is_of_meeting and one.record.type and other.record.type:
        return "" if one.journal and other.journal else "one is of a meeting"
    return ""


def _differ(one: object, other: object) -> bool:
    return bool(one and other and one != other)


def _may_be_ahead_of_print(one: Reference, other: Reference) -> bool:
    """A review that is updated keeps its number, and a meeting has the same talk again."""
    return not (
        one.is_of_meeting or other.is_of_meeting or (one.page and other.page and not (one.volume or other.volume))
    )


def _is_renumbered(one: Reference, other: Reference, is_certain: bool) -> bool:
    """One database counts an article's pages from 1, where another gives its number; or they are off by a few."""
    if one.page.startswith("s") != other.page.startswith("s"):
        return False
    is_counted = any(a.page == "1" and a.last_page > 1 and not b.last_page for a, b in [(one, other), (other, one)])
    (_, end), (start, _) = sorted((int(each.page.lstrip("s")), each.last_page) for each in (one, other))
    overlap = start <= end and one.title == other.title and len(one.words) >= LEAST_TITLE_WORDS
    return is_certain or ((is_counted or overlap) and bool(one.volume) and one.volume == other.volume)


def _is_translated_twice(one: Reference, other: Reference) -> bool:
    """Each database has its own English for a foreign title. No two papers fill the same three pages."""
    places = {(each.volume, each.page, each.last_page) for each in (one, other)}
    is_filled = len(places) == 1 and bool(one.volume) and one.page.isdigit() and one.last_page > int(one.page) + 1
    return (one.is_translated or other.is_translated) and is_filled and _share_authors(one, other)


def _share_abstracts(one: Reference, other: Reference) -> bool:
    least = min(len(one.abstract), len(other.abstract))
    return least > 0 and len(one.abstract & other.abstract) >= LEAST_SHARED * least


def _share_authors(one: Reference, other: Reference) -> bool:
    """Whether the first author of either is among the first of the other."""
    pairs = [(one.authors[:1], other.authors[:3]), (other.authors[:1], one.authors[:3])]
    names = ((a, b) for first, some in pairs for a in first for b in some)
    return any(a & b or any(_is_misspelled(x, y) for x in a for y in b) for a, b in names)


def _is_one_journal(one: list[str], other: list[str]) -> bool:
    """Whether one name abbreviates the other, which may go on with a subtitle or another name after a colon."""
    for short, full in (one, other), (other, one):
        words = iter(full)
        found = all(any(_abbreviates(part, word) for word in words) for part in short)
        if found and (len(short) > 1 or len(full) == 1 or len(full) > 3) and _abbreviates(short[0], full[0]):
            return True
        if "".join(short) == "".join(full) or short[0] == "".join(word[0] for word in full):
            return True
    return False


def _abbreviates(part: str, word: str) -> bool:
    letters = iter(word)
    return word.startswith(part) or (part[:2] == word[:2] and all(letter in letters for letter in part))


def _are_near(one: Reference, other: Reference, is_short: bool) -> bool:
    is_start = not is_short and (one.title.startswith(other.title) or other.title.startswith(one.title))
    return is_start or fuzz.ratio(one.title, other.title, score_cutoff=NEAR_TITLES) > 0


def _titles(one: Reference, other: Reference) -> Titles:
    if one.title == other.title:
        return Titles.SAME
    words = ([_ROMAN.get(word, word) for word in each.words if word not in _SMALL_WORDS] for each in (one, other))
    shorter, longer = sorted(words, key=lambda each: len("".join(each)))
    added: list[str] = []
    for gone, new, is_first, is_last in _changes(shorter, longer):
        left, right = "".join(gone), "".join(new)
        if left == right or (left and right and _is_misspelled(left, right)):
            continue
        if not ((is_last and right.startswith(left)) or (is_first and not left)):  # it may be cut off within a word
            return Titles.OTHER
        added += new
    if added and ("part" in added or any(map(str.isdigit, added[:1])) or any(map(_ABOUT.fullmatch, added))):
        return Titles.OTHER
    return Titles.LONGER if added else Titles.MISSPELLED


def _changes(one: list[str], other: list[str]) -> Iterator[tuple[list[str], list[str], bool, bool]]:
    """The words of either before each stretch that they share and after the last, and which end those are at."""
    start = other_start = 0
    for block in Indel.editops(one, other).as_matching_blocks():
        yield one[start : block.a], other[other_start : block.b], not start, not block.size
        start, other_start = block.a + block.size, block.b + block.size


def _is_misspelled(one: str, other: str) -> bool:
    """Whether two words differ only as tumor and tumour do, and not as two numbers or as male and female."""
    if (
        one[0] != other[0]
        or re.findall(r"\d+", one) != re.findall(r"\d+", other)
        or {one[:4], other[:4]} == {"hype", "hypo"}
    ):
        return False
    return Levenshtein.distance(one, other) <= min(max(len(one), len(other)) // 5, 2)
