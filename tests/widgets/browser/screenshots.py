"""Pictures of the widgets in real JupyterLab.

python -m tests.widgets.browser.screenshots           # the README's docs/images/workbench.png
python -m tests.widgets.browser.screenshots FOLDER    # every state in both themes, to look over
"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.widgets.browser.jupyter import Notebook, Server, browser

SETUP = """
import ipywidgets, pandas as pd, nbmetaal as nm
from sklearn.datasets import load_digits, load_wine
from nbmetaal.policies import *

def demo(tasks, path=None, **settings):
    data, words = nm.demo.messages(), {"target": nm.demo.TARGET, "guidelines": nm.demo.GUIDELINES}
    session = nm.Session(data, path, **{"budget": 12} | words | settings)
    session.run(crowd, tasks=tasks, progress=False)
    return session

def grid(*widgets):
    layout = ipywidgets.Layout(grid_template_columns="repeat(3, minmax(0, 1fr))", grid_gap="12px")
    return ipywidgets.GridBox(widgets, layout=layout)

crowd, known = nm.demo.crowd(), nm.demo.problem()
"""
WORKBENCH = """
session = demo(130, "demo.nbmetaal")
session.audit(60)
session.run(crowd, tasks=100, progress=False)
while (task := session.ask()).kind != "label" or not crowd(task):
    session.tell(task, crowd(task))
nm.Workbench(session, highlight=True)
"""
TASKS = """
edits = demo(22, policy=GenModify(batch=22), guidelines="")
edits.run(lambda task: task.text + " Just joking.", tasks=21, progress=False)
class Failing(LabelRandom):
    def decide(self, state):
        raise MemoryError("Unable to allocate 12 GiB for an array")
closed, checked = demo(3, "closed.nbmetaal", guidelines=""), demo(30, guidelines="")
checked.audit(20)
panels = [demo(6, policy=GL(), guidelines=""), edits, checked, demo(None, budget=0.6, guidelines=""), closed]
panels = [*map(nm.Panel, panels), nm.Panel(demo(0, policy=Failing(), guidelines=""))]
demo(0, "closed.nbmetaal")
grid(*panels)
"""
ROWS = """
digits, wine = load_digits(), load_wine(as_frame=True).data
papers = pd.DataFrame({"title": ["A synthetic complaint"], "body": [" ".join(known.written[:14])], "year": [2024]})
other = ["سُرقت بطاقتي أمس، وهناك عملية شراء بقيمة 120 دولارًا لا أعرفها.", "我的银行卡被盗了 😱"]
grid(
    *[nm.Panel(session) for _ in range(3)],
    nm.Panel(nm.Session(papers, None, text=["title", "body"], policy=LabelRandom()), show="year"),
    nm.Panel(nm.Session(wine, None, target="a Barolo", minutes=30)),
    nm.Panel(nm.Session(digits.data, None, target="an eight"), display=lambda row: digits.images[row]),
    nm.Panel(nm.Session(other, None, target="بلاغ عن احتيال", policy=LabelRandom(), labels={1: True})),
    *[nm.Panel(session) for _ in range(2)],
)
"""
DASHBOARDS = """
tested = {"test": (known.test, known.test_truth), "labels": dict(enumerate(known.truth[:60]))}
lsa = LSA(experience=demo(30, policy=LSA(), **tested).experience())
grid(
    nm.Dashboard(demo(None, policy=MBCB(batch=10), test=tested["test"])),
    nm.Dashboard(demo(60, policy=ALBL(), **tested)),
    nm.Dashboard(demo(60, policy=lsa, **tested)),
)
"""


def capture(lab, path, themes=("light", "dark")):
    for theme in themes:
        lab.page.emulate_media(color_scheme=theme)
        expect(lab.page.locator("body")).to_have_attribute("data-jp-theme-light", str(theme == "light").lower())
        expect(lab.page.locator("#jupyterlab-splash")).to_have_count(0)
        expect(lab.page.locator(".nbmetaal-figure:not(:has(.annotation))")).to_have_count(0)
        name = path.with_stem(f"{path.stem}-{theme}") if len(themes) > 1 else path
        lab.page.locator(".jp-OutputArea-output").last.screenshot(path=name)


def every_state(lab, folder):
    capture(lab, folder / "workbench.png")
    lab.page.set_viewport_size({"width": 480, "height": 2300})
    expect(lab.figure.locator(".main-svg").first).to_have_attribute("height", "1158")
    capture(lab, folder / "narrow.png")

    lab.page.set_viewport_size({"width": 1700, "height": 2600})
    lab.run("nm.Workbench(demo(0))")
    capture(lab, folder / "start.png")

    lab.run(TASKS)
    panels = lab.page.locator(".nbmetaal-panel")
    panels.nth(0).get_by_label("Your example").fill(panels.nth(0).locator("li").first.inner_text() + " Now!")
    expect(panels.nth(0)).to_contain_text("Nearly the same")
    editor = panels.nth(1).get_by_label("Your example")
    editor.fill(f"Just joking: {editor.input_value().split(' ', 3)[-1]}")
    editor.press("Enter")
    expect(panels.nth(1)).to_contain_text("Find another way")
    capture(lab, folder / "tasks.png")

    lab.run(ROWS)
    for place, tab in {8: "Session", 2: "Quality", 7: "Answers", 1: "Answers", 0: "Search"}.items():
        panels.nth(place).get_by_role("tab", name=tab).click()
    panels.nth(7).get_by_label("Which answers").select_option("Model disagrees")
    expect(panels.nth(7)).to_contain_text("contradicts")
    expect(panels.nth(2)).to_contain_text("The last")
    lab.panel.get_by_label("Search the data").fill("stolen")
    lab.press("Enter")
    expect(lab.panel.locator(".nbm-line").first).to_be_focused()
    capture(lab, folder / "tabs-and-rows.png")

    lab.run(DASHBOARDS)
    expect(lab.page.locator(".nbmetaal-figure")).to_have_count(3)
    capture(lab, folder / "dashboards.png")

    lab.page.set_viewport_size({"width": 1250, "height": 1200})
    lab.run("race = nm.Race()\nrace.finish()\nrace")
    expect(lab.figure).to_contain_text("MB-CB")
    capture(lab, folder / "race.png")


def main(folder=None):
    with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server, browser() as chromium:
        lab = Notebook(server, chromium, "screenshots.ipynb", size=(1300, 1200), scale=1 if folder else 1.5)
        lab.run(SETUP)
        lab.show(WORKBENCH)
        expect(lab.item.locator("mark").first).to_be_visible()
        if folder:
            every_state(lab, Path(folder))
        else:
            capture(lab, Path("docs/images/workbench.png"), ["light"])


if __name__ == "__main__":
    main(*sys.argv[1:])
