"""Ids and fingerprints for documents that are not frozen.

Both end up in a committed baseline, so they are made from a document's shape and labelled offsets alone.
Trying values against them confirms none: every text of the same shape gives the same digest.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

from ..errors import CorpusError
from ..model import Document
from ..text.characters import shape_of


def identify(documents: Sequence[Document]) -> list[Document]:
    """Gives each document its fingerprint, and an id if it has none. Neither depends on the order."""
    named: dict[tuple[str, str], Document] = {}
    for document in documents:
        if document.id and named.setdefault((document.language, document.id), document) is not document:
            first = named[document.language, document.id]
            raise CorpusError(
                f"{document.shown_origin}: its id is that of {first.shown_origin} too; ids must be unique"
            )
    identified = list(documents)
    twins: Counter[str] = Counter()
    for index in sorted(range(len(documents)), key=lambda index: documents[index].text):
        document = documents[index]
        fingerprint = _fingerprint(document, document.id)
        twins[fingerprint] += 1
        rank = twins[fingerprint]
        given = document.id or (fingerprint if rank == 1 else f"{fingerprint}~{rank}")
        former = _fingerprint(document, document.hidden_id) if document.hidden_id else ""
        identified[index] = replace(document, id=given, fingerprint=fingerprint, hidden_fingerprint=former)
    return identified


def fingerprint_of_shape(text: str) -> str:
    """For a text with no id and no labels. "Ann, 42" and "Bob, 17" have the same."""
    return sha256(shape_of(text).encode(errors="backslashreplace")).hexdigest()[:12]


def _fingerprint(document: Document, id: str) -> str:
    marks = [f"{start}-{end} {name}" for start, end, name, _ in document.spans + document.negatives]
    parts = [id, document.language, shape_of(document.text), *marks]
    return sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:12]
