"""How time and memory grow with rows and with answers, under the defaults.

    python tests/benchmarks/scale.py [ROWS ...]

Rows past the NADS headlines are made by joining halves of two of them. Each size runs in a process of its own,
with an empty feature cache, beside a plain TfidfVectorizer fit on the same texts. Times are CPU seconds.
"""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

ANSWERS = (2_000, 20_000)


def headlines(size):
    from nbmetaal.experiments import load_nads

    nads = load_nads()
    titles, truth = nads["title"].tolist(), (nads["topic"] == "health").to_numpy()
    rng = np.random.default_rng(0)
    left = rng.integers(len(titles), size=max(0, size - len(titles)))
    right = (left + rng.integers(1, 50, size=len(left))) % len(titles)
    joined = [
        " ".join(titles[a].split()[:5] + titles[b].split()[-4:])
        for a, b in zip(left.tolist(), right.tolist(), strict=True)
    ]
    return (titles + joined)[:size], np.concatenate([truth, truth[left]])[:size]


def seconds(action):
    began = time.process_time()
    return action(), time.process_time() - began


def plain_fit(folder):
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = pd.read_parquet(folder / "rows.parquet")["text"].tolist()
    return {"TfidfVectorizer fit": seconds(lambda: TfidfVectorizer().fit(texts))[1]}


def session_step(folder, answers):
    """Open the session, or reopen it, up to its first question; then answer up to this many and undo."""
    import nbmetaal as nm
    from nbmetaal.experiments import Crowd, load_nads_generate

    table, path = pd.read_parquet(folder / "rows.parquet"), folder / "scale.nbmetaal"
    crowd = Crowd(table["truth"], load_nads_generate("health"))

    def opened():
        session = nm.Session(table, path, text="text", target="health news")
        session.ask()
        return session

    session, opening = seconds(opened)
    result = {f"reopen at {len(session.labels()):,}" if len(session.labels()) else "open": opening}
    if answers:
        _, taken = seconds(lambda: session.run(crowd, tasks=answers - len(session.labels()), progress=False))
        result[f"answer up to {answers:,}"] = taken
        result[f"undo at {answers:,}"] = min(seconds(session.undo)[1] for _ in range(3))
        result[f"peak GB at {answers:,}"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        session.ask()
    return result


def write_rows(folder, size):
    texts, truth = headlines(size)
    pd.DataFrame({"text": texts, "truth": truth}).to_parquet(folder / "rows.parquet")
    return {}


def measure(size):
    result = {}
    with tempfile.TemporaryDirectory() as name:
        os.environ["NBMETAAL_CACHE"] = str(Path(name) / "cache")
        steps = [(write_rows, size), (plain_fit,), *((session_step, answers) for answers in (*ANSWERS, 0))]
        for step, *arguments in steps:
            with multiprocessing.get_context("spawn").Pool(1) as process:
                result |= process.apply(step, (Path(name), *arguments))
    return result


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [400_000, 4_000_000]
    table = pd.DataFrame({f"{size:,} rows": measure(size) for size in sizes})
    print(table.assign(growth=table.iloc[:, -1] / table.iloc[:, 0]).round(3))
