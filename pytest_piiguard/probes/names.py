"""Makes the probes of names, for a guard that hides a value because of the key that it stands under.

The corpus `fields` has common names, and few of them in each place. A team's own `loyalty_pin` is in no
corpus. So this search tries the guard's own words as keys, together with the common names:

1. Collect the guard's words: the short strings that it can reach, and what its patterns spell out.
2. Put a made-up value under each word, in the few places where most guards look. The guard *knows* a word if
   it hides the value there, and leaves the same value alone under a harmless name.
3. Try the words that it knows in every spelling, and a few of them in every place and with odd values.

Every text in which the value is hidden becomes a probe. A word that the guard has loaded is private, so it
becomes a reference, which holds only its shape.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import starmap
from random import Random
from typing import NamedTuple

from ..corpus.generate.fields import (
    CHARACTERS,
    NUMBER,
    SPELLINGS,
    Place,
    Placed,
    commonest_names,
    made_up,
    names_in,
    place_of,
    places,
    spelt,
)
from ..text.folding import words_of_name
from ..text.offsets import united
from .asking import BETWEEN, GuardedDetector, Stop, letters_in
from .drawing import Drawer, DrawOptions
from .holes import with_holes
from .loaded.entries import spells
from .loaded.references import Ask, Count, Filler, Reference, count
from .patterns import LivePattern, Patterns, Word
from .results import Probe, SearchResult
from .tree import goals_of

COMMON = "the common names"
LOADED = "the names that the detector loads"
"""These are the origins of the probes that are not named after a list or a pattern in the source code."""

_NAME = re.compile(r"(?=.*[^\W\d_])[\w.\[\]-][\w .\[\]-]{1,59}")
_WILDCARDS = "*% "
_HARMLESS = "colour"
_FIRST_PLACES = (("dict", "plain"), ("setting", "equals"), ("query_string", "url"), ("header_line", "plain"))
_MOST_OWN_WORDS = 1_000
_MOST_DRAWS = 200
_IN_EVERY_SPELLING = 40
_IN_EVERY_PLACE = 3
_VALUE = "Tovaki47dumero"


class _Known(NamedTuple):
    """Is a name under which the guard hides a value, with the first place in which it does."""

    word: Word
    place: Place


def own_words(patterns: Patterns) -> list[Word]:
    """Lists the guard's words that could be keys. One that stands in source code counts as written."""
    words: dict[str, Word] = {}
    for word in [
        *(one for pattern in patterns.live for one in _spelt_by(pattern, patterns)),
        *patterns.words,
    ]:
        text = word.text.strip(_WILDCARDS)
        if _NAME.fullmatch(text) and (text not in words or words[text].is_loaded > word.is_loaded):
            words[text] = word._replace(text=text)
    return list(words.values())


def search_names(detector: GuardedDetector, patterns: Patterns) -> SearchResult:
    """Makes the probes of names. If the detector's budget ends the search, what it has found stands."""
    search = _NameSearch(detector, patterns)
    with suppress(Stop):
        detector.start()
        search.run()
    return SearchResult(list(search.probes.values()), list(search.references.values()), calls=detector.calls)


def count_names(reference: Reference, filler: Filler, ask: Ask) -> Count:
    """Counts the loaded names of one shape that the guard knows. Each goes alone, since each is a payload."""
    return count(reference, filler, lambda text: () if BETWEEN in text else ask(text))


def filler_of_names(patterns: Patterns) -> Filler:
    """Returns what fills the references of names with the guard's words."""
    return Filler([], [word.text for word in own_words(patterns)])


class _NameSearch:
    """Tries names on one guard, and keeps the texts in which it hides the value."""

    def __init__(self, detector: GuardedDetector, patterns: Patterns) -> None:
        self._detector, self._patterns = detector, patterns
        self.probes: dict[str, Probe] = {}
        self.references: dict[str, Reference] = {}

    def run(self) -> None:
        first = [
            one for one in starmap(place_of, _FIRST_PLACES) if not self._hides(one.around(_HARMLESS, _VALUE))
        ]
        commonest = [Word(spelt(name.words, "snake"), COMMON) for name in commonest_names()]
        known = self._known_among(commonest[:_IN_EVERY_PLACE], first)
        own = own_words(self._patterns)[:_MOST_OWN_WORDS]
        known += self._known_among(own, first)
        if not known:
            return
        where = list(dict.fromkeys(one.place for one in known))[:2]
        common = [Word(spelt(name.words, "snake"), COMMON) for name in names_in("en")]
        known = [*self._known_among(commonest, where), *known, *self._known_among(common, where)]
        public = list({one.word.text: one for one in known if not one.word.is_loaded}.values())
        for word, place in public[:_IN_EVERY_SPELLING]:
            for spelling in SPELLINGS:
                self._try(word, place, spelt(" ".join(words_of_name(word.text)), spelling))
        # One name for each list or pattern, since each may have code of its own around it.
        by_origin = {one.word.origin: one for one in reversed(public)}
        for word, place in dict.fromkeys(
            [*public[:_IN_EVERY_PLACE], *list(by_origin.values())[-_IN_EVERY_PLACE:]]
        ):
            self._with_odd_values(word, place)
            self._in_every_place(word, with_odd_values=word == public[0].word)

    def _known_among(self, words: Sequence[Word], where: Sequence[Place]) -> list[_Known]:
        known = []
        for word in words:
            place = next((one for one in where if self._try(word, one, word.text)), None)
            known += [_Known(word, place)] if place else []
        return known

    def _in_every_place(self, word: Word, with_odd_values: bool) -> None:
        for place in places():
            value = made_up(NUMBER, Random(0)) if place.value_type == "number" else _VALUE
            if not place.takes_a_name or self._hides(place.around(_HARMLESS, value)):
                continue
            if self._try(word, place, word.text, value) and with_odd_values:
                self._with_odd_values(word, place)

    def _with_odd_values(self, word: Word, place: Place) -> None:
        for characters, pattern in CHARACTERS.items():
            if place.can_hold(characters):
                self._try(word, place, word.text, made_up(pattern, Random(0)))

    def _try(self, word: Word, place: Place, key: str, value: str = _VALUE) -> bool:
        """Puts a value under a key, and keeps the text if the guard hides any of the value."""
        self._detector.origin = word.origin
        placed = place.around(key, value)
        text = placed.text
        if not (hidden := self._hides(placed)):
            return False
        masked = tuple(united((at, at + 1) for at in hidden))
        if not word.is_loaded:
            self.probes.setdefault(text, Probe(text, masked, word.origin))
            return True
        shape, at = place.around(with_holes(key), value).text, place.text.index("NAME")
        holes = ((at, at + len(key)),)
        self.references.setdefault(
            shape, Reference(shape, masked, holes, LOADED, with_holes(key), is_entry=True)
        )
        return True

    def _hides(self, placed: Placed) -> set[int]:
        """Returns the offsets of those letters and digits of the value that the guard hides."""
        text, start, end = placed
        return letters_in(text, [(start, end)]) & letters_in(text, self._detector.ask(text))


def _spelt_by(pattern: LivePattern, patterns: Patterns) -> Iterator[Word]:
    """Yields the shortest match for each alternative of a pattern, and for each count and separator in it."""
    if pattern.regex.recognizer or not spells(pattern.root):
        return
    names = {one.regex.source: one.regex.name for one in patterns.readable if not one.is_loaded}
    drawer = Drawer(pattern.root, Random(0))
    goals = [one for one in goals_of(pattern.root) if one.number < 2 or one.kind == "alternative"]
    for goal in [one for one in goals if one.kind != "member" or one.text in "_-. "][:_MOST_DRAWS]:
        text = "".join(drawer.draw(goal, DrawOptions(shortest=True)))
        yield Word(text, names.get(pattern.regex.source, LOADED), pattern.is_loaded)
