"""The terminal's tables."""

from collections.abc import Callable, Iterator, Sequence

from ..corpus.base import corpus_title
from ..entities import IDENTIFIER
from ..gate.entries import Item, RunEntry
from ..gate.kinds.cell import CellItem
from ..gate.kinds.false_alarms import FalseAlarmsItem
from ..scoring.figures import percent, rate_columns
from ..text.printing import printable
from .pooling import pooled, pooled_precision, speed
from .schema import Report

Row = Sequence[str] | str
"""A plain string spans the columns."""

_MOST_ROWS = 36
_MOST_UNMAPPED = 8
_COLUMNS = {
    "PERSON": "person", "EMAIL": "email", "PHONE": "phone", "ADDRESS": "address", "DATE_OF_BIRTH": "birth",
    "URL": "url", "IP_ADDRESS": "ip", "SECRET": "secret", "BANK_ACCOUNT": "bank", "CREDIT_CARD": "card",
}  # fmt: skip


def tables(report: Report, verbose: bool) -> list[str]:
    """Recall and precision, and then the table of each kind that has its own."""
    lines = _recall_and_precision(report, verbose) if report.runs else []
    for listing in report.listings:
        lines += _aligned(listing.rows, str.ljust, "  ")
    return lines


def _recall_and_precision(report: Report, verbose: bool) -> list[str]:
    """A row for each cell while that fits a screen, and else a row for each corpus and language."""
    fits = len(report.of(CellItem)) + 2 * len(report.runs) <= _MOST_ROWS
    if not (verbose or fits or len(report.runs) == 1):
        return _by_language(report)
    rows: list[Row] = [["", f"recall ({report.settings.match})", "95%", "precision", "95%", ""]]
    for run in report.runs:
        rows += _rows_of(run, report, verbose)
    return _aligned(rows, str.ljust, "  ")


def _rows_of(run: RunEntry, report: Report, verbose: bool) -> Iterator[Row]:
    title = f"{corpus_title(run.corpus, run.corpus_version)} {run.language}"
    yield f"{title}: {run.documents} documents, {speed(run)} ms per 1,000 characters"
    cells = report.of(CellItem, run.unit)
    folded = [cell for cell in cells if cell.entity in run.unmapped_gold and not cell.flag]
    if verbose or len(folded) <= _MOST_UNMAPPED:
        folded = []
    lacking = [
        cell for cell in cells if cell.entity in run.groups and not (cell.masked or cell.flag or verbose)
    ]
    for cell in cells:
        if cell not in folded and cell not in lacking:
            precision = rate_columns(cell.precision.rate) if cell.precision else ("unavailable", "")
            yield [f"  {cell.entity}", *rate_columns(cell.recall.rate), *precision, cell.flag]
    if folded:
        recall = rate_columns(pooled(cell.recall for cell in folded)).rate
        yield f"  {len(folded)} labels in no table: recall {recall} together (-v shows each)"
    for alarms in report.of(FalseAlarmsItem, run.unit):
        negatives = " ".join(rate_columns(alarms.negatives_rate.rate, 3)).rstrip()
        overmasked = " ".join(rate_columns(alarms.overmasked_rate.rate, 3)).rstrip()
        yield f"  false alarms: negatives {negatives}, overmasked {overmasked}  {alarms.flag}"


def _by_language(report: Report) -> list[str]:
    used: set[str] = set()
    for run in report.runs:
        used.update(_column(run, cell) for cell in report.of(CellItem, run.unit))
    columns = [name for name in (*_COLUMNS.values(), "ids", "other") if name in used]
    rows: list[Row] = [["", *columns, "neg", "ms"]]
    corpus = None
    for run in report.runs:
        if run.corpus != corpus:
            corpus = run.corpus
            rows.append(corpus_title(corpus, run.corpus_version))
        cells = report.of(CellItem, run.unit)
        row = [run.language]
        for column in columns:
            row.append(_pooled(run, [cell for cell in cells if _column(run, cell) == column]))
        alarms = report.of(FalseAlarmsItem, run.unit)
        row.append(_mark(alarms) + percent(alarms[0].negatives_rate.value) if alarms else "")
        rows.append([*row, speed(run)])
    key = f"recall ({report.settings.match})/precision in %; neg: % of hard negatives masked; "
    key += "ms per 1,000 characters; !: red; -v: counts"
    return [key, *_aligned(rows, str.rjust, " ")]


def _column(run: RunEntry, cell: CellItem) -> str:
    return _COLUMNS.get(cell.entity) or ("ids" if run.group_of(cell.entity) == IDENTIFIER else "other")


def _pooled(run: RunEntry, cells: Sequence[CellItem]) -> str:
    if not cells:
        return ""
    recall = percent(pooled(cell.recall for cell in cells).value)
    precision = percent(pooled_precision(run, cells).value) if run.labelled else "n/a"
    return f"{_mark(cells)}{recall}/{precision}"


def _mark(items: Sequence[Item]) -> str:
    return "!" if any(item.flag for item in items) else ""


def _aligned(rows: Sequence[Row], pad: Callable[[str, int], str], gap: str) -> list[str]:
    safe = [printable(row) if isinstance(row, str) else list(map(printable, row)) for row in rows]
    columns = zip(*(row for row in safe if not isinstance(row, str)), strict=True)
    widths = [max(map(len, column)) for column in columns]
    lines = [row if isinstance(row, str) else gap.join(map(pad, row, widths)) for row in safe]
    return [line.rstrip() for line in lines]
