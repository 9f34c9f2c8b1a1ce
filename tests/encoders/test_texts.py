"""Sessions and models with an encoder of texts, on a stand-in for the model."""

import json
import os
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

import nbmetaal as nm
from nbmetaal.cli.lab import starter
from nbmetaal.cli.main import main
from nbmetaal.features import cache, passages, spaces
from nbmetaal.features.sentence_encoder import CHOSEN
from nbmetaal.learners import Default, SentenceEncoder, reader
from tests.support import CLASSES, OTHER, TARGET, drive, in_another_kernel, oracle_for, sorted_tickets, tickets

TEXTS, TRUTH = tickets()
LABELS = dict(enumerate(TRUTH[:40].tolist()))
ONLY_LABELS = nm.Prices(generate=None, negate=None)


def model_folder(folder, weights):
    folder.mkdir(parents=True)
    (folder / "config.json").write_text("{}")
    (folder / "model.safetensors").write_text(weights)
    return folder


@pytest.fixture
def large(monkeypatch):
    """A table of 3,000 rows is large, and about a hundred of them are encoded at first."""
    monkeypatch.setattr(passages, "LARGE_ROWS", 3000)
    monkeypatch.setattr(spaces, "TYPICAL_CHARACTERS", 3000)
    monkeypatch.setattr(reader, "FIRST", 1500)
    monkeypatch.setattr(reader, "EACH_ANSWER", 100)
    return tickets(3000, 0.02)


@pytest.mark.parametrize("way", [{"encoder": "english"}, {"learner": Default(SentenceEncoder(CHOSEN["english"]))}])
def test_the_model_knows_a_word_that_only_the_encoder_does_and_each_row_is_encoded_once(hub, path, way):
    with nm.Session(TEXTS, path, target=TARGET, **way) as session:
        session.add("a forged cheque", True)
        drive(session, oracle_for(TRUTH), 30)
        known, unknown = session.model().predict_proba(["my card betrug", "my card rechnung"])[:, 1]
        assert known > 5 * unknown
        assert session.model().predict_proba(TEXTS)[:, 1] == pytest.approx(session.fitted().scores, abs=1e-4)
        assert len(hub.seen) == len(set(hub.seen)) > len(TEXTS)
    hub.forget()
    with nm.Session([*TEXTS, "a new row"], path) as session:
        assert session.settings.encoder.model == CHOSEN["english"] and hub.seen == ["a new row"]


def test_a_session_and_its_model_keep_their_revision_when_the_hub_moves_on(hub, path, tmp_path):
    with nm.Session(TEXTS, path, labels=LABELS, encoder="english") as session:
        session.save_model(saved := tmp_path / "my.model")
        before = session.model().predict_proba(TEXTS)
    hub.latest = "b" * 40
    hub.forget()
    nm.Session(TEXTS, path, encoder="english").close()
    assert (nm.load_model(saved).predict_proba(TEXTS) == before).all()
    assert hub.loaded == [(CHOSEN["english"], "a" * 40)]
    newer = SentenceEncoder("english", revision=hub.latest)
    with pytest.raises(ValueError, match=r"at revision aaaaaaaaaaaa, and this is .* at bbbbbbbbbbbb"):
        nm.load_model(saved, encoder=newer)
    with pytest.raises(ValueError, match='allow_change="encoder"'):
        nm.Session(TEXTS, path, encoder=newer)
    nm.Session(TEXTS, path, encoder=newer, allow_change="encoder").close()
    with nm.Session(TEXTS, path) as session:
        assert session.settings.encoder.revision == hub.latest and len(session.labels()) == len(LABELS)


def test_a_folder_is_known_by_its_files_and_no_file_loads_one_or_holds_its_path(hub, path, tmp_path):
    own, other = (model_folder(tmp_path / name / "final", name) for name in ("secret-place", "other"))
    with nm.Session(TEXTS, path, labels=LABELS, encoder=str(own)) as session:
        session.save_model(saved := tmp_path / "my.model")
        assert "secret-place" not in json.dumps(session.history.settings)
    hub.forget()
    for opened in (lambda **given: nm.Session(TEXTS, path, **given), lambda **given: nm.load_model(saved, **given)):
        with pytest.raises(ValueError, match="Pass it again as encoder="):
            opened()
        with pytest.raises(ValueError, match=r"encoder 'final' at revision \w+, and this is 'final' at"):
            opened(encoder=other)
    assert not hub.loaded
    moved = shutil.move(own, tmp_path / "moved")
    nm.Session(TEXTS, path, encoder=moved).close()
    assert nm.load_model(saved, encoder=moved).predict(["my card stolen thief"]).all()
    (moved / "model.safetensors").write_text("trained further")
    with pytest.raises(ValueError, match="Pass its own encoder="):
        nm.load_model(saved, encoder=moved)


def test_a_session_gains_and_drops_an_encoder_and_another_kernel_follows(hub, path):
    first = nm.Session(TEXTS, path, labels=LABELS)
    plain = first.fitted().scores
    with in_another_kernel(TEXTS, path, encoder="multilingual") as second:
        assert (first.fitted().scores == second.fitted().scores).all() and (plain != second.fitted().scores).any()
    in_another_kernel(TEXTS, path, encoder=False).close()
    assert (first.fitted().scores == plain).all()
    in_another_kernel(TEXTS, path, encoder="someone/else").close()
    assert "Pass it again as encoder=" in first.closed


def test_a_prefix_is_given_to_every_text_and_stays_with_a_renamed_folder(hub, path, tmp_path):
    folder = model_folder(tmp_path / "e5-small-v2", "weights")
    with nm.Session(TEXTS, path, target=TARGET, encoder=folder) as session:
        session.ask()
    assert {f"query: {TARGET}", f"query: {TEXTS[0]}"} <= set(hub.seen)
    with nm.Session(TEXTS, path, encoder=folder.rename(tmp_path / "final")) as session:
        assert session.settings.encoder.prefix == "query: "
    assert SentenceEncoder("intfloat/multilingual-e5-large").pinned().prefix == "query: "
    assert SentenceEncoder("english").pinned().prefix is None


@pytest.mark.parametrize("target", ["betrug", None])
def test_one_passage_of_a_long_text_counts_wherever_it_lies(hub, target):
    rng = np.random.default_rng(0)

    def document(place):
        words = [f"w{number}" for number in rng.integers(3000, size=400)]
        return " ".join(words if place is None else [*words[:place], *["betrug"] * 5, *words[place:]])

    places = [rng.integers(400) if row % 8 == 0 else None for row in range(80)]
    texts = [document(place) for place in places]
    labels = {row: place is not None for row, place in enumerate(places[:40])}
    model = nm.Session(texts, None, target=target, labels=labels, encoder="english").model()
    # Only the encoder knows this word for the same thing.
    new = [document(place).replace("betrug", "red") for place in (0, 137, 400, None, None, None)]
    chances = model.predict_proba(new)[:, 1]
    assert chances[:3].min() > 3 * chances[3:].max()
    assert max(len(text.split()) for text in hub.seen) <= 40


@pytest.mark.parametrize("goal", [None, nm.FindAll()])
@pytest.mark.parametrize("padding", [0, 80])
def test_a_large_table_is_encoded_as_far_as_it_matters_whatever_is_cached(hub, large, tmp_path, goal, padding):
    texts, truth = large
    rng = np.random.default_rng(0)
    texts = [" ".join([text, *(f"w{n}" for n in rng.integers(500, size=padding))]) for text in texts]

    def encoded():
        return sum(" ref" in passage for passage in hub.seen)  # one in each row

    def run(name, meddle):
        with nm.Session(texts, tmp_path / name, target=TARGET, goal=goal, prices=ONLY_LABELS, encoder="english") as own:
            own.ask()
            at_first, rows = encoded(), []
            for _ in range(6):
                rows += [task.row for task in drive(own, oracle_for(truth), 7)]
                meddle(own)
            return at_first, rows, own.fitted().scores

    at_first, rows, scores = run("cold.nbmetaal", lambda _: None)
    assert 0 < at_first < 200 and at_first < encoded() < len(texts) / 2
    assert average_precision_score(truth, scores) > 0.8
    nm.Session(texts, tmp_path / "all.nbmetaal", encoder=SentenceEncoder("english", every_row=True)).close()
    assert encoded() == len(texts)
    _, again, same = run("warm.nbmetaal", lambda own: (own.prepare_ahead(), own.model()))
    assert again == rows and (same == scores).all()


def test_a_large_tables_saved_model_is_the_one_that_was_checked(hub, large, tmp_path):
    texts, truth = large
    session = nm.Session(texts, None, target=TARGET, prices=ONLY_LABELS, encoder="english")
    drive(session, oracle_for(truth), 40)
    session.audit(60)
    drive(session, oracle_for(truth), 60)
    session.save_model(saved := tmp_path / "my.model")
    hub.forget()
    chances = nm.load_model(saved).predict_proba(texts)[:, 1]
    assert chances == pytest.approx(session.fitted().scores, abs=1e-4)
    assert 0 < len(hub.seen) < len(texts) / 4
    assert len(session.groups(5)) == 5 and len(session.similar(TARGET, limit=3)) == 3


def test_predict_encodes_a_large_file_as_far_as_it_finds_anything(hub, large, tmp_path):
    texts, truth = large
    session = nm.Session(TEXTS, None, target=TARGET, labels=dict(enumerate(TRUTH.tolist())), encoder="someone/else")
    session.save_model(saved := tmp_path / "my.model")
    pd.DataFrame({"text": texts}).to_csv(new := tmp_path / "new.csv", index=False)
    hub.forget()
    assert not main(["predict", str(saved), str(new), str(tmp_path / "out.csv"), "--encoder", "someone/else"])
    assert len(hub.seen) < len(texts) / 4
    whole = np.concatenate([session.model().judge(half)[1] for half in (texts[:1500], texts[1500:])])
    assert (pd.read_csv(tmp_path / "out.csv")["prediction"].isin([True, "yes", 1]) == whole).all()
    assert (whole == truth).mean() > 0.99


def test_several_classes_explanations_and_refits_work_with_an_encoder(hub, tmp_path):
    texts, answers = sorted_tickets()
    session = nm.Session(texts, None, target=CLASSES, labels=dict(enumerate(answers)), encoder="english")
    session.save_model(saved := tmp_path / "my.model")
    model = nm.load_model(saved)
    assert (model.predict(texts) == answers).mean() > 0.95
    single = nm.Session(TEXTS, None, labels=LABELS, encoder="english").model()
    hub.forget()
    assert single.explain(["my card stolen today"])["feature"][0] == "stolen" and not hub.seen
    assert (clone(single).fit(TEXTS, TRUTH).predict(TEXTS) == TRUTH).all()


def test_the_vectors_on_disk_are_private_and_their_loss_costs_only_time(hub, path):
    nm.Session(TEXTS, None, encoder="english").close()
    assert not cache.cache_folder().exists()
    for encoded, is_damaged in [(len(TEXTS), True), (len(TEXTS), False), (0, False)]:
        hub.forget()
        nm.Session(TEXTS, path, encoder="english").close()
        assert len(hub.seen) == encoded
        (file,) = cache.cache_folder().iterdir()
        assert os.name == "nt" or file.stat().st_mode & 0o077 == 0
        if is_damaged:
            file.write_bytes(b"damaged" * 1000)


def test_the_command_writes_the_encoder_into_the_notebook(hub, tmp_path):
    pd.DataFrame({"text": TEXTS}).to_csv(data := tmp_path / "data.csv", index=False)
    assert "encoder='multilingual'," in starter(data, tmp_path, encoder="multilingual").read_text()


def test_what_cannot_work_is_refused_before_anything_is_written(hub, path, tmp_path, monkeypatch):
    for data, options, message in [
        (TEXTS, {"encoder": 3}, "a hub name or a folder"),
        (TEXTS, {"encoder": "english", "learner": LogisticRegression()}, "Only the default learner"),
        (TEXTS, {"encoder": "english", "embeddings": np.eye(len(TEXTS))}, "not both"),
        (np.eye(5), {"encoder": "english"}, "needs text"),
    ]:
        with pytest.raises(ValueError, match=message):
            nm.Session(data, path, **options)
    with pytest.raises(OSError, match="could not be loaded"):
        nm.Session(TEXTS, path, encoder=tmp_path / "missing")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ValueError, match="pip install sentence-transformers"):
        nm.Session(TEXTS, path, encoder="english")
    assert not path.exists()


@pytest.mark.parametrize(
    "words",
    ["meine Rechnung wurde gestern doppelt abgebucht bitte helfen", "我的 银行卡 昨天 被盗 请帮 我们 查看 账单"],
)
def test_a_language_that_the_vectors_do_not_know_is_named_with_its_remedy(hub, words):
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(words.split(), 6)) for _ in range(60)]
    session = nm.Session(texts, None)
    assert 'encoder="multilingual"' in session.reading and 'encoder="multilingual"' in nm.Panel(session).view["notice"]
    assert "allow_change" in nm.Session(texts, None, encoder="english").reading
    assert "language" not in nm.Session(texts, None, encoder="multilingual").reading
    assert "language" not in nm.Session([" ".join(rng.choice(OTHER, 6)) for _ in range(60)], None).reading
