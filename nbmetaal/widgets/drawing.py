"""Charts as one plotly figure, in plotly's JSON. Building it by hand takes a hundredth of the time of its objects."""

from __future__ import annotations

import html
import math
from typing import Any

from nbmetaal.widgets.charts import Chart, Series
from nbmetaal.widgets.items import Json, shortened

# Distinct for colour-blind readers, and legible on both white and black.
ARM_COLOURS = ("#3b8ae6", "#e69f00", "#14a87b", "#cc79a7", "#e5603d", "#56c1d9", "#9678e0", "#a3a33a", "#8c8c8c")
KEY_COLOURS = {
    "positive": "#14a87b",
    "negative": "#e5603d",
    "precision": "#9678e0",
    "recall": "#2fb0c4",
    "F1": "#d9629f",
}
GREY, GRID = "#8c8c8c", "rgba(128,128,128,0.2)"
ABOVE, PLOT, BELOW = 42, 108, 38  # pixels of a row of charts: for its titles, its plots and their axes


def traces(charts: list[Chart], arms: list[str]) -> list[Json]:
    """`arms` gives the order of the colours."""
    drawn, in_legend = [], set()
    for number, chart in enumerate(charts, 1):
        axes = {"xaxis": _axis_name("x", number), "yaxis": _axis_name("y", number)}
        for series in chart.series:
            if chart.own_key:
                drawn.append(_trace(series, KEY_COLOURS.get(series.name, GREY)) | axes | {"showlegend": False})
                continue
            colour = ARM_COLOURS[arms.index(series.name) % len(ARM_COLOURS)]
            legend = {"legendgroup": plain(series.name), "showlegend": False}
            drawn.append(_trace(series, colour) | axes | legend)
            in_legend.add(series.name)
        if not chart.series:
            drawn.append({"type": "scatter", "x": [], "y": [], "showlegend": False} | axes)
    # The legend has traces of its own, so that every entry looks alike.
    for place, name in enumerate(arms):
        if name in in_legend:
            marker = {"color": ARM_COLOURS[place % len(ARM_COLOURS)], "size": 10, "symbol": "square"}
            entry = {"name": plain(name), "legendgroup": plain(name), "marker": marker, "showlegend": True}
            drawn.append({"type": "scatter", "mode": "markers", "x": [None], "y": [None]} | entry)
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
        look = {"mode": "lines+markers", "line": {"color": colour, "width": 14}, "marker": marker}
        return trace | look | {"hovertemplate": "at %{x:.4~g}"}
    if series.spans:
        below = [y - low for y, (low, _) in zip(series.y, series.spans, strict=True)]
        above = [high - y for y, (_, high) in zip(series.y, series.spans, strict=True)]
        errors = {"array": _rounded(above), "arrayminus": _rounded(below), "color": colour, "thickness": 1.5}
        return trace | {"mode": "markers", "error_y": errors, "cliponaxis": False}
    if series.notes:
        trace |= {"text": [plain(note) for note in series.notes], "hovertemplate": "%{y} at %{x:.4~g}<br>%{text}"}
    line = {"color": colour, "width": 1.8, "shape": "linear" if series.style == "line" else "hv"}
    if series.style == "dotted":
        line |= {"dash": "2px,2px", "width": 1.1}
    alone = sum(y is not None for y in series.y) == 1
    return trace | {"mode": "markers" if alone else "lines", "line": line}


def layout(charts: list[Chart], columns: int, plot_height: int, unit: str) -> Json:
    row_height, rows = ABOVE + plot_height + BELOW, math.ceil(len(charts) / columns)
    height = rows * row_height
    whole: Json = {
        "height": height + 30,
        "margin": {"l": 44, "r": 12, "t": 30, "b": 0},
        "font": {"size": 11, "family": "system-ui, sans-serif"},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "legend": {"orientation": "h", "x": -0.06, "y": 1, "yanchor": "bottom", "tracegroupgap": 0},
        "hoverlabel": {"namelength": -1},
        "barmode": "overlay",
        "uirevision": "kept",
        "annotations": [],
    }
    gap = 0.1
    width = (1 - gap * (columns - 1)) / columns
    for place, chart in enumerate(charts):
        row, column = divmod(place, columns)
        left, top = column * (width + gap), 1 - (row * row_height + ABOVE) / height
        bottom, right = top - plot_height / height, 1 if place == len(charts) - 1 else min(left + width, 1)
        x, y = _axes(chart, unit)
        number = place + 1
        whole[_axis_name("xaxis", number)] = x | {"domain": _rounded([left, right]), "anchor": _axis_name("y", number)}
        whole[_axis_name("yaxis", number)] = y | {"domain": _rounded([bottom, top]), "anchor": _axis_name("x", number)}
        corner = {"xanchor": "left", "yanchor": "bottom", "xshift": -28, "yshift": 4, "align": "left"}
        whole["annotations"].append(_text(_heading(chart), left, top) | corner)
        if not chart.series:
            middle = {"xanchor": "center", "yanchor": "middle", "opacity": 0.65}
            whole["annotations"].append(_text(chart.empty, (left + right) / 2, (top + bottom) / 2) | middle)
    return whole


def _axes(chart: Chart, unit: str) -> tuple[Json, Json]:
    common: Json = {
        "gridcolor": GRID,
        "zerolinecolor": GRID,
        "linecolor": "rgba(128,128,128,0.5)",
        "rangemode": "tozero",
    }
    title = {"text": unit, "standoff": 2, "font": {"size": 10}}
    x = common | {"showgrid": False, "zeroline": False, "showline": True, "nticks": 6, "title": title}
    y = common | {"nticks": 5}
    styles = {series.style for series in chart.series}
    if not styles:
        return x | {"showticklabels": False, "range": [0, 1], "title": {}}, y | {"visible": False, "range": [0, 1]}
    if styles & {"bar", "lane"}:
        y = {"visible": False, "range": [max(len(chart.series), 3) - 0.5, -0.5]}
    if "lane" in styles:
        x |= {"rangemode": "nonnegative"}
    if "bar" in styles:
        x |= {"range": [0, _room_for(1.25 * max(series.x[0] for series in chart.series))]}
    if chart.scale == "log":
        y |= {"type": "log", "dtick": 1}
    if chart.scale == "percent":
        y |= {"tickformat": ".1~%", "rangemode": "normal"}
    if chart.scale == "share":
        y |= {"range": [0, 1.04], "tickformat": ".0%", "dtick": 0.25}
    if chart.scale == "count" and max(value or 0 for series in chart.series for value in series.y) < 5:
        y |= {"range": [-0.1, 4.2], "dtick": 1}
    return x, y


def _room_for(value: float) -> float:
    """A limit that moves in steps, so that the layout is seldom sent again."""
    return 1.3 ** math.ceil(math.log(value, 1.3))


def _heading(chart: Chart) -> str:
    names = dict.fromkeys(series.name for series in chart.series if chart.own_key and series.name != chart.title)
    key = [f'<span style="color:{KEY_COLOURS.get(name, GREY)}">■</span> {plain(name)}' for name in names]
    note = "  ".join([*key, chart.note]).strip() or " "
    return f'<span style="font-size:13px"><b>{chart.title}</b></span><br>{note}'


def _text(text: str, x: float, y: float) -> Json:
    return {"text": text, "x": round(x, 4), "y": round(y, 4), "xref": "paper", "yref": "paper", "showarrow": False}


def plain(text: str) -> str:
    """Text that plotly shows as typed, and takes for neither HTML nor TeX."""
    return html.escape(shortened(text), quote=False).replace("$", "&#36;")


def _axis_name(stem: str, number: int) -> str:
    return stem if number == 1 else f"{stem}{number}"


def _rounded(values: list[Any]) -> list[Any]:
    return [float(f"{value:.6g}") if value is not None and math.isfinite(value) else None for value in values]
