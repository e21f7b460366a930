"""Looks for canaries in text, in time that grows linearly with the text.

`Scanner` reads a text in overlapping blocks, and each block also under a few layers of decoding. It folds the
text, so that case, accents and the script of digits do not matter. The decoders and the searches are those of
`visibility`.

`leaks_in` and `leaks_seen` use a scanner to say where each canary is: in the texts of an object, or in what
was seen during a test.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from ..text.folding import bare, searchable, skeleton
from ..visibility.decoding import layers
from ..visibility.disguises import Tokens, hashes_of
from ..visibility.search import Masks, has_part, has_whole, parts_of, weight
from .canary import Canary, CanaryLeak, Spelling
from .code_pages import encoded_spellings, misread_bytes
from .journal import CodeLine, Output
from .objects import Text

_BLOCK = 1 << 20
_OVERLAP = 1 << 15  # a streamed reply spends hundreds of characters on each one of a value
_MOST_PLACES = 6
_SHORTEST_REVERSED = 9

Found = dict[Canary, str]
"""This maps each canary that was found to the form in which it was found."""

_STREAMS = ("stdout", "stderr")


class _SearchTerm(NamedTuple):
    """Holds a spelling ready for the search: its bare characters, and the starts and ends that count."""

    spelling: Spelling
    characters: str
    starts: list[str]
    ends: list[str]


class _View:
    """Holds one text, after some layers of decoding, in the forms that the searches need.

    The skeleton has no separators, so a plain substring test on it rules most values out quickly.
    """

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
    """Looks for some canaries in any number of texts.

    For example, `Scanner([canary]).find(log)` may give `{canary: "in base64"}`. With `allow_last_four`, a
    mask that leaves only the last four characters is no leak. With `allow_hashes`, an unkeyed hash is none.
    """

    def __init__(
        self, canaries: Iterable[Canary], *, allow_last_four: bool = False, allow_hashes: bool = False
    ) -> None:
        self._allow_last_four, self._allow_hashes = allow_last_four, allow_hashes
        self._terms = {canary: list(map(_search_term, canary.spellings)) for canary in canaries}
        self._encoded = {canary: encoded_spellings(canary) for canary in self._terms}
        self._hashes = {canary: hashes_of(canary.value) for canary in self._terms if not allow_hashes}

    def find(self, text: str) -> Found:
        """Returns the canaries that show in a text, each with its form."""
        found: Found = {}
        for start in range(0, len(text), _BLOCK):
            found = self._in_block(text[start : start + _BLOCK + _OVERLAP]) | found
        return found

    def locate(self, pieces: Sequence[str]) -> Iterator[tuple[int, Canary, str]]:
        """Yields the index, the canary and the form for the first few pieces in which each canary shows.

        A value may run across pieces. It then counts for the piece in which it can first be recognised.
        """
        for canary in self.find("".join(pieces)):
            alone = Scanner([canary], allow_last_four=self._allow_last_four, allow_hashes=self._allow_hashes)
            first = 0
            for _ in range(_MOST_PLACES):
                if (place := alone._first(pieces, first)) is None:
                    break
                index, form = place
                yield index, canary, form
                first = index + 1

    def _first(self, pieces: Sequence[str], first: int) -> tuple[int, str] | None:
        """Returns the index of the piece at which a canary first shows from `first` on, and its form.

        It doubles the number of pieces until a canary shows, and then bisects.
        """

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
        """Returns the canaries in one block of text, trying each layer of decoding in turn.

        A whole value under an encoding names the form better than a part of it in the open.
        """
        whole: Found = {}
        partly: Found = {}
        for layer in layers(text):
            view, encodings = _View(layer.text), [decoder.how for decoder in layer.decoders]
            for canary in self._terms:
                if canary in whole:
                    continue
                if (how := self._whole(canary, view)) is not None:
                    whole[canary] = ", ".join([*how, *encodings]) or "as planted"
                elif canary not in partly and (how := self._partly(canary, view)):
                    partly[canary] = ", ".join([*how, *encodings])
            if len(whole) == len(self._terms):
                break
        return self._hashed(text) | partly | whole

    def _hashed(self, text: str) -> Found:
        """Returns the canaries whose unkeyed hash stands in a text."""
        if not self._hashes:
            return {}
        tokens = Tokens(text)
        found = {canary: tokens.first_of(hashes) for canary, hashes in self._hashes.items()}
        return {canary: f"as {one.form}" for canary, one in found.items() if one}

    def _whole(self, canary: Canary, view: _View) -> list[str] | None:
        """Returns the words that describe how a canary shows whole, or None if it does not.

        The list is empty if the canary stands there just as it was planted.
        """
        for spelling, characters, _, _ in self._terms[canary]:
            if characters in view.skeleton and has_whole(characters, view.folded):
                alike = (one.spelling for one in self._terms[canary] if one.characters == characters)
                spelling = next((one for one in alike if one.text in view.text), spelling)
                return [how for how in (spelling.how, _difference(spelling.text, view)) if how]
        backwards = self._terms[canary][0].characters[::-1]
        if (
            backwards in view.skeleton
            and weight(backwards) >= _SHORTEST_REVERSED
            and has_whole(backwards, view.folded)
        ):
            return ["reversed"]
        for data, page in self._encoded[canary].items():
            if data in view.misread:
                return [f"in {page}"]
        return None

    def _partly(self, canary: Canary, view: _View) -> list[str]:
        """Returns the words that describe how too much of a canary shows, or an empty list if it does not."""
        for spelling, characters, starts, ends in self._terms[canary]:
            if not spelling.in_part:
                continue
            shown, at_end = view.masks.visible(characters, spelling.needs_start)
            for parts in (starts,) if spelling.needs_start else (starts, ends):
                for part in parts:
                    if part not in view.skeleton:
                        break
                    if has_part(part, view.folded, is_start=parts is starts):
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


def _search_term(spelling: Spelling) -> _SearchTerm:
    characters = bare(spelling.text)
    return _SearchTerm(spelling, characters, *parts_of(characters))


def _difference(value: str, view: _View) -> str:
    """Says how a value that was found differs from its spelling, or returns "" if it does not."""
    if value in view.text:
        return ""
    if value.casefold() in view.text.casefold():
        return "in another letter case"
    if searchable(value) in view.folded and not value.isascii():
        return "without diacritics" if any(map(str.isalpha, value)) else "in other digits"
    return "regrouped"


def leaks_in(texts: Iterable[Text], scanner: Scanner) -> Iterator[CanaryLeak]:
    """Yields the leaks in an object's texts, as in `leaks_in(texts_in(reply, "reply"), scanner)`.

    A leak in a file gets its line number. The chunks of a streamed reply are also searched joined together,
    as no single chunk may hold the value.
    """
    loose = []
    for text in texts:
        if text.has_lines:
            lines = [f"{line}\n" for line in text.text.split("\n")]
            for index, canary, form in scanner.locate(lines):
                yield CanaryLeak(canary, form, f"{text.where}:{index + 1}")
        else:
            loose.append(text)
    found = set()
    for index, canary, form in scanner.locate([f"{text.text}\n" for text in loose]):
        found.add(canary)
        yield CanaryLeak(canary, form, loose[index].where)
    streams = _joined_chunks(loose)
    for index, canary, form in scanner.locate([f"{text.text}\n" for text in streams]):
        if canary not in found:
            yield CanaryLeak(canary, form, f"{streams[index].where}, joined")


def _joined_chunks(texts: Iterable[Text]) -> list[Text]:
    """Joins the texts that lie at the same place in each item of a list, as the chunks of a reply do."""
    by_place: dict[str, list[str]] = {}
    for text in texts:
        place = re.sub(r"\[\d+\]", "[*]", text.where)
        # An index tells choices apart in some streams, and counts the chunks in others.
        for one in dict.fromkeys([re.sub(r"\(index=\d+\)", "", place), place]):
            by_place.setdefault(one, []).append(text.text)
    return [Text(place, "".join(pieces)) for place, pieces in by_place.items() if len(pieces) > 1]


def leaks_seen(seen: Sequence[Output], captured: Sequence[Output], scanner: Scanner) -> list[CanaryLeak]:
    """Returns the leaks in what the watch saw and in what pytest captured.

    There is one leak for each canary and line of code, though a record is also written and then captured. So
    the captured output counts only for a canary that was found nowhere else.
    """
    found: dict[tuple[object, CodeLine | None], CanaryLeak] = {}
    records = [one for one in seen if one.what not in _STREAMS]
    # A loop that logs each chunk of a reply leaves the value in the same part of one line's records.
    by_line = sorted(records, key=lambda one: (one.place or ("", 0), one.handler, one.what))
    sources = [(records, "\n"), (by_line, "")]
    for name in _STREAMS:
        sources.append(([one for one in seen if one.what == name], ""))
    for source, gap in sources:
        for index, canary, form in scanner.locate([one.text + gap for one in source]):
            one = source[index]
            where = f"{one.place}, {one.what}" if one.place else one.what
            found.setdefault((canary, one.place), CanaryLeak(canary, form, where, one.hint))
    leaks = list(found.values())
    for one in captured:
        known = {leak.canary for leak in leaks}
        for canary, form in scanner.find(one.text).items():
            if canary not in known:
                leaks.append(CanaryLeak(canary, form, one.what))
    return leaks
