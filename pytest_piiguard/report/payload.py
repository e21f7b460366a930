"""The documents inside an HTML report: gzipped for each corpus and language, and opened on demand."""

import gzip
import json
from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence

from ..model import FALSE_ALARMS
from ..scoring.statistics import Rate
from .evidence import Entry, Evidence, Sample, Tag
from .findings import Unit, fixes, unit_of

BUDGET = 4_000_000
"""Bytes for all documents together, which leaves a megabyte of the five for the page."""

_CAPS = (200, 100, 50, 20, 10, 3, 1, 0)
_VALUES_OF_A_TAG = 100

Slices = Mapping[str, Mapping[Tag, Rate]]


def payloads(
    items: Sequence[Entry], evidence: Mapping[Unit, Evidence], slices: Mapping[Unit, Slices], match: str
) -> tuple[dict[Unit, str], int | None]:
    """Also how many documents each cell was cut down to, if they did not all fit."""
    changes: dict[Unit, Entry] = {unit: {} for unit in evidence}
    for item in items:
        if (baseline := item.get("baseline")) and unit_of(item) in changes:
            changes[unit_of(item)][item["entity"]] = {
                "worse": _places(baseline["worse"] + baseline["unrecorded"]),
                "better": _places(fixes(baseline)),
            }
    for cap in (None, *_CAPS):
        packed = {
            unit: _packed(_capped(own.samples, changes[unit], match, cap), own, changes[unit], slices[unit])
            for unit, own in evidence.items()
            if own.samples
        }
        if sum(map(len, packed.values())) <= BUDGET:
            break
    return packed, cap


def _places(faults: Sequence[Entry]) -> list[tuple[str, int, int]]:
    return [(fault["document"], fault["start"], fault["end"]) for fault in faults]


def _capped(samples: Sequence[Sample], changes: Entry, match: str, cap: int | None) -> Sequence[Sample]:
    """For each cell, what got worse comes first, then what is faulty, then the rest."""
    if cap is None:
        return samples
    worse = {(entity, place[0]) for entity, change in changes.items() for place in change["worse"]}
    cells: dict[str, list[tuple[bool, bool, int]]] = {}
    for number, sample in enumerate(samples):
        fine = {FALSE_ALARMS: not (sample.strays or any(one.masked for one in sample.negatives))}
        for gold in sample.gold:
            fine[gold.entity] = fine.get(gold.entity, True) and bool(gold.masked and getattr(gold, match))
        for entity, is_fine in fine.items():
            cells.setdefault(entity, []).append(((entity, sample.id) not in worse, is_fine, number))
    kept = {number for ranked in cells.values() for _, _, number in sorted(ranked)[:cap]}
    return [samples[number] for number in sorted(kept)]


def _packed(samples: Sequence[Sample], evidence: Evidence, changes: Entry, slices: Slices) -> str:
    ids, numbers = {sample.id for sample in samples}, {tag: at for at, tag in enumerate(evidence.tags)}
    spread = Counter(name for name, _ in evidence.tags)
    # Column by column, which gzip packs a fifth tighter than document by document.
    data = {
        "columns": {name: [sample[at] for sample in samples] for at, name in enumerate(Sample._fields)},
        "tags": evidence.tags,
        "changes": {
            entity: {kind: [one for one in places if one[0] in ids] for kind, places in change.items()}
            for entity, change in changes.items()
        },
        "slices": {
            entity: [
                (numbers[tag], *rate)
                for tag, rate in rates.items()
                if tag[0] != "split" and spread[tag[0]] <= _VALUES_OF_A_TAG
            ]
            for entity, rates in slices.items()
        },
    }
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return b64encode(gzip.compress(text.encode(errors="backslashreplace"), 6, mtime=0)).decode()
