"""A blender's query against what it cannot avoid: its members' scoring plus one fit. CPU time, one thread.

    python tests/benchmarks/blender_overhead.py [--news]

--news adds the 406,000 NADS headlines with the default learner.
"""

import sys
import time
from collections import Counter

from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import nbmetaal as nm

QUERIES = 60


def compare(title, pool, labels, blender, learner):
    spent = Counter()

    def timed(strategy):
        def scores(state):
            started = time.process_time()
            result = strategy(state)
            spent["members"] += time.process_time() - started
            return result

        return scores

    class TimedLearner(nm.learners.Learner):
        def fit(self, *arguments):
            started = time.process_time()
            model = learner.fit(*arguments)
            _ = model.scores
            spent["fit"] += time.process_time() - started
            spent["fits"] += 1
            return model

    known = {int(row): label for label in (False, True) for row in (labels == label).nonzero()[0][:5]}
    policy = blender([timed(strategy) for strategy in blender().strategies])
    session = nm.Session(pool, None, policy=policy, learner=TimedLearner(), labels=known)
    # The first query also works out the pool's features. After it, the reward makes each fit before any member asks.
    session.run(lambda task: labels[task.row], tasks=1, progress=False)
    spent.clear()
    started = time.process_time()
    session.run(lambda task: labels[task.row], tasks=QUERIES, progress=False)
    whole, members, fit = (
        part / QUERIES * 1e3 for part in (time.process_time() - started, spent["members"], spent["fit"])
    )
    print(
        f"{title:18} {blender.__name__:5} query {whole:6.1f} ms, members {members:5.1f} ms, fit {fit:5.1f} ms "
        f"({spent['fits'] / QUERIES:.0f} a query), ratio {whole / (members + fit):.2f}"
    )


def problems():
    for rows in (500, 100_000):
        features, labels = make_classification(rows, 20, random_state=0)
        yield f"{rows:,} rows", nm.prepare(features), labels == 1, nm.learners.Classifier(LogisticRegression())
    if "--news" in sys.argv:
        news = nm.experiments.load_nads()
        labels = (news["topic"] == "health").to_numpy()
        yield f"{len(news):,} texts", nm.prepare(news, text="title"), labels, nm.learners.Default()


if __name__ == "__main__":
    with threadpool_limits(1):
        for title, pool, labels, learner in problems():
            for blender in (nm.policies.ALBL, nm.policies.COMB, nm.policies.LSA):
                compare(title, pool, labels, blender, learner)
