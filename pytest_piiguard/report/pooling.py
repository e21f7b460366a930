"""Figures of several items or runs together."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..gate.entries import RateEntry, RunEntry
from ..gate.evidence import NO_EVIDENCE, precision_of
from ..gate.kinds.cell import CellItem
from ..scoring.statistics import Rate


def pooled(rates: Iterable[RateEntry | Rate]) -> Rate:
    rates = list(rates)
    return Rate(sum(rate.hits for rate in rates), sum(rate.total for rate in rates))


def pooled_precision(run: RunEntry, cells: Sequence[CellItem]) -> Rate:
    """Of some cells of one run. Each cell of a group holds the group's predictions, which count once."""
    hits, total = pooled(cell.precision for cell in cells if cell.precision)
    for group, count in Counter(run.group_of(cell.entity) for cell in cells if cell.precision).items():
        if count > 1:
            repeated = _group_precision(run, group)
            hits -= (count - 1) * repeated.hits
            total -= (count - 1) * repeated.total
    return Rate(hits, total)


def _group_precision(run: RunEntry, group: str) -> Rate:
    if run.group_precision is not None:
        return run.group_precision[group].rate if group in run.group_precision else Rate(0, 0)
    own = []  # a report of release 0.1.0 has only the evidence
    for sample in (run.evidence or NO_EVIDENCE).documents:
        own += [one for one in sample.predictions if one.label == group]
    return precision_of(own)


def speed(*runs: RunEntry) -> str:
    """The detector's milliseconds for 1,000 characters."""
    milliseconds = 1e6 * sum(run.seconds for run in runs) / max(sum(run.characters for run in runs), 1)
    if milliseconds >= 10:
        return f"{milliseconds:.0f}"
    return f"{milliseconds:.1f}" if milliseconds >= 0.1 else f"{milliseconds:.3f}"
