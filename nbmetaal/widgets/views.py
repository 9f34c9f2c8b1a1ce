"""What the panel shows of a session, as JSON."""

from __future__ import annotations

import re
from itertools import islice

from nbmetaal.controller.agenda import why_again
from nbmetaal.core.classes import Classes
from nbmetaal.core.folding import counted
from nbmetaal.core.money import to_units, units_left
from nbmetaal.core.rounds import REASONS, Round
from nbmetaal.core.tasks import Task
from nbmetaal.goals.find_all import FindAll
from nbmetaal.journal import History
from nbmetaal.pool import PaperPool
from nbmetaal.primitives import taboo_words
from nbmetaal.report.wording import Json, amount, owing, shortened, unit
from nbmetaal.session import Session
from nbmetaal.team.standing import awaited, has_several_voices
from nbmetaal.widgets import remarks, voices
from nbmetaal.widgets.choices import DIGITS, choices, class_colours, class_numbers, filters
from nbmetaal.widgets.items import Items
from nbmetaal.widgets.messages import plainly

SHOWN_POSITIVES = 5
LEAST_FOR_HINT = 0.3  # the model's chance for the class that a row was picked for


def about(session: Session) -> Json:
    """The part that changes only with the classes."""
    history = session.history
    settings, pool, classes = session.settings, session.pool, session.settings.classes
    lengths = sorted(len(pool.text(row)) for row in range(0, len(pool), len(pool) // 20 + 1))
    return {
        "target": shortened(_sought(classes)),
        "guidelines": shortened(_guidelines(classes, settings.guidelines)),
        "choices": choices(history),
        "filters": filters(history, bool(session.assistant_status or history.ledger.calls)),
        "named": classes.named,
        "multilabel": not classes.exclusive,
        "many": max(class_numbers(history).values()) > DIGITS,
        "finding": isinstance(settings.goal, FindAll),
        "pictures": pool.pictures is not None,
        "papers": isinstance(pool, PaperPool),
        "by": shortened(session.seat.name),
        "file": session.path and shortened(session.path.name),
        "reading": shortened(plainly(session.reading)),
        "unit": unit_of(session),
        "rows": len(pool),
        "words": bool(pool.columns) and pool.pictures is None and len(classes.names) == 1,
        "roomy": pool.pictures is not None or lengths[len(lengths) * 3 // 4] > (400 if "text" in pool.columns else 200),
    }


def _sought(classes: Classes) -> str:
    """The buttons name the classes, so the heading need not."""
    if len(classes.names) == 1:
        return classes.descriptions[classes.names[0]]
    return f"{'one' if classes.exclusive else 'any'} of {len(classes.names)} classes"


def _guidelines(classes: Classes, guidelines: str) -> str:
    described = [f"{name}: {text}" for name, text in classes.descriptions.items() if len(classes.names) > 1]
    return "\n".join([guidelines, *described]).strip()


def unit_of(session: Session) -> str:
    return unit(session.history.settings)


def tally(session: Session) -> Json:
    examples, budget = voices.own_answers(session), session.settings.budget
    if isinstance(session.settings.goal, FindAll):  # as the report counts
        examples = [example for example in examples if example.row is not None]
    return {
        "aids": remarks.aids(session),
        "answers": len(examples),
        "positives": sum(example.label for example in examples),
        "budget": budget,
        "share": min(session.history.spent / budget, 1) if budget else 0,
        "spending": _spending(session),
        "prices": _prices(session),
        "assistant": shortened(session.assistant_status, 700),
        "failing": session.assistant_is_failing,
        "shared": has_several_voices(session.history),
        "conflicts": len(session.history.labels.contested),
        "news": len(session.journal.arrived),
    }


def _spending(session: Session) -> str:
    """The footer's words on the budget or the time. Prices without a budget are not worth showing."""
    budget, price, name = session.settings.budget, session.prices.label, unit_of(session)
    spent = amount(session.history.spent, name)
    if name == "minutes":
        return f"{spent} minutes" if budget is None else f"{spent} of {amount(budget, name)} minutes"
    if budget is None:
        return ""
    if not price:
        return f"{spent} of {amount(budget, name)} spent"
    left = int(round(max(budget - session.history.spent, 0) / price, 6))
    return f"budget for {left:,} more" if left else "budget spent"


def _prices(session: Session) -> str:
    name, prices = unit_of(session), session.prices
    so_far = f"You have spent {amount(session.history.spent, name)} {name}".strip() + "."
    if name == "minutes":
        return so_far
    tasks = {"a label": prices.label, "writing an example": prices.generate, "a near miss": prices.negate}
    counts = ", ".join(f"{task} costs {amount(price, name)}" for task, price in tasks.items() if price)
    return f"Each answer takes from the budget: {counts}. {so_far}"


def question(session: Session, task: Task | None, items: Items) -> Json:
    """The pending task, or why there is none."""
    if task is None:
        return _waiting(session) or {"state": "finished", "item": {"text": _why_finished(session)}}
    history = session.history
    asked = history.ledger.rounds[task.origin]
    done, total = _progress(history, asked)
    reason = _plain_reason(history, asked, task)
    view: Json = {"state": task.kind, "task": task.ticket, "row": task.row, "reason": reason}
    if task.kind == "label" and task.row is not None:
        view |= {"item": items.full(task.row), "place": items.place(task.row)}
        view |= remarks.own(session, session.pool.key(task.row))
        check = {"check": {"done": done, "total": total}, "place": f"Quality check: {done + 1} of {total}"}
        return view | (check if asked.is_check else {"hint": _hint(history.classes, asked, task)})
    view |= {"place": f"{done + 1} of {total}", "undone": _undone_text(session, task)}
    if task.target is not None:
        about = shortened(history.classes.descriptions[task.target], 300)
        view["of"] = {"name": task.target, "about": about, "colour": class_colours(history)[task.target]}
    if task.kind == "negate":
        return view | {"item": {"text": shortened(task.text)}, "taboo": taboo_words(history.examples.values())}
    positives = (example.text for example in reversed(history.examples.values()) if example.says.get(asked.target))
    return view | {
        "item": {"text": "Write or paste a new example, worded as it would be in your data."},
        "found": [shortened(text, 200) for text in islice(positives, SHOWN_POSITIVES)],
    }


def _progress(history: History, asked: Round) -> tuple[int, int]:
    """A check's repeated readings are counted with it."""
    before, latest = 0, asked
    while earlier := history.ledger.rounds.get(latest.rereads or ""):
        before, latest = before + len(earlier.slots), earlier
    return before + len(asked.responses), before + asked.questions


def _hint(classes: Classes, asked: Round, task: Task) -> str | None:
    """The class that the model takes a new row for. A row that is asked again gets a fresh look."""
    chances = () if asked.again or len(classes.names) == 1 else asked.numbers.get("chances", ())
    return asked.target if chances and chances[task.place] >= LEAST_FOR_HINT else None


def open_check(session: Session) -> bool:
    """Whether this person owes answers to a quality check."""
    with session.lock:
        history = session.history
        return any(each.is_check and history.is_in_force(each) for each in history.ledger.rounds_of(session.seat))


def _plain_reason(history: History, asked: Round, task: Task) -> str:
    """The reason's first sentence, if that needs no numbers. The rest is a click away."""
    again = why_again(history, asked.slots[task.place])
    if again and task.reason.startswith(again):
        return shortened(again)
    if REASONS in asked.numbers:
        return shortened(task.reason, 300)
    first = re.split(r"(?<=\.) ", task.reason)[0]
    return "Chosen for what it can teach the model." if re.search(r"\d|’s|'s", first) else shortened(first, 200)


def _undone_text(session: Session, task: Task) -> str | None:
    """What was written for this task and then undone. It goes back into the box."""
    change = session.redoable()
    return shortened(change.text) if change and (change.what, change.kind) == ("answer", task.kind) else None


def _waiting(session: Session) -> Json | None:
    """Whom the work waits for, once this person has no task. `held` names those whose tasks can be taken back."""
    history, own = session.history, session.seat
    owed = {name: count for name, count in awaited(history).items() if name != own.name}
    sentences = [f"Waiting for others: {owing(owed)}."] if owed else []
    if conflicts := len(history.labels.contested):
        sentences.append(f"{counted(conflicts, 'row')} in conflict can be settled under Conflicts.")
    unread = session.pool.askable & ~history.team.rows_of(own.name, session.pool.keys)
    rows = [each.row for each in history.examples.values()] + [each.row for each in history.set_aside.values()]
    unread[[row for row in rows if row is not None]] = False
    if unread.any():
        colleagues = " and ".join(name for name in history.team.members if name != own.name)
        sentences.append(f"{counted(int(unread.sum()), 'unanswered row')} belong to the part of {colleagues}.")
    if not sentences or _is_spent(session):
        return None
    held = [seat.name for seat in history.ledger.seats() if seat != own and seat.name in owed and seat.role == "sheet"]
    return {"state": "waiting", "item": {"text": shortened(" ".join(sentences))}, "held": held}


def _is_spent(session: Session) -> bool:
    budget, price = session.settings.budget, session.prices.label
    return budget is not None and to_units(price or 0) > units_left(budget, session.history.spent_units)


def _why_finished(session: Session) -> str:
    history = session.history
    rows = {example.row for example in history.examples.values()} | {slot.row for slot in history.set_aside.values()}
    if len(rows - {None}) >= session.pool.askable.sum():
        return "Every row is answered or skipped."
    if session.settings.budget is None:
        return "There is nothing more to ask."
    return f"The budget is spent, on {counted(len(history.examples), 'answer')}. Raise it to go on."
