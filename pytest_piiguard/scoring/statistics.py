"""Says how sure a figure is, and formats figures for every output.

A `Rate` has a Wilson interval, and `bootstrap` gives intervals for F1 and for differences between detectors.
The p-values test whether a change is chance. From `figure` on, the functions turn rates, limits and intervals
into text.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from math import exp, fsum, lgamma, log, sqrt
from typing import Any, NamedTuple

_Z = 1.959963984540054  # the normal quantile for a two-sided 95% interval
RESAMPLES = 10_000
_RESAMPLES_AT_ONCE = 1_000

Interval = tuple[float, float]


class Rate(NamedTuple):
    """Holds a number of hits out of a total, such as the masked values of a cell."""

    hits: int
    total: int

    @property
    def value(self) -> float | None:
        """Returns the share of hits, or None if the total is 0."""
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> Interval:
        """Returns the 95% Wilson score interval."""
        hits, total = self
        if not total:
            return 0.0, 1.0
        middle = (hits + _Z**2 / 2) / (total + _Z**2)
        spread = _Z * sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
        low = 0.0 if hits == 0 else middle - spread
        high = 1.0 if hits == total else middle + spread
        return low, high


class Tally(NamedTuple):
    """Holds the counts that one document adds to a cell."""

    gold: int
    hits: int
    predicted: int
    correct: int


class Bootstrap(NamedTuple):
    """Holds the 95% percentile intervals of precision, recall and F1."""

    intervals: list[dict[str, Interval]]
    """This has an entry for each detector."""
    differences: list[dict[str, Interval]]
    """This has an entry for each detector after the first, for its figures minus those of the first."""


def paired_p_value(lost: int, gained: int) -> float:
    """Returns the chance of losing at least this many of the changed values, if a coin decided each.

    This is McNemar's exact test, one-sided.
    """
    changed = lost + gained
    log_base = lgamma(changed + 1) - changed * log(2)
    chances = (exp(log_base - lgamma(wins + 1) - lgamma(changed - wins + 1)) for wins in range(gained + 1))
    return min(1.0, fsum(chances))


def grouped_p_value(losses: Collection[int]) -> float:
    """Returns the chance of so large a loss, if one coin decided each group of values.

    This is `paired_p_value` for values that change together. `losses` has each group's net loss, in which a
    gain is negative.
    """
    import numpy

    chances = numpy.ones(1)  # of each total that the losing groups could have
    for size in [abs(loss) for loss in losses if loss]:
        chances = (numpy.pad(chances, (0, size)) + numpy.pad(chances, (size, 0))) / 2
    lost = sum(loss for loss in losses if loss > 0)
    return min(1.0, float(chances[lost:].sum()))


def two_sided_p_value(lost: int, gained: int) -> float:
    """Returns the chance of so uneven a split in either direction, by McNemar's exact test."""
    return min(1.0, 2 * paired_p_value(max(lost, gained), min(lost, gained)))


def f1(recall: Rate, precision: Rate) -> float:
    """Returns the harmonic mean of recall and precision, which is 0 if either has no hits."""
    below = recall.hits * precision.total + precision.hits * recall.total
    return 2 * recall.hits * precision.hits / below if below else 0.0


def f1_interval(tallies: Iterable[Tally], resamples: int = RESAMPLES, seed: int = 0) -> Interval:
    """Returns the 95% interval of F1, by a percentile bootstrap over documents."""
    return bootstrap(Counter((tally,) for tally in tallies), resamples, seed).intervals[0]["F1"]


def bootstrap(
    documents: Mapping[tuple[Tally, ...], int], resamples: int = RESAMPLES, seed: int = 0
) -> Bootstrap:
    """Returns the intervals of several detectors, and of their differences.

    `documents` says how many documents have each row, and a row has one tally for each detector. So each
    resample scores all the detectors on the same documents.
    """
    flat_rows = {sum(row, ()): count for row, count in documents.items()}
    sums = _resampled(flat_rows, resamples, seed)
    gold, width = sums[0], len(Tally._fields)
    sums = sums[:, gold > 0]  # a resample without gold values has no recall
    first, *others = [_measures(*sums[at : at + width]) for at in range(0, len(sums), width)]
    differences = []
    for other in others:
        differences.append({name: _central_interval(other[name] - first[name]) for name in first})
    return Bootstrap([_intervals(measures) for measures in (first, *others)], differences)


def rate_difference(
    documents: Mapping[tuple[int, int], int], resamples: int = RESAMPLES, seed: int = 0
) -> Interval:
    """Returns the 95% interval of a gain in a rate, by a bootstrap over documents.

    `documents` says how many documents have each pair of (number of values, hits gained on them).
    """
    total, gain = _resampled(documents, resamples, seed)
    return _central_interval(gain[total > 0] / total[total > 0])


def _resampled(documents: Mapping[Any, int], resamples: int, seed: int) -> Any:
    """Draws the resamples, and returns an array that has each column's sum in each of them.

    `documents` maps a row of counts to the number of documents that have it.
    """
    import numpy  # a run that writes no report never pays for this import

    # Documents with equal counts are interchangeable, so a resample is one multinomial draw.
    kinds, counts = zip(*sorted(documents.items()), strict=True)
    rng, total, columns = numpy.random.default_rng(seed), sum(counts), numpy.array(kinds)
    shares = numpy.divide(counts, total)
    sizes = (min(_RESAMPLES_AT_ONCE, resamples - done) for done in range(0, resamples, _RESAMPLES_AT_ONCE))
    sums = numpy.concatenate([rng.multinomial(total, shares, size) @ columns for size in sizes])
    return sums.T.astype(float)


def _measures(gold: Any, hits: Any, predicted: Any, correct: Any) -> dict[str, Any]:
    """Returns the precision, recall and F1 of every resample, from arrays of their counts."""
    return {
        "precision": correct / predicted.clip(1),
        "recall": hits / gold.clip(1),
        "F1": 2 * hits * correct / (hits * predicted + correct * gold).clip(1),
    }


def _intervals(measures: Mapping[str, Any]) -> dict[str, Interval]:
    return {name: _central_interval(values) for name, values in measures.items()}


def _central_interval(values: Any) -> Interval:
    """Returns the interval that holds the middle 95% of the values."""
    import numpy

    low, high = numpy.quantile(values, (0.025, 0.975))
    return float(low), float(high)


def figure(value: float | None, places: int = 2) -> str:
    """Formats a rate, or gives "-" for None.

    A rate is never rounded to 0 or to 1, and one that is too small for the places keeps two digits. So
    `figure(0.999)` is `"0.99"`, and `figure(0.00123)` is `"0.0012"`.
    """
    if value is None:
        return "-"
    step = 10**-places
    if 0 < value < step:
        return format(Decimal(f"{value:.1e}"), "f")
    if 1 - step < value < 1:
        value = 1 - step
    return f"{value:.{places}f}"


def percent(value: float | None) -> str:
    """Formats a rate in whole percent, without the sign: `percent(0.004)` is `"<1"`."""
    if value is None:
        return "-"
    return "<1" if 0 < value < 0.01 else str(round(float(figure(value)) * 100))


def signed(difference: float) -> str:
    """Formats a difference of two rates, with its sign: `signed(0.05)` is `"+0.050"`."""
    difference = round(difference, 12)  # what lies beyond is an error of the subtraction
    return ("-" if difference < 0 else "+") + figure(abs(difference), 3)


def limit_text(limit: float) -> str:
    """Formats a floor or a ceiling, with every digit that the user gave it and at least two places."""
    whole, _, decimals = format(Decimal(str(limit)), "f").partition(".")
    return f"{whole}.{decimals.ljust(2, '0')}"


def beside_limit(rate: Rate, limit: float) -> str:
    """Formats a rate as `with_count` does, with enough places to show on which side of a limit it lies."""
    value, places = rate.value or 0, 3
    while value != limit and (float(figure(value, places)) - limit) * (value - limit) <= 0:
        places += 1
    return with_count(rate, places)


def with_count(rate: Rate, places: int = 2) -> str:
    """Formats a rate with its count and its interval, as in "0.90 (9/10, 95% 0.60-0.98)"."""
    low, high = rate.interval
    interval = f"{figure(low, places)}-{figure(high, places)}"
    return f"{figure(rate.value, places)} ({rate.hits}/{rate.total}, 95% {interval})"


class RateColumns(NamedTuple):
    """Holds the two cells in which a table shows a rate."""

    rate: str
    interval: str


def rate_columns(rate: Rate, places: int = 2) -> RateColumns:
    """Formats a rate as two columns of a table, such as `0.90 9/10` and `[0.60, 0.98]`."""
    if not rate.total:
        return RateColumns("-", "")
    low, high = (figure(end, places) for end in rate.interval)
    return RateColumns(f"{figure(rate.value, places)} {rate.hits}/{rate.total}", f"[{low}, {high}]")


def with_interval(value: float | None, interval: tuple[float, float], rate: Rate | None = None) -> str:
    """Formats a figure with a given interval and perhaps a count, as in "0.900 [0.596, 0.982] 9/10"."""
    count = f" {rate.hits}/{rate.total}" if rate else ""
    return f"{figure(value, 3)} [{figure(interval[0], 3)}, {figure(interval[1], 3)}]{count}"
