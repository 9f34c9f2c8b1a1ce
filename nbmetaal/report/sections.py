"""What a report says. A section is a function of the session, and is left out if it yields nothing."""

from __future__ import annotations

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any, Protocol

import numpy as np

from nbmetaal.core.classes import listed
from nbmetaal.core.folding import counted
from nbmetaal.core.votes import Example
from nbmetaal.goals.find_all import FindAll
from nbmetaal.journal import ClassView, History
from nbmetaal.learners import Model
from nbmetaal.learners.reliability import consensus
from nbmetaal.learners.several import Models
from nbmetaal.pool import Pool
from nbmetaal.pool.tables import names_in
from nbmetaal.report import charts
from nbmetaal.report.page import Block, Section, Table, page
from nbmetaal.report.screening import flow, methods
from nbmetaal.report.wording import amount, label_name, owing, shortened, source_name, unit
from nbmetaal.team.agreement import Agreement
from nbmetaal.team.standing import awaited

EXAMPLES = 5  # of each kind
LONGEST_EXAMPLE = 600  # characters
STRONGEST, MOST_EXPLAINED = 10, 30  # words or columns, and classes


class Subject(Protocol):
    """What the sections may ask. `Session` is one."""

    @property
    def pool(self) -> Pool: ...

    @property
    def settings(self) -> Any: ...

    @property
    def history(self) -> History: ...

    def fitted(self, name: str | None = None) -> Model | None: ...

    def models(self) -> Models: ...

    def estimate(self) -> Any: ...

    def stop_signal(self) -> Any: ...

    def agreement(self) -> Agreement: ...


def _signals(session: Subject) -> dict[str, Any]:
    """By class, how the search stands. Only `FindAll` has any."""
    is_finding = isinstance(session.settings.goal, FindAll)
    return session.history.classes.by_name(session.stop_signal()) if is_finding else {}


def _estimates(session: Subject) -> dict[str, Any]:
    return session.history.classes.by_name(session.estimate())


def _name(session: Subject, name: str) -> list[str]:
    """The first cell of a class's row in a table, where classes have names."""
    return [name] * session.history.classes.named


def summary(session: Subject) -> Iterator[Block]:
    pool, classes, unanswered = session.pool, session.history.classes, _unanswered(session)
    files = ", ".join(source.path.name for source in pool.sources)
    yield f"The data is {counted(len(pool), 'row')}{files and f' of {files}'}. {session.stop_signal().reason}"
    # Under `FindAll` a row that is repeated counts once, as in the panel.
    finding = _signals(session)
    rows, copies = [], pool.askable.astype(int) if finding else pool.copies
    flags = session.models().predictions(pool)[unanswered]
    for (name, description), flagged in zip(classes.descriptions.items(), copies[unanswered] @ flags, strict=True):
        examples = ClassView(session.history, name, consensus(session.history)).examples
        found = [
            each.row for key, each in examples.items() if each.label and key not in session.history.labels.contested
        ]
        positives = finding[name].found if finding else sum(copies[row] for row in found if row is not None)
        rows.append([*_name(session, name), description or "the positive rows", f"{positives:,}", f"{flagged:,}"])
    yield Table(rows, [*_name(session, "Class"), "Sought", "Rows labelled as such", "Other rows that the model flags"])
    if conflicts := len(session.history.labels.contested):
        yield f"People disagree on {counted(conflicts, 'row')} without a ruling. These are not counted above."
    if owed := awaited(session.history, sheets_only=True):
        yield f"On sheets that have not come back: {owing(owed)}."


def screening(session: Subject) -> Iterator[Block]:
    """What a review must state."""
    history, signals = session.history, _signals(session)
    if not signals:
        return
    for name, signal in signals.items():
        missed = signal.most - signal.found
        yield ": ".join([*_name(session, name), signal.statement])
        yield flow(session.pool, history, signal)
        yield f"Relevant records that may be missing, with {100 * signal.confidence:g}% confidence: at most {missed:,}."
    if gone := sum(bool(each.key) and each.row is None for each in history.examples.values()):
        yield f"Not counted: {counted(gone, 'answer')} on records that are no longer in the data."
    if history.team.reads_twice:
        yield "Every row is to be read by two people. It is evidence once they agree, or once a ruling settles it."
    yield (
        "The stopping rule is a sequential test by betting. It assumes that the order of reading is no worse than "
        "chance and that the answers are right. Only people's answers count."
    )


def screening_methods(session: Subject) -> Iterator[Block]:
    for name, signal in _signals(session).items():
        yield ": ".join([*_name(session, name), methods(session.pool, session.history, signal, session.agreement())])


def guidelines(session: Subject) -> Iterator[Block]:
    if session.settings.guidelines.strip():
        yield session.settings.guidelines


def quality(session: Subject) -> Iterator[Block]:
    estimates = _estimates(session)
    rows = [
        [*_name(session, name), use, part.precision or "not known", part.recall or "not known"]
        for name, estimate in estimates.items()
        for use, part in {"In the exported table": estimate.table, "On new data": estimate}.items()
        if estimate.prevalence is not None
    ]
    if rows:
        yield Table(rows, [*_name(session, "Class"), "", "Marked rows that are right", "Positives that are found"])
        yield "In the exported table an answer overrides the model. On new data the model is alone."
    if len(estimates) == 1 and (share := next(iter(estimates.values())).prevalence):
        yield f"Positives are {share} of all rows."
    by_note = defaultdict(list)
    for name, estimate in estimates.items():
        by_note[estimate.note].append(name)
    yield from (f"For {listed(names)}: " * (len(by_note) > 1) + note for note, names in by_note.items())


def effort(session: Subject) -> Iterator[Block]:
    history, units = session.history, unit(session.history.settings)
    by_source: defaultdict[str, list[Example]] = defaultdict(list)
    labelled = consensus(history).values()
    for answer in labelled:
        by_source[source_name(answer.source)].append(answer)
    rows = [
        (source, f"{len(answers):,}", f"{sum(answer.label for answer in answers):,}")
        for source, answers in [*by_source.items(), ("All", list(labelled))]
    ]
    yield Table(rows, ["Source", "Answers", "Positive"])
    budget = "" if session.settings.budget is None else f" of a budget of {amount(session.settings.budget, units)}"
    minutes = sum(answer.seconds or 0 for answer in history.examples.values()) / 60
    yield f"The answers cost {amount(history.spent, units)}{budget} {units or 'in the unit of the prices'}." + (
        f" Those that were timed took {counted(round(minutes), 'minute')}."
        if minutes >= 1 and units != "minutes"
        else ""
    )
    if names := sorted({str(payment.by) for payment in history.payments if payment.by is not None}):
        yield f"Answered by: {', '.join(names)}."
    if (agreement := session.agreement()).rows:
        yield str(agreement)
    for name, calls in history.ledger.calls.items():
        yield (
            f"The assistant {name} gave {counted(calls.replies, 'answer')} besides, which are model-labelled. They "
            "are not counted above, and no estimate takes them for true."
        )


def course(session: Subject) -> Iterator[Block]:
    if session.history.examples:
        yield from charts.progress(session.history)


def limits(session: Subject) -> Iterator[Block]:
    history, columns = session.history, names_in(session.pool.columns)
    models = {name: session.fitted(name) for name in history.classes.names}
    if not any(models.values()):
        yield "There is no model yet. It needs some positive and some negative answers."
        return
    rows = []
    for name, model in models.items():
        positives = ClassView(history, name, consensus(history)).positives()
        cells = f"{len(positives):,}", f"{sum(answer.written for answer in positives):,}"
        rows.append([*_name(session, name), *cells, f"{model.threshold:.3g}" if model else "no model yet"])
    yield Table(
        rows, [*_name(session, "Class"), "Positives learned from", "Of those, written", "Flags a probability above"]
    )
    reads = f"reads only {', '.join(f'“{name}”' for name in columns)}, and " if columns else ""
    yield (
        f"The model {reads}learned from {counted(len(history.trainable()), 'answer')}. It repeats their mistakes, and "
        "tends to miss a kind of positive that is not among them."
    )
    if any(estimate.prevalence is None for estimate in _estimates(session).values()):
        yield "Its quality has not been measured, so do not rely on it without a check."
    yield (
        "Its probabilities and estimates hold for rows from the same source. Where positives are rarer, more of its "
        "flags are wrong. Check it again when the topics, the language or the columns' meanings change."
    )


def strongest_columns(session: Subject) -> Iterator[Block]:
    """The columns that move the model most. Their values are left out, since those would quote the data."""
    for name, reasons in _reasons(session, "column") if session.pool.cells is not None else ():
        rows = reasons.drop_duplicates("feature")[:STRONGEST]
        cells = [
            [str(column), f"{abs(weight):.2f}"] for column, weight in zip(rows["feature"], rows["weight"], strict=True)
        ]
        yield Table(cells, [": ".join(["Column", *_name(session, name)]), "Moves the log-odds by up to"])


def strongest_words(session: Subject) -> Iterator[Block]:
    for name, reasons in _reasons(session, "word"):
        sides = (reasons["feature"][sign * reasons["weight"] > 0][:STRONGEST] for sign in (1, -1))
        yield Table([[", ".join(side) for side in sides]], [": ".join(["For", *_name(session, name)]), "Against"])


def _reasons(session: Subject, kind: str) -> Iterator[tuple[str, Any]]:
    for name in session.history.classes.names[:MOST_EXPLAINED]:
        if (model := session.fitted(name)) and (explaining := model.reasons()):
            reasons = explaining.of_model(20 * STRONGEST)
            if len(reasons := reasons[reasons["kind"] == kind]):
                yield name, reasons


def examples(session: Subject) -> Iterator[Block]:
    pool, classes = session.pool, session.history.classes
    kinds: defaultdict[str, list[str | None]] = defaultdict(list)
    for answer in consensus(session.history).values():
        if not answer.written:
            kinds[f"Answered: {label_name(classes.answer(answer.says))}"].append(answer.text)
    for name, flags in zip(classes.names, session.models().predictions(pool).T, strict=True):
        if model := session.fitted(name):
            rows = _unanswered(session)
            rows = rows[np.argsort(-model.scores[rows], kind="stable")]
            parts = {"Flagged most surely": rows[flags[rows]], "Only just not flagged": rows[~flags[rows]]}
            for kind, part in parts.items():
                kinds[": ".join([kind, *_name(session, name)])] = [pool.text(row) for row in part[:EXAMPLES]]
    for kind, texts in kinds.items():
        if texts:
            yield Table([[shortened(text, LONGEST_EXAMPLE)] for text in texts[:EXAMPLES]], [kind])


def _unanswered(session: Subject) -> Any:
    answered = [answer.row for answer in session.history.examples.values() if answer.row is not None]
    return np.setdiff1d(np.flatnonzero(session.pool.askable), answered)


Sections = dict[str, Callable[[Any], Iterator[Block]]]
# None of these may quote a row.
SECTIONS: Sections = {
    "In short": summary,
    "Screening": screening,
    "Methods, to paste into a paper": screening_methods,
    "Guidelines": guidelines,
    "Quality": quality,
    "The model and its limits": limits,
    "The strongest columns": strongest_columns,
    "Effort": effort,
    "Charts": course,
}
ON_REQUEST: Sections = {"The strongest words": strongest_words, "Examples from the data": examples}


def report(session: Subject, with_examples: bool) -> bytes:
    chosen = SECTIONS | ON_REQUEST if with_examples else SECTIONS
    sections = [Section(title, blocks) for title, section in chosen.items() if (blocks := list(section(session)))]
    made = f"Made with nbmetaal {version('nbmetaal')} on {dt.date.today()}."
    quotes = "It quotes rows of the data." if with_examples else "It quotes no row of the data."
    return page(f"Finding: {str(session.history.classes) or 'the positive rows'}", f"{made} {quotes}", sections)
