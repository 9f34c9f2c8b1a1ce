"""Reading the files of earlier formats as today's events. It is a pure function of the file."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nbmetaal.core.classes import Classes
from nbmetaal.journal import codec, format_1
from nbmetaal.journal.events import Configured, Event, Fact, Imported, Planned, Ruled, Sampled, Skipped, Voted

FORMAT_VERSION = 3
_COLUMNS = "id INTEGER PRIMARY KEY, uid TEXT, clock INTEGER, time REAL, author TEXT"
TABLES = {
    1: format_1.TABLE,
    2: f"CREATE TABLE events ({_COLUMNS}, type TEXT, data TEXT, crc INTEGER)",
    3: f"CREATE TABLE events ({_COLUMNS}, via TEXT, wording TEXT, type TEXT, data TEXT, crc INTEGER)",
}


def decode(version: int, row: Sequence[Any]) -> Any:
    """One row of the table, as `upgraded` takes it. `ValueError` if it is damaged."""
    if version == 1:
        return format_1.decode(row)
    if version == FORMAT_VERSION:
        return codec.decode(row[1:])
    uid, clock, time, author, kind, text = codec.verified(row[1:])
    data = json.loads(text)
    if kind == "advice":
        kind, data = "vote", data | {"rank": "assistant", "source": "assistant"}
    return Event(clock, uid, time, json.loads(author), codec.fact_of(kind, data))


def upgraded(version: int, decoded: list[Any]) -> list[Event]:
    """A file's events in today's format. An earlier format is converted as a whole, so pass all that can be read."""
    if version == FORMAT_VERSION:
        return decoded
    return _completed(format_1.upgrade(decoded) if version == 1 else sorted(decoded))


def _completed(events: list[Event]) -> list[Event]:
    """Earlier formats did not say who entered an event, which wording it answered, or that a seat was a sheet's."""
    planners = {event.uid: event.by for event in events if isinstance(event.fact, Planned | Sampled)}
    session_names, subject = set(planners.values()), {"target": "", "multilabel": False}
    wordings: list[Classes] = []
    completed = []
    for event in events:
        fact, via = event.fact, event.by
        # In a merged file, an answer may follow a change that its author never saw. Its names tell.
        fitting = (each.wording for each in reversed(wordings) if _names_in(fact) <= each.descriptions.keys())
        wording = next(fitting, wordings[-1].wording if wordings else None)
        if isinstance(fact, Configured) and fact.settings.keys() & subject.keys():
            subject = {name: fact.settings.get(name, value) for name, value in subject.items()}
            fact = replace(fact, settings=fact.settings | subject)
            wordings += filter(None, [fact.classes])
        elif isinstance(fact, Planned) and fact.seat not in (None, event.by):
            fact = replace(fact, role="sheet")
        elif isinstance(fact, Voted | Skipped) and event.by not in session_names:
            via = planners.get(fact.round or "", via)
        completed.append(event._replace(fact=fact, via=via, wording=wording))
    return completed


def _names_in(fact: Fact) -> set[str]:
    match fact:
        case Voted() | Ruled():
            return set(fact.says or ())
        case Imported():
            return {name for vote in fact.votes for name in vote.says}
        case Configured():
            return set(fact.renamed or ())
        case Planned():
            return {fact.target}
    return set()
