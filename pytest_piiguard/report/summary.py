"""Lays out the summary that ends a run on the terminal: its tables, and the notes under them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from ..corpus.base import corpus_title
from ..entities import IDENTIFIER
from ..gate.checks.cells import CellItem
from ..gate.checks.false_alarms import FalseAlarmsItem
from ..gate.items import Item, RunEntry, Unscored
from ..gate.verdict import Verdict
from ..model import FIELDS
from ..scoring.statistics import percent, rate_columns
from ..text.printing import LISTED, counted, listed, printable
from .fitting import fitting_config, still_leaking
from .schema import Report, pooled, pooled_precision, speed
from .wording import flag

_HINTS = 2
_ALIKE_NOTES = 3

_TableRow = Sequence[str] | str
"""A row is a sequence of cells, or a plain string that spans the columns."""

_MOST_ROWS = 36
_MOST_UNMAPPED = 8
_COLUMNS = {
    "PERSON": "person", "EMAIL": "email", "PHONE": "phone", "ADDRESS": "address", "DATE_OF_BIRTH": "birth",
    "URL": "url", "IP_ADDRESS": "ip", "SECRET": "secret", "BANK_ACCOUNT": "bank", "CREDIT_CARD": "card",
}  # fmt: skip


def summary(report: Report, update_command: str, verbose: bool, check_command: str = "") -> list[str]:
    """Returns the lines of the summary. Long lists are cut short unless it is `verbose`."""
    most, leaks = None if verbose else LISTED, still_leaking(report)
    lines = [
        *(report.notes if verbose else _folded_notes(report)),
        *_on_runs(report, most),
        *_on_lacking_entities(report, most),
        *_hints(report, verbose),
        *_on_baselines(report, update_command, verbose),
        *filter(None, [leaks]),
        *([f"to see why, with an input for each cause: {check_command}"] if leaks and check_command else ()),
        *fitting_config(report),
        *_on_unscored(report, most),
    ]
    return [*tables(report, verbose), *map(printable, lines)]


def _folded_notes(report: Report) -> list[str]:
    """Returns the report's notes, with those that differ only in their language joined into one.

    A note such as "no table for fi" may come from many languages. It then stands once and names them.
    """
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
    """Yields notes on a detector without labels, on the cache, and on labels that no table maps."""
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


def _on_lacking_entities(report: Report, most: int | None) -> Iterator[str]:
    """Yields a line for each corpus that brings entities of which the detector masks nothing.

    Such a corpus may have many entities of its own, and a detector may know few of them.
    """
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
    """Yields the hints of cells that are at zero. Those that a line of `labels` would settle come first."""
    cells: dict[str, list[str]] = {}
    for cell in report.of(CellItem):
        is_out_of_scope = report.attempted and cell.entity not in report.attempted
        # Few detectors are made for values without a shape.
        if cell.hint and cell.corpus != FIELDS and not is_out_of_scope:
            cells.setdefault(cell.hint, []).append(f"{cell.language}::{cell.entity}")
    hints = sorted(cells, key=lambda hint: "labels = " not in hint)
    for hint in hints if verbose else hints[:_HINTS]:
        yield f"at zero, {listed(cells[hint], None if verbose else 3)}: {hint}"
    if len(hints) > _HINTS and not verbose:
        yield f"... {counted(len(hints) - _HINTS, 'more hint')} (-v shows all)"


def _on_baselines(report: Report, update_command: str, verbose: bool) -> Iterator[str]:
    """Yields notes on what has changed since the baseline, and on what is or is not recorded."""
    baselines = [item.baseline for item in report.scored]
    if changes := sorted(change for baseline in baselines for change in baseline.versions_changed):
        yield f"since the baseline: {listed(changes, None if verbose else 4)}"
    if recorded := [baseline for baseline in baselines if baseline.recorded]:
        yield f"{counted(len(recorded), 'baseline')} recorded"
    waiting = [
        baseline for baseline in baselines if not baseline.recorded and baseline.standing is Verdict.HELD
    ]
    if better := sum(len(baseline.better) for baseline in waiting):
        yield f"{counted(better, 'improvement')} not yet recorded; to record: {update_command}"
    if worse := sum(len(baseline.worse) for baseline in waiting):
        yield f"{counted(worse, 'regression')} passed as not significant"


def _on_unscored(report: Report, most: int | None) -> Iterator[str]:
    for status in ("error", "not run"):
        if names := ["::".join(item.unit) for item in report.of(Unscored) if item.status == status]:
            yield f"{status}: {counted(len(names), 'item')} of {listed(names, most)}"


def tables(report: Report, verbose: bool) -> list[str]:
    """Returns the table of recall and precision, and then that of each check that has its own."""
    lines = _recall_and_precision(report, verbose) if report.runs else []
    for listing in report.listings:
        lines += _aligned(listing.rows, str.ljust, "  ")
    return lines


def _recall_and_precision(report: Report, verbose: bool) -> list[str]:
    """Lays out a row for each cell if that fits a screen, and else one for each corpus and language."""
    fits = len(report.of(CellItem)) + 2 * len(report.runs) <= _MOST_ROWS
    if not (verbose or fits or len(report.runs) == 1):
        return _by_language(report)
    rows: list[_TableRow] = [["", f"recall ({report.settings.match})", "95%", "precision", "95%", ""]]
    for run in report.runs:
        rows += _rows_of(run, report, verbose)
    return _aligned(rows, str.ljust, "  ")


def _rows_of(run: RunEntry, report: Report, verbose: bool) -> Iterator[_TableRow]:
    """Yields the rows of one corpus and language.

    Unless it is `verbose`, many unmapped labels share one row, and the entities that `_on_lacking_entities`
    is about get none. A failed cell always has its row.
    """
    title = f"{corpus_title(run.corpus, run.corpus_version)} {run.language}"
    yield f"{title}: {run.documents} documents, {speed(run)} ms per 1,000 characters"
    cells = report.of(CellItem, run.unit)
    folded = [cell for cell in cells if cell.entity in run.unmapped_gold and not flag(cell)]
    if verbose or len(folded) <= _MOST_UNMAPPED:
        folded = []
    lacking = [
        cell for cell in cells if cell.entity in run.groups and not (cell.masked or flag(cell) or verbose)
    ]
    for cell in cells:
        if cell not in folded and cell not in lacking:
            precision = rate_columns(cell.precision.rate) if cell.precision else ("unavailable", "")
            yield [f"  {cell.entity}", *rate_columns(cell.recall.rate), *precision, flag(cell)]
    if folded:
        recall = rate_columns(pooled(cell.recall for cell in folded)).rate
        yield f"  {len(folded)} labels in no table: recall {recall} together (-v shows each)"
    for alarms in report.of(FalseAlarmsItem, run.unit):
        negatives = " ".join(rate_columns(alarms.negatives_rate.rate, 3)).rstrip()
        overmasked = " ".join(rate_columns(alarms.overmasked_rate.rate, 3)).rstrip()
        yield f"  false alarms: negatives {negatives}, overmasked {overmasked}  {flag(alarms)}"


def _by_language(report: Report) -> list[str]:
    """Lays out the short table, with a row for each corpus and language, and its key."""
    used: set[str] = set()
    for run in report.runs:
        used.update(_column(run, cell) for cell in report.of(CellItem, run.unit))
    columns = [name for name in (*_COLUMNS.values(), "ids", "other") if name in used]
    rows: list[_TableRow] = [["", *columns, "neg", "ms"]]
    for corpus, grouped in groupby(report.runs, lambda run: run.corpus):
        runs = list(grouped)
        rows.append(corpus_title(corpus, runs[0].corpus_version))
        is_folded = corpus == FIELDS and len(runs) > _ALIKE_NOTES  # its languages have mostly the same names
        rows += [
            _short_row(part, report, columns) for part in ([runs] if is_folded else [[one] for one in runs])
        ]
    key = f"recall ({report.settings.match})/precision in %; neg: % of hard negatives masked; "
    key += "ms per 1,000 characters; !: red; -v: counts"
    return [key, *_aligned(rows, str.rjust, " ")]


def _short_row(runs: Sequence[RunEntry], report: Report, columns: Sequence[str]) -> list[str]:
    """Lays out one row of the short table, for one language of a corpus or for all together."""
    alarms = [item for run in runs for item in report.of(FalseAlarmsItem, run.unit)]
    return [
        runs[0].language if len(runs) == 1 else "all",
        *(_pooled(runs, report, column) for column in columns),
        _mark(alarms) + percent(pooled(one.negatives_rate for one in alarms).value) if alarms else "",
        speed(*runs),
    ]


def _column(run: RunEntry, cell: CellItem) -> str:
    return _COLUMNS.get(cell.entity) or ("ids" if run.group_of(cell.entity) == IDENTIFIER else "other")


def _pooled(runs: Sequence[RunEntry], report: Report, column: str) -> str:
    """Gives the recall and the precision of all cells of some runs that belong in one column."""
    cells, precisions = [], []
    for run in runs:
        own = [cell for cell in report.of(CellItem, run.unit) if _column(run, cell) == column]
        cells += own
        precisions.append(pooled_precision(run, own))
    if not cells:
        return ""
    recall = percent(pooled(cell.recall for cell in cells).value)
    precision = percent(pooled(precisions).value) if runs[0].labelled else "n/a"
    return f"{_mark(cells)}{recall}/{precision}"


def _mark(items: Sequence[Item]) -> str:
    return "!" if any(flag(item) for item in items) else ""


def _aligned(rows: Sequence[_TableRow], pad: Callable[[str, int], str], gap: str) -> list[str]:
    safe = [printable(row) if isinstance(row, str) else list(map(printable, row)) for row in rows]
    columns = zip(*(row for row in safe if not isinstance(row, str)), strict=True)
    widths = [max(map(len, column)) for column in columns]
    lines = [row if isinstance(row, str) else gap.join(map(pad, row, widths)) for row in safe]
    return [line.rstrip() for line in lines]
