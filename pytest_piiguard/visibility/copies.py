"""Finds the stretches that are gone from their place in a reply, and can be read all the same.

Such a *copy* may be an encoding or a hash that replaced the value, or may stand anywhere else in the result,
as in an added field. `Copies` decodes every string that a guard wrote, and looks in all of them at once.
"""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain, islice
from typing import NamedTuple

from ..model import Copy, Edit, Range
from ..text.characters import is_punctuation
from ..text.offsets import overlapping, united
from .decoding import DECODERS, layers, short_base64
from .disguises import CERTAIN, Looks, Tokens, encodings_of, hashes_of
from .edits import shared_end, shared_start
from .words import Words, keys_of, letters_of, weight

PLAIN = "visible"
ELSEWHERE = "elsewhere in the result"

_RUN = 8
"""No other string has by chance this many characters in a row, counted from the start of a word."""
_FEWEST_LETTERS, _FEWEST_DIGITS = 3, 4
_SHORTEST_ENCODING = 6
"""A shorter encoding must stand apart, since any cipher text may hold it."""
_DECODED = 12
"""The decoders find a value of so many characters. The encodings of a shorter one are computed."""
_LONGEST_VALUE = 2_000
_MOST_PARTS = 16
_BLOCK = 20_000
"""Long strings are searched this many characters at a time, which bounds the memory."""
_SHOWN = 120

_NAMED_DECODERS = [decoder for decoder in DECODERS if decoder.form]
_MAY_BE_DISGUISED = re.compile(
    r"[0-9a-fA-F]{6}|\d[:. -][0-9a-f]{2,4}[:. -]|[a-z]{12}|[A-Z]{7}|[a-z][A-Z0-9]|[A-Z]\d|\d[A-Za-z]"
    r"|[=!-&(-+;?@^`~|]"
)
_MAY_BE_ENCODED = re.compile(r"[\\%&=\[]|[A-Za-z0-9+/_-]{11}|\w\w[ :,-]\w\w[ :,-]\w\w|\w{4} \w{4} \w{4}|0x")
_MAY_BE_BASE32 = re.compile(r"[G-Z][A-Z0-9]{11}|[g-z][a-z0-9]{11}")
_MASK_BEFORE_DIGITS = re.compile(r"x{2,}(?=\d)")
_EXOTIC = re.compile(r"[!#$%&*;?@^`~|]")
"""Base85 has such characters, and no decoder of ours."""
_CLOCK = re.compile(r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?|\b\d{10}\.\d+")
"""This matches a timestamp. One that the guard added would match a value at times, and fail a sound build."""
_TOKEN = re.compile(r"[A-Za-z0-9+/_-]+")
_PART = re.compile(r"\S+")


class _Source(NamedTuple):
    """Says in which form, and in which string, something was read."""

    how: str
    string: str
    """This is empty for a string that stands in a value's place, since the edits show those."""


class _Form(NamedTuple):
    """Holds the keys of a string's words after some decoding, and those that no plainer form of it has."""

    how: str
    keys: Sequence[str]
    words: set[str]


class _Others:
    """Holds the other strings of a result that may have a disguise."""

    def __init__(self, strings: Sequence[str]) -> None:
        self.strings = strings

    @cached_property
    def by_token(self) -> dict[str, str]:
        """Maps each of their tokens to its surroundings, for a failure to show."""
        found = (token for string in self.strings for token in _TOKEN.finditer(string))
        return {
            one[0]: one.string[max(one.start() - _SHOWN // 3, 0) :][:_SHOWN]
            if len(one.string) <= _BLOCK
            else one[0]
            for one in found
        }

    def showing(self, start: str) -> str:
        """Returns the surroundings of the token with the start of a hash, if it is an early one."""
        tokens = islice(self.by_token.items(), _BLOCK // _SHOWN)
        return next((shown for token, shown in tokens if start[:_FEWEST_DIGITS] in token.lower()), "")


class Copies:
    """Searches what a guard wrote for the stretches of one text.

    `written` are its edits, without those that are only constant placeholders, and `elsewhere` are the other
    strings of its result. With `hashes`, an unkeyed hash is allowed, and so is not looked for.
    """

    def __init__(self, text: str, written: Sequence[Edit], elsewhere: Iterable[str], hashes: bool) -> None:
        self._text, self._written, self._allows_hashes = text, written, hashes
        strings = list(elsewhere)
        one_by_one = "".join(one for one in strings if len(one) == 1)  # as in list(value)
        self._elsewhere = [
            _without_added_clock(text, one) for one in dict.fromkeys([*strings, one_by_one]) if one
        ]

    def among(self, hidden: Sequence[Range], values: Sequence[Range] = ()) -> list[Copy]:
        """Returns the copies of some hidden stretches.

        `values` are where the text's values are known to stand. A guard may have hashed each of those apart.
        """
        if not (self._written or self._elsewhere):
            return []
        stretches = united([*hidden, *(edit[:2] for edit in self._written if edit.start < edit.end)])
        found = [*self._disguised(stretches, values), *self._decoded(stretches, values)]
        kept: list[Copy] = []
        for copy in sorted(found, key=lambda one: (one.start, -one.end, one.is_faint)):
            adds_something = not kept or copy.end > kept[-1].end or kept[-1].is_faint > copy.is_faint
            if adds_something:
                kept.append(copy)
        return kept

    def _disguised(self, stretches: Sequence[Range], values: Sequence[Range]) -> Iterator[Copy]:
        """Yields the values whose hash, or whose whole encoding, stands in their place or anywhere else."""
        others = _Others([one for one in self._elsewhere if _MAY_BE_DISGUISED.search(one)])
        own_text = {edit[:2]: edit.text for edit in self._written if _MAY_BE_DISGUISED.search(edit.text)}
        if not (others.strings or own_text):
            return
        everything = "\n".join([*others.strings, *own_text.values()])
        anywhere, looks = Tokens(everything), Looks.of(everything)
        for place in dict.fromkeys([*own_text, *stretches]):
            new = own_text.get(place, "")
            in_place = anywhere if new == everything else Tokens(new)
            for start, end in self._candidates(place, new, values):
                value = self._text[start:end]
                hashes = {} if self._allows_hashes else hashes_of(value, looks)
                if found := in_place.first_of(hashes, in_place=True):
                    yield Copy(start, end, f"as {found.form}", "", len(found.text) < CERTAIN)
                elif in_place is not anywhere and (
                    found := anywhere.first_of(hashes, in_place=len(everything) <= _SHOWN)
                ):
                    how, shown = f"as {found.form} {ELSEWHERE}", others.showing(found.text)
                    yield Copy(start, end, how, shown, len(found.text) < CERTAIN)
                if len(value) < _DECODED or _EXOTIC.search(new) or _MAY_BE_BASE32.search(new):
                    yield from _encoded(start, end, value, new, others)

    def _candidates(self, place: Range, new: str, values: Sequence[Range]) -> list[Range]:
        """Lists the ranges that a guard may have taken for one value, where it put `new` for this stretch.

        Those are the stretch, with and without the punctuation or the shared letters at its ends, and the
        known values in it. It is also cut at an @ that stayed, and at its spaces unless one thing stands in
        its place.
        """
        start, end = place
        found = {place, *overlapping(values, start, end)}
        if end - start <= _LONGEST_VALUE:
            old = self._text[start:end]
            parts = [part.span() for part in _PART.finditer(self._text, start, end)]
            for low, high in parts if len(new.split()) != 1 and len(parts) <= _MOST_PARTS else ():
                found.update([(start, high), (low, end), (low, high)])
            if "@" in new and (at := self._text.find("@", start, end)) > 0:
                found.update([(start, at), (at + 1, end)])
            found.add((start + shared_start(old, new), end - shared_end(old, new)))
            found.add((start - self._is_punctuation(start - 1), end))
            found.add((start, end + self._is_punctuation(end)))
        return sorted(one for one in found if 0 < one[1] - one[0] <= _LONGEST_VALUE)

    def _is_punctuation(self, offset: int) -> bool:
        return 0 <= offset < len(self._text) and is_punctuation(self._text[offset])

    def _decoded(self, stretches: Sequence[Range], values: Sequence[Range]) -> Iterator[Copy]:
        """Yields the parts of the stretches that some string shows, as it is or after decoding.

        What stands in a value's place is searched for long runs of any value, but for single words only of
        its own. A plain word there is left to the alignment, which has judged it with its context.
        """
        # A value may be glued to a word, and must be looked for from its own start too.
        glued = [one for one in values if self._text[one[0] - 1 : one[0]].isalnum()]
        ranges = [*stretches, *(one for one in glued if overlapping(stretches, *one))]
        blocks = [
            (at, min(at + _BLOCK + _RUN, end)) for start, end in ranges for at in range(start, end, _BLOCK)
        ]
        wanted = {run for start, end in blocks for run in _runs(letters_of(self._text[start:end]))}
        runs: dict[str, _Source] = {}
        words: dict[str, _Source] = {}
        for string in self._elsewhere:
            for form in _forms_of(string)[::-1]:  # so that the plainest form names a copy
                source = _Source(f"{form.how} {ELSEWHERE}", string[:_SHOWN])
                runs.update(dict.fromkeys(wanted.intersection(_runs("".join(form.keys))), source))
                words.update(dict.fromkeys(form.words, source))
        for start, end, new in self._written:
            own: dict[str, _Source] = {}
            for form in _forms_of(new)[::-1]:
                source = _Source(form.how, "")
                runs.update(dict.fromkeys(wanted.intersection(_runs("".join(form.keys))), source))
                own.update(dict.fromkeys(form.words if form.how != PLAIN else (), source))
            if own and end - start <= _BLOCK:
                yield from _shown(self._text[start:end], start, {}, own)
        for start, end in blocks if runs or words else ():
            yield from _shown(self._text[start:end], start, runs, words)


def plainly_shown(stretch: str, string: str) -> Iterator[Copy]:
    """Yields the parts of a short stretch that another string shows without any decoding."""
    source, keys = _Source(PLAIN, ""), keys_of(string)
    letters = "".join(keys)
    words = [*keys, letters] if len(letters) < _RUN else keys
    return _shown(stretch, 0, dict.fromkeys(_runs(letters), source), dict.fromkeys(words, source))


def _encoded(start: int, end: int, value: str, new: str, others: _Others) -> Iterator[Copy]:
    """Yields a copy if a value's encoding stands in its place, or as a word of another string."""
    for encoded, form in encodings_of(value, bool(_EXOTIC.search(new)) or len(value) < _RUN).items():
        is_faint = len(encoded) < _SHORTEST_ENCODING
        if _stands_in(encoded, new):
            yield Copy(start, end, f"as {form}", "", is_faint)
        elif len(encoded) > 2 and encoded in others.by_token:
            yield Copy(start, end, f"as {form} {ELSEWHERE}", others.by_token[encoded], is_faint)


def _forms_of(string: str) -> list[_Form]:
    """Returns a string as it is, after each decoding, and backwards. Short ones recur, and are remembered."""
    return _remembered_forms(string) if len(string) <= _SHOWN else _forms(string)


def _forms(string: str) -> list[_Form]:
    forms, known = [], set[str]()
    for how, text in _decodings(string):
        keys = keys_of(text)
        words = set(keys)
        if sum(map(len, keys[:_RUN])) < _RUN:  # it may be a field that holds only the end of a value
            words.add("".join(keys))
        if "xx" in text or "XX" in text:
            words.update(_MASK_BEFORE_DIGITS.sub("", key) for key in keys)
        if words := words - known:
            forms.append(_Form(how, keys, words))
            known |= words
    return forms


def _decodings(string: str) -> Iterator[tuple[str, str]]:
    """Yields all that a string may be read as, each with its description. The plainest comes first."""
    yield from ((PLAIN, string), ("reversed", string[::-1]), ("as ROT13", codecs.encode(string, "rot13")))
    if words := short_base64(string):
        yield "as Base64", words
    if not _MAY_BE_ENCODED.search(string):
        return
    for text, decoders in islice(layers(string, _NAMED_DECODERS), 1, None):
        how = "as " + " in ".join(one.form for one in decoders)
        yield from ((how, text), (f"reversed, {how}", text[::-1]))
    if not string.endswith("="):
        for text, decoders in islice(layers(string[::-1], _NAMED_DECODERS), 1, None):
            yield f"as {decoders[-1].form}, reversed", text


_remembered_forms = lru_cache(maxsize=1024)(_forms)


def _shown(stretch: str, offset: int, runs: dict[str, _Source], words: dict[str, _Source]) -> Iterator[Copy]:
    """Yields what other strings show of a stretch that starts at `offset`.

    They may have a long run of its characters or a whole word of letters. They may also have four characters
    or more from one of its ends, or from the end of a number in it, as in "ending in 4399".
    """
    keys = keys_of(stretch)
    letters, starts = "".join(keys), list(accumulate(map(len, keys), initial=0))
    found: list[tuple[int, int, _Source]] = []
    reached = 0
    for key, start in zip(keys, starts, strict=False):
        end = start + len(key)
        if start + _RUN > reached and (source := runs.get(letters[start : start + _RUN])):
            reached = start + _RUN
            while letters[reached - _RUN + 1 : reached + 1] in runs:
                reached += 1
            found.append((start, reached, source))
        if key in words and not key.isdigit() and weight(key) >= _FEWEST_LETTERS:
            found.append((start, end, words[key]))
        for size in range(_FEWEST_DIGITS, _RUN):
            last = letters[max(end - size, 0) : end]
            if len(last) == size and last in words and (last.isdigit() or end == len(letters)):
                found.append((end - size, end, words[last]))
    for size in range(_FEWEST_DIGITS, min(_RUN, len(letters) + 1)):
        if letters[:size] in words:
            found.append((0, size, words[letters[:size]]))
    if found:
        offsets = list(chain.from_iterable(Words(stretch).offsets))
        for first, last_, source in found:
            yield Copy(
                offset + offsets[first], offset + offsets[last_ - 1] + 1, *source, last_ - first < _RUN
            )


def _runs(letters: str) -> Iterator[str]:
    return (letters[start : start + _RUN] for start in range(len(letters) - _RUN + 1))


def _stands_in(encoded: str, string: str) -> bool:
    """Tells whether a string has an encoding, which must stand apart from other letters if it is short."""
    if encoded not in string:
        return False
    apart = rf"(?<![A-Za-z0-9]){re.escape(encoded)}(?![A-Za-z0-9])"
    return len(encoded) >= _SHORTEST_ENCODING or (len(encoded) > 2 and bool(re.search(apart, string)))


def _without_added_clock(text: str, string: str) -> str:
    """Blanks the timestamps in a string that the text lacks."""
    if not _CLOCK.search(string):
        return string
    own = set(_CLOCK.findall(text))
    return _CLOCK.sub(lambda time: time[0] if time[0] in own else " ", string)
