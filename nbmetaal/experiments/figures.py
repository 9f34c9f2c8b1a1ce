"""Charts of result tables. Each says where its numbers come from, and draws 95% intervals over seeds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.express as px

from nbmetaal.experiments.verdicts import Mean, lead, level_name, mean

# Okabe and Ito's colours, which colour-blind readers can tell apart, and two more.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#555555", "#8c6bd0", "#999933")
# Policies that appear in several charts keep their colour.
_PLACES = {"MB-CB": 0, "GL-Hybrid": 1, "GL": 2, "Round-Robin": 3, "Label-Active": 4, "Thompson": 5, "Algorithm 1": 6}
_PLACES |= {"Gen+Modify": 1, "Gen+Rand": 2, "Label-Random": 3, "ALBL": 6}
AXES = {
    "accuracy": "Test accuracy",
    "answers": "Answers",
    "earlier_tasks": "Earlier tasks",
    "f1": "F1",
    "f1_auc": "F1 AUC",
    "f1_on_edits": "F1 on edited reviews",
    "found": "Papers found, %",
    "labelling_share": "Labels, % of tasks",
    "labels": "Queries",
    "mean_accuracy": "Mean accuracy",
    "positives_labelled": "Positives from labelling",
    "read": "Records read, %",
    "skew": "Skew",
    "spent": "Spent ($)",
    "spent_writing": "Spent on writing ($)",
}


def lines(table: pd.DataFrame, x: str, y: str, title: str, *, panels: str | None = None, **options: Any) -> Any:
    """A line for each policy, and a panel for each value of the column `panels`.

    `options` go to `plotly.express.line`, as in `log_y=True`. Panels share their y axis only on a log scale
    or with `range_y`.
    """
    keys = ["policy", x, *([panels] if panels else [])]
    groups = table.groupby(keys, sort=False)
    points = _points(keys, {key: mean(runs, y) for key, runs in groups}).sort_values(x, kind="stable")
    order = {key: list(table[key].unique()) for key in keys if key != x}
    if x == "skew":
        points[x] = [level_name(x, level) for level in points[x]]
        order[x] = list(points[x].unique())
    count = len(order[panels]) if panels else 1
    columns = {4: 2, 7: 4, 8: 4}.get(count, min(count, 3))
    rows = math.ceil(count / columns)
    figure = px.line(
        points,
        x=x,
        y="value",
        error_y="half",
        facet_col=panels,
        facet_col_wrap=columns,
        facet_col_spacing=0.06,
        facet_row_spacing=0.22 / rows,
        markers=points[x].nunique() <= 20,
        category_orders=order,
        labels=AXES | {"value": AXES.get(y, y)},
        **_by_policy(order["policy"]),
        **options,
    )
    figure.update_traces(error_y={"thickness": 1.2, "width": 3}, marker_size=6)
    if x != "skew" and len(order["policy"]) > 3:
        _dodge(figure, order["policy"], points[x].max() / 130)
    if options.get("log_y"):
        figure.update_yaxes(dtick=1)
    elif not options.get("range_y"):
        figure.update_yaxes(matches=None, showticklabels=True)
    return _finish(figure, table, title, 180 + 230 * rows)


def leads(
    table: pd.DataFrame, score: str, policy: str, rivals: Sequence[str], title: str, *, by: str | None = None
) -> Any:
    """How far a policy is ahead of each rival in paired runs: overall, or for each value of the column `by`."""
    if by is None:
        found = {(rival, rival): lead(table, score, policy, rival) for rival in rivals}
    else:
        parts = {level_name(by, level): part for level, part in table.groupby(by, sort=False)} | {"all": table}
        found = {(rival, name): lead(part, score, policy, rival) for rival in rivals for name, part in parts.items()}
    points = _points(["policy", "line"], found)
    figure = px.scatter(
        points,
        x="value",
        y="line",
        error_x="half",
        facet_col="policy" if by else None,
        category_orders={"line": list(points["line"].unique())},
        labels={"value": f"Lead of {policy}, in points", "line": ""},
        **(_by_policy(rivals) if by else {"color_discrete_sequence": COLOURS}),
    )
    figure.update_traces(marker={"size": 9, "symbol": "circle"}, showlegend=False)
    _finish(figure, table, title, 170 + 30 * points["line"].nunique())
    figure.update_xaxes(zeroline=True, zerolinecolor="#333", zerolinewidth=1.5, rangemode="tozero")
    return figure.for_each_annotation(lambda note: note.update(text=f"over {note.text}"))


def _dodge(figure: Any, policies: list[str], step: float) -> None:
    """Set the policies' intervals side by side, so that none hides another."""
    for trace in figure.data:
        if pd.notna(trace.error_y.array).any():
            shift = step * (policies.index(trace.legendgroup) - (len(policies) - 1) / 2)
            trace.update(x=trace.x + shift, error_y={"thickness": 1, "width": 0}, marker_size=4)


def _points(keys: list[str], means: dict[Any, Mean]) -> pd.DataFrame:
    rows = [(*key, found.value, found.high - found.value) for key, found in means.items()]
    return pd.DataFrame(rows, columns=[*keys, "value", "half"])


def _by_policy(names: Sequence[str]) -> dict[str, Any]:
    fixed = {name: COLOURS[_PLACES[name]] for name in names if name in _PLACES}
    free = [colour for colour in COLOURS if colour not in fixed.values()]
    others = [name for name in names if name not in fixed]
    colours = fixed | {name: free[place % len(free)] for place, name in enumerate(others)}
    return {"color": "policy", "symbol": "policy", "color_discrete_map": colours}


def _finish(figure: Any, table: pd.DataFrame, title: str, height: int) -> Any:
    fewest, most = table.groupby("policy")["seed"].nunique().agg(["min", "max"])
    seeds = most if fewest == most else f"{fewest} to {most}"
    method = f"mean of {seeds} seeds, with 95% intervals" if most > 1 else "one seed, so no intervals"
    subtitle = f"{table.attrs.get('origin', 'Your runs')}: {method}"
    figure.for_each_annotation(lambda note: note.update(text=note.text.partition("=")[2], font_size=14))
    return figure.update_layout(
        template="plotly_white",
        title={"text": title, "subtitle": {"text": subtitle}, "x": 0.01, "y": 1 - 16 / height},
        legend_title_text="",
        height=height,
        margin={"l": 60, "r": 20, "t": 100, "b": 50},
    )
