"""Finds the metadata of private documents that gives one of their values away.

Ids, tags and file names are printed and stored, but an id may be `Whitfield_Nora`, and a tag `surname =
"Kowalska"`. One rule decides for all of them, once, when the corpus is read. A piece of metadata is hidden if
it repeats a part of one of its own document's values, is a hash of such a value or of the text, or names a
whole value of any document.
"""

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache

from ..model import Document
from ..text.characters import shape_of
from ..text.folding import words_of_name

_SHORTEST_WORD = 3
"""Shorter words and numbers, such as "f" or "no", match by chance."""
_SHORTEST_GLUED = 5
"""A word or a number this long does not match by chance even inside another, as in "nwhitfield"."""
_MOST_WORDS = 3
_FEW = 50

_DIGEST = re.compile("[0-9a-f]{8,}")


def with_metadata_hidden(documents: Sequence[Document]) -> list[Document]:
    """Returns the documents with `Document.hidden` filled in.

    An id that gives a value away is taken out of use, and moves to `Document.hidden_id`.
    """
    is_named = lru_cache(maxsize=4096)(CorpusValues(documents).named_by)
    checked = []
    for document in documents:
        metadata = _metadata_of(document)
        hidden = repeating(metadata, _values_of(document)) | _digests_among(metadata, document)
        hidden.update(filter(is_named, metadata))
        if document.id in hidden:
            document = document._replace(id="", hidden_id=document.id)
        if hidden:
            document = document._replace(hidden={text: shape_of(text) for text in hidden})
        checked.append(document)
    return checked


class CorpusValues:
    """Holds the values of a whole corpus, since one document's id may name the person of another.

    A large corpus has nearly every word in some value, so only whole values count: those of two or three
    words, in any order, and long numbers.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents

    @cached_property
    def _values(self) -> set[str | tuple[str, ...]]:
        """Gives the long numbers, and the sorted words of each name."""
        values: set[str | tuple[str, ...]] = set()
        texts = {one.text[span.start : span.end] for one in self._documents for span in one.spans}
        for words in map(words_of_name, texts):
            whole = "".join(words)
            if len(whole) <= _SHORTEST_GLUED:
                continue
            if whole.isdigit():
                values.add(whole)
            elif 1 < len(words) <= _MOST_WORDS:
                values.add(tuple(sorted(words)))
        return values

    def named_by(self, text: str) -> bool:
        """Tells whether a text, such as an id or a file's name, holds one of the values."""
        words = words_of_name(text)
        digits = "".join(filter(str.isdigit, words))
        if len(digits) > _SHORTEST_GLUED and not self._values.isdisjoint([*words, digits]):
            return True
        for count in range(2, _MOST_WORDS + 1):
            for first in range(len(words) - count + 1):
                if tuple(sorted(words[first : first + count])) in self._values:
                    return True
        return False


def _values_of(document: Document) -> set[str]:
    return {document.text[span.start : span.end] for span in document.spans}


def _metadata_of(document: Document) -> set[str]:
    """Returns all that may be printed of a document: its id, its file, its tags and its kinds of negative."""
    metadata = {document.id, document.file, *document.tags, *document.tags.values()}
    for span in document.spans:
        if span.tags:
            metadata.update(span.tags, span.tags.values())
    for negative in document.negatives:
        metadata.update([negative.kind], negative.tags, negative.tags.values())
    return metadata - {""}


def repeating(metadata: Collection[str], secrets: Iterable[str]) -> set[str]:
    """Returns the pieces of metadata that repeat one of the secrets, or a telling part of one."""
    whole_values: set[str] = set()
    value_words: set[str] = set()
    for words in map(words_of_name, secrets):
        whole_values.add("".join(words))
        value_words.update([word for word in words if len(word) >= _SHORTEST_WORD])
    whole_values.discard("")
    long_parts = _SubstringSet([one for one in whole_values | value_words if len(one) >= _SHORTEST_GLUED])

    parts = {text: _parts_of(text) for text in metadata}
    all_pieces = _SubstringSet([piece for _, _, pieces in parts.values() for piece in pieces])
    pieces_in_values = set(all_pieces.inside(" ".join(whole_values)))

    found = set()
    for text, (words, whole, pieces) in parts.items():
        if (
            whole in whole_values
            or not value_words.isdisjoint(words)
            or long_parts.inside(whole)
            or not pieces_in_values.isdisjoint(pieces)
        ):
            found.add(text)
    return found


@lru_cache(maxsize=4096)
def _parts_of(text: str) -> tuple[tuple[str, ...], str, list[str]]:
    """Returns the words of some metadata, all of them joined, and what may have been cut out of a value.

    The last are needed because neither a number nor a Chinese name is written in words.
    """
    words = words_of_name(text)
    whole = "".join(words)
    pieces = [word for word in words if word.isdigit() and len(word) >= _SHORTEST_GLUED]
    if not whole.isascii() or (whole.isdigit() and len(whole) >= _SHORTEST_WORD):
        pieces.append(whole)
    return words, whole, pieces


class _SubstringSet:
    """Finds many short strings in a text, in a time that does not grow with their number."""

    def __init__(self, needles: Sequence[str]) -> None:
        self._needles = needles

    @cached_property
    def _by_length(self) -> tuple[set[str], set[int]]:
        return set(self._needles), set(map(len, self._needles))

    def inside(self, text: str) -> list[str]:
        """Returns those of the strings that occur in the text."""
        if len(self._needles) <= _FEW:
            return [needle for needle in self._needles if needle in text]
        needles, lengths = self._by_length
        pieces = (text[at : at + length] for length in lengths for at in range(len(text) - length + 1))
        return list(needles.intersection(pieces))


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
