"""Works out what happened to one item. The terminal, Markdown and HTML only lay this out."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..gate.entries import FailedFloor, FaultEntry, Rules
from ..gate.evidence import Evidence
from ..gate.kinds.base import Change, Scored
from ..model import Tags
from ..scoring.figures import beside_limit, figure, limit_text
from ..scoring.statistics import Rate
from ..text.printing import counted
from .excerpts import Example
from .tags import shared_tags

UNRECORDED = Change(
    "In new or edited documents", ("fault in new or edited documents", "faults in new or edited documents")
)
FIXES = Change("Fixes", ("fix", "fixes"))
EXAMPLES = 3

_STANDINGS = {
    "missing": "no baseline",
    # For reports of release 0.1.0, which give no cause.
    "damaged": "the baseline file is damaged",
    "not comparable": "not comparable: the baseline is for another corpus version or match",
}


class Finding(NamedTuple):
    """Some faults of one item, and what they share."""

    faults: Sequence[FaultEntry]
    why: str
    examples: Sequence[Example]


class Move(NamedTuple):
    """A rate in the baseline and in this run."""

    name: str
    was: Rate
    now: Rate

    def text(self, arrow: str) -> str:
        places = 2 if self.was == self.now or figure(self.was.value) != figure(self.now.value) else 3
        was, now = figure(self.was.value, places), figure(self.now.value, places)
        return f"{self.name} {was} {arrow} {now}, {self.now.hits}/{self.now.total}"


@dataclass(frozen=True)
class Explanation:
    """All that any output says of an item. Each part is worked out when it is first asked for."""

    item: Scored
    evidence: Evidence
    rules: Rules
    most_examples: int | None

    @cached_property
    def changes(self) -> dict[Change, Finding]:
        """How the item differs from its baseline."""
        baseline = self.item.baseline
        faults: dict[Change, list[FaultEntry]] = {}
        for fault in baseline.worse:
            faults.setdefault(self.item.change_in(fault), []).append(fault)
        faults |= {UNRECORDED: list(baseline.unrecorded), FIXES: baseline.fixes}
        return {change: self._finding(own, change == FIXES) for change, own in faults.items() if own}

    @cached_property
    def culprits(self) -> Finding:
        """The faults that make the item red: those that its baseline does not excuse, or else a floor's."""
        baseline = self.item.baseline
        if (
            baseline.worse
            and baseline.standing in ("regressed", "damaged", "must pass")
            and not baseline.passed
        ):
            return self._finding(baseline.worse)
        if baseline.unrecorded and baseline.standing != "not comparable" and not baseline.passed:
            return self._finding(baseline.unrecorded)
        return self._finding(self._behind(self.item.floors_failed[0]) if self.item.floors_failed else ())

    @property
    def losses(self) -> str:
        """What got worse, as "2 values newly leak, 1 value leaks more"."""
        return losses_of([(self.item, fault) for fault in self.item.baseline.worse], self.rules.match)

    @property
    def moves(self) -> list[Move]:
        """Empty if there was no baseline."""
        old, moves = self.item.baseline.counts, []
        for name, hits, total in self.item.tracked(self.rules.match):
            now = Rate(getattr(self.item, hits), getattr(self.item, total))
            if old and total in old and now.total:
                moves.append(Move(name, Rate(old.get(hits, 0), old.get(total, 0)), now))
        return moves

    @property
    def baseline_problem(self) -> str:
        """What is wrong with the baseline that no list of faults shows."""
        baseline = self.item.baseline
        return "" if baseline.passed else baseline.cause or _STANDINGS.get(baseline.standing, "")

    @property
    def floor_problems(self) -> list[str]:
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

    def _behind(self, floor: FailedFloor) -> Sequence[FaultEntry]:
        if floor.cause != "beyond":
            return ()
        faults = self.item.faults_behind(floor, self.rules.match)
        if not floor.tag:
            return faults
        name, _, value = floor.tag.partition("=")
        return [one for one in faults if self._cases.get(self.item.case_of(one), {}).get(name) == value]

    @cached_property
    def _cases(self) -> Mapping[Hashable, Tags]:
        return self.item.cases(self.evidence)

    def tags_of(self, fault: FaultEntry) -> Tags:
        """Those of what the fault is in, with the item's corpus and language."""
        return self.with_unit(self._cases.get(self.item.case_of(fault), {}))

    def with_unit(self, tags: Tags) -> Tags:
        return {**tags, "corpus": self.item.corpus, "language": self.item.language}

    def held_beside(self, faults: Sequence[FaultEntry]) -> list[Tags]:
        """The tags of what is sound. What was faulty already could not break, so it tells nothing."""
        faulty = set(map(self.item.case_of, [*faults, *(self.item.faults or ())]))
        return [tags for case, tags in self._cases.items() if case not in faulty]

    def _finding(self, faults: Sequence[FaultEntry], fixed: bool = False) -> Finding:
        cases = set(map(self.item.case_of, faults))
        tagged = [self._cases[case] for case in cases if case in self._cases]
        if fixed:
            unfixed = set(map(self.item.case_of, self.item.faults or ())) - cases
            others = [self._cases[case] for case in unfixed if case in self._cases]
        else:
            others = self.held_beside(faults)
        why = shared_tags(tagged, others)
        if why and len(tagged) < len(cases):
            why = f"of the {self.item.cases_are}, {why}"
        return Finding(faults, why, [self.example(fault, fixed) for fault in faults[: self.most_examples]])

    def example(self, fault: FaultEntry, fixed: bool = False) -> Example:
        sample = self.evidence.by_id.get(fault.document)
        remark = self.item.remark(fault, sample, self.rules.match, fixed)
        return Example(fault.where, fault.visible or [(fault.start, fault.end)], sample, remark)


def losses_of(losses: Sequence[tuple[Scored, FaultEntry]], match: str) -> str:
    """Counts faults by how they got worse: "2 values newly leak, 1 value leaks more"."""
    sizes: Counter[Change] = Counter()
    for item, _ in losses:
        for change in item.changes:  # which puts them in order
            sizes[change] = 0
    sizes.update(item.change_in(fault) for item, fault in losses)
    clauses = [counted(size, *(change.clause or change.noun)) for change, size in sizes.items() if size]
    return ", ".join(clauses).format(match=match)


def explain(
    item: Scored, evidence: Evidence, rules: Rules, most_examples: int | None = EXAMPLES
) -> Explanation:
    """`evidence` is that of the item's corpus and language. None for `most_examples` gives them all."""
    return Explanation(item, item.evidence_beside(evidence), rules, most_examples)
