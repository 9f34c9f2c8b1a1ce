"""The classes that are sought, and how an answer speaks of them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nbmetaal.core.folding import fold, quoted
from nbmetaal.core.tasks import LONGEST_TEXT, Kind

POSITIVE = "positive"  # the name of a session's only class
NONE = "none"  # the answer for a row of no class
SEPARATOR = ";"  # between the names in one cell of a file
MOST_CLASSES = 200
LONGEST_NAME = 100

# Yes or no for each class that was asked about. A class that is left out is unknown, not no.
Verdicts = Mapping[str, bool]
Target = str | Mapping[str, str]
Labelled = bool | str | list[str]  # a label as users give and get it


@dataclass(frozen=True)
class Classes:
    """Names with descriptions. Where they are exclusive, a yes to one is a no to all others.

    >>> classes = Classes.of({"lost": "the card is lost", "fee": "an unexpected fee"})
    >>> classes.verdicts("fee")
    {'lost': False, 'fee': True}
    >>> classes.answer({"lost": False, "fee": False})
    'none'
    """

    descriptions: Mapping[str, str]
    exclusive: bool = True
    named: bool = True  # whether answers are names; otherwise there is one class, answered with a bool

    @classmethod
    def of(cls, target: Target, multilabel: bool = False) -> Classes:
        return cls({POSITIVE: target}, named=False) if isinstance(target, str) else cls(target, not multilabel)

    def __str__(self) -> str:
        return ", ".join(self.descriptions) if self.named else self.descriptions[POSITIVE]

    @property
    def names(self) -> list[str]:
        return list(self.descriptions)

    @cached_property
    def wording(self) -> str:
        """What session files know these classes by, whatever their order, letter case and spacing."""
        described = sorted((name, fold(description)) for name, description in self.descriptions.items())
        return hashlib.blake2b(json.dumps([described, self.exclusive, self.named]).encode(), digest_size=4).hexdigest()

    def verdicts(self, answer: object) -> Verdicts:
        """What an answer says of each class."""
        if not self.named:
            return {POSITIVE: as_label(answer)}
        if isinstance(answer, bool | np.bool_) and (not answer or len(self.descriptions) == 1):
            return dict.fromkeys(self.descriptions, bool(answer))
        given = answer if isinstance(answer, list | tuple | set | frozenset | np.ndarray) else [answer]
        chosen = {self.name(each) for each in given}
        if len(chosen) > 1 and NONE in chosen:
            raise ValueError(f"A row cannot be of a class and of none; got {quoted(answer)}.")
        if len(chosen) > 1 and self.exclusive:
            raise ValueError(f"A row has one class at most, unless multilabel=True; got {quoted(answer)}.")
        return {name: name in chosen for name in self.descriptions}

    def name(self, given: object) -> str:
        """The class, or "none", that is meant. Letter case and spacing do not matter."""
        if isinstance(given, str):
            if given in self.descriptions:
                return str(given)
            for name in (*self.descriptions, NONE):
                if fold(name) == fold(given):
                    return name
        raise ValueError(f"There is no class {quoted(given)}. The names are {listed(self.descriptions)}, or {NONE!r}.")

    def written(self, kind: Kind, name: str) -> Verdicts:
        """What is known of a text that was written for a class, or as a near miss of it."""
        others = self.descriptions if kind == "generate" and self.exclusive else ()
        return dict.fromkeys(others, False) | {name: kind == "generate"}

    def answer(self, says: Verdicts) -> Labelled:
        """The answer that gives these verdicts."""
        chosen = [name for name in self.descriptions if says.get(name)]
        if not self.named:
            return bool(chosen)
        return (chosen or [NONE])[0] if self.exclusive else chosen

    def for_users(self, by_class: Mapping[str, Any]) -> Any:
        """A result for each class as users get it: that of a class with no name stands alone."""
        return by_class if self.named else by_class[POSITIVE]

    def by_name(self, for_users: Any) -> dict[str, Any]:
        """The reverse of `for_users`."""
        return dict(for_users) if self.named else {POSITIVE: for_users}

    def name_for_users(self, name: str) -> str | None:
        return name if self.named else None


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))


def evident_renames(old: Classes, new: Classes, declared: Mapping[str, str]) -> dict[str, str]:
    """A class that is gone and one that is new are the same if their names or their descriptions read the same."""
    fresh = {name: text for name, text in new.descriptions.items() if name not in {*old.names, *declared.values()}}
    renamed = {}
    for name, description in old.descriptions.items():
        if name not in new.descriptions and name not in declared:
            same = (other for other in fresh if fold(other) == fold(name) or fold(fresh[other]) == fold(description))
            if successor := next(same, None):
                renamed[name] = successor
                del fresh[successor]
    return renamed


def as_target(target: Any) -> Target:
    """A description, or names with descriptions. A name that has none describes itself."""
    if isinstance(target, str):
        return target
    if isinstance(target, list | tuple):
        target = dict.fromkeys(target, "") if all(isinstance(name, str) for name in target) else target
    if not (isinstance(target, Mapping) and target and all(isinstance(each, str) for each in target.values())):
        raise ValueError(
            f"target= takes a sentence that describes the class, or {{name: sentence}} for several; "
            f"got {quoted(target)}."
        )
    if len(target) > MOST_CLASSES:
        raise ValueError(f"target= has {len(target):,} classes, over the limit of {MOST_CLASSES}.")
    taken = {NONE: "the answer for a row of no class", "skip": "the answer that skips a row"}
    for name in target:
        if not (isinstance(name, str) and 0 < len(name.strip()) <= LONGEST_NAME) or SEPARATOR in name:
            raise ValueError(
                f"A class's name is a string of 1 to {LONGEST_NAME} characters with no {SEPARATOR!r}; got {name!r}."
            )
        if fold(name) in taken:
            raise ValueError(f"A class cannot be named {name!r}, which reads as {taken[fold(name)]}.")
        taken[fold(name)] = f"the class {name!r}"
    return {str(name): text if text.strip() else name.replace("_", " ") for name, text in target.items()}


def as_label(answer: object) -> bool:
    """Refuse anything that is merely truthy: `"no"` must never be stored as a yes."""
    if isinstance(answer, bool | np.bool_ | int | np.integer) and answer in (0, 1):
        return bool(answer)
    raise ValueError(f"A label must be True or False; got {quoted(answer)}.")


def as_text(answer: object) -> str:
    if not isinstance(answer, str) or not answer.strip():
        raise ValueError(f"A written example must be a string that is not blank; got {quoted(answer)}.")
    if len(answer) > LONGEST_TEXT:
        raise ValueError(f"A written example has {len(answer):,} characters, over the limit of {LONGEST_TEXT:,}.")
    return answer.strip()
