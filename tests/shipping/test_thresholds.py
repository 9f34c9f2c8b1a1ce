"""Choosing where to cut, and what is promised of it."""

import numpy as np
import pandas as pd
import pytest

import nbmetaal as nm
from nbmetaal.cli.main import main
from tests.support import CLASSES, blobs, drive, oracle_for, sorted_tickets, sorter_for

X, TRUTH = blobs(6000, 0.15)
X -= 0.7 * TRUTH[:, None]
TABLE = pd.DataFrame(X, columns=list("abcd"))


def trained(path=None, checks=0, **settings):
    session = nm.Session(TABLE[:3000], path, **settings)
    drive(session, oracle_for(TRUTH), 80)
    if checks:
        session.audit(checks)
        drive(session, oracle_for(TRUTH), checks)
    return session


def flagged(session):
    return int(session.table()["prediction"].sum())


def test_a_threshold_is_stored_undone_and_saved_with_the_model(path, tmp_path):
    session = trained(path)
    usual = flagged(session)
    session.set_threshold(top=200)
    assert flagged(session) == 200 and session.undoable().what == "threshold"
    session.set_threshold(0.9)
    table = session.table()
    assert table["prediction"].equals((table["probability"] > 0.9).astype("boolean"))
    session.undo()
    session.close()
    session = nm.Session(TABLE[:3000], path)
    drive(session, oracle_for(TRUTH), 10)
    session.save_model(tmp_path / "a.model")
    assert flagged(session) == nm.load_model(tmp_path / "a.model").predict(TABLE[:3000]).sum() == 200
    session.set_threshold()
    assert flagged(session) == pytest.approx(usual, rel=0.3)


@pytest.mark.parametrize("wish", [{"top": 0}, {"top": 2.5}, {"value": 2}, {"recall": 90}, {"top": 5, "recall": 0.5}])
def test_a_threshold_that_makes_no_sense_is_refused(wish):
    with pytest.raises(ValueError, match=r"takes|only one"):
        trained().set_threshold(**wish)


def test_operating_points_have_intervals_once_there_are_checks():
    assert trained().operating_points()["precision_low"].isna().all()
    session = trained(checks=400)
    points, chances = session.operating_points(), session.model().predict_proba(TABLE[3000:])[:, 1]
    assert points["flagged"].is_monotonic_increasing and flagged(session) in set(points["flagged"])
    covered = [
        line.recall_low <= (chances > line.threshold)[TRUTH[3000:]].mean() <= line.recall_high
        for line in points.itertuples()
    ]
    assert np.mean(covered) > 0.8


@pytest.mark.parametrize("kind", ["precision", "recall"])
def test_a_promise_that_is_shown_holds_on_new_rows_and_wastes_little(kind):
    session = trained(checks=500)
    session.set_threshold(**{kind: 0.8})
    flags, truth = session.model().predict(TABLE[3000:]), TRUTH[3000:]
    assert session.estimate().is_shown
    assert 0.8 <= {"precision": truth[flags].mean(), "recall": flags[truth].mean()}[kind] < 0.97


@pytest.mark.parametrize("kind", ["precision", "recall"])
def test_a_cut_is_judged_by_the_intervals_that_it_was_chosen_by(kind):
    session = trained(checks=500)
    points = session.operating_points()
    for line in points[points["threshold"].between(0.1, 0.9)].iloc[::4].to_dict("records"):
        session.set_threshold(line["threshold"])
        listed = [line[kind], line[f"{kind}_low"], line[f"{kind}_high"]]
        assert list(getattr(session.estimate(), kind)) == pytest.approx(listed, abs=1e-6)


def test_a_promise_that_is_not_shown_says_so_in_the_session_the_model_file_and_the_report(tmp_path):
    session = trained(learner=nm.learners.Default(min_precision=0.9))
    assert session.estimate().is_shown is False and "A quality check would tell" in str(session.estimate())
    with pytest.warns(UserWarning, match="not shown"):
        session.save_model(tmp_path / "a.model")
    session.report(tmp_path / "a.html")
    assert (
        "not shown" in str(nm.load_model(tmp_path / "a.model").estimate_)
        and "not shown" in (tmp_path / "a.html").read_text()
    )


def test_each_class_may_have_a_threshold_of_its_own():
    texts, answers = sorted_tickets(300, multilabel=True)
    session = nm.Session(texts, None, target=CLASSES, multilabel=True)
    drive(session, sorter_for(answers), 60)
    session.set_threshold(top=10)
    session.set_threshold(top=3, name="fee")
    assert session.model().predict(texts[:49]).shape == (49, 3)
    assert session.table()["prediction"].explode().value_counts().to_dict() == {"fraud": 10, "lost": 10, "fee": 3}


def test_the_command_cuts_at_a_threshold_or_a_number_of_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trained().save_model("a.model")
    TABLE[3000:].to_csv("new.csv", index=False)
    main(["predict", "a.model", "new.csv", "out.csv", "--top", "25", "--explain"])
    out = pd.read_csv("out.csv")
    assert set(out.index[out["prediction"]]) == set(out.nlargest(25, "probability").index)
    assert out["reasons"].notna().equals(out["prediction"]) and out["reasons"].dropna().str.match("[abcd] is ").all()
    main(["predict", "a.model", "new.csv", "out.csv", "--threshold", "0.1"])
    out = pd.read_csv("out.csv")
    assert out["prediction"].equals(out["probability"] > 0.1)


def rivals():
    """Two exclusive classes that shade into each other, so that both would flag many of the same rows."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(1500, 2)), columns=list("ab"))
    answers = np.where(data["a"] < 0.3, "none", np.where(data["b"] + rng.normal(size=1500) > 0, "up", "down"))
    return nm.Session(data, None, target={"up": "", "down": ""}, labels=dict(enumerate(answers[:300]))), data


def test_operating_points_leave_out_the_rows_that_another_class_wins():
    session, _ = rivals()
    session.set_threshold(0.2)
    for line in session.operating_points("down").iloc[::6].itertuples():
        session.set_threshold(line.threshold, name="down")
        assert (session.table()["prediction"] == "down").sum() == line.flagged
    assert line.recall < 0.9


def test_exclusive_classes_each_get_their_number_of_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (session, data), wanted = rivals(), {"up": 350, "down": 350, "none": 800}
    session.save_model("a.model")
    session.set_threshold(top=350)
    assert session.table()["prediction"].value_counts().to_dict() == wanted
    assert pd.Series(session.model().predict(data)).value_counts().to_dict() == wanted
    data.to_csv("new.csv", index=False)
    main(["predict", "a.model", "new.csv", "out.csv", "--top", "350"])
    assert pd.read_csv("out.csv")["prediction"].value_counts().to_dict() == wanted


def test_of_rows_that_tie_for_first_place_only_the_number_asked_for_are_flagged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = pd.concat([TABLE[:300], pd.DataFrame(4.0, range(40), TABLE.columns)], ignore_index=True)
    session = nm.Session(data, None, labels=dict(enumerate(TRUTH[:200].tolist())))
    session.set_threshold(top=10)
    assert np.flatnonzero(session.table()["prediction"]).tolist() == list(range(300, 310))
    assert 10 in set(session.operating_points()["flagged"])
    session.save_model("a.model")
    data.to_csv("new.csv", index=False)
    main(["predict", "a.model", "new.csv", "out.csv", "--top", "10"])
    assert np.flatnonzero(pd.read_csv("out.csv")["prediction"]).tolist() == list(range(300, 310))
