"""spaCy: the training pair `[text, {"entities": [[start, end, label]]}]`, and `Doc.to_json()`."""

from typing import Any

from .metadata import id_of, language_of
from .records import Draft, Fields, mark_of


def unpaired(value: Any) -> Any:
    """A training pair as an object. Anything else stays as it is."""
    if isinstance(value, list) and [type(part) for part in value] == [str, dict]:
        text, annotations = value
        return {"text": text, "ents": Fields(annotations).get("entities")}
    return value


def recognise(row: Fields) -> bool:
    return ("ents" in row and "spans" not in row.names) or bool(_grouped(row))


def read(row: Fields) -> Draft:
    text, grouped = row.string("text"), _grouped(row)
    marks = [mark_of(span, row.names, "label") for span in grouped]
    if not (grouped and "spans" in row.names):
        lists = row.spans_in("ents", "entities")
        if not grouped:
            row.require_labels(*lists)
        marks += row.marks(*lists)
    id = id_of(row)
    return Draft(text, marks, id=id, language=language_of(row), task=id or None)


def _grouped(row: Fields) -> list[Any]:
    """The spans of all span groups, as in `"spans": {"sc": [{...}]}`."""
    spans = []
    if isinstance(groups := row.get("spans"), dict):
        for group in groups.values():
            if isinstance(group, list):
                spans += group
    return spans if any(isinstance(span, dict) for span in spans) else []
