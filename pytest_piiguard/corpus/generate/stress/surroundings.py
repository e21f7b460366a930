"""Defines the steps that change what stands around a value, and two kinds of whole document.

- `NEIGHBOURS` puts something next to a value. The tags for that, `before` and `after`, are read off the
  finished text by `generation.assemble`.
- `OFFSETS` makes texts in which a detector can find a value and still point at the wrong place.
- `long_text` makes a long text with values throughout, across the offsets where a detector's chunks tend to
  end, and at the very end.
- `lookalikes` makes technical text that looks like PII and is none, from the pack in
  `fixtures/common/stress`.
"""

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import cycle
from random import Random
from typing import NamedTuple

from ....text.characters import is_letter, is_mark, is_punctuation, is_unspaced, script_of
from ....text.folding import words_in
from ...store import PACKS
from ..packs import Entry, Pack, load_pack
from ..writer import Writer
from .material import Draw, HashRing, Pieces, Step, TextPiece, ValueExcerpt, join_lines, sentences_of, text_of

PUNCTUATION: Mapping[str, str] = {
    "stops": ".,;:!?",
    "quotes": "\"'`“«",
    "opening_brackets": "([{<",
    "closing_brackets": ")]}>",
    "dashes": "-_~—",
    "slashes": "/\\|",
    "operators": "+=*^&",
    "signs": "@#$%",
}
"""These are all the marks of ASCII, and those that word processors put in their place."""

LETTER_CASES: Mapping[str, Callable[[str], str]] = {
    "lower": str.lower,
    "capital": str.capitalize,
    "upper": str.upper,
}

_PAIRS = ("()", "[]", "{}", "<>", "“”", "«»", "‘’", "（）", "【】", "《》")
_MIRROR = {pair[side]: pair[1 - side] for pair in _PAIRS for side in (0, 1)}
_FIRST_LETTERS = {"cjk": "一", "hiragana": "か", "thai": "ง", "greek": "α", "latin": "a"}
_NEEDS_CONTEXT = ("DATE", "DATE_OF_BIRTH", "SECRET", "PLACE")
"""On its own, a value of these entities is just a date, a string or a place."""

_PREFIXES = {
    # Longer in UTF-16 and UTF-8, and shorter in graphemes.
    "emoji": "\U0001f600\U0001f44d\U0001f3fd\U0001f469\u200d\U0001f4bb ",
    # Shorter in NFC.
    "combining_marks": "e\u0301 a\u0308 o\u0323\u0302 ",
    # Longer in NFKC, in lower case and in upper case.
    "expanding_letters": "\ufb01 \u0130\u0130 \u00df\u2026 ",
    # Each is shorter once a detector tidies the text.
    "crlf": "--\r\n\r\n\r\n",
    "white_space": "  \n\t    ",
    "invisible": "\ufeff\u200b\u00ad\u200b",
}

_DEPTHS = (0, 500, 1_000, 2_000, 4_000, 8_000, 16_000, 30_000)


def key_of(value: TextPiece) -> str:
    """Returns what a program would call the value, such as "email"."""
    return value.entity.lower()


def between(mark: str) -> Step:
    """Returns a step that puts a mark on both sides of the value. A bracket or a quote faces its partner."""
    return lambda excerpt, draw: excerpt.touched_by(mark, _MIRROR.get(mark, mark))


def then_word(length: int, letter_case: str) -> Step:
    """Returns a step that puts a word of this length and letter case after the value.

    In a script without letter case, the word stays as it is.
    """

    def step(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
        word = draw.word(length)
        return _put_after(excerpt, TextPiece(" " + LETTER_CASES[letter_case](word))) if word else None

    return step


def then_number(digits: int) -> Step:
    """Returns a step that puts a number with this many digits after the value."""
    return lambda excerpt, draw: _put_after(excerpt, TextPiece(" " + _number(draw, digits)))


def after_number(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt:
    """Puts a number of two digits before the value."""
    return _put_before(excerpt, _number(draw, 2))


def after_word(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
    """Puts a word of four letters before the value."""
    word = draw.word(4)
    return _put_before(excerpt, word) if word else None


def between_letters(script: str) -> Step:
    """Returns a step that makes a letter of a script touch the value, or a word if no script is given.

    It does so only on a side where a reader can still tell where the value starts or ends.
    """

    def step(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
        letter = chr(ord(_FIRST_LETTERS[script]) + draw.number(20)) if script else draw.word(4)
        if letter is None:
            return None
        text = excerpt.value.text
        # A letter would become part of a secret or an address on the web, whatever its edge is.
        absorbs = letter.isascii() and excerpt.value.entity in ("SECRET", "URL", "EMAIL")
        left, right = ("" if absorbs or _blends(edge, letter[0]) else letter for edge in (text[0], text[-1]))
        return excerpt.touched_by(left, right) if left or right else None

    return step


def between_digits(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt:
    """Makes a digit touch the value on each side.

    Where a plain digit would change the value, it is raised, as the mark of a footnote is.
    """
    value, number = excerpt.value, draw.number(3)
    absorbs = value.entity in ("SECRET", "URL", "IP_ADDRESS")
    left, right = (
        ("123" if is_letter(edge) and not absorbs else "¹²³")[number]
        for edge in (value.text[0], value.text[-1])
    )
    return excerpt.touched_by(left, right)


def beside(entity: str, separator: str) -> Step:
    """Returns a step that puts a second value after the first: of `entity`, or else of the same entity."""

    def step(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
        other = draw.other_value(entity or excerpt.value.entity, unlike=excerpt.value.text)
        return other and _put_after(excerpt, TextPiece(separator), other)

    return step


def at_start(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt:
    """Makes the value start the text.

    If anything stood before it, its key in brackets replaces the sentence.
    """
    if not text_of(excerpt.before):
        return excerpt
    return excerpt.alone("key").touched_by("", f" ({key_of(excerpt.value)})")


def at_end(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt:
    """Makes the value end the text. If words stood after it, its key and a colon replace the sentence."""
    if all(piece.is_clean and not any(map(str.isalnum, piece.text)) for piece in excerpt.after):
        return excerpt._replace(after=())
    return excerpt.alone("key").touched_by(f"{key_of(excerpt.value)}: ", "")


def alone(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
    """Makes the value the whole text, unless it would not be PII on its own."""
    return None if excerpt.value.entity in _NEEDS_CONTEXT else excerpt.alone("bare")


def _put_before(excerpt: ValueExcerpt, word: str) -> ValueExcerpt:
    gap = " " if text_of(excerpt.before)[-1:].isalnum() else ""
    return excerpt.touched_by(f"{gap}{word} ", "")


def _put_after(excerpt: ValueExcerpt, *pieces: TextPiece) -> ValueExcerpt:
    following = text_of(excerpt.after)[:1]
    gap = "" if not following or following.isspace() or is_punctuation(following) else " "
    return excerpt._replace(after=(*pieces, TextPiece(gap), *excerpt.after))


def _number(draw: Draw, digits: int) -> str:
    least: int = 10 ** (digits - 1)
    return str(least + draw.number(9 * least))


def _blends(edge: str, letter: str) -> bool:
    """Tells whether a letter would read as part of the value whose first or last character is `edge`."""
    return unicodedata.category(edge)[0] in "LM" and script_of(edge) == script_of(letter)


NEIGHBOURS: Mapping[str, Mapping[str, Step]] = {
    **{name: {mark: between(mark) for mark in marks} for name, marks in PUNCTUATION.items()},
    "spaces": {"tab": between("\t"), "line": between("\n"), "no_break": between("\u00a0")},
    "symbols": {"emoji": between("\U0001f449"), "direction": between("\u200e")},
    "letters": {"word": between_letters(""), **{one: between_letters(one) for one in _FIRST_LETTERS}},
    "digits": {"touching": between_digits, "before": after_number, "2": then_number(2), "4": then_number(4)},
    "after_word": {"word": after_word},
    "same_entity": {"space": beside("", " "), "comma": beside("", ","), "slash": beside("", "/")},
    "other_entity": {entity: beside(entity, " ") for entity in ("PERSON", "PHONE")},
    "start": {"start": at_start},
    "end": {"end": at_end},
    "alone": {"alone": alone},
}
"""These are the steps that put something next to a value, in sets.

Each set gives the lines of one document.
"""


def _after_prefix(name: str) -> Step:
    """Returns a step that starts the text with characters whose length depends on how they are counted."""
    return lambda excerpt, draw: excerpt.within(_PREFIXES[name]).tagged(position=f"after_{name}")


def repeated(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt:
    """Says the sentence twice, with the same value."""
    return _again(excerpt, excerpt.value.tagged(mention="repeated"))


def _short_mention(index: int) -> Step:
    """Returns a step that repeats the sentence with only one word of the name, the one at `index`."""

    def step(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
        parts = _name_parts(excerpt.value)
        return _again(excerpt, _name_part(excerpt.value, parts[index], "short")) if len(parts) > 1 else None

    return step


def inside_word(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
    """Puts an ordinary word before a name that it contains, as "Annual" does "Ann"."""
    for part in _name_parts(excerpt.value):
        for word in draw.material.vocabulary.members:
            written = word.capitalize() if part[0].isupper() else word
            if len(word) > len(part) + 1 and part in written:
                before = (TextPiece(written, kind="word_with_name"), TextPiece(": "), *excerpt.before)
                return ValueExcerpt(before, _name_part(excerpt.value, part, "inside_word"), excerpt.after)
    return None


def inside_technical_word(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
    """Does as `inside_word` does, with a word and a name from a fixed list, since a corpus may have none."""
    if excerpt.value.entity != "PERSON":
        return None
    word, name = drawn_from("word_and_name", draw).split()
    value = TextPiece(name, "PERSON").tagged(context="key", mention="inside_word")
    return ValueExcerpt((TextPiece(word, kind="word_with_name"), TextPiece(" ticket, assignee: ")), value, ())


def inside_value(excerpt: ValueExcerpt, draw: Draw) -> ValueExcerpt | None:
    """Puts a longer value before a value that it contains, as "Johnson" does "John"."""
    value = excerpt.value
    for part in _name_parts(value):
        for other in draw.material.excerpts[value.entity].members:
            if any(part in word and part != word for word in other.value.text.split()):
                before = (*other.pieces, TextPiece("\n"), *excerpt.before)
                return ValueExcerpt(before, _name_part(value, part, "inside_value"), excerpt.after)
    if value.entity not in ("EMAIL", "URL", "SECRET") or not value.text[0].isalnum():
        return None
    text = f"m{value.text}" if value.entity == "EMAIL" else f"{value.text}2"
    longer = excerpt._replace(value=value.respelt(text))
    return _again(longer, value.tagged(mention="inside_value"))


def _again(excerpt: ValueExcerpt, value: TextPiece) -> ValueExcerpt:
    """Adds the sentence once more, with this value, which becomes the value of the excerpt."""
    gap = "\n" if text_of(excerpt.after)[-1:].isalnum() or not text_of(excerpt.after) else " "
    return ValueExcerpt((*excerpt.pieces, TextPiece(gap), *excerpt.before), value, excerpt.after)


def _name_parts(value: TextPiece) -> list[str]:
    """Returns the parts of a name that can stand for the person alone. Any other value has none."""
    if value.entity != "PERSON" or "unusual" in value.tags:
        return []
    if all(map(is_unspaced, value.text)):  # a surname of one character and a given name of two
        return [value.text[0], value.text[1:]] if len(value.text) == 3 else []
    words = [word for word in value.text.split() if words_in(word) == [word] and not is_mark(word[0])]
    words = words[-1:] if value.tags.get("form") == "last" else words  # the others may be particles
    return [word for word in words if len(word) > 2 and not word.islower()]


def _name_part(value: TextPiece, text: str, mention: str) -> TextPiece:
    return value.respelt(text, form="", variant="", mention=mention)


OFFSETS: Mapping[str, Step] = {
    **{f"after_{name}": _after_prefix(name) for name in _PREFIXES},
    "repeated": repeated,
    "first_word_again": _short_mention(0),
    "last_word_again": _short_mention(-1),
    "inside_word": inside_word,
    "inside_technical_word": inside_technical_word,
    "inside_value": inside_value,
}
"""These are the steps after which a detector may find a value and point at the wrong place."""


class Length(NamedTuple):
    """Describes one long text."""

    characters: int
    """After this many characters comes one more value of every entity."""
    chunk: int
    """Until then, a value lies across every multiple of this offset."""
    line_break: str
    """This is written in place of each line break, so a space makes the text one line."""


LENGTHS: Mapping[str, Length] = {
    "long_line": Length(6_000, 512, " "),
    "long_text": Length(30_000, 1_000, "\n"),
}


def long_text(length: Length, draw: Draw) -> Pieces:
    """Returns a long text of clean sentences, with values across the edges of chunks and at the very end."""
    entities = list(draw.material.excerpts)
    first = draw.number(len(entities))
    entities = entities[first:] + entities[:first]
    ring = draw.material.sentences if draw.material.sentences.members else draw.material.vocabulary
    filler = cycle(list(ring.walk(draw.key)) or ["-"])
    pieces: list[TextPiece] = []
    for edge, entity in zip(range(length.chunk, length.characters, length.chunk), cycle(entities)):
        excerpt = _excerpt(draw, entity, str(edge)).tagged(position="chunk_edge")
        room = edge - len(text_of((*pieces, *excerpt.before))) - len(excerpt.value.text) // 2
        if room >= 0:
            pieces += (TextPiece(_filler_text(room, filler)), *excerpt.pieces, TextPiece("\n"))
    pieces.append(TextPiece(_filler_text(max(length.characters - len(text_of(pieces)), 0), filler)))
    for entity in entities[1:]:
        pieces += (*_excerpt(draw, entity, "tail").pieces, TextPiece("\n"))
    pieces += at_end(_excerpt(draw, entities[0], "tail"), draw).tagged(position="very_end").pieces
    return tuple(_with_depths(pieces, length.line_break))


def _excerpt(draw: Draw, entity: str, name: str) -> ValueExcerpt:
    return next(draw.material.excerpts[entity].walk(f"{draw.key}/{name}"))


def _filler_text(room: int, filler: Iterator[str]) -> str:
    """Returns exactly `room` characters of clean text: whole sentences, then a rule of dashes."""
    text = ""
    while len(text) + len(sentence := next(filler)) < room:
        text += sentence + " "
    return (text + "-" * room)[: room - 1] + " " if room else ""


def _with_depths(pieces: list[TextPiece], line_break: str) -> Iterator[TextPiece]:
    """Tags each value with how deep in the text it stands, and replaces the line breaks around the values."""
    offset = 0
    for piece in pieces:
        if piece.entity:
            yield piece.tagged(length="long", past=str(max(depth for depth in _DEPTHS if depth <= offset)))
        else:
            yield piece._replace(text=piece.text.replace("\n", line_break))
        offset += len(piece.text)


@cache
def technical_pack() -> Pack:
    """Returns the pack of technical text that all languages share."""
    return load_pack(PACKS / "common" / "stress")


def lookalikes(topic: str, draw: Draw) -> Pieces:
    """Returns a sentence of the language, followed by every line of one topic of the technical pack."""
    opening = draw.material.sentences.pick(draw.key)
    lines: list[Pieces] = [(TextPiece(opening),)] if opening else []
    for entry in technical_pack().topics[topic].sentences:
        lines += sentences_of(_written(entry, draw.key).document())
    return join_lines(lines)


def drawn_from(list_name: str, draw: Draw) -> str:
    """Returns the text of one entry from a list of the technical pack."""
    entries = HashRing({repr(entry.pattern): entry for entry in technical_pack().lists[list_name]})
    return _written(next(entries.walk(draw.key)), draw.key).text


def _written(entry: Entry, key: str) -> Writer:
    writer = Writer(technical_pack(), Random(f"{key}/{entry.pattern}"))
    writer.write(entry)
    return writer
