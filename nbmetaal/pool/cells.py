"""Labels as people write them in a table's cells."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.core.classes import NONE, SEPARATOR, Classes, Labelled, Verdicts, listed
from nbmetaal.core.folding import cell_text, fold, plain_name, quoted
from nbmetaal.files.numerals import MISSING
from nbmetaal.pool.other_tools import plain_labels

SPELLINGS = dict.fromkeys(["yes", "y", "true", "1", "1.0"], True)
SPELLINGS |= dict.fromkeys(["no", "n", "false", "0", "0.0"], False)


def label_in(cell: Any) -> bool | None:
    """None for a blank or a mark such as NA. Raises KeyError for a spelling that is not known."""
    spelling = fold(cell_text(cell))
    return None if re.fullmatch(MISSING, spelling) else SPELLINGS[spelling]


def labels_in(column: pd.Series, meanings: Mapping[Any, Any] | None = None) -> dict[int, Any]:
    """A column of yes/no, 1/0 or true/false, or of the words in `meanings`, by position. Blank cells are not known."""
    words = {fold(cell_text(word)): label for word, label in (meanings or {}).items()}
    cells = [cell_text(cell).strip() for cell in column.tolist()]
    labels, unknown = {}, []
    for cell in dict.fromkeys(cells):
        try:
            labels[cell] = words[fold(cell)] if fold(cell) in words else label_in(cell)
        except KeyError:
            unknown.append(cell)
    if unknown:
        shown = ", ".join(f"{quoted(word)}: ..." for word in [*(meanings or {}), *unknown[:10]])
        raise ValueError(
            f"Column {column.name!r} holds {quoted(unknown[0])} at position {cells.index(unknown[0])}. A label is "
            f"yes/no, 1/0, true/false or blank. Say what other words mean with "
            f"labels={{{column.name!r}: {{{shown}}}}}, putting True, False or None (not known) for each."
        )
    return {row: labels[cell] for row, cell in enumerate(cells) if labels[cell] is not None}


def answers_in(classes: Classes, column: pd.Series, words: Mapping[Any, Any] | None = None) -> dict[int, Any]:
    """A column's labels by position. `words` says what other words mean. Blank cells are not known."""
    column = plain_labels(column, classes)
    if not classes.named:
        return labels_in(column, words)
    meanings = {fold(cell_text(word)): answer for word, answer in (words or {}).items()}
    cells = [_as_cell(cell) for cell in column.tolist()]
    answers = {}
    for cell in dict.fromkeys(cells):
        try:
            answers[cell] = meanings[fold(cell)] if fold(cell) in meanings else answer_in(classes, cell)
        except ValueError as error:
            raise ValueError(
                f"Column {column.name!r} holds {quoted(cell)} at position {cells.index(cell)}. {error} Say what other "
                f"words mean with labels={{{column.name!r}: {{{quoted(cell)}: ...}}}}, putting a class, {NONE!r}, or "
                "None where the class is not known."
            ) from None
    return {row: answers[cell] for row, cell in enumerate(cells) if answers[cell] is not None}


def verdicts_in(classes: Classes, columns: pd.DataFrame) -> dict[int, Verdicts]:
    """From a column of yes and no for each class, the rows that those settle.

    A blank is unknown, but in a column that has no noes it is one, if the row has another class's answer.
    """
    named = {plain_name(name): column for name, column in columns.items()}
    if named.keys() != set(map(plain_name, classes.names)):
        raise ValueError(
            f"labels= takes a column for each of the classes {listed(classes.names)}; got {quoted(list(columns))}. "
            "If only some have one, begin with those as the target, and add the others afterwards."
        )
    labels = {name: labels_in(named[plain_name(name)]) for name in classes.names}
    only_ticked = {name for name, cells in labels.items() if all(cells.values())}
    verdicts: dict[int, Verdicts] = {}
    for row in sorted(set().union(*labels.values())):
        chosen = [name for name, cells in labels.items() if cells.get(row)]
        if len(chosen) > 1 and classes.exclusive:
            raise ValueError(f"The row at position {row} is of {listed(chosen)}. For that, pass multilabel=True.")
        if (chosen and classes.exclusive) or all(row in labels[name] for name in labels.keys() - only_ticked):
            verdicts[row] = {name: name in chosen for name in labels}
    return verdicts


def answer_in(classes: Classes, cell: str) -> Labelled | None:
    """What one cell says of named classes, or None if it is blank."""
    known = {fold(name) for name in (*classes.descriptions, NONE)}
    if fold(cell) in known:
        return classes.answer(classes.verdicts(cell))
    with suppress(KeyError):
        if not (label := label_in(cell)):  # a blank, or a no
            return None if label is None else classes.answer({})
    # Names may hold commas, so those separate only where no semicolon does. A list may have been saved as text.
    parts = cell.strip().removeprefix("[").removesuffix("]")
    # doccano parts them with #, which a name such as C# may hold.
    marks = SEPARATOR if SEPARATOR in parts else "[,|\n]" if "#" in "".join(known) else "[,|\n#]"
    names = [part.strip().strip("'\"") for part in re.split(marks, parts)]
    return classes.answer(classes.verdicts([name for name in names if name]))


def cell_of(names: Any) -> str:
    """Several names in one cell."""
    return f"{SEPARATOR} ".join(map(str, names)) or NONE


def _as_cell(cell: Any) -> str:
    return cell_of(cell) if isinstance(cell, list | tuple | set | np.ndarray) else cell_text(cell)
