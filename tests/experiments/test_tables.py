"""The committed tables are whole, and today's code still gives their numbers."""

from dataclasses import replace

import pandas as pd
import pytest

from nbmetaal.experiments import experiment, load_results, run_experiment
from nbmetaal.experiments.download import NADS_FILE, data_folder
from nbmetaal.experiments.grids import CATALOG
from nbmetaal.experiments.results import COMMITTED

TABLES = sorted(path.stem for path in COMMITTED.glob("*.csv"))


def test_every_experiment_has_a_table():
    assert sorted(CATALOG) == TABLES


@pytest.mark.parametrize("name", TABLES)
def test_table_covers_its_grid_and_is_small(name):
    planned, results = experiment(name), load_results(name)
    assert results.table[list(planned.axes)].drop_duplicates().to_dict("records") == list(planned.cells)
    assert list(results.record["data"]) == list(planned.data)
    assert (COMMITTED / f"{name}.csv").stat().st_size < 500_000


@pytest.mark.parametrize("name", TABLES)
def test_rerun_cells_match_the_table(name, tmp_path):
    planned, committed = experiment(name), load_results(name)
    if missing := [file for file in planned.data if not (data_folder() / file).exists()]:
        pytest.skip(f"{missing[0]} is not in the data folder; set NBMETAAL_DATA")
    for module in planned.needs:
        pytest.importorskip(module)
    cells = planned.check or [planned.cells[0], planned.cells[len(planned.cells) // 2], planned.cells[-1]]
    run_experiment(replace(planned, cells=cells), progress=False).save(tmp_path)
    rerun = load_results(name, tmp_path)
    assert rerun.record["settings"] == committed.record["settings"]
    changed = {file for file, digest in rerun.record["data"].items() if digest != committed.record["data"][file]}
    if changed == {NADS_FILE}:
        pytest.skip("The table was made from another copy of NADS, which splits differently")
    assert not changed
    libraries = ("numpy", "scipy", "scikit-learn")
    moved = any(rerun.record["versions"][name] != committed.record["versions"][name] for name in libraries)
    moved |= rerun.record["processor"] != committed.record.get("processor")
    wanted = pd.DataFrame(cells).merge(committed.table)
    for column in rerun.table:
        # Another solver's or processor's last digits ask other rows. A run then agrees only as runs of its kind do.
        spread = committed.table[column].std() if moved and wanted[column].dtype.kind in "if" else 0
        pd.testing.assert_series_equal(
            rerun.table[column],
            wanted[column],
            check_dtype=False,
            rtol=1e-4,
            atol=max(planned.tolerance, spread / 4),
            obj=f"{column} of {name} (made with {committed.record['versions']}; run `nbmetaal reproduce {name}`)",
        )
