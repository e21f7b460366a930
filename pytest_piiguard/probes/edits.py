"""Small changes to a value that a detector masks, which it may or may not mask too."""

import re
import string
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

_RUN = re.compile(r"\d+|[^\W\d_]+")
_FIELD = re.compile(r"[^\W_]+")
_SEPARATOR = re.compile(r"[\W_]+")
_COMMON_SEPARATORS = ["", " ", "-", ".", "/", ":", "_"]
_RARE_SEPARATORS = [
    *string.punctuation,
    "\t",
    "\n",
    "\xa0",
    "–",
    "  ",
    "   ",
    " " * 7,
    " " * 21,
    " - ",
    ", ",
    "::",
]
_LENGTHS = (*range(1, 21), 24, 32, 40, 64, 80)
_PREFIXES = ["+", "+1 ", "1-", "0", "00", "19", "20", "www.", "http://", "https://", "::", "A-", "AB ", "#"]
_SUFFIXES = [
    "/8",
    "/24",
    "/32",
    "/64",
    "/112",
    "/128",
    "-1234",
    "-123",
    "-12",
    " 12",
    " 1234",
    "/a",
    "/a?b=c",
    ":80",
    "%a",
    "::",
    ".uk",
    "123",
]
_WORDS = """
    Jan Feb Mar Apr May Jun Jul Aug Sep Sept Oct Nov Dec January February March April June July August
    September October November December com org net edu gov int mil info biz name pro app dev xyz online site
    shop store tech cloud blog news email club live world agency digital media group company network museum
    travel
"""
_LONGEST_SWEPT = 45


class Slot(NamedTuple):
    """A part of a value, and what might stand there instead."""

    start: int
    end: int
    options: list[str]

    def filled(self, value: str, option: str) -> str:
        return value[: self.start] + option + value[self.end :]


def respellings(value: str) -> Iterator[str]:
    """The same letters and digits in another case, or with other separators. A checksum still holds."""
    yield from (value.lower(), value.upper(), value.title())
    bare = _SEPARATOR.sub("", value)
    for separator in _COMMON_SEPARATORS:
        yield _SEPARATOR.sub(separator, value)
        yield separator.join(_RUN.findall(value))
        for size in (2, 3, 4):
            yield separator.join(bare[at : at + size] for at in range(0, len(bare), size))
    for found in list(_SEPARATOR.finditer(value))[:8]:
        for separator in _COMMON_SEPARATORS:
            yield value[: found.start()] + separator + value[found.end() :]
    for at in range(1, min(len(value), _LONGEST_SWEPT)):
        for separator in _COMMON_SEPARATORS[1:]:
            yield value[:at] + separator + value[at:]


def regroupings(value: str) -> Iterator[str]:
    """A value without separators, cut in two places."""
    if value.isalnum() and len(value) <= 16:
        for first, second, separator in product(range(1, 7), range(2, len(value)), " -./"):
            if first < second:
                yield separator.join([value[:first], value[first:second], value[second:]])


def reshapings(value: str) -> Iterator[str]:
    """Values with more, fewer or other kinds of letters and digits."""
    runs = list(_RUN.finditer(value))
    for run in runs[:10]:
        start, end = run.span()
        yield from (
            value[:start] + value[end:],
            value[:start] + value[end + 1 :],
            value[: start - 1] + value[end:],
        )
        yield from (value[: start + 1] + value[start:], value[:start] + value[start + 1 :])
        for at in dict.fromkeys([start, start + 1, end - 2, end - 1]):
            if start <= at < end:
                yield value[:at] + ("7" if run[0].isalpha() else "C") + value[at + 1 :]
        for length in _LENGTHS:
            if abs(length - len(run[0])) <= 4 or len(runs) <= 4 or length > 20:
                yield value[:start] + (run[0] * length)[:length] + value[end:]
    for field in list(_FIELD.finditer(value))[:10]:
        separator = value[field.end() : field.end() + 1] or value[field.start() - 1 : field.start()]
        for times in (1, 2, 5):
            yield value[: field.end()] + (separator + field[0]) * times + value[field.end() :]
        yield from (value[field.start() :], value[: field.end()])


def extensions(value: str) -> Iterator[str]:
    """The value with something before or after it."""
    for character in string.ascii_uppercase + "0149":
        yield from (character + value, value + character)
    yield from (f'"{value}"', f"'{value}'", f"({value})", f"[{value}]", f"<{value}>")
    yield from (prefix + value for prefix in _PREFIXES)
    yield from (value + suffix for suffix in _SUFFIXES)


def character_slots(value: str) -> list[Slot]:
    """Each character, with the others of its kind."""
    slots = []
    for at, character in enumerate(value[:_LONGEST_SWEPT]):
        if character.isdigit():
            options = [*string.digits, "٣"]
        elif character.isalpha():
            letters = string.ascii_uppercase + "ÄÖÜÉЖ"
            options = list(letters if character.isupper() else letters.lower())
        else:
            options = _COMMON_SEPARATORS + _RARE_SEPARATORS
        slots.append(Slot(at, at + 1, options))
    return slots


def foreign_slots(value: str) -> list[Slot]:
    """The ends and the middle of each run, with the characters of every other kind."""
    slots = []
    for run in list(_RUN.finditer(value))[:8]:
        others = string.ascii_letters if run[0].isdigit() else string.digits + run[0][0].swapcase()
        for at in dict.fromkeys([run.start(), (run.start() + run.end()) // 2, run.end() - 1]):
            slots.append(Slot(at, at + 1, [*others, *string.punctuation]))
    return slots


def pair_slots(value: str) -> list[Slot]:
    """Pairs of digits, which may be a day, a month or a region."""
    pairs = [f"{number:02}" for number in range(100)]
    slots = []
    for run in _RUN.finditer(value):
        if run[0].isdigit() and len(run[0]) <= 3:
            numbers = [
                *pairs,
                *string.digits,
                *map(str, range(100, 260, 3)),
                "128",
                "199",
                "200",
                "249",
                "255",
            ]
            slots.append(Slot(*run.span(), numbers))
        elif run[0].isdigit():
            slots += [
                Slot(at, at + 2, pairs) for at in range(run.start(), min(run.end() - 1, run.start() + 6), 2)
            ]
    return slots[:5]


def word_slots(value: str) -> list[Slot]:
    """The first and the last run of letters, which may be a month, a country or a domain."""
    runs = [run for run in _RUN.finditer(value) if run[0].isalpha() and 2 <= len(run[0]) <= 9]
    slots = []
    for run in dict.fromkeys(runs[:1] + runs[-1:]):
        words = _WORDS.split()
        if len(run[0]) <= 3:
            words += map("".join, product(string.ascii_lowercase, repeat=2))
        slots.append(Slot(*run.span(), [word.upper() for word in words] if run[0].isupper() else words))
    return slots
