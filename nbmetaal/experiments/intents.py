"""Banking77: customers' questions to a bank, in 77 intents (Casanueva and others 2020)."""

from __future__ import annotations

from functools import cache

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from nbmetaal.core.tasks import Prices
from nbmetaal.experiments.download import fetch

BANKING_FILES = "banking77-train.csv", "banking77-test.csv"
RECORDED_FILE = "banking77-test-llm.csv"
LABELS_ONLY = Prices(generate=None, negate=None)  # nobody has recorded written examples of these


def load_banking(part: str = "train") -> pd.DataFrame:
    """The "train" or the "test" part: `text` and `intent`.

    Examples
    --------
    >>> nm.experiments.load_banking("test")["intent"].nunique()  # downloads the data
    77
    """
    return pd.read_csv(fetch(f"banking77-{part}.csv")).rename(columns={"category": "intent"})


def load_recorded() -> pd.DataFrame:
    """The test part with each intent's `number`, and a model-labelled column for each of three language models.

    Stogiannidis and others (2023) recorded those.

    Examples
    --------
    >>> recorded = nm.experiments.load_recorded()  # downloads the data
    >>> round(float((recorded["gpt-label"] == recorded["intent"]).mean()), 2)
    0.83
    """
    table, recorded = load_banking("test"), pd.read_csv(fetch(RECORDED_FILE))
    names = dict(zip(recorded["label"], table["intent"], strict=True))
    return table.assign(
        number=recorded["label"], **{model: recorded[model].map(names) for model in recorded.columns[2:]}
    )


def described(*intents: str) -> str:
    """A target that says no more than the intents' names."""
    return ", or ".join(name.replace("_", " ") for name in intents)


def neighbours(intent: str) -> list[str]:
    """The other intents, those whose questions share most words with this one's first."""
    return _likeness()[intent].drop(intent).sort_values(ascending=False).index.tolist()


@cache
def _likeness() -> pd.DataFrame:
    texts = load_banking().groupby("intent")["text"].agg(" ".join)
    words = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    return pd.DataFrame((words @ words.T).toarray(), texts.index, texts.index)
