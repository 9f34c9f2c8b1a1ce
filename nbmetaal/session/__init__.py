"""The one loop, and the only writer of the journal."""

from nbmetaal.session.loop import SessionClosedError
from nbmetaal.session.session import Session

__all__ = ["Session", "SessionClosedError"]
