"""A model in a file of its own, and `nbmetaal predict`."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import LinearSVC

import nbmetaal as nm
from nbmetaal.cli.main import main
from nbmetaal.files.writing import write_table
from tests.support import CLASSES, TARGET, blobs, drive, oracle_for, read_table, sorted_tickets, tickets

HERE = Path(__file__).parent
TEXTS, TRUTH = tickets(300)
TABLE = pd.DataFrame({"id": range(300), "body": TEXTS})
NUMBERS = pd.DataFrame(np.random.default_rng(0).random((600, 4)), columns=list("abcd")).assign(kind=["x", "y"] * 300)
RULED = ((NUMBERS["a"] > 0.7) & (NUMBERS["b"] < 0.3)) | ((NUMBERS["c"] > 0.8) & (NUMBERS["kind"] == "x"))


def known(data, truth, path=None, **settings):
    return nm.Session(
        data, path, labels=dict(enumerate(list(truth)[: len(truth) // 2])), **{"target": TARGET} | settings
    )


def several(multilabel):
    texts, answers = sorted_tickets(200, multilabel)
    return pd.DataFrame({"body": texts}), answers, {"target": CLASSES, "multilabel": multilabel}


CASES = {
    "text": (TABLE, TRUTH, {}),
    "words": (TABLE, TRUTH, {"learner": nm.learners.BagOfWords()}),
    "rules": (NUMBERS, RULED, {}),
    "array": (*blobs(200), {}),
    "classes": several(False),
    "multilabel": several(True),
}


@pytest.mark.parametrize("case", CASES)
def test_a_saved_model_predicts_as_the_session_does_in_python_and_on_the_command_line(case, tmp_path):
    data, truth, settings = CASES[case]
    session = known(data, truth, **settings)
    session.save_model(tmp_path / "a.model")
    model, expected = nm.load_model(tmp_path / "a.model"), session.table()
    assert np.allclose(model.predict_proba(data), session.model().predict_proba(data), atol=1e-4)
    assert model.target_ == session.settings.target and (tmp_path / "a.model").stat().st_size < 300_000
    pd.DataFrame(data).add_prefix("x" * (case == "array")).to_csv(tmp_path / "in.csv", index=False)
    assert main(["predict", *(str(tmp_path / name) for name in ("a.model", "in.csv", "out.csv"))]) == 0
    scored = pd.read_csv(tmp_path / "out.csv")
    assert np.allclose(scored.filter(like="probability"), expected.filter(like="probability"), atol=1e-4)
    assert scored["prediction"].tolist() == [
        "; ".join(each) or "none" if case == "multilabel" else each for each in expected["prediction"]
    ]


def test_it_holds_the_estimate_and_no_pickle_and_loads_no_widget_code(tmp_path):
    session = known(TABLE, TRUTH)
    session.audit(60)
    drive(session, oracle_for(TRUTH), 60)
    session.save_model(file := tmp_path / "a.model")
    assert nm.load_model(file).estimate_ == session.estimate()
    with zipfile.ZipFile(file) as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".json", ".npy"}
        assert b"ref17" not in archive.read("nbmetaal-model.json")
    program = f"import sys, nbmetaal; nbmetaal.load_model({str(file)!r}); sys.exit('anywidget' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("name", ["text", "rules", "classes"])
def test_files_of_format_1_always_load(name):
    expected = json.loads((HERE / "format-1.json").read_text(encoding="utf-8"))[name]
    model = nm.load_model(HERE / f"format-1-{name}.model")
    assert np.allclose(model.predict_proba(pd.DataFrame(expected["rows"])), expected["probabilities"], atol=1e-4)


def test_an_own_classifier_is_refused_with_the_reason_and_a_strangers_file_is_not_replaced(tmp_path):
    with pytest.raises(ValueError, match="skops"):
        known(TABLE, TRUTH, learner=LinearSVC()).save_model(tmp_path / "a.model")
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(FileExistsError):
        known(TABLE, TRUTH).save_model(tmp_path / "notes")
    with pytest.raises(nm.ModelFileError, match="not written by save_model"):
        nm.load_model(tmp_path / "notes")
    assert [file.name for file in tmp_path.iterdir()] == ["notes"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"])
def test_a_file_is_scored_in_parts_and_a_session_file_serves_as_the_model(tmp_path, monkeypatch, suffix):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("nbmetaal.files.layout.PART", 70)
    TABLE.to_csv("tickets.csv", index=False)
    with known("tickets.csv", TRUTH, "a.nbmetaal") as session:
        expected = session.table()["prediction"].tolist()
    write_table(TABLE.assign(body=["", *TEXTS[1:]]), Path(f"next{suffix}"))
    before = Path("a.nbmetaal").read_bytes()
    assert main(["predict", "a.nbmetaal", f"next{suffix}", f"out{suffix}"]) == 0
    scored = read_table(Path(f"out{suffix}"))
    assert list(scored) == ["id", "body", "probability", "prediction"] and Path("a.nbmetaal").read_bytes() == before
    assert scored["prediction"][1:].map(str).tolist() == list(map(str, expected[1:]))
    assert str(scored["prediction"][0]) in ("", "<NA>", "None")


@pytest.mark.parametrize(
    ("names", "cause"),
    [("in.csv in.csv", "input file"), ("in.csv mine.csv", "--force"), ("mine.csv out.csv", "'body'")],
)
def test_predict_refuses_a_mistake_and_changes_nothing(tmp_path, monkeypatch, capsys, names, cause):
    monkeypatch.chdir(tmp_path)
    known(TABLE, TRUTH).save_model("a.model")
    TABLE.to_csv("in.csv", index=False), TABLE[["id"]].assign(size=1).to_csv("mine.csv", index=False)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert main(["predict", "a.model", *names.split()]) == 1 and cause in capsys.readouterr().err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize("kind", ["estimator", "file", "scores"])
@pytest.mark.parametrize("goal", [None, nm.FindAll()])
def test_a_trained_classifier_chooses_the_first_questions(tmp_path, kind, goal):
    earlier, (texts, truth) = known(TABLE, TRUTH), tickets(500, 0.02, seed=3)
    earlier.save_model(tmp_path / "a.model")
    start = {"estimator": earlier.model(), "file": tmp_path / "a.model", "scores": truth * 1.0}[kind]
    asked = drive(nm.Session(texts, None, start=start, goal=goal), oracle_for(truth), 5)
    assert truth[[task.row for task in asked]].sum() >= 2


def test_an_example_can_be_added_with_writing_turned_off():
    session = nm.Session(TEXTS, None, prices=nm.Prices(generate=None, negate=None))
    session.add("my card was stolen"), session.add("a late parcel", False)
    assert (session.labels()["label"].tolist(), session.spent) == ([True, False], 0.06)
