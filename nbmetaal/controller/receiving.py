"""Taking the answers of a sheet that has come back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from nbmetaal.controller import noting
from nbmetaal.controller.loop import Loop
from nbmetaal.core.assignments import Assignment
from nbmetaal.core.folding import cell_text, fold
from nbmetaal.core.tasks import SKIP
from nbmetaal.core.warning import warn
from nbmetaal.journal.events import Handed, Voted, as_author
from nbmetaal.journal.guard import Guard
from nbmetaal.pool.prepare import load
from nbmetaal.team.sheets import COLUMNS, REMARKS, Reply, Sheets

Given = dict[tuple[str | None, int | None], list[tuple[str | None, Voted]]]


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


def read_answers(guard: Guard, loop: Callable[[], Loop], sheet: Any, by: str | None, encoding: str | None) -> Receipt:
    """Each answer is a change of its own, so that one which is refused holds up no other."""
    with guard:
        replies, blank = Sheets(guard.journal, loop().pool).replies(sheet, encoding)
        receipt, given = Receipt(blank=blank), _given(loop())
        for reply in replies:
            try:
                taken = guard.change(partial(_take, loop(), reply, by, given))
                receipt.taken, receipt.repeated = receipt.taken + taken, receipt.repeated + (not taken)
            except ValueError as error:
                if isinstance(error, OSError) or guard.closed:  # the session failed, not this answer
                    raise
                receipt.left[reply.id] = str(error)
    if receipt.left:
        warn(f"Some of the sheet's answers were not taken. {receipt}")
    return receipt


def _given(loop: Loop) -> Given:
    """The votes as they were paid for, also if changed since, by round and place and with their authors."""
    given: Given = defaultdict(list)
    for event in loop.journal.history.live:
        if isinstance(event.fact, Voted):
            given[event.fact.round, event.fact.place].append((event.by, event.fact))
    return given


def _take(loop: Loop, reply: Reply, by: str | None, given: Given) -> bool:
    """Returns whether the answer was new."""
    owed = Sheets(loop.journal, loop.pool).assignment(reply.origin, reply.place)
    by = as_author(by) or _author(loop, owed)
    is_new = False
    try:
        is_new = owed.state == "open" if reply.answer is SKIP else not _is_known(loop, owed, reply, by, given)
    finally:
        if not is_new and owed.state == "open":  # the sheet has answered, so nobody need wait for it
            loop.journal.append(Handed([(owed.origin, owed.place)]))
    if is_new:
        labeller = loop.agenda.labeller.named(by)
        loop.answer(owed, reply.answer, labeller, loop.cost(owed, reply.answer, labeller), wording=reply.wording)
    if _has_new_remark(loop, owed, reply, by):
        note, reason = reply.note, reply.reason
        if noting.has_included(loop.journal.history, owed.key or "", by or loop.journal.by):
            note, reason = f"{note}\n{reason}", ""  # it excludes nothing, so it is kept as a remark
        noting.note(loop, owed.row, note or None, reason or None, by, with_answer=is_new)
    return is_new


def _has_new_remark(loop: Loop, owed: Assignment, reply: Reply, by: str | None) -> bool:
    """Whether to take a sheet's note or reason. An author's earlier note stands, since it may be a correction."""
    authors = loop.journal.history.notes.on.get(owed.key or "", {})
    return bool(reply.note or reply.reason) and owed.row is not None and (by or loop.journal.by) not in authors


def _author(loop: Loop, owed: Assignment) -> str | None:
    """Whose answer an unnamed reply is. In a team, a sheet without a name speaks for the member who reads it in."""
    return loop.agenda.seat.name if owed.seat.anonymous else owed.seat.name


def _is_known(loop: Loop, owed: Assignment, reply: Reply, by: str | None, given: Given) -> bool:
    """Whether the session has this answer. If it has another, that stands: it may be a later correction."""
    history, earlier = loop.journal.history, given.get((owed.origin, owed.place), [])
    if owed.kind != "label":
        texts = (vote.item.text or "" for _, vote in (*earlier, *given.get((None, None), ())) if not vote.item.key)
        if fold(str(reply.answer)) in map(fold, texts):
            return True
        if earlier:
            raise ValueError(f"This task was answered with another text. To keep both, add({reply.answer!r}, ...).")
        return False
    key, written = owed.key or "", history.wordings.classes_of(reply.wording).verdicts(reply.answer)
    if any(vote.says == written and by in (None, author) for author, vote in earlier):
        return True
    says, standing = history.wordings.translated(written, reply.wording), history.examples.get(key)
    own = [vote.says for vote in history.labels.votes(key) if vote.by == by]
    is_decided = key in history.labels.paid and history.labels.is_settled(key) and not (standing and by and not own)
    asked = history.ledger.rounds.get(owed.origin)  # none if it was undone while the sheet was out
    if standing and asked and owed.state != "closed" and standing.votes[-1].id < asked.event:
        is_decided = False  # it was asked in spite of that label, as a second reading is
    if standing and is_decided and (standing.says == says or says in own):
        return True
    if owed.row is None:
        raise ValueError("Its row is no longer in the table.")
    if is_decided:
        raise ValueError(
            f"Row {owed.row} was answered otherwise. To take the sheet's word, amend({owed.row}, {reply.answer!r})."
        )
    return False


def require_replaceable(loop: Loop, path: Path) -> None:
    if path.exists() and path.stat().st_size and not _has_nothing_new(loop, path):
        raise ValueError(
            f"{path} exists, and is not a sheet whose answers this session already has. "
            "Read it with read_answers first, or choose another name."
        )


def _has_nothing_new(loop: Loop, path: Path) -> bool:
    sheets, given = Sheets(loop.journal, loop.pool), _given(loop)
    try:
        table = load(path)
        # Answers may stand in a column of their own.
        if set(table.columns) - {"by", "guidelines", "task", *REMARKS} != set(COLUMNS):
            return False
        replies, _ = sheets.replies(table, None)
        written = table.reindex(columns=REMARKS).map(lambda cell: bool(cell_text(cell).strip())).any(axis=1)
        owed_by_remarks = (sheets.assignment(each.origin, each.place) for each in replies if each.note or each.reason)
        if sum(owed.key in loop.journal.history.notes.on for owed in owed_by_remarks) < written.sum():
            return False
        for reply in (reply for reply in replies if reply.answer is not SKIP):
            owed = sheets.assignment(reply.origin, reply.place)
            # It may have been read under another name than its own.
            by = _author(loop, owed) if owed.state != "closed" else None
            if not _is_known(loop, owed, reply, by, given):
                return False
    except ValueError:
        return False
    return True
