"""doccano: `{text, label: [[start, end, label]]}`, or `entities` in projects with relations or intents."""

from typing import Any

from .metadata import id_of, language_of
from .records import Draft, Fields, mark_of
from .values import BadRow

_LISTS = ("entities", "label", "labels", "annotations")
_EMPTY = "with no span, read as free of PII; doccano also exports unread ones, unless told only approved ones"


def recognise(row: Fields) -> bool:
    return row.has(*_LISTS)


def read(row: Fields) -> Draft:
    text, id = row.string("text", "data"), id_of(row)
    lists = row.spans_in(*_LISTS)
    row.require_labels(*lists)
    spans = next((row.listed(name) for name in lists if row.listed(name)), ())
    if any(isinstance(span, str) for span in spans):
        raise BadRow("the labels have no offsets: this is an export of a classification project")
    marks = [mark_of(_named(span), row.names, "label") for span in spans]
    notes = [] if marks else [_EMPTY]
    return Draft(
        text, marks, id=id, language=language_of(row), task=id or None, unit_known=False, notes=notes
    )


def _named(span: Any) -> Any:
    """Old releases give a label's number, which `labels` can map."""
    if isinstance(span, dict) and type(span.get("label")) is int:
        return span | {"label": str(span["label"])}
    return span
