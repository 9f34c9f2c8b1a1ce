"""A chart's two axes, in plotly's JSON.

Every range is worked out here from the data. Plotly's own choice runs to -50% or 400% while a chart has one point,
and can stay behind when the data shrinks and grows again.
"""

from __future__ import annotations

import math

from nbmetaal.report.charts import Chart
from nbmetaal.report.wording import Json

GRID = "rgba(128,128,128,0.2)"
GROWTH = 1.15  # a limit moves in steps, so that the chart is calm and its layout is seldom sent again
LEAST_COUNT, LEAST_SHARE = 4, 0.05  # the top of an axis while there is little to show


def axes(chart: Chart, until: float | None) -> tuple[Json, Json]:
    common: Json = {"gridcolor": GRID, "zerolinecolor": GRID, "linecolor": "rgba(128,128,128,0.5)"}
    x = common | {"showgrid": False, "zeroline": False, "showline": True, "nticks": 6}
    if not chart.series:
        return x | {"showticklabels": False, "range": [0, 1]}, {"visible": False, "range": [0, 1]}
    styles = {series.style for series in chart.series}
    x["range"] = [0, _end([chart]) if chart.along or "bar" in styles else until or _end([chart])]
    if styles & {"bar", "lane"}:
        return x, {"visible": False, "range": [max(len(chart.series), 3) - 0.5, -0.5]}
    return x, common | {"nticks": 5} | _vertical(chart)


def common_end(charts: list[Chart]) -> float:
    """Where the axes of spending end, so that one sum is at one place in all these charts."""
    return _end([chart for chart in charts if not chart.along and all(each.style != "bar" for each in chart.series)])


def _end(charts: list[Chart]) -> float:
    room = {"bar": 1.25}  # a bar's sum stands beside it
    ends = (room.get(series.style, 1.01) * x for chart in charts for series in chart.series for x in _finite(series.x))
    return _room_for(max(ends, default=0))


def _vertical(chart: Chart) -> Json:
    values = _finite([value for series in chart.series for value in series.y]) or [0]
    low, high = min(values), max(values)
    match chart.scale:
        case "log":
            return {"type": "log", "dtick": 1, "range": [math.floor(math.log10(low)), math.log10(_room_for(2 * high))]}
        case "share":
            return {"range": [0, 1.04], "tickformat": ".0%", "dtick": 0.25}
        case "percent":
            return {"range": [0, min(_room_for(1.04 * max(high, LEAST_SHARE)), 1.04)], "tickformat": ".1~%"}
        case "count":
            top = _room_for(1.04 * max(high, LEAST_COUNT))
            return {"range": [-0.02 * top, top]} | ({"dtick": 1} if high <= LEAST_COUNT else {})
    return {"range": [-_room_for(-1.04 * low) if low < 0 else 0, _room_for(1.04 * high)]}


def _room_for(value: float) -> float:
    return float(f"{GROWTH ** math.ceil(math.log(value, GROWTH)):.4g}") if value > 0 else 1


def _finite(values: list[float | None]) -> list[float]:
    return [value for value in values if value is not None and math.isfinite(value)]
