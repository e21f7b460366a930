"""How sure a figure is: intervals for rates and F1, and tests of whether a change is chance."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from math import exp, fsum, lgamma, log, sqrt
from typing import Any, NamedTuple

_Z = 1.959963984540054  # the normal quantile for a two-sided 95% interval
RESAMPLES = 10_000
_AT_ONCE = 1_000

Interval = tuple[float, float]


class Rate(NamedTuple):
    """So many out of so many, such as the masked values of a cell."""

    hits: int
    total: int

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> Interval:
        """The 95% Wilson score interval."""
        hits, total = self
        if not total:
            return 0.0, 1.0
        middle = (hits + _Z**2 / 2) / (total + _Z**2)
        spread = _Z * sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
        low = 0.0 if hits == 0 else middle - spread
        high = 1.0 if hits == total else middle + spread
        return low, high


class Tally(NamedTuple):
    """What one document adds to a cell."""

    gold: int
    hits: int
    predicted: int
    correct: int


class Bootstrap(NamedTuple):
    """The 95% percentile intervals of precision, recall and F1."""

    intervals: list[dict[str, Interval]]
    """For each detector."""
    differences: list[dict[str, Interval]]
    """For each detector after the first, less the first."""


def paired_p_value(lost: int, gained: int) -> float:
    """McNemar's exact test, one-sided: the chance of losing this many of the changed values by coin toss."""
    changed = lost + gained
    log_base = lgamma(changed + 1) - changed * log(2)
    chances = (exp(log_base - lgamma(wins + 1) - lgamma(changed - wins + 1)) for wins in range(gained + 1))
    return min(1.0, fsum(chances))


def grouped_p_value(losses: Collection[int]) -> float:
    """The same with one toss for each group, given each group's net loss. A gain is a negative loss."""
    import numpy

    chances = numpy.ones(1)  # of each total that the losing groups could have
    for size in [abs(loss) for loss in losses if loss]:
        chances = (numpy.pad(chances, (0, size)) + numpy.pad(chances, (size, 0))) / 2
    lost = sum(loss for loss in losses if loss > 0)
    return min(1.0, float(chances[lost:].sum()))


def two_sided_p_value(lost: int, gained: int) -> float:
    return min(1.0, 2 * paired_p_value(max(lost, gained), min(lost, gained)))


def f1(recall: Rate, precision: Rate) -> float:
    below = recall.hits * precision.total + precision.hits * recall.total
    return 2 * recall.hits * precision.hits / below if below else 0.0


def f1_interval(tallies: Iterable[Tally], resamples: int = RESAMPLES, seed: int = 0) -> Interval:
    """The 95% percentile bootstrap over documents."""
    return bootstrap(Counter((tally,) for tally in tallies), resamples, seed).intervals[0]["F1"]


def bootstrap(
    documents: Mapping[tuple[Tally, ...], int], resamples: int = RESAMPLES, seed: int = 0
) -> Bootstrap:
    """Intervals for several detectors and their differences. Each resample scores all on the same documents.

    `documents` says how many documents have each row, and a row has one tally for each detector.
    """
    flat_rows = {sum(row, ()): count for row, count in documents.items()}
    sums = _resampled(flat_rows, resamples, seed)
    gold, width = sums[0], len(Tally._fields)
    sums = sums[:, gold > 0]  # a resample without gold values has no recall
    first, *others = [_measures(*sums[at : at + width]) for at in range(0, len(sums), width)]
    differences = []
    for other in others:
        differences.append({name: _middle(other[name] - first[name]) for name in first})
    return Bootstrap([_intervals(measures) for measures in (first, *others)], differences)


def rate_difference(
    documents: Mapping[tuple[int, int], int], resamples: int = RESAMPLES, seed: int = 0
) -> Interval:
    """The 95% interval of a gain in a rate. A document is (its values, the hits gained on them)."""
    total, gain = _resampled(documents, resamples, seed)
    return _middle(gain[total > 0] / total[total > 0])


def _resampled(documents: Mapping[Any, int], resamples: int, seed: int) -> Any:
    """For each column, its sum in each resample of the documents."""
    import numpy  # a run that writes no report never pays for this import

    # Documents with equal counts are interchangeable, so a resample is one multinomial draw.
    kinds, counts = zip(*sorted(documents.items()), strict=True)
    rng, total, columns = numpy.random.default_rng(seed), sum(counts), numpy.array(kinds)
    shares = numpy.divide(counts, total)
    sizes = (min(_AT_ONCE, resamples - done) for done in range(0, resamples, _AT_ONCE))
    sums = numpy.concatenate([rng.multinomial(total, shares, size) @ columns for size in sizes])
    return sums.T.astype(float)


def _measures(gold: Any, hits: Any, predicted: Any, correct: Any) -> dict[str, Any]:
    return {
        "precision": correct / predicted.clip(1),
        "recall": hits / gold.clip(1),
        "F1": 2 * hits * correct / (hits * predicted + correct * gold).clip(1),
    }


def _intervals(measures: Mapping[str, Any]) -> dict[str, Interval]:
    return {name: _middle(values) for name, values in measures.items()}


def _middle(values: Any) -> Interval:
    import numpy

    low, high = numpy.quantile(values, (0.025, 0.975))
    return float(low), float(high)
