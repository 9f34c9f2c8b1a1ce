"""Handing assignments to sheets, taking their answers, and taking back what somebody will never answer."""

from __future__ import annotations

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from nbmetaal.controller import checks, noting
from nbmetaal.controller.loop import LABELS, Loop
from nbmetaal.core.assignments import Assignment, Seat
from nbmetaal.core.classes import listed
from nbmetaal.core.folding import cell_text, fold
from nbmetaal.core.rounds import DUTY
from nbmetaal.core.stored import require_count
from nbmetaal.core.tasks import SKIP, Plan, Request, Task
from nbmetaal.files.writing import table_bytes, write_table
from nbmetaal.journal.events import Fact, Handed, Voted, as_author
from nbmetaal.journal.guard import Guard
from nbmetaal.pool.prepare import load
from nbmetaal.team.sharing import REASON, SHARED
from nbmetaal.team.sheets import COLUMNS, REMARKS, Reply, Sheets, files_of, is_file_of

LEAVING = "To go on without a member, open the session with a team= that leaves them out or names another."
SHEET = 50  # tasks for each name, unless a size is given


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


def write_tasks(loop: Loop, path: Path, size: int | None, names: Collection[str] | None) -> int:
    """A sheet that is written again keeps what it still owes, and is filled up."""
    files, sheets = files_of(path, names), Sheets(loop.journal, loop.pool)
    members = {fold(member): member for member in loop.journal.history.team.members}
    if mistyped := [seat.name for seat in files if members.get(fold(seat.name or ""), seat.name) != seat.name]:
        raise ValueError(f"names= has {mistyped[0]!r}, where the team has {listed(members.values())}. Spell it alike.")
    if size is not None:
        require_count("size", size)
    table_bytes(sheets.table(Seat(), []), path.suffix)  # which refuses an unknown format before anything is handed out
    for file in files.values():
        _require_replaceable(loop, file)
    checks.carry_on(loop)
    if size is None and names is None:
        size = len(_tasks_of(loop, *files)) or len(list(loop.ask()))
    had = {seat: _tasks_of(loop, seat) for seat in files}
    _hand_out(loop, had, SHEET if size is None else size)
    tasks = {seat: _tasks_of(loop, seat) for seat in files}
    if not any(tasks.values()):
        raise ValueError(
            "There are no open tasks: the budget is spent, or every row is answered or is another's to answer."
        )
    written = []
    try:
        for seat in filter(tasks.get, files):
            write_table(
                sheets.table(seat, tasks[seat]), files[seat], {"session": loop.journal.path, "input": loop.pool.path}
            )
            written.append(seat)
    finally:
        if unsent := [task for seat in files if seat not in written for task in tasks[seat] if task not in had[seat]]:
            loop.journal.append(_handed(unsent))
    return sum(map(len, tasks.values()))


def open_tasks(loop: Loop) -> list[Task]:
    """Whoever owes them."""
    return [task for seat in loop.journal.history.ledger.seats() for task in _tasks_of(loop, seat)]


def hand_back(loop: Loop, name: Any) -> int:
    """A sheet is also known by its file."""
    history = loop.journal.history
    file, seats = Path(str(name)), history.ledger.seats()
    meant = [seat for seat in seats if seat.name == name] or [
        seat for seat in seats if seat.role == "sheet" and is_file_of(seat, file)
    ]
    if not (owed := [each for each in history.ledger.open_assignments() if each.seat in meant]):
        names = dict.fromkeys(seat.name for seat in seats if seat.name)
        raise ValueError(
            f"{name!r} has no open task. "
            + (LEAVING if name in history.team.members else f"Those who have are {listed(names)}." if names else "")
        )
    loop.journal.append(_handed(owed))
    return len(owed)


def _tasks_of(loop: Loop, seat: Seat) -> list[Task]:
    return replace(loop.agenda, seat=seat).all_tasks()


def _handed(tasks: Collection[Task | Assignment], seat: Seat | None = None) -> Handed:
    places = [(each.origin or "", each.place) for each in tasks]
    return Handed(places, seat.name, seat.anonymous) if seat else Handed(places)


def _hand_out(loop: Loop, had: dict[Seat, list[Task]], size: int) -> None:
    """A member's sheet gets what that member would be asked. Other sheets share out this seat's next tasks."""
    history, affordable = loop.journal.history, next(iter(loop.states().values())).affordable("label")
    rooms = {seat: int(min(size - len(tasks), affordable / len(had))) for seat, tasks in had.items()}
    for seat, tasks in had.items():
        if tasks[size:]:
            loop.journal.append(_handed(tasks[size:]))
        if any(
            history.ledger.rounds[task.origin].slots[task.place].wording != history.wordings.today for task in tasks
        ):
            loop.journal.append(_handed(tasks[:size], seat))
    for seat in [seat for seat in had if seat.name in history.team.members]:
        member = replace(loop, agenda=replace(loop.agenda, seat=Seat(seat.name)))
        if tasks := _planned(member, rooms.pop(seat)):
            loop.journal.append(_handed(tasks, seat))
    readers = _dealt(rooms, history.team.overlap)
    first, second = defaultdict(list), defaultdict(list)
    for task, (one, other) in zip(_planned(loop, len(readers)), readers, strict=False):
        first[one].append(task)
        if other and task.kind == "label":
            second[other].append(Request("label", task.row))
    facts: list[Fact] = [_handed(tasks, seat) for seat, tasks in first.items()]
    for seat, requests in second.items():
        plan = Plan(SHARED, tuple(requests), REASON, again=True)
        facts.append(loop.planned(DUTY, plan, loop.classes.names[0], seat, {}))
    loop.journal.append(*facts)


def _dealt(rooms: dict[Seat, int], overlap: float) -> list[tuple[Seat, Seat | None]]:
    """The sheet that gets each task, and a second sheet for enough tasks that each shares `overlap` of its own."""
    left, readers, owed = +Counter(rooms), [], 0.5
    while left:
        (one, _), *others = left.most_common(2)
        owed += overlap / (2 - overlap)
        other = others[0][0] if others and owed >= 1 else None
        owed -= other is not None
        left -= Counter([one, other] if other else [one])
        readers.append((one, other))
    return readers


def _planned(loop: Loop, count: int) -> list[Task]:
    """The seat's next tasks. Only the first round may ask for writing: the next are planned without its answers."""
    if count <= 0:
        return []
    loop.end_rounds(loop.states())
    tasks = loop.agenda.all_tasks()
    while len(tasks) < count:
        states = loop.states(LABELS if tasks else None, loop.agenda.free_rows())
        for state in states.values():
            state.wanted = math.ceil((count - len(tasks)) / len(states))
        if not loop.begin_round(states):
            break
        tasks += loop.agenda.tasks(loop.journal.history.rounds[-1])
    return tasks[:count]


# Reading a sheet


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
        warnings.warn(f"Some of the sheet's answers were not taken. {receipt}", stacklevel=3)
    return receipt


Given = dict[tuple[str | None, int | None], list[tuple[str | None, Voted]]]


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
            loop.journal.append(_handed([owed]))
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
    if standing and is_decided and (standing.says == says or says in own):
        return True
    if owed.row is None:
        raise ValueError("Its row is no longer in the table.")
    if is_decided:
        raise ValueError(
            f"Row {owed.row} was answered otherwise. To take the sheet's word, amend({owed.row}, {reply.answer!r})."
        )
    return False


def _require_replaceable(loop: Loop, path: Path) -> None:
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
