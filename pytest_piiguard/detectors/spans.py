"""Reads a list of spans, however a library names their fields, as predictions in code points.

No message quotes a span: it may hold a value.
"""

from collections.abc import Iterable, Mapping
from numbers import Real
from operator import index
from typing import Any

from ..errors import DetectorError
from ..model import Prediction
from ..text.offsets import Unit, code_points_at, grapheme_widths, widths_in

_PLACES = {
    "start_char": "end_char",  # spaCy and Stanza. It comes first, as spaCy's start and end count tokens
    "start": "end",
    "BeginOffset": "EndOffset",  # AWS
    "beg": "end",  # scrubadub
}
_LABELS = ("label_", "entity_type", "entity_group", "label", "entity", "type", "Type", "category")
_SCORES = ("score", "Score", "confidence_score", "confidenceScore")


class UnknownShape(DetectorError):
    """A result is none of those that we can read."""


def field(value: object, *names: str) -> Any:
    """The first key or attribute that is set: `field({"Type": "NAME"}, "type", "Type")` is `"NAME"`."""
    for name in names:
        found = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
        if found is not None:
            return found
    return None


def read_spans(text: str, spans: object, unit: Unit | None = None) -> list[Prediction]:
    """`read_spans("Hi Ann", [(3, 6, "PER")])` is `[Prediction(3, 6, "PER")]`.

    `unit` is what the user says that the offsets count. Google and Azure show it in their spans.
    """
    if not isinstance(spans, Iterable) or isinstance(spans, str | bytes | Mapping):
        returned = "None" if spans is None else f"a {type(spans).__name__}"
        raise UnknownShape(f"it returned {returned}, not a list of spans (for no PII, return [])")
    spans = list(spans)
    if all(map(_is_googles, spans)):
        return [_google_finding(text, span) for span in spans]
    predictions = [_prediction(span) for span in spans]
    if all(map(_is_azures, spans)):
        return _where_they_quote(text, predictions, [field(span, "text") for span in spans])
    return in_code_points(text, predictions, unit) if unit else predictions


def in_code_points(text: str, spans: list[Prediction], unit: Unit) -> list[Prediction]:
    """Moves predictions that a service or a saved file counted in its own unit."""
    if not spans:
        return spans
    points = code_points_at(widths_in(text, unit))
    for start, end, _, _ in spans:
        if start not in points or end not in points:
            raise DetectorError(
                f"the span {start}-{end} splits a character or lies outside the text, "
                f"counted in {unit}; check the option offsets"
            )
    return [one._replace(start=points[one.start], end=points[one.end]) for one in spans]


def _prediction(span: Any) -> Prediction:
    if isinstance(span, tuple | list) and not (hasattr(span, "start") and hasattr(span, "end")):
        return _checked(span, *span[:4])
    label, score = field(span, *_LABELS), field(span, *_SCORES)
    if label is None and isinstance(span, tuple) and len(span) > 2:  # a named tuple with its own word for it
        label = span[2]
    for start_name, end_name in _PLACES.items():
        if (start := field(span, start_name)) is not None:
            return _checked(span, start, field(span, end_name), label, score)
    start, length = field(span, "offset"), field(span, "length")
    end = start + length if _is_offset(start) and _is_offset(length) else None
    return _checked(span, start, end, label, score)


def _checked(
    span: object, start: Any = None, end: Any = None, label: Any = None, score: Any = None
) -> Prediction:
    label = getattr(label, "value", label)  # a member of an enum
    if not (_is_offset(start) and _is_offset(end) and isinstance(label, str) and label):
        raise UnknownShape(
            f"it returned a {type(span).__name__} that is no span: "
            "a span is (start, end, label), with whole numbers and a string, or has those fields"
        )
    return Prediction(index(start), index(end), label, float(score) if isinstance(score, Real) else None)


def _is_offset(value: object) -> bool:
    return hasattr(value, "__index__") and not isinstance(value, bool)


def _is_googles(span: object) -> bool:
    return field(span, "info_type", "infoType") is not None and field(span, "location") is not None


def _google_finding(text: str, finding: object) -> Prediction:
    """In JSON, its offsets are strings and a start of 0 is left out."""
    location = field(finding, "location")
    label = field(field(finding, "info_type", "infoType"), "name")
    in_points = field(location, "codepoint_range", "codepointRange")
    place = in_points if field(in_points, "end") else field(location, "byte_range", "byteRange")
    start, end = whole_number(field(place, "start") or 0), whole_number(field(place, "end"))
    prediction = _checked(finding, start, end, label)
    return prediction if place is in_points else in_code_points(text, [prediction], "utf-8")[0]


def whole_number(value: object) -> object:
    """Reads an offset that JSON has as a string: `whole_number("12")` is `12`. Anything else stays."""
    return int(value) if isinstance(value, str) and value.isdecimal() else value


def _is_azures(span: object) -> bool:
    return field(span, *_PLACES) is None and None not in (field(span, "offset"), field(span, "text"))


def _where_they_quote(text: str, spans: list[Prediction], quotes: list[object]) -> list[Prediction]:
    """Azure counts in the unit that the request named, or else in graphemes. Each span quotes its text."""
    if [text[one.start : one.end] for one in spans] == quotes:
        return spans
    for widths in (grapheme_widths(text), widths_in(text, "utf-16")):
        points = code_points_at(widths)
        moved = [one._replace(start=points.get(one.start, -1), end=points.get(one.end, 0)) for one in spans]
        if [text[one.start : one.end] for one in moved] == quotes:
            return moved
    raise DetectorError(
        "a span's text does not stand at its offset, counted in code points, graphemes or UTF-16; "
        'ask Azure for stringIndexType = "UnicodeCodePoint"'
    )
