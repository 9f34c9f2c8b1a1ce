"""The committed notebooks run from a copy, read well on GitHub, and agree with the committed tables."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.notebooks.results_page import PAGE, current_page

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
DOWNLOADING = [path for path in NOTEBOOKS if "needs_data" in path.read_text(encoding="utf-8")]
PLOTLY, WIDGET = "application/vnd.plotly.v1+json", "application/vnd.jupyter.widget-view+json"
OFFLINE = """
import requests

def refuse(*arguments, **options):
    raise requests.ConnectionError()

requests.Session.send = refuse
"""


def read(path):
    return nbformat.read(path, as_version=4)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def shown(notebook, kind):
    return [output.data[kind] for output in outputs(notebook) if kind in output.get("data", {})]


def warnings(notebook):
    return "".join(output.text for output in outputs(notebook) if output.get("name") == "stderr")


def execute(path, folder):
    notebook = read(path)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(OFFLINE))
    return NotebookClient(notebook, timeout=600, store_widget_state=False).execute(cwd=str(folder))


def origins(notebook):
    subtitles = [figure["layout"].get("title", {}).get("subtitle", {}) for figure in shown(notebook, PLOTLY)]
    return {subtitle.get("text", "").partition(":")[0] for subtitle in subtitles}


def test_the_series_is_whole():
    assert sorted(int(path.name.split("-")[0]) for path in NOTEBOOKS) == list(range(1, 12))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_and_gives_the_verdicts_that_it_shows(path, tmp_path, request):
    if path in DOWNLOADING:
        request.getfixturevalue("real_data")
    ran = execute(path, tmp_path)
    assert not warnings(ran)
    assert shown(ran, PLOTLY) or shown(ran, WIDGET)
    assert shown(ran, "text/markdown") == shown(read(path), "text/markdown"), "python -m tests.notebooks.refresh"


@pytest.mark.parametrize("path", DOWNLOADING, ids=lambda path: path.stem)
def test_without_data_it_says_so_and_draws_the_committed_result(path, tmp_path, monkeypatch):
    monkeypatch.setenv("NBMETAAL_DATA", str(tmp_path / "empty"))
    ran = execute(path, tmp_path)
    assert "The live run was skipped" in warnings(ran)
    assert str(tmp_path / "empty") in warnings(ran)
    assert origins(ran) - {""} == {"Committed result"}
    assert shown(ran, "text/markdown") == shown(read(path), "text/markdown")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_reads_well_on_github(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert path.stat().st_size < 1_500_000
    assert "widgets" not in notebook.metadata
    assert shown(notebook, "image/png")
    assert not shown(notebook, PLOTLY) + shown(notebook, WIDGET)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    assert not warnings(notebook)


def test_the_results_page_has_the_verdicts_of_the_committed_tables():
    assert PAGE.read_text(encoding="utf-8") == current_page(), "python -m tests.notebooks.results_page"
