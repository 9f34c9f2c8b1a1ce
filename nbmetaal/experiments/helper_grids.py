"""An assistant beside a person, and a team against one person."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nbmetaal.assistant.assistant import Assistant
from nbmetaal.core.arrays import Bools, generator
from nbmetaal.experiments.crowd import knowing
from nbmetaal.experiments.grids import SEEDS, Experiment, grid
from nbmetaal.experiments.intents import (
    BANKING_FILES,
    LABELS_ONLY,
    RECORDED_FILE,
    described,
    load_banking,
    load_recorded,
    neighbours,
)
from nbmetaal.pool import Pool, prepare
from nbmetaal.session import Session

RECORDED = "gpt-label", "gpt35-label_rep"
FAULTY = "random", "inverted", "neighbours"
MISTAKEN = 0.6  # of the two neighbouring intents' rows, which that assistant takes for the class
CHECK_SIZE = 150
TEAM = ["one", "two", "three"]


@dataclass(frozen=True)
class _Banking:
    """The rows with recorded labellings as the pool, and Banking77's training rows as the test set."""

    table: pd.DataFrame
    pool: Pool
    test: Pool
    test_intents: pd.Series


@cache
def _banking() -> _Banking:
    table, test = load_recorded(), load_banking("train")
    return _Banking(table, prepare(table, text="text"), prepare(test, text="text"), test["intent"])


def _opinions(assistant: str, intent: str, seed: int) -> Bools:
    table, luck = _banking().table, generator(seed, 0, "assistant").random(len(_banking().table))
    truth = (table["intent"] == intent).to_numpy()
    if assistant in RECORDED:
        return (table[assistant] == intent).to_numpy()
    if assistant == "neighbours":
        return truth | (table["intent"].isin(neighbours(intent)[:2]).to_numpy() & (luck < MISTAKEN))
    return ~truth if assistant == "inverted" else luck < 0.5


def _intent(number: int) -> str:
    """By the numbers in the recorded file, which are not quite in the order of the names."""
    table = _banking().table
    return str(table["intent"][table["number"] == number].iloc[0])


def assisted(seed: int, intent: int, assistant: str, limit: int, marks: list[int]) -> list[dict[str, Any]]:
    """F1 after each number of the person's answers, and whether a check's intervals then cover the truth."""
    data, name = _banking(), _intent(intent)
    person, truth = knowing((data.table["intent"] == name).to_numpy()), (data.test_intents == name).to_numpy()
    helper = None if assistant == "none" else Assistant(knowing(_opinions(assistant, name, seed)), limit=limit)
    session = Session(data.pool, None, target=described(name), prices=LABELS_ONLY, assistant=helper, seed=seed)
    rows: list[dict[str, Any]] = []
    for answers, more in zip(marks, np.diff([0, *marks]), strict=True):
        session.run(person, tasks=more, progress=False)
        rows.append({"answers": answers, "f1": 100 * session.score(data.test, truth)["f1"]})
    if assistant in FAULTY:
        session.audit(CHECK_SIZE)
        session.run(person, tasks=CHECK_SIZE, progress=False)
        rows[-1]["covered"] = _covered(session, (data.table["intent"] == name).to_numpy())
    return rows


def _covered(session: Session, truth: Bools) -> float:
    """The share of the exported table's two intervals that hold the truth."""
    table, estimate = session.table(), session.estimate().table
    marked = table["label"].fillna(table["prediction"]).fillna(False).to_numpy(bool)
    pairs = (estimate.precision, truth[marked].mean() if marked.any() else 0), (estimate.recall, marked[truth].mean())
    return float(np.mean([part.low - 1e-9 <= actual <= part.high + 1e-9 for part, actual in pairs if part] or [1]))


def teamed(seed: int, intent: int, answers: int) -> dict[str, float]:
    """Three people on files of their own, merged at the end, against one who gives as many answers."""
    data, name = _banking(), _intent(intent)
    person, truth = knowing((data.table["intent"] == name).to_numpy()), (data.test_intents == name).to_numpy()
    terms: dict[str, Any] = {"target": described(name), "prices": LABELS_ONLY, "seed": seed}
    alone = Session(data.pool, None, **terms)
    alone.run(person, tasks=answers, progress=False)
    with tempfile.TemporaryDirectory() as folder, Session(data.pool, None, **terms) as joined:
        for member in TEAM:
            session = Session(data.pool, None, by=member, team=TEAM, **terms)
            session.run(person, tasks=answers // len(TEAM), progress=False)
            Path(folder, member).write_bytes(session.to_bytes())
            joined.merge(Path(folder, member))
        ways = {"f1_alone": alone, "f1_merged": joined}
        return {way: 100 * each.score(data.test, truth)["f1"] for way, each in ways.items()}


INTENTS = range(2, 77, 5)
ASSISTED = Experiment(
    "assisted",
    "A person alone, beside recorded language models, and beside faulty assistants",
    grid(seed=SEEDS, intent=INTENTS, assistant=["none", *RECORDED])
    + grid(seed=range(3), intent=INTENTS, assistant=FAULTY),
    assisted,
    {"limit": 400, "marks": [20, 40, 80]},
    [*BANKING_FILES, RECORDED_FILE],
    check=grid(seed=[0], intent=INTENTS, assistant=["gpt-label"]),
)
TEAMED = Experiment(
    "team",
    "Three people's merged files against one session with as many answers",
    grid(seed=range(3), intent=INTENTS),
    teamed,
    {"answers": 300},
    [*BANKING_FILES, RECORDED_FILE],
    check=grid(seed=[0], intent=INTENTS[:8]),
)
