"""Describes how one guard writes, and finds its placeholders in a reply.

A *placeholder* is what stands in for many different values. It is a *constant* such as <email>, or a *frame*
such as <email_17> or tok_9f3a, whose *filling* varies. `learning` finds both. Where nothing is known,
whatever stands in brackets is a guess, which holds as long as it is not like the text that it replaced.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from ..entities import LABEL_WORDS
from ..model import Edit
from ..text.offsets import overlapping, written_over
from .alignment import TAG
from .edits import BRACKETED, shared_end, shared_start
from .words import keys_of, letters_of, weight

_BARE_TAG = r"(?<![A-Z])[A-Z]{3,}+(?:(?:_[A-Z]+)*[_-][0-9]{1,6}|(?:_[A-Z]+)+)(?![^\W_])"
"""This matches a tag without brackets, such as EMAIL_ADDRESS or PHONE-2."""
_GUESSES = re.compile(rf"(?P<mask>[*•●█▇▓■✱×]+|##+)|{BRACKETED.pattern}|(?P<bare>{_BARE_TAG})")
PIECE = re.compile(r"""[^\s"',;=|]+""")
"""This matches the pieces of the other strings in a result, such as a key, a word or a URL."""

_CONTEXT = 4
_LONGEST_FILLING = 200
_LETTERS = re.compile(r"(?<![^\W_])[^\W\d_]+(?=\d*(?![^\W_]))")
"""This matches a word of letters, which may have a counter at its end."""
_LETTERS_OR_DIGITS = re.compile(r"\d+|\D+")
_SHORT_WORD = 4
_TELLING_RUN = 6
_TELLING_END = 4
"""A filling that starts or ends with this many characters of a value has them from the value.

In its middle it takes a longer run.
"""


class Kind(Enum):
    """Says how a placeholder is known, and so how far it can be trusted."""

    CONSTANT = auto()
    """It is learned, or is a run of stars, and says nothing of the value."""
    FRAME = auto()
    """Its frame is learned. Its filling is a counter or a token, but may yet be a hash."""
    GIVEN = auto()
    """The config names it. Its filling may be anything, even the value."""
    GUESSED = auto()
    """It only looks like one."""


class Placeholder(NamedTuple):
    """Holds the range of one placeholder in a reply."""

    start: int
    end: int
    kind: Kind
    filling: str = ""


@dataclass(frozen=True)
class Style:
    """Holds all that is known of how a guard writes. `Style()` knows nothing."""

    given: Sequence[str] = ()
    """These are the placeholders that the config names, with * for what varies."""
    last_four: bool = False
    """A policy lets it leave the last four digits of some numbers."""
    hashes: bool = False
    """A policy lets it leave an unkeyed hash."""

    constants: Sequence[str] = ()
    frames: Sequence[str] = ()
    """These are regular expressions. The one group of each, if it has one, is the filling."""
    own_pieces: frozenset[str] = frozenset()
    """It writes these elsewhere in its result, whatever the text."""
    passes_text: bool = False
    """Some text came through it, so it does not answer everything with an error message."""
    answers_alike: bool = False
    """It gave one reply for all of the sample, so no further reply of it can tell anything."""
    writes_in_place: bool = False
    """It was seen to replace a part of a text, and to keep the rest."""
    writes_fakes: bool = False
    """It replaces values by words or numbers that fit no placeholder, and may be like a value by chance."""
    varies: bool = False
    """It gave two different replies for the same text."""

    def placeholders_in(self, text: str, reply: str) -> list[Placeholder]:
        """Returns the placeholders of a reply in order. What the text had in the same place is not one."""
        known = [self._known(match) for match in _added(self._pattern, text, reply)] if self._pattern else []
        rest = written_over(reply, ((start, end, "\n" * (end - start)) for start, end, _, _ in known))
        guessed = []
        for match in _added(_GUESSES, text, rest, reply):
            if match["mask"]:
                guessed.append(Placeholder(*match.span(), Kind.CONSTANT))
            elif not match["bare"] or all(key in LABEL_WORDS or key.isdigit() for key in keys_of(match[0])):
                guessed.append(Placeholder(*match.span(), Kind.GUESSED, match[0]))
        return sorted(known + guessed) if known and guessed else known or guessed

    def placeholders_among(self, edits: Sequence[Edit], found: Sequence[Placeholder]) -> list[Placeholder]:
        """Returns the known placeholders that fill an edit, and were not `found` in the reply as a whole.

        A cipher text runs into a + or a / that stands beside it, so only the edit shows where it ends.
        """
        more, places, shift = [], [one[:2] for one in found], 0
        for start, end, new in edits:
            low = start + shift
            match = self._pattern.fullmatch(new) if self._pattern and start < end else None
            if match and not overlapping(places, low, low + len(new)):
                more.append(self._known(match)._replace(start=low, end=low + len(new)))
            shift += len(new) - (end - start)
        return more

    def is_given(self, reply: str) -> bool:
        """Tells whether a reply is nothing but a placeholder that the config names."""
        return any(reply == one or re.fullmatch(_expression_for(one), reply) for one in self.given)

    def writes(self, reply: str) -> bool:
        """Tells whether a reply has a placeholder that was learned, or a run of stars, and no other word."""
        return bool((self._pattern and self._pattern.search(reply)) or "***" in reply) and self.explains(
            reply
        )

    def explains(self, new: str) -> bool:
        """Tells whether a string has no letter or digit outside the known placeholders."""
        return not keys_of(self._pattern.sub(" ", new) if self._pattern else new)

    def is_a_fake(self, new: str, old: str) -> bool:
        """Tells whether a replacement has a word that is no placeholder, no mask and not its value's."""
        rest, letters = (
            BRACKETED.sub(" ", self._pattern.sub(" ", new) if self._pattern else new),
            letters_of(old),
        )
        words = (word for word in keys_of(rest) if word not in letters)
        return any(len(set(word)) > 1 or weight(word) > len(word) for word in words)

    def without_constants(self, new: str) -> str:
        """Leaves only the fillings of the known placeholders in a string."""
        return (
            self._pattern.sub(lambda match: f" {self._known(match).filling} ", new) if self._pattern else new
        )

    def telling_part(self, placeholder: Placeholder, old: str) -> str:
        """Returns what of a placeholder may give away the text that it replaced, or "" if nothing does.

        Of a guess, that leaves out the words of the known placeholders, and the usual names of entities.
        """
        _, _, kind, filling = placeholder
        if kind is Kind.GIVEN:
            return filling if _is_like(filling, old) or is_telling_filling(filling, old, 1, 2) else ""
        if kind is not Kind.GUESSED:
            return filling if kind is Kind.FRAME and is_telling_filling(filling, old) else ""
        others = [key for key in keys_of(filling) if key not in self._own_words]
        rest = _LETTERS.sub(lambda word: "" if letters_of(word[0]) in self._own_words else word[0], filling)
        ends = [key for key in others if is_telling_filling(key, old)]
        if not (others and (ends or _is_like(rest, old) or is_telling_filling(rest, old))):
            return ""
        return filling if TAG.fullmatch(filling) else " ".join([rest, *ends])

    @cached_property
    def _own_words(self) -> frozenset[str]:
        return LABEL_WORDS.union(*(keys_of(one) for one in self.constants if BRACKETED.fullmatch(one)))

    def without_own_pieces(self, string: str) -> str:
        """Blanks what the guard always writes in another string, such as the URL of its manual."""
        if not self.own_pieces:
            return string
        return PIECE.sub(lambda piece: "" if piece[0] in self.own_pieces else piece[0], string)

    def _known(self, match: re.Match[str]) -> Placeholder:
        fillings = [one for one in match.groups() if one is not None]
        if not fillings:
            return Placeholder(*match.span(), Kind.CONSTANT)
        is_given = (match.lastindex or 0) <= sum(one.count("*") for one in self._given_frames)
        return Placeholder(*match.span(), Kind.GIVEN if is_given else Kind.FRAME, " ".join(fillings))

    @cached_property
    def _given_frames(self) -> list[str]:
        return [one for one in self.given if "*" in one and one.strip("*")]

    @cached_property
    def _pattern(self) -> re.Pattern[str] | None:
        """Gives one expression for all known placeholders.

        Of two that start alike, the longer comes first.
        """
        constants = {*self.constants, *self.given}.difference(self._given_frames)
        choices = [*map(_expression_for, self._given_frames), *self.frames]
        choices += map(re.escape, sorted(constants, key=lambda one: (-len(one), one)))
        return re.compile("|".join(choices)) if choices else None


def _expression_for(given: str) -> str:
    """Turns a placeholder of the config into an expression. A * at either end stands for one word."""
    parts = [re.escape(part) for part in given.split("*")]
    expression = parts[0]
    for number, part in enumerate(parts[1:], 1):
        is_open = not part or (number == 1 and not parts[0])
        expression += (
            rf"(\w{{0,{_LONGEST_FILLING}}}){part}" if is_open else f"(.{{0,{_LONGEST_FILLING}}}?){part}"
        )
    return expression


def starred(reply: str, placeholders: Sequence[Placeholder]) -> str:
    """Writes three stars over each placeholder, so that an alignment does not see its words."""
    return written_over(reply, ((start, end, "***") for start, end, _, _ in placeholders))


def _added(pattern: re.Pattern[str], text: str, searched: str, reply: str = "") -> list[re.Match[str]]:
    """Returns the matches in a reply, except those that the text has too, beside the same characters."""
    matches = list(pattern.finditer(searched))
    own = {one for match in pattern.finditer(text) for one in _in_context(text, match)} if matches else None
    return [one for one in matches if own.isdisjoint(_in_context(reply or searched, one))] if own else matches


def _in_context(string: str, match: re.Match[str]) -> Iterator[tuple[str, str]]:
    start, end = match.span()
    yield string[max(start - _CONTEXT, 0) : start], match[0]
    yield match[0], string[end : end + _CONTEXT]


def _is_like(new: str, old: str) -> bool:
    """Tells whether a tag has a word of a text, a few of its letters in a row, or its initials."""
    words, keys = [part for key in keys_of(new) for part in _LETTERS_OR_DIGITS.findall(key)], keys_of(old)
    if any(word in keys and not word.isdigit() and weight(word) > 1 for word in words):
        return True
    spaced_out = "".join(word for word in words if len(word) < 3 and not word.isdigit())
    return any(is_made_of(word, "".join(keys)) for word in (*words, spaced_out))


def is_made_of(word: str, letters: str) -> bool:
    """Tells whether a word has three of some letters in a row, or picks from them as initials do."""
    if 1 < len(word) <= _SHORT_WORD and not word.isdigit():
        remaining = iter(letters)
        if all(letter in remaining for letter in word):
            return True
    return any(word[at : at + 3] in letters for at in range(len(word) - 2))


def is_telling_filling(
    filling: str, old: str, at_start: int = _TELLING_END, at_end: int = _TELLING_END
) -> bool:
    """Tells whether a filling has so much of a value's start or end, a long word of it or its initials."""
    if len(filling) < min(at_start, at_end) and filling.isdigit():
        return False
    new_keys, old_keys = keys_of(filling), keys_of(old)
    new, letters = "".join(new_keys), "".join(old_keys)
    if shared_start(new, letters) >= at_start or shared_end(new, letters) >= at_end:
        return True
    initials = new.rstrip("0123456789")
    if (
        len(initials) > 1
        and initials.isalpha()
        and (initials in old_keys or initials == "".join(key[0] for key in old_keys))
    ):
        return True
    has_a_run = any(new[at : at + _TELLING_RUN] in letters for at in range(len(new) - _TELLING_RUN + 1))
    return has_a_run or any(len(key) >= _TELLING_END and key in old_keys for key in new_keys)
