"""Reads what other people's code returns, and turns it into an answer.

`ResultReader` takes these steps:

1. `unwrapped` takes the spans or the redacted text out of what a library or a vendor wraps them in.
2. `read_spans` reads a list of spans, however their fields are named, as predictions in code points. A
   redacted text is passed on as it is, for the gate to read.

No message quotes a result or a span, as either may hold a value.
"""

from collections.abc import Iterable, Mapping
from numbers import Real
from operator import index
from typing import Any

from ..errors import DetectorError
from ..model import Answer, Prediction, Returned
from ..text.offsets import OffsetUnit, code_points_at, grapheme_widths, widths_in
from .base import Setup
from .policy import NO_POLICY, GuardPolicy

_OFFSET_FIELDS = {
    "start_char": "end_char",  # spaCy and Stanza. It comes first, as spaCy's start and end count tokens
    "start": "end",
    "BeginOffset": "EndOffset",  # AWS
    "beg": "end",  # scrubadub
}
_LABEL_FIELDS = ("label_", "entity_type", "entity_group", "label", "entity", "type", "Type", "category")
_SCORE_FIELDS = ("score", "Score", "confidence_score", "confidenceScore")


class UnknownShape(DetectorError):
    """Says that a result has none of the shapes that we can read."""


class ResultReader:
    """Reads the results of one detector, which are all spans or all redacted texts.

    `redacts` says which, if that is known. Otherwise the first result decides. `unit` is that of the spans'
    offsets, where their shape does not tell it.
    """

    def __init__(self, redacts: bool | None = None, unit: OffsetUnit | None = None) -> None:
        self._redacts, self._unit = redacts, unit

    def read(self, text: str, result: object, policy: GuardPolicy = NO_POLICY) -> Answer:
        """Returns the answer that a result gives for a text. A result that is a configured refusal raises."""
        result = unwrapped(result)
        if policy is not NO_POLICY:
            policy.screen(result, text)
            if policy.lets_through(result):
                return Answer()
        if not isinstance(result, str):
            predictions = read_spans(text, result, self._unit)
            self._keep_to_one_kind(redacts=False)
            return Answer(predictions)
        self._keep_to_one_kind(redacts=True)
        return Answer(returned=Returned([result]))

    def setup(self, versions: Mapping[str, str]) -> Setup:
        """Returns the detector's setup, which has no labels once it has turned out to be a redactor."""
        return Setup(versions, labelled=not self._redacts)

    def _keep_to_one_kind(self, redacts: bool) -> None:
        """Remembers whether the detector returns text or spans, and raises if that changes."""
        if self._redacts not in (None, redacts):
            now, before = ("a string", "spans") if redacts else ("spans", "a string")
            raise DetectorError(
                f"it returned {now}, and {before} before; a redactor returns the text even if it hid nothing"
            )
        self._redacts = redacts


def unwrapped(result: Any) -> Any:
    """Returns the spans or the redacted text inside a result: `unwrapped({"Entities": []})` is `[]`.

    What has no known wrapping stays as it is. A wrapping that tells of a failure is an error, since its list
    of spans is empty then too.
    """
    if isinstance(result, str):
        return result
    if type(result) is list:  # Azure's client answers for a list of documents
        is_one_document = len(result) == 1 and isinstance(field(result[0], "is_error"), bool)
        return unwrapped(result[0]) if is_one_document else result
    if _is_llm_guards(result):
        return result[0]
    if field(result, "is_error") or field(result, "error") or field(result, "errors"):
        raise DetectorError("its result holds an error, which is not shown as it may quote the text")
    if field(result, "findings_truncated", "findingsTruncated"):
        raise DetectorError("Google cut the list of findings short; raise max_findings_per_request")
    # spaCy and Stanza, AWS, Azure and many others, Google.
    if (spans := field(result, "ents", "Entities", "entities", "findings")) is not None:
        return spans
    if (inner := _inner_reply(result)) is not None:
        return unwrapped(inner)
    if isinstance(field(result, "items"), list) and isinstance(text := field(result, "text"), str):
        return text  # Presidio's anonymizer, whose items have offsets in the new text
    if isinstance(text := field(field(result, "item"), "value"), str):
        return text  # Google's deidentify_content
    return result


def _is_llm_guards(result: object) -> bool:
    """Tells whether a result is llm-guard's triple of the text, whether it was valid, and a risk.

    The last two are those of one scanner, or dicts with an entry for each of several.
    """
    match result:
        case tuple((str(), bool() | dict(), float() | int() | dict())):
            return True
    return False


def _inner_reply(reply: object) -> object:
    """Returns the next layer of Azure's or Google's reply, or None if there is none."""
    if isinstance(documents := field(reply, "documents"), list) and len(documents) == 1:
        return documents[0]
    if isinstance(results := field(reply, "results"), Mapping):
        return results
    result = field(reply, "result")
    if result == {}:  # Google's JSON leaves out an empty list
        return []
    return (
        result if field(result, "findings", "findings_truncated", "findingsTruncated") is not None else None
    )


def field(value: object, *names: str) -> Any:
    """Returns the first of these keys or attributes that is set, or None.

    For example, `field({"Type": "NAME"}, "type", "Type")` is `"NAME"`.
    """
    if type(value) is tuple:  # the commonest span has no names
        return None
    is_mapping = isinstance(value, Mapping)
    for name in names:
        found = value.get(name) if is_mapping else getattr(value, name, None)  # type: ignore[attr-defined]
        if found is not None:
            return found
    return None


def read_spans(text: str, spans: object, unit: OffsetUnit | None = None) -> list[Prediction]:
    """Reads a list of spans as predictions in code points.

    `unit` is what the user says that the offsets count. Google and Azure show it in their spans.

    For example, `read_spans("Hi Ann", [(3, 6, "PER")])` is `[Prediction(3, 6, "PER")]`.
    """
    if type(spans) is not list and (
        not isinstance(spans, Iterable) or isinstance(spans, str | bytes | Mapping)
    ):
        returned = "None" if spans is None else f"a {type(spans).__name__}"
        raise UnknownShape(f"it returned {returned}, not a list of spans (for no PII, return [])")
    spans = list(spans)
    if not spans:
        return spans
    if type(spans[0]) is not tuple and all(map(_is_googles, spans)):
        return [_google_finding(text, span) for span in spans]
    predictions = [_prediction(span) for span in spans]
    if type(spans[0]) is not tuple and all(map(_is_azures, spans)):
        return _where_they_quote(text, predictions, [field(span, "text") for span in spans])
    return in_code_points(text, predictions, unit) if unit else predictions


def in_code_points(text: str, spans: list[Prediction], unit: OffsetUnit) -> list[Prediction]:
    """Converts predictions that a service or a saved file counted in its own unit to code points."""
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
    """Reads one span, which is a tuple, a mapping or an object. Its offsets are not converted."""
    if type(span) is tuple or (
        isinstance(span, tuple | list) and not (hasattr(span, "start") and hasattr(span, "end"))
    ):
        return _checked_prediction(span, *span[:4])
    label, score = field(span, *_LABEL_FIELDS), field(span, *_SCORE_FIELDS)
    if label is None and isinstance(span, tuple) and len(span) > 2:  # a named tuple with its own word for it
        label = span[2]
    for start_name, end_name in _OFFSET_FIELDS.items():
        if (start := field(span, start_name)) is not None:
            return _checked_prediction(span, start, field(span, end_name), label, score)
    start, length = field(span, "offset"), field(span, "length")
    end = start + length if _is_offset(start) and _is_offset(length) else None
    return _checked_prediction(span, start, end, label, score)


def _checked_prediction(
    span: object, start: Any = None, end: Any = None, label: Any = None, score: Any = None
) -> Prediction:
    """Returns a prediction of these fields, or raises `UnknownShape` if they do not make a span."""
    if type(start) is type(end) is int and type(label) is str and label and score is None:
        return Prediction(start, end, label)
    label = getattr(label, "value", label)  # a member of an enum
    if not (_is_offset(start) and _is_offset(end) and isinstance(label, str) and label):
        raise UnknownShape(
            f"it returned a {type(span).__name__} that is no span: "
            "a span is (start, end, label), with whole numbers and a string, or has those fields"
        )
    label = str.__str__(label)  # a subclass of the user's may not survive the way to another worker
    return Prediction(index(start), index(end), label, float(score) if isinstance(score, Real) else None)


def _is_offset(value: object) -> bool:
    return hasattr(value, "__index__") and not isinstance(value, bool)


def _is_googles(span: object) -> bool:
    return field(span, "info_type", "infoType") is not None and field(span, "location") is not None


def _google_finding(text: str, finding: object) -> Prediction:
    """Reads one of Google's findings, whose offsets count code points or bytes.

    In JSON, its offsets are strings and a start of 0 is left out.
    """
    location = field(finding, "location")
    label = field(field(finding, "info_type", "infoType"), "name")
    in_points = field(location, "codepoint_range", "codepointRange")
    place = in_points if field(in_points, "end") else field(location, "byte_range", "byteRange")
    start, end = whole_number(field(place, "start") or 0), whole_number(field(place, "end"))
    prediction = _checked_prediction(finding, start, end, label)
    return prediction if place is in_points else in_code_points(text, [prediction], "utf-8")[0]


def whole_number(value: object) -> object:
    """Reads an offset that JSON has as a string: `whole_number("12")` is `12`. Anything else stays."""
    return int(value) if isinstance(value, str) and value.isdecimal() else value


def _is_azures(span: object) -> bool:
    return field(span, *_OFFSET_FIELDS) is None and None not in (field(span, "offset"), field(span, "text"))


def _where_they_quote(text: str, spans: list[Prediction], quotes: list[object]) -> list[Prediction]:
    """Moves Azure's spans to code points, by finding the unit in which they match their quoted texts.

    Azure counts in the unit that the request named, or else in graphemes.
    """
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
