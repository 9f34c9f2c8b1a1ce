"""A sentence-transformer as the default learner's source of meaning."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from nbmetaal.core.arrays import Floats
from nbmetaal.features.cache import Arrays, remembered
from nbmetaal.pool.base import progress_bar

CHUNK = 2048  # texts in one cached file, so that an interrupted run goes on where it stopped


@dataclass(frozen=True)
class SentenceEncoder:
    """A sentence-transformers model, by its hub name or its folder.

    Session files do not store it, so that opening a stranger's file fetches and loads nothing.

    Examples
    --------
    >>> nm.learners.SentenceEncoder("all-MiniLM-L6-v2").encode(["a stolen card"]).shape  # doctest: +SKIP
    (1, 384)
    """

    model: str | os.PathLike[str]

    @property
    def name(self) -> str:
        return f"SentenceEncoder({Path(self.model).name!r})"

    def encode(self, texts: Sequence[str], keep: bool = False) -> Floats:
        """A vector for each text. `keep` allows the cache on disk."""
        if len(texts) == 1:
            return _encode_one(self, texts[0])
        parts = []
        with progress_bar(
            desc="Embedding", total=len(texts), unit=" rows", leave=False, disable=len(texts) < 500
        ) as bar:
            for start in range(0, len(texts), CHUNK):
                chunk = list(texts[start : start + CHUNK])
                compute = partial(self._compute, chunk)
                parts.append((remembered(self._identity(chunk), compute) if keep else compute())["vectors"])
                bar.update(len(chunk))
        return np.concatenate(parts)

    def _compute(self, texts: list[str]) -> Arrays:
        vectors = _load(os.fspath(self.model)).encode(texts, normalize_embeddings=True, show_progress_bar=False)
        return {"vectors": vectors.astype(np.float16)}

    def _identity(self, texts: list[str]) -> bytes:
        """A folder's model may be trained further under the same name."""
        changed = max((path.stat().st_mtime for path in Path(self.model).rglob("*")), default=0)
        return json.dumps([os.fspath(self.model), changed, texts]).encode()


@lru_cache(maxsize=4096)
def _encode_one(encoder: SentenceEncoder, text: str) -> Floats:
    """The target and the written examples come back at every fit."""
    return encoder._compute([text])["vectors"]


@lru_cache(maxsize=1)
def _load(model: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise ValueError(
            "SentenceEncoder needs nbmetaal's `transformers` extra: pip install sentence-transformers"
        ) from error
    try:
        return SentenceTransformer(model)
    except (OSError, ValueError) as error:
        raise OSError(
            f"The model {model!r} could not be loaded ({error}). Check the name and the network, or pass its folder."
        ) from error
