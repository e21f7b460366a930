"""Computes F1 by exact offsets, whatever the label, as Uppala's evaluation of OpenAI Privacy Filter does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..entities import IGNORE, Labels
from ..model import Document, Prediction
from .statistics import Rate, Tally, f1


class Stretch(Protocol):
    """Stands for anything with a start and an end, such as a gold value or a prediction."""

    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


def exact_tally(gold: Iterable[Stretch], predictions: Iterable[Stretch]) -> Tally:
    """Counts one document's distinct gold ranges and predicted ranges, and those that are both."""
    wanted = {(one.start, one.end) for one in gold}
    found = {(one.start, one.end) for one in predictions}
    hits = len(wanted & found)
    return Tally(gold=len(wanted), hits=hits, predicted=len(found), correct=hits)


def added_up(tallies: Iterable[Tally]) -> Tally:
    """Returns the sum of some tallies, field by field."""
    return Tally(*map(sum, zip(Tally(0, 0, 0, 0), *tallies, strict=True)))


def f1_of(tally: Tally) -> float:
    """Returns the F1 of a tally."""
    return f1(Rate(tally.hits, tally.gold), Rate(tally.correct, tally.predicted))


@dataclass(frozen=True)
class ExactCounts:
    """Holds the number of predictions, the number that match a gold value exactly, and the F1."""

    predicted: int
    exact: int
    f1: float


@dataclass(frozen=True)
class ExactMatch:
    """Holds the measure in two readings, since the paper does not say which predictions it counts.

    `all_predictions` counts every one, and `gold_groups` only those in a group that some gold value is in.
    """

    gold: int
    groups: Sequence[str]
    all_predictions: ExactCounts
    gold_groups: ExactCounts

    def __str__(self) -> str:
        which = f"{self.groups[0]} only" if len(self.groups) == 1 else "only those of the gold values' groups"
        return (
            f"exact-match F1 {self.all_predictions.f1:.3f} counting every prediction, "
            f"{self.gold_groups.f1:.3f} counting {which} ({self.gold} gold)"
        )


def exact_match(
    documents: Sequence[Document], predictions: Iterable[Iterable[Prediction]], labels: Labels
) -> ExactMatch:
    """Computes both readings for some documents. A prediction whose label is ignored counts in neither."""
    groups = {
        labels.group_of(labels.scored_as(span.entity)) for document in documents for span in document.spans
    }
    of_all, of_groups = [], []
    for document, found in zip(documents, predictions, strict=True):
        kept = [one for one in found if labels[one.label] != IGNORE]
        in_groups = [one for one in kept if labels.group_of(labels[one.label]) in groups]
        of_all.append(exact_tally(document.spans, kept))
        of_groups.append(exact_tally(document.spans, in_groups))
    return ExactMatch(added_up(of_all).gold, sorted(groups), _counts(of_all), _counts(of_groups))


def _counts(tallies: Sequence[Tally]) -> ExactCounts:
    total = added_up(tallies)
    return ExactCounts(total.predicted, total.hits, f1_of(total))
