"""Other ways to write the same value.

A number may be regrouped, and then any value may take one unusual spelling. That leaves two tags:
`unusual=invisible`, say, and `invisible=soft_hyphen`.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping

from ....entities import GROUP_OF, IDENTIFIER
from ....text.characters import is_mark, is_unspaced, name_of
from ....text.folding import unaccented
from ....text.words import words_in
from .excerpt import Excerpt, Piece
from .material import Draw, Step

_NUMBER = re.compile(r"\+?[^\W_]+(?:[ ./-][^\W_]+)*")
_NUMERIC_DATE = re.compile(r"\d+([./-])\d+\1\d+")
_DIGIT_SCRIPTS = ("ARABIC-INDIC", "EXTENDED ARABIC-INDIC", "DEVANAGARI", "BENGALI", "THAI")
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def is_number(value: Piece) -> bool:
    """Its separators carry no meaning. A user's own entity counts if it is mostly digits."""
    if group := GROUP_OF.get(value.entity):
        return group in (IDENTIFIER, "PHONE")
    if value.tags.get("group") == IDENTIFIER:
        return True
    return sum(map(str.isdecimal, value.text)) > max(len(value.text) / 2, 4)


def regrouped(separator: str, size: int = 0) -> Step:
    """Without a size, a number keeps its groups, or gets the usual ones if it has none."""

    def step(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
        value = excerpt.value
        if "unusual" in value.tags:
            return None
        if value.entity == "DATE_OF_BIRTH" and _NUMERIC_DATE.fullmatch(value.text) and separator and not size:
            groups = re.split(r"[./-]", value.text)
            spelling = {" ": "grouped", "-": "dashed", ".": "dotted", "/": "slash"}[separator]
            return excerpt._replace(value=value.respelt(separator.join(groups), spelling=spelling))
        if not (is_number(value) and _NUMBER.fullmatch(value.text)):
            return None
        groups = re.split(r"[ ./-]", value.text)
        if separator and (size or len(groups) == 1):
            if value.text.startswith("+"):  # where the country code ends is not known
                return None
            groups = _in_groups("".join(groups), size)
        text = separator.join(groups)
        if text == value.text and not size:
            return excerpt
        return excerpt._replace(value=value.respelt(text, groups=str(size or "")))

    return step


def _in_groups(number: str, size: int) -> list[str]:
    size = size or (4 if len(number) == 8 or len(number) >= 12 else 3)
    return re.findall(rf".{{{size + 1}}}$|.{{1,{size}}}", number)  # no group of one at the end


def _unusual(kind: str, detail: str, respell: Callable[[Piece], str]) -> Step:
    def step(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
        value = excerpt.value
        if "unusual" in value.tags or (text := respell(value)) == value.text:
            return None
        return excerpt._replace(value=value.respelt(text, unusual=kind, **{kind: detail}))

    return step


def _separator(usual: str, other: str) -> Step:
    detail = name_of(other) if len(other) == 1 else "two_spaces"
    swap = _unusual("separator", detail, lambda value: value.text.replace(usual, other))

    def step(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
        if GROUP_OF.get(excerpt.value.entity) in ("EMAIL", "NETWORK", "SECRET"):  # it would be another value
            return None
        return swap(regrouped(usual)(excerpt, draw) or excerpt, draw)

    return step


def _with_inside(value: Piece, insert: str) -> str:
    text = value.text
    places = [at for at in range(1, len(text)) if text[at].isalnum() and not text[at - 1].isspace()]
    at = min(places, key=lambda at: abs(2 * at - len(text)), default=0)
    return text[:at] + insert + text[at:] if at else text


def _wrapped(value: Piece, line_break: str) -> str:
    text = value.text
    if spaces := [match.start() for match in re.finditer(" ", text)]:
        at = min(spaces, key=lambda at: abs(2 * at - len(text)))
        return text[:at] + line_break + text[at + 1 :]
    return _with_inside(value, line_break) if len(text) >= 8 else text


def _numerals(script: str) -> Step:
    zero = ord(unicodedata.lookup(f"{script} DIGIT ZERO".strip()))

    def respell(value: Piece) -> str:
        if not is_number(value) and GROUP_OF.get(value.entity) not in ("DATE", "PLACE"):
            return value.text
        return re.sub(r"\d", lambda digit: chr(zero + int(digit[0])), value.text)

    return _unusual("numerals", numerals_of(chr(zero)), respell)


def numerals_of(digit: str) -> str:
    return name_of(digit).rpartition("digit")[0].rstrip("_") or "ascii"


def _invisible(character: str) -> Step:
    return _unusual("invisible", name_of(character), lambda value: _with_inside(value, character))


def _decomposed(value: Piece) -> str:
    text = unicodedata.normalize("NFD", value.text)
    return text if any(map(is_mark, text)) else value.text


def _middle_initial(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
    value = excerpt.value
    words = value.text.split(" ")
    if value.entity != "PERSON" or "unusual" in value.tags or value.tags.get("form") == "last":
        return None
    if len(words) != 2 or words_in(value.text) != words or is_unspaced(value.text[0]):
        return None
    text = f"{words[0]} {words[draw.number(2)][0]}. {words[1]}"
    return excerpt._replace(value=value.respelt(text, form="middle_initial"))


SPELLINGS: Mapping[str, Step] = {
    "plain": regrouped(""),
    "grouped": regrouped(" "),
    "dashed": regrouped("-"),
    "dotted": regrouped("."),
    "slash": regrouped("/"),
    **{f"groups_of_{size}": regrouped(" ", size) for size in (2, 3, 4)},
    **{name_of(space): _separator(" ", space) for space in "\u00a0\u202f"},
    "two_spaces": _separator(" ", "  "),
    **{name_of(dash): _separator("-", dash) for dash in "\u2011\u2013"},
    "lower_case": _unusual("letter_case", "lower", lambda value: value.text.lower()),
    "upper_case": _unusual("letter_case", "upper", lambda value: value.text.upper()),
    **{name_of(character): _invisible(character) for character in "\u200b\u00ad\u200e"},
    **{
        f"{name.lower().replace(' ', '_').replace('-', '_')}_digits": _numerals(name)
        for name in _DIGIT_SCRIPTS
    },
    "ascii_digits": _numerals(""),
    "full_width": _unusual("width", "full", lambda value: value.text.translate(_FULL_WIDTH)),
    "middle_initial": _middle_initial,
    "folded": _unusual("diacritics", "folded", lambda value: unaccented(value.text)),
    "decomposed": _unusual("diacritics", "decomposed", _decomposed),
    "line_break": _unusual("line_break", "lf", lambda value: _wrapped(value, "\n")),
}
