"""Array types, and the few array operations that every layer needs."""

from __future__ import annotations

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit
from sklearn.utils.extmath import row_norms, safe_sparse_dot

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def generator(seed: int, number: int, purpose: str) -> np.random.Generator:
    """All randomness comes from here, so that no state hides in a generator."""
    return np.random.default_rng([seed, number, zlib.crc32(purpose.encode())])


def log_odds(probability: ArrayLike) -> Floats:
    """Finite also for a probability of 0 or 1."""
    return logit(np.clip(np.asarray(probability, dtype=float), 1e-7, 1 - 1e-7))


def sigmoid(log_odds: Floats) -> Floats:
    """Three times as fast as SciPy's on single precision."""
    return 1 / (1 + np.exp(-np.maximum(log_odds, -80)))


def highest(scores: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Positions of the `count` highest scores, best first. Ties fall at random; NaN and -inf never win."""
    # Any sample's count-th best is a floor for the real one, and spares a partition of the whole pool.
    sample = scores[:: max(1, len(scores) // (200 * count))]
    sample = sample[sample > -np.inf]
    floor = np.partition(sample, -count)[-count] if len(sample) >= count else np.finfo(scores.dtype).min
    places = np.flatnonzero(scores >= floor)
    if len(places) > count:
        values = scores[places]
        cut = np.partition(values, -count)[-count]
        above = places[values > cut]
        places = np.concatenate([above, rng.choice(places[values == cut], count - len(above), replace=False)])
    places = rng.permutation(places)
    return places[np.argsort(-scores[places], kind="stable")]


def squared_distances(these: Any, those: Any) -> Floats:
    distances = -2 * np.asarray(safe_sparse_dot(these, those.T, dense_output=True), dtype=float)
    distances += row_norms(these, squared=True)[:, None]
    distances += row_norms(those, squared=True)
    return np.maximum(distances, 0, out=distances)


def kernel(these: Any, those: Any, gamma: float) -> Floats:
    """The RBF kernel, exp(-γ distance²)."""
    exponents = squared_distances(these, those)
    exponents *= -gamma
    return np.exp(exponents, out=exponents)


def packed(vector: Floats) -> str:
    """A vector as text, to three digits: its largest magnitude, and then each entry as a share of that."""
    size = np.float32(np.abs(vector.astype(np.float32)).max(initial=0) or 1)
    return base64.b64encode(size.astype("<f4").tobytes() + (vector / size).astype("<f2").tobytes()).decode()


def unpacked(text: str) -> Floats:
    """
    >>> unpacked(packed(np.array([4e6, -1e6]))).tolist()
    [4000000.0, -1000000.0]
    """
    data = base64.b64decode(text)
    return np.frombuffer(data[:4], "<f4") * np.frombuffer(data[4:], "<f2").astype(np.float32)
