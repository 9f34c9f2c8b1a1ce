"""Seeded tables, written in every format and way of typing, read back as they were."""

import csv
import gzip
import io
import zipfile
from xml.sax.saxutils import escape

import numpy as np
import openpyxl
import pandas as pd
import pytest

import nbmetaal as nm
from tests.support import COMMON, FRAUD, OTHER, read_table

ODD = ['"quoted"', "a,b", "semi;colon", "bar|", "two\nlines", "café", "it’s", "1,200", "NA", "<b>&", "well,", '15"']
SEEDS = range(12)


def tickets(rng):
    size = int(rng.integers(4, 60))
    columns = {
        "id": [f"{row:05}" for row in range(size)],
        "created": [f"2024-03-{rng.integers(10, 29)}" for _ in range(size)],
        "queue": rng.choice(["cards", "loans", "", "NA"], size).tolist(),
    }
    columns = {name: cells for name, cells in columns.items() if rng.random() < 0.6}
    words = [*COMMON, *FRAUD, *OTHER, *ODD]
    texts = [" ".join(rng.choice(words, rng.integers(4, 15))) for _ in range(size)]
    table = pd.DataFrame(columns | {rng.choice(["text", "Body", "what happened"]).item(): texts}, dtype=object)
    return table[rng.permutation(table.columns)]


def grid(table, rng):
    """With or without a title, and with empty rows."""
    rows = [list(table.columns), *table.to_numpy().tolist()]
    rows.insert(rng.integers(2, len(rows)), [])
    return [["Support export"], [], *rows] if table.shape[1] > 1 and rng.random() < 0.5 else rows


def delimited(table, rng):
    file, quoting = io.StringIO(), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item()
    separator = rng.choice(list(",;\t|")).item() if table.shape[1] > 1 else ","
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(grid(table, rng))
    return file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def xlsx(table, rng):
    book = openpyxl.Workbook()
    for row in grid(table, rng):
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def xls(table, rng):
    book = pytest.importorskip("xlwt").Workbook()
    sheet = book.add_sheet("Data")
    for number, row in enumerate(grid(table, rng)):
        for place, cell in enumerate(row):
            sheet.write(number, place, cell)
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(table, rng):
    def cell(text):
        lines = "".join(f"<text:p>{escape(line)}</text:p>" for line in text.split("\n"))
        return f'<table:table-cell office:value-type="string">{lines}</table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in grid(table, rng))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheet = f'<office:spreadsheet><table:table table:name="Data">{rows}</table:table></office:spreadsheet>'
        archive.writestr("content.xml", f"<office:document-content>{sheet}</office:document-content>")
    return file.getvalue()


WRITERS = {
    ".csv": delimited,
    ".csv.gz": lambda table, rng: gzip.compress(delimited(table, rng)),
    ".xlsx": xlsx,
    ".xls": xls,
    ".ods": ods,
    ".json": lambda table, rng: table.to_json(orient=rng.choice(["records", "columns", "split", "index"])).encode(),
    ".jsonl": lambda table, rng: table.to_json(orient="records", lines=True, force_ascii=False).encode(),
    ".parquet": lambda table, rng: table.to_parquet(),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_table_of_text_reads_back_cell_for_cell(tmp_path, suffix):
    for seed in range(10 * len(SEEDS)) if suffix == ".csv" else SEEDS:
        table = tickets(rng := np.random.default_rng(seed))
        (path := tmp_path / f"data{suffix}").write_bytes(WRITERS[suffix](table, rng))
        assert read_table(path).fillna("").to_dict("list") == table.to_dict("list"), seed


SPELLINGS = [
    "{:.2f}".format,
    "{:,.2f}".format,
    "${:,.2f}".format,
    "{:.2f} kg".format,
    "{:.8E}".format,
    lambda number: f"{number:.2f}".replace(".", ","),
    lambda number: f"{number:,.2f}".translate(str.maketrans(".,", ",.")),
    lambda number: f"{number:,.2f} €".translate(str.maketrans(".,", ",\u00a0")),
]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_table_of_numbers_reaches_the_model_however_it_was_typed(tmp_path, suffix):
    for seed in range(5 * len(SEEDS)) if suffix == ".csv" else SEEDS:
        rng = np.random.default_rng(seed)
        numbers = (rng.normal(size=(rng.integers(6, 40), 3)) * [1, 500, 90_000]).round(2)
        numbers[rng.integers(len(numbers)), rng.integers(3)] = np.nan
        spell, gap = SPELLINGS[seed % len(SPELLINGS)], rng.choice(["", "NA", "-", "#N/A"]).item()
        cells = [[gap if np.isnan(number) else spell(number) for number in row] for row in numbers]
        table = pd.DataFrame(cells, columns=["height", "weight", "income"], dtype=object)
        (path := tmp_path / f"data{suffix}").write_bytes(WRITERS[suffix](table, rng))
        np.testing.assert_array_equal(nm.prepare(path).inputs, numbers, err_msg=str(seed))
