"""Works out what happened to one item: what changed, which faults make it red, and what they share.

The terminal, Markdown and HTML only lay this out.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..config.floors import Tag
from ..gate.checks.base import Scored
from ..gate.evidence import Evidence
from ..gate.items import FailedFloor, FaultEntry, Rules
from ..gate.verdict import Remedy, Verdict
from ..model import Tags
from ..scoring.statistics import Rate, beside_limit, figure, limit_text
from ..text.printing import clipped, counted
from .excerpts import Example
from .wording import Change, Wording, wording_of

UNRECORDED = Change(
    "In new or edited documents", ("fault in new or edited documents", "faults in new or edited documents")
)
FIXES = Change("Fixes", ("fix", "fixes"))
EXAMPLES = 3

_LONGEST_TAG = 80
_SHARED_BY_ALL = 4
_SHARED_BY_MANY = 2
_LEAST_GAP = 0.2
"""A tag that only some failing values have is named if its share of them is higher by this much."""


class Faults(NamedTuple):
    """Holds some faults of one item, the tags that they share in words, and a few examples."""

    faults: Sequence[FaultEntry]
    why: str
    examples: Sequence[Example]


class Move(NamedTuple):
    """Holds one rate as it was in the baseline and as it is in this run."""

    name: str
    was: Rate
    now: Rate

    def text(self, arrow: str) -> str:
        """Writes both figures, with a third decimal place if two would hide the change."""
        places = 2 if self.was == self.now or figure(self.was.value) != figure(self.now.value) else 3
        was, now = figure(self.was.value, places), figure(self.now.value, places)
        return f"{self.name} {was} {arrow} {now}, {self.now.hits}/{self.now.total}"


@dataclass(frozen=True)
class Explanation:
    """Holds all that any output says of an item. Each part is worked out when it is asked for."""

    item: Scored
    evidence: Evidence
    rules: Rules

    @cached_property
    def wording(self) -> Wording[Any]:
        return wording_of(self.item)

    @cached_property
    def changes(self) -> dict[Change, Faults]:
        """Returns the faults in which the item differs from its baseline, by the sort of change."""
        baseline = self.item.baseline
        faults: dict[Change, list[FaultEntry]] = {}
        for fault in baseline.worse:
            faults.setdefault(self.wording.change_in(fault), []).append(fault)
        faults |= {UNRECORDED: list(baseline.unrecorded), FIXES: baseline.fixes}
        return {change: self._described(own, change == FIXES) for change, own in faults.items() if own}

    @cached_property
    def failing_faults(self) -> Faults:
        """Returns the faults that make the item red.

        Those are the ones that its baseline does not excuse, or else the ones behind its first broken floor.
        """
        baseline = self.item.baseline
        if (
            baseline.worse
            and baseline.standing.remedy in (Remedy.ACCEPT, Remedy.MEND)
            and not baseline.passed
        ):
            return self._described(baseline.worse)
        if baseline.unrecorded and baseline.standing is not Verdict.NOT_COMPARABLE and not baseline.passed:
            return self._described(baseline.unrecorded)
        return self._described(
            self._faults_behind(self.item.floors_failed[0]) if self.item.floors_failed else ()
        )

    @property
    def losses(self) -> str:
        """Says what got worse, as in "2 values newly leak, 1 value leaks more"."""
        return losses_of([(self.item, fault) for fault in self.item.baseline.worse], self.rules.match)

    @property
    def moves(self) -> list[Move]:
        """Returns the item's rates beside those of its baseline. There are none if it had no baseline."""
        old, moves = self.item.baseline.counts, []
        for name, hits, total in self.wording.tracked(self.rules.match):
            now = Rate(getattr(self.item, hits), getattr(self.item, total))
            if old and total in old and now.total:
                moves.append(Move(name, Rate(old.get(hits, 0), old.get(total, 0)), now))
        return moves

    @property
    def baseline_problem(self) -> str:
        """Says what is wrong with the baseline, beyond what a list of faults shows. It may be empty."""
        baseline = self.item.baseline
        return (
            ""
            if baseline.passed
            else "no baseline"
            if baseline.standing is Verdict.MISSING
            else baseline.cause
        )

    @property
    def floor_problems(self) -> list[str]:
        """Says of each broken floor why it does not hold."""
        return [self._floor_problem(floor) for floor in self.item.floors_failed]

    def _floor_problem(self, floor: FailedFloor) -> str:
        name = f"{floor.metric} at {floor.tag}" if floor.tag else floor.metric
        limit = f"{'ceiling' if floor.is_ceiling else 'floor'} {limit_text(floor.limit)}"
        if floor.cause == "no labels":
            return f"{name} has the {limit}, but is unavailable: this detector gives no labels"
        if floor.cause == "nothing to count" and floor.metric == "precision":
            return f"{name} has the {limit}, but nothing was predicted as {self.item.entity}"
        if floor.cause == "nothing to count":
            return f"{name} has the {limit}, but the corpus has none"
        if floor.cause == "too few":
            _, lowest_ceiling = Rate(0, floor.total).interval
            highest_floor, _ = Rate(floor.total, floor.total).interval
            best = figure(lowest_ceiling if floor.is_ceiling else highest_floor, 3)
            return f"{name}: {floor.total} cases are too few for the {limit}; the best 95% bound is {best}"
        if self.rules.bound == "lower":
            name = f"the {'upper' if floor.is_ceiling else 'lower'} bound of {name}"
        side = "over" if floor.is_ceiling else "under"
        return f"{name} {beside_limit(Rate(floor.hits, floor.total), floor.limit)} is {side} the {limit}"

    def _faults_behind(self, floor: FailedFloor) -> Sequence[FaultEntry]:
        """Returns the faults that count against a floor. There are none if it failed for lack of data."""
        if floor.cause != "beyond":
            return ()
        faults = self.wording.faults_behind(floor, self.rules.match)
        if not floor.tag:
            return faults
        name, _, value = floor.tag.partition("=")
        return [one for one in faults if self._cases.get(self.wording.case_of(one), {}).get(name) == value]

    @cached_property
    def _cases(self) -> Mapping[Hashable, Tags]:
        return self.wording.cases(self.evidence)

    def tags_of(self, fault: FaultEntry) -> Tags:
        """Returns the tags of the value or document that a fault is in, with its corpus and language."""
        return self.with_unit(self._cases.get(self.wording.case_of(fault), {}))

    def with_unit(self, tags: Tags) -> Tags:
        """Adds the item's corpus and language to some tags."""
        return {**tags, "corpus": self.item.corpus, "language": self.item.language}

    def held_beside(self, faults: Sequence[FaultEntry]) -> list[Tags]:
        """Returns the tags of each value or document that has none of these faults, and no other.

        What was faulty already could not break, so it tells nothing about the cause.
        """
        faulty = set(map(self.wording.case_of, [*faults, *(self.item.faults or ())]))
        return [tags for case, tags in self._cases.items() if case not in faulty]

    def _described(self, faults: Sequence[FaultEntry], fixed: bool = False) -> Faults:
        """Describes some faults by the tags that they share, and picks examples.

        Faults are set against what held. If they are `fixed`, they are set against the faults that remain.
        """
        cases = set(map(self.wording.case_of, faults))
        tagged = [self._cases[case] for case in cases if case in self._cases]
        if fixed:
            unfixed = set(map(self.wording.case_of, self.item.faults or ())) - cases
            others = [self._cases[case] for case in unfixed if case in self._cases]
        else:
            others = self.held_beside(faults)
        why = shared_tags(tagged, others)
        if why and len(tagged) < len(cases):
            why = f"of the {self.wording.cases_are}, {why}"
        return Faults(faults, why, [self.example(fault, fixed) for fault in faults[:EXAMPLES]])

    def example(self, fault: FaultEntry, fixed: bool = False) -> Example:
        sample = self.evidence.by_id.get(fault.document)
        remark = self.wording.remark(fault, sample, self.rules.match, fixed)
        return Example(fault.where, fault.visible or [(fault.start, fault.end)], sample, remark)


def explain(item: Scored, evidence: Evidence, rules: Rules) -> Explanation:
    """Starts the explanation of an item. `evidence` is that of its corpus and language."""
    return Explanation(item, wording_of(item).evidence_beside(evidence), rules)


def losses_of(losses: Sequence[tuple[Scored, FaultEntry]], match: str) -> str:
    """Counts faults by how they got worse: "2 values newly leak, 1 value leaks more"."""
    sizes: Counter[Change] = Counter()
    for item, _ in losses:
        for change in wording_of(item).changes:  # which puts them in order
            sizes[change] = 0
    sizes.update(wording_of(item).change_in(fault) for item, fault in losses)
    clauses = [counted(size, *(change.clause or change.noun)) for change, size in sizes.items() if size]
    return ", ".join(clauses).format(match=match)


def shared_tags(failing: Collection[Tags], sound: Collection[Tags]) -> str:
    """Names the tags that best set the failing values apart from the sound ones.

    Tags are ranked by the gap between their shares of the two. An example is "all 5 have context=bare; 3 of 5
    have spelling=dashed".
    """
    total, others = len(failing), len(sound)
    if not total or not others:
        return ""
    among, elsewhere = _counts(failing), _counts(sound)
    lift = {tag: count / total - elsewhere[tag] / others for tag, count in among.items()}
    telling = sorted((tag for tag in among if lift[tag] > 0), key=lambda tag: (-lift[tag], tag))
    parts = []
    if common := [clipped("=".join(tag), _LONGEST_TAG) for tag in telling if among[tag] == total]:
        who = f"all {total} have" if total > 1 else "it has"
        parts.append(f"{who} {', '.join(common[:_SHARED_BY_ALL])}")
    frequent = [tag for tag in telling if 2 < among[tag] < total and lift[tag] >= _LEAST_GAP]
    parts += [
        f"{among[tag]} of {total} have {clipped('='.join(tag), _LONGEST_TAG)}"
        for tag in frequent[:_SHARED_BY_MANY]
    ]
    return "; ".join(parts)


def _counts(values: Collection[Tags]) -> Counter[Tag]:
    counts: Counter[Tag] = Counter()
    for tags in values:
        counts.update(tags.items())
    return counts
