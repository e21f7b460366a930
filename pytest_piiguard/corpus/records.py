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
from ..model import FIELD, Document, Negative, Payload, Span
from .base import Corpus, identify
from .field_names import HIDDEN, FieldNamer, matches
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
        self._files = list(files_in(path)) if path.is_dir() else [path]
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
        self.names = FieldNamer(self.head, self._patterns, has_a_header(self._files[0], table))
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
        for file in self._files:
            for _, record in read_records(file, self._table, Notes("")):
                yield record

    @property
    def has_labels(self) -> bool:
        return bool(self._patterns)

    def origin(self, number: int) -> str:
        """Gives the file and line of a record.

        In a folder a file has a number, as its name may be a value.
        """
        file = f"/file {bisect_right(self._starts, number)}" if self.path.is_dir() else ""
        return f"{self.path.name}{file}:{self._lines[number]}"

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
            if isinstance(inner, dict | list | tuple):
                yield from self.values_in(inner, name, (*location, key))
            elif text := text_of(inner):
                yield Value(name, text, (*location, key))

    def document(self, field: str, text: str, number: int, language: str) -> Document:
        """Makes a private document of one value of a record, with its field's label if that has one."""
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
            payload=Payload({field: TEXT}, *whole),
        )

    def _first_reading(self) -> Iterator[Record]:
        for file in self._files:
            self._starts.append(len(self._lines))
            for line, record in read_records(file, self._table, self.notes):
                if len(self._lines) >= DOCUMENTS:
                    raise CorpusError(f"{file}:{line}: more records than the limit of {DOCUMENTS:,} a corpus")
                self._lines.append(line)
                yield record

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
    return value if _TELLING.search(value) else ""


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
        for field, text, _ in records.values_in(record):
            if records.label_of(field) not in ("", IGNORE):
                labelled.append(records.document(field, text, number, language))
    documents: Sequence[Document] = identify(labelled)
    notes = records.notes.lines()
    if records.names.lacks_a_header:
        notes.append(
            f"{path.name}: its first row is taken for the header, but may be data, so it is not shown"
        )
    return Corpus(
        name, {language: records.entities}, lambda _: documents, notes=notes, is_pinned=True, records=records
    )
