"""Answering by key and by click, and panels that stay true to their session."""

from playwright.sync_api import expect

from tests.widgets.browser.common import LABELS

MARKUP = "<img src=x onerror='window.ran = true'> $x$ &amp; =SUM(A1)"


def test_keys_and_buttons_answer_skip_and_undo(lab, show):
    show("target='fraud', guidelines='Scams count.', budget=3")
    expect(lab.panel).to_contain_text("Scams count.")
    expect(lab.panel).to_contain_text("Drawn at random.")
    expect(lab.item).to_have_text(lab.python("session.ask().text"))
    lab.press("y", "N", "?", "y", "Control+z")
    assert lab.python(f"[{LABELS}, len(session.skipped())]") == [[True, False], 1]
    for name in ("No", "Skip", "Yes", "Yes", "Undo"):
        lab.click(name)
    assert lab.python(f"[{LABELS}, len(session.skipped())]") == [[True, False, False, True], 2]
    expect(lab.panel).to_contain_text("4 answers · 2 yes")
    expect(lab.panel).to_contain_text("budget for 96 more")
    assert lab.python("bool(session.answers()['seconds'].between(0, 600).all())")


def test_five_keys_on_three_rows_end_calmly_and_keep_the_focus(lab, show):
    show(data="['a red fox', 'a grey wolf', 'a brown bear']")
    cells = lab.cells()
    lab.press("y", "n")
    lab.click("Yes")  # the button that has the focus now disappears
    lab.press("y", "n")
    lab.page.wait_for_timeout(400)  # any sooner, and the letters would be taken for a word
    lab.press("d", "d")
    expect(lab.item).to_have_text("Every row is answered or skipped.")
    assert lab.python(LABELS) == [True, False, True]
    assert lab.cells() == cells


def test_a_double_click_is_one_answer(lab, show):
    show()
    lab.button("Yes").dblclick()
    lab.settle()
    # The harder case: the next item is up before the second click.
    lab.panel.evaluate(
        """panel => new Promise(done => {
            const click = (detail) => ["mousedown", "click"].forEach((type) =>
                panel.querySelector(".nbm-no").dispatchEvent(new MouseEvent(type, {detail, bubbles: true})));
            new MutationObserver((_, observer) => (observer.disconnect(), done(click(2))))
                .observe(panel, {attributeFilter: ["data-ticket"]});
            click(1);
        })"""
    )
    expect(lab.notice).to_contain_text("Too early")
    assert lab.python(LABELS) == [True, False]


def test_a_key_before_the_next_item_is_visibly_refused(lab, show, tmp_path):
    gate = tmp_path / "gate"
    show(first=f"import os, time\ndef slow():\n    while not os.path.exists({str(gate)!r}): time.sleep(0.01)")
    lab.press("n")
    lab.python(first="session.watch(slow)")
    try:
        lab.page.keyboard.press("y")
        lab.page.keyboard.press("n")
        expect(lab.notice).to_contain_text("Too early")
        expect(lab.panel.locator(".nbm-saved")).to_have_text("Working…")
    finally:
        gate.touch()
    lab.settle()
    assert lab.python(LABELS) == [False, True]


def test_two_views_of_one_session_stay_in_step(lab, show):
    views = "ipywidgets.HBox([nm.Panel(session), nm.Panel(session), nm.Dashboard(session)])"
    show(widget=views, first="import ipywidgets")
    other = lab.page.locator(".nbmetaal-panel").nth(1)
    other.wait_for()  # the two are drawn in either order, so the first click may have gone to this one
    lab.panel.locator("h2").click()
    lab.press("y")
    for item in (lab.item, other.locator(".nbmetaal-item")):
        expect(item).to_have_text(lab.python("session.ask().text"))
    lab.click("No", within=other)
    expect(lab.panel).to_contain_text("2 answers")
    lab.python(first="session.undo()")
    expect(other).to_contain_text("1 answer ·")
    lab.plotted_spending(0.03)
    assert lab.python(LABELS) == [True]


def test_a_rerun_cell_takes_over_and_the_old_panel_says_so(lab, show):
    show()
    lab.press("y")
    show(widget="ipywidgets.HBox([nm.Panel(session), widget])", first="import ipywidgets")
    old = lab.page.locator(".nbmetaal-panel").nth(1)
    expect(old).to_contain_text("the newer one has taken over")
    old.press("y")
    lab.panel.focus()
    lab.press("n")
    assert lab.python(LABELS) == [True, False]


def test_a_reload_keeps_the_question_the_draft_and_the_charts(lab, show):
    show(widget="nm.Workbench(session)", policy="nm.policies.RoundRobin(batch=2)")
    lab.editor.fill("My card was stolen")
    lab.press("Enter")
    lab.page.keyboard.insert_text("Half a thou")
    lab.plotted_spending(0.15)
    lab.reload()
    expect(lab.editor).to_have_value("Half a thou")
    lab.plotted_spending(0.15)
    lab.editor.press("Enter")
    lab.plotted_spending(0.30)
    assert lab.python("session.labels()['text'].tolist()") == ["My card was stolen", "Half a thou"]


def test_a_panel_answers_although_its_modules_were_slow_to_load(lab, show):
    lab.page.evaluate(
        """() => {
            window.Blob = class extends Blob {
                constructor(parts, options) {
                    const isSlow = String(parts.at(-1)).endsWith("sourceURL=nbmetaal/keyboard.js");
                    if (isSlow) window.Blob = Object.getPrototypeOf(new.target);
                    super(isSlow ? ["await new Promise((done) => setTimeout(done, 2500));", ...parts] : parts, options);
                }
            };
        }"""
    )
    show()
    lab.press("y")
    expect(lab.panel).to_contain_text("1 answer · 1 yes")


def test_markup_is_shown_as_typed_everywhere(lab, show):
    show(f"target={MARKUP!r}, guidelines={MARKUP!r}", data=f"[{MARKUP!r}]", widget="nm.Workbench(session)")
    expect(lab.item).to_have_text(MARKUP)
    expect(lab.panel.locator("h2")).to_have_text(MARKUP)
    lab.press("y")
    lab.tab("Answers")
    expect(lab.panel.locator(".nbm-line")).to_contain_text(MARKUP)
    lab.plotted_spending(0.03)
    lab.figure.locator(".nbm-plot").first.evaluate(
        """plot => globalThis.nbmetaalPlotly.then(Plotly => {
            const curveNumber = plot.data.findIndex(trace => trace.text), {xaxis, yaxis} = plot.data[curveNumber];
            Plotly.Fx.hover(plot, [{curveNumber, pointNumber: 1}], xaxis + yaxis);
        })"""
    )
    expect(lab.figure.locator(".hovertext")).to_contain_text(MARKUP)
    assert lab.page.evaluate("[window.ran, document.querySelector('img[src=x]')]") == [None, None]


def test_an_error_shows_in_the_panel_and_can_be_retried(lab, show):
    flaky = (
        "class Flaky(nm.policies.LabelRandom):\n"
        "    def decide(self, state):\n"
        "        return 1 / 0 if state.number and broken else super().decide(state)\n"
        "broken = True"
    )
    show(first=flaky, policy="Flaky(batch=1)")
    lab.press("y")
    expect(lab.item).to_contain_text("ZeroDivisionError")
    lab.python(first="broken = False")
    lab.click("Try again")
    lab.press("n")
    assert lab.python(LABELS) == [True, False]
