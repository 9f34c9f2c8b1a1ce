"""What an experiment is: a grid of cells, and a function from one cell to tidy rows."""

from __future__ import annotations

import itertools
import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

Cell = dict[str, Any]
SEEDS = range(10)  # of the reported tables; constants are tuned on seeds from 100 up

# Named as text, so that listing them imports none.
CATALOG = {
    "figure1-reviews": "nbmetaal.experiments.near_miss:REVIEWS",
    "figure1-relations": "nbmetaal.experiments.near_miss:RELATIONS",
    "figure2": "nbmetaal.experiments.mbcb_grids:FIGURE2",
    "figure3": "nbmetaal.experiments.mbcb_grids:FIGURE3",
    "figure3-extra": "nbmetaal.experiments.mbcb_grids:FIGURE3_EXTRA",
    "figure3-switch": "nbmetaal.experiments.mbcb_grids:FIGURE3_SWITCH",
    "blending": "nbmetaal.experiments.blending_grids:BLENDING",
    "blending-harmful": "nbmetaal.experiments.blending_grids:HARMFUL",
    "blending-wdbc": "nbmetaal.experiments.blending_grids:BENCHMARK",
    "blending-auto": "nbmetaal.experiments.strategy_grids:WITH_AUTO",
    "blending-svm": "nbmetaal.experiments.strategy_grids:WITH_SVM",
    "blending-rare": "nbmetaal.experiments.blending_grids:RARE",
    "transfer": "nbmetaal.experiments.blending_grids:TRANSFER",
    "estimates": "nbmetaal.experiments.estimate_grid:ESTIMATES",
    "auto": "nbmetaal.experiments.auto_grids:HEADLINES",
    "auto-everyday": "nbmetaal.experiments.everyday:EVERYDAY",
    "auto-natural": "nbmetaal.experiments.auto_grids:NATURAL",
    "auto-least": "nbmetaal.experiments.auto_grids:LEAST",
    "auto-ablation": "nbmetaal.experiments.auto_grids:ABLATION",
    "auto-stress": "nbmetaal.experiments.auto_grids:STRESS",
    "auto-tables": "nbmetaal.experiments.table_grids:TABLES",
    "auto-near-misses": "nbmetaal.experiments.near_miss:AS_AN_ARM",
    "several": "nbmetaal.experiments.several_grids:SORTING",
    "redefining": "nbmetaal.experiments.several_grids:REDEFINING",
    "reviews": "nbmetaal.experiments.review_grid:SCREENING",
    "assisted": "nbmetaal.experiments.helper_grids:ASSISTED",
    "team": "nbmetaal.experiments.helper_grids:TEAMED",
    "auto-transformer": "nbmetaal.experiments.auto_grids:TRANSFORMER",
}


def grid(**axes: Iterable[Any]) -> list[Cell]:
    """Every combination of the axes' values; the last axis changes fastest.

    Examples
    --------
    >>> nm.experiments.grid(seed=range(2), policy=["GL"])
    [{'seed': 0, 'policy': 'GL'}, {'seed': 1, 'policy': 'GL'}]
    """
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


@dataclass(frozen=True)
class Experiment:
    """Runs that can be made in any order, each from its cell alone.

    Parameters
    ----------
    name
        The name of its table.
    about
        One line on what it measures.
    cells
        Dictionaries with the same keys, and strings, numbers or booleans for values.
    run
        Called as `run(**cell, **settings)`. Returns one row as a dictionary, a list of them, or a DataFrame.
    settings
        The arguments that all cells share.
    data
        The data files that it reads, by their names for `fetch`.
    check
        The cells that the tests rerun; by default the first, the middle and the last. Their mean score
        should be steady to about a point, since another processor may ask other rows.
    needs
        Optional modules without which the tests cannot rerun it.

    Examples
    --------
    >>> doubled = nm.experiments.Experiment("doubled", "Twice the seed", nm.experiments.grid(seed=range(3)), dict)
    >>> doubled.only(seed=[1, 2]).cells
    [{'seed': 1}, {'seed': 2}]
    """

    name: str
    about: str
    cells: Sequence[Cell]
    run: Callable[..., Any]
    settings: Mapping[str, Any] = field(default_factory=dict)
    data: Sequence[str] = ()
    check: Sequence[Cell] = ()
    needs: Sequence[str] = ()

    @property
    def axes(self) -> dict[str, list[Any]]:
        return {axis: list(dict.fromkeys(cell[axis] for cell in self.cells)) for axis in self.cells[0]}

    def only(self, **wanted: Any) -> Experiment:
        """The part of the grid with these values, such as `only(topic="health", seed=range(2))`."""
        cells, axes = self.cells, self.axes
        for axis, values in wanted.items():
            if axis not in axes:
                raise ValueError(f"{self.name} has no axis {axis!r}. It has {', '.join(axes)}.")
            # Compared as text, so that the command line can name them.
            names = {str(value) for value in (values if isinstance(values, list | tuple | range) else [values])}
            if unknown := names - set(map(str, axes[axis])):
                raise ValueError(f"{self.name} has no {axis} {', '.join(sorted(unknown))}. It has {axes[axis]}.")
            cells = [cell for cell in cells if str(cell[axis]) in names]
        if not cells:
            raise ValueError(f"No cell of {self.name} has all of {wanted}.")
        return replace(self, cells=cells, check=[cell for cell in self.check if cell in cells])

    def with_settings(self, **changed: Any) -> Experiment:
        """The same grid with other shared arguments, such as a smaller budget."""
        if unknown := changed.keys() - self.settings.keys():
            raise ValueError(f"{self.name} has no setting {', '.join(sorted(unknown))}. It has {list(self.settings)}.")
        return replace(self, settings={**self.settings, **changed})


def experiment(name: str) -> Experiment:
    """One of the experiments that `nbmetaal reproduce` lists.

    Examples
    --------
    >>> len(nm.experiments.experiment("figure3").only(seed=0, topic="health", skew=99).cells)
    5
    """
    if name not in CATALOG:
        raise ValueError(f"There is no experiment {name!r}. Choose from {', '.join(CATALOG)}.")
    return pkgutil.resolve_name(CATALOG[name])
