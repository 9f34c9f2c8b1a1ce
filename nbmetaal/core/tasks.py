"""What a person is asked, what it costs, and what they may answer."""

from __future__ import annotations

import enum
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Final, Literal

Kind = Literal["label", "generate", "negate"]
KINDS: Final[tuple[Kind, ...]] = ("label", "generate", "negate")
LONGEST_TEXT = 1_000_000


class Skip(enum.Enum):
    """The type of `SKIP`."""

    SKIP = "skip"

    def __repr__(self) -> str:
        return "SKIP"


SKIP: Final = Skip.SKIP
Answer = bool | str | list[str] | Skip


@dataclass(frozen=True)
class Prices:
    """The price of each kind of task, in any one unit. `None` turns a kind off.

    Examples
    --------
    >>> nm.demo.practice(10, prices=nm.Prices(label=2, generate=None, negate=None)).spent
    20.0
    """

    label: float | None = 0.03
    generate: float | None = 0.15
    negate: float | None = 0.10

    def __post_init__(self) -> None:
        for kind in KINDS:
            price = self.of(kind)
            if price is None:
                continue
            if not isinstance(price, Real) or not 0 < price < math.inf:
                raise ValueError(
                    f"The {kind} price must be a number above zero, or None to turn it off; got {price!r}."
                )
            object.__setattr__(self, kind, float(price))

    def of(self, kind: Kind) -> float | None:
        return getattr(self, kind)


@dataclass(frozen=True)
class Task:
    """One question: label `text`, generate a positive, or negate `text` by a small edit.

    `row` is the position in the data as passed, and `price` is what answering will cost. Where classes
    have names, `target` is the one that a writing task is about. `id` is the row's, in a session with `id=`.

    Examples
    --------
    >>> nm.Session(["my card was stolen"], None, policy=nm.policies.LabelRandom()).ask()
    Task(kind='label', row=0, text='my card was stolen', price=0.03, source='Label-Random', target=None, id=None)
    """

    kind: Kind
    row: int | None
    text: str | None
    price: float
    source: str
    reason: str = field(repr=False)
    ticket: str = field(repr=False)
    any_order: bool = field(default=False, repr=False, compare=False)  # true of those from `Session.tasks`
    origin: str | None = field(default=None, repr=False, compare=False)  # the event that planned its round
    place: int = field(default=0, repr=False, compare=False)  # in that round
    target: str | None = None
    id: Any = None


Oracle = Callable[[Task], Answer]


@dataclass(frozen=True)
class Request:
    """A task as a primitive proposes it. For a label, the row alone is enough.

    Examples
    --------
    >>> class WriteOne(nm.primitives.Primitive):
    ...     kind = "generate"
    ...     def choose(self, state, count):
    ...         return [nm.Request("generate")]
    >>> nm.Session(["a"], None, target="a fox", policy=nm.policies.MBCB([WriteOne()])).ask().kind
    'generate'
    """

    kind: Kind
    row: int | None = None
    text: str | None = None


@dataclass(frozen=True)
class Plan:
    """One round: the arm that was pulled, its tasks, and the words and numbers behind the choice.

    The next round's model does not wait for this round's last `lag` answers, so it can be
    fitted while they are given. With `again`, its rows are asked although they have a label.

    Examples
    --------
    >>> class InOrder(nm.policies.Policy):
    ...     def decide(self, state):
    ...         rows = state.open.nonzero()[0]
    ...         return nm.Plan("In order", (nm.Request("label", rows[0]),), "It is next.") if len(rows) else None
    >>> nm.Session(["a", "b"], None, policy=InOrder()).ask().reason
    'It is next.'
    """

    arm: str
    requests: tuple[Request, ...]
    reason: str = ""
    numbers: dict[str, Any] = field(default_factory=dict)
    lag: int = 0
    again: bool = False


class StaleTaskError(ValueError):
    """The task was already answered, an undo has withdrawn it, or it is another session's."""
