"""The package works when it is installed, away from the checkout."""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import pandas as pd
import pytest

from tests.support import tickets

ROOT = Path(__file__).parents[1]
RUN_NOTEBOOKS = """
import glob, nbformat, nbmetaal
print(nbmetaal.__file__)
for name in sorted(glob.glob("*.ipynb")):
    cells, names = nbformat.read(name, 4).cells, {}
    exec(next(cell.source for cell in cells if cell.cell_type == "code"), names)
    print(len(names["session"].pool), names["session"].ask() is not None)
"""


def install(source, folder):
    """Into an environment of its own. It borrows this one's dependencies, so that no network is needed."""
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/python*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    subprocess.run([folder / "bin/python", "-m", "pip", "install", *options, source], cwd=folder, check=True)


def opened_page(command, folder, environment):
    """Start `nbmetaal lab`, and return the notebook that it sends a browser to."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--port", str(port), "--no-browser", "--allow-root", "--ip=127.0.0.1", "--IdentityProvider.token=test"]
    browse = build_opener(ProxyHandler({})).open
    with subprocess.Popen([*command, *options], cwd=folder, env=environment) as server:
        try:
            for _ in range(600):
                try:
                    page = browse(f"http://127.0.0.1:{port}/?token=test").url.split("?")[0].split("/lab/tree/")[1]
                    return json.load(browse(f"http://127.0.0.1:{port}/api/contents/{page}?token=test"))["name"]
                except URLError:
                    assert server.poll() is None
                    time.sleep(0.2)
        finally:
            server.terminate()


@pytest.mark.skipif(os.name != "posix", reason="the environment's layout is that of Linux and macOS")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_lab_opens_the_demo_and_a_spreadsheet(origin, tmp_path):
    pytest.importorskip("pip")
    if origin == "wheel":
        subprocess.run(
            [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
        )
        source = next(tmp_path.glob("*.whl"))
    elif shutil.which("git") and (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("needs git and a clone")
    installed, work = tmp_path / "installed", tmp_path / "work"
    install(source, installed)
    work.mkdir()
    pd.DataFrame({"id": range(120), "message": tickets()[0]}).to_excel(work / "tickets.xlsx", index=False)
    jupyter = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    (tmp_path / "DATA").mkdir()  # older servers expect it to exist
    environment = os.environ | jupyter | {"JUPYTERLAB_DIR": f"{sys.prefix}/share/jupyter/lab", "PYTHONPATH": ""}

    command = [installed / "bin/nbmetaal", "lab"]
    assert opened_page(command, work, environment) == "nbmetaal-demo.ipynb"
    assert opened_page([*command, "tickets.xlsx"], work, environment) == "tickets.ipynb"
    shown = subprocess.check_output(
        [installed / "bin/python", "-c", RUN_NOTEBOOKS], cwd=work, env=environment, text=True
    )
    location, *sessions = shown.splitlines()
    assert Path(location).is_relative_to(installed)
    assert sessions == ["4000 True", "120 True"]
