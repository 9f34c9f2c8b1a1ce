"""The `nbmetaal` command. Each subcommand imports its work only when it is run."""

from __future__ import annotations

import argparse
import pkgutil
import sys
from collections.abc import Sequence
from typing import Any

from nbmetaal import __version__


def parser() -> argparse.ArgumentParser:
    """Each subcommand names a function in `action`, which is called with the options as keywords."""
    root = argparse.ArgumentParser(prog="nbmetaal", description="Build a classifier for a rare class.")
    root.add_argument("--version", action="version", version=f"nbmetaal {__version__}")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser(
        "lab",
        help="label files in JupyterLab",
        epilog="Other options, such as --no-browser, go to JupyterLab.",
        allow_abbrev=False,
    )
    command.set_defaults(action="nbmetaal.cli.lab:lab", jupyter=[])
    command.add_argument(
        "files", nargs="*", metavar="FILE", help="the data, in files or a folder; none for a synthetic demo"
    )
    command.add_argument("--target", metavar="SENTENCE", help="a description of the class to find")
    command.add_argument(
        "--class", dest="classes", action="append", metavar="NAME=SENTENCE", help="one of several classes; repeat it"
    )
    command.add_argument("--multilabel", action="store_true", help="a row can be of several of those classes")
    command.add_argument(
        "--find-all", action="store_true", help="find every row that fits, as for a review, rather than train a model"
    )
    command.add_argument(
        "--encoder", metavar="NAME", help="a pretrained model: english, multilingual, images, a hub name or a folder"
    )
    _add_reading(command)
    command.add_argument("--port", type=int, help="the port that JupyterLab listens on")

    command = commands.add_parser("predict", help="add a model's probabilities and predictions to a file")
    command.set_defaults(action="nbmetaal.cli.predict:predict")
    command.add_argument("model", metavar="MODEL", help="a file from save_model, or a session file")
    command.add_argument("data", metavar="IN", help="any file or folder that a session reads")
    command.add_argument("out", metavar="OUT", help=".csv, .tsv, .xlsx, .jsonl, .parquet or .ris")
    command.add_argument("--table", metavar="FILE", help="for a session file: the table that it was labelled on")
    command.add_argument("--encoder", metavar="NAME", help="the model's encoder, if that is a hub name or a folder")
    command.add_argument("--embeddings", metavar="FILE", help="a .npy file with your own vector for each row of IN")
    cut = command.add_mutually_exclusive_group()
    cut.add_argument("--threshold", type=float, metavar="P", help="flag the rows above this probability")
    cut.add_argument("--top", type=int, metavar="N", help="flag the N likeliest rows")
    command.add_argument("--explain", action="store_true", help="add each flagged row's strongest reasons")
    command.add_argument("--raw", action="store_true", help="put no apostrophe before cells that look like formulas")
    command.add_argument("--force", action="store_true", help="replace OUT if it is not an earlier file of predictions")
    _add_reading(command)

    command = commands.add_parser("reproduce", help="rerun an experiment and write its table")
    command.set_defaults(action="nbmetaal.experiments.reproduce:reproduce")
    command.add_argument("name", nargs="?", metavar="NAME", help="the experiment; leave it out to list them")
    command.add_argument("--out", default="results", metavar="FOLDER", help="where the table goes (%(default)s)")
    command.add_argument(
        "--only", action="append", default=[], metavar="AXIS=VALUES", help="a part of the grid, such as seed=0,1"
    )
    command.add_argument("--workers", type=int, default=-1, metavar="N", help="processes (one for each core)")
    command.add_argument("--dask", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")
    command.add_argument("--runs", metavar="FOLDER", help="where finished runs are kept (your cache folder)")

    command = commands.add_parser("export", help="write the answers that a session file holds, also a damaged one")
    command.set_defaults(action="nbmetaal.cli.export:export")
    command.add_argument("session", metavar="SESSION", help="the session file")
    command.add_argument("out", nargs="?", metavar="OUT", help=".csv, .tsv, .xlsx, .jsonl or .parquet (CSV to stdout)")
    command.add_argument("--force", action="store_true", help="replace OUT if it exists")
    return root


def _add_reading(command: argparse.ArgumentParser) -> None:
    command.add_argument("--text", action="append", metavar="COLUMN", help="a column to read; may be repeated")
    command.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    command.add_argument("--encoding", metavar="NAME", help="the file's encoding, where it is not recognised")
    command.add_argument("--separator", metavar="SIGN", help="the character between cells, where it is not recognised")
    command.add_argument(
        "--header",
        type=lambda word: {"yes": True, "no": False}[word] if word in ("yes", "no") else int(word),
        default=argparse.SUPPRESS,
        metavar="yes|no|N",
        help="whether the first row holds the names, or the number of rows above them",
    )


def _parted(files: list[str], others: list[str], arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The data's files, wherever they stand among the options, and what is for JupyterLab."""
    from jupyterlab.labapp import LabApp

    def is_file(word: str) -> bool:
        before = arguments[arguments.index(word) - 1]
        takes_value = before in others and before.startswith("-") and "=" not in before
        return not word.startswith("-") and (not takes_value or before.lstrip("-") in LabApp.flags)

    loose = sorted([*files, *others], key=arguments.index)
    return [word for word in loose if is_file(word)], [word for word in loose if not is_file(word)]


def main(arguments: Sequence[str] | None = None) -> int:
    known, others = parser().parse_known_args(arguments)
    options: dict[str, Any] = vars(known) if "jupyter" in known else vars(parser().parse_args(arguments))
    if "jupyter" in known:
        options["files"], options["jupyter"] = _parted(
            known.files, others, sys.argv[1:] if arguments is None else arguments
        )
    try:
        return pkgutil.resolve_name(options.pop("action"))(**options) or 0
    except (ValueError, OSError) as error:
        print(f"nbmetaal: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("nbmetaal: interrupted.", file=sys.stderr)
        return 130
