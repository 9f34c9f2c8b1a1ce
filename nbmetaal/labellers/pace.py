"""Prices from the clock: each kind of task costs the minutes that it has taken so far."""

from __future__ import annotations

from statistics import fmean, median

from nbmetaal.core.tasks import KINDS, Kind, Prices
from nbmetaal.journal import History

FIRST_GUESS_SECONDS: dict[Kind, float] = {"label": 6.0, "generate": 30.0, "negate": 20.0}
LEAST_SECONDS = 0.2
RECENT = 500


def working_seconds(seconds: list[float], kind: Kind) -> float:
    """The mean time of recent answers, without those during which the person was away.

    Away is over a minute and over five times the usual. One guess of a minute is counted among the
    usual, so that a slow reader is not taken for an absent one, nor a first long break for the pace.
    """
    recent = seconds[-RECENT:]
    usual = median([*recent, 60.0, FIRST_GUESS_SECONDS[kind]])
    working = [taken for taken in recent if taken <= max(60.0, 5 * usual)]
    return max(fmean(working), LEAST_SECONDS) if working else FIRST_GUESS_SECONDS[kind]


def clock_prices(history: History, prices: Prices) -> Prices:
    """Prices in minutes. A kind that `prices` turns off stays off."""
    return Prices(
        **{kind: prices.of(kind) and round(working_seconds(history.seconds[kind], kind) / 60, 6) for kind in KINDS}
    )
