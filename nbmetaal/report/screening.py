"""What a review must state: the PRISMA 2020 flow as far as titles and abstracts go, and a paragraph on the methods."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version

import numpy as np

from nbmetaal.core.folding import counted
from nbmetaal.goals.find_signal import FindSignal, percent_down
from nbmetaal.journal import History
from nbmetaal.learners.reliability import consensus
from nbmetaal.pool import PaperPool, Pool
from nbmetaal.report.page import Box, Flow, Step
from nbmetaal.team.agreement import Agreement

NO_REASON = "No reason given"


def flow(pool: Pool, history: History, signal: FindSignal) -> Flow:
    """Each box on the left is the one above, less what leaves to the right."""
    distinct, filled = int(pool.askable.sum()), int(pool.copies.sum())
    removed = [("Duplicate records", filled - distinct), *_some({"Records without any text": len(pool) - filled})]
    left = "Left unread under the stopping rule" if signal.stop else "Not read yet"
    unread = {left: signal.unread - signal.undecided, "Skipped or passed over": signal.undecided}
    disputed = _some({"Records in conflict, without a ruling": signal.conflicts})
    once = _some({"Read by one of two screeners so far": signal.read_once + signal.half_read})
    return Flow(
        [
            Step(
                "Identification",
                Box("Records identified", len(pool), [(source.path.name, source.rows) for source in pool.sources]),
                [Box("Records removed before screening", len(pool) - distinct, removed)],
            ),
            Step(
                "Screening",
                Box("Records to screen", distinct),
                [Box("Records not screened", signal.unread, _some(unread))],
            ),
            Step(
                "",
                Box("Records screened", signal.read, once),
                [
                    Box("Records excluded", len(signal.excluded), _reasons(pool, history, signal)),
                    *(Box(*each) for each in disputed),
                ],
            ),
            Step("Included", Box("Records included", signal.found), []),
        ]
    )


def _some(counts: dict[str, int]) -> list[tuple[str, int]]:
    return [(name, count) for name, count in counts.items() if count]


def _reasons(pool: Pool, history: History, signal: FindSignal) -> list[tuple[str, int]]:
    labelled = consensus(history)
    counts = Counter(history.notes.reason(key, labelled.get(key)) for key in map(pool.key, signal.excluded))
    without = counts.pop("", 0)
    return [*counts.most_common(), *_some({NO_REASON: without})] if counts else []


def methods(pool: Pool, history: History, signal: FindSignal, agreement: Agreement) -> str:
    """A paragraph on the methods, in the past tense. It is true of the review as it stands, finished or not."""
    sentences = *_records(pool, history), *_screeners(history, agreement), *_stopping(signal)
    return " ".join(sentences)


def _records(pool: Pool, history: History) -> Iterator[str]:
    files = f" in {counted(len(pool.sources), 'file')}" if pool.sources else ""
    distinct, filled = int(pool.askable.sum()), int(pool.copies.sum())
    how = "by their identical content"
    if isinstance(pool, PaperPool):
        how = "by comparing titles, authors, years, journals, volumes, pages, DOIs and abstracts"
        how += f", with {counted(len(history.pairings), 'correction')} by hand" * bool(history.pairings)
    blank = f" and {counted(len(pool) - filled, 'record')} without any text" * (filled < len(pool))
    yield f"We identified {counted(len(pool), 'record')}{files}, and looked for duplicates {how}."
    yield f"Removing {counted(filled - distinct, 'duplicate')}{blank} left {counted(distinct, 'record')}."
    what = "Titles and abstracts" if isinstance(pool, PaperPool) and len(pool.columns["text"]) > 1 else "The records"
    is_ranked = any("ranked" in past.numbers for past in history.rounds)
    order = ", in the order of a model that ranked the unread records and learned from each decision" * is_ranked
    yield f"{what} were screened with nbmetaal {version('nbmetaal')}{order}."


def _screeners(history: History, agreement: Agreement) -> Iterator[str]:
    on_rows = [example for example in history.examples.values() if example.row is not None]
    votes = [vote for example in on_rows for vote in example.votes]
    voters = {vote.by for vote in votes if vote.rank == "person"} or {
        vote.by for vote in votes if vote.rank == "ruling"
    }
    names = sorted(str(name) for name in voters if name is not None)
    listed = f" ({', '.join(names)})" if names and len(names) == len(voters) else ""
    if voters:
        yield f"The decisions were made by {counted(len(voters), 'screener')}{listed}."
    if known := sum(example.is_only_known for example in on_rows):
        yield f"For {counted(known, 'record')}, an earlier decision was taken over."
    if agreement.overall is not None:
        figures = {"Cohen's kappa": _kappa(history), "Krippendorff's alpha": agreement.alpha}
        beyond = ", ".join(f"{name} {figure:.2f}" for name, figure in figures.items() if figure is not None)
        yield (
            f"At least two of them decided on {counted(agreement.rows, 'record')}, and agreed {agreement.overall:.0%} "
            f"of the time{beyond and f' ({beyond})'}."
        )
        ballots = history.labels.shared.values()
        ruled = sum(bool(each.ruling) and len({str(says) for says in each.words.values()}) > 1 for each in ballots)
        if ruled:
            yield f"A ruling settled {counted(ruled, 'disagreement')}."
    if history.ledger.calls:
        yield "A language model's answers helped to order the reading, and decided on no record."


def _kappa(history: History) -> float | None:
    """Journals ask for it, but it is defined only for the same two people on one question."""
    from sklearn.metrics import cohen_kappa_score

    ballots, classes = [ballot.words for ballot in history.labels.shared.values()], history.classes
    if len(people := {by for words in ballots for by in words}) != 2 or not classes.exclusive:
        return None
    answers = [[str(classes.answer(words[by])) for words in ballots] for by in people]
    return float(cohen_kappa_score(*answers)) if len(np.unique(answers)) > 1 else None


def _stopping(signal: FindSignal) -> Iterator[str]:
    sure = f"{100 * signal.confidence:g}% confidence"
    yield (
        f"The rule was to stop once at least {100 * signal.recall:g}% of the relevant records had been found, with "
        f"{sure}, by a sequential test that stays valid under repeated looks (Ville's inequality)."
    )
    counts = f"{signal.found:,} included and {len(signal.excluded):,} excluded"
    counts += f", with {signal.conflicts:,} in conflict" * bool(signal.conflicts)
    state = "It was met, with" if signal.stop else "It has not been met yet, with"
    yield f"{state} {counted(signal.read, 'record')} screened ({counts}) and {signal.unread:,} not screened."
    if signal.in_bulk:
        yield f"Of those screened, {signal.in_bulk:,} were decided in bulk, and the test took them as unread."
    if signal.found and signal.unread:
        yield f"With {sure}, at least {percent_down(signal.at_least)} of the relevant records were found."
