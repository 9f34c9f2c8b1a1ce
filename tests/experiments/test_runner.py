import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nbmetaal.cli.main import main
from nbmetaal.experiments import Experiment, grid, grids, load_results, results, run_experiment


def toy(folder):
    """An experiment that leaves a file for each call, and is interrupted at seed 3 while a file says so."""

    # Nested, so that workers receive the function itself and need not import this file.
    def run(seed, policy, size):
        if seed == 3 and Path(folder, "interrupt").exists():
            raise KeyboardInterrupt
        with Path(folder, f"{os.getpid()}.calls").open("a") as calls:
            calls.write(".")
        draws = np.random.default_rng([seed, len(policy)]).random(size)
        return [{"step": step, "score": draw} for step, draw in enumerate(draws)]

    return Experiment("toy", "A toy", grid(seed=range(5), policy=["a", "None"]), run, {"size": 2})


def calls(folder):
    return sum(path.stat().st_size for path in folder.glob("*.calls"))


def test_rows_follow_the_grid_and_carry_their_cell(tmp_path):
    table = run_experiment(toy(tmp_path)).table
    assert list(table.columns) == ["seed", "policy", "step", "score"]
    assert table["seed"].tolist() == np.repeat(range(5), 4).tolist()
    assert table["score"].iloc[-2:].tolist() == np.random.default_rng([4, 4]).random(2).tolist()


def test_any_number_of_workers_gives_the_same_table(tmp_path):
    several = run_experiment(toy(tmp_path), workers=2).table
    assert not (tmp_path / f"{os.getpid()}.calls").exists()
    pd.testing.assert_frame_equal(several, run_experiment(toy(tmp_path)).table, check_exact=True)


def test_an_interrupted_run_resumes_with_the_cells_that_are_left(tmp_path):
    (tmp_path / "interrupt").touch()
    with pytest.raises(KeyboardInterrupt):
        run_experiment(toy(tmp_path), runs=tmp_path)
    assert calls(tmp_path) == 6
    (tmp_path / "interrupt").unlink()
    resumed = run_experiment(toy(tmp_path), runs=tmp_path).table
    assert calls(tmp_path) == 10
    pd.testing.assert_frame_equal(resumed, run_experiment(toy(tmp_path)).table, check_exact=True)


@pytest.mark.parametrize("change", ["settings", "code", "versions", "data"])
def test_runs_of_another_kind_are_not_picked_up(tmp_path, monkeypatch, change):
    monkeypatch.setattr(results, "fetch", tmp_path.joinpath)
    (tmp_path / "data.txt").write_text("old")
    planned = replace(toy(tmp_path), data=["data.txt"])
    run_experiment(planned, runs=tmp_path)
    if change == "settings":
        planned = planned.with_settings(size=3)
    elif change == "code":
        monkeypatch.setattr(results, "package_hash", lambda: "edited")
    elif change == "versions":
        monkeypatch.setattr(results, "version", lambda _: "99")
    else:
        (tmp_path / "data.txt").write_text("new")
    run_experiment(planned, runs=tmp_path)
    assert calls(tmp_path) == 20


def test_a_failure_names_its_cell():
    with pytest.raises(ZeroDivisionError, match="'seed': 0"):
        run_experiment(Experiment("bad", "", grid(seed=[1, 0]), lambda seed: {"score": 1 / seed}))


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.setitem(grids.CATALOG, "toy", "nbmetaal.experiments.grids:TOY")
    monkeypatch.setattr(grids, "TOY", toy(tmp_path), raising=False)
    monkeypatch.chdir(tmp_path)
    return lambda *more: main(["reproduce", "--workers", "1", "--runs", "runs", *more])


def test_the_command_writes_a_table_and_its_record(command, tmp_path):
    assert command("toy", "--only", "seed=1,2") == 0
    table = load_results("toy", "results").table
    assert table[["seed", "policy"]].drop_duplicates().to_dict("records") == grid(seed=[1, 2], policy=["a", "None"])
    record = json.loads((tmp_path / "results" / "toy.json").read_text())
    assert (record["settings"], record["runs"], record["versions"]["numpy"]) == ({"size": 2}, 4, np.__version__)


def test_a_notebook_finds_the_table_that_the_command_wrote_in_the_projects_root(command, tmp_path, monkeypatch):
    assert command("toy", "--only", "seed=1") == 0
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    assert set(load_results("toy", "results").table["seed"]) == {1}
    assert command("toy", "--only", "seed=2") == 0
    assert set(load_results("toy", "results").table["seed"]) == {2}


def test_the_command_lists_the_experiments(command, capsys):
    assert command() == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(grids.CATALOG)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["figure9"], "Choose from figure1"),
        (["toy", "--only", "seed"], "AXIS=VALUES"),
        (["toy", "--only", "topic=health"], "It has seed, policy"),
        (["toy", "--only", "seed=7"], "no seed 7"),
        (["toy", "--workers", "0"], "at least 1"),
    ],
)
def test_a_mistake_is_explained_before_any_run(command, capsys, tmp_path, arguments, message):
    assert command(*arguments) == 1
    assert message in capsys.readouterr().err
    assert calls(tmp_path) == 0


def test_a_dask_cluster_gives_the_same_table(command, tmp_path, capsys):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        assert command("toy", "--dask", cluster.scheduler_address) == 0
        assert not (tmp_path / f"{os.getpid()}.calls").exists()
        with cluster.get_client() as client:
            client.run(exec, "from nbmetaal.experiments import runner; runner.package_hash = lambda: 'edited'")
        assert command("toy", "--dask", cluster.scheduler_address, "--runs", "other") == 1
        assert "differs from this machine in nbmetaal's code" in capsys.readouterr().err
    run_experiment(toy(tmp_path)).save("local")
    assert Path("results/toy.csv").read_text() == Path("local/toy.csv").read_text()
