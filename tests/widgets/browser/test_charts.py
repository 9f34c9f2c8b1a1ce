"""The dashboard and the race as they are drawn."""

from itertools import combinations

from playwright.sync_api import expect

from tests.widgets.browser.common import CROWD

RACE = """import nbmetaal as nm
race = nm.Race(problem=lambda skew: nm.demo.problem(500, skew), skew=9, budget=2, learner=nm.learners.BagOfWords())
race"""
# The curves that leave the range which plotly has really drawn, and the number of those looked at.
STRAYS = """root => {
    const curves = [...root.querySelectorAll(".nbm-plot")].flatMap(plot => plot.data.flatMap(trace =>
        ["x", "y"].map(side => {
            const axis = plot._fullLayout[(trace[side + "axis"] ?? side).replace(side, side + "axis")];
            const values = trace[side].filter(value => value !== null).map(value => axis.d2l(value));
            const [low, high] = [Math.min(...axis.range), Math.max(...axis.range)];
            return values.some(value => value < low || value > high) && trace.name;
        })));
    return [curves.filter(Boolean), curves.length];
}"""


def assert_axes_hold_the_curves(lab):
    strays, curves = lab.figure.evaluate(STRAYS)
    assert (strays, curves > 8) == ([], True)


def test_the_dashboard_leads_with_results_and_keeps_the_bandit_a_click_away(lab, show):
    show("target=nm.demo.TARGET", widget="nm.Workbench(session)", policy="None")
    lab.press("y")
    expect(lab.figure.locator(".nbm-headlines b").first).to_have_text("1")
    expect(lab.figure).to_contain_text("Estimated quality")
    expect(lab.figure).not_to_contain_text("Cost per positive")
    lab.figure.get_by_text("How the questions are chosen").click()
    expect(lab.figure).to_contain_text("Cost per positive")


def test_axes_follow_the_data_after_the_first_answer_was_undone(lab, show):
    show("learner=nm.learners.BagOfWords()", widget="nm.Workbench(session)")
    for key, spent in {"y": 0.03, "Control+z": 0}.items():
        lab.press(key)
        lab.plotted_spending(spent)
    lab.python(first=CROWD.format(120))
    lab.plotted_spending(3.6)
    assert_axes_hold_the_curves(lab)


def test_a_restarted_race_can_be_read_from_afar(lab):
    lab.run(RACE)
    race = lab.page.locator(".nbmetaal-race")
    for name, step in {"Step": 1, "Restart": 0}.items():
        lab.button(name, race).click()
        expect(race).to_contain_text(f"Step {step} of 40")
    lab.python(first="race.finish()")
    expect(race).to_contain_text("wins")
    expect(lab.figure).to_contain_text("★")
    assert_axes_hold_the_curves(lab)
    labels = lab.figure.locator(".annotation-text", has_text="%").all()[:4]
    boxes = [label.bounding_box() for label in labels]
    assert all(abs(one["y"] - other["y"]) >= 15 for one, other in combinations(boxes, 2))
    assert race.locator(".widget-label").evaluate_all("names => names.every(n => n.scrollWidth <= n.clientWidth)")
    tick = lab.figure.locator(".ytick text").first
    expect(tick).to_have_css("font-size", "15px")
    height = tick.bounding_box()["height"]
    lab.command("application:toggle-presentation-mode")
    try:
        lab.page.wait_for_function(
            "height => document.querySelector('.ytick text').getBoundingClientRect().height > 1.15 * height", arg=height
        )
        room = lab.page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer").bounding_box()["height"]
        assert race.bounding_box()["height"] <= room  # on a screen of 1366 × 768, less the browser's bars
    finally:
        lab.command("application:toggle-presentation-mode")


def test_traffic_is_small_and_holds_no_pool(lab, show):
    lab.python(first="import nbmetaal.widgets.live as live; live._Library._shared = None")  # as in a new kernel
    lab.received.clear()
    show("learner=nm.learners.BagOfWords()", data="nm.demo.messages(20_000)", widget="nm.Workbench(session)")
    expect(lab.figure).to_contain_text("Estimated quality")
    assert 4e6 < sum(lab.received) < 5.8e6  # with the pool's text it would be more
    lab.python(first="session.run(nm.demo.crowd(20_000), tasks=298, progress=False)")
    lab.plotted_spending(8.94)
    lab.received.clear()
    for answers in range(299, 304):
        lab.press("n")
        lab.plotted_spending(answers * 0.03)
    assert sum(lab.received) / 5 < 10_000


def test_the_dashboard_follows_a_running_cell(lab, show, tmp_path):
    show(widget="nm.Workbench(session)", first="import os, time")
    gate = tmp_path / "gate"
    lab.start(f"while not os.path.exists({str(gate)!r}): session.tell(session.ask(), True); time.sleep(0.3)")
    try:
        expect(lab.figure).to_contain_text("Random rows")
    finally:
        gate.touch()


def test_a_race_plays_pauses_steps_and_follows_its_sliders(lab):
    lab.run("import nbmetaal as nm\nrace = nm.Race(problem=lambda skew: nm.demo.problem(500, skew), skew=9)\nrace")
    controls = lab.page.locator(".jp-OutputArea .widget-vbox")
    controls.get_by_role("button", name="Step").click()
    expect(controls).to_contain_text("Step 1 of 40")
    controls.get_by_role("button", name="Play").click()
    lab.page.wait_for_function("document.querySelector('.nbm-plot').data?.[0].x.length > 3")
    controls.get_by_role("button", name="Pause").click()
    expect(controls.get_by_role("button", name="Play")).to_be_visible()
    assert lab.python("[race.playing, race.steps >= 3]") == [False, True]
    controls.locator("[role=slider], .ui-slider-handle").first.press("ArrowLeft")  # the second is ipywidgets 7
    expect(controls).to_contain_text("Step 0 of 40")
    assert lab.python("race.controls['skew'].value") == 1
