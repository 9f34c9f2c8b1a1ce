"""What a sync folder leaves beside a session file: copies of it that hold other answers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nbmetaal.core.folding import counted
from nbmetaal.journal.events import live_events
from nbmetaal.journal.journal import Journal
from nbmetaal.journal.store import SessionFile, is_session, whole_events


def unmerged_copies(journal: Journal) -> Iterator[str]:
    """A warning for each copy that has answers which this session lacks.

    Every service keeps the file's name and adds to it, as in "review (conflicted copy).nbmetaal".
    """
    if (path := journal.path) is None:
        return
    for file in _named_after(path):
        with suppress(OSError):
            events = whole_events(file.read_bytes()) if is_session(file) else []
            new = sum(len(e.votes) or e.is_change for e in live_events(sorted(events)) if e.uid not in journal.by_uid)
            # A colleague's own file shares events too, once merged, but it began with another.
            if new and events[0].uid in [event.uid for event in SessionFile(path).read()[0][:1]]:
                yield (
                    f"{file.name} is a copy of this session, with {counted(new, 'answer')} that this file lacks. "
                    f"A sync folder leaves such a copy when two computers write at once. To take the answers, run "
                    f"session.merge({str(file)!r}). To prevent it, give each person a file of their own."
                )


def _named_after(path: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(file for file in path.parent.iterdir() if path.stem in file.stem and file != path)
    return []
