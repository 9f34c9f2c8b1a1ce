"""Two data sets in which people edited positives into near misses."""

from __future__ import annotations

from collections import Counter, defaultdict

import pandas as pd

from nbmetaal.experiments.download import fetch

REVIEW_FILES = ("train_paired.tsv", "dev_paired.tsv", "test_paired.tsv")
LD_FILES = (_SENTENCES, _VOTES, _TEST, _EDITS, _ORIGINALS) = (
    "chris_data_exp_2000",
    "chris_data_exp_2000_crowd",
    "test_strict_new_feature",
    "Batch_2193281_batch_results_angliformat_features.csv",
    "Batch_2193281_batch_results_mapToOriginal.csv",
)
# Each relation's name in the votes, and in the file of edits.
RELATIONS = {
    "born in": ("was born in", "Was/people/person/place_of_birth"),
    "died in": ("died in", "/people/deceased_person/place_of_death"),
    "lived in": ("lived in", "/people/person/place_lived"),
    "nationality": ("has nationality", "per:origin"),
    "travelled to": ("traveled to", "travel"),
}
# An LD line starts with two entities, their places and the document; Mintz features follow the sentence.
_KEY, _ANSWER, _SENTENCE, _FEATURES = slice(7), 7, 11, slice(12, None, 2)


def load_paired_reviews() -> pd.DataFrame:
    """Film reviews, each with a crowd worker's minimal edit that flips it (Kaushik, Hovy and Lipton 2020).

    The columns are `split`, `original`, `edit`, and `positive`, which is the original's class.

    Examples
    --------
    >>> len(nm.experiments.load_paired_reviews())  # downloads the data
    2440
    """
    parts = []
    for name in REVIEW_FILES:
        table = pd.read_csv(fetch(name), sep="\t")
        text, positive = table["Text"].str.strip().to_numpy(), (table["Sentiment"] == "Positive").to_numpy()
        pairs = {"original": text[::2], "edit": text[1::2], "positive": positive[::2]}
        parts.append(pd.DataFrame({"split": name.partition("_")[0]} | pairs))
    return pd.concat(parts, ignore_index=True)


def load_ld() -> pd.DataFrame:
    """The public slice of LD (Liu et al. 2016): `split`, `sentence`, `features`, and a column for each relation.

    `features` holds the Mintz features with tabs between. Training labels are the crowd's majority, and test
    labels are gold. Training rows that repeat another's features or a test sentence are left out.

    Examples
    --------
    >>> list(nm.experiments.load_ld())[:3]  # downloads the data
    ['sentence', 'features', 'born in']
    """
    votes: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for line in _lines(_VOTES):
        votes[tuple(line[_KEY])] += line[8:-1:2]
    test = pd.DataFrame([_row(line, [line[_ANSWER]]) for line in _lines(_TEST)])
    train = pd.DataFrame([_row(line, votes[tuple(line[_KEY])]) for line in _lines(_SENTENCES)])
    train = train[~train["sentence"].isin(test["sentence"])].drop_duplicates("features")
    return pd.concat([train.assign(split="train"), test.assign(split="test")], ignore_index=True)


def load_ld_edits() -> pd.DataFrame:
    """A pilot batch of near misses (Lin, Mausam and Weld 2018): `relation`, `original`, `edit` and its `features`.

    Examples
    --------
    >>> len(nm.experiments.load_ld_edits())  # downloads the data
    245
    """
    originals = {edit.strip(): original.strip() for original, edit, *_ in _lines(_ORIGINALS)}
    relations = {in_edits: relation for relation, (_, in_edits) in RELATIONS.items()}
    rows = [
        (relations[line[_ANSWER]], originals[edit], edit, "\t".join(line[_FEATURES]))
        for line in _lines(_EDITS)
        if (edit := line[_SENTENCE].strip())
    ]
    return pd.DataFrame(rows, columns=["relation", "original", "edit", "features"])


def _row(line: list[str], ballots: list[str]) -> dict[str, str | bool]:
    counts = Counter(vote for ballot in ballots for vote in ballot.split(","))
    labels = {relation: counts[vote] > counts[f"{vote} neg"] for relation, (vote, _) in RELATIONS.items()}
    return {"sentence": line[_SENTENCE].strip(), "features": "\t".join(line[_FEATURES]), **labels}


def _lines(name: str) -> list[list[str]]:
    return [line.split("\t") for line in fetch(name).read_text(encoding="utf-8").split("\n") if line.strip()]
