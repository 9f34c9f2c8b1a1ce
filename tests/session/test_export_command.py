import io

import pandas as pd
import pytest

import nbmetaal as nm
from nbmetaal.cli.main import main


@pytest.fixture
def saved(path):
    with nm.Session([f"message {row} " + "word " * 100 for row in range(60)], path) as session:
        for row in range(60):
            session.amend(row, row < 5)
        session.amend(0, False)
        session.add("=my card was stolen")
        session.add("taken back")
        session.undo()
    return path


def test_the_answers_come_from_a_read_only_session_file_alone(saved, tmp_path, capsys):
    before = saved.read_bytes()
    saved.chmod(0o444)
    assert main(["export", str(saved)]) == main(["export", str(saved), str(tmp_path / "out.xlsx")]) == 0
    for table in (pd.read_csv(io.StringIO(capsys.readouterr().out)), pd.read_excel(tmp_path / "out.xlsx")):
        assert table["label"].tolist() == [False, *[True] * 4, *[False] * 55, True]
        assert table["text"].iloc[-1].endswith("=my card was stolen")
    assert saved.read_bytes() == before


def test_a_truncated_file_gives_what_is_left_and_says_so(saved, tmp_path, capsys):
    page = 4096  # SQLite fills a page from its end, so a cut inside one loses its earlier answers and not its later
    saved.write_bytes(saved.read_bytes()[: saved.stat().st_size // 2 // page * page])
    assert main(["export", str(saved), str(tmp_path / "out.csv")]) == 0
    rows = pd.read_csv(tmp_path / "out.csv")["row"].tolist()
    assert 10 < len(rows) < 60
    assert rows == list(range(len(rows)))
    assert "damaged" in capsys.readouterr().err


def test_a_file_cut_inside_a_page_gives_every_answer_that_is_still_in_it(saved, tmp_path):
    left = saved.read_bytes()[: 6 * 4096 - 2000]
    saved.write_bytes(left)
    assert main(["export", str(saved), str(tmp_path / "out.csv")]) == 0
    texts = {row: f"message {row} {'word ' * 99}".encode() for row in range(60)}
    whole = [row for row, text in texts.items() if text in left[:-200]]  # an answer is a little more than its text
    assert len(whole) > 10 and set(whole) <= set(pd.read_csv(tmp_path / "out.csv")["row"])


def test_no_file_is_replaced_unasked_and_the_session_file_never(saved, tmp_path, capsys):
    out = tmp_path / "tickets.csv"
    out.write_text("my input")
    assert main(["export", str(saved), str(out)]) == main(["export", str(saved), str(saved), "--force"]) == 1
    assert out.read_text() == "my input"
    assert "is the session file" in capsys.readouterr().err
    assert main(["export", str(saved), str(out), "--force"]) == 0
    assert len(pd.read_csv(out)) == 61


def test_what_is_no_session_is_refused_and_left_alone(tmp_path, capsys):
    (tmp_path / "table.csv").write_text("text\n" * 100)
    assert main(["export", str(tmp_path / "table.csv")]) == main(["export", str(tmp_path / "gone")]) == 1
    assert "not an nbmetaal session" in capsys.readouterr().err
    assert [file.name for file in tmp_path.iterdir()] == ["table.csv"]


def test_the_answers_read_back_as_they_were_given(saved, tmp_path):
    main(["export", str(saved), str(tmp_path / "out.csv")])
    assert nm.prepare(tmp_path / "out.csv").text(60) == "=my card was stolen"


def test_neither_force_nor_an_emptied_session_costs_a_file(path, tmp_path, capsys):
    data = tmp_path / "data.csv"
    data.write_text("text\nhello there\n")
    nm.Session(data, path).close()
    assert main(["export", str(path), str(data), "--force"]) == 1
    assert data.read_text() == "text\nhello there\n"
    path.write_bytes(b"")
    assert main(["export", str(path)]) == 1
    assert "is empty" in capsys.readouterr().err
