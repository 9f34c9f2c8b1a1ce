"""Writing, searching, correcting, checking, and the ways that a row can look."""

import pandas as pd
from playwright.sync_api import expect

import nbmetaal as nm

CROWD = "session.run(nm.demo.crowd(500, 4), tasks={}, progress=False)"


def test_writing_shows_what_was_found_and_warns_of_a_near_copy(lab, show):
    show(policy="nm.policies.GL()")
    lab.press("y")
    expect(lab.notice).to_contain_text("asks for text")
    lab.press("Enter", "Enter")
    expect(lab.notice).to_contain_text("Write something first")
    lab.page.keyboard.type("you sent my money away")  # holds y, n, s and u
    lab.press("Enter")
    expect(lab.panel.locator(".nbm-aside")).to_contain_text("you sent my money away")
    lab.page.keyboard.insert_text("You sent all my money away!")
    expect(lab.panel.locator(".nbm-warning")).to_contain_text("Nearly the same as: you sent my money away")
    lab.python(first="session.amend(0, False)")
    expect(lab.panel).to_contain_text("2 answers")
    expect(lab.panel.get_by_label("Your example")).to_have_value("You sent all my money away!")
    lab.press("Escape", "s")
    assert lab.python("[session.labels()['text'][0], session.history.patience.skips['generate']]") == [
        "you sent my money away",
        1,
    ]


def test_a_near_miss_shows_its_difference_and_refuses_no_change_and_taboo_words(lab, show):
    show(policy="nm.policies.GenModify(batch=22)")
    oracle = "lambda task: task.text + ' jokingly' if task.text else f'my card was stolen in {task.ticket}'"
    lab.python(first=f"session.run({oracle}, tasks=43, progress=False)")
    original = lab.python("session.ask().text")
    editor = lab.panel.get_by_label("Your example")
    expect(editor).to_have_value(original)
    expect(lab.panel.locator(".nbm-chip")).to_have_text("jokingly")
    lab.click("Save")
    expect(lab.notice).to_contain_text("unchanged")
    editor.fill(f"{original} jokingly")
    expect(lab.panel.locator(".nbm-used")).to_be_visible()
    lab.press("Enter")
    expect(lab.notice).to_contain_text("'jokingly'")
    editor.fill(original.replace("stolen", "found"))
    expect(lab.item.locator("del")).to_have_text("stolen")
    expect(lab.item.locator("ins")).to_have_text("found")
    lab.press("Enter")
    assert lab.python("session.labels()['text'].tolist()[43:]") == [original.replace("stolen", "found")]


def test_search_and_label_the_hits_by_keyboard(lab, show):
    show()
    lab.press("/")
    lab.page.keyboard.type("any sunny day")
    expect(lab.panel).to_contain_text("No row holds all of these words.")
    lab.panel.get_by_label("Search the data").fill("card")
    lab.press("Enter")
    lines = lab.panel.locator(".nbm-line")
    expect(lines.first).to_be_focused()
    lab.press("y", "ArrowDown", "n")
    hits = lab.python("session.search('card')['row'].tolist()")
    assert lab.python("session.labels()[['row', 'label']].values.tolist()") == [[hits[0], True], [hits[2], False]]
    lab.press("u")
    expect(lab.panel.locator(".nbm-line [aria-pressed=true]")).to_have_count(1)
    lab.click("Show more")
    expect(lines).to_have_count(50)
    lab.press("Escape", "n")
    assert lab.python("session.labels()['source'].tolist()") == ["amend", "Label-Random"]


def test_browse_correct_reword_and_revisit(lab, show):
    show(data="['red fox', 'grey wolf', 'brown bear', 'white owl']")
    lab.press("y", "n", "s")
    lab.python(first="session.add('green frog')")
    expect(lab.panel).to_contain_text("3 answers")
    lab.press("ArrowRight", "ArrowRight")
    lines, which = lab.panel.locator(".nbm-line"), lab.panel.get_by_label("Which answers")
    expect(lines).to_have_count(3)
    lab.press("ArrowDown", "Enter")
    lab.panel.get_by_label("The example").fill("green toad")
    lab.press("Enter", "ArrowDown", "y", "Delete")
    assert lab.python("session.labels()['label'].tolist()") == [True, True]
    which.select_option("Skipped")
    expect(lines).to_have_count(2)
    lab.click("No", within=lines.last)
    which.select_option("Yes")
    lab.panel.get_by_label("Filter by words").fill("TOAD")
    expect(lines).to_have_count(1)
    expect(lines).to_contain_text("green toad")
    assert lab.python("[session.labels()['label'].tolist(), session.spent]") == [[True, True, False], 0.24]


def test_a_slip_is_among_the_answers_that_the_model_disagrees_with(lab, show):
    data = "[f'{kind} number {n}' for kind in ('red fox', 'grey wolf') for n in range(30)]"
    show("labels={row: row < 30 and row != 7 for row in range(55)}", data=data)
    lab.tab("Answers")
    lab.panel.get_by_label("Which answers").select_option("Model disagrees")
    first = lab.panel.locator(".nbm-line").first
    expect(first).to_contain_text("red fox number 7")
    lab.click("Yes", within=first)
    assert lab.python("bool(session.labels()['label'][7])")


def test_check_quality_raise_the_budget_and_download(lab, show, tmp_path):
    show("budget=6")
    lab.python(first=CROWD.format(140))
    expect(lab.panel).to_contain_text("140 answers")
    lab.tab("Quality")
    expect(lab.panel).to_contain_text("Too little evidence")
    lab.panel.get_by_label("Questions").fill("60")
    lab.click("Check quality")
    expect(lab.panel).to_contain_text("Quality check, 1 of 60")
    lab.python(first=CROWD.format(60))
    expect(lab.item).to_contain_text("The budget is spent")
    lab.panel.get_by_role("spinbutton", name="Budget").fill("9")
    lab.press("Enter", "n")
    assert lab.python("[session.settings.budget, session.spent]") == [9, 6.03]
    lab.tab("Quality")
    for words in lab.python("[str(session.estimate()), str(session.stop_signal())]"):
        expect(lab.panel).to_contain_text(words)
    lab.tab("Session")
    for name, file in {"Download labels": "labels.csv", "Download session file": "copy.nbmetaal"}.items():
        with lab.page.expect_download() as download:
            lab.click(name)
        download.value.save_as(tmp_path / file)
    with nm.Session(nm.demo.messages(500, 4), tmp_path / "copy.nbmetaal") as copy:
        assert len(copy.labels()) == 201
        assert pd.read_csv(tmp_path / "labels.csv")["label"].tolist() == copy.labels()["label"].tolist()


def test_other_scripts_read_in_their_own_direction_and_can_be_searched(lab, show):
    texts = ["سُرقت بطاقتي أمس", "我的银行卡被盗了", "card gone 😱"]
    show("labels={1: True, 2: False}", data=repr(texts))
    expect(lab.item.locator(".nbm-text")).to_have_css("direction", "rtl")
    lab.press("/")
    for query, text in zip(["بطاقتي", "被盗", "😱"], texts, strict=True):
        lab.panel.get_by_label("Search the data").fill(query)
        expect(lab.panel.locator(".nbm-line .nbm-text")).to_have_text([text])


def test_key_words_are_highlighted(lab, show):
    data = "[f'the {kind} ran {n}' for kind in ('fox', 'wolf') for n in range(100, 120)]"
    show("labels={row: row < 20 for row in range(1, 40)}", data=data, policy="nm.policies.LabelActive()")
    lab.panel.get_by_label("Key words").check()
    expect(lab.item.locator(".nbm-for")).to_have_text("fox")
    expect(lab.item).to_have_text("the fox ran 100")


def test_images_are_shown_and_a_narrow_window_holds_everything(lab, show):
    first = "from sklearn.datasets import load_digits; digits = load_digits()"
    show(data="digits.data", widget="nm.Workbench(session, display=lambda row: digits.images[row])", first=first)
    expect(lab.item.locator("img")).to_have_js_property("naturalWidth", 8)
    size = lab.page.viewport_size
    lab.page.set_viewport_size({"width": 460, "height": 900})
    try:
        lab.page.wait_for_function("document.querySelector('.nbmetaal-figure').layout?.width < 440")
        panel, skip = lab.panel.bounding_box(), lab.panel.get_by_role("button", name="Undo").bounding_box()
        assert skip["x"] + skip["width"] <= panel["x"] + panel["width"] <= 460
        assert lab.figure.bounding_box()["y"] >= panel["y"] + panel["height"]
    finally:
        lab.page.set_viewport_size(size)


def test_traffic_is_small_and_holds_no_pool(lab, show):
    lab.python(first="import nbmetaal.widgets.live as live; live._Library._shared = None")  # as in a new kernel
    lab.received.clear()
    show("learner=nm.learners.BagOfWords()", data="nm.demo.messages(20_000)", widget="nm.Workbench(session)")
    expect(lab.figure).to_contain_text("Cost per positive")
    assert 4e6 < sum(lab.received) < 5.8e6  # with the pool's text it would be more
    lab.python(first="session.run(nm.demo.crowd(20_000), tasks=298, progress=False)")
    expect(lab.figure).to_contain_text("8.94")
    lab.received.clear()
    for answers in range(299, 304):
        lab.press("n")
        expect(lab.figure).to_contain_text(f"{answers * 0.03:.2f}")
    assert sum(lab.received) / 5 < 10_000


def test_the_dashboard_follows_a_running_cell(lab, show, tmp_path):
    show(widget="nm.Workbench(session)", first="import os, time")
    gate = tmp_path / "gate"
    lab.start(f"while not os.path.exists({str(gate)!r}): session.tell(session.ask(), True); time.sleep(0.3)")
    try:
        expect(lab.figure).to_contain_text("Label-Random")
    finally:
        gate.touch()


def test_a_race_plays_pauses_steps_and_follows_its_sliders(lab):
    lab.run("import nbmetaal as nm\nrace = nm.Race(problem=lambda skew: nm.demo.problem(500, skew), skew=9)\nrace")
    controls = lab.page.locator(".jp-OutputArea .widget-vbox")
    controls.get_by_role("button", name="Step").click()
    expect(controls).to_contain_text("Step 1 of 40")
    controls.get_by_role("button", name="Play").click()
    lab.page.wait_for_function("document.querySelector('.nbmetaal-figure').data?.[0].x.length > 3")
    controls.get_by_role("button", name="Pause").click()
    expect(controls.get_by_role("button", name="Play")).to_be_visible()
    assert lab.python("[race.playing, race.steps >= 3]") == [False, True]
    controls.get_by_role("slider").first.press("ArrowLeft")
    expect(controls).to_contain_text("Step 0 of 40")
    assert lab.python("race.controls['skew'].value") == 1
