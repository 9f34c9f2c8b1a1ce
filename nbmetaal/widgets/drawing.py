"""Charts as one plotly figure, in plotly's JSON. Building it by hand takes a hundredth of the time of its objects."""

from __future__ import annotations

import html
import math
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from nbmetaal.core.estimate import Interval
from nbmetaal.report.charts import Chart, Series
from nbmetaal.report.wording import ARMS, Json, percent, shortened
from nbmetaal.widgets.axes import axes

# Distinct for colour-blind readers, and legible on both white and black.
PALETTE = ("#3b8ae6", "#d98e00", "#14a87b", "#cc79a7", "#2fb0c4", "#9678e0", "#e5603d", "#a3a33a", "#b5835a", "#8c8c8c")
CLASS_PALETTE = tuple(colour for colour in PALETTE if colour != "#e5603d")  # red is for "none"
SOURCE_COLOURS = dict(zip([*ARMS, "Checks", "Your picks", "Your examples", "Known before"], PALETTE, strict=True))
KEY_COLOURS = {
    "positive": "#14a87b",
    "negative": "#e5603d",
    "precision": "#9678e0",
    "recall": "#2fb0c4",
    "F1": "#d9629f",
    "found": "#14a87b",
    "slope": "#d9629f",
}
GREY, CLEAR = "#8c8c8c", "rgba(0,0,0,0)"
FINEST_GAP = 1 / 2000  # of a lane's length: less than a pixel on the widest screen
LONGEST_LABEL = 14  # characters


@dataclass(frozen=True)
class Look:
    """How a group of charts is drawn. Sizes are in pixels."""

    unit: str
    font: int = 12
    plot: int = 104  # the height of each chart's plot
    two_columns_from: int = 520  # the width
    until: float | None = None  # the end of the horizontal axes, if it is known beforehand
    slide: bool = False  # whether it must fit a projector: low, with the curves named at their ends and no legend


def colours_of(charts: list[Chart]) -> dict[str, str]:
    """A function of the charts alone, so that a live session and its file agree. Each known source has its own."""
    names = dict.fromkeys(series.name for chart in charts if not chart.own_key for series in chart.series)
    known = {name: SOURCE_COLOURS[name] for name in names if name in SOURCE_COLOURS}
    free = [colour for colour in PALETTE if colour not in known.values()] or [GREY]
    return known | dict(zip((name for name in names if name not in known), cycle(free)))


def traces(charts: list[Chart], colours: dict[str, str], look: Look) -> list[Json]:
    drawn, in_legend = [], {}
    for number, chart in enumerate(charts, 1):
        place = {"xaxis": _axis_name("x", number), "yaxis": _axis_name("y", number), "showlegend": False}
        for series in chart.series:
            trace = _trace(series, KEY_COLOURS.get(series.name, GREY) if chart.own_key else colours[series.name])
            if look.slide:
                trace["line"]["width"] = 5 if series.name == chart.winner else 2.5
            elif not chart.own_key:
                trace |= {"name": plain(ARMS.get(series.name, series.name)), "legendgroup": plain(series.name)}
                in_legend[series.name] = colours[series.name]
            drawn.append(trace | place)
        if not chart.series:
            drawn.append({"type": "scatter", "x": [], "y": []} | place)
    # The legend has traces of its own, so that every entry looks alike.
    for name, colour in in_legend.items():
        entry = {"name": plain(ARMS.get(name, name)), "legendgroup": plain(name), "showlegend": True}
        marker = {"color": colour, "size": 10, "symbol": "square"}
        drawn.append({"type": "scatter", "mode": "markers", "x": [None], "y": [None], "marker": marker} | entry)
    return drawn


def _trace(series: Series, colour: str) -> Json:
    trace: Json = {"type": "scatter", "name": plain(series.name), "x": _rounded(series.x), "y": _rounded(series.y)}
    trace |= {"marker": {"color": colour}, "hovertemplate": "%{y:.4~g} at %{x:.4~g}"}
    if series.style == "bar":
        bar = {"type": "bar", "orientation": "h", "width": 0.62, "hovertemplate": "%{x:,.2f}"}
        return trace | bar | {"texttemplate": "%{x:,.2f}", "textposition": "outside", "cliponaxis": False}
    if series.style == "lane":
        # The marks at its ends keep a short stretch visible.
        marker = {"symbol": "line-ns", "size": 10, "line": {"color": colour, "width": 1}}
        lane = {"mode": "lines+markers", "line": {"color": colour, "width": 14}, "marker": marker}
        x = _joined(series.x)
        return trace | lane | {"x": _rounded(x), "y": series.y[: len(x)], "hovertemplate": "at %{x:.4~g}"}
    if series.spans:
        below = [y - low for y, (low, _) in zip(series.y, series.spans, strict=True)]
        above = [high - y for y, (_, high) in zip(series.y, series.spans, strict=True)]
        errors = {"array": _rounded(above), "arrayminus": _rounded(below), "color": colour, "thickness": 1.5}
        intervals = [Interval(y, *span) for y, span in zip(series.y, series.spans, strict=True)]
        trace["marker"]["size"] = [0 if interval.wide else 7 for interval in intervals]
        hover = {"text": list(map(str, intervals)), "hovertemplate": "%{text}"}
        return trace | hover | {"mode": "markers", "error_y": errors, "cliponaxis": False}
    if series.notes:
        trace |= {"text": [plain(note) for note in series.notes], "hovertemplate": "%{y} at %{x:.4~g}<br>%{text}"}
    line = {"color": colour, "width": 1.8, "shape": "linear" if series.style == "line" else "hv"}
    if series.style == "dotted":
        line |= {"dash": "2px,2px", "width": 1.1}
    alone = sum(y is not None for y in series.y) == 1
    return trace | {"mode": "markers" if alone else "lines", "line": line}


def _joined(ends: list[Any]) -> list[Any]:
    """A lane's stretches, as start, end and None, with those joined that no screen could tell apart."""
    finest = FINEST_GAP * 2 ** math.floor(math.log2(ends[-2]))  # it moves in steps, so that few updates are large
    joined = ends[:3]
    for start, end in zip(ends[3::3], ends[4::3], strict=True):
        if start - joined[-2] < finest:
            joined[-2] = end
        else:
            joined += [start, end, None]
    return joined


def layout(charts: list[Chart], colours: dict[str, str], look: Look, columns: int) -> Json:
    # For a row's titles, and for its axes. A slide has titles of one line, and names the axis only at the bottom.
    above, below, last = (round(size * look.font) for size in ((2, 1.6, 1.3) if look.slide else (3.5, 3.2, 0)))
    row_height, rows = above + look.plot + below, math.ceil(len(charts) / columns)
    height, legend = rows * row_height + last, 0 if look.slide else 2 * look.font
    whole: Json = {
        "height": height + legend,
        "margin": {"l": 4 * look.font, "r": 12, "t": legend, "b": 0},
        "font": {"size": look.font, "family": "system-ui, sans-serif"},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "tracegroupgap": 0},
        "hoverlabel": {"namelength": -1},
        "barmode": "overlay",
        "annotations": [],
    }
    gap, labels = (0.07, 0.38 / columns) if look.slide else (0.12, 0)
    width = (1 - gap * (columns - 1)) / columns
    for place, chart in enumerate(charts):
        row, column = divmod(place, columns)
        left, top = column * (width + gap), 1 - (row * row_height + above) / height
        bottom, right = top - look.plot / height, (1 if place == len(charts) - 1 else min(left + width, 1)) - labels
        x, y = axes(chart, look.until)
        x["title"] = {
            "text": (chart.along or look.unit) * (bool(chart.series) and (row == rows - 1 or not look.slide)),
            "standoff": 2,
            "font": {"size": look.font - 1},
        }
        x_name, y_name = _axis_name("x", place + 1), _axis_name("y", place + 1)
        whole[_axis_name("xaxis", place + 1)] = x | {"domain": _rounded([left, right]), "anchor": y_name}
        whole[_axis_name("yaxis", place + 1)] = y | {"domain": _rounded([bottom, top]), "anchor": x_name}
        corner = {"xanchor": "left", "yanchor": "bottom", "xshift": -3 * look.font, "yshift": 4, "align": "left"}
        whole["annotations"].append(_text(_heading(chart, look), left, top) | corner)
        if not chart.series:
            middle = {"xanchor": "center", "yanchor": "middle", "opacity": 0.65}
            whole["annotations"].append(_text(chart.empty, (left + right) / 2, (top + bottom) / 2) | middle)
        elif look.slide:
            for text, end, share in _end_labels(chart, colours, y["range"], 1.15 * look.font / look.plot):
                beside = {"xref": x_name, "xanchor": "left", "yanchor": "middle", "xshift": 4}
                whole["annotations"].append(_text(text, end, bottom + share * (top - bottom)) | beside)
    return whole


def _end_labels(chart: Chart, colours: dict[str, str], span: list[float], gap: float) -> list[tuple[str, float, float]]:
    """Each curve's name and last value, where the curves end, and how far up the plot it goes."""
    last = {series.name: value for series in chart.series if (value := series.y[-1]) is not None}
    names = sorted(last, key=lambda name: last[name])
    heights = _spread([(last[name] - span[0]) / (span[1] - span[0]) for name in names], gap)
    end = max(series.x[-1] for series in chart.series)
    labels = []
    for name, height in zip(names, heights, strict=True):
        value = f"{last[name]:,}" if chart.scale == "count" else percent(last[name])
        shown = f"{'★ ' * (name == chart.winner)}{plain(shortened(name, LONGEST_LABEL))}"
        labels.append((f'<span style="color:{colours[name]}"><b>{shown}</b></span> {value}', end, height))
    return labels


def _spread(heights: list[float], gap: float) -> list[float]:
    """Rising heights, moved apart so that no two are nearer than `gap` and none is above 1.

    >>> _spread([0.0, 0.0, 0.875, 1.0], 0.25)
    [0.0, 0.25, 0.75, 1.0]
    """
    raised: list[float] = []
    for height in heights:
        raised.append(max(height, raised[-1] + gap) if raised else height)
    return [min(height, 1 - gap * (len(raised) - 1 - place)) for place, height in enumerate(raised)]


def _heading(chart: Chart, look: Look) -> str:
    names = dict.fromkeys(series.name for series in chart.series if chart.own_key and series.name != chart.title)
    key = [f'<span style="color:{KEY_COLOURS.get(name, GREY)}">■</span> {plain(name)}' for name in names]
    note = "  ".join([*key, chart.note]).strip() or " "
    return (
        f'<span style="font-size:{look.font + 2}px"><b>{chart.title}</b></span>{"  " if look.slide else "<br>"}{note}'
    )


def _text(text: str, x: float, y: float) -> Json:
    return {"text": text, "x": round(x, 4), "y": round(y, 4), "xref": "paper", "yref": "paper", "showarrow": False}


def plain(text: str) -> str:
    """Text that plotly shows as typed, and takes for neither HTML nor TeX."""
    return html.escape(shortened(text), quote=False).replace("$", "&#36;")


def _axis_name(stem: str, number: int) -> str:
    return stem if number == 1 else f"{stem}{number}"


def _rounded(values: list[Any]) -> list[Any]:
    return [float(f"{value:.6g}") if value is not None and math.isfinite(value) else None for value in values]
