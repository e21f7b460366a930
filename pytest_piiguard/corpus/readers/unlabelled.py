"""Reads text that has no labels, from lines, JSON Lines, CSV, or a folder of those.

Each line or row becomes a private document with no values. Its id is made from the shape of its text, so that
a baseline can name it without giving the text away.
"""

import mimetypes
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ...config.settings import CorpusTable
from ...errors import CorpusError
from ...model import NO_TAGS, Document
from ..base import fingerprint_of_shape
from .files import DOCUMENT_CHARACTERS, DOCUMENTS, REPEATED, TOO_LONG, BadRow, lines_of, read_text, suffix_of
from .formats import files_in
from .records import Fields, Notes, Row, checked_code
from .rows import (
    FORMAT_OF_SUFFIX,
    HEADER_WITHIN,
    CsvHeader,
    cell_rows,
    csv_layout,
    is_parquet,
    json_rows,
    row_of,
)

_NO_TEXT = ("image/", "audio/", "video/", "application/pdf", "application/zip")
_ROTATED = re.compile(r"[.-]\d[\d-]*(?=(?:\.gz)?$)")
_NO_DELIMITER = "\x1f"
_LINE_END = re.compile(r"\r\n?")


def read_unlabelled(path: Path, table: CorpusTable, language: str) -> tuple[list[Document], list[str]]:
    """Returns the documents in the order of the files, and the notes for the summary.

    `language` is that of rows that name none.
    """
    if table.format not in (None, "lines", *FORMAT_OF_SUFFIX.values()):
        raise CorpusError(f'{path}: the format of unlabelled text is "lines", "jsonl" or "csv"')
    reading = _UnlabelledReading(path, table, language)
    if not path.is_dir():
        reading.read(path)
        return reading.documents, reading.lines()
    types = mimetypes.MimeTypes()  # Python's own table, which is the same on every machine
    left_out = 0
    for file in files_in(path):
        if (types.guess_type(file.name)[0] or "").startswith(_NO_TEXT):
            left_out += 1
        else:
            reading.read(file)
    notes = [f"{path.name}: images, sound, PDF and zip files are not read ({left_out})"] if left_out else []
    return reading.documents, [*notes, *reading.lines()]


class _UnlabelledReading:
    """Gathers the documents and the notes of an unlabelled corpus, file by file."""

    def __init__(self, root: Path, table: CorpusTable, language: str) -> None:
        self._folder = root if root.is_dir() else root.parent
        self._table, self._language = table, language
        self._names = {"text": table.fields.text or "text", "language": table.fields.language or "language"}
        self._shape_counts: Counter[str] = Counter()
        self.documents: list[Document] = []
        self.notes = Notes(root.name)
        self._root, self._has_records = root, False

    def lines(self) -> list[str]:
        """Gives the notes for the summary."""
        name = self._root.name
        hint = f"{name} has fields, which are joined into one text; records:{name} sends them as they are"
        return [*self.notes.lines(), *[hint] * self._has_records]

    def read(self, path: Path) -> None:
        """Adds a document for each row of a file that has any text."""
        name = path.relative_to(self._folder).as_posix()
        for line, row in self._rows(path):
            try:
                self._add(row, f"{name}:{line}")
            except BadRow as error:
                if not self._table.skip_bad_rows:
                    raise CorpusError(
                        f"{path}:{line}: {error} (skip_bad_rows = true skips such rows)"
                    ) from None
                self.notes.add("skipped as bad", f"{name}:{line}: {error}", "row")
            if len(self.documents) > DOCUMENTS:
                raise CorpusError(f"{path}:{line}: more texts than the limit of {DOCUMENTS:,} a corpus")

    def _rows(self, path: Path) -> Iterator[Row]:
        """Returns a file's rows, in the stated format or in that of its ending, and else as plain lines.

        The number that log rotation appends, as in `app.jsonl.1`, is no part of the ending.
        """
        if is_parquet(path):
            raise CorpusError(f"{path}: a Parquet file holds records; name it as records:{path.name}")
        text = read_text(path, self._table.encoding)
        suffix = suffix_of(Path(_ROTATED.sub("", path.name)))
        match self._table.format or FORMAT_OF_SUFFIX.get(suffix):
            case "jsonl":
                return json_rows(text, path, strings=suffix == ".json")
            case "csv":
                return _table_rows(_LINE_END.sub("\n", text), path, self._names)
        return lines_of(text, path)

    def _add(self, row: object, origin: str) -> None:
        """Adds the document of one row.

        Its text is the row's field for that, or else all the row's values.
        """
        if isinstance(row, BadRow):
            raise row
        language = self._language
        if not isinstance(row, str):
            fields = Fields(row if isinstance(row, dict) else {}, self._names)
            if "text" in fields:
                row = fields.get("text")
                language = checked_code(fields.get("language") or "") or language
            elif self._table.fields.text:
                raise BadRow(f'it has no field "{self._table.fields.text}"')
        if isinstance(row, dict | list) and len(row) > 1:
            self._has_records = True
        text = row if isinstance(row, str) else "\n".join(_values_in(row))
        if len(text) > DOCUMENT_CHARACTERS:
            raise BadRow(TOO_LONG)
        if not text.strip():
            self.notes.add("left out, having no text", origin, "row")
            return
        shape = fingerprint_of_shape(text)
        self._shape_counts[shape] += 1  # a carrier packs a text by its id, so other shapes must not move it
        id = shape if self._shape_counts[shape] == 1 else f"{shape}~{self._shape_counts[shape]}"
        self.documents.append(Document(id, language, text, (), (), NO_TAGS, True, shape, origin, NO_TAGS))


def _values_in(value: object) -> Iterator[str]:
    """Yields the strings and whole numbers of a row that has no one field for its text."""
    if value is REPEATED:
        raise BadRow("a field occurs twice")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _values_in(inner)
    elif type(value) in (str, int) and str(value).strip():
        yield str(value)


def _table_rows(text: str, path: Path, names: dict[str, str]) -> Iterator[Row]:
    """Yields the rows of a CSV file, by column if a header names the text, and else as lists of cells."""
    columns: list[str] | None = None
    above: list[Row] | None = []  # rows of one cell, which are a title if a header follows
    for number, cells in cell_rows(text, path, _csv_layout(text, path, names)):
        filled = [cell.strip() for cell in cells if cell.strip()]
        if not filled:
            continue
        if columns and "".join(cells[len(columns) :]).strip():
            yield number, BadRow(f"{len(cells)} cells under {len(columns)} columns; quote the text")
        elif columns:
            yield number, row_of(columns, cells)
        elif above is None:
            yield number, cells
        elif "text" in Fields(dict.fromkeys(filled), names):
            columns, above = cells, None
        else:
            above.append((number, cells))
            if len(filled) > 1 or len(above) == HEADER_WITHIN:
                yield from above
                above = None
    yield from above or ()


def _csv_layout(text: str, path: Path, names: dict[str, str]) -> CsvHeader:
    """Works out how cells are separated.

    They are not, if the first line is only the name of the text's column.
    """
    first = next(lines_of(text, path), None)
    if first and "text" in Fields({first.text.strip('"'): None}, names):
        return CsvHeader(1, _NO_DELIMITER, padded=False)
    return csv_layout(text, path)
