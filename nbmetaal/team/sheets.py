"""A task sheet as a table: its tasks in words, and the answers in its cells."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from nbmetaal.core.assignments import Assignment, Seat, Slot
from nbmetaal.core.classes import NONE, SEPARATOR, Classes
from nbmetaal.core.folding import fold
from nbmetaal.core.tasks import SKIP, Answer, Kind, Task
from nbmetaal.core.team import as_names
from nbmetaal.files import limits
from nbmetaal.files.numerals import MISSING
from nbmetaal.files.writing import unguarded
from nbmetaal.journal import Journal
from nbmetaal.journal.events import Event
from nbmetaal.pool import Pool
from nbmetaal.pool.cells import answer_in, label_in
from nbmetaal.pool.prepare import load
from nbmetaal.pool.tables import find_columns

COLUMNS = ["id", "kind", "question", "text", "answer"]
REMARKS = ["note", "reason"]  # a sheet has these where the session has reasons for exclusion, and anyone may add them
QUESTIONS = {
    "label": "Is this an example of: {}? Answer yes, no or skip.",
    "generate": "As your answer, write a new example of: {}.",
    "negate": "As your answer, write the text with a small change, so that it is no longer an example of: {}.",
}


class Reply(NamedTuple):
    """A row of a sheet that has an answer. Replies sort into the order in which they were planned."""

    clock: int
    origin: str
    place: int
    id: str
    answer: Answer
    wording: str | None  # of the classes that the answer names
    note: str = ""
    reason: str = ""


def files_of(path: Path, names: Collection[str] | None) -> dict[Seat, Path]:
    """A sheet without a name is known by its file's."""
    if names is None:
        return {Seat(path.name, "sheet", anonymous=True): path}
    stems = {name: _stem(name) for name in as_names("names", names)}
    if not stems or len({stem.casefold() for stem in stems.values()}) < len(stems):
        raise ValueError(f"names= takes one name or more, which differ in their letters or digits; got {names!r}.")
    return {Seat(name, "sheet"): path.with_stem(f"{path.stem}-{stem}") for name, stem in stems.items()}


def is_file_of(seat: Seat, file: Path) -> bool:
    return file.name == seat.name if seat.anonymous else file.stem.endswith(f"-{_stem(seat.name or '')}")


def _stem(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")


@dataclass(frozen=True)
class Sheets:
    """The sheets of one session."""

    journal: Journal
    pool: Pool

    def table(self, seat: Seat, tasks: list[Task]) -> pd.DataFrame:
        history, events = self.journal.history, self.journal.by_uid
        rows = [
            (
                _id(events[task.origin or ""], task.place),
                task.kind,
                _question(task, history.classes),
                task.text or "",
                "",
            )
            for task in tasks
        ]
        besides = {"by": None if seat.anonymous else seat.name, "guidelines": history.settings.get("guidelines")}
        reasons = history.settings.get("reasons") or ()
        table = pd.DataFrame(rows, columns=COLUMNS, dtype=object).assign(**dict.fromkeys(REMARKS * bool(reasons), ""))
        table["question"] += f" With a no, give one of these reasons: {'; '.join(reasons)}." * bool(reasons)
        if self.pool.ids:  # `id` is then the user's own, and ours is called `task`
            table = table.rename(columns={"id": "task"})
            table.insert(0, "id", pd.array([task.id for task in tasks], dtype=object))
        return table.assign(**{k: v for k, v in besides.items() if v})

    def assignment(self, origin: str, place: int) -> Assignment:
        """A sheet may come back after its round was undone. Its answers are as good as ever."""
        if found := self.journal.history.ledger.find(origin, place):
            return found
        event = self.journal.by_uid[origin]
        (kind, key, _, text), seat = event.plan.slots[place], Seat(event.plan.seat, event.plan.role)
        return Assignment(
            kind, key, self.pool.locate(key) if key else None, text, seat, origin, place, event.wording, "returned"
        )

    def replies(self, sheet: Any, encoding: str | None) -> tuple[list[Reply], int]:
        """The sheet's answers in the order asked, and the number of blanks. One faulty row refuses them all."""
        table = pd.DataFrame(load(sheet, encoding, names=["id", "answer"]))
        named = {fold(str(name)): cells for name, cells in reversed(list(table.items()))}
        ours = "task" if "task" in named and "id" in self.journal.history.settings else "id"
        own = self.pool.ids
        if own and ours == "id" and "id" in named and all(own.find(each) is not None for each in named["id"]):
            raise ValueError("This sheet lacks its column `task`, which names each question. Put that column back.")
        ids, answers = (table[name] for name in find_columns(table, [ours, "answer"]))
        texts, *remarks = (named.get(name, [""] * len(table)) for name in ("text", *REMARKS))
        plans = [event for event in self.journal.events if event.is_plan]
        places = {_id(event, place): (event, place) for event in plans for place in range(len(event.plan.slots))}
        replies: dict[str, Reply] = {}
        blank = 0
        for cells in zip(ids, texts, answers, *remarks, strict=True):
            name, text, answer, note, reason = (
                "" if pd.isna(cell) is True else unguarded(str(cell)).strip() for cell in cells
            )
            try:
                if answer and name.lower() not in places:
                    raise ValueError(
                        "is no task of this session. Restore the id, or open the session that wrote the sheet"
                    )
                if name.lower() not in places or not (reply := self._reply(*places[name.lower()], text, answer)):
                    blank += 1
                elif replies.setdefault(reply.id, reply._replace(note=note, reason=reason)).answer != reply.answer:
                    raise ValueError("is there twice, with different answers. Keep one of them")
            except ValueError as error:
                raise ValueError(f"The sheet's row with the id {name!r} {error}. No answer was taken.") from None
        return sorted(replies.values(), key=lambda reply: reply[:3]), blank

    def _reply(self, event: Event, place: int, text: str, cell: str) -> Reply | None:
        slots, history = event.plan.slots, self.journal.history
        kind, asked = slots[place].kind, self._text(slots[place])
        # A spreadsheet may garble a text's accents or signs; that is no reason to doubt the id.
        if _letters(text) and _letters(text) != _letters(asked):
            if cell and any(_letters(text) == _letters(self._text(other)) for other in slots):
                raise ValueError("has another row's text. Were some columns sorted without the rest? Undo that")
            if kind != "label" and not cell:
                raise ValueError("has writing in the text column and none in the answer column. Move it there")
        if not cell:
            return None
        where, wordings = (event.clock, event.uid, place, _id(event, place)), history.wordings
        written_in = self.assignment(event.uid, place).wording
        with suppress(ValueError):
            return Reply(*where, _answer(kind, cell, asked, wordings.classes_of(written_in)), written_in)
        # Someone may have been told of a class that is newer than the sheet.
        return Reply(*where, _answer(kind, cell, asked, wordings.classes), wordings.today)

    def _text(self, slot: Slot) -> str:
        row = self.pool.locate(slot.key) if slot.key else None
        return slot.text or ("" if row is None else self.pool.text(row))


def _id(event: Event, place: int) -> str:
    """The check digits fit this task alone, so a slip or another session's sheet cannot reach a wrong row."""
    digest = hashlib.sha256(f"{event.time!r} {(event.clock, place)}".encode())
    return f"t{event.clock}-{place}-{digest.hexdigest()[:8]}"


def _letters(text: str) -> str:
    return re.sub(r"\W", "", fold(text))


def _question(task: Task, classes: Classes) -> str:
    if classes.named and task.kind == "label":
        listed = "; ".join(f"{name} ({text.rstrip('.')})" for name, text in classes.descriptions.items())
        which = "one name" if classes.exclusive else f"each name that fits, with {SEPARATOR} between them"
        return f"Which is this: {listed}? Answer with {which}, or {NONE}, or skip."
    description = classes.descriptions[task.target or classes.names[0]]
    return QUESTIONS[task.kind].format(description.rstrip(".") or "the class that is sought")


def _answer(kind: Kind, cell: str, text: str, classes: Classes) -> Answer:
    """The answer in a cell. A refusal's message goes on from "The sheet's row with the id ..."."""
    if fold(cell).rstrip(".") in ("skip", "skipped") or (kind != "label" and re.fullmatch(MISSING, fold(cell))):
        return SKIP
    if kind == "label" and classes.named:
        return _named(cell, classes)
    try:
        label = label_in(cell.rstrip("."))
    except KeyError:
        label = None
    if kind == "label" and label is None:
        raise ValueError(f"has the answer {cell!r}. A label is yes/no, 1/0, true/false, skip or blank")
    if kind != "label" and (label is not None or fold(cell) == fold(text)):
        raise ValueError(f"has the answer {cell!r}, but asks for a new text. Write one, or skip, or leave it blank")
    limits.check_texts([len(cell)])
    return cell if label is None else label


def _named(cell: str, classes: Classes) -> Answer:
    try:
        answer = answer_in(classes, cell)
    except ValueError as error:
        raise ValueError(f"has the answer {cell!r}. {str(error).rstrip('.')}") from None
    return SKIP if answer is None else answer
