"""Turns a regular expression into a tree, by way of the standard library's parser."""

import re
import string
import warnings
from functools import cache
from importlib import import_module
from typing import Any

from .dialects import for_python
from .holes import hole_for, needs_hole
from .tree import Anchor, Backreference, Chars, Choice, Look, Node, Repeat, Series

_PARSER: Any = import_module("re._parser")

_ASCII = string.ascii_letters + string.digits + string.punctuation + " \t\n\r"
_OTHER_SCRIPTS = "éÉłЖж中٣\xa0"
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


def parse(source: str, flags: int = 0) -> Series:
    """Raises `re.error` for what it cannot read, such as recursion."""
    source, flags = for_python(source, flags)
    with warnings.catch_warnings(action="ignore"):
        try:
            return _series(_PARSER.parse(source, flags), flags)
        except (RecursionError, OverflowError):
            raise re.error("it is too large") from None


def compiled(source: str, flags: int) -> re.Pattern[str] | None:
    """For a quick look at what a pattern matches. None if only the `regex` package could run it."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return re.compile(*for_python(source, flags))
        except re.error:
            return None


def _series(items: Any, flags: int, number: int | None = None) -> Series:
    parts = []
    for operator, argument in items:
        node = _node(str(operator), argument, flags)
        is_separator = isinstance(node, Look) and not node.negated and not node.body.parts
        if not is_separator:
            parts.append(node)
    return Series(parts, number)


def _node(operator: str, argument: Any, flags: int) -> Node:
    # Atomic groups, possessive quantifiers and conditions are read loosely. The detector has the last word.
    match operator:
        case "LITERAL":
            return _literal(chr(argument), bool(flags & re.IGNORECASE))
        case "NOT_LITERAL":
            return _class([("NEGATE", None), ("LITERAL", argument)], flags)
        case "ANY":
            return _chars(".", "", flags, spelt="", outline=".")
        case "IN":
            return _class(argument, flags)
        case "BRANCH":
            return Choice([_series(one, flags) for one in argument[1]])
        case "GROUPREF_EXISTS":
            _, present, absent = argument
            return Choice([_series(present, flags), _series(absent or [], flags)])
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
    members = ""
    for character in _ASCII + named + _OTHER_SCRIPTS:
        is_storable = character.isprintable() or character.isspace() or "\u200b" <= character <= "\u200f"
        is_known = character in members or (ignores_case and character.swapcase() in members)
        if is_storable and not is_known and test.match(character):
            members += character
    plain = [one for one in members if one.isascii()]
    usual = "".join(filter(str.isalnum, plain)) or "".join(filter(str.isprintable, plain))
    return members, usual or members or named[:1] or "?"
