"""Defines `Corpus`, which is all that the gate needs to know of a corpus, wherever it comes from.

`identify` gives ids and fingerprints to the documents that are not frozen. Both end up in a committed
baseline, so they are made from a document's shape and labelled offsets, and never from its values. Trying
values against them confirms none, since every text of the same shape gives the same digest.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import TYPE_CHECKING

from ..entities import IGNORE
from ..errors import CorpusError
from ..model import Document, language_code, language_tag
from ..text.characters import shape_of

if TYPE_CHECKING:
    from .records import Records


@dataclass(frozen=True)
class Corpus:
    """Holds a corpus's name and entities, and gives its documents one language at a time."""

    name: str
    entities: Mapping[str, Sequence[str]]
    """This maps each language to the entities that have gold values. A frozen corpus need not be read."""
    documents: Callable[[str], Sequence[Document]] = field(repr=False)
    """This function returns the documents that are gated in one language."""
    version: str = ""
    """This is its version, such as "core@1". The user's own corpus has none."""
    notes: Sequence[str] = ()
    """The summary prints these notes on how it was read. A benchmark adds to them as it reads a language."""
    is_benchmark: bool = False
    """If true, asking for a language's entities or documents may start a download."""
    is_pinned: bool = False
    """If true, it has no labels. What the detector masks in it at recording, it must go on masking."""
    records: "Records | None" = field(default=None, repr=False)
    """These are the user's records, if it is made of those. They are pinned, but may have labels too."""
    limit_items: Sequence[str] = ()
    """These are the items that only the corpus `limits` has."""

    @property
    def has_labels(self) -> bool:
        return not self.is_pinned or (self.records is not None and self.records.has_labels)

    @property
    def is_limits(self) -> bool:
        """Tells whether it is the corpus `limits`, whose texts are sent one at a time, and timed."""
        return bool(self.limit_items)

    def for_detectors(self, language: str) -> str:
        """Returns what `Document.language_for_detectors` would, without reading a document."""
        return language_code(language) if self.version else language

    def languages(self, among: Sequence[str] | None = None) -> list[str]:
        """Returns its languages, or only those that a gate takes for `among`.

        Those are the closest ones. A region holds only what differs from its language, so it brings that too.
        """
        wanted = self.entities if among is None else closest_languages(self.entities, among)
        plain = set(map(language_code, wanted))
        return [one for one in self.entities if one in wanted or one in plain]


def closest_languages(present: Collection[str], asked: Sequence[str]) -> list[str]:
    """Picks the languages that are asked for. "en" takes in "en-GB", but "en-US" is only "en".

    >>> closest_languages(["en", "en-GB", "pt", "pt-BR"], ["en_gb", "pt-PT"])
    ['en-GB', 'pt']
    """
    by_tag = {language_tag(language): language for language in present}
    chosen = []
    for tag in map(language_tag, asked):
        code = language_code(tag)
        if tag != code and (one := by_tag.get(tag) or by_tag.get(code)):
            chosen.append(one)
        else:
            chosen += [language for language in present if language_code(language) == code]
    return list(dict.fromkeys(chosen))


def without_ignored(document: Document) -> Document:
    """Returns a document with the values whose entity is IGNORE moved from `spans` to `ignored`."""
    ignored = tuple((span.start, span.end) for span in document.spans if span.entity == IGNORE)
    if not ignored:
        return document
    spans = tuple(span for span in document.spans if span.entity != IGNORE)
    return document._replace(spans=spans, ignored=ignored)


def corpus_of(name: str, documents: Iterable[Document], notes: tuple[str, ...] = ()) -> Corpus:
    """Makes a corpus of documents that are already in memory."""
    by_language: dict[str, list[Document]] = {}
    for document in documents:
        by_language.setdefault(document.language, []).append(document)
    entities = {language: entities_in(by_language[language]) for language in sorted(by_language)}
    return Corpus(name, entities, by_language.__getitem__, notes=notes)


def entities_in(documents: Iterable[Document]) -> list[str]:
    """Returns the entities of the documents' gold values, sorted and each once."""
    return sorted({span.entity for document in documents for span in document.spans})


def corpus_title(name: str, version: str | None) -> str:
    """Returns what a report calls a corpus, such as "core@1".

    If the user gave it another name, which its items then have, the title is that name with the version after
    it in brackets.
    """
    if not version:
        return name
    return version if version.partition("@")[0] == name else f"{name} ({version})"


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
        given = document.id or twin_id(fingerprint, twins[fingerprint])
        former = _fingerprint(document, document.hidden_id) if document.hidden_id else ""
        identified[index] = document._replace(id=given, fingerprint=fingerprint, hidden_fingerprint=former)
    return identified


def twin_id(fingerprint: str, rank: int) -> str:
    """Names the documents with one fingerprint and no id of their own: `3fa9`, then `3fa9~2`, and so on."""
    return fingerprint if rank == 1 else f"{fingerprint}~{rank}"


def fingerprint_of_shape(text: str) -> str:
    """Returns the fingerprint of a text with no id and no labels. "Ann, 42" and "Bob, 17" have the same."""
    return sha256(shape_of(text).encode(errors="backslashreplace")).hexdigest()[:12]


def _fingerprint(document: Document, id: str) -> str:
    """Returns a short digest of an id, and of a document's language, shape and labelled ranges."""
    marks = [f"{start}-{end} {name}" for start, end, name, _ in document.spans + document.negatives]
    parts = [id, document.language, shape_of(document.text), *marks]
    return sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:12]
