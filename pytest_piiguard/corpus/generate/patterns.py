"""The pattern language of language packs: text with `{...}` holes. `docs/reference/packs.md` describes it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

CONTEXTS = ("cue", "bare")


class Choice(NamedTuple):
    options: tuple["Pattern", ...]


class Number(NamedTuple):
    low: int
    high: int
    width: int


class Characters(NamedTuple):
    alphabet: str
    least: int
    most: int


class ListEntry(NamedTuple):
    name: str
    filters: tuple[str, ...]


class Ending(NamedTuple):
    paradigm: str


class SchemeValue(NamedTuple):
    name: str


class Slot(NamedTuple):
    """A gold value, or a hard negative if its name starts with "!"."""

    name: str
    words: tuple[str, ...] = ()
    """A context or a grammatical case."""
    wanted: tuple[tuple[str, str], ...] = ()
    """Tags that the form must have."""

    @property
    def case(self) -> str:
        return next((word for word in self.words if word not in CONTEXTS), "")


Part = str | Choice | Number | Characters | ListEntry | Ending | SchemeValue | Slot
Pattern = tuple[Part, ...]

_TOKEN = re.compile(r"\\.|\{\[[^\]]+\]:\d+(?:-\d+)?\}|[{}|]|[^\\{}|]+", re.DOTALL)
_CHARACTERS = re.compile(r"\{\[(.+)\]:(\d+)(?:-(\d+))?\}", re.DOTALL)


def parse(text: str) -> Pattern:
    """Raises ValueError, with the cause, for a malformed pattern."""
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
    """Every part, also those inside alternatives."""
    for part in pattern:
        yield part
        if isinstance(part, Choice):
            for option in part.options:
                yield from parts_of(option)


def _characters(ranges: str, least: int, most: int) -> Characters:
    alphabet = re.sub(r"(.)-(.)", lambda m: "".join(map(chr, range(ord(m[1]), ord(m[2]) + 1))), ranges)
    if not alphabet or least > most:
        raise ValueError(f"{{[{ranges}]:...}} has a range that runs backwards")
    return Characters(alphabet, least, most)


def _hole(alternatives: list[list[Part]]) -> Part:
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
