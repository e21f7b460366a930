"""presidio-research: `{full_text, spans: [{entity_type, entity_value, start_position, end_position}]}`."""

from .metadata import id_of, language_of
from .records import Draft, Fields


def recognise(row: Fields) -> bool:
    return "full_text" in row


def read(row: Fields) -> Draft:
    text = row.string("text" if "text" in row.names else "full_text")
    row.require_labels("spans")
    marks = [mark for mark in row.marks("spans") if mark.label != "O"]  # some sets label what is no value
    id = id_of(row)  # not `template_id`, which many documents share
    return Draft(text, marks, id=id, language=language_of(row), task=id or None)
