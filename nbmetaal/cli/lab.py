"""`nbmetaal lab`: a starter notebook for the data, opened in JupyterLab."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat

from nbmetaal.core.classes import Target, as_target
from nbmetaal.core.folding import fold
from nbmetaal.features.sentence_encoder import SentenceEncoder
from nbmetaal.pool.account import account
from nbmetaal.pool.columns import UnclearColumnsError, evident_columns
from nbmetaal.pool.papers import paper_text
from nbmetaal.pool.pictures import picture_columns
from nbmetaal.pool.prepare import evident_pictures, pool_of, sources_of, table_of
from nbmetaal.pool.tables import as_list

# The words above the panel are few, so that a laptop's screen holds both.
DEMO_TITLE = """\
**Try nbmetaal.** Find the few reports of fraud among 4,000 synthetic messages to a bank."""
TITLE = """\
**Label your data.** `target` below should describe the rows that you are looking for. It guides the first questions."""
HOW = """

Choose **Run > Run All Cells**, click the panel, and answer with the keys on its buttons. Each answer is saved \
at once: run the cells again another day to go on where you stopped."""
FIND_ALL = "goal=nm.FindAll(recall=0.95),"
OTHER_SESSIONS = "This is a new session. The answers that you gave on this file with other options are in {}."
OTHER_FILES = (
    "This is a new session. To go on with the answers that you gave on some of these files, open {} and change "
    "its list of files."
)
RESULTS = """\
## Take the results
Run any of these in a new cell, at any time:

```python
session.labels()                # your answers, as a DataFrame
session.export("labelled.csv")  # your table, with label, probability, prediction and decision
model = session.model()         # a fitted scikit-learn estimator
session.save_model("my.model")  # for nm.load_model, and for the command: nbmetaal predict my.model IN OUT
session.report("report.html")   # one page to hand to a colleague
```"""


def lab(files: Sequence[str], port: int | None = None, jupyter: Sequence[str] = (), **options: Any) -> None:
    """Write the starter notebook if it is not there yet, and run JupyterLab on it until interrupted."""
    from jupyterlab.labapp import LabApp

    notebook = starter(files, Path.cwd(), **options)
    print(f"Opening {notebook.name} in JupyterLab.", flush=True)
    address = f"--LabApp.default_url=/lab/tree/{quote(notebook.name)}"
    arguments = [address, *([f"--port={port}"] if port else []), *jupyter]
    LabApp.launch_instance(arguments)  # type: ignore[no-untyped-call]


def starter(files: str | Path | Sequence[str] | None, folder: Path, **options: Any) -> Path:
    """The notebook for these files, or for the demo: the one made earlier, or a new one under a free name.

    `options` are those of the command. Another goal goes on in the same session, so it gets no notebook of its own.
    """
    find_all = options.pop("find_all", False)
    options = {name: value for name, value in options.items() if value or name == "header"}
    if "classes" in options and "target" in options:
        raise ValueError("Pass --target for one class or --class for several, not both.")
    paths = list(dict.fromkeys(Path(str(name)).expanduser().resolve() for name in as_list(files)))
    if not paths and options:
        raise ValueError(f"--{next(iter(options))} needs a FILE. The demo has its own.")
    names = [_address(path, folder.resolve()) for path in paths]
    data = names if len(names) > 1 else next(iter(names), None)
    mark = {"data": data, "options": options}
    stems = "-".join(sorted({path.stem for path in paths})) if paths else "nbmetaal-demo"
    stem = re.sub(r"\W+", "-", stems)[:50].strip("-") or "labelling"
    earlier = []  # for the same data
    for number in itertools.count(1):
        notebook = folder / f"{stem}{f'-{number}' if number > 1 else ''}.ipynb"
        if not notebook.exists():
            break
        if _files_of(made_for := _mark_of(notebook)) == set(names):
            if _plain(options).items() <= _plain(made_for.get("options", {})).items():
                if find_all and FIND_ALL not in notebook.read_text(encoding="utf-8").replace(f"# {FIND_ALL}", ""):
                    print(f"To find every row that fits, add {FIND_ALL} to the session in {notebook.name}.", flush=True)
                return notebook
            earlier.append(notebook.name)
    session_file = notebook.with_suffix(".nbmetaal").name
    if not paths:
        arguments = [
            "nm.demo.messages(),",
            f"{session_file!r},",
            "target=nm.demo.TARGET,",
            "guidelines=nm.demo.GUIDELINES,",
        ]
    else:
        arguments = [f"{data!r},", f"{session_file!r},", *_arguments(paths, **options)]
    arguments.append(
        FIND_ALL if find_all else f"# {FIND_ALL}  # to find every row that fits, rather than train a model"
    )
    title = TITLE if paths else DEMO_TITLE
    if earlier:
        print(OTHER_SESSIONS.format(" and ".join(earlier)), flush=True)
        title += "\n\n" + OTHER_SESSIONS.format(" and ".join(f"[{name}]({quote(name)})" for name in earlier))
    marks = {other.name: _files_of(_mark_of(other)) for other in sorted(folder.glob("*.ipynb"))}
    for name in (name for name, own in marks.items() if own and own & set(names) and own != set(names)):
        print(said := OTHER_FILES.format(name), flush=True)
        title += f"\n\n{said.replace(name, f'[{name}]({quote(name)})')}"
    _write(notebook, title, arguments, mark)
    return notebook


def _plain(options: dict[str, Any]) -> dict[str, str]:
    """Options without what a person changes when they type them again: capitals, spacing and a full stop."""
    return {name: fold(str(value)).rstrip(".!") for name, value in options.items()}


def _address(path: Path, folder: Path) -> str:
    """Relative where it can be, so that the folder may move; but a leading ~ would be taken for the home folder."""
    relative = str(path.relative_to(folder)) if path.is_relative_to(folder) else "~"
    return str(path) if relative.startswith("~") else relative


def _arguments(
    paths: list[Path],
    target: Target | None = None,
    classes: Sequence[str] = (),
    multilabel: bool = False,
    text: Any = None,
    encoder: str | None = None,
    **reading: Any,
) -> list[str]:
    """The rest of the call to `Session`. The files are read here, so that a fault shows before JupyterLab starts."""
    if classes:
        target = as_target(
            {name.strip(): about.strip() for name, _, about in (each.partition("=") for each in classes)}
        )
    if encoder:
        SentenceEncoder(encoder).pinned()
    sources = sources_of(paths, as_list(text), **reading)
    table, remark = table_of(paths, sources), ""
    of_papers = None if text else paper_text(table, is_known=any(source.text for source in sources))
    pictures = (picture_columns(table) or [None])[-1] if encoder == "images" else None
    is_evident = sources[0].is_folder or pictures or evident_pictures(table)
    named: dict[str, Any] = {"text": text}
    if not (text or of_papers or is_evident):
        try:
            evident_columns(table)  # left unnamed, they bring the numbers and dates beside a text
        except UnclearColumnsError as error:
            named, remark = error.guess, "  # a guess: keep the columns that the model should read"
    pool = pool_of(table, sources, named.get("text"), named.get("features"), None, (), None, None if text else pictures)
    print(*account(pool), sep="\n", flush=True)
    return [
        f"target={target!r}," + ("" if target else '  # such as "a customer reports fraud on their account"'),
        *["multilabel=True,"] * multilabel,
        *[f"encoder={encoder!r},"] * bool(encoder),
        # A later export of papers may bring abstracts, or other names.
        *(f"{role}={names!r},{remark}" for role, names in pool.columns.items() if not of_papers),
        *(f"{name}={value!r}," for name, value in reading.items()),
    ]


def _write(notebook: Path, title: str, arguments: list[str], mark: dict[str, Any]) -> None:
    new: Any = nbformat.v4
    call = "".join(f"    {argument}\n" for argument in arguments)
    cells = [
        new.new_markdown_cell(title + HOW),
        new.new_code_cell(f"import nbmetaal as nm\n\nsession = nm.Session(\n{call})\nnm.Workbench(session)"),
        new.new_markdown_cell(RESULTS),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    content = new.new_notebook(cells=cells, metadata={"kernelspec": kernel, "nbmetaal": mark})
    with notebook.open("x", encoding="utf-8") as file:
        json.dump(content, file, indent=1)


def _files_of(mark: dict[str, Any]) -> set[Any] | None:
    return set(as_list(mark["data"])) if "data" in mark else None


def _mark_of(notebook: Path) -> dict[str, Any]:
    """What a starter notebook was made for; nothing for any other file."""
    try:
        return dict(json.loads(notebook.read_bytes())["metadata"]["nbmetaal"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}
