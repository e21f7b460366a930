"""The JSON report, which `docs/reports.md` describes.

Entries are built-in types alone, so that they can travel from an xdist worker on a test report.
"""

from collections.abc import Iterable, Mapping

from ..entities import Labels
from ..gate.baseline import Fault, Record
from ..gate.checks import Check, Judged
from ..gate.runner import Run
from ..model import FALSE_ALARMS, ItemKey, Match
from ..scoring.outcomes import Cell
from ..scoring.statistics import Rate, f1, f1_interval
from .commands import commands_entry
from .evidence import Entry as Entry
from .evidence import group_rates
from .failure import kinds_of_loss, version_changes
from .patterns import zero_hint

SCHEMA = 1


def item_entry(check: Check, match: Match, labels: Labels, *, detailed: bool) -> Entry:
    """`detailed` adds what only a written report needs, and what takes time."""
    result = check.result
    entry: Entry = {**check.key._asdict(), **dict.fromkeys(result.counts), **check.new.counts}
    if isinstance(result, Cell):
        entry["recall"] = rate_entry(result.recall(match))
        entry["precision"] = rate_entry(result.precision) if check.labelled else None
        entry["hint"], entry["f1"] = zero_hint(check, labels), None
        if detailed and check.labelled:
            interval = f1_interval(result.tallies(match, len(check.scores.documents)))
            entry["f1"] = {"value": f1(result.recall(match), result.precision), "interval": list(interval)}
    else:
        entry |= {
            "negatives_rate": rate_entry(result.negatives()),
            "overmasked_rate": rate_entry(result.overmasked),
        }
    entry |= judged_entry(check, detailed=detailed)
    if isinstance(result, Cell) and isinstance(check.old, Record):
        kinds = kinds_of_loss(check.verdict.changes)
        for fault, kind in zip(entry["baseline"]["worse"], kinds, strict=True):
            fault["loss"] = kind
    return entry


def judged_entry(check: Judged, *, detailed: bool) -> Entry:
    entry: Entry = {}
    changes = check.verdict.changes
    old = check.old if isinstance(check.old, Record) else None
    entry["baseline"] = {
        "standing": check.verdict.standing,
        "recorded": check.verdict.write,
        "counts": dict(old.counts) if old else None,
        "versions_changed": version_changes(old.versions, check.new.versions) if old else [],
        "worse": _faults(changes.worse),
        "better": _faults(changes.better),
        "unrecorded": _faults(changes.unrecorded),
        "gone": changes.gone.size,
    }
    entry["floors_failed"] = [
        {
            "metric": floor.metric,
            "tag": floor.tag and "=".join(floor.tag),
            "limit": floor.limit,
            "cause": cause,
            **rate._asdict(),
        }
        for floor, rate, cause in check.breaches
    ]
    if detailed:
        entry["faults"] = _faults(check.new.faults)
    return entry


def run_entry(key: ItemKey, version: str, run: Run, labels: Labels) -> Entry:
    """What holds for all items of one corpus and language."""
    scores = run.scores
    return {
        "corpus": key.corpus,
        "language": key.language,
        "corpus_version": version or None,
        "documents": len(scores.documents),
        "characters": sum(len(document.text) for document in scores.documents),
        "seconds": run.seconds,
        "cached": run.cached,
        "labelled": run.setup.labelled,
        "versions": {name: str(value) for name, value in run.setup.versions.items()},
        "notes": list(run.setup.notes),
        "unmapped_predictions": {
            label: count
            for label, count in scores.labels.items()
            if run.setup.labelled and not labels.knows(label)
        },
        "group_precision": {group: rate_entry(rate) for group, rate in group_rates(run, labels).items()},
        "unmapped_gold": [entity for entity in scores.cells if not labels.knows(entity)],
    }


def build_report(
    detector: str,
    settings: Mapping[str, str],
    items: Iterable[Entry],
    runs: Iterable[Entry],
    notes: Iterable[str],
    left_out: Iterable[str] = (),
    command: str = "",
    partial: bool = False,
) -> Entry:
    """Sorted, so that neither the order of the items nor the workers show in it."""
    items = sorted(items, key=lambda item: (item["corpus"], item["language"], item["entity"]))
    runs = sorted(runs, key=lambda run: (run["corpus"], run["language"]))
    scored = [item for item in items if "baseline" in item and "rate" not in item]
    versions: dict[str, dict[str, None]] = {}
    for name, value in (pair for run in runs for pair in run["versions"].items()):
        versions.setdefault(name, {})[value] = None
    return {
        "schema": SCHEMA,
        "detector": {
            "name": detector,
            "versions": {name: ", ".join(found) for name, found in versions.items()},
        },
        "passed": bool(items) and all(item["status"] == "passed" for item in items),
        "settings": dict(settings),
        "commands": commands_entry(command, items, partial),
        "cells": [item for item in scored if item["entity"] != FALSE_ALARMS],
        "false_alarms": [item for item in scored if item["entity"] == FALSE_ALARMS],
        "round_trips": [item for item in items if "rate" in item],
        "unscored": [item for item in items if "baseline" not in item],
        "left_out": sorted(left_out),
        "runs": runs,
        "notes": list(dict.fromkeys([*notes, *(note for run in runs for note in run["notes"])])),
    }


def rate_entry(rate: Rate) -> Entry:
    return {"hits": rate.hits, "total": rate.total, "value": rate.value, "interval": list(rate.interval)}


def _faults(faults: Iterable[Fault]) -> list[Entry]:
    return [{**fault._asdict(), "visible": list(map(list, fault.visible))} for fault in faults]
