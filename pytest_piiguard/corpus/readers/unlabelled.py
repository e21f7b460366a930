"""Reads text that has no labels, from lines, JSON Lines, CSV, or a folder of those.

Each line or row becomes a private document with no values. Its id is made from the shape of its text, so that
a baseline can name it without giving the text away.
"""

import mimetypes
import re
import sys
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import overload

from ...config.settings import CorpusTable
from ...errors import CorpusError
from ...model import Document
from ..base import fingerprint_of_shape, twin_id
from .files import (
    DOCUMENT_CHARACTERS,
    DOCUMENTS,
    REPEATED,
    TOO_LONG,
    BadRow,
    lines_of,
    read_text,
    stream_lines,
    suffix_of,
)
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
    streamed_json_rows,
)

_NO_TEXT = ("image/", "audio/", "video/", "application/pdf", "application/zip")
_ROTATED = re.compile(r"[.-]\d[\d-]*(?=(?:\.gz)?$)")
_NO_DELIMITER = "\x1f"
_LINE_END = re.compile(r"\r\n?")


def read_unlabelled(path: Path, table: CorpusTable, language: str) -> tuple["Texts", list[str]]:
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


class Texts(Sequence[Document]):
    """Holds unlabelled texts as columns, and makes each document when it is wanted.

    The objects and strings of a million documents would take three times the memory of their texts.
    """

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._fingerprints: list[str] = []
        self._files: list[str] = []
        self.languages: list[str] = []
        self._lines, self._ranks = array("I"), array("I")
        self._counts: dict[str, int] = {}

    def add(self, text: str, language: str, file: str, line: int) -> None:
        """Adds a text. It is numbered among those of its shape, since a carrier packs a text by its id."""
        fingerprint = sys.intern(fingerprint_of_shape(text))
        rank = self._counts[fingerprint] = self._counts.get(fingerprint, 0) + 1
        self._texts.append(text)
        self._fingerprints.append(fingerprint)
        self._files.append(file)
        self.languages.append(language)
        self._lines.append(line)
        self._ranks.append(rank)

    def __len__(self) -> int:
        return len(self._texts)

    @overload
    def __getitem__(self, at: int) -> Document: ...
    @overload
    def __getitem__(self, at: slice) -> list[Document]: ...
    def __getitem__(self, at: int | slice) -> Document | list[Document]:
        columns = self._texts, self._fingerprints, self._ranks, self.languages, self._files, self._lines
        if isinstance(at, slice):
            return list(map(_document, *[column[at] for column in columns]))
        return _document(*[column[at] for column in columns])  # type: ignore[arg-type]


def _document(text: str, fingerprint: str, rank: int, language: str, file: str, line: int) -> Document:
    id, origin = twin_id(fingerprint, rank), f"{file}:{line}"
    return Document(id, language, text, private=True, fingerprint=fingerprint, origin=origin)


class _UnlabelledReading:
    """Gathers the documents and the notes of an unlabelled corpus, file by file."""

    def __init__(self, root: Path, table: CorpusTable, language: str) -> None:
        self._folder = root if root.is_dir() else root.parent
        self._table, self._language = table, language
        self._names = {"text": table.fields.text or "text", "language": table.fields.language or "language"}
        self.documents = Texts()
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
                self._add(row, name, line)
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
        suffix, encoding = suffix_of(Path(_ROTATED.sub("", path.name))), self._table.encoding
        match self._table.format or FORMAT_OF_SUFFIX.get(suffix):
            case "jsonl":
                streamed = streamed_json_rows(path, encoding)
                return streamed or json_rows(read_text(path, encoding), path, strings=suffix == ".json")
            case "csv":
                return _table_rows(_LINE_END.sub("\n", read_text(path, encoding)), path, self._names)
        return stream_lines(path, encoding)

    def _add(self, row: object, file: str, line: int) -> None:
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
            self._has_records |= isinstance(row, dict | list) and len(row) > 1
        text = row if isinstance(row, str) else "\n".join(_values_in(row))
        if len(text) > DOCUMENT_CHARACTERS:
            raise BadRow(TOO_LONG)
        if not text or text.isspace():
            self.notes.add("left out, having no text", f"{file}:{line}", "row")
            return
        self.documents.add(text, language, file, line)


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
