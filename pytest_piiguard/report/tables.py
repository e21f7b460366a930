"""The terminal's table of recall and precision, from a JSON report."""

from collections import Counter
from collections.abc import Callable, Sequence

from ..corpus.base import corpus_title
from ..entities import GROUP_OF, IDENTIFIER, group_of
from ..model import ROUND_TRIP_CHECKS
from ..scoring.figures import figure, percent
from ..scoring.statistics import Rate
from ..text.printing import printable
from .entries import Entry
from .evidence import group_precision

_MOST_ROWS = 36
_MOST_UNMAPPED = 8
_COLUMNS = {
    "PERSON": "person", "EMAIL": "email", "PHONE": "phone", "ADDRESS": "address", "DATE_OF_BIRTH": "birth",
    "URL": "url", "IP_ADDRESS": "ip", "SECRET": "secret", "BANK_ACCOUNT": "bank", "CREDIT_CARD": "card",
}  # fmt: skip


def table(report: Entry, verbose: bool) -> list[str]:
    """A row for each cell while that fits a screen, and else a row for each corpus and language."""
    if not report["runs"]:
        return []
    if verbose or len(report["cells"]) + 2 * len(report["runs"]) <= _MOST_ROWS or len(report["runs"]) == 1:
        return _by_cell(report, verbose)
    return _by_language(report)


def round_trip_rows(report: Entry) -> list[list[str]]:
    """With a heading, or else none at all."""
    items = sorted(
        report.get("round_trips", ()),
        key=lambda one: (one["language"], ROUND_TRIP_CHECKS.index(one["entity"])),
    )
    rows = [
        [
            f"{item['language']}::{item['entity']}",
            *_long(item["rate"]),
            *(_long(item["by_people"][count])[0] if count in item["by_people"] else "-" for count in "12"),
            _flag(item),
        ]
        for item in items
    ]
    title = "{corpus_version}, {pseudonymiser}, {spans}".format_map(items[0]) if items else ""
    return [[title, "documents passed", "95%", "one person", "two people", ""], *rows] if rows else []


def round_trip_table(report: Entry) -> list[str]:
    return _aligned(round_trip_rows(report), str.ljust, "  ")


def _by_cell(report: Entry, verbose: bool) -> list[str]:
    rows: list[Sequence[str] | str] = [
        ["", f"recall ({report['settings']['match']})", "95%", "precision", "95%", ""]
    ]
    for run in report["runs"]:
        title = f"{corpus_title(run['corpus'], run['corpus_version'])} {run['language']}"
        rows.append(f"{title}: {run['documents']} documents, {speed(run)} ms per 1,000 characters")
        cells = _of(run, report["cells"])
        folded = [cell for cell in cells if cell["entity"] in run["unmapped_gold"] and not _flag(cell)]
        folded = [] if verbose or len(folded) <= _MOST_UNMAPPED else folded
        for cell in (cell for cell in cells if cell not in folded):
            rows.append(
                [f"  {cell['entity']}", *_long(cell["recall"]), *_long(cell["precision"]), _flag(cell)]
            )
        if folded:
            rate = pooled_rate(folded, "recall")
            recall = f"{figure(rate.value)} {rate.hits}/{rate.total}"
            rows.append(f"  {len(folded)} labels in no table: recall {recall} together (-v shows each)")
        for alarms in _of(run, report["false_alarms"]):
            rates = [
                " ".join(filter(None, _long(alarms[name], 3)))
                for name in ("negatives_rate", "overmasked_rate")
            ]
            rows.append(f"  false alarms: negatives {rates[0]}, overmasked {rates[1]}  {_flag(alarms)}")
    return _aligned(rows, str.ljust, "  ")


def _by_language(report: Entry) -> list[str]:
    used = {_column(cell["entity"]) for cell in report["cells"]}
    columns = [name for name in (*_COLUMNS.values(), "ids", "other") if name in used]
    rows: list[Sequence[str] | str] = []
    corpus = None
    for run in report["runs"]:
        if run["corpus"] != corpus:
            corpus = run["corpus"]
            rows.append(corpus_title(corpus, run["corpus_version"]))
        cells = _of(run, report["cells"])
        row = []
        for column in columns:
            row.append(_pooled(run, [cell for cell in cells if _column(cell["entity"]) == column]))
        alarms = [
            _mark([one]) + percent(one["negatives_rate"]["value"]) for one in _of(run, report["false_alarms"])
        ]
        rows.append([run["language"], *row, *(alarms or [""]), speed(run)])
    key = f"recall ({report['settings']['match']})/precision in %; neg: % of hard negatives masked; "
    key += "ms per 1,000 characters; !: red; -v: counts"
    return [key, *_aligned([["", *columns, "neg", "ms"], *rows], str.rjust, " ")]


def _column(entity: str) -> str:
    return _COLUMNS.get(entity) or ("ids" if GROUP_OF.get(entity) == IDENTIFIER else "other")


def pooled_rate(items: Sequence[Entry], name: str) -> Rate:
    rates = [item[name] for item in items if item.get(name)]
    return Rate(sum(rate["hits"] for rate in rates), sum(rate["total"] for rate in rates))


def pooled_precision(run: Entry, items: Sequence[Entry]) -> Rate:
    """Of some items of one run. Every cell of a group holds the predictions labelled with that group."""
    cells = [item for item in items if item.get("precision")]
    hits, total = pooled_rate(cells, "precision")
    for group, count in Counter(group_of(cell["entity"]) for cell in cells).items():
        if count > 1:
            repeated = group_precision(run, group)
            hits -= (count - 1) * repeated.hits
            total -= (count - 1) * repeated.total
    return Rate(hits, total)


def _pooled(run: Entry, cells: Sequence[Entry]) -> str:
    if not cells:
        return ""
    recall = percent(pooled_rate(cells, "recall").value)
    precision = percent(pooled_precision(run, cells).value) if run["labelled"] else "n/a"
    return f"{_mark(cells)}{recall}/{precision}"


def _mark(items: Sequence[Entry]) -> str:
    return "!" if any(item["status"] == "failed" for item in items) else ""


def _of(run: Entry, items: Sequence[Entry]) -> list[Entry]:
    return [item for item in items if (item["corpus"], item["language"]) == (run["corpus"], run["language"])]


def _long(rate: Entry | None, places: int = 2) -> tuple[str, str]:
    if rate is None:
        return "unavailable", ""
    if not rate["total"]:
        return "-", ""
    low, high = rate["interval"]
    return (
        f"{figure(rate['value'], places)} {rate['hits']}/{rate['total']}",
        f"[{figure(low, places)}, {figure(high, places)}]",
    )


def _flag(item: Entry) -> str:
    return "FAILED" if item["status"] == "failed" else ""


def speed(run: Entry) -> str:
    milliseconds = 1e6 * run["seconds"] / max(run["characters"], 1)
    return f"{milliseconds:.{0 if milliseconds >= 10 else 1 if milliseconds >= 0.1 else 3}f}"


def _aligned(rows: Sequence[Sequence[str] | str], pad: Callable[[str, int], str], gap: str) -> list[str]:
    """A row that is a plain string spans the columns."""
    cells = [row if isinstance(row, str) else list(map(printable, row)) for row in rows]
    widths = [
        max(map(len, column))
        for column in zip(*(row for row in cells if not isinstance(row, str)), strict=True)
    ]
    return [
        (printable(row) if isinstance(row, str) else gap.join(map(pad, row, widths))).rstrip()
        for row in cells
    ]
