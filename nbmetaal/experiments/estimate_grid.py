"""Do the intervals of `estimate()` cover the truth on fresh data?"""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from nbmetaal.core.arrays import Ints, generator
from nbmetaal.experiments.crowd import Crowd
from nbmetaal.experiments.grids import Experiment, grid
from nbmetaal.experiments.mbcb_grids import DATA
from nbmetaal.experiments.nads import load_nads_generate
from nbmetaal.experiments.protocol import TARGETS, nads_corpus, topic_truth
from nbmetaal.learners.scores import confusion_scores
from nbmetaal.session import Session

FRESH = 150_000  # headlines on which the truth about new data is measured


def _source_sample(seed: int, topic: str, skew: int, rows: int) -> tuple[Ints, Ints]:
    """Rows in random order, and other headlines."""
    corpus, truth = nads_corpus(), topic_truth(topic)
    rng = generator(seed, skew, f"estimates for {topic}")
    order = rng.permutation(np.flatnonzero(corpus.askable))
    # The number of positives is itself drawn, as it would be in a real sample of the source.
    positives = rng.binomial(rows, 1 / (1 + skew))
    chosen = rng.permutation([*order[truth[order]][:positives], *order[~truth[order]][: rows - positives]])
    return chosen, order[~np.isin(order, chosen)][-FRESH:]


def _lines(session: Session, topic: str, skew: int, rows: Ints, fresh: Ints) -> list[dict[str, Any]]:
    """Each interval beside the truth: on the other headlines, and in the exported table."""
    truth, model, estimate = topic_truth(topic), session.fitted(), session.estimate()
    # A subset, since the corpus itself would keep every run's features.
    flagged = model.predictions(nads_corpus().subset(fresh)) if model else np.zeros(len(fresh), dtype=bool)
    recall, false_alarms = flagged[truth[fresh]].mean(), flagged[~truth[fresh]].mean()
    table = session.table()
    exported = confusion_scores(truth[rows], table["label"].fillna(table["prediction"]).fillna(False).to_numpy(bool))
    pairs = {
        "precision": (estimate.precision, recall / max(recall + skew * false_alarms, 1e-12)),
        "recall": (estimate.recall, recall),
        "prevalence": (estimate.prevalence, 1 / (1 + skew)),
        "table precision": (estimate.table.precision, exported["precision"]),
        "table recall": (estimate.table.recall, exported["recall"]),
    }
    return [
        {"measure": name, "actual": actual} | dict(zip(("value", "low", "high"), part or [np.nan] * 3, strict=True))
        for name, (part, actual) in pairs.items()
    ]


def check_estimate(seed: int, topic: str, skew: int, rows: int, budget: float, checks: int) -> list[dict[str, Any]]:
    """A default session spends its budget and is checked. Then its table grows by half, and it is checked again."""
    grown, fresh = _source_sample(seed, topic, skew, rows + rows // 2)
    crowd, lines = Crowd(topic_truth(topic)[grown], load_nads_generate(topic), seed=seed), []
    with tempfile.TemporaryDirectory() as folder:
        path = None
        for stage, chosen, size in [("first", grown[:rows], checks), ("grown", grown, checks // 2)]:
            with Session(nads_corpus().subset(chosen), path, target=TARGETS[topic], seed=seed) as session:
                session.run(crowd, until=budget, progress=False)
                session.audit(size)
                session.run(crowd, tasks=size, progress=False)
                lines += [{"stage": stage} | line for line in _lines(session, topic, skew, chosen, fresh)]
                content = session.to_bytes()
            (path := Path(folder, stage)).write_bytes(content)
    return lines


ESTIMATES = Experiment(
    "estimates",
    "The intervals of estimate() against the truth, on fresh headlines and in the exported table",
    grid(seed=range(13), topic=TARGETS, skew=(9, 49, 99, 499), rows=[20_000], budget=[15]),
    check_estimate,
    {"checks": 300},
    DATA,
    check=grid(seed=[0], topic=["health"], skew=[49], rows=[20_000], budget=[15]),
)
