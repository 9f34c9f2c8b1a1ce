"""The tables and models that can be taken from a session. Nothing here changes it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.controller.loop import Loop
from nbmetaal.core.arrays import Bools
from nbmetaal.core.assignments import Slot
from nbmetaal.core.classes import Classes, listed
from nbmetaal.core.stored import name_of
from nbmetaal.core.votes import Example
from nbmetaal.core.warning import warn
from nbmetaal.exploring.groups import Group
from nbmetaal.files.writing import with_added
from nbmetaal.goals.several import Qualities
from nbmetaal.journal import History
from nbmetaal.learners.joint import answers_of, scored_columns
from nbmetaal.learners.reliability import consensus
from nbmetaal.learners.several import Models
from nbmetaal.pool import Pool
from nbmetaal.pool.cells import cell_of
from nbmetaal.session.known import own_labels
from nbmetaal.session.screening import note_columns, places_among, row_columns
from nbmetaal.session.wiring import Wiring
from nbmetaal.team.agreement import Agreement, agreement_of
from nbmetaal.team.standing import has_several_voices, status_of, voices_of

LABEL_COLUMNS = ["row", "text", "label", "source", "cost"]
_TYPES = {"row": "Int64", "cost": float, "seconds": float, "corrected": bool}


def fitted_models(history: History, qualities: Qualities) -> Models:
    if not (models := qualities.models()):
        examples = history.trainable()
        positives = sum(example.label for example in examples)
        raise ValueError(
            f"There is no model yet: {positives} positive and {len(examples) - positives} negative answers are "
            "too few. Label on, or use search() and amend(), or add() an example."
        )
    warn_unless_shown(qualities)
    return models


def warn_unless_shown(qualities: Qualities) -> None:
    """Warn if the checks do not show a least precision or recall that was asked for."""
    if qualities.has_promise and not (estimates := qualities.estimate(in_full=False)).is_shown:
        unshown: dict[str, list[str]] = {}
        for name in (name for name, each in estimates.items() if each.is_shown is False):
            unshown.setdefault(str(estimates[name].promise), []).append(name)
        lines = (f"For {listed(names)}: " * qualities.classes.named + promise for promise, names in unshown.items())
        warn("\n".join(lines))


def agreement(wiring: Wiring) -> Agreement:
    """The models help to tell who errs. They are fitted without the guard, and only if any row is shared."""
    is_shared = wiring.read(lambda history: bool(history.labels.shared))
    models = wiring.qualities().models().each if is_shared else {}
    return wiring.read(agreement_of, {name: model.mistakes if model else None for name, model in models.items()})


def described(loop: Loop) -> str:
    path, history, budget = loop.journal.path, loop.journal.history, loop.agenda.budget
    examples = consensus(history).values()
    return (
        f"<Session {path.name if path else 'in memory'}: {name_of(loop.policy)} on "
        f"{len(loop.pool):,} rows, {len(examples):,} answers, {sum(example.label for example in examples):,} "
        f"positive, spent {history.spent:g}{'' if budget is None else f' of {budget:g}'}>"
    )


def _labels(classes: Classes, examples: list[Example | None]) -> Any:
    labels = [example and classes.answer(example.says) for example in examples]
    return pd.Series(labels, dtype=object if classes.named else "boolean").array


def rows_table(history: History, pool: Pool, rows: list[int]) -> pd.DataFrame:
    """These rows, with their label if they have one."""
    labelled = consensus(history)
    labels = _labels(history.classes, [labelled.get(pool.key(row)) for row in rows])
    texts = pd.array([pool.text(row) for row in rows], dtype=object)
    return with_ids(pd.DataFrame({"row": np.array(rows, dtype=int), "text": texts, "label": labels}), pool)


def with_ids(table: pd.DataFrame, pool: Pool) -> pd.DataFrame:
    """The table with a column `id` after `row`, if the session has ids."""
    if pool.ids:
        ids = [None if pd.isna(row) else pool.ids[row] for row in table["row"].tolist()]
        table.insert(list(table.columns).index("row") + 1, "id", pd.array(ids, dtype=object))
    return table


def groups_table(history: History, pool: Pool, groups: list[Group]) -> pd.DataFrame:
    """A line for each group. Its `rows` begin with the most typical, and each is followed by its repeats."""
    answered = np.zeros(len(pool), dtype=bool)
    answered[[example.row for example in history.examples.values() if example.row is not None]] = True
    by_content = np.argsort(pool.first, kind="stable")
    starts = np.searchsorted(pool.first[by_content], np.arange(len(pool)))

    def line(group: Group) -> tuple[Any, ...]:
        copies = pool.copies[group.rows]
        rows = by_content[np.repeat(starts[group.rows] - np.cumsum(copies) + copies, copies) + np.arange(group.size)]
        examples = [pool.text(row) for row in group.examples]
        return rows.tolist(), group.size, list(group.words), examples, int(copies @ answered[group.rows])

    return pd.DataFrame(map(line, groups), columns=["rows", "size", "words", "examples", "answered"])


def skipped_rows(history: History, by: str | None) -> dict[str, Slot]:
    """The rows that have no label, and those that this member skipped and only colleagues have answered."""
    labels, name = history.labels, history.team.seat(by).name
    own = (key for key, skips in labels.skips.items() if name and name in skips and key in labels.examples)
    theirs = (
        labels.examples[key]
        for key in own
        if all(vote.rank == "person" and name not in (vote.by, vote.seat) for vote in labels.votes(key))
    )
    slots = history.set_aside | {each.key or "": Slot("label", each.key, each.row, each.text) for each in theirs}
    return {key: slot for key, slot in slots.items() if slot.row is not None}


def skipped_table(history: History, by: str | None) -> pd.DataFrame:
    return pd.DataFrame([(slot.row, slot.text) for slot in skipped_rows(history, by).values()], columns=["row", "text"])


def kept_advice(wiring: Wiring) -> list[Example]:
    """The assistants' answers that the model uses."""
    return wiring.qualities().kept_advice() if wiring.read(lambda history: history.labels.advice) else []


def answers_table(history: History, advice: Iterable[Example]) -> pd.DataFrame:
    """One row for each standing answer in the order given, then for each of this advice that none overrules."""
    columns = [*LABEL_COLUMNS, "kind", "original", "corrected", "time", "seconds", "by"]
    labelled = consensus(history)
    advised = [answer for answer in advice if answer.key not in history.examples]
    examples = [*labelled.values(), *advised]
    table = pd.DataFrame({name: [getattr(example, name) for example in examples] for name in columns})
    table["label"] = _labels(history.classes, [*examples]).astype(object if history.classes.named else bool)
    if has_several_voices(history):
        table["status"] = [status_of(history, *each) for each in labelled.items()] + ["assistant"] * len(advised)
    if "id" in history.settings:
        table.insert(1, "id", pd.array([example.row_id for example in examples], dtype=object))
    table = table.assign(**note_columns(history, [*labelled, *[""] * len(advised)]))
    return table.astype(_TYPES).assign(time=pd.to_datetime(table["time"], unit="s", utc=True))


def labels_table(history: History, advice: Iterable[Example]) -> pd.DataFrame:
    table, wanted = answers_table(history, advice), {*LABEL_COLUMNS, "id", *["by"] * bool(history.ledger.calls)}
    return table[[name for name in table.columns if name in wanted]]


def labelled_table(history: History, pool: Pool, models: Models) -> pd.DataFrame:
    """The user's table with each row's label, if it has one, and the model's view of it."""
    classes, flags = history.classes, models.predictions(pool)
    shown = [each for each in exported_answers(history, lambda: flags) if each.row is not None]
    places = places_among(pool, [example.row for example in shown])
    for row, says in own_labels(history, pool).items():
        places[row] = len(shown)
        shown.append(replace(history.examples[pool.key(row)], says=says, label=any(says.values())))
    labels = _labels(classes, [*shown, None])[places]
    unscored = ~pool.askable[pool.first] | (not models)
    scored = scored_columns(classes, models.probabilities(pool), answers_of(classes, flags), unscored)
    voices = {
        name: np.array([*cells, None], dtype=object)[places] for name, cells in voice_columns(history, shown).items()
    }
    decisions = pd.Series(labels).where(pd.notna(labels), pd.Series(scored["prediction"])).array
    own = _advice_column(history, pool) | {"label": labels} | voices | row_columns(history, pool)
    return with_added(pool.table, own | scored | {"decision": decisions})


def voice_columns(history: History, examples: list[Example]) -> dict[str, list[str]]:
    """Where several people label, a label says whose it is, and whether it is agreed, ruled or in conflict."""
    if not has_several_voices(history):
        return {}
    statuses = [status_of(history, example.key or "", example) for example in examples]
    return {"label_status": statuses, "labelled_by": [voices_of(example) for example in examples]}


def _advice_column(history: History, pool: Pool) -> dict[str, Any]:
    """`label` holds only people's answers, so an assistant's have a column of their own."""
    if not (advice := [answer for answer in history.labels.advice.values() if answer.row is not None]):
        return {}
    places = places_among(pool, [answer.row for answer in advice])
    return {"assistant_label": _labels(history.classes, [*advice, None])[places]}


def exported_answers(history: History, flags: Callable[[], Bools]) -> list[Example]:
    """The answers that a download has. `flags` gives the model's, which only an outdated answer is held against."""
    answers, outdated = consensus(history).values(), history.wordings.outdated
    if not any(each.wording in outdated and not history.wordings.is_complete(each) for each in answers):
        return list(answers)
    flagged = flags()
    return [each for each in answers if each.row is None or _holds(history, each, flagged)]


def _holds(history: History, example: Example, flags: Bools) -> bool:
    """An answer that says nothing of a class, as it is now, does not override the model about it."""
    if example.wording not in history.wordings.outdated:
        return True
    return all(
        flagged == bool(example.says.get(name))
        for name, flagged in zip(history.classes.names, flags[example.row], strict=True)
        if history.wordings.verdict(example, name) is None
    )


def as_cells(table: pd.DataFrame, classes: Classes) -> pd.DataFrame:
    """The table as a file holds it, with the names of several classes joined in one cell."""
    if classes.exclusive:
        return table
    own = {str(name).removeprefix("nbmetaal_"): name for name in table.columns}
    lists = [own[name] for name in ("assistant_label", "label", "prediction", "decision") if name in own]
    return table.assign(**{name: table[name].map(cell_of, na_action="ignore") for name in lists})
