"""ASReview's default model on one review. `screening.py` runs this with the Python of ASReview's own environment.

It reads the records, starts and growth as JSON. For each start it writes after how many records each paper was found.
"""

import json
import sys

import numpy as np
import pandas as pd
from asreview import ActiveLearningCycle
from asreview.models.models import get_ai_config

job = json.load(sys.stdin)
records = pd.DataFrame(job["records"])
included = records["included"].to_numpy(dtype=int)
cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
features = cycle.transform(records[["title", "abstract"]])


def finds(read):
    """The loop of `asreview.Simulate`, without its table of results."""
    while included[read].sum() < included.sum():
        cycle.fit(features[read], included[read])
        unread = np.setdiff1d(np.arange(len(included)), read)
        read += unread[cycle.rank(features[unread])[: max(1, int(job["growth"] * len(read)))]].tolist()
    return (np.flatnonzero(included[read]) + 1).tolist()


json.dump([finds(start) for start in job["starts"]], sys.stdout)
