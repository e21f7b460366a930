"""Sums up a whole run for its reader.

`Findings` gathers the explanations of all items into a headline, causes and lists of changes. `covers` and
`stands_for` say how much of the gate ran, and with which code, corpora and floors.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ..corpus.base import corpus_title
from ..gate.checks import CHECKS
from ..gate.checks.base import Scored
from ..gate.items import FaultEntry, Item, Unscored
from ..gate.verdict import Verdict
from ..model import FALSE_ALARMS, PINNED, ItemKey
from ..text.printing import counted, listed
from .calls import Reproduction
from .causes import Cause, causes_of, together
from .excerpts import Example
from .explain import FIXES, UNRECORDED, Explanation, explain, losses_of
from .schema import ACCEPT, QUICK, SELECTED, SHARDED, WHOLE, Report, ids_of, shared_id
from .wording import Change, wording_for

_REPRODUCTIONS = 2
_EXTENTS = {
    WHOLE: "the whole gate",
    QUICK: "only the quick part of the built-in corpora",
    SHARDED: "only the corpora and languages that the command line named",
    SELECTED: "only the selected items",
}


class Changed(NamedTuple):
    """Holds the changes of one sort in one item, such as its new leaks."""

    item: Scored
    size: int
    movement: str
    """This says how the item's rates moved, and whether the change was recorded or let pass."""
    why: str
    """This names the tags that the changed values share."""
    examples: Sequence[Example]


class Problem(NamedTuple):
    """Says why an item is red, where no list of changes explains it."""

    id: str
    cause: str


class Phrase(NamedTuple):
    """Holds a piece of the headline, with the title of the list that it counts, if it counts one."""

    text: str
    title: str = ""


class Findings:
    """Explains a run, for all outputs. The costly parts are worked out once, when first asked for."""

    def __init__(self, report: Report, known: Mapping[ItemKey, Explanation] = {}) -> None:
        """Takes over the `known` explanations, which were already made for the messages of red items."""
        self.report = report
        self.explanations = {
            item.key: known[item.key]
            if item.key in known and known[item.key].item is item
            else explain(item, report.evidence(item.unit), report.settings)
            for item in report.scored
        }

    @cached_property
    def changes(self) -> dict[Change, list[Changed]]:
        """Lists what differs from the baseline: the most serious sort first, and within it the largest."""
        return _changes(list(self.explanations.values()))

    @cached_property
    def headline(self) -> str:
        return "".join(phrase.text for phrase in self.headline_phrases)

    @cached_property
    def headline_phrases(self) -> list[Phrase]:
        return _headline(self.report, self.changes)

    @cached_property
    def causes(self) -> Sequence[Cause]:
        return causes_of(self.explanations.values())

    @cached_property
    def versions(self) -> list[str]:
        """Lists what the detector runs with that has changed since the baseline."""
        return sorted({change for item in self.report.scored for change in item.baseline.versions_changed})

    @cached_property
    def problems(self) -> list[Problem]:
        return list(_problems(self.report.items, self.explanations))

    @property
    def in_all(self) -> str:
        """Says what the red items come to, as in "120 values newly leak; 12 of 40 items are red"."""
        red = [item for item in self.report.items if item.status == "failed"]
        losses = []
        for item in red:
            if isinstance(item, Scored) and not item.baseline.passed:
                losses += [(item, fault) for fault in item.baseline.worse]
        share = f"{len(red)} of {counted(len(self.report.items), 'item')} are red"
        return f"{losses_of(losses, self.report.settings.match)}; {share}" if losses else share

    @property
    def one_change(self) -> Cause | None:
        """Returns all the causes as one, if there are several and exactly one version has changed.

        That one change of the detector is then the likely reason for them all.
        """
        return together(self.causes) if len(self.causes) > 1 and len(self.versions) == 1 else None

    @property
    def needs_wider_accept(self) -> bool:
        """Tells whether an item that no cause covers needs --piiguard-accept too."""
        covered = {item.key for cause in self.causes for item in cause.items}
        vanished = [item for item in self.report.of(Unscored) if item.vanished and item.status != "passed"]
        weakened = [item for item in self.report.scored if item.baseline.needs_accept]
        return any(item.key not in covered for item in (*vanished, *weakened))

    def command_to_accept(self, cause: Cause) -> str | None:
        """Returns the command that accepts one cause, or None if the report cannot give one.

        There is none after a quick run. Only a full run records, and it would have other losses.
        """
        report = self.report
        if not report.commands.run or (report.provenance and QUICK in report.provenance.extent):
            return None
        # Its losses are found again among those of all red items, and of none that this run has not seen.
        red = [item for one in self.causes for item in one.items]
        is_exact = bool(report.left_out or report.of(Unscored)) and not self._is_shard
        ids = ids_of(red, exact=True, selection=report.commands.selection) if is_exact else shared_id(red)
        return f"{report.commands.run} {ids} {ACCEPT} --piiguard-cause={cause.name}"

    def reproductions_of(self, faults: Iterable[tuple[Scored, FaultEntry]]) -> list[Reproduction]:
        """Returns the different shortest inputs that the report has for some faults, in their order."""
        known = {(one.item, one.where): one for one in self.report.reproductions}
        found = (known.get((item.id, fault.where)) for item, fault in faults) if known else ()
        return list({one.sent: one for one in found if one}.values())[:_REPRODUCTIONS]

    def reproductions_for(self, cause: Cause) -> list[Reproduction]:
        """Returns the shortest inputs for the first examples of a cause."""
        return self.reproductions_of((loss.item, loss.fault) for loss in (*cause.first_losses, *cause.losses))

    @property
    def other_reproductions(self) -> list[Reproduction]:
        """Returns the shortest inputs for the faults that are in no cause, such as those behind a floor."""
        in_a_cause = {item.key for cause in self.causes for item in cause.items}
        others = [
            one
            for key, one in self.explanations.items()
            if key not in in_a_cause and one.item.status == "failed"
        ]
        return self.reproductions_of(
            (one.item, fault) for one in others for fault in one.failing_faults.faults
        )

    @property
    def _is_shard(self) -> bool:
        """Tells whether the run's own command has the flags that left the other items out."""
        provenance = self.report.provenance
        return provenance is not None and SELECTED not in provenance.extent and not self.report.of(Unscored)


def _changes(explanations: Sequence[Explanation]) -> dict[Change, list[Changed]]:
    by_change: dict[Change, list[Changed]] = {}
    for check in CHECKS:
        by_change |= {change: [] for change in wording_for(check).changes}
    by_change |= {UNRECORDED: [], FIXES: []}
    for one in explanations:
        for change, (faults, why, examples) in one.changes.items():
            by_change[change].append(Changed(one.item, len(faults), _movement(one), why, examples))
    return {change: sorted(own, key=lambda one: -one.size) for change, own in by_change.items() if own}


def _movement(explanation: Explanation) -> str:
    """Says how an item's rates moved, and whether it was recorded or passed as not significant."""
    baseline = explanation.item.baseline
    parts = [move.text("→") for move in explanation.moves]
    if baseline.recorded:
        parts.append("recorded")
    elif baseline.worse and baseline.standing is Verdict.HELD:
        parts.append("passed as not significant")
    return "; ".join(parts)


def _headline(report: Report, changes: dict[Change, list[Changed]]) -> list[Phrase]:
    """Counts the changes and the statuses, as in "2 new leaks. 40 items: 1 failed, 39 passed." """
    items, scored = report.items, report.scored
    if not items:
        return [Phrase("No item ran.")]
    parts = [Phrase(_counted_change(change, own), change.title) for change, own in changes.items()]
    if floors := sum(len(item.floors_failed) for item in scored):
        parts.append(Phrase(f"{counted(floors, 'floor')} broken", "Floors"))
    if (
        not parts
        and len(scored) == len(items)
        and all(item.baseline.standing is Verdict.HELD for item in scored)
    ):
        parts.append(Phrase("Nothing changed since the baseline"))
    statuses = Counter(item.status for item in items)
    tally = ", ".join(f"{count} {status}" for status, count in sorted(statuses.items()))
    phrases = []
    for number, part in enumerate(parts, 1):
        phrases += [part, Phrase(", " if number < len(parts) else ". ")]
    return [*phrases, Phrase(f"{counted(len(items), 'item')}: {tally}.")]


def _counted_change(change: Change, found: Sequence[Changed]) -> str:
    """Counts the changes of one sort, in words.

    It says how many of the fixes are of false alarms, so that those are not taken for fewer leaks.
    """
    size = sum(one.size for one in found)
    alarms = sum(one.size for one in found if one.item.entity == FALSE_ALARMS)
    if change != FIXES or not alarms:
        return counted(size, *change.noun)
    return f"{counted(size, *change.noun)} ({'all' if alarms == size else alarms} of false alarms)"


def _problems(items: Sequence[Item], explanations: dict[ItemKey, Explanation]) -> Iterator[Problem]:
    """Yields each broken floor and each error, and then once each reason that several items may share."""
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
    """Says why an item is red. It is empty if a broken floor or a list of changes already says all."""
    if explanation and (explanation.baseline_problem or explanation.floor_problems):
        return explanation.baseline_problem
    if explanation and (explanation.item.baseline.worse or explanation.item.baseline.unrecorded):
        return ""
    return "not run" if item.status == "not run" else f"{item.status}; pytest's output says why"


def covers(report: Report) -> str:
    """Says how much of the gate ran, as in "the whole gate: core@1, stress@1 in de, pl; 40 items"."""
    titles = [corpus_title(run.corpus, run.corpus_version) for run in report.runs]
    corpora = listed([*titles, *(item.corpus for item in report.scored if item.entity == PINNED)])
    languages = listed(sorted({item.language for item in report.items} - {"*"}), None)
    what = f"{corpora or 'items'} in {languages}; {counted(len(report.items), 'item')}"
    if report.provenance is None:
        return f"{what}; {len(report.left_out)} left out" if report.left_out else what
    return f"{' and '.join(_EXTENTS.get(one, one) for one in report.provenance.extent)}: {what}"


def stands_for(report: Report) -> dict[str, list[str]]:
    """Returns, by their titles, the facts that a reviewer or an auditor needs beside the verdict."""
    versions = [f"{name} {value}" for name, value in report.detector.versions.items()]
    facts = {"Covers": [covers(report)], "Detector": [report.detector.name, *versions]}
    digests: dict[str, list[str]] = {}
    for run in report.runs:
        if run.corpus_digest:
            title = corpus_title(run.corpus, run.corpus_version)
            digests.setdefault(title, []).append(f"{run.language} {run.corpus_digest}")
    facts["Corpora and digests"] = [f"{title}: {', '.join(own)}" for title, own in digests.items()]
    facts["Known faults"] = (
        [counted(known, "fault") + " that the baseline excuses"] if (known := _known(report)) else []
    )
    if provenance := report.provenance:
        facts["Commit"] = [provenance.commit or "none: not a git repository"]
        facts["Entities"] = list(provenance.entities or ())
        facts["Floors"] = list(provenance.floors) or ["none"]
        facts["Accepted"] = []
        for one in provenance.accepted:
            faults = sum(one.items.values())
            what = counted(faults, "fault") if faults else "evidence given up"
            facts["Accepted"].append(f"{one.reason} ({what} in {listed(one.items, 3)})")
        facts["pytest-piiguard"] = [provenance.piiguard]
    return {title: lines for title, lines in facts.items() if lines}


def _known(report: Report) -> int:
    """Counts the faults that the baseline excuses."""
    known = 0
    for item in report.scored:
        baseline = item.baseline
        if baseline.recorded:
            known += len(item.faults or ())
        elif baseline.standing.was_compared:
            known += len(item.faults or ()) - len(baseline.worse) - len(baseline.unrecorded)
    return known
