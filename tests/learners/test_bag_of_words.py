import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import nbmetaal as nm
from tests.support import blobs, drive, open_session, tickets

TEXTS, TRUTH = tickets(200)
WRITTEN = {"Stolen stolen wallet in Zürich": True, "a parcel went astray": False}


def test_folded_scores_equal_those_of_scikit_learns_pipeline():
    corpus = nm.prepare([*TEXTS, "!!!"])
    session = open_session(corpus.subset(range(150)), policy=nm.policies.Single(), labels=dict(enumerate(TRUTH[:40])))
    for text, label in WRITTEN.items():
        session.add(text, label)
    plain = make_pipeline(TfidfVectorizer(), LogisticRegression(tol=1e-9))
    plain.fit(TEXTS[:40] + list(WRITTEN), [*TRUTH[:40], *WRITTEN.values()])
    expected = plain.predict_proba(corpus.inputs)[:, 1]
    assert session.fitted().scores == pytest.approx(expected[:150], abs=1e-3)
    assert session.fitted().probabilities(corpus.subset(range(150, 201))) == pytest.approx(expected[150:], abs=1e-3)
    assert session.model().predict_proba(corpus.inputs)[:, 1] == pytest.approx(expected, abs=1e-3)


def test_a_pool_without_words_can_still_be_labelled():
    session = open_session([*"abcdefgh"])
    assert len(drive(session, lambda task: task.row % 2 == 0 if task.kind == "label" else nm.SKIP)) >= 8
    assert np.sort(session.labels()["row"]).tolist() == list(range(8))


def test_numbers_are_refused_by_name():
    with pytest.raises(ValueError, match="BagOfWords needs text"):
        open_session(blobs()[0])
