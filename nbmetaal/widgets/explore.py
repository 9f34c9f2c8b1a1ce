"""What the Explore tab shows: the table's groups, and pages of rows."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from nbmetaal.core.arrays import Ints
from nbmetaal.core.folding import counted
from nbmetaal.exploring.groups import groups_of
from nbmetaal.exploring.likeness import similar
from nbmetaal.learners.joint import answers_of
from nbmetaal.pool import TextPool
from nbmetaal.pool.search import index_of, search
from nbmetaal.report.wording import Json, label_name, shortened
from nbmetaal.widgets import views, voices
from nbmetaal.widgets.lines import Lines

MOST_GROUPS = 60  # unless the person asks for more
NEAREST = 1000  # rows of a page of like ones; nobody reads further


class Page(NamedTuple):
    rows: Ints
    title: str
    query: str = ""  # to mark in its rows


@dataclass(frozen=True)
class Explorer(Lines):
    """A page's `source` is a `group`, a `query`, a row that others are `like`, or the model's `flagged` or `missed`."""

    _open: dict[str, Page] = field(default_factory=dict)  # the last page, whose order holds while it is worked on

    def groups(self, count: int | None) -> Json:
        session, pool = self.session, self.session.pool
        count = count or min(MOST_GROUPS, math.ceil(math.sqrt(pool.askable.sum() / 3))) or 1
        groups, classes = groups_of(pool, session.settings.learner, count), session.history.classes
        own = (each.example for each in voices.visible(session).values())
        labels = {each.row: label_name(classes.answer(each.says)) for each in own if each.row is not None}
        answered = np.zeros(len(pool), dtype=bool)
        answered[list(labels)] = True

        def card(rows: Ints, size: int, words: list[str], examples: list[int]) -> Json:
            done = rows[answered[rows]]
            return {
                "size": size,
                "words": [shortened(word, 40) for word in words],
                "examples": [self._glimpse(row) for row in examples],
                "answered": int(pool.copies[done].sum()),
                "mostly": next(iter(Counter(map(labels.get, done.tolist())).most_common(1)), [None])[0],
            }

        return {"count": count, "groups": [card(*group, group.examples) for group in groups]}

    def _glimpse(self, row: int) -> Json:
        item = self.items.listed(row, self.session.pool.text(row))
        return {"text": shortened(" ".join(item["text"].split()), 200)} if "text" in item else item

    def prepare_search(self) -> None:
        index_of(self.session.pool)

    def page(self, source: Json, start: int, count: int, hide_answered: bool) -> Json:
        """The next lines from `start` on, and where the ones after them start."""
        if not start or (page := self._open.get(repr(source))) is None:
            page = self._page(source)
            self._open.clear()
            self._open[repr(source)] = page
        pool, seen = self.session.pool, voices.visible(self.session)
        places = range(start, len(page.rows))
        shown = list(
            islice((at for at in places if not (hide_answered and pool.key(page.rows[at]) in seen)), count + 1)
        )
        lines = self._lines(page.rows[shown[:count]].tolist(), seen, page.query)
        after = shown[count] if len(shown) > count else None
        return {"title": page.title, "rows": len(page.rows), "lines": lines, "next": after}

    def labels(self, rows: list[int]) -> list[Json]:
        """How these rows stand now."""
        lines = self._lines(rows, voices.visible(self.session), "")
        return [{key: line[key] for key in ("name", "label", "votes", "facts")} for line in lines]

    def _lines(self, rows: list[int], seen: dict[str, voices.Seen], query: str) -> list[Json]:
        return [self.line("", seen.get(self.session.pool.key(row)) or self.unanswered(row), query) for row in rows]

    def suggestions(self, rows: list[int]) -> list[str]:
        """What the model takes each row for. During a check that would give away answers."""
        session = self.session
        if views.open_check(session) or not (models := session.models()):
            return [""] * len(rows)
        return list(map(label_name, answers_of(models.classes, models.predictions(session.pool)[rows]).tolist()))

    def _page(self, source: Json) -> Page:
        pool, learner = self.session.pool, self.session.settings.learner
        if "group" in source:
            group = groups_of(pool, learner, source["of"])[source["group"]]
            name = shortened(", ".join(group.words), 200) or f"Group {source['group'] + 1}"
            return Page(group.rows, f"{name}: {counted(group.size, 'row')}.")
        if "like" in source:
            name = self.items.name(source["like"], pool.text(source["like"]))
            return Page(similar(pool, learner, source["like"], NEAREST), f"Rows like {name}")
        if "query" in source:
            return self._found(source["query"])
        return self._by_model(source.get("flagged") or source.get("missed"), "flagged" in source)

    @property
    def _compares_texts(self) -> bool:
        pool, learner = self.session.pool, self.session.settings.learner
        return isinstance(pool, TextPool) or (pool.pictures is not None and learner.space(pool).space.reads_texts)

    def _found(self, query: str) -> Page:
        pool = self.session.pool
        if len(rows := search(pool, query)) or not self._compares_texts:
            return Page(rows, f"{counted(len(rows), 'row')} found." if len(rows) else "No row holds that.", query)
        alike = similar(pool, self.session.settings.learner, query, NEAREST)
        return Page(alike, "No row holds that. These are the most like it.", query)

    def _by_model(self, name: str | None, flagged: bool) -> Page:
        """The rows that it flags for a class or for any, or those that come nearest to that."""
        session, pool, nothing = self.session, self.session.pool, np.empty(0, dtype=int)
        if views.open_check(session):
            return Page(nothing, "The model makes no suggestions during a quality check.")
        models = session.models()
        if name and not models.each[name] and self._compares_texts:
            description = models.classes.descriptions[name]
            return Page(similar(pool, session.settings.learner, description, NEAREST), f"Rows like “{description}”")
        if not models:
            return Page(nothing, "The model needs a few answers of each kind before it can suggest any.")
        columns = [models.classes.names.index(name)] if name else slice(None)
        flags = models.predictions(pool)[:, columns].any(axis=1)
        rows = np.flatnonzero(pool.askable & (flags == flagged))
        rows = rows[np.argsort(-models.probabilities(pool)[rows][:, columns].max(axis=1, initial=0), kind="stable")]
        sought = f"“{name}”" if name else "a class" if models.classes.named else "a yes"
        if flagged:
            return Page(rows, f"The model takes {counted(len(rows), 'row')} for {sought}, the surest first.")
        return Page(rows[:NEAREST], f"Rows that the model nearly takes for {sought}")
