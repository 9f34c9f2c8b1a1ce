"""How often each class's intervals hold the truth, when one check serves several classes.

    python tests/benchmarks/class_coverage.py [RUNS]

Three topics of the headlines are made rare, and the fourth is "none". The truth for new data comes from headlines
outside the pool, weighted to the pool's shares. They are many, so that their own error is small beside an interval.
"""

import sys
from functools import cache

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import nbmetaal as nm
from nbmetaal.experiments import load_nads

SHARES = {"business": 0.04, "science": 0.02, "health": 0.01, "entertainment": 0.93}
CLASSES = {topic: f"{topic} news" for topic in list(SHARES)[:3]}
POOL_ROWS, TEST_ROWS = 8000, {"business": 4000, "science": 4000, "health": 4000, "entertainment": 50_000}
ANSWERS, CHECKS = 200, 300


@cache
def split():
    table = load_nads().sample(frac=1, random_state=0)
    test = pd.concat([table[table["topic"] == topic].head(rows) for topic, rows in TEST_ROWS.items()])
    return table.drop(test.index), test["title"].tolist(), test["topic"].to_numpy(object)


def holds(interval, truth):
    return np.nan if interval is None else float(interval.low - 1e-9 <= truth <= interval.high + 1e-9)


def run(seed):
    source, test, test_topics = split()
    counts = np.random.default_rng(seed).multinomial(POOL_ROWS, list(SHARES.values()))
    parts = zip(SHARES, counts, strict=True)
    pool = pd.concat([source[source["topic"] == topic].sample(count, random_state=seed) for topic, count in parts])
    topics = pool["topic"].where(pool["topic"].isin(CLASSES), "none").to_numpy(object)
    prices = nm.Prices(generate=None, negate=None)
    session = nm.Session(pool["title"].tolist(), None, target=CLASSES, prices=prices, seed=seed)
    session.run(lambda task: topics[task.row], tasks=ANSWERS, progress=False)
    session.audit(CHECKS)
    session.run(lambda task: topics[task.row], tasks=CHECKS, progress=False)

    table, predicted = session.table(), session.model().predict(test)
    exported = table["label"].astype(object).fillna(table["prediction"]).to_numpy(object)
    weights = np.array([SHARES[topic] / TEST_ROWS[topic] for topic in test_topics])
    return [
        {
            "class": name,
            "precision": holds(found.precision, np.average(test_topics == name, weights=weights * (predicted == name))),
            "recall": holds(found.recall, np.mean(predicted[test_topics == name] == name)),
            "prevalence": holds(found.prevalence, SHARES[name]),
            "table precision": holds(found.table.precision, np.mean(topics[exported == name] == name)),
            "table recall": holds(found.table.recall, np.mean(exported[topics == name] == name)),
        }
        for name, found in session.estimate().items()
    ]


def runs(seeds):
    return [row for seed in seeds for row in run(seed)]


def main(count=100):
    halves = Parallel(2, "multiprocessing")(delayed(runs)(range(start, int(count), 2)) for start in range(2))
    covered = pd.DataFrame([row for half in halves for row in half]).groupby("class")
    print((100 * covered.mean()).round().to_string(), covered.count().to_string(), sep="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
