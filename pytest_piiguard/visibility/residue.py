"""Finds the characters of a text that still show in the reply, and the ranges that do not.

1. `visible_in` finds words that stayed or moved, and pieces of words.
2. `spelt_out` finds what a placeholder spells out of the text that it replaced, as [PERSON_JKOWALSKI] does.
   It asks for longer matches, because a true label shares three letters with a name too often for the rules
   that hold for a fake value.
3. `hidden_ranges` joins all other characters into ranges, with the punctuation that went with them.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby, pairwise

from ..entities import LABEL_WORDS
from ..model import Range
from ..text.characters import HAN_OR_KANA, character_map
from .alignment import TAG, Alignment, WordKind
from .words import Words, weight

# Shorter runs than these are shared by chance between a value and its fake or its hash.
_AT_AN_END = 3
_INSIDE = 5
_ANYWHERE = 8
_SLACK = 2
"""A fake value can pull the alignment aside by this many words."""
_LONGEST_STEM = 16
_INITIALS = 4

_NEXT_WORD = re.compile("_[A-Z]")
_NUMBERED = re.compile(r"([^\W\d_]{2,4})\d{1,3}")
"""This matches what may be initials with a counter, such as the JK1 of <PERSON_JK1>."""
_XS = re.compile("X+|x{2,}")
_FILLER = re.compile(r"(\w)\1{3,}")
MASK = re.compile(f"{_XS.pattern}|{_FILLER.pattern}")
"""This matches a run of Xs, or one character repeated as a filler."""

_TAG_WORD = 3
"""A word of a tag counts from this many letters on, if the replaced text has all of it."""
_TAG_RUN = 5
"""This many letters in a row count within a longer word of a tag. A word outside a tag must be as long."""
_TAG_RUN_ANYWHERE = 8
"""This many letters in a row of a tag count wherever they stand in the text."""
_LONG_LABEL_WORDS = sorted((word for word in LABEL_WORDS if len(word) >= _TAG_RUN), reverse=True)
_GLUED_LABEL = re.compile(f"^(?:{'|'.join(_LONG_LABEL_WORDS)})")

_PUNCTUATION_REACH = 400
"""Punctuation is looked for in this many characters from either end of a replacement."""


def visible_in(alignment: Alignment) -> set[int]:
    """Returns the offsets of the text whose characters can still be read in the reply."""
    text, reply = alignment.text, alignment.reply
    every, new = _Index(), _NewWords(alignment)
    for j, key in enumerate(reply.keys):
        in_tag = alignment.kinds[j] is WordKind.TAG
        country = in_tag and len(key) == 2 and _NEXT_WORD.match(reply.raw, reply.end(j))
        if not country:  # the NL of <NL_BSN> is not that of example.nl
            every.add([key], j)
    visible: set[int] = set()
    for key, offsets, low, high in zip(text.keys, text.offsets, alignment.low, alignment.high, strict=True):
        if every.has(key, low, high):
            visible.update(offsets)
        else:
            for start, end in new.showing(key, low - _SLACK, high + _SLACK):
                visible.update(offsets[start:end])
    return visible | _regrouped(alignment) | _moved_in_pairs(alignment)


class _Index(defaultdict[str, list[int]]):
    """Maps a string to the indices of the words that have it, in order."""

    def __init__(self) -> None:
        super().__init__(list)

    def add(self, strings: Iterable[str], place: int) -> None:
        for string in set(strings):
            self[string].append(place)

    def has(self, string: str, low: int, high: int) -> bool:
        """Tells whether a word from index `low` up to, but not including, `high` has the string."""
        places = self.get(string, [])
        return bisect_left(places, low) < bisect_left(places, high)


class _NewWords:
    """Indexes the new words of a reply by the pieces of the text that they could show.

    `whole` has the words and what masks leave of them, and `inside` has the short substrings of those.
    `heads` and `tails` have their first and last few characters.
    """

    def __init__(self, alignment: Alignment) -> None:
        self.whole, self.inside, self.heads, self.tails = _Index(), _Index(), _Index(), _Index()
        reply, splices = alignment.reply, _Splices(alignment)
        plains = {j: alignment.plain[reply.start(j) : reply.end(j)] for j in alignment.new}
        fillers = set(_FILLER.findall(" ".join(plains.values())))
        masks = [_XS, *(re.compile(f"{_XS.pattern}|{filler}") for filler in sorted(fillers))]
        for j, plain in plains.items():
            key, kind = reply.keys[j], alignment.kinds[j]
            if kind is WordKind.TAG:
                continue
            if len(key) >= _AT_AN_END and not _in_one_blob(alignment, j - 1, j):
                self.heads.add([key[:_AT_AN_END]], j)
            if len(key) >= _AT_AN_END and not _in_one_blob(alignment, j, j + 1):
                self.tails.add([key[-_AT_AN_END:]], j)
            if kind is WordKind.BLOB:
                pieces = set(Words(plain).keys)
                if len(key) > _ANYWHERE:  # four characters can cling to Base64 and leave its length in order
                    self.whole.add([key[:4], key[-4:]], j)
            else:
                pieces = set(Words(" ".join(mask.sub(" ", plain) for mask in masks)).keys)
            if len(pieces) == 1 and splices.is_ending(j, *pieces):
                self.tails.add(pieces, j)
                continue
            if kind is WordKind.PLAIN:
                self.whole.add([key], j)
                for head, tail in splices(key, j):
                    self.heads.add([head], j)
                    self.tails.add([tail], j)
            numbered = {match[1] for match in map(_NUMBERED.fullmatch, pieces) if match}
            pieces.update(*filter(partial(splices.abbreviates, j), pieces | numbered))
            self.whole.add(pieces, j)
            self.inside.add(chain.from_iterable(map(_significant_parts, pieces)), j)

    def showing(self, key: str, low: int, high: int) -> Iterator[Range]:
        """Yields the ranges of a word's key that the new words show.

        A short piece counts only in the words from `low` to `high` of the reply. A word that moved counts
        anywhere.
        """
        for end in range(min(max(len(key), 2), _AT_AN_END), min(len(key), _LONGEST_STEM) + 1):
            if key[:end] in self.whole and (end >= _AT_AN_END or key.isalpha()):  # moved, less its ending
                yield 0, end
        if weight(key) >= _AT_AN_END and key in self.whole:  # moved
            yield 0, len(key)
        for size in range(1, min(len(key), _AT_AN_END) + 1):
            if self.heads.has(key[:size], low, high):
                yield 0, size
            if self.tails.has(key[-size:], low, high):
                yield len(key) - size, len(key)
        for start, end in _short_ranges(key):
            index = self.inside if end - start in (len(key), _INSIDE) else self.whole
            if index.has(key[start:end], low, high):
                yield start, end


class _Splices:
    """Recognises new words that a deletion made.

    Such a word is the start of a word of the text, joined to the end of the same or a later one.
    """

    def __init__(self, alignment: Alignment) -> None:
        self._alignment, self._starts, self._ends = alignment, _Index(), _Index()
        untagged = (j for j in alignment.new if alignment.kinds[j] is not WordKind.TAG)
        sources = [range(low, high) for low, high in set(map(alignment.sources, untagged))]
        for i in sorted(set().union(*sources)):
            key = alignment.text.keys[i]
            sizes = range(1, min(len(key), _LONGEST_STEM) + 1)
            self._starts.add((key[:size] for size in sizes), i)
            self._ends.add((key[-size:] for size in sizes), i)

    def __call__(self, key: str, j: int) -> Iterator[tuple[str, str]]:
        """Yields a start and an end for each way in which word j of the reply can have been joined."""
        low, high = self._alignment.sources(j)
        for cut in range(1, min(len(key), _LONGEST_STEM + 1)):
            if self._starts.has(key[:cut], low, high) and self._ends.has(key[cut:], low, high):
                yield key[:cut][:_AT_AN_END], key[cut:][-_AT_AN_END:]

    def is_ending(self, j: int, piece: str) -> bool:
        """Tells whether a piece of word j is a case ending that a placeholder left behind.

        A case ending between the placeholder of a name and a space came from no other place.
        """
        reply, key = self._alignment.reply, self._alignment.reply.keys[j]
        if len(piece) >= _AT_AN_END or piece.isascii() or key.find(piece) != len(key) - len(piece):
            return False
        start, end = reply.start(j), reply.end(j)
        glued = piece != key or reply.raw[start - 1 : start] in (">", "]", "}", "*", "=")
        before_space = reply.raw.startswith(" ", end)
        return glued and before_space and self._ends.has(piece, *self._alignment.sources(j))

    def abbreviates(self, j: int, piece: str) -> bool:
        """Tells whether a short piece is made of the replaced text's characters in order.

        That is how JK abbreviates Jan Kowalski.
        """
        low, high = self._alignment.sources(j)
        if len(piece) > _INITIALS:
            return False
        characters = chain.from_iterable(self._alignment.text.keys[i] for i in range(low, high))
        return all(character in characters for character in piece)


def _in_one_blob(alignment: Alignment, first: int, second: int) -> bool:
    """Tells whether two neighbouring words of the reply are parts of one blob.

    Base64 has punctuation of its own, which ends no word of the text.
    """
    reply = alignment.reply
    if first < 0 or alignment.kinds[first : second + 1] != [WordKind.BLOB] * 2:
        return False
    return not reply.raw[reply.end(first) : reply.start(second)].strip("+/_-")


def _moved_in_pairs(alignment: Alignment) -> set[int]:
    """Returns the offsets of neighbouring words that are neighbours among the new words too.

    Words such as those of 10.0.0.1 are too short to count alone.
    """
    text, keys = alignment.text, alignment.reply.keys
    plain = [j for j in alignment.new if alignment.kinds[j] is WordKind.PLAIN]
    seen = {(keys[j], keys[k]) for j, k in pairwise(plain) if k == j + 1}
    visible: set[int] = set()
    for i, pair in enumerate(pairwise(text.keys)):
        if pair in seen:
            visible.update(text.offsets[i], text.offsets[i + 1])
    return visible


def _regrouped(alignment: Alignment) -> set[int]:
    """Returns the offsets of long runs that the new words repeat, wherever and however spaced."""
    untagged = {j for j in alignment.new if alignment.kinds[j] is not WordKind.TAG}
    seen: set[str] = set()
    for are_untagged, neighbours in groupby(range(len(alignment.reply)), untagged.__contains__):
        run, _ = _run_together(alignment.reply, neighbours if are_untagged else ())
        seen.update(run[start : start + _ANYWHERE] for start in range(len(run) - _ANYWHERE + 1))
    if not seen:
        return set()
    stream, offsets = _run_together(alignment.text, range(len(alignment.text)))
    starts = (start for start in range(len(stream)) if stream[start : start + _ANYWHERE] in seen)
    return set().union(*(offsets[start : start + _ANYWHERE] for start in starts))


def _run_together(words: Words, indices: Iterable[int]) -> tuple[str, list[int]]:
    """Returns the words with nothing between them, and the offset of each character.

    A Chinese character is repeated, so that two of them make a long run.
    """
    parts, offsets = [], []
    for index in indices:
        times = _ANYWHERE // 2 if HAN_OR_KANA.match(words.keys[index]) else 1
        parts.append(words.keys[index] * times)
        offsets += words.offsets[index] * times
    return "".join(parts), offsets


def _significant_parts(key: str) -> Iterator[str]:
    """Yields the short substrings of a key that count as showing something.

    One or two characters count only if they are the whole key.
    """
    for start, end in _short_ranges(key):
        if end - start >= min(_AT_AN_END, len(key)):
            yield key[start:end]


def _short_ranges(key: str) -> Iterator[Range]:
    """Yields every range of a key that is at most `_INSIDE` characters long."""
    for start in range(len(key)):
        for end in range(start + 1, min(start + _INSIDE, len(key)) + 1):
            yield start, end


def spelt_out(alignment: Alignment) -> set[int]:
    """Returns the offsets of the text whose characters a placeholder gives away."""
    text = alignment.text
    visible: set[int] = set()
    every_piece: set[str] = set()
    for sources, pieces in _pieces_of_tags(alignment).items():
        replaced = range(*sources)
        short = {piece for piece in map(_without_label, pieces) if _TAG_WORD <= len(piece) < _TAG_RUN}
        visible.update(_offsets_of(short | _runs(pieces, _TAG_RUN), text, replaced))
        if "".join(text.keys[i][0] for i in replaced) in pieces:  # initials
            visible.update(text.start(i) for i in replaced)
        every_piece.update(pieces)
    visible.update(_offsets_of(_runs(every_piece, _TAG_RUN_ANYWHERE), text, range(len(text))))
    for sources, words in _other_words(alignment).items():
        visible.update(_offsets_of(words, text, range(*sources)))
    return visible


def _pieces_of_tags(alignment: Alignment) -> dict[Range, set[str]]:
    """Maps each range of words that tags replaced to the words in those tags that are not a label's."""
    reply = alignment.reply
    new_word_at = {reply.start(j): j for j in alignment.new}
    pieces: defaultdict[Range, set[str]] = defaultdict(set)
    for tag in TAG.finditer(reply.raw):
        inside = [new_word_at[offset] for offset in range(*tag.span()) if offset in new_word_at]
        words = [reply.keys[j] for j in inside if reply.keys[j] not in LABEL_WORDS]
        spaced_out = "".join(word for word in words if len(word) < _TAG_WORD)
        if significant := {piece for piece in (*words, "".join(words), spaced_out) if len(piece) > 1}:
            pieces[alignment.sources(inside[-1])].update(significant)
    return pieces


def _other_words(alignment: Alignment) -> dict[Range, set[str]]:
    """Maps each range of replaced words to the long new words that stand for it outside tags.

    An example is the "ulpolna" of [address_ulpolna_9f86d081].
    """
    words: defaultdict[Range, set[str]] = defaultdict(set)
    for j in alignment.new:
        word = _without_label(alignment.reply.keys[j])
        if alignment.kinds[j] is not WordKind.TAG and len(word) >= _TAG_RUN:
            words[alignment.sources(j)].add(word)
    return words


def _without_label(piece: str) -> str:
    """Returns a piece without the label at its start, such as the "jan" of [PERSONJAN]."""
    rest = _GLUED_LABEL.sub("", piece)
    return "" if rest in LABEL_WORDS else rest


def _runs(pieces: Iterable[str], size: int) -> set[str]:
    """Returns every substring of this size in the pieces, leaving out their labels."""
    runs: set[str] = set()
    for piece in map(_without_label, pieces):
        runs.update(piece[start : start + size] for start in range(len(piece) - size + 1))
    return runs


def _offsets_of(parts: set[str], text: Words, indices: range) -> Iterator[int]:
    """Yields the offsets at which these words of the text have one of the parts."""
    if not parts:
        return
    for offsets, spelling in _spellings(text, indices):
        for size in set(map(len, parts)):
            for start in range(len(spelling) - size + 1):
                if spelling[start : start + size] in parts:
                    yield from offsets[start : start + size]


def _spellings(text: Words, indices: range) -> Iterator[tuple[list[int], str]]:
    """Yields the words run together, with their offsets, as the maker of a placeholder may leave them.

    They come whole, then without digits, and then with only the letters A to Z.
    """
    whole: list[tuple[int, str]] = []
    for index in indices:
        whole += zip(text.offsets[index], text.keys[index], strict=True)
    letters = [(offset, one) for offset, one in whole if not one.isdigit()]
    a_to_z = [(offset, one) for offset, one in letters if text.raw[offset].isascii()]
    for kept in (whole, letters, a_to_z):
        yield [offset for offset, _ in kept], "".join(one for _, one in kept)


def hidden_ranges(alignment: Alignment, visible: set[int]) -> Iterator[Range]:
    """Yields the ranges of the text that are hidden, given the offsets that are visible."""
    text = alignment.text.raw
    word_at: dict[int, int] = {}
    for i, offsets in enumerate(alignment.text.offsets):
        word_at.update(dict.fromkeys(offsets, i))
    characters = [offset for offset, flag in enumerate(character_map(text)) if flag]
    marks = {}
    hidden = False
    for offset in characters:
        if offset in word_at:  # an accent goes with its letter
            hidden = offset not in visible
        marks[offset] = hidden
    done = 0
    for hidden, group in groupby(characters, marks.__getitem__):
        run = list(group)
        before = characters[done - 1] + 1 if done else 0
        done += len(run)
        if hidden:
            words = [word_at[offset] for offset in run if offset in word_at]
            after = characters[done] if done < len(characters) else len(text)
            yield from _with_punctuation(
                text, run, before, after, _replacement_of(alignment, words[0], words[-1])
            )


def _replacement_of(alignment: Alignment, first: int, last: int) -> str:
    """Returns what stands in the reply where these words stood, or both ends of it if it is long."""
    reply, low, high = alignment.reply, alignment.low[first], alignment.high[last]
    start = reply.end(low - 1) if low else 0
    end = reply.start(high) if high < len(reply) else len(reply.raw)
    if end - start > 2 * _PUNCTUATION_REACH:
        return reply.raw[start : start + _PUNCTUATION_REACH] + reply.raw[end - _PUNCTUATION_REACH : end]
    return reply.raw[start:end]


def _with_punctuation(text: str, run: list[int], least: int, most: int, replacement: str) -> Iterator[Range]:
    """Yields the ranges for one run of hidden characters.

    The run takes in the punctuation on either side that is gone from its replacement, within the offsets
    `least` and `most`. It is split where punctuation inside it stayed.
    """

    def gone(character: str) -> bool:
        return not character.isspace() and character not in replacement

    start, end = run[0], run[-1] + 1
    around = text[least:start] + text[end:most]
    while start > least and gone(text[start - 1]):
        start -= 1
    while end < most and gone(text[end]):
        end += 1
    for left, right in pairwise(run):
        between = text[left + 1 : right].replace(" ", "")
        if any(replacement.count(character) > around.count(character) for character in between):
            yield start, left + 1
            start = right
    yield start, end
