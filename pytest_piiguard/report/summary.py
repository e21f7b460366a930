"""The lines under the terminal's table, from a JSON report."""

from collections.abc import Iterator

from ..text.printing import LISTED, counted, listed, printable
from .evidence import Entry


def summary(report: Entry, update_command: str, verbose: bool) -> list[str]:
    return [printable(line) for line in _lines(report, update_command, None if verbose else LISTED)]


def _lines(report: Entry, update_command: str, most: int | None) -> Iterator[str]:
    items, runs = report["cells"] + report["false_alarms"] + report.get("round_trips", []), report["runs"]
    baselines = [item["baseline"] for item in items]
    yield from report["notes"]
    if not all(run["labelled"] for run in runs):
        yield "this detector gives no labels, so precision, found and typed are unavailable"
    if cached := sum(run["cached"] for run in runs):
        yield f"{cached} of {sum(run['documents'] for run in runs)} documents came from the cache"
    for whose, field in (("detector", "unmapped_predictions"), ("corpus", "unmapped_gold")):
        if unmapped := sorted(label for run in runs for label in run[field]):
            yield f"{whose} labels in no table, each its own entity: {listed(unmapped, most)}"
    hints: dict[str, list[str]] = {}
    for cell in report["cells"]:
        if cell["hint"] and not cell["recall"]["hits"] * cell["found"]:
            hints.setdefault(cell["hint"], []).append(f"{cell['language']}::{cell['entity']}")
    shown = sorted(hints, key=lambda hint: "labels = " not in hint)[: most and 2]
    yield from (f"at zero, {listed(hints[hint], most and 3)}: {hint}" for hint in shown)
    if len(shown) < len(hints):
        yield f"... {counted(len(hints) - len(shown), 'more hint')} (-v shows all)"
    if changes := sorted(change for baseline in baselines for change in baseline["versions_changed"]):
        yield f"since the baseline: {listed(changes, most and 4)}"
    if recorded := sum(baseline["recorded"] for baseline in baselines):
        yield f"{counted(recorded, 'baseline')} recorded"
    waiting = [
        baseline for baseline in baselines if not baseline["recorded"] and baseline["standing"] == "held"
    ]
    if better := sum(len(baseline["better"]) for baseline in waiting):
        yield f"{counted(better, 'improvement')} not yet recorded; to record: {update_command}"
    if worse := sum(len(baseline["worse"]) for baseline in waiting):
        yield f"{counted(worse, 'regression')} passed as not significant"
    for status in ("error", "not run"):
        if names := [
            f"{one['corpus']}::{one['language']}" for one in report["unscored"] if one["status"] == status
        ]:
            yield f"{status}: {counted(len(names), 'item')} of {listed(names, most)}"
