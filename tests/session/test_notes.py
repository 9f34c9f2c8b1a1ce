"""Notes and reasons, outside screening too."""

import pandas as pd
import pytest

import nbmetaal as nm
from nbmetaal.cli.main import main
from tests.support import blobs, open_session, tickets

TEXTS, _ = tickets(30)


def noted(session, row):
    return session.table().reindex(columns=["note", "reason"]).astype(object).fillna("").iloc[row].tolist()


@pytest.mark.parametrize("data", [TEXTS, blobs(30)[0]])
def test_a_note_is_stored_exported_and_undone(data, path, tmp_path):
    with nm.Session(data, path, reasons=["Wrong population"]) as session:
        session.export(tmp_path / "out.csv")
        session.amend(3, False)
        assert session.note(3, "=ask", reason="wrong population") and not session.note(3, "=ask")
        session.note(3, "a secret"), session.undo(), session.export(tmp_path / "out.csv")
    session = nm.Session(data, path)
    assert noted(session, 3) == ["=ask", "Wrong population"] and session.settings.reasons == ("Wrong population",)
    assert pd.read_csv(tmp_path / "out.csv")["note"][3] == "'=ask"
    assert main(["export", str(path), str(tmp_path / "answers.csv")]) == 0
    assert pd.read_csv(tmp_path / "answers.csv")["reason"].tolist() == ["Wrong population"]


def test_a_reason_goes_with_its_answer():
    session = open_session(TEXTS)
    session.tell(task := session.ask(), False), session.note(task.row, reason="spam", with_answer=True)
    assert session.undo() and session.labels().empty and noted(session, task.row) == ["", ""]
    assert session.redo() and noted(session, task.row) == ["", "spam"]
    session.amend(task.row, True)
    assert noted(session, task.row) == ["", ""]


def test_a_written_example_takes_a_note_and_a_copy_holds_no_earlier_one():
    session = open_session(TEXTS)
    session.add("a stolen card"), session.note("A stolen card", "a secret"), session.note("a stolen card", "typical")
    assert session.answers()["note"].tolist() == ["typical"] and b"a secret" not in session.to_bytes()


def test_a_note_follows_its_row_to_other_columns(path):
    table = pd.DataFrame({"one": TEXTS, "two": [f"{text} again" for text in TEXTS]})
    open_session(table, path, text="one").note(4, "odd")
    assert noted(nm.Session(table, path, text="two", allow_change="text"), 4) == ["odd", ""]


@pytest.mark.parametrize("wrong", [{"reasons": "one"}, {"highlight": ["word"]}, {"highlight": {"for": "word"}}])
def test_aids_are_checked(wrong):
    with pytest.raises(ValueError, match="takes"):
        open_session(TEXTS).set_aids(**wrong)


def test_a_sheet_brings_notes_and_reasons_once(tmp_path):
    session = open_session(TEXTS, reasons=["Spam"])
    session.write_tasks(tmp_path / "sheet.csv", size=3, names=["one"])
    sheet, rows = pd.read_csv(file := tmp_path / "sheet-one.csv"), session.owed().query("on_sheet")["row"].tolist()
    assert "reasons: Spam." in sheet["question"][0]
    sheet.assign(answer=["no", "yes", ""], reason=["spam", "", ""], note=["", "odd", "to do"]).to_csv(file, index=False)
    session.read_answers(file), session.note(rows[1], "usual", by="one"), session.read_answers(file)
    assert [noted(session, row) for row in rows] == [["", "Spam"], ["usual", ""], ["", ""]]
    with pytest.raises(ValueError, match="exists"):  # its last note would be lost
        session.write_tasks(tmp_path / "sheet.csv", size=3, names=["one"])


def test_an_included_row_takes_a_note_by_its_id_but_no_reason():
    session = open_session(pd.DataFrame({"ticket": [f"T-{n}" for n in range(30)], "text": TEXTS}), id="ticket")
    session.vote(3, True, by="one")
    with pytest.raises(ValueError, match="this one is included"):
        session.note(id="T-3", text="odd", reason="spam")
    assert session.note(id="T-3", text="odd") and noted(session, 3) == ["odd", ""]
    session.vote(3, False, by="two")
    assert session.note(3, reason="spam", by="two")
    with pytest.raises(ValueError, match="this one is included"):
        session.note(3, reason="spam", by="one")


def test_a_reason_beside_a_yes_on_a_sheet_is_kept_as_a_note(tmp_path):
    session = open_session(TEXTS, reasons=["Spam"])
    session.write_tasks(file := tmp_path / "sheet.csv", size=1)
    (row,) = session.owed().query("on_sheet")["row"]
    session.read_answers(pd.read_csv(file).assign(answer="yes", reason="spam"))
    assert noted(session, row) == ["spam", ""]
