"""The whole job, as a new user and as a serious one would do it."""

import os
import pickle
from pathlib import Path

import jupyterlab
import pandas as pd
import pytest
from packaging.version import Version
from playwright.sync_api import expect

from tests.widgets.browser.jupyter import Notebook

HEADLINES = """
table = nm.experiments.load_nads()
pool, truth = nm.prepare(table, text="title"), (table["topic"] == "health").to_numpy()
target, written = "health news", "New study links a diet rich in fish to a lower risk of cancer"
"""
DEMO = """
pool, truth = nm.demo.problem().pool, nm.demo.problem().truth
target, written = nm.demo.TARGET, "A thief has used my stolen card"
"""
SMALL = """
import nbmetaal as nm
session = nm.Session(nm.demo.messages(200), None, policy=nm.policies.MBCB(), learner=nm.learners.BagOfWords())
nm.Workbench(session)
"""


def answer_truly(lab):
    lab.press("y" if lab.python("bool(truth[session.ask().row])") else "n")


def plotted_spending(lab, spent):
    lab.page.wait_for_function(
        """spent => document.querySelector(".nbmetaal-figure").data
            ?.filter(trace => trace.type === "bar").reduce((sum, bar) => sum + bar.x[0], 0).toFixed(2) === spent""",
        arg=f"{spent:.2f}",
    )


def test_the_demo_opens_and_can_be_labelled(lab, starter):
    lab.show(starter[1][1][1])
    expect(lab.panel).to_contain_text("a customer reports fraud")
    expect(lab.figure).to_contain_text("Cost per positive")
    while lab.panel.get_attribute("data-state") != "label":
        lab.press("Escape", "s")
    first = lab.item.text_content()
    lab.press("n")
    assert lab.python("session.labels()[['text', 'label']].values.tolist()") == [[first, False]]
    expect(lab.panel.locator(".nbm-saved")).to_have_text("Saved")
    assert (lab.server.folder / "nbmetaal-demo.nbmetaal").exists()


def test_label_write_edit_undo_restart_and_export(lab, path, tmp_path):
    real = (Path(os.environ.get("NBMETAAL_DATA", "missing")) / "NewsAggregatorDataset.zip").exists()
    load = "import nbmetaal as nm" + (HEADLINES if real else DEMO)
    opening = f"session = nm.Session(pool, {str(path)!r}, target=target, {{}})\nnm.Workbench(session)"
    lab.show(load + opening.format("policy=nm.policies.MBCB(batch=8), prices=nm.Prices(generate=0.02)"))
    assert lab.python("len(session.pool)") > (400_000 if real else 3000)
    for _ in range(8):
        answer_truly(lab)
    plotted_spending(lab, 0.24)

    expect(lab.panel).to_have_attribute("data-state", "generate")
    written = lab.python("written")
    lab.page.keyboard.insert_text(written)
    lab.press("Enter")
    plotted_spending(lab, 0.26)

    lab.show(opening.format("policy=nm.policies.GenModify()"))
    expect(lab.panel).to_have_attribute("data-state", "negate")
    lab.panel.get_by_label("Your example").fill("The weather is fine")
    lab.press("Enter")
    assert lab.python("session.answers().iloc[-1][['kind', 'label']].tolist()") == ["negate", False]
    lab.click("Undo")
    assert lab.python("session.spent") == 0.26
    lab.panel.get_by_label("Your example").fill("Shares fall as the bank raises its rates")
    lab.press("Enter")
    plotted_spending(lab, 0.36)

    lab.show(opening.format("policy=nm.policies.LabelActive()"))
    answer_truly(lab)
    question = lab.item.text_content()
    lab.restart_kernel()
    lab.panel.press("y")
    expect(lab.panel.locator(".nbm-saved")).to_have_text("Not confirmed")
    lab.show(load + opening.format(""))
    expect(lab.item).to_have_text(question)
    plotted_spending(lab, 0.39)

    table, model = tmp_path / "labelled.csv", tmp_path / "model.pickle"
    lab.python(first=f"session.export({str(table)!r})")
    lab.python(first=f"import pathlib, pickle; pathlib.Path({str(model)!r}).write_bytes(pickle.dumps(session.model()))")
    exported = pd.read_csv(table, usecols=["label", "probability"], dtype={"label": "boolean"})
    assert exported["label"].count() >= 9
    assert exported["probability"].between(0, 1).all()
    yes, no = pickle.loads(model.read_bytes()).predict_proba([written, "Shares fall as the bank raises its rates"])[
        :, 1
    ]
    assert yes > no
    lab.python(first="del table, pool, truth" if real else "")


def test_notebook_7(server, chromium):
    notebook = Notebook(server, chromium, "seven.ipynb", route="notebooks")
    notebook.show(SMALL)
    cells = notebook.cells()
    notebook.press("y", "d", "d", "n")
    assert notebook.python("session.labels()['label'].tolist()") == [True, False]
    assert notebook.cells() == cells
    plotted_spending(notebook, 0.06)
    notebook.close()


@pytest.mark.skipif(Version(jupyterlab.__version__) < Version("4.4"), reason="subshells came with JupyterLab 4.4")
def test_handlers_on_another_thread_answer_while_a_cell_is_running(server, chromium):
    server.configure("apputils-extension/kernels-settings", {"commsOverSubshells": "perCommTarget"})
    notebook = Notebook(server, chromium, "threads.ipynb")
    # ipykernel 7.4 hands a widget's messages back to the thread that made it. Behave like the versions that do not.
    notebook.python(first="from ipykernel.comm.comm import BaseComm; BaseComm._reply_subshell_for = None")
    notebook.show(SMALL)
    server.configure("apputils-extension/kernels-settings", {})
    notebook.python(first="import threading, time; threads = set()")
    notebook.python(first="session.watch(lambda: threads.add(threading.current_thread()))")
    notebook.start("while len(session.labels()) < 3: session.ask(); time.sleep(0.01)")
    notebook.press("y", "n", "y")
    expect(notebook.panel).to_contain_text("3 answers")
    assert notebook.python("session.labels()['label'].tolist()") == [True, False, True]
    assert notebook.python("threading.main_thread() not in threads")
    plotted_spending(notebook, 0.09)
    notebook.close()
