"""Recognises the format of a corpus's files, and hands each to its reader.

That takes two steps. `read_file` tells the kind of a file from its name and its content. If the file is made
of rows, as JSON, CSV, Parquet and Excel files are, `read_rows` then tells from each row's fields which tool
wrote it. The `format` in the corpus's table overrides the guess.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice, tee
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import CorpusError
from .conll import cells_of, is_conllu, read_conll
from .files import BadRow, lines_of, read_start, read_text, suffix_of
from .inline import MARK, read_inline
from .label_studio import is_label_studio, read_label_studio
from .reading import CorpusReading
from .records import IF_IT_HAS_NO_LABELS, UNLABELLED, Draft, Fields, LabelledRange, Row, mark_of, object_of
from .rows import (
    NO_HEADER,
    csv_rows,
    find_header,
    is_json,
    is_parquet,
    is_workbook,
    json_rows,
    parquet_rows,
    streamed_json_rows,
    workbook_tables,
)
from .standoff import beside, is_inception, read_brat, read_i2b2, read_inception
from .tools import (
    is_doccano,
    is_gliner,
    is_native,
    is_opf,
    is_pl_pii_bench,
    is_presidio,
    is_prodigy,
    is_spacy,
    is_span_rows,
    read_doccano,
    read_gliner,
    read_native,
    read_opf,
    read_pl_pii_bench,
    read_presidio,
    read_prodigy,
    read_spacy,
    read_span_rows,
    spacy_pair_as_object,
)

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_NOT_JSON = ("csv", "conll", "inline")
_SUFFIXES = (
    *_JSON_SUFFIXES,
    ".csv",
    ".tsv",
    ".parquet",
    ".conll",
    ".conllu",
    ".iob",
    ".iob2",
    ".bio",
    ".txt",
    ".ann",
)
_ON_THEIR_OWN = (".xml", ".xlsx")
"""Files with these endings are read only in a folder that has no other corpus files.

Beside such files, they are more often a tool's settings or somebody's notes.
"""
_README_OR_LICENCE = re.compile(r"readme|(?:data_)?licen[cs]e|notice", re.IGNORECASE)
# Stricter than the reader, to which "e-mail" is a tag.
_PLAIN_TAG = re.compile(r"[Oo]|[BIESLUbi]-\S+")
_UNKNOWN_FORMAT = (
    "not a format that is known: no JSON, no marks such as [Nora](PERSON), "
    f"no column holds tags such as O and B-PER, and {NO_HEADER}; {IF_IT_HAS_NO_LABELS}"
)
_SPAN_LISTS = ("spans", "entities", "ents", "label", "labels", "annotations")


class RowFormat(NamedTuple):
    """Holds the two functions that recognise and read the rows that one tool writes."""

    recognise: Callable[[Fields], bool]
    read: Callable[[Fields], Draft]


# From the most telling fields to the least.
ROW_FORMATS: Mapping[str, RowFormat] = {
    "inception": RowFormat(is_inception, read_inception),
    "label-studio": RowFormat(is_label_studio, read_label_studio),
    "prodigy": RowFormat(is_prodigy, read_prodigy),
    "presidio": RowFormat(is_presidio, read_presidio),
    "pl-pii-bench": RowFormat(is_pl_pii_bench, read_pl_pii_bench),
    "spacy": RowFormat(is_spacy, read_spacy),
    "opf": RowFormat(is_opf, read_opf),
    "native": RowFormat(is_native, read_native),
    "span-rows": RowFormat(is_span_rows, read_span_rows),
    "gliner": RowFormat(is_gliner, read_gliner),
    "doccano": RowFormat(is_doccano, read_doccano),
}


def read_folder(folder: Path, reading: CorpusReading) -> None:
    """Reads the corpus files in a folder and below it, and notes those that are passed over."""
    paths = list(files_in(folder))
    readable = _readable_suffixes({suffix_of(path) for path in paths}, reading.table.format)
    for path in paths:
        suffix = suffix_of(path)
        if readable == (".ann",) and suffix == ".txt":
            if not beside(path, ".ann"):
                reading.notes.add(f"{UNLABELLED}, having no .ann file", reading.name_of(path))
        elif suffix in readable:
            read_file(path, reading)
        else:
            reading.notes.add("not read, for the ending of the name", reading.name_of(path), "file")


def files_in(folder: Path) -> Iterator[Path]:
    """Yields the files in a folder and below it, sorted.

    It leaves out hidden files, and those that only accompany a corpus, such as a README or a licence.
    """
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in path.relative_to(folder).parts)
        is_about_the_corpus = (
            _README_OR_LICENCE.fullmatch(path.name.partition(".")[0]) or path.suffix == ".conf"
        )
        if not (is_hidden or path.is_dir() or (is_about_the_corpus and not beside(path, ".ann"))):
            yield path


def _readable_suffixes(suffixes: set[str], stated: str | None) -> tuple[str, ...]:
    """Returns the endings of the files that are read, in a folder whose files have these `suffixes`."""
    if stated == "i2b2":
        return (".xml",)
    if stated == "xlsx":
        return (".xlsx",)
    if stated == "inception":
        return (".json",)
    if stated == "brat" or ".ann" in suffixes:
        return (".ann",)
    return _ON_THEIR_OWN if suffixes.isdisjoint(_SUFFIXES) else _SUFFIXES


def read_file(path: Path, reading: CorpusReading) -> None:
    """Adds the documents of one file to the reading, in the stated format or else in the recognised one."""
    stated = reading.table.format
    annotations = beside(path, ".ann") if path.suffix.lower() in (".txt", ".ann") else None
    if stated == "brat" or (annotations and not stated):
        if not annotations:
            raise CorpusError(f"{path}: brat needs a .txt and an .ann file of the same name")
        read_brat(annotations, reading)
    elif is_parquet(path) or stated == "parquet":
        read_rows(parquet_rows(path), path, reading)
    elif is_workbook(path) or stated == "xlsx":
        for rows, sheet in workbook_tables(path, reading):
            read_rows(rows, sheet, reading)
    elif stated == "i2b2" or (not stated and (suffix_of(path) == ".xml" or read_start(path, 5) == b"<?xml")):
        read_i2b2(path, reading)
    elif stated not in _NOT_JSON and (streamed := streamed_json_rows(path, reading.table.encoding)):
        read_rows(streamed, path, reading)
    else:
        _read_text(read_text(path, reading.table.encoding), path, reading)


def _read_text(text: str, path: Path, reading: CorpusReading) -> None:
    if not text or text.isspace():
        return
    match _kind_of_text(text, path, reading):
        case "json":
            read_rows(json_rows(text, path), path, reading)
        case "csv":
            if not (header := find_header(text, path, reading.names)):
                raise CorpusError(f"{path}:1: {NO_HEADER}; {IF_IT_HAS_NO_LABELS}")
            read_rows(csv_rows(text, path, header), path, reading)
        case "conll":
            read_conll(text, path, reading)
        case "inline":
            read_inline(text, path, reading)


def _kind_of_text(text: str, path: Path, reading: CorpusReading) -> str:
    """Returns "json", "csv", "conll" or "inline" for a text file, or raises CorpusError if it is none."""
    if reading.table.format in _NOT_JSON:
        return str(reading.table.format)
    if is_json(text) or suffix_of(path) in _JSON_SUFFIXES:
        return "json"
    if (
        reading.table.format in ROW_FORMATS
        or suffix_of(path) == ".csv"
        or find_header(text, path, reading.names)
    ):
        return "csv"
    tagged = untagged = 0
    for line in islice(lines_of(text, path), 200):
        if line.text.startswith(("#", "-DOCSTART")):
            continue
        start = line.text[:1000]
        cells = cells_of(start)
        if (is_conllu(cells) or any(map(_PLAIN_TAG.fullmatch, cells[1:]))) and not MARK.search(start):
            tagged += 1
        else:
            untagged += 1
    has_marks = MARK.search(text)
    if tagged > untagged or (tagged == untagged and not has_marks):
        return "conll"
    # In a table, marks are more likely Markdown in somebody's text than our labels.
    if has_marks and suffix_of(path) != ".tsv":
        return "inline"
    raise CorpusError(f"{path}:1: {_UNKNOWN_FORMAT}")


def read_rows(rows: Iterable[Row], path: Path, reading: CorpusReading) -> None:
    """Adds the rows of one file to the reading, each in the format that its own fields show.

    A row that shows no format, such as an unlabelled task, takes the first that any row of the file shows. It
    is an error if no row has the field that the user names for the id, the language or the negatives.
    """
    stated = ROW_FORMATS.get(reading.table.format or "")
    rows, ahead = tee(rows)
    usual = stated or _first_format(ahead, reading)
    del ahead  # or tee would keep every row for it
    unseen = {ours for ours in reading.names if ours in ("id", "language", "negatives")}

    def draft(value: Any) -> Draft:
        row = _fields(value, reading)
        for name in list(unseen) if unseen else ():
            if name in row or name in row.inner("data", "meta", "info"):
                unseen.remove(name)
        row_format = stated or _recognised(row) or usual
        found = row_format.read(row) if row_format else _read_without_a_format(row)
        if (
            row_format is ROW_FORMATS["gliner"]
        ):  # its "negatives" are labels that do not occur, and its offsets count tokens
            return found
        _check_nothing_is_unread(row, found)
        if negatives := row.listed("negatives"):  # no tool has them, so the user may add them to any export
            found.negatives = [*found.negatives, *(mark_of(one, row.names, "kind") for one in negatives)]
        return found

    for line, value in rows:
        reading.take(path, line, partial(draft, value))
    if unseen:
        ours = min(unseen)
        raise CorpusError(f"{path}: no row has the field {reading.names[ours]!r}, which fields.{ours} names")


def _read_without_a_format(row: Fields) -> Draft:
    """Reads a row as our own format, in a file where no row shows any. Such a file may be a log."""
    try:
        return read_native(row)
    except BadRow as error:
        raise BadRow(f"{error}; {IF_IT_HAS_NO_LABELS}", error.line) from None


def _check_nothing_is_unread(row: Fields, found: Draft) -> None:
    """Raises BadRow if a row has spans in a field that its reader did not read.

    Spans under another tool's name for them would pass for clean text.
    """
    present = [name for name in _SPAN_LISTS if name in row]
    if "spans" in row.names or (found.spans and len(present) < 2):
        return
    read = {mark.range for mark in (*found.spans, *found.negatives)}
    for name in present:
        if any(mark.range not in read and mark.label != "O" for mark in _marks_in(row, name)):
            raise BadRow(
                f'"{name}" holds spans that would not be read; '
                f'say which field is meant, as in fields = {{ spans = "{name}" }}'
            )


def _marks_in(row: Fields, name: str) -> list[LabelledRange]:
    """Returns the marks in a field, or none if the field holds something else, such as a class."""
    with suppress(BadRow):
        return row.marks(name)
    return []


def _fields(value: Any, reading: CorpusReading) -> Fields:
    """Returns the fields of a row, or raises the BadRow that stands in its place."""
    if isinstance(value, BadRow):
        raise value
    return object_of(spacy_pair_as_object(value), "a document", reading.names)


def _first_format(rows: Iterable[Row], reading: CorpusReading) -> RowFormat | None:
    """Returns the format of the first row that shows one, or None if no row does."""
    for _, value in rows:
        with suppress(BadRow):
            if row_format := _recognised(_fields(value, reading)):
                return row_format
    return None


def _recognised(row: Fields) -> RowFormat | None:
    for row_format in ROW_FORMATS.values():
        if row_format.recognise(row):
            return row_format
    return None
