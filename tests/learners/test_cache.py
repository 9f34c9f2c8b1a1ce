"""The feature cache."""

import os

import numpy as np
import pytest

import nbmetaal as nm
from nbmetaal.features import cache, spaces
from tests.support import tickets

TEXTS, TRUTH = tickets()
LABELS = dict(enumerate(TRUTH[:30].tolist()))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NBMETAAL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(spaces, "CACHED_FROM", 0)
    return cache.cache_folder()


def scores(path, texts=TEXTS, **settings):
    with nm.Session(texts, path, labels=LABELS, **settings) as session:
        return session.fitted().scores.tolist()


def test_reopening_reads_the_same_features_back(path, monkeypatch):
    first = scores(path)
    monkeypatch.setattr(spaces, "count_words", None)
    assert scores(path) == first
    monkeypatch.undo()
    assert scores(None) == first


def test_other_texts_are_not_served_from_the_cache(path):
    scores(path)
    changed = [*TEXTS[:-1], "stolen fraud scam thief"]
    assert scores(path, changed) == scores(None, changed)


def test_a_session_in_memory_or_a_cache_turned_off_writes_nothing(path, folder, monkeypatch):
    scores(None)
    monkeypatch.setenv("NBMETAAL_CACHE", "off")
    scores(path)
    assert not folder.exists()
    assert nm.learners.clear_cache() == 0


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_is_private_and_clears_only_its_own_files(path, folder):
    scores(path)
    (file,) = folder.iterdir()
    assert file.stat().st_mode & 0o077 == folder.stat().st_mode & 0o077 == 0
    (folder / "notes.txt").write_text("mine")
    size = file.stat().st_size
    assert nm.learners.clear_cache() == size
    assert [file.name for file in folder.iterdir()] == ["notes.txt"]


def test_the_least_recently_used_goes_first(folder, monkeypatch):
    monkeypatch.setattr(cache, "LIMIT", 25_000)
    computed = []
    for name in (b"a", b"b", b"a", b"c", b"a", b"b"):
        cache.remembered(name, lambda name=name: computed.append(name) or {"x": np.zeros(10_000, np.uint8)})
        for file in folder.iterdir():
            os.utime(file, (0, file.stat().st_mtime - 10))
        assert sum(file.stat().st_size for file in folder.iterdir()) <= 25_000
    assert computed == [b"a", b"b", b"c", b"b"]


@pytest.mark.parametrize("damage", [lambda data: data[:999], lambda data: b"", lambda data: data[:-9999] + data[:9999]])
def test_a_damaged_file_is_made_again(path, folder, damage):
    first = scores(path)
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert scores(path) == first


def test_a_folder_that_cannot_be_made_does_no_harm(path, folder):
    folder.parent.write_text("a file in the way")
    assert scores(path) == scores(None)
