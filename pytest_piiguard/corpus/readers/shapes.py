"""Recognises which tool wrote a row of JSON, CSV or Parquet, and hands the row to its reader."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import tee
from pathlib import Path
from typing import Any, Protocol

from ...errors import CorpusError
from . import (
    doccano,
    gliner,
    inception,
    label_studio,
    native,
    opf,
    pl_pii_bench,
    presidio,
    prodigy,
    spacy,
    span_rows,
)
from .reading import Reading
from .records import Draft, Fields, Mark, Row, mark_of, object_of
from .values import BadRow


class Shape(Protocol):
    """A module that reads one tool's rows."""

    def recognise(self, row: Fields) -> bool: ...
    def read(self, row: Fields) -> Draft: ...


# From the most telling fields to the least.
SHAPES: Mapping[str, Shape] = {
    "inception": inception,
    "label-studio": label_studio,
    "prodigy": prodigy,
    "presidio": presidio,
    "pl-pii-bench": pl_pii_bench,
    "spacy": spacy,
    "opf": opf,
    "native": native,
    "span-rows": span_rows,
    "gliner": gliner,
    "doccano": doccano,
}
_SPAN_LISTS = ("spans", "entities", "ents", "label", "labels", "annotations")


def read_rows(rows: Iterable[Row], path: Path, reading: Reading) -> None:
    """Each row is read by its own shape. One that shows none, such as an unlabelled task, has the file's."""
    stated = SHAPES.get(reading.table.format or "")
    rows, ahead = tee(rows)
    usual = stated or _first_shape(ahead, reading)
    del ahead  # or tee would keep every row for it
    unseen = {ours for ours in reading.names if ours in ("id", "language", "negatives")}

    def draft(value: Any) -> Draft:
        row = _fields(value, reading)
        for name in list(unseen):
            if name in row or name in row.inner("data", "meta", "info"):
                unseen.remove(name)
        shape = stated or _recognised(row) or usual
        found = shape.read(row)
        if shape is gliner:  # its "negatives" are labels that do not occur, and its offsets count tokens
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


def _check_nothing_is_unread(row: Fields, found: Draft) -> None:
    """Spans under another tool's name for them would pass for clean text."""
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


def _marks_in(row: Fields, name: str) -> list[Mark]:
    """Empty where the field holds something else, such as a class."""
    with suppress(BadRow):
        return row.marks(name)
    return []


def _fields(value: Any, reading: Reading) -> Fields:
    if isinstance(value, BadRow):
        raise value
    return object_of(spacy.unpaired(value), "a document", reading.names)


def _first_shape(rows: Iterable[Row], reading: Reading) -> Shape:
    for _, value in rows:
        with suppress(BadRow):
            if shape := _recognised(_fields(value, reading)):
                return shape
    return native


def _recognised(row: Fields) -> Shape | None:
    return next((shape for shape in SHAPES.values() if shape.recognise(row)), None)
