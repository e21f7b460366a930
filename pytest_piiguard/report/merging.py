"""Joins the reports of shards into the report that one run would have written.

Shards are refused if they disagree on the code, the detector, its versions, the settings or the documents.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations

from ..errors import ConfigError
from ..gate.items import Item, RunEntry, Unscored
from ..model import ItemKey, Unit
from .schema import Report, Versions, build_report, joined_provenance, shared_command, versions_in


def merge(reports: Mapping[str, Report], *, partial: bool = False) -> Report:
    """Joins reports, which are given by their file names.

    An item that every shard left out counts as "not run", unless `partial` is set.
    """
    (first_name, first), *_ = reports.items()
    _check_code(reports)
    items: dict[ItemKey, Item] = {}
    runs: dict[Unit, RunEntry] = {}
    notes: list[str] = []
    left_out: set[str] = set()
    for name, report in reports.items():
        if (report.detector.name, report.settings) != (first.detector.name, first.settings):
            raise ConfigError(f"{name} and {first_name} are of different detectors or settings")
        earlier_versions = versions_in(runs.values(), items.values())
        for versions in versions_in(report.runs, report.items):
            _check_versions(name, versions, earlier_versions)
        for run in report.runs:
            _check_corpus(name, run, runs.values())
            earlier = runs.get(run.unit, run)
            runs[run.unit] = replace(
                run, evidence=run.evidence or earlier.evidence, dev=run.dev or earlier.dev
            )
        for item in report.items:
            _add(name, item, items)
        notes += [note for note in report.notes if not note.startswith("left out by")]
        left_out.update(report.left_out)
    for key in items:
        left_out -= {key.prefix(depth) for depth in (1, 2, 3)}
    provenances = [report.provenance for report in reports.values() if report.provenance]
    provenance = (
        joined_provenance(provenances, is_complete=not left_out) if len(provenances) == len(reports) else None
    )
    if not partial:
        items |= {key: Unscored.of(key, "not run") for key in map(_pattern_of, left_out)}
        left_out.clear()
    command = shared_command(report.commands.run for report in reports.values())
    detector, settings = first.detector.name, first.settings
    whole = build_report(detector, settings, items.values(), runs.values(), notes, left_out, command, partial)
    reproductions = {
        (one.item, one.where): one for report in reports.values() for one in report.reproductions
    }
    checked = next((report.checked for report in reports.values() if report.checked), None)
    return replace(whole, provenance=provenance, reproductions=tuple(reproductions.values()), checked=checked)


def _check_code(reports: Mapping[str, Report]) -> None:
    """Refuses shards that ran different code, since a green shard of other code says nothing of this code."""
    known = {name: report.provenance for name, report in reports.items() if report.provenance}
    for (first, ours), (second, theirs) in combinations(known.items(), 2):
        if difference := ours.other_code_than(theirs):
            raise ConfigError(f"{first} and {second} are of {difference}; run every shard on the same code")


def _add(name: str, item: Item, items: dict[ItemKey, Item]) -> None:
    """Adds an item to `items`. A result replaces "not run", and two results that differ are an error."""
    earlier = items.setdefault(item.key, item)
    if earlier.status == "not run":
        items[item.key] = item
    elif item.status != "not run" and earlier != item:
        raise ConfigError(f"{name}: {item.key} has another result in an earlier report")


def _pattern_of(id: str) -> ItemKey:
    """Turns an id into a key. The id of a corpus or a language gets "*" for the parts that it leaves open."""
    _, corpus, language, entity, *_ = [*id.split("::"), "*", "*"]
    return ItemKey(corpus, language, entity)


def _check_corpus(name: str, run: RunEntry, earlier: Iterable[RunEntry]) -> None:
    """Refuses a run whose corpus has another version, or other documents, in an earlier report."""
    for other in earlier:
        if other.corpus == run.corpus and other.corpus_version != run.corpus_version:
            raise ConfigError(
                f"{name} is of {run.corpus_version}, an earlier report of {other.corpus_version}"
            )
        if other.unit == run.unit and "" != other.corpus_digest != run.corpus_digest != "":
            raise ConfigError(f"{name} and an earlier report ran on different documents of {run.unit}")


def _check_versions(name: str, versions: Versions, earlier: Iterable[Versions]) -> None:
    """Refuses versions that differ between shards. Only the model may differ, and only between languages."""
    for other in earlier:
        for key in sorted(versions.by_name.keys() & other.by_name.keys()):
            ours, theirs = versions.by_name[key], other.by_name[key]
            if ours != theirs and (key != "model" or other.language == versions.language):
                raise ConfigError(f"{name} ran with {key} {ours}, an earlier report with {theirs}")
