"""Gathers the explanations of a run's items into what a reader of a report needs first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..gate.entries import Item, Unscored
from ..gate.kinds.base import Change, Scored
from ..model import FALSE_ALARMS, ItemKey
from ..text.printing import counted
from ..text.shell import command_line
from .causes import Cause, causes_of, together
from .commands import ACCEPT, ids_of
from .excerpts import Example
from .explain import FIXES, UNRECORDED, Explanation, explain, losses_of
from .kinds import KINDS
from .provenance import QUICK, SELECTED
from .schema import Report


class Changed(NamedTuple):
    """The changes of one sort in one item."""

    item: Scored
    size: int
    movement: str
    why: str
    examples: Sequence[Example]


class Problem(NamedTuple):
    """A red item that no list of changes explains."""

    id: str
    cause: str


class Findings(NamedTuple):
    report: Report
    headline: str
    causes: Sequence[Cause]
    versions: Sequence[str]
    problems: Sequence[Problem]
    changes: dict[Change, list[Changed]]
    """The gravest sort first, and within it the largest."""

    @property
    def in_all(self) -> str:
        """What all the red items come to: "120 values newly leak, in 12 of 40 items"."""
        red = [item for item in self.report.items if item.status == "failed"]
        losses = []
        for item in red:
            if isinstance(item, Scored) and not item.baseline.passed:
                losses += [(item, fault) for fault in item.baseline.worse]
        share = f"{len(red)} of {counted(len(self.report.items), 'item')} are red"
        return f"{losses_of(losses, self.report.settings.match)}; {share}" if losses else share

    @property
    def one_change(self) -> Cause | None:
        """All the groups together, if there are several and the detector is known to differ in one thing."""
        return together(self.causes) if len(self.causes) > 1 and len(self.versions) == 1 else None

    @property
    def needs_wider_accept(self) -> bool:
        """Whether something that no cause covers takes --piiguard-accept too."""
        covered = {item.key for cause in self.causes for item in cause.items}
        vanished = [item for item in self.report.of(Unscored) if item.vanished and item.status != "passed"]
        weakened = [item for item in self.report.scored if item.baseline.needs_accept]
        return any(item.key not in covered for item in (*vanished, *weakened))

    def command_to_accept(self, cause: Cause) -> str | None:
        """None after a quick run: only a full one records, and it would have other losses."""
        report = self.report
        if not report.commands.run or (report.provenance and QUICK in report.provenance.extent):
            return None
        # A shorter id might take in items that this run has not seen, and their losses would not be accepted.
        ids = ids_of(cause.items, exact=bool(report.left_out or report.of(Unscored)) and not self._is_shard)
        flag = command_line([f"--piiguard-cause={cause.selector}"])
        return f"{report.commands.run} {ids} {ACCEPT} {flag}"

    @property
    def _is_shard(self) -> bool:
        """Its command has the flags that left the other items out."""
        provenance = self.report.provenance
        return provenance is not None and SELECTED not in provenance.extent and not self.report.of(Unscored)


def findings_of(report: Report) -> Findings:
    explanations = {
        item.key: explain(item, report.evidence(item.unit), report.settings) for item in report.scored
    }
    changes = _changes(list(explanations.values()))
    versions: set[str] = set()
    for item in report.scored:
        versions.update(item.baseline.versions_changed)
    problems = list(_problems(report.items, explanations))
    return Findings(
        report,
        _headline(report, changes),
        causes_of(explanations.values()),
        sorted(versions),
        problems,
        changes,
    )


def _changes(explanations: Sequence[Explanation]) -> dict[Change, list[Changed]]:
    by_change: dict[Change, list[Changed]] = {}
    for kind in KINDS:
        by_change |= {change: [] for change in kind.changes}
    by_change |= {UNRECORDED: [], FIXES: []}
    for one in explanations:
        for change, (faults, why, examples) in one.changes.items():
            by_change[change].append(Changed(one.item, len(faults), _movement(one), why, examples))
    return {change: sorted(own, key=lambda one: -one.size) for change, own in by_change.items() if own}


def _movement(explanation: Explanation) -> str:
    baseline = explanation.item.baseline
    parts = [move.text("→") for move in explanation.moves]
    if baseline.recorded:
        parts.append("recorded")
    elif baseline.worse and baseline.standing == "held":
        parts.append("passed as not significant")
    return "; ".join(parts)


def _headline(report: Report, changes: dict[Change, list[Changed]]) -> str:
    items, scored = report.items, report.scored
    if not items:
        return "No item ran."
    parts = [_counted_change(change, own) for change, own in changes.items()]
    if floors := sum(len(item.floors_failed) for item in scored):
        parts.append(f"{counted(floors, 'floor')} broken")
    if not parts and len(scored) == len(items) and all(item.baseline.standing == "held" for item in scored):
        parts.append("Nothing changed since the baseline")
    statuses = Counter(item.status for item in items)
    tally = ", ".join(f"{count} {status}" for status, count in sorted(statuses.items()))
    headline = f"{counted(len(items), 'item')}: {tally}."
    return f"{', '.join(parts)}. {headline}" if parts else headline


def _counted_change(change: Change, found: Sequence[Changed]) -> str:
    """Fewer false alarms are fixes too, but must not be taken for fewer leaks."""
    size = sum(one.size for one in found)
    alarms = sum(one.size for one in found if one.item.entity == FALSE_ALARMS)
    if change != FIXES or not alarms:
        return counted(size, *change.noun)
    return f"{counted(size, *change.noun)} ({'all' if alarms == size else alarms} of false alarms)"


def _problems(items: Sequence[Item], explanations: dict[ItemKey, Explanation]) -> Iterator[Problem]:
    """Floors and errors one by one, and then each cause that items share, once."""
    shared: dict[str, list[str]] = {}
    for item in items:
        if item.status == "passed":
            continue
        if isinstance(item, Unscored) and item.vanished:
            shared.setdefault(item.error, []).append(item.id)
            continue
        if isinstance(item, Unscored) and item.error:
            yield Problem(item.id, item.error.partition("\n")[0])
            continue
        explanation = explanations.get(item.key)
        if explanation:
            yield from (Problem(item.id, cause) for cause in explanation.floor_problems)
        if cause := _other_cause(item, explanation):
            shared.setdefault(cause, []).append(item.id)
    for cause, (first, *others) in shared.items():
        yield Problem(first, f"and {len(others)} more: {cause}" if others else cause)


def _other_cause(item: Item, explanation: Explanation | None) -> str:
    if explanation and (explanation.baseline_problem or explanation.floor_problems):
        return explanation.baseline_problem
    if explanation and (explanation.item.baseline.worse or explanation.item.baseline.unrecorded):
        return ""
    return "not run" if item.status == "not run" else f"{item.status}; pytest's output says why"
