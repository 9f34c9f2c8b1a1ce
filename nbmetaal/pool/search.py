"""Finding rows by the words in them."""

from __future__ import annotations

import re
import unicodedata

import numpy as np

from nbmetaal.core.arrays import Ints
from nbmetaal.core.folding import fold
from nbmetaal.pool.base import Pool

# Marks that people leave out when they type: accents, and the vowel points of Hebrew and Arabic.
ACCENTS = re.compile("[\u0300-\u036f\u05b0-\u05bc\u064b-\u0652]")
STROKED = str.maketrans("øłđħı", "oldhi")  # letters whose mark Unicode does not take apart
# What is a word by itself: a sign, and a character of a script that sets no space after each word.
# The vowel signs of Indic scripts are no "word characters" to the re module.
ALONE = re.compile(
    "[^\\w\\s\u0900-\u0963\u0966-\u0dff]|[_\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
)
FEW = 50_000  # rows that are quicker to look through one by one than the whole pool is
TERM = re.compile(r'["“„]([^"“”]*)["“”]?|([^\s"“”„]+)')
PUNCTUATION = ".,;:!?()"  # around a word of a query, it is the sentence's and not the word's


def loosely(text: str) -> str:
    """The text as a search compares it: without its case, spacing and accents.

    >>> loosely("Café  Łódź")
    'cafe lodz'
    """
    if text.isascii():
        return fold(text)
    return fold(ACCENTS.sub("", unicodedata.normalize("NFD", text))).translate(STROKED)


def spaced(text: str) -> str:
    """The text with a space around each word and each sign, so that a whole word can be looked for as plain text.

    >>> spaced("C#, don’t")
    " c # , don ' t "
    """
    words = ALONE.sub(_apart, loosely(text).replace("\u2019", "'")).split()
    return f" {' '.join(words)} "


def _apart(sign: re.Match[str]) -> str:
    return f" {sign[0]} "


def terms_of(query: str) -> list[str]:
    """What a row must hold, as `spaced` text: each quoted phrase, and each other word. A star leaves its end open.

    >>> terms_of('"top up" fail* pin?')
    [' top up ', ' fail', ' pin ']
    """
    terms = []
    for phrase, word in TERM.findall(query):
        is_open = len(word) > 1 and word.endswith("*")
        term = spaced(phrase or word.rstrip("*").strip(PUNCTUATION) or word)
        terms.append(term.rstrip() if is_open else term)
    return [term for term in terms if term.strip()]


def search(pool: Pool, query: str, limit: int | None = None) -> Ints:
    """Rows that hold every term of the query in any case, with or without accents; the exact phrase comes first.

    The query is never a pattern. In scripts without spaces, any run of characters counts as a word.
    """
    require_limit(limit)
    terms = terms_of(query)
    if not terms:
        return np.empty(0, dtype=int)
    # The longest is likely the rarest, so it is the one to scan the whole pool for.
    longest, *others = sorted(terms, key=len, reverse=True)
    rows = _holding(pool, longest, None)
    for term in others:
        rows = _holding(pool, term, rows)
    if not others:
        return rows[:limit]
    exact = _holding(pool, "".join(term.rstrip() for term in terms), rows)
    return np.concatenate([exact, np.setdiff1d(rows, exact, assume_unique=True)])[:limit]


def require_limit(limit: object) -> None:
    if not (limit is None or (isinstance(limit, int | np.integer) and limit >= 0)):
        raise ValueError(f"limit= takes a whole number, zero or more; got {limit!r}.")


def _holding(pool: Pool, term: str, among: Ints | None) -> Ints:
    (joined, starts), wanted = index_of(pool), _encoded(term)
    if among is not None and len(among) < FEW:
        spans = zip(starts[among].tolist(), starts[among + 1].tolist(), strict=True)
        return among[np.array([joined.find(wanted, *span) >= 0 for span in spans], dtype=bool)]
    between = np.fromiter(map(len, joined.split(wanted)), dtype=int)
    holds = np.zeros(len(pool), dtype=bool)
    holds[np.searchsorted(starts, np.cumsum(between[:-1] + len(wanted)) - 1, side="right") - 1] = True
    return np.flatnonzero(holds) if among is None else among[holds[among]]


def index_of(pool: Pool) -> tuple[bytes, Ints]:
    """All rows `spaced` in one string, a line each, and where each line starts."""
    held = pool.cached("search", lambda _: list[tuple[bytes, Ints]]())
    if not held:  # not under the pool's lock, for which the next question would wait
        texts = (spaced(pool.searched(row)) if askable else "" for row, askable in enumerate(pool.askable.tolist()))
        lines = list(map(_encoded, texts))
        held[:] = [(b"\n".join(lines), np.cumsum([0] + [len(line) + 1 for line in lines]))]
    return held[0]


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
