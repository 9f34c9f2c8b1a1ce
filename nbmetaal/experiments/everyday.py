"""Everyday tables, on which the defaults must match the ten lines of scikit-learn that a user would write instead.

Seeds from 100 up take other intents, and were the ones that the model's priors were chosen on.
"""

from __future__ import annotations

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from nbmetaal.core.arrays import Bools, Floats, generator
from nbmetaal.experiments.crowd import knowing
from nbmetaal.experiments.download import fetch
from nbmetaal.experiments.grids import SEEDS, Experiment, grid
from nbmetaal.experiments.intents import BANKING_FILES, LABELS_ONLY, described, load_banking
from nbmetaal.experiments.natural import ALL_REVIEWS, CLINC_FILE, load_clinc, load_screening
from nbmetaal.learners.scores import confusion_scores
from nbmetaal.pool import Pool, prepare
from nbmetaal.session import Session

AIRLINE_FILE, GERMAN_FILES = "airline-tweets.csv", ("germeval2018.training.txt", "germeval2018.test.txt")
SOUGHT_REVIEWS = "ADHD", "Triptans", "UrinaryIncontinence"
OTHER_REVIEWS = "Antihistamines", "Estrogens", "NSAIDS", "Kitchenham_2010", "Bannach-Brown_2019"
DOCUMENTS, PASSAGES, RELEVANT = 2400, 12, 0.04
OFFENSIVE_KEPT = 0.15  # of the German tweets that are, which makes them one in fourteen
LIMIT = 100  # the median amount
SCRIPT_BATCH, SCRIPT_COST = 10, 10  # rows between two fits, and scikit-learn's C


@dataclass(frozen=True)
class Tasks:
    """A shuffled table, of which the first `size` rows are the pool and the rest the test set."""

    table: pd.DataFrame  # `text`, and perhaps `amount`
    size: int
    truths: dict[str, Any]  # for each description
    by_letters: bool = False  # whether the script reads character n-grams

    @cached_property
    def pools(self) -> tuple[Pool, Pool]:
        return prepare(self.table[: self.size]), prepare(self.table[self.size :])

    @cached_property
    def tfidf(self) -> tuple[Any, Any]:
        """The script's vectorizer, and its matrix of all rows, with any amount as one more column."""
        letters = {"analyzer": "char_wb", "ngram_range": (3, 5)} if self.by_letters else {}
        words = TfidfVectorizer(sublinear_tf=True, **letters).fit(self.table["text"][: self.size])
        amounts = np.log(self.table.drop(columns="text").to_numpy(float) / LIMIT)
        return words, sparse.hstack([words.transform(self.table["text"]), amounts], format="csr")


def _intents(train: pd.DataFrame, test: pd.DataFrame, seed: int, step: int) -> Tasks:
    table = pd.concat([train.sample(frac=1, random_state=seed), test], ignore_index=True)
    names = sorted(set(table["intent"]))[2 if seed in SEEDS else 5 :: step]
    return Tasks(table[["text"]], len(train), {described(name): table["intent"] == name for name in names})


def _banking(seed: int) -> Tasks:
    return _intents(load_banking("train"), load_banking("test"), seed, 6)


def _clinc(seed: int) -> Tasks:
    return _intents(load_clinc(["train"]), load_clinc(["test"]), seed, 12)


def _with_amounts(seed: int) -> Tasks:
    """A question fits only if its synthetic amount is over the limit."""
    tasks = _intents(load_banking("train"), load_banking("test"), seed, 20)
    amounts = (LIMIT * generator(seed, 0, "amounts").lognormal(size=len(tasks.table))).round(2)
    truths = {f"{name}, over {LIMIT}": truth & (amounts > LIMIT) for name, truth in tasks.truths.items()}
    return Tasks(tasks.table.assign(amount=amounts), tasks.size, truths)


def _airline(seed: int) -> Tasks:
    table = pd.read_csv(fetch(AIRLINE_FILE)).drop_duplicates("text").sample(frac=1, random_state=seed)
    kinds = table["negativereason"].str.lower().replace("longlines", "long lines")
    names = sorted(set(kinds.dropna()) - {"can't tell"})
    return Tasks(table[["text"]], 9000, {name: kinds == name for name in names})


def _german(seed: int) -> Tasks:
    parts = (pd.read_csv(fetch(name), sep="\t", header=None, quoting=csv.QUOTE_NONE) for name in GERMAN_FILES)
    table = pd.concat(parts).drop_duplicates(0).sample(frac=1, random_state=seed).rename(columns={0: "text"})
    table = table[(table[1] == "OTHER") | (generator(seed, 0, "offensive").random(len(table)) < OFFENSIVE_KEPT)]
    return Tasks(table[["text"]], 3800, {"Beleidigung, Hass und Hetze": table[1] != "OTHER"}, by_letters=True)


def _documents(seed: int) -> Tasks:
    """Each is twelve abstracts of other reviews. In a few, one is replaced by an abstract of the review sought."""
    rng, review = generator(seed, 0, "documents"), SOUGHT_REVIEWS[seed % len(SOUGHT_REVIEWS)]
    others = pd.concat(map(load_screening, OTHER_REVIEWS))["abstract"].dropna().to_numpy(object)
    passages, truth = rng.choice(others, (DOCUMENTS, PASSAGES)), rng.random(DOCUMENTS) < RELEVANT
    sought = rng.choice(load_screening(review)["abstract"].dropna().to_numpy(object), truth.sum(), replace=False)
    passages[truth, rng.integers(PASSAGES, size=truth.sum())] = sought
    return Tasks(pd.DataFrame({"text": list(map(" ".join, passages))}), 1600, {ALL_REVIEWS[review]: truth})


DATA = {
    "Banking77": _banking,
    "CLINC150": _clinc,
    "Airline complaints": _airline,
    "German tweets": _german,
    "Long documents": _documents,
    "Text and amounts": _with_amounts,
}
Scored = tuple[Floats, float, float]  # the test rows' probabilities, the threshold, and the sum of the pool's


@lru_cache(maxsize=1)
def _tasks(data: str, seed: int) -> Tasks:
    return DATA[data](seed)


def by_defaults(
    tasks: Tasks, target: str, truth: Bools, seed: int, marks: list[int], encoder: Any = None
) -> Iterator[Scored]:
    pool, test = tasks.pools
    session = Session(pool, None, target=target, prices=LABELS_ONLY, seed=seed, encoder=encoder)
    for more in np.diff([0, *marks]):
        session.run(knowing(truth), tasks=more, progress=False)
        model = session.fitted()
        yield (model.probabilities(test), model.threshold, model.scores.sum()) if model else (np.zeros(len(test)), 1, 0)


def by_script(tasks: Tasks, target: str, truth: Bools, seed: int, marks: list[int]) -> Iterator[Scored]:
    """TF-IDF, balanced logistic regression and uncertainty sampling, started from the description."""
    words, matrix = tasks.tfidf
    wanted = words.transform([target]).toarray()[0]
    chances = matrix[:, : len(wanted)] @ wanted
    merit, asked = chances[: tasks.size].copy(), list[int]()
    while len(asked) < marks[-1]:
        merit[asked] = -np.inf
        asked += np.argsort(-merit, kind="stable")[:SCRIPT_BATCH].tolist()
        if 0 < truth[asked].sum() < len(asked):
            model = LogisticRegression(C=SCRIPT_COST, class_weight="balanced", solver="liblinear", random_state=seed)
            chances = model.fit(matrix[asked], truth[asked]).predict_proba(matrix)[:, 1]
            merit = -np.abs(chances[: tasks.size] - 0.5)
        if len(asked) in marks:
            yield chances[tasks.size :], 0.5, chances[: tasks.size].sum()


WAYS = {"Defaults": by_defaults, "Script": by_script}


def everyday(seed: int, data: str, way: str, marks: list[int]) -> list[dict[str, Any]]:
    """For each class: the mean F1 over the marks, and at the last one F1, average precision and the count's error."""
    tasks, lines = _tasks(data, seed), []
    for target, labels in tasks.truths.items():
        truth, test_truth = np.split(np.asarray(labels, dtype=bool), [tasks.size])
        scored = list(WAYS[way](tasks, target, truth, seed, marks))
        f1 = [100 * confusion_scores(test_truth, chances > threshold)["f1"] for chances, threshold, _ in scored]
        precision = 100 * average_precision_score(test_truth, scored[-1][0])
        scores = {"mean_f1": np.mean(f1), "f1": f1[-1], "average_precision": precision}
        lines.append({"target": target, **scores, "count_ratio": float(scored[-1][2] / truth.sum())})
    return lines


EVERYDAY = Experiment(
    "auto-everyday",
    "The defaults against a TF-IDF script: intents, complaints, German, long documents, and text with amounts",
    grid(seed=SEEDS, data=DATA, way=WAYS),
    everyday,
    {"marks": [20, 50, 100, 200]},
    [
        *BANKING_FILES,
        CLINC_FILE,
        AIRLINE_FILE,
        *GERMAN_FILES,
        *(f"{name}.csv" for name in SOUGHT_REVIEWS + OTHER_REVIEWS),
    ],
    check=grid(seed=[0], data=["Banking77"], way=["Defaults"]),
)
