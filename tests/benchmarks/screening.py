"""How much of eight reviews is read to find their papers, beside ASReview, and how much until the advice to stop.

    python -m venv peer && peer/bin/pip install asreview==3.0.8
    python tests/benchmarks/screening.py --peer peer/bin/python

Both tools get the same records and start from the same included and excluded paper. Records with no text and exact
repeats are left out. Every share is of the records that remain, and counts the two that were known.
"""

import argparse
import json
import math
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

import nbmetaal as nm
from nbmetaal.experiments.natural import ALL_REVIEWS, load_screening

TUNED_ON = ["Kitchenham_2010", "ADHD", "Estrogens", "Triptans"]


def records_of(review):
    table = load_screening(review).fillna("")
    text = (table["title"] + " " + table["abstract"]).str.casefold().str.split().str.join(" ")
    return table[(text != "") & ~text.duplicated()].reset_index(drop=True)


def start_of(included, seed):
    rng = np.random.default_rng(seed)
    return [int(rng.choice(np.flatnonzero(included == label))) for label in (True, False)]


def screen(pool, included, target, start, seed):
    """After how many records each paper was found, and the advice to stop came. It is looked at after every answer."""
    known = {row: bool(included[row]) for row in start}
    session = nm.Session(pool, None, target=target, labels=known, seed=seed, goal=nm.FindAll(recall=0.95))
    found_at, read, stop = dict.fromkeys(pool.first[[row for row in start if included[row]]], 1), len(start), None
    wanted = set(pool.first[included])
    while stop is None or len(found_at) < len(wanted):
        row = (task := session.ask()).row
        session.tell(task, row in wanted)
        read += 1
        found_at |= {row: read} if row in wanted else {}
        stop = stop or (read if session.stop_signal().stop else None)
    return sorted(found_at[row] for row in pool.first[included]), stop


def scores(finds, records, stop=None):
    finds = np.array(finds)
    result = {"read for 95%": finds[math.ceil(0.95 * len(finds)) - 1] / records, "area": 1 - finds.mean() / records}
    if stop:
        recall = np.mean(finds <= stop)
        result |= {"read at stop": stop / records, "recall at stop": recall, "target met": recall >= 0.95}
    return {name: 100 * float(value) for name, value in result.items()}


def peer_finds(python, records, starts, growth):
    job = json.dumps({"records": records.to_dict("list"), "starts": starts, "growth": growth})
    script = Path(__file__).with_name("asreview_peer.py")
    return json.loads(subprocess.check_output([python, script], input=job, text=True))


def runs_of(review, tool, options):
    records = records_of(review)
    included = records["included"].to_numpy()
    starts = [start_of(included, seed) for seed in range(options.seeds)]
    if tool == "ASReview":
        return [scores(finds, len(records)) for finds in peer_finds(options.peer, records, starts, options.peer_growth)]
    pool = nm.prepare(records, text=["title", "abstract"])
    target = "" if tool == "no description" else ALL_REVIEWS[review]
    starts = [[]] * options.seeds if tool == "no known papers" else starts
    results = [screen(pool, included, target, start, seed) for seed, start in enumerate(starts)]
    return [scores(finds, len(records), stop) for finds, stop in results]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer", help="the Python that has ASReview")
    parser.add_argument("--peer-growth", type=float, default=0.02, help="it refits after this share more answers")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--tools", nargs="+", default=["nbmetaal", "no description", "no known papers", "ASReview"])
    parser.add_argument("--keep", type=Path, help="a file of results so far, to go on from")
    options = parser.parse_args()
    done = json.loads(options.keep.read_text()) if options.keep and options.keep.exists() else {}
    for tool in options.tools:
        for review in ALL_REVIEWS:
            if review not in done.setdefault(tool, {}) and (options.peer or tool != "ASReview"):
                done[tool][review] = runs_of(review, tool, options)
                if options.keep:
                    options.keep.write_text(json.dumps(done))
    for tool, reviews in done.items():
        if reviews:
            means = pd.DataFrame({review: pd.DataFrame(runs).mean() for review, runs in reviews.items()}).T
            groups = {"tuned on": means.loc[TUNED_ON], "held out": means.drop(TUNED_ON), "all": means}
            summary = pd.DataFrame({name: group.mean() for name, group in groups.items()}).T
            print(f"\n{tool}\n{pd.concat([means, summary]).round(1).to_string()}")


if __name__ == "__main__":
    main()
