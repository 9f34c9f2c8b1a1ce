"""Which pretrained model encodes the rows, down to its revision. `pretrained.py` runs it."""

from __future__ import annotations

import hashlib
import importlib.util
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from nbmetaal.core.arrays import Floats
from nbmetaal.features.blocks import unit_rows
from nbmetaal.features.pretrained import vectors_of
from nbmetaal.pool.pictures import Picture

CHOSEN = {
    "english": "sentence-transformers/all-MiniLM-L6-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "images": "google/siglip2-base-patch16-224",
}
# For models that were trained with a prefix, and whose files do not name it.
PREFIXES = {r"(?<![a-z0-9])e5-(small|base|large)(?!-instruct)": "query: ", r"nomic-embed-text": "classification: "}
NO_EXTRA = "An encoder needs nbmetaal's `transformers` extra, which is: pip install sentence-transformers"


@dataclass(frozen=True)
class SentenceEncoder:
    """A pretrained model of texts or pictures. Wherever one is taken, its `model` alone will do.

    Parameters
    ----------
    model
        "english", "multilingual", "images", a name on the Hugging Face hub, or a folder.
    revision
        A commit, tag or branch on the hub. By default it is the one that a file records, or else the latest.
    prefix
        What to put before each text, where the model needs one that nbmetaal does not know.
    every_row
        Whether to encode all rows even of a large table, however long that takes.

    Examples
    --------
    >>> nm.learners.SentenceEncoder("english").model
    'sentence-transformers/all-MiniLM-L6-v2'
    >>> nm.learners.SentenceEncoder("english").encode(["a stolen card"]).shape  # doctest: +SKIP
    (1, 384)
    """

    model: str | os.PathLike[str]
    _: KW_ONLY
    revision: str | None = None
    prefix: str | None = None
    every_row: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.model, str | os.PathLike) and os.fspath(self.model).strip()):
            raise ValueError(
                f'encoder= takes "english", "multilingual", "images", a hub name or a folder; got {self.model!r}.'
            )
        if isinstance(self.model, str) and self.model in CHOSEN:
            object.__setattr__(self, "model", CHOSEN[self.model])
        elif isinstance(self.model, os.PathLike) or Path(self.model).expanduser().is_dir():
            object.__setattr__(self, "model", Path(self.model).expanduser().resolve())

    @classmethod
    def of(cls, given: Any) -> SentenceEncoder:
        return given if isinstance(given, cls) else cls(given)

    @property
    def name(self) -> str:
        """A folder's has no path, since files that hold it are passed on."""
        return self.model if isinstance(self.model, str) else Path(self.model).name

    def encode(self, items: Sequence[str | Path], keep: bool = False) -> Floats:
        """A vector for each text, or for each picture's `Path`. `keep` allows the cache on disk."""
        each = vectors_of(self.pinned(), [Picture.of(item) if isinstance(item, Path) else item for item in items], keep)
        return unit_rows(np.array([passages.mean(axis=0, dtype=np.float32) for passages in each]))

    def pinned(self) -> SentenceEncoder:
        """With its exact revision and its prefix. A folder's revision is a hash of its files."""
        with self.loading():
            if isinstance(self.model, str):
                revision, names = _commit(self.model, self.revision), self.model
            else:
                revision, names = _digest(Path(self.model)), _names_in(Path(self.model))
        known = next((prefix for pattern, prefix in PREFIXES.items() if re.search(pattern, names.lower())), None)
        return replace(self, revision=revision, prefix=known if self.prefix is None else self.prefix)

    @contextmanager
    def loading(self) -> Iterator[None]:
        if not importlib.util.find_spec("sentence_transformers"):
            raise MissingExtraError(NO_EXTRA)
        try:
            yield
        except (OSError, ValueError) as error:
            raise OSError(
                f"The model {os.fspath(self.model)!r} could not be loaded ({error}). Check the name and the network, "
                f"or pass its folder. The short names are {', '.join(map(repr, CHOSEN))}."
            ) from error

    def record(self) -> dict[str, Any]:
        """What a session file or a model file holds of a pinned encoder."""
        return {"model": self.name, "revision": self.revision, "prefix": self.prefix, "every_row": self.every_row}


class MissingExtraError(ValueError):
    """What runs an encoder is not installed."""


class OtherEncoderError(ValueError):
    """It completes a sentence about a file."""


def recorded_encoder(record: Mapping[str, Any], given: SentenceEncoder | None) -> SentenceEncoder:
    """The encoder that a file was made with. Only the chosen models load at a file's word; another must be `given`."""
    name, revision, prefix = record["model"], record["revision"], record["prefix"]
    was = f"was made with the encoder {name!r} at revision {revision[:12]}"
    if given is None:
        if name not in CHOSEN.values():
            raise OtherEncoderError(f"{was}, which a file does not load by itself. Pass it again as encoder=.")
        return SentenceEncoder(name, revision=revision, prefix=prefix, every_row=record["every_row"])
    if given.model == name and given.revision is None:
        given = replace(given, revision=revision)
    given = replace(given, prefix=prefix if given.prefix is None else given.prefix).pinned()
    if given.revision != revision:
        raise OtherEncoderError(f"{was}, and this is {given.name!r} at {given.revision!s:.12}. Pass its own encoder=.")
    if (given.prefix or "") != (prefix or ""):
        raise OtherEncoderError(f"{was}, and with the prefix {prefix!r}. Leave prefix= out.")
    return replace(given, prefix=prefix, every_row=given.every_row or record["every_row"])


@lru_cache
def _commit(model: str, revision: str | None) -> str:
    """The hub's cache keeps each commit's files in a folder of that name. Without a network it answers from there."""
    from huggingface_hub import hf_hub_download

    if revision and re.fullmatch("[0-9a-f]{40}", revision):
        return revision
    name = model if "/" in model else f"sentence-transformers/{model}"
    try:
        return Path(hf_hub_download(name, "config.json", revision=revision)).parent.name
    except OSError:  # the oldest models have no owner in their name, and those of static vectors have no config.json
        file = "modules.json" if "/" in model else "config.json"
        return Path(hf_hub_download(model, file, revision=revision)).parent.name


def _digest(folder: Path) -> str:
    """Of the model's files and its modules', but not of its card or of the checkpoints of its training."""
    paths = sorted([*folder.glob("[!.]*"), *folder.glob("[0-9]*_*/[!.]*")], key=Path.as_posix)
    files = [path for path in paths if path.is_file() and path.suffix != ".md"]
    if not any(path.name in ("config.json", "modules.json") for path in files):
        raise FileNotFoundError("it is no folder with a config.json")
    digests = (_of_file(path, (status := path.stat()).st_mtime_ns, status.st_size) for path in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()


@lru_cache
def _of_file(path: Path, changed: int, size: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _names_in(folder: Path) -> str:
    """Its own, and that of the model which its card says that it is or derives from."""
    card = path.read_text("utf-8", "replace") if (path := folder / "README.md").is_file() else ""
    return " ".join([folder.name, *re.findall(r"^(?:base_model|- name):\s+(.*)", card, re.MULTILINE)])
