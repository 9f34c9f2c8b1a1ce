"""A session's settings: what is passed, else what is stored, else the default."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from nbmetaal.core.classes import Classes, Target, as_target
from nbmetaal.core.folding import fold, quoted, whole
from nbmetaal.core.goal import Goal
from nbmetaal.core.stored import NotStoredError, describe, rebuild
from nbmetaal.core.tasks import Prices
from nbmetaal.core.team import OVERLAP, as_names, as_overlap
from nbmetaal.features.sentence_encoder import OtherEncoderError, SentenceEncoder, recorded_encoder
from nbmetaal.goals.best import BestClassifier
from nbmetaal.journal import History
from nbmetaal.journal.events import CLASSES, Configured
from nbmetaal.learners import Classifier, Default, Learner
from nbmetaal.policies import Auto, Policy
from nbmetaal.session.reclassing import in_their_places, match_classes


@dataclass(frozen=True)
class Settings:
    target: Target = ""
    multilabel: bool = False
    guidelines: str = ""
    budget: float | None = None
    clock: bool = False  # whether the budget is in minutes, and prices come from the person's pace
    prices: Prices = dataclasses.field(default_factory=Prices)
    policy: Policy = dataclasses.field(default_factory=Auto)
    learner: Learner = dataclasses.field(default_factory=Default)
    encoder: SentenceEncoder | None = None  # which the default learner is given
    seed: int = 0
    goal: Goal = dataclasses.field(default_factory=BestClassifier)
    team: tuple[str, ...] = ()
    overlap: float = OVERLAP
    reasons: tuple[str, ...] = ()
    highlight: Mapping[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        expected = {
            "multilabel": (bool, "True or False"),
            "guidelines": (str, "a string"),
            "prices": (Prices, "nm.Prices(label=..., generate=..., negate=...)"),
            "goal": (Goal, "nm.FindAll(recall=0.95), nm.CleanLabels() or nm.BestClassifier()"),
            "policy": (Policy, "a policy such as nm.policies.MBCB()"),
        }
        for name, (kind, example) in expected.items():
            if not isinstance(getattr(self, name), kind):
                raise ValueError(f"{name}= takes {example}; got {getattr(self, name)!r}.")
        if self.budget is not None and not (isinstance(self.budget, Real) and self.budget >= 0):
            raise ValueError(f"The budget must be a number, zero or more; got {self.budget!r}.")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise ValueError(f"seed= takes a whole number, zero or more; got {self.seed!r}.")
        object.__setattr__(self, "target", as_target(self.target))
        object.__setattr__(self, "seed", int(self.seed))
        object.__setattr__(self, "team", as_names("team", self.team))
        object.__setattr__(self, "overlap", as_overlap(self.overlap))
        object.__setattr__(self, "reasons", _phrases("reasons=", self.reasons))
        object.__setattr__(self, "highlight", _highlight(self.highlight))
        object.__setattr__(self, "budget", None if self.budget in (None, math.inf) else float(self.budget or 0))
        if not isinstance(self.learner, Learner):
            object.__setattr__(self, "learner", Classifier(self.learner))
        if isinstance(self.learner, Default):
            object.__setattr__(self, "learner", dataclasses.replace(self.learner, encoder=self.encoder))

    @property
    def classes(self) -> Classes:
        return Classes.of(self.target, self.multilabel)

    def following(self, changes: dict[str, Any]) -> Settings:
        """These settings after changes that came through the journal."""
        return dataclasses.replace(self, **{name: _restore(name, changes[name]) for name in NAMES if name in changes})


def _phrases(what: str, given: Any) -> tuple[str, ...]:
    if not (isinstance(given, list | tuple) and all(isinstance(each, str) and len(each) <= 200 for each in given)):
        raise ValueError(f"{what} takes a list of strings of up to 200 characters; got {quoted(given)}.")
    distinct = {fold(each): " ".join(whole(each).split()) for each in given if each.strip()}
    return tuple(distinct.values())


def _highlight(given: Any) -> dict[str, tuple[str, ...]]:
    if not (isinstance(given, Mapping) and given.keys() <= {"for", "against"}):
        raise ValueError(f'highlight= takes {{"for": [words], "against": [words]}}; got {quoted(given)}.')
    return {side: _phrases(f"{side!r} in highlight=", words) for side, words in sorted(given.items())}


NAMES = [field.name for field in dataclasses.fields(Settings)]
PASSED = [name for name in NAMES if name != "clock"] + ["minutes", "renamed"]  # as arguments of `Session`
CHANGEABLE = ("target", "text", "features", "pictures", "table", "embeddings", "encoder")
# Stored by `set_budget`: the limit in the cell that opened the session, which running that cell again must not restore.
OVERRIDDEN = "overridden_budget"
OVERRIDDEN_CLASSES = "overridden_classes"  # the same for `set_classes`: the wording of the cell's classes


def allowed_changes(allow_change: object) -> list[Any]:
    allowed = list(allow_change) if isinstance(allow_change, list | tuple | set) else [allow_change]
    if not all(name in CHANGEABLE for name in allowed):
        raise ValueError(f"allow_change= takes one or more of {CHANGEABLE}; got {allow_change!r}.")
    return allowed


def resolve(history: History, passed: dict[str, Any], allowed: Collection[str]) -> tuple[Settings, Configured]:
    """The settings, and what must be journalled of them."""
    stored = history.settings
    passed = {name: value for name, value in passed.items() if value is not None}
    renamed = passed.pop("renamed", None)
    if "minutes" in passed and "budget" in passed:
        raise ValueError("Pass budget= in money or minutes= in time, not both.")
    if "minutes" in passed:
        passed |= {"budget": passed.pop("minutes"), "clock": True}
    elif "budget" in passed:
        passed["clock"] = False
    overridden = stored.get(OVERRIDDEN) if "budget" in passed else None
    if overridden is not None and (overridden, stored["clock"]) == (passed["budget"], passed["clock"]):
        del passed["budget"]
    if "target" in passed and stored.get(OVERRIDDEN_CLASSES):
        in_cell = Classes.of(as_target(passed["target"]), passed.get("multilabel", stored["multilabel"]))
        if in_cell.wording == stored[OVERRIDDEN_CLASSES]:
            del passed["target"]
            renamed = None
    given = passed.pop("encoder", getattr(passed.get("learner"), "encoder", None))
    kept = [name for name in NAMES if name in stored.keys() - passed.keys() - {"encoder"}]
    settings = Settings(**passed, **{name: _restore(name, stored[name]) for name in kept})
    passed["encoder"] = _encoder(given, stored.get("encoder"), settings.learner, "encoder" in allowed)
    settings = dataclasses.replace(settings, encoder=passed["encoder"])
    if history.spent and settings.clock != stored.get("clock", settings.clock):
        unit, argument = ("minutes", "minutes=") if stored["clock"] else ("money", "budget=")
        raise ValueError(f"This session's spending so far is in {unit}. Pass {argument} to change its limit.")
    if "policy" in passed:
        settings.goal.require_usable(settings.policy)
    settings, renamed = _with_classes_matched(history, settings, renamed, may_change="target" in allowed)
    described = {name: _describe(name, getattr(settings, name)) for name in (passed if stored else NAMES)}
    changes = {name: value for name, value in described.items() if not stored or value != _as_of_today(name, stored)}
    if changes.keys() & CLASSES:
        changes |= {name: describe(getattr(settings, name)) for name in CLASSES}
        changes |= {OVERRIDDEN_CLASSES: None} if stored.get(OVERRIDDEN_CLASSES) else {}
    if overridden is not None and "budget" in passed:
        changes[OVERRIDDEN] = None
    return settings, Configured(changes, renamed or None)


def _with_classes_matched(
    history: History, settings: Settings, renamed: Any, may_change: bool
) -> tuple[Settings, dict[str, str]]:
    """The settings with their classes in the session's order, and the new name of each class that gets one."""
    renamed = match_classes(history, settings.classes, renamed, may_change)
    if settings.classes.named:
        settings = dataclasses.replace(settings, target=in_their_places(history.classes, settings.classes, renamed))
    return settings, renamed


def _encoder(given: Any, record: Any, learner: Learner, may_change: bool) -> SentenceEncoder | None:
    """The encoder to use: the one `given`, or else the one on `record`. False drops it."""
    if not isinstance(learner, Default):
        if given and given is not getattr(learner, "encoder", None):
            raise ValueError("Only the default learner takes encoder=. Pass learner=nm.learners.Default() with it.")
        return None
    if given is False:
        return None
    encoder = None if given is None else SentenceEncoder.of(given)
    try:
        return recorded_encoder(record, encoder) if record else encoder and encoder.pinned()
    except OtherEncoderError as error:
        if encoder and may_change:
            return encoder.pinned()
        other = 'To change it and keep the answers, pass allow_change="encoder"; encoder=False drops it.'
        raise ValueError(f"This session {error} {other}") from None


def budget_change(budget: float | None, passed: float | None) -> Configured:
    """The event that sets a new budget. `passed` is the limit in the cell that opened the session."""
    return Configured(
        {"budget": Settings(budget=budget).budget} | ({} if passed is None else {OVERRIDDEN: float(passed)})
    )


def classes_change(history: History, settings: Settings, target: Target, renamed: Any) -> list[Configured]:
    """The event that gives the session these classes, or none if it has them already."""
    new = dataclasses.replace(settings, target=target)
    new, renamed = _with_classes_matched(history, new, renamed, may_change=True)
    if new.target == settings.target:
        return []
    in_cell = history.settings.get(OVERRIDDEN_CLASSES) or history.classes.wording
    changes = {name: describe(getattr(new, name)) for name in CLASSES} | {OVERRIDDEN_CLASSES: in_cell}
    return [Configured(changes, renamed or None, undoable=True)]


def aids_change(**aids: Any) -> Configured:
    """New `reasons` or words to `highlight`. None leaves them."""
    checked = Settings(**(given := {name: value for name, value in aids.items() if value is not None}))
    return Configured({name: describe(getattr(checked, name)) for name in given})


def _describe(name: str, value: Any) -> Any:
    if name == "encoder":
        return value and value.record()
    if isinstance(value, Default):  # its encoder is a setting of its own
        return describe(value.cheap)
    return dataclasses.asdict(value) if name == "prices" else describe(value)


def _as_of_today(name: str, stored: dict[str, Any]) -> Any:
    """A stored setting as this version would describe it: a class may have gained a field since."""
    with suppress(ValueError):
        return _describe(name, _restore(name, stored[name]) if name in stored else getattr(Settings(), name))
    return stored[name]


def _restore(name: str, description: Any) -> Any:
    try:
        if name == "encoder":
            return description and recorded_encoder(description, None)
        return Prices(**description) if name == "prices" else rebuild(description)
    except OtherEncoderError as error:
        raise ValueError(f"This session {error}") from None
    except NotStoredError as error:
        raise ValueError(
            f"This session's {name} uses {error}, which a session file does not store. "
            f"Pass {name}= again, or pass another one."
        ) from None
    except (TypeError, KeyError, AttributeError) as error:
        raise ValueError(f"This session's stored {name} cannot be read ({error}). Pass {name}= anew.") from error
