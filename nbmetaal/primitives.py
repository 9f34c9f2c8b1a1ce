"""The six ways to acquire examples (Lin, Mausam and Weld 2018).

A new one needs only `choose`:

    class LabelShortest(Primitive):
        def choose(self, state, count):
            return state.best(-np.array([len(text) for text in state.pool.inputs]), count)
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from nbmetaal.core.arrays import Ints
from nbmetaal.core.rounds import Round
from nbmetaal.core.stored import Stored, name_of
from nbmetaal.core.tasks import Kind, Plan, Request
from nbmetaal.core.votes import Example
from nbmetaal.pool import Pool
from nbmetaal.state import State
from nbmetaal.strategies import Strategy, Uncertainty
from nbmetaal.strategies.base import require_strategy, scores_of

__all__ = [
    "AddRandomNeg",
    "GenerateNegate",
    "GeneratePositive",
    "LabelActive",
    "LabelPredPos",
    "LabelRandom",
    "Primitive",
]

TABOO_USES = 20


class Primitive(Stored):
    """A way to fill a round with tasks of one kind.

    Examples
    --------
    >>> class LabelMentions(nm.primitives.Primitive):
    ...     def choose(self, state, count):
    ...         return [row for row, text in enumerate(state.pool.inputs) if "card" in text]
    >>> nm.Session(["hello", "my card"], None, policy=nm.policies.MBCB([LabelMentions()])).ask().text
    'my card'
    """

    kind: ClassVar[Kind] = "label"
    follows_model: ClassVar[bool] = False  # whether its choice is only as good as the present model
    promise: ClassVar[float | None] = None  # the share of positives to expect of it at first, if above chance

    def choose(self, state: State, count: int) -> Iterable[Any]:
        """Up to `count` rows to label, or requests of another kind. None at all means that it has run dry."""
        raise NotImplementedError(f"{type(self).__name__} must define choose(state, count).")

    def reason(self, state: State) -> str:
        """One line that tells the person why they are asked."""
        return f"Chosen by {name_of(self)}."

    def plan(self, state: State, count: int) -> Plan | None:
        """A round of up to `count` tasks, or None if this primitive can offer none now."""
        count = int(min(count, state.affordable(self.kind)))
        if not count or not state.allows(self.kind):
            return None
        requests = []
        for choice in self.choose(state, count):
            request = choice if isinstance(choice, Request) else Request(self.kind, int(choice))
            if request.kind != "label" or state.open[state.pool.first[request.row]]:
                requests.append(request)
            if len(requests) == count:
                break
        return Plan(name_of(self), tuple(requests), self.reason(state)) if requests else None

    def prepare(self, state: State) -> Callable[[], object]:
        """Slow work that its next plan will need, to be done on another thread."""
        return lambda: None

    def measure(self, state: State, finished: Round) -> dict[str, Any]:
        """Numbers to journal about a round of its own, for a primitive that learns."""
        return {}


@dataclass(frozen=True)
class LabelRandom(Primitive, stored_as="primitives.LabelRandom"):
    """Label rows drawn at random.

    Examples
    --------
    >>> nm.demo.practice(0, policy=nm.policies.MBCB([nm.primitives.LabelRandom()])).ask().source
    'Label-Random'
    """

    name: ClassVar[str] = "Label-Random"

    def choose(self, state: State, count: int) -> Ints:
        return state.sample(count)

    def reason(self, state: State) -> str:
        return "Drawn at random."


@dataclass(frozen=True)
class LabelActive(Primitive, stored_as="primitives.LabelActive"):
    """Label the rows that a query strategy scores highest.

    Examples
    --------
    >>> nm.demo.practice(0, policy=nm.policies.MBCB([nm.primitives.LabelActive(nm.strategies.Quire())])).ask().source
    'Quire'
    """

    strategy: Strategy = field(default_factory=Uncertainty)
    follows_model: ClassVar[bool] = True

    def __post_init__(self) -> None:
        require_strategy(self.strategy)

    @property
    def name(self) -> str:
        return "Label-Active" if self.strategy == Uncertainty() else name_of(self.strategy)

    def choose(self, state: State, count: int) -> Ints:
        return state.best(scores_of(self.strategy, state), count)

    def reason(self, state: State) -> str:
        if self.strategy != Uncertainty():
            return f"{self.name} ranks this row highest."
        return "The model is unsure of this one." if state.model else "Drawn at random: there is no model yet."


@dataclass(frozen=True)
class LabelPredPos(Primitive, stored_as="primitives.LabelPredPos"):
    """Label a uniform draw from the predicted positives, filled up with other rows.

    Examples
    --------
    >>> nm.demo.practice(0, policy=nm.policies.MBCB([nm.primitives.LabelPredPos()])).ask().source
    'Label-PredPos'
    """

    name: ClassVar[str] = "Label-PredPos"

    def choose(self, state: State, count: int) -> Ints:
        if state.model is None:
            return state.sample(count)
        predicted = state.model.predictions(state.pool)
        rows = state.sample(count, "predicted", predicted)
        return np.concatenate([rows, state.sample(count - len(rows), "others", ~predicted)])

    def reason(self, state: State) -> str:
        return "Drawn from the rows that the model takes for positives, as far as there are any."


@dataclass(frozen=True)
class GeneratePositive(Primitive, stored_as="primitives.GeneratePositive"):
    """Have the person write or find a positive.

    Examples
    --------
    >>> nm.demo.practice(0, policy=nm.policies.MBCB([nm.primitives.GeneratePositive()])).ask().kind
    'generate'
    """

    name: ClassVar[str] = "Generate-Positive"
    kind: ClassVar[Kind] = "generate"

    def choose(self, state: State, count: int) -> list[Request]:
        return [Request("generate")] * count

    def reason(self, state: State) -> str:
        return "A written example is sure to be a positive."


@dataclass(frozen=True)
class GenerateNegate(Primitive, stored_as="primitives.GenerateNegate"):
    """Have the person edit a positive, as little as they can, into a negative.

    Examples
    --------
    >>> policy = nm.policies.Auto([nm.primitives.GeneratePositive(), nm.primitives.GenerateNegate()])
    >>> sorted(set(nm.demo.practice(20, policy=policy).answers()["kind"]))
    ['generate', 'negate']
    """

    name: ClassVar[str] = "Generate-Negate"
    kind: ClassVar[Kind] = "negate"

    def choose(self, state: State, count: int) -> list[Request]:
        originals = {example.text: example.row for example in state.unedited_positives}
        return [Request("negate", row, text) for text, row in originals.items()]

    def reason(self, state: State) -> str:
        return "A near miss shows the model which words matter."


@dataclass(frozen=True)
class AddRandomNeg(Stored, stored_as="primitives.AddRandomNeg"):
    """Train on random unlabelled rows as negatives. It asks nobody, so it is free, and wrong now and then.

    Examples
    --------
    >>> nm.primitives.AddRandomNeg().draw([], nm.prepare(["a", "b", "c"]), seed=0, count=2).tolist()
    [0, 2]
    """

    name: ClassVar[str] = "Add-Random-Neg"

    def draw(self, examples: list[Example], pool: Pool, seed: int, count: int) -> Ints:
        """The first unlabelled rows of one seeded order, so that a larger draw extends a smaller one."""
        if not count:
            return np.empty(0, dtype=int)
        order = pool.shuffled(seed, self.name)
        labelled = [example.row for example in examples if example.row is not None]
        head = order[: count + len(labelled)]
        return head[~np.isin(head, labelled)][:count]


def new_words(original: str, edit: str) -> set[str]:
    """The words that an edit brings in, short words and stop words aside."""
    before, after = (set(re.findall(r"[^\W\d_]{3,}", text.casefold())) for text in (original, edit))
    return after - before - ENGLISH_STOP_WORDS


def taboo_words(examples: Iterable[Example]) -> list[str]:
    """Words that near misses have brought in so often that further ones should do without them."""
    edits = [(edit.original, edit.text) for edit in examples if edit.original and edit.text]
    uses = Counter(word for original, edit in edits for word in new_words(original, edit))
    return sorted(word for word, count in uses.items() if count > TABOO_USES)
