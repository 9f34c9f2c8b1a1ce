"""Imports run one way."""

import ast
import subprocess
import sys
from pathlib import Path

import nbmetaal

PACKAGE = Path(nbmetaal.__file__).parent
# A part may import only from the lines below its own.
LAYERS = [
    ["cli"],
    ["lab", "export"],
    ["widgets"],
    ["demo"],
    ["experiments"],
    ["session"],
    ["policies"],
    ["primitives"],
    ["strategies"],
    ["state"],
    ["learners"],
    ["pool", "journal"],
    ["tasks", "stored", "arrays"],
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}


def imported_parts(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{file} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [f"{prefix}{alias.name}".split(".") for alias in node.names]
            yield from (name[1] for name in names if name[0] == "nbmetaal" and len(name) > 1)


def test_no_part_imports_one_above_it():
    upward = []
    for file in PACKAGE.rglob("*.py"):
        part = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if not part.startswith("__"):
            others = set(imported_parts(file)) - {part, "__version__"}
            upward += [(file.name, other) for other in others if DEPTH.get(other, -1) <= DEPTH[part]]
    assert not upward


def test_importing_the_package_loads_no_widget_or_plotting_code():
    program = "import sys, nbmetaal; print(sorted({'anywidget', 'ipywidgets', 'plotly', 'pooch'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
