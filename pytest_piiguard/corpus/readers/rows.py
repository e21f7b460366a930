"""Splits CSV, JSON, Parquet and Excel files into rows, whichever tool wrote them.

Each row comes with the line on which it starts, for messages. Parquet files and workbooks have no lines, so
there a row's number stands for its line. CSV includes TSV and other delimiters. JSON may be JSON Lines, an
array, or indented objects one after another.

A row that cannot be parsed is yielded as a `BadRow`, so that it can be skipped. A fault after which the next
row cannot be found is a `CorpusError`.
"""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import CorpusError, install_command
from .files import (
    LINE_CHARACTERS,
    REPEATED,
    BadRow,
    check_density,
    lines_of,
    most_unpacked_bytes,
    parse_json,
    parse_json_at,
    read_start,
    starts_with,
    stream_lines,
    too_packed_message,
)
from .reading import CorpusReading
from .records import Fields, Row

DELIMITERS = ",;\t|"
FORMAT_OF_SUFFIX = {".json": "jsonl", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".tsv": "csv"}
"""This tells the format of a file that has no labels."""
HEADER_WITHIN = 50
"""A table's header must stand within this many lines or rows that are not blank."""
_HEADER_LENGTH = 20_000
_CSV_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# A list of spans with bare quotation marks in it: whatever wrote this file quotes nothing.
_UNQUOTED = re.compile(r'(?:^|\t)\[[\[{][^"\t\n]{0,99}"[^"\t\r\n]', re.MULTILINE)

NO_HEADER = (
    'no header with the columns "text" and "spans"; '
    'if they have other names, give them as fields = { text = "...", spans = "..." }'
)

_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:\{\s*["}]|\[\s*"|"[^\n]*",\s*\{|\]\s*\Z))')
_ARRAY = re.compile(r'\s*\[(?!\s*")')  # ["text", {...}] is one document of spaCy's
_ANY_ARRAY = re.compile(r"\s*\[")
_WHITESPACE = re.compile(r"\s*")

# Few, because a value that the file stores once is copied into each row.
_PARQUET_BATCH_ROWS = 16

_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"

_Sheet = list[tuple[int, list[str]]]
"""A sheet is the list of its rows that are not empty, each with its number."""


class CsvHeader(NamedTuple):
    """Says on which line the table of a CSV file starts, and how its cells are separated."""

    line: int
    delimiter: str
    padded: bool
    """A space follows each delimiter. If it were kept, it would shift every offset by one."""


def find_header(text: str, path: Path, names: Mapping[str, str]) -> CsvHeader | None:
    """Returns the header of a labelled CSV file, or None if it has none.

    The header is the first line that names the text and the labels. What stands above it is a title.
    """
    for number, line in islice(lines_of(text, path), HEADER_WITHIN):
        if len(line) >= _HEADER_LENGTH:
            continue
        for delimiter in DELIMITERS:
            if is_header(line.split(delimiter), names):
                return CsvHeader(
                    number, delimiter, padded=line.count(delimiter) == line.count(f"{delimiter} ")
                )
    return None


def csv_layout(text: str, path: Path) -> CsvHeader:
    """Works out how the cells of a CSV file are separated, whether or not it has a header.

    The delimiter is the one that most of the first lines have outside their quoted cells.
    """
    start = "\n".join(line.text for line in islice(lines_of(text, path), HEADER_WITHIN))
    lines = re.sub(r'"[^"]*"', "", start).split("\n")

    def lines_with(delimiter: str) -> int:
        return len([line for line in lines if delimiter in line])

    delimiter = max(DELIMITERS, key=lines_with)
    first = next((line for line in lines if delimiter in line), "")
    return CsvHeader(
        1, delimiter, padded=bool(first) and first.count(delimiter) == first.count(f"{delimiter} ")
    )


def is_header(cells: list[str], names: Mapping[str, str]) -> bool:
    """Tells whether these cells name a text and its labels, or are the columns of a Label Studio export."""
    columns = Fields(dict.fromkeys(_names_in(cells)), names)
    has_labels = columns.has("spans", "label", "labels", "entities", "start", "start_offset")
    return "annotation_id" in columns or (columns.has("text", "full_text") and has_labels)


def row_of(columns: list[str], cells: list[str]) -> dict[str, object]:
    """Maps each column to its cell. A missing cell is empty, and a column that occurs twice is REPEATED."""
    row: dict[str, object] = {}
    for column, cell in zip(columns, chain(cells, repeat("")), strict=False):
        row[column] = REPEATED if column in row else cell
    return row


def _names_in(cells: list[str]) -> list[str]:
    return [cell.strip().strip('"') for cell in cells]


def csv_rows(text: str, path: Path, header: CsvHeader) -> Iterator[Row]:
    """Yields the rows below a CSV file's header that are not empty, each as a dict by column."""
    rows = cell_rows(text, path, header)
    _, names = next(rows)
    columns = _names_in(names)
    for number, cells in rows:
        if "".join(cells[len(columns) :]).strip():
            yield number, BadRow(f"{len(cells)} cells under {len(columns)} columns; quote the text and spans")
        elif "".join(cells).strip():
            yield number, row_of(columns, cells)


def cell_rows(text: str, path: Path, header: CsvHeader) -> Iterator[tuple[int, list[str]]]:
    """Yields the cells of each row from the header on, with the line on which the row starts."""
    lines = islice((match[0] for match in _CSV_LINE.finditer(text)), header.line - 1, None)
    unquoted = header.delimiter == "\t" and _UNQUOTED.search(text)
    reader = csv.reader(
        lines,
        delimiter=header.delimiter,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=header.padded,
        strict=True,
    )
    number = header.line
    former_limit = csv.field_size_limit(LINE_CHARACTERS)
    try:
        for cells in reader:
            yield number, cells
            number = header.line + reader.line_num
    except csv.Error as error:
        cause = "a quoted cell is not closed, or has a quotation mark that is not doubled"
        if "field limit" in str(error):
            cause = f"a cell is longer than the limit of {LINE_CHARACTERS:,} characters"
        raise CorpusError(f"{path}:{number}: not valid CSV: {cause}") from None
    finally:
        csv.field_size_limit(former_limit)


def is_json(text: str) -> bool:
    """Tells whether a text starts as a JSON corpus does. A bracket alone may be that of an inline mark."""
    return bool(_JSON_START.match(text))


def json_rows(text: str, path: Path, strings: bool = False) -> Iterator[Row]:
    """Yields the rows of JSON Lines, of an array, or of indented objects one after another.

    An array that starts with a string is one row, a training pair of spaCy. With `strings`, its elements are
    rows, as those of any other array are.
    """
    try:
        check_density(text)
    except BadRow as error:
        raise CorpusError(f"{path}: {error}") from None
    array = (_ANY_ARRAY if strings else _ARRAY).match(text)
    if array or not _is_one_a_line(text, path):
        yield from _json_values(text, path, array)
    else:
        yield from _json_lines(lines_of(text, path))


def streamed_json_rows(path: Path, encoding: str) -> Iterator[Row] | None:
    """Reads a file as a stream if its first two lines show JSON Lines of objects, and else gives None."""
    if not starts_with(path, b"{"):  # an array may be one line, and longer than a line's limit
        return None
    lines = stream_lines(path, encoding)
    first = list(islice(lines, 2))
    start = "\n".join(line for _, line in first)
    if len(first) == 2 and is_json(start) and _is_one_a_line(start, path):
        return _json_lines(chain(first, lines))
    return None


def _json_lines(lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
    for number, line in lines:
        try:
            check_density(line)
            yield number, parse_json(line)
        except BadRow as error:
            yield number, BadRow(str(error))


def _is_one_a_line(text: str, path: Path) -> bool:
    """Tells whether the text is JSON Lines. The second line decides where the first is cut short."""
    lines = [line.text.rstrip() for line in islice(lines_of(text, path), 2)]
    if len(lines) == 2 and lines[1].lstrip().startswith(('"', "}", ",")):
        return False
    return any(line[0] + line[-1] in ("{}", "[]") for line in lines)


def _json_values(text: str, path: Path, array: re.Match[str] | None) -> Iterator[Row]:
    """Yields the elements of an array, or else the values that follow each other in the text.

    They are parsed one at a time, so that each has its line and the whole array is never in memory.
    """
    position = _after_space(text, array.end() if array else 0)
    line, counted = 1, 0
    closed = bool(array) and text.startswith("]", position)
    while not closed and (array or position < len(text)):
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = parse_json_at(text, position)
        except BadRow as error:  # there is no telling where the next row starts, so this cannot be skipped
            raise CorpusError(f"{path}:{error.line or line}: {error}") from None
        yield line, value
        position = _after_space(text, position)
        closed = bool(array) and text.startswith("]", position)
        if array and not closed:
            if not text.startswith(",", position):
                raise _invalid_json(text, position, path, "a comma or the closing ] is missing")
            position = _after_space(text, position + 1)
    if closed and (position := _after_space(text, position + 1)) < len(text):
        raise _invalid_json(text, position, path, "more follows the closing ]")


def _after_space(text: str, position: int) -> int:
    match = _WHITESPACE.match(text, position)
    return match.end() if match else position


def _invalid_json(text: str, position: int, path: Path, cause: str) -> CorpusError:
    line = text.count("\n", 0, position) + 1
    return CorpusError(f"{path}:{line}: not valid JSON: {cause}")


def is_parquet(path: Path) -> bool:
    """Tells whether a file starts as Parquet does."""
    return read_start(path, 4) == b"PAR1"


def parquet_rows(path: Path, columns: Sequence[str] | None = None, null: object = "") -> Iterator[Row]:
    """Yields the rows of a Parquet file, with all columns or with those of `columns` that it has.

    A null reads as `null`, which by default is the empty cell of a CSV file.
    """
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise CorpusError(f"{path}: Parquet needs pyarrow: {install_command('parquet')}") from None
    packed = path.stat().st_size
    too_large = CorpusError(f"{path}: the Parquet data {too_packed_message(packed)}")
    number = unpacked = 0
    try:
        with parquet.ParquetFile(path) as file:
            names = file.schema_arrow.names
            if len(set(names)) < len(names):
                raise CorpusError(f"{path}: two columns have the same name")
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if not columns and sum(one.total_byte_size for one in groups) > most_unpacked_bytes(packed):
                raise too_large
            present = columns and [column for column in columns if column in names]
            for batch in file.iter_batches(_PARQUET_BATCH_ROWS, columns=present):
                unpacked += batch.nbytes
                if unpacked > most_unpacked_bytes(packed):
                    raise too_large
                for row in batch.to_pylist():
                    number += 1
                    yield number, {name: null if cell is None else cell for name, cell in row.items()}
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise CorpusError(f"{path}: not Parquet, damaged or cut short ({type(error).__name__})") from None


def categories_in(path: Path) -> list[str]:
    """Names the columns of a Parquet file that are categories. Any other file has none."""
    if not is_parquet(path):
        return []
    from pyarrow import parquet, types

    return [one.name for one in parquet.read_schema(path) if types.is_dictionary(one.type)]


def is_workbook(path: Path) -> bool:
    """Tells whether a file starts as an Excel workbook does, which any zip archive does too."""
    return read_start(path, 4) in (_ZIP, _OLD_OR_LOCKED)


def workbook_tables(path: Path, reading: CorpusReading) -> Iterator[tuple[Iterator[Row], Path]]:
    """Yields the rows of every sheet that has a header, with what messages call the sheet.

    The second sheet is `book.xlsx[2]`, since its name may be a value.
    """
    has_table = False
    for number, sheet in enumerate(_sheets(path), 1):
        place = path if number == 1 else path.with_name(f"{path.name}[{number}]")
        if (header := _header_in(sheet, reading.names)) is not None:
            has_table = True
            yield _sheet_rows(sheet[header:]), place
        elif sheet:
            reading.notes.add("not read, having no header", reading.name_of(place), "sheet")
    if not has_table:
        raise CorpusError(f"{path}:1: {NO_HEADER}")


def _header_in(sheet: _Sheet, names: Mapping[str, str]) -> int | None:
    """Returns the index of a sheet's header among its rows, or None if it has none."""
    for index, (_, cells) in enumerate(islice(sheet, HEADER_WITHIN)):
        if is_header(cells, names):
            return index
    return None


def _sheet_rows(table: _Sheet) -> Iterator[Row]:
    """Yields the rows of a table whose first row is its header."""
    (_, header), *body = table
    columns = [name.strip() for name in header]
    for number, cells in body:
        yield number, row_of(columns, cells)


def _sheets(path: Path) -> list[_Sheet]:
    """Reads every sheet of a workbook, after checking that it does not unpack to more than it may."""
    if read_start(path, 4) == _OLD_OR_LOCKED:
        raise CorpusError(f"{path}: an .xls file, or a workbook with a password; save it as a plain .xlsx")
    try:
        import openpyxl  # it reads XML through defusedxml, which refuses entities
    except ImportError:
        raise CorpusError(f"{path}: a workbook needs openpyxl: {install_command('xlsx')}") from None
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > most_unpacked_bytes(path.stat().st_size):
            raise CorpusError(f"{path}: the workbook {too_packed_message(path.stat().st_size)}")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # they are about styles
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return [_cells_of(sheet) for sheet in book.worksheets]
    except (CorpusError, MemoryError):
        raise
    except Exception as error:  # a damaged file raises whatever its parser does
        raise CorpusError(
            f"{path}: not an .xlsx workbook, or a damaged one ({type(error).__name__}); "
            "a zip archive must be unpacked first"
        ) from None


def _cells_of(sheet: Any) -> _Sheet:
    from openpyxl.utils.escape import unescape  # Excel writes a carriage return as _x000D_

    sheet.reset_dimensions()  # some programs state too few rows, and the rest would be lost
    rows = []
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else unescape(str(value)) for value in values]
        if "".join(cells).strip():
            rows.append((number, cells))
    return rows
