from dataclasses import dataclass

import pandas as pd
import pytest

import nbmetaal as nm
from nbmetaal.files.writing import write_table
from tests.support import CLASSES, TARGET, read_table, tickets

TEXTS = [f"@bank message number {row}" for row in range(30)]


@dataclass(frozen=True)
class Fours(nm.policies.Policy):
    """Rounds of four tasks of one kind."""

    kind: str = "label"

    def decide(self, state):
        rows = state.open.nonzero()[0][:4].tolist() if self.kind == "label" else [None] * 4
        text = "@bank my card was stolen" if self.kind == "negate" else None
        return nm.Plan("four", tuple(nm.Request(self.kind, row, text) for row in rows))


def start(path=None, kind="label", data=TEXTS, **options):
    return nm.Session(data, path, target="fraud", policy=Fours(kind), **options)


@pytest.fixture
def fill(tmp_path):
    def fill(session, *answers):
        session.write_tasks(tmp_path / "tasks.csv")
        return read_table(tmp_path / "tasks.csv").assign(answer=answers)

    return fill


def labels(session):
    return session.labels().set_index("row")["label"].to_dict()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_answers_come_back_in_any_order_in_part_and_twice(tmp_path, suffix):
    session, file = start(), tmp_path / f"tasks{suffix}"
    assert session.write_tasks(file) == 4
    sheet = read_table(file)
    write_table(sheet.assign(answer=["Yes", "", "0", "skip"])[::-1], file)
    receipt = session.read_answers(file, by="colleague")
    assert (receipt.taken, receipt.blank, labels(session)) == (3, 1, {0: True, 2: False})
    write_table(sheet.assign(answer=["Yes", "no", "0", "skip"]), file)
    assert session.read_answers(file).taken == 1
    revision = session.revision
    assert (session.read_answers(file).repeated, session.revision, session.spent) == (4, revision, 0.09)
    assert session.answers()["by"].tolist()[:2] == ["colleague"] * 2
    assert session.skipped()["row"].tolist() == [3]


def test_ids_and_answers_are_enough_also_after_the_table_was_sorted(path, fill):
    with start(path) as session:
        sheet = fill(session, True, False, False, False)[["id", "answer"]]
    with start(path, data=TEXTS[::-1]) as session:
        session.read_answers(sheet)
        assert labels(session) == {29: True, 28: False, 27: False, 26: False}


def test_a_late_sheet_fills_the_gaps_and_overrules_nothing(fill):
    session = start()
    sheet = fill(session, "yes", "yes", "yes", "yes")
    assert session.hand_back("tasks.csv") == 4
    for answer in (True, False, nm.SKIP, True, False):
        session.tell(session.ask(), answer)
    session.amend(3, None)
    with pytest.warns(UserWarning, match=r"amend\(1, True\)"):
        receipt = session.read_answers(sheet)
    assert (receipt.taken, receipt.repeated, list(receipt.left)) == (1, 1, sheet["id"][[1, 3]].tolist())
    assert (labels(session), session.spent) == ({0: True, 1: False, 4: False, 2: True}, 0.15)


def test_a_sheet_outlives_the_undoing_of_its_round(fill):
    session = start()
    session.amend(0, True)
    sheet = fill(session, "no", "no", "no", "yes")
    session.undo()
    session.ask()
    session.read_answers(sheet)
    assert labels(session) == {1: False, 2: False, 3: False, 4: True}


def test_a_sheet_of_an_undone_check_is_read_though_one_of_its_rows_has_been_answered_since(fill):
    session = start()
    session.audit(4)
    rows = [task.row for task in session.open_tasks()]
    sheet = fill(session, *["no"] * 4)
    session.undo()
    session.amend(rows[0], False)
    session.read_answers(sheet)
    assert labels(session) == dict.fromkeys(rows, False)


def test_answers_past_the_budget_wait_for_more(fill):
    session = start()
    sheet = fill(session, "yes", "no", "no", "no")
    session.set_budget(0.06)
    with pytest.warns(UserWarning, match="set_budget"):
        assert session.read_answers(sheet).taken == 2
    session.set_budget(1)
    assert (session.read_answers(sheet).taken, session.spent) == (2, 0.12)


@pytest.mark.parametrize(("kind", "price"), [("generate", 0.15), ("negate", 0.10)])
def test_a_written_example_is_paid_once_also_if_late_or_withdrawn(fill, kind, price):
    session = start(kind=kind)
    sheet = fill(session, "late one", "same words", "same words", "withdrawn one")
    session.tell(session.ask(), nm.SKIP)
    assert session.read_answers(sheet).taken == 4
    session.amend("withdrawn one", None)
    session.ask()
    assert session.read_answers(sheet).repeated == 4
    with pytest.warns(UserWarning, match="another text"):
        session.read_answers(sheet.assign(answer=["", "other words", "", ""]))
    assert session.labels()["label"].tolist() == [kind == "generate"] * 3
    assert session.spent == pytest.approx(4 * price)


FAULTS = {
    "'maybe'": lambda sheet: sheet.assign(answer=["yes", "no", "no", "maybe"]),
    "no task of this session": lambda sheet: sheet.assign(id=sheet["id"].str.replace("-3-", "-2-")),
    "id ''": lambda sheet: sheet.assign(id=[*sheet["id"][:3], None]),
    "twice": lambda sheet: pd.concat([sheet, sheet.assign(answer="no")]),
    "another row's text": lambda sheet: sheet.assign(text=sheet["text"].tolist()[::-1]),
    "no column named 'answer'": lambda sheet: sheet.drop(columns="answer"),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_sheet_changes_nothing(fill, cause):
    session = start()
    sheet, revision = fill(session, "yes", "no", "no", "no"), session.revision
    with pytest.raises(ValueError, match=cause):
        session.read_answers(FAULTS[cause](sheet))
    assert session.revision == revision


@pytest.mark.parametrize("cells", [{"answer": "no"}, {"answer": "@bank my card was stolen"}, {"text": "I found it"}])
def test_a_near_miss_needs_a_new_text_in_the_answer_column(fill, cells):
    session = start(kind="negate")
    with pytest.raises(ValueError, match=r"new text|Move it"):
        session.read_answers(fill(session, "", "", "", "").assign(**cells))


def test_another_sessions_sheet_is_refused(fill):
    sheet, other = fill(start(), "yes", "no", "no", "no"), start()
    other.ask()
    with pytest.raises(ValueError, match="no task of this session"):
        other.read_answers(sheet)


def test_a_sheet_with_unread_answers_is_not_written_over(tmp_path, fill):
    session, file = start(), tmp_path / "tasks.csv"
    write_table(fill(session, "yes", "", "", ""), file)
    with pytest.raises(ValueError, match="read_answers first"):
        session.write_tasks(file)
    session.read_answers(file)
    assert session.write_tasks(file) == 3


def test_a_placeholder_is_not_bought_as_an_example(fill):
    session = start(kind="generate")
    session.read_answers(fill(session, "N/A", "Skipped", "#NAME?", "my card was stolen"))
    assert (session.labels()["text"].tolist(), session.spent) == (["my card was stolen"], 0.15)


def test_a_sheet_with_answers_in_a_column_of_their_own_is_not_replaced(fill, tmp_path):
    session = start()
    write_table(fill(session, "", "", "", "").assign(mine="yes"), tmp_path / "tasks.csv")
    with pytest.raises(ValueError, match="exists"):
        session.write_tasks(tmp_path / "tasks.csv")


def test_a_sheet_of_any_size_comes_back_in_one_trip(tmp_path):
    texts, truth = tickets(400)
    session = nm.Session(texts, None, target=TARGET)
    assert session.write_tasks(tmp_path / "tasks.csv", size=120) == 120
    sheet = read_table(tmp_path / "tasks.csv")
    assert session.read_answers(sheet.assign(answer=truth[[texts.index(text) for text in sheet["text"]]])).taken == 120
    assert len(session.labels()) == 120 and session.ask().text not in set(sheet["text"])


def test_named_sheets_hold_different_rows_and_a_shared_part_whose_votes_are_all_kept(tmp_path):
    session = nm.Session(tickets(400)[0], None, target=TARGET)
    assert session.write_tasks(tmp_path / "tasks.csv", size=60, names=["one", "two"]) == 120
    sheets = {name: read_table(tmp_path / f"tasks-{name}.csv") for name in ("one", "two")}
    shared = set(sheets["one"]["text"]) & set(sheets["two"]["text"])
    for name in ("two", "one", "two"):
        session.read_answers(sheets[name].assign(answer=name == "one"))
    assert session.votes()["by"].value_counts().to_dict() == {"one": 60, "two": 60}
    assert 4 <= len(shared) <= 12 and set(session.conflicts()["text"]) == shared


@pytest.mark.parametrize(("multilabel", "cell", "label"), [(False, "FEE", "fee"), (True, "lost; fee", ["fee", "lost"])])
def test_several_classes_are_answered_by_name(tmp_path, multilabel, cell, label):
    session = nm.Session(TEXTS, None, target=CLASSES, multilabel=multilabel)
    session.write_tasks(tmp_path / "tasks.csv", size=3)
    sheet = read_table(tmp_path / "tasks.csv")
    assert CLASSES["fee"] in sheet["question"][0]
    with pytest.raises(ValueError, match="'fraud', 'fee', 'lost'"):
        session.read_answers(sheet.assign(answer=[cell, "none", "fees"]))
    session.read_answers(sheet.assign(answer=[cell, "none", "skip"]))
    assert session.labels()["label"].tolist() == [label, [] if multilabel else "none"]
