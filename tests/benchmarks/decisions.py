"""Whether what a session says about a decision is so.

    python -m tests.benchmarks.decisions promises|labels|corrections|classes [RUNS [FIRST_SEED]]

promises     A least precision or recall is chosen from 300 answers and 400 checks, and judged on new data.
labels       Of 5,000 labels 8% are wrong, and CleanLabels has 500 read again. Every third seed adds 30 classes.
corrections  FindAll is given false yeses early on, which are corrected later, and runs until it advises a stop.
classes      The seconds that a check's last answer and a report take with 20 and 200 classes.
"""

import sys
import time
import warnings
from functools import cache

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_union

import nbmetaal as nm
from nbmetaal.experiments import load_nads
from nbmetaal.experiments.natural import load_clinc
from nbmetaal.report.sections import report
from tests.benchmarks.careless import DATA, halves

LABELS_ONLY = nm.Prices(generate=None, negate=None)
REVIEWS = ["UrinaryIncontinence", "Antihistamines", "NSAIDS", "Estrogens"]
LARGE_REVIEWS = ["Bannach-Brown_2019", "Kitchenham_2010"]


@cache
def review(name):
    table = pd.read_csv(DATA / f"{name}.csv").sample(frac=1, random_state=0)
    texts = (table["title"].fillna("") + " " + table["abstract"].fillna("")).str.strip()
    kept = (texts != "") & ~texts.duplicated()
    return texts[kept].tolist(), (table["label_included"] == 1)[kept].to_numpy()


@cache
def review_halves(name):
    texts, truth = review(name)
    return [(nm.prepare(texts[start::2]), truth[start::2]) for start in (0, 1)]


def promises(seed):
    source, rng = ["intents", "complaints", "reviews"][seed % 3], np.random.default_rng(seed)
    if source == "reviews":
        ((pool, truth), (new, new_truth)), target = review_halves(LARGE_REVIEWS[seed // 3 % 2]), ""
    else:
        (pool, kinds), (new, new_kinds) = halves(source, 0)
        counts = pd.Series(kinds).value_counts()
        name = rng.choice(sorted(counts[counts.between(70, 1500)].index))
        truth, new_truth, target = kinds == name, new_kinds == name, name.replace("_", " ")
    session = nm.Session(pool, None, target=target, prices=LABELS_ONLY, seed=seed)
    session.run(lambda task: bool(truth[task.row]), tasks=300, progress=False)
    session.audit(400)
    session.run(lambda task: bool(truth[task.row]), tasks=400, progress=False)
    for kind, least in [("precision", 0.5), ("precision", 0.7), ("precision", 0.9), ("recall", 0.5), ("recall", 0.8)]:
        session.set_threshold(**{kind: least})
        estimate, flags = session.estimate(), session.fitted().predictions(new)
        truths = {"precision": new_truth[flags].mean(), "recall": flags[new_truth].mean()}
        parts = {each: getattr(estimate, each) for each in truths}
        yield {
            "by": f"{kind} {least}",
            "data": source,
            "shown": estimate.is_shown,
            "kept where shown": float(truths[kind] >= least) if estimate.is_shown else np.nan,
            "kept": truths[kind] >= least,
            **{f"{each} covered": float(p.low <= truths[each] <= p.high) for each, p in parts.items() if p},
        }


@cache
def labelled_sets():
    """Each as its texts and their classes."""
    german = (DATA / "germeval2018.training.txt").read_text(encoding="utf-8").strip().split("\n")
    tables = {
        "banking": pd.read_csv(DATA / "banking77-train.csv")[["text", "category"]],
        "clinc": load_clinc(),
        "headlines": load_nads()[["title", "topic"]],
        "tweets": pd.read_csv(DATA / "airline-tweets.csv")[["text", "airline_sentiment"]],
        "german": pd.DataFrame(line.split("\t")[:2] for line in german),
    }
    return {name: each.set_axis(["text", "kind"], axis=1).drop_duplicates("text") for name, each in tables.items()}


def by_script(texts, old, truth, count):
    """The rows that a cross-validated TF-IDF logistic regression doubts most: taught the old labels, and the true."""
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=3)
    features = make_union(words, letters).fit_transform(texts)
    for taught, strength in [(old, 1), (truth, 10)]:
        learner = LogisticRegression(C=strength, solver="liblinear", dual=True, random_state=0)
        odds = cross_val_predict(learner, features, taught, cv=10, method="decision_function")
        yield np.argsort(np.where(old, odds, -odds))[:count]


def labels(seed):
    rng, sets, both = np.random.default_rng(seed), labelled_sets(), [False, True]
    names = rng.permutation(sets["banking"]["kind"].value_counts().index[:38])[:30].tolist()
    banking = sets["banking"][sets["banking"]["kind"].isin(names)].sample(frac=1, random_state=seed)[:5000]
    clinc, headlines, tweets, german = (each.sample(5000, random_state=seed) for each in [*sets.values()][1:])
    half = rng.permutation(sorted(set(clinc["kind"])))[:75]
    cases = {
        "10 of 30 banking intents": (banking["text"], banking["kind"].isin(names[:10]), both),
        "75 of 150 CLINC intents": (clinc["text"], clinc["kind"].isin(half), both),
        "entertainment headlines": (headlines["text"], headlines["kind"] == "entertainment", both),
        "health headlines": (headlines["text"], headlines["kind"] == "health", both),
        "negative tweets": (tweets["text"], tweets["kind"] == "negative", both),
        "offensive German tweets": (german["text"], german["kind"] == "OFFENSE", both),
    } | ({"30 banking intents": (banking["text"], banking["kind"], names)} if seed % 3 == 0 else {})
    for case, (texts, truth, classes) in cases.items():
        truth, old = truth.tolist(), truth.tolist()
        wrong = rng.choice(len(old), round(0.08 * len(old)), replace=False).tolist()
        for row in wrong:
            old[row] = classes[(classes.index(old[row]) + rng.integers(1, len(classes))) % len(classes)]
        target = {name: name.replace("_", " ") for name in classes} if len(classes) > 2 else ""
        session = nm.Session(texts.tolist(), None, target=target, labels=dict(enumerate(old)), goal=nm.CleanLabels())
        guess, asked, start = session.stop_signal().left, set(), time.process_time()
        session.run(lambda task: asked.add(task.row) or truth[task.row], tasks=round(1.25 * len(wrong)), progress=False)  # noqa: B023
        left = len(set(wrong) - asked)
        counts = {"wrong": len(wrong), "guessed": guess, "left": left, "guessed left": session.stop_signal().left}
        line = {"by": case, "mended": 1 - left / len(wrong), **counts, "seconds": time.process_time() - start}
        if classes is both:
            doubted = by_script(texts, old, truth, round(1.25 * len(wrong)))
            line["script"], line["script taught the truth"] = (np.isin(wrong, rows).mean() for rows in doubted)
            line["positives"] = np.mean(truth)
        yield line


def corrections(seed):
    name, rng = REVIEWS[seed % len(REVIEWS)], np.random.default_rng(seed)
    texts, truth = review(name)
    session, slips, given = nm.Session(texts, None, goal=nm.FindAll(), seed=seed), [], 0
    noticed = rng.integers(len(texts) // 5, len(texts) // 2)
    while (given < noticed or not session.stop_signal().stop) and session.ask():
        for _ in range(10):
            if task := session.ask():
                slip = given < len(texts) // 5 and not truth[task.row] and rng.random() < 0.1
                slips += [task.row] * bool(slip)
                session.tell(task, bool(truth[task.row] or slip))
                given += 1
        while given >= noticed and slips:
            session.amend(slips.pop(), False)
    recall = session.table()["label"].fillna(False).to_numpy(bool)[truth].mean()
    yield {"by": name, "right": recall >= nm.FindAll().recall, "recall": recall, "read": given / len(texts)}


def classes(seed):
    intents = pd.read_csv(DATA / "banking77-train.csv").drop_duplicates("text").sample(4000, random_state=seed)
    texts, kinds = intents["text"].tolist(), pd.factorize(intents["category"])[0] * 3 + np.arange(4000) % 3
    for count in (20, 200):
        answers = [f"c{kind % count}" for kind in kinds]
        known = dict(enumerate(answers[:500]))
        session = nm.Session(
            texts, None, target={f"c{at}": "" for at in range(count)}, labels=known, prices=LABELS_ONLY
        )
        session.audit(100)
        waits = []
        for _ in range(101):
            start, task = time.process_time(), session.ask()
            session.tell(task, answers[task.row])
            waits.append(time.process_time() - start)
        start = time.process_time()
        report(session, with_examples=False)
        yield {
            "by": count,
            "in the check": max(waits[:-1]),
            "after it": waits[-1],
            "report": time.process_time() - start,
        }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    runs, first = (int(sys.argv[at]) if len(sys.argv) > at else usual for at, usual in ((2, 1), (3, 0)))
    one_run = {each.__name__: each for each in (promises, labels, corrections, classes)}[sys.argv[1]]
    table = pd.DataFrame([line for seed in range(first, first + runs) for line in one_run(seed)])
    for by in table.columns.intersection(["by", "data"]):
        print(table.groupby(by).mean(numeric_only=True).round(2).to_string())
    print(table.mean(numeric_only=True).round(3).to_string())
