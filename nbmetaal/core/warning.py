"""Warnings that name the user's own line, however deep in the package they arise."""

import inspect
import warnings


def warn(message: str) -> None:
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("nbmetaal."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)
