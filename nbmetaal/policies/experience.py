"""What a blender has learned, as a small JSON value that the next session can start from."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from nbmetaal.core.rounds import Round

KINDS = ("probabilities", "weights")  # of ALBL and COMB, and of LSA


def experience_of(rounds: Sequence[Round]) -> dict[str, Any]:
    """The blender's name, and its probabilities or weights after its last finished round."""
    for past in reversed(rounds):
        for kind in KINDS:
            if past.outcome and "reward" in past.outcome and kind in past.outcome:
                return {"blender": past.arm.removeprefix("T-"), kind: dict(past.outcome[kind])}
    raise ValueError("This session has no experience: it has not finished a round of ALBL, COMB or LSA.")


def checked_experience(experience: object, blender: str, kind: str, names: Sequence[str]) -> dict[str, Any]:
    """A copy of the experience, or a refusal if it is not of this kind and about these strategies."""
    if not isinstance(experience, Mapping) or not any(isinstance(experience.get(key), Mapping) for key in KINDS):
        raise ValueError(
            "experience= takes the dict that session.experience() returns, or json.load of a file that holds it; "
            f"got {experience!r}."
        )
    source = str(experience.get("blender", "another blender"))
    if not isinstance(values := experience.get(kind), Mapping):
        raise ValueError(f"This experience comes from {source} and holds no {kind}, so {blender} cannot start from it.")
    if set(values) != set(names):
        raise ValueError(
            f"This experience is about other strategies: it has {list(values)}, and this {blender} has {list(names)}. "
            "Pass the same strategies as before, or leave experience= out."
        )
    if not all(isinstance(value, Real) and math.isfinite(value) for value in values.values()):
        raise ValueError(f"The experience's {kind} must be finite numbers; got {dict(values)}.")
    if kind == "probabilities" and (min(values.values()) < 0 or not any(values.values())):
        raise ValueError(f"The experience's probabilities must be zero or more, and not all zero; got {dict(values)}.")
    return {"blender": source, kind: {name: float(values[name]) for name in names}}
