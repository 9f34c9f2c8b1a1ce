"""A folder of documents or of pictures as a table."""

import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from sklearn.linear_model import LogisticRegression

import nbmetaal as nm
from nbmetaal.cli.lab import starter
from nbmetaal.cli.main import main
from nbmetaal.pool.pictures import Picture
from tests.support import TARGET, drive, oracle_for, pictures, read_table, tickets

TEXTS, TRUTH = tickets(30)


def documents(folder, texts=TEXTS):
    folder.mkdir()
    for row, text in enumerate(texts):
        (folder / f"{row}.txt").write_text(f"Dear bank,\n\n{text}\n")
    return folder


def predicted(model, folder):
    out = folder.parent / "out.csv"
    assert not main(["predict", str(model), str(folder), str(out)])
    return pd.read_csv(out)


def test_each_document_is_a_row_with_its_name_as_id_and_keeps_its_answer_when_edited(tmp_path, path):
    folder = documents(tmp_path / "letters")
    with nm.Session(str(folder), path, target=TARGET) as session:
        assert session.table()["file"].tolist() == [f"{row}.txt" for row in range(30)]
        assert session.pool.text(3) == f"Dear bank,\n\n{TEXTS[3]}" and "letters: 30 files" in session.reading
        session.amend(id="7.txt", answer=True)
        assert session.ask().id.endswith(".txt")
    (folder / "7.txt").write_text("Something else")
    (folder / "0.txt").unlink()
    with nm.Session(folder, path) as session:
        assert session.labels()[["id", "row", "text"]].values.tolist() == [["7.txt", 6, "Something else"]]


def test_a_list_of_documents_has_a_row_for_each_and_a_few_lists_of_lines_stay_lines(tmp_path):
    files = sorted(documents(tmp_path / "letters").iterdir())
    assert len(nm.prepare(files)) == len(nm.prepare(list(map(str, files)))) == 30
    assert len(nm.prepare(files, separator="")) == 60 and len(nm.prepare(files[:2])) == 4
    with pytest.raises(FileNotFoundError, match=r"gone\.md"):
        nm.prepare([*files, tmp_path / "gone.md"])


def test_documents_are_read_as_they_were_saved_and_the_rest_is_named(tmp_path):
    words = "Grüße aus Köln, die Überweisung für März ist größer als früher."
    files = {
        "a.txt": words.encode("utf-8-sig"),
        "b.TXT": words.encode("utf-16"),
        "in/c.md": words.encode("cp1252"),
        "in/17": b"one\r\ntwo",
        "d.eml": b"Subject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=\nContent-Type: text/html\n\n<style>p{}</style><p>a &amp; b",
        "empty.txt": b"",
        "scan.pdf": b"%PDF",
        "program": b"\0\1",
        ".ipynb_checkpoints/a.txt": b"hidden",
        "._a.txt": b"\0\5",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    session = nm.Session(tmp_path, None)
    assert session.table()[["file", "folder", "text"]].values.tolist() == [
        ["a.txt", "", words],
        ["b.TXT", "", words],
        ["d.eml", "", "Grüße\n\na & b"],
        ["empty.txt", "", ""],
        ["in/17", "in", "one\ntwo"],
        ["in/c.md", "in", words],
    ]
    assert "Passed over 2 other files: 'program', 'scan.pdf'" in session.reading
    assert session.pool.columns == {"text": ["text"]}


GERMAN = "Die Karte wurde in München gestohlen, die Überweisung für März ist größer als früher."
RUSSIAN = "Мою карту украли вчера вечером, пожалуйста, заблокируйте её."
QUOTED_MAIL = (
    "From: a@example.org\nSubject: Grüße\n aus Köln\nContent-Transfer-Encoding: quoted-printable\n\nM=C3=BCn=\nchen"
)


def mail(kind, body, encoding="utf-8"):
    return f"Subject: Help\nContent-Type: {kind}\n\n{body}".encode(encoding)


def in_parts(kind, *parts):
    body = "".join(f"--b\nContent-Type: {own}\n\n{text}\n" for own, text in parts)
    return mail(f"multipart/{kind}; boundary=b", f"{body}--b--\n")


MAILS = {
    "Grüße aus Köln\n\nMünchen": [
        *(QUOTED_MAIL.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")),
        *(QUOTED_MAIL.replace("\n", end).encode() for end in ("\r\n", "\r", " \n")),
        *(f"{above}\n{QUOTED_MAIL}".encode() for above in ("", "From a@example.org Mon Mar  4 10:00:00 2024")),
    ],
    f"Help\n\n{GERMAN}": [
        mail("text/plain; charset=utf-8", GERMAN, "cp1252"),
        *(mail(f"text/plain; charset={name}", GERMAN) for name in ("us-ascii", "iso-8859-1", "unheard-of")),
        mail("text/plain; name*", GERMAN),
        mail("multipart/mixed; boundary=missing", GERMAN),
        in_parts("alternative", ("text/plain", GERMAN), ("text/html", "<p>Other words")),
        in_parts("alternative", ("text/plain", " "), ("text/html", f"<title>Mail</title><!-- a > b --><p>{GERMAN}")),
        in_parts("mixed", ("text/plain", GERMAN), ("text/plain\nContent-Disposition: attachment", "A log")),
    ],
    f"Карта украдена\n\n{RUSSIAN}": [f"Subject: Карта украдена\n\n{RUSSIAN}".encode("cp1251")],
    "Help\n\nIt’s 5 €": [mail("text/plain; charset=iso-8859-1", "It’s 5 €", "cp1252")],
    "Help\n\n朱镕基": [mail("text/plain; charset=gb2312", "朱镕基", "gbk")],
    "Help\n\n盗難": [mail("text/plain; charset=iso-2022-jp", "盗難", "iso-2022-jp")],
    "Help\n\nMy card: 5 < 6 > 3": [mail("text/html", "<p>My <b>c</b>ard:</p><p>5 < 6 > 3</p>")],
    "Help\n\nAbove\n\nBelow": [in_parts("mixed", ("text/plain", "Above"), ("image/png", "x"), ("text/plain", "Below"))],
}


@pytest.mark.parametrize("shown", MAILS, ids=range(len(MAILS)))
def test_a_mail_is_read_as_a_mail_program_shows_it(tmp_path, shown):
    for number, content in enumerate(MAILS[shown]):
        (tmp_path / f"{number}.eml").write_bytes(content)
    assert nm.prepare(tmp_path).table["text"].tolist() == [shown] * len(MAILS[shown])


def test_a_mail_that_cannot_be_decoded_is_named(tmp_path):
    (tmp_path / "odd.eml").write_bytes(b"Subject: =?unheard-of?q?Gr=FC=DFe?=\n\nHello")
    with pytest.warns(UserWarning, match=r"fit no encoding.*odd\.eml"):
        nm.Session(tmp_path, None)


def test_a_folder_without_rows_or_with_a_huge_document_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("text\nhello")
    with pytest.raises(ValueError, match="pass a list of their files"):
        nm.prepare(tmp_path)
    (tmp_path / "book.txt").write_text("word " * 300_000)
    with pytest.raises(ValueError, match=r"book\.txt: It is longer than the limit"):
        nm.prepare(tmp_path)


def test_any_model_of_text_scores_a_folder(tmp_path):
    new, truth = tickets(20, seed=1)
    folder = documents(tmp_path / "new", new)
    session = nm.Session(pd.DataFrame({"body": TEXTS}), None, target=TARGET, labels=dict(enumerate(TRUTH.tolist())))
    session.save_model(model := tmp_path / "my.model")
    scored = predicted(model, folder)
    assert scored["file"][4] == "4.txt" and scored["probability"][truth].min() > scored["probability"][~truth].max()
    assert nm.load_model(model).predict_proba(folder)[:, 1] == pytest.approx(scored["probability"], abs=1e-3)
    assert session.score(folder, truth)["recall"] == session.model().predict(str(folder))[truth].mean()


@pytest.mark.parametrize("learner", [None, LogisticRegression()])
def test_pictures_are_learned_by_their_colours_without_an_encoder(tmp_path, path, learner):
    truth, new = pictures(tmp_path / "photos"), pictures(tmp_path / "new", seed=1)
    with nm.Session(tmp_path / "photos", path, learner=learner) as session:
        asked = drive(session, oracle_for(truth), 40)
        assert {task.kind for task in asked} == {"label"} and asked[0].text == asked[0].id == f"{asked[0].row}.png"
        assert (session.model().predict(tmp_path / "new") == new).mean() > 0.9
        assert session.score(tmp_path / "new", new)["accuracy"] > 0.9
        assert ('encoder="images"' in session.reading) == (learner is None)
        session.report(tmp_path / "report.html")
        session.export(tmp_path / "labelled.csv")
    assert nm.prepare(tmp_path / "labelled.csv").columns == {"pictures": ["picture"]}


def test_a_picture_keeps_its_answer_when_renamed_and_still_teaches_when_gone(tmp_path, path):
    truth = pictures(folder := tmp_path / "photos")
    nm.Session(folder, path, labels=dict(enumerate(truth[:40].tolist()))).close()
    first, *others = np.flatnonzero(truth[:40])
    (folder / f"{first}.png").rename(folder / "renamed.png")
    shutil.copy(folder / "renamed.png", folder / "twin.png")
    with nm.Session(folder, path) as session:
        assert session.table().set_index("file")["label"][["renamed.png", "twin.png"]].tolist() == [True, True]
    for name in ("renamed", "twin", *others):
        (folder / f"{name}.png").unlink()
    with pytest.warns(UserWarning, match="lacks"), nm.Session(folder, path) as session:
        assert (session.fitted().scores[-20:] > 0.5).tolist() == truth[40:].tolist()


def test_a_column_of_paths_is_read_as_pictures_from_beside_its_file(tmp_path):
    truth = pictures(tmp_path / "photos")
    (tmp_path / "photos" / "0.png").write_bytes(b"not a picture")
    table = pd.DataFrame({"path": [f"photos/{row}.png" for row in range(len(truth))], "width": np.arange(60) % 7 + 0.5})
    table.to_csv(data := tmp_path / "list.csv", index=False)
    with pytest.warns(UserWarning, match=r"damaged: 1 picture, such as .*0\.png"):
        session = nm.Session(data, None, labels=dict(list(enumerate(truth.tolist()))[1:]))
    assert session.pool.columns == {"pictures": ["path"]} and not session.pool.askable[0]
    session.save_model(model := tmp_path / "my.model")
    for scored in (predicted(model, data), predicted(model, tmp_path / "photos")):
        assert np.isnan(scored["probability"][0]) and ((scored["probability"] > 0.5) == truth)[1:].all()
    assert "pictures=['path']," in starter(data, tmp_path).read_text()
    with pytest.raises(ValueError, match="No picture of the column 'path' can be read"):
        nm.prepare(table)
    assert nm.prepare(table, text="path").pictures is None
    assert nm.prepare(table.assign(text=tickets(60)[0])).pictures is None
    with pytest.raises(ValueError, match="only the pictures' names"):
        nm.Session(session.pool, None, assistant=nm.Assistant(nm.Chat("any", base_url="http://localhost:1/v1")))


def test_a_picture_is_read_as_a_viewer_shows_it(tmp_path):
    turned, exif = Image.new("RGB", (40, 20), "red"), Image.Exif()
    exif[274] = 6
    turned.save(tmp_path / "phone.jpg", exif=exif)
    Image.new("RGBA", (9, 9), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    Image.fromarray(np.array([[300, 9000], [300, 60000]], np.uint16)).save(tmp_path / "scan.tif")
    phone, clear, scan = (Picture.of(tmp_path / name).image() for name in ("phone.jpg", "clear.png", "scan.tif"))
    assert phone.size == (20, 40) and clear.getpixel((4, 4)) == (255, 255, 255)
    assert np.asarray(scan)[..., 0].tolist() == [[0, 37], [0, 255]]


@pytest.mark.parametrize("kind", ["default", "several", "scikit-learn"])
def test_a_model_of_text_reads_files_as_prepare_does_and_refuses_pictures(tmp_path, kind):
    options = {
        "default": {"labels": TRUTH},
        "several": {"target": ["fraud", "other"], "labels": np.where(TRUTH, "fraud", "other")},
        "scikit-learn": {"labels": TRUTH, "learner": LogisticRegression()},
    }[kind]
    session = nm.Session(pd.DataFrame({"body": TEXTS}), None, **options)
    model, files = session.model(), sorted(documents(tmp_path / "new").iterdir(), reverse=True)
    texts = nm.prepare(files).table["text"].tolist()
    pd.DataFrame({"number": range(30), "body": texts}).to_csv(table := tmp_path / "new.csv", index=False)
    for given in (files, list(map(str, files)), table, str(table), [table]):
        assert model.predict_proba(given) == pytest.approx(model.predict_proba(texts))
        assert (model.predict(given) == model.predict(texts)).all()
        assert kind == "scikit-learn" or model.explain(given).equals(model.explain(texts))
    with pytest.raises(FileNotFoundError, match=r"gone\.md"):
        model.predict([*files, tmp_path / "gone.md"])
    pictures(photos := tmp_path / "photos", 30)
    for given in (photos, sorted(photos.iterdir())):
        for use in (model.predict, lambda rows: session.score(rows, options["labels"])):
            with pytest.raises(ValueError, match="These are pictures"):
                use(given)


def test_a_text_that_looks_like_a_name_opens_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(documents(tmp_path / "letters").parent)
    model = nm.Session(TEXTS, None, labels=TRUTH).model()
    for texts in (["see notes.txt", "and sums.csv"], ["letters"], [".", ".."], ["long " * 2000 + "a.txt"]):
        assert model.predict_proba(texts) == pytest.approx(model.predict_proba(pd.Series(texts)))
    with pytest.raises(ValueError, match="Pass it as a Path"):
        model.predict(["letters/0.txt"])


def test_folders_in_a_list_are_folders_also_as_strings(tmp_path):
    names = [str(documents(tmp_path / name)) for name in "fg"]
    with pytest.raises(ValueError, match="Pass one folder"):
        nm.Session(names, None)
    assert len(nm.prepare(names[:1])) == 30 and len(nm.prepare([names[0], "a text"])) == 2


def drawing(place, colour="red"):
    image = Image.new("RGB", (300, 200), "white")
    ImageDraw.Draw(image).ellipse([20 * place, 40, 20 * place + 100, 150], fill=colour)
    return image


def test_a_picture_keeps_its_answer_when_saved_again_and_another_under_its_name_does_not(tmp_path, path):
    (folder := tmp_path / "photos").mkdir()
    for row in range(9):
        drawing(row).save(folder / f"{row}.jpg", quality=95)
    nm.Session(folder, path, labels=[row < 4 for row in range(9)]).close()
    for row in range(7):
        drawing(row).resize((90, 60) if row % 2 else (600, 400)).save(folder / f"{row}.jpg", quality=50)
    drawing(7, "green").save(folder / "7.jpg")
    drawing(9).save(folder / "8.jpg")
    with pytest.warns(UserWarning, match="lacks 2 of the 9"), nm.Session(folder, path) as session:
        labels = session.table()["label"]
        assert labels[:7].tolist() == [row < 4 for row in range(7)] and labels[7:].isna().all()
        assert session.labels()["row"].isna().sum() == 2 and session.ask().row in (7, 8)


def test_the_command_refuses_to_explain_pictures_before_it_reads_any(tmp_path, path, capsys):
    truth = pictures(folder := tmp_path / "photos")
    with nm.Session(folder, path, labels=truth) as session:
        session.save_model(saved := tmp_path / "my.model")
    shutil.rmtree(folder)
    for model in (saved, path):
        assert main(["predict", str(model), str(folder), str(tmp_path / "out.csv"), "--explain"])
        assert "no words or columns to explain" in capsys.readouterr().err


@pytest.mark.parametrize("learner", [None, LogisticRegression()])
def test_a_table_whose_pictures_are_mostly_not_found_is_refused_with_the_cause(tmp_path, learner, capsys):
    truth = pictures(tmp_path / "photos")
    table = pd.DataFrame({"photo": [f"photos/{row}.png" for row in range(60)]})
    table.to_csv(data := tmp_path / "list.csv", index=False)
    session = nm.Session(data, None, labels=truth, learner=learner)
    model = session.model()
    assert (model.predict(data) == truth).all()
    (tmp_path / "elsewhere").mkdir()
    moved = shutil.copy(data, tmp_path / "elsewhere")
    for use, given in ((model.predict, table), (model.predict, moved), (nm.prepare, moved)):
        with pytest.raises(ValueError, match="If the table was moved"):
            use(given)
    with pytest.raises(ValueError, match="these are not pictures"):
        model.predict(documents(tmp_path / "letters"))
    if learner is None:
        session.save_model(saved := tmp_path / "my.model")
        assert main(["predict", str(saved), moved, str(tmp_path / "out.csv")])
        assert "None of these pictures" in capsys.readouterr().err
    for row in range(40):
        (tmp_path / "photos" / f"{row}.png").unlink()
    for use in (model.predict, lambda rows: session.score(rows, truth)):
        with pytest.raises(ValueError, match="Only 20 of these pictures"):
            use(data)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_export_to_another_folder_keeps_its_paths_and_still_finds_its_pictures(tmp_path, path, suffix):
    (project := tmp_path / "project").mkdir()
    (results := project / "results").mkdir()
    truth, names = pictures(project / "photos"), [f"photos/{row}.png" for row in range(60)]
    pictures(results / "photos", seed=1)  # others under the same names
    pd.DataFrame({"photo": names}).to_csv(data := project / "list.csv", index=False)
    with nm.Session(data, path, labels=truth) as session:
        session.export(beside := project / f"labelled{suffix}")
        session.export(export := results / f"labelled{suffix}")
        session.save_model(saved := tmp_path / "my.model")
    assert list(read_table(beside))[:2] == ["photo", "label"]
    assert (nm.load_model(saved).predict(export) == truth).all()
    assert (predicted(saved, export)["nbmetaal_prediction"] == truth).all()
    with nm.Session(export, path) as reopened:
        assert reopened.table()["photo"].tolist() == names and reopened.labels()["row"].tolist() == list(range(60))
        reopened.export(again := tmp_path / f"again{suffix}")
    for given in (again, read_table(export)):
        assert (nm.prepare(given).keys == session.pool.keys).all()
    with nm.Session(export, None, labels="label") as anew:
        assert anew.labels()["label"].tolist() == truth.tolist()
