"""A QUIRE query against scikit-activeml's at 2,000 rows, and its growth with the pool. CPU time, one thread.

    python tests/benchmarks/quire_speed.py [--peer]

--peer needs `pip install scikit-activeml` and takes minutes.
"""

import sys
import time
from statistics import median

import numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import nbmetaal as nm

FEATURES, LABELS = 20, 20


def data(rows):
    features, labels = make_classification(rows, FEATURES, random_state=0)
    return scale(features), labels.astype(bool)


def ours(rows, strategy, known=LABELS):
    """The median time of a whole `ask()`, which also journals the round, and the first row asked."""
    features, labels = data(rows)
    policy, given = nm.policies.Single(strategy), dict(enumerate(labels[:known]))
    session = nm.Session(features, None, policy=policy, labels=given, learner=LogisticRegression())
    seconds = []
    for _ in range(11):
        started = time.process_time()
        task = session.ask()
        seconds.append(time.process_time() - started)
        session.tell(task, labels[task.row])
    return median(seconds), session.history.rounds[0].slots[0].row


def theirs(rows):
    from skactiveml.pool import Quire

    features, labels = data(rows)
    known = np.where(np.arange(rows) < LABELS, labels, np.nan)
    started = time.process_time()
    (row,) = Quire(classes=[0, 1], metric_dict={"gamma": 1 / FEATURES}, random_state=0).query(features, known)
    return time.process_time() - started, row


def main():
    every_row = nm.strategies.Quire(candidates=None)
    print("   rows   every row   per 1,000 rows   default")
    for rows in (2_000, 10_000, 30_000, 100_000):
        exact, default = ours(rows, every_row)[0], ours(rows, nm.strategies.Quire())[0]
        print(f"{rows:7,} {exact * 1e3:8.1f} ms {exact * 1e6 / rows:13.2f} ms {default * 1e3:6.1f} ms")
    for known in (300, 1000):
        print(f"default, 100,000 rows, {known:,} labels: {ours(100_000, nm.strategies.Quire(), known)[0] * 1e3:.0f} ms")
    if "--peer" in sys.argv:
        (fast, our_row), (slow, their_row) = ours(2000, every_row), theirs(2000)
        print(f"2,000 rows: {fast * 1e3:.1f} ms for row {our_row}; scikit-activeml {slow:.0f} s for row {their_row}")
        print(f"ratio: {slow / fast:,.0f} (target: at least 1,000)")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
