"""The cases that every entity goes through. A case is one document, and each of its recipes one line."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ....text.characters import name_of
from .containers import CONTAINERS
from .excerpt import Excerpt
from .material import LONGEST_WORD, Draw, Recipe, Step
from .neighbours import LETTER_CASES, NEIGHBOURS, PUNCTUATION, between, then_word
from .offsets import OFFSETS
from .spellings import SPELLINGS, is_number

GROUPINGS = ("plain", "grouped", "dashed")
CROSSED_SPELLINGS = (*GROUPINGS, "lower_case", "upper_case")
CROSSED_NEIGHBOURS: Mapping[str, Step] = {
    "word": then_word(4, "lower"),
    "number": NEIGHBOURS["digits"]["2"],
    "unspaced_letter": NEIGHBOURS["letters"]["hiragana"],
    "punctuation": between("."),
    "value": NEIGHBOURS["same_entity"]["space"],
    "end": NEIGHBOURS["end"]["end"],
}
"""One neighbour of each class, by the class."""


class Case(NamedTuple):
    family: str
    name: str
    recipes: Sequence[Recipe]


def cases(own_marks: Sequence[str]) -> Iterator[Case]:
    for family, steps in (("spelling", SPELLINGS), ("container", CONTAINERS), ("offset", OFFSETS)):
        yield from (Case(family, name, [[step]]) for name, step in steps.items())
    for name, members in NEIGHBOURS.items():
        yield Case("neighbour", name, [[step] for step in members.values()])
    for mark in own_marks:
        if mark not in "".join(PUNCTUATION.values()):
            yield Case("neighbour", f"between_{name_of(mark)}", [[between(mark)]])
    # A Latin square: each length meets each letter case and each grouping, and those meet each other.
    for length in range(1, LONGEST_WORD + 1):
        recipes = [
            [
                _if_number(SPELLINGS[GROUPINGS[(length + turn) % len(GROUPINGS)]]),
                then_word(length, letter_case),
            ]
            for turn, letter_case in enumerate(LETTER_CASES)
        ]
        yield Case("neighbour", f"word_of_{length}", recipes)
    for name in CROSSED_SPELLINGS:
        recipes = [[SPELLINGS[name], neighbour] for neighbour in CROSSED_NEIGHBOURS.values()]
        yield Case("neighbour", f"{name}_with_neighbours", recipes)


def _if_number(step: Step) -> Step:
    def optional(excerpt: Excerpt, draw: Draw) -> Excerpt | None:
        return step(excerpt, draw) if is_number(excerpt.value) else excerpt

    return optional
