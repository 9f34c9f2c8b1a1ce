"""What `stop_signal()` says under `FindAll`: a statistical statement, and beside it a guess."""

from __future__ import annotations

import math
from bisect import bisect_left
from functools import cached_property

import numpy as np

from nbmetaal.core.arrays import Bools, Floats
from nbmetaal.core.folding import counted
from nbmetaal.goals.find_bound import Bound
from nbmetaal.goals.find_reading import Reading

LEAST_FOR_GUESS = 20  # rows that were read in the ranking's order
SLOWING = 0.5, 1.0  # each doubling of the reading is guessed to find between these shares of what the last one did
LARGE_TABLE = 5000  # unread rows; of fewer, reading on is hardly longer than a sample
WORTH_A_SAMPLE = 0.8  # of the reading that is left


def percent_down(share: float) -> str:
    """Rounding a lower bound up would claim too much."""
    return f"{math.floor(100 * share + 1e-9)}%"


class FindSignal:
    """`stop` and `at_least` hold with the confidence, however often they are looked at. The rest is a guess.

    Only people's answers count, and a row that the table repeats counts once. `found` and `read` count the labels
    as they stand, while the claims rest only on rows that are decided.
    """

    def __init__(self, reading: Reading, recall: float, confidence: float) -> None:
        self.recall, self.confidence = recall, confidence
        self._strict, self._reading = reading, reading.at_face_value()
        self._bound = Bound(reading.draws, recall, confidence)
        self.in_bulk = len(reading.in_bulk)  # labelled in bulk, which the claims take as unread
        self._found_in_bulk = sum(each.label for each in reading.in_bulk.values())
        self.found = int((reading.positive & ~reading.mask(reading.conflicts)).sum()) + self._found_in_bulk
        self.read, self.unread = int(reading.read.sum()) + self.in_bulk, self._reading.draws.unread - self.in_bulk
        self._hidden = int(self._reading.undecided.sum())  # skipped or passed over, so each may be a positive
        self.undecided = self._hidden - int(self._reading.undecided[list(reading.in_bulk)].sum())
        self.read_once, self.conflicts = len(reading.read_once), len(reading.conflicts)
        self.half_read = len(reading.half_read)  # excluded by one of two readers, and skipped by the other
        self.waiting_for = reading.waiting_for  # the names whose answers hold up the advice, and how many each owes
        self.stop = not self.read_once and self._bound.is_reached

    @cached_property
    def has_read_enough(self) -> bool:
        """Whether `stop` needs no new rows, if the second readings and the rulings bear out the labels."""
        return self.stop or Bound(self._reading.draws, self.recall, self.confidence).is_reached

    @cached_property
    def excluded(self) -> list[int]:
        """The rows that were read and do not fit."""
        reading = self._strict
        in_bulk = reading.mask([row for row, each in reading.in_bulk.items() if not each.label])
        return np.flatnonzero(reading.read & ~reading.positive & ~reading.mask(reading.conflicts) | in_bulk).tolist()

    @property
    def addition(self) -> str:
        """Why the share has fallen, while rows that the table has gained hold up the advice. Else it is empty."""
        added = self._strict.added
        if self.has_read_enough or not (unread := int((added & ~self._strict.read).sum())):
            return ""
        return (
            f"The data has gained {counted(int(added.sum()), 'new row')}, with {unread:,} still unread. "
            "Your answers stand, but any new row may fit, so the share found is less sure."
        )

    @property
    def most(self) -> int:
        """The most positives that the table can hold."""
        return max(self._bound.most + self._found_in_bulk, self.found)

    @property
    def at_least(self) -> float:
        """The share of the positives that has been found, at the least."""
        return self._strict.draws.found / most if (most := self.most - self._found_in_bulk) else 1.0

    @property
    def left(self) -> int | None:
        """A guess at the positives that are still unread."""
        return None if self._to_come is None else round(float(self._to_come[-1]))

    @cached_property
    def more_to_read(self) -> int | None:
        """A guess at how many more rows it takes until `stop`."""
        return 0 if self.has_read_enough else None if self._to_come is None else self._needed(self._to_come)

    @cached_property
    def sample(self) -> int | None:
        """The size of a random sample, drawn with `audit`, if that is guessed to reach `stop` sooner."""
        if self._to_come is None or self.unread < LARGE_TABLE or not self.more_to_read:
            return None
        needed = self._needed(np.linspace(0, self._to_come[-1], len(self._to_come)))
        return needed if needed < WORTH_A_SAMPLE * self.more_to_read else None

    @cached_property
    def _to_come(self) -> Floats | None:
        """The finds to expect after each number of further rows, if they go on slowing as they have."""
        finds = self._reading.ranked_finds
        if len(finds) < LEAST_FOR_GUESS or not self.found:
            return None
        before, last = finds[len(finds) // 4 : len(finds) // 2].sum(), finds[len(finds) // 2 :].sum()
        further = np.arange(self.unread + self.in_bulk - self._hidden + 1)
        slowing, doublings = np.clip((last + 1) / (before + 2), *SLOWING), np.log2(1 + further / len(finds))
        share = doublings if slowing == 1 else slowing * (1 - slowing**doublings) / (1 - slowing)
        return np.minimum((last + 0.5) * share, further)

    def _needed(self, to_come: Floats) -> int:
        answers: Bools = np.diff(np.round(to_come)) > 0

        def is_enough(count: int) -> bool:
            draws = self._reading.draws.followed_by(answers[:count], self._hidden)
            return Bound(draws, self.recall, self.confidence).is_reached

        # To within a fiftieth, which is finer than the guess is.
        counts = sorted({*np.geomspace(1, len(answers) + 1, 1 + int(50 * math.log(len(answers) + 1))).astype(int)})
        return min(int(counts[min(bisect_left(counts, True, key=is_enough), len(counts) - 1)]), len(answers))

    @property
    def reason(self) -> str:
        """The statement alone."""
        if self.has_read_enough and not self.stop:
            return f"{'Enough' if self.unread else 'Every row'} is read for now. {self.outstanding}"
        if not self._strict.draws.unread:
            return f"You can stop: every row is read, so you have found all {self.found:,}."
        sure = f"{100 * self.confidence:g}% confidence"
        if not self._strict.positive.any():
            alone = " one at a time" * bool(self.in_bulk)
            none = f"None of the {counted(self.read - self.in_bulk, 'row')} read{alone or ' so far'} fits."
            none = none if self.read > self.in_bulk else f"No row is read{alone} yet."
            return f"You can stop. {none} With {sure} there is none." if self.stop else f"Keep going. {none}"
        share = "all" if self.at_least >= 1 else f"at least {percent_down(self.at_least)}"
        bound = f"with {sure} you have found {share} of the positives."
        return f"You can stop: {bound}" if self.stop else f"Keep going until {100 * self.recall:g}%: {bound}"

    @property
    def outstanding(self) -> str:
        """What others, or a ruling, must still supply. Empty if there is nothing."""
        owed = [f"{name} to read {counted(count, 'row')}" for name, count in self.waiting_for.items()]
        unsettled = [counted(self.conflicts, "conflict")] * bool(self.conflicts)
        unsettled += [f"{counted(self.half_read, 'row')} that one of the two readers skipped"] * bool(self.half_read)
        if twice := self._strict.both_ways:
            rows = f"row{'s' * (len(twice) > 1)} {', '.join(map(str, sorted(twice)))}"
            unsettled.append(f"{counted(len(twice), 'row')} that a check found answered both ways ({rows})")
        if self.stop:
            return f"{' and '.join(unsettled)} without a ruling cannot change that." * bool(unsettled)
        owed += [f"a ruling on {each}" for each in unsettled]
        owed += [f"{name}, who has read less of their part" for name in [self._strict.slowest] if name]
        return f"The advice to stop waits for {', and for '.join(owed)}." if owed else ""

    @property
    def statement(self) -> str:
        """With what is outstanding."""
        return self.reason if self.outstanding in self.reason else f"{self.reason} {self.outstanding}"

    def __str__(self) -> str:
        sentences = [self.statement, *filter(None, [self.addition])]
        if self.found and self.unread:
            sentences.append(f"That is {self.found:,} in {self.read:,} rows read, with {self.unread:,} unread.")
        if (skipped := self._hidden - len({turn.row for turn in self._reading.gaps})) and not self.stop:
            sentences.append(f"Any of the {skipped:,} skipped rows may be a positive, so decide them too.")
        if self.in_bulk:
            sentences.append(
                f"Labels in bulk are no evidence, so the bound takes {counted(self.in_bulk, 'row')} as unread."
            )
        if self.more_to_read:
            sentences.append(f"A guess: about {self.left:,} left, and {self.more_to_read:,} more rows to read.")
        if self.sample:
            sentences.append(f"A quality check of about {self.sample:,} random rows may get there sooner.")
        return " ".join(sentences)

    __repr__ = __str__
