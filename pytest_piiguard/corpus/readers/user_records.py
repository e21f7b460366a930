"""Reads the user's records as they are, from JSON, JSON Lines, CSV or Parquet.

A record is a dict. The files may have a million of them, so they are read anew whenever they are wanted, and
never all kept.
"""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ...config.settings import CorpusTable
from ...errors import CorpusError
from .files import DOCUMENT_CHARACTERS, REPEATED, TOO_LONG, BadRow, read_text, suffix_of
from .records import Notes, Row
from .rows import (
    FORMAT_OF_SUFFIX,
    HEADER_WITHIN,
    cell_rows,
    csv_layout,
    is_parquet,
    is_workbook,
    json_rows,
    parquet_rows,
)

Record = dict[str, Any]


def read_records(path: Path, table: CorpusTable, notes: Notes, shown: str) -> Iterator[tuple[int, Record]]:
    """Yields the records of one file, each with its line. Those of a Parquet file have their number.

    The notes call the file as it is `shown`.
    """
    for line, row in _rows(path, table):
        if isinstance(row, dict):
            yield line, row
        elif table.skip_bad_rows:
            notes.add("skipped as bad", f"{shown}:{line}: {row}", "row")
        else:
            raise CorpusError(f"{path}:{line}: {row} (skip_bad_rows = true skips such rows)")


def has_a_header(path: Path, table: CorpusTable) -> bool:
    """Tells whether a file names its columns once for all rows, as CSV and Parquet do."""
    return is_parquet(path) or (table.format or FORMAT_OF_SUFFIX.get(suffix_of(path))) == "csv"


def _rows(path: Path, table: CorpusTable) -> Iterator[Row]:
    """Returns a file's rows, in the stated format or in that of its ending. Each is a dict or a `BadRow`."""
    if is_parquet(path) or table.format == "parquet" or suffix_of(path) == ".parquet":
        return parquet_rows(path, null=None)
    format = table.format or FORMAT_OF_SUFFIX.get(suffix_of(path))
    if format not in FORMAT_OF_SUFFIX.values() or is_workbook(path):
        raise CorpusError(
            f"{path}: records are read from .json, .jsonl, .csv, .tsv and .parquet files; "
            'if it is one of those, say which, as in format = "jsonl"'
        )
    text = read_text(path, table.encoding)
    if format == "csv":
        return _csv_records(text, path)
    return ((line, _checked(row)) for line, row in json_rows(text, path, strings=True))


def _checked(row: object) -> object:
    """Returns a row of JSON, or a `BadRow` if it is no record."""
    if not isinstance(row, dict):
        return row if isinstance(row, BadRow) else BadRow("a record must be an object, in { and }")
    values = list(row.values())
    for value in values:  # it grows as nested values are met
        if type(value) is str:
            if len(value) > DOCUMENT_CHARACTERS:
                return BadRow(TOO_LONG)
        elif isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
        elif value is REPEATED:
            return BadRow("a field occurs twice")
    return row


def _csv_records(text: str, path: Path) -> Iterator[Row]:
    """Yields the rows below a CSV file's header. Rows of one cell above a wider header are its title."""
    layout = csv_layout(text, path)
    rows = ((line, cells) for line, cells in cell_rows(text, path, layout) if "".join(cells).strip())
    first = list(islice(rows, HEADER_WITHIN))
    if not first:
        return
    widths = [len([cell for cell in cells if cell.strip()]) for _, cells in first]
    is_wide = 2 * sum(width > 1 for width in widths) > len(widths)
    start = next(number for number, width in enumerate(widths) if width > 1) if is_wide else 0
    line, header = first[start]
    columns = [name.strip() for name in header]
    while not columns[-1]:
        columns.pop()
    if len(set(columns)) < len(columns):
        raise CorpusError(f"{path}:{line}: two columns have the same name")
    size, may_be_too_long = len(columns), len(text) > DOCUMENT_CHARACTERS
    for line, cells in chain(first[start + 1 :], rows):
        if len(cells) != size and "".join(cells[size:]).strip():
            yield line, BadRow(f"{len(cells)} cells under {size} columns; quote a cell that has a delimiter")
        elif may_be_too_long and max(map(len, cells)) > DOCUMENT_CHARACTERS:
            yield line, BadRow(TOO_LONG)
        else:
            yield line, dict(zip(columns, cells + [""] * (size - len(cells)), strict=False))
