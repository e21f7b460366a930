"""Tries texts that were drawn from one pattern: does it match them, and does the detector mask them?"""

import string
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from ..model import Prediction, Range
from .asking import Asker, probe_of, telling
from .drawing import Decisions, Drawn
from .goals import Goal
from .loaded.stand_ins import StandIns
from .matching import Match, Matcher, TooSlow
from .patterns import Pattern
from .results import Probe
from .seeds import repaired
from .surroundings import USUAL_AFTER, USUAL_BEFORE, framed
from .tree import Chars, Node


class Candidate(NamedTuple):
    """A drawn value in its surroundings."""

    drawn: Drawn
    before: str = USUAL_BEFORE
    after: str = USUAL_AFTER
    context: str = ""

    def written(self) -> tuple[str, int]:
        """The text, and the offset at which the match should start."""
        text, start = framed(self.context, self.before, "".join(self.drawn), self.after)
        return text, start + len(self.drawn.lead)

    @property
    def text(self) -> str:
        return self.written()[0]

    def value_place(self, stand_ins: StandIns) -> Range:
        """Where the value stands, together with any loaded characters that its lookarounds ask for."""
        lead, value, tail = self.drawn
        _, start = self.written()
        before, after = (len(one) if stand_ins.are_in(one) else 0 for one in (lead, tail))
        return start - before, start + len(value) + after

    def aimed_at(self, goal: Goal) -> "Candidate":
        """With the surroundings that a goal asks for, if it asks for any.

        They take the place of a single character that was drawn for a boundary, such as `(?=\\W|$)`.
        """
        lead, value, tail = self.drawn
        if goal.kind == "before":
            return self._replace(before=goal.text, drawn=Drawn(lead if len(lead) > 1 else "", value, tail))
        if goal.kind == "after":
            return self._replace(after=goal.text, drawn=Drawn(lead, value, tail if len(tail) > 1 else ""))
        return self


class Example(NamedTuple):
    """A candidate that the detector masks, and the decisions that lead to it."""

    candidate: Candidate
    decisions: Decisions

    @classmethod
    def of(cls, candidate: Candidate, match: Match) -> "Example":
        text = candidate.text
        decisions: dict[Node, list[int | str]] = {}
        for node, number in match.steps:
            decisions.setdefault(node, []).append(text[number] if isinstance(node, Chars) else number)
        return cls(candidate, decisions)


class Trials:
    def __init__(self, pattern: Pattern, asker: Asker) -> None:
        self.pattern, self.asker = pattern, asker
        self._recognizer = pattern.regex.recognizer
        self._last_call = asker.calls
        self._matches: dict[str, list[Match]] = {}

    def allow(self, calls: int) -> None:
        """Begins a turn of some calls."""
        self.asker.origin = self.pattern.regex.name
        self._last_call = self.asker.calls + calls

    def is_spent(self) -> bool:
        return self.asker.calls >= self._last_call

    def match(self, candidate: Candidate) -> Match | None:
        """The pattern's match on the value."""
        text, start = candidate.written()
        if text not in self._matches:
            try:
                self._matches = {text: Matcher(text).find_all(self.pattern.root)}
            except TooSlow:
                self.asker.ask(text)  # it may hang the detector too, which its owner should hear of
                return None
        end = start + len(candidate.drawn.value)
        return next((one for one in self._matches[text] if one.start < end and one.end > start), None)

    def own_predictions(self, text: str) -> list[Prediction]:
        """Without those that another recognizer is known to have made."""
        foreign = self._recognizer.foreign_labels if self._recognizer else frozenset()
        return [one for one in self.asker.ask(text) if one.label not in foreign]

    def is_masked(self, candidate: Candidate) -> bool:
        text, start = candidate.written()
        masked = telling(text, self.own_predictions(text))
        return not masked.isdisjoint(range(start, start + len(candidate.drawn.value)))

    @property
    def runs_alone(self) -> bool:
        return bool(self._recognizer and self._recognizer.find)

    def is_valid(self, candidate: Candidate) -> bool:
        """Whether the value passes the checks behind the pattern."""
        if not (self._recognizer and self._recognizer.find):
            return self.is_masked(candidate)
        text, start = candidate.written()
        spans = self.asker.guarded(self._recognizer.find, text) or []
        return not telling(text, spans).isdisjoint(range(start, start + len(candidate.drawn.value)))

    def repair(
        self, candidate: Candidate, match: Match, goal: Goal, random: Random, tries: int
    ) -> Candidate | None:
        """A valid candidate that differs in a character or two, as a checksum asks."""
        for value in islice(_repairs(candidate, match, goal, random), tries):
            changed = candidate._replace(drawn=candidate.drawn._replace(value=value))
            if self.is_spent():
                break
            if value != candidate.drawn.value and self.is_valid(changed):
                return changed
        return None

    def probe(self, candidate: Candidate) -> Probe:
        probe = probe_of(candidate.text, self.asker.ask(candidate.text), self.pattern.regex.name)
        return probe._replace(values=(candidate.value_place(self.asker.stand_ins),))


def _repairs(candidate: Candidate, match: Match, goal: Goal, random: Random) -> Iterator[str]:
    text, start = candidate.written()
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
