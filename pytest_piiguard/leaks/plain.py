"""Finds a value, whole or cut short, in folded text.

The shorter a value, the more its surroundings must say: nine digits occur by chance in a large log, inside a
longer number or across a timestamp. Lengths are weighed in digits, and a letter counts for more.
"""

import re
from collections.abc import Callable, Iterator

SHORTEST_VALUE = 6
"""Anything lighter is found by chance, however it stands."""
_ANYWHERE = 11
"""From this weight on, neither the neighbours nor the kind of separator matter."""
_SHORTEST_PART = 8
_ANY_GAP = r"\s*+(?:[\x00-\x08!-/:-@\[-`{-~]\s*+){0,4}"
_GROUP_GAP = r"(?:[\x00 ./()_+-]{0,3}|, )"


def weight(characters: str) -> float:
    return sum(map(_weight_of, characters))


def _weight_of(character: str) -> float:
    if character.isdigit():
        return 1
    return 1.25 if character < "\u2e80" else 3  # from there on, scripts have thousands of characters


def whole(characters: str, text: str) -> bool:
    if weight(characters) >= _ANYWHERE:
        return bool(re.search(_ANY_GAP.join(characters), text))
    return any(_stands_alone(match) for match in re.finditer(_GROUP_GAP.join(characters), text))


def parts_of(characters: str) -> tuple[list[str], list[str]]:
    """The beginnings and the ends that are more than half of it, from short to long."""
    lengths = range(len(characters) // 2 + 1, len(characters))
    starts, ends = [characters[:length] for length in lengths], [characters[-length:] for length in lengths]
    return _telling(starts), _telling(ends)


def part(characters: str, text: str, *, is_start: bool) -> bool:
    """False where the text goes on differently, as another account at the same bank does."""
    return any(_cut_short(characters, text, is_start))


def _cut_short(characters: str, text: str, is_start: bool) -> Iterator[bool]:
    for match in re.finditer(_GROUP_GAP.join(characters), text):
        start, end = match.span()
        beyond = text[end : end + 2] if is_start else text[max(start - 2, 0) : start][::-1]
        if len(match[0]) == len(characters):
            yield _stands_alone(match, str.isalnum)
        elif weight(characters) > _SHORTEST_PART:
            goes_on = re.fullmatch(r"[ ./:-]\d", beyond)
            yield _stands_alone(match, str.isalnum) and not goes_on


def _telling(parts: list[str]) -> list[str]:
    return [one for one in parts if weight(one) >= _SHORTEST_PART]


def _stands_alone(match: re.Match[str], joins: Callable[[str], bool] = str.isdigit) -> bool:
    start, end = match.span()
    return not (joins(match.string[start - 1 : start]) or joins(match.string[end : end + 1]))
