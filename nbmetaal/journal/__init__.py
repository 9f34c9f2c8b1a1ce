"""The facts of a session: events, their SQLite table, and their replay into a history."""

from nbmetaal.journal.history import History
from nbmetaal.journal.records import Event
from nbmetaal.journal.recovery import recover, salvage
from nbmetaal.journal.store import Journal, SessionFileError

__all__ = ["Event", "History", "Journal", "SessionFileError", "recover", "salvage"]
