"""The files that a session writes. None replaces the session, its input, or a file of another kind."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from nbmetaal.core.warning import warn
from nbmetaal.files.exports import export_bytes, export_table
from nbmetaal.files.writing import guard_notice, guarded_cells
from nbmetaal.goals.find_all import FindAll
from nbmetaal.journal import History
from nbmetaal.learners.model_file import is_model, model_bytes
from nbmetaal.pool.pictures import with_starts
from nbmetaal.report.page import is_report
from nbmetaal.session.results import as_cells, fitted_models, labelled_table
from nbmetaal.session.screening import counted_once
from nbmetaal.session.wiring import Wiring


@dataclass(frozen=True)
class Output:
    wiring: Wiring
    path: Path
    overwrite: bool

    def table(self, raw: bool) -> None:
        table = self.wiring.read(self._for_file)
        export_table(table, self.path, self._protected, self.overwrite, raw)
        if not raw and (changed := guarded_cells(table, self.path.suffix)):
            warn(guard_notice(changed, "raw=True"))

    def _for_file(self, history: History) -> pd.DataFrame:
        pool = self.wiring.pool
        table = as_cells(labelled_table(history, pool, self.wiring.qualities().models()), history.classes)
        table = with_starts(table, pool, self.path.parent)
        if pool.ids and pool.ids.is_index and table.index.name is None:
            table = table.rename_axis("index")
        if self.path.suffix.lower() == ".ris":  # where `decision`, the last column, would pass for a screener's
            return counted_once(table.iloc[:, :-1], history, pool)
        return counted_once(table, history, pool) if isinstance(self.wiring.settings.goal, FindAll) else table

    def model(self) -> None:
        qualities = self.wiring.qualities()
        estimate = qualities.classes.for_users(qualities.estimate())
        content = model_bytes(fitted_models(self.wiring.journal.history, qualities), estimate)
        export_bytes(content, self.path, "model file", is_model, self._protected, self.overwrite)

    def report(self, content: bytes) -> None:
        export_bytes(content, self.path, "report", is_report, self._protected, self.overwrite)

    @property
    def _protected(self) -> dict[Path | None, str]:
        return {self.wiring.journal.path: "session"} | {source.path: "input" for source in self.wiring.pool.sources}
