"""`nbmetaal predict`: a file's rows with a model's probabilities and predictions."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.cli.scoring import Scoring
from nbmetaal.core.folding import counted
from nbmetaal.files.exports import first_rows, require_free
from nbmetaal.files.source import Source
from nbmetaal.files.streaming import write_parts
from nbmetaal.files.writing import added_columns, guard_notice, guarded_cells, protect
from nbmetaal.journal import read_history
from nbmetaal.journal.erasure import erased
from nbmetaal.journal.store import file_bytes, is_session
from nbmetaal.learners.estimator import require_explainable
from nbmetaal.learners.model_file import load_model
from nbmetaal.pool.account import file_account, file_doubts
from nbmetaal.pool.base import progress_bar
from nbmetaal.pool.prepare import sources_of
from nbmetaal.session import Session


def predict(
    model: str,
    data: str,
    out: str,
    *,
    text: Sequence[str] | None = None,
    table: str | None = None,
    encoder: str | None = None,
    embeddings: str | None = None,
    threshold: float | None = None,
    top: int | None = None,
    explain: bool = False,
    raw: bool = False,
    force: bool = False,
    **reading: Any,
) -> None:
    """Write the file `data` to `out` with `probability` and `prediction` added."""
    model_path, target = (Path(name).expanduser().resolve() for name in (model, out))
    if not (0 <= (threshold or 0) <= 1 and (top is None or top >= 1)):
        raise ValueError("--threshold takes a probability from 0 to 1, such as 0.8, and --top a number of rows.")
    (source,) = sources_of(data, **reading)
    own_table = _table_of(model_path, table, source) if model_path.is_file() and is_session(model_path) else None
    protect(target, {model_path: "model", source.path: "input", own_table: "input"})
    if not force:
        require_free(target, "file of predictions", _holds_predictions, "--force")
    if explain and own_table:  # before its table is read and encoded
        require_explainable(read_history(model_path).settings.get("columns", {}))
    estimator = _model_of(model_path, own_table, encoder) if own_table else load_model(model_path, encoder=encoder)
    vectors = np.load(Path(embeddings).expanduser(), mmap_mode="r") if embeddings else None
    scoring = Scoring.of(estimator, text=text or (), embeddings=vectors, threshold=threshold, explains=explain)
    guarded = 0
    if top:
        scoring.flag_top(source, top)

    def watched(parts: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        nonlocal guarded
        with progress_bar(desc="Scoring", unit=" rows", unit_scale=True, leave=False) as bar:
            for part in parts:
                bar.total = source.line_count and max(source.line_count, source.rows)
                guarded += 0 if raw else guarded_cells(part, target.suffix)
                yield part
                bar.update(len(part))

    write_parts(watched(scoring.parts(source)), target, raw)
    said = [
        *file_account(source),
        *file_doubts(source),
        *scoring.doubts,
        *[guard_notice(guarded, "--raw")] * bool(guarded),
    ]
    if threshold is None and top is None and not own_table:
        each = estimator.estimate_.values() if isinstance(estimator.estimate_, Mapping) else [estimator.estimate_]
        said += dict.fromkeys(one.promise for one in each if one.is_shown is False)
    said.append(f"Wrote {counted(source.rows, 'row')} to {out}, with {scoring.flagged:,} flagged.")
    print(*said, sep="\n", file=sys.stderr)


def _holds_predictions(path: Path) -> bool:
    """An export has labels too, which predictions cannot bring back."""
    rows = first_rows(path)
    added = added_columns(rows)
    return bool(added) and rows.columns[-1] == added[-1] and not any(str(name).endswith("label") for name in added)


def _table_of(session: Path, named: str | None, source: Source) -> Path:
    """The one that is named, or the one that the session last read if it lies beside it, or else the input."""
    if named:
        return Path(named).expanduser()
    name = Path(read_history(session).settings.get("reading", {}).get("file", "")).name
    return session.parent / name if name and (session.parent / name).exists() else source.path


def _model_of(session: Path, table: Path, encoder: str | None) -> Any:
    """From a copy, so that the session file is only read."""
    history = read_history(session)
    if history.settings.get("embeddings"):
        raise ValueError(f"{session.name} reads your own vectors. Call save_model in it, and pass that file instead.")
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, session.name)).write_bytes(file_bytes(erased(history)))
        try:
            with Session(table, copy, encoder=encoder) as opened:
                opened.save_model(saved := Path(folder, "saved.model"))
        except ValueError as error:
            raise ValueError(
                f"{session.name} gives no model with {table.name} as its table (--table names another). {error}"
            ) from error
        return load_model(saved, encoder=encoder)
