"""A simulated crowd."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nbmetaal.core.arrays import Bools, Ints, generator
from nbmetaal.core.folding import fold
from nbmetaal.core.tasks import SKIP, Answer, Oracle, Task
from nbmetaal.pool import Pool, prepare

_NOT_ITS_OWN = (
    "This simulated crowd knows only the rows that it was made for, and would make up its answers for this table. "
    "Answer your own data in nm.Workbench(session)."
)


def knowing(truth: Bools) -> Oracle:
    """An oracle that only labels, by position and under no name of its own."""
    return lambda task: bool(truth[task.row])


class Crowd:
    """An oracle that answers from the truth. It skips what it has no recorded answer for.

    `Session.run` stores its answers as given by "simulated crowd". It refuses a table that is not its own.

    Parameters
    ----------
    truth
        The true label of each row: a bool, or the name of a class or "none".
    written
        Positives to hand in when asked to write one. Each is used once, in a seeded order.
    edits
        For a positive's text, a near miss that a person made of it.
    error_rate
        The share of rows whose label it gets wrong, the same ones however it is asked.
    slip_rate
        The share of its labels that slip, each time that a row is asked anew.
    seed
        The source of its errors and of the order of `written`.
    rows
        The data that `truth` is of, as a session takes it. The crowd then knows its rows by content, in any order.
        Without it, the crowd goes by position, and keeps to the first table that it is run on.

    Examples
    --------
    >>> crowd = nm.experiments.Crowd([False, True], rows=["a late parcel", "a stolen card"])
    >>> nm.Session(["a stolen card"], None).run(crowd, progress=False)
    1
    >>> nm.Session(["my own row"], None).run(crowd)
    Traceback (most recent call last):
    ValueError: This simulated crowd knows only the rows that it was made for...
    """

    answers_by = "simulated crowd"

    def __init__(
        self,
        truth: ArrayLike,
        written: Sequence[str] = (),
        edits: Mapping[str, str] | None = None,
        *,
        error_rate: float = 0.0,
        slip_rate: float = 0.0,
        seed: int = 0,
        rows: Any = None,
    ) -> None:
        for name, rate in {"error_rate": error_rate, "slip_rate": slip_rate}.items():
            if not 0 <= rate <= 1:
                raise ValueError(f"{name} must be from 0 to 1; got {rate!r}.")
        self._slip_rate, self._seed = slip_rate, seed
        labels = np.asarray(truth)
        self._has_names = any(isinstance(label, str) for label in labels[:1])
        if self._has_names and (error_rate or slip_rate):
            raise ValueError("error_rate and slip_rate need a truth of bools, and this one has names.")
        errors = generator(seed, 0, "errors").random(len(labels)) < error_rate
        self._labels = labels if self._has_names else labels.astype(bool) ^ errors
        self._unused = generator(seed, 0, "written").permutation(np.array(written, dtype=object)).tolist()
        self._handed_in: dict[str, str] = {}
        self._edits = {original.strip(): edit for original, edit in (edits or {}).items()}
        self._rows = pool = rows if rows is None or isinstance(rows, Pool) else prepare(rows)
        if pool is not None and len(pool) != len(labels):
            raise ValueError(f"There are {len(pool):,} rows, and a truth for {len(labels):,}.")
        # Of rows that read the same, the first is the one that is asked.
        self._positions = None if pool is None else {fold(pool.text(row)): row for row in range(len(pool))[::-1]}
        self._met: Ints | None = None  # without `rows`, the keys of the table that it was run on

    def require_own(self, pool: Pool) -> None:
        """Refuse a table with rows that it has no truth for. Its own table may have grown since the last run."""
        if self._rows is not None:
            is_own = bool(np.isin(pool.keys, self._rows.keys).all())
        else:
            met = pool.keys if self._met is None else self._met
            is_own = len(pool) <= len(self._labels) and np.array_equal(pool.keys[: len(met)], met[: len(pool)])
        if not is_own:
            raise ValueError(_NOT_ITS_OWN)
        self._met = pool.keys

    def __call__(self, task: Task) -> Answer:
        if task.kind == "label":
            label = self._labels[self._position(task)]
            slips = self._slip_rate > 0 and generator(self._seed, 0, task.ticket).random() < self._slip_rate
            return str(label) if self._has_names else bool(label != slips)
        if task.kind == "negate":
            return self._edits.get((task.text or "").strip(), SKIP)
        # By ticket, so that a task that is asked again after an undo gets the same text.
        if task.ticket not in self._handed_in and self._unused:
            self._handed_in[task.ticket] = self._unused.pop()
        return self._handed_in.get(task.ticket, SKIP)

    def _position(self, task: Task) -> int:
        position = task.row if self._positions is None else self._positions.get(fold(task.text or ""))
        if position is None or position >= len(self._labels):
            raise ValueError(_NOT_ITS_OWN)
        return position
