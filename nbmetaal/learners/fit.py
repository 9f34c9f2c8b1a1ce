"""The fit of one class, in four steps.

1. Lay out the evidence. People's answers read the class itself. An assistant's read the class plus an error of its own,
   in the same features. Written positives were chosen by their label, so they are told from rows of the pool under an
   intercept of their own (a case-control sample). Near misses are told from their originals in the same way.
2. Find the posterior, and each block's scale (`posterior.py`).
3. Judge each answer by what the others say of its row. If a labeller errs often, weigh each of their answers by its
   chance of being right, and find the posterior again (`mistakes.py`).
4. For a table, grow a forest too, and give it a say as far as it foresees the answers better (`forest.py`).
"""

from __future__ import annotations

import numpy as np

from nbmetaal.core.arrays import Floats, sigmoid
from nbmetaal.features.blocks import Features
from nbmetaal.learners import forest
from nbmetaal.learners.head import Head
from nbmetaal.learners.lesson import Lesson, Sample
from nbmetaal.learners.line import Line
from nbmetaal.learners.mistakes import Mistakes, Readings
from nbmetaal.learners.posterior import Posterior, Scale
from nbmetaal.learners.prior import Prior

CONTROLS_PER_CASE = 30  # the controls' weight for each written positive; more adds little to such a sample
WRITTEN_VARIANCE = 100.0  # of such a sample's intercept: it is free
ASSISTANT_SCALE = 20.0  # of an assistant's error: so large that a few corrections undo a whole kind of it
ASSISTANT_WEIGHT = 0.5  # of its answer, since it also errs at random, and its rows' own words would learn that
# The mean probability lies nearer one half than that at the mode does, by a factor in the log-odds that each row's
# variance would give (MacKay 1992). Working that out for a whole pool is too slow, so one factor serves for all.
TEMPER = 0.93
# A lone answer is held against its labeller only on a row that is all but known: among the pool's lowest, or very sure.
LOWEST, UNLIKELY, SURE = 0.75, -2.0, 2.5
ABSORBED = 1.5  # by so much a fit raises the log-odds of such low rows, if it takes false yeses for true
SUREST = 4.0  # that the classifier may be when it takes sides between labellers
REWEIGHINGS = 2
LEAST_CONFIDENCE = 0.02  # so that answers which bear each other out can win their weight back


class Fit:
    """The `head` scores rows. The rest tells how sure it is, of the rows and of people's answers."""

    def __init__(self, lesson: Lesson, prior: Prior, rules: bool = True) -> None:
        self._lesson, self._prior = lesson, prior
        self._people = slice(len(lesson.answers.labels))
        self.mistakes: Mistakes | None = None
        self._find_posterior()
        self.head = Head(self._line())
        if lesson.readings and lesson.readings.labellers:
            self._weigh_answers(lesson.readings)
        self._by_rules: Floats | None = None
        if rules:
            self._add_rules()

    # Steps 1 and 2

    def _find_posterior(self) -> None:
        lesson, prior = self._lesson, self._prior
        parts = [(lesson.answers, lesson.confidence * lesson.importance)]
        scales = prior.scales | {"leads": Scale(1.0)} | dict.fromkeys(["written", "edited"], Scale(WRITTEN_VARIANCE))
        for place, advice in enumerate(lesson.advice):
            parts.append((_with_block(advice, name := f"assistant {place}", _own_error(advice.rows)), ASSISTANT_WEIGHT))
            scales[name] = Scale(ASSISTANT_SCALE)
        if (written := lesson.written) and (others := lesson.controls):
            # A written example has no cells, so the rows that it is told from show none.
            others = others._replace(rows=others.rows.only(written.rows.blocks))
            for sample, weight in [(written, 1.0), (others, CONTROLS_PER_CASE * len(written.keys) / len(others.keys))]:
                parts.append((_with_block(sample, "written", np.ones((len(sample.keys), 1), np.float32)), weight))
        elif written:
            parts.append((written, 1.0))
        if pairs := lesson.near_misses:
            parts.append((_with_block(pairs, "edited", np.ones((len(pairs.keys), 1), np.float32)), 1.0))
        rows = Features.stacked([sample.rows for sample, _ in parts])
        self._labels = np.concatenate([sample.labels for sample, _ in parts])
        self._weights = np.concatenate([np.broadcast_to(weight, len(sample.keys)) for sample, weight in parts])
        keys = np.concatenate([sample.keys for sample, _ in parts])
        self.posterior = Posterior(self._with_leads(rows), scales, prior.line().margins(rows), keys)
        self.posterior.fit(self._labels, self._weights)

    def _with_leads(self, rows: Features) -> Features:
        return rows | Features({"leads": self._prior.block(rows)})

    def _line(self) -> Line:
        weights = self.posterior.weights()
        own = Line({name: weights[name] for name in self._prior.scales})
        return Line.sum_of([(TEMPER, own), (TEMPER, self._prior.line(weights["leads"]))])

    # Step 3

    def _weigh_answers(self, readings: Readings) -> None:
        for _ in range(REWEIGHINGS):
            self.mistakes = mistakes = self._judge(readings)
            if not (doubted := readings.item[mistakes.is_careless[readings.labeller]]).size:
                return
            chances = mistakes.chances(self.posterior.held_out()[0][self._people], mistakes.typical_rates)
            confidence = np.where(self._lesson.answers.labels, chances, 1 - chances)
            self._weights[doubted] = np.maximum(confidence * self._lesson.importance, LEAST_CONFIDENCE)[doubted]
            self.posterior.fit(self._labels, self._weights, updates=0)
            self.head = Head(self._line())

    def _judge(self, readings: Readings) -> Mistakes:
        margins, variances = (each[self._people] for each in self.posterior.held_out())
        is_low = TEMPER * margins < min(UNLIKELY, float(np.quantile(self.head.margins(self._lesson.typical), LOWEST)))
        odds = np.where(is_low, margins - ABSORBED, _moderated(margins, variances))
        odds = np.where(readings.is_shared, margins.clip(-SUREST, SUREST), odds)
        return Mistakes(readings, odds, is_low | (odds > SURE))

    # Step 4

    def _add_rules(self) -> None:
        answers, unanswered = self._lesson.answers, self._lesson.unanswered
        table = answers.rows.only(forest.BLOCKS)
        if not table.blocks or not forest.is_enough(answers.labels):
            return
        others = unanswered.rows if unanswered else answers.rows[:0]
        grown = forest.grow(table, answers.labels, others.only(forest.BLOCKS), sigmoid(self.head.margins(others)))
        if grown and (say := forest.say_of(grown.unseen, self.held_out(), answers.labels)):
            self.head, self._by_rules = Head(Line.sum_of([(1 - say, self.head.line)]), grown.forest, say), grown.unseen

    # What is believed

    def held_out(self, exact: bool = False) -> Floats:
        """The log-odds of each row that people answered, had they not. `exact` takes longer, and still no refit."""
        margins = TEMPER * self.posterior.held_out(exact)[0][self._people]
        return margins if self._by_rules is None else (1 - self.head.say) * margins + self.head.say * self._by_rules

    def chances_of_slips(self) -> Floats:
        """That each of people's answers is wrong."""
        if self.mistakes is None:
            return np.zeros(self._people.stop)
        # A false yes does a rare class most harm, so even a slight chance of a careless labeller counts for those.
        rates = self.mistakes.expected_rates[0], self.mistakes.typical_rates[1]
        chances = self.mistakes.chances(self.held_out(), rates)
        return np.where(self._lesson.answers.labels, 1 - chances, chances)

    def covariance(self, rows: Features) -> Floats:
        """Of these rows' log-odds."""
        return self.posterior.covariance(self._with_leads(rows))


def _with_block(sample: Sample, name: str, block: Floats) -> Sample:
    return sample._replace(rows=sample.rows | Features({name: block}))


def _own_error(rows: Features) -> Floats:
    """An assistant errs on whole kinds of row, which the dense blocks tell apart."""
    dense = [block for block in rows.blocks.values() if isinstance(block, np.ndarray)]
    return np.hstack([np.full((len(rows), 1), 0.2), *(block / len(dense) ** 0.5 for block in dense)], dtype=np.float32)


def _moderated(margins: Floats, variances: Floats) -> Floats:
    """The log-odds of the mean probability, where the log-odds themselves are unsure (MacKay 1992)."""
    return margins / np.sqrt(1 + np.pi / 8 * variances)
