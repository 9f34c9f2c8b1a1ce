"""The `nbmetaal` command. Each subcommand imports its work only when it is run."""

from __future__ import annotations

import argparse
import pkgutil
import sys
from collections.abc import Sequence


def parser() -> argparse.ArgumentParser:
    """Each subcommand names a function in `action`, which is called with the options as keywords."""
    root = argparse.ArgumentParser(prog="nbmetaal", description="Build a classifier for a rare class.")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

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
    return root


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(parser().parse_args(arguments))
    try:
        return pkgutil.resolve_name(options.pop("action"))(**options) or 0
    except (ValueError, OSError) as error:
        print(f"nbmetaal: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("nbmetaal: interrupted.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
