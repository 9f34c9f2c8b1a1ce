"""Real Jupyter in a real browser, for the tests, the key-press benchmark and the README's screenshot."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from ast import literal_eval
from contextlib import contextmanager

import nbformat
from jupyter_client import BlockingKernelClient
from playwright.sync_api import expect, sync_playwright

PATIENCE = float(os.environ.get("NBMETAAL_PATIENCE", 180))  # seconds; only a failure waits this long
STARTUP = 180  # seconds for a server or a kernel to start
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
LAB_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    "apputils-extension/themes": {"adaptive-theme": True},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
LAPTOP = (1366, 650)  # what is left of a laptop's screen inside the browser
expect.set_options(timeout=PATIENCE * 1000 / 3)


def find_browser():
    return os.environ.get("NBMETAAL_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(), args=QUIET)


def wait_until(condition):
    deadline = time.monotonic() + STARTUP
    while not (result := condition()):
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(0.2)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`nbmetaal lab` on loopback, in a folder of its own and with none of the user's Jupyter settings."""

    def __init__(self, folder):
        self.folder, self.token, self.notebooks = folder, secrets.token_hex(16), []
        home = folder / ".jupyter"
        for plugin, values in LAB_SETTINGS.items():
            self.configure(plugin, values)
        self.runtime = home / "runtime"
        own = {"JUPYTER_CONFIG_DIR": home, "JUPYTER_DATA_DIR": home, "JUPYTER_RUNTIME_DIR": self.runtime}
        own |= {"IPYTHONDIR": home / "ipython", "JUPYTER_TOKEN": self.token}
        port = free_port()
        self.address = f"http://127.0.0.1:{port}"
        options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--LabApp.expose_app_in_browser=True"]
        options += ["--JupyterNotebookApp.expose_app_in_browser=True"]
        options += ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
        options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
        with (home / "server.log").open("w") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "nbmetaal.cli", "lab", "--port", str(port), *options],
                cwd=folder,
                env=os.environ | {name: str(value) for name, value in own.items()},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            wait_until(lambda: self._process.poll() is not None or self._is_up())
            assert self._process.poll() is None, (home / "server.log").read_text()
        except BaseException:
            self._process.kill()
            raise

    def configure(self, plugin, values):
        """Settings for the pages that are opened from now on."""
        path = self.folder / ".jupyter/lab/user-settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))

    def _is_up(self):
        try:
            return self.api("status")
        except OSError:
            return False

    def api(self, path, method="GET"):
        headers = {"Authorization": f"token {self.token}"}
        request = urllib.request.Request(f"{self.address}/api/{path}", headers=headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE) as reply:
            return json.loads(reply.read() or "null")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for notebook in self.notebooks:
            notebook.disconnect()  # or its sockets would keep Python from ending
        self._process.terminate()
        self._process.wait(PATIENCE)


class Hands:
    """Real gestures on the first panel of a page, whichever program has drawn it."""

    def __init__(self, page):
        self.page, self.keyboard = page, page.keyboard
        self.panel = page.locator(".nbmetaal-panel").first
        self.item = self.panel.locator(".nbmetaal-item")
        self.notice = self.panel.locator(".nbm-notice")
        self.editor = self.panel.get_by_label("Your example")
        self.lines = self.panel.locator(".nbm-pane:visible .nbm-line")
        self.figure = page.locator(".nbmetaal-figure").first

    def settle(self):
        """Wait until the panel has dealt with every gesture so far, and its open tab has loaded."""
        expect(self.panel).to_have_attribute("aria-busy", "false")
        expect(self.panel.locator("[aria-busy=true]:visible")).to_have_count(0)

    def press(self, *keys):
        """Press each key when the panel is ready for it."""
        for key in keys:
            self.settle()
            self.keyboard.press(key)
        self.settle()

    def type(self, text):
        """Type at a brisk pace, without looking."""
        self.keyboard.type(text, delay=15)
        self.settle()

    def button(self, name, within=None):
        return (within or self.panel).get_by_role("button", name=name, exact=True)

    def click(self, name, within=None):
        self.button(name, within).click()
        self.settle()

    def tab(self, name):
        self.panel.get_by_role("tab", name=name).click()
        self.settle()

    def plotted_spending(self, spent):
        """Wait until the bars of the Spending chart add up to this."""
        fold = self.figure.locator("details")
        if fold.get_attribute("open") is None:
            fold.evaluate("fold => (fold.open = true)")
        self.page.wait_for_function(
            """([plot, spent]) => spent === plot.data
                ?.filter(trace => trace.type === "bar").reduce((sum, bar) => sum + bar.x[0], 0).toFixed(2)""",
            arg=[fold.locator(".nbm-plot").element_handle(), f"{spent:.2f}"],
        )


class Notebook(Hands):
    """One notebook in one page. `run` runs a cell as a person would; `python` looks into its kernel from outside."""

    def __init__(self, server, chromium, name, route="lab/tree", size=LAPTOP, scale=1):
        self.server, self.name, self._client = server, name, None
        server.notebooks.append(self)
        if not (server.folder / name).exists():
            kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            cells = [nbformat.v4.new_markdown_cell(name), nbformat.v4.new_code_cell()]
            nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), server.folder / name)
        super().__init__(chromium.new_page(viewport={"width": size[0], "height": size[1]}, device_scale_factor=scale))
        self.page.set_default_timeout(PATIENCE * 1000 / 2)
        self.received, self.errors = [], []
        self.page.on("websocket", lambda ws: ws.on("framereceived", lambda frame: self.received.append(len(frame))))
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(f"{server.address}/{route}/{name}?token={server.token}" + "&reset" * route.startswith("lab"))
        self.wait_for_kernel()
        if route.startswith("lab"):
            self.page.evaluate("jupyterapp.shell.collapseLeft()")

    def wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        ready = f"{kernel}?.connectionStatus === 'connected' && {kernel}.status === 'idle'"
        self.page.wait_for_function(ready, timeout=STARTUP * 1000, polling=200)

    def command(self, name):
        self.page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)

    def run(self, code=None, cell=1):
        """Run a cell, after putting this code in it."""
        self.page.evaluate(
            """([code, cell]) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                if (code !== null) notebook.widgets[cell].model.sharedModel.setSource(code);
                notebook.activeCellIndex = cell;
            }""",
            [code, cell],
        )
        self.command("notebook:run-cell")
        errors = self.page.locator('.jp-Cell [data-mime-type$="jupyter.stderr"]:has-text("Traceback")')
        assert not errors.count(), errors.first.inner_text()

    def show(self, code):
        """Run code that shows a panel, and give that the keys."""
        self.run(code)
        self.panel.locator("h2").click()

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def cells(self):
        return self.page.evaluate(
            "jupyterapp.shell.currentWidget.content.widgets.map(c => [c.model.type, c.model.sharedModel.getSource()])"
        )

    def start(self, statements):
        """Run these without waiting for their end."""
        self._kernel().execute(statements, silent=True)

    def _kernel(self):
        if self._client is None:
            connection = self.server.runtime / f"kernel-{self._session()['kernel']['id']}.json"
            self._client = BlockingKernelClient(connection_file=str(connection))
            self._client.load_connection_file()
            self._client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        return self._client

    def python(self, expression="None", first=""):
        """The value of an expression, by way of JSON, after running the statements in `first`."""
        wanted = {"value": f"__import__('json').dumps({expression}, default=lambda number: number.tolist())"}
        reply = self._kernel().execute(first, silent=True, user_expressions=wanted, reply=True, timeout=PATIENCE)
        value = reply["content"].get("user_expressions", {}).get("value", reply["content"])
        assert value["status"] == "ok", f"{value['ename']}: {value['evalue']}"
        return json.loads(literal_eval(value["data"]["text/plain"]))

    def _session(self):
        return next(session for session in self.server.api("sessions") if session["path"] == self.name)

    def reload(self):
        self.command("docmanager:save")
        # On a busy machine, JupyterLab now and then fails to restore a page's widgets. A person would reload again.
        gave_up = self.page.get_by_text("model not found")
        for _ in range(3):
            self.page.reload()
            self.wait_for_kernel()
            self.page.locator(".nbmetaal-panel").or_(gave_up).first.wait_for()
            if not gave_up.count():
                break

    def restart_kernel(self):
        self.disconnect()
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def disconnect(self):
        if self._client:
            self._client.stop_channels()
        self._client = None

    def close(self):
        self.disconnect()
        self.page.close()
        self.server.api(f"sessions/{self._session()['id']}", "DELETE")
