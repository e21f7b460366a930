"""Our own format, `{text, spans}`, which is also that of a table with those two columns."""

from difflib import SequenceMatcher
from functools import lru_cache

from .metadata import id_of, language_of
from .records import UNLABELLED, Draft, Fields, LeftOut, tags_of
from .values import BadRow


def recognise(row: Fields) -> bool:
    return "spans" in row


def read(row: Fields) -> Draft:
    text, spans = row.string("text"), row.get("spans")
    in_cell = isinstance(spans, str)
    if in_cell and not spans.strip():
        raise LeftOut(f"{UNLABELLED}, with an empty cell for the spans; [] stands for no PII")
    if spans is None:
        raise BadRow('"spans" must be a list; for a document without PII, an empty one')
    # Other fields are the user's own business, but a misspelt optional one would be lost without a word.
    for name in ("negatives", "language"):
        if name not in row and any(_is_near(key, name) for key in row):
            raise BadRow(f'a field is named almost "{name}" and would be ignored; correct or remove it')
    marks, id = row.marks("spans"), id_of(row)
    return Draft(text, marks, id=id, language=language_of(row), tags=tags_of(row), unit_known=not in_cell)


@lru_cache(maxsize=1024)
def _is_near(key: str, name: str) -> bool:
    return len(key) < 2 * len(name) and (key == name[:3] or SequenceMatcher(None, key, name).ratio() >= 0.8)
