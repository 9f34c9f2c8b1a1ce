"""Whether the advice of FindAll is true as often as it says, and how much of a large table it takes.

    python tests/benchmarks/find_all.py validity
    python tests/benchmarks/find_all.py large

The evidence only grows while no positive turns up. So a run that is looked at just before each find meets every wrong
advice that a look after every answer would.
"""

import math
import sys
import tempfile
from pathlib import Path

import numpy as np

import nbmetaal as nm
from nbmetaal.experiments.protocol import TARGETS, nads_corpus, topic_truth

RECALL, SMALL, POSITIVES, LARGE = 0.95, 300, 41, 100_000
RUNS = {"random ranking": 300, "real ranking": 100, "known labels, skips and added rows": 100}
LABELS_ONLY = nm.Prices(generate=None, negate=None)


def headlines(topic, rows, positives, rng):
    truth, order = topic_truth(topic), rng.permutation(np.flatnonzero(nads_corpus().askable))
    chosen = rng.permutation([*order[truth[order]][:positives], *order[~truth[order]][: rows - positives]])
    return nads_corpus().inputs[chosen].tolist(), truth[chosen]


def is_wrong(session, truth, skipping, most=math.inf):
    """Whether the advice came while the target was not met."""
    found = sum(example.label for example in session.history.examples.values())
    while found < RECALL * truth.sum() and len(session.history.examples) < most and (task := session.ask()):
        if truth[task.row] and session.stop_signal().stop:
            return True
        skipped = task.row % 25 == 0 and skipping
        session.tell(task, nm.SKIP if skipped else bool(truth[task.row]))
        found += truth[task.row] and not skipped
    return found < RECALL * truth.sum() and session.stop_signal().stop


def one_run(kind, seed):
    rng, topic = np.random.default_rng(seed), list(TARGETS)[seed % len(TARGETS)]
    texts, truth = headlines(topic, SMALL, POSITIVES, rng)
    terms = {"target": TARGETS[topic], "goal": nm.FindAll(RECALL), "prices": LABELS_ONLY, "seed": seed}
    if kind != "known labels, skips and added rows":
        # Where the truth has nothing to do with the text, no ranking is better than chance.
        truth = rng.permutation(truth) if kind == "random ranking" else truth
        return is_wrong(nm.Session(texts, None, **terms), truth, skipping=False)
    with tempfile.TemporaryDirectory() as folder:
        path, first = Path(folder) / "grown.nbmetaal", 2 * SMALL // 3
        with nm.Session(texts[:first], path, labels=dict(enumerate(truth[:20].tolist())), **terms) as session:
            session.run(lambda task: bool(truth[task.row]), tasks=first // 2, progress=False)
        with nm.Session(texts, path, **terms) as session:
            return is_wrong(session, truth, skipping=True)


def validity():
    for kind, runs in RUNS.items():
        wrong = sum(one_run(kind, seed) for seed in range(runs))
        print(f"{kind}: the target was met at the advice in {runs - wrong} of {runs} runs", flush=True)


def large():
    """One run that only reads on, and one that draws a random sample whenever that is offered."""
    texts, truth = headlines("health", LARGE, LARGE // 100, np.random.default_rng(0))
    pool = nm.prepare(texts)
    for sampling in (False, True):
        session = nm.Session(pool, None, target=TARGETS["health"], goal=nm.FindAll(RECALL), prices=LABELS_ONLY)
        met = None
        while not (signal := session.stop_signal()).stop:
            met = met or (signal.read if signal.found >= RECALL * truth.sum() else None)
            is_checking = any(slot.state == "open" for check in session.history.audits for slot in check.slots)
            if sampling and signal.sample and not is_checking:
                session.audit(signal.sample)
            session.run(lambda task: bool(truth[task.row]), tasks=LARGE // 50, progress=False)
        print(
            f"{len(session.history.audits)} samples: the advice came after {signal.read / LARGE:.0%} of the rows, "
            f"with {signal.found / truth.sum():.1%} found. The target was met after {met}.",
            flush=True,
        )


if __name__ == "__main__":
    {"validity": validity, "large": large}[sys.argv[1]]()
