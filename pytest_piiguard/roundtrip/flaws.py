"""What one check of the round trip yields."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..config.floors import CONVERSATION_CHECKS, Tag
from ..model import Document, Range
from ..scoring.statistics import Rate

# How a pseudonymiser learns of the earlier turns of a conversation.
BY_ID, BY_VAULT, OWN_VAULT, WHOLE_HISTORY = "by id", "by vault", "own vault", "whole history"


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


def is_conversation(document: Document) -> bool:
    return "conversations" in document.tags


def applies(check: str, document: Document) -> bool:
    """Whether a check fits a document: it takes two people to merge, and two conversations to mix."""
    if is_conversation(document) != (check in CONVERSATION_CHECKS):
        return False
    if check == "isolated":
        return document.tags["conversations"] == "2"
    return check != "not_merged" or document.tags["people"] == "2"
