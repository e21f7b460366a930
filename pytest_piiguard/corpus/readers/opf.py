"""OpenAI Privacy Filter's evaluation files: `{text, spans: {"label: value": [[start, end]]}, info: {id}}`."""

from collections.abc import Iterator

from .metadata import id_of, language_of
from .records import UNLABELLED, Draft, Fields, LeftOut, Mark, checked_mark
from .values import BadRow


def recognise(row: Fields) -> bool:
    spans = row.get("spans")
    if isinstance(spans, dict) or (isinstance(spans, str) and spans.startswith("{")):
        return True
    return not spans and row.has("spans", "info") and isinstance(row.get(*row.spans_in("label")), list)


def read(row: Fields) -> Draft:
    text, spans = row.string("text"), row.parsed("spans")
    if spans is None and row.get("label") is None:
        raise LeftOut(UNLABELLED)
    id = id_of(row.inner("info")) or id_of(row)
    marks = list(_marks(spans)) if spans else row.marks(*row.spans_in("label"))
    return Draft(text, marks, id=id, language=language_of(row), task=id or None)


def _marks(spans: object) -> Iterator[Mark]:
    wrong = BadRow(
        '"spans" must be a list, or an object that gives each label once, with its [start, end] pairs'
    )
    if not isinstance(spans, dict):
        raise wrong
    for key, ranges in spans.items():
        label, _, value = str(key).partition(": ")
        if not isinstance(ranges, list) or not all(isinstance(one, list) and len(one) == 2 for one in ranges):
            raise wrong
        if ":" in label:  # the value would become part of the label, which is printed
            raise BadRow('a key of "spans" is the label, then a colon and a space, then the value')
        yield from (checked_mark(start, end, label, value) for start, end in ranges)
