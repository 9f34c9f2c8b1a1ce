"""Several classes in one session, against a session for each and against margin sampling; and redefining a class."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from nbmetaal.core.arrays import Bools, generator
from nbmetaal.experiments.crowd import knowing
from nbmetaal.experiments.grids import SEEDS, Experiment, grid
from nbmetaal.experiments.intents import BANKING_FILES, LABELS_ONLY, described, load_banking, neighbours
from nbmetaal.experiments.natural import CLINC_FILE, load_clinc
from nbmetaal.learners.scores import confusion_scores
from nbmetaal.pool import Pool, prepare
from nbmetaal.session import Session

MARGIN_BATCH, MARGIN_COST = 5, 10  # rows between two fits, and scikit-learn's C


@dataclass(frozen=True)
class Intents:
    """A pool and a test set, with a column of truth for each intent."""

    pool: Pool
    truth: pd.DataFrame
    test: Pool
    test_truth: pd.DataFrame


@cache
def _intents(corpus: str) -> Intents:
    tables = [load_clinc([part]) if corpus == "CLINC150" else load_banking(part) for part in ("train", "test")]
    texts, truths = [table["text"] for table in tables], [pd.get_dummies(table["intent"]) for table in tables]
    if corpus == "Banking77-pairs":  # each question is followed by another, so a row can be of two classes
        for part, (text, truth) in enumerate(zip(texts, truths, strict=True)):
            other = generator(0, part, "pairs").permutation(len(text))
            texts[part], truths[part] = text + " " + text.to_numpy()[other], truth | truth.to_numpy()[other]
    return Intents(prepare(texts[0].tolist()), truths[0], prepare(texts[1].tolist()), truths[1])


def _chosen(data: str) -> tuple[Intents, list[str]]:
    """From a name such as "Banking77 3::8", which takes every eighth intent from the fourth on."""
    corpus, choice = data.split()
    start, step = map(int, choice.split("::"))
    return _intents(corpus), sorted(_intents(corpus).truth)[start::step]


def in_one_session(intents: Intents, names: list[str], seed: int, marks: list[int]) -> list[float]:
    truth, scores = intents.truth[names].to_numpy(), []
    target, multilabel = {name: described(name) for name in names}, bool(truth.sum(axis=1).max() > 1)
    session = Session(intents.pool, None, target=target, multilabel=multilabel, prices=LABELS_ONLY, seed=seed)
    for more in np.diff([0, *marks]):
        session.run(lambda task: np.array(names)[truth[task.row]].tolist(), tasks=more, progress=False)
        scores.append(session.score(intents.test, intents.test_truth)["f1"])
    return scores


def _label(session: Session, truth: Bools, answers: int) -> None:
    session.run(knowing(truth), tasks=answers, progress=False)


def in_separate_sessions(intents: Intents, names: list[str], seed: int, marks: list[int]) -> list[float]:
    """They split the answers evenly."""
    scores = np.zeros(len(marks))
    for place, name in enumerate(names):
        session = Session(intents.pool, None, target=described(name), prices=LABELS_ONLY, seed=seed)
        for mark, more in enumerate(np.diff([0, *((total + place) // len(names) for total in marks)])):
            _label(session, intents.truth[name].to_numpy(), more)
            scores[mark] += session.score(intents.test, intents.test_truth[name])["f1"]
    return (scores / len(names)).tolist()


def by_margin_sampling(intents: Intents, names: list[str], seed: int, marks: list[int]) -> list[float]:
    """TF-IDF and one logistic regression. It is given one row of each class, and one of none, for free."""
    words, rng, scores = TfidfVectorizer(sublinear_tf=True), np.random.default_rng(seed), []
    rows, test = words.fit_transform(intents.pool.inputs), words.transform(intents.test.inputs)
    truth = intents.truth[names].to_numpy() @ np.arange(1, len(names) + 1)
    asked = [rng.choice(np.flatnonzero(truth == number)) for number in np.unique(truth)]
    for answers in range(0, marks[-1] + 1, MARGIN_BATCH):
        model = LogisticRegression(C=MARGIN_COST, class_weight="balanced", max_iter=1000)
        model.fit(rows[asked], truth[asked])
        if answers in marks:
            each = ((intents.test_truth[name].to_numpy(), model.predict(test) == n) for n, name in enumerate(names, 1))
            scores.append(float(np.mean([confusion_scores(*pair)["f1"] for pair in each])))
        margins = np.diff(np.sort(model.predict_proba(rows))[:, -2:])[:, 0]
        margins[asked] = np.inf
        asked += np.argsort(margins)[:MARGIN_BATCH].tolist()
    return scores


WAYS = {"One session": in_one_session, "Separate sessions": in_separate_sessions, "Margin sampling": by_margin_sampling}


def sorting(seed: int, data: str, way: str, marks: list[int]) -> list[dict[str, float]]:
    """The macro F1 on the test set after each number of answers."""
    scores = WAYS[way](*_chosen(data), seed, marks)
    return [{"answers": answers, "f1": 100 * f1} for answers, f1 in zip(marks, scores, strict=True)]


def redefining(seed: int, change: str, answers: int) -> dict[str, Any]:
    """Between two sittings, a class of Banking77 gains or loses the intent most like it, or is only reworded."""
    intents = _intents("Banking77")
    first = sorted(intents.truth)[7 * seed % intents.truth.shape[1]]
    both = [first, neighbours(first)[0]]
    before, after = {"widened": ([first], both), "narrowed": (both, [first]), "reworded": ([first], [first])}[change]
    truth, test_truth = (part[after].any(axis=1).to_numpy() for part in (intents.truth, intents.test_truth))
    terms: dict[str, Any] = {"prices": LABELS_ONLY, "seed": seed, "allow_change": "target"}
    with tempfile.TemporaryDirectory() as folder:
        path, scores = Path(folder) / "redefined.nbmetaal", {}
        with Session(intents.pool, path, target=f"about {described(*before)}", **terms) as session:
            _label(session, intents.truth[before].any(axis=1).to_numpy(), answers)
        for way, where in {"f1_going_on": path, "f1_starting_over": None}.items():
            with Session(intents.pool, where, target=described(*after), **terms) as session:
                _label(session, truth, answers)
                scores[way] = 100 * session.score(intents.test, test_truth)["f1"]
    return scores


TEN_INTENTS = "CLINC150 0::15", "Banking77 0::8", "Banking77 3::8"
SORTING = Experiment(
    "several",
    "Several classes in one session, against a session for each and against margin sampling",
    grid(seed=SEEDS, data=TEN_INTENTS, way=WAYS)
    + grid(seed=range(2), data=["Banking77 0::1", "Banking77-pairs 0::8"], way=["One session", "Separate sessions"]),
    sorting,
    {"marks": [100, 200, 400]},
    [CLINC_FILE, *BANKING_FILES],
    check=grid(seed=range(2), data=TEN_INTENTS, way=["One session"]),
)
REDEFINING = Experiment(
    "redefining",
    "Going on after a class is redefined, against starting over",
    grid(seed=SEEDS, change=["widened", "narrowed", "reworded"]),
    redefining,
    {"answers": 200},
    BANKING_FILES,
    check=grid(seed=range(4), change=["widened"]),
)
