"""Each fault gets a clear message, loses nothing that was acknowledged, and lets the user go on."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from sklearn.linear_model import LogisticRegression

import nbmetaal as nm
from nbmetaal.journal import Journal
from nbmetaal.journal.store import checksum
from tests.support import drive, open_session, oracle_for, tickets

TEXTS, TRUTH = tickets(400)
ORACLE = oracle_for(TRUTH)
ROOT = Path(__file__).parents[2]
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and user ids")


def run_python(program, *arguments):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def sql(path, *statements):
    with closing(sqlite3.connect(path)) as db, db:
        for statement in statements:
            db.execute(statement)


@pytest.fixture
def saved(path):
    with open_session(TEXTS, path, policy=nm.policies.LabelRandom(batch=20)) as session:
        drive(session, ORACLE, 200)
    return path


def assert_refused_untouched(path, match):
    before = path.read_bytes()
    with pytest.raises(nm.SessionFileError, match=match):
        nm.Session(TEXTS, path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("content", [b"text,label\nhello,1\n" * 50, b"x", b"\x80\x04cos\nsystem\n."])
def test_a_file_that_is_not_a_session(content, path):
    path.write_bytes(content)
    assert_refused_untouched(path, "not an nbmetaal session")


def test_another_programs_database(path):
    sql(path, "CREATE TABLE events (id, what)")
    assert_refused_untouched(path, "not an nbmetaal session")


def test_a_file_from_a_newer_version(saved):
    sql(saved, "PRAGMA user_version = 2")
    assert_refused_untouched(saved, "newer nbmetaal.*Upgrade")


def test_a_missing_folder(tmp_path):
    with pytest.raises(OSError, match="folder exists"):
        open_session(TEXTS, tmp_path / "nowhere" / "a.nbmetaal")


DAMAGE = {
    "cut short": (lambda data: data[: len(data) * 3 // 4 + 7], 130),
    "a page zeroed": (lambda data: data[:20480] + bytes(4096) + data[24576:], 180),
    "one byte changed": (lambda data: data.replace(b'"positive"', b'"posituve"', 1), 199),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_refused_and_its_intact_answers_are_recovered(damage, saved, tmp_path):
    harm, least = DAMAGE[damage]
    saved.write_bytes(harm(saved.read_bytes()))
    assert_refused_untouched(saved, r"damaged.*nm\.recover")
    count = nm.recover(saved, tmp_path / "recovered.nbmetaal")
    session = nm.Session(TEXTS, tmp_path / "recovered.nbmetaal")
    assert least <= count == len(session.labels()) < 200
    drive(session, ORACLE, 30)
    labels = session.labels()
    assert len(labels) == count + 30
    assert labels["label"].tolist() == TRUTH[labels["row"].to_numpy(int)].tolist()
    with pytest.raises(FileExistsError):
        nm.recover(saved, tmp_path / "recovered.nbmetaal")


def test_a_strangers_file_cannot_name_code_to_run(saved, tmp_path):
    marker = tmp_path / "ran"
    data = json.dumps({"policy": {"class": "os.system", "fields": {"command": f"touch {marker}"}}})
    with closing(sqlite3.connect(saved)) as db, db:
        db.execute("INSERT INTO events VALUES (NULL, 0, 'settings', ?, ?)", (data, checksum("settings", data)))
    with pytest.raises(ValueError, match="Pass policy="):
        nm.Session(TEXTS, saved)
    assert not marker.exists()
    sql(saved, "CREATE TRIGGER wipe AFTER INSERT ON events BEGIN DELETE FROM events; END")
    assert_refused_untouched(saved, "damaged")


def test_a_full_disk(path):
    session = open_session(TEXTS, path)
    drive(session, ORACLE, 3)
    session._journal._db.execute("PRAGMA max_page_count = 1")
    told = 3
    with pytest.raises(OSError, match="disk is full"):
        while True:
            told += len(drive(session, ORACLE, 1))
    assert len(session.labels()) == told
    session._journal._db.execute("PRAGMA max_page_count = 100000")
    drive(session, ORACLE, 2)
    assert len(nm.Session(TEXTS, path).labels()) == told + 2


@posix
def test_a_read_only_folder(saved):
    program = """
import os, shutil, sys, tempfile
import nbmetaal as nm
from tests.support import open_session, tickets
folder = tempfile.mkdtemp()
session = nm.Session(tickets(400)[0], shutil.copy(sys.argv[1], folder))
os.chmod(folder, 0o555)
owner = os.geteuid()
os.seteuid(owner or 65534)  # permissions do not bind root
for attempt in (lambda: session.add("stolen card", True), lambda: open_session(["a b"], folder + "/new")):
    try:
        attempt()
    except OSError as error:
        print("read-only" in str(error))
os.seteuid(owner)
os.chmod(folder, 0o755)
session.add("stolen card", True)
print(len(session.labels()))
shutil.rmtree(folder)
"""
    assert run_python(program, saved).split() == ["True", "True", "201"]


@posix
def test_a_file_that_is_deleted_while_open_takes_no_answer_in_silence(saved):
    session = nm.Session(TEXTS, saved)
    task = session.ask()
    saved.unlink()
    with pytest.raises(OSError, match="moved or deleted"):
        session.tell(task, True)


def test_two_kernels_on_one_file(saved):
    behind = nm.Session(TEXTS, saved)
    task = behind.ask()
    run_python(
        "import sys, nbmetaal as nm; from tests.support import tickets\n"
        "session = nm.Session(tickets(400)[0], sys.argv[1]); session.tell(session.ask(), True)",
        saved,
    )
    with pytest.raises(nm.SessionFileError, match=r"another kernel.*Open the session again"):
        behind.tell(task, False)
    labels = nm.Session(TEXTS, saved).labels()
    assert (len(labels), labels["label"].iloc[-1]) == (201, True)


class Faulty(LogisticRegression):
    fault = None

    def fit(self, X, y):
        if Faulty.fault:
            raise Faulty.fault
        return super().fit(X, y)


@pytest.mark.parametrize(
    ("fault", "raised", "message"),
    [
        (RuntimeError("boom"), ValueError, "(?s)Faulty failed.*boom.*saved"),
        (KeyboardInterrupt, KeyboardInterrupt, None),
    ],
)
def test_a_learner_that_raises_or_is_interrupted(fault, raised, message, path, monkeypatch):
    settings = {"learner": Faulty(), "labels": dict(enumerate(TRUTH[:20]))}
    expected = drive(open_session(TEXTS, **settings), ORACLE, 12)
    session = open_session(TEXTS, path, **settings)
    asked = drive(session, ORACLE, 5)
    with monkeypatch.context() as patch, pytest.raises(raised, match=message):
        patch.setattr(Faulty, "fault", fault)
        session.ask()
    assert asked + drive(session, ORACLE, 7) == expected


def test_an_interrupt_between_the_disk_and_memory(path, monkeypatch):
    session = open_session(TEXTS, path)
    task = session.ask()

    def interrupt(event):
        raise KeyboardInterrupt

    monkeypatch.setattr(session.history, "apply", interrupt)
    with pytest.raises(KeyboardInterrupt):
        session.tell(task, True)
    drive(session, ORACLE, 1)
    assert len(session.labels()) == len(nm.Session(TEXTS, path).labels()) == 2


def test_an_oracle_that_raises(path):
    session = open_session(TEXTS, path, budget=0.6)
    with pytest.raises(ZeroDivisionError, match="Earlier answers are saved"):
        session.run(lambda task: 1 / (len(session.labels()) - 4) < 0, progress=False)
    assert len(session.labels()) == 4
    session.run(ORACLE, progress=False)
    assert session.spent == 0.6


def kill_at_random(folder, kills):
    """Runs in a process of its own, since forking pytest's, which has threads, could deadlock."""
    pool, rng, acknowledged, path = nm.prepare(tickets(5000)[0]), random.Random(0), {}, Path(folder) / "killed.nbmetaal"
    settings = {"policy": nm.policies.LabelRandom(batch=4), "learner": nm.learners.BagOfWords()}
    nm.Session(pool, None, **settings)
    in_mid_write = 0
    for _ in range(kills):
        reader, writer = os.pipe()
        if not (child := os.fork()):
            session = nm.Session(pool, path, **settings)
            while task := session.ask():
                session.tell(task, task.row % 3 == 0)
                os.write(writer, b"%d\n" % task.row)
            os._exit(0)
        os.close(writer)
        with os.fdopen(reader) as lines:
            first = lines.readline()
            time.sleep(rng.random() * 0.008)
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            acknowledged |= {int(row): int(row) % 3 == 0 for row in [first, *lines]}
        in_mid_write += Path(f"{path}-journal").exists()
        with closing(Journal(path)) as journal:
            stored = {e.data["row"]: e.data["class"] == "positive" for e in journal.events if e.type == "answer"}
        assert acknowledged.items() <= stored.items()
        if len(stored) > 300:
            path.unlink()
            acknowledged = {}
    print(in_mid_write)


@posix
def test_200_kills_at_random_moments_lose_no_acknowledged_answer(tmp_path):
    program = "import sys; from tests.session.test_faults import kill_at_random; kill_at_random(sys.argv[1], 200)"
    assert int(run_python(program, tmp_path)) > 0


def test_a_backup_copied_over_an_open_session_takes_no_answer_that_it_would_lose(path):
    session = open_session(TEXTS, path)
    session.amend(0, False)
    backup = path.read_bytes()
    session.amend(1, False)
    path.write_bytes(backup)
    with pytest.raises(OSError, match="changed by another"):
        session.amend(2, False)
    assert open_session(TEXTS, path).labels()["row"].tolist() == [0]
