"""Provides `takes = "log"`, which puts the text somewhere in a log record.

A formatter writes one line, with whatever it likes around the text, so the text travels between two marks.
It may also rightly leave out an extra or an exception. A text in one of those is therefore in the message
too, and must be masked in both.

A field travels as an extra. It has no marks, since a scrubber that works by name would replace them with it.
"""

import json
import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from types import MappingProxyType
from typing import Any, NamedTuple

from ..model import Document, Returned, Tags
from ..text.escapes import without_backslashes
from .base import Shipment, numbers_in, pick, travels_as_number
from .containers import CONTAINER
from .data import DataCarrier
from .log_guards import STANDARD_FIELDS, Written, writer_for
from .templates import filled, strings_in, text_in

FORMS = {
    "message": ("string", "string", "exception"),
    "arguments": ("string", "second", "mapping", "list", "object"),
    "extra": ("string", "nested"),
    "exception": ("raised", "cause", "note"),
}
"""This lists, for each place in a record, the ways in which a text can stand there."""
LEVELS = ("debug", "info", "warning", "error")

_FILLER_WORDS = {
    "got", "try", "2", "of", "save:", "['ok',", "'", "']", "Note(text='", "')", "note", "context", "notes",
    "ValueError:", "RuntimeError:", "not", "saved",
}  # fmt: skip
"""The records have these words around the text. A line with no others need not be searched for copies."""
_CREATED = 1_700_000_000.0
_KNOWN_BY = 2
"""A changed field is known by this many characters at one of its ends."""
_HERE = "\0"
"""This shows where the text stands among the strings of a record's extras."""
_BEHIND_A_KEY = r"""["']?[:=,][ \[(]*(?:b?(["'])(?P<quoted>(?:\\.|[^\\])*?)\1|(?P<bare>[^\s,;}\])]+))"""


class _Marks(NamedTuple):
    """Holds the two strings between which a text is put, so that it can be found in a formatted line."""

    opening: str
    closing: str

    def around(self, text: str) -> str:
        return f"{self.opening} {text} {self.closing}"


def _marks(sign: str, text: str) -> _Marks:
    """Returns marks such as `|~` and `~|`, with the sign repeated until the text has neither."""
    while f"|{sign}" in text or f"{sign}|" in text:
        sign *= 2
    return _Marks(f"|{sign}", f"{sign}|")


@dataclass
class Note:
    """Stands for an object of the application's own, which becomes text only when a record is formatted."""

    text: str


class LogCarrier(DataCarrier):
    """Puts a text into the message, the arguments, an extra or the exception of a log record."""

    name = "log"
    is_json = False
    tag_names = (CONTAINER, "place", "form", "level")
    plainest = MappingProxyType({"place": "message", "form": "string", "level": "error"})
    plainest_is = "as the message of a record"
    container_layout = MappingProxyType({"place": "extra", "form": "string", "level": "error"})

    def layout_of_text(self, document: Document) -> Tags:
        id = document.id
        place = pick(id, "place", list(FORMS))
        form = pick(id, "form", FORMS[place])
        if travels_as_number(document):
            place, form = pick(id, "place", ("arguments", "extra")), "number"
        layout = {"place": place, "form": form, "level": pick(id, "level", LEVELS)}
        return {**layout, **self.container_for(document)} if place == "extra" and form != "number" else layout

    def pack_text(self, text: str, layout: Tags) -> Shipment:
        main, copy = _marks("~", text), _marks("^", text)
        record = _record(main.around(text), layout["level"])
        place, form = layout["place"], layout["form"]
        if place == "arguments":
            record.msg, record.args = _arguments(main.around(text), form, text)
        elif place == "extra":
            content = filled(text_in(layout.get(CONTAINER, "")), copy.around(text))
            vars(record).update(_extras(content, form, text))
        elif place == "exception":
            error = _exception(copy.around(text), form)
            record.exc_info = (type(error), error, None)
        elif form == "exception":
            record.msg = ValueError(record.msg)
        return Shipment(record, partial(_unpack, main, copy))

    def pack_field(self, template: dict[str, Any], text: str) -> Shipment:
        record, extras = _record("got", "error"), filled(template, text)
        # `logging` refuses an extra that is called as one of a record's own attributes.
        vars(record).update(extras if STANDARD_FIELDS.isdisjoint(extras) else {"context": extras})
        return Shipment(
            record, partial(_unpack_field, text, ["context", *strings_in(filled(template, _HERE))])
        )

    def function_of(self, guard: Any) -> Callable[..., Any]:
        return writer_for(guard)


def _record(message: str, level: str) -> logging.LogRecord:
    """Returns a record in which nothing that a formatter prints differs between runs."""
    number = logging.getLevelNamesMapping()[level.upper()]
    record = logging.LogRecord("app", number, "app.py", 1, message, (), None, "main")
    record.created, record.msecs, record.relativeCreated = _CREATED, 0, 0
    record.process = record.thread = 1
    return record


def _arguments(marked: str, form: str, text: str) -> tuple[str, Any]:
    """Returns a record's format string and its arguments, which hold the marked text in the given form."""
    if form == "number":
        numbers = numbers_in(text)
        return "got %s" + " and %d" * len(numbers), (marked, *numbers)
    by_form = {
        "string": ("got %s", (marked,)),
        "second": ("try %d of %s: %s", (2, "save", marked)),
        "mapping": ("got %(note)s", {"note": marked}),
        "list": ("got %s", (["ok", marked],)),
        "object": ("got %s", (Note(marked),)),
    }
    return by_form[form]


def _extras(marked: Any, form: str, text: str) -> dict[str, Any]:
    """Returns a record's extras, which hold the marked text, or for the form "number" only its numbers."""
    if form == "number":
        return {f"n{index}": number for index, number in enumerate(numbers_in(text))}
    if form == "nested":
        return {"context": {"notes": [marked]}}
    return {"note": marked}


def _exception(text: str, form: str) -> Exception:
    """Returns an exception that holds the text in its message, its cause or a note.

    It has no traceback, whose paths would differ between machines.
    """
    if form == "raised":
        return ValueError(text)
    error = RuntimeError("not saved")
    if form == "cause":
        error.__cause__ = ValueError(text)
    else:
        error.add_note(text)
    return error


def _unpack(main: _Marks, copy: _Marks, written: Written) -> Returned:
    """Takes apart what was written of a record, into the texts between marks and the rest of the line."""
    if not isinstance(written, str):
        return _not_written(written)
    returned = Returned()
    for marks in (main, copy):
        while found := _between(marks, written):
            written = found.rest
            returned.texts.append(found.text)
        if not returned.texts:  # the guard took a mark for a part of a value
            returned.texts.append(written)
            return returned
    if not _FILLER_WORDS.issuperset(written.split()):
        returned.elsewhere.append(written)
    return returned


def _unpack_field(text: str, strings: Sequence[str], written: Written) -> Returned:
    """Finds a field's text in what was written of a record. `strings` are those of its extras, in order.

    One that has been changed is known by standing behind its key, or on a line of its own with the same start
    or end. Else the field counts as removed, and all that was written is searched for copies.
    """
    if not isinstance(written, str):
        return _not_written(written)
    for spelling in (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]):
        if spelling in written:
            return Returned([text])
    lines = written.split("\n")
    for number, line in enumerate(lines[1:], 1):  # the extras of a filter or a processor, one on each line
        is_like_it = line.startswith(text[:_KNOWN_BY]) or line.endswith(text[-_KNOWN_BY:])
        if is_like_it and line not in strings:
            return Returned([line], ["\n".join(lines[:number] + lines[number + 1 :])])
    key = next((before for before, one in pairwise(strings) if one == _HERE), "")
    for found in re.finditer(re.escape(key) + _BEHIND_A_KEY, written) if key else ():
        reply = without_backslashes(found["quoted"] or found["bare"] or "")
        if reply[:1] == text[:1] or reply[-1:] == text[-1:]:
            return Returned([reply], [f"{written[: found.start()]} {written[found.end() :]}"])
    return Returned(elsewhere=[written])


def _not_written(written: Written) -> Returned:
    return Returned(problem="lost_record" if written is False else "broken_format")


class _MarkedText(NamedTuple):
    """Holds the text that stood between two marks, and the line without it."""

    text: str
    rest: str


def _between(marks: _Marks, written: str) -> _MarkedText | None:
    """Cuts the first marked text out of a line, or returns None if the line has no pair of marks."""
    before, _, opened = written.partition(marks.opening)
    text, closing, after = opened.partition(marks.closing)
    return _MarkedText(text.removeprefix(" ").removesuffix(" "), f"{before} {after}") if closing else None
