"""What a strategy is."""

from __future__ import annotations

from collections.abc import Callable

from nbmetaal.arrays import Floats
from nbmetaal.state import State

# Any function will do. It returns one score for each row of the pool; NaN or -inf leaves a row out.
Strategy = Callable[[State], Floats]
