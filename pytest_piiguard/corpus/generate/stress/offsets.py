"""Texts in which a detector can find a value and still point at the wrong place."""

from collections.abc import Mapping

from ....text.characters import is_mark, is_unspaced
from ....text.words import words_in
from .excerpt import Excerpt, Piece, text_of
from .lookalikes import drawn_from
from .material import Draw, Step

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


def _after(name: str) -> Step:
    return lambda excerpt, draw: excerpt.within(_PREFIXES[name]).tagged(position=f"after_{name}")


def repeated(excerpt: Excerpt, draw: Draw) -> Excerpt:
    return _again(excerpt, excerpt.value.tagged(mention="repeated"))


def _short_mention(index: int) -> Step:
    def step(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
        parts = _name_parts(excerpt.value)
        return _again(excerpt, _part(excerpt.value, parts[index], "short")) if len(parts) > 1 else None

    return step


def inside_word(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
    """A name that an ordinary word before it contains, as "Annual" does "Ann"."""
    for part in _name_parts(excerpt.value):
        for word in draw.material.vocabulary.members:
            written = word.capitalize() if part[0].isupper() else word
            if len(word) > len(part) + 1 and part in written:
                before = (Piece(written, kind="word_with_name"), Piece(": "), *excerpt.before)
                return Excerpt(before, _part(excerpt.value, part, "inside_word"), excerpt.after)
    return None


def inside_technical_word(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
    """The same from a fixed list, since a corpus may have no such word."""
    if excerpt.value.entity != "PERSON":
        return None
    word, name = drawn_from("word_and_name", draw).split()
    value = Piece(name, "PERSON").tagged(context="key", mention="inside_word")
    return Excerpt((Piece(word, kind="word_with_name"), Piece(" ticket, assignee: ")), value, ())


def inside_value(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
    """A value that a longer value before it contains, as "Johnson" does "John"."""
    value = excerpt.value
    for part in _name_parts(value):
        for other in draw.material.excerpts[value.entity].members:
            if any(part in word and part != word for word in other.value.text.split()):
                before = (*other.pieces, Piece("\n"), *excerpt.before)
                return Excerpt(before, _part(value, part, "inside_value"), excerpt.after)
    if value.entity not in ("EMAIL", "URL", "SECRET") or not value.text[0].isalnum():
        return None
    text = f"m{value.text}" if value.entity == "EMAIL" else f"{value.text}2"
    longer = excerpt._replace(value=value.respelt(text))
    return _again(longer, value.tagged(mention="inside_value"))


def _again(excerpt: Excerpt, value: Piece) -> Excerpt:
    """The sentence once more, with this value."""
    gap = "\n" if text_of(excerpt.after)[-1:].isalnum() or not text_of(excerpt.after) else " "
    return Excerpt((*excerpt.pieces, Piece(gap), *excerpt.before), value, excerpt.after)


def _name_parts(value: Piece) -> list[str]:
    if value.entity != "PERSON" or "unusual" in value.tags:
        return []
    if all(map(is_unspaced, value.text)):  # a surname of one character and a given name of two
        return [value.text[0], value.text[1:]] if len(value.text) == 3 else []
    words = [word for word in value.text.split() if words_in(word) == [word] and not is_mark(word[0])]
    words = words[-1:] if value.tags.get("form") == "last" else words  # the others may be particles
    return [word for word in words if len(word) > 2 and not word.islower()]


def _part(value: Piece, text: str, mention: str) -> Piece:
    return value.respelt(text, form="", variant="", mention=mention)


OFFSETS: Mapping[str, Step] = {
    **{f"after_{name}": _after(name) for name in _PREFIXES},
    "repeated": repeated,
    "first_word_again": _short_mention(0),
    "last_word_again": _short_mention(-1),
    "inside_word": inside_word,
    "inside_technical_word": inside_technical_word,
    "inside_value": inside_value,
}
