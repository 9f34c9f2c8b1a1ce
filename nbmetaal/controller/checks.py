"""Quality checks: drawing a sample that its seat then owes, and journalling its result."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from nbmetaal.controller.loop import Loop
from nbmetaal.core.estimate import Estimate
from nbmetaal.core.money import OverBudgetError
from nbmetaal.core.rounds import DUTY, REREADS, Round
from nbmetaal.core.samples import Frame, Sample
from nbmetaal.core.stored import require_count
from nbmetaal.core.tasks import Plan, Request, Task
from nbmetaal.goals.several import Qualities
from nbmetaal.journal.events import Framed, Handed, Measured, Sampled
from nbmetaal.journal.owing import answered_both_ways
from nbmetaal.learners import LearnerError
from nbmetaal.pool.items import frame_of

# One slip among the unflagged rows stands for hundreds, so a check ends with second readings. They are one
# question in twenty, which is room for the slips that weigh most. A short check has up to ten, or one in ten.
REREAD_EVERY, FEW_REREADS, LEAST_FOR_REREADS = 20, 10, 30
DECOY_EVERY = 4  # of those, at least one in so many is of a row picked at random
THIRD, DIFFERED = "Third-Reading", "The check asked this row twice, and the answers differ."

Asked = TypeVar("Asked", bound=Round)


def qualities_of(loop: Loop) -> Qualities:
    return Qualities(loop.journal.history, loop.trainers, loop.policy.training)


def begin(loop: Loop, count: int) -> None:
    require_count("The number of check questions", count)
    (state, *_), history = loop.states().values(), loop.journal.history
    price, quality = loop.agenda.price("label"), qualities_of(loop)
    if not len(quality.drawable):
        is_inherited = any(each.votes[-1].rank == "known" for each in history.examples.values())
        advice = " Known labels are read again by the ordinary questions of goal=nm.CleanLabels()." * is_inherited
        raise ValueError(f"No row is left to check. estimate() already has all the evidence that there is.{advice}")
    if (affordable := state.affordable("label")) < max(needed := quality.checks_needed(), 1):
        raise OverBudgetError(
            f"An estimate takes {max(needed, 1)} more check answers, which cost {max(needed, 1) * price:g}, and the "
            f"budget covers only {affordable:g}. Raise it with set_budget(...) first."
        )
    seat = loop.agenda.seat
    # With the name, since members on files of their own would otherwise draw the same rows.
    rng = state.rng(f"audit {len(history.audits)} {seat.name or ''}".strip())
    count = int(min(count, affordable))
    rereads = _rereads_among(count)
    plan = quality.plan_check(count - rereads, rng, loop.goal.even_checks)
    numbers: dict[str, Any] = plan.numbers | {REREADS: rereads}
    chances, frame = numbers.pop("chances"), frame_of(loop.pool)
    planned = loop.planned("audit", replace(plan, numbers=numbers), state.view.name, seat, state.summary())
    unlisted = [] if frame.name in history.frames else [Framed(frame)]
    loop.journal.append(*unlisted, Sampled(planned, chances, frame.name, Frame.of(loop.pool.keys[quality.settled])))


def _rereads_among(count: int) -> int:
    return max(count // REREAD_EVERY, min(2 * count // REREAD_EVERY, FEW_REREADS)) if count >= LEAST_FOR_REREADS else 0


def end(loop: Loop) -> int:
    """Checks are asked in random order, so the answers so far are a smaller random sample."""
    ledger, seat = loop.journal.history.ledger, loop.agenda.seat
    owed = [each for asked in ledger.rounds_of(seat) if asked.is_check for each in ledger.owed(seat, asked)]
    if owed:
        loop.journal.append(Handed([(each.origin, each.place) for each in owed]))
    checks = [ledger.rounds[origin] for origin in {each.origin for each in owed}]
    return len(owed) + sum(each.questions - len(each.slots) for each in checks)


def ask(loop: Loop) -> Iterator[Task]:
    """The loop's open tasks, after any check has been carried on."""
    carry_on(loop)
    return loop.ask()


def carry_on(loop: Loop) -> None:
    """Once this seat's last check has no new row left, it reads some again. Then its estimate is journalled."""
    history, agenda = loop.journal.history, loop.agenda
    own = [each for each in history.audits if each.seat == agenda.seat]
    if not own or (check := own[-1]).outcome is not None or not agenda.is_finished(check):
        return
    second = _read_again(loop, check, _second_readings)
    third = _read_again(loop, second, _third_readings) if second and agenda.is_finished(second) else None
    if agenda.is_finished(third or second or check):
        numbers = Estimate().numbers()
        with suppress(LearnerError):  # `estimate()` reports it; here it would only block the next question
            numbers = loop.classes.for_users(qualities_of(loop).estimate(in_full=False)).numbers()
        loop.journal.append(Measured(check.uid, numbers))


def _read_again(loop: Loop, asked: Asked, choose: Callable[[Loop, Asked], Plan | None]) -> Round | None:
    """The round that repeats some of these questions, which is planned if it is due. None follows an early end."""
    history = loop.journal.history
    is_whole = history.is_in_force(asked) and all(each.state != "returned" for each in asked.slots)
    if is_whole and asked.uid not in history.ledger.rereads and (plan := choose(loop, asked)):
        loop.journal.append(loop.planned(DUTY, plan, asked.target, loop.agenda.seat, {}))
    return loop.journal.history.ledger.rereads.get(asked.uid)


def _second_readings(loop: Loop, check: Sample) -> Plan | None:
    """Of the answers that the model contradicts, those that stand for most rows; and others, so that none can tell."""
    history, (state, *_) = loop.journal.history, loop.states().values()
    if not (count := int(min(check.numbers.get(REREADS, 0), state.affordable("label")))):
        return None
    answers = (history.examples.get(each.key or "") for each in check.slots)
    read = {
        each.row: (each, chance)
        for each, chance in zip(answers, check.chances, strict=True)
        if each and each.row is not None
    }
    flags = np.zeros((len(loop.pool), len(loop.trainers)), dtype=bool)
    with suppress(LearnerError):
        flags = qualities_of(loop).fitted().predictions(loop.pool)
    said = {row: [bool(answer.says.get(name)) for name in loop.trainers] for row, (answer, _) in read.items()}
    contradicted = sorted((row for row in read if said[row] != flags[row].tolist()), key=lambda row: read[row][1])
    chosen, rng = contradicted[: count - count // DECOY_EVERY], state.rng(f"rereads {check.number}")
    chosen += rng.permutation([row for row in read if row not in chosen]).tolist()[: count - len(chosen)]
    requests = tuple(Request("label", row) for row in rng.permutation(chosen).tolist())
    return Plan(check.arm, requests, check.reason, {REREADS: check.uid}, again=True) if requests else None


def _third_readings(loop: Loop, second: Round) -> Plan | None:
    """Of two readings that differ the later stands, though either may be the slip. So they are asked once more."""
    history, (state, *_) = loop.journal.history, loop.states().values()
    keys = {each.key for each in second.answers}
    requests = [Request("label", each.row) for each in answered_both_ways(history) if each.key in keys]
    count = int(min(len(requests), state.affordable("label")))
    return Plan(THIRD, tuple(requests[:count]), DIFFERED, {REREADS: second.uid}, again=True) if count else None
