"""The whole job, as a new user and as a serious one would do it."""

import os
import pickle
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

HEADLINES = """
table = nm.experiments.load_nads()
pool, truth = nm.prepare(table, text="title"), (table["topic"] == "health").to_numpy()
target, written = "health news", "New study links a diet rich in fish to a lower risk of cancer"
"""
DEMO = """
pool, truth = nm.demo.problem().pool, nm.demo.problem().truth
target, written = nm.demo.TARGET, "A thief has used my stolen card"
"""


def answer_truly(lab):
    lab.press("y" if lab.python("bool(truth[session.ask().row])") else "n")


def test_label_write_edit_undo_restart_and_export(lab, path, tmp_path):
    real = (Path(os.environ.get("NBMETAAL_DATA", "missing")) / "NewsAggregatorDataset.zip").exists()
    load = "import nbmetaal as nm" + (HEADLINES if real else DEMO)
    opening = f"session = nm.Session(pool, {str(path)!r}, target=target, {{}})\nnm.Workbench(session)"
    lab.show(load + opening.format("policy=nm.policies.MBCB(batch=8), prices=nm.Prices(generate=0.02)"))
    assert lab.python("len(session.pool)") > (400_000 if real else 3000)
    for _ in range(8):
        answer_truly(lab)
    lab.plotted_spending(0.24)

    expect(lab.panel).to_have_attribute("data-state", "generate")
    written = lab.python("written")
    lab.page.keyboard.insert_text(written)
    lab.press("Enter")
    lab.plotted_spending(0.26)

    lab.show(opening.format("policy=nm.policies.GenModify()"))
    expect(lab.panel).to_have_attribute("data-state", "negate")
    lab.editor.fill("The weather is fine")
    lab.press("Enter")
    assert lab.python("session.answers().iloc[-1][['kind', 'label']].tolist()") == ["negate", False]
    lab.click("Undo")
    assert lab.python("session.spent") == 0.26
    lab.editor.fill("Shares fall as the bank raises its rates")
    lab.press("Enter")
    lab.plotted_spending(0.36)

    lab.show(opening.format("policy=nm.policies.LabelActive()"))
    answer_truly(lab)
    question = lab.item.text_content()
    lab.restart_kernel()
    lab.panel.press("y")
    expect(lab.panel.locator(".nbm-saved")).to_have_text("Not confirmed")
    lab.show(load + opening.format(""))
    expect(lab.item).to_have_text(question)
    lab.plotted_spending(0.39)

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
