"""One round of uncertainty sampling on the NADS headlines with 1,000 labels, beside three other libraries.

    pip install . "scikit-learn<1.8" modAL-python small-text asreview    # modAL fails with later versions
    python tests/benchmarks/round_speed.py

A round fits, chooses 50 rows and takes their answers. The peers get a ready TF-IDF matrix and liblinear, which
is their quickest solver here; nbmetaal also refits idf on the training set, and journals 50 asks and tells.
"""

import time
import warnings
from statistics import median

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import nbmetaal as nm
from nbmetaal.experiments import Crowd, load_nads

KNOWN, BATCH, ROUNDS, REPEATS = 1000, 50, 3, 5
nads = load_nads()
truth = (nads["topic"] == "health").to_numpy()
pool = nm.prepare(nads, text="title")
matrix = TfidfVectorizer().fit_transform(pool.inputs)
first = np.random.default_rng(0).choice(np.flatnonzero(pool.askable), KNOWN, replace=False)


def classifier():
    return LogisticRegression(solver="liblinear")


def ours():
    labels, crowd = dict(zip(first, truth[first], strict=True)), Crowd(truth)
    session = nm.Session(pool, None, policy=nm.policies.LabelActive(), learner=nm.learners.BagOfWords(), labels=labels)
    return lambda: session.run(crowd, tasks=BATCH, progress=False)


def bare():
    rows = list(first)

    def one_round():
        model = classifier().fit(matrix[rows], truth[rows])
        distance = np.abs(matrix @ model.coef_[0] + model.intercept_[0])
        distance[rows] = np.inf
        rows.extend(np.argpartition(distance, BATCH)[:BATCH])

    return one_round


def modal():
    from modAL.models import ActiveLearner

    learner = ActiveLearner(classifier(), X_training=matrix[first], y_training=truth[first])

    def one_round():
        # In modAL's favour, labelled rows are not taken out of the pool, which would copy it.
        rows, chosen = learner.query(matrix, n_instances=BATCH)
        learner.teach(chosen, truth[rows])

    return one_round


def asreview():
    from asreview import ActiveLearningCycle
    from asreview.models.queriers import Uncertainty

    cycle, rows = ActiveLearningCycle(Uncertainty(), classifier()), list(first)

    def one_round():
        left = np.delete(np.arange(len(truth)), rows)
        rows.extend(left[cycle.fit(matrix[rows], truth[rows]).rank(matrix[left])[:BATCH]])

    return one_round


def small_text():
    from small_text import LeastConfidence, PoolBasedActiveLearner, SklearnClassifierFactory, SklearnDataset

    labels = truth.astype(int)
    data = SklearnDataset(matrix, labels, target_labels=np.arange(2))
    learner = PoolBasedActiveLearner(SklearnClassifierFactory(classifier(), 2), LeastConfidence(), data)
    learner.initialize_data(first, labels[first])
    return lambda: learner.update(labels[learner.query(BATCH)])


warnings.simplefilter("ignore", FutureWarning)
times = {start.__name__: [] for start in (bare, ours, modal, asreview, small_text)}
for _ in range(REPEATS):
    for start in (bare, ours, modal, asreview, small_text):
        one_round = start()
        one_round()
        for _ in range(ROUNDS):
            began = time.process_time()
            one_round()
            times[start.__name__].append(time.process_time() - began)
for name, taken in times.items():
    print(f"{name:11}{1000 * median(taken):7.1f} ms {median(taken) / median(times['bare']):6.2f} × bare")
