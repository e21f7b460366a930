"""Tries texts that were drawn from one pattern: does it match them, and does the detector mask them?"""

import string
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from ..entities import REDACTED
from ..model import Prediction, Range
from .asking import GuardedDetector, answers_by_line, letters_in, probe_of
from .drawing import Decisions, Drawn
from .loaded.entries import StandIns
from .matching import Match, Matcher, TooSlow
from .patterns import Pattern
from .results import Probe
from .seeds import repaired
from .surroundings import USUAL_AFTER, USUAL_BEFORE, framed
from .tree import Chars, Goal, Node


class CandidateText(NamedTuple):
    """Holds a drawn value in its surroundings, as a text that may become a probe."""

    drawn: Drawn
    before: str = USUAL_BEFORE
    after: str = USUAL_AFTER
    context: str = ""

    def text_and_offset(self) -> tuple[str, int]:
        """Returns the text, and the offset at which the match should start."""
        text, start = framed(self.context, self.before, "".join(self.drawn), self.after)
        return text, start + len(self.drawn.lead)

    @property
    def text(self) -> str:
        """Returns the whole text, with its context word and surroundings."""
        return self.text_and_offset()[0]

    def value_place(self, stand_ins: StandIns) -> Range:
        """Returns where the value stands, with any loaded characters that its lookarounds ask for."""
        lead, value, tail = self.drawn
        _, start = self.text_and_offset()
        before, after = (len(one) if stand_ins.are_in(one) else 0 for one in (lead, tail))
        return start - before, start + len(value) + after

    def aimed_at(self, goal: Goal) -> "CandidateText":
        r"""Returns the candidate with the surroundings that a goal asks for, if it asks for any.

        They take the place of a single character that was drawn for a boundary, such as `(?=\W|$)`.
        """
        lead, value, tail = self.drawn
        if goal.kind == "before":
            return self._replace(before=goal.text, drawn=Drawn(lead if len(lead) > 1 else "", value, tail))
        if goal.kind == "after":
            return self._replace(after=goal.text, drawn=Drawn(lead, value, tail if len(tail) > 1 else ""))
        return self


class MaskedExample(NamedTuple):
    """Holds a candidate that the detector masks, and the decisions with which a draw can imitate it."""

    candidate: CandidateText
    decisions: Decisions

    @classmethod
    def of(cls, candidate: CandidateText, match: Match) -> "MaskedExample":
        """Makes an example of a candidate, reading the decisions from the pattern's match on it."""
        text = candidate.text
        decisions: dict[Node, list[int | str]] = {}
        for node, number in match.steps:
            decisions.setdefault(node, []).append(text[number] if isinstance(node, Chars) else number)
        return cls(candidate, decisions)


class Trials:
    """Tries candidates against one pattern and against the detector, and counts the pattern's calls.

    There are three questions about a candidate. The pattern may `match` it. It `is_valid` if it also passes
    the checks behind the pattern, such as a checksum. It `is_masked` if the whole detector masks it, which
    may take a context word too.
    """

    def __init__(self, pattern: Pattern, detector: GuardedDetector) -> None:
        self.pattern, self.detector = pattern, detector
        self._recognizer = pattern.regex.recognizer
        self._last_call = detector.calls
        self._matches: dict[str, list[Match]] = {}

    def allow(self, calls: int) -> None:
        """Begins a step of this pattern's search, which may make some calls."""
        self.detector.origin = self.pattern.regex.name
        self._last_call = self.detector.calls + calls

    def is_spent(self) -> bool:
        """Tells whether the calls that were allowed for this step have been made."""
        return self.detector.calls >= self._last_call

    def match(self, candidate: CandidateText) -> Match | None:
        """Returns the pattern's first match that overlaps the candidate's value, or None."""
        text, start = candidate.text_and_offset()
        if text not in self._matches:
            try:
                self._matches = {text: Matcher(text).find_all(self.pattern.root)}
            except TooSlow:
                self.detector.ask(text)  # it may hang the detector too, which its owner should hear of
                return None
        end = start + len(candidate.drawn.value)
        return next((one for one in self._matches[text] if one.start < end and one.end > start), None)

    def own_predictions(self, text: str) -> list[Prediction]:
        """Returns the predictions for a text, without those that another recognizer is known to have made."""
        return self.own_among(self.detector.ask(text))

    def own_among(self, predictions: Sequence[Prediction]) -> list[Prediction]:
        """Leaves out the predictions that another recognizer is known to have made."""
        foreign = self._recognizer.foreign_labels if self._recognizer else frozenset()
        return [one for one in predictions if one.label not in foreign]

    def reads_lines_apart(self, examples: Sequence[CandidateText]) -> bool:
        """Tells whether values can be tried on the lines of one text, as they would be in texts of their own.

        That is so if Presidio gives the spans of a written pattern, and treats the examples alike both ways.
        """
        lines = [one.text for one in examples]
        if not (self.runs_alone and self.pattern.is_public(self.detector.stand_ins) and len(lines) > 1):
            return False
        alone = [{one[:3] for one in self.own_predictions(line)} for line in lines]
        if self.is_spent() or any(label == REDACTED for spans in alone for _, _, label in spans):
            return False
        answer = answers_by_line(self.detector, lines)
        return answer is not None and alone == [{one[:3] for one in self.own_among(own)} for own in answer[1]]

    def is_masked(self, candidate: CandidateText) -> bool:
        """Tells whether the detector masks any letter or digit of the value, other recognizers aside."""
        text, start = candidate.text_and_offset()
        masked = letters_in(text, self.own_predictions(text))
        return not masked.isdisjoint(range(start, start + len(candidate.drawn.value)))

    @property
    def runs_alone(self) -> bool:
        """Tells whether the pattern's recognizer can be run by itself, which costs no call."""
        return bool(self._recognizer and self._recognizer.find)

    def is_valid(self, candidate: CandidateText) -> bool:
        """Tells whether the value passes the checks behind the pattern.

        Unless the pattern's recognizer runs alone, the only sign of that is that the value is masked.
        """
        if not (self._recognizer and self._recognizer.find):
            return self.is_masked(candidate)
        text, start = candidate.text_and_offset()
        spans = self.detector.guarded(self._recognizer.find, text) or []
        return not letters_in(text, spans).isdisjoint(range(start, start + len(candidate.drawn.value)))

    def repair(
        self, candidate: CandidateText, match: Match, goal: Goal, random: Random, tries: int
    ) -> CandidateText | None:
        """Returns a valid candidate that differs in a character or two, as a checksum asks, or None."""
        for value in islice(_repairs(candidate, match, goal, random), tries):
            changed = candidate._replace(drawn=candidate.drawn._replace(value=value))
            if self.is_spent():
                break
            if value != candidate.drawn.value and self.is_valid(changed):
                return changed
        return None

    def probe(self, candidate: CandidateText) -> Probe:
        """Makes a probe of a candidate, with all that the detector masks in it."""
        probe = probe_of(candidate.text, self.detector.ask(candidate.text), self.pattern.regex.name)
        return probe._replace(values=(candidate.value_place(self.detector.stand_ins),))


def _repairs(candidate: CandidateText, match: Match, goal: Goal, random: Random) -> Iterator[str]:
    """Yields changed values that may meet a checksum, and that leave the goal's character alone.

    An IBAN's check digits come first, then each last character, then random changes without end.
    """
    text, start = candidate.text_and_offset()
    value = candidate.drawn.value
    free: dict[int, str] = {}
    for node, at in match.steps:
        if isinstance(node, Chars) and len(node.usual) > 1 and 0 <= at - start < len(value):
            is_the_aim = node is goal.node and node.spelling(text[at]) == goal.text
            if not is_the_aim:
                free[at - start] = node.usual if text[at] in node.members else node.usual.swapcase()
    yield repaired(value)
    if not free:
        return
    last = max(free)
    for character in free[last] if len(free[last]) <= len(string.ascii_uppercase) else "":
        yield value[:last] + character + value[last + 1 :]
    while True:
        characters = list(value)
        for at in random.choices(list(free), k=2):
            characters[at] = random.choice(free[at])
        yield "".join(characters)
