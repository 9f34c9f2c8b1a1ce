"""Small synthetic pools, and oracles for them."""

from unittest import mock

import numpy as np

import nbmetaal as nm

FRAUD = ["stolen", "fraud", "scam", "unauthorised", "thief", "phishing", "forged", "hacked"]
OTHER = ["invoice", "delivery", "password", "refund", "address", "upgrade", "manual", "colour", "size", "late"]
COMMON = ["my", "card", "account", "please", "help", "today", "order", "thanks"]
TARGET = "a customer reports fraud"


def tickets(size=120, share=0.2, seed=0):
    """Distinct texts, and which of them are about fraud."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(size) < round(share * size)
    texts = [
        " ".join([*rng.choice(FRAUD if positive else OTHER, 2), *rng.choice(COMMON, 3), f"ref{row}"])
        for row, positive in enumerate(truth)
    ]
    return texts, truth


def blobs(size=120, share=0.3, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(size) < round(share * size)
    return rng.normal(size=(size, 4)) + 2.0 * truth[:, None], truth


def oracle_for(truth):
    """Answers depend on the task alone, so two runs can be compared."""

    def oracle(task):
        if task.kind == "label":
            return bool(truth[task.row])
        if task.kind == "generate":
            return f"{FRAUD[sum(task.ticket.encode()) % len(FRAUD)]} card {task.ticket}"
        return " ".join("invoice" if word in FRAUD else word for word in task.text.split())

    return oracle


def drive(session, oracle, steps=None):
    """Ask and tell, and return the tasks that were asked."""
    asked = []
    while len(asked) != steps and (task := session.ask()):
        asked.append(task)
        session.tell(task, oracle(task))
    return asked


def open_session(data, path=None, **settings):
    """A session with the paper's policy and learner, which are quick."""
    paper = {"policy": nm.policies.MBCB(batch=5), "learner": nm.learners.BagOfWords()}
    return nm.Session(data, path, **paper | settings)


def in_another_kernel(data, path, **settings):
    """A second session on an open file. In one kernel it would take over from the first."""
    with mock.patch("nbmetaal.session.guard._OPEN", {}):
        return nm.Session(data, path, **settings)
