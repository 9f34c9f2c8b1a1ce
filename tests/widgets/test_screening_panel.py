"""The kernel's side of notes and reasons, crossed with teams, classes and written examples."""

import io

import pandas as pd

import nbmetaal as nm
from tests.references.library import export, papers
from tests.widgets.test_panel import command, look, page, panel_of

PAPERS = papers(8)


def test_a_colleague_s_note_shows_only_under_conflicts_and_a_conflict_is_not_downloaded_as_a_label(tmp_path):
    files = [export(tmp_path, "embase.ris", PAPERS), export(tmp_path, "wos.csv", PAPERS)]
    panel = panel_of(files, goal=nm.FindAll(), team=["one", "two"], overlap=1, by="one")
    session, row = panel.session, panel.view["row"]
    session.vote(row, False, by="two"), session.note(row, "only mice", reason="animals", by="two")
    assert "mice" not in str([command(panel, "refresh"), page(panel, query=PAPERS[row]["title"])])
    command(panel, "answer", ticket=panel.view["ticket"], answer=True, note="men too")
    (line,) = look(panel, "conflicts", query="", count=5)["result"]["lines"]
    assert line["notes"] == "two: animals – only mice\none: men too"
    table = pd.read_csv(io.BytesIO(look(panel, "download", what="labels")["bytes"]))
    assert table["label_status"].tolist() == ["conflict"] and table["label"].isna().all()


def test_a_search_finds_and_shows_an_author(tmp_path):
    panel, author = panel_of(export(tmp_path, "library.bib", PAPERS)), PAPERS[5]["authors"][1].split(",")[0]
    (line,) = [each for each in page(panel, query=f"{author} 2005")["lines"] if author in each["matches"]]
    assert line["name"] == 5 and panel.session.search(f"{author} 2005")["row"].tolist() == [5]


def test_a_reason_among_several_classes_and_a_note_on_a_written_example():
    panel = panel_of(target=["fox", "wolf"])
    command(panel, "answer", ticket=panel.view["ticket"], answer="none", reason="a dog")
    panel.session.add("a red fox", "fox")
    name = look(panel, "answers", which="written", query="", count=5)["result"]["lines"][0]["name"]
    assert command(panel, "note", name=name, text="typical")["notice"] == "A note on an example"
    assert panel.view["aids"]["reasons"] == ["a dog"]
    table = pd.read_csv(io.BytesIO(look(panel, "download", what="labels")["bytes"])).fillna("")
    assert table[["label", "reason", "note"]].to_numpy().tolist() == [["none", "a dog", ""], ["fox", "", "typical"]]


def test_duplicates_are_named_as_in_the_other_tabs_and_split_and_joined_by_id():
    titles = ["Walking lessons after a fall in old age"] * 2 + ["Rats in a maze"]
    table = pd.DataFrame({"key": ["W-1", "E-7", "E-8"], "title": titles, "abstract": ["We taught.", "", "They ran."]})
    panel = panel_of(table.assign(authors="One, A", year=2020), id="key", goal=nm.FindAll())
    (group,) = look(panel, "duplicates", joined=True, query="", count=5)["result"]["groups"]
    assert [record["place"] for record in group["records"]] == ["id W-1", "id E-7"]
    assert panel.session.split(id="E-7") and panel.session.pool.first.tolist() == [0, 1, 2]
    assert panel.session.join(id=["W-1", "E-7"]) and panel.session.pool.first.tolist() == [0, 0, 2]
