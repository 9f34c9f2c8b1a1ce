"""Reference files as tables with a row for each record: RIS, PubMed and Web of Science in, and RIS out.

The usual fields get the same column names in every format. Any other keeps its tag, as in "RIS T2" or "PubMed MH".
A field with several values, such as `authors`, has a line for each.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas as pd

from nbmetaal.files.layout import SAMPLE, in_parts
from nbmetaal.files.ris import DECISIONS, NOTE, TAGS
from nbmetaal.files.source import Source

Fields = dict[str, list[str]]
TEXT = ["title", "abstract"]

_RIS_NAMES = {tag: name for name, tag in TAGS.items()}
_PUBMED_NAMES = {"TI": "title", "AB": "abstract", "FAU": "authors", "JT": "journal", "VI": "volume", "IP": "issue"}
_PUBMED_NAMES |= {"PG": "start_page", "OT": "keywords", "LA": "language", "PMID": "accession_number"}
_WOS_NAMES = {"TI": "title", "AB": "abstract", "AU": "authors", "SO": "journal", "PY": "year", "DI": "doi"}
_WOS_NAMES |= {"VL": "volume", "IS": "issue", "BP": "start_page", "EP": "end_page", "DE": "keywords"}
_WOS_NAMES |= {"LA": "language", "UT": "accession_number"}
_WOS_TYPES = {"J": "JOUR", "B": "BOOK", "S": "SER", "C": "CPAPER", "P": "PAT"}
_DASH = "(?:[ \u00a0]{2}[-–—]|[ \u00a0]-)"  # after an RIS tag, also when pasted from a page or a word processor
_ONE_LINE = "title", "abstract", "journal", "RIS T1", "RIS T2", "RIS N2"  # however they were folded in the file


def parser_of(source: Source) -> Callable[[Iterator[str]], Iterable[Fields]] | None:
    """By the file's first lines, since databases give all three formats the suffix .txt."""
    top = "".join(itertools.islice(_lines(source), SAMPLE))
    starts = {
        rf"TY{_DASH}.*\n+[A-Z][A-Z0-9]{_DASH}": _ris,
        r"PMID- *\d": _pubmed,
        r"PT [A-Z]\n[A-Z]\w ": _web_of_science,
    }
    found = next((parse for start, parse in starts.items() if re.search(f"^{start}", top, re.MULTILINE)), None)
    return found or (_pubmed if source.suffix == ".nbib" and re.search("^TI  - ", top, re.MULTILINE) else None)


def read_references(source: Source) -> Iterator[pd.DataFrame]:
    if (parse := parser_of(source)) is None:
        raise ValueError(
            'It holds no references. A record begins with "TY  - " in RIS, with "PMID- " from PubMed, and with '
            '"PT " from Web of Science. Export it again in one of those formats.'
        )
    source.text = TEXT
    return in_parts(map(_row, parse(_lines(source))))


def _lines(source: Source) -> Iterator[str]:
    """Files that were joined end to end have a byte-order mark in the middle."""
    return (line.lstrip("\ufeff").rstrip() + "\n" for line in source.lines())


def _row(fields: Fields) -> dict[str, Any]:
    cells = {name: (" " if name in _ONE_LINE else "\n").join(filter(None, values)) for name, values in fields.items()}
    decisions = {name: label for label, name in DECISIONS.items()}
    labels = {name: decisions.get(cell, cell) for name, cell in cells.items() if name.endswith("label")}
    return dict.fromkeys(TEXT, "") | cells | labels


def _named(record: dict[str, Any], names: dict[str, str], origin: str) -> Fields:
    listed = {tag: [values] if isinstance(values, str) else values for tag, values in record.items() if tag}
    return {names.get(tag, f"{origin} {tag}"): values for tag, values in listed.items()}


def _fill(fields: Fields, **others: str) -> Fields:
    """Some databases use another tag for a usual field."""
    return fields | {name: fields[other] for name, other in others.items() if other in fields and name not in fields}


def _tagged(lines: Iterable[str], parser: Any) -> Iterator[dict[str, Any]]:
    """rispy keeps only the first value of a tag that it knows, so it is told of none but the record's start."""
    start = parser.START_TAG
    for record in parser(mapping={start: start, "UK": "others"}).parse_lines(_closed(lines, start)):
        yield {start: record[start], **record.get("others", {})}


def _closed(lines: Iterable[str], start: str) -> Iterator[str]:
    """rispy would lose a record that lacks its first or its last line, and say nothing."""
    opened = None
    for number, line in enumerate(lines, 1):
        is_start, is_end = re.match(f"{start}(  -| [A-Z]$)", line), re.fullmatch(r"ER( +-.*)?\n", line)
        if is_start and opened:
            yield "ER  - \n"
        if not opened and re.match(r"(TI|T1|AB)  - ", line):
            raise ValueError(f'The record at line {number:,} does not begin with "{start}". Move that line to its top.')
        opened = number if is_start else None if is_end else opened
        if line.strip():
            yield "ER  - \n" if is_end else line
    if opened:
        raise ValueError(f'The record at line {opened:,} has no closing "ER", so the file is cut off. Export it again.')


def _ris(lines: Iterator[str]) -> Iterator[Fields]:
    from rispy import RisParser

    spaced = (re.sub(rf"^([A-Z][A-Z0-9]){_DASH}\s", r"\1  - ", line).rstrip() + "\n" for line in lines)
    for record in _tagged(spaced, RisParser):
        fields = _named(record, _RIS_NAMES, "RIS")
        fields = _fill(fields, title="RIS T1", abstract="RIS N2", authors="RIS A1", year="RIS Y1")
        for note in fields.pop("notes", []):
            ours = re.fullmatch(f"{NOTE} (.+?):(?: (.*))?", note)
            fields.setdefault(ours[1] if ours else "notes", []).append(ours[2] if ours else note)
        yield fields


def _pubmed(lines: Iterator[str]) -> Iterator[Fields]:
    from Bio import Medline

    parted = (part for line in lines for part in (["\n", line] if line.startswith("PMID-") else [line]))
    for record in Medline.parse(parted):  # type: ignore[no-untyped-call]
        if not record.keys() & {"PMID", "TI"}:  # such as the lines above the records in an e-mail
            continue
        fields = _fill(_named(record, _PUBMED_NAMES, "PubMed"), title="PubMed BTI", authors="PubMed AU")
        fields["title"] = fields.get("title") or fields.get("PubMed TT", [])
        doi = re.findall(r"(\S+) \[doi\]", " ".join([record.get("LID", ""), *record.get("AID", [])]))
        yield fields | {"type": ["JOUR"], "year": [record.get("DP", "")[:4]], "doi": doi[:1]}


def _web_of_science(lines: Iterator[str]) -> Iterator[Fields]:
    from rispy import WokParser

    for record in _tagged(lines, WokParser):
        kind, keywords = record.pop("PT"), " ".join(record.pop("DE", [])).split("; ")
        yield _named(record | {"DE": keywords}, _WOS_NAMES, "WoS") | {"type": [_WOS_TYPES.get(kind, "GEN")]}
