"""The rows of an Excel workbook. A row's number stands for its line."""

import warnings
import zipfile
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from ...errors import CorpusError, install_command
from . import limits
from .csv_rows import HEADER_WITHIN, NO_HEADER, is_header, row_of
from .files import read_start
from .reading import Reading
from .records import Row
from .shapes import read_rows

_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"

_Sheet = list[tuple[int, list[str]]]
"""The rows that are not empty, each with its number."""


def is_workbook(path: Path) -> bool:
    return read_start(path, 4) in (_ZIP, _OLD_OR_LOCKED)


def read_workbook(path: Path, reading: Reading) -> None:
    """Every sheet that has a header. The second is called `book.xlsx[2]`, since its name may be a value."""
    has_table = False
    for number, sheet in enumerate(_sheets(path), 1):
        place = path if number == 1 else path.with_name(f"{path.name}[{number}]")
        if (header := _header_in(sheet, reading.names)) is not None:
            has_table = True
            read_rows(_rows(sheet[header:]), place, reading)
        elif sheet:
            reading.notes.add("not read, having no header", reading.name_of(place), "sheet")
    if not has_table:
        raise CorpusError(f"{path}:1: {NO_HEADER}")


def _header_in(sheet: _Sheet, names: Mapping[str, str]) -> int | None:
    for index, (_, cells) in enumerate(islice(sheet, HEADER_WITHIN)):
        if is_header(cells, names):
            return index
    return None


def _rows(table: _Sheet) -> Iterator[Row]:
    (_, header), *body = table
    columns = [name.strip() for name in header]
    for number, cells in body:
        yield number, row_of(columns, cells)


def _sheets(path: Path) -> list[_Sheet]:
    if read_start(path, 4) == _OLD_OR_LOCKED:
        raise CorpusError(f"{path}: an .xls file, or a workbook with a password; save it as a plain .xlsx")
    try:
        import openpyxl  # it reads XML through defusedxml, which refuses entities
    except ImportError:
        raise CorpusError(f"{path}: a workbook needs openpyxl: {install_command('xlsx')}") from None
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > limits.unpacked_bytes(path.stat().st_size):
            raise CorpusError(f"{path}: the workbook {limits.too_packed(path.stat().st_size)}")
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
