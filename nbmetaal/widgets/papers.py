"""References as the page shows them: the card, and the Duplicates tab."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from nbmetaal.core.folding import counted
from nbmetaal.files.paper_fields import authors_in, field_of
from nbmetaal.pool import PaperPool
from nbmetaal.pool.search import loosely
from nbmetaal.pool.text import texts_of
from nbmetaal.references.comparison import IDENTICAL
from nbmetaal.references.reference import Record, doi_in, without_markup
from nbmetaal.report.wording import Json, shortened
from nbmetaal.session import Session

NAMED = 6  # authors; the rest show under the pointer


def card(pool: PaperPool, row: int) -> Json:
    """The title and the abstract are shown even where the model reads only one of them."""
    record, doi = pool.cited(row), doi_in(pool.cited(row).doi)
    others = [name for name in pool.columns["text"] if field_of(name) not in ("title", "abstract")]
    paper = {
        "title": shortened(without_markup(record.title)),
        "abstract": shortened(without_markup(record.abstract)),
        "cited": citation(record),
        "authors": shortened("; ".join(authors_in(record.authors)), 5000),
        "doi": doi and {"name": shortened(doi, 100), "link": f"https://doi.org/{quote(doi, errors='replace')}"},
    }
    line = pool.table.iloc[[row]] if others else None
    return {"paper": paper} | (
        {"fields": [[str(n), shortened(texts_of(line, [n])[0])] for n in others]} if others else {}
    )


def citation(record: Record, named: int = NAMED) -> str:
    """Who wrote it, when and where.

    >>> citation(Record(authors="One, A\\nTwo, B", year="2020/05/", journal="Gait", volume="4", start_page="20"), 1)
    'One, A et al. · 2020 · Gait 4, 20'
    """
    names = authors_in(record.authors)
    pages = "-".join(filter(None, [record.start_page, record.end_page]))
    volume = record.volume + f"({record.issue})" * bool(record.issue)
    source = ", ".join(filter(None, [f"{record.journal} {volume}".strip(), pages]))
    parts = "; ".join(names[:named]) + " et al." * (len(names) > named), record.year.split("/")[0], source
    return shortened(" · ".join(filter(None, parts)), 5000)


def as_line(pool: PaperPool, row: int) -> str:
    """A paper as the text of a list's line. It names every author, since a search may have found the last."""
    record = pool.cited(row)
    return "\n".join(filter(None, [record.title, citation(record, 100), record.abstract]))


def _is_sure(line: Json) -> bool:
    return line["why"] == IDENTICAL or line["why"].startswith("the same title, and the same")


@dataclass(frozen=True)
class Duplicates:
    session: Session
    place: Callable[[int], str]  # where the person finds a row in their own table

    def duplicates(self, joined: bool, query: str, count: int) -> Json:
        with self.session.lock:
            table, pool = self.session.duplicates(), self.session.pool
        assert isinstance(pool, PaperPool)
        groups: dict[int, list[Json]] = {}
        for line in table[table["joined"] == joined].to_dict("records"):
            groups.setdefault(line["group"], []).append(line)
        wanted = loosely(query).split()

        def fits(lines: list[Json]) -> bool:
            text = loosely(" ".join(f"{each['title']} {each['authors']}" for each in lines)) if wanted else ""
            return all(word in text for word in wanted)

        def shown(line: Json) -> Json:
            record, copy_of = pool.record(line["row"]), pool.catalogue.first
            return {
                "row": line["row"],
                "title": shortened(without_markup(record.title), 1000),
                "cited": " · ".join(filter(None, [citation(record, 3), shortened(doi_in(record.doi), 100)])),
                "abstract": shortened(without_markup(record.abstract), 5000),
                "place": self.place(line["row"]),
                "differs": any(copy_of[each["row"]] != copy_of[line["row"]] for each in groups[line["group"]]),
            }

        listed = sorted(filter(fits, groups.values()), key=lambda lines: all(map(_is_sure, lines)))
        repeats = counted(sum(map(len, groups.values())) - len(groups), "duplicate")
        summaries = {
            True: f"{repeats} of {counted(len(groups), 'paper')}. Each is read once. The least sure come first.",
            False: f"{counted(len(groups), 'pair')} of records that are alike. Both are read unless you join them.",
        }
        page = [{"why": lines[-1]["why"], "records": list(map(shown, lines[:20]))} for lines in listed[:count]]
        return {"summary": summaries[joined], "total": len(listed), "groups": page}
