"""A language model behind the OpenAI-compatible chat protocol."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

from nbmetaal.assistant import prompts
from nbmetaal.assistant.answers import answer_in
from nbmetaal.assistant.attempts import Attempt, CallError
from nbmetaal.assistant.brief import Brief, Reply
from nbmetaal.assistant.dialect import CAP_NAMES, GREATEST_CAP, Dialect, Terms, refuses_a_field
from nbmetaal.assistant.endpoint import Endpoint
from nbmetaal.assistant.prompts import Message
from nbmetaal.assistant.responses import Response, Usage
from nbmetaal.core.stored import require_count
from nbmetaal.core.tasks import SKIP, Task

Prompt = Callable[[Task, Brief], list[Message]]

MILLION = 1e6  # services quote their prices for so many tokens
TEMPLATE = 200  # tokens that a server may put around the messages


class Chat:
    """A chat model for `nm.Assistant`, at a hosted service or in Ollama, vLLM or llama.cpp.

    Parameters
    ----------
    model
        The model's name at the service.
    base_url
        Where the rows are sent, such as "http://localhost:11434/v1".
    api_key
        The service's key. OPENAI_API_KEY is read for OpenAI's own address, and for no other.
    token_prices
        The price of a million input tokens, and of a million output tokens.
    prompt
        Your own instructions for labelling, or a function from a task and a brief to all the messages.
    concurrency
        How many requests may be under way at once.
    timeout
        The seconds to wait for each attempt, times the number that may be under way at once.
    retries
        Further attempts after a rate limit, a server's error, a timeout or a lost connection.
    longest
        The characters of a row that are sent. The rest is cut off.
    options
        More fields for each request, such as {"temperature": 0}. None leaves a field out.
    headers
        More headers for each request.

    Examples
    --------
    >>> chat = nm.Chat("llama3.2", base_url="http://localhost:11434/v1")  # doctest: +SKIP
    >>> session = nm.Session("tickets.csv", None, target="fraud", assistant=nm.Assistant(chat))  # doctest: +SKIP
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str,
        api_key: str | None = None,
        token_prices: tuple[float, float] | None = None,
        prompt: str | Prompt | None = None,
        concurrency: int = 8,
        timeout: float = 60.0,
        retries: int = 2,
        longest: int = 6000,
        options: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        if not (isinstance(model, str) and model.strip()):
            raise ValueError(f"The first argument is the model's name at the service; got {model!r}.")
        if not (prompt is None or isinstance(prompt, str) or callable(prompt)):
            raise ValueError(f"prompt= takes a string, or a function from a task and a brief; got {prompt!r}.")
        options = dict(options or {})
        if options.get("stream"):
            raise ValueError("options= cannot ask for a stream, since only a whole reply is read.")
        self._choices = options.get("n") or 1
        require_count("n in options", self._choices)
        require_count("concurrency", concurrency)
        require_count("retries", retries, least=0)
        require_count("longest", longest)
        self.answers_by, self.concurrency, self.retries = model, concurrency, retries
        self.token_prices, self._prompt, self._longest = _checked_prices(token_prices), prompt, longest
        self._endpoint = Endpoint(base_url, api_key, headers, timeout)
        self._dialect = Dialect(options, self._endpoint.is_openai)
        self._options = {name: value for name, value in options.items() if name not in CAP_NAMES}

    def __repr__(self) -> str:
        return f"Chat({self.answers_by!r})"

    @property
    def has_greatest_cost(self) -> bool:
        return bool(self._dialect.cap_names) or not (self.token_prices and self.token_prices[1])

    def messages(self, task: Task, brief: Brief) -> list[Message]:
        """What would be sent for this task. Nothing is."""
        return self._messages(task, brief, self._dialect.allowed(self._examples(task, brief)))

    def prepare(self, task: Task, brief: Brief) -> Attempt:
        """The request for this task, as the service is known to take it. Nothing is sent yet."""
        return self._attempt(task, brief, self._dialect.terms(self._examples(task, brief)))

    # The request

    def _examples(self, task: Task, brief: Brief) -> list[str]:
        texts = [text for text, _ in brief.examples] if callable(self._prompt) else prompts.examples_for(task, brief)
        # A row that a person has answered is put to the model to test it, so it must not see that answer.
        return [text for text in texts if text != task.text]

    def _messages(self, task: Task, brief: Brief, examples: Collection[str]) -> list[Message]:
        brief = brief._replace(examples=tuple(pair for pair in brief.examples if pair[0] in examples))
        task = self._as_shown(task)
        return self._prompt(task, brief) if callable(self._prompt) else prompts.messages(task, brief, self._prompt)

    def _as_shown(self, task: Task) -> Task:
        return replace(task, text=task.text and task.text[: self._longest])

    def _attempt(self, task: Task, brief: Brief, terms: Terms) -> Attempt:
        fields = {
            "model": self.answers_by,
            "messages": self._messages(task, brief, terms.examples),
            "response_format": prompts.response_format(task, brief.classes) if terms.has_schema else None,
            **dict.fromkeys(terms.cap_names[:1], terms.cap),
        }
        request = {name: value for name, value in (fields | self._options).items() if value is not None}
        size = len(json.dumps(request, ensure_ascii=False).encode(errors="replace"))  # a token is a byte or more
        most = Usage(size + TEMPLATE, self._choices * (terms.cap if terms.cap_names else GREATEST_CAP))

        def send(at_once: int) -> Reply:
            response = self._endpoint.post(request, at_once, self._price(most))
            return self._reply(task, brief, terms, response, self._cost(response, most))

        return Attempt(self._price(most), send)

    # The response

    def _reply(self, task: Task, brief: Brief, terms: Terms, response: Response, cost: float | None) -> Reply:
        """What the model made of the task is stored, answer or not. All else raises, and may be asked again."""
        if response.ending == "finished" and response.usage and response.usage.written == terms.cap:
            response = response._replace(ending="cut off")  # not every server says so
        said = self._endpoint.quoted(response.said)
        if response.ending == "finished":
            self._dialect.keep(terms, response)
            try:
                return Reply(answer_in(response.said, self._as_shown(task), brief.classes), cost or 0.0)
            except ValueError:
                return Reply(SKIP, cost or 0.0, repr(said) if said else "nothing")
        amended = None if response.ending == "declined" else self._dialect.amended(terms, response)
        if response.ending in ("declined", "filtered") and not amended:
            return Reply(SKIP, cost or 0.0, f"a refusal ({said})")
        if response.ending == "cut off":
            said = f'Its reply ran out of tokens at {terms.cap:,}. Allow more with options={{"max_tokens": ...}}.'
        raise CallError(
            said,
            cost,
            is_passing=response.ending == "failed" and response.is_passing,
            pause=response.pause,
            amended=partial(self._attempt, task, brief, amended) if amended else None,
        )

    def _cost(self, response: Response, most: Usage) -> float | None:
        """What a request counts as, or None if it was surely not billed."""
        if response.usage:
            return self._price(response.usage)
        if response.billable == "nothing" or refuses_a_field(response):
            return None
        return self._price(most if response.billable == "all" else most._replace(written=0))

    def _price(self, usage: Usage) -> float:
        for_input, for_output = self.token_prices or (0.0, 0.0)
        return (usage.read * for_input + usage.written * for_output) / MILLION


def _checked_prices(prices: Any) -> tuple[float, float] | None:
    if prices is None:
        return None
    is_pair = isinstance(prices, tuple | list) and len(prices) == 2
    if not (is_pair and all(isinstance(price, Real) and 0 <= float(price) < math.inf for price in prices)):
        raise ValueError(f"token_prices= takes the prices of a million input and output tokens; got {prices!r}.")
    return float(prices[0]), float(prices[1])
