"""The terminal's summary of a run: its tables, and the lines under them."""

import re
from collections import Counter
from collections.abc import Iterator

from ..gate.entries import Unscored
from ..gate.kinds.cell import CellItem
from ..text.printing import LISTED, counted, listed, printable
from .first_recording import fitting_config, still_leaking
from .schema import Report
from .tables import tables

_HINTS = 2
_ALIKE_NOTES = 3


def summary(report: Report, update_command: str, verbose: bool) -> list[str]:
    most = None if verbose else LISTED
    lines = [
        *(report.notes if verbose else _folded_notes(report)),
        *_on_runs(report, most),
        *_lacking(report, most),
        *_hints(report, verbose),
        *_on_baselines(report, update_command, verbose),
        *filter(None, [still_leaking(report)]),
        *fitting_config(report),
        *_on_unscored(report, most),
    ]
    return [*tables(report, verbose), *map(printable, lines)]


def _folded_notes(report: Report) -> list[str]:
    """A note that many languages have, such as "no table for fi", stands once and names them."""
    languages: dict[tuple[str, ...], dict[str, str]] = {}
    for run in report.runs:
        for note in run.notes:
            around = tuple(re.split(rf"\b{re.escape(run.language)}\b", note))
            if len(around) == 2:
                languages.setdefault(around, {})[note] = run.language
    folded = {}
    for (before, after), notes in languages.items():
        if len(notes) > _ALIKE_NOTES:
            folded.update(dict.fromkeys(notes, before + listed(notes.values()) + after))
    return list(dict.fromkeys(folded.get(note, note) for note in report.notes))


def _on_runs(report: Report, most: int | None) -> Iterator[str]:
    runs = report.runs
    if not all(run.labelled for run in runs):
        yield "this detector gives no labels, so precision, found and typed are unavailable"
    if cached := sum(run.cached for run in runs):
        yield f"{cached} of {sum(run.documents for run in runs)} documents came from the cache"
    unmapped: dict[str, set[str]] = {"detector": set(), "corpus": set()}
    for run in runs:
        unmapped["detector"].update(run.unmapped_predictions)
        unmapped["corpus"].update(run.unmapped_gold)
    for whose, labels in unmapped.items():
        if labels:
            yield f"{whose} labels in no table, each its own entity: {listed(sorted(labels), most)}"


def _lacking(report: Report, most: int | None) -> Iterator[str]:
    """One line for a corpus that brings its own entities, of which a detector may know few."""
    masked: dict[str, Counter[str]] = {}
    brought: set[tuple[str, str]] = set()
    for run in report.runs:
        brought.update((run.corpus, entity) for entity in run.groups)
        for cell in report.of(CellItem, run.unit):
            masked.setdefault(run.corpus, Counter())[cell.entity] += cell.masked
    for corpus, counts in masked.items():
        if lacking := sorted(name for name in counts if not counts[name] and (corpus, name) in brought):
            share = f"{len(lacking)} of its {len(counts)} entities"
            yield f"{corpus}: the detector lacks {share}: {listed(lacking, most)}"


def _hints(report: Report, verbose: bool) -> Iterator[str]:
    """Those that a line of `labels` would settle come first."""
    cells: dict[str, list[str]] = {}
    for cell in report.of(CellItem):
        if cell.hint:
            cells.setdefault(cell.hint, []).append(f"{cell.language}::{cell.entity}")
    hints = sorted(cells, key=lambda hint: "labels = " not in hint)
    for hint in hints if verbose else hints[:_HINTS]:
        yield f"at zero, {listed(cells[hint], None if verbose else 3)}: {hint}"
    if len(hints) > _HINTS and not verbose:
        yield f"... {counted(len(hints) - _HINTS, 'more hint')} (-v shows all)"


def _on_baselines(report: Report, update_command: str, verbose: bool) -> Iterator[str]:
    baselines = [item.baseline for item in report.scored]
    if changes := sorted(change for baseline in baselines for change in baseline.versions_changed):
        yield f"since the baseline: {listed(changes, None if verbose else 4)}"
    if recorded := [baseline for baseline in baselines if baseline.recorded]:
        yield f"{counted(len(recorded), 'baseline')} recorded"
    waiting = [baseline for baseline in baselines if not baseline.recorded and baseline.standing == "held"]
    if better := sum(len(baseline.better) for baseline in waiting):
        yield f"{counted(better, 'improvement')} not yet recorded; to record: {update_command}"
    if worse := sum(len(baseline.worse) for baseline in waiting):
        yield f"{counted(worse, 'regression')} passed as not significant"


def _on_unscored(report: Report, most: int | None) -> Iterator[str]:
    for status in ("error", "not run"):
        if names := ["::".join(item.unit) for item in report.of(Unscored) if item.status == status]:
            yield f"{status}: {counted(len(names), 'item')} of {listed(names, most)}"
