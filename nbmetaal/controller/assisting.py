"""An assistant as one more seat of the loop: what it is asked, at which pace, and within which limits."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from nbmetaal.assistant.assistant import Assistant
from nbmetaal.assistant.brief import Brief, Reply, brief_of
from nbmetaal.assistant.worker import QUOTED, Call, Worker
from nbmetaal.controller.loop import Loop
from nbmetaal.core.assignments import Seat
from nbmetaal.core.folding import counted
from nbmetaal.core.labeller import Labeller
from nbmetaal.core.money import from_units, to_units, units_left
from nbmetaal.core.tasks import KINDS, SKIP, Kind, Plan, Request, Task
from nbmetaal.core.warning import warn
from nbmetaal.journal import ClassView
from nbmetaal.journal.events import Handed
from nbmetaal.journal.guard import Guard
from nbmetaal.journal.ledger import HELD, Calls
from nbmetaal.learners.reliability import consensus
from nbmetaal.policies.delegation import Delegation
from nbmetaal.pool import TextPool

ASSISTANT = "assistant"  # the source of its answers
# It runs ahead of the person by a head start and so many answers for each of theirs. So a useless one is found out
# before its limit is spent, and a good one is steered by the person's corrections.
HEAD_START, PER_ANSWER = 200, 20
LEAST_TURN, LARGEST_TURN, GROWTH = 20, 100, 0.5  # tasks between two fits; the last as a share of its answers so far


class Assisting:
    """An assistant at work, on a thread of its own.

    A script waits for that thread, which makes its run repeatable. The panel does not.
    """

    def __init__(self, assistant: Assistant, guard: Guard, loop: Callable[[], Loop]) -> None:
        self.assistant, self._guard, self._journal, self._loop = assistant, guard, guard.journal, loop
        self._worker = Worker(assistant, guard)
        self._occasion: object = None  # what it last set to work on
        self._ordered = 0.0  # the number of calls that it was told to reach, whatever the person's pace
        self._turn = self._calls.sent  # counts its turns, and so says which class is next
        self._excesses = self._calls.excesses  # those before this run
        self._is_idle = False  # whether its last turn found nothing worth asking
        self._is_spent = False  # whether its budget covers no further call
        self._has_warned = False

    @property
    def _calls(self) -> Calls:
        return self._journal.history.ledger.calls.get(self.assistant.name) or Calls()

    @property
    def _is_unbounded(self) -> bool:
        """Whether a call has cost more than was held for it, so that the next might pass the budget."""
        return self.assistant.budget is not None and self._calls.excesses > self._excesses

    def keep_up(self, wait: bool) -> None:
        """Set it to work, once for each round of the person's."""
        with self._guard:
            history = self._journal.history
            occasion = len(history.rounds), history.wordings.today
            if occasion != self._occasion and not self._worker.is_at_work:
                self._occasion = occasion
                self._start()
            if wait:
                self._wait(until_silent=True)

    def order(self, answers: int | None) -> int:
        """Have it give so many more answers now, or all that its limits allow. Returns how many it gave."""
        with self._guard:
            before = self._calls.replies
            self._ordered = math.inf if answers is None else self._calls.sent - self._worker.under_way + answers
            try:
                self._wait(until_silent=False)
                self._start()
                self._wait(until_silent=False)
            finally:
                self._ordered = 0
            return self._calls.replies - before

    def close(self) -> None:
        self._worker.close()

    def status(self) -> str:
        """One line. It fits no model and waits for nothing."""
        calls, assistant = self._calls, self.assistant
        count = f"{calls.replies:,}" + ("" if assistant.limit == math.inf else f" of {assistant.limit:,}")
        cost = f" for {from_units(calls.paid_units):.4g}" if calls.paid_units else ""
        if assistant.budget is not None:
            cost = f" for {from_units(calls.paid_units):.4g} of its budget of {assistant.budget:g}"
        lost = len(calls.held_units) - self._worker.under_way
        said = [f"{assistant.name} has given {count} answers{cost}."]
        if lost > 0:
            said.append(f"{counted(lost, 'more call')} got no reply, and {'counts' if lost == 1 else 'count'} too.")
        if calls.failures:
            said.append(f"The limits include {counted(calls.failures, 'failed call')} that may have been billed.")
        return " ".join(filter(None, [*said, self._doing(), self._not_writing()]))

    def _not_writing(self) -> str:
        for error in list(self._worker.unable.values()):
            return f"It has stopped writing{' for now' * error.is_passing}. {str(error)[:QUOTED]}"
        written = self._calls.written
        is_unable = {reply.kind for reply in written} != {reply.kind for reply in written if reply.says}
        return "It has stopped writing, since it gave no valid text." * (is_unable and not self._worker.is_at_work)

    @property
    def is_in_trouble(self) -> bool:
        return self._worker.is_silent or self._worker.is_failing

    def _doing(self) -> str:
        worker, trainers = self._worker, self._loop().trainers
        if self._is_unbounded:
            return (
                "It has stopped, since a call cost more than its cap allows and the budget could not be kept. "
                'Give nm.Chat a cap that its replies stay under, with options={"max_tokens": ...}.'
            )
        if worker.is_silent:
            return "It is not answering. You can go on without it."
        if worker.is_failing:
            return f"It is failing, and will be tried again. You can go on without it. {worker.fault}"
        verdicts = {name: trainer.weigher.latest(self.assistant.name) for name, trainer in trainers.items()}
        if dropped := [name for name, trust in verdicts.items() if trust and trust.is_dropped]:
            where = f" for {', '.join(dropped)}" if len(dropped) < len(trainers) else ""
            return f"They do not fit yours, and are not used{where}."
        if self._is_spent:
            return "Its budget is spent."
        if worker.is_at_work:
            return "It is at work."
        return "More would not be worth their price now." if self._is_idle and self._calls.paid_units else ""

    def _start(self) -> None:
        if self._room() > 0:
            self._worker.start(self)

    def _wait(self, until_silent: bool) -> None:
        worker = self._worker
        try:
            worker.wait(until_silent)
        except BaseException:
            self._occasion = None
            raise
        if (self.is_in_trouble or self._is_unbounded) and not self._has_warned:
            warn(f"The assistant {self.status()}")
        self._has_warned = worker.is_in_trouble or self._is_unbounded

    # What to ask

    def _room(self) -> float:
        """How many more calls it may make now."""
        history = self._journal.history
        begun = history.rounds[-1].event if history.rounds else math.inf
        pace = HEAD_START + PER_ANSWER * sum(example.id < begun for example in history.trainable())
        room = min(self.assistant.limit, self._ordered or pace) - self._calls.sent
        return 0 if self._is_spent or self._is_unbounded else room

    def next_calls(self) -> list[Call]:
        """The classes take turns. The choice is made without the lock, since it fits a model."""
        for _ in self._loop().trainers:
            with self._guard:
                if (room := self._room()) <= 0:
                    return []
                self._turn += 1
                loop, sent, brief = self._loop(), self._calls.sent, brief_of(self._journal.history)
                names = loop.classes.names
                name, size = names[self._turn % len(names)], max(LEAST_TURN, int(GROWTH * sent / len(names)))
                delegation, price = self._delegation(loop, name), self._price(loop)
            requests = delegation.requests(int(min(size, LARGEST_TURN, room)), price)
            self._is_idle = not requests
            if requests:
                return [self._call(loop, name, brief, *each) for each in enumerate(requests, sent)]
        return []

    def _price(self, loop: Loop) -> float:
        """The price of its answer as a share of the person's. It is zero beside minutes, and for ordered answers."""
        own, labeller = from_units(self._calls.paid_units) / max(1, self._calls.replies), loop.agenda.labeller
        return 0.0 if labeller.timed or self._ordered or not labeller.listed.label else own / labeller.listed.label

    def _delegation(self, loop: Loop, name: str) -> Delegation:
        history, pool = self._journal.history, loop.pool
        view = ClassView(history, name, consensus(history))
        # The rows of checks stay among the unasked, or they would no longer be like the rows that they speak for.
        unasked = pool.askable & history.team.rows_of(loop.agenda.seat.name, pool.keys)
        rows = [pool.locate(key) for key, wording in self._calls.rows.items() if view.is_asked_by(wording)]
        rows += [slot.row for slot in history.set_aside.values()] + self._worker.hopeless_rows()
        unasked[[row for row in rows if row is not None]] = False
        written = (reply for reply in self._calls.written if view.is_asked_by(reply.wording))
        attempts = [reply for reply in written if not reply.says or reply.says.get(name) == (reply.kind == "generate")]
        terms = self.assistant.name, loop.trainers[name], loop.policy.training, loop.goal
        return Delegation(*terms, view.trainable(), view.advice(), attempts, unasked, self._kinds(loop))

    def _kinds(self, loop: Loop) -> frozenset[Kind]:
        write, prices = self.assistant.write, loop.agenda.labeller.listed
        allowed = {kind for kind in KINDS if (prices.of(kind) if write is None else write)}
        return frozenset(allowed - set(self._worker.unable) if isinstance(loop.pool, TextPool) else ())

    def _call(self, loop: Loop, name: str, brief: Brief, number: int, request: Request) -> Call:
        kind, row = request.kind, request.row
        text = loop.pool.text(row) if kind == "label" and row is not None else request.text
        target = name if brief.classes.named and kind != "label" else None
        shown = kind, row, text, self.assistant.price, ASSISTANT, "", f"{ASSISTANT}-{number}"
        return Call(Task(*shown, place=number, target=target, id=loop.pool.id_of(row)), name, brief)

    # Its assignments

    def is_wanted(self, call: Call) -> bool:
        """Another kernel may have changed the classes meanwhile, or sent the row to the same assistant."""
        wordings, (kind, row) = self._journal.history.wordings, (call.task.kind, call.task.row)
        key = self._loop().pool.key(row) if kind == "label" and row is not None else None
        is_sent = key in self._calls.rows and wordings.asks(self._calls.rows[key], call.target)
        return call.brief.classes.wording == wordings.today and not is_sent

    def send(self, call: Call, most_cost: float) -> str | None:
        return self._guard.change(partial(self._send, call, most_cost))

    def _send(self, call: Call, most_cost: float) -> str | None:
        assistant, task, calls = self.assistant, call.task, self._calls
        if calls.sent >= assistant.limit or self._is_unbounded or not self.is_wanted(call):
            return None
        held = max(most_cost, from_units(calls.dearest_excess_units))
        if to_units(held) > units_left(assistant.budget, calls.committed_units):
            self._is_spent = not (self._worker.under_way or call.is_retry)  # a retry may need more than a new row
            return None
        plan = Plan(ASSISTANT, (Request(task.kind, task.row, task.text),), numbers={HELD: held}, again=True)
        self._journal.append(self._loop().planned(ASSISTANT, plan, call.target, Seat(assistant.name, "assistant"), {}))
        return self._journal.events[-1].uid

    def receive(self, sent: str, reply: Reply) -> str | None:
        """Store a reply, even once a newer session has taken over the file: it is paid for, and that one finds it."""
        return self._guard.change(partial(self._store, sent, reply), even_if_closed=True)

    def _store(self, sent: str, reply: Reply) -> str | None:
        loop, (owed,) = self._loop(), self._journal.history.ledger.rounds[sent].slots
        labeller = Labeller(self.assistant.name, loop.agenda.labeller.listed, rank="assistant")
        try:
            loop.answer(owed, reply.answer, labeller, reply.cost, wording=owed.wording)
        except ValueError as error:
            if isinstance(error, OSError):  # the session file failed, not this answer
                raise
            loop.answer(owed, SKIP, labeller, reply.cost, wording=owed.wording)
            return repr(reply.answer)
        return reply.fault

    def take_back(self, sent: str, cost: float | None) -> None:
        self._guard.change(partial(self._journal.append, Handed([(sent, 0)], cost=cost)), even_if_closed=True)
