"""Keys that were not meant as answers store none."""

import json

import pytest
from playwright.sync_api import expect

from tests.widgets.browser.common import BY_TURNS, LABELS, TEXTS
from tests.widgets.browser.jupyter import wait_until

SENTENCES = ["someone used my money", "Someone", "unauthorised", "you", "no one knew", "sunny", "fraud", "any nun"]
REVISION = "session.revision"


def label_until_writing_comes(lab):
    """Under BY_TURNS: write two, and answer both rows that follow."""
    for text in ("My card was stolen", "A thief has my card"):
        lab.keyboard.insert_text(text)
        lab.press("Enter")
    lab.press("n", "n")
    expect(lab.editor).to_be_focused()


def test_a_sentence_goes_into_the_box_of_a_writing_task_wherever_the_focus_was(lab, show):
    show(policy="nm.policies.GL()")
    lab.type("someone used my money")
    lab.press("Escape")
    lab.type("sunny or not")
    expect(lab.editor).to_have_value("someone used my moneysunny or not")
    assert lab.python("session.undoable()") is None


def test_a_sentence_changes_nothing_on_any_tab(lab, show):
    show()
    lab.press("y", "n", "u")  # there is something to undo, and something to redo
    revision, cells = lab.python(REVISION), lab.cells()
    for tab in ("Label", "Search", "Answers", "Quality", "Session"):
        for sentence in SENTENCES if tab == "Label" else SENTENCES[:3]:
            lab.tab(tab)
            lab.type(sentence)
    assert lab.python(REVISION) == revision
    assert lab.cells() == cells


def test_typing_after_an_arrow_key_or_on_a_chosen_row_searches(lab, show):
    show()
    lab.press("y", "ArrowRight")
    lab.type("unauthorised")
    box = lab.panel.get_by_label("Search the data")
    expect(box).to_have_value("unauthorised")
    box.fill("card ")
    lab.press("Enter")
    expect(lab.lines.first).to_be_focused()
    lab.type("not")
    expect(box).to_have_value("card not")
    assert lab.python(LABELS) == [True]


def test_once_typing_shows_no_letter_answers_until_one_stands_alone(lab, show):
    show()
    lab.press("y")
    lab.type("my sunny money runs")
    expect(lab.notice).to_contain_text("looks like typing")
    lab.page.wait_for_timeout(1100)  # a pause for thought
    lab.type("nuns use it")
    assert lab.python(f"[{LABELS}, len(session.skipped())]") == [[True], 0]
    lab.page.wait_for_timeout(1100)
    lab.press("n", "y")
    assert lab.python(LABELS) == [True, False, True]


def test_a_word_begun_in_the_midst_of_answering_says_that_its_first_letter_counted(lab, show):
    show()
    lab.press("n")
    lab.keyboard.type("you there", delay=60)
    expect(lab.notice).to_contain_text("first letter was counted")
    lab.click("Undo")
    assert lab.python(LABELS) == [False]


def test_a_space_does_not_press_the_button_that_was_clicked_last(lab, show):
    show()
    lab.click("Yes")
    lab.press("Space", "Enter")
    lab.button("No").focus()  # as by Tab
    lab.type("a b c")
    assert lab.python(LABELS) == [True]


@pytest.mark.parametrize(
    ("strays", "text"), [("nnus", "Someone stole my card"), ("nn", "my card"), ("", "sunny fraud")]
)
def test_answer_keys_that_run_on_into_a_writing_task_are_left_out(lab, show, strays, text):
    show(policy=BY_TURNS)
    label_until_writing_comes(lab)
    lab.type(strays + text)
    expect(lab.button("Skip")).to_have_attribute("aria-keyshortcuts", "Esc s")
    expect(lab.button("Undo")).to_have_attribute("aria-keyshortcuts", "Esc u")
    lab.press("Enter")
    assert lab.python(TEXTS)[4:] == [text]


def test_a_lone_answer_key_in_a_new_writing_task_is_left_out_and_named(lab, show):
    show(policy=BY_TURNS)
    label_until_writing_comes(lab)
    lab.press("n")
    expect(lab.notice).to_contain_text("“n” was left out")
    lab.type("someone")
    expect(lab.editor).to_have_value("someone")
    lab.press("Escape", "u")
    assert lab.python(LABELS) == [True, True, False]


def test_typing_that_runs_on_into_a_label_question_answers_nothing(lab, show):
    show(policy="nm.policies.RoundRobin(batch=1)")
    lab.type("My card was stolen")
    lab.press("Enter")
    lab.type("someone runs off with my money")
    assert lab.python(f"[{LABELS}, len(session.skipped())]") == [[True], 0]


def test_other_keys_reach_neither_the_session_nor_the_notebook(lab, show):
    show()
    cells = lab.cells()
    lab.press(*"12abxddm", "Control+y", "Control+z", "Alt+n", "Enter", "Escape")
    expect(lab.panel.get_by_text("Click here to use the keys")).to_be_visible()
    lab.panel.locator("h2").click()
    lab.keyboard.down("n")
    for _ in range(3):
        lab.settle()
        lab.keyboard.down("n")  # held down
    lab.keyboard.up("n")
    lab.panel.dispatch_event("keydown", {"key": "y", "isComposing": True})
    lab.settle()
    assert lab.python(LABELS) == [False]
    assert lab.cells() == cells


def test_arabic_and_russian_layouts_answer_with_the_keys_in_the_same_places(lab, show):
    show()
    devtools = lab.page.context.new_cdp_session(lab.page)
    for key, code in [("н", "KeyY"), ("т", "KeyN"), ("غ", "KeyY"), ("ى", "KeyN"), ("ع", "KeyU"), ("y", "KeyZ")]:
        devtools.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code, "text": key})
        devtools.send("Input.dispatchKeyEvent", {"type": "keyUp", "key": key, "code": code})
        lab.settle()
    assert lab.python(LABELS) == [True, False, True, True]  # the last is the y of a German keyboard


def test_control_s_saves_the_notebook(lab, show, path):
    show()
    lab.press("Control+s")
    wait_until(lambda: str(path) in json.dumps(json.loads((lab.server.folder / lab.name).read_text() or "0")))
    assert lab.python("len(session.skipped())") == 0
