"""Opening a session: its table, its settings, and what the journal must be told of them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from nbmetaal.assistant.assistant import Assistant
from nbmetaal.assistant.chat import Chat
from nbmetaal.core.arrays import Floats
from nbmetaal.core.folding import plain_name, quoted
from nbmetaal.core.team import require_member
from nbmetaal.core.warning import warn
from nbmetaal.features.sentence_encoder import CHOSEN
from nbmetaal.goals.find_all import FindAll
from nbmetaal.journal import History, Journal
from nbmetaal.journal.copies import unmerged_copies
from nbmetaal.journal.events import Configured, Fact, Rematched, stored_settings
from nbmetaal.journal.guard import open_journal
from nbmetaal.journal.store import BehindError
from nbmetaal.learners import Learner
from nbmetaal.learners.advice import advice_on_features
from nbmetaal.learners.drift import changed_columns
from nbmetaal.pool import Pool
from nbmetaal.pool.account import account, doubts
from nbmetaal.pool.reopening import open_pool
from nbmetaal.session.known import known_labels, label_columns
from nbmetaal.session.matching import match_table, pool_settings
from nbmetaal.session.papers import lost_splits, replay
from nbmetaal.session.settings import PASSED, Settings, allowed_changes, resolve
from nbmetaal.session.starting import leads_of
from nbmetaal.session.testset import TestSet

FilePath = str | os.PathLike[str]
READING = "text", "features", "pictures", "id", "embeddings", "encoding", "sheet", "header", "separator"


class Opened(NamedTuple):
    settings: Settings
    leads: dict[str, Floats]  # by class, the scores of `start=`
    test: TestSet | None


def resolved(path: FilePath) -> Path:
    return Path(path).expanduser().resolve()


def open_session(arguments: dict[str, Any]) -> tuple[Journal, Pool, Opened]:
    """Open the file on the table, given the arguments of `Session`. Every refusal comes before the first write."""
    path, test, labels = arguments["path"], arguments["test"], arguments["labels"]
    require_member(arguments["by"], arguments["team"])
    allowed = allowed_changes(arguments["allow_change"])
    labels = getattr(labels, "to_pandas", lambda: labels)()  # a Polars or Arrow column
    if not isinstance(path, str | os.PathLike | None):
        raise ValueError(f"The second argument is the session file's name, or None; got a {type(path).__name__}.")
    if isinstance(path, str) and _is_sentence(path):
        raise ValueError(
            f"The second argument is the session file's name, and {quoted(path)} looks like a description. You may "
            'mean Session(data, "work.nbmetaal", target=that). If it is the name, give it a suffix.'
        )
    if not (test is None or (isinstance(test, tuple | list) and len(test) == 2)):
        raise ValueError("test= takes a pair: (data, its true labels).")
    if not isinstance(arguments["assistant"], Assistant | None):
        raise ValueError("assistant= takes nm.Assistant(oracle), which sets a limit on its answers.")
    journal = open_journal(None if path is None else resolved(path), arguments["by"])
    options = {name: arguments[name] for name in READING}
    encoder = _passed_encoder(arguments)
    of_pictures = getattr(encoder, "model", encoder) in ("images", CHOSEN["images"])
    pool = open_pool(arguments["data"], stored_settings(journal.events), label_columns(labels), of_pictures, **options)
    if pool.pictures is not None and isinstance(getattr(arguments["assistant"], "oracle", None), Chat):
        raise ValueError("A chat model would be shown only the pictures' names. Give the assistant a function instead.")
    pool.root.may_cache |= journal.path is not None
    while True:
        pool = replay(journal, pool)
        opened, facts = _changes(journal.history, pool, arguments | {"labels": labels}, allowed)
        try:
            journal.append(*facts)
            break
        except BehindError:  # another kernel wrote while the table was read
            journal.catch_up()
    for doubt in _doubts(journal, pool):
        warn(doubt)
    return journal, pool, opened


def _passed_encoder(arguments: dict[str, Any]) -> Any:
    return arguments["encoder"] or getattr(arguments["learner"], "encoder", None)


def _is_sentence(path: str) -> bool:
    file = resolved(path)
    if " " not in path or re.search(r"\.\w+$", path):
        return False
    with suppress(OSError):  # a long sentence is too long for a file's name
        return not file.exists() and (" " in file.name or not file.parent.exists())
    return True


def _refuse_column_as_target(pool: Pool, target: Any) -> None:
    """A table's only column holds no answers, so a class may be called "text"."""
    for argument, read in pool.columns.items() if sum(map(len, pool.columns.values())) > 1 else ():
        for name in read if isinstance(target, str) else ():
            if plain_name(name) == plain_name(target):
                raise ValueError(
                    f"target= takes a sentence that describes the class, and {name!r} is a column that the model "
                    f"would read. If it holds known answers, pass labels={name!r}. Otherwise describe the class in "
                    f"other words, or leave the column out of {argument}=."
                )


def _changes(
    history: History, pool: Pool, arguments: dict[str, Any], allowed: Collection[str]
) -> tuple[Opened, list[Fact]]:
    """What this opening comes to, and what must be journalled of it."""
    settings, changed = resolve(history, {name: arguments[name] for name in PASSED}, allowed)
    if not history.settings:
        _refuse_column_as_target(pool, settings.target)
    named_columns = any(arguments[role] is not None for role in ("text", "features", "pictures"))
    moved = match_table(history, pool, named_columns, allowed)
    known = known_labels(
        history, pool, settings.classes, arguments["labels"], moved, isinstance(settings.goal, FindAll)
    )
    test = TestSet.like(pool, settings.classes, *arguments["test"]) if arguments["test"] else None
    opened = Opened(settings, leads_of(arguments["start"], pool, settings.classes, _passed_encoder(arguments)), test)
    settings.learner.prepare(pool)
    stored = history.settings
    changed.settings |= {
        name: value for name, value in pool_settings(pool, stored).items() if stored.get(name, ...) != value
    }
    return opened, [*[changed] * bool(changed.settings), *[Rematched(moved)] * bool(moved), *known]


def statement(journal: Journal, pool: Pool, learner: Learner) -> str:
    """How the table was read, and what is in doubt."""
    return "\n".join(filter(None, [*account(pool), advice_on_features(pool, learner), *_doubts(journal, pool)]))


def _doubts(journal: Journal, pool: Pool) -> Iterator[str]:
    yield from doubts(pool)
    answered = [example for example in journal.history.examples.values() if example.key]
    if gone := [example for example in answered if example.row is None]:
        yield (
            f"This table lacks {len(gone):,} of the {len(answered):,} answered rows: they were changed or removed. "
            "Their answers still train the model, and labels() lists them without a row."
        )
        if pool.cells is not None:
            sizes = (
                event.fact.settings.get("rows", 0) for event in journal.events if isinstance(event.fact, Configured)
            )
            _, cells = pool.parts_from([example.values or example.text for example in gone])
            yield from changed_columns(cells, pool.cells, max(sizes))
    yield from lost_splits(pool, journal.events) if journal.history.pairings else ()
    yield from unmerged_copies(journal)
