"""One server, one browser and one kernel serve all these tests."""

import pytest

from tests.widgets.browser import jupyter


@pytest.fixture(scope="session")
def chromium():
    if not jupyter.find_browser():
        pytest.skip("no Chromium or Chrome on PATH, and NBMETAAL_BROWSER names none")
    with jupyter.browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    with jupyter.Server(tmp_path_factory.mktemp("lab")) as running:
        yield running


@pytest.fixture(scope="session")
def starter(server, chromium):
    """The notebook that `nbmetaal lab` wrote, and its cells as they were."""
    notebook = jupyter.Notebook(server, chromium, "nbmetaal-demo.ipynb")
    return notebook, notebook.cells()


@pytest.fixture
def lab(starter):
    notebook, _ = starter
    notebook.errors.clear()
    notebook.page.evaluate("sessionStorage.clear()")  # an earlier test's drafts
    yield notebook
    notebook.resize(*jupyter.LAPTOP)
    assert not [error for error in notebook.errors if "nbmetaal/" in error]  # raised by a widget's own script


@pytest.fixture
def show(lab, path):
    """Open `session` in a cell, from the source of its arguments, and show `widget` with the focus in it."""

    def run(
        options="",
        data="nm.demo.messages(500, 4)",
        widget="nm.Panel(session)",
        policy="nm.policies.LabelRandom()",
        first="",
    ):
        lab.show(
            f"import nbmetaal as nm\n{first}\n"
            f"session = nm.Session({data}, {str(path)!r}, policy={policy}, {options})\n"
            f"widget = {widget}\nwidget"
        )

    return run
