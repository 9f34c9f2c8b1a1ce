"""The scripts are ES modules that a browser could load as they are."""

import re
from importlib.resources import files

import pytest

from nbmetaal.widgets.assets import IMPORT, modules, static

SCRIPTS = sorted(file.name for file in (files("nbmetaal.widgets") / "static").iterdir() if file.name.endswith(".js"))


def test_every_script_belongs_to_a_widget_and_none_imports_itself_in_the_end():
    used = modules("panel.js") | modules("figure.js") | modules("workbench.js")
    assert sorted([*used, "link.js"]) == SCRIPTS


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_imports_what_it_uses_from_a_module_that_exports_it(name):
    source = static(name)
    imports = re.findall(r'^import \{ (.*) \} from "\./(.*)";$', source, re.MULTILINE)
    assert len(imports) == len(re.findall("^import ", source, re.MULTILINE)) == len(IMPORT.findall(source))
    for names, other in imports:
        for each in names.split(", "):
            assert re.search(rf"^export (const|(async )?function) {each}\b", static(other), re.MULTILINE), each
            assert len(re.findall(rf"\b{each}\b", source)) > 1, f"{each} is not used"
