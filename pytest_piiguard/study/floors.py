"""Proposes a `[tool.piiguard.floors]` table just under a run's figures, for `piiguard floors`."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor

from ..config.floors import CEILINGS
from ..gate.checks.cells import CellItem
from ..gate.checks.false_alarms import FalseAlarmsItem
from ..gate.items import RateEntry, Unscored
from ..report.schema import Report
from ..scoring.statistics import Rate, with_count
from ..text.printing import listed, printable, toml_key


def floors_table(report: Report, margin: float, protected: float) -> str:
    """Returns the floors as TOML that can be pasted whole.

    Each limit leaves `margin` of room. Comments list the cells whose share masked may be under `protected`.
    """
    settings = report.settings
    lines = [
        _comment(f"Just under the figures of {report.detector.name}, with a margin of {margin:g}."),
        _comment(f'They hold for match = "{settings.match}" and bound = "{settings.bound}".'),
        "[tool.piiguard.floors]",
    ]
    items: list[CellItem | FalseAlarmsItem] = [*report.of(CellItem), *report.of(FalseAlarmsItem)]
    for item in sorted(items, key=lambda item: item.id):
        # A part called "*" would set the floor of every other too.
        if "*" not in item.key and (limits := ", ".join(_limits(item, settings.bound, margin))):
            lines.append(f"{'.'.join(map(toml_key, item.key))} = {{ {limits} }}")
    lines += ["", *map(_comment, _weak_cells(report, protected))]
    # An item that is no longer gated, or that the run's command left out, needs no floor.
    if unscored := [item.id for item in report.of(Unscored) if not item.vanished]:
        lines.append(_comment(f"No floor for what has no result: {listed(unscored, 3)}"))
    return "\n".join(lines) + "\n"


def _weak_cells(report: Report, protected: float) -> Iterator[str]:
    """Yields lines on the cells whose share masked has a lower bound under `protected`, the worst first."""
    masked = {cell.id: Rate(cell.masked, cell.gold) for cell in report.of(CellItem) if cell.gold}
    weak = [id for id, rate in masked.items() if min(rate.interval) < protected]
    rule = f"the 95% lower bound of the share masked is under {protected:g}"
    yield f"Too weak to be called protected, as {rule}: {len(weak)} of {len(masked)} cells"
    for id in sorted(weak, key=lambda id: (masked[id].value, id)):
        rate = masked[id]
        few = "; too few values to tell" if rate.hits >= protected * rate.total else ""
        yield f"  {id} {with_count(rate)}{few}"


def _limits(item: CellItem | FalseAlarmsItem, bound: str, margin: float) -> Iterator[str]:
    """Yields an item's floors or ceilings, such as "recall = 0.94".

    It gives none that could never fail, and none with nothing to count, which would always fail.
    """
    rates: dict[str, RateEntry | None]
    if isinstance(item, CellItem):
        rates = {"recall": item.recall, "precision": item.precision}
    else:
        rates = {"negatives": item.negatives_rate, "overmasked": item.overmasked_rate}
    room = Fraction(str(margin)) * 100
    for metric, rate in rates.items():
        if not rate or not rate.total:
            continue
        low = high = Fraction(rate.hits, rate.total)
        if bound == "lower":
            low, high = map(Fraction, rate.interval)
        # One clean character in a hundred is a great deal, so that ceiling is ten times as fine.
        places = 3 if metric == "overmasked" else 2
        steps = 10**places
        limit = ceil(high * steps + room) if metric in CEILINGS else floor(low * steps - room)
        can_fail = limit < steps if metric in CEILINGS else limit > 0
        if can_fail:
            yield f"{metric} = {limit / steps:.{places}f}"


def _comment(text: str) -> str:
    return f"# {printable(text)}"
