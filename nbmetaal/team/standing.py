"""How a team's work stands: its votes, its conflicts, and who still owes what."""

from __future__ import annotations

from collections import Counter

import pandas as pd

from nbmetaal.core.consensus import last_words
from nbmetaal.core.votes import Example
from nbmetaal.journal import History
from nbmetaal.journal.owing import is_needed, owed_on, read_once
from nbmetaal.learners.reliability import consensus

SECOND_READING = "Second reading"


def votes_table(history: History) -> pd.DataFrame:
    examples, classes = [*history.examples.values(), *history.labels.advice.values()], history.classes
    lines = [
        (example.row, example.text, classes.answer(word.says), word.by, word.rank, word.time, word.seconds)
        for example in examples
        for word in last_words(example.votes)
    ]
    table = pd.DataFrame(lines, columns=["row", "text", "label", "by", "rank", "time", "seconds"])
    table = table.astype({"row": "Int64", "seconds": float})
    return table.assign(time=pd.to_datetime(table["time"], unit="s", utc=True))


def conflicts_table(history: History) -> pd.DataFrame:
    classes, labelled, lines = history.classes, consensus(history), []
    for name in sorted(history.labels.contested):
        example, words = labelled[name], history.labels.shared[name].words
        votes = {by: classes.answer(says) for by, says in words.items()}
        lines.append((example.row, example.text, classes.answer(example.says), example.confidence, votes))
    table = pd.DataFrame(lines, columns=["row", "text", "label", "confidence", "votes"])
    return table.astype({"row": "Int64", "confidence": float}).sort_values(["confidence", "row"], ignore_index=True)


def owed_table(history: History) -> pd.DataFrame:
    """The open assignments in the order planned, then the second readings that nobody has been given yet."""
    ledger = history.ledger
    owed = [(ledger.rounds[each.origin], each) for each in ledger.open_assignments() if is_needed(history, each)]
    owed.sort(key=lambda pair: (pair[0].event, pair[1].place))
    lines = [(each.seat.name, each.kind, each.row, asked.arm, each.seat.role == "sheet") for asked, each in owed]
    for key, readers in _unassigned_readings(history).items():
        row = (history.examples.get(key) or history.set_aside[key]).row
        lines.append((readers, "label", row, SECOND_READING, False))
    table = pd.DataFrame(lines, columns=["by", "kind", "row", "source", "on_sheet"])
    return table.astype({"row": "Int64", "on_sheet": bool})


def _unassigned_readings(history: History) -> dict[str, str]:
    """By key, who may give the second readings that nobody has been given yet."""
    return {key: " or ".join(names) for key, names in read_once(history).items() if not owed_on(history, key)}


def awaited(history: History, sheets_only: bool = False) -> dict[str, int]:
    """How many answers each member or sheet owes."""
    owed = [each for each in history.ledger.open_assignments() if history.team.counts_on(each.seat)]
    names = [
        each.seat.name for each in owed if is_needed(history, each) and (each.seat.role == "sheet" or not sheets_only)
    ]
    if not sheets_only:
        names += _unassigned_readings(history).values()
    return dict(Counter(name for name in names if name))


def has_several_voices(history: History) -> bool:
    """Whether it matters who gave a label, and whether others agree."""
    return bool(history.team.members or history.labels.shared)


def status_of(history: History, name: str, example: Example) -> str:
    """What stands behind a label."""
    ranks = {vote.rank for vote in example.votes}
    if "ruling" in ranks:
        return "ruled"
    if name in history.labels.shared:
        return "conflict" if name in history.labels.contested else "agreed"
    return "one vote" if "person" in ranks else "known"


def voices_of(example: Example) -> str:
    """The names of those whose votes decide the label."""
    words = last_words(example.votes)
    deciding = [word for word in words if word.rank == "ruling"] or [word for word in words if word.rank == "person"]
    return "; ".join(sorted(str(word.by or "unnamed") for word in deciding))
