"""The one model of wrong answers: a vote is a noisy reading of an item's class.

Each labeller has a rate of false yeses and a rate of misses, as in Dawid and Skene (1979). What the classifier would
say of an item without its answer is the prior for its class, as in Raykar and others (2010). That tells a labeller who
misses positives from a colleague who makes them up, which their votes alone cannot. The rates are summed over on a
grid, so that a few votes leave a labeller as careful as most people are.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from nbmetaal.core.arrays import Bools, Floats, Ints, log_odds
from nbmetaal.core.votes import Example

KNOWN = ("known",)  # the labeller of `labels=`, under a name that no person can have
# Most people are careful, and those who are not miss more positives than they make up.
FALSE_YESES = {0.002: 0.86, 0.015: 0.04, 0.04: 0.035, 0.08: 0.03, 0.14: 0.02, 0.25: 0.01, 0.45: 0.005}
MISSES = {0.01: 0.72, 0.05: 0.1, 0.1: 0.06, 0.2: 0.05, 0.35: 0.03, 0.5: 0.025, 0.7: 0.01, 0.9: 0.005}
CAREFUL = 0.008, 0.08  # up to these rates a surprising answer is likelier to be news than a mistake
CAREFUL_KNOWN = 0.03  # for the false yeses of known labels, which nobody can be asked to confirm
# Asked again, some people judge afresh, and others mostly repeat what they said, right or wrong.
REPEATING = {0.0: 0.5, 0.9: 0.5}
DOUBT = 0.03  # the chance of carelessness, or of care, that is still worth a question
TRIFLE = 0.1  # in log-odds
PASSES = 6  # over a team, since each one's rates bear on what the others' votes mean

_AXES = FALSE_YESES, MISSES, REPEATING
_FALSE_YES, _MISS, _REPEATING = np.array(list(product(*_AXES))).T
_MAKES_UP = np.greater(_FALSE_YES, CAREFUL[0])
_LOG_PRIOR = np.log(list(product(*(axis.values() for axis in _AXES)))).sum(axis=1)


# One vote on one class: who cast it, whether it is a yes, and whether it is a ruling, which is taken for true.
Word = tuple[Hashable, bool, bool]


def words_of(example: Example) -> list[Word]:
    """The votes on the class that the example is seen for. Known labels are one labeller's, whoever passed them."""
    if example.key is None or not example.votes:
        return [(None, example.label, True)]
    name = example.about
    said = [(vote, vote.says[name]) for vote in example.votes if name in vote.says] if name else []
    return [
        (KNOWN if vote.rank == "known" else vote.by, yes, vote.rank == "ruling")
        for vote, yes in said or [(example.votes[-1], example.label)]
    ]


@dataclass(frozen=True, eq=False)
class Readings:
    """The arrays from `item` on have an entry for each labeller of each item."""

    labellers: list[Hashable]
    ruled: Floats  # for each item: 1 or 0, or NaN without a ruling
    item: Ints
    labeller: Ints
    first: Bools
    last: Bools
    repeated: Bools

    @cached_property
    def is_shared(self) -> Bools:
        """For each item, whether it has a ruling or the votes of several labellers."""
        return (np.bincount(self.item, minlength=len(self.ruled)) > 1) | ~np.isnan(self.ruled)

    @classmethod
    def of(cls, items: Iterable[Sequence[Word]]) -> Readings:
        """From each item's votes, the earliest first."""
        labellers: dict[Hashable, int] = {}
        lines: dict[tuple[int, int], tuple[bool, bool, bool]] = {}
        ruled: list[float] = []
        for item, words in enumerate(items):
            ruled.append(np.nan)
            for by, yes, is_ruling in words:
                if is_ruling:
                    ruled[item] = yes
                else:
                    earlier = lines.get(place := (item, labellers.setdefault(by, len(labellers))))
                    lines[place] = (earlier[0], yes, True) if earlier else (yes, yes, False)
        places, said = np.array(list(lines), int).reshape(-1, 2), np.array(list(lines.values()), bool).reshape(-1, 3)
        return cls(list(labellers), np.array(ruled, dtype=float), *places.T, *said.T)


class Mistakes:
    """The labellers' rates, and what their votes then say of each item.

    Args:
        readings: The votes.
        odds: Each item's log-odds before any vote.
        clear: Where those are sure enough to judge a lone vote by. Elsewhere a surprise is the classifier's mistake.
    """

    def __init__(self, readings: Readings, odds: Floats, clear: Bools) -> None:
        self.readings, count = readings, len(readings.labellers)
        item, ruled = readings.item, readings.ruled[readings.item]
        is_shared = readings.is_shared[item]
        is_judged = clear[item] | is_shared
        used = np.flatnonzero(is_judged | readings.repeated)
        traits = np.column_stack([readings.first, readings.last, readings.repeated, is_judged, is_shared])[used]
        self.belief = softmax(np.tile(_LOG_PRIOR, (count, 1)), axis=1)
        for _ in range(PASSES if count > 1 else 1):
            own = self._weights(*self.expected_rates)
            others = odds[item] + np.bincount(item, own)[item] - own
            chances = np.where(np.isnan(ruled), expit(others), ruled)
            # Votes that are alike but for a trifle in their chance are worked out once.
            steps = np.rint(log_odds(chances[used]) / TRIFLE).astype(int)
            kinds = np.column_stack([steps, traits])
            _, places, kind = np.unique(kinds @ [32, 16, 8, 4, 2, 1], return_index=True, return_inverse=True)
            counts = sparse.csr_array((np.ones(len(used)), (readings.labeller[used], kind)), (count, len(places)))
            fits = _log_likelihoods(expit(TRIFLE * steps[places]), *kinds[places, 1:].T.astype(bool))
            self.belief = softmax(_LOG_PRIOR + counts @ fits, axis=1)

    @property
    def expected_rates(self) -> tuple[Floats, Floats]:
        """Each labeller's shares of false yeses and of misses."""
        return self.belief @ _FALSE_YES, self.belief @ _MISS

    @property
    def typical_rates(self) -> tuple[Floats, Floats]:
        """The same as geometric means, which a slight chance of carelessness hardly moves."""
        return np.exp(self.belief @ np.log(_FALSE_YES)), np.exp(self.belief @ np.log(_MISS))

    @property
    def is_careless(self) -> Bools:
        false_yeses, misses = self.typical_rates
        most = [CAREFUL_KNOWN if labeller == KNOWN else CAREFUL[0] for labeller in self.readings.labellers]
        return (false_yeses > most) | (misses > CAREFUL[1])

    def is_in_doubt(self, labeller: Hashable) -> bool:
        """Whether their votes leave it open if they make up positives."""
        own = self.belief[[each == labeller for each in self.readings.labellers]]
        return bool(DOUBT < own[:, _MAKES_UP].sum() < 1 - DOUBT)

    def chances(self, odds: Floats, rates: tuple[Floats, Floats]) -> Floats:
        """That each item is a positive, given these log-odds and its votes."""
        readings = self.readings
        chances = expit(odds + np.bincount(readings.item, self._weights(*rates), len(odds)))
        # A second word is believed as far as its labeller judges afresh.
        again = np.flatnonzero(readings.repeated & ~readings.is_shared[readings.item])
        afresh, items = (self.belief @ (_REPEATING == 0))[readings.labeller[again]], readings.item[again]
        chances[items] += afresh * (readings.last[again] - chances[items])
        return np.where(np.isnan(readings.ruled), chances, readings.ruled)

    def _weights(self, false_yeses: Floats, misses: Floats) -> Floats:
        """What each labeller's last word adds to the log-odds."""
        readings = self.readings
        yes, no = np.log((1 - misses) / false_yeses), np.log(misses / (1 - false_yeses))
        return np.where(readings.last, yes[readings.labeller], no[readings.labeller])


def _log_likelihoods(
    chances: Floats, first: Bools, last: Bools, repeated: Bools, is_judged: Bools, is_shared: Bools
) -> Floats:
    """Of each reading at each point of the grid. A second word is judged given the first."""
    first, last = first[:, None], last[:, None]
    # Lone noes on unlikely rows show no misses: they would only show that the classifier expects too many positives.
    miss = np.where((is_shared | (chances > 0.5))[:, None], _MISS, _MISS.min())
    positive = chances[:, None] * np.where(first, 1 - miss, miss)
    either = positive + (1 - chances[:, None]) * np.where(first, _FALSE_YES, 1 - _FALSE_YES)
    fits = np.log(either) * is_judged[:, None]
    after, first, last = (positive / either)[repeated], first[repeated], last[repeated]
    yes = after * (1 - miss[repeated]) + (1 - after) * _FALSE_YES
    fits[repeated] += np.log(_REPEATING * (first == last) + (1 - _REPEATING) * np.where(last, yes, 1 - yes))
    return fits
