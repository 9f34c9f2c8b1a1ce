"""`nbmetaal predict` beside a pickled TF-IDF and logistic regression pipeline, each from a CSV file to a CSV file.

    python -m tests.benchmarks.predict_speed [ROWS]

Each runs in a process of its own, on this many headlines and on a tenth of them. Times are CPU seconds.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import nbmetaal as nm
from tests.benchmarks.scale import headlines

TRAINED_ON, KNOWN = 50_000, 1000
PEER = """
import pickle, sys, pandas as pd
model = pickle.load(open(sys.argv[1], "rb"))
for number, part in enumerate(pd.read_csv(sys.argv[2], chunksize=50_000)):
    part["probability"] = model.predict_proba(part["text"])[:, 1].round(6)
    part["prediction"] = part["probability"] > 0.5
    part.to_csv(sys.argv[3], mode="a", header=not number, index=False)
"""
# A new process would inherit this one's peak, so each reports its own.
PEAK = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]))\n"
OURS = "import sys; from nbmetaal.cli.main import main; main(['predict', *sys.argv[1:]])"


def measure(program, *files):
    before = os.times()
    printed = subprocess.check_output([sys.executable, "-c", PEAK + program, *files], text=True)
    return sum(os.times()[2:4]) - sum(before[2:4]), int(printed.split()[-1]) / 1000


def main(rows=1_000_000):
    texts, truth = headlines(rows)
    every = slice(0, None, max(1, rows // TRAINED_ON))
    pool, known = texts[every], dict(list(enumerate(truth[every].tolist()))[:: TRAINED_ON // KNOWN])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        nm.Session(pool, None, target="health news", labels=known).save_model(folder / "ours")
        peer = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(pool, truth[every])
        (folder / "peer").write_bytes(pickle.dumps(peer))
        for size in (rows // 10, rows):
            pd.DataFrame({"text": texts[:size]}).to_csv(folder / "in.csv", index=False)
            (ours, memory), (theirs, their_memory) = (
                measure(program, folder / who, folder / "in.csv", folder / f"{who}-{size}.csv")
                for who, program in {"ours": OURS, "peer": PEER}.items()
            )
            print(
                f"{size:,} rows: nbmetaal {ours:.1f} s and {memory:.0f} MB, the pipeline {theirs:.1f} s and "
                f"{their_memory:.0f} MB; time ratio {ours / theirs:.2f}"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
