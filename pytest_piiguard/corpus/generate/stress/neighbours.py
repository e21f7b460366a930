"""What stands next to a value. Its tags, `before` and `after`, are read off the finished text."""

import unicodedata
from collections.abc import Callable, Mapping

from ....text.characters import is_letter, is_punctuation, script_of
from .excerpt import Excerpt, Piece, text_of
from .material import Draw, Step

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
"""Every mark of ASCII, and those that word processors put in their place."""

LETTER_CASES: Mapping[str, Callable[[str], str]] = {
    "lower": str.lower,
    "capital": str.capitalize,
    "upper": str.upper,
}

_PAIRS = ("()", "[]", "{}", "<>", "“”", "«»", "‘’", "（）", "【】", "《》")
_MIRROR = {pair[side]: pair[1 - side] for pair in _PAIRS for side in (0, 1)}
_FIRST_LETTERS = {"cjk": "一", "hiragana": "か", "thai": "ง", "greek": "α", "latin": "a"}
_NEEDS_CONTEXT = ("DATE", "DATE_OF_BIRTH", "SECRET", "PLACE")
"""On its own, such a value is just a date, a string or a place."""


def key_of(value: Piece) -> str:
    """What a program would call the value."""
    return value.entity.lower()


def between(mark: str) -> Step:
    """The mark on both sides; a bracket or a quote faces its partner."""
    return lambda excerpt, draw: excerpt.touched_by(mark, _MIRROR.get(mark, mark))


def then_word(length: int, letter_case: str) -> Step:
    """In a script without letter case, the word stays as it is."""

    def step(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
        word = draw.word(length)
        return _then(excerpt, Piece(" " + LETTER_CASES[letter_case](word))) if word else None

    return step


def then_number(digits: int) -> Step:
    return lambda excerpt, draw: _then(excerpt, Piece(" " + _number(draw, digits)))


def after_number(excerpt: Excerpt, draw: Draw) -> Excerpt:
    return _first(excerpt, _number(draw, 2))


def after_word(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
    word = draw.word(4)
    return _first(excerpt, word) if word else None


def between_letters(script: str) -> Step:
    """Only where a reader can still tell where the value starts or ends."""

    def step(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
        letter = chr(ord(_FIRST_LETTERS[script]) + draw.number(20)) if script else draw.word(4)
        if letter is None:
            return None
        text = excerpt.value.text
        # A letter would become part of a secret or an address on the web, whatever its edge is.
        absorbs = letter.isascii() and excerpt.value.entity in ("SECRET", "URL", "EMAIL")
        left, right = ("" if absorbs or _blends(edge, letter[0]) else letter for edge in (text[0], text[-1]))
        return excerpt.touched_by(left, right) if left or right else None

    return step


def between_digits(excerpt: Excerpt, draw: Draw) -> Excerpt:
    """Where a plain digit would change the value, it is raised, as the mark of a footnote."""
    value, number = excerpt.value, draw.number(3)
    absorbs = value.entity in ("SECRET", "URL", "IP_ADDRESS")
    left, right = (
        ("123" if is_letter(edge) and not absorbs else "¹²³")[number]
        for edge in (value.text[0], value.text[-1])
    )
    return excerpt.touched_by(left, right)


def beside(entity: str, separator: str) -> Step:
    """A second value follows: of `entity`, or else of the same one."""

    def step(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
        other = draw.other_value(entity or excerpt.value.entity, unlike=excerpt.value.text)
        return other and _then(excerpt, Piece(separator), other)

    return step


def at_start(excerpt: Excerpt, draw: Draw) -> Excerpt:
    if not text_of(excerpt.before):
        return excerpt
    return excerpt.alone("key").touched_by("", f" ({key_of(excerpt.value)})")


def at_end(excerpt: Excerpt, draw: Draw) -> Excerpt:
    if all(piece.is_clean and not any(map(str.isalnum, piece.text)) for piece in excerpt.after):
        return excerpt._replace(after=())
    return excerpt.alone("key").touched_by(f"{key_of(excerpt.value)}: ", "")


def alone(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
    return None if excerpt.value.entity in _NEEDS_CONTEXT else excerpt.alone("bare")


def _first(excerpt: Excerpt, word: str) -> Excerpt:
    gap = " " if text_of(excerpt.before)[-1:].isalnum() else ""
    return excerpt.touched_by(f"{gap}{word} ", "")


def _then(excerpt: Excerpt, *pieces: Piece) -> Excerpt:
    following = text_of(excerpt.after)[:1]
    gap = "" if not following or following.isspace() or is_punctuation(following) else " "
    return excerpt._replace(after=(*pieces, Piece(gap), *excerpt.after))


def _number(draw: Draw, digits: int) -> str:
    least: int = 10 ** (digits - 1)
    return str(least + draw.number(9 * least))


def _blends(edge: str, letter: str) -> bool:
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
"""In sets. The members of a set are the lines of one document."""
