"""Parses the patterns of language packs, which are text with `{...}` holes.

A parsed pattern is a tuple of parts. A part is plain text, or one of the classes here, each of which is a
kind of hole. `writer` fills them, and `docs/reference/packs.md` describes the syntax.

The `repr` of a parsed pattern seeds the `stress` corpus, so the names of these classes and fields must stay.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ...text.folding import unaccented

FILTERS: Mapping[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "capital": lambda text: text[:1].upper() + text[1:],
    "initial": lambda text: text[:1],
    "ascii": unaccented,
    "slug": lambda text: re.sub(r"[^a-z0-9]", "", unaccented(text).lower()),
}
"""These are the filters that a pattern may apply to a list's entry, as in `{city:ascii:lower}`."""


CONTEXTS = ("cue", "bare")
"""A slot may say that a nearby word tells what its value is ("cue"), or that none does ("bare")."""

_TOKEN = re.compile(r"\\.|\{\[[^\]]+\]:\d+(?:-\d+)?\}|[{}|]|[^\\{}|]+", re.DOTALL)
_CHARACTERS = re.compile(r"\{\[(.+)\]:(\d+)(?:-(\d+))?\}", re.DOTALL)


class Choice(NamedTuple):
    """Stands for one of several patterns, as in `{Hello|Dear {name}}`."""

    options: tuple["Pattern", ...]


class Number(NamedTuple):
    """Stands for a number in a range, padded with zeros to `width`, as in `{01-28}`."""

    low: int
    high: int
    width: int


class Characters(NamedTuple):
    """Stands for some random characters of an alphabet, as in `{[a-f]:2-4}`."""

    alphabet: str
    least: int
    most: int


class ListEntry(NamedTuple):
    """Stands for an entry of one of the pack's lists, perhaps through filters, as in `{city:lower}`."""

    name: str
    filters: tuple[str, ...]


class Ending(NamedTuple):
    """Stands for a word's ending in the grammatical case that is being written, as in `Kowal{~ski}`."""

    paradigm: str


class SchemeValue(NamedTuple):
    """Stands for a valid identifier that one of the `schemes` makes, as in `{@pl.pesel}`."""

    name: str


class Slot(NamedTuple):
    """Stands for a gold value, as in `{PERSON gen}`, or a hard negative, as in `{!order_number}`."""

    name: str
    words: tuple[str, ...] = ()
    """Each of these is a context or a grammatical case."""
    wanted: tuple[tuple[str, str], ...] = ()
    """The form must have these tags. Commas separate the values that a tag may have."""

    @property
    def case(self) -> str:
        """Gives the grammatical case that the slot asks for, or "" if it asks for none."""
        return next((word for word in self.words if word not in CONTEXTS), "")


Part = str | Choice | Number | Characters | ListEntry | Ending | SchemeValue | Slot
Pattern = tuple[Part, ...]


def parse(text: str) -> Pattern:
    """Parses a pattern. If it is malformed, this raises ValueError with the cause."""
    open_holes: list[list[list[Part]]] = [[[]]]  # for each open brace, its alternatives so far
    for token in _TOKEN.findall(text):
        alternatives = open_holes[-1]
        if token == "{":
            open_holes.append([[]])
        elif token == "}":
            if len(open_holes) == 1:
                raise ValueError("a } has no {")
            open_holes.pop()
            open_holes[-1][-1].append(_hole(alternatives))
        elif token == "|" and len(open_holes) > 1:
            alternatives.append([])
        elif match := _CHARACTERS.fullmatch(token):
            alternatives[-1].append(_characters(match[1], int(match[2]), int(match[3] or match[2])))
        else:
            alternatives[-1].append(token.removeprefix("\\"))
    if len(open_holes) > 1:
        raise ValueError("a { has no }")
    return tuple(open_holes[0][0])


def parts_of(pattern: Pattern) -> Iterator[Part]:
    """Yields every part of a pattern, also those inside alternatives."""
    for part in pattern:
        yield part
        if isinstance(part, Choice):
            for option in part.options:
                yield from parts_of(option)


def _characters(ranges: str, least: int, most: int) -> Characters:
    """Makes the part for `{[ranges]:least-most}`, with ranges such as "a-f" written out."""
    alphabet = re.sub(r"(.)-(.)", lambda m: "".join(map(chr, range(ord(m[1]), ord(m[2]) + 1))), ranges)
    if not alphabet or least > most:
        raise ValueError(f"{{[{ranges}]:...}} has a range that runs backwards")
    return Characters(alphabet, least, most)


def _hole(alternatives: list[list[Part]]) -> Part:
    """Makes the part for what stands between a pair of braces, which is already split at each "|"."""
    if len(alternatives) > 1:
        return Choice(tuple(map(tuple, alternatives)))
    if len(alternatives[0]) != 1 or not isinstance(inside := alternatives[0][0], str):
        raise ValueError("braces must hold a name, or alternatives with |")
    if match := re.fullmatch(r"([0-9]+)-([0-9]+)", inside):
        if int(match[1]) > int(match[2]):
            raise ValueError(f"{{{inside}}} runs backwards")
        return Number(int(match[1]), int(match[2]), len(match[1]))
    if inside.startswith("~"):
        return Ending(inside[1:])
    if inside.startswith("@"):
        return SchemeValue(inside[1:])
    if re.match(r"!\w|[A-Z]", inside):
        name, *words = inside.split()
        pairs = [word.partition("=") for word in words]
        wanted = tuple((tag, value) for tag, equals, value in pairs if equals)
        return Slot(name, tuple(word for word, equals, _ in pairs if not equals), wanted)
    name, *filters = inside.split(":")
    return ListEntry(name, tuple(filters))
