"""Reads what other people's code returns as predictions. No message quotes it: it may hold values."""

from collections.abc import Iterable, Mapping
from numbers import Real
from operator import index
from typing import Any

from ..errors import DetectorError
from ..model import Prediction
from ..text.offsets import Unit, code_points_at, widths_in
from .base import Setup

_LABEL_FIELDS = ("entity_type", "entity_group", "label", "entity", "type")


class Results:
    """Reads the results of one detector, which are all spans or all redacted texts."""

    def __init__(self, redacts: bool | None = None) -> None:
        self._redacts = redacts
        self._replies = self._unrelated = 0

    def read(self, text: str, result: object) -> list[Prediction]:
        if not isinstance(result, str):
            predictions = read_predictions(result)
            self._settle(redacts=False)
            return predictions
        from ..redaction import recover

        self._settle(redacts=True)
        recovered = recover(text, result)
        self._replies += 1
        self._unrelated += recovered is None
        return recovered or []

    def setup(self, versions: Mapping[str, str], language: str) -> Setup:
        """Its counts are of the calls since it was last asked, which are those of one run."""
        replies, unrelated, self._replies, self._unrelated = self._replies, self._unrelated, 0, 0
        note = (
            f"{language}: {unrelated} of {replies} redacted texts are empty or have next "
            "to nothing in common with the original, so their values count as leaks"
        )
        return Setup(versions, (note,) if unrelated else (), labelled=not self._redacts)

    def _settle(self, redacts: bool) -> None:
        if self._redacts not in (None, redacts):
            now, before = ("a string", "spans") if redacts else ("spans", "a string")
            raise DetectorError(
                f"it returned {now}, and {before} before; a redactor returns the text even if it hid nothing"
            )
        self._redacts = redacts


def read_predictions(result: object) -> list[Prediction]:
    if not isinstance(result, Iterable) or isinstance(result, str | bytes | Mapping):
        returned = "None" if result is None else f"a {type(result).__name__}"
        raise DetectorError(f"it returned {returned}, not a list of spans (for no PII, return [])")
    return [_prediction(span) for span in result]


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
    if isinstance(span, Mapping):
        fields = _fields(span.get)
    elif hasattr(span, "start_char"):  # spaCy: its start and end count tokens
        fields = (span.start_char, span.end_char, getattr(span, "label_", None), None)
    elif isinstance(span, tuple | list) and not (hasattr(span, "start") and hasattr(span, "end")):
        fields = (*span, None, None, None, None)[:4]
    else:
        fields = _fields(lambda name: getattr(span, name, None))
        if fields[2] is None and isinstance(span, tuple) and len(span) > 2:
            fields = (*fields[:2], span[2], fields[3])
    start, end, label, score = fields
    label = getattr(label, "value", label)  # a member of an enum
    if not (_is_offset(start) and _is_offset(end) and isinstance(label, str) and label):
        raise DetectorError(
            f"it returned a {type(span).__name__} that is no span: "
            "a span is (start, end, label), with whole numbers and a string, or has those fields"
        )
    return Prediction(index(start), index(end), label, float(score) if isinstance(score, Real) else None)


def _fields(get: Any) -> tuple[Any, ...]:
    label = next((value for name in _LABEL_FIELDS if (value := get(name)) is not None), None)
    return get("start"), get("end"), label, get("score")


def _is_offset(value: object) -> bool:
    return hasattr(value, "__index__") and not isinstance(value, bool)
