"""Result tables on disk, each beside a record of how it was made."""

from __future__ import annotations

import hashlib
import inspect
import json
import os
import platform
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_info

from nbmetaal.experiments.download import fetch
from nbmetaal.experiments.grids import Experiment

PACKAGE = Path(__file__).parents[1]
COMMITTED = PACKAGE / "experiments" / "tables"
LIBRARIES = ("nbmetaal", "numpy", "pandas", "scikit-learn", "scipy")


@dataclass(frozen=True)
class Results:
    """A tidy table, and in `record` the grid, settings, versions and data hashes behind it.

    Examples
    --------
    >>> nm.experiments.load_results("figure3").save("copy").name
    'figure3.csv'
    """

    table: pd.DataFrame
    record: dict[str, Any]

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write NAME.csv and NAME.json, and return the table's path."""
        path = Path(folder).expanduser() / f"{self.record['name']}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        self.table.to_csv(path, index=False, float_format="%.6g", lineterminator="\n")
        path.with_suffix(".json").write_text(json.dumps(self.record, indent=1) + "\n", encoding="utf-8")
        return path

    def __repr__(self) -> str:
        record = self.record
        return (
            f"{record['name']}: {record['runs']:,} runs over {len(record['grid'].get('seed', [0]))} seeds, "
            f"{record['cpu_seconds'] / 60:.1f} CPU minutes, with scikit-learn {record['versions']['scikit-learn']}"
        )


def load_results(name: str, folder: str | os.PathLike[str] | None = None) -> Results:
    """The table that comes with the package, or the one that `nbmetaal reproduce` wrote to `folder`.

    A relative folder is also looked for in the folders above this one, so that a notebook finds what the command wrote
    in the root of its project.

    Examples
    --------
    >>> list(nm.experiments.load_results("figure3").table)[:4]
    ['seed', 'topic', 'skew', 'policy']
    """
    wanted = Path(folder or COMMITTED).expanduser() / f"{name}.csv"
    places = [above / wanted for above in (Path.cwd(), *Path.cwd().parents)]
    path = next(filter(Path.exists, places), wanted)
    if not path.exists():
        raise FileNotFoundError(f"There is no table {path}. `nbmetaal reproduce` lists those that it can make.")
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    table.attrs["origin"] = "Your result" if folder else "Committed result"  # charts say so
    return Results(table, json.loads(path.with_suffix(".json").read_text(encoding="utf-8")))


def provenance(experiment: Experiment) -> dict[str, Any]:
    """All that a run's numbers depend on besides its cell. It downloads the data if need be."""
    return {
        "name": experiment.name,
        "settings": json.loads(json.dumps(dict(experiment.settings), default=repr)),
        "function": f"{experiment.run.__module__}.{experiment.run.__qualname__}",
        "code": _digest((package_hash() + _source_of(experiment)).encode()),
        "versions": versions(),
        "processor": processor(),
        "data": {name: _digest(fetch(name).read_bytes()) for name in experiment.data},
    }


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def processor() -> str:
    """The kind that BLAS and NumPy choose their routines for. Another rounds differently, and may ask other rows."""
    blas = {pool.get("architecture") for pool in threadpool_info()}
    instructions = np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", [])
    return " ".join([platform.machine(), *sorted(filter(None, blas)), *instructions])


@cache
def package_hash() -> str:
    """A hash of the package's source, apart from the widgets, which no run uses."""
    paths = sorted(path for path in PACKAGE.rglob("*.py") if path.parent.name != "widgets")
    return _digest("".join(path.read_text(encoding="utf-8") for path in paths).encode())


def _source_of(experiment: Experiment) -> str:
    """The file that defines `run`, which may be a user's own; for a function in a notebook, the function."""
    try:
        return inspect.getsource(inspect.getmodule(experiment.run) or experiment.run)
    except (OSError, TypeError):
        return inspect.getsource(experiment.run)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
