"""What the panel shows of a session, as JSON."""

from __future__ import annotations

from itertools import islice

from nbmetaal.core.tasks import Task
from nbmetaal.primitives import taboo_words
from nbmetaal.session import Session
from nbmetaal.widgets.items import Items, Json, shortened

SHOWN_POSITIVES = 5


def about(session: Session) -> Json:
    """The part that no answer changes."""
    settings, pool = session.settings, session.pool
    lengths = sorted(len(pool.text(row)) for row in range(0, len(pool), len(pool) // 20 + 1))
    return {
        "target": shortened(str(settings.classes)),
        "guidelines": shortened(settings.guidelines),
        "file": session.path and shortened(session.path.name),
        "minutes": settings.clock,
        "words": "text" in pool.columns,
        "roomy": lengths[len(lengths) * 3 // 4] > (400 if "text" in pool.columns else 200),
    }


def tally(session: Session) -> Json:
    examples = session.history.examples.values()
    return {
        "answers": len(examples),
        "positives": sum(example.label for example in examples),
        "spent": session.spent,
        "budget": session.settings.budget,
        "undoable": session.undoable() is not None,
    }


def question(session: Session, task: Task | None, items: Items) -> Json:
    """The pending task, or why there is none."""
    if task is None:
        return {"state": "finished", "item": {"text": _why_finished(session)}}
    history = session.history
    check = bool(history.audits) and history.audits[-1].arm == task.source
    asked = history.audits[-1] if check else history.rounds[-1]
    place = f"{len(asked.responses) + 1} of {len(asked.slots)}"
    view = {"state": task.kind, "task": task.ticket, "row": task.row, "price": task.price, "reason": task.reason}
    if task.kind == "label" and task.row is not None:
        return view | {"item": items.full(task.row), "check": check and place}
    if task.kind == "negate":
        return view | {"item": {"text": shortened(task.text)}, "taboo": taboo_words(history.examples.values())}
    positives = (example.text for example in reversed(history.examples.values()) if example.label)
    return view | {
        "item": {"text": f"Write or paste a new example, worded as it would be in your data ({place})."},
        "found": [shortened(text, 200) for text in islice(positives, SHOWN_POSITIVES)],
    }


def _why_finished(session: Session) -> str:
    history = session.history
    rows = {example.row for example in history.examples.values()} | {slot.row for slot in history.set_aside.values()}
    if len(rows - {None}) >= session.pool.askable.sum():
        return "Every row is answered or skipped."
    if session.settings.budget is None:
        return "The policy has nothing more to ask."
    return "The budget is spent. Raise it to go on."
