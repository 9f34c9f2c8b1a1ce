"""The loop that a session's settings call for, built anew whenever a kernel changes them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from nbmetaal.controller import checks
from nbmetaal.controller.agenda import Agenda
from nbmetaal.controller.loop import Loop
from nbmetaal.core.assignments import Slot
from nbmetaal.core.labeller import Labeller
from nbmetaal.core.votes import Example
from nbmetaal.goals.find_all import FindAll
from nbmetaal.goals.several import Qualities
from nbmetaal.journal import Journal
from nbmetaal.journal.guard import Guard
from nbmetaal.learners import Model, Trainer
from nbmetaal.policies.revisiting import revisit, revisit_for_added
from nbmetaal.pool import PaperPool, Pool, TextPool
from nbmetaal.session.opening import Opened
from nbmetaal.session.papers import replay
from nbmetaal.team.sharing import shared_round

T = TypeVar("T")


class Wiring:
    """Read `settings` and `loop` with the guard, which brings them up to date."""

    def __init__(self, journal: Journal, pool: Pool, opened: Opened) -> None:
        self.journal, self.pool = journal, pool
        self._known = list(journal.history.pairings), len(journal.arrived), self._strangers()
        self.settings, self._leads, self._test = opened
        self._opened_on = self.settings.classes  # which the leads and the test set are about
        self._stored = journal.history.settings
        self.loop = self._new_loop(self._new_trainers())
        self._judged: tuple[Loop, int, Qualities] | None = None
        self.guard = Guard(journal, self._follow)

    def read(self, read: Callable[..., T], *arguments: Any) -> T:
        """Call `read(history, *arguments)` on the latest history."""
        with self.guard:
            return read(self.journal.history, *arguments)

    def change(self, work: Callable[..., T], *arguments: Any) -> T:
        """Call `work(loop, *arguments)` as one change of the session."""
        return self.guard.change(lambda: work(self.loop, *arguments))

    def qualities(self) -> Qualities:
        """Each class's model and what is known of it. They serve until something changes, since many ask for them."""
        with self.guard:
            loop, revision = self.loop, len(self.journal.events)
            if not (self._judged and self._judged[0] is loop and self._judged[1] == revision):
                self._judged = loop, revision, checks.qualities_of(loop)
            return self._judged[2]

    def latest_model(self) -> Model | None:
        trainers, asked = self.loop.trainers, self.journal.history.ledger.latest.get(self.loop.agenda.seat)
        return trainers.get(asked.target if asked else "", next(iter(trainers.values()))).latest

    def work_ahead(self) -> Callable[[], object]:
        """The fit that the end of this round will need, if its answers are in. It is run without the guard."""
        with self.guard:
            loop = self.loop
            current = None if self.guard.closed else loop.agenda.current()
            if current and current.is_check:
                return self.qualities().flags
            if current and len(current.responses) >= len(current.slots) - current.lag:
                upcoming, *_ = loop.policy.turns(list(loop.states().values()))
                return loop.policy.prepare(upcoming)
            return lambda: None

    def _renamed(self, name: str) -> str:
        return self.journal.history.wordings.renamed(name, self._opened_on.wording)

    def _new_trainers(self) -> dict[str, Trainer]:
        leads = {self._renamed(name): scores for name, scores in self._leads.items()}
        return {
            name: Trainer(self.settings.learner, self.pool, description, self.settings.seed, leads.get(name))
            for name, description in self.settings.classes.descriptions.items()
        }

    def _new_loop(self, trainers: Mapping[str, Trainer]) -> Loop:
        settings, journal, pool, goal = self.settings, self.journal, self.pool, self.settings.goal
        prices = settings.prices if isinstance(pool, TextPool) else replace(settings.prices, generate=None, negate=None)
        labeller, seat = Labeller(journal.by, prices, settings.clock), journal.history.team.seat(journal.by)
        agenda = Agenda(journal, pool, labeller, settings.budget, seat)
        duties = [revisit, *[revisit_for_added] * (not isinstance(goal, FindAll)), shared_round]
        fits_test = [*map(self._renamed, self._opened_on.names)] == settings.classes.names
        test = self._test.scores if self._test and fits_test else None
        return Loop(journal, pool, agenda, goal, goal.controller(settings.policy), trainers, duties, test)

    def _follow(self) -> None:
        if isinstance(self.pool, PaperPool):
            self._follow_papers()
        self._follow_settings()

    def _follow_papers(self) -> None:
        """Records were joined or split, or a colleague's events know a paper by another key."""
        journal, (pairings, arrived, strangers) = self.journal, self._known
        if pairings == journal.history.pairings and arrived == len(journal.arrived):
            return
        if pairings != journal.history.pairings or not self._strangers() <= strangers:
            self.pool, before = replay(journal, self.pool), self.pool
            if self.pool is not before:
                self.settings.learner.prepare(self.pool)
                self.loop = self._new_loop(self._new_trainers())
        self._known = list(journal.history.pairings), len(journal.arrived), self._strangers()

    def _strangers(self) -> set[str | None]:
        """The keys of the answered and skipped rows that the table seems to lack."""
        history = self.journal.history
        rows: list[Example | Slot] = [*history.examples.values(), *history.set_aside.values()]
        return {each.key for each in rows if each.row is None}

    def _follow_settings(self) -> None:
        """The journal's settings hold, whichever kernel changed them."""
        if (stored := self.journal.history.settings) is self._stored:
            return
        changes: dict[str, Any] = {name: value for name, value in stored.items() if value != self._stored.get(name)}
        self._stored = stored
        try:
            if "columns" in changes:
                raise ValueError("It reads other columns now. Open it again to go on.")
            self.settings = self.settings.following(changes)
        except ValueError as error:
            self.guard.close(f"Another kernel has changed this session. {error}")
            return
        refit = changes.keys() & {"learner", "encoder", "target", "seed"}
        self.loop = self._new_loop(self._new_trainers() if refit else self.loop.trainers)
