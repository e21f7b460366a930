"""Turns a regular expression into a tree, by way of the standard library's parser.

That parser knows only the syntax of `re`. So `for_python` first rewrites what is special to the `regex`
package, JavaScript, Java, Go and PCRE. `parse` then turns the parser's output into the parts of `tree`.
"""

import re
import string
import unicodedata
import warnings
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from .holes import hole_for, needs_hole
from .tree import Alternation, Anchor, Backreference, Chars, Look, Node, Repeat, Series

_PARSER: Any = import_module("re._parser")

_ASCII = string.ascii_letters + string.digits + string.punctuation + " \t\n\r"
_OTHER_SCRIPTS = "éÉłЖж中٣\xa0"
_IGNORE_CASE = re.IGNORECASE.value
_MOST_RANGE_ENDS = 16
_MOST_OF_A_RANGE = 40
_CATEGORIES = {
    "DIGIT": r"\d",
    "NOT_DIGIT": r"\D",
    "SPACE": r"\s",
    "NOT_SPACE": r"\S",
    "WORD": r"\w",
    "NOT_WORD": r"\W",
}
_ANCHORS = {
    "AT_BEGINNING": "^", "AT_BEGINNING_STRING": r"\A", "AT_END": "$", "AT_END_STRING": r"\Z",
    "AT_BOUNDARY": r"\b", "AT_NON_BOUNDARY": r"\B",
}  # fmt: skip

_PROPERTY = r"\\[pP](?:\{[^}]*\}|[A-Z])"
_ESCAPE = rf"{_PROPERTY}|\\[xu]\{{[0-9a-fA-F]+\}}|\\k<\w+>|\\Q.*?\\E|\\."
_CLASS = r"\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]"
_FUZZY = r"\{[\d<=]*[eids](?:<=?\d[^}]*)?\}"
_TOKEN = re.compile(
    rf"{_ESCAPE}|{_CLASS}|\(\?[a-zA-Z01]+\)|\(\?<(?![=!])|\(\?\||{_FUZZY}|\(\?#[^)]*\)|.", re.DOTALL
)
_IN_CLASS = re.compile(rf"\\[dwsDWS]-|-\\[dwsDWS]|{_ESCAPE}|\[:\w+:\]|[\[&~|]", re.DOTALL)
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE, "a": re.ASCII}
_SPELLINGS = {
    r"\z": r"\Z",
    r"\h": r"[ \t\xa0]",
    r"\R": r"(?:\r\n|[\n\r])",
    r"\K": "",
    r"\m": r"\b",
    r"\M": r"\b",
}
_POSIX = {
    "alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z", "space": r"\s",
    "blank": r" \t", "punct": r"!-/:-@\[-`{-~", "xdigit": "0-9a-fA-F", "word": r"\w", "graph": "!-~",
    "print": " -~", "ascii": r"\x00-\x7f",
}  # fmt: skip
_ALIASES = {
    "letter": "l", "alphabetic": "l", "uppercaseletter": "lu", "lowercaseletter": "ll", "uppercase": "lu",
    "lowercase": "ll", "number": "n", "decimalnumber": "nd", "mark": "m", "punctuation": "p", "han": "cjk",
}  # fmt: skip
# Python's parser merges what alternatives have in common. This matches everywhere, and keeps them apart.
_APART = "|(?=)"


@lru_cache(maxsize=1024)
def parse(source: str, flags: int = 0) -> Series:
    """Returns the tree of a pattern. It raises `re.error` for what it cannot read, such as recursion.

    Trees are kept, since a detector has mostly the same patterns in each language. So none may be changed.
    """
    source, flags = for_python(source, flags)
    with warnings.catch_warnings(action="ignore"):
        try:
            return _series(_PARSER.parse(source, flags), flags)
        except (RecursionError, OverflowError):
            raise re.error("it is too large") from None


def compiled(source: str, flags: int) -> re.Pattern[str] | None:
    """Compiles a pattern with `re`, for a quick look at what it matches.

    It returns None if `re` cannot run the pattern, as when only the `regex` package could.
    """
    with warnings.catch_warnings(action="ignore"):
        try:
            return re.compile(*for_python(source, flags))
        except re.error:
            return None


def _series(items: Any, flags: int, number: int | None = None) -> Series:
    """Converts a list of the parser's items, dropping the empty lookaheads that keep alternatives apart."""
    parts = []
    for operator, argument in items:
        node = _node(str(operator), argument, flags)
        is_separator = isinstance(node, Look) and not node.negated and not node.body.parts
        if not is_separator:
            parts.append(node)
    return Series(parts, number)


def _node(operator: str, argument: Any, flags: int) -> Node:
    """Converts one of the parser's items to a part of the tree."""
    # Atomic groups, possessive quantifiers and conditions are read loosely. The detector has the last word.
    match operator:
        case "LITERAL":
            return _literal(chr(argument), bool(flags & _IGNORE_CASE))
        case "NOT_LITERAL":
            return _class([("NEGATE", None), ("LITERAL", argument)], flags)
        case "ANY":
            return _chars(".", "", flags, spelt="", outline=".")
        case "IN":
            return _class(argument, flags)
        case "BRANCH":
            return Alternation([_series(one, flags) for one in argument[1]])
        case "GROUPREF_EXISTS":
            _, present, absent = argument
            return Alternation([_series(present, flags), _series(absent or [], flags)])
        case "SUBPATTERN":
            number, added, removed, items = argument
            return _series(items, (flags | added) & ~removed, number)
        case "ATOMIC_GROUP":
            return _series(argument, flags)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, items = argument
            series = _series(items, flags)
            body = series.parts[0] if len(series.parts) == 1 else series
            return Repeat(body, least, None if most == _PARSER.MAXREPEAT else most, operator == "MIN_REPEAT")
        case "ASSERT" | "ASSERT_NOT":
            direction, items = argument
            return Look(_series(items, flags), ahead=direction > 0, negated=operator == "ASSERT_NOT")
        case "FAILURE":
            return Look(Series([]), ahead=True, negated=True)
        case "AT":
            source = _ANCHORS[str(argument)]
            return Anchor(source, re.compile(source, flags & (re.MULTILINE | re.ASCII)).match)
        case "GROUPREF":
            return Backreference(argument)
    raise re.error(f"{operator} is not supported")


def _literal(character: str, ignores_case: bool) -> Chars:
    source = character if character in " -#" else re.escape(character)
    spelt, outline = (character, hole_for(character)) if needs_hole(character) else ("", source)
    return Chars(character.__eq__, character, ignores_case, character, source, spelt, outline)


def _class(items: Any, flags: int) -> Chars:
    """Converts the items of a class such as `[a-z_]`, and works out which of its members it spells out."""
    negation, sets, named, ranges = "", "", "", []
    for operator, argument in items:
        match str(operator):
            case "NEGATE":
                negation = "^"
            case "LITERAL":
                named += chr(argument)
            case "RANGE" if argument[0] == argument[1]:
                named += chr(argument[0])
            case "RANGE":
                low, high = argument
                sets += f"{re.escape(chr(low))}-{re.escape(chr(high))}"
                ranges.append(range(low, high + 1))
            case "CATEGORY":
                sets += _CATEGORIES[str(argument).removeprefix("CATEGORY_")]
    # Beside a range, as in `[\w%+]`, a sign is part of a format. In `[s$5]` it may spell a word.
    spelt = "".join(filter(str.isalnum if sets else needs_hole, named))
    with_holes = "".join(sorted(hole_for(one) if one in spelt else re.escape(one) for one in named))
    source, outline = (f"[{negation}{sets}{rest}]" for rest in (re.escape(named), with_holes))
    if outline[1:-1] in _CATEGORIES.values():
        outline = outline[1:-1]
    for codes in ranges[:_MOST_RANGE_ENDS]:
        whole = len(codes) <= _MOST_OF_A_RANGE and len(ranges) <= _MOST_RANGE_ENDS
        named += "".join(map(chr, codes if whole else [codes[0], codes[-1]]))
    return _chars(source, named, flags, "" if negation else spelt, outline)


def _chars(source: str, named: str, flags: int, spelt: str, outline: str) -> Chars:
    """Builds the part for a class or a dot. `named` are characters of its source that may be members."""
    ignores_case = bool(flags & re.IGNORECASE)
    if source.startswith("[^") and ignores_case:  # `[^a-z]` then refuses capitals too
        test = re.compile(source, flags & (re.ASCII | re.IGNORECASE))
        ignores_case = False
    else:
        test = re.compile(source, flags & (re.ASCII | re.DOTALL))
    members, usual = _members(test, named, ignores_case)
    return Chars(lambda one: bool(test.match(one)), members, ignores_case, usual, source, spelt, outline)


@cache
def _members(test: re.Pattern[str], named: str, ignores_case: bool) -> tuple[str, str]:
    """Returns the members of a class that are worth a probe, and those to draw where any will do."""
    members = ""
    for character in _ASCII + named + _OTHER_SCRIPTS:
        is_storable = character.isprintable() or character.isspace() or "\u200b" <= character <= "\u200f"
        is_known = character in members or (ignores_case and character.swapcase() in members)
        if is_storable and not is_known and test.match(character):
            members += character
    plain = [one for one in members if one.isascii()]
    usual = "".join(filter(str.isalnum, plain)) or "".join(filter(str.isprintable, plain))
    return members, usual or members or named[:1] or "?"


def for_python(source: str, flags: int) -> tuple[str, int]:
    r"""Returns a pattern in Python's syntax, and its flags together with those that stood inside it.

    >>> for_python(r"\b(?i)(?<id>[[:digit:]]+)", 0)
    ('\\b(?P<id>[0-9]+)', 2)
    """
    rewritten = []
    at = 0
    while found := _TOKEN.match(source, at):
        token, at = found[0], found.end()
        if token == "#" and flags & re.VERBOSE:
            at += len(source[at:].partition("\n")[0])
        elif token.startswith("(?") and re.fullmatch(r"\(\?(?:[a-zA-QS-Z]|V[01])+\)", token):
            flags |= flags_of(token)
        else:
            rewritten.append(_rewritten(token))
    return "".join(rewritten), flags


def flags_of(letters: str) -> int:
    """Returns the flags that letters such as "im" stand for. Those that change no match are passed over."""
    flags = 0
    for letter in letters:
        flags |= _FLAGS.get(letter, 0)
    return int(flags)


@lru_cache(maxsize=4096)
def _rewritten(token: str) -> str:
    """Rewrites one token of a pattern in Python's syntax."""
    if token == "|":
        return _APART
    if token == "(?<":
        return "(?P<"
    if token == "(?|":
        return "(?:"
    if re.fullmatch(_FUZZY, token):
        raise re.error("fuzzy matching is not supported")
    if token == "[^]":
        return r"[\s\S]"
    if token.startswith("[") and len(token) > 1:
        return "[" + _IN_CLASS.sub(lambda found: _in_class(found[0]), token[1:])
    if token.startswith((r"\p", r"\P")):
        return f"[{_in_class(token)}]"
    if token.startswith(r"\k<"):
        return f"(?P={token[3:-1]})"
    return _SPELLINGS.get(token, _escape(token))


def _in_class(token: str) -> str:
    """Rewrites one token from inside a class in Python's syntax."""
    if token.startswith("[:"):
        return _property(token[2:-2], negated=False)
    if token.startswith((r"\p", r"\P")):
        name = token[2:].strip("{}")
        return _property(name.lstrip("^"), negated=token.startswith(r"\P") != name.startswith("^"))
    if len(token) == 1:
        return "\\" + token
    if len(token) == 3:  # the hyphen of `[\w-.]` makes no range
        return token.replace("-", r"\-")
    return r" \t\xa0" if token == r"\h" else _escape(token)


def _escape(token: str) -> str:
    r"""Rewrites `\x{41}`, `\u{41}` and `\Q...\E` in Python's syntax, and leaves all else."""
    if token.startswith((r"\x{", r"\u{")):
        return rf"\U{int(token[3:-1], 16):08x}"
    if token.startswith(r"\Q"):
        return re.escape(token[2:-2])
    return token


@cache
def _property(written: str, negated: bool) -> str:
    """Returns a POSIX class, a Unicode category or a script as the inside of a class.

    Only characters of the Basic Multilingual Plane are looked at.
    """
    name = re.sub(r"^(?:.*=|is)|[_ ]", "", written.lower())
    if name in _POSIX and not negated:
        return _POSIX[name]
    name = _ALIASES.get(name, name)
    inside = bytearray(0xD800)
    for code in range(len(inside)):
        character = chr(code)
        if len(name) <= 2:
            inside[code] = unicodedata.category(character).lower().startswith(name)
        else:
            inside[code] = unicodedata.name(character, "").lower().startswith(name)
    if not any(inside):
        raise re.error(f"the Unicode property {written} is not known")
    runs = re.finditer(b"\0+" if negated else b"\1+", inside)
    return "".join(rf"\u{run.start():04x}-\u{run.end() - 1:04x}" for run in runs)
