"""The committed tables are whole, and today's code still gives their numbers."""

from dataclasses import replace

import pandas as pd
import pytest

from nbmetaal.experiments import experiment, load_results, run_experiment
from nbmetaal.experiments.download import NADS_FILE, data_folder
from nbmetaal.experiments.grids import CATALOG
from nbmetaal.experiments.results import COMMITTED

TABLES = sorted(path.stem for path in COMMITTED.glob("*.csv"))
# A table is judged by the first of these that it has.
SCORES = "f1_auc", "mean_f1", "f1_going_on", "f1_merged", "mean_accuracy", "found", "actual", "f1"
MOST_POINTS = 3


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
    wanted = pd.DataFrame(cells).merge(committed.table)
    made = f"{name} was made with {committed.record['versions']}; run `nbmetaal reproduce {name}`"
    if rounding_of(rerun) == rounding_of(committed) and not planned.needs:
        pd.testing.assert_frame_equal(rerun.table, wanted[list(rerun.table)], check_dtype=False, rtol=1e-4, obj=made)
    # Another solver's or processor's last digits ask other rows, which moves single runs but hardly their mean.
    score = next(column for column in SCORES if column in wanted)
    point = 1 if committed.table[score].max() > 1 else 0.01
    assert rerun.table[score].mean() == pytest.approx(wanted[score].mean(), abs=MOST_POINTS * point), made


def rounding_of(results):
    versions = [results.record["versions"][name] for name in ("numpy", "scipy", "scikit-learn")]
    return versions, results.record.get("processor")
