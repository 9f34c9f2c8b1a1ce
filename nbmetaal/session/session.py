"""The session that users hold: opening it, changing its answers, and taking results from it."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from nbmetaal.arrays import Bools
from nbmetaal.journal import History, Journal
from nbmetaal.journal.history import stored_settings
from nbmetaal.journal.records import CLASS_NAMES
from nbmetaal.learners import Model
from nbmetaal.learners.estimate import Estimate
from nbmetaal.learners.scores import confusion_scores
from nbmetaal.policies import Policy
from nbmetaal.policies.base import require_count
from nbmetaal.policies.experience import experience_of
from nbmetaal.pool import Pool, TextPool, fold, prepare
from nbmetaal.pool.base import progress_bar
from nbmetaal.pool.columns import Columns
from nbmetaal.pool.search import search
from nbmetaal.pool.writing import write_table
from nbmetaal.session import matching, reports, sheets
from nbmetaal.session.loop import Loop
from nbmetaal.session.quality import StopSignal, plan_audit
from nbmetaal.session.settings import resolve
from nbmetaal.stored import name_of
from nbmetaal.tasks import Kind, Oracle, Prices, as_label, as_text

FilePath = str | os.PathLike[str]
_OPEN: WeakValueDictionary[Path, Session] = WeakValueDictionary()


class Session(Loop):
    """Labelling one class in one table, saved answer by answer.

    Reopening resumes, with the stored settings wherever none are passed.

    Args:
        data: A DataFrame, a list of strings, a 2-D array, a sparse matrix, a file's path, or `nm.prepare(...)`.
        path: The session file. None keeps everything in memory.
        target: A sentence that describes the positive class.
        text: The column or columns to read as text; optional where it is evident.
        features: Instead of `text`, the columns of a numeric or mixed table.
        budget: The most to spend, in the unit of `prices`. `math.inf` lifts a stored one.
        minutes: Instead of `budget`, the most time to spend. Tasks then cost what they have taken so far.
        prices: The price of each kind of task.
        policy: What decides the questions.
        learner: A learner from `nm.learners`, or any scikit-learn classifier.
        labels: Answers that are already known, as {position: bool} or a column's name. They are free.
        seed: The source of all randomness.
        guidelines: Notes on how to label, shown in the panel.
        embeddings: Your own vectors, one a row, for the default learner to use beside the text.
        test: (data, true labels) to score after each round. The policy never sees it.
        encoding: The file's encoding, where it is not recognised.
        sheet: The workbook's sheet, where several hold data.
        by: Who is answering.
        allow_change: Which of "target", "text", "features", "table" and "embeddings" may differ from the file's.
    """

    def __init__(
        self,
        data: Any,
        path: FilePath | None,
        *,
        target: str | None = None,
        text: Columns | None = None,
        features: Columns | None = None,
        budget: float | None = None,
        minutes: float | None = None,
        prices: Prices | None = None,
        policy: Policy | None = None,
        learner: Any = None,
        labels: Mapping[int, bool] | str | None = None,
        seed: int | None = None,
        guidelines: str | None = None,
        embeddings: Any = None,
        test: tuple[Any, Any] | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        by: str | None = None,
        allow_change: str | Collection[str] = (),
    ) -> None:
        passed = {"target": target, "guidelines": guidelines, "budget": budget, "minutes": minutes}
        passed_too = {"prices": prices, "policy": policy, "learner": learner, "seed": seed}
        given = {name: value for name, value in (passed | passed_too).items() if value is not None}
        allowed = [allow_change] if isinstance(allow_change, str) else allow_change
        self.path = None if path is None else Path(path).expanduser().resolve()
        with ExitStack() as on_refusal:
            journal = Journal(self.path)
            on_refusal.callback(journal.close)
            stored = stored_settings(journal.events)
            options = {"text": text, "features": features, "embeddings": embeddings, "encoding": encoding}
            pool = matching.open_pool(data, stored, labels, sheet=sheet, **options)
            history = History(journal.events, pool.locate)
            settings = resolve(stored, given, history.spent, allowed)
            entries = matching.match_table(history, pool, text is not None or features is not None, allowed)
            entries += matching.known_labels(history, pool, labels)
            super().__init__(pool, journal, history, settings)
            self._by, self._test = by, test and self._test_set(*test)
            pool.root.may_cache |= self.path is not None
            settings.learner.prepare(pool)
            described = settings.described() | matching.pool_settings(pool)
            if changed := {name: value for name, value in described.items() if stored.get(name, ...) != value}:
                entries.insert(0, ("settings", changed))
            if entries:
                self._record(*entries)
            on_refusal.pop_all()
        if self.path:
            if earlier := _OPEN.get(self.path):
                earlier._close("This session was opened again, and the newer one has taken over. Use that one.")
            _OPEN[self.path] = self

    def run(
        self,
        oracle: Oracle,
        *,
        tasks: int | None = None,
        rounds: int | None = None,
        until: float | None = None,
        progress: bool = True,
    ) -> int:
        """Ask and tell until finished, and return the number of tasks told.

        It stops sooner after this many `tasks` or `rounds`, or once the spending has reached `until`.
        """
        told = finished_rounds = 0
        total = self.settings.budget
        shape = "{l_bar}{bar}| {n:.2f} of {total:.2f} [{elapsed}]" if total else "{desc}: {n:.2f} [{elapsed}]"
        with progress_bar(desc="Spent", total=total, initial=self.spent, bar_format=shape, disable=not progress) as bar:
            while told != tasks and finished_rounds != rounds and (until is None or self.spent < until):
                if (task := self.ask()) is None:
                    break
                try:
                    answer = oracle(task)
                except Exception as error:
                    error.add_note(f"The oracle raised this on {task}. Earlier answers are saved; run again to go on.")
                    raise
                self.tell(task, answer)
                told += 1
                finished_rounds += rounds is not None and self._current_round() is None
                bar.update(self.spent - bar.n)
        return told

    def undo(self) -> bool:
        """Take back the last answer, skip, correction or audit, with its cost. False if there is none."""
        with self.lock:
            self._require_open()
            if not self.history.changes:
                return False
            self._record(("undo", {"event": self.history.changes[-1]}))
            return True

    def amend(self, row: int | str, answer: bool | str | None, *, by: str | None = None) -> None:
        """Set, correct or (with None) clear a row's label. Only its first label is paid for.

        For a written example, pass its text as `row`, and a label, a better text, or None to withdraw it.
        """
        with self.lock:
            if isinstance(row, str):
                self._amend_written(row, answer, by or self._by)
                return
            row = matching.checked_row(self.pool, row)
            if not self.pool.askable[self.pool.first[row]]:
                raise ValueError(f"Row {row} is blank, so it cannot have a label.")
            key, label = self.pool.key(row), None if answer is None else as_label(answer)
            standing = self.history.examples.get(key)
            data = {"class": CLASS_NAMES[label], "by": by or self._by}
            if standing and standing.label != label:
                self._record(("amend", data | {"examples": [key]}))
            elif not standing and label is not None:
                cost = 0.0 if key in self.history.paid else self._charge("label")
                self._record(("answer", data | matching.row_facts(self.pool, row) | {"source": "amend", "cost": cost}))

    def _amend_written(self, text: str, answer: bool | str | None, by: str | None) -> None:
        written = [example for example in self.history.examples.values() if example.written]
        copies = [example for example in written if fold(example.text or "") == fold(text)]
        if not copies:
            raise ValueError(f"No written example reads {text!r}. For a row of the data, pass its position.")
        data: dict[str, Any] = {"examples": [example.id for example in copies], "by": by}
        if isinstance(answer, str):
            data |= {"class": CLASS_NAMES[copies[-1].label], "text": as_text(answer)}
        else:
            data["class"] = CLASS_NAMES[None if answer is None else as_label(answer)]
        self._record(("amend", data))

    def add(self, text: str, positive: bool = True, *, by: str | None = None) -> None:
        """Contribute an example unasked. A positive costs the price to generate, a negative that to negate."""
        if not isinstance(self.pool, TextPool):
            raise ValueError("Examples can be written only for text. To label a row of the data, use amend.")
        label = as_label(positive)
        kind: Kind = "generate" if label else "negate"
        data = {"kind": kind, "text": as_text(text), "class": CLASS_NAMES[label], "by": by or self._by}
        with self.lock:
            self._record(("answer", data | {"source": "add", "cost": self._charge(kind)}))

    def _charge(self, kind: Kind) -> float:
        price = self.prices.of(kind)
        if price is None:
            raise ValueError(f"Tasks of the kind {kind!r} are turned off. Give them a price in prices= to use them.")
        self._require_budget(price)
        return price

    def set_budget(self, budget: float | None) -> None:
        """Change the limit from now on, in money or minutes as before. None lifts it."""
        with self.lock:
            settings = replace(self.settings, budget=budget)
            self._record(("settings", {"budget": settings.budget}))
            self.settings = settings
            self._notify()

    def search(self, query: str, limit: int | None = None) -> pd.DataFrame:
        """Rows that hold every word of the query, with their label if they have one. Repeats show once."""
        rows = search(self.pool, query)[:limit].tolist()
        with self.lock:
            standing = [self.history.examples.get(self.pool.key(row)) for row in rows]
        texts = pd.array([self.pool.text(row) for row in rows], dtype=object)
        labels = pd.array([example and example.label for example in standing], dtype="boolean")
        return pd.DataFrame({"row": np.array(rows, dtype=int), "text": texts, "label": labels})

    def labels(self) -> pd.DataFrame:
        """One row for each standing answer: `row`, `text`, `label`, `source` and `cost`."""
        return self.answers()[reports.LABEL_COLUMNS]

    def answers(self) -> pd.DataFrame:
        """`labels()`, and for each its kind, what it was edited from, and when, how fast and by whom it was given."""
        with self.lock:
            return reports.answers_table(self.history)

    def skipped(self) -> pd.DataFrame:
        """Rows that were skipped or cleared. They are not asked again; `amend` labels them."""
        with self.lock:
            slots = [(slot.row, slot.text) for slot in self.history.set_aside.values() if slot.row is not None]
        return pd.DataFrame(slots, columns=["row", "text"])

    def fitted(self) -> Model | None:
        """The model of every answer so far, with its scores for the pool. None while nothing can be fitted."""
        return self._quality().model()

    def model(self) -> Any:
        """A fitted scikit-learn estimator that takes raw input."""
        if (fitted := self.fitted()) is None:
            examples = self.history.trainable()
            positives = sum(example.label for example in examples)
            raise ValueError(
                f"There is no model yet: {positives} positive and {len(examples) - positives} negative answers are "
                "too few. It needs some of each. Label on, or use search() and amend(), or add() an example."
            )
        return fitted.estimator()

    def audit(self, n: int) -> None:
        """Make the next `n` tasks check questions, or as many as the budget and the rows allow.

        They are paid labels, drawn with known probabilities and kept out of training until the next audit.
        """
        require_count("The number of check questions", n)
        with self.lock:
            state = self._state()
            self._charge("label")
            if not state.open.any():
                raise ValueError("No row is left to check. estimate() already has all the evidence that there is.")
            plan = plan_audit(state, self.fitted(), int(min(n, state.affordable("label"))), len(self.history.audits))
            self._record(("audit", self._round_data("audit", plan, state)))

    def estimate(self) -> Estimate:
        """The present model's precision and recall on new data, and the prevalence, from the latest audit."""
        return self._quality().estimate()

    def stop_signal(self) -> StopSignal:
        """What recent spending has bought."""
        return self._quality().stop_signal()

    def experience(self) -> dict[str, Any]:
        """What the blender has learned, as a small JSON value for the next policy's `experience=`."""
        with self.lock:
            return experience_of(self.history.rounds)

    def score(self, data: Any, truth: Any) -> dict[str, float]:
        """The present model's F1, precision, recall and accuracy on a test set. No model flags nothing."""
        pool, labels = self._test_set(data, truth)
        fitted = self.fitted()
        return confusion_scores(labels, fitted.predictions(pool) if fitted else np.zeros_like(labels))

    def _test_set(self, data: Any, truth: Any) -> tuple[Pool, Bools]:
        strings = isinstance(self.pool, TextPool) and isinstance(data, list | tuple | np.ndarray | pd.Series)
        pool, labels = prepare(data, **({} if strings else self.pool.columns)), np.asarray(truth)
        if labels.shape != (len(pool),) or not (labels.dtype == bool or np.isin(labels, (0, 1)).all()):
            raise ValueError(f"A test set needs True or False for each of its {len(pool):,} rows.")
        return pool, labels.astype(bool)

    def table(self) -> pd.DataFrame:
        """Your table with `label`, `probability` and `prediction` columns added."""
        with self.lock:
            return reports.labelled_table(self.history, self.pool, self.fitted())

    def export(self, path: FilePath) -> None:
        """Write `table()` to a file, in the format of its suffix."""
        write_table(self.table(), Path(path).expanduser().resolve(), {"session": self.path, "input": self.pool.path})

    def write_tasks(self, path: FilePath) -> int:
        """Write `tasks()` to a sheet for someone else to fill in, and return their number."""
        with self.lock:
            return sheets.write_tasks(self, Path(path).expanduser().resolve())

    def read_answers(self, sheet: Any, *, by: str | None = None, encoding: str | None = None) -> sheets.Receipt:
        """Take the answers from a sheet's file or DataFrame: in any order, in part, late, or again."""
        with self.lock:
            return sheets.read_answers(self, sheet, by, encoding)

    def to_bytes(self) -> bytes:
        """A complete copy of the session file, also for a session in memory."""
        with self.lock:
            self._require_open()
            return self._journal.to_bytes()

    def close(self) -> None:
        """Release the file. Labels and the model can still be read."""
        self._close("This session is closed. Open it again to go on.")

    def _close(self, reason: str) -> None:
        with self.lock:
            if not self.closed:
                self.closed = reason
                self._journal.close()
                self._notify()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        examples, budget = self.history.examples.values(), self.settings.budget
        return (
            f"<Session {self.path.name if self.path else 'in memory'}: {name_of(self.settings.policy)} on "
            f"{len(self.pool):,} rows, {len(examples):,} answers, {sum(example.label for example in examples):,} "
            f"positive, spent {self.spent:g}{'' if budget is None else f' of {budget:g}'}>"
        )
