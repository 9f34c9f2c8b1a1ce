"""The widgets' JavaScript and CSS."""

import json
import re
from importlib.resources import files

IMPORT = re.compile(r' from "\./(.+?)";')  # as in link.js


def static(name: str) -> str:
    return (files("nbmetaal.widgets") / "static" / name).read_text(encoding="utf-8")


def script(entry: str) -> str:
    """A module and those that it imports, unchanged, as the one text that a widget takes."""
    return f"{static('link.js')}\nexport default linkedWhenShown({json.dumps(modules(entry))}, {json.dumps(entry)});"


def modules(entry: str) -> dict[str, str]:
    found = {entry: static(entry)}
    for name in IMPORT.findall(found[entry]):
        found |= modules(name)
    return found
