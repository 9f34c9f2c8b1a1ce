"""Small numeric tasks: nine UCI tables, and pairs of handwritten digits."""

from __future__ import annotations

import numpy as np
from sklearn.datasets import load_digits, load_svmlight_file
from sklearn.preprocessing import StandardScaler

from nbmetaal.core.arrays import Bools, Floats, generator
from nbmetaal.experiments.download import fetch
from nbmetaal.experiments.protocol import Problem
from nbmetaal.pool import prepare

UCI_TABLES = ("australian", "breast", "diabetes", "german", "heart", "ionosphere", "sonar", "vehicle", "wdbc")


def uci_file(name: str) -> str:
    return f"{name}-svmstyle.txt"


def load_uci(name: str) -> tuple[Floats, Bools]:
    """A table's features and labels (UCI Machine Learning Repository, as packaged by Zhan and others 2021).

    `vehicle` has four classes: 1 and 2 are positive here.

    Examples
    --------
    >>> nm.experiments.load_uci("wdbc")[0].shape  # downloads the data
    (569, 30)
    """
    if name not in UCI_TABLES:
        raise ValueError(f"The table must be one of {list(UCI_TABLES)}; got {name!r}.")
    features, classes = load_svmlight_file(fetch(uci_file(name)))
    return features.toarray(), np.isin(classes, (1, 2))


def load_digit_pair(negative: int, positive: int) -> tuple[Floats, Bools]:
    """About 360 images of two digits, 8 × 8 pixels each. They come with scikit-learn, so nothing is downloaded.

    Examples
    --------
    >>> nm.experiments.load_digit_pair(3, 8)[0].shape
    (357, 64)
    """
    if negative == positive or not {negative, positive} <= set(range(10)):
        raise ValueError(f"A pair is two different digits from 0 to 9; got {negative!r} and {positive!r}.")
    pixels, digits = load_digits(return_X_y=True)
    chosen = np.isin(digits, (negative, positive))
    return pixels[chosen], digits[chosen] == positive


def table_problem(features: Floats, labels: Bools, seed: int, held_out: float = 0.4) -> Problem:
    """A shuffled pool and test set, both standardised by the pool alone.

    Examples
    --------
    >>> problem = nm.experiments.table_problem(*nm.experiments.load_digit_pair(3, 8), seed=0)
    >>> len(problem.pool), len(problem.test)
    (214, 143)
    """
    rows = generator(seed, 0, "split").permutation(len(labels))
    pool, test = np.split(rows, [int(len(rows) * (1 - held_out))])
    standard = StandardScaler().fit(features[pool]).transform(features)
    return Problem(prepare(standard[pool]), labels[pool], prepare(standard[test]), labels[test])
