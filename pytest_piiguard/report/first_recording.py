"""What a first recording says: how much still leaks, and the config that fits the detector."""

import json
from collections.abc import Iterator, Sequence
from math import floor

from ..gate.kinds.cell import CellItem
from ..scoring.figures import percent
from ..scoring.statistics import Rate
from ..text.printing import listed
from .pooling import pooled
from .schema import Report

_PROTECTED = 0.9
_MOST_OFFERED = 40


def still_leaking(report: Report) -> str:
    """Empty unless the run has recorded cells for the first time, and some of their values leak."""
    rates = _masked(_new_cells(report))
    total = pooled(rates.values())
    if total.hits == total.total:
        return ""
    leaking = sorted(
        (name for name, rate in rates.items() if rate.hits < rate.total),
        key=lambda name: rates[name].hits - rates[name].total,
    )
    shares = [f"{name} {percent(1 - rates[name].hits / rates[name].total)}%" for name in leaking]
    return (
        f"recorded as it stands: {total.total - total.hits} of {total.total} values still leak "
        f"({listed(shares, 6)}); the gate now fails only if more do"
    )


def fitting_config(report: Report) -> Iterator[str]:
    """The `entities` that the detector protects, and floors just under its figures for those."""
    cells = _new_cells(report)
    rates = _masked(cells)
    protected = [name for name, rate in rates.items() if rate.hits >= _PROTECTED * rate.total]
    if not 0 < len(protected) <= _MOST_OFFERED or len(cells) < len(report.of(CellItem)):
        return
    lines = []
    if len(protected) < len(rates):
        lines.append(f"entities = {json.dumps(protected, ensure_ascii=False)}")
    for corpus in dict.fromkeys(cell.corpus for cell in cells):
        own = [cell for cell in cells if cell.corpus == corpus and cell.entity in protected]
        if own and (limit := _floor_under(own, report.settings.bound)) > 0:
            lines.append(f'floors.{json.dumps(corpus, ensure_ascii=False)}."*"."*" = {{ recall = {limit} }}')
    if lines:
        is_narrower = len(protected) < len(rates)
        aim = "gate only the entities that it masks at 90% or more" if is_narrower else "set floors that fit"
        yield f"to {aim}, add to [tool.piiguard]:"
        yield from (f"  {line}" for line in lines)
    if len(protected) < len(rates):
        yield "  and record again with --piiguard-accept, which deletes the other baselines"


def _new_cells(report: Report) -> list[CellItem]:
    return [
        one for one in report.of(CellItem) if one.baseline.standing == "missing" and one.baseline.recorded
    ]


def _masked(cells: Sequence[CellItem]) -> dict[str, Rate]:
    by_entity: dict[str, list[Rate]] = {}
    for cell in sorted(cells, key=lambda cell: cell.entity):
        by_entity.setdefault(cell.entity, []).append(Rate(cell.masked, cell.gold))
    return {entity: pooled(rates) for entity, rates in by_entity.items()}


def _floor_under(cells: Sequence[CellItem], bound: str) -> float:
    lowest = min(min(cell.recall.interval) if bound == "lower" else cell.recall.value or 0 for cell in cells)
    return (floor(lowest * 100) - 1) / 100
