"""The session that users hold: a facade over the journal, the loop and the goal."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from types import EllipsisType
from typing import Any, Self

import pandas as pd

from nbmetaal.assistant.assistant import Assistant
from nbmetaal.controller import checks, corrections, handing, noting, oracles, pairing
from nbmetaal.controller.loop import Loop
from nbmetaal.controller.receiving import Receipt
from nbmetaal.controller.undoing import Change, Undoing
from nbmetaal.core.assignments import Seat
from nbmetaal.core.classes import Labelled, Target
from nbmetaal.core.cuts import CutRule
from nbmetaal.core.goal import Goal
from nbmetaal.core.tasks import Answer, Oracle, Prices, Task
from nbmetaal.exploring.groups import groups_of
from nbmetaal.exploring.likeness import similar
from nbmetaal.files.source import Header
from nbmetaal.journal import History
from nbmetaal.journal.erasure import erased
from nbmetaal.journal.merging import merge
from nbmetaal.journal.store import file_bytes
from nbmetaal.learners import Model
from nbmetaal.learners.several import Models
from nbmetaal.policies import Policy
from nbmetaal.policies.experience import experience_of
from nbmetaal.pool import Pool
from nbmetaal.pool.items import rows_meant
from nbmetaal.pool.search import search
from nbmetaal.pool.tables import Columns
from nbmetaal.report.sections import report
from nbmetaal.session import opening, outputs, results, screening
from nbmetaal.session.asking import Asker
from nbmetaal.session.opening import FilePath, resolved
from nbmetaal.session.papers import as_known
from nbmetaal.session.settings import Settings, aids_change, budget_change, classes_change
from nbmetaal.session.testset import TestSet
from nbmetaal.session.wiring import Wiring
from nbmetaal.team import standing
from nbmetaal.team.agreement import Agreement


class Session:
    """Labelling one class, or several, in one table, saved answer by answer.

    Reopening resumes, with the stored settings wherever none are passed.

    Parameters
    ----------
    data
        A DataFrame, a list of strings, a 2-D array, a sparse matrix, files' paths, a folder, or `nm.prepare(...)`.
    path
        The session file. None keeps everything in memory.
    target
        A sentence that describes the positive class, or {name: description} for several classes.
    multilabel
        Whether a row can be of several of those classes at once.
    renamed
        {old name: new name} of classes that `target` now calls otherwise. To merge, give several one name.
    text
        The column or columns to read as text, optional where evident. "fields.body" reaches into records.
    features
        Instead of `text`, the columns of a numeric or mixed table.
    pictures
        Instead of those, the column of pictures' paths.
    id
        The column, or "index", with your own name for each row. With it, an edited row keeps its answer.
    budget
        The most to spend, in the unit of `prices`. `math.inf` lifts a stored one.
    minutes
        Instead of `budget`, the most time to spend. Tasks then cost what they have taken so far.
    goal
        `nm.FindAll()` to find the rows themselves. By default it is the best classifier.
    prices
        The price of each kind of task.
    policy
        What decides the questions.
    learner
        A learner from `nm.learners`, or any scikit-learn classifier.
    encoder
        A pretrained model to learn with: "english", "multilingual", "images", a hub name or a folder. False drops it.
    labels
        Answers that are already known, free: {position: bool}, a column, or {column: {word: bool}}.
    start
        A fitted classifier, a model file or a score for each row, which chooses the first questions.
    seed
        The source of all randomness.
    guidelines
        Notes on how to label, shown in the panel.
    reasons
        Reasons for exclusion, which the panel offers by one key each.
    highlight
        {"for": [words], "against": [words]}, which the panel marks in every text.
    embeddings
        Your own vectors, one a row, for the default learner to use beside the text.
    test
        (data, true labels) to score after each round. The policy never sees it.
    encoding
        The file's encoding, where it is not recognised.
    sheet
        The workbook's sheet, where several hold data.
    header
        True if the file's first row holds the names, False if no row does, or the number of rows above them.
    separator
        The character between the file's cells, where it is not recognised.
    by
        Who is answering.
    team
        The names of all who label this table, `by` among them. Each is asked different rows.
    overlap
        The share of each one's rows that a colleague answers too; 0.1 unless set.
    assistant
        An `nm.Assistant` that answers beside you. A session file never starts one by itself.
    allow_change
        Which of "target", "text", "features", "pictures", "table", "embeddings" and "encoder" may change.

    Examples
    --------
    >>> session = nm.Session(["my card was stolen", "where is my parcel"], "fraud.nbmetaal", target="a stolen card")
    >>> task = session.ask()
    >>> task.kind, task.text
    ('label', 'my card was stolen')
    >>> session.tell(task, True)
    >>> session.close()
    >>> nm.Session(["where is my parcel", "my card was stolen"], "fraud.nbmetaal").labels()[["row", "label"]]
       row  label
    0    1   True
    """

    def __init__(
        self,
        data: Any,
        path: FilePath | None,
        *,
        target: Target | None = None,
        multilabel: bool | None = None,
        renamed: Mapping[str, str] | None = None,
        text: Columns | None = None,
        features: Columns | None = None,
        pictures: Hashable | None = None,
        id: Hashable | None = None,
        budget: float | None = None,
        minutes: float | None = None,
        goal: Goal | None = None,
        prices: Prices | None = None,
        policy: Policy | None = None,
        learner: Any = None,
        encoder: Any = None,
        labels: Mapping[Any, Any] | str | None = None,
        start: Any = None,
        seed: int | None = None,
        guidelines: str | None = None,
        reasons: Sequence[str] | None = None,
        highlight: Mapping[str, Sequence[str]] | None = None,
        embeddings: Any = None,
        test: tuple[Any, Any] | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        header: Header = "auto",
        separator: str | None = None,
        by: str | None = None,
        team: Collection[str] | None = None,
        overlap: float | None = None,
        assistant: Assistant | None = None,
        allow_change: str | Collection[str] = (),
    ) -> None:
        self.journal, pool, opened = opening.open_session(locals())
        self.path, self._passed_limit = self.journal.path, budget if minutes is None else minutes
        self._wiring = wiring = Wiring(self.journal, pool, opened)
        self.lock = wiring.guard  # `with` it, the session is caught up with its file and stays as it is
        self._read, self._change, self._qualities = wiring.read, wiring.change, wiring.qualities
        self._asker = Asker(wiring, assistant)

    @property
    def _loop(self) -> Loop:
        with self.lock:
            return self._wiring.loop

    # How things stand

    @property
    def history(self) -> History:
        """Everything that has happened and still stands. Hold `lock` to read it beside another thread.

        Its `rounds` are the decisions, each with its `arm`, `reason`, `numbers` and `outcome`.
        """
        with self.lock:
            return self.journal.history

    @property
    def pool(self) -> Pool:
        """The prepared data. Joining or splitting records makes a new one."""
        return self._wiring.pool

    @property
    def settings(self) -> Settings:
        """The settings that hold now, under the names of the arguments."""
        with self.lock:
            return self._wiring.settings

    @property
    def spent(self) -> float:
        """What the standing answers have cost, in the unit of `prices` or in minutes."""
        return self.history.spent

    @property
    def prices(self) -> Prices:
        """What each kind of task costs now. Writing is off unless the input is text."""
        return self._loop.agenda.terms.prices

    @property
    def seat(self) -> Seat:
        """The name under which this session's tasks are owed in the ledger. Without a team it has none."""
        return self._loop.agenda.seat

    @property
    def reading(self) -> str:
        """How the data was read: its rows, columns and encoding, what was passed over, and answers without a row."""
        with self.lock:
            return opening.statement(self.journal, self.pool, self.settings.learner)

    @property
    def revision(self) -> int:
        """A number that grows with every change, undo included."""
        with self.lock:
            return len(self.journal.events)

    @property
    def closed(self) -> str | None:
        """Why the session takes no more answers, or None while it is open."""
        with self.lock:
            return self.lock.closed

    @property
    def latest_model(self) -> Model | None:
        """The model last fitted for the class that was last asked about. It never waits, so it suits display."""
        return self._wiring.latest_model()

    def watch(self, callback: Callable[[], None]) -> Callable[[], None]:
        """Call back after any kernel's change, and on closing. Returns a function that ends the calls.

        The callback runs with `lock` held.
        """
        return self.lock.watch(callback)

    def refresh(self) -> None:
        """Read what other kernels have written to the file, and write back any event that the file has lost."""
        self.lock.save()

    # Asking and telling

    def ask(self, *, wait: bool = True, near_misses: bool = False) -> Task | None:
        """The pending task, or None when finished. Asking twice changes nothing.

        Parameters
        ----------
        wait
            Whether an assistant first gives the answers that are due. Otherwise it gives them in the background.
        near_misses
            Whether the default policy may also ask for near misses, as it does in the panel.
        """
        return self._asker.ask(wait, near_misses)

    def tasks(self, *, plan: bool = True) -> list[Task]:
        """All open tasks of the present round that the budget covers. They can be told in any order.

        With `plan=False` there are none between two rounds.

        Examples
        --------
        >>> session = nm.Session(["a", "b", "c"], None, policy=nm.policies.LabelRandom(batch=3))
        >>> for task in reversed(session.tasks()):
        ...     session.tell(task, task.text == "b")
        >>> session.table()["label"].tolist()
        [False, True, False]
        """
        return self._asker.tasks(plan)

    def tell(self, task: Task, answer: Answer, *, seconds: float | None = None, by: str | None = None) -> None:
        """Answer a task. The answer is on disk when this returns.

        Parameters
        ----------
        task
            What `ask` or `tasks` returned. One that is no longer open raises `StaleTaskError`.
        answer
            For a label, a bool, or a class's name or "none". For a writing task, its text. For any task, `nm.SKIP`.
        seconds
            How long it took. For a task from `ask`, by default the time since then.
        by
            Who answered, if not the session's own `by`.
        """
        self._asker.tell(task, answer, seconds, by)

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

        Parameters
        ----------
        oracle
            Any function from a task to its answer.
        tasks, rounds
            Stop sooner, after this many.
        until
            Stop sooner, once the spending has reached this.
        progress
            Whether to show a bar.

        Examples
        --------
        >>> session = nm.Session(nm.demo.messages(), None, target=nm.demo.TARGET)
        >>> session.run(nm.demo.crowd(), tasks=20, progress=False)
        20
        """
        return oracles.run(self, oracle, oracles.Limits(tasks, rounds, until), progress)

    def assist(self, answers: int | None = None) -> int:
        """Have the assistant give so many more answers now, or all that its limit allows. Returns how many it gave."""
        return self._asker.assist(answers)

    @property
    def assistant_status(self) -> str:
        """One line on how the assistant is doing, if there is one."""
        with self.lock:
            return self._asker.assisting.status() if self._asker.assisting else ""

    @property
    def assistant_is_failing(self) -> bool:
        """Whether the assistant has stopped or is waiting after an error. `assistant_status` says why."""
        return bool(self._asker.assisting and self._asker.assisting.is_in_trouble)

    def is_between_rounds(self) -> bool:
        """Whether the next `ask` must decide a new round."""
        with self.lock:
            return self._loop.agenda.current() is None

    def prepare_ahead(self) -> None:
        """Fit now what the end of this round will need, if its answers are in. Meant for a background thread.

        It fills a cache and no more, so the run is the same whether or when it is called.
        """
        self._wiring.work_ahead()()

    # Who owes what

    def write_tasks(self, path: FilePath, size: int | None = None, names: Collection[str] | None = None) -> int:
        """Hand tasks to a sheet for someone else to fill in, and return their number.

        Parameters
        ----------
        path
            The sheet's file.
        size
            How many tasks. By default those of `tasks()`.
        names
            People who each get a sheet of their own, such as tasks-one.csv, with different rows and a shared part.

        Examples
        --------
        >>> import pandas as pd
        >>> session = nm.Session(["a", "b", "c"], None, policy=nm.policies.LabelRandom())
        >>> session.write_tasks("tasks.csv", names=["one"])
        3
        >>> session.read_answers(pd.read_csv("tasks-one.csv").assign(answer=["yes", "no", ""]))
        Answers: 2 taken, 0 already known, 1 blank, 0 not taken.
        >>> session.owed()["by"].tolist(), session.hand_back("one")
        (['one'], 1)
        """
        return self._asker.write_tasks(resolved(path), size, names)

    def read_answers(self, sheet: Any, *, by: str | None = None, encoding: str | None = None) -> Receipt:
        """Take the answers from a sheet's file or DataFrame: in any order, in part, late, or again."""
        return self._asker.read_answers(sheet, by, encoding)

    def open_tasks(self) -> list[Task]:
        """Every task that waits for an answer, whoever it was given to. No round is planned."""
        return self._asker.open_tasks()

    def owed(self) -> pd.DataFrame:
        """One line for each answer that somebody owes: `by`, `kind`, `row`, `source` and `on_sheet`."""
        return self._read(standing.owed_table)

    def hand_back(self, name: str) -> int:
        """Free the open tasks of a member or a sheet that will not answer them, and return their number."""
        return self._change(handing.hand_back, name)

    # Changing answers and terms

    def undo(self, change: Change | None = None) -> bool:
        """Take back your last answer, skip, correction or audit, with its cost. False if there is none.

        Given what `undoable()` returned, it takes back that or raises `StaleTaskError`.

        Examples
        --------
        >>> session = nm.Session(["a", "b"], None)
        >>> session.amend(0, True), session.spent
        (True, 0.03)
        >>> session.undo(session.undoable()), session.spent
        (True, 0.0)
        >>> session.redo(session.redoable()), session.spent
        (True, 0.03)
        """
        return self._asker.undo(change)

    def redo(self, change: Change | None = None) -> bool:
        """Bring back what was last undone. False if there is none, or if anything else has happened since."""
        return self._change(lambda loop: Undoing(loop.agenda).redo(change))

    def undoable(self) -> Change | None:
        """What `undo` would take back."""
        with self.lock:
            return Undoing(self._loop.agenda).undoable()

    def redoable(self) -> Change | None:
        """What `redo` would bring back."""
        with self.lock:
            return Undoing(self._loop.agenda).redoable()

    def amend(
        self,
        row: int | str | Iterable[int] | None = None,
        answer: Labelled | EllipsisType | None = ...,
        *,
        id: Any = None,
        text: str | None = None,
        by: str | None = None,
        seconds: float | None = None,
    ) -> bool:
        """Set, correct or clear a label, and return whether that changed anything. Only a first label is paid for.

        Parameters
        ----------
        row
            A position. A list of them is labelled in one step with one undo, and is no evidence in a check or for a
            stop. For a written example, or an answer whose row is gone, pass its text.
        answer
            A label, or None to clear it. For a written example it can also be a better text.
        id
            In place of `row`, your own id or ids, or else values of the table's index.
        text
            A new wording for a written example, along with its label.
        by, seconds
            Who answered, and how long it took.

        Examples
        --------
        >>> session = nm.Session(["a", "b", "c"], None)
        >>> session.amend([0, 1, 2], False), session.amend(1, True), session.amend(2, None)
        (True, True, True)
        >>> session.labels()["label"].tolist(), session.skipped()["row"].tolist()
        ([False, True], [2])
        """
        if answer is ...:
            raise ValueError('amend takes a row and its answer, as in amend(3, True) or amend(id="T-17", answer=True).')
        return self._change(corrections.amend, rows_meant(self.pool, row, id), answer, text, by, seconds, self.doubts)

    def add(self, text: str, positive: Labelled = True, *, by: str | None = None) -> None:
        """Contribute an example with its label. A positive costs the price to generate, a negative that to negate.

        Examples
        --------
        >>> session = nm.Session(["a", "b"], None)
        >>> session.add("Someone has emptied my account")
        >>> session.answers()[["kind", "label", "cost"]]
               kind  label  cost
        0  generate   True  0.15
        """
        self._change(corrections.add, text, positive, by)

    def set_budget(self, budget: float | None) -> None:
        """Change the limit from now on, in money or minutes as before. None lifts it.

        Examples
        --------
        >>> session = nm.demo.practice(budget=0.1)
        >>> session.ask() is None
        True
        >>> session.set_budget(5)
        >>> session.ask() is None
        False
        """
        self._change(lambda loop: loop.journal.append(budget_change(budget, self._passed_limit)))

    def set_classes(self, target: Target, renamed: Mapping[str, str] | None = None) -> None:
        """Add, rename, merge, reword or drop classes, as reopening with another `target` does. It can be undone.

        Examples
        --------
        >>> session = nm.Session(["a", "b"], None, target=["lost", "stolen"], labels={0: "lost", 1: "stolen"})
        >>> session.set_classes(["gone"], renamed={"lost": "gone", "stolen": "gone"})
        >>> session.labels()["label"].tolist()
        ['gone', 'gone']
        """
        self._change(lambda loop: loop.journal.append(*classes_change(self.history, self.settings, target, renamed)))

    def audit(self, n: int) -> None:
        """Make your next `n` tasks check questions, or as many as the budget and the rows allow.

        They are paid labels, drawn with known probabilities and kept out of training. Checks add up.

        Examples
        --------
        >>> session = nm.demo.practice()
        >>> session.audit(100)
        >>> session.run(nm.demo.crowd(), tasks=60, progress=False)
        60
        >>> session.end_audit() > 0
        True
        >>> print(session.estimate())
        In your table, with your answers and the model's for the rest: ...
        """
        self._change(checks.begin, n)

    def set_threshold(
        self,
        value: float | None = None,
        *,
        top: int | None = None,
        precision: float | None = None,
        recall: float | None = None,
        name: str | None = None,
    ) -> None:
        """Choose where the model cuts. With none of the four rules it is the default again.

        The rule follows the model as you label on. It warns if the checks do not show the precision or recall.

        Parameters
        ----------
        value
            Flag the rows above this probability.
        top
            Flag so many rows.
        precision, recall
            Flag as many rows as this least precision allows, or as few as this least recall does.
        name
            The class that it holds for. By default it holds for all.

        Examples
        --------
        >>> session = nm.demo.practice()
        >>> list(session.operating_points())[:3]
        ['threshold', 'flagged', 'precision']
        >>> session.set_threshold(top=200)
        >>> int(session.table()["prediction"].sum())
        200
        """
        self._change(corrections.set_cut, CutRule.of(value=value, top=top, precision=precision, recall=recall), name)
        results.warn_unless_shown(self._qualities())

    def end_audit(self) -> int:
        """End your check early. Its answers count, and the number of questions that it drops is returned."""
        return self._asker.end_audit()

    # Notes and duplicates

    def note(
        self,
        row: int | str | None = None,
        text: str | None = None,
        *,
        id: Any = None,
        reason: str | None = None,
        by: str | None = None,
        with_answer: bool = False,
    ) -> bool:
        """Set your note on a row, or your reason to exclude it, and return whether that changed anything.

        Parameters
        ----------
        row
            A position, or the text of a written example.
        text, reason
            "" clears one, and None leaves it as it is. Neither changes the label.
        id
            In place of `row`, your own id.
        by
            Whose note it is.
        with_answer
            Whether `undo` takes it back together with the answer that you have just given.

        Examples
        --------
        >>> session = nm.Session(["Falls in old age", "Rats in a maze"], None, labels={1: False})
        >>> session.set_aids(reasons=["Animals"])
        >>> session.note(1, "Only rats.", reason="animals")
        True
        >>> session.table().loc[1, ["reason", "note"]].tolist()
        ['Animals', 'Only rats.']
        """
        return self._change(noting.note, rows_meant(self.pool, row, id), text, reason, by, with_answer)

    def set_aids(
        self, *, reasons: Sequence[str] | None = None, highlight: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        """Change the reasons for exclusion that the panel offers, or the words that it marks."""
        self._change(lambda loop: loop.journal.append(aids_change(reasons=reasons, highlight=highlight)))

    def duplicates(self) -> pd.DataFrame:
        """The records that are read as one, then the near misses, a line each: `group`, `row`, `joined` and `why`."""
        return self._read(lambda _: results.with_ids(screening.duplicates_table(self.pool), self.pool))

    def join(self, row: int | None = None, other: int | None = None, *, id: Sequence[Any] | None = None) -> bool:
        """Read two references as one paper from now on, and return whether that changed anything.

        Name them by their positions, or as a pair in `id`.

        Examples
        --------
        >>> import pandas as pd
        >>> papers = pd.DataFrame({"title": ["Falls in age", "Stürze im Alter"], "abstract": "", "authors": "One, A"})
        >>> session = nm.Session(papers, None)
        >>> session.join(0, 1), session.duplicates()["row"].tolist()
        (True, [0, 1])
        >>> session.split(1), session.duplicates()["joined"].any().item()
        (True, False)
        """
        return self._change(pairing.join, rows_meant(self.pool, None if row is other is None else [row, other], id))

    def split(self, row: int | None = None, *, id: Any = None) -> bool:
        """Make a reference a paper of its own. An answer stays with the record that was shown."""
        return self._change(pairing.split, rows_meant(self.pool, row, id))

    # Several opinions

    def vote(
        self,
        row: int | Iterable[int] | None = None,
        answer: Labelled | None = None,
        *,
        id: Any = None,
        by: str | None = None,
        seconds: float | None = None,
    ) -> bool:
        """Give one opinion on a row or a list of rows, in place of that labeller's last. True if it changed any.

        Examples
        --------
        >>> session = nm.Session(["a", "b"], None)
        >>> session.vote([0, 1], True, by="one")
        True
        >>> session.vote(0, True, by="two"), session.vote(1, False, by="two")
        (True, True)
        >>> len(session.votes()), session.conflicts()["row"].tolist(), session.agreement().overall
        (4, [1], 0.5)
        """
        return self._change(corrections.vote, rows_meant(self.pool, row, id), answer, by, seconds)

    def votes(self) -> pd.DataFrame:
        """One line for each standing vote: `row`, `text`, `label`, `by`, `rank`, `time` and `seconds`."""
        return results.with_ids(self._read(standing.votes_table), self.pool)

    def conflicts(self) -> pd.DataFrame:
        """The rows on which people disagree, the least certain first, with their `votes`. `amend` settles one."""
        return results.with_ids(self._read(standing.conflicts_table), self.pool)

    def agreement(self) -> Agreement:
        """How far people agree on the rows that they share, and each one's reliability for each class."""
        return results.agreement(self._wiring)

    def merge(self, *paths: FilePath) -> int:
        """Take the answers of other session files about the same target, and return how many were new.

        Examples
        --------
        >>> nm.Session(["a", "b"], "theirs.nbmetaal", by="two").amend(1, True)
        True
        >>> nm.Session(["a", "b"], "mine.nbmetaal", by="one").merge("theirs.nbmetaal")
        1
        """
        files = [resolved(path) for path in paths]
        return self._change(lambda loop: merge(loop.journal, files, lambda theirs: as_known(loop.pool, theirs).locate))

    # Results

    def search(self, query: str, limit: int | None = None) -> pd.DataFrame:
        """Rows that hold every whole word and "quoted phrase" of the query, with their labels. Repeats show once.

        Examples
        --------
        >>> session = nm.Session(["a stolen card", "a late parcel", "my card was stolen", "my parcel is late"], None)
        >>> session.search('"stolen card"')["row"].tolist()
        [0]
        >>> session.similar(1, limit=1)["text"].tolist()
        ['my parcel is late']
        """
        return self._read(results.rows_table, self.pool, search(self.pool, str(query), limit).tolist())

    def similar(self, row_or_text: int | str, limit: int | None = 20) -> pd.DataFrame:
        """The rows that are most like a row or a text, the nearest first, as `search` gives them."""
        rows = similar(self.pool, self.settings.learner, row_or_text, limit)
        return self._read(results.rows_table, self.pool, rows.tolist())

    def groups(self, n: int = 20) -> pd.DataFrame:
        """The table in at most `n` groups of like rows: `rows`, `size`, `words`, `examples` and `answered`.

        Examples
        --------
        >>> int(nm.Session(nm.demo.messages(300), None).groups(5)["size"].sum())
        300
        """
        return self._read(results.groups_table, self.pool, groups_of(self.pool, self.settings.learner, n))

    def labels(self) -> pd.DataFrame:
        """One row for each standing answer: `row`, `text`, `label`, `source` and `cost`.

        An assistant's answers that count are there with the source "assistant", and then `by` is a column too.
        """
        return self._read(lambda history: results.labels_table(history, results.kept_advice(self._wiring)))

    def answers(self) -> pd.DataFrame:
        """`labels()` with the columns `kind`, `original`, `corrected`, `time`, `seconds` and `by`."""
        return self._read(lambda history: results.answers_table(history, results.kept_advice(self._wiring)))

    def skipped(self) -> pd.DataFrame:
        """Rows that were skipped or cleared. You are not asked them again; `amend` labels them."""
        return results.with_ids(self._read(results.skipped_table, self.journal.by), self.pool)

    def fitted(self, name: str | None = None) -> Model | None:
        """One class's inner model, with its `scores` for the pool, or None while nothing can be fitted."""
        return self._qualities().model(name)

    def models(self) -> Models:
        """`fitted` for every class, with their joint answer for each row."""
        return self._qualities().models()

    def model(self) -> Any:
        """A fitted scikit-learn estimator that takes raw input. It raises `ValueError` while nothing can be fitted.

        Examples
        --------
        >>> model = nm.demo.practice(100).model()
        >>> model.predict(["My card was stolen and the thief has spent $200", "Is the branch open?"]).tolist()
        [True, False]
        """
        return results.fitted_models(self.history, self._qualities()).estimator()

    def estimate(self) -> Any:
        """Precision and recall on new data and in `table()`, from all checks. Of several classes, index it by name."""
        return (qualities := self._qualities()).classes.for_users(qualities.estimate())

    def operating_points(self, name: str | None = None) -> pd.DataFrame:
        """For a range of thresholds, the rows `flagged` and the `precision` and `recall` on new data.

        The columns that end in `_low` and `_high` are 95% intervals from the checks. Without checks they are empty,
        and the figures are the model's own guess.
        """
        return self._qualities().operating_points(name)

    def stop_signal(self) -> Any:
        """Whether to `stop`, and the `reason` in words. With several classes, index it by name.

        Examples
        --------
        >>> signal = nm.demo.practice(20, goal=nm.FindAll()).stop_signal()
        >>> signal.stop, signal.read
        (False, 20)
        """
        return (qualities := self._qualities()).classes.for_users(self._wiring.settings.goal.stop_signals(qualities))

    def can_stop(self) -> bool:
        """Whether `stop_signal().stop` is true, which is quicker to tell."""
        return self._wiring.settings.goal.can_stop(self._qualities())

    def doubts(self) -> dict[int, float]:
        """{row: probability} for the answers that the model contradicts, the most strongly first.

        Answers to check questions are left out.
        """
        return self._qualities().doubts()

    def experience(self) -> dict[str, Any]:
        """What the blender has learned, as a small JSON value for the next policy's `experience=`."""
        return self._read(lambda history: experience_of(history.rounds))

    def score(self, data: Any, truth: Any, *, embeddings: Any = None) -> dict[str, float]:
        """The present model's F1, precision, recall (means over the classes) and accuracy on a test set.

        Examples
        --------
        >>> known = nm.demo.problem()
        >>> nm.demo.practice(100).score(known.test, known.test_truth)["accuracy"] > 0.95
        True
        """
        test = TestSet.like(self.pool, self.settings.classes, data, truth, embeddings)
        return test.scores(self._qualities().models())

    def table(self) -> pd.DataFrame:
        """Your table with `label`, `probability` (one for each class), `prediction` and `decision` columns added."""
        return self._read(lambda history: results.labelled_table(history, self.pool, self._qualities().models()))

    def export(self, path: FilePath, *, overwrite: bool = False, raw: bool = False) -> None:
        """Write `table()` in the format of the suffix. It replaces only an earlier export, unless `overwrite`.

        In CSV, a cell that a spreadsheet would run as a formula gets an apostrophe in front, unless `raw`.

        Examples
        --------
        >>> import pandas as pd
        >>> nm.demo.practice().export("labelled.csv")
        >>> list(pd.read_csv("labelled.csv"))
        ['text', 'label', 'probability', 'prediction', 'decision']
        """
        self._output(path, overwrite).table(raw)

    def save_model(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the model, its target and its estimate to a small file for `nm.load_model`. It holds no code."""
        self._output(path, overwrite).model()

    def report(self, path: FilePath, *, examples: bool = False, overwrite: bool = False) -> None:
        """Write one HTML page about this session. It quotes rows of the data only with `examples`.

        Examples
        --------
        >>> from pathlib import Path
        >>> nm.demo.practice().report("report.html")
        >>> nm.demo.TARGET in Path("report.html").read_text(encoding="utf-8")
        True
        """
        self._output(path, overwrite).report(self._read(lambda _: report(self, examples)))

    def _output(self, path: FilePath, overwrite: bool) -> outputs.Output:
        return outputs.Output(self._wiring, resolved(path), overwrite)

    def to_bytes(self) -> bytes:
        """A copy of the session file, without any text that was undone, withdrawn or reworded."""
        return file_bytes(self._read(erased))

    # Closing

    def close(self) -> None:
        """Take no more answers. Labels and the model can still be read."""
        self._asker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        with self.lock:
            return results.described(self._loop) + (f"\n{self.reading}" if self.pool.sources else "")
