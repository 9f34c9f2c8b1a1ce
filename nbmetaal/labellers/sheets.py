"""Task sheets: a round's open tasks in a file for someone else, and their answers read back."""

from __future__ import annotations

import hashlib
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from nbmetaal.core.rounds import Slot
from nbmetaal.core.tasks import SKIP, Answer, Kind, Task
from nbmetaal.files import limits
from nbmetaal.files.numerals import MISSING
from nbmetaal.files.writing import unguarded, write_table
from nbmetaal.folding import fold
from nbmetaal.journal.events import Event, Planned, Sampled, Voted
from nbmetaal.labellers.desk import Desk
from nbmetaal.pool.columns import find_columns, label_in
from nbmetaal.pool.prepare import load

Place = tuple[int, str, int]  # the clock and identity of the event that began a task's round, and its place there
COLUMNS = ["id", "kind", "question", "text", "answer"]
QUESTIONS = {
    "label": "Is this an example of: {}? Answer yes, no or skip.",
    "generate": "As your answer, write a new example of: {}.",
    "negate": "As your answer, write the text with a small change, so that it is no longer an example of: {}.",
}


@dataclass
class Receipt:
    """What became of a sheet's rows."""

    taken: int = 0
    repeated: int = 0  # the session already had them
    blank: int = 0
    left: dict[str, str] = field(default_factory=dict)  # by id, why an answer was not taken

    def __repr__(self) -> str:
        counts = f"{self.taken} taken, {self.repeated} already known, {self.blank} blank, {len(self.left)} not taken"
        return "\n".join([f"Answers: {counts}.", *(f"  {name}: {why}" for name, why in self.left.items())])


class _Reply(NamedTuple):
    place: Place
    id: str
    kind: Kind
    key: str | None
    answer: Answer


def write_tasks(session: Desk, path: Path) -> int:
    if path.exists() and path.stat().st_size and not _may_be_replaced(session, path):
        raise ValueError(
            f"{path} exists, and is not a sheet whose answers this session already has. "
            "Read it with read_answers first, or choose another name."
        )
    if not (tasks := session.tasks()):
        raise ValueError("There are no open tasks: the budget is spent or every row is answered.")
    target = session.settings.target.rstrip(".") or "the class that is sought"
    rows = [
        (_id(session, _place(session, task)), task.kind, QUESTIONS[task.kind].format(target), task.text or "", "")
        for task in tasks
    ]
    table = pd.DataFrame(rows, columns=COLUMNS, dtype=object)
    if session.settings.guidelines:
        table["guidelines"] = session.settings.guidelines
    write_table(table, path, {"session": session.path, "input": session.pool.path})
    return len(tasks)


def read_answers(session: Desk, sheet: Any, by: str | None, encoding: str | None) -> Receipt:
    tasks = session.tasks(plan=False)
    replies, blank = _replies(session, sheet, encoding)
    receipt, written = Receipt(blank=blank), _written(session)
    # A label answers whichever open task asks about its row.
    waiting = {_key(session, task) or _place(session, task): task for task in tasks}
    for reply in sorted(replies, key=lambda reply: (reply.key or reply.place) not in waiting):
        task = waiting.pop(reply.key or reply.place, None)
        try:
            if _is_known(session, reply, written) or (reply.answer is SKIP and not task):
                receipt.repeated += 1
                continue
            if task:
                session.tell(task, reply.answer, by=by)
            else:
                _take_late(session, reply, by)
                written[None].add(fold(str(reply.answer)))
            receipt.taken += 1
        except ValueError as error:
            if isinstance(error, OSError):  # the session file failed, not this answer
                raise
            receipt.left[reply.id] = str(error)
    if receipt.left:
        warnings.warn(f"Some of the sheet's answers were not taken. {receipt}", stacklevel=3)
    return receipt


def _key(session: Desk, task: Task) -> str | None:
    return session.pool.key(task.row) if task.kind == "label" and task.row is not None else None


def _slots(event: Event) -> list[Slot]:
    plan = event.fact.plan if isinstance(event.fact, Sampled) else event.fact
    return plan.slots if isinstance(plan, Planned) else []


def _place(session: Desk, task: Task) -> Place:
    event = session.journal.by_uid[task.origin or ""]
    return event.clock, event.uid, task.place


def _places(session: Desk) -> list[Place]:
    """Of every task that was ever planned: a sheet may come back after its round was undone."""
    return [(event.clock, event.uid, place) for event in session.journal.events for place in range(len(_slots(event)))]


def _id(session: Desk, place: Place) -> str:
    """The check digits fit this task alone, so a slip or another session's sheet cannot reach a wrong row."""
    clock, uid, slot = place
    digest = hashlib.sha256(f"{session.journal.by_uid[uid].time!r} {(clock, slot)}".encode())
    return f"t{clock}-{slot}-{digest.hexdigest()[:8]}"


def _replies(session: Desk, sheet: Any, encoding: str | None) -> tuple[list[_Reply], int]:
    """The sheet's answers in the order asked, and the number of blanks. One faulty row refuses them all."""
    table = pd.DataFrame(load(sheet, encoding, names=["id", "answer"]))
    ids, answers = (table[name] for name in find_columns(table, ["id", "answer"]))
    texts = next((cells for name, cells in table.items() if fold(str(name)) == "text"), [""] * len(table))
    places = {_id(session, place): place for place in _places(session)}
    replies: dict[Place, _Reply] = {}
    blank = 0
    for cells in zip(ids, texts, answers, strict=True):
        name, text, answer = ("" if pd.isna(cell) is True else unguarded(str(cell)).strip() for cell in cells)
        try:
            if (reply := _reply(session, places.get(name.lower()), text, answer)) is None:
                blank += 1
            elif replies.setdefault(reply.place, reply) != reply:
                raise ValueError("is there twice, with different answers. Keep one of them")
        except ValueError as error:
            raise ValueError(f"The sheet's row with the id {name!r} {error}. No answer was taken.") from None
    return sorted(replies.values(), key=lambda reply: reply.place), blank


def _reply(session: Desk, place: Place | None, text: str, answer: str) -> _Reply | None:
    if place is None:
        if answer:
            raise ValueError("is no task of this session. Restore the id, or open the session that wrote the sheet")
        return None
    slots = _slots(session.journal.by_uid[place[1]])
    slot = slots[place[2]]
    kind, asked = slot.kind, _text(session, slot)
    # A spreadsheet may garble a text's accents or signs; that is no reason to doubt the id.
    if _letters(text) and _letters(text) != _letters(asked):
        if answer and any(_letters(text) == _letters(_text(session, other)) for other in slots):
            raise ValueError("has another row's text. Were some columns sorted without the rest? Undo that")
        if kind != "label" and not answer:
            raise ValueError("has writing in the text column and none in the answer column. Move it there")
    if not answer:
        return None
    return _Reply(place, _id(session, place), kind, slot.key if kind == "label" else None, _answer(kind, answer, asked))


def _text(session: Desk, slot: Slot) -> str:
    row = session.pool.locate(slot.key) if slot.key else None
    return slot.text or ("" if row is None else session.pool.text(row))


def _letters(text: str) -> str:
    return re.sub(r"\W", "", fold(text))


def _answer(kind: Kind, cell: str, text: str) -> Answer:
    if fold(cell).rstrip(".") in ("skip", "skipped") or (kind != "label" and re.fullmatch(MISSING, fold(cell))):
        return SKIP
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


def _written(session: Desk) -> dict[Place | None, set[str]]:
    """Texts as they were paid for, also if changed since: by their task, or under None if added unasked."""
    written: dict[Place | None, set[str]] = {None: set()}
    for vote in (event.fact for event in session.journal.history.live):
        if isinstance(vote, Voted) and vote.item.kind != "label":
            asked = session.journal.by_uid.get(vote.round or "")
            place = (asked.clock, asked.uid, vote.place or 0) if asked else None
            written.setdefault(place, set()).add(fold(vote.item.text or ""))
    return written


def _is_known(session: Desk, reply: _Reply, written: dict[Place | None, set[str]]) -> bool:
    """Whether the session has this answer. If it has another, that stands: it may be a later correction."""
    if reply.answer is SKIP:
        return False
    if reply.key is None:
        if fold(str(reply.answer)) in written[None] | written.get(reply.place, set()):
            return True
        if reply.place in written:
            raise ValueError(f"This task was answered with another text. To keep both, add({reply.answer!r}, ...).")
        return False
    standing, row = session.journal.history.examples.get(reply.key), session.pool.locate(reply.key)
    if standing and standing.label == reply.answer:
        return True
    if row is None:
        raise ValueError("Its row is no longer in the table.")
    if reply.key in session.journal.history.paid:
        raise ValueError(f"Row {row} was answered otherwise. To take the sheet's word, amend({row}, {reply.answer}).")
    return False


def _take_late(session: Desk, reply: _Reply, by: str | None) -> None:
    """The round has ended without this answer, which is as good as ever."""
    if reply.key is None:
        session.add(str(reply.answer), reply.kind == "generate", by=by)
    elif (row := session.pool.locate(reply.key)) is not None:
        session.amend(row, bool(reply.answer), by=by)


def _may_be_replaced(session: Desk, path: Path) -> bool:
    try:
        table, written = load(path), _written(session)
        if list(table.columns) not in (COLUMNS, [*COLUMNS, "guidelines"]):  # answers may stand in a column of their own
            return False
        replies, _ = _replies(session, table, None)
        return all(reply.answer is SKIP or _is_known(session, reply, written) for reply in replies)
    except ValueError:
        return False
