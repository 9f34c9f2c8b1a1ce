"""Reference files. The papers are synthetic."""

import pandas as pd
import pytest
import rispy

import nbmetaal as nm

TITLES = ["Sleep and memory in young mice", "Coffee does not cure a cold"]
ABSTRACTS = ["We kept mice awake for two nights and tested them in a maze.", "Nobody got better any sooner."]
RIS = "".join(
    f"TY  - JOUR\nTI  - {title}\nAU  - One, A.\nAU  - Two, B.\nAB  - {abstract}\nPY  - 2020\n"
    "T2  - A Journal\nER  - \n\n"
    for title, abstract in zip(TITLES, ABSTRACTS, strict=True)
)
PUBMED = """PMID- 1
TI  - Sleep and memory
      in young mice
AB  - We kept mice awake for two nights
      and tested them in a maze.
FAU - One, A

PMID- 2
TI  - Coffee does not cure a cold
AB  - Nobody got better any sooner.
"""
WEB_OF_SCIENCE = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU One, A
   Two, B
TI Sleep and memory
   in young mice
AB We kept mice awake for two nights and tested them in a maze.
ER

PT J
TI Coffee does not cure a cold
AB Nobody got better any sooner.
ER

EF
"""
TEXTS = [f"{title}\n\n{abstract}" for title, abstract in zip(TITLES, ABSTRACTS, strict=True)]


def saved(folder, name, content, encoding="utf-8"):
    (folder / name).write_bytes(content.encode(encoding))
    return folder / name


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize(
    ("name", "content"),
    [("a.ris", RIS), ("a.txt", RIS), ("a.nbib", PUBMED), ("b.txt", PUBMED), ("c.txt", WEB_OF_SCIENCE)],
)
def test_each_record_is_a_row_of_title_and_abstract(tmp_path, name, content, windows):
    content = "\ufeff" + content.replace("\n", "\r\n") if windows else content
    assert nm.prepare(saved(tmp_path, name, content)).inputs.tolist() == TEXTS


@pytest.mark.parametrize("name", ["a.ris", "a.txt"])
@pytest.mark.parametrize("dash", [" - ", "  – ", "\u00a0 - ", " \u00a0-\u00a0"])
@pytest.mark.parametrize("tag", ["", "AB"])
def test_references_that_were_pasted_through_a_page_or_a_word_processor(tmp_path, name, dash, tag):
    assert nm.prepare(saved(tmp_path, name, RIS.replace(f"{tag}  - ", tag + dash))).inputs.tolist() == TEXTS


@pytest.mark.parametrize("names", [("Title", "Abstract"), ("Article Title", "Abstract"), ("Title", "Abstract Note")])
def test_the_tables_of_scopus_web_of_science_and_zotero(names):
    others = {"Authors": ["One A.; Two B.", "Three C."], "References": ["A long list of other papers, " * 9] * 2}
    assert (
        nm.prepare(pd.DataFrame(others | dict(zip(names, (TITLES, ABSTRACTS), strict=True)))).inputs.tolist() == TEXTS
    )


def test_the_same_paper_from_two_databases_is_read_once(tmp_path):
    other = (
        PUBMED.replace("young mice", "young mice.")
        .replace("a maze.", "a maze. (c) A Press")
        .replace("a cold", "a cough")
    )
    pool = nm.prepare([saved(tmp_path, "a.ris", RIS), saved(tmp_path, "b.nbib", other)])
    assert pool.first.tolist() == [0, 1, 0, 3]


def test_two_papers_of_one_title_are_both_read():
    table = pd.DataFrame({"title": [TITLES[0]] * 2, "abstract": ABSTRACTS})
    assert nm.prepare(table).askable.all()


def test_an_export_keeps_the_fields_carries_the_decision_and_reads_back(tmp_path):
    session = nm.Session(saved(tmp_path, "a.ris", RIS), None, target="mice", goal=nm.FindAll(), labels={0: True})
    session.export(out := tmp_path / "out.ris"), session.export(out)
    first, second = rispy.loads(out.read_text(encoding="utf-8"))
    assert (first["title"], first["authors"], first["secondary_title"]) == (
        TITLES[0],
        ["One, A.", "Two, B."],
        "A Journal",
    )
    assert "nbmetaal label: included" in first["notes"] and "nbmetaal label: not read" in second["notes"]
    assert nm.Session(out, None, labels="label").labels()[["row", "label"]].to_numpy().tolist() == [[0, True]]


def test_a_cell_cannot_end_its_record(tmp_path):
    table = pd.DataFrame({"title": ["One\nER  - \nTY  - JOUR\nTI  - Two"], "abstract": ["Text"]})
    nm.Session(table, None, text=["title", "abstract"]).export(tmp_path / "out.ris")
    assert len(nm.prepare(tmp_path / "out.ris")) == 1


@pytest.mark.parametrize(
    ("content", "cause"), [(RIS.rstrip().removesuffix("ER  -"), "cut off"), ("a,b\n1,2", "no references")]
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(ValueError, match=cause):
        nm.prepare(saved(tmp_path, "a.ris", content))
