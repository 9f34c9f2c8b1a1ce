"""Small synthetic pools, and oracles for them."""

from unittest import mock

import numpy as np
from PIL import Image

import nbmetaal as nm
from nbmetaal.files import reading
from nbmetaal.files.source import Source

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
    with mock.patch("nbmetaal.journal.guard._OPEN", {}):
        return nm.Session(data, path, **settings)


TOPICS = {"fraud": FRAUD, "fee": ["fee", "charge", "commission", "surcharge"], "lost": ["lost", "misplaced", "missing"]}
CLASSES = {"fraud": TARGET, "fee": "an unexpected fee or charge", "lost": "the card is lost or missing"}


def sorted_tickets(size=150, multilabel=False, seed=0):
    """Distinct texts, and for each the right answer about `CLASSES`."""
    rng, texts, answers = np.random.default_rng(seed), [], []
    for row in range(size):
        names = [name for name in TOPICS if rng.random() < 0.15][: None if multilabel else 1]
        telling = [word for name in names for word in rng.choice(TOPICS[name], 2)] or rng.choice(OTHER, 2)
        texts.append(" ".join([*telling, *rng.choice(COMMON, 3), f"ref{row}"]))
        answers.append(names if multilabel else (names or ["none"])[0])
    return texts, answers


def sorter_for(answers):
    def oracle(task):
        if task.kind == "label":
            return answers[task.row]
        return f"{TOPICS[task.target][0] if task.kind == 'generate' else 'invoice'} card {task.ticket}"

    return oracle


def read_table(path, *options, **named):
    return reading.read_table(Source(path, *options, **named))


def pictures(folder, size=60, seed=0):
    """Fill a new folder with small pictures, and return which of them are red."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(size) < size // 5
    folder.mkdir()
    for row, is_red in enumerate(truth):
        pixels = rng.integers(90, size=(24, 32, 3), dtype=np.uint8)
        pixels[..., 0 if is_red else rng.integers(1, 3)] += 160
        Image.fromarray(pixels).save(folder / f"{row}.png")
    return truth
