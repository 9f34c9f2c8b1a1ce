"""The chosen encoders themselves. They are downloaded once, to the hub's cache."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

import nbmetaal as nm
from nbmetaal.features import pretrained
from nbmetaal.learners import SentenceEncoder

pytest.importorskip("sentence_transformers", reason="the `transformers` extra, with PyTorch, is not installed")


def fetched(name):
    try:
        encoder = SentenceEncoder(name).pinned()
        pretrained.reads(encoder, "text")
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    return encoder


@pytest.mark.parametrize("name", ["english", "multilingual", "intfloat/e5-small-v2"])
def test_a_vector_does_not_depend_on_its_batch(name):
    encoder, texts = fetched(name), [*nm.demo.messages(40)["text"], "", "a long text " * 200]
    together = pretrained._encode(encoder, texts)
    assert all((pretrained._encode(encoder, [text])[0] == own).all() for text, own in zip(texts, together, strict=True))
    assert len(together[0]) == 1 and len(together[-1]) >= 3


def test_english_is_ahead_of_the_built_in_vectors_on_intents(real_data, path, tmp_path):
    fetched("english")
    table = pd.read_csv(real_data / "banking77-test.csv").groupby("category").head(15)

    def found(encoder):
        for name in sorted(set(table["category"]))[2::6]:
            session = nm.Session(pool, None, target=name.replace("_", " "), encoder=encoder)
            yield (table["category"].iloc[session.similar(name.replace("_", " "), limit=15)["row"]] == name).mean()

    pool = nm.prepare(table["text"].tolist())
    assert np.mean([*found("english")]) > np.mean([*found(None)])


def test_an_english_description_finds_german_rows_and_the_saved_model_reads_french(path, tmp_path):
    fetched("multilingual")
    things = ["Karte", "Geldbörse", "Tasche", "Kreditkarte", "Brieftasche"]
    stolen = [f"Meine {thing} wurde gestern gestohlen" for thing in things]
    forms = ["Wann kommt meine neue {}?", "Ich hätte gern eine blaue {}", "Was kostet die {}?", "Danke für die {}"]
    texts = [form.format(thing) for form in forms for thing in things] + stolen
    with nm.Session(texts, path, target="a theft", encoder="multilingual") as session:
        assert set(session.similar("a theft", limit=5)["text"]) == set(stolen)
        session.run(lambda task: task.text in stolen, tasks=20)
        session.save_model(tmp_path / "my.model")
    new = ["On m'a volé ma carte hier", "Combien coûte la carte ?"]
    theft, price = nm.load_model(tmp_path / "my.model").predict_proba(new)[:, 1]
    assert theft > 3 * price


def test_a_passage_at_the_end_of_a_long_text_is_found():
    fetched("english")
    filler = nm.demo.messages(600)["text"].tolist()
    texts = [" ".join(filler[start : start + 40]) for start in range(0, 600, 40)]
    texts[7] += " The volcano erupted at dawn. Lava ran down the slopes, and ash fell on the villages all day." * 3
    session = nm.Session(texts, None, encoder="english")
    assert session.similar("magma from a crater", limit=1)["row"].tolist() == [7]


def test_a_saved_folder_is_the_same_model_and_a_wrong_name_is_refused(tmp_path):
    encoder = fetched("english")
    pretrained._model(encoder).save(str(tmp_path / "final"))
    own = SentenceEncoder(tmp_path / "final").pinned()
    assert own.revision != encoder.revision
    assert (pretrained.vectors_of(own, ["a card"])[0] == pretrained.vectors_of(encoder, ["a card"])[0]).all()
    with pytest.raises(OSError, match="could not be loaded"):
        nm.Session(["a", "b"], None, encoder="not a name")


def test_a_description_finds_pictures_whose_vectors_do_not_depend_on_their_batch(tmp_path):
    encoder = fetched("images")
    for colour in ("red", "green", "blue"):
        for shape in ("ellipse", "rectangle"):
            getattr(ImageDraw.Draw(image := Image.new("RGB", (200, 200), "white")), shape)((40, 40, 160, 160), colour)
            image.save(tmp_path / f"{colour} {shape}.png")
    session = nm.Session(tmp_path, None, encoder="images")
    for description, name in {"A green circle": "green ellipse.png", "a blue square": "blue rectangle.png"}.items():
        assert session.similar(description, limit=1)["id"].tolist() == [name]
    alone = pretrained._encode(encoder, [session.pool.pictures[2]])[0]
    assert (alone == pretrained.vectors_of(encoder, session.pool.pictures)[2]).all()
    with pytest.raises(ValueError, match='Pass encoder="images"'):
        nm.Session(tmp_path, None, encoder=fetched("english"))
