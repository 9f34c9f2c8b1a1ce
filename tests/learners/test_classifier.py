"""Any scikit-learn classifier, on any kind of input."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import nbmetaal as nm
from tests.support import blobs, drive, oracle_for, tickets

TEXTS, TEXT_TRUTH = tickets(share=0.4)
NUMBERS, TRUTH = blobs()
READ_ONLY = NUMBERS.copy()
READ_ONLY.flags.writeable = False
FRAME = pd.DataFrame(NUMBERS, columns=list("abcd"))
MIXED = FRAME.assign(a=FRAME["a"].where(FRAME.index % 9 > 0), kind=np.where(TRUTH, "card", "cash"))
WITH_GAPS = np.where(np.arange(480).reshape(120, 4) % 31 == 0, np.nan, NUMBERS)


def accuracy(data, truth, learner, raw=None):
    session = nm.Session(data, None, learner=learner, policy=nm.policies.LabelActive(batch=4), budget=1.8)
    assert len(drive(session, oracle_for(truth))) == 60
    model = pickle.loads(pickle.dumps(session.model()))
    predicted = model.predict(data if raw is None else raw)
    assert model.classes_.tolist() == [False, True]
    assert session.table()["probability"].between(0, 1).all()
    assert (session.table()["prediction"] == predicted).mean() > 0.98
    return (predicted == truth).mean()


@pytest.mark.parametrize(
    "learner",
    [
        DecisionTreeClassifier(),
        LinearSVC(),
        GaussianNB(),
        KNeighborsClassifier(),
        CalibratedClassifierCV(LinearSVC()),
        make_pipeline(StandardScaler(), LogisticRegression()),
    ],
    ids=lambda learner: type(learner).__name__,
)
@pytest.mark.parametrize(("data", "truth"), [(TEXTS, TEXT_TRUTH), (NUMBERS, TRUTH)], ids=["text", "numbers"])
def test_any_classifier_learns(data, truth, learner):
    assert accuracy(data, truth, learner) > 0.75


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("learner", [LogisticRegression(), None], ids=["own", "default"])
@pytest.mark.parametrize(
    "data",
    [
        sparse.csr_matrix(NUMBERS),
        sparse.coo_array(NUMBERS),
        NUMBERS.view(np.matrix),
        READ_ONLY,
        WITH_GAPS,
        FRAME,
        MIXED,
    ],
    ids=["csr_matrix", "coo_array", "matrix", "read-only", "gaps", "frame", "mixed"],
)
def test_any_kind_of_numeric_input(data, learner):
    assert accuracy(data, TRUTH, learner, raw=NUMBERS if isinstance(data, np.matrix) else None) > 0.85


@pytest.mark.parametrize("learner", [LogisticRegression(), None], ids=["own", "default"])
def test_sparse_input_is_never_made_dense(learner, monkeypatch):
    wide = sparse.hstack([sparse.csr_array(NUMBERS), sparse.csr_array((120, 50_000))], format="csr")
    for kind in (sparse.csr_matrix, sparse.csr_array, sparse.csc_matrix, sparse.csc_array):

        def only_if_narrow(matrix, *arguments, toarray=kind.toarray, **options):
            assert max(matrix.shape) < 50_000, "made dense"  # products of rows with rows may be
            return toarray(matrix, *arguments, **options)

        monkeypatch.setattr(kind, "toarray", only_if_narrow)
    assert accuracy(wide, TRUTH, learner) > 0.85


def test_a_pipeline_that_encodes_gets_the_raw_input():
    assert accuracy(TEXTS, TEXT_TRUTH, make_pipeline(CountVectorizer(), MultinomialNB())) > 0.9
    encode = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["kind"]))
    assert accuracy(MIXED, TRUTH, make_pipeline(encode, LogisticRegression())) == 1


def test_an_unseeded_classifier_takes_the_sessions_seed_and_is_left_as_it_was():
    forest = RandomForestClassifier(5)
    runs = [
        drive(nm.Session(NUMBERS, None, learner=forest, policy=nm.policies.LabelActive(batch=5)), oracle_for(TRUTH), 25)
        for _ in range(2)
    ]
    assert runs[0] == runs[1]
    assert (forest.random_state, hasattr(forest, "classes_")) == (None, False)


@pytest.mark.parametrize("learner", [LogisticRegression(), None], ids=["own", "default"])
def test_the_model_reads_cells_as_the_session_did(learner):
    spelled = FRAME.round(2).astype(str).apply(lambda column: column.str.replace(".", ","))
    spelled = spelled.assign(a=spelled["a"].where(FRAME.index % 9 > 0, "?"), kind=np.where(TRUTH, " card", "cash "))
    session = nm.Session(spelled, None, learner=learner, labels=dict(enumerate(TRUTH[:60])))
    assert session.model().predict_proba(spelled)[:, 1] == pytest.approx(session.table()["probability"], abs=1e-4)


@pytest.mark.parametrize("learner", [nm.learners.BagOfWords(), LogisticRegression(), None], ids=str)
def test_a_model_of_text_also_takes_the_frame(learner):
    table = pd.DataFrame({"subject": "Help", "body": TEXTS})
    session = nm.Session(
        table, None, text=["subject", "body"], learner=learner, labels=dict(enumerate(TEXT_TRUTH[:60]))
    )
    assert session.model().predict(table).tolist() == session.table()["prediction"].tolist()


def test_a_sparse_matrix_of_bools():
    assert accuracy(sparse.csr_array(np.hstack([cut < NUMBERS for cut in np.linspace(-1, 3, 9)])), TRUTH, None) > 0.85
