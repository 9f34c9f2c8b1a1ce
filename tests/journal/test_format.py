"""Files that were written in a released format open whole. Never regenerate them; add one for a new format."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nbmetaal as nm
from nbmetaal.journal import Journal

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "format-1.json").read_text(encoding="utf-8"))


@pytest.fixture
def old_file(tmp_path):
    return Path(shutil.copy(HERE / "format-1.nbmetaal", tmp_path))


def test_the_fixture_holds_every_kind_of_event_that_a_session_writes(old_file):
    with closing(Journal(old_file)) as journal:
        kinds = {event.type for event in journal.events}
    assert kinds == {"settings", "known", "round", "outcome", "answer", "skip", "amend", "undo", "audit", "rematch"}


def test_version_1_opens_whole_and_goes_on(old_file):
    session = nm.Session(pd.DataFrame(EXPECTED["table"]), old_file)
    assert json.loads(session.labels().to_json(orient="values")) == EXPECTED["labels"]
    assert (session.spent, session.skipped()["row"].tolist()) == (EXPECTED["spent"], EXPECTED["skipped"])
    assert (session.settings.target, session.settings.budget) == ("a customer reports fraud", 10)
    assert isinstance(session.settings.policy, nm.policies.Auto)
    assert [past.arm for past in session.history.rounds] == EXPECTED["arms"]
    assert session.ask().row == EXPECTED["pending"]
    session.tell(session.ask(), False)
    assert session.model().predict(["stolen scam"]).tolist() == [True]
    assert nm.Dashboard(old_file).figure.data


def test_row_keys_never_change():
    matrix, table = np.array([[0, 1.5, np.nan]]), pd.DataFrame({"b": [2], "a": ["card"]})
    pools = [["  Straße  Café"], matrix, sparse.csr_array(matrix)]
    keys = [nm.prepare(data).key(0) for data in pools] + [nm.prepare(table, features=["a", "b"]).key(0)]
    assert keys == EXPECTED["keys"]
