"""Where the user wants rows flagged."""

from __future__ import annotations

from numbers import Integral, Real
from typing import Any, Literal, NamedTuple


class CutRule(NamedTuple):
    """A threshold, a number of rows, or the least precision or recall. It follows the model as that learns."""

    kind: Literal["value", "top", "precision", "recall"]
    amount: float

    @classmethod
    def of(cls, **given: Any) -> CutRule | None:
        """The rule that one of these keywords states, or None if all are None."""
        if len(given := {kind: amount for kind, amount in given.items() if amount is not None}) > 1:
            raise ValueError(f"One threshold can follow only one of {', '.join(f'{kind}=' for kind in given)}.")
        for kind, amount in given.items():
            is_number = isinstance(amount, Integral if kind == "top" else Real) and not isinstance(amount, bool)
            if kind == "top" and not (is_number and amount >= 1):
                raise ValueError(f"top= takes a whole number of rows, such as 200; got {amount!r}.")
            if kind != "top" and not (is_number and (0 < amount <= 1 or (kind, amount) == ("value", 0))):
                raise ValueError(f"{kind}= takes a share from 0 to 1, such as 0.9; got {amount!r}.")
            return cls(kind, float(amount))  # type: ignore[arg-type]
        return None

    @property
    def is_promise(self) -> bool:
        return self.kind in ("precision", "recall")

    def __str__(self) -> str:
        if self.is_promise:
            return f"a {self.kind} of at least {100 * self.amount:g}%"
        return f"the top {self.amount:,.0f} rows" if self.kind == "top" else f"a threshold of {self.amount:.3g}"
