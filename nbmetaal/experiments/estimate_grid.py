"""Do the intervals of `estimate()` cover the truth on fresh data?"""

from __future__ import annotations

from typing import Any

import numpy as np

from nbmetaal.arrays import generator
from nbmetaal.experiments.crowd import Crowd
from nbmetaal.experiments.grids import Experiment, grid
from nbmetaal.experiments.mbcb_grids import DATA
from nbmetaal.experiments.nads import load_nads_generate
from nbmetaal.experiments.protocol import TARGETS, nads_corpus, topic_truth
from nbmetaal.session import Session


def labelled_session(seed: int, topic: str, skew: int, rows: int, budget: float) -> tuple[Session, Crowd, Any]:
    """A default session that has spent its budget, its crowd, and its true quality on all other headlines."""
    corpus, truth = nads_corpus(), topic_truth(topic)
    rng = generator(seed, skew, f"estimates for {topic}")
    order = rng.permutation(np.flatnonzero(corpus.askable))
    # The number of positives is itself drawn, as it would be in a real sample of the source.
    positives = rng.binomial(rows, 1 / (1 + skew))
    chosen = np.sort([*order[truth[order]][:positives], *order[~truth[order]][: rows - positives]])
    crowd = Crowd(truth[chosen], load_nads_generate(topic), seed=seed)
    session = Session(corpus.subset(chosen), None, target=TARGETS[topic], budget=budget, seed=seed)
    session.run(crowd, progress=False)

    fresh, model = np.setdiff1d(order, chosen), session.fitted()
    # A subset, since the corpus itself would keep every run's features.
    flagged = model.predictions(corpus.subset(fresh)) if model else np.zeros(len(fresh), dtype=bool)
    recall, false_alarms = flagged[truth[fresh]].mean(), flagged[~truth[fresh]].mean()
    precision = recall / max(recall + skew * false_alarms, 1e-12)
    return session, crowd, {"precision": precision, "recall": recall, "prevalence": 1 / (1 + skew)}


def check_estimate(seed: int, topic: str, skew: int, rows: int, budget: float, checks: int) -> list[dict[str, Any]]:
    session, crowd, actual = labelled_session(seed, topic, skew, rows, budget)
    session.set_budget(None)
    session.audit(checks)
    session.run(crowd, tasks=checks, progress=False)
    estimate = session.estimate()
    return [
        {"measure": name, "actual": value}
        | dict(zip(("value", "low", "high"), getattr(estimate, name) or [np.nan] * 3, strict=True))
        for name, value in actual.items()
    ]


ESTIMATES = Experiment(
    "estimates",
    "The intervals of estimate() against the truth on fresh headlines",
    grid(seed=range(10), topic=TARGETS, skew=(9, 49, 99, 499), rows=[20_000], budget=[15])
    + grid(seed=range(10), topic=TARGETS, skew=(9, 99, 499), rows=[150_000], budget=[50])
    + grid(seed=range(10), topic=TARGETS, skew=[49], rows=[250_000], budget=[100]),
    check_estimate,
    {"checks": 300},
    DATA,
    check=grid(seed=[0], topic=["health"], skew=[49], rows=[20_000], budget=[15]),
    tolerance=0.15,  # in single precision, another processor may ask other rows
)
