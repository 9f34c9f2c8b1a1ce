import gzip
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

import nbmetaal as nm
from nbmetaal.files import limits


def test_too_many_rows_are_refused():
    with pytest.raises(ValueError, match="limit of 20,000,000 rows"):
        nm.prepare(sparse.coo_matrix((limits.ROWS + 1, 2)))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"])
def test_a_file_may_have_as_many_rows_as_the_limit_and_no_more(tmp_path, monkeypatch, suffix):
    path = tmp_path / f"data{suffix}"
    nm.Session([f"text number {row}" for row in range(5)], None).export(path)
    monkeypatch.setattr(limits, "ROWS", 5)
    assert len(nm.prepare(path)) == 5
    monkeypatch.setattr(limits, "ROWS", 4)
    with pytest.raises(ValueError, match=r"cannot be read.*limit of 4 rows"):
        nm.prepare(path)


def test_a_text_may_be_as_long_as_the_limit_and_no_longer(tmp_path):
    path, text = tmp_path / "data.csv", "word " * (limits.CHARACTERS // 5)
    path.write_text(f"id,text\n1,short\n2,{text}\n")
    assert nm.prepare(path).text(1) == text
    path.write_text(f"id,text\n1,short\n2,{text} more\n")
    for data in (path, pd.DataFrame({"text": ["short", text + "x"]})):
        with pytest.raises(ValueError, match="limit of 1,000,000"):
            nm.prepare(data)


def test_a_file_that_is_too_large_is_refused(tmp_path, monkeypatch):
    (tmp_path / "data.csv").write_text("text\n" * 10)
    monkeypatch.setattr(limits, "BYTES", 49)
    with pytest.raises(ValueError, match="larger than the limit"):
        nm.prepare(tmp_path / "data.csv")


def test_files_that_unpack_to_something_huge_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PACKING_FROM", 10**6)
    (tmp_path / "data.csv.gz").write_bytes(gzip.compress(b"a" * 2 * 10**6))
    with zipfile.ZipFile(tmp_path / "data.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b"a" * 2 * 10**6)
    for name in ("data.csv.gz", "data.xlsx"):
        with pytest.raises(ValueError, match="200 times its size"):
            nm.prepare(tmp_path / name)


def test_the_repeats_in_a_parquet_file_count_toward_its_size(tmp_path):
    texts = pa.DictionaryArray.from_arrays(np.zeros(10_000, dtype="int32"), ["a" * 500_000])
    pq.write_table(pa.table({"text": texts}), tmp_path / "data.parquet", store_schema=False, write_statistics=False)
    with pytest.raises(ValueError, match="limit of 4 GB"):
        nm.prepare(tmp_path / "data.parquet")
