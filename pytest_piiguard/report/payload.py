"""The documents inside an HTML report: gzipped for each corpus and language, and opened on demand."""

import gzip
from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import NamedTuple

from ..config.floors import Tag
from ..gate.evidence import Evidence, Sample
from ..model import FALSE_ALARMS, Place, Unit
from ..scoring.statistics import Rate
from .codec import encoded
from .schema import Report

BUDGET = 4_000_000
"""Bytes for all documents together, which leaves a megabyte of the five for the page."""

_CAPS = (200, 100, 50, 20, 10, 3, 1, 0)
_VALUES_OF_A_TAG = 100

Slices = Mapping[str, Mapping[Tag, Rate]]


class Moved(NamedTuple):
    """Where one item differs from its baseline."""

    worse: Sequence[Place]
    better: Sequence[Place]


def payloads(report: Report, slices: Mapping[Unit, Slices]) -> tuple[dict[Unit, str], int | None]:
    """The packed documents, and how many each cell was cut down to if they did not all fit."""
    changes: dict[Unit, dict[str, Moved]] = {}
    for item in report.scored:
        worse = [fault.where for fault in (*item.baseline.worse, *item.baseline.unrecorded)]
        better = [fault.where for fault in item.baseline.fixes]
        changes.setdefault(item.unit, {})[item.entity] = Moved(worse, better)
    for cap in (None, *_CAPS):
        packed = {}
        for run in report.runs:
            if run.evidence and run.evidence.documents:
                own = changes.get(run.unit, {})
                samples = _capped(run.evidence.documents, own, report.settings.match, cap)
                packed[run.unit] = _packed(samples, run.evidence, own, slices[run.unit])
        if sum(map(len, packed.values())) <= BUDGET:
            break
    return packed, cap


def _capped(
    samples: Sequence[Sample], changes: Mapping[str, Moved], match: str, cap: int | None
) -> Sequence[Sample]:
    """For each cell, what got worse comes first, then what is faulty, then the rest."""
    if cap is None:
        return samples
    worse = {(entity, place.document) for entity, moved in changes.items() for place in moved.worse}
    cells: dict[str, list[tuple[bool, bool, int]]] = {}
    for number, sample in enumerate(samples):
        fine = {FALSE_ALARMS: not (sample.strays or any(one.masked for one in sample.negatives))}
        for gold in sample.gold:
            fine[gold.entity] = fine.get(gold.entity, True) and bool(gold.masked and getattr(gold, match))
        for entity, is_fine in fine.items():
            cells.setdefault(entity, []).append(((entity, sample.id) not in worse, is_fine, number))
    kept = {number for ranked in cells.values() for _, _, number in sorted(ranked)[:cap]}
    return [samples[number] for number in sorted(kept)]


def _packed(
    samples: Sequence[Sample], evidence: Evidence, changes: Mapping[str, Moved], slices: Slices
) -> str:
    # Column by column, which gzip packs a fifth tighter than document by document.
    columns, places, rows = {}, {}, {}
    for column in fields(Sample):
        columns[column.name] = [getattr(sample, column.name) for sample in samples]
    ids = set(columns["id"])
    for entity, moved in changes.items():
        places[entity] = {
            "worse": [place for place in moved.worse if place.document in ids],
            "better": [place for place in moved.better if place.document in ids],
        }
    spread = Counter(name for name, _ in evidence.tags)
    shown = {name for name, values in spread.items() if name != "split" and values <= _VALUES_OF_A_TAG}
    numbers = {(name, value): at for at, (name, value) in enumerate(evidence.tags) if name in shown}
    for entity, rates in slices.items():
        rows[entity] = [(numbers[tag], *rate) for tag, rate in rates.items() if tag in numbers]
    data = {"columns": columns, "tags": evidence.tags, "changes": places, "slices": rows}
    text = encoded(data, ensure_ascii=False)
    return b64encode(gzip.compress(text.encode(errors="backslashreplace"), 6, mtime=0)).decode()
