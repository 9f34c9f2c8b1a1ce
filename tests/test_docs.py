"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest

import nbmetaal as nm
from nbmetaal.cli.main import main
from tests import reference_page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    """A block that needs something the tests lack is marked "python no-run"."""
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if "python" in dict(blocks(page))], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook = ModuleType("example")
    monkeypatch.setitem(sys.modules, "example", notebook)
    for language, example in blocks(page):
        if language == "python":
            exec(compile(example, str(page), "exec"), vars(notebook))
        elif page.name == "next-month.md":  # the other pages' commands name files that only their reader has
            assert not main(shlex.split(example)[1:])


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


def test_the_reference_says_what_the_docstrings_say():
    page = reference_page.PAGE.read_text(encoding="utf-8")
    assert page == reference_page.current_page(), "python -m tests.reference_page"


def test_every_public_name_has_a_docstring_with_an_example_and_no_parameter_that_is_gone():
    things = {name: thing for part in reference_page.public_names().values() for name, thing in part.items()}
    takes_arguments = [name for name, thing in things.items() if reference_page.parameters(thing) is not None]
    assert not [name for name in takes_arguments if "Examples" not in reference_page.sections(things[name])]
    assert not [name for name in vars(nm.Session) if name[0] != "_" and not getattr(nm.Session, name).__doc__]
    for thing in [*things.values(), *reference_page.members(nm.Session).values()]:
        sections = reference_page.sections(thing)
        assert sections[""] and "Args:" not in sections[""], thing
        described = re.findall(r"\w+", " ".join(re.findall(r"^\S.*", sections.get("Parameters", ""), re.MULTILINE)))
        known = [parameter.name for parameter in reference_page.parameters(thing) or ()]
        assert set(described) <= set(known), thing
        assert thing is not nm.Session or sorted(described) == sorted(known)
