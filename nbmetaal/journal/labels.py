"""The votes on each item, and the labels that they come to by rank and majority."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from nbmetaal.core.assignments import Slot
from nbmetaal.core.consensus import Ballot, ballot_of, is_contested, label_of
from nbmetaal.core.votes import Example, Item, Vote
from nbmetaal.journal.wordings import Wordings


class Labels:
    """An item is named by its row's key, or by the identity of the event that wrote its text."""

    def __init__(self, wordings: Wordings) -> None:
        self._wordings = wordings
        self.examples: dict[str, Example] = {}  # the items that people have labelled, in the order that they did
        self.advice: dict[tuple[str | None, str], Example] = {}  # each assistant's last answer on each item
        self.set_aside: dict[str, Slot] = {}  # rows that have no label, since they were skipped or cleared
        self.skips: dict[str, dict[str | None, str | None]] = {}  # who skipped each row, and under which wording
        self.withdrawn: dict[str, Example] = {}  # items that were cleared, as they were before
        self.displaced: dict[str, Example] = {}  # the labels in bulk that a check's answers have taken the place of
        self.paid: dict[str, float] = {}  # what each row that ever had a label cost
        self.earlier_texts: defaultdict[str, list[str | None]] = defaultdict(list)
        self.shared: dict[str, Ballot] = {}  # the items that several people have voted on
        self.contested: set[str] = set()  # those of them on which people disagree, with no ruling
        self.shared_changes = 0  # it grows whenever one of those does
        self._cast: dict[str, list[Example]] = {}  # each vote, as the example that it would make alone
        self._mixed: set[str] = set()  # the items with votes under several wordings

    # How a row stands

    def is_settled(self, key: str) -> bool:
        """Whether the row was skipped, or has an answer that needs no repeating."""
        example = self.examples.get(key)
        return key in self.set_aside or bool(example and self._wordings.is_current(example)) or self.is_passed(key)

    def is_in_bulk(self, key: str) -> bool:
        return key in self.examples and self.examples[key].in_bulk

    def is_passed(self, key: str) -> bool:
        """Whether somebody has skipped the row as the classes are today."""
        return key in self.skips and not self._wordings.outdated.issuperset(self.skips[key].values())

    def votes(self, key: str) -> tuple[Vote, ...]:
        """The row's votes, unless the classes have changed so that it must be asked again."""
        example = self.examples.get(key)
        return example.votes if example and self._wordings.is_current(example) else ()

    def readers(self, key: str) -> set[str | None]:
        """The people who have voted on the row or skipped it."""
        return {vote.by for vote in self.votes(key) if vote.rank == "person"} | self.skips.get(key, {}).keys()

    def has_had_say(self, name: str | None, key: str) -> bool:
        """Whether this labeller or seat has voted on the row or skipped it. A known label is everybody's say."""
        spoken = any(name in (vote.by, vote.seat) or vote.rank == "known" for vote in self.votes(key))
        return spoken or name in self.skips.get(key, ())

    # Changes

    def cast(self, name: str, alone: Example) -> None:
        """Add a person's vote, which comes as the example that it would make if it were the item's only one."""
        if alone.key:
            self.paid[name] = alone.cost + self.paid.get(name, 0)
        if alone.text is None:  # it was erased from a copy of the session
            self.put_aside(Slot("label", alone.key, alone.row, None))
            return
        if alone.audit is not None and self.is_in_bulk(name):
            self.displaced[name] = self.examples[name]
        cast = self._cast[name] = [each for each in self._cast.get(name, ()) if not _gives_way(each.votes[0], alone)]
        if not cast and name in self.shared:
            self._share(name, ())
        earlier = {each.wording: each.votes[0] for each in cast}
        cast.append(alone)
        self.set_aside.pop(name, None)
        self.withdrawn.pop(name, None)
        if earlier and alone.wording not in earlier:
            self._mixed.add(name)
            self._compare(alone.votes[0], list(earlier.values()))
        self._update(name)

    def advise(self, name: str, answer: Example) -> None:
        if answer.says and answer.text is not None:
            self.advice[answer.by, name] = answer

    def rule(self, name: str, place: int, vote: Vote, text: str | None) -> None:
        """Correct an item, or bring back one that was cleared. An assistant's text becomes the person's."""
        before = self.examples.get(name) or self.withdrawn.get(name) or self._drop_advice(name)
        if before is None:  # its vote was lost with a damaged part of the file
            return
        if text:
            self.earlier_texts[name].append(before.text)
            self._cast[name] = [replace(each, text=text) for each in self._cast.get(name, ())]
        place, cost = place if name in self.examples else before.id, 0 if before.key else before.cost
        ruled = replace(before.decided_by(vote.says, 1.0, vote), id=place, cost=cost, text=text or before.text)
        self.cast(name, replace(ruled, votes=(vote,), wording=vote.wording, corrected=True))

    def clear(self, name: str) -> None:
        if example := self.examples.get(name):
            self._forget(name)
            self.put_aside(Slot("label", example.key, example.row, example.text))
        if example := example or self._drop_advice(name):
            self.withdrawn[name] = example

    def retract_known(self, names: list[str]) -> None:
        """Items that have only known labels become as if they never had any."""
        for name in names:
            if name in self.examples and self.examples[name].is_only_known:
                self._forget(name)
                del self.paid[name]

    def skip(self, slot: Slot, by: str | None, wording: str | None) -> None:
        if slot.key and slot.kind == "label":
            self.skips.setdefault(slot.key, {})[by] = wording
            self.put_aside(slot)

    def put_aside(self, slot: Slot) -> None:
        if slot.key and slot.key not in self.examples:
            self.set_aside[slot.key] = slot

    def move(self, moved: dict[str, Item]) -> None:
        """Rows go by other keys from now on. In merged files the new key may have votes already."""
        for old, item in moved.items():
            if (new := item.key or old) == old:
                self._complete(old, item)
                continue
            if example := self.examples.get(old) or self.withdrawn.get(old):
                self.earlier_texts[new] += [*self.earlier_texts.pop(old, ()), example.text]
            if example := self.withdrawn.pop(old, None):
                self.withdrawn[new] = _moved(example, item)
            if old in self.paid:
                self.paid[new] = self.paid.pop(old) + self.paid.get(new, 0)
            if skips := self.skips.pop(old, None):
                self.skips[new] = skips | self.skips.get(new, {})
            if self.set_aside.pop(old, None):
                self.put_aside(Slot("label", new, item.row, item.text))
            if cast := [_moved(each, item) for each in self._cast.get(old, ())]:
                self._forget(old)
                self._cast[new] = sorted([*cast, *self._cast.get(new, ())], key=lambda each: each.id)
                self.set_aside.pop(new, None)
                self._update(new)
        for by, old in [voice for voice in self.advice if voice[1] in moved]:
            self.advice[by, moved[old].key or old] = _moved(self.advice.pop((by, old)), moved[old])

    def _complete(self, key: str, item: Item) -> None:
        """The same row, of which more is known."""
        if key in self.examples:
            self._cast[key] = [_moved(each, item) for each in self._cast[key]]
            self.examples[key] = _moved(self.examples[key], item)

    def hold_out(self, key: str, sample: int) -> None:
        """A check has drawn a row that a colleague, on a file of their own, had answered already."""
        if self.votes(key) and not self.is_in_bulk(key):
            self._cast[key] = [replace(each, audit=sample) for each in self._cast[key]]
            self._update(key)

    def _drop_advice(self, name: str) -> Example | None:
        dropped = [self.advice.pop(voice) for voice in list(self.advice) if voice[1] == name]
        return replace(dropped[-1], source="amend", cost=0.0) if dropped else None

    def _forget(self, name: str) -> None:
        del self.examples[name], self._cast[name]
        self.skips.pop(name, None)
        self._mixed.discard(name)
        self._share(name, ())

    def _compare(self, vote: Vote, others: list[Vote]) -> None:
        """Either of two votes may be of the older wording. If that settles a doubt, other items' labels change."""
        wordings, settled = self._wordings, self._wordings.settled
        for other in others:
            wordings.compare(*sorted([other, vote], key=wordings.age, reverse=True))
        for name in sorted(self._mixed) if wordings.settled != settled else ():
            self._update(name)

    def _update(self, name: str) -> None:
        """The votes of the newest wording count, and older ones that still hold."""
        cast, wordings = self._cast[name], self._wordings
        example = cast[0]
        if len(cast) > 1:
            ages = [wordings.age(each) for each in cast]
            counted = [
                each for each, age in zip(cast, ages, strict=True) if age == min(ages) or wordings.is_current(each)
            ]
            example, votes = cast[ages.index(min(ages))], tuple(each.votes[0] for each in counted)
            corrected = any(each.corrected for each in counted)
            newest = min((vote.wording for vote in votes), key=wordings.distance)
            example = replace(example.decided_by(*label_of(votes)), votes=votes, corrected=corrected, wording=newest)
            self._share(name, votes)
        if name in self.examples and self.examples[name].id != example.id:
            del self.examples[name]
        cost = self.paid.get(name, cast[0].cost)
        self.examples[name] = example if cost == example.cost else replace(example, cost=cost)

    def _share(self, name: str, votes: tuple[Vote, ...]) -> None:
        ballot = ballot_of(votes)
        self.shared_changes += name in self.shared or len(ballot.words) > 1
        self.contested.discard(name)
        if len(ballot.words) > 1:
            self.shared[name] = ballot
            if is_contested(ballot):
                self.contested.add(name)
        else:
            self.shared.pop(name, None)


def _gives_way(earlier: Vote, later: Example) -> bool:
    """A vote in bulk yields to one on the row alone. An opinion stays beside a colleague's, or under a ruling."""
    vote = later.votes[0]
    stays = earlier.rank == "person" and (earlier.by, "person") != (vote.by, vote.rank) and later.audit is None
    return earlier.bulk and not (vote.bulk or vote.rank == "known" or stays)


def _moved(example: Example, item: Item) -> Example:
    example = replace(example, key=item.key, row=item.row, text=item.text, values=item.values)
    return replace(example, row_id=item.id, vector=item.vector)
