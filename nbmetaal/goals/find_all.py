"""The goal of one who wants the rows and not a model: find nearly every positive, and know when that is so."""

from __future__ import annotations

from dataclasses import dataclass, fields
from itertools import chain
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from nbmetaal.core.goal import Goal
from nbmetaal.core.tasks import Plan, Request
from nbmetaal.goals.find_bound import Bound
from nbmetaal.goals.find_reading import Reading
from nbmetaal.goals.find_signal import FindSignal
from nbmetaal.goals.several import Qualities, StopSignals
from nbmetaal.policies import Auto, Screen
from nbmetaal.state import State

PASSED_OVER, GAP = "Passed-Over", "This row was given out earlier and not answered. The advice to stop waits for it."
CONFIRMING, IN_BULK = "Confirm", "This row was labelled in bulk, and the advice to stop needs it read by itself."
GAPS_AT_ONCE = 50


@dataclass(frozen=True)
class FindAll(Goal, stored_as="goals.FindAll"):
    """Read the likeliest rows first, and stop once `recall` of the positives are found with this `confidence`.

    Examples
    --------
    >>> session = nm.Session(nm.demo.messages(300, 4), None, target=nm.demo.TARGET, goal=nm.FindAll(recall=0.8))
    >>> while not session.can_stop():
    ...     _ = session.run(nm.demo.crowd(300, 4), tasks=20, progress=False)
    >>> session.stop_signal().found >= 48, session.stop_signal().read < 300  # of 60 positives
    (True, True)
    """

    recall: float = 0.95
    confidence: float = 0.95
    even_checks: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not (isinstance(self.recall, Real) and 0 < self.recall <= 1):
            raise ValueError(f"recall= takes a share above 0 and up to 1, such as 0.95; got {self.recall!r}.")
        if not (isinstance(self.confidence, Real) and 0.5 <= self.confidence < 1):
            raise ValueError(f"confidence= takes a share from 0.5 to under 1, such as 0.95; got {self.confidence!r}.")

    def reward(self, chance: Any) -> Any:
        return np.ones_like(chance)

    def controller(self, policy: Any) -> Any:
        if not isinstance(policy, Auto):
            return policy
        return Screen(policy.batch) if policy.batch else Screen()

    def require_usable(self, policy: Any) -> None:
        if isinstance(policy, Auto):
            unused = [each.name for each in fields(Auto) if getattr(policy, each.name) != getattr(Auto(), each.name)]
            if unused := [name for name in unused if name not in ("batch", "second_look")]:
                raise ValueError(
                    f"FindAll reads the likeliest rows first, so Auto's {unused[0]}= would have no effect. "
                    "Leave it out, or choose another goal."
                )

    def duty(self, state: State, states: Any) -> Plan | None:
        return self._passed_over(state) or self._confirming(state)

    def _confirming(self, state: State) -> Plan | None:
        """Rows that were labelled in bulk are read alone once only they stand in the way of a stop."""
        view, count = state.view, int(min(GAPS_AT_ONCE, state.affordable("label"))) * state.allows("label")
        if not (count and any(each.in_bulk for each in view.examples.values())):
            return None
        reading = Reading.of(view, state.pool, list(view.examples.values()), {})
        if Bound(reading.draws, self.recall, self.confidence).is_reached:
            return None
        suffices = Bound(reading.if_confirmed().draws, self.recall, self.confidence).is_reached
        due = reading.to_confirm if suffices else [] if state.open.any() else [*reading.to_confirm, *reading.in_bulk]
        closed = set(reading.closed)
        rows = [row for row in dict.fromkeys(due) if view.is_own(row) and row not in closed][:count]
        return Plan(CONFIRMING, tuple(Request("label", row) for row in rows), IN_BULK, again=True) if rows else None

    def _passed_over(self, state: State) -> Plan | None:
        """A row that was passed over may be a positive until it is read, and nobody else will read these."""
        history, view = state.view.history, state.view
        unclosed = chain(history.ledger.returned, history.ledger.open_assignments())
        count = int(min(GAPS_AT_ONCE, state.affordable("label"))) * state.allows("label")
        if not (count and any(each.row is not None and state.open[each.row] for each in unclosed)):
            return None
        gaps = Reading.of(view, state.pool, list(view.examples.values()), {}).gaps
        rows = list(dict.fromkeys(turn.row for turn in gaps if state.open[turn.row]))[:count]
        return Plan(PASSED_OVER, tuple(Request("label", row) for row in rows), GAP) if rows else None

    def stop_signals(self, qualities: Qualities) -> StopSignals:
        readings = {name: qualities.of(name).snapshot.reading for name in qualities.classes.names}
        return StopSignals({name: FindSignal(each, self.recall, self.confidence) for name, each in readings.items()})
