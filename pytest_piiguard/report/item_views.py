"""What the HTML page says of one item when it is opened."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Literal, NamedTuple

from ..config.floors import Floor, ruling
from ..config.tables import Place as ConfigPlace
from ..gate.entries import FaultEntry, Item, Unscored
from ..gate.kinds.base import Listing, Scored
from ..model import ItemKey
from ..scoring.figures import limit_text
from ..text.printing import counted
from .explain import Explanation, explain
from .findings import Findings
from .heatmap import rate_text
from .provenance import QUICK
from .schema import Report

_COMPARED = ("held", "regressed", "evidence gone", "not yet recorded")
_STANDINGS = {
    "off": "none is kept",
    "missing": "there was none",
    "must pass": "none, since this corpus must pass",
}


class Fact(NamedTuple):
    title: str
    text: str


class Mark(NamedTuple):
    """A fault that the documents alone do not tell: it is new, or gone, or in no document."""

    document: str
    start: int
    end: int
    state: Literal["worse", "better", "known"]
    badge: str
    remark: str
    group: int
    """The number of its group of causes, or 0."""


class ItemView(NamedTuple):
    status: str
    facts: Sequence[Fact]
    marks: Sequence[Mark]
    tables: Sequence[Listing] = ()
    is_compared: bool = False
    """It had a baseline, so a fault that is not new is known."""


def item_views(findings: Findings) -> dict[ItemKey, ItemView]:
    report = findings.report
    groups: dict[ItemKey, dict[int, int]] = {}
    for number, cause in enumerate(findings.causes, 1):
        for loss in cause.losses:
            groups.setdefault(loss.item.key, {})[id(loss.fault)] = number
    views = {}
    for item in report.items:
        if isinstance(item, Scored):
            explanation = explain(item, report.evidence(item.unit), report.settings)
            views[item.key] = ItemView(
                item.status,
                list(_facts(explanation, report)),
                list(_marks(explanation, groups.get(item.key, {}))),
                item.details,
                item.baseline.standing in _COMPARED,
            )
        else:
            views[item.key] = ItemView(item.status, _error_of(item), [])
    return views


def _error_of(item: Item) -> list[Fact]:
    return [Fact("Error", item.error)] if isinstance(item, Unscored) and item.error else []


def _facts(explanation: Explanation, report: Report) -> Iterator[Fact]:
    item = explanation.item
    for gauge in item.gauges(report.settings.match) or ():
        if gauge.rate and gauge.rate.total:
            yield Fact(gauge.name.capitalize(), rate_text(gauge.rate.rate))
    yield Fact("Baseline", "; ".join(_against_baseline(explanation)))
    for problem in explanation.floor_problems:
        yield Fact("Broken floor", f"{problem}. Accepting does not change that; floors are set in the config")
    if report.provenance:
        floors = [_floor_text(floor) for floor in _floors_of(item, report.provenance.floors)]
        remark = " (a quick run holds no built-in corpus to its floors)"
        text = "; ".join(floors) + (remark if floors and QUICK in report.provenance.extent else "")
        if floors or (item.metrics and not item.floors_failed):
            yield Fact("Floors", text or "none")
        for one in report.provenance.accepted:
            if item.id in one.items:
                yield Fact("Accepted", one.reason)
    if item.advice:
        yield Fact("Hint", item.advice)


def _against_baseline(explanation: Explanation) -> Iterator[str]:
    baseline = explanation.item.baseline
    if baseline.worse:
        yield explanation.losses
    if baseline.unrecorded:
        yield f"{counted(len(baseline.unrecorded), 'fault')} in new or edited documents"
    if baseline.fixes:
        yield counted(len(baseline.fixes), "fix", "fixes")
    if baseline.standing == "held" and not (baseline.worse or baseline.unrecorded or baseline.fixes):
        yield "no change"
    if problem := _STANDINGS.get(baseline.standing) or explanation.baseline_problem:
        yield problem
    yield from (move.text("→") for move in explanation.moves)
    if baseline.recorded:
        yield "recorded in this run"


def _floors_of(item: Scored, lines: Sequence[str]) -> list[Floor]:
    """Those that rule the item, read back from the lines that `Floor.__str__` wrote into the report."""
    floors = []
    for parts in product(*((part, "*") for part in item.key)):
        start = ".".join(parts) + " "
        for line in lines:
            if line.startswith(start):
                what, _, limit = line.removeprefix(start).rsplit(" ", 2)
                metric, _, tag = what.partition(" at ")
                name, _, value = tag.partition("=")
                if metric in item.metrics:
                    at = (name, value) if tag else None
                    floors.append(Floor(ItemKey(*parts), at, metric, float(limit), ConfigPlace()))
    return ruling(floors)


def _floor_text(floor: Floor) -> str:
    where = f" at {'='.join(floor.tag)}" if floor.tag else ""
    return f"{floor.metric}{where} {'≤' if floor.is_ceiling else '≥'} {limit_text(floor.limit)}"


def _marks(explanation: Explanation, groups: Mapping[int, int]) -> Iterator[Mark]:
    """`groups` has the number of each loss's group, by the identity of its fault."""
    item, baseline = explanation.item, explanation.item.baseline

    def remark(fault: FaultEntry, fixed: bool = False) -> str:
        return explanation.example(fault, fixed).remark

    for fault in baseline.worse:
        badge, _ = item.change_in(fault).noun
        yield Mark(*fault.where, "worse", badge, remark(fault), groups.get(id(fault), 0))
    for fault in baseline.unrecorded:
        yield Mark(*fault.where, "worse", "not in the baseline", remark(fault), 0)
    for fault in baseline.fixes:
        yield Mark(*fault.where, "better", "fix", remark(fault, fixed=True), 0)
    if item.gauges(explanation.rules.match) is None:
        new = {fault.where for fault in (*baseline.worse, *baseline.unrecorded)}
        badge = "known fault" if baseline.standing in _COMPARED else "fault"
        for fault in item.faults or ():
            if fault.where not in new:
                yield Mark(*fault.where, "known", badge, remark(fault), 0)
