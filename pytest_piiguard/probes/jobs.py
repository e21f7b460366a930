"""Holds the values that a black box masks under each label, and ranks the work on them by what is new."""

import heapq
import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..text.characters import script_of, shape_of
from .asking import BatchLine

Work = Literal["reshape", "surround", "sweep", "sweep further"]

_DELAYS: dict[Work, float] = {"surround": 0.1, "sweep": 0.2, "sweep further": 0.9}
"""Each of these jobs ranks this much later than the job that reshapes the same value."""


class Job(NamedTuple):
    """Describes work on one value.

    The lower its rank, the newer the value's shape, and the sooner it is done.
    """

    rank: float
    order: int
    work: Work
    line: BatchLine


@dataclass
class LabelSearch:
    """Holds the values that a black box masks under one label, and the work that remains on them."""

    label: str
    jobs: list[Job] = field(default_factory=list)
    """This is a heap, with the lowest rank on top."""
    kept: dict[BatchLine, float] = field(default_factory=dict)
    """This maps each line that should become a probe to its rank."""
    check_digit_at: dict[str, int | None] = field(default_factory=dict)
    """This maps each shape to the offset of the character that puts its checksum right, if it has one."""
    calls: int = 0
    _seen: set[object] = field(default_factory=set)

    def is_first(self, *what: object) -> bool:
        """Tells whether this is the first time that it is asked about `what`."""
        is_new = what not in self._seen
        self._seen.add(what)
        return is_new

    def keep(self, line: BatchLine, rank: float) -> None:
        """Marks a line to become a probe. One that is kept already keeps its rank."""
        self.kept.setdefault(line, rank)

    def best_first(self) -> list[BatchLine]:
        """Returns the lines that are kept, from the lowest rank up."""
        return sorted(self.kept, key=self.kept.__getitem__)

    def add_if_new(self, line: BatchLine) -> None:
        """Keeps a masked value whose shape is new in some way, and plans the work on it."""
        rare = sorted({script_of(one) for one in line.value if not " " <= one <= "~"})
        if rare and self.kept:  # it would be a poor start for further changes
            if self.is_first("scripts", *rare):
                self.keep(line, 1)
            return
        ranks = [trait.rank for trait in _traits(line.value) if self.is_first(trait.what)]
        if not ranks:
            return
        self.keep(line, min(ranks))
        # A short value costs less to work on, and is the likelier to be a format of its own.
        rank = min(ranks) + len(line.value) / 100 + len(self.kept) / 2_000
        heapq.heappush(self.jobs, Job(rank, len(self.kept), "reshape", line))
        if not self.is_first("swept", layout_of(line.value)):
            rank += 1
        for work, delay in _DELAYS.items():
            heapq.heappush(self.jobs, Job(rank + delay, len(self.kept), work, line))


class Trait(NamedTuple):
    """Names something that a shape can be the first to have. The lower its rank, the more that matters."""

    rank: int
    what: object


def layout_of(value: str) -> str:
    """Returns a value's shape without its lengths: `layout_of("EMP-123456")` is `"A-9"`.

    A jumble of letters and digits becomes "x".
    """
    return re.sub(r"[Aa9]{5,}", "x", re.sub(r"([Aa9])\1+", r"\1", shape_of(value)))


def _traits(value: str) -> list[Trait]:
    """Returns the traits of a value's shape, such as its length, its layout, and what follows what in it."""
    layout = layout_of(value)
    outline = re.sub(r"[Aa9x]+", "x", layout)
    traits = [
        Trait(1, ("outline", outline)),
        Trait(1, ("length", len(value), outline if len(outline) <= 3 else "")),
        Trait(2, ("layout", layout)),
    ]
    padded = f"^{layout.lower()}$"
    traits += [Trait(0, padded[at : at + 2]) for at in range(len(padded) - 1)]
    traits += [Trait(1, padded[at : at + 4]) for at in range(len(padded) - 3)]
    traits += [Trait(1, ("case", one)) for one in "Aa" if one in layout]
    for number, run in enumerate(re.findall(r"[Aa]+|9+", shape_of(value))):
        traits.append(Trait(1, ("run", number, run.lower())))
        traits.append(Trait(2, ("run", layout.lower(), number, len(run))))
    return traits
