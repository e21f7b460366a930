"""What scoring yields for one corpus and language."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from ..config.floors import Tag
from ..entities import Labels
from ..model import Document, Match, Negative, Range, Span, Tags
from .statistics import Rate, Tally

MATCHES: tuple[Match, ...] = ("masked", "found", "typed", "exact")
NEED_LABELS = ("found", "typed", "predicted", "correct", "negatives_masked_as_identifier")
"""The counts that are unavailable for a redactor."""


class Outcome(NamedTuple):
    """What became of one gold value."""

    document: Document
    span: Span
    masked: bool
    found: bool
    typed: bool
    exact: bool
    visible: tuple[Range, ...]
    """The runs of characters that no prediction covers."""
    labels: tuple[str, ...]
    """The labels of the predictions that overlap it, if none is its entity."""

    @property
    def tags(self) -> Tags:
        return {**self.document.tags, **self.span.tags}


class NegativeOutcome(NamedTuple):
    document: Document
    negative: Negative
    masked: bool
    masked_as_identifier: bool

    @property
    def tags(self) -> Tags:
        return {**self.document.tags, **self.negative.tags, "kind": self.negative.kind}


class Stray(NamedTuple):
    """Clean text under a prediction that touches no gold value, or reaches too far beyond one."""

    document: Document
    start: int
    end: int


@dataclass(frozen=True)
class Cell:
    """The gold values of one entity, and the predictions that count towards its precision."""

    outcomes: Sequence[Outcome]
    correct_in: Sequence[str]
    """The id of the document of each correct prediction."""
    wrong_in: Sequence[str]

    def recall(self, match: Match = "masked", tag: Tag | None = None) -> Rate:
        outcomes = [one for one in self.outcomes if tag in one.tags.items()] if tag else self.outcomes
        return Rate(sum(map(attrgetter(match), outcomes)), len(outcomes))

    @property
    def precision(self) -> Rate:
        return Rate(len(self.correct_in), len(self.correct_in) + len(self.wrong_in))

    @property
    def leaks(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.masked]

    @property
    def counts(self) -> dict[str, int]:
        hits: dict[str, int] = {match: self.recall(match).hits for match in MATCHES}
        return {
            "gold": len(self.outcomes),
            **hits,
            "predicted": self.precision.total,
            "correct": self.precision.hits,
        }

    def tallies(self, match: Match, documents: int) -> list[Tally]:
        gold = Counter(outcome.document.id for outcome in self.outcomes)
        hits = Counter(outcome.document.id for outcome in self.outcomes if getattr(outcome, match))
        correct, wrong = Counter(self.correct_in), Counter(self.wrong_in)
        touched = [
            Tally(gold[id], hits[id], correct[id] + wrong[id], correct[id]) for id in gold | correct | wrong
        ]
        return touched + [Tally(0, 0, 0, 0)] * (documents - len(touched))


@dataclass(frozen=True)
class FalseAlarms:
    """What became of the hard negatives and of all other clean text."""

    outcomes: Sequence[NegativeOutcome]
    strays: Sequence[Stray]
    overmasked: Rate

    def negatives(self, tag: Tag | None = None) -> Rate:
        outcomes = [one for one in self.outcomes if tag in one.tags.items()] if tag else self.outcomes
        return Rate(sum(one.masked for one in outcomes), len(outcomes))

    @property
    def counts(self) -> dict[str, int]:
        return {
            "negatives": len(self.outcomes),
            "negatives_masked": self.negatives().hits,
            "negatives_masked_as_identifier": sum(one.masked_as_identifier for one in self.outcomes),
            "clean_chars": self.overmasked.total,
            "overmasked_chars": self.overmasked.hits,
        }


@dataclass(frozen=True)
class Scores:
    documents: Sequence[Document]
    cells: Mapping[str, Cell]
    false_alarms: FalseAlarms
    labels: Mapping[str, int]
    """How many predictions have each label, after mapping."""
    mapping: Labels = field(repr=False)
    """What mapped them, with the entities that these documents declare."""
