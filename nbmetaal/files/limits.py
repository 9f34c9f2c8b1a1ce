"""How much input is accepted. Each check comes before the work that it guards."""

from __future__ import annotations

from collections.abc import Iterable

from nbmetaal.core.tasks import LONGEST_TEXT

ROWS = 20_000_000
CELLS = 500_000_000
CHARACTERS = LONGEST_TEXT
BYTES = 4_000_000_000  # in a file, also when unpacked
# A file may unpack to this many times its size; below PACKING_FROM bytes, to any.
PACKING, PACKING_FROM = 200, 200_000_000


def check_shape(rows: int, columns: int = 1) -> None:
    if rows > ROWS:
        raise ValueError(f"The data has more than the limit of {ROWS:,} rows. Pass a random sample of it.")
    if rows * columns > CELLS:
        raise ValueError(f"The file has more than the limit of {CELLS:,} cells. Leave out some rows or columns.")


def check_texts(lengths: Iterable[int]) -> None:
    for row, length in enumerate(lengths):
        if length > CHARACTERS:
            raise ValueError(
                f"The text at position {row:,} has {length:,} characters, over the limit of {CHARACTERS:,}. "
                "Shorten it or split it."
            )


def check_size(size: int, packed: int = BYTES) -> None:
    if size > BYTES:
        raise ValueError(f"Its contents are larger than the limit of {BYTES / 1e9:g} GB. Pass a part of it.")
    if size > max(PACKING_FROM, PACKING * packed):
        raise ValueError(
            f"It unpacks to more than the limit of {PACKING} times its size. If that is meant, pass it as plain CSV."
        )
