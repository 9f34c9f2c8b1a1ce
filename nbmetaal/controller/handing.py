"""Handing assignments to sheets, and taking back what somebody will never answer."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbmetaal.controller import checks
from nbmetaal.controller.loop import LABELS, Loop
from nbmetaal.controller.receiving import require_replaceable
from nbmetaal.core.assignments import Assignment, Seat
from nbmetaal.core.classes import listed
from nbmetaal.core.folding import fold
from nbmetaal.core.rounds import DUTY
from nbmetaal.core.stored import require_count
from nbmetaal.core.tasks import Plan, Request, Task
from nbmetaal.files.writing import table_bytes, write_table
from nbmetaal.journal.events import Fact, Handed
from nbmetaal.team.sharing import REASON, SHARED
from nbmetaal.team.sheets import Sheets, files_of, is_file_of

LEAVING = "To go on without a member, open the session with a team= that leaves them out or names another."
SHEET = 50  # tasks for each name, unless a size is given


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
        require_replaceable(loop, file)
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
            write_table(sheets.table(seat, tasks[seat]), files[seat])
            written.append(seat)
    finally:
        if unsent := [task for seat in files if seat not in written for task in tasks[seat] if task not in had[seat]]:
            loop.journal.append(_handed(unsent))
    return sum(map(len, tasks.values()))


def open_tasks(loop: Loop) -> list[Task]:
    """The tasks that wait for an answer, whoever owes them."""
    return [task for seat in loop.journal.history.ledger.seats() for task in _tasks_of(loop, seat)]


def hand_back(loop: Loop, name: Any) -> int:
    """Free the open tasks of the member or the sheet of this name. A sheet may also be named by its file."""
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
        wordings = {history.ledger.rounds[task.origin].slots[task.place].wording for task in tasks}
        if wordings - {history.wordings.today}:  # handed over anew, they are asked in today's words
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
