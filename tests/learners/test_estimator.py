"""The model keeps scikit-learn's contract, and reads its input as a session does."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

import nbmetaal as nm
from nbmetaal.learners.estimator import DefaultClassifier
from tests.support import TARGET, blobs, drive, oracle_for, tickets

TEXTS, TRUTH = tickets(200)
NUMBERS, HIGH = blobs(200)
FRAME = pd.DataFrame(NUMBERS * [1, 10, 100, 1000], columns=list("abcd"))
CANNOT_APPLY = {
    "check_classifiers_train": "predict cuts at the threshold of best F1, and not at the likelier class",
    "check_dtype_object": "an array of objects is a mixed table, whose bad cell is named in a ValueError",
}


def model_of(data, truth):
    return nm.Session(data, None, labels=dict(enumerate(truth[:100].tolist()))).model()


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    results = check_estimator(DefaultClassifier(), expected_failed_checks=CANNOT_APPLY, on_fail=None)
    assert [(each["check_name"], str(each["exception"])[:300]) for each in results if each["status"] == "failed"] == []


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas, lambda table: table.to_dict("list")])
def test_any_table_is_read_by_its_columns_names(convert):
    numbers, text = model_of(FRAME, HIGH), model_of(TEXTS, TRUTH)
    assert numbers.predict(convert(FRAME[list("dcba")])).tolist() == numbers.predict(FRAME).tolist()
    assert (
        text.predict(convert(pd.DataFrame({"id": range(200), "text": TEXTS}))).tolist() == text.predict(TEXTS).tolist()
    )


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_matrix_is_an_array_and_a_table_without_the_columns_is_refused():
    model = model_of(NUMBERS, HIGH)
    assert model.predict(np.matrix(NUMBERS)).tolist() == model.predict(NUMBERS).tolist()
    with pytest.raises(ValueError, match="no column named 'text'"):
        model_of(TEXTS, TRUTH).predict(pd.DataFrame({"id": ["T-1", "T-2"]}))


@pytest.mark.parametrize("words", [(-1, 1), ("no", "yes"), ("other", "fraud")])
@pytest.mark.parametrize(("data", "truth"), [(TEXTS, TRUTH), (FRAME, HIGH)], ids=["text", "table"])
def test_fit_takes_any_two_labels(words, data, truth):
    labels = np.array(words)[truth.astype(int)]
    model = clone(model_of(data, truth)).fit(data, labels)
    assert model.score(data, labels) > 0.95
    assert (model.classes_[model.predict_proba(data).argmax(axis=1)] == labels).mean() > 0.95


def test_a_table_of_rules_is_learned():
    numbers = np.random.default_rng(0).random((6000, 15))
    truth = (numbers[:, :2] > 0.8).all(axis=1) | (numbers[:, 2:4] < 0.2).all(axis=1)
    session = nm.Session(numbers[:4000], None)
    drive(session, oracle_for(truth), 300)
    assert session.score(numbers[4000:], truth[4000:])["f1"] > 0.8


@pytest.mark.parametrize("learner", [nm.learners.BagOfWords(), LogisticRegression()], ids=["words", "own"])
def test_another_learner_gets_a_threshold_for_a_rare_class(learner):
    (texts, truth), (test, test_truth) = tickets(3000, 0.005), tickets(3000, 0.005, seed=1)
    session = nm.Session(texts, None, target=TARGET, learner=learner, prices=nm.Prices(generate=None))
    drive(session, oracle_for(truth), 300)
    assert session.score(test, test_truth)["f1"] > 0.6
    assert session.model().predict(texts).tolist() == session.table()["prediction"].tolist()
