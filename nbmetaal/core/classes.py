"""The classes that are sought, and how an answer speaks of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from nbmetaal.core.tasks import LONGEST_TEXT

POSITIVE = "positive"  # the name of a session's only class

# Yes or no for each class that was asked about. A class that is left out is unknown, not no.
Verdicts = Mapping[str, bool]


@dataclass(frozen=True)
class Classes:
    """Names with descriptions. Where they are exclusive, a yes to one is a no to all others."""

    descriptions: Mapping[str, str]
    exclusive: bool = True

    @classmethod
    def single(cls, target: str) -> Classes:
        return cls({POSITIVE: target})

    def verdicts(self, answer: object) -> Verdicts:
        """What an answer says of each class."""
        return dict.fromkeys(self.descriptions, as_label(answer))


def as_label(answer: object) -> bool:
    """Refuse anything that is merely truthy: `"no"` must never be stored as a yes."""
    if isinstance(answer, bool | np.bool_ | int | np.integer) and answer in (0, 1):
        return bool(answer)
    raise ValueError(f"A label must be True or False; got {answer!r}.")


def as_text(answer: object) -> str:
    if not isinstance(answer, str) or not answer.strip():
        raise ValueError(f"A written example must be a string that is not blank; got {answer!r}.")
    if len(answer) > LONGEST_TEXT:
        raise ValueError(f"A written example has {len(answer):,} characters, over the limit of {LONGEST_TEXT:,}.")
    return answer.strip()
