"""A labeller that is not a person, such as a language model.

Its oracle is any function from a task to an answer, or like `Chat` has `prepare(task, brief)`. It may suggest a name
as `answers_by`, a `concurrency` and a number of `retries`.
"""

from __future__ import annotations

import math
from numbers import Integral, Real
from typing import Any

from nbmetaal.assistant.attempts import Attempt, CallError, worded
from nbmetaal.assistant.brief import Brief, Reply
from nbmetaal.core.stored import require_count
from nbmetaal.core.tasks import Task

LIMIT = 1000  # answers, so that a mistake costs little


class Assistant:
    """Answers beside the person. What its answers are worth is learned from the person's, which outrank them.

    Parameters
    ----------
    oracle
        An `nm.Chat`, or any function from a task to its answer.
    name
        What its answers are stored under. The limit and the budget count all that a file has under this name.
    limit
        The most calls, with those that failed and may have been billed: 1,000, unless there is a budget.
    budget
        The most that it may cost, apart from the session's budget. It needs a price or token prices.
    price
        What one answer costs, in the unit of the session's prices.
    write
        Whether it also writes positives and near misses. By default it does if the person may be asked to.
    concurrency
        How many calls may be under way at once. A function gets one at a time unless this is set.

    Examples
    --------
    >>> helper = nm.Assistant(lambda task: "stolen" in task.text, name="keyword", limit=50, write=False)
    >>> session = nm.Session(nm.demo.messages(), None, target=nm.demo.TARGET, assistant=helper)
    >>> session.assist()
    50
    """

    def __init__(
        self,
        oracle: Any,
        *,
        name: str | None = None,
        limit: int | None = None,
        budget: float | None = None,
        price: float | None = None,
        write: bool | None = None,
        concurrency: int | None = None,
    ) -> None:
        if not (callable(oracle) or hasattr(oracle, "prepare")):
            raise ValueError(
                f"An assistant takes nm.Chat(...) or a function from a task to its answer; got {type(oracle).__name__}."
            )
        if not (name is None or (isinstance(name, str) and name.strip())):
            raise ValueError(f"name= takes a string that is not blank; got {name!r}.")
        if not (limit is None or (isinstance(limit, Integral) and int(limit) >= 0)):
            raise ValueError(f"limit= takes a whole number of answers, and budget= money; got {limit!r}.")
        for argument, amount in (("budget", budget), ("price", price)):
            if not (amount is None or (isinstance(amount, Real) and 0 <= amount < math.inf)):
                raise ValueError(f"{argument}= takes an amount of money, zero or more; got {amount!r}.")
        if budget is not None and not (price or any(getattr(oracle, "token_prices", None) or ())):
            raise ValueError("budget= needs a price: pass price= for each answer, or token_prices= to nm.Chat.")
        if budget is not None and not getattr(oracle, "has_greatest_cost", True):
            raise ValueError('budget= needs a cap on each reply: give "max_tokens" a number in options=, or omit it.')
        self.oracle, self.budget, self.price, self.write = oracle, budget, float(price or 0), write
        self.name: str = name or getattr(oracle, "answers_by", None) or "assistant"
        self.limit = limit if limit is not None else LIMIT if budget is None else math.inf
        self.concurrency: int = getattr(oracle, "concurrency", 1) if concurrency is None else concurrency
        require_count("concurrency", self.concurrency)
        self.retries: int = getattr(oracle, "retries", 0)

    def __repr__(self) -> str:
        terms = {"limit": None if self.limit == math.inf else self.limit, "budget": self.budget}
        shown = "".join(f", {name}={value}" for name, value in terms.items() if value is not None)
        return f"Assistant({self.name!r}{shown})"

    def prepare(self, task: Task, brief: Brief) -> Attempt:
        """The oracle's own attempt, without the price of an answer."""
        if hasattr(self.oracle, "prepare"):
            return self.oracle.prepare(task, brief)
        return Attempt(0.0, lambda _: Reply(self.oracle(task)))

    def most_cost(self, attempt: Attempt) -> float:
        return self.price + attempt.most_cost

    def make(self, attempt: Attempt, at_once: int) -> Reply | CallError:
        """How the attempt ended, with its whole cost."""
        try:
            reply = attempt.send(at_once)
        except CallError as error:
            error.cost = None if error.cost is None else error.cost + self.price
            return error
        except Exception as error:  # a function that has a price may have paid before it raised
            return CallError(worded(error), self.most_cost(attempt) or None)
        return reply._replace(cost=reply.cost + self.price)
