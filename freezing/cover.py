"""Chooses the quick part of a corpus when it is frozen, to have the most variety in a tenth of the text.

Variety is measured in *traits*, such as an entity, a tag or the shape of a value. Documents are taken
greedily, by the worth of the traits that they add for their length. The choice looks only at the documents
and their labels, never at what a detector makes of them.
"""

import heapq
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

from pytest_piiguard.corpus.base import entities_in
from pytest_piiguard.corpus.store import (
    CORPORA,
    QUICK_FILE,
    frozen_versions,
    manifest_of,
    open_frozen,
    quick_ids,
)
from pytest_piiguard.errors import CorpusError
from pytest_piiguard.model import Document, Negative, Span
from pytest_piiguard.text.characters import shape_of

from .files import write_quick_ids

SHARE = 0.1
LONG = 5000
"""A text of this many characters outruns a window of 512 tokens, and the usual limits of a service."""

# What a trait is worth. One of a higher rank outweighs many of the next.
_NAME, _TAG, _CROSSED, _SHAPE = 1e6, 30.0, 3.0, 1.0
_RECURRING = 5
"""A shape in fewer documents is an accident of a random value, such as a password, and no trait."""
_SEEN_ELSEWHERE = 0.25
"""A trait keeps this part of its worth, however many other languages cover it."""


class Trait(NamedTuple):
    """Names something that a document shows, such as a PESEL, or a PESEL with `spelling=dashed`."""

    worth: float
    name: str
    detail: str = ""


def freeze_quick_parts() -> None:
    """Gives a quick part to each frozen version that has none."""
    for version in chain.from_iterable(frozen_versions().values()):
        folder = CORPORA / version
        if not (folder / QUICK_FILE).exists():
            write_quick_ids(folder, _part_of(version))


def _part_of(version: str) -> dict[str, list[Document]]:
    """Chooses the quick part of a frozen version, for each language.

    A version that includes another keeps that one's part, and takes a part of what it adds.
    """
    corpus = open_frozen(version)
    languages = {language: corpus.documents(language) for language in corpus.entities}
    if not (included := manifest_of(version).get("includes")):
        return choose_quick(languages)
    kept, added = {}, {}
    for language, documents in languages.items():
        earlier = open_frozen(included).documents(language)
        kept[language] = [one for one in earlier if one.id in quick_ids(included)[language]]
        added[language] = documents[len(earlier) :]
    return {language: kept[language] + part for language, part in choose_quick(added).items()}


def choose_quick(languages: Mapping[str, Sequence[Document]]) -> dict[str, list[Document]]:
    """Returns the documents of each language's quick part.

    A part holds every entity, so a quick run has the items of a full one. Where not all else fits, a language
    prefers what those before it left out.
    """
    elsewhere: Counter[Trait] = Counter()
    parts = {}
    for language, documents in languages.items():
        cover = _Cover(documents, elsewhere)
        cover.take_a_long_document()
        while cover.take_new_traits():  # what room is left goes to a second example of each, and so on
            cover.forget_traits()
        parts[language] = [one for one in documents if one.id in cover.taken]
        if lacking := set(entities_in(documents)).difference(entities_in(parts[language])):
            raise CorpusError(f"a tenth of the {language!r} text has no room for {min(lacking)}")
        elsewhere.update(cover.all_traits())
    return parts


class _Cover:
    """Covers one language's traits greedily, within its share of the text. `taken` holds the chosen ids."""

    def __init__(self, documents: Sequence[Document], elsewhere: Counter[Trait]) -> None:
        self._documents = {one.id: one for one in documents}
        self._traits = {one.id: set(traits_of(one)) for one in documents}
        counts = Counter(chain.from_iterable(self._traits.values()))
        rare_shapes = {one for one, count in counts.items() if one.worth == _SHAPE and count < _RECURRING}
        for traits in self._traits.values():
            traits -= rare_shapes
        self._elsewhere = elsewhere
        self._room = int(SHARE * sum(len(one.text) for one in documents))
        self._covered: set[Trait] = set()
        self.taken: set[str] = set()

    def take_a_long_document(self) -> None:
        """Takes the shortest of the long documents, if it leaves a quarter of the room to the rest."""
        fitting = [one for one in self._documents.values() if LONG <= len(one.text) <= 0.75 * self._room]
        if fitting:
            self._take(min(fitting, key=lambda one: len(one.text)).id)

    def take_new_traits(self) -> bool:
        """Takes what has the most new worth for its length until nothing fits. Tells whether it took any."""
        before = len(self.taken)
        queue = [self._rank(id) for id in self._documents if id not in self.taken]
        heapq.heapify(queue)
        while queue:
            _, _, id = stale = heapq.heappop(queue)
            if len(self._documents[id].text) > self._room or self._traits[id] <= self._covered:
                continue
            if (rank := self._rank(id)) == stale:  # ranks only get worse, so no other can be better
                self._take(id)
            else:
                heapq.heappush(queue, rank)
        return len(self.taken) > before

    def forget_traits(self) -> None:
        """Makes every trait count as new again, so that the next pass takes another example of each."""
        self._covered.clear()

    def all_traits(self) -> set[Trait]:
        """Returns the traits of all the documents that were taken."""
        return set().union(*(self._traits[id] for id in self.taken))

    def _take(self, id: str) -> None:
        self.taken.add(id)
        self._covered |= self._traits[id]
        self._room -= len(self._documents[id].text)

    def _rank(self, id: str) -> tuple[float, bytes, str]:
        """Returns a sort key that is lowest for the best document.

        A hash breaks ties, so that no part of the file is favoured.
        """
        worth = 0.0
        for trait in sorted(self._traits[id] - self._covered):
            novelty = (1 - _SEEN_ELSEWHERE) / (1 + self._elsewhere[trait])
            worth += trait.worth * (_SEEN_ELSEWHERE + novelty)
        return -worth / max(1, len(self._documents[id].text)), sha256(id.encode()).digest(), id


def traits_of(document: Document) -> Iterator[Trait]:
    """Yields the traits of a document: its own tags, and those of each value and hard negative."""
    for name, value in document.tags.items():
        yield Trait(_TAG, "document", f"{name}={value}")
    for span in document.spans:
        yield from _traits_of_mark(span.entity, "value", span, document)
    for negative in document.negatives:
        yield from _traits_of_mark(f"not {negative.kind}", "negative", negative, document)


def _traits_of_mark(name: str, sort: str, mark: Span | Negative, document: Document) -> Iterator[Trait]:
    """Yields a mark's name, each of its tags both alone and with that name, and the shape of its text."""
    yield Trait(_NAME, name)
    for tag, value in mark.tags.items():
        yield Trait(_TAG, sort, f"{tag}={value}")
        yield Trait(_CROSSED, name, f"{tag}={value}")
    shape = shape_of(document.text[mark.start : mark.end])
    yield Trait(_SHAPE, name, re.sub(r"(.)\1+", r"\1", shape))
