"""A careless person at full speed: whatever they do, only rows that they could see get answers."""

import os
import random

import pytest

from tests.widgets.browser.jupyter import LAPTOP

STEPS = int(os.environ.get("NBMETAAL_WALK", 120))
# Synthetic texts, short and long, which each begin with their row's number.
ROWS = "[f'Row {n}. ' + 'Someone asks about a card. ' * (1 + 40 * (n % 2)) for n in range(200)]"
SENTENCES = ["someone used my money", "no one knew", "you sent it", "unauthorised", "card", "row 1", "Sunny"]
KEYS = [*"yyynnnsur/f", "ArrowLeft", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowUp", "Enter", "Space", "Backspace"]
# It shares no code with the panel: the rows whose text, cut by all that clips it, leaves a line on the screen.
IN_VIEW = """panel => [...panel.querySelectorAll(".nbmetaal-item, .nbm-content")].flatMap(node => {
    let {top, bottom} = node.getBoundingClientRect();
    for (let outer = node.parentElement; outer; outer = outer.popover ? null : outer.parentElement) {
        if (getComputedStyle(outer).overflowY === "visible" || outer.matches("body, html")) continue;
        const box = outer.getBoundingClientRect();
        [top, bottom] = [Math.max(top, box.top), Math.min(bottom, box.bottom)];
    }
    const row = node.textContent.match(/^Row (\\d+)/);
    return row && Math.min(bottom, innerHeight) - Math.max(top, 0) >= 14 ? [Number(row[1])] : [];
})"""
STANDING = "[[e.row, e.label] for e in session.history.examples.values()] + [[r, None] for r in session.skipped().row]"


def standing(lab):
    """Each row's label, or None if it is skipped."""
    return {row: label for row, label in lab.python(STANDING) if row is not None}


def press(lab, rng):
    key = rng.choice(KEYS)
    lab.keyboard.press(key)
    return key


def click(lab, rng):
    targets = lab.panel.locator(":is(h2, .nbm-choice, .nbm-tab, .nbm-content, .nbm-card, .nbm-actions button):visible")
    spots = targets.evaluate_all(
        """nodes => nodes.map(node => [node, node.getBoundingClientRect()])
            .map(([node, box]) => [node, box.left + box.width / 2, box.top + Math.min(box.height / 2, 20)])
            .filter(([node, x, y]) => node.contains(document.elementFromPoint(x, y)))
            .map(([node, x, y]) => [x, y, node.matches("button") ? node.firstChild.textContent : "text"])"""
    )
    if not spots:
        return scroll(lab, rng)
    x, y, name = rng.choice(spots)
    lab.page.mouse.click(x, y, click_count=rng.choice([1, 1, 2]))
    return name


def scroll(lab, rng):
    lab.page.mouse.move(rng.choice([60, 500]), LAPTOP[1] / 2)
    lab.page.mouse.wheel(0, rng.choice([-500, -250, 250, 500]))
    lab.page.wait_for_timeout(150)
    return "scroll"


def type_sentence(lab, rng):
    sentence = rng.choice(SENTENCES)
    lab.keyboard.type(sentence, delay=15)
    return sentence


def go_back(lab, _):
    lab.tab("Label")
    return "Label"


MEANINGS = {"y": True, "Yes": True, "n": False, "No": False, "s": None, "Skip": None}


@pytest.mark.parametrize("seed", [int(seed) for seed in os.environ.get("NBMETAAL_WALK_SEEDS", "0").split(",")])
def test_a_random_walk_stores_only_answers_to_a_row_in_view(lab, show, seed):
    show(
        "learner=nm.learners.BagOfWords()",
        data=ROWS,
        policy="nm.policies.RoundRobin(batch=4)",
        first="\n" * 40,
    )
    rng, cells, before = random.Random(seed), lab.cells(), standing(lab)
    trail, stored, answering = [], 0, False
    for _ in range(STEPS):
        if lab.panel.get_attribute("data-state") == "generate" and rng.random() < 0.5:
            lab.tab("Label")
            lab.click("Skip")
        seen = lab.panel.evaluate(IN_VIEW)
        (gesture,) = rng.choices([press, click, scroll, type_sentence, go_back], [10, 5, 2, 3, 2])
        trail.append(did := gesture(lab, rng))
        lab.settle()
        after = standing(lab)
        changed = {row for row in before.keys() | after.keys() if before.get(row, "none") != after.get(row, "none")}
        # Only in the midst of answering by key can a word's first letter pass for a command.
        command = did[0] if gesture is type_sentence and answering else did
        if changed and command not in ("u", "r"):
            assert len(changed) == 1 and changed <= set(seen), trail[::-1]
            assert after[changed.pop()] == MEANINGS.get(command, "nothing"), trail[::-1]
            stored += 1
        answering = (gesture is press and (did in set("ynsurf") or answering)) or (gesture is scroll and answering)
        before = after
    lab.panel.evaluate("panel => panel.popover && panel.hidePopover()")
    assert lab.cells() == cells
    assert stored >= STEPS / 15, trail
