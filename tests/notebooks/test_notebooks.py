"""The committed notebooks run from a copy, read well on GitHub, and agree with the committed tables."""

import re
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import nbmetaal as nm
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


def closing_table(notebook):
    """The figures that it ends with, where those are from a committed table."""
    last = notebook.cells[-1]
    return [output.data["text/plain"] for output in last.get("outputs", []) if "text/html" in output.get("data", {})]


def with_own_file(path, folder):
    """As after a reader has named a file, and answered three rows before the export."""
    texts = nm.demo.messages(40, seed=1)["text"]
    pd.DataFrame({"title": texts}).to_csv(folder / "own.csv", index=False)
    notebook = read(path)
    opening, export = (cell for cell in notebook.cells if "if my_file:" in cell.source)
    opening.source = re.sub(r"nm\.Chat\(.*", "lambda task: False", opening.source.replace("= None", '= "own.csv"', 1))
    export.source = f"assert mine.spent == 0\nmine.amend([0, 1, 2], False)\n{export.source}"
    return notebook


def execute(notebook, folder):
    notebook.cells.insert(0, nbformat.v4.new_code_cell(OFFLINE))
    return NotebookClient(notebook, timeout=600, store_widget_state=False).execute(cwd=str(folder))


def origins(notebook):
    subtitles = [figure["layout"].get("title", {}).get("subtitle", {}) for figure in shown(notebook, PLOTLY)]
    return {subtitle.get("text", "").partition(":")[0] for subtitle in subtitles}


def test_the_series_is_whole():
    assert sorted(int(path.name.split("-")[0]) for path in NOTEBOOKS) == list(range(1, 12))


@pytest.mark.parametrize("path", DOWNLOADING, ids=lambda path: path.stem)
def test_it_runs_and_gives_the_verdicts_that_it_shows(path, tmp_path, real_data):
    ran = execute(read(path), tmp_path)
    assert not warnings(ran)
    assert shown(ran, PLOTLY) or shown(ran, WIDGET)
    assert shown(ran, "text/markdown") == shown(read(path), "text/markdown"), "python -m tests.notebooks.refresh"
    assert closing_table(ran) == closing_table(read(path)), "python -m tests.notebooks.refresh"


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_without_data_it_draws_the_committed_result_and_exports_the_readers_own_answers(path, tmp_path, monkeypatch):
    monkeypatch.setenv("NBMETAAL_DATA", str(tmp_path / "empty"))
    ran = execute(with_own_file(path, tmp_path), tmp_path)
    (exported,) = [*tmp_path.glob("my-*.csv"), *tmp_path.glob("my-*.ris")]
    assert nm.demo.messages(40, seed=1)["text"][0] in exported.read_text(encoding="utf-8")
    (saved,) = tmp_path.glob("my-*.nbmetaal")
    assert b"simulated crowd" not in saved.read_bytes()
    assert shown(ran, "text/markdown") == shown(read(path), "text/markdown")
    if path in DOWNLOADING:
        assert "The live run was skipped" in warnings(ran)
        assert str(tmp_path / "empty") in warnings(ran)
        assert origins(ran) - {""} == {"Committed result"}
    else:
        assert not warnings(ran)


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
    words = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    assert words[-1].startswith("## What was found")


def test_the_results_page_has_the_verdicts_of_the_committed_tables():
    assert PAGE.read_text(encoding="utf-8") == current_page(), "python -m tests.notebooks.results_page"
