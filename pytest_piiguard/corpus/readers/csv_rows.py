"""The rows of a CSV or TSV file."""

import csv
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice, repeat
from pathlib import Path
from typing import NamedTuple

from ...errors import CorpusError
from . import limits
from .files import lines_of
from .records import Fields, Row
from .values import REPEATED, BadRow

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50
_HEADER_LENGTH = 20_000
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# A list of spans with bare quotation marks in it: whatever wrote this file quotes nothing.
_UNQUOTED = re.compile(r'(?:^|\t)\[[\[{][^"\t\n]{0,99}"[^"\t\r\n]', re.MULTILINE)

NO_HEADER = (
    'no header with the columns "text" and "spans"; '
    'if they have other names, give them as fields = { text = "...", spans = "..." }'
)


class Header(NamedTuple):
    line: int
    delimiter: str
    padded: bool
    """A space follows each delimiter. Kept, it would shift every offset by one."""


def find_header(text: str, path: Path, names: Mapping[str, str]) -> Header | None:
    """The header is the first line that names the text and the labels. What stands above it is a title."""
    for number, line in islice(lines_of(text, path), HEADER_WITHIN):
        if len(line) >= _HEADER_LENGTH:
            continue
        for delimiter in DELIMITERS:
            if is_header(line.split(delimiter), names):
                return Header(number, delimiter, padded=line.count(delimiter) == line.count(f"{delimiter} "))
    return None


def is_header(cells: list[str], names: Mapping[str, str]) -> bool:
    columns = Fields(dict.fromkeys(_names_in(cells)), names)
    has_labels = columns.has("spans", "label", "labels", "entities", "start", "start_offset")
    return "annotation_id" in columns or (columns.has("text", "full_text") and has_labels)


def row_of(columns: list[str], cells: list[str]) -> dict[str, object]:
    """A missing cell is empty."""
    row: dict[str, object] = {}
    for column, cell in zip(columns, chain(cells, repeat("")), strict=False):
        row[column] = REPEATED if column in row else cell
    return row


def _names_in(cells: list[str]) -> list[str]:
    return [cell.strip().strip('"') for cell in cells]


def csv_rows(text: str, path: Path, header: Header) -> Iterator[Row]:
    rows = cell_rows(text, path, header)
    _, names = next(rows)
    columns = _names_in(names)
    for number, cells in rows:
        if "".join(cells[len(columns) :]).strip():
            yield number, BadRow(f"{len(cells)} cells under {len(columns)} columns; quote the text and spans")
        elif "".join(cells).strip():
            yield number, row_of(columns, cells)


def cell_rows(text: str, path: Path, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row from the header on, with the line in which the row starts."""
    lines = islice((match[0] for match in _LINE.finditer(text)), header.line - 1, None)
    unquoted = header.delimiter == "\t" and _UNQUOTED.search(text)
    reader = csv.reader(
        lines,
        delimiter=header.delimiter,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=header.padded,
        strict=True,
    )
    number = header.line
    former_limit = csv.field_size_limit(limits.LINE_CHARACTERS)
    try:
        for cells in reader:
            yield number, cells
            number = header.line + reader.line_num
    except csv.Error as error:
        cause = "a quoted cell is not closed, or has a quotation mark that is not doubled"
        if "field limit" in str(error):
            cause = f"a cell is longer than the limit of {limits.LINE_CHARACTERS:,} characters"
        raise CorpusError(f"{path}:{number}: not valid CSV: {cause}") from None
    finally:
        csv.field_size_limit(former_limit)
