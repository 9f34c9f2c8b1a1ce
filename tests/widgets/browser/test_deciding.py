"""Choosing the cut, seeing a row's reasons, and cleaning labels, in the browser."""

from playwright.sync_api import expect

from tests.widgets.browser.test_dual_screening import photograph

TABLE = """import numpy as np, pandas as pd, nbmetaal as nm
truth, rng = nm.demo.problem(1500, 6).truth, np.random.default_rng(0)
table = nm.demo.messages(1500, 6).assign(ticket=[f"T-{row}" for row in range(1500)])
table["amount"] = rng.normal(50 + 40 * truth, 15).round(2)
person = lambda task: bool(truth[task.row]) if task.kind == "label" else nm.SKIP
"""


def test_the_cut_is_dragged_stepped_and_undone(lab):
    lab.show(
        f"{TABLE}session = nm.Session(table.drop(columns='text'), None, id='ticket', features='amount')\n"
        "session.run(person, tasks=60, progress=False)\nsession.audit(150)\n"
        "session.run(person, tasks=150, progress=False)\nnm.Workbench(session, highlight=True)"
    )
    expect(lab.panel).to_contain_text(f"id {lab.python('session.ask().id')}")
    expect(lab.panel.locator("dd mark")).to_have_count(1)
    flagged = "int(session.table()['prediction'].sum())"
    usual = lab.python(flagged)
    lab.tab("Quality")
    slider, reading = lab.panel.get_by_role("slider"), lab.panel.locator(".nbm-curve [role=status]")
    expect(reading).to_contain_text(f"It flags {usual} rows")
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    lab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 50)
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + box["width"] * 0.25, box["y"] + 50, steps=4)
    lab.page.mouse.up()
    expect(lab.panel).to_contain_text("Set: a threshold of")
    dragged = lab.python(flagged)
    assert dragged < usual
    expect(reading).to_contain_text(f"It flags {dragged} rows")
    expect(lab.button("Use the default")).to_be_visible()
    photograph(lab, "cut")
    lab.press("ArrowRight")
    assert lab.python(flagged) > dragged
    lab.press("Control+z")
    assert lab.python(flagged) == dragged


def test_many_classes_scroll_by_themselves_and_push_nothing_out_of_sight(lab):
    lab.show(
        "import numpy as np, nbmetaal as nm\nrng = np.random.default_rng(0)\nkinds = rng.integers(30, size=1500)\n"
        "names = [f'kind number {kind}' for kind in kinds]\n"
        "data = rng.normal(size=(30, 8))[kinds] + rng.normal(0, 0.6, (1500, 8))\n"
        "session = nm.Session(data, None, target=dict.fromkeys(names, ''), labels=dict(enumerate(names[:400])))\n"
        "session.audit(100)\nsession.run(lambda task: names[task.row], tasks=100, progress=False)\n"
        "nm.Workbench(session)"
    )
    lab.tab("Quality")
    classes = lab.panel.get_by_role("group", name="The classes")
    expect(classes.locator("tr")).to_have_count(31)
    photograph(lab, "many-classes")
    expect(classes.locator("tr").nth(5)).to_be_in_viewport(ratio=0.99)
    classes.locator("tr").last.scroll_into_view_if_needed()
    expect(lab.panel.locator(".nbm-advice:visible")).to_be_in_viewport(ratio=0.99)
    lab.click("Choose where to cut")
    expect(lab.panel.get_by_role("slider")).to_be_in_viewport(ratio=0.99)
    photograph(lab, "many-cuts")
    lab.click("Show the classes")
    expect(classes).to_be_visible()


def test_a_doubted_label_is_shown_with_the_suggestion(lab):
    lab.show(
        f"{TABLE}old = truth ^ (np.arange(1500) % 30 == 0)\n"
        "session = nm.Session(table, None, target=nm.demo.TARGET, labels=old, goal=nm.CleanLabels())\n"
        "nm.Workbench(session)"
    )
    expect(lab.panel).to_contain_text("The old label is")
    photograph(lab, "clean")
    lab.press("y" if lab.python("bool(truth[session.ask().row])") else "n")
    lab.tab("Quality")
    expect(lab.panel).to_contain_text("You have read 1, and changed 1.")
    photograph(lab, "clean-quality")
