"""Keeps, for each goal of a pattern, the probe that shows it best."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from ..model import Range
from .asking import telling
from .goals import Goal, branches_of
from .matching import Match, Matcher, TooSlow
from .patterns import Pattern
from .results import Probe
from .tree import Chars, Choice, Node, Repeat
from .trials import Candidate, Example, Trials

_MOST_MISSES_AS_A_PASSENGER = 6
_MOST_OVERLAPS = 3
_MOST_OVERLAPS_OF_A_PATTERN = 20


class Proof(IntEnum):
    """How well a probe shows a goal."""

    NONE = 0
    USED = 1
    """The match used it, but could have done without."""
    NEEDED = 2
    """Without it this pattern would lose a character, which something else may still mask."""
    ALONE = 3
    """Without it the detector would lose a character."""


class Hope(NamedTuple):
    """What a text proves, if the detector masks one of some offsets."""

    proof: Proof
    at_stake: set[int]


class Rivalry(NamedTuple):
    """The offsets that other patterns match in a text."""

    shared: set[int]
    left_to_them: set[int]
    """Those that an earlier pattern is sure to mask, so that its probes stand for this one's."""


class Proofs:
    def __init__(self, trials: Trials) -> None:
        self.rivals: Sequence[Pattern] = ()
        """The patterns that may mask the same characters, with this one among them."""
        self.best: dict[Goal, Probe] = {}
        self.open: dict[Node, list[Goal]] = {}
        """The goals that any draw should take along."""
        self.misses: Counter[Goal] = Counter()
        """How often a text used a goal without the detector needing it."""
        self.examples: dict[Node, list[Example]] = {}
        """Those in which the detector needs a part."""
        self._trials = trials
        self._root = trials.pattern.root
        self._branches = branches_of(self._root)
        self._proofs: dict[Goal, Proof] = {}
        self._overlaps: Counter[Goal] = Counter()

    def add(self, goal: Goal) -> None:
        self._proofs[goal] = Proof.NONE
        self.open.setdefault(goal.node, []).append(goal)

    def close(self, goal: Goal) -> None:
        if goal in self.open[goal.node]:
            self.open[goal.node].remove(goal)

    def is_settled(self, goal: Goal) -> bool:
        most = _MOST_OVERLAPS_OF_A_PATTERN if goal.kind == "match" else _MOST_OVERLAPS
        return self._proofs[goal] is Proof.ALONE or self._overlaps[goal] >= most

    def branch_of(self, match: Match) -> Node:
        return self._branches[match.steps[0].number if len(self._branches) > 1 else 0]

    def used(self, candidate: Candidate, match: Match) -> dict[Goal, None]:
        """The goals that a match made use of, in order."""
        text, start = candidate.written()
        used = [Goal(self._root, "match")]
        for node, number in match.steps:
            if isinstance(node, Choice):
                used.append(Goal(node, "alternative", number))
            elif isinstance(node, Repeat):
                used.append(Goal(node, "count", number))
            elif isinstance(node, Chars):
                used.append(Goal(node, "member", text=node.spelling(text[number])))
                if node.ignores_case and not node.is_written(text[number]):
                    used.append(Goal(self._root, "case"))
        if match.start == start and len(candidate.drawn.lead) != 1:
            used.append(Goal(self.branch_of(match), "before", text=candidate.before))
        if match.end == start + len(candidate.drawn.value) and len(candidate.drawn.tail) != 1:
            used.append(Goal(self.branch_of(match), "after", text=candidate.after))
        return dict.fromkeys(used)

    def learn(self, candidate: Candidate, aim: Goal | None = None) -> Example | None:
        """Makes a valid candidate the probe of each goal that it shows better than any before."""
        match = self._trials.match(candidate)
        hopes = self._hopes(candidate, match, aim) if match else {}
        if not match or not hopes:
            return None
        text = candidate.text
        masked = telling(text, self._trials.own_predictions(text))
        masked_anyway = self._masked_under_other_labels(text, match)
        probe, example = self._trials.probe(candidate), Example.of(candidate, match)
        for goal, (proof, at_stake) in hopes.items():
            if at_stake.isdisjoint(masked):
                proof = Proof.NONE
                self._overlaps[goal] += 1
            elif proof is Proof.ALONE and at_stake & masked <= masked_anyway:
                proof = Proof.NEEDED
                self._overlaps[goal] += 1
            if proof > self._proofs[goal]:
                self._proofs[goal], self.best[goal] = proof, probe
            if proof is Proof.ALONE:
                self.examples.setdefault(goal.node, []).append(example)
            if self.is_settled(goal):
                self.close(goal)
        return example if masked else None

    def _hopes(self, candidate: Candidate, match: Match, aim: Goal | None) -> dict[Goal, Hope]:
        """The goals for which the candidate would be a better probe."""
        text = candidate.text
        rivalry = self._rivalry(text)
        hopes = {}
        for goal in self.used(candidate, match):
            if goal != aim and goal not in self.open.get(goal.node, ()):
                continue
            hope = self._hope(text, match, goal, rivalry)
            if hope.proof > self._proofs[goal]:
                hopes[goal] = hope
            if hope.proof is not Proof.ALONE:
                self.misses[goal] += 1
                if self.misses[goal] >= _MOST_MISSES_AS_A_PASSENGER:
                    self.close(goal)
        return hopes

    def _hope(self, text: str, match: Match, goal: Goal, rivalry: Rivalry) -> Hope:
        matched = telling(text, [(match.start, match.end)])
        if matched <= rivalry.left_to_them:
            return Hope(Proof.USED if goal.kind == "match" else Proof.NONE, matched)
        lost = matched - self._matched_without(text, goal, match)
        if lost - rivalry.shared:
            return Hope(Proof.ALONE, lost - rivalry.shared)
        if lost - rivalry.left_to_them:
            return Hope(Proof.NEEDED, lost)
        is_structure = goal.kind in ("alternative", "count")
        return Hope(Proof.USED if is_structure and not lost else Proof.NONE, matched)

    def _matched_without(self, text: str, goal: Goal, match: Match) -> set[int]:
        if goal.kind == "match":
            return set()
        edge = match.start if goal.kind == "before" else match.end
        try:
            matches = Matcher(text, goal, edge).find_all(self._root, match.start, match.end)
        except TooSlow:
            return set()
        return telling(text, [(one.start, one.end) for one in matches])

    def _rivalry(self, text: str) -> Rivalry:
        shared: set[int] = set()
        left_to_them: set[int] = set()
        pattern, is_earlier = self._trials.pattern, True
        for rival in self.rivals:
            if rival is pattern:
                is_earlier = False
            elif rival.quick:
                offsets = telling(text, self._trials.asker.guarded(partial(_spans, rival.quick), text) or [])
                shared |= offsets
                if is_earlier and pattern.regex.recognizer and rival.regex.score >= pattern.regex.score:
                    left_to_them |= offsets
        return Rivalry(shared, left_to_them)

    def _masked_under_other_labels(self, text: str, match: Match) -> set[int]:
        """Such as by a language model. The prediction that is nearest to the match is taken to be its own."""
        own = self._trials.own_predictions(text)
        if not own:
            return set()
        nearest = min(own, key=lambda one: abs(one.start - match.start) + abs(one.end - match.end))
        return telling(text, [one for one in self._trials.asker.ask(text) if one.label != nearest.label])


def _spans(pattern: re.Pattern[str], text: str) -> list[Range]:
    return [found.span() for found in pattern.finditer(text)]
