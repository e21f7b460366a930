"""Opens `records:PATH`: the user's own payloads or rows, which go to the guard as they are.

A *record* is one dict, and a *value* is any string or number in it that has a letter or a digit. Each value
belongs to a field, which `field_names` names. The config may label fields: the values of one in `protect` are
gold values, and those of one in `keep` are hard negatives. In all others, what the guard masks is pinned.

Only the first records are kept in memory. `gate/records/` reads the file again as it sends them.
"""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..carriers.templates import TEXT
from ..config.settings import CorpusTable
from ..entities import IGNORE, Labels
from ..errors import CorpusError, suggest
from ..model import FIELD, SPELT_OUT, Document, Negative, Payload, Span
from .base import Corpus, identify
from .field_names import HIDDEN, FieldNamer, is_ordinary, matches
from .readers.files import DOCUMENTS
from .readers.formats import files_in
from .readers.records import Notes
from .readers.rows import categories_in
from .readers.user_records import Record, has_a_header, read_records

HEAD = 10_000
"""This many of the first records are kept. Each of their labelled values is a document of its own."""
KEPT = "kept_field"
"""This is the kind of hard negative that a value in `keep` is."""
KEYS = "/keys"
"""This ends the name of the field that holds the hidden keys of a dict, since those are values too."""

Location = tuple[Any, ...]
"""These are the keys and the indexes that lead to a value."""

_TELLING = re.compile(r"[^\W_]")


class Value(NamedTuple):
    field: str
    text: str
    location: Location


class Records:
    """Holds what is known of one corpus of records, and reads them again when they are wanted."""

    def __init__(self, path: Path, table: CorpusTable, labels: Labels) -> None:
        """Reads the files once, to refuse a bad record or a label that fits no field."""
        self.path, self._table = path, table
        # Spark leaves files such as _SUCCESS beside the data.
        own = (one for one in files_in(path) if one.suffix or not one.name.startswith("_"))
        self._files = list(own) if path.is_dir() else [path]
        self._lines, self._starts = array("L"), list[int]()
        self.notes = Notes(path.name)
        self._patterns = {name: labels[entity] for name, entity in table.protect.items()}
        if both := sorted(self._patterns.keys() & set(table.keep)):
            raise CorpusError(f"{path}: {both[0]!r} is in both `protect` and `keep`")
        self._patterns |= dict.fromkeys(table.keep, KEPT)
        self._labels: dict[str, str] = {}

        records = self._first_reading()
        self.head = list(islice(records, HEAD))
        if not self.head:
            raise CorpusError("; ".join([f"{path}: holds no records", *self.notes.lines()]))
        self.names = FieldNamer(self.head, self._patterns, self._headers())
        self.categories = {name for file in self._files for name in categories_in(file)}
        fields = {value.field for record in self.head for value in self.values_in(record)}
        unmatched = self._unmatched(fields)
        for record in records:
            if unmatched and (new := {value.field for value in self.values_in(record)} - fields):
                fields |= new
                unmatched = self._unmatched(fields)
        if unmatched:
            raise CorpusError(
                f"{path}: no record has a value in {unmatched[0]!r}; {suggest(unmatched[0], fields)}"
            )
        self.entities = sorted({self.label_of(field) for field in fields} - {"", KEPT, IGNORE})

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[Record]:
        """Reads all records anew."""
        for index in range(len(self._files)):
            for _, record in self._read(index, Notes("")):
                yield record

    @property
    def has_labels(self) -> bool:
        return bool(self._patterns)

    def origin(self, number: int) -> str:
        """Gives the file and line of a record."""
        return f"{self._shown_name(bisect_right(self._starts, number) - 1)}:{self._lines[number]}"

    def label_of(self, field: str) -> str:
        """Gives a field's entity, or `KEPT`, or "" if it has no label.

        The longest name in the config decides.
        """
        if field not in self._labels:
            fitting = [name for name in self._patterns if matches(name, field) and not field.endswith(KEYS)]
            self._labels[field] = self._patterns[max(fitting, key=len)] if fitting else ""
        return self._labels[field]

    def values_in(self, data: Any, field: str = "", location: Location = ()) -> Iterator[Value]:
        """Yields the values of a record in their order.

        A hidden key is one too, with the location of its value.
        """
        is_dict = isinstance(data, dict)
        for key, inner in data.items() if is_dict else enumerate(data):
            name = self.names.of(field, key) if is_dict else field
            if is_dict and name.endswith(HIDDEN) and (text := text_of(key)):
                yield Value(name + KEYS, text, (*location, key))
            if isinstance(inner, (dict, list, tuple)):
                yield from self.values_in(inner, name, (*location, key))
            elif text := text_of(inner):
                yield Value(name, text, (*location, key))

    def document(
        self, field: str, text: str, number: int, language: str, location: Location = ()
    ) -> Document:
        """Makes a private document of one value of a record, with its field's label if that has one.

        With its `location` in one of the first records, it travels in that record.
        """
        label, whole = self.label_of(field), (0, len(text))
        return Document(
            "",
            language,
            text,
            spans=(Span(*whole, label),) if label not in ("", KEPT, IGNORE) else (),
            negatives=(Negative(*whole, label),) if label == KEPT else (),
            tags={FIELD: field},
            private=True,
            origin=self.origin(number),
            payload=Payload(with_text_at(self.head[number], location), *whole) if location else SPELT_OUT,
        )

    def _first_reading(self) -> Iterator[Record]:
        for index in range(len(self._files)):
            self._starts.append(len(self._lines))
            for line, record in self._read(index, self.notes):
                if len(self._lines) >= DOCUMENTS:
                    where = f"{self._shown_name(index)}:{line}"
                    raise CorpusError(f"{where}: more records than the limit of {DOCUMENTS:,} a corpus")
                self._lines.append(line)
                yield record

    def _read(self, index: int, notes: Notes) -> Iterator[tuple[int, Record]]:
        """Reads one of the files. Its errors and notes name it only as it may be shown."""
        file, shown = self._files[index], self._shown_name(index)
        try:
            yield from read_records(file, self._table, notes, shown)
        except CorpusError as error:
            raise CorpusError(str(error).replace(str(file), str(self.path.parent / shown))) from None

    def _shown_name(self, index: int) -> str:
        """Names one of the files. In a folder, one whose name may be a value has its number instead."""
        if (file := self._files[index]) == self.path:
            return file.name
        name = file.relative_to(self.path).as_posix()
        stem = re.sub(r"(\.(jsonl?|ndjson|[ct]sv|parquet|gz))+$", "", name)
        return f"{self.path.name}/{name if is_ordinary(stem) and stem.islower() else f'file {index + 1}'}"

    def _headers(self) -> list[list[str]]:
        """Returns the names of the columns of each file that is a table."""
        tables = [index for index, file in enumerate(self._files) if has_a_header(file, self._table)]
        return [list(record) for index in tables for _, record in islice(self._read(index, Notes("")), 1)]

    def _unmatched(self, fields: set[str]) -> list[str]:
        return [name for name in self._patterns if not any(matches(name, field) for field in fields)]


def text_of(value: object) -> str:
    """Returns a value as text, or "" if it can give nothing away, as a null, a boolean or a dash cannot."""
    if not isinstance(value, str):
        if value is None or isinstance(value, bool) or value != value:
            return ""
        # pandas turns the whole numbers of a column with nulls into floats.
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        value = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return value if value[:1].isalnum() or _TELLING.search(value) else ""


def with_text_at(data: Any, location: Location) -> Any:
    """Makes a template of a record, with the text's place at a location."""
    if not location:
        return TEXT
    copied = dict(data) if isinstance(data, Mapping) else list(data)
    copied[location[0]] = with_text_at(data[location[0]], location[1:])
    return copied


def open_records(name: str, path: Path, table: CorpusTable, labels: Labels, language: str) -> Corpus:
    """Opens records as a corpus. Its documents are the labelled values of the first records."""
    records = Records(path, table, labels)
    labelled = []
    for number, record in enumerate(records.head if records.has_labels else ()):
        for field, text, location in records.values_in(record):
            if records.label_of(field) not in ("", IGNORE):
                labelled.append(records.document(field, text, number, language, location))
    documents: Sequence[Document] = identify(labelled)
    notes = records.notes.lines()
    if records.names.lacks_a_header:
        notes.append(
            f"{path.name}: a first row is taken for the header, but may be data, so it is not shown; "
            "if it is a header, name a column in `keep` or `protect`"
        )
    return Corpus(
        name, {language: records.entities}, lambda _: documents, notes=notes, is_pinned=True, records=records
    )
