"""pl-pii-bench: `{doc_id, text, entities: [{start, end, label, text, protection}], decoys}`, a file each."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from .metadata import id_of, language_of
from .records import Draft, Fields, Mark, mark_of
from .values import BadRow

# The tags that hold a category. Any other field may hold a value.
_TAGS = ("case", "id_format", "identifier_class")


def recognise(row: Fields) -> bool:
    return "decoys" in row or ("doc_id" in row and "entities" in row)


def read(row: Fields) -> Draft:
    text, lists = row.string("text"), row.spans_in("entities", "spans")
    row.require_labels(*lists)
    spans = []
    negatives = list(_decoys(text, row.listed("decoys"), str(row.get("category") or "decoy")))
    for entity in row.listed(*lists):
        fields = Fields(entity if isinstance(entity, dict) else {})
        mark = mark_of(entity, row.names, "label")
        if str(fields.get("protection")).strip().lower() == "keep":
            negatives.append(mark._replace(label="keep"))
        else:
            tags = {name: value for name in _TAGS if isinstance(value := fields.get(name), str)}
            spans.append(mark._replace(tags=tags))
    return Draft(text, spans, negatives, id_of(row, "doc_id"), language_of(row))


def _decoys(text: str, decoys: Sequence[Any], kind: str) -> Iterator[Mark]:
    """A decoy is a bare string. It stands wherever it is not part of a longer one."""
    if not all(isinstance(decoy, str) and decoy and decoy in text for decoy in decoys):
        raise BadRow('"decoys" must be strings that occur in the text')
    if decoys:
        for match in re.finditer("|".join(map(re.escape, sorted(decoys, key=len, reverse=True))), text):
            yield Mark(*match.span(), kind, match[0])
