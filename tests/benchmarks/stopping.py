"""Whether the advice to stop is right: as many answers again should gain under 3 points of F1.

    python tests/benchmarks/stopping.py

Each run is looked at after 100, 141, 200, ... answers. It has levelled off if its last two doublings each gained
under 3 points.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

import nbmetaal as nm
from nbmetaal.experiments import Crowd, nads_problem
from nbmetaal.experiments.auto_grids import INTENTS
from nbmetaal.experiments.natural import natural_problem
from nbmetaal.experiments.protocol import TARGETS

LOOKS = [round(100 * 2 ** (step / 2)) for step in range(11)]
LITTLE = 3
HEADLINES = 40_000


def problems(seed):
    """The name of its kind, a problem, and how many of the looks are taken."""
    for topic in TARGETS:
        whole = nads_problem(topic, skew := (9, 49)[seed % 2], seed)
        rows = np.random.default_rng(seed).permutation(len(whole.pool))[:HEADLINES]
        yield f"headlines 1:{skew}", replace(whole, pool=whole.pool.subset(rows), truth=whole.truth[rows]), 11
    for intent in INTENTS[seed % 2 :: 2]:
        yield "intents", natural_problem(intent, seed), 9
    for part in range(3):
        yield "demo", nm.demo.problem(seed=3 * seed + part), 9


def run(problem, looks, seed):
    session, crowd = (
        nm.Session(problem.pool, None, target=problem.target, seed=seed),
        Crowd(problem.truth, problem.written, seed=seed),
    )
    f1, stop = [], None
    for look, more in enumerate(np.diff([0, *LOOKS[:looks]])):
        session.run(crowd, tasks=more, progress=False)
        f1.append(100 * session.score(problem.test, problem.test_truth)["f1"])
        if stop is None and look < looks - 2 and session.stop_signal().stop:
            stop = look
        if stop is not None and look == stop + 2:
            return {"advised": True, "right": f1[look] - f1[stop] < LITTLE, "levelled": True, "at": LOOKS[stop]}
    return {"advised": False, "levelled": max(f1[-1] - f1[-3], f1[-3] - f1[-5]) < LITTLE}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(10))
    runs = pd.DataFrame(
        {"data": name} | run(problem, looks, seed)
        for seed in parser.parse_args().seeds
        for name, problem, looks in problems(seed)
    )
    for name, part in [*runs.groupby("data"), ("all", runs)]:
        advised = part[part["advised"]]
        print(
            f"{name}: {len(part)} runs. The advice came in {len(advised)}, at a median of {advised['at'].median():.0f} "
            f"answers, and was right in {advised['right'].sum()}. "
            f"{sum(part['levelled'] & ~part['advised'])} levelled off without it."
        )


if __name__ == "__main__":
    main()
