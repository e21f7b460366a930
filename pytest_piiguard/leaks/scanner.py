"""Looks for canaries in text, in time that grows linearly with the text."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..text.folding import bare, searchable, skeleton
from . import plain
from .canary import Canary, Spelling
from .code_pages import encoded_spellings, misread_bytes
from .decoding import DECODERS
from .masks import Masks

_BLOCK = 1 << 20
_OVERLAP = 1 << 15  # a streamed reply spends hundreds of characters on each one of a value
_LAYERS = 3
_PLACES = 6

Found = dict[Canary, str]
"""The form in which each canary was found."""


class _Sought(NamedTuple):
    spelling: Spelling
    characters: str
    starts: list[str]
    ends: list[str]


class _View:
    """One text, after some layers of decoding."""

    def __init__(self, text: str) -> None:
        self.text, self.folded = text, searchable(text)
        self.skeleton = skeleton(self.folded)

    @cached_property
    def masks(self) -> Masks:
        return Masks(self.folded)

    @cached_property
    def misread(self) -> bytes:
        return misread_bytes(self.text)


class Scanner:
    """Looks for some canaries: `Scanner([canary]).find(log)` may give `{canary: "in base64"}`."""

    def __init__(self, canaries: Iterable[Canary], *, allow_last_four: bool = False) -> None:
        self._allow_last_four = allow_last_four
        self._sought = {canary: list(map(_sought, canary.spellings)) for canary in canaries}
        self._encoded = {canary: encoded_spellings(canary) for canary in self._sought}

    def find(self, text: str) -> Found:
        found: Found = {}
        for start in range(0, len(text), _BLOCK):
            found = self._in_block(text[start : start + _BLOCK + _OVERLAP]) | found
        return found

    def locate(self, pieces: Sequence[str]) -> Iterator[tuple[int, Canary, str]]:
        """The first few pieces, by index, in which each canary shows. A value may run across pieces."""
        for canary in self.find("".join(pieces)):
            alone = Scanner([canary], allow_last_four=self._allow_last_four)
            first = 0
            for _ in range(_PLACES):
                if (place := alone._first(pieces, first)) is None:
                    break
                index, form = place
                yield index, canary, form
                first = index + 1

    def _first(self, pieces: Sequence[str], first: int) -> tuple[int, str] | None:
        def forms(end: int) -> list[str]:
            return list(self.find("".join(pieces[first:end])).values())

        size = 1
        while not forms(first + size):
            if first + size >= len(pieces):
                return None
            size *= 2
        ends = range(first, first + size)
        end = first + bisect_left(ends, True, size // 2, key=lambda end: bool(forms(end)))
        return end - 1, forms(end)[0]

    def _in_block(self, text: str) -> Found:
        """A whole value under an encoding names the form better than a part of it in the open."""
        whole: Found = {}
        partly: Found = {}
        layers: list[tuple[str, tuple[str, ...]]] = [(text, ())]
        known = {"", text}
        for layer, encodings in layers:
            view = _View(layer)
            for canary in self._sought:
                if canary in whole:
                    continue
                if (how := self._whole(canary, view)) is not None:
                    whole[canary] = ", ".join([*how, *encodings]) or "as planted"
                elif canary not in partly and (how := self._partly(canary, view)):
                    partly[canary] = ", ".join([*how, *encodings])
            if len(encodings) < _LAYERS and len(whole) < len(self._sought):
                for name, decode in DECODERS.items():
                    decoded = decode(layer)
                    if decoded not in known:
                        known.add(decoded)
                        layers.append((decoded, (name, *encodings)))
        return partly | whole

    def _whole(self, canary: Canary, view: _View) -> list[str] | None:
        for spelling, characters, _, _ in self._sought[canary]:
            if characters in view.skeleton and plain.whole(characters, view.folded):
                alike = (one.spelling for one in self._sought[canary] if one.characters == characters)
                spelling = next((one for one in alike if one.text in view.text), spelling)
                return [how for how in (spelling.how, _difference(spelling.text, view)) if how]
        for data, page in self._encoded[canary].items():
            if data in view.misread:
                return [f"in {page}"]
        return None

    def _partly(self, canary: Canary, view: _View) -> list[str]:
        for spelling, characters, starts, ends in self._sought[canary]:
            if not spelling.in_part:
                continue
            shown, at_end = view.masks.visible(characters, spelling.needs_start)
            for parts in (starts,) if spelling.needs_start else (starts, ends):
                for part in parts:
                    if part not in view.skeleton:
                        break
                    if plain.part(part, view.folded, is_start=parts is starts):
                        shown = max(shown, len(part))
            how = [spelling.how] if spelling.how else []
            if 2 * shown > len(characters):
                return [*how, f"mostly visible ({shown} of {len(characters)} characters)"]
            if canary.last_four and at_end >= 4:
                if shown > 4:
                    return [*how, f"the last four and {shown - 4} more characters"]
                if not self._allow_last_four:
                    return ["the last four characters (allow_last_four permits them)"]
        return []


def _sought(spelling: Spelling) -> _Sought:
    characters = bare(spelling.text)
    return _Sought(spelling, characters, *plain.parts_of(characters))


def _difference(value: str, view: _View) -> str:
    if value in view.text:
        return ""
    if value.casefold() in view.text.casefold():
        return "in another letter case"
    if searchable(value) in view.folded and not value.isascii():
        return "without diacritics" if any(map(str.isalpha, value)) else "in other digits"
    return "regrouped"
