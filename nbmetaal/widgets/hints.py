"""Help with the pending question: why it is asked, which words drive the model, and what was written before."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from nbmetaal.features.vocabulary import words
from nbmetaal.learners.reasons import reasons_in_pool
from nbmetaal.report.wording import Json, amount, shortened, source_name
from nbmetaal.session import Session
from nbmetaal.widgets import views

NEAR_COPY = 0.7  # the share of their words that two texts have in common
HIGHLIGHTED = 6


@dataclass(frozen=True)
class Hints:
    session: Session

    def why(self) -> Json:
        """The policy's whole reason. Where it has priced its arms, a table of them says the same more plainly."""
        with self.session.lock:
            tasks = self.session.tasks(plan=False)
            asked = self.session.history.ledger.rounds[tasks[0].origin] if tasks else None
        if asked is None or not asked.numbers.get("arms"):
            return {"text": shortened(tasks[0].reason if tasks else "")}
        unit = views.unit_of(self.session)

        def shown(cost: float | None) -> str:
            return "untried" if cost is None else amount(cost, unit)

        costs = [
            [
                f"{source_name(arm)}{' (now)' * (arm == asked.arm)}",
                shown(cost.get("estimate")),
                shown(cost.get("bound")),
            ]
            for arm, cost in asked.numbers["arms"].items()
        ]
        return {
            "text": _choice(asked.arm, asked.numbers["arms"], shown),
            "costs": [[f"{unit.capitalize() or 'Cost'} for one", "Likely", "At best"], *costs],
        }

    def near_copy(self, text: str) -> str | None:
        """The positive that this text all but repeats, if there is one."""
        with self.session.lock:
            positives = [example.text or "" for example in self.session.history.examples.values() if example.label]
        mine = set(words(text))

        def overlap(other: str) -> float:
            theirs = set(words(other))
            return len(mine & theirs) / (len(mine | theirs) or 1)

        nearest = max(positives, key=overlap, default="")
        return shortened(nearest, 300) if overlap(nearest) >= NEAR_COPY else None

    def highlights(self, row: int) -> dict[str, dict[str, float]]:
        """The words and the columns that move the model most: from -1, against, to 1, for the class."""
        model, found = self.session.latest_model, {"word": dict[str, float](), "column": dict[str, float]()}
        if model is not None:
            reasons = reasons_in_pool(model, row, HIGHLIGHTED)
            weights = (reasons["weight"] / reasons["weight"].abs().max()).round(2)
            for kind, feature, weight in zip(reasons["kind"], reasons["feature"], weights, strict=True):
                found[kind] |= {str(feature): weight} if abs(weight) >= 0.3 else {}
        return found


def _choice(chosen: str, arms: Json, shown: Callable[[float | None], str]) -> str:
    """One sentence on why this arm has the round."""
    rivals = {arm: cost["estimate"] for arm, cost in arms.items() if arm != chosen and cost.get("estimate") is not None}
    own, general = arms[chosen].get("estimate"), "Questions go where the next useful answer may take the least effort"
    if own is None or not rivals:
        return f"{general}."
    rival = min(rivals, key=rivals.__getitem__)
    verdict = "against" if own <= rivals[rival] else "and worth a try against"
    other = f"{shown(rivals[rival])} for {source_name(rival).lower()}"
    return f"{general}: {shown(own)} for {source_name(chosen).lower()}, {verdict} {other}."
