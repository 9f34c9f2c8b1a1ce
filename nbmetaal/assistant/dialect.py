"""Finding out which requests a service takes: the cap on a reply and its name, the schema, and the examples."""

from __future__ import annotations

import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nbmetaal.assistant.responses import INVALID, Response
from nbmetaal.core.stored import require_count

# Ollama ignores the second name, OpenAI's reasoning models refuse the first, and Gemini refuses both together.
CAP_NAMES = "max_tokens", "max_completion_tokens"
# Tokens. Each call holds the price of its cap, so that starts low and grows for a model that needs more.
LEAST_CAP, FIRST_CAP, GREATEST_CAP, GROWTH = 250, 1000, 16_000, 4
_OF_SCHEMA = re.compile(r"response.?format|schema|structured.output|grammar|json.mode", re.IGNORECASE)
_OF_LENGTH = re.compile(r"context.(length|size|window)|too large", re.IGNORECASE)


@dataclass(frozen=True)
class Terms:
    """The form of one request, and what earlier tries at its task have ruled out, so that none is tried twice."""

    cap: int
    cap_names: tuple[str, ...]  # the first is sent
    has_schema: bool
    examples: tuple[str, ...]
    too_small: int = 0  # the cap at which a reply was cut off
    too_large: int | None = None  # the cap for which the model's context had no room
    filtered: tuple[str, ...] = ()  # the examples of a request that a filter rejected


class Dialect:
    """A change is first tried on one task, and is kept for the others once it has brought a reply."""

    def __init__(self, options: Mapping[str, Any], is_openai: bool) -> None:
        caps = {name: options[name] for name in CAP_NAMES if options.get(name) is not None}
        for name, cap in caps.items():
            require_count(f"{name} in options", cap)
        self._is_cap_fixed, self._cap = bool(caps), int(min(caps.values(), default=FIRST_CAP))
        names = CAP_NAMES[::-1] if is_openai else CAP_NAMES
        self.cap_names = tuple(name for name in names if name in caps or name not in options)
        self._has_schema = "response_format" not in options
        self._passed: set[str] = set()  # examples that have gone through
        self._withheld: set[str] = set()  # examples that a filter may have rejected
        self._untried: list[str] = []  # those of them that will be tried again, one in a request
        self._lock = threading.Lock()

    def allowed(self, examples: Sequence[str]) -> tuple[str, ...]:
        return tuple(text for text in examples if text not in self._withheld)

    def terms(self, examples: Sequence[str]) -> Terms:
        with self._lock:
            on_trial = [text for text in self._untried if text in examples][:1]
            self._untried = [text for text in self._untried if text not in on_trial]
            return Terms(self._cap, self.cap_names, self._has_schema, (*self.allowed(examples), *on_trial))

    def amended(self, terms: Terms, response: Response) -> Terms | None:
        """The terms to try after a response that brought no answer, if others might."""
        if response.ending == "cut off":
            return self._with_cap(replace(terms, too_small=terms.cap), min(GROWTH * terms.cap, GREATEST_CAP))
        if response.ending == "filtered":
            return replace(terms, examples=(), filtered=terms.examples) if terms.examples else None
        if response.status not in INVALID:
            return replace(terms, has_schema=False) if terms.has_schema and _names_schema(response) else None
        if _OF_LENGTH.search(response.said):  # vLLM wants room for the prompt and the whole cap
            return self._with_cap(replace(terms, too_large=terms.cap), max(terms.cap // 2, LEAST_CAP))
        if len(terms.cap_names) > 1 and terms.cap_names[0] in response.said:
            return replace(terms, cap_names=terms.cap_names[1:])
        return replace(terms, has_schema=False) if terms.has_schema else None

    def _with_cap(self, terms: Terms, cap: int) -> Terms | None:
        is_untried = terms.too_small < cap and (terms.too_large is None or cap < terms.too_large)
        return replace(terms, cap=cap) if is_untried and self.cap_names and not self._is_cap_fixed else None

    def keep(self, terms: Terms, response: Response) -> None:
        """Remember terms that brought a whole reply, for later requests to start from."""
        with self._lock:
            self._has_schema &= terms.has_schema
            self.cap_names = min(self.cap_names, terms.cap_names, key=len)
            if terms.too_large:
                self._cap = terms.cap
            elif not self._is_cap_fixed:
                needed = 2 * response.usage.written if response.usage else terms.cap
                self._cap = max(self._cap, min(needed, GREATEST_CAP))
            self._passed.update(terms.examples)
            self._withheld.difference_update(terms.examples)
            self._withhold(terms.filtered)

    def _withhold(self, filtered: Sequence[str]) -> None:
        """The task went through without these examples, so one of them was the cause."""
        if self._withheld.isdisjoint(filtered):
            suspects = [text for text in filtered if text not in self._passed] or list(filtered)
            self._withheld.update(suspects)
            self._passed.difference_update(suspects)
            self._untried += suspects if len(suspects) > 1 else []


def refuses_a_field(response: Response) -> bool:
    """Such a request is turned away before any work, and so is not billed."""
    is_named = _OF_SCHEMA.search(response.said) or any(name in response.said for name in CAP_NAMES)
    is_turned_away = response.ending == "failed" and response.status in INVALID and not response.was_accepted
    return bool(is_turned_away and is_named and not _OF_LENGTH.search(response.said))


def _names_schema(response: Response) -> bool:
    return response.ending == "failed" and bool(_OF_SCHEMA.search(response.said))
