"""The measure of Uppala's evaluation of OpenAI Privacy Filter: F1 by exact offsets, whatever the label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..entities import IGNORE, Labels
from ..model import Document, Prediction
from .statistics import Rate, Tally, f1


class Stretch(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


def exact_tally(gold: Iterable[Stretch], predictions: Iterable[Stretch]) -> Tally:
    """What one document adds to the measure."""
    wanted = {(one.start, one.end) for one in gold}
    found = {(one.start, one.end) for one in predictions}
    hits = len(wanted & found)
    return Tally(gold=len(wanted), hits=hits, predicted=len(found), correct=hits)


def added_up(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(Tally(0, 0, 0, 0), *tallies, strict=True)))


def f1_of(tally: Tally) -> float:
    return f1(Rate(tally.hits, tally.gold), Rate(tally.correct, tally.predicted))


@dataclass(frozen=True)
class ExactCounts:
    predicted: int
    exact: int
    f1: float


@dataclass(frozen=True)
class ExactMatch:
    """The paper does not say which predictions it counts, so here are both readings."""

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
    groups = {labels.group_meant(span.entity) for document in documents for span in document.spans}
    of_all, of_groups = [], []
    for document, found in zip(documents, predictions, strict=True):
        kept = [one for one in found if labels[one.label] != IGNORE]
        in_groups = [one for one in kept if labels.group_meant(labels[one.label]) in groups]
        of_all.append(exact_tally(document.spans, kept))
        of_groups.append(exact_tally(document.spans, in_groups))
    return ExactMatch(added_up(of_all).gold, sorted(groups), _counts(of_all), _counts(of_groups))


def _counts(tallies: Sequence[Tally]) -> ExactCounts:
    total = added_up(tallies)
    return ExactCounts(total.predicted, total.hits, f1_of(total))
