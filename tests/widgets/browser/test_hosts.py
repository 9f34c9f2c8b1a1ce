"""The workbench in other programs than JupyterLab, and on a disk that does not last."""

import importlib.util
import os
import socket
import subprocess
import sys

import jupyterlab
import pytest
from packaging.version import Version
from playwright.sync_api import expect

from nbmetaal.journal import read_history
from tests.widgets.browser.common import LABELS
from tests.widgets.browser.jupyter import PATIENCE, Hands, Notebook, free_port, wait_until

SMALL = """
import nbmetaal as nm
session = nm.Session(nm.demo.messages(200), None, policy=nm.policies.MBCB(), learner=nm.learners.BagOfWords())
nm.Workbench(session)
"""
MARIMO = """
import marimo
app = marimo.App(width="full")

@app.cell
def _():
    import nbmetaal as nm
    settings = {"policy": nm.policies.MBCB(), "learner": nm.learners.BagOfWords()}
    nm.Workbench(nm.Session(nm.demo.messages(200), "m.nbmetaal", **settings))
"""


def test_notebook_7(server, chromium):
    notebook = Notebook(server, chromium, "seven.ipynb", route="notebooks")
    notebook.show(SMALL)
    cells = notebook.cells()
    notebook.press("y", "d", "d")
    notebook.click("No")
    notebook.press("f", "n", "Escape")
    assert notebook.python(LABELS) == [True, False, False]
    assert notebook.cells() == cells
    notebook.plotted_spending(0.09)
    notebook.press("Control+s")
    wait_until(lambda: "nm.Workbench" in (server.folder / "seven.ipynb").read_text())
    notebook.close()


@pytest.fixture
def marimo(chromium, tmp_path):
    if not importlib.util.find_spec("marimo"):
        pytest.skip("marimo is not installed")
    (tmp_path / "app.py").write_text(MARIMO)
    port = free_port()
    command = [sys.executable, "-m", "marimo", "run", "app.py", "--headless", "--host=127.0.0.1", f"--port={port}"]
    own = {"MARIMO_SKIP_UPDATE_CHECK": "1", "XDG_CONFIG_HOME": str(tmp_path), "XDG_STATE_HOME": str(tmp_path)}

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | own, stdin=subprocess.DEVNULL) as process:
        try:
            wait_until(is_up)
            with chromium.new_page(viewport={"width": 1366, "height": 650}) as page:
                page.set_default_timeout(PATIENCE * 1000 / 2)
                page.goto(f"http://127.0.0.1:{port}")
                yield Hands(page)
        finally:
            process.terminate()


def test_marimo(marimo, tmp_path):
    marimo.panel.locator("h2").click()
    expect(marimo.panel).to_have_css("border-radius", "10px")  # its styles have reached marimo's shadow tree
    marimo.press("y", "n")
    marimo.page.wait_for_timeout(400)  # any sooner, and the three letters would be taken for a word
    marimo.press("f", "n", "Control+z", "Escape", "/")
    marimo.type("card")
    marimo.press("Enter", "+")
    marimo.plotted_spending(0.09)
    expect(marimo.figure.locator(".main-svg").first).to_have_css("position", "absolute")
    assert [example.label for example in read_history(tmp_path / "m.nbmetaal").examples.values()] == [True, False, True]


def test_a_downloaded_session_goes_on_after_an_upload_into_a_fresh_folder(lab, show, path, server, tmp_path):
    show()
    lab.press("y", "n", "?")
    question = lab.item.text_content()
    lab.tab("Session")
    with lab.page.expect_download() as download:
        lab.click("Download session file")
    copy = tmp_path / "downloads" / download.value.suggested_filename
    download.value.save_as(copy)
    assert copy.name == path.name
    lab.python(first="session.close()")
    path.unlink()

    (server.folder / "fresh").mkdir()
    lab.page.evaluate("jupyterapp.commands.execute('filebrowser:go-to-path', {path: 'fresh'}).then(() => null)")
    with lab.page.expect_file_chooser() as chooser:
        lab.page.get_by_title("Upload Files").first.click()
    chooser.value.set_files(copy)
    expect(lab.page.locator(".jp-DirListing-content")).to_contain_text(copy.name)
    lab.page.evaluate("jupyterapp.shell.collapseLeft()")
    lab.show(f"session = nm.Session(nm.demo.messages(500, 4), 'fresh/{copy.name}')\nnm.Workbench(session)")
    expect(lab.item).to_have_text(question)
    lab.press("y")
    assert lab.python(f"[{LABELS}, len(session.skipped())]") == [[True, False, True], 1]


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
    assert notebook.python(LABELS) == [True, False, True]
    assert notebook.python("threading.main_thread() not in threads")
    notebook.plotted_spending(0.09)
    notebook.close()
