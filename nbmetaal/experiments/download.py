"""Fetching the public data sets, once."""

from __future__ import annotations

import os
import zipfile
from importlib.resources import files
from pathlib import Path
from typing import Any

import pooch

# The archive's bytes differ between mirrors, so its loader checks the structure instead of a hash.
NADS_FILE = "NewsAggregatorDataset.zip"
NADS_ADDRESS = f"https://archive.ics.uci.edu/ml/machine-learning-databases/00359/{NADS_FILE}"

SOURCES: dict[str, tuple[str | None, str]] = {NADS_FILE: (None, NADS_ADDRESS)} | {
    name: (digest, address)
    for name, digest, address in map(str.split, files(__package__).joinpath("registry.txt").read_text().splitlines())
}


class MissingDataError(OSError):
    """A data set is not in the data folder and could not be downloaded."""


def data_folder() -> Path:
    """The folder that NBMETAAL_DATA names, or else one in the user's cache."""
    return Path(os.environ.get("NBMETAAL_DATA") or pooch.os_cache("nbmetaal") / "data").expanduser().resolve()


def _download(address: str, file: str, owner: Any) -> None:
    pooch.HTTPDownloader(progressbar=True)(address, file, owner)
    # With no hash to fail, a broken archive would be kept for good.
    if address.endswith(".zip") and not zipfile.is_zipfile(file):
        raise ValueError(f"{address} is not a whole archive.")


def fetch(name: str) -> Path:
    """The path of a data file, downloaded with a progress bar if it is not there or not intact."""
    digest, address = SOURCES[name]
    try:
        return Path(pooch.retrieve(address, digest, fname=name, path=data_folder(), downloader=_download))
    except (OSError, ValueError) as error:
        cause = "it arrived damaged" if isinstance(error, ValueError) else type(error).__name__
        raise MissingDataError(
            f"{name} could not be downloaded ({cause}). Try again, or get it from {address} and put it at "
            f"{data_folder() / name}. The variable NBMETAAL_DATA can name another folder."
        ) from error
