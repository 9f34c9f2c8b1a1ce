"""Pictures of the widgets in real JupyterLab.

python -m tests.widgets.browser.screenshots                    # the pictures in docs/images
python -m tests.widgets.browser.screenshots FOLDER [SET ...]   # sheets of every tab and task, to look over
"""

import io
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.widgets.browser.jupyter import LAPTOP, Notebook, Server, browser

SETUP = """
import ipywidgets, pandas as pd, nbmetaal as nm
from sklearn.datasets import load_digits, load_wine
from nbmetaal.policies import *

crowd, known = nm.demo.crowd(), nm.demo.problem()
others = known.pool.inputs[~known.truth]
short = nm.demo.messages()
long = short.rename(columns={"text": "title"}).assign(
    abstract=[" ".join(others[row % 3000 :][:20]) + " " + text for row, text in enumerate(short["text"])]
)
pools = {"short": known.pool, "long": nm.prepare(long[:600], text=["title", "abstract"])}

def demo(tasks, path=None, texts="short", **settings):
    words = {"target": nm.demo.TARGET, "guidelines": nm.demo.GUIDELINES}
    session = nm.Session(pools[texts], path, **{"budget": 12} | words | settings)
    session.run(oracle(texts), tasks=tasks, progress=False)
    return session

def oracle(texts):
    return crowd if texts == "short" else lambda task: crowd(task) if task.row is None else bool(known.truth[task.row])

def checked(path=None, texts="short"):
    session = demo(130, path, texts)
    session.audit(100)
    session.run(oracle(texts), tasks=140, progress=False)
    while session.ask().kind != "label":
        session.run(crowd, tasks=1, progress=False)
    return session

def sorting(tasks, checks=0, **settings):
    session = nm.Session(nm.demo.tickets(), None, **{"target": nm.demo.CLASSES} | settings)
    answer = lambda task: nm.SKIP if task.row is None else nm.demo.ticket_classes()[task.row]
    session.run(answer, tasks=tasks, progress=False)
    if checks:
        session.audit(checks)
        session.run(answer, tasks=checks, progress=False)
    return session

def team():
    session = demo(40, by="one", team=["one", "two"], assistant=nm.Assistant(nm.demo.crowd(error_rate=0.01), limit=200))
    for row in session.labels()["row"].dropna()[:30]:
        session.vote(row, known.truth[row] != (row % 6 == 0), by="two")
    return session

def grid(*widgets):
    layout = ipywidgets.Layout(grid_template_columns="repeat(3, minmax(0, 1fr))", grid_gap="12px")
    return ipywidgets.GridBox(widgets, layout=layout)
"""
README = """
session = checked("demo.nbmetaal")
while (task := session.ask()).kind != "label" or not crowd(task):
    session.run(crowd, tasks=1, progress=False)
nm.Workbench(session, highlight=True)
"""
FILM = """
session = demo(0, "film.nbmetaal", budget=None)
nm.Workbench(session)
"""
FILMED_ANSWERS, FRAME_MS, FILM_WIDTH = 22, 900, 900
ODD_ONES = """
digits, wine = load_digits(), load_wine(as_frame=True).data
other = ["سُرقت بطاقتي أمس، وهناك عملية شراء بقيمة 120 دولارًا لا أعرفها.", "我的银行卡被盗了 😱"]
class Failing(LabelRandom):
    def decide(self, state):
        raise MemoryError("Unable to allocate 12 GiB for an array")
closed = nm.Panel(demo(3, "closed.nbmetaal"))
demo(0, "closed.nbmetaal")
grid(
    nm.Panel(nm.Session(wine, None, target="a Barolo", minutes=30)),
    nm.Panel(nm.Session(digits.data, None, target="an eight"), display=lambda row: digits.images[row]),
    nm.Panel(nm.Session(other, None, target="بلاغ عن احتيال", policy=LabelRandom(), labels={1: True})),
    nm.Panel(demo(None, budget=0.6)),
    nm.Panel(demo(0, policy=Failing())),
    closed,
)
"""
JOBS = {
    "classes": "nm.Workbench(sorting(150, checks=100))",
    "classes-writing": "nm.Workbench(sorting(0, policy=GL()))",
    "multilabel": "nm.Workbench(sorting(40, multilabel=True))",
    "many": "nm.Workbench(sorting(30, target=nm.demo.CLASSES | {f'card_problem_{n}': 'a card' for n in range(16)}))",
    "team": "nm.Workbench(team())",
    "finding": "nm.Workbench(demo(560, texts='long', goal=nm.FindAll(recall=0.8), budget=None))",
}
DASHBOARDS = """
tested = {"test": (known.test, known.test_truth), "labels": dict(enumerate(known.truth[:60]))}
lsa = LSA(experience=demo(30, policy=LSA(), **tested).experience())
grid(
    nm.Dashboard(demo(200, policy=MBCB(batch=10), test=tested["test"])),
    nm.Dashboard(demo(3, policy=ALBL(), **tested)),
    nm.Dashboard(demo(40, policy=lsa, **tested)),
)
"""


def set_theme(lab, theme):
    lab.page.emulate_media(color_scheme=theme)
    expect(lab.page.locator("body")).to_have_attribute("data-jp-theme-light", str(theme == "light").lower())
    expect(lab.page.locator("#jupyterlab-splash")).to_have_count(0)


def picture(lab, of=None):
    expect(lab.page.locator(".nbmetaal-figure:not(:has(.annotation))")).to_have_count(0)
    lab.page.wait_for_timeout(300)
    return Image.open(io.BytesIO((of or lab.page).screenshot()))


def save_sheet(pictures, columns, path):
    width, height = pictures[0].size
    sheet = Image.new("RGB", (columns * (width + 8), -(-len(pictures) // columns) * (height + 8)), "grey")
    for place, each in enumerate(pictures):
        sheet.paste(each, (place % columns * (width + 8), place // columns * (height + 8)))
    sheet.save(path)


def tour(lab, texts):
    """Stop at every tab and task."""
    lab.show(f"nm.Workbench(sessions[{texts!r}])")
    yield
    lab.press("/")
    lab.type("stolen")
    lab.press("Enter")
    yield
    for tab in ("Answers", "Classes", "Quality", "Session"):
        lab.tab(tab)
        yield
    lab.tab("Label")
    lab.click("Full window")
    yield
    lab.click("Exit full window")
    lab.show(f"nm.Workbench(demo(4, texts={texts!r}, policy=GL()))")
    lab.keyboard.insert_text(lab.panel.locator(".nbm-aside p").first.inner_text() + " Now!")
    expect(lab.panel).to_contain_text("Nearly the same")
    yield
    lab.show(f"edits = demo(0, texts={texts!r}, policy=GenModify(batch=1), labels={{0: True}})\nnm.Workbench(edits)")
    while lab.panel.get_attribute("data-state") != "negate":
        lab.type("My card was stolen, and the thief has spent $240.")
        lab.press("Enter")
    lab.editor.fill("Just joking: " + lab.editor.input_value().split(" ", 2)[-1])
    yield


def tabs_and_tasks(lab, folder, *chosen):
    lab.run("sessions = {texts: checked(texts + '.nbmetaal', texts) for texts in pools}")
    for theme, width, texts in product(("light", "dark"), (LAPTOP[0], 700), ("short", "long")):
        if (name := f"{theme}-{width}-{texts}") in chosen or not chosen:
            set_theme(lab, theme)
            lab.resize(width, LAPTOP[1])
            save_sheet([picture(lab) for _ in tour(lab, texts)], 2 if width > 700 else 4, folder / f"{name}.png")


def jobs(lab, folder):
    """Each kind of session, on its Label tab and on the tab that it changes most."""
    for (name, code), (theme, width) in product(JOBS.items(), (("light", LAPTOP[0]), ("dark", 700))):
        set_theme(lab, theme)
        lab.resize(width, LAPTOP[1])
        lab.show(code) if theme == "light" else lab.panel.locator("h2").click()
        lab.tab("Label")
        lab.type("card 1" * (name == "many" and theme == "dark"))
        pictures = [picture(lab)]
        lab.tab({"team": "Conflicts", "classes": "Quality", "finding": "Session"}.get(name, "Answers"))
        if lab.lines.count():
            lab.press("Enter")
        save_sheet([*pictures, picture(lab)], 1 if width > 700 else 2, folder / f"{theme}-{name}.png")


def the_rest(lab, folder):
    output = lab.page.locator(".jp-OutputArea-output").last
    for theme in ("light", "dark"):
        set_theme(lab, theme)
        lab.resize(1700, 1700)
        for name, code in {"odd-ones": ODD_ONES, "dashboards": DASHBOARDS}.items():
            lab.run(code)
            picture(lab, output).save(folder / f"{theme}-{name}.png")
        lab.resize(1366, 768)
        lab.run("race = nm.Race(budget=10, learner=nm.learners.BagOfWords())\nrace.finish()\nrace")
        pictures = []
        for _ in range(2):
            output.evaluate("output => output.scrollIntoView()")
            pictures.append(picture(lab))
            lab.command("application:toggle-presentation-mode")
        save_sheet(pictures, 1, folder / f"{theme}-race.png")


def palette_of(frames):
    """An octree keeps the charts' thin lines but tints the greys, so the commonest colours are added as they are."""
    pixels = Image.fromarray(np.vstack(frames))
    commonest = sorted(pixels.getcolors(2**24), reverse=True)[:32]
    palette = pixels.quantize(224, Image.Quantize.FASTOCTREE)
    palette.putpalette([part for _, colour in commonest for part in colour] + palette.getpalette()[: 3 * 224])
    return palette


def film(lab, path):
    """The demo's first answers, a frame for each."""
    lab.show(FILM)
    frames = []
    for _ in range(FILMED_ANSWERS):
        if isinstance(answer := lab.python("crowd(session.ask())"), str):
            lab.editor.fill(answer)
        lab.page.wait_for_timeout(FRAME_MS)
        frames.append(picture(lab, lab.page.locator(".nbmetaal-workbench")).convert("RGB"))
        frames[-1].thumbnail((FILM_WIDTH, FILM_WIDTH))
        lab.press({True: "y", False: "n"}.get(answer, "Enter"))
    palette = palette_of(frames)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=FRAME_MS, loop=0, optimize=True)


def main(folder=None, *chosen):
    with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server, browser() as chromium:
        lab = Notebook(server, chromium, "screenshots.ipynb", size=(1300, 900), scale=1 if folder else 1.5)
        lab.run(SETUP)
        if not folder:
            lab.show(README)
            expect(lab.item.locator("mark").first).to_be_visible()
            picture(lab, lab.page.locator(".nbmetaal-workbench")).save("docs/images/workbench.png", optimize=True)
            lab.tab("Explore")
            picture(lab, lab.page.locator(".nbmetaal-workbench")).save("docs/images/explore.png", optimize=True)
            film(lab, "docs/images/workbench.gif")
            return
        if "jobs" in chosen or not chosen:
            jobs(lab, Path(folder))
        if set(chosen) - {"rest", "jobs"} or not chosen:
            tabs_and_tasks(lab, Path(folder), *chosen)
        if "rest" in chosen or not chosen:
            the_rest(lab, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
