"""A folder of pictures in the panel and in Explore."""

from playwright.sync_api import expect

from tests.support import pictures


def test_the_panel_shows_the_picture_and_explore_a_grid_that_the_keys_walk(lab, show, tmp_path):
    pictures(folder := tmp_path / "photos", 200)
    show(data=repr(str(folder)))
    expect(lab.notice).to_contain_text('encoder="images"')
    assert lab.panel.locator(".nbmetaal-item img").evaluate("img => img.naturalWidth") == 32
    lab.press("y")
    lab.tab("Explore")
    lab.panel.locator(".nbm-group").first.click()
    lab.settle()
    tops = lab.lines.evaluate_all("lines => lines.map(line => line.offsetTop)")
    across = tops.count(tops[0])
    assert across > 3
    lab.press("ArrowDown", "ArrowRight", "ArrowDown")
    expect(lab.lines.nth(across + 1)).to_be_focused()
    name = lab.lines.nth(across + 1).get_attribute("title")
    lab.press("-")
    last = lab.python("session.labels()[['id', 'label']].values")[-1]
    assert last == [name.removeprefix("id "), False]
