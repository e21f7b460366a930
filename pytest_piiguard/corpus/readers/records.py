"""Holds what the readers of all formats share, from a row's fields to marks that sit on their values.

- `LabelledRange` and `Draft` are what a reader makes of a row, and `LeftOut` is how it declines one.
- `Fields` looks up a row's fields however they are spelt. `mark_of`, `tags_of`, `id_of` and `language_of`
  read the usual ones, wherever a tool keeps them.
- `Notes` counts what was left out or put right, for the summary.
- `place` converts a draft's offsets to code points, since tools differ in what they count. Where the offsets
  cannot be checked, `disputes` and `drift` give warnings.
"""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from typing import Any, NamedTuple

from ...model import NO_TAGS, Range, Tags, composed, language_code
from ...text.characters import ACCENTS, is_accent
from ...text.offsets import code_points_at, widths_in
from .files import BOM, DOCUMENT_CHARACTERS, REPEATED, BadRow, parse_cell

Row = tuple[int, Any]
"""A row is a line number and what stands there. A line that cannot be parsed holds its BadRow."""

_START = ("start", "start_offset", "start_position")
_END = ("end", "end_offset", "end_position")
_LABEL = ("entity", "label", "labels", "entity_type", "entity_group", "category", "type")
_VALUE = ("value", "text", "entity_value")
_SPAN_FIELDS = ("start", "end", "label", "value")

UNLABELLED = "left out as not labelled"
IF_IT_HAS_NO_LABELS = (
    "if it has no labels, put `unlabelled:` before its path for a log or other text, "
    "or `records:` for payloads or rows"
)

_TWICE = "a field that is read occurs twice, perhaps in different letter case"
_LINE_NUMBER = re.compile(r":\d+(?::|$)")

# "France" is how Gretel's benchmark spells French.
_LANGUAGE_CODES = {
    "bangla": "bn", "bengali": "bn", "chinese": "zh", "danish": "da", "dutch": "nl", "english": "en",
    "farsi": "fa", "france": "fr", "french": "fr", "german": "de", "hindi": "hi", "italian": "it",
    "persian": "fa", "polish": "pl", "portuguese": "pt", "spanish": "es", "swedish": "sv", "ukrainian": "uk",
}  # fmt: skip
# Such as "pl", "yue", "zh-Hant" or "en_US.UTF-8", but not "Ann" or "jo-anne@example.org".
_LANGUAGE_TAG = re.compile(
    r"(?:[A-Za-z]{2}|[a-z]{3}|[A-Z]{3})(?:[-_][A-Za-z]{4})?(?:[-_](?:[A-Za-z]{2}|\d{3})(?:[-_.,;][^@]*)?)?|"
)

UTF16 = "utf-16"

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_UNCHECKED = "before a span whose text the file does not give, so that the offsets cannot be checked"
_AMBIGUITY_NOTES = {
    _ASTRAL: f"with an emoji {_UNCHECKED}; they were read as code points: "
    'set offsets = "code-points" or "utf-16"',
    re.compile("\r\n"): f"with CRLF {_UNCHECKED}; it was read as two characters: if saving the file put it "
    'there, save it with LF, and if not, set offsets = "code-points"',
}
_ACCENTED = re.compile(f".[{ACCENTS}]+")
_CRLF_AS_ONE = "CRLF as one character"
_LF_AS_TWO = "a line end as two characters"


class LeftOut(Exception):
    """Says that a row is sound, but is no document with known labels.

    The message says what such rows are, and becomes a note.
    """


class LabelledRange(NamedTuple):
    """Holds a labelled range, in whatever unit the file counts."""

    start: int
    end: int
    label: str
    value: str | None = None
    """This is the text that the file says stands there, if it says so."""
    tags: Tags = NO_TAGS
    line: int = 0
    """This is the mark's line in the file, where a document's spans have lines of their own."""
    other_label: str = ""
    """A second field may hold the label. Only the text can show that the first one holds the value."""

    @property
    def range(self) -> Range:
        """Gives the start and the end as a pair."""
        return self.start, self.end


@dataclass(repr=False)
class Draft:
    """Holds what a format reads from one row. `CorpusReading` checks its offsets and makes the document."""

    text: str
    spans: Sequence[LabelledRange]
    negatives: Sequence[LabelledRange] = ()
    id: str = ""
    language: str = ""
    tags: Tags | None = None
    task: object = None
    """Rows that have the same task and text are one document. With None, every row is its own."""
    partial: bool = False
    """The row holds only some of its task's spans, so rows that differ do not disagree."""
    unit_known: bool = True
    """This is false where the tools that write the format differ in what an offset counts."""
    unit: str | None = None
    """This says what an offset counts, where the format itself says so."""
    free_labels: bool = False
    """Labels are free text, so one may repeat its value by chance, as "event" does on "the event"."""
    had_bom: bool = False
    """The text began with a byte order mark, which the offsets may count."""
    notes: Sequence[str] = ()


@lru_cache(maxsize=4096)
def field_key(key: str) -> str:
    """Returns the spelling under which a field is looked up.

    It is the same for "Full Text", "fullText" and "full_text".
    """
    key = key.strip().lower()
    return key[:1] + "".join(key[1:].replace("_", " ").replace("-", " ").split())


class _Layout(dict[tuple[str, ...], tuple[Any, ...]]):
    """Maps some of our names to the keys that rows have for them. The rows of a file share a few layouts.

    A name that two keys stand for gives REPEATED, and one that none does is left out.
    """

    def __init__(self, keys: tuple[Any, ...], names: tuple[tuple[str, str], ...]) -> None:
        self.by_spelling: dict[str, Any] = {}
        for key in keys:
            spelling = field_key(str(key))
            self.by_spelling[spelling] = REPEATED if spelling in self.by_spelling else key
        self._own = {field_key(ours): field_key(theirs) for ours, theirs in names}

    def __missing__(self, names: tuple[str, ...]) -> tuple[Any, ...]:
        spellings = [self._own.get(one, one) for one in map(field_key, names)]
        self[names] = tuple([self.by_spelling[one] for one in spellings if one in self.by_spelling])
        return self[names]


_layout_of = lru_cache(maxsize=256)(_Layout)


class Fields:
    """Looks up the fields of a JSON object or of a table's row.

    Names match in any letter case, and with or without separators. `names` maps our name for a field to the
    user's own. A method that takes several names uses the first that is there and not null.
    """

    __slots__ = ("_layout", "_values", "names")

    def __init__(self, values: Mapping[Any, Any], names: Mapping[str, str] = NO_TAGS) -> None:
        self.names, self._values = names, values
        self._layout = _layout_of(tuple(values), tuple(names.items()) if names else ())

    def __contains__(self, name: str) -> bool:
        return bool(self._layout[name,])

    def __iter__(self) -> Iterator[str]:
        return iter(self._layout.by_spelling)

    def has(self, *names: str) -> bool:
        """Tells whether any of these fields is there, even if it is null."""
        return bool(self._layout[names])

    def get(self, *names: str) -> Any:
        """Returns the first of these fields that is there and not null, or else None."""
        for key in self._layout[names]:
            if (value := self._values.get(key, REPEATED)) is REPEATED:
                raise BadRow(_TWICE)
            if value is not None:
                return value
        return None

    def each(self, names: tuple[str, ...]) -> list[Any]:
        """Returns all of these fields that are there and not null."""
        values = [self._values.get(key, REPEATED) for key in self._layout[names]]
        if REPEATED in values:
            raise BadRow(_TWICE)
        return [value for value in values if value is not None]

    def string(self, *names: str) -> str:
        """Returns a field that must be a string, such as the text, or raises BadRow."""
        if not isinstance(value := self.get(*names), str):
            raise BadRow(
                f'a document needs a string "{self.names.get(names[0], names[0])}"; '
                f'if it has another name, give it as fields = {{ text = "..." }}'
            )
        return value

    def parsed(self, *names: str) -> Any:
        """Returns a field that holds a list or an object.

        In a table, such a value stands in its cell as text, which is parsed. An empty cell gives None.
        """
        value = self.get(*names)
        return parse_cell(value, names[0]) if isinstance(value, str) else value

    def listed(self, *names: str) -> Sequence[Any]:
        """Returns a field that must be a list. One that is missing counts as empty."""
        if not isinstance(value := self.parsed(*names), list | tuple | None):
            raise BadRow(f'"{names[0]}" must be a list')
        return value or ()

    def require_labels(self, *names: str) -> None:
        """Raises LeftOut if the row has none of these fields.

        Such a row was never labelled, which is not the same as free of PII.
        """
        if self.parsed(*names) is None:
            raise LeftOut(UNLABELLED)

    def inner(self, *names: str) -> "Fields":
        """Returns the fields of a nested object. There are none if the field holds anything else."""
        value = self.get(*names)
        return Fields(value if isinstance(value, dict) else {}, self.names)

    def spans_in(self, *usual: str) -> Sequence[str]:
        """Returns where to look for the spans: the field that the user names, or else the usual ones."""
        return ("spans",) if "spans" in self.names else usual

    def marks(self, *names: str) -> list[LabelledRange]:
        """Reads a field as a list of marks."""
        return [mark_of(one, self.names) for one in self.listed(*names)]


def object_of(value: object, what: str, names: Mapping[str, str] = NO_TAGS) -> Fields:
    """Returns the fields of a value that must be an object. `what` names the value in the error."""
    if not isinstance(value, dict):
        raise BadRow(f"{what} must be an object")
    return Fields(value, names)


def mark_of(span: object, names: Mapping[str, str] = NO_TAGS, label_field: str = "entity") -> LabelledRange:
    """Reads a span that is [start, end, label], or an object with the names that any of the tools use.

    `label_field` is the name under which the label is looked for first, and the one that an error gives.
    """
    if isinstance(span, (list, tuple)) and len(span) == 3:
        return checked_mark(*span)
    own = {ours: theirs for ours, theirs in names.items() if ours in _SPAN_FIELDS} if names else names
    fields = Fields(span if isinstance(span, dict) else {}, own)
    label, other = labels_in(fields, label_field, *_LABEL)
    mark = checked_mark(fields.get(*_START), fields.get(*_END), label, fields.get(*_VALUE), label_field)
    mark = mark._replace(other_label=other) if other else mark
    return mark._replace(tags=tags_of(fields)) if "tags" in fields else mark


def labels_in(fields: Fields, *names: str) -> tuple[Any, str]:
    """Returns what the first of these fields holds, and the next label that differs from it, or "".

    Where the user names the label's field, there is no other. A number gives way to a string.
    """
    if "label" in fields.names:
        return fields.get("label"), ""
    first, *rest = fields.each(names) or [None]
    if not rest:
        return first, ""
    other = next((one.strip() for one in rest if isinstance(one, str) and one.strip() and one != first), "")
    return (other, "") if other and isinstance(first, int | float) else (first, other)


def checked_mark(
    start: Any, end: Any, label: Any, value: Any = None, label_field: str = "label"
) -> LabelledRange:
    """Makes a mark of a file's raw values, or raises BadRow if they are not two offsets and a label."""
    start, end = whole_number(start), whole_number(end)
    if isinstance(label, list) and len(label) == 1:
        label = label[0]
    if start is None or end is None or not (isinstance(label, str) and label.strip()):
        raise BadRow(f'a span needs whole numbers "start" and "end", and a string "{label_field}"')
    if max(abs(start), abs(end)) > 2 * DOCUMENT_CHARACTERS:  # not quoted: it may be a value
        raise BadRow("a span lies far outside the text")
    return LabelledRange(start, end, label.strip(), None if value in (None, "") else str(value))


def whole_number(value: object) -> int | None:
    """Returns a value as an int, or None if it is no whole number.

    Tables hold numbers as text, and pandas writes 13 as 13.0, so both are accepted.
    """
    if type(value) is int:
        return value
    if isinstance(value, str):
        digits = value.strip().removesuffix(".0")
        return int(digits) if digits.isdecimal() and len(digits) < 20 else None
    if type(value) is float and value.is_integer():
        return int(value)
    return None


def tags_of(fields: Fields) -> Tags:
    """Returns the "tags" of a row or a span, with every value as text."""
    if not (tags := fields.parsed("tags")):
        return NO_TAGS
    if not isinstance(tags, dict):
        raise BadRow('"tags" must be an object')
    return {str(name): _as_text(value) for name, value in tags.items() if value is not None}


def _as_text(value: object) -> str:
    if value is REPEATED:
        raise BadRow("a tag occurs twice")
    return value if isinstance(value, str) else json.dumps(value, default=str)


def id_of(fields: Fields, *names: str) -> str:
    """Returns a row's id as text, from "id" or else from one of `names`. It is empty if there is none."""
    id = fields.get("id", *names)
    if isinstance(id, str | None):
        return (id or "").strip()
    if (number := whole_number(id)) is None:
        raise BadRow('"id" must be a string or a whole number')
    return str(number)


def language_of(fields: Fields) -> str:
    """Returns the code of a row's language, which may stand in its metadata. It is empty if there is none."""
    language = fields.get("language", "lang")
    if language is None:
        language = fields.inner("meta", "metadata", "info", "data").get("language", "lang") or ""
    return checked_code(language)


def checked_code(language: object) -> str:
    """Returns the plain code of a language as a file names it: `checked_code("Polish")` is `"pl"`.

    The code names items and folders, so anything else is refused. The error does not quote it, since it may
    be a piece of a text.
    """
    if isinstance(language, str) and (code := _code_of(language)) is not None:
        return code
    raise BadRow(
        '"language" must be a code such as "pl" or "pl-PL"; in a table, quote a text that has a comma'
    )


@lru_cache(maxsize=256)
def _code_of(language: str) -> str | None:
    code = language_code(language)
    is_known = code in _LANGUAGE_CODES or _LANGUAGE_TAG.fullmatch(language.strip())
    return _LANGUAGE_CODES.get(code, code) if is_known else None


class Notes:
    """Gathers like notes into one line, as in "a.csv: 3 rows skipped as bad (first at a.csv:7)"."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._found: dict[tuple[str, str], tuple[int, str]] = {}

    def add(self, what: str, first: str, unit: str = "document") -> None:
        """Counts one more `unit` of which `what` is true.

        `what` follows the count, as in "3 documents left out". `first` says where this one is, and is kept
        only for the first.
        """
        count, first = self._found.get((unit, what), (0, first))
        self._found[unit, what] = (count + 1, first)

    def lines(self, shown: Callable[[str], str] = str) -> list[str]:
        """Returns a line for each kind of note. `shown` gives a file's name as it may be printed."""
        shown = cache(shown)
        lines = []
        for (unit, what), (count, first) in self._found.items():
            file = _LINE_NUMBER.split(first)[0]
            where = shown(file) + first.removeprefix(file)
            if count == 1:
                lines.append(f"{self._name}: 1 {unit} {what} (at {where})")
            else:
                lines.append(f"{self._name}: {count} {unit}s {what} (first at {where})")
        return lines


class _Counting(NamedTuple):
    """Describes one way in which a tool may have counted offsets. The default is plain code points."""

    utf16: bool = False
    line_ends: str = ""
    composed: bool = False
    bom: bool = False


def place(
    text: str, marks: Sequence[LabelledRange], unit: str | None, had_bom: bool = False
) -> tuple[Sequence[LabelledRange], str]:
    """Returns the marks in code points, and what the file counted if that had to be found out.

    `unit` is what the file is said to count, if anything is said. If the marks do not fit in that unit, other
    ways of counting are tried. Only the spans' own text can prove one, and it must fit all spans of the
    document. If none does, this raises BadRow.
    """
    stated = _in_code_points(text, marks, _Counting(utf16=True)) if unit == UTF16 else marks
    if _fit(text, stated):
        return stated, ""
    if any(mark.value is not None for mark in marks):
        for same, counting in product((str.__eq__, _same_but_for_spelling), _countings(text, unit, had_bom)):
            if _fit(text, found := _in_code_points(text, marks, counting), same):
                return found, _described(counting, unit)
    index = next(index for index, one in enumerate(stated) if not _fit(text, [one], _same_but_for_spelling))
    raise BadRow(_misfit_message(text, marks[index], stated[index], unit), marks[index].line)


def _countings(text: str, unit: str | None, had_bom: bool) -> Iterator[_Counting]:
    """Yields the ways of counting that may differ on this text, the likeliest first."""
    units = [unit == UTF16] if unit or not _ASTRAL.search(text) else [False, True]
    accents = [False, True] if _ACCENTED.search(text) else [False]
    for is_composed, line_ends, utf16 in product(accents, ("", _CRLF_AS_ONE, _LF_AS_TWO), units):
        yield _Counting(utf16, line_ends, is_composed)
        if had_bom:
            yield _Counting(utf16, line_ends, is_composed, bom=True)


def _described(counting: _Counting, stated_unit: str | None) -> str:
    """Says how a way of counting differs from the stated one, in words for a note."""
    units = "UTF-16 units" if counting.utf16 and not stated_unit else ""
    accents = "a letter and its accent as one character" if counting.composed else ""
    bom = "the byte order mark" if counting.bom else ""
    return " and ".join(part for part in (units, counting.line_ends, accents, bom) if part)


def _in_code_points(
    text: str, marks: Sequence[LabelledRange], counting: _Counting
) -> Sequence[LabelledRange]:
    """Converts marks from a way of counting to code points. An offset that fits no character becomes -1."""
    if counting == _Counting():
        return marks
    if counting.bom:  # a value that takes the mark in starts with the text
        marks = [mark._replace(start=max(mark.start - 1, 0), end=mark.end - 1) for mark in marks]
    widths = widths_in(text, "utf-16" if counting.utf16 else "code-points")
    if counting.line_ends:
        pattern, width = ("\r\n", 0) if counting.line_ends == _CRLF_AS_ONE else ("(?<!\r)\n", 2)
        for match in re.finditer(pattern, text):
            widths[match.start()] = width
    if counting.composed:
        for match in _ACCENTED.finditer(text):
            for index in range(match.start(), match.end() - len(composed(match[0]))):
                widths[index] = 0
    if all(width == 1 for width in widths):
        return marks
    indexes = code_points_at(widths)
    return [mark._replace(start=indexes.get(mark.start, -1), end=indexes.get(mark.end, -1)) for mark in marks]


def _fit(text: str, marks: Sequence[LabelledRange], same: Callable[[str, str], bool] = str.__eq__) -> bool:
    """Tells whether every mark lies within the text and, if it has a value, stands on that value."""
    for start, end, _, value, *_ in marks:
        if not (0 <= start < end <= len(text) and (value is None or same(text[start:end], value))):
            return False
    return True


def _same_but_for_spelling(there: str, value: str) -> bool:
    """Tells whether the text at a mark is the mark's value, apart from whitespace and composed accents.

    Tools trim a span's text, and Label Studio writes a line break in it as backslash and n.
    """
    there, value = composed(there), composed(value).removeprefix(BOM)
    return there.split() in (value.split(), value.replace("\\n", "\n").split())


def _misfit_message(text: str, given: LabelledRange, placed: LabelledRange, unit: str | None) -> str:
    """Says why a mark does not fit the text, without quoting either."""
    span = f"the span {given.start}-{given.end}"
    if 0 <= placed.start < placed.end <= len(text):
        return f"{span} is not on the text that the file gives for it; offsets start at 0, end exclusive"
    if unit == UTF16:
        return f"{span} is empty, outside the text, or ends within a character in UTF-16"
    cause = f"{span} is empty or outside the text ({len(text)} code points)"
    if not unit and given.value is None and _fit(text, _in_code_points(text, [given], _Counting(utf16=True))):
        return f'{cause}; if the file counts UTF-16 units, set offsets = "utf-16"'
    return cause


def disputes(text: str, marks: Sequence[LabelledRange]) -> list[str]:
    """Returns a note for each reason why tools would count these offsets differently.

    The reasons are an emoji and CRLF. They matter only up to the last mark that has no value to show which
    way is meant.
    """
    reach = max((mark.end for mark in marks if mark.value is None), default=0)
    return [note for pattern, note in _AMBIGUITY_NOTES.items() if pattern.search(text, 0, reach)]


def drift(text: str, marks: Sequence[LabelledRange]) -> str:
    """Returns a note if a mark without a value starts or ends within a word or on a space, and else "".

    Where the file does not give a span's text, that is the only sign of shifted offsets, though no proof.
    """
    unchecked = [mark for mark in marks if mark.value is None]
    if not unchecked or not any(_is_misaligned(text, mark) for mark in unchecked):
        return ""
    note = "with a span that starts or ends within a word or on a space; check the offsets"
    if _ACCENTED.search(text, 0, max(mark.end for mark in unchecked)):
        note += ", which shift if the accents were decomposed after labelling: save the file as NFC"
    return note


def _is_misaligned(text: str, mark: LabelledRange) -> bool:
    edges = (text[max(at - 1, 0) : at + 1] for at in mark.range)
    is_padded = text[mark.start].isspace() or text[mark.end - 1].isspace()
    return is_padded or any(len(pair) == 2 and _is_one_word(pair) for pair in edges)


def _is_one_word(pair: str) -> bool:
    """Tells whether two neighbouring characters seem to belong to the same word or number."""
    if pair.isalpha():  # Chinese has no spaces, and no letter case
        return pair[1].islower() and pair[0].lower() != pair[0].upper()
    if is_accent(pair[0]) and pair[1].islower():
        return True
    return pair.isdigit() or unicodedata.category(pair[1]) == "Mn"
