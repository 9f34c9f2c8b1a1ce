"""Whole jobs beyond one class and one person."""

import pandas as pd
import rispy
from playwright.sync_api import expect

import nbmetaal as nm
from tests.widgets.browser import jupyter
from tests.widgets.browser.common import LABELS

KEYS = {"fraud": "1", "lost": "2", "fee": "3", "refund": "4", "none": "n"}
TICKETS, SORTING = "nm.demo.tickets(600)", "target=nm.demo.CLASSES, prices=nm.Prices(generate=None, negate=None)"


def row_on_show(hands, first=0):
    """Its position. A file's records are numbered from 1."""
    hands.settle()
    return int(hands.panel.locator(".nbm-heading .nbm-facts").inner_text().removeprefix("row ")) - first


def download(hands, name, folder):
    with hands.page.expect_download() as started:
        hands.click(name)
    started.value.save_as(file := folder / started.value.suggested_filename)
    return file


def test_sort_tickets_check_them_and_ship_the_model(lab, show, tmp_path):
    show(SORTING, TICKETS, "nm.Workbench(session)", "nm.policies.Auto()")
    truth, places = nm.demo.ticket_classes(600), lab.panel.locator(".nbm-classes").first.inner_text().split()
    assert places == ["fraud", "1", "lost", "2", "fee", "3", "refund", "4"]
    for _ in range(40):
        lab.press(KEYS[truth[row_on_show(lab)]])
    rows, labels = lab.python("session.labels()['row'].tolist()"), lab.python(LABELS)
    assert labels == truth[rows].tolist() and set(labels) == set(KEYS)
    fees = lab.figure.locator("tr", has_text="fee").first.locator("td")
    expect(fees.nth(1)).to_have_text(str(labels.count("fee")))

    lab.tab("Answers")
    lab.panel.get_by_label("Which answers").select_option(label="lost")
    expect(lab.lines).to_have_count(labels.count("lost"))
    lab.lines.first.locator(".nbm-content").click()
    lab.click("fee", lab.lines.first)
    assert lab.python(LABELS).count("fee") == labels.count("fee") + 1
    lab.click("Undo")

    lab.tab("Quality")
    lab.panel.get_by_label("Questions").fill("20")
    lab.click("Check quality")
    for _ in range(20):
        expect(lab.panel.locator("[data-likely]")).to_have_count(0)
        lab.press(KEYS[truth[lab.python("session.ask().row")]])
    expect(lab.panel).to_contain_text("The check is done.")
    lab.click("Details")
    expect(lab.panel).to_contain_text("on average over the classes")
    expect(lab.figure.locator("table").first).to_have_text(lab.panel.locator("table:visible").text_content())

    lab.tab("Session")
    model = nm.load_model(download(lab, "Download model", tmp_path))
    assert model.predict(["I am still waiting for a refund of $12 from a hotel."]).tolist() == ["refund"]
    assert "probability_fee" in pd.read_csv(download(lab, "Download table", tmp_path))
    assert "refund" in download(lab, "Download report", tmp_path).read_text(encoding="utf-8")


def test_a_writing_task_names_its_class(lab, show):
    show("target=nm.demo.CLASSES", TICKETS, policy="nm.policies.GL()")
    name = lab.python("session.ask().target")
    expect(lab.panel.locator(".nbm-heading h3")).to_have_text(f"Write one for{name}")
    lab.type("Text with 1 digit")
    lab.press("Enter")
    assert lab.python("session.labels()[['text', 'label']].values") == [["Text with 1 digit", name]]


def test_digits_mark_several_classes_and_enter_saves_them(lab, show):
    show(SORTING + ", multilabel=True", TICKETS)
    lab.press("Enter", "1", "2", "4", "2", "Enter", "n")
    lab.type("3 apples")
    expect(lab.panel.locator(".nbm-marked").first).to_have_text("Enter saves: fee")
    lab.press("Enter")
    assert lab.python(LABELS) == [["fraud", "refund"], []]


def test_two_browsers_label_at_once_and_a_third_person_settles(lab, server, chromium, path):
    cell = (
        "import nbmetaal as nm\n"
        f"session = nm.Session(nm.demo.messages(300, 4), {str(path)!r}, target=nm.demo.TARGET, by={{!r}}, "
        "team=['one', 'two'], overlap=0.4, prices=nm.Prices(generate=None, negate=None))\nnm.Workbench(session)"
    )
    other = jupyter.Notebook(server, chromium, "colleague.ipynb")
    lab.show(cell.format("one"))
    other.show(cell.format("two"))
    asked = {"y": [], "n": []}
    for _ in range(14):
        for hands, key in ((lab, "y"), (other, "n")):
            hands.page.bring_to_front()
            asked[key].append(row_on_show(hands))
            hands.press(key)
    shared = set(asked["y"]) & set(asked["n"])
    assert 2 <= len(shared) < 10 and len(lab.python("session.votes()['row'].tolist()")) == 28
    other.tab("Answers")
    expect(other.lines).to_have_count(len(set(asked["n"])))
    expect(other.lines.locator(".nbm-yes[aria-pressed=true]")).to_have_count(0)
    expect(other.figure.locator("tr", has_text="one")).to_contain_text("50%")

    third = other  # someone else takes that seat, which spares a page and a kernel
    third.show(cell.format("three").replace("team=['one', 'two'], overlap=0.4, ", ""))
    third.tab("Conflicts")
    expect(third.lines).to_have_count(len(shared))
    expect(third.lines.first).to_contain_text("two: No")
    third.press("Enter", *"+" * len(shared))
    third.close()
    assert lab.python("len(session.conflicts())") == 0
    assert lab.python(f"session.labels().set_index('row')['label'][{list(shared)}].all()")


def test_an_assistant_at_work_costs_the_person_no_answer(lab, show):
    slow = "import time\ncrowd = nm.demo.crowd(500, 4)\nslow = lambda task: time.sleep(0.05) or crowd(task)"
    options = "target=nm.demo.TARGET, assistant=nm.Assistant(slow, name='helper', write=False)"
    show(options, first=slow)
    lab.press(*"n" * 15)
    expect(lab.panel.locator(".nbm-assistant")).to_contain_text("helper has given")
    assert lab.python("[len(session.history.examples), len(session.history.labels.advice) > 0]") == [15, True]
    lab.python(first="session.close()")


def test_from_an_ris_file_to_the_advice_to_stop_and_an_ris_export(lab, show, tmp_path):
    known = nm.demo.problem(100, 4)
    records = [
        {"type_of_reference": "JOUR", "title": f"Report {row}", "abstract": text, "year": "2020"}
        for row, text in enumerate(known.pool.inputs)
    ]
    (source := tmp_path / "search.ris").write_text(rispy.dumps(records), encoding="utf-8")
    options = "target=nm.demo.TARGET, goal=nm.FindAll(recall=0.7)"
    show(options, repr(str(source)), "nm.Workbench(session)", "nm.policies.Auto()")
    advice, read = lab.panel.locator(".nbm-reached"), []
    while not lab.python("session.stop_signal().stop"):
        expect(advice).to_be_hidden()
        read.append(row_on_show(lab, first=1))
        lab.press("y" if known.truth[read[-1]] else "n")
    expect(advice).to_contain_text("You can stop: with 95% confidence")
    expect(lab.figure).to_contain_text(f"in {len(read)} rows read")
    assert len(read) < 100 and known.truth[read].sum() >= 0.7 * known.truth.sum()

    lab.click("Download")
    exported = rispy.loads(download(lab, "Download RIS", tmp_path).read_text(encoding="utf-8-sig"))
    assert [(each["title"], each["year"]) for each in exported] == [(each["title"], "2020") for each in records]
    again = nm.prepare(tmp_path / "test-screened.ris").table
    assert (again["label"].astype(str) == "True").sum() == known.truth[read].sum()
