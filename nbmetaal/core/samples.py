"""A sample: rows drawn with known chances, and the rows that it could have drawn."""

from __future__ import annotations

import base64
import hashlib
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from nbmetaal.core.arrays import Bools, Ints
from nbmetaal.core.folding import fold
from nbmetaal.core.rounds import Round

SPARE_BITS = 18  # a row that was not in the table passes for one that was less than once in 2 ** 18


@dataclass(frozen=True)
class Frame:
    """Which rows a table had, as the leading bits of their keys: about three bytes a row, and no text."""

    bits: int
    packed: str  # the gaps between the sorted keys, compressed

    @classmethod
    def of(cls, keys: Ints) -> Frame:
        bits = len(keys).bit_length() + SPARE_BITS
        gaps = np.diff(np.unique(_leading(keys, bits)), prepend=0).astype("<i8")
        # Byte by byte, so that the many zeros stand together.
        return cls(bits, base64.b64encode(zlib.compress(gaps.view(np.uint8).reshape(-1, 8).T.tobytes(), 1)).decode())

    @classmethod
    def of_keys(cls, keys: Iterable[str]) -> Frame:
        return cls.of(np.array([int(key, 16) for key in keys], dtype=np.uint64))

    @cached_property
    def name(self) -> str:
        return hashlib.blake2b(self.packed.encode(), digest_size=8).hexdigest()

    def holds(self, keys: Ints) -> Bools:
        """For each key, whether its row was in the table."""
        return np.isin(_leading(keys, self.bits), self._unpacked())

    @property
    def lost_bits(self) -> np.uint64:
        return np.uint64(64 - self.bits)

    def keys(self) -> Ints:
        """The rows' keys, with zeros for the bits that were not kept."""
        return self._unpacked().astype(np.uint64) << self.lost_bits

    def _unpacked(self) -> Ints:
        planes = np.frombuffer(zlib.decompress(base64.b64decode(self.packed)), np.uint8).reshape(8, -1)
        return np.cumsum(planes.T.copy().view("<i8"))


def _leading(keys: Ints, bits: int) -> Ints:
    return (np.asarray(keys, dtype=np.uint64) >> np.uint64(64 - bits)).astype(np.int64)


@dataclass
class Sample(Round):
    """A round of check questions. It speaks only for the rows of its frame that were open when it was drawn."""

    chances: list[float] = field(default_factory=list)  # that each slot's row had of being drawn
    frame: Frame | None = None  # None for a sample from format 1, which kept only the number of rows
    rows: int = 0
    terms: dict[str, Any] = field(default_factory=dict)  # the columns at the time
    closed: Frame = field(default_factory=lambda: Frame.of_keys([]))  # the rows that were answered or set aside by then
    replaced: bool = False  # in format 1 the next sample took its place, and its answers were trained on
    is_sample: ClassVar[bool] = True

    def speaks_under(self, settings: dict[str, Any]) -> bool:
        """Whether its answers are about the columns that are read now."""
        same = (not then or fold(str(then)) == fold(str(settings.get(name))) for name, then in self.terms.items())
        return all(same) and not self.replaced
