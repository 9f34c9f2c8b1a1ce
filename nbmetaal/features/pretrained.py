"""Running a pretrained model: a vector for each picture, and for each passage of a text.

A vector never depends on what was encoded beside it, so it makes no difference what the caches hold.
"""

from __future__ import annotations

import hashlib
import itertools
import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from nbmetaal.core.arrays import Floats
from nbmetaal.features.cache import VectorFile
from nbmetaal.pool.base import progress_bar

FORMAT = "vectors 1"  # change it with anything that changes a vector
PASSAGE, OVERLAP = 200, 24  # tokens; a model that can read more would blur one relevant paragraph into the rest
STEP, PICTURE = 60_000, 4_000  # characters that are encoded and saved together, and as how many a picture counts
CAPTION = 64  # tokens, to which SigLIP's texts were padded in its training
REMEMBERED = 200_000  # texts or pictures in memory, for each encoder

_LOCK = threading.RLock()  # a tokenizer serves one thread at a time


class Pinned(Protocol):
    """A `SentenceEncoder` whose revision is known."""

    @property
    def model(self) -> str | os.PathLike[str]: ...
    @property
    def revision(self) -> str | None: ...
    @property
    def prefix(self) -> str | None: ...
    def loading(self) -> AbstractContextManager[None]: ...


def vectors_of(encoder: Pinned, items: Sequence[Any], keep: bool = False) -> list[Floats]:
    """For each text or picture, a line for each of its passages. `keep` allows the cache on disk."""
    identity = repr((FORMAT, encoder.revision, encoder.prefix))
    known = _memory(identity)
    found: dict[Any, Any] = {item: known.get(item) for item in items}
    lacking = {_key(item): item for item, vectors in found.items() if vectors is None}
    file = VectorFile(identity if keep and lacking else None)
    new = {lacking.pop(key): vectors for key, vectors in file.read(list(lacking)).items()}
    steps = list(_steps(list(lacking.values())))
    with progress_bar(desc="Encoding", total=len(lacking), unit=" rows", leave=False, disable=len(steps) < 2) as bar:
        for step in steps:
            with _LOCK:
                vectors = dict(zip(step, _encode(encoder, step), strict=True))
                known |= vectors
            file.write({_key(item): own for item, own in vectors.items()})
            found |= vectors
            bar.update(len(step))
    with _LOCK:
        known |= new
        for item in list(itertools.islice(known, max(0, len(known) - REMEMBERED))):
            del known[item]
    found |= new
    return [found[item] for item in items]


def reads(encoder: Pinned, kind: str) -> bool:
    """Whether it takes a "text", or an "image"."""
    return kind in _model(encoder).modalities


def first_passages(encoder: Pinned, texts: Sequence[str]) -> Floats:
    """As much of each text as the model takes, with no prefix: what model files of format 1 were fitted on."""
    with _LOCK:
        return _run(_model(encoder), list(texts), batch_size=32)


@lru_cache(maxsize=2)
def _memory(identity: str) -> dict[Any, Floats]:
    return {}


def _key(item: Any) -> bytes:
    content = item.encode(errors="surrogatepass") if isinstance(item, str) else b"\xff" + item.digest
    return hashlib.blake2b(content, digest_size=16).digest()


def _steps(items: list[Any]) -> Iterator[list[Any]]:
    """Texts of like length go together, which fills the batches."""
    sizes = np.array([len(item) + 1 if isinstance(item, str) else PICTURE for item in items], dtype=int)
    order = np.argsort(sizes, kind="stable")
    for step in np.split(order, np.flatnonzero(np.diff(sizes[order].cumsum() // STEP)) + 1) if items else ():
        yield [items[place] for place in step]


def _encode(encoder: Pinned, items: list[Any]) -> list[Floats]:
    model = _model(encoder)
    if not isinstance(items[0], str):
        return list(_run(model, [picture.image() for picture in items])[:, None])
    if "siglip" in getattr(getattr(model[0], "config", None), "model_type", ""):
        padded = {"text": {"padding": "max_length", "max_length": CAPTION, "truncation": True}}
        return list(_run(model, [text.lower() for text in items], processing_kwargs=padded)[:, None])
    prefix = encoder.prefix
    if prefix is None:
        prefix = next(filter(None, map(model.prompts.get, (model.default_prompt_name, "document", "passage"))), "")
    passages = [_passages(model, text) for text in items]
    flat = np.array([passage for own in passages for passage in own], dtype=object)
    # Padding changes the last bits of a vector, so a batch holds texts of one length.
    lengths = np.array([len(_spans(model, (prefix + passage).strip())) for passage in flat])
    batches = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
    vectors = np.concatenate([_run(model, flat[rows].tolist(), prompt=prefix, batch_size=32) for rows in batches])
    return np.split(vectors[np.argsort(np.concatenate(batches))], np.cumsum([len(own) for own in passages])[:-1])


def _passages(model: Any, text: str) -> list[str]:
    """Of even length, and overlapping so that a sentence on a border stands whole in one."""
    text = text.strip()
    most = min(PASSAGE, (model.max_seq_length or PASSAGE) * 7 // 8)  # with room for a prefix
    if len(text.encode(errors="replace")) <= most or len(spans := _spans(model, text)) <= most:
        return [text]
    overlap = min(OVERLAP, most // 4)
    count = -(-(len(spans) - overlap) // (most - overlap))
    starts = np.linspace(0, len(spans) - overlap, count + 1).astype(int).tolist()
    return [text[spans[start][0] : spans[end + overlap - 1][1]].strip() for start, end in itertools.pairwise(starts)]


def _spans(model: Any, text: str) -> list[tuple[int, int]]:
    """Where each token stands."""
    if not callable(model.tokenizer):  # that of static vectors
        return model.tokenizer.encode(text, add_special_tokens=False).offsets
    return model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)["offset_mapping"]


def _run(model: Any, inputs: list[Any], batch_size: int = 1, **options: Any) -> Floats:
    """A batch of pictures is no quicker, and changes the last bits of their vectors."""
    vectors = model.encode(inputs, batch_size=batch_size, normalize_embeddings=True, show_progress_bar=False, **options)
    return vectors.astype(np.float16)


def _model(encoder: Pinned) -> Any:
    with _LOCK, encoder.loading():
        return _load(os.fspath(encoder.model), encoder.revision)


@lru_cache(maxsize=2)
def _load(model: str, revision: str | None) -> Any:
    """In single precision, since half is slow on most processors. A folder's revision only keys the cache."""
    from sentence_transformers import SentenceTransformer

    # SigLIP's files draw two warnings about tokens that an encoder never uses.
    logging.getLogger("transformers.configuration_utils").addFilter(_is_of_use)
    return SentenceTransformer(model, revision=revision, model_kwargs={"dtype": "float32"})


def _is_of_use(record: logging.LogRecord) -> bool:
    return "os_token_id must be" not in record.getMessage()
