"""Keys that were not meant as answers store none."""

import json

import pytest
from playwright.sync_api import expect

from tests.widgets.browser.common import BY_TURNS, LABELS, NAMES, ONLY_LABELS, TEXTS
from tests.widgets.browser.jupyter import wait_until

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


@pytest.mark.parametrize("classes", ["target='fraud'", f"target={NAMES[:3]}"])
def test_a_sentence_changes_nothing_on_any_tab(lab, show, classes):
    show(classes)
    lab.press("n", "n", "Control+z")  # there is something to undo, and something to redo
    revision, cells = lab.python(REVISION), lab.cells()
    for tab in ("Label", "Explore", "Answers", "Classes", "Quality", "Session"):
        for sentence in ["someone used my money", "unsure"] + ["you run"] * (tab != "Label"):
            lab.tab(tab)
            lab.type(sentence)
    lab.tab("Label")
    lab.press("Shift+N", "o", "n")
    assert lab.python(REVISION) == revision
    assert lab.cells() == cells


def test_the_query_after_a_labelled_hit_is_a_query(lab, show):
    show()
    lab.press("ArrowRight")
    lab.type("card")
    lab.press("Enter", "+")
    expect(lab.lines.nth(1)).to_be_focused()
    lab.type("yesterday")
    expect(lab.panel.get_by_label("Search the data")).to_have_value("yesterday")
    assert lab.python(LABELS) == [True]


def test_a_word_changes_one_answer_at_most_and_no_pause_gives_the_keys_back(lab, show):
    show()
    lab.press("y")
    text = lab.item.text_content()
    lab.page.wait_for_timeout(400)  # as long as it takes to read a row, or the "y" would begin the word
    lab.type("no sunny money")
    expect(lab.notice).to_contain_text(f"No to “{text[:30]}")
    expect(lab.panel.locator(".nbm-stray")).to_contain_text("Further typing answers nothing")
    lab.page.wait_for_timeout(1200)
    lab.press("n", "y", "Backspace", "ArrowLeft")
    assert lab.python(LABELS) == [True, False]
    lab.press("Escape", "y", "u")
    expect(lab.panel.locator(".nbm-stray")).to_contain_text("Undo is Ctrl+Z")
    lab.click("No")
    lab.press("n")
    assert lab.python(LABELS) == [True, False, True, False, False]


@pytest.mark.parametrize(("word", "labels"), [("nylon", [False]), ("yngre", [True])])
def test_a_word_that_begins_with_both_answer_keys_stores_only_the_first(lab, show, word, labels):
    show()
    lab.press("n", "Control+z")  # the first answer is the slowest
    lab.page.wait_for_timeout(400)
    lab.keyboard.type(word, delay=130)
    lab.settle()
    assert lab.python(LABELS) == labels


def test_with_many_classes_only_enter_stores_and_only_the_name_that_was_typed(lab, show):
    show(f"target={NAMES[:12]}, {ONLY_LABELS}")
    typed = {"not w": "not working", "supp": "support", "unknown": "unknown", "C#": "C#", "c++": "c++", "c": "C"}
    typed |= {"card 1": "card 1", "cafe": "Café", "top up": "top_up", "2fa": "2fa", "12": "yearly", "n": "none"}
    for text in typed:
        lab.type(text)
        lab.press("Enter")
    lab.type("F#")
    lab.press("Enter")
    expect(lab.notice).to_contain_text("No class is called “F#”")
    expect(lab.panel.locator(".nbm-class:visible")).to_have_count(12)
    lab.press("Escape", "?", "?", "Control+z")
    assert lab.python(f"[{LABELS}, len(session.skipped())]") == [list(typed.values()), 1]


def test_under_answers_a_name_or_a_number_goes_to_the_chosen_row(lab, show):
    show(f"target={NAMES[:12]}, labels={{0: 'C', 1: 'C'}}")
    lab.tab("Answers")
    for text in ("12", "not working"):
        lab.press("ArrowDown")
        lab.type(text)
        lab.press("Enter")
    lab.type("support")  # the next filter
    lab.press("Enter")
    expect(lab.panel.get_by_label("Filter by words")).to_have_value("support")
    assert lab.python("session.labels().sort_values('row')['label'].tolist()") == ["not working", "yearly"]


def test_a_space_does_not_press_the_button_that_was_clicked_last(lab, show):
    show()
    lab.click("Yes")
    lab.press("Space", "Enter")
    lab.button("No").focus()  # as by Tab
    lab.type("a b c")
    assert lab.python(LABELS) == [True]


@pytest.mark.parametrize(("strays", "text"), [("n", "Someone stole my card"), ("nny", "my card"), ("", "nylon fraud")])
def test_answer_keys_that_run_on_into_a_writing_task_are_not_saved_unnoticed(lab, show, strays, text):
    show(policy=BY_TURNS)
    label_until_writing_comes(lab)
    lab.type(strays + text)
    expect(lab.button("Skip")).to_have_attribute("aria-keyshortcuts", "Esc ?")
    if strays:
        lab.press("Enter")
        expect(lab.notice).to_contain_text(f"“{strays}” looks like an answer")
        lab.press("Backspace")
    lab.press("Enter")
    assert lab.python(TEXTS)[4:] == [text]


def test_typing_that_runs_on_into_a_label_question_answers_nothing(lab, show):
    show(policy="nm.policies.RoundRobin(batch=1)")
    lab.type("My card was stolen")
    lab.press("Enter")
    lab.type("someone runs off with my money")
    assert lab.python(f"[{LABELS}, len(session.skipped())]") == [[True], 0]


def test_other_keys_reach_neither_the_session_nor_the_notebook(lab, show):
    show()
    cells = lab.cells()
    lab.press("Control+b", "Alt+n", *"12abxddm", "Enter", "Escape")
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
    for key, code in [("н", "KeyY"), ("т", "KeyN"), ("غ", "KeyY"), ("ى", "KeyN"), ("y", "KeyZ")]:
        devtools.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code, "text": key})
        devtools.send("Input.dispatchKeyEvent", {"type": "keyUp", "key": key, "code": code})
        lab.settle()
    assert lab.python(LABELS) == [True, False, True, False, True]  # the last is the y of a German keyboard


def test_control_s_saves_the_notebook(lab, show, path):
    show()
    lab.press("Control+s")
    wait_until(lambda: str(path) in json.dumps(json.loads((lab.server.folder / lab.name).read_text() or "0")))
    assert lab.python("len(session.skipped())") == 0
