"""Notes on answers, and reasons for exclusion."""

from __future__ import annotations

from nbmetaal.controller.corrections import named_by
from nbmetaal.controller.loop import Loop
from nbmetaal.core.folding import fold, quoted, whole
from nbmetaal.journal import History
from nbmetaal.journal.events import Noted, Ruled, Voted, as_author
from nbmetaal.pool.items import item_at, labellable_row

LONGEST_NOTE, LONGEST_REASON = 10_000, 200  # characters


def reasons_of(history: History) -> list[str]:
    """The user's list, and then any others that were given."""
    return list(dict.fromkeys([*history.settings.get("reasons", ()), *history.notes.reasons]))


def note(loop: Loop, row: object, text: object, reason: object, by: str | None, with_answer: bool) -> bool:
    history, by = loop.journal.history, as_author(by or loop.journal.by)
    if isinstance(row, str):
        item, about = None, _written(history, row)
    else:
        item = item_at(loop.pool, labellable_row(loop.pool, row))
        about = item.key or ""
    words, why = _checked("A note", text, LONGEST_NOTE), _checked("A reason", reason, LONGEST_REASON)
    if why:
        why = next((known for known in reasons_of(history) if fold(known) == fold(why)), " ".join(why.split()))
    standing = history.notes.of(about, by)
    if words in (None, standing.text) and why in (None, standing.reason):
        return False
    if why and why != standing.reason and has_included(history, about, by):
        raise ValueError("A reason says why a row was excluded, and this one is included. Answer no first.")
    answer = _answer_on(history, about, by) if with_answer else None
    loop.journal.append(Noted(about, item, words, why, answer), by=by)
    return True


def has_included(history: History, about: str, by: str | None) -> bool:
    """Whether this person's last vote on the item is a yes. Without a vote of theirs, its label decides."""
    if (example := history.examples.get(about)) is None:
        return False
    own = [vote for vote in example.votes if vote.by == by]
    return any(own[-1].says.values()) if own else example.label


def _checked(what: str, text: object, longest: int) -> str | None:
    if text is None:
        return None
    if not isinstance(text, str):
        raise ValueError(f'{what} is a string, or "" to clear it; got a {type(text).__name__}.')
    if len(text) > longest:
        raise ValueError(f"{what} has {longest:,} characters at most, and this has {len(text):,}.")
    return "\n".join(filter(None, map(str.strip, whole(text).splitlines())))  # as an RIS file can hold it


def _written(history: History, text: str) -> str:
    if names := list(named_by(history.examples, text)):
        return names[0]
    raise ValueError(f"No written example reads {quoted(text)}. For a row of the data, pass its position.")


def _answer_on(history: History, about: str, by: str | None) -> str | None:
    """This person's last step, if that answered the item."""
    last = next((event for event in reversed(history.live) if event.is_change and event.by == by), None)
    match last and last.fact:
        case Voted(item=item) if last and about in (item.key, last.uid):
            return last.uid
        case Ruled(items=items) if last and about in items:
            return last.uid
    return None
