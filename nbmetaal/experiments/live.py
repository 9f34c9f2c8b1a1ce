"""For the part of a notebook that runs on real data."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd
from tqdm.auto import tqdm

from nbmetaal.experiments.download import MissingDataError
from nbmetaal.experiments.protocol import Problem, simulate
from nbmetaal.policies import Policy


@contextmanager
def needs_data() -> Iterator[None]:
    """If a data set can be neither found nor downloaded, say so and skip the rest of the block.

    Examples
    --------
    >>> with nm.experiments.needs_data():  # downloads the data
    ...     print(len(nm.experiments.load_banking()))
    10003
    """
    try:
        yield
    except MissingDataError as error:
        print(f"The live run was skipped. {error}\nCommitted results do not need the data.", file=sys.stderr)


def learning_curves(problem: Problem, policies: Mapping[str, Policy], *, seed: int = 0, **settings: Any) -> Any:
    """One run of each policy, as one table with scores in points. `settings` go to `simulate`.

    Examples
    --------
    >>> curves = nm.experiments.learning_curves(nm.demo.problem(), {"GL": nm.policies.GL()}, budget=3, checkpoints=[1])
    >>> curves[["policy", "spent"]]
      policy  spent
    0     GL    3.0
    """
    curves = []
    for name, policy in tqdm(policies.items(), desc="Policies", leave=False):
        curve = simulate(problem, policy=policy, seed=seed, **settings)[0].set_index("spent")
        curves.append((100 * curve).reset_index().assign(seed=seed, policy=name))
    table = pd.concat(curves, ignore_index=True)
    table.attrs["origin"] = "Run just now"
    return table
