"""The widgets' JavaScript and CSS."""

from importlib.resources import files


def static(*names: str) -> str:
    """These files as one text. A widget takes a single module, so its scripts share a scope and import nothing."""
    return "\n".join((files("nbmetaal.widgets") / "static" / name).read_text(encoding="utf-8") for name in names)
