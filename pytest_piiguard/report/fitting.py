"""Works out the config that fits a detector after its first recording, for the summary and `piiguard init`.

It keeps every entity that the detector attempts, however weakly, since a weak one is the likeliest to get
worse. It sets floors only where the detector is strong.
"""

import json
from collections.abc import Iterator, Sequence
from math import floor
from typing import NamedTuple

from ..gate.checks.cells import CellItem
from ..gate.verdict import Verdict
from ..model import FIELDS, ItemKey
from ..scoring.statistics import Rate, percent
from ..text.printing import listed, toml_key
from .schema import Report, pooled

_STRONG = 0.9
_SHOWN_FLOORS = 6


class Fit(NamedTuple):
    """Holds the keys of a config that fits a detector."""

    entities: Sequence[str] | None
    """This is None if the detector attempts them all."""
    floors: dict[ItemKey, float]
    """These limit recall. The language is "*" if the detector is about as strong in all."""


def new_cells(report: Report) -> list[CellItem]:
    """Returns the cells that this run recorded for the first time."""
    cells = report.of(CellItem)
    return [one for one in cells if one.baseline.standing is Verdict.MISSING and one.baseline.recorded]


def fit_for(report: Report) -> Fit:
    """Returns the config that fits. It is empty unless all of the run's cells are newly recorded."""
    cells, attempted = new_cells(report), report.attempted or {}
    if not attempted or len(cells) < len(report.of(CellItem)):
        return Fit(None, {})
    by_entity: dict[tuple[str, str], list[CellItem]] = {}
    for cell in cells:
        # `stress` and `fields` are there to be hard, and no detector is meant to mask all of them.
        if attempted.get(cell.entity) and cell.corpus not in ("stress", FIELDS):
            by_entity.setdefault((cell.corpus, cell.entity), []).append(cell)
    floors = {}
    for (corpus, entity), own in by_entity.items():
        strong = [one for one in own if (one.recall.value or 0) >= _STRONG]
        if len(strong) == len(own) > 1:
            floors[ItemKey(corpus, "*", entity)] = _floor_under(strong, report.settings.bound)
        else:
            floors |= {one.key: _floor_under([one], report.settings.bound) for one in strong}
    is_narrower = any(cell.entity not in attempted for cell in cells)
    return Fit(sorted(attempted) if is_narrower else None, floors)


def fitting_config(report: Report) -> Iterator[str]:
    """Yields lines that offer the config which fits."""
    entities, floors = fit_for(report)
    if not (entities or floors):
        return
    aims = {
        "leave out the entities that it never attempts": entities,
        "set floors where it is strong": floors,
    }
    yield f"to {' and '.join(aim for aim in aims if aims[aim])}, add to [tool.piiguard]:"
    if entities:
        yield f"  entities = {json.dumps(entities, ensure_ascii=False)}"
    for key in sorted(floors, key=lambda key: key.language != "*")[:_SHOWN_FLOORS]:
        yield f"  floors.{'.'.join(map(toml_key, key))} = {{ recall = {floors[key]} }}"
    if len(floors) > _SHOWN_FLOORS:
        yield f"  # and {len(floors) - _SHOWN_FLOORS} more, which `piiguard floors` prints from a JSON report"
    if entities:
        yield "  and record again with --piiguard-accept, which deletes the other baselines"


def still_leaking(report: Report) -> str:
    """Says what leaks in the cells that this run recorded for the first time, if anything does.

    It counts the values of the entities that the detector attempts, and only names the others.
    """
    cells, attempted = new_cells(report), report.attempted
    never = sorted({one.entity for one in cells if attempted and one.entity not in attempted})
    cells = [one for one in cells if not attempted or attempted.get(one.entity)]
    if not any(one.masked for one in cells if one.corpus == FIELDS):  # it does not work by name
        cells = [one for one in cells if one.corpus != FIELDS]
    by_entity: dict[str, list[Rate]] = {}
    for cell in sorted(cells, key=lambda cell: cell.entity):
        by_entity.setdefault(cell.entity, []).append(Rate(cell.masked, cell.gold))
    rates = {entity: pooled(own) for entity, own in by_entity.items()}
    leaking = [name for name, rate in rates.items() if rate.hits < rate.total]
    leaking.sort(key=lambda name: rates[name].hits - rates[name].total)
    shares = [f"{name} {percent(1 - rates[name].hits / rates[name].total)}%" for name in leaking]
    hits, total = pooled(rates.values())
    parts = [f"{total - hits} of {total} values still leak ({listed(shares, 6)})"] if leaking else []
    parts += [f"it never attempts {listed(never, 6)}"] if never else []
    return (
        f"recorded as it stands: {'; '.join(parts)}; the gate now fails only if more leaks" if parts else ""
    )


def _floor_under(cells: Sequence[CellItem], bound: str) -> float:
    """Returns a floor 0.01 under the lowest recall of these cells, rounded down to two places."""
    lowest = min(min(cell.recall.interval) if bound == "lower" else cell.recall.value or 0 for cell in cells)
    return (floor(lowest * 100) - 1) / 100
