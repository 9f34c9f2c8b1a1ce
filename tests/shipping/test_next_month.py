"""Reasons, the right columns, and new rows that differ from the old."""

import io
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest

import nbmetaal as nm
from nbmetaal.cli.main import main
from tests.support import CLASSES, FRAUD, TARGET, drive, oracle_for, sorted_tickets, tickets


def claims(size=600, seed=0):
    """A positive has a word of fraud or a large amount."""
    (texts, worded), rng = tickets(size, 0.1, seed), np.random.default_rng(seed)
    large = rng.random(size) < 0.1
    table = pd.DataFrame({"ticket": [f"T-{seed}-{row}" for row in range(size)], "message": texts})
    table["amount"] = (rng.normal(50, 10, size) + 80 * large).round(2)
    table["opened"] = (pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(0, 300, size), "D")).strftime(
        "%Y-%m-%d"
    )
    return table.assign(channel=rng.choice(["web", "phone"], size)), worded | large


TABLE, TRUTH = claims()


@pytest.fixture(scope="module")
def session():
    return nm.Session(TABLE, None, id="ticket", target=TARGET, labels=dict(enumerate(TRUTH[:300].tolist())))


def test_a_row_is_explained_by_its_word_or_by_its_column(session, tmp_path):
    rows = pd.DataFrame({"message": ["my card stolen today", "my invoice today"], "amount": [50, 140]})
    rows = rows.assign(opened="2026-05-05", channel="web")
    session.save_model(tmp_path / "a.model")
    for model in (session.model(), nm.load_model(tmp_path / "a.model")):
        strongest = model.explain(rows).sort_values("weight").groupby("row").last()
        assert strongest["feature"].tolist() == ["stolen", "amount"] and strongest["value"][1] == 140
    whole = session.model().explain()
    assert "amount" in set(whole["feature"]) and len(set(whole["feature"][whole["weight"] > 0]) & set(FRAUD)) >= 5


def test_a_row_of_several_classes_is_explained_for_its_own():
    texts, answers = sorted_tickets(300)
    model = nm.Session(texts, None, target=CLASSES, labels=answers).model()
    strongest = model.explain(["my surcharge today", "my misplaced card"]).groupby("row").first()
    assert strongest[["feature", "class"]].to_numpy().tolist() == [["surcharge", "fee"], ["misplaced", "lost"]]


def test_the_report_lists_columns_and_on_request_words(session, tmp_path):
    pages = []
    for examples in (False, True):
        session.report(tmp_path / "a.html", examples=examples)
        pages.append((tmp_path / "a.html").read_text())
    assert (
        "The strongest columns" in pages[0]
        and "phishing" not in pages[0]
        and "phone" not in pages[0].split("</style>")[1]
    )
    assert "phishing" in pages[1].split("The strongest words")[1].split("Examples from")[0]


def test_a_model_file_lists_no_text_of_the_table(tmp_path):
    table = TABLE.assign(channel=TABLE["channel"].replace("web", "Vandersloot"))
    table.loc[:19, "message"] += " Quillfeather NL91ABNA0417164300"
    nm.Session(table, None, labels=dict(enumerate(TRUTH[:300].tolist()))).save_model(tmp_path / "a.model")
    with zipfile.ZipFile(tmp_path / "a.model") as archive:
        content = b"".join(archive.read(name) for name in archive.namelist()).lower()
    for word in ("quillfeather", "nl91abna0417164300", "vandersloot", "phishing"):
        assert not any(word.encode(encoding) in content for encoding in ("utf-8", "utf-32-le"))


def test_any_edit_of_a_model_file_is_refused_on_loading(session, tmp_path):
    session.save_model(file := tmp_path / "a.model")
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    np.save(other := io.BytesIO(), np.array([np.nan]))
    for edited in members:
        for content in (other.getvalue(), None):
            with zipfile.ZipFile(file, "w") as archive:
                for name in members.keys() - {edited}:
                    archive.writestr(name, members[name])
                if content:
                    archive.writestr(edited, content)
            with pytest.raises(ValueError, match=r"a\.model"):
                nm.load_model(file)


@pytest.mark.parametrize("amounts", [lambda old: old * 100, lambda old: old * np.nan, lambda old: old / 100])
def test_a_column_that_is_far_from_what_the_model_knew_is_named(session, amounts, tmp_path, capsys):
    new, _ = claims(seed=1)
    session.model().predict(new)
    with pytest.warns(UserWarning) as said:
        session.model().predict(new := new.assign(amount=amounts(new["amount"])))
    assert "'amount'" in str(said[0].message)
    session.save_model(tmp_path / "a.model")
    new.to_csv(tmp_path / "new.csv", index=False)
    main(["predict", *(str(tmp_path / name) for name in ("a.model", "new.csv", "out.csv"))])
    assert "olumn 'amount' is" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore:This table lacks")
@pytest.mark.parametrize("columns", [["message", "amount", "opened"], ["amount", "channel"]])
@pytest.mark.parametrize("factor", [1, 100, 0.01, np.nan])
def test_reopening_on_a_file_in_other_units_names_the_column(path, columns, factor):
    """The answers are on the largest amounts, which alone is no sign of another unit."""
    labels = {row: bool(TRUTH[row]) for row in TABLE.nlargest(40, "amount").index}
    nm.Session(TABLE[columns], path, labels=labels).close()
    new = claims(seed=1)[0].assign(opened="2027-02-01", amount=lambda table: table["amount"] * factor)[columns]
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        session = nm.Session(new, path, allow_change="table")
    named = [str(each.message) for each in said if "olumn" in str(each.message)]
    assert len(named) == (factor != 1) and all("'amount'" in each and each in session.reading for each in named)


def vectored(seed):
    """Only the vectors tell the class."""
    rng, (texts, _) = np.random.default_rng(seed), tickets(300, seed=seed)
    truth = rng.random(300) < 0.2
    return [f"{text} month{seed}" for text in texts], 1e5 * (rng.normal(size=(300, 8)) + 2 * truth[:, None]), truth


@pytest.mark.filterwarnings("ignore:This table lacks")
@pytest.mark.parametrize("from_the_start", [True, False])
def test_an_answer_keeps_its_vector_when_its_row_leaves(path, from_the_start):
    (texts, vectors, truth), (new, new_vectors, new_truth) = vectored(0), vectored(1)
    with nm.Session(texts, path, embeddings=vectors if from_the_start else None) as session:
        drive(session, lambda task: bool(truth[task.row]) if task.kind == "label" else nm.SKIP, 80)
    nm.Session(texts, path, embeddings=vectors).close()
    session = nm.Session(new, path, embeddings=new_vectors, allow_change="table")
    assert (session.table()["prediction"] == new_truth).mean() > 0.95


def test_a_model_of_vectors_takes_them_or_refuses(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (texts, vectors, truth), (new, new_vectors, new_truth) = vectored(0), vectored(1)
    session = nm.Session(texts, None, embeddings=vectors, labels=truth)
    for without in (lambda: session.score(new, new_truth), lambda: session.model().predict(new)):
        with pytest.raises(ValueError, match="embeddings="):
            without()
    assert session.score(new, new_truth, embeddings=new_vectors)["f1"] > 0.9
    session.save_model("a.model")
    pd.DataFrame({"text": new}).to_csv("new.csv", index=False)
    np.save("new.npy", new_vectors), np.save("short.npy", new_vectors[1:])
    for options in ([], ["--embeddings", "short.npy"]):
        assert (
            main(["predict", "a.model", "new.csv", "out.csv", *options]) and "--embeddings" in capsys.readouterr().err
        )
    main(["predict", "a.model", "new.csv", "out.csv", "--embeddings", "new.npy"])
    assert (pd.read_csv("out.csv")["prediction"] == new_truth).mean() > 0.95


@pytest.mark.parametrize(
    "numbers", [np.arange(600), 10 * np.arange(600)[::-1], np.random.default_rng(0).permutation(2000)[:600]]
)
def test_running_numbers_and_names_are_left_out_and_the_reading_says_why(numbers):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"Position": numbers, "Surname": rng.choice(["Smith", "Okafor", "Tanaka"], 600)})
    table = table.assign(host_name=table["Surname"], city_name=rng.choice(["Oslo", "Lima"], 600))
    table = table.assign(
        age=rng.integers(18, 90, 600), cents=rng.integers(0, 10**7, 600), score=rng.integers(0, 2000, 600)
    )
    session = nm.Session(table, None)
    assert session.pool.columns == {"features": ["city_name", "age", "cents", "score"]}
    assert "running numbers or one value: 'Position'" in session.reading
    assert "as names: 'Surname', 'host_name'" in session.reading


def test_a_column_as_the_target_and_a_sentence_as_the_file_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="labels='Exited'"):
        nm.Session(TABLE.assign(Exited=TRUTH.astype(int)), "a.nbmetaal", target="exited")
    for sentence in ("a customer reports fraud.", "a lost/stolen card", "very " * 100):
        with pytest.raises(ValueError, match="target="):
            nm.Session(TABLE, sentence)
    assert not list(tmp_path.iterdir())
    assert nm.Session(TABLE.assign(Exited=TRUTH), "my work.nbmetaal", target="Exited", labels="Exited").spent == 0


def test_the_decision_is_the_answer_or_else_the_prediction(tmp_path):
    session = nm.Session(TABLE, None, target=TARGET, labels=dict(enumerate(TRUTH[:300].tolist())))
    session.amend(int(np.flatnonzero(TRUTH)[-1]), False)
    table = session.table()
    assert table["decision"].equals(table["label"].fillna(table["prediction"]))
    assert not table["decision"].equals(table["prediction"])
    session.export(tmp_path / "a.csv")
    assert nm.Session(tmp_path / "a.csv", None).pool.columns == session.pool.columns


def test_an_export_says_how_many_cells_it_guarded_and_can_be_raw(tmp_path):
    texts = [f"@united {text}" for text in TABLE["message"][:40]]
    session = nm.Session(texts, None)
    with pytest.warns(UserWarning, match="before 40 cells .* raw=True"):
        session.export(tmp_path / "a.csv")
    session.export(tmp_path / "a.csv", raw=True)
    assert pd.read_csv(tmp_path / "a.csv")["text"].tolist() == texts


def test_ids_travel_with_tasks_labels_search_and_sheets(path, tmp_path):
    session = nm.Session(TABLE.sample(frac=1, random_state=0), path, id="ticket", target=TARGET)
    texts = dict(zip(TABLE["ticket"], TABLE["message"], strict=True))
    task = session.ask()
    session.tell(task, nm.SKIP)
    assert session.amend(id="T-0-17", answer=True) and texts[task.id] == task.text
    session.write_tasks(tmp_path / "tasks.csv", 5)
    sheet = pd.read_csv(tmp_path / "tasks.csv")
    assert session.read_answers(sheet.assign(answer="no")[::-1]).taken == 5
    for table in (
        session.labels(),
        session.answers(),
        session.search("stolen"),
        session.skipped(),
        session.votes(),
        sheet,
    ):
        assert len(table) and table["id"].map(texts).tolist() == table["text"].tolist()
    with pytest.raises(ValueError, match="No row has the id 'T-9'"):
        session.amend(id="T-9", answer=True)


@pytest.mark.parametrize("from_the_start", [True, False])
def test_an_edited_row_keeps_its_answer_by_its_id(path, tmp_path, from_the_start):
    table = TABLE.assign(ticket=range(7000, 7600))
    with nm.Session(
        table.set_index("ticket"), path, text="message", id="ticket" if from_the_start else None
    ) as session:
        drive(session, oracle_for(TRUTH), 20)
        session.amend(id=7017, answer=True)
        before = session.table()["label"].dropna()
    nm.Session(table, path, id="ticket").close()
    table.loc[17, "message"] = "Something else altogether"
    table[::-1].to_csv(tmp_path / "edited.csv", index=False)
    session = nm.Session(tmp_path / "edited.csv", path)
    labels = session.labels().dropna(subset="row")
    assert dict(zip(labels["id"].astype(int), labels["label"], strict=True)) == before.to_dict()


@pytest.mark.filterwarnings("ignore:This table lacks")
def test_ids_that_start_again_next_month_take_no_answers_along(path):
    old, new = (claims(seed=seed)[0].assign(ticket=range(600)) for seed in (0, 1))
    nm.Session(old, path, id="ticket", labels=dict(enumerate(TRUTH[:50].tolist()))).close()
    with pytest.raises(ValueError, match="another table that uses the same ids"):
        nm.Session(new, path)
    assert nm.Session(new, path, allow_change="table").table()["label"].isna().all()


def test_a_shuffled_frame_is_amended_by_its_index():
    table = TABLE.sample(frac=1, random_state=0)
    session = nm.Session(table, None)
    session.amend(id=table.index[0], answer=True)
    assert session.table()["label"].dropna().index.tolist() == [table.index[0]]
    with pytest.warns(UserWarning, match="id=value"):
        session.amend(table.index[1], True)
    with pytest.raises(ValueError, match="several different rows"):
        nm.Session(table, None, id="channel")


def opened_in(month, spelling="%Y-%m-%d"):
    dates = pd.Series(pd.to_datetime([f"2026-{month}-{1 + row % 28}" for row in range(600)]))
    table = claims(seed=month)[0].assign(opened=dates.dt.strftime(spelling))
    return table, (dates.dt.day_of_week >= 5).to_numpy()


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y"])
def test_a_rule_on_dates_holds_next_month_however_they_are_spelled(spelling):
    (old, truth), (new, new_truth) = opened_in(1), opened_in(2, spelling)
    known = dict(enumerate(truth[:200].tolist()))
    model = nm.Session(old, None, labels=known).model()
    assert model.predict(new).tolist() == new_truth.tolist()
    both = nm.Session(pd.concat([old, new], ignore_index=True), None, labels=known)
    assert both.table()["prediction"][600:].tolist() == new_truth.tolist()


def test_a_model_with_rules_explains_itself_and_one_row_of_a_table():
    session = nm.Session(TABLE, None, labels=TABLE["amount"].between(45, 55).to_numpy())
    model = session.model()
    assert model.head_.forest and model.explain()["feature"][0] == "amount"
    assert model.explain(TABLE.iloc[0]).equals(model.explain(TABLE[:1]))


def test_labels_and_votes_go_by_id_and_a_sheet_needs_its_task(tmp_path):
    session = nm.Session(TABLE[::-1], None, id="ticket", labels={"T-0-3": True, "T-0-4": False})
    session.vote(id="T-0-5", answer=True)
    assert session.labels()[["id", "label"]].to_numpy().tolist() == [["T-0-3", True], ["T-0-4", False], ["T-0-5", True]]
    session.write_tasks(tmp_path / "a.csv", 3)
    with pytest.raises(ValueError, match="lacks its column `task`"):
        session.read_answers(pd.read_csv(tmp_path / "a.csv")[["id"]].assign(answer="no"))
