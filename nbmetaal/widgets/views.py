"""What the panel shows of a session, as JSON."""

from __future__ import annotations

import re
from itertools import islice

from nbmetaal.core.rounds import Round
from nbmetaal.core.tasks import Task
from nbmetaal.folding import counted
from nbmetaal.primitives import taboo_words
from nbmetaal.report.wording import Json, amount, shortened, unit
from nbmetaal.session import Session
from nbmetaal.widgets.items import Items

SHOWN_POSITIVES = 5
# The answers to a label question. The page makes its buttons and its keys from these.
CHOICES = [
    {"name": "Yes", "key": "y", "value": True, "tone": "yes"},
    {"name": "No", "key": "n", "value": False, "tone": "no"},
]
FILTERS = {
    "all": "All answers",
    "yes": "Yes",
    "no": "No",
    "written": "Written",
    "skipped": "Skipped or cleared",
    "doubted": "Model disagrees",
}


def about(session: Session) -> Json:
    """The part that no answer changes."""
    settings, pool = session.settings, session.pool
    lengths = sorted(len(pool.text(row)) for row in range(0, len(pool), len(pool) // 20 + 1))
    return {
        "target": shortened(str(settings.classes)),
        "guidelines": shortened(settings.guidelines),
        "choices": CHOICES,
        "filters": FILTERS,
        "file": session.path and shortened(session.path.name),
        "reading": shortened(session.reading),
        "unit": unit_of(session),
        "words": "text" in pool.columns,
        "roomy": lengths[len(lengths) * 3 // 4] > (400 if "text" in pool.columns else 200),
    }


def unit_of(session: Session) -> str:
    return unit(session.history.settings)


def tally(session: Session) -> Json:
    examples, budget = session.history.examples.values(), session.settings.budget
    return {
        "answers": len(examples),
        "positives": sum(example.label for example in examples),
        "budget": budget,
        "share": min(session.spent / budget, 1) if budget else 0,
        "spending": _spending(session),
        "prices": _prices(session),
    }


def _spending(session: Session) -> str:
    """Without a budget, points are nothing that the person needs to think about."""
    budget, price, name = session.settings.budget, session.prices.label, unit_of(session)
    spent = amount(session.spent, name)
    if name == "minutes":
        return f"{spent} minutes" if budget is None else f"{spent} of {amount(budget, name)} minutes"
    if budget is None:
        return ""
    if not price:
        return f"{spent} of {amount(budget, name)} points spent"
    left = int(round(max(budget - session.spent, 0) / price, 6))
    return f"budget for {left:,} more" if left else "budget spent"


def _prices(session: Session) -> str:
    name, prices = unit_of(session), session.prices
    so_far = f"You have spent {amount(session.spent, name)} {name}."
    if name == "minutes":
        return so_far
    tasks = {"a yes or no": prices.label, "writing an example": prices.generate, "a near miss": prices.negate}
    counts = ", ".join(f"{task} counts {amount(price, name)}" for task, price in tasks.items() if price)
    return f"Points weigh your effort: {counts}. {so_far}"


def question(session: Session, task: Task | None, items: Items) -> Json:
    """The pending task, or why there is none."""
    if task is None:
        return {"state": "finished", "item": {"text": _why_finished(session)}}
    history, asked = session.history, round_of(session, task)
    done, total = len(asked.responses), len(asked.slots)
    view: Json = {"state": task.kind, "task": task.ticket, "row": task.row, "reason": _plain_reason(task)}
    if task.kind == "label" and task.row is not None:
        view |= {"item": items.full(task.row), "place": f"row {task.row}"}
        check = {"check": {"done": done, "total": total}, "place": f"Quality check: {done + 1} of {total}"}
        return view | check if asked.is_sample else view
    view |= {"place": f"{done + 1} of {total}", "undone": _undone_text(session, task)}
    if task.kind == "negate":
        return view | {"item": {"text": shortened(task.text)}, "taboo": taboo_words(history.examples.values())}
    positives = (example.text for example in reversed(history.examples.values()) if example.label)
    return view | {
        "item": {"text": "Write or paste a new example, worded as it would be in your data."},
        "found": [shortened(text, 200) for text in islice(positives, SHOWN_POSITIVES)],
    }


def round_of(session: Session, task: Task) -> Round:
    return next(asked for asked in session.history.open_rounds() if asked.uid == task.origin)


def _plain_reason(task: Task) -> str:
    """The reason's first sentence, if that needs no numbers. The rest is a click away."""
    first = re.split(r"(?<=\.) ", task.reason)[0]
    return "Chosen for what it can teach the model." if re.search(r"\d|’s|'s", first) else shortened(first, 200)


def _undone_text(session: Session, task: Task) -> str | None:
    """What was written for this task and then undone. It goes back into the box."""
    change = session.redoable()
    return shortened(change.text) if change and (change.what, change.kind) == ("answer", task.kind) else None


def _why_finished(session: Session) -> str:
    history = session.history
    rows = {example.row for example in history.examples.values()} | {slot.row for slot in history.set_aside.values()}
    if len(rows - {None}) >= session.pool.askable.sum():
        return "Every row is answered or skipped."
    if session.settings.budget is None:
        return "There is nothing more to ask."
    return f"The budget is spent, on {counted(len(history.examples), 'answer')}. Raise it to go on."
