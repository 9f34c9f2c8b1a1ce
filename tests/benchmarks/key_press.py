"""Key press to next item, painted, in real JupyterLab: a workbench with the defaults on the NADS headlines.

    python -m tests.benchmarks.key_press [ANSWERS]

It answers every 0.6 s, from the first question and again after 5,000 answers. The peer is a widget that only
echoes the key through the kernel: no notebook tool can be quicker than that.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from nbmetaal.experiments import load_nads, load_nads_generate
from tests.widgets.browser.jupyter import Notebook, Server, browser

PACE, LATER, TOPIC = 0.6, 5000, "health"
ECHO = """
import anywidget, traitlets
class Echo(anywidget.AnyWidget):
    count = traitlets.Int().tag(sync=True)
    _esm = '''export default {render({model, el}) {
        el.innerHTML = '<div class="nbmetaal-panel" tabindex=0 aria-busy=false data-lm-suppress-shortcuts><h2>0</h2>';
        const root = el.firstChild;
        root.onkeydown = () => model.send({});
        model.on("change:count", () => (root.firstChild.textContent = root.dataset.ticket = model.get("count")));
    }}'''
echo = Echo()
echo.on_msg(lambda *_: setattr(echo, "count", echo.count + 1))
echo
"""
WORKBENCH = f"""
import nbmetaal as nm
table = nm.experiments.load_nads()
crowd = nm.experiments.Crowd(table["topic"] == {TOPIC!r}, nm.experiments.load_nads_generate({TOPIC!r}))
session = nm.Session(table, "nads.nbmetaal", text="title", target="{TOPIC} news")
nm.Workbench(session)
"""
# The event's time stamp comes from before the page's queue, so a redraw that holds up a key is counted.
STOPWATCH = """panel => {
    let pressed = null;
    window.waits = [];
    panel.addEventListener("keydown", event => (pressed ??= event.timeStamp), true);
    new MutationObserver(([change]) => {
        if (pressed === null || change.oldValue === panel.dataset.ticket) return;
        const began = pressed;
        pressed = null;
        requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - began)));
    }).observe(panel, {attributeFilter: ["data-ticket"], attributeOldValue: true});
}"""


def measure(lab, name, count, next_key, floor=None):
    lab.page.evaluate("waits.length = 0")
    lab.received.clear()
    due = time.monotonic() + PACE
    for done in range(count):
        key = next_key()
        lab.page.wait_for_timeout(1000 * max(0, due - time.monotonic()))
        due = time.monotonic() + PACE
        lab.page.keyboard.press(key)
        lab.page.wait_for_timeout(1000 * PACE / 2)  # looking sooner would compete with what is measured
        lab.page.wait_for_function(f"waits.length > {done}")
    waits = np.array(lab.page.evaluate("waits"))
    median, high = np.percentile(waits, [50, 95])
    print(
        f"{name:<22} median {median:4.0f} ms, 95th percentile {high:4.0f} ms ({high / (floor or high):.1f} x echo), "
        f"slowest {waits.max():4.0f} ms, {sum(lab.received) / count / 1000:.1f} kB an answer",
        flush=True,
    )
    print(f"{'':<22} over 100 ms:", {place: round(wait) for place, wait in enumerate(waits.tolist(), 1) if wait > 100})
    return high


def main(count=150):
    truth, written = (load_nads()["topic"] == TOPIC).to_numpy(), iter(load_nads_generate(TOPIC))

    def next_key():
        state, facts = lab.panel.evaluate("panel => [panel.dataset.state, panel.querySelector('.nbm-facts').innerText]")
        if state == "label":
            return "y" if truth[int(facts.split()[1])] else "n"
        lab.page.keyboard.insert_text(next(written))
        return "Enter"

    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, browser() as chromium:
        lab = Notebook(server, chromium, "benchmark.ipynb")
        lab.show(ECHO)
        lab.panel.evaluate(STOPWATCH)
        floor = measure(lab, "Echo", count // 4, lambda: "y")

        lab.received.clear()
        lab.show(WORKBENCH)
        lab.figure.get_by_text("Cost per positive").wait_for()
        print(f"Sent at first: {sum(lab.received) / 1e6:.1f} MB")
        lab.panel.evaluate(STOPWATCH)
        measure(lab, "From the start", count, next_key, floor)

        for answers in range(500, LATER + 1, 500):
            lab.python(first=f"session.run(crowd, tasks={answers} - len(session.labels()), progress=False)")
        # Stop so that the end of a round, with its fit, falls among the measured answers.
        lab.python(first=f"session.run(crowd, tasks=max(0, len(session.tasks()) - {count // 2}), progress=False)")
        lab.panel.locator(".nbm-tally", has_text=f"{lab.python('len(session.labels())'):,} answers").wait_for()
        lab.page.wait_for_timeout(2000)
        measure(lab, f"After {LATER:,} answers", count, next_key, floor)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
