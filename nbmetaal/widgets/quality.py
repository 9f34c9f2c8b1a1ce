"""The Quality tab's sentences: the verdict first, then what to do, then the figures."""

from __future__ import annotations

from typing import Any

from nbmetaal.core.estimate import LEAST_CHECKS, Estimate, Estimates
from nbmetaal.core.folding import counted
from nbmetaal.goals.find_all import FindAll
from nbmetaal.goals.find_signal import percent_down
from nbmetaal.goals.stopping import TOO_EARLY
from nbmetaal.report.wording import Json
from nbmetaal.session import Session
from nbmetaal.widgets import scores
from nbmetaal.widgets.messages import plainly
from nbmetaal.widgets.scores import GOOD, MEASURES, Standing

NAMED = 3  # classes that a sentence lists
MOST_CHECKS = 2000  # that are worth advising
SLOWLY = " Rare positives seldom come up in a check, so more would narrow the ranges only slowly."


def quality(session: Session) -> Json:
    estimate, signal = session.estimate(), session.stop_signal()
    scores.remember(session, numbers := estimate.numbers())
    with session.lock:
        several = len(session.history.classes.names) > 1
        each = scores.standings(session.history, numbers) if several else []
    only, finding = _only(session, signal), isinstance(session.settings.goal, FindAll)
    verdict = _verdict(session, signal)
    shown = {
        "verdict": verdict,
        "stop": bool(signal.stop),
        "details": "" if several else plainly(str(only).removeprefix(verdict).strip()),
        "about": "The model on new rows" + ", on average over the classes" * several,
        "measures": [measure for key in MEASURES if (measure := scores.measure(numbers, key))],
        "classes": scores.class_table(each) if each else None,
        "cuttable": not finding and bool(session.models()),
        "basis": _basis(estimate, each),
        "exported": _in_table(estimate),
        "weakest": _weakest(each) if each else None,
    }
    return shown | _furthest_behind(signal) if finding and several else shown


def _only(session: Session, result: Any) -> Any:
    return next(iter(session.history.classes.by_name(result).values()))


def _verdict(session: Session, signal: Any) -> str:
    if len(session.history.classes.names) == 1:
        return _only(session, signal).reason
    going = [name for name, one in signal.items() if not one.stop]
    if all(getattr(signal[name], "has_read_enough", False) for name in going):
        return signal.reason
    if signal.stop is None:
        return TOO_EARLY
    if len(going) == len(signal):
        return "Keep going: no class is finished yet."
    return f"Keep going for {_listed(going)}. You can stop for the rest."


def _listed(names: list[str]) -> str:
    return ", ".join(f"“{name}”" for name in names) if len(names) <= NAMED else f"{len(names)} classes"


def _weakest(each: list[Standing]) -> Json | None:
    """The weakest class, and the page of Explore that would help it."""
    scarcest, weakest = min(each, key=lambda one: one.found), min(each, key=lambda one: one.worst[0])
    find_more = "Label the rows that come nearest to it."
    if not any(one.found for one in each):
        return None
    if not scarcest.found:
        text = f"The weakest class is “{scarcest.name}”: no row of it has been found. {find_more}"
        return {"text": text, "page": {"missed": scarcest.name}}
    if weakest.worst[0] < GOOD:
        opening = f"The weakest class {'is' if weakest.is_judged else 'seems to be'} “{weakest.name}”"
        if weakest.worst[1] == "recall":
            return {"text": f"{opening}: the model misses rows of it. {find_more}", "page": {"missed": weakest.name}}
        text = f"{opening}: the model takes other rows for it. Go through those that it suggests, and correct them."
        return {"text": text, "page": {"flagged": weakest.name}}
    if all(one.is_judged for one in each):
        return {"text": "No class is weak."}
    text = f"No class is known to be weak. “{scarcest.name}” has the fewest rows, {scarcest.found:,}. {find_more}"
    return {"text": text, "page": {"missed": scarcest.name}}


def _furthest_behind(signals: Any) -> Json:
    """The class with the lowest bound on the share of its rows that is found."""
    order = sorted(signals, key=lambda name: (signals[name].stop, signals[name].at_least))
    lines = [[name, f"{signals[name].found:,}", percent_down(signals[name].at_least)] for name in order]
    text = f"The class furthest behind is “{order[0]}”. {plainly(str(signals[order[0]]))}"
    return {
        "classes": [["Class", "Found", "Found at least"], *lines],
        "weakest": None if signals.stop else {"text": text},
    }


def _in_table(estimate: Estimate | Estimates) -> str:
    """The exported table's quality, in words that keep it apart from the model's."""
    recall, precision = estimate.table.recall, estimate.table.precision
    if not (recall and precision):
        return ""
    return (
        f"Your table has your own answers in it, and the model's only for the rest. It marks {recall} of its "
        f"positives, and {precision} of its marks are right."
    )


def _basis(estimate: Estimate | Estimates, each: list[Standing]) -> str:
    ones = list(estimate.values()) if isinstance(estimate, Estimates) else [estimate]
    if all(one.prevalence is None for one in ones):
        if ones[0].unchecked or ones[0].outdated:
            return plainly(ones[0].note)
        if not estimate.checks:
            return "The model has not been checked yet. A check asks you rows at random, and measures it by them."
        lacking = LEAST_CHECKS - estimate.checks
        return f"{counted(estimate.checks, 'check answer')} are too few to judge by. It takes {lacking} more."
    unjudged = [one.name for one in each if not one.is_judged]
    too_few = f"There are too few checks to judge {_listed(unjudged)}. " * bool(unjudged)
    more = max(one.more_checks or 0 for one in ones)
    note = estimate.note.replace(f" About {more:,} more checks would narrow the wide ranges.", SLOWLY)
    return too_few + plainly(note if more > MOST_CHECKS else estimate.note)


def reached(session: Session) -> Json | None:
    """A notice that one can stop, must wait for others or has new rows, with the tab for the next step."""
    if not isinstance(session.settings.goal, FindAll):
        if not session.can_stop():
            return None
        return {"text": _verdict(session, session.stop_signal()), "link": "Details", "tab": "Quality"}
    signal = session.stop_signal()
    signals = session.history.classes.by_name(signal).values()
    if signal.stop:
        return {"text": _verdict(session, signal), "link": "Download", "tab": "Session"}
    if all(each.has_read_enough for each in signals):
        tab = "Conflicts" if any(each.conflicts for each in signals) else "Quality"
        link = "Settle conflicts" if tab == "Conflicts" else "Details"
        return {"text": signal.reason, "link": link, "tab": tab, "waits": True}
    addition = next(filter(None, (each.addition for each in signals)), None)
    return {"text": addition, "link": "Details", "tab": "Quality", "waits": True, "is_news": True} if addition else None


def check_result(session: Session) -> str:
    estimate = session.estimate()
    scores.remember(session, numbers := estimate.numbers())
    finds, right = (scores.measure(numbers, key) for key in MEASURES)
    if not (finds and right):
        return "It met too few positives to judge the model." if estimate.table.recall else _basis(estimate, [])
    mean = ", on average over the classes," * (len(session.history.classes.names) > 1)
    found = f"On new rows{mean} the model finds {finds['figure']} of the positives"
    return f"{found}, and {right['figure']} of its yeses are right."
