"""One measure for several detectors on the same documents, and how each differs from the first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..gate.verdict import ALPHA
from ..scoring.statistics import Interval, Rate, Tally, bootstrap, f1, rate_difference, two_sided_p_value

Hits = tuple[tuple[int | None, ...], ...]
"""One document: for each value, whether each detector hit it. None is for a redactor's missing labels."""

_NOTHING = Tally(0, 0, 0, 0)


class Figure(NamedTuple):
    value: float
    interval: Interval
    rate: Rate | None = None


class Difference(NamedTuple):
    value: float
    interval: Interval
    changed: int
    """The documents in which the two differ."""
    lost: int | None = None
    gained: int | None = None

    @property
    def p_value(self) -> float | None:
        return None if self.lost is None or self.gained is None else two_sided_p_value(self.lost, self.gained)

    @property
    def is_noise(self) -> bool:
        """A bootstrap of a few documents is too sure of itself, so the exact tests must allow it too."""
        low, high = self.interval
        return low <= 0 <= high or two_sided_p_value(self.changed, 0) > ALPHA or (self.p_value or 0) > ALPHA


class Measure(NamedTuple):
    """None where a detector has no such figure."""

    figures: Sequence[Figure | None]
    differences: Sequence[Difference | None]
    """One for each detector after the first."""


def rates(documents: Mapping[Hits, int], total: int) -> Measure:
    """`documents` counts those that have such values, and `total` all of them."""
    values: Counter[tuple[int | None, ...]] = Counter()
    for hits, count in documents.items():
        for value in hits:
            values[value] += count
    figures: list[Figure | None] = []
    for at in range(len(next(iter(values)))):
        rate = Rate(sum(count for value, count in values.items() if value[at]), values.total())
        known = all(value[at] is not None for value in values)
        figures.append(Figure(rate.hits / rate.total, rate.interval, rate) if known else None)

    def difference(at: int) -> Difference:
        gains = Counter({(0, 0): total - sum(documents.values())})
        for hits, count in documents.items():
            gains[len(hits), sum(bool(value[at]) - bool(value[0]) for value in hits)] += count
        changed = sum(count for hits, count in documents.items() if any(one[0] != one[at] for one in hits))
        lost, gained = (
            sum(count for value, count in values.items() if (value[0], value[at]) == move)
            for move in ((1, 0), (0, 1))
        )
        interval = rate_difference(+gains) if changed else (0.0, 0.0)
        return Difference((gained - lost) / values.total(), interval, changed, lost, gained)

    return Measure(
        figures, [difference(at) if figures[0] and figures[at] else None for at in range(1, len(figures))]
    )


def tallied(
    documents: Mapping[tuple[Tally, ...], int], total: int, known: Sequence[bool]
) -> dict[str, Measure]:
    """Precision, recall and F1, from each detector's tally of each document."""
    documents = Counter(documents) + Counter({(_NOTHING,) * len(known): total - sum(documents.values())})
    names = ("precision", "recall", "F1")
    if not any(tallies[0].gold for tallies in documents):
        return {name: Measure([None] * len(known), [None] * (len(known) - 1)) for name in names}
    drawn = bootstrap(documents)
    figures = [_figures(documents, at, own) if known[at] else {} for at, own in enumerate(drawn.intervals)]

    def difference(name: str, at: int) -> Difference | None:
        if name not in figures[0] or name not in figures[at]:
            return None
        part = {"recall": slice(2), "precision": slice(2, 4), "F1": slice(4)}[name]
        changed = sum(count for tallies, count in documents.items() if tallies[0][part] != tallies[at][part])
        value = figures[at][name].value - figures[0][name].value
        return Difference(value, drawn.differences[at - 1][name], changed)

    return {
        name: Measure(
            [one.get(name) for one in figures], [difference(name, at) for at in range(1, len(known))]
        )
        for name in names
    }


def _figures(
    documents: Mapping[tuple[Tally, ...], int], at: int, intervals: Mapping[str, Interval]
) -> dict[str, Figure]:
    gold, hits, predicted, correct = (
        sum(tallies[at][part] * count for tallies, count in documents.items()) for part in range(4)
    )
    rates = {"recall": Rate(hits, gold), "precision": Rate(correct, predicted)}
    figures = {
        name: Figure(one.hits / one.total, intervals[name], one) for name, one in rates.items() if one.total
    }
    return figures | {"F1": Figure(f1(rates["recall"], rates["precision"]), intervals["F1"])}
