"""The News Aggregator data set, and the headlines that crowd workers found for it."""

from __future__ import annotations

import csv
import zipfile
import zlib

import pandas as pd

from nbmetaal.experiments.download import NADS_FILE, MissingDataError, fetch

TOPICS = {"b": "business", "e": "entertainment", "m": "health", "t": "science"}
_GENERATED = {
    "business": "bus_real",
    "entertainment": "ent_real",
    "health": "health_real",
    "science": "sci_real",
}


def load_nads() -> pd.DataFrame:
    """About 406,000 distinct headlines of 2014: `title`, `topic` and `story` (UCI Machine Learning Repository).

    Examples
    --------
    >>> sorted(set(nm.experiments.load_nads()["topic"]))  # downloads the data
    ['business', 'entertainment', 'health', 'science']
    """
    path = fetch(NADS_FILE)
    try:
        with zipfile.ZipFile(path) as archive, archive.open("newsCorpora.csv") as member:
            # Headlines hold stray quotation marks; reading them as quoting would swallow rows.
            table = pd.read_csv(
                member,
                sep="\t",
                header=None,
                usecols=[1, 4, 5],
                quoting=csv.QUOTE_NONE,
                dtype=str,
                na_filter=False,
            )
        table.columns = ["title", "topic", "story"]
        if set(table["topic"]) != set(TOPICS):
            raise ValueError("its topics are not b, e, m and t")
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
        raise MissingDataError(
            f"{path} is not the NADS archive ({error}). Delete it, and it will be downloaded again."
        ) from error
    table["topic"] = table["topic"].map(TOPICS)
    return table.drop_duplicates("title").reset_index(drop=True)


def load_nads_generate(topic: str) -> list[str]:
    """About 1,000 headlines that workers found for a topic, repeats included (Lin, Mausam and Weld 2018).

    Examples
    --------
    >>> len(nm.experiments.load_nads_generate("health"))  # downloads the data
    1009
    """
    if topic not in _GENERATED:
        raise ValueError(f"The topic must be one of {list(_GENERATED)}; got {topic!r}.")
    lines = fetch(_GENERATED[topic]).read_text(encoding="utf-8").split("\n")
    return [line.strip() for line in lines if line.strip()]
