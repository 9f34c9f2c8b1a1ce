"""How many of the answers behind an estimate may be wrong, for one class.

A reading slips with one chance, which the rows that were read twice reveal. Which rows are read again depends only on
their first reading and on the model, so that choice does not bias it. Where two readings differ, neither counts and
the model's odds decide. An answer that was repeated is believed, though the intervals allow that it slipped twice.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import bdtr, expit, logit, softmax

from nbmetaal.core.arrays import Bools, Floats, Ints
from nbmetaal.core.votes import Example, Vote

RATES = np.array([0, 0.002, 0.005, 0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.065, 0.08, 0.1, 0.13, 0.17, 0.25])
NO_SLIPS = 0.98  # the prior for a rate of zero; two readings that differ rule that out, whatever it is
MISFIT = 0.4  # the log of a usual factor between the slips that the model's odds imply and the true number
MOST_DOUBT = 0.7  # of an answer that was repeated, however sure the model is of the opposite
SURE = 2.0  # in log-odds; to be judged by known labels, a model may dispute only those that it is so sure of
MOST_DISPUTED = 0.15  # of them; a model that is sure against more has not learned the class
UNSEEN = 3  # wrong ones that known labels may hold although the model contradicts none


@dataclass(frozen=True)
class Answers:
    """The answered rows. `lead` is by how many readings a row's label is ahead, and infinite if it is beyond doubt."""

    rows: Ints
    labels: Bools
    lead: Floats
    known: Bools  # whether its label was only passed in, and nobody has read it
    pairs: Ints  # of each row that was read twice: its place here, and its first two readings

    @classmethod
    def of(cls, examples: Sequence[Example], name: str) -> Answers:
        on_rows = [each for each in examples if each.row is not None]
        known = np.array([each.is_only_known for each in on_rows], dtype=bool)
        lead, pairs = np.ones(len(on_rows)), []
        for place, each in enumerate(on_rows):
            if len(each.votes) > 1 and len(said := _readings(each.votes, name)) > 1:
                lead[place] = 2 * said.count(each.label) - len(said)
                pairs.append((place, *said[:2]))
            if known[place] or (len(each.votes) > 1 and _is_settled(each, name)):
                lead[place] = np.inf
        rows, labels = np.array([each.row for each in on_rows], dtype=int), [each.label for each in on_rows]
        return cls(rows, np.array(labels, dtype=bool), lead, known, np.array(pairs, dtype=int).reshape(-1, 3))


def _readings(votes: Sequence[Vote], name: str) -> list[bool]:
    """A vote that nobody asked for is a correction, and takes the place of its author's earlier ones."""
    kept: list[Vote] = []
    for vote in (vote for vote in votes if vote.rank == "person" and name in vote.says and not vote.bulk):
        kept = [*(each for each in kept if vote.was_asked or each.by != vote.by), vote]
    return [vote.says[name] for vote in kept]


def _is_settled(example: Example, name: str) -> bool:
    """By a ruling on earlier votes, or by a reader who bears out a known label."""
    agreeing = {vote.rank for vote in example.votes if vote.says.get(name) == example.label and not vote.bulk}
    return "ruling" in agreeing or agreeing >= {"known", "person"}


@dataclass(frozen=True)
class Slips:
    answers: Answers
    odds: Floats  # the log-odds of each answered row, by a model that has not seen its answer

    @cached_property
    def belief(self) -> Floats:
        """The probability of each of `RATES`."""
        places, first, second = self.answers.pairs.T
        wrong, rates = _wrong(np.where(first, 1, -1) * self.odds[places], np.ones(len(places))), RATES[:, None]
        differ = wrong * (1 - rates) + (1 - wrong) * rates
        prior = np.where(RATES > 0, (1 - NO_SLIPS) / (len(RATES) - 1), NO_SLIPS)
        with np.errstate(divide="ignore"):
            pairs = np.log(np.where(first == second, 1 - differ, differ)).sum(axis=1)
            return softmax(np.log(prior) + np.log(self._room) + pairs)

    @property
    def _room(self) -> Floats:
        """For each rate, the chance that it gives no more yeses to the unlikelier half of the rows than there were.

        Any of those may be true, so they bound the rate from above only. The few second readings bound it poorly.
        """
        answers = self.answers
        (places, first, _), said, is_read = answers.pairs.T, answers.labels.copy(), np.isfinite(answers.lead)
        said[places], is_read[places] = first, True
        unlikely = said[is_read][np.argsort(self.odds[is_read], kind="stable")][: is_read.sum() // 2]
        return bdtr(unlikely.sum(), len(unlikely) + 1, RATES)

    @property
    def rate(self) -> float:
        """Zero until two readings have differed."""
        return 0.0 if self.belief[0] else float(self.belief @ RATES)

    @cached_property
    def _wrong(self) -> Floats:
        return _wrong(np.where(self.answers.labels, 1, -1) * self.odds, self.answers.lead)

    @cached_property
    def chances(self) -> Floats:
        """That each answered row is a positive."""
        wrong = self._wrong[0] if self.belief[0] else self.belief @ self._wrong
        return np.where(self.answers.labels, 1 - wrong, wrong)

    @cached_property
    def truth(self) -> Floats:
        """The same, with each repeated answer taken at its word."""
        return np.where(self.answers.lead > 1, self.answers.labels, self.chances)

    def counts(self, flags: Bools, copies: Ints, draws: int, rng: np.random.Generator, as_marks: bool) -> Floats:
        """The answered rows by flag (no, yes), by truth (negative, positive) and by draw, the plain estimate first.

        `as_marks` says that the flags are the labels themselves, which can never show an unread one to be right.
        """
        answers, counts = self.answers, np.zeros((2, 2, draws + 1))
        drawn, misfit = rng.choice(len(RATES), draws, p=self.belief), rng.lognormal(0, MISFIT, draws)
        # A known label that the model contradicts may be wrong or be news. Nothing says how many are which.
        share = np.concatenate([[0.0], rng.beta(0.5, 0.5, draws)])
        against = np.where(answers.labels, -self.odds, self.odds)
        disputed = answers.known & (against > SURE)
        # Many slight doubts add up, as where the labels missed positives that look like negatives.
        doubts = np.maximum(against > 0, expit(against)) * answers.known
        doubts = doubts if as_marks else disputed * (disputed.sum() <= MOST_DISPUTED * answers.known.sum())
        for flag, label in np.ndindex(2, 2):
            cell = (flags == flag) & (answers.labels == label)
            if not (size := int(copies[cell].sum())):
                continue
            expected = self._wrong[:, cell] @ copies[cell] / size
            wrong = np.empty(draws + 1)
            wrong[0] = np.abs(self.truth[cell] - label) @ copies[cell]
            wrong[1:] = rng.binomial(size, np.minimum(expected[drawn] * misfit, 1))
            unseen = UNSEEN * (cell & answers.known).sum() / max(answers.known.sum(), 1) + answers.known[cell].any()
            wrong = np.minimum(wrong + share * (copies[cell] @ doubts[cell] + unseen * as_marks), size)
            counts[flag, label] += size - wrong
            counts[flag, 1 - label] += wrong
        return counts


def _wrong(odds: Floats, lead: Floats) -> Floats:
    """For each rate and each row, the chance that its label is wrong. `odds` are those for its label."""
    worth = -logit(np.maximum(RATES, 1e-300))[:, None]
    wrong = np.minimum(expit(-odds - worth * np.minimum(lead, 100)), np.where(lead > 1, MOST_DOUBT, 1))
    return wrong * np.isfinite(lead) * ((RATES[:, None] > 0) | (lead < 1))
