"""Reads text that has no labels: lines, JSON Lines, CSV, or a folder of those."""

import mimetypes
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ...config.settings import CorpusTable
from ...errors import CorpusError
from ...model import NO_TAGS, Document
from ..identity import fingerprint_of_shape
from . import limits
from .csv_rows import DELIMITERS, HEADER_WITHIN, Header, cell_rows, row_of
from .files import lines_of, read_text, suffix_of
from .formats import files_in
from .json_rows import json_rows
from .metadata import checked_code
from .notes import Notes
from .records import Fields, Row
from .values import REPEATED, BadRow

_FORMATS = {".json": "jsonl", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".tsv": "csv"}
_NO_TEXT = ("image/", "audio/", "video/", "application/pdf", "application/zip")
_ROTATED = re.compile(r"[.-]\d[\d-]*(?=(?:\.gz)?$)")
_NO_DELIMITER = "\x1f"
_LINE_END = re.compile(r"\r\n?")


def read_unlabelled(path: Path, table: CorpusTable, language: str) -> tuple[list[Document], list[str]]:
    """The texts in the order of the files, and notes for the summary. `language` is for rows with none."""
    if table.format not in (None, "lines", *_FORMATS.values()):
        raise CorpusError(f'{path}: the format of unlabelled text is "lines", "jsonl" or "csv"')
    reading = _Reading(path, table, language)
    if not path.is_dir():
        reading.read(path)
        return reading.documents, reading.notes.lines()
    types = mimetypes.MimeTypes()  # Python's own table, which is the same on every machine
    left_out = 0
    for file in files_in(path):
        if (types.guess_type(file.name)[0] or "").startswith(_NO_TEXT):
            left_out += 1
        else:
            reading.read(file)
    notes = [f"{path.name}: images, sound, PDF and zip files are not read ({left_out})"] if left_out else []
    return reading.documents, [*notes, *reading.notes.lines()]


class _Reading:
    def __init__(self, root: Path, table: CorpusTable, language: str) -> None:
        self._folder = root if root.is_dir() else root.parent
        self._table, self._language = table, language
        self._names = {"text": table.fields.text or "text", "language": table.fields.language or "language"}
        self._twins: Counter[str] = Counter()
        self.documents: list[Document] = []
        self.notes = Notes(root.name)

    def read(self, path: Path) -> None:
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
            if len(self.documents) > limits.DOCUMENTS:
                raise CorpusError(
                    f"{path}:{line}: more texts than the limit of {limits.DOCUMENTS:,} a corpus"
                )

    def _rows(self, path: Path) -> Iterator[Row]:
        text = read_text(path, self._table.encoding)
        suffix = suffix_of(Path(_ROTATED.sub("", path.name)))
        match self._table.format or _FORMATS.get(suffix):
            case "jsonl":
                return json_rows(text, path, strings=suffix == ".json")
            case "csv":
                return _table_rows(_LINE_END.sub("\n", text), path, self._names)
        return lines_of(text, path)

    def _add(self, row: object, origin: str) -> None:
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
        text = row if isinstance(row, str) else "\n".join(_values_in(row))
        if len(text) > limits.DOCUMENT_CHARACTERS:
            raise BadRow(limits.TOO_LONG)
        if not text.strip():
            self.notes.add("left out, having no text", origin, "row")
            return
        shape = fingerprint_of_shape(text)
        self._twins[shape] += 1  # a carrier packs a text by its id, so other shapes must not move it
        id = shape if self._twins[shape] == 1 else f"{shape}~{self._twins[shape]}"
        self.documents.append(Document(id, language, text, (), (), NO_TAGS, True, shape, origin, NO_TAGS))


def _values_in(value: object) -> Iterator[str]:
    """The strings and whole numbers of a row that has no one field for its text."""
    if value is REPEATED:
        raise BadRow("a field occurs twice")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _values_in(inner)
    elif type(value) in (str, int) and str(value).strip():
        yield str(value)


def _table_rows(text: str, path: Path, names: dict[str, str]) -> Iterator[Row]:
    """By column, under a header that names the text. Without one, every row is a list of its cells."""
    columns: list[str] | None = None
    above: list[Row] | None = []  # rows of one cell, which are a title if a header follows
    for number, cells in cell_rows(text, path, _layout_of(text, path, names)):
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


def _layout_of(text: str, path: Path, names: dict[str, str]) -> Header:
    """The delimiter is the one that most of the first lines have outside their quoted cells."""
    start = "\n".join(line.text for line in islice(lines_of(text, path), HEADER_WITHIN))
    if "text" in Fields({start.partition("\n")[0].strip('"'): None}, names):
        return Header(1, _NO_DELIMITER, padded=False)
    lines = re.sub(r'"[^"]*"', "", start).split("\n")

    def lines_with(delimiter: str) -> int:
        return len([line for line in lines if delimiter in line])

    delimiter = max(DELIMITERS, key=lines_with)
    first = next((line for line in lines if delimiter in line), "")
    return Header(1, delimiter, padded=bool(first) and first.count(delimiter) == first.count(f"{delimiter} "))
