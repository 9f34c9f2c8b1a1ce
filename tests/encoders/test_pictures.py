"""Sessions and models with an encoder of pictures, on a stand-in for the model."""

import numpy as np
import pandas as pd
import pytest

import nbmetaal as nm
from nbmetaal.cli.main import main
from tests.support import drive, oracle_for, pictures, tickets


def test_the_description_finds_pictures_and_the_saved_model_scores_another_folder(hub, tmp_path, path):
    truth, new = pictures(tmp_path / "photos"), pictures(tmp_path / "new", seed=1)
    with nm.Session(tmp_path / "photos", path, target="red", encoder="images") as session:
        assert truth[session.ask().row] and truth[session.similar("red", limit=12)["row"]].all()
        drive(session, oracle_for(truth), 25)
        session.save_model(tmp_path / "my.model")
        assert "encoder=" not in session.reading
        assert all(len(set(truth[rows])) == 1 for rows in session.groups(3)["rows"])
    hub.forget()
    for model in (tmp_path / "my.model", path):
        assert not main(["predict", str(model), str(tmp_path / "new"), str(tmp_path / "out.csv")])
        assert ((pd.read_csv(tmp_path / "out.csv")["probability"] > 0.5) == new).all()
    assert len(hub.seen) <= len(new) + 1
    files = [tmp_path / "new" / f"{row}.png" for row in range(len(new))]
    assert (nm.load_model(tmp_path / "my.model").predict(files) == new).all()
    with nm.Session(tmp_path / "new", None, start=tmp_path / "my.model") as session:
        assert new[session.ask().row]


def test_answers_on_pictures_that_are_gone_still_teach_the_encoders_model(hub, tmp_path, path):
    truth = pictures(folder := tmp_path / "photos")
    nm.Session(folder, path, labels=dict(enumerate(truth[:40].tolist())), encoder="images").close()
    for row in np.flatnonzero(truth[:40]):
        (folder / f"{row}.png").unlink()
    with pytest.warns(UserWarning, match="lacks"), nm.Session(folder, path) as session:
        assert (session.fitted().scores[-20:] > 0.5).tolist() == truth[40:].tolist()


def test_the_encoder_of_pictures_takes_their_column_and_never_a_text(hub, tmp_path):
    pictures(tmp_path / "photos")
    table = pd.DataFrame({"photo": sorted((tmp_path / "photos").iterdir()), "text": tickets(60)[0]})
    for named in ({}, {"text": "photo"}, {"pictures": "photo"}):
        assert nm.Session(table, None, encoder="images", **named).pool.columns == {"pictures": ["photo"]}
    with pytest.raises(ValueError, match="is for pictures"):
        nm.Session(table, None, text="text", encoder="images")


def test_a_model_to_start_from_is_given_the_sessions_encoder_if_it_needs_one(hub, tmp_path):
    truth, saved = pictures(folder := tmp_path / "photos"), tmp_path / "my.model"
    for encoder in ("images", "someone/else"):
        nm.Session(folder, None, labels=truth, encoder=encoder).save_model(saved)
        hub.latest = "b" * 40 if encoder == "someone/else" else hub.latest
        assert truth[nm.Session(folder, None, start=saved, encoder="someone/else").ask().row]
    with pytest.raises(ValueError, match="Pass it again as encoder="):
        nm.Session(folder, None, start=saved)
    with pytest.raises(ValueError, match="cannot score without its encoder"):
        nm.load_model(saved, encoder=False)
    with pytest.raises(ValueError, match=r"^encoder= takes"):
        nm.load_model(saved, encoder=5)
    nm.Session(folder, None, labels=truth).save_model(saved)
    assert nm.load_model(saved, encoder=False).predict(folder)[truth].all()
