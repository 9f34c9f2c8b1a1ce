"""The starter notebook. The browser tests run the command itself."""

from importlib.metadata import version
from unittest import mock

import nbformat
import pandas as pd
import pytest

from nbmetaal.cli.lab import starter
from nbmetaal.cli.main import main
from tests.references.library import export, papers

TEXTS = [f"message number {n} is about a lost card" for n in range(30)]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(notebook):
    """Run it as it is, and return its session."""
    content, names = nbformat.read(notebook, 4), {}
    nbformat.validate(content)
    for cell in content.cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert names["session"].ask()
    return names["session"]


def test_the_demo_runs(tmp_path):
    assert len(run(starter(None, tmp_path)).pool) == 4000


@pytest.mark.parametrize(
    ("name", "columns", "read"),
    [
        ("a.csv", {"id": range(30), "body": TEXTS}, {"text": ["body"]}),
        ("a.xlsx", {"subject": TEXTS, "body": TEXTS[::-1]}, {"text": ["subject", "body"]}),
        ("a.parquet", {"height": range(30), "width": range(30)}, {"features": ["height", "width"]}),
        ("a.csv.gz", {'it\'s "odd"\\': TEXTS}, {"text": ['it\'s "odd"\\']}),
    ],
)
def test_any_file_gives_a_notebook_that_runs(tmp_path, name, columns, read):
    table = pd.DataFrame(columns)
    {"xlsx": table.to_excel, "parquet": table.to_parquet}.get(name[2:], table.to_csv)(name, index=False)
    assert run(starter(name, tmp_path)).pool.columns == read


@pytest.mark.parametrize("stem", ['it\'s "a" {file} #1 $x$ %20', "');1÷0;('", "~root", "line\nbreak", "客户", "..."])
def test_the_name_of_the_file_is_only_text(tmp_path, stem):
    pd.DataFrame({"text": TEXTS}).to_csv(tmp_path / f"{stem}.csv", index=False)
    notebook = starter(tmp_path / f"{stem}.csv", tmp_path, target=stem)
    session = run(notebook)
    (source,) = session.pool.sources
    assert (notebook.parent, source.path.name, session.settings.target) == (tmp_path, f"{stem}.csv", stem)


def test_nothing_is_overwritten_and_the_same_file_opens_the_same_notebook(tmp_path):
    for name in ("a.csv", "a.tsv"):
        pd.DataFrame({"text": TEXTS}).to_csv(name, index=False)
    (tmp_path / "a.ipynb").write_text("mine")
    notebook = starter("a.csv", tmp_path, target="cards")
    notebook.write_text(edited := notebook.read_text().replace("Label your data", "My notes"))
    assert starter("a.csv", tmp_path) == starter("a.csv", tmp_path, target="cards") == notebook
    assert [notebook.name, starter("a.tsv", tmp_path).name] == ["a-2.ipynb", "a-3.ipynb"]
    assert [(tmp_path / "a.ipynb").read_text(), notebook.read_text()] == ["mine", edited]


def test_a_target_typed_again_a_little_differently_opens_the_same_session(tmp_path):
    pd.DataFrame({"text": TEXTS}).to_csv("a.csv", index=False)
    notebook = starter("a.csv", tmp_path, target="a lost card", text=["text"])
    for again in ({"target": "A lost card"}, {"target": " a lost  card.", "text": ["Text"]}, {"text": ["text"]}):
        assert starter("a.csv", tmp_path, **again) == notebook


def test_another_target_gets_a_new_session_which_says_where_the_earlier_answers_are(tmp_path, capsys):
    pd.DataFrame({"text": TEXTS}).to_csv("a.csv", index=False)
    starter("a.csv", tmp_path, target="a lost card")
    notebook = starter("a.csv", tmp_path, target="a fee")
    assert notebook.name == "a-2.ipynb"
    assert "are in a.ipynb" in capsys.readouterr().out
    assert "[a.ipynb](a.ipynb)" in nbformat.read(notebook, 4).cells[0].source


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["absent.csv"], "no file at"), (["a.csv", "--text", "body"], "no column"), (["--target", "x"], "needs a FILE")],
)
def test_a_mistake_is_named_before_anything_is_written(tmp_path, capsys, arguments, cause):
    pd.DataFrame({"text": TEXTS}).to_csv("a.csv", index=False)
    assert main(["lab", *arguments]) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.glob("*.ipynb"))


@pytest.mark.parametrize(
    "words", ["A B --find-all --no-browser", "A --find-all B --no-browser", "--find-all --no-browser A --target x B"]
)
def test_every_file_is_read_wherever_it_stands(tmp_path, words):
    records = papers(9)
    files = {"A": export(tmp_path, "embase.ris", records[:6]), "B": export(tmp_path, "zotero.csv", records[3:])}
    with mock.patch("jupyterlab.labapp.LabApp.launch_instance") as launch:
        assert main(["lab", *(str(files.get(word, word)) for word in words.split()), "--ip", "127.0.0.1"]) == 0
    assert launch.call_args.args[0][1:] == ["--no-browser", "--ip", "127.0.0.1"]
    assert run(notebook := tmp_path / "embase-zotero.ipynb").stop_signal().unread == 9
    assert starter(["zotero.csv", "embase.ris"], tmp_path) == notebook


def test_a_second_file_that_is_missing_is_refused(tmp_path, capsys):
    assert main(["lab", str(export(tmp_path, "embase.ris", papers(3))), "--find-all", "scopus"]) == 1
    assert "There is no file at" in capsys.readouterr().err


def test_the_command_says_its_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"nbmetaal {version('nbmetaal')}\n"
