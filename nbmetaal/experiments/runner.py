"""Running an experiment's cells: in this process, on several cores, or on a Dask cluster."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from threadpoolctl import ThreadpoolController

from nbmetaal.experiments.grids import Cell, Experiment
from nbmetaal.experiments.results import Results, package_hash, provenance, versions
from nbmetaal.pool.base import progress_bar

Job = Callable[[Cell], str]
Run = dict[str, Any]  # a cell, its rows, and the CPU seconds that they took


def run_experiment(
    experiment: Experiment,
    *,
    workers: int = 1,
    dask: str | None = None,
    runs: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Results:
    """Run every cell. The table is the same for any number of workers.

    Parameters
    ----------
    workers
        How many processes to use; -1 is one for each core.
    dask
        Instead, the address of a Dask scheduler. Its workers need this package and the data.
    runs
        A folder that keeps each finished run, so that a later call resumes. Runs that were made with other settings,
        code, library versions or data are never picked up.

    Examples
    --------
    >>> part = nm.experiments.experiment("blending").only(seed=0, data="wdbc", policy="Random")
    >>> nm.experiments.run_experiment(part).table["labels"].max().item()  # downloads the data
    60
    """
    if workers == 0:
        raise ValueError("workers must be at least 1, or -1 for one on each core.")
    record = provenance(experiment)
    folder = Path(runs).expanduser() / f"{experiment.name}-{_key(record)[:12]}" if runs else None
    done = {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*.json")} if folder else {}
    waiting = [cell for cell in experiment.cells if _key(cell) not in done]
    total = len(experiment.cells)
    bar = progress_bar(
        desc=experiment.name, total=total, initial=total - len(waiting), unit="run", disable=not progress
    )
    job = partial(_run_cell, experiment.run, experiment.settings)
    with bar, closing(_on_cluster(job, waiting, dask) if dask else _on_cores(job, waiting, workers)) as arriving:
        for text in arriving:
            run = json.loads(text)
            done[_key(run["cell"])] = run
            if folder:
                _save(folder / f"{_key(run['cell'])}.json", text)
            bar.update()
    finished: list[Run] = [done[_key(cell)] for cell in experiment.cells]
    table = pd.DataFrame([run["cell"] | row for run in finished for row in run["rows"]])
    table.attrs["origin"] = "Run just now"
    cpu_seconds = round(sum(run["seconds"] for run in finished), 1)
    facts = {"about": experiment.about, "grid": experiment.axes, "runs": total, "cpu_seconds": cpu_seconds}
    return Results(table, record | facts)


def _run_cell(function: Callable[..., Any], settings: Mapping[str, Any], cell: Cell) -> str:
    """A run as JSON, so that a fresh one and a saved one are read alike."""
    started = time.process_time()
    # Sums that are split over threads round differently, and a different rounding asks a different row.
    with _thread_pools().limit(limits=1):
        try:
            rows = function(**cell, **settings)
        except Exception as error:
            error.add_note(f"The cell was {cell}.")
            raise
    if isinstance(rows, pd.DataFrame):
        rows = rows.to_dict("records")
    run = {"cell": cell, "rows": [rows] if isinstance(rows, dict) else rows, "seconds": time.process_time() - started}
    return json.dumps(run, default=lambda number: number.item())


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


def _key(value: Mapping[str, Any]) -> str:
    return joblib.hash(json.dumps(value, sort_keys=True))


def _save(path: Path, text: str) -> None:
    """By renaming, so that an interruption leaves no half of a run."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}.part")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def _on_cores(job: Job, cells: list[Cell], workers: int) -> Generator[str]:
    parallel = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
    yield from parallel(map(joblib.delayed(job), cells))


def _on_cluster(job: Job, cells: list[Cell], address: str) -> Generator[str]:
    """Not through joblib, which would run a cluster of one thread in this process instead."""
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise ValueError('Running on a cluster needs Dask. In the checkout: pip install ".[dask]"') from error
    with Client(address, timeout=10) as client:
        for future in as_completed(client.map(partial(_run_if_same, _build(), job), cells, pure=False)):
            yield future.result()


def _run_if_same(build: dict[str, str], job: Job, cell: Cell) -> str:
    if differing := [name for name, value in _build().items() if value != build[name]]:
        raise ValueError(
            f"A worker differs from this machine in {', '.join(differing)}, so its numbers could too. "
            "Install the same on all."
        )
    return job(cell)


def _build() -> dict[str, str]:
    return versions() | {"nbmetaal's code": package_hash()}
