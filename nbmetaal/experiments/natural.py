"""Classes that are rare by nature: CLINC150's intents, and the papers that a systematic review includes."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from nbmetaal.core.arrays import generator
from nbmetaal.experiments.download import fetch
from nbmetaal.experiments.protocol import Problem
from nbmetaal.pool import Pool, prepare

CLINC_FILE = "data_full.json"
# Each review's subject stands in for the name of its class.
REVIEWS = {
    "Kitchenham_2010": "systematic literature reviews in software engineering",
    "Bannach-Brown_2019": "animal models of depression",
}
# Smaller reviews, of drug trials (Cohen and others 2006). They are too small to split into a pool and a test set.
DRUG_REVIEWS = {
    "ADHD": "trials of drugs for attention deficit hyperactivity disorder",
    "Antihistamines": "trials of antihistamines for allergic rhinitis or urticaria",
    "Estrogens": "trials of estrogens for symptoms of the menopause",
    "NSAIDS": "trials of non-steroidal anti-inflammatory drugs for arthritis and pain",
    "Triptans": "trials of triptans for migraine",
    "UrinaryIncontinence": "trials of drugs for urinary incontinence and overactive bladder",
}
ALL_REVIEWS = REVIEWS | DRUG_REVIEWS


def load_clinc(parts: Sequence[str] = ("train", "val", "test")) -> pd.DataFrame:
    """22,500 requests to an assistant in all: `text`, and one of 150 `intent`s (Larson and others 2019)."""
    rows = json.loads(fetch(CLINC_FILE).read_bytes())
    return pd.DataFrame([row for part in parts for row in rows[part]], columns=["text", "intent"])


def load_screening(review: str) -> pd.DataFrame:
    """The papers that a review's authors screened: `title`, `abstract` and `included` (via ASReview).

    Examples
    --------
    >>> int(nm.experiments.load_screening("ADHD")["included"].sum())  # downloads the data
    20
    """
    if review not in ALL_REVIEWS:
        raise ValueError(f"The review must be one of {list(ALL_REVIEWS)}; got {review!r}.")
    table = pd.read_csv(fetch(f"{review}.csv"))
    return table[["title", "abstract"]].assign(included=table["label_included"] == 1)


@cache
def _corpus(review: str | None) -> Pool:
    if review is None:
        return prepare(load_clinc(), text="text")
    return prepare(load_screening(review), text=["title", "abstract"])


def natural_problem(name: str, seed: int) -> Problem:
    """An intent or a review, with its name as the target.

    A third of the positives is set aside for the crowd to hand in. Each class of the rest is split
    evenly between the pool and the test set.
    """
    corpus = _corpus(name if name in REVIEWS else None)
    truth = (corpus.table["included"] if name in REVIEWS else corpus.table["intent"] == name).to_numpy()
    if not truth.any():
        raise ValueError(f"{name!r} is neither an intent of CLINC150 nor one of {list(REVIEWS)}.")
    rows = generator(seed, 0, f"split of {name}").permutation(np.flatnonzero(corpus.askable))
    written, positives = np.split(rows[truth[rows]], [truth[rows].sum() // 3])
    negatives = rows[~truth[rows]]
    pool, test = (np.sort(np.concatenate([positives[half::2], negatives[half::2]])) for half in (0, 1))
    target = REVIEWS.get(name, name.replace("_", " "))
    return Problem(
        corpus.subset(pool), truth[pool], corpus.subset(test), truth[test], target, corpus.inputs[written].tolist()
    )
