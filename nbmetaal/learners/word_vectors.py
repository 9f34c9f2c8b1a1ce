"""Pretrained vectors for any word, as sums of WordLlama's token embeddings (MIT licence).

The two files are read straight from the installed wheel. Importing `wordllama` would reconfigure
logging, and its loader may go to the network.
"""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from scipy import sparse

from nbmetaal.arrays import Floats

LONGEST_WORD = 24  # what is longer is a code or an address, whose many pieces would drown the text


def _wheel_file(name: str) -> Path:
    return Path(str(distribution("wordllama").locate_file(f"wordllama/{name}")))


@cache
def token_vectors() -> Floats:
    return load_file(_wheel_file("weights/l2_supercat_256.safetensors"))["embedding.weight"].astype(np.float32)


@cache
def _byte_pair_model() -> tuple[dict[str, int], dict[str, int]]:
    model = json.loads(_wheel_file("tokenizers/l2_supercat_tokenizer_config.json").read_bytes())["model"]
    return model["vocab"], {pair: rank for rank, pair in enumerate(model["merges"])}


@lru_cache(maxsize=2**15)  # the words of written examples come back at every fit
def tokens(word: str) -> list[int]:
    """Byte-pair encoding: join the best-ranked pair of neighbours until none is known."""
    numbers, ranks = _byte_pair_model()
    marked = f"▁{word[:LONGEST_WORD]}"
    parts = [marked] if marked in numbers else list(marked)
    while len(parts) > 1:
        rank, at = min((ranks.get(f"{a} {b}", math.inf), at) for at, (a, b) in enumerate(pairwise(parts)))
        if rank == math.inf:
            break
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
    names = ([part] if part in numbers else [f"<0x{byte:02X}>" for byte in part.encode()] for part in parts)
    return [numbers[name] for group in names for name in group]


def token_counts(words: Sequence[str]) -> Any:
    """A line for each word, which times `token_vectors` is its vector. Names are known only with a capital."""
    columns, starts = [], [0]
    for word in words:
        columns += tokens(word) + tokens(word.capitalize())
        starts.append(len(columns))
    shape = len(words), len(token_vectors())
    return sparse.csr_matrix((np.ones(len(columns), dtype=np.float32), columns, starts), shape=shape)
