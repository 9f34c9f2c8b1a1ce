"""Run the notebooks in JupyterLab and save them with a picture in place of each chart and widget.

    python -m tests.notebooks.refresh [NUMBER ...]

It also rewrites the tables in docs/results.md. It needs the data, Chromium and the test extra.
"""

import base64
import re
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat

from tests.notebooks.results_page import PAGE, current_page
from tests.widgets.browser.jupyter import Notebook, Server, browser

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
INTERACTIVE = {"application/vnd.plotly.v1+json", "application/vnd.jupyter.widget-view+json"}
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
PROGRESS_BAR = re.compile(r"\[00:00")
SETTLE_MS = 3000  # for widgets to draw the last cells' changes


def refreshed(server, chromium, path):
    shutil.copy(path, server.folder)
    opened = Notebook(server, chromium, path.name, size=(1200, 1800))
    opened.command("notebook:run-all-cells")
    opened.page.wait_for_timeout(SETTLE_MS)
    ran = nbformat.reads(opened.page.evaluate("jupyterapp.shell.currentWidget.model.toString()"), as_version=4)
    ran.metadata = nbformat.from_dict(KERNEL | {"language_info": {"name": "python"}})
    for cell, element in zip(ran.cells, opened.page.locator(".jp-Notebook .jp-Cell").all(), strict=True):
        cell.metadata = {}
        if cell.cell_type == "code":
            shown = element.locator(".jp-OutputArea-child > .jp-OutputArea-output").all()
            cell.outputs = [kept for pair in zip(cell.outputs, shown, strict=True) if (kept := still(*pair))]
    opened.close()
    return ran


def still(output, element):
    """The output as GitHub can show it, or None for a progress bar."""
    if output.output_type == "error" or output.get("name") == "stderr":
        raise SystemExit(f"A cell failed or warned: {element.inner_text()}")
    if not INTERACTIVE & output.get("data", {}).keys():
        return output
    if PROGRESS_BAR.search(output.data.get("text/plain", "")):
        return None
    element.scroll_into_view_if_needed()
    element.locator(".main-svg").first.wait_for()
    element.page.wait_for_timeout(SETTLE_MS / 5)
    picture = base64.b64encode(element.screenshot()).decode()
    note = "A picture of an interactive output. Run the cell to use it."
    return nbformat.v4.new_output("display_data", {"image/png": picture, "text/plain": note})


def main(numbers):
    paths = [path for path in sorted(NOTEBOOKS.glob("*.ipynb")) if not numbers or path.name.split("-")[0] in numbers]
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, browser() as chromium:
        for path in paths:
            nbformat.write(refreshed(server, chromium, path), path)
            print(f"{path.name}: {path.stat().st_size // 1000} kB", flush=True)
    PAGE.write_text(current_page(), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
