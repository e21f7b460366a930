"""Finds the metadata of private documents that gives one of their values away.

Ids, tags and file names are printed and stored, but an id may be `Whitfield_Nora`, and a tag `surname =
"Kowalska"`. One rule decides for all of them, once, when the corpus is read. A piece of metadata is hidden if
it repeats a part of one of its own document's values, is a hash of such a value or of the text, or names a
whole value of any document.
"""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from ..model import Document
from ..text.characters import shape_of
from ..text.folding import words_of_name

_SHORTEST_WORD = 3
"""Shorter words and numbers, such as "f" or "no", match by chance."""
_SHORTEST_GLUED = 5
"""A word or a number this long does not match by chance even inside another, as in "nwhitfield"."""
_MOST_WORDS = 3

_DIGEST = re.compile("[0-9a-f]{8,}")


def with_metadata_hidden(documents: Sequence[Document]) -> list[Document]:
    """Returns the documents with `Document.hidden` filled in.

    An id that gives a value away is taken out of use, and moves to `Document.hidden_id`.
    """
    corpus = CorpusValues(documents)
    checked = []
    for document in documents:
        metadata = _metadata_of(document)
        hidden = repeating(metadata, _values_of(document)) | _digests_among(metadata, document)
        hidden.update(filter(corpus.named_by, metadata))
        if document.id in hidden:
            document = replace(document, id="", hidden_id=document.id)
        if hidden:
            document = replace(document, hidden={text: shape_of(text) for text in hidden})
        checked.append(document)
    return checked


class CorpusValues:
    """Holds the values of a whole corpus, since one document's id may name the person of another.

    A large corpus has nearly every word in some value, so only whole values count: those of two or three
    words, in any order, and long numbers.
    """

    def __init__(self, documents: Iterable[Document]) -> None:
        self._names: set[tuple[str, ...]] = set()
        self._numbers: set[str] = set()
        for document in documents:
            for words in map(words_of_name, _values_of(document)):
                whole = "".join(words)
                if len(whole) <= _SHORTEST_GLUED:
                    continue
                if whole.isdigit():
                    self._numbers.add(whole)
                elif 1 < len(words) <= _MOST_WORDS:
                    self._names.add(tuple(sorted(words)))

    def named_by(self, text: str) -> bool:
        """Tells whether a text, such as an id or a file's name, holds one of the values."""
        words = words_of_name(text)
        if not self._numbers.isdisjoint([*words, "".join(filter(str.isdigit, words))]):
            return True
        for count in range(2, _MOST_WORDS + 1):
            for first in range(len(words) - count + 1):
                if tuple(sorted(words[first : first + count])) in self._names:
                    return True
        return False


def _values_of(document: Document) -> set[str]:
    return {document.text[span.start : span.end] for span in document.spans}


def _metadata_of(document: Document) -> set[str]:
    """Returns all that may be printed of a document: its id, its file, its tags and its kinds of negative."""
    metadata = {document.id, document.file, *document.tags, *document.tags.values()}
    for span in document.spans:
        metadata.update(span.tags, span.tags.values())
    for negative in document.negatives:
        metadata.update([negative.kind], negative.tags, negative.tags.values())
    return metadata - {""}


def repeating(metadata: Collection[str], secrets: Iterable[str]) -> set[str]:
    """Returns the pieces of metadata that repeat one of the secrets, or a telling part of one."""
    values = [words_of_name(secret) for secret in secrets]
    whole_values = {"".join(words) for words in values} - {""}
    value_words = {word for words in values for word in words if len(word) >= _SHORTEST_WORD}
    long_parts = _SubstringSet(one for one in whole_values | value_words if len(one) >= _SHORTEST_GLUED)

    pieces = {text: set(_pieces_of(text)) for text in metadata}
    all_pieces = _SubstringSet(piece for own in pieces.values() for piece in own)
    pieces_in_values = {piece for value in whole_values for piece in all_pieces.inside(value)}

    found = set()
    for text in metadata:
        words = words_of_name(text)
        whole = "".join(words)
        if (
            whole in whole_values
            or not value_words.isdisjoint(words)
            or any(long_parts.inside(whole))
            or not pieces_in_values.isdisjoint(pieces[text])
        ):
            found.add(text)
    return found


def _pieces_of(text: str) -> Iterator[str]:
    """Yields the parts of a piece of metadata that may have been cut out of a value.

    They are needed because neither a number nor a Chinese name is written in words that could be compared.
    """
    words = words_of_name(text)
    whole = "".join(words)
    if not whole.isascii() or (whole.isdigit() and len(whole) >= _SHORTEST_WORD):
        yield whole
    for word in words:
        if word.isdigit() and len(word) >= _SHORTEST_GLUED:
            yield word


class _SubstringSet:
    """Finds many short strings in a text, in a time that does not grow with their number."""

    def __init__(self, needles: Iterable[str]) -> None:
        self._needles = set(needles)
        self._lengths = set(map(len, self._needles))

    def inside(self, text: str) -> Iterator[str]:
        """Yields each of the strings as often as it occurs in the text."""
        for length in self._lengths:
            for start in range(len(text) - length + 1):
                if (piece := text[start : start + length]) in self._needles:
                    yield piece


def _digests_among(metadata: Iterable[str], document: Document) -> set[str]:
    """Returns the pieces of metadata that hold a hash of a value or of the text, or the start of one.

    Such a hash would confirm a guess at what was hashed.
    """
    suspects = {text: runs for text in metadata if (runs := _DIGEST.findall(text.lower()))}
    if not suspects:
        return set()
    values = _values_of(document)
    lengths = {len(run) for runs in suspects.values() for run in runs}
    beginnings: set[str] = set()
    for secret in {document.text, *values, *map(str.lower, values)}:
        for name in ("md5", "sha1", "sha256"):
            digest = hashlib.new(name, secret.encode(errors="replace"), usedforsecurity=False).hexdigest()
            beginnings.update(digest[:length] for length in lengths)
    return {text for text, runs in suspects.items() if not beginnings.isdisjoint(runs)}
