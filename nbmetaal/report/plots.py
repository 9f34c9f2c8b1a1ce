"""The dashboard's charts as plain SVG, which prints and needs no script. Their hover texts are left out."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from nbmetaal.report.charts import Chart, Series
from nbmetaal.report.wording import source_name

PALETTE = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a", "#555555"  # colour-blind safe
WIDTH, HEIGHT = 390, 190
LEFT, RIGHT, TOP, BOTTOM = 46, 372, 10, 166  # of the area that is drawn in
THICK = "lane", "bar"  # styles whose height only sets them apart


class Colours(dict[str, str]):
    """A name keeps its colour in every chart of a page."""

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, PALETTE[len(self) % len(PALETTE)])


@dataclass(frozen=True)
class Axis:
    ticks: list[float]
    start: float
    end: float
    log: bool = False

    def __call__(self, value: float) -> float:
        low, high, at = (math.log(each) if self.log else each for each in (self.ticks[0], self.ticks[-1], value))
        return round(self.start + (self.end - self.start) * (at - low) / (high - low), 1)


def ticks(values: list[float], least_step: float = 0) -> list[float]:
    """Round numbers that take in zero and all the values.

    >>> ticks([3, 17])
    [0, 5, 10, 15, 20]
    """
    low, high = min(0, *values), max(0, *values) or 1
    rough = max((high - low) / 5, least_step)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def plot(chart: Chart, colours: Colours) -> str:
    points = [point for series in chart.series for point in zip(series.x, series.y, strict=True) if _is_set(*point)]
    if not points:
        return ""
    x, y = Axis(ticks([at for at, _ in points]), LEFT, RIGHT), _upright(chart, [height for _, height in points])
    marks = [f'<text x="{x(at)}" y="{HEIGHT - 6}" text-anchor="middle">{at:,g}</text>' for at in x.ticks]
    for at in () if chart.series[0].style in THICK else y.ticks:
        label = f"{at:.0%}" if chart.scale in ("share", "percent") else f"{at:,g}"
        marks.append(f'<path d="M{LEFT} {y(at)}H{RIGHT}" stroke="#e3e7eb"/>')
        marks.append(f'<text x="{LEFT - 6}" y="{y(at) + 4}" text-anchor="end">{label}</text>')
    marks += [mark for series in chart.series for mark in _marks(series, x, y, colours[series.name])]
    key = " ".join(
        f'<span class="key"><span style="color:{colours[name]}">■</span> {escape(source_name(name))}</span>'
        for name in dict.fromkeys(series.name for series in chart.series)
    )
    note = escape(chart.note or chart.along)
    return (
        f'<figure><figcaption><b>{escape(chart.title)}</b> <span class="aside">{note}</span></figcaption>'
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(chart.title)}">{"".join(marks)}</svg>'
        f'<div class="aside">{key}</div></figure>\n'
    )


def _is_set(x: float | None, y: float | None) -> bool:
    return x is not None and y is not None and math.isfinite(x + y)


def _upright(chart: Chart, heights: list[float]) -> Axis:
    if chart.series[0].style in THICK:
        return Axis([-0.5, max(heights) + 0.5], TOP, BOTTOM)
    if chart.scale == "log":
        powers = range(math.floor(math.log10(min(heights))), math.floor(math.log10(max(heights))) + 2)
        return Axis([10.0**power for power in powers], BOTTOM, TOP, log=True)
    return Axis(ticks([1] if chart.scale == "share" else heights, least_step=chart.scale == "count"), BOTTOM, TOP)


def _marks(series: Series, x: Axis, y: Axis, colour: str) -> Iterator[str]:
    path, is_joined = "", False
    for place, (at, height) in enumerate(zip(series.x, series.y, strict=True)):
        if not _is_set(at, height):
            is_joined = False
        elif series.style == "bar":
            path += f"M{x(0)} {y(height)}H{x(at)}"
        elif series.style == "marks":
            low, high = series.spans[place] if series.spans else (height, height)
            path += f"M{x(at)} {y(low)}V{y(high)}"
            yield f'<circle cx="{x(at)}" cy="{y(height)}" r="3.5" fill="{colour}"/>'
        else:
            step = f"H{x(at)}V{y(height)}" if series.style == "steps" else f"L{x(at)} {y(height)}"
            path, is_joined = path + (step if is_joined else f"M{x(at)} {y(height)}"), True
    width, dashes = 16 if series.style in THICK else 2, "2 3" if series.style == "dotted" else "none"
    yield f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}"/>'
