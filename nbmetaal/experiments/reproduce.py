"""The command `nbmetaal reproduce`."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

import pooch

from nbmetaal.experiments.grids import CATALOG, experiment
from nbmetaal.experiments.runner import run_experiment


def reproduce(
    name: str | None, *, out: str, only: Sequence[str], workers: int, dask: str | None, runs: str | None
) -> None:
    """Run a grid and write its table; with no name, list the grids."""
    if name is None:
        for listed in map(experiment, CATALOG):
            print(f"{listed.name:<20}{len(listed.cells):>6,} runs  {listed.about}")
        return
    if malformed := [part for part in only if "=" not in part]:
        raise ValueError(f"--only takes AXIS=VALUES, such as seed=0,1; got {malformed[0]!r}.")
    wanted = {axis: values.split(",") for axis, values in (part.split("=", 1) for part in only)}
    chosen = experiment(name).only(**wanted)
    # Find out now, and not after the runs, that the table cannot be written.
    Path(out).expanduser().mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=Path(out).expanduser()).close()
    kept = runs or pooch.os_cache("nbmetaal") / "runs"
    print(f"Finished runs are kept in {kept}. After an interruption, the same command resumes.")
    results = run_experiment(chosen, workers=workers, dask=dask, runs=kept)
    print(
        f"{results}\nWrote {results.save(out)}. In a notebook here or below, load_results({name!r}, {out!r}) reads it."
    )
