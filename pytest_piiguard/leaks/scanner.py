"""Looks for canaries in text, in time that grows linearly with the text.

`Scanner` reads a text in overlapping blocks, and each block also under a few layers of decoding. It folds the
text, so that case, accents and the script of digits do not matter, and looks for each spelling in three ways:

1. whole, with any separators between its characters (`has_whole`);
2. cut short, with more than half of it left (`has_part`);
3. partly masked, such as 850314***** or ****2347 (`Masks`).

The shorter a value is, the more its surroundings must say: nine digits occur by chance in a large log, inside
a longer number or across a timestamp. A length is therefore measured as a *weight*, in which a digit counts
as one and a letter for more.

`leaks_in` and `leaks_seen` use a scanner to say where each canary is: in the texts of an object, or in what
was seen during a test.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from ..text.folding import bare, searchable, skeleton
from .canary import Canary, CanaryLeak, Spelling
from .decoding import DECODERS, encoded_spellings, misread_bytes
from .journal import CodeLine, Output
from .objects import Text

_BLOCK = 1 << 20
_OVERLAP = 1 << 15  # a streamed reply spends hundreds of characters on each one of a value
_MOST_LAYERS = 3
_MOST_PLACES = 6

Found = dict[Canary, str]
"""This maps each canary that was found to the form in which it was found."""

SHORTEST_VALUE = 6
"""A value of less weight than this is found by chance, however it stands."""
_ANYWHERE = 11
"""From this weight on, neither the neighbours nor the kind of separator matter."""
_SHORTEST_PART = 8
_ANY_GAP = r"\s*+(?:[\x00-\x08!-/:-@\[-`{-~]\s*+){0,4}"
_GROUP_GAP = r"(?:[\x00 ./()_+-]{0,3}|, )"

_MORE_MASKS = r"(?:[ ./-](?:\*++|\#\#++|xx++))*+"
# Each choice starts with a plain character, which makes the search several times faster.
_MASK = re.compile(
    rf"\*\**+{_MORE_MASKS}|\#\#++{_MORE_MASKS}|xx++{_MORE_MASKS}|\.\.\.++"
    r"|\[(?:redacted|masked|hidden)[\]>]|<(?:redacted|masked|hidden)[\]>]"
)
_GROUPS = r"[^\x00-)+-/:-@\[-`{-\x7f]+"
_MASK_REACH = 48
_KEY_LENGTH = 3

_STREAMS = ("stdout", "stderr")


class MaskInContext(NamedTuple):
    """Holds a mask, and the text on either side that may belong to the same value."""

    before: str
    mask: str
    after: str


class Masks:
    """Holds the masks of a folded text, such as ***** or [redacted], with their surroundings.

    They are filed under their nearest characters, so that a value is compared only with likely ones.
    """

    def __init__(self, text: str) -> None:
        self._by_key: dict[str, set[MaskInContext]] = {}
        for match in _MASK.finditer(text):
            start, end = match.span()
            masked = MaskInContext(
                text[max(start - _MASK_REACH, 0) : start], match[0], text[end : end + _MASK_REACH]
            )
            for key in (skeleton(masked.before)[-_KEY_LENGTH:], skeleton(masked.after)[:_KEY_LENGTH]):
                self._by_key.setdefault(key, set()).add(masked)

    def visible(self, characters: str, needs_start: bool) -> tuple[int, int]:
        """Returns how many of a value's characters show around a mask, and how many of those are its end."""
        near: set[MaskInContext] = set()
        for start, size in product(range(len(characters)), range(1, _KEY_LENGTH + 1)):
            near.update(self._by_key.get(characters[start : start + size], ()))
        return max((_visible_around(characters, masked, needs_start) for masked in near), default=(0, 0))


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
    mask that leaves only the last four characters is no leak.
    """

    def __init__(self, canaries: Iterable[Canary], *, allow_last_four: bool = False) -> None:
        self._allow_last_four = allow_last_four
        self._terms = {canary: list(map(_search_term, canary.spellings)) for canary in canaries}
        self._encoded = {canary: encoded_spellings(canary) for canary in self._terms}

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
            alone = Scanner([canary], allow_last_four=self._allow_last_four)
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
        layers: list[tuple[str, tuple[str, ...]]] = [(text, ())]
        known = {"", text}
        for layer, encodings in layers:
            view = _View(layer)
            for canary in self._terms:
                if canary in whole:
                    continue
                if (how := self._whole(canary, view)) is not None:
                    whole[canary] = ", ".join([*how, *encodings]) or "as planted"
                elif canary not in partly and (how := self._partly(canary, view)):
                    partly[canary] = ", ".join([*how, *encodings])
            if len(encodings) < _MOST_LAYERS and len(whole) < len(self._terms):
                for name, decode in DECODERS.items():
                    decoded = decode(layer)
                    if decoded not in known:
                        known.add(decoded)
                        layers.append((decoded, (name, *encodings)))
        return partly | whole

    def _whole(self, canary: Canary, view: _View) -> list[str] | None:
        """Returns the words that describe how a canary shows whole, or None if it does not.

        The list is empty if the canary stands there just as it was planted.
        """
        for spelling, characters, _, _ in self._terms[canary]:
            if characters in view.skeleton and has_whole(characters, view.folded):
                alike = (one.spelling for one in self._terms[canary] if one.characters == characters)
                spelling = next((one for one in alike if one.text in view.text), spelling)
                return [how for how in (spelling.how, _difference(spelling.text, view)) if how]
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


def weight(characters: str) -> float:
    """Returns the length of some characters, counted in digits. A letter is rarer, so it counts for more."""
    return sum(map(_weight_of, characters))


def _weight_of(character: str) -> float:
    if character.isdigit():
        return 1
    return 1.25 if character < "\u2e80" else 3  # from there on, scripts have thousands of characters


def has_whole(characters: str, text: str) -> bool:
    """Tells whether a folded text has all of a value's characters, with only separators between them.

    A short value must also be grouped as a number would be, and must touch no other digit.
    """
    if weight(characters) >= _ANYWHERE:
        return bool(re.search(_ANY_GAP.join(characters), text))
    return any(_stands_alone(match) for match in re.finditer(_GROUP_GAP.join(characters), text))


def parts_of(characters: str) -> tuple[list[str], list[str]]:
    """Returns the beginnings and the ends that are more than half of a value, from short to long."""
    lengths = range(len(characters) // 2 + 1, len(characters))
    starts, ends = [characters[:length] for length in lengths], [characters[-length:] for length in lengths]
    return _heavy_enough(starts), _heavy_enough(ends)


def has_part(characters: str, text: str, *, is_start: bool) -> bool:
    """Tells whether a folded text has this beginning or end of a value, cut short.

    It is false where the text goes on differently, as another account at the same bank does.
    """
    return any(_cut_short(characters, text, is_start))


def _cut_short(characters: str, text: str, is_start: bool) -> Iterator[bool]:
    """Yields, for the places that have these characters, whether the value breaks off there."""
    for match in re.finditer(_GROUP_GAP.join(characters), text):
        start, end = match.span()
        beyond = text[end : end + 2] if is_start else text[max(start - 2, 0) : start][::-1]
        if len(match[0]) == len(characters):
            yield _stands_alone(match, str.isalnum)
        elif weight(characters) > _SHORTEST_PART:
            goes_on = re.fullmatch(r"[ ./:-]\d", beyond)
            yield _stands_alone(match, str.isalnum) and not goes_on


def _heavy_enough(parts: list[str]) -> list[str]:
    return [one for one in parts if weight(one) >= _SHORTEST_PART]


def _stands_alone(match: re.Match[str], joins: Callable[[str], bool] = str.isdigit) -> bool:
    """Tells whether neither neighbour of a match is a character that `joins` it to something longer."""
    start, end = match.span()
    return not (joins(match.string[start - 1 : start]) or joins(match.string[end : end + 1]))


def _visible_around(characters: str, masked: MaskInContext, needs_start: bool) -> tuple[int, int]:
    """Returns how many of a value's characters show around one mask, and how many of those are its end."""
    # "* 1234" is a list item and "... 1234" a sentence, so only a longer mask may stand apart.
    apart = len(masked.mask) > 2 and masked.mask[0] != "."
    starts = [one[::-1] for one in _extents(_MASK.sub("*", masked.before)[::-1], apart)]
    ends = _extents(_MASK.sub("*", masked.after), apart)
    most = (0, 0)
    for start, end in product(starts, ends):
        pieces = f"{start}*{end}".split("*")
        if (start or not needs_start) and _fit_in_order(pieces, characters):
            most = max(most, (sum(map(len, pieces)), len(pieces[-1])))
    return most


def _extents(text: str, apart: bool) -> Iterator[str]:
    """Yields each reading of how much of the text beside a mask belongs to the masked value.

    The value ends where a group of characters ends, and a group that touches the mask is part of it. `apart`
    allows a separator between the mask and the first group.
    """
    taken, reached = "", 0
    for group in re.finditer(_GROUPS, text):
        gap = text[reached : group.start()]
        if gap:
            yield taken
            if not (re.fullmatch(r"[ ./()_+@-]{1,2}", gap) and (taken or apart)):
                return
        taken, reached = taken + group[0], group.end()
    yield taken


def _fit_in_order(pieces: list[str], characters: str) -> bool:
    """Tells whether a value starts with the first piece, ends with the last, and has the others in order."""
    first, *middle, last = pieces
    position = len(first)
    if not characters.startswith(first):
        return False
    for piece in middle:
        if (position := characters.find(piece, position)) < 0:
            return False
        position += len(piece)
    return characters[position:].endswith(last)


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
