"""The session that users hold: opening it, running it, and changing its answers."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self
from weakref import WeakValueDictionary

from nbmetaal.core.tasks import Kind, Oracle, Prices, as_label, as_text
from nbmetaal.folding import fold
from nbmetaal.goals.quality import plan_audit
from nbmetaal.journal import History, Journal
from nbmetaal.journal.history import stored_settings
from nbmetaal.journal.records import CLASS_NAMES
from nbmetaal.labellers import sheets
from nbmetaal.policies import Policy
from nbmetaal.pool import TextPool
from nbmetaal.pool.base import progress_bar
from nbmetaal.pool.columns import Columns
from nbmetaal.session import matching
from nbmetaal.session.results import FilePath, Results
from nbmetaal.session.settings import allowed_changes, resolve
from nbmetaal.stored import name_of, require_count

_OPEN: WeakValueDictionary[Path, Session] = WeakValueDictionary()


class Session(Results):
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
        passed: dict[str, Any] = {"target": target, "guidelines": guidelines, "budget": budget, "minutes": minutes}
        passed |= {"prices": prices, "policy": policy, "learner": learner, "seed": seed}
        allowed = allowed_changes(allow_change)
        labels = getattr(labels, "to_pandas", lambda: labels)()  # a Polars or Arrow column
        if not isinstance(path, str | os.PathLike | None):
            raise ValueError(f"The second argument is the session file's name, or None; got a {type(path).__name__}.")
        if not (test is None or (isinstance(test, tuple | list) and len(test) == 2)):
            raise ValueError("test= takes a pair: (data, its true labels).")
        with ExitStack() as on_refusal:
            journal = Journal(None if path is None else Path(path).expanduser().resolve())
            on_refusal.callback(journal.close)
            stored = stored_settings(journal.events)
            options = {"text": text, "features": features, "embeddings": embeddings, "encoding": encoding}
            pool = matching.open_pool(data, stored, labels, sheet=sheet, **options)
            history = History(journal.events, pool.locate)
            settings = resolve(stored, passed, history.spent, allowed)
            entries = matching.match_table(history, pool, text is not None or features is not None, allowed)
            entries += matching.known_labels(history, pool, labels, rematched=bool(entries))
            super().__init__(pool, journal, history, settings)
            self._by, self._test = by, self._test_set(*test) if test else None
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
        if not callable(oracle):
            raise ValueError(f"An oracle is a function from a task to its answer; got a {type(oracle).__name__}.")
        total = self.settings.budget and max(self.settings.budget, self.spent)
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

        For a written example, or an answer whose row is gone, pass its text as `row`, and a
        label, a better text, or None to withdraw it.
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
        written = [example for example in self.history.examples.values() if example.row is None]
        copies = [example for example in written if fold(example.text or "") == fold(text)]
        if not copies:
            raise ValueError(f"No written example reads {text!r}. For a row of the data, pass its position.")
        data: dict[str, Any] = {"examples": [example.key or example.id for example in copies], "by": by}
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

    def write_tasks(self, path: FilePath) -> int:
        """Write `tasks()` to a sheet for someone else to fill in, and return their number."""
        with self.lock:
            return sheets.write_tasks(self, Path(path).expanduser().resolve())

    def read_answers(self, sheet: Any, *, by: str | None = None, encoding: str | None = None) -> sheets.Receipt:
        """Take the answers from a sheet's file or DataFrame: in any order, in part, late, or again."""
        with self.lock:
            return sheets.read_answers(self, sheet, by, encoding)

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
