"""Joining another session file: the union of the events, under this session's own settings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from nbmetaal.core.folding import counted, fold
from nbmetaal.core.warning import warn
from nbmetaal.journal.events import CLASSES, Configured, Event
from nbmetaal.journal.history import History, Locate
from nbmetaal.journal.journal import Journal, read_events

# What the answers in two files must have in common to mean the same, and how a refusal names each.
SUBJECT = {
    "target": "another target",
    "multilabel": "another multilabel=",
    "input": "other input",
    "columns": "other columns",
}


def merge(journal: Journal, paths: Sequence[Path], locate_in: Callable[[list[Event]], Locate]) -> int:
    """Take all that the files have or nothing, and return the number of answers that were new. They are only read."""
    found: dict[str, Event] = {}
    locators: list[Locate] = []
    for path in paths:
        locators.append(locate_in(events := read_events(path)))
        if unknown := {event.uid: event for event in events if event.uid not in journal.by_uid}:
            _require_same_subject(journal.history, History(events, locators[-1]), path)
        found = unknown | found
    if not (new := sorted(found.values())):
        return 0
    ours, joined = journal.history.settings, History(sorted(journal.events + new))
    restored = {name: ours[name] for name, value in joined.settings.items() if ours.get(name, value) != value}
    if restored.keys() & CLASSES:
        restored |= {name: ours[name] for name in CLASSES}
    answers = [event for event in joined.live if event.uid in found and event.votes]
    _warn_of_namesakes(journal.history, answers)
    if lacking := {vote.item.key for each in answers for vote in each.votes} - {None}:
        _warn_of_other_rows(sum(all(locate(key or "") is None for locate in locators) for key in lacking))
    journal.append(*([Configured(restored)] if restored else []), joined=new)
    return sum(len(event.votes) for event in answers)


def _warn_of_other_rows(count: int) -> None:
    if count:
        warn(
            f"The merged files answer {counted(count, 'row')} that this table lacks, so a colleague may have a newer "
            "one. Estimates and the advice to stop speak only for the rows that are here."
        )


def _warn_of_namesakes(ours: History, answers: list[Event]) -> None:
    """Two people with no name pass for one who changed their mind, and so would show no conflict."""
    unnamed = [vote for event in answers if event.by is None for vote in event.votes]
    differing = {
        theirs.item.key
        for theirs in unnamed
        for own in ours.labels.votes(theirs.item.key or "")
        if own.by is None and own.says != theirs.says
    }
    if differing:
        warn(
            f"{len(differing):,} rows have different answers in the two files, both without a name. They count as one "
            "person's, and only the later stands. For them to be two votes, each must open their session with by=."
        )


def _require_same_subject(ours: History, theirs: History, path: Path) -> None:
    """A file that has not followed this one's changes of the classes is about the same: its votes say what they saw."""
    is_behind = theirs.wordings.today in ours.wordings.known
    for name, what in SUBJECT.items():
        own, other = ours.settings.get(name), theirs.settings.get(name)
        if _meaning(own) != _meaning(other) and not (is_behind and name in CLASSES):
            raise ValueError(
                f"{path} has {what}: {_shown(other)!r}, where this session has {_shown(own)!r}. Nothing was merged. "
                "If they mean the same, first open the one that is out of date as the other is, with allow_change=. "
                "Where each has classes of its own, give both all the classes with set_classes."
            )
    rows = [example.row for example in theirs.examples.values() if example.key]
    if 2 * rows.count(None) > len(rows):
        raise ValueError(
            f"{path} seems to belong to another table: this one lacks {rows.count(None):,} of its {len(rows):,} "
            "answered rows. Nothing was merged. Open this session on a table that holds them."
        )
    if theirs.spent and ours.settings["clock"] != theirs.settings["clock"]:
        raise ValueError(f"Of {path} and this session, one counts minutes and the other money. Nothing was merged.")


def _meaning(setting: Any) -> Any:
    """A setting in a form that ignores letter case, spacing and the order of classes."""
    if isinstance(setting, dict):
        return {name: _meaning(value) for name, value in setting.items()}
    return fold(str(setting or ""))


def _shown(setting: Any) -> Any:
    return setting.get("mapping", setting) if isinstance(setting, dict) else setting
