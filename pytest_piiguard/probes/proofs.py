"""Keeps, for each goal of a pattern, the probe that shows it best.

A text shows a goal if a letter or a digit of it would leak without that goal. That the match used the goal is
not enough: the pattern may match the text in another way too, or something else may mask the same characters.
`ProofStrength` ranks these cases, and `Proofs` keeps the strongest probe of each goal.

Most of what a call to Presidio costs is the same for one line as for ten. So there, candidates wait until
they fill a text, and that whole text becomes the probe of each goal that one of its lines shows.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from ..model import Prediction, Range
from .asking import LONGEST_CALL, answers_by_line, letters_in, probe_of
from .matching import Match, Matcher, TooSlow
from .patterns import Pattern
from .results import Probe
from .tree import Alternation, Chars, Goal, Node, Repeat, branches_of
from .trials import CandidateText, MaskedExample, Trials

_MOST_MISSES_AS_AN_EXTRA_GOAL = 6
_MOST_INCONCLUSIVE = 3
_MOST_INCONCLUSIVE_FOR_ANOTHER_SCRIPT = 6
_MOST_INCONCLUSIVE_FOR_A_MATCH = 20
_LINES_IN_A_PROBE = 16


class ProofStrength(IntEnum):
    """Ranks how well a probe shows a goal."""

    NONE = 0
    USED = 1
    """The match used the goal, but could have done without."""
    NEEDED = 2
    """Without the goal this pattern would lose a character, which something else may still mask."""
    ALONE = 3
    """Without the goal the detector would lose a character."""


class PossibleProof(NamedTuple):
    """Says how well a text shows a goal, provided that the detector masks one of the offsets `at_stake`.

    It is worked out from the patterns alone, so a text that can prove nothing new costs no further call.
    """

    strength: ProofStrength
    at_stake: set[int]


class PatternOverlap(NamedTuple):
    """Holds the offsets of the letters and digits that other patterns match in a text."""

    shared: set[int]
    left_to_earlier: set[int]
    """An earlier pattern is sure to mask these, so its probes stand for this one's."""


class _Line(NamedTuple):
    """Holds a valid candidate, with what it will show if the detector masks it."""

    candidate: CandidateText
    match: Match
    possible: dict[Goal, PossibleProof]


class Proofs:
    """Tracks how well each goal of one pattern has been shown, and by which probe."""

    def __init__(self, trials: Trials) -> None:
        self.overlapping: Sequence[Pattern] = ()
        """These patterns may mask the same characters. This one is among them."""
        self.best: dict[Goal, Probe] = {}
        self.open: dict[Node, list[Goal]] = {}
        """This lists, for each part, the goals that any draw should take up if it can."""
        self.misses: Counter[Goal] = Counter()
        """This counts how often a text used a goal without the detector needing it."""
        self.examples: dict[Node, list[MaskedExample]] = {}
        """This lists, for each part, the examples in which the detector needs it."""
        self.masked: list[MaskedExample] = []
        """The detector masks something in each of these, which promised a better proof."""
        self.joins_lines = False
        """If true, candidates wait to be tried as the lines of one text."""
        self.awaited: dict[Goal, bool] = {}
        """A line that waits may settle each of these goals. The value tells whether the goal was open."""
        self._waiting: list[_Line] = []
        self._trials = trials
        self._root = trials.pattern.root
        self._branches = branches_of(self._root)
        self._strengths: dict[Goal, ProofStrength] = {}
        self.inconclusive: Counter[Goal] = Counter()
        """This counts how often the characters at stake were unmasked, or had another label too."""

    def add(self, goal: Goal) -> None:
        """Registers a goal that has no probe yet."""
        self._strengths[goal] = ProofStrength.NONE
        self.open.setdefault(goal.node, []).append(goal)

    def close(self, goal: Goal) -> None:
        """Takes a goal off the open ones, so that only a draw that aims at it can still improve its probe."""
        if goal in self.open[goal.node]:
            self.open[goal.node].remove(goal)

    def is_settled(self, goal: Goal) -> bool:
        """Tells whether a goal has the strongest proof, or has had too many inconclusive texts to go on."""
        most = _MOST_INCONCLUSIVE_FOR_A_MATCH if goal.kind == "match" else _MOST_INCONCLUSIVE
        if self.joins_lines and is_of_another_script(goal):
            most = _MOST_INCONCLUSIVE_FOR_ANOTHER_SCRIPT
        return self._strengths[goal] is ProofStrength.ALONE or self.inconclusive[goal] >= most

    def branch_of(self, match: Match) -> Node:
        """Returns the branch of the pattern that a match went through."""
        return self._branches[match.steps[0].number if len(self._branches) > 1 else 0]

    def used(self, candidate: CandidateText, match: Match) -> dict[Goal, None]:
        """Returns the goals that a match made use of, in order, as the keys of a dict."""
        text, start = candidate.text_and_offset()
        used = [Goal(self._root, "match")]
        for node, number in match.steps:
            if isinstance(node, Alternation):
                used.append(Goal(node, "alternative", number))
            elif isinstance(node, Repeat):
                used.append(Goal(node, "count", number))
            elif isinstance(node, Chars):
                used.append(Goal(node, "member", text=node.spelling(text[number])))
                if node.ignores_case and not node.contains(text[number]):
                    used.append(Goal(self._root, "case"))
        if match.start == start and len(candidate.drawn.lead) != 1:
            used.append(Goal(self.branch_of(match), "before", text=candidate.before))
        if match.end == start + len(candidate.drawn.value) and len(candidate.drawn.tail) != 1:
            used.append(Goal(self.branch_of(match), "after", text=candidate.after))
        return dict.fromkeys(used)

    def learn(self, candidate: CandidateText, aim: Goal | None = None) -> None:
        """Makes a valid candidate the probe of each goal that it shows better than any before.

        It looks at the open goals, and at `aim`. If the candidate can wait, `ask_waiting` does the rest.
        """
        match = self._trials.match(candidate)
        possible = self._possible_proofs(candidate, match, aim) if match else {}
        if not match or not possible:
            return
        line, text = _Line(candidate, match, possible), candidate.text
        is_at_an_edge = not (candidate.before and candidate.after)
        if not self.joins_lines or is_at_an_edge or self._trials.detector.is_risky(text):
            self._ask_alone(line)
            return
        for goal in possible:
            self.awaited[goal] = goal in self.open[goal.node]
            self.close(goal)
        self._waiting.append(line)
        length = sum(len(one.candidate.text) for one in self._waiting)
        if len(self._waiting) == _LINES_IN_A_PROBE or length >= LONGEST_CALL:
            self.ask_waiting()

    def ask_waiting(self) -> None:
        """Tries the candidates that wait in one text, or one by one if the detector fails on that."""
        lines, self._waiting = self._waiting, []
        for goal, was_open in self.awaited.items():
            if was_open:
                self.open[goal.node].append(goal)
        self.awaited.clear()
        detector = self._trials.detector
        answer = answers_by_line(detector, [one.candidate.text for one in lines]) if len(lines) > 1 else None
        if answer is None:
            for line in lines:
                self._ask_alone(line)
            return
        text, by_line = answer
        probe = probe_of(text, detector.ask(text), self._trials.pattern.regex.name)
        for line, predictions in zip(lines, by_line, strict=True):
            own, length = self._trials.own_among(predictions), len(line.candidate.text)
            if any(one.start < 0 or one.end > length for one in own):
                self._ask_alone(line)
            else:
                self._weigh(line, predictions, probe)

    def _ask_alone(self, line: _Line) -> None:
        self._weigh(line, self._trials.detector.ask(line.candidate.text), self._trials.probe(line.candidate))

    def _weigh(self, line: _Line, predictions: Sequence[Prediction], probe: Probe) -> None:
        """Works out from the predictions on a line which goals it shows, and keeps its probe for those."""
        candidate, match, possible_proofs = line
        text, example = candidate.text, MaskedExample.of(candidate, match)
        masked = letters_in(text, self._trials.own_among(predictions))
        masked_anyway = self._masked_under_other_labels(text, match, predictions)
        for goal, (strength, at_stake) in possible_proofs.items():
            if at_stake.isdisjoint(masked):
                strength = ProofStrength.NONE
                self.inconclusive[goal] += 1
            elif strength is ProofStrength.ALONE and at_stake & masked <= masked_anyway:
                strength = ProofStrength.NEEDED
                self.inconclusive[goal] += 1
            if strength > self._strengths[goal]:
                self._strengths[goal], self.best[goal] = strength, probe
            if strength is ProofStrength.ALONE:
                self.examples.setdefault(goal.node, []).append(example)
            if self.is_settled(goal):
                self.close(goal)
        if masked:
            self.masked.append(example)

    def _possible_proofs(
        self, candidate: CandidateText, match: Match, aim: Goal | None
    ) -> dict[Goal, PossibleProof]:
        """Returns the goals for which the candidate would be a better probe, and counts the misses."""
        text = candidate.text
        overlap = self._overlap(text)
        possible_proofs = {}
        for goal in self.used(candidate, match):
            if goal != aim and goal not in self.open.get(goal.node, ()):
                continue
            possible = self._possible_proof(text, match, goal, overlap)
            if possible.strength > self._strengths[goal]:
                possible_proofs[goal] = possible
            if possible.strength is not ProofStrength.ALONE:
                self.misses[goal] += 1
                if self.misses[goal] >= _MOST_MISSES_AS_AN_EXTRA_GOAL:
                    self.close(goal)
        return possible_proofs

    def _possible_proof(self, text: str, match: Match, goal: Goal, overlap: PatternOverlap) -> PossibleProof:
        """Works out how well a text would show a goal, from what the patterns would match without it."""
        matched = letters_in(text, [(match.start, match.end)])
        if matched <= overlap.left_to_earlier:
            return PossibleProof(ProofStrength.USED if goal.kind == "match" else ProofStrength.NONE, matched)
        lost = matched - self._matched_without(text, goal, match)
        if lost - overlap.shared:
            return PossibleProof(ProofStrength.ALONE, lost - overlap.shared)
        if lost - overlap.left_to_earlier:
            return PossibleProof(ProofStrength.NEEDED, lost)
        is_structure = goal.kind in ("alternative", "count")
        return PossibleProof(ProofStrength.USED if is_structure and not lost else ProofStrength.NONE, matched)

    def _matched_without(self, text: str, goal: Goal, match: Match) -> set[int]:
        """Returns the letters and digits that the pattern still matches there when a goal is forbidden."""
        if goal.kind == "match":
            return set()
        edge = match.start if goal.kind == "before" else match.end
        try:
            matches = Matcher(text, goal, edge).find_all(self._root, match.start, match.end)
        except TooSlow:
            return set()
        return letters_in(text, [(one.start, one.end) for one in matches])

    def _overlap(self, text: str) -> PatternOverlap:
        """Returns what the overlapping patterns match in a text."""
        shared: set[int] = set()
        left_to_earlier: set[int] = set()
        pattern, is_earlier = self._trials.pattern, True
        for other in self.overlapping:
            if other is pattern:
                is_earlier = False
            elif other.compiled:
                offsets = letters_in(
                    text, self._trials.detector.guarded(partial(_spans, other.compiled), text) or []
                )
                shared |= offsets
                if is_earlier and pattern.regex.recognizer and other.regex.score >= pattern.regex.score:
                    left_to_earlier |= offsets
        return PatternOverlap(shared, left_to_earlier)

    def _masked_under_other_labels(
        self, text: str, match: Match, predictions: Sequence[Prediction]
    ) -> set[int]:
        """Returns the letters and digits that are masked under another label, as by a language model.

        The prediction that is nearest to the match is taken to be the pattern's own.
        """
        own = self._trials.own_among(predictions)
        if not own:
            return set()
        nearest = min(own, key=lambda one: abs(one.start - match.start) + abs(one.end - match.end))
        return letters_in(text, [one for one in predictions if one.label != nearest.label])


def is_of_another_script(goal: Goal) -> bool:
    """Tells whether a goal is a member outside ASCII. Recognizers that overlap often part ways at those."""
    return goal.kind == "member" and not goal.text.isascii()


def _spans(pattern: re.Pattern[str], text: str) -> list[Range]:
    return [found.span() for found in pattern.finditer(text)]
