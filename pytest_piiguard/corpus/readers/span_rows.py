"""A table with a row for each span: text, start, end, label, and perhaps value."""

from .metadata import language_of
from .records import UNLABELLED, Draft, Fields, LeftOut, checked_mark


def recognise(row: Fields) -> bool:
    return row.has("start", "start_offset") and row.has("end", "end_offset")


def read(row: Fields) -> Draft:
    text = row.string("text")
    start, end = row.get("start", "start_offset"), row.get("end", "end_offset")
    label = row.get("label", "entity", "type")
    if all(cell in (None, "") for cell in (start, end, label)):
        raise LeftOut(UNLABELLED)
    mark = checked_mark(start, end, label, row.get("value"))
    # The id may be the span's and not the document's, so rows join by their text, and the id is not used.
    return Draft(text, [mark], language=language_of(row), task="", partial=True, unit_known=False)
