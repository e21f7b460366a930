"""Recognises the kind of a file, and finds the files of a folder."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ...errors import CorpusError
from .brat import beside, read_brat
from .conll import cells_of, read_conll
from .csv_rows import NO_HEADER, csv_rows, find_header
from .files import lines_of, read_start, read_text, suffix_of
from .i2b2 import read_i2b2
from .inline import MARK, read_inline
from .json_rows import is_json, json_rows
from .parquet_rows import is_parquet, parquet_rows
from .reading import Reading
from .records import UNLABELLED
from .shapes import SHAPES, read_rows
from .xlsx_rows import is_workbook, read_workbook

_JSON = (".json", ".jsonl", ".ndjson")
_SUFFIXES = (*_JSON, ".csv", ".tsv", ".parquet", ".conll", ".conllu", ".iob", ".iob2", ".bio", ".txt", ".ann")
_ON_THEIR_OWN = (".xml", ".xlsx")
"""Beside other corpus files, these are more often a tool's settings or somebody's notes."""
_PAPERWORK = re.compile(r"readme|(?:data_)?licen[cs]e|notice", re.IGNORECASE)
# Stricter than the reader, to which "e-mail" is a tag.
_PLAIN_TAG = re.compile(r"[Oo]|[BIESLUbi]-\S+")
_UNKNOWN = (
    "not a format that is known: no JSON, no marks such as [Nora](PERSON), "
    f"no column holds tags such as O and B-PER, and {NO_HEADER}"
)


def read_folder(folder: Path, reading: Reading) -> None:
    paths = list(files_in(folder))
    readable = _readable({suffix_of(path) for path in paths}, reading.table.format)
    for path in paths:
        suffix = suffix_of(path)
        if readable == (".ann",) and suffix == ".txt":
            if not beside(path, ".ann"):
                reading.notes.add(f"{UNLABELLED}, having no .ann file", reading.name_of(path))
        elif suffix in readable:
            read_file(path, reading)
        else:
            reading.notes.add("not read, for the ending of the name", reading.name_of(path), "file")


def _readable(suffixes: set[str], stated: str | None) -> tuple[str, ...]:
    """The endings of the files that are read, in a folder that has these."""
    if stated == "i2b2":
        return (".xml",)
    if stated == "xlsx":
        return (".xlsx",)
    if stated == "inception":
        return (".json",)
    if stated == "brat" or ".ann" in suffixes:
        return (".ann",)
    return _ON_THEIR_OWN if suffixes.isdisjoint(_SUFFIXES) else _SUFFIXES


def read_file(path: Path, reading: Reading) -> None:
    stated = reading.table.format
    annotations = beside(path, ".ann") if path.suffix.lower() in (".txt", ".ann") else None
    if stated == "brat" or (annotations and not stated):
        if not annotations:
            raise CorpusError(f"{path}: brat needs a .txt and an .ann file of the same name")
        read_brat(annotations, reading)
    elif is_parquet(path) or stated == "parquet":
        read_rows(parquet_rows(path), path, reading)
    elif is_workbook(path) or stated == "xlsx":
        read_workbook(path, reading)
    elif stated == "i2b2" or (not stated and (suffix_of(path) == ".xml" or read_start(path, 5) == b"<?xml")):
        read_i2b2(path, reading)
    else:
        _read_text(read_text(path, reading.table.encoding), path, reading)


def _read_text(text: str, path: Path, reading: Reading) -> None:
    if not text or text.isspace():
        return
    match _kind(text, path, reading):
        case "json":
            read_rows(json_rows(text, path), path, reading)
        case "csv":
            if not (header := find_header(text, path, reading.names)):
                raise CorpusError(f"{path}:1: {NO_HEADER}")
            read_rows(csv_rows(text, path, header), path, reading)
        case "conll":
            read_conll(text, path, reading)
        case "inline":
            read_inline(text, path, reading)


def _kind(text: str, path: Path, reading: Reading) -> str:
    if reading.table.format in ("csv", "conll", "inline"):
        return reading.table.format
    if is_json(text) or suffix_of(path) in _JSON:
        return "json"
    if reading.table.format in SHAPES or suffix_of(path) == ".csv" or find_header(text, path, reading.names):
        return "csv"
    tagged = untagged = 0
    for line in islice(lines_of(text, path), 200):
        if line.text.startswith(("#", "-DOCSTART")):
            continue
        start = line.text[:1000]
        if any(map(_PLAIN_TAG.fullmatch, cells_of(start)[1:])) and not MARK.search(start):
            tagged += 1
        else:
            untagged += 1
    has_marks = MARK.search(text)
    if tagged > untagged or (tagged == untagged and not has_marks):
        return "conll"
    # In a table, marks are more likely Markdown in somebody's text than our labels.
    if has_marks and suffix_of(path) != ".tsv":
        return "inline"
    raise CorpusError(f"{path}:1: {_UNKNOWN}")


def files_in(folder: Path) -> Iterator[Path]:
    """All but hidden files, and such as a README or a licence."""
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in path.relative_to(folder).parts)
        is_paperwork = _PAPERWORK.fullmatch(path.name.partition(".")[0]) or path.suffix == ".conf"
        if not (is_hidden or path.is_dir() or (is_paperwork and not beside(path, ".ann"))):
            yield path
