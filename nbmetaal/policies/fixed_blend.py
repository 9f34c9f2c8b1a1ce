"""A blend that does not learn: the baseline of Hsu and Lin (2015)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from nbmetaal.policies.blender import Blender, followed
from nbmetaal.state import State
from nbmetaal.strategies.base import favourites


@dataclass(frozen=True)
class FixedBlend(Blender, stored_as="policies.FixedBlend"):
    """For each query, draw a strategy in proportion to `weights` (equal by default) and ask its best row.

    Examples
    --------
    >>> policy = nm.policies.FixedBlend([nm.strategies.Uncertainty(), nm.strategies.Random()], weights=[9, 1])
    >>> nm.Session([[x] for x in range(50)], None, policy=policy).ask().reason
    'Uncertainty ranks this row highest, and Fixed blend follows it 90% of the time...'
    """

    weights: Sequence[float] | None = None
    name: ClassVar[str] = "Fixed blend"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weights is None:
            return
        weights = tuple(self.weights) if np.ndim(self.weights) == 1 else ()
        usable = all(isinstance(weight, Real) and 0 <= weight < math.inf for weight in weights) and any(weights)
        if not usable or len(weights) != len(self.strategies):
            raise ValueError(
                f"weights= takes a number for each of the {len(self.strategies)} strategies, zero or more and not "
                f"all zero; got {self.weights!r}."
            )
        object.__setattr__(self, "weights", weights)

    def pick(self, state: State, count: int) -> tuple[list[int], str, dict[str, Any]]:
        weights = np.array(self.weights or [1] * len(self.strategies), dtype=float)
        probabilities = weights / weights.sum()
        drawn = state.rng("blend").choice(len(weights), count, p=probabilities).tolist()
        rankings = {member: favourites(self.strategies[member], state, count) for member in set(drawn)}
        rows: list[int] = []
        for member in drawn:
            rows.append(next(row for row in rankings[member] if row not in rows))
        draws = [{"key": state.pool.key(row), "member": member} for row, member in zip(rows, drawn, strict=True)]
        return rows, followed(self, drawn, probabilities), {"probabilities": self.named(probabilities), "draws": draws}
