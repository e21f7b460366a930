"""The items and documents inside an HTML report: gzipped for each corpus and language, opened on demand."""

import gzip
from base64 import b64encode
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from typing import NamedTuple

from ..gate.evidence import Evidence, Sample
from ..model import FALSE_ALARMS, Unit
from .breakdowns import TagRate
from .codec import encoded
from .glossary import Glossary
from .item_views import ItemView

BUDGET = 4_300_000
"""Bytes for all documents together, which leaves the rest of five megabytes for the page."""

_CAPS = (200, 100, 50, 20, 10, 3, 1, 0)
_VALUES_OF_A_TAG = 100


class Contents(NamedTuple):
    """All that the page can open of one corpus and language."""

    evidence: Evidence
    items: Mapping[str, ItemView]
    tag_rates: Mapping[str, Sequence[TagRate]]
    """By entity. Under "" are those of all entities together."""
    glossary: Glossary
    linked: Collection[str]
    """The ids of the documents that the page's examples link to."""


def payloads(contents: Mapping[Unit, Contents], match: str) -> tuple[dict[Unit, str], int | None]:
    """The packed contents, and how many documents each cell was cut down to if they did not all fit."""
    for cap in (None, *_CAPS):
        packed = {unit: _packed(own, _capped(own, match, cap)) for unit, own in contents.items()}
        if sum(map(len, packed.values())) <= BUDGET:
            break
    return packed, cap


def _capped(contents: Contents, match: str, cap: int | None) -> Sequence[Sample]:
    """For each item, what got worse comes first, then what is faulty, then the rest."""
    samples = contents.evidence.documents
    if cap is None:
        return samples
    worse: dict[str, set[str]] = {}
    for entity, view in contents.items.items():
        for mark in view.marks:
            if mark.state == "worse":
                worse.setdefault(mark.document, set()).add(entity)
    cells: dict[str, list[tuple[bool, bool, int]]] = {}
    for number, sample in enumerate(samples):
        fine = {FALSE_ALARMS: not (sample.strays or any(one.masked for one in sample.negatives))}
        for gold in sample.gold:
            fine[gold.entity] = fine.get(gold.entity, True) and bool(gold.masked and getattr(gold, match))
        worse_in = worse.get(sample.id, set())
        for entity in fine.keys() | worse_in:
            cells.setdefault(entity, []).append((entity not in worse_in, fine.get(entity, False), number))
    kept = {number for number, sample in enumerate(samples) if sample.id in contents.linked}
    for ranked in cells.values():
        kept.update(number for _, _, number in sorted(ranked)[:cap])
    return [samples[number] for number in sorted(kept)]


def _packed(contents: Contents, samples: Sequence[Sample]) -> str:
    evidence = contents.evidence
    # Column by column, which gzip packs a fifth tighter than document by document.
    columns = {column.name: [getattr(sample, column.name) for sample in samples] for column in fields(Sample)}
    left_out = evidence.by_id.keys() - set(columns["id"])
    items = {}
    for entity, view in contents.items.items():
        marks = [mark for mark in view.marks if mark.document not in left_out]
        items[entity] = view._replace(marks=marks)._asdict()
    spread = Counter(name for name, _ in evidence.tags)
    numbers = {tuple(tag): at for at, tag in enumerate(evidence.tags)}
    rates = {}
    for entity, own in contents.tag_rates.items():
        shown = [one for one in own if spread[one.name] <= _VALUES_OF_A_TAG]
        rates[entity] = [(numbers[one.name, one.value], *one.rate) for one in shown]
    meanings = [contents.glossary.of_tag((name, value)) for name, value in evidence.tags]
    data = {"columns": columns, "tags": evidence.tags, "meanings": meanings, "items": items, "rates": rates}
    text = encoded(data, ensure_ascii=False)
    return b64encode(gzip.compress(text.encode(errors="backslashreplace"), 6, mtime=0)).decode()
