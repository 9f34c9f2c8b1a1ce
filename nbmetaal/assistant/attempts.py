"""One request to an assistant, and the ways in which it can end. Each is entered in the account on its own."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from nbmetaal.assistant.brief import Reply


class Attempt(NamedTuple):
    """A request that is fixed before it is sent, so that the money held for it is that of what is sent."""

    most_cost: float
    send: Callable[[int], Reply]  # it is told how many may be under way at once, itself included


class CallError(OSError):
    """An attempt brought nothing to store, so its task may be asked again.

    Parameters
    ----------
    cost
        The most that it can have been billed. None if it surely was not, and then it does not count.
    is_passing
        Whether the same request may succeed later.
    pause
        The seconds after which the service wants to be tried again, if it says so.
    amended
        Prepares a request that avoids the cause, if there is one.
    """

    def __init__(
        self,
        message: str,
        cost: float | None = None,
        *,
        is_passing: bool = False,
        pause: float | None = None,
        amended: Callable[[], Attempt] | None = None,
    ) -> None:
        super().__init__(message)
        self.cost, self.is_passing, self.pause, self.amended = cost, is_passing, pause, amended


def worded(error: BaseException) -> str:
    return str(error) if isinstance(error, CallError) else f"{type(error).__name__}: {error}"
