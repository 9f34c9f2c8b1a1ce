"""docs/api.md with what the docstrings say. Run this module to rewrite the page below its mark."""

import dataclasses
import inspect
import re
import textwrap
from pathlib import Path
from types import FunctionType

import nbmetaal as nm
from nbmetaal.learners.estimator import DefaultClassifier
from nbmetaal.learners.several_estimator import SeveralClassifier

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
MARK = "<!-- The rest is made from the docstrings by: python -m tests.reference_page -->"
MODULES = "policies", "primitives", "strategies", "learners", "demo", "experiments"
ESTIMATORS = {"DefaultClassifier": DefaultClassifier, "SeveralClassifier": SeveralClassifier}
# Their members are for users. Those of the others are called by the loop, and docs/extending.md has them.
WITH_MEMBERS = {nm.Session, nm.Race, nm.Dashboard, nm.experiments.Experiment, nm.experiments.Results}
WITH_MEMBERS |= set(ESTIMATORS.values())
INTERNAL = "adopt", "judge", "odd_shares"  # the package calls these on an estimator


def public_names():
    """By the heading of each part of the page, its functions and classes under the names that a user writes."""
    parts = {"`nm`": {f"nm.{name}": getattr(nm, name) for name in ["Session", *dir(nm)]}, "Models": ESTIMATORS}
    for title in MODULES:
        module = getattr(nm, title)
        parts[f"`nm.{title}`"] = {f"nm.{title}.{name}": getattr(module, name) for name in module.__all__}
    return {title: {name: each for name, each in part.items() if is_defined(each)} for title, part in parts.items()}


def is_defined(thing):
    """Whether it is a function or a class, and no constant, module or type alias."""
    return isinstance(inspect.unwrap(thing), type | FunctionType)


def members(thing):
    ours = [base for base in thing.__mro__ if base.__module__.startswith("nbmetaal")] if thing in WITH_MEMBERS else []
    defined = {name: member for base in reversed(ours) for name, member in vars(base).items() if name[0] != "_"}
    described = {name: each for name, each in defined.items() if each.__doc__ and name not in INTERNAL}
    return {name: each for name, each in described.items() if isinstance(each, property | FunctionType)}


def sections(thing):
    """A numpydoc docstring's description, under "", and its sections."""
    description, *rest = re.split(r"\n\n(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(thing.__doc__ or ""))
    return {"": description} | dict(zip(rest[::2], rest[1::2], strict=True))


def parameters(thing):
    if isinstance(thing, property) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return None
    return [each for name, each in inspect.signature(thing).parameters.items() if name != "self"]


def call(name, thing):
    def shown(parameter):
        default = parameter.default
        if dataclasses.is_dataclass(thing) and repr(default) == "<factory>":
            default = thing.__dataclass_fields__[parameter.name].default_factory()
        is_long = default is not parameter.empty and len(repr(default)) > 30
        return parameter.replace(annotation=parameter.empty, default=... if is_long else default)

    listed = parameters(thing)
    return name if listed is None else f"{name}{inspect.Signature(map(shown, listed))}".replace("=Ellipsis", "=...")


def entry(heading, name, thing):
    parts, signature = sections(thing), call(name, thing)
    is_short = len(signature) <= 100
    blocks = [f"{heading} `{signature if is_short else name}`"]
    if not is_short:
        blocks.append(f"```text\n{textwrap.fill(signature, 110, subsequent_indent='    ')}\n```")
    blocks.append(parts.pop(""))
    for title, text in parts.items():
        if title == "Examples":
            blocks.append(f"```pycon\n{text}\n```")
        else:
            described = re.findall(r"^(\S.*)\n((?:    .*\n?)+)", text, re.MULTILINE)
            blocks.append("\n".join(f"- `{names}`: {' '.join(meaning.split())}" for names, meaning in described))
    return "\n\n".join(blocks)


def current_page():
    blocks = [PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK]
    for title, things in public_names().items():
        blocks.append(f"## {title}")
        for name, thing in things.items():
            blocks.append(entry("###", name, thing))
            owner = name.rpartition(".")[2]
            blocks += [entry("####", f"{owner}.{each}", member) for each, member in members(thing).items()]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
