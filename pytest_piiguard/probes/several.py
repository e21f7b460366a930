"""Texts with several values, which show that the code around a pattern goes on after the first match.

They catch a `count` in `re.sub`, `search` in place of `finditer`, a `return` or a `break` in a loop, and a
test of the text's length.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from .asking import Asker, probe_of, telling
from .results import Probe
from .surroundings import USUAL_AFTER, USUAL_BEFORE
from .trials import Candidate

# A flag that is passed where `re.sub` takes its count allows as many matches as its value: 2 for `re.I`,
# 8 for `re.M`, 16 for `re.S` and 256 for `re.A`.
MANY, VERY_MANY = 20, 260
_BETWEEN = (" and ", " or ", " here\nsee ")
_FILLER_LINES = 100


def several_values(examples: Sequence[Candidate], refused: Sequence[Candidate]) -> Iterator[list[Candidate]]:
    """Gives the rows of values that each pattern is tried with. `refused` are matches that stay unmasked."""
    first = examples[0]
    yield [first._replace(before="", after="")]
    yield [first] * 3
    yield in_turn(examples, MANY)
    for one in refused[:1]:
        yield [one, first]


def in_turn(examples: Sequence[Candidate], count: int) -> list[Candidate]:
    return list(islice(cycle(examples), count))


def far_in(example: Candidate) -> list[Candidate]:
    """Gives a row whose one value comes after some 5,000 characters of plain words."""
    line = "the rest of this line is here only to fill it up\n"
    return [example._replace(before=line * _FILLER_LINES + USUAL_BEFORE, context="")]


def probe_with(row: Sequence[Candidate], asker: Asker, origin: str, only_last: bool = False) -> Probe | None:
    """Writes a row of values as one text, and gives its probe if the detector masks the last of them.

    With `only_last`, the values before it are not pinned, as when they belong to another pattern.
    """
    text, values = "", []
    for number, candidate in enumerate(row):
        if number:
            text += _BETWEEN[number % len(_BETWEEN) - 1]
            candidate = candidate._replace(before="")
        if len(row) > 1:
            candidate = candidate._replace(after=USUAL_AFTER if number == len(row) - 1 else "")
        start, end = candidate.value_place(asker.stand_ins)
        values.append((len(text) + start, len(text) + end))
        last, text = len(text), text + candidate.text
    predictions = asker.ask(text, is_sheet=True)
    if telling(text, predictions).isdisjoint(range(*values[-1])):
        return None
    return probe_of(text, predictions, origin)._replace(values=tuple(values), start=last if only_last else 0)
