"""A history as it bears on one class. All that learns, chooses or measures sees only such a view, and so is binary."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from nbmetaal.core.arrays import Bools
from nbmetaal.core.assignments import Seat, Slot
from nbmetaal.core.consensus import label_of
from nbmetaal.core.rounds import Round
from nbmetaal.core.samples import Sample
from nbmetaal.core.votes import Example
from nbmetaal.journal.history import History

NO_TEAM = Seat()


class ClassView:
    """An example's `label` is whether it is of this class, and one that does not say is left out.

    `labelled` is `history.examples` with its conflicts decided. `own` says which rows the seat may be asked.
    """

    def __init__(
        self,
        history: History,
        name: str,
        labelled: Mapping[str, Example],
        seat: Seat = NO_TEAM,
        own: Bools | bool = True,
    ) -> None:
        self.history, self.name, self._labelled, self.seat, self.own = history, name, labelled, seat, own
        self._wordings = wordings = history.wordings
        earlier = {place: wording for wording, place in history.last_used.items() if not wordings.asks(wording, name)}
        self.since = max(earlier, default=0)  # the place of the last round or vote that meant another class
        self.former = wordings.former(earlier.get(self.since), name)  # its description before the last change
        self.latest = history.ledger.latest.get(seat)  # the seat's last round

    @cached_property
    def examples(self) -> dict[str, Example]:
        seen = zip(self._labelled, self._each_seen(self._labelled.values()), strict=True)
        return {item: example for item, example in seen if example}

    def trainable(self) -> list[Example]:
        return self._not_held_out(self.examples.values())

    def positives(self) -> list[Example]:
        """The positives among `trainable`, found quickly enough to ask this of every class."""
        return self._all_seen(self._not_held_out(each for each in self._labelled.values() if each.says.get(self.name)))

    def timely(self, examples: list[Example]) -> list[Example]:
        """The examples without the last few of this seat's last round, which the next model does not wait for."""
        last = self.latest
        late = set(last.responses[max(0, len(last.slots) - last.lag) :]) if last and last.lag else set()
        examples = [example for example in examples if example.id not in late]
        if not (last and last.again and (again := {answer.key for answer in last.answers if answer.id in late})):
            return examples
        return self._all_seen(_before_last_vote(each) if each.key in again else each for each in examples)

    def timely_advice(self) -> list[Example]:
        """The assistants' answers that had come by the last answer that the next model waits for."""
        last = self.latest
        awaited = last.responses[: len(last.slots) - last.lag] if last and last.lag else []
        return [reply for reply in self.advice() if not awaited or reply.id < awaited[-1]]

    def advice(self) -> list[Example]:
        """Assistants' answers, but for those on rows that a person has set aside or under an earlier description."""
        given = (reply for reply in self.history.labels.advice.values() if reply.key not in self.history.set_aside)
        return self._all_seen(reply for reply in given if self.is_asked_by(reply.wording))

    def doubted(self) -> dict[str, Example]:
        """The answers on rows that were given under an earlier description, and may not hold."""
        on_rows = ((key, each) for key, each in self.examples.items() if each.row is not None) if self.since else ()
        doubted = ((key, example) for key, example in on_rows if self._wordings.is_doubted(example, self.name))
        return {key: example for key, example in doubted if not self.history.labels.is_passed(key)}

    def is_asked_by(self, wording: str | None) -> bool:
        """Whether a question in this wording is about the class as it is now."""
        return self._wordings.asks(wording, self.name)

    def is_own(self, row: int | None) -> bool:
        return row is not None and bool(self.own if isinstance(self.own, bool) else self.own[row])

    def closed_rows(self) -> list[int]:
        """The rows that have an answer for this class, were skipped, or belong to a check."""
        history, labels = self.history, self.history.labels
        checked = (each for each in history.examples.values() if each.audit is not None)
        passed = (
            history.examples[key] for key in labels.skips.keys() & history.examples.keys() if labels.is_passed(key)
        )
        records: tuple[Example | Slot, ...] = (*self.examples.values(), *history.set_aside.values(), *checked, *passed)
        return [record.row for record in records if record.row is not None]

    def rounds(self) -> list[Round]:
        """The rounds that the present policy decided for this class."""
        return [past for past in self.history.policy_rounds(self.seat) if past.target == self.name]

    def samples(self) -> list[Sample]:
        """The checks that asked about this class as it is now, in today's columns."""
        about_it = (sample for sample in self.history.audits if self.is_asked_by(sample.wording))
        return [sample for sample in about_it if sample.speaks_under(self.history.settings)]

    def _not_held_out(self, examples: Iterable[Example]) -> list[Example]:
        return [example for example in examples if example.audit is None or not self.history.is_held_out(example)]

    def _all_seen(self, examples: Iterable[Example]) -> list[Example]:
        return list(filter(None, self._each_seen(examples)))

    def _each_seen(self, examples: Iterable[Example]) -> list[Example | None]:
        """Most are in today's wording, with this class's verdict as their label, and so stay as they are."""
        name, outdated = self.name, self._wordings.outdated
        return [
            each
            if each.says.get(name) is each.label and each.wording not in outdated and len(each.votes) < 2
            else self._seen(each)
            for each in examples
        ]

    def _seen(self, example: Example) -> Example | None:
        verdict = None if example.wording in self._wordings.outdated else example.says.get(self.name)
        if verdict is None and (verdict := self._wordings.verdict(example, self.name)) is None:
            return None
        if len(example.votes) > 1:
            return replace(example, label=verdict, about=self.name)
        return example.labelled(verdict)


def _before_last_vote(example: Example) -> Example:
    votes = example.votes[:-1]
    return replace(example, votes=votes).decided_by(*label_of(votes)) if votes else example
