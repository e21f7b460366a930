"""What the formats share: a record's fields, a labelled range, and a document before it is checked."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from ...model import NO_TAGS, Range, Tags
from . import limits
from .values import REPEATED, BadRow, parse_cell

Row = tuple[int, Any]
"""A line number and what stands there. A line that cannot be parsed holds its BadRow."""

_START = ("start", "start_offset", "start_position")
_END = ("end", "end_offset", "end_position")
_LABEL = ("entity", "label", "labels", "entity_type", "entity_group", "category", "type")
_VALUE = ("value", "text", "entity_value")
_SPAN_FIELDS = ("start", "end", "label", "value")


class LeftOut(Exception):
    """A row that is sound, and no document with known labels. The message says what such rows are."""


UNLABELLED = "left out as not labelled"


class Mark(NamedTuple):
    """A labelled range, in whatever unit the file counts."""

    start: int
    end: int
    label: str
    value: str | None = None
    """What the file says stands there."""
    tags: Tags = NO_TAGS
    line: int = 0
    """Where a document's spans have lines of their own."""

    @property
    def range(self) -> Range:
        return self.start, self.end


@dataclass(repr=False)
class Draft:
    """What a format reads from one row. `Reading` checks its offsets and makes the document."""

    text: str
    spans: Sequence[Mark]
    negatives: Sequence[Mark] = ()
    id: str = ""
    language: str = ""
    tags: Tags | None = None
    task: object = None
    """Rows that have the same task and text are one document. None, where every row is its own."""
    partial: bool = False
    """The row holds some of its task's spans, so rows that differ do not disagree."""
    unit_known: bool = True
    """False where tools differ in what an offset counts."""
    unit: str | None = None
    """What an offset counts, where the format itself says so."""
    free_labels: bool = False
    """Labels are free text, so one may repeat its value by chance, as "event" does on "the event"."""
    had_bom: bool = False
    """The text began with a byte order mark, which the offsets may count."""
    notes: Sequence[str] = ()


@lru_cache(maxsize=4096)
def field_key(key: str) -> str:
    """The same for "Full Text", "fullText" and "full_text"."""
    key = key.strip().lower()
    return key[:1] + "".join(key[1:].replace("_", " ").replace("-", " ").split())


class Fields:
    """An object or a table's row. Names match in any letter case, and `names` gives the user's own."""

    def __init__(self, values: Mapping[Any, Any], names: Mapping[str, str] = NO_TAGS) -> None:
        self.names = names
        self._values: dict[str, Any] = {}
        for key, value in values.items():
            key = field_key(str(key))
            self._values[key] = REPEATED if key in self._values else value
        self._own = {field_key(ours): field_key(theirs) for ours, theirs in names.items()}

    def __contains__(self, name: str) -> bool:
        return self._key(name) in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def has(self, *names: str) -> bool:
        return any(name in self for name in names)

    def get(self, *names: str) -> Any:
        """The first of these fields that is there and not null."""
        for name in names:
            if (value := self._values.get(self._key(name))) is REPEATED:
                raise BadRow("a field that is read occurs twice, perhaps in different letter case")
            if value is not None:
                return value
        return None

    def string(self, *names: str) -> str:
        if not isinstance(value := self.get(*names), str):
            raise BadRow(
                f'a document needs a string "{self.names.get(names[0], names[0])}"; '
                f'if it has another name, give it as fields = {{ text = "..." }}'
            )
        return value

    def parsed(self, *names: str) -> Any:
        """In a table, a list or an object stands in its cell as text, and an empty cell is None."""
        value = self.get(*names)
        return parse_cell(value, names[0]) if isinstance(value, str) else value

    def listed(self, *names: str) -> Sequence[Any]:
        if not isinstance(value := self.parsed(*names), list | tuple | None):
            raise BadRow(f'"{names[0]}" must be a list')
        return value or ()

    def require_labels(self, *names: str) -> None:
        """A row that has none of these fields was never labelled, which is not the same as free of PII."""
        if self.parsed(*names) is None:
            raise LeftOut(UNLABELLED)

    def inner(self, *names: str) -> "Fields":
        value = self.get(*names)
        return Fields(value if isinstance(value, dict) else {}, self.names)

    def spans_in(self, *usual: str) -> Sequence[str]:
        """Where to look for the spans: the field that the user names, or else the tool's usual ones."""
        return ("spans",) if "spans" in self.names else usual

    def marks(self, *names: str) -> list[Mark]:
        return [mark_of(one, self.names) for one in self.listed(*names)]

    def _key(self, name: str) -> str:
        key = field_key(name)
        return self._own.get(key, key)


def object_of(value: object, what: str, names: Mapping[str, str] = NO_TAGS) -> Fields:
    if not isinstance(value, dict):
        raise BadRow(f"{what} must be an object")
    return Fields(value, names)


def mark_of(span: object, names: Mapping[str, str] = NO_TAGS, label_field: str = "entity") -> Mark:
    """Reads [start, end, label], or an object under the names that any of the tools use."""
    if isinstance(span, list | tuple) and len(span) == 3:
        return checked_mark(*span)
    own = {ours: theirs for ours, theirs in names.items() if ours in _SPAN_FIELDS}
    fields = Fields(span if isinstance(span, dict) else {}, own)
    label = fields.get("label") if "label" in own else fields.get(label_field, *_LABEL)
    mark = checked_mark(fields.get(*_START), fields.get(*_END), label, fields.get(*_VALUE), label_field)
    return mark._replace(tags=tags_of(fields)) if "tags" in fields else mark


def checked_mark(start: Any, end: Any, label: Any, value: Any = None, label_field: str = "label") -> Mark:
    start, end = whole(start), whole(end)
    if isinstance(label, list) and len(label) == 1:
        label = label[0]
    if start is None or end is None or not (isinstance(label, str) and label.strip()):
        raise BadRow(f'a span needs whole numbers "start" and "end", and a string "{label_field}"')
    if max(abs(start), abs(end)) > 2 * limits.DOCUMENT_CHARACTERS:  # not quoted: it may be a value
        raise BadRow("a span lies far outside the text")
    return Mark(start, end, label.strip(), None if value in (None, "") else str(value))


def whole(value: object) -> int | None:
    """Tables hold numbers as text, and pandas writes 13 as 13.0."""
    if isinstance(value, str):
        digits = value.strip().removesuffix(".0")
        return int(digits) if digits.isdecimal() and len(digits) < 20 else None
    if type(value) is float and value.is_integer():
        return int(value)
    return value if type(value) is int else None


def tags_of(fields: Fields) -> Tags:
    if not isinstance(tags := fields.parsed("tags") or {}, dict):
        raise BadRow('"tags" must be an object')
    return {str(name): _as_text(value) for name, value in tags.items() if value is not None}


def _as_text(value: object) -> str:
    if value is REPEATED:
        raise BadRow("a tag occurs twice")
    return value if isinstance(value, str) else json.dumps(value, default=str)
