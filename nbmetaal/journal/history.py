"""Replay: the state of a session as a pure fold over its events."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from nbmetaal.core.assignments import Assignment, Seat, Slot
from nbmetaal.core.classes import Verdicts
from nbmetaal.core.cuts import CutRule
from nbmetaal.core.money import Payment, from_units, to_units
from nbmetaal.core.pace import Pace
from nbmetaal.core.rounds import DUTY, Round
from nbmetaal.core.samples import Frame, Sample
from nbmetaal.core.tasks import Kind
from nbmetaal.core.team import OVERLAP, Team
from nbmetaal.core.votes import Example, Item, Rank, Vote
from nbmetaal.journal import events
from nbmetaal.journal.aliases import Aliases
from nbmetaal.journal.events import Event, live_events
from nbmetaal.journal.labels import Labels
from nbmetaal.journal.ledger import Calls, Ledger
from nbmetaal.journal.notes import Notes
from nbmetaal.journal.store import DAMAGED, SessionFileError
from nbmetaal.journal.wordings import Wordings

Locate = Callable[[str], int | None]
Asked = TypeVar("Asked", bound=Round)
UNASKED = "amend", "vote"  # the time that these take says nothing of the next question's


class History:
    """Everything that has happened and still stands, in terms of today's classes.

    `locate` gives a row's present position from its key. Without it, as for a file read without
    its table, rows keep the positions that they had when they were asked. `aliases` has today's key for others.
    """

    def __init__(
        self, journalled: Sequence[Event], locate: Locate | None = None, aliases: Mapping[str, str] | None = None
    ) -> None:
        self._locate, self._aliases = locate, Aliases(aliases) if aliases else None
        self.notes = Notes()
        self.pairings: list[str] = []  # the events that joined or split records
        self.live: list[Event] = []
        self.settings: dict[str, Any] = {}
        self.team = Team()
        self.rounds: list[Round] = []  # people's and sheets', without the checks
        self.audits: list[Sample] = []
        self.cuts: dict[str, CutRule | None] = {}  # by class, where the user wants rows flagged
        self.frames: dict[str, Frame] = {}
        self.ledger, self.pace = Ledger(), Pace()
        self.former_names: set[str] = set()  # of classes that were renamed or merged
        self.last_used: dict[str | None, int] = {}  # the place of the last round or vote under each outdated wording
        self.given: dict[int, tuple[str, Verdicts]] = {}  # `labels=` as it was passed, by position
        self.offered: set[str] = set()  # texts that were offered for a near miss
        self.payments: list[Payment] = []
        self.spent_units = 0
        self.renewed = 0  # the place of the event that last changed the columns or the number of rows
        self._drawn: dict[str | None, list[Assignment]] = {}  # the check questions on each row
        self._policy_start = 0  # rounds before this one were decided by another policy
        try:
            standing = live_events(journalled)
            self.wordings = Wordings(standing)
            self.classes, self.labels = self.wordings.classes, Labels(self.wordings)
            self.examples, self.set_aside = self.labels.examples, self.labels.set_aside
            for event in standing:
                self.apply(event)
        except (KeyError, IndexError, TypeError, AttributeError) as error:
            raise SessionFileError(f"The session file {DAMAGED}.") from error

    @property
    def spent(self) -> float:
        return from_units(self.spent_units)

    def policy_rounds(self, seat: Seat) -> list[Round]:
        """The present policy's rounds: everybody's finished ones, then this seat's open ones."""
        finished = [past for past in self.rounds[self._policy_start :] if past.outcome is not None]
        own = [past for past in self.ledger.unfinished.values() if past.seat == seat and not past.is_sample]
        return [past for past in finished + own if past.policy != DUTY]

    def is_in_force(self, asked: Round) -> bool:
        """Whether its questions can still be put. A check is of one wording and of one choice of columns."""
        if isinstance(asked, Sample):
            return asked.wording not in self.wordings.outdated and asked.speaks_under(self.settings)
        return asked.target in self.classes.descriptions

    def trainable(self) -> list[Example]:
        """Standing answers, less those to check questions: they must stay unseen to judge the model."""
        return [example for example in self.examples.values() if not self.is_held_out(example)]

    def is_held_out(self, example: Example) -> bool:
        return example.audit is not None and not self.audits[example.audit].replaced

    def apply(self, event: Event) -> None:
        """Fold in one more event. An undo or a change of the classes needs a new history instead."""
        event = event._replace(fact=self._aliases.resolved(event.fact)) if self._aliases else event
        self.live.append(event)
        match fact := event.fact:
            case events.Voted(rank="assistant") | events.Skipped(rank="assistant"):
                self._advise(event, fact)
            case events.Voted():
                self._vote(event, fact)
            case events.Swept():
                self._sweep(event, fact)
            case events.Planned():
                asked = self._begin(Round, len(self.rounds), event, fact)
                if fact.role != "assistant":
                    self.rounds.append(asked)
            case events.Measured() if ended := self.ledger.rounds.get(fact.round):
                ended.outcome, ended.test = fact.numbers, fact.test
                self.ledger.end(ended, self._now)
            case events.Handed():
                self._hand(event, fact)
            case events.Skipped():
                self._skip(event, fact)
            case events.Ruled():
                self._rule(event, fact)
            case events.Configured():
                self._configure(fact)
            case events.Imported():
                self._import(event, fact)
            case events.Cut():
                names = [self.wordings.renamed(fact.name, event.wording)] if fact.name else self.classes.names
                self.cuts |= dict.fromkeys(names, fact.rule)
            case events.Framed():
                self.frames[fact.frame.name] = fact.frame
            case events.Sampled():
                self._sample(event, fact)
            case events.Rematched():
                self._rematch(fact.rows)
            case events.Noted():
                self.notes.write(fact, event.by, self._now)
            case events.Paired():
                self.pairings.append(event.uid)

    @property
    def _now(self) -> int:
        """The place of the present event."""
        return len(self.live)

    def _row(self, of: Item | Slot) -> int | None:
        return self._locate(of.key) if of.key and self._locate else of.row

    def _said(self, event: Event, says: Verdicts) -> Verdicts:
        self._note_wording(event)
        return self.wordings.translated(says, event.wording)

    def _note_wording(self, event: Event) -> None:
        if event.wording in self.wordings.outdated:
            self.last_used[event.wording] = self._now

    # Settings and rows

    def _configure(self, fact: events.Configured) -> None:
        changed = {name for name, value in fact.settings.items() if self.settings.get(name, ...) != value}
        self.settings, before = self.settings | fact.settings, self.team
        self.team = Team(tuple(self.settings.get("team") or ()), self.settings.get("overlap", OVERLAP))
        self.former_names |= (fact.renamed or {}).keys()
        if changed & {"policy", "goal"}:
            self._policy_start = len(self.rounds)
        if changed & {"policy", "goal", "team"}:
            self.ledger.start_afresh(self._now)
            left = (each for each in self.ledger.open_assignments() if before.counts_on(each.seat))
            self.ledger.hand_back((each for each in left if not self.team.counts_on(each.seat)), self._now)
        if fact.settings.keys() & {"policy", "prices", "budget"}:
            for patience in self.ledger.patience.values():
                patience.skips.clear()  # new terms, so every kind of task is offered again
        if changed & {"columns", "rows"}:
            self.renewed = self._now

    def _rematch(self, rows: dict[str, Item]) -> None:
        moved = {old: replace(item, row=self._row(item)) for old, item in rows.items()}
        self.labels.move(moved)
        self.notes.move({old: new.key or old for old, new in moved.items()})
        self.ledger.move({old: Slot("label", new.key, new.row, new.text) for old, new in moved.items()})
        self._drawn = {drawn[0].key: drawn for drawn in self._drawn.values()}
        if any(old != new.key for old, new in moved.items()):
            self.given = {}

    # Assignments

    def _begin(self, kind: type[Asked], number: int, event: Event, plan: events.Planned) -> Asked:
        seat, target = Seat(plan.seat, plan.role), self.wordings.renamed(plan.target, event.wording)
        slots = [
            Assignment(slot.kind, slot.key, self._row(slot), slot.text, seat, event.uid, place, event.wording)
            for place, slot in enumerate(plan.slots)
        ]
        decided = plan.policy, plan.arm, plan.reason, plan.numbers, slots, target, self._now, event.uid, plan.lag
        asked = kind(number, *decided, seat, plan.again, event.wording, plan.model, spent=self.spent)
        self._note_wording(event)
        self.ledger.begin(asked)
        return asked

    def _sample(self, event: Event, drawn: events.Sampled) -> None:
        """Begin a check, in place of what its seat still owes of earlier ones. Other seats keep theirs."""
        seat = Seat(drawn.plan.seat, drawn.plan.role)
        for earlier in self.audits:
            self.ledger.hand_back(self.ledger.owed(seat, earlier), self._now)
        if self.audits and drawn.frame_name is None:
            self.audits[-1].replaced = True
        sample = self._begin(Sample, len(self.audits), event, drawn.plan)
        sample.chances, sample.frame = drawn.chances, self.frames.get(drawn.frame_name or "")
        sample.rows, sample.terms = self.settings.get("rows", 0), {"columns": self.settings.get("columns")}
        # Formats 1 and 2 did not list the rows that were answered by then.
        sample.closed = drawn.closed or Frame.of_keys(self._settled_for(sample))
        self.audits.append(sample)
        for assignment in sample.slots:
            self._drawn.setdefault(assignment.key, []).append(assignment)
            if self.is_in_force(sample):
                self.labels.hold_out(assignment.key or "", sample.number)

    def _settled_for(self, sample: Sample) -> list[str]:
        answered = [*self.examples, *self.set_aside]
        return list(filter(self.labels.is_settled, answered)) if self.is_in_force(sample) else answered

    def _check_on(self, event: Event, key: str | None) -> int | None:
        """The check that has drawn this row, however and whenever the row gets its answer."""
        for assignment in reversed(self._drawn.get(key, ())):
            sample = self.audits[self.ledger.rounds[assignment.origin].number]
            is_of_it = sample.wording == event.wording or self.is_in_force(sample)
            if assignment.state != "returned" and is_of_it and sample.speaks_under(self.settings):
                return sample.number
        return None

    def _hand(self, event: Event, fact: events.Handed) -> None:
        assignments = [found for origin, place in fact.assignments if (found := self.ledger.find(origin, place))]
        if fact.sheet is None:
            self.ledger.hand_back(self.ledger.recall_checks(assignments), self._now, fact.cost)
        for assignment in assignments if fact.sheet else ():
            self.ledger.hand_over(assignment, Seat(fact.sheet, "sheet", bool(fact.anonymous)), event.wording)

    def _respond(
        self, event: Event, reply: events.Voted | events.Skipped, slot: Item | Slot
    ) -> tuple[Round | None, Seat]:
        """Close what this answers. Returns its round, unless that is gone or has this answer already, and its seat."""
        assignment, asked = self.ledger.find(reply.round, reply.place), None
        seat = assignment.seat if assignment else self.team.seat(event.by)
        if assignment and assignment.state != "closed":
            self.ledger.close(assignment, self._now)
            (asked := self.ledger.rounds[assignment.origin]).responses.append(self._now)
            if assignment.kind == "negate" and assignment.text:
                self.offered.add(assignment.text)
        if slot.kind == "label":
            self.ledger.close_row(slot.key, seat, event.by, self._now)
        return asked, seat

    # Answers

    def _vote_of(
        self, event: Event, says: Verdicts, rank: Rank, seat: Seat, seconds: float | None, was_asked: bool
    ) -> Vote:
        said = self._said(event, says)
        return Vote(event.by, said, rank, event.time, seconds, seat.name, event.wording, self._now, was_asked)

    def _example(self, event: Event, fact: events.Voted, seat: Seat, **more: Any) -> Example:
        item, vote = fact.item, self._vote_of(event, fact.says, fact.rank, seat, fact.seconds, fact.round is not None)
        says = vote.says
        known = self._now, item.kind, any(says.values()), item.text, item.key, self._row(item), fact.source, fact.cost
        more |= {"time": event.time, "seconds": fact.seconds, "by": event.by, "wording": event.wording}
        more |= {"row_id": item.id, "vector": item.vector}
        return Example(*known, item.values, original=item.original, says=says, votes=(vote,), **more)

    def _vote(self, event: Event, fact: events.Voted) -> None:
        (asked, seat), item = self._respond(event, fact, fact.item), fact.item
        in_round = asked.number if asked and not asked.is_sample else None
        example = self._example(event, fact, seat, round=in_round, audit=self._check_on(event, item.key))
        self.labels.cast(item.key or event.uid, example)
        if example.label:
            self.notes.drop_reason(item.key or event.uid, event.by)
        self._pay(event, item.kind, fact.source, fact.cost)
        self.ledger.patience[seat].answered(item.kind)
        if fact.seconds is not None and fact.source not in UNASKED:
            self.pace.record(event.by, item.kind, fact.seconds)
        if asked:
            found = example.label if asked.is_sample else bool(example.says.get(asked.target))
            asked.answers.append(example if found == example.label else replace(example, label=found))
            asked.positives += found
            asked.cost += example.cost
            asked.spent = self.spent

    def _sweep(self, event: Event, sweep: events.Swept) -> None:
        """Take labels that were given in bulk.

        They close no assignment, since a closed one is evidence. Only a check still asks for these rows.
        """
        for fact in sweep.votes:
            key, example = fact.item.key or "", self._example(event, fact, self.team.seat(event.by))
            votes = (example.votes[0]._replace(bulk=True),)
            self.labels.cast(key, replace(example, votes=votes, corrected=key in self.examples))
            if example.label:
                self.notes.drop_reason(key, event.by)
        self._pay(event, "label", sweep.votes[0].source, sum(fact.cost for fact in sweep.votes))

    def _advise(self, event: Event, fact: events.Voted | events.Skipped) -> None:
        """An assistant pays from a purse of its own. Its vote is never a label, and its skip sets no row aside."""
        if isinstance(fact, events.Skipped):
            kind, key, row, text = fact.slot
            item = Item(kind, key, row, text) if kind == "label" else Item(kind, original=text)
            fact = events.Voted(item, {}, "assistant", "assistant", fact.cost, fact.round, fact.place)
        if assignment := self.ledger.find(fact.round, fact.place):
            self.ledger.close(assignment, self._now)
        answer = self._example(event, fact, Seat(event.by, "assistant"))
        self.ledger.calls.setdefault(event.by, Calls()).replied(answer, fact.round)
        self.labels.advise(fact.item.key or event.uid, answer)

    def _skip(self, event: Event, fact: events.Skipped) -> None:
        (asked, seat), slot = self._respond(event, fact, fact.slot), fact.slot
        self._pay(event, slot.kind, asked.arm if asked else "skip", fact.cost)
        if not (asked and asked.is_check):
            self.ledger.patience[seat].skipped(slot.kind)
        self.labels.skip(slot._replace(row=self._row(slot)), seat.name or event.by, event.wording)

    def _import(self, event: Event, fact: events.Imported) -> None:
        self.labels.retract_known([*(vote.item.key or "" for vote in fact.votes), *(fact.emptied or ())])
        for vote in fact.votes:
            example = self._example(event, vote, Seat(), audit=self._check_on(event, vote.item.key))
            self.labels.cast(vote.item.key or "", example)
        self.given |= {row: (key, self._said(event, says)) for row, key, says in fact.given}

    def _rule(self, event: Event, ruling: events.Ruled) -> None:
        seat = self.team.seat(event.by)
        for name in ruling.items:
            before = self.examples.get(name)
            if ruling.says is None:
                self.labels.clear(name)
            else:
                vote = self._vote_of(event, ruling.says, "ruling", seat, seconds=None, was_asked=False)
                self.labels.rule(name, self._now, vote, ruling.text)
                if any(vote.says.values()):
                    self.notes.drop_reason(name, event.by)
            if before:
                self.ledger.close_row(before.key, seat, event.by, self._now)
            if before and before.row is None and (ruling.says is None or ruling.text):
                if ruling.text and before.text in self.offered:
                    self.offered.add(ruling.text)
                self.ledger.reword(before.text, ruling.text)

    def _pay(self, event: Event, kind: Kind, source: str, cost: float) -> None:
        if cost:
            self.spent_units += to_units(cost)
            self.payments.append(Payment(self._now, kind, source, cost, event.by))
