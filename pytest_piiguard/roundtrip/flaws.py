"""What one check of the round trip yields."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..config.floors import Tag
from ..model import Document, Range
from ..scoring.statistics import Rate


class Flaw(NamedTuple):
    """What went wrong with a mention, a person or a whole document on its round trip."""

    start: int
    end: int
    remark: str
    visible: tuple[Range, ...] = ()


class Attempt(NamedTuple):
    document: Document
    flaws: Sequence[Flaw]


@dataclass(frozen=True)
class RoundTrips:
    """One check over many documents. A document passes if it has no flaw."""

    attempts: Sequence[Attempt]

    def rate(self, tag: Tag | None = None) -> Rate:
        attempts = [one for one in self.attempts if not tag or tag in one.document.tags.items()]
        return Rate(len([one for one in attempts if not one.flaws]), len(attempts))

    @property
    def counts(self) -> dict[str, int]:
        return {"documents": len(self.attempts), "passed": self.rate().hits}


def applies(check: str, document: Document) -> bool:
    """Whether a check can be made on a document: it takes two people to merge."""
    return check != "not_merged" or document.tags["people"] == "2"
