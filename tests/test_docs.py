"""The manual's examples run, and its links lead somewhere."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """A block that needs something the tests lack is marked "python no-run"."""
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook = ModuleType("example")
    monkeypatch.setitem(sys.modules, "example", notebook)
    for example in examples(page):
        exec(compile(example, str(page), "exec"), vars(notebook))


def test_every_link_and_anchor_exists():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / name if name else page
            text = target.read_text(encoding="utf-8") if anchor and target.exists() else ""
            headings = [re.sub(r"[^\w -]", "", line).lower() for line in re.findall(r"^#+ (.*)", text, re.MULTILINE)]
            if not target.exists() or (anchor and anchor not in [line.replace(" ", "-") for line in headings]):
                broken.append((page.name, name, anchor))
    assert not broken
