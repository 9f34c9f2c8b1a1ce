"""Pretrained encoders against the built-in vectors, and against the scripts that a user would write instead.

    python -m tests.benchmarks.encoders texts | german | passages | pictures | large | wait

It needs the `transformers` extra, and for `pictures` Debian's package dataset-fashion-mnist. Vectors are kept in the
feature cache, except by `wait`. Seeds from 100 up were the ones that the priors were chosen on.
"""

import gzip
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score

import nbmetaal as nm
from nbmetaal.experiments import everyday
from nbmetaal.experiments.everyday import Tasks, by_defaults, by_script
from nbmetaal.experiments.natural import ALL_REVIEWS, load_screening
from nbmetaal.features.pretrained import vectors_of
from nbmetaal.learners import SentenceEncoder
from nbmetaal.pool import Pool
from tests.benchmarks.scale import headlines

MARKS = [20, 50, 100, 200]
FASHION = Path("/usr/share/datasets/fashion-mnist")
CLOTHES = "a T-shirt,trousers,a pullover,a dress,a coat,a sandal,a shirt,a sneaker,a bag,an ankle boot".split(",")  # noqa: SIM905
PICTURES, IN_POOL, RARE = 1200, 800, 20


def measured(scored, truth):
    """The mean F1 over the marks, and the average precision at the last."""
    scored = list(scored)
    f1 = np.mean([f1_score(truth, chances > threshold) for chances, threshold, _ in scored])
    return 100 * np.array([f1, average_precision_score(truth, scored[-1][0])])


def on_tasks(tasks, way, seed, target=None, marks=MARKS):
    """A line for each class."""
    splits = {name: np.split(np.asarray(truth, dtype=bool), [tasks.size]) for name, truth in tasks.truths.items()}
    return np.array(
        [measured(way(tasks, target or name, own, seed, marks), new) for name, (own, new) in splits.items()]
    )


def report(name, lines):
    f1, precision = np.mean(np.vstack(lines), axis=0)
    print(f"{name:60} mean F1 {f1:5.1f}   average precision {precision:5.1f}", flush=True)


def with_encoder(encoder):
    return partial(by_defaults, encoder=encoder)


def texts(seeds=range(3)):
    for data in ("Banking77", "Text and amounts", "Airline complaints", "CLINC150"):
        each = {seed: everyday.DATA[data](seed) for seed in seeds}
        for encoder in (None, "english"):
            report(f"{data}, {encoder}", [on_tasks(tasks, with_encoder(encoder), seed) for seed, tasks in each.items()])


def german(seeds=range(5)):
    each = {seed: everyday.DATA["German tweets"](seed) for seed in seeds}
    for target in (None, "insults, hate and offensive language"):
        for name, way in {
            "script": by_script,
            "built in": by_defaults,
            "multilingual": with_encoder("multilingual"),
        }.items():
            report(
                f"{target or 'in German'}, {name}", [on_tasks(tasks, way, seed, target) for seed, tasks in each.items()]
            )


def documents(seed, count=240, relevant=0.08):
    """Each is six abstracts of other reviews. In a few, one is replaced by an abstract of the review sought."""
    rng, review = np.random.default_rng(seed), everyday.SOUGHT_REVIEWS[seed % 3]
    others = pd.concat(map(load_screening, everyday.OTHER_REVIEWS))["abstract"].dropna().to_numpy(object)
    parts, truth = rng.choice(others, (count, 6)), rng.permutation(count) < relevant * count
    parts[truth, rng.integers(6, size=truth.sum())] = rng.choice(
        load_screening(review)["abstract"].dropna(), truth.sum()
    )
    return Tasks(pd.DataFrame({"text": list(map(" ".join, parts))}), count // 2, {ALL_REVIEWS[review]: truth})


def passages(seeds=range(1)):
    each = {seed: documents(seed) for seed in seeds}
    for name, way in {"script": by_script, "built in": by_defaults, "english": with_encoder("english")}.items():
        report(
            f"Long documents, {name}", [on_tasks(tasks, way, seed, marks=[10, 20, 50]) for seed, tasks in each.items()]
        )


def by_regression(vectors, new, likeness, truth):
    """Balanced logistic regression and uncertainty sampling on the encoder's vectors, started from the description."""
    merit, asked, chances = likeness.copy(), [], np.zeros(len(new))
    while len(asked) < MARKS[-1]:
        merit[asked] = -np.inf
        asked += np.argsort(-merit)[: everyday.SCRIPT_BATCH].tolist()
        if 0 < truth[asked].sum() < len(asked):
            model = LogisticRegression(C=everyday.SCRIPT_COST, class_weight="balanced").fit(
                vectors[asked], truth[asked]
            )
            merit, chances = -np.abs(model.decision_function(vectors)), model.predict_proba(new)[:, 1]
        if len(asked) in MARKS:
            yield chances, 0.5, None


def by_session(pool, new, target, truth, seed, encoder):
    session = nm.Session(pool, None, target=target, seed=seed, encoder=encoder)
    for more in np.diff([0, *MARKS]):
        session.run(lambda task: bool(truth[task.row]), tasks=more, progress=False)
        model = session.fitted()
        yield (model.probabilities(new), model.threshold, None) if model else (np.zeros(len(new)), 1, None)


def pictures(seeds=range(2), name="images"):
    """Each of the ten kinds in turn is made rare: 20 pictures among about 740. The test set has 400 others."""
    pixels = np.frombuffer(gzip.decompress((FASHION / "t10k-images-idx3-ubyte.gz").read_bytes()), np.uint8, offset=16)
    kinds = np.frombuffer(gzip.decompress((FASHION / "t10k-labels-idx1-ubyte.gz").read_bytes()), np.uint8, offset=8)
    encoder, lines = SentenceEncoder(name).pinned(), {}
    with tempfile.TemporaryDirectory() as folder:
        for row, picture in enumerate(pixels.reshape(-1, 28, 28)[:PICTURES]):
            Image.fromarray(picture).save(Path(folder, f"{row}.png"))
        whole = nm.prepare(folder)
        vectors = np.concatenate(vectors_of(encoder, whole.pictures, keep=True)).astype(float)
        for seed in seeds:
            own, new = np.split(np.random.default_rng(seed).permutation(PICTURES), [IN_POOL])
            for kind, clothes in enumerate(CLOTHES):
                rows = own[(kinds[own] != kind) | (np.cumsum(kinds[own] == kind) <= RARE)]
                truth, target = kinds[rows] == kind, f"a photo of {clothes}"
                likeness = vectors[rows] @ vectors_of(encoder, [target])[0][0]
                session = partial(by_session, whole.subset(rows), whole.subset(new))
                ways = {
                    "regression from the description": by_regression(vectors[rows], vectors[new], likeness, truth),
                    "session from the description": session(target, truth, seed, encoder),
                    "regression from random rows": by_regression(
                        vectors[rows], vectors[new], np.random.default_rng(seed).random(len(rows)), truth
                    ),
                    "session without a description": session(None, truth, seed, encoder),
                    "session without an encoder": session(target, truth, seed, None),
                }
                for way, scored in ways.items():
                    lines.setdefault(way, []).append(measured(scored, kinds[new] == kind))
    for way, own in lines.items():
        report(f"Fashion-MNIST, {way}", own)


def large(seeds=range(1)):
    """Banking77 and CLINC150 as one table of 25,000 rows, which is large enough to be encoded only in part."""
    for seed in seeds:
        banking, clinc = (everyday.DATA[data](seed) for data in ("Banking77", "CLINC150"))
        table = pd.concat([clinc.table[: clinc.size], banking.table], ignore_index=True)
        truths = {name: np.r_[np.zeros(clinc.size, bool), truth] for name, truth in banking.truths.items()}
        tasks = Tasks(table, clinc.size + banking.size, truths)
        ways = {"built in": None, "in part": "english", "every row": SentenceEncoder("english", every_row=True)}
        for name, encoder in ways.items():
            report(f"25,000 rows, {name}", [on_tasks(tasks, with_encoder(encoder), seed)])


def wait(encoder=None):
    """CPU seconds from the call to the first question on 400,000 headlines, each way in a new process."""
    if encoder is None:
        for name in ("none", "english"):
            subprocess.run([sys.executable, "-m", __spec__.name, "wait", name], check=True)
        return
    Pool.may_cache, (data, truth), prices = False, headlines(400_000), nm.Prices(generate=None, negate=None)
    started = time.process_time()
    session = nm.Session(data, None, target="health", prices=prices, encoder=None if encoder == "none" else encoder)
    session.ask()
    first = time.process_time()
    session.run(lambda task: bool(truth[task.row]), tasks=50, progress=False)
    print(f"{encoder}: first question {first - started:.1f} s, 50 answers {time.process_time() - first:.1f} s")


if __name__ == "__main__":
    Pool.may_cache = True
    globals()[sys.argv[1]](*sys.argv[2:])
