"""Matches a tree as `re` would, but tells which decisions a match took, and can forbid one goal.

That is how the search knows that a text needs a goal: without it, less of the text would match. Editing the
pattern and compiling it again would not tell which goals a match used.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from .tree import Alternation, Anchor, Backreference, Chars, Goal, Look, Node, Repeat, Series

_MOST_STEPS = 100_000
_MOST_STEPS_WITH_A_GOAL_FORBIDDEN = 15_000

# Backtracking returns to earlier states, so what a state holds is never changed: a list is a chain of
# (item, rest) pairs that ends in None.
Chain = tuple[Any, Any] | None
_State = tuple[Chain, int, Chain, dict[int, str]]
"""A state holds what is left to match, the offset, the trail so far, and the groups."""


class TooSlow(Exception):
    """Signals that matching was given up, because the pattern backtracks too much on this text."""


class MatchStep(NamedTuple):
    """Holds one decision that a match took."""

    node: Node
    number: int
    """This is the alternative of an `Alternation`, the count of a `Repeat`, or the offset of a `Chars`."""


@dataclass
class Match:
    """Holds where a pattern matched, and how."""

    start: int
    end: int
    trail: Chain
    """This chains the decisions that the match took, the latest first."""

    @cached_property
    def steps(self) -> list[MatchStep]:
        """Returns the decisions in the order in which they were taken."""
        steps, link = [], self.trail
        while link:
            (node, number), link = link
            steps.append(MatchStep(node, number))
        return steps[::-1]


class _Again(NamedTuple):
    """Marks a `Repeat` that is under way. It has had `done` rounds, and the last began at offset `since`."""

    repeat: Repeat
    done: int
    since: int


class _Close(NamedTuple):
    """Marks the end of a capturing group that began at `start`."""

    number: int
    start: int


class Matcher:
    """Matches trees against one text, in which the goal `without` is forbidden if it is given.

    A goal of the surroundings forbids a match to start or to end at the offset `edge`.
    """

    def __init__(self, text: str, without: Goal | None = None, edge: int = -1) -> None:
        self._text = text
        self._steps_left = _MOST_STEPS_WITH_A_GOAL_FORBIDDEN if without else _MOST_STEPS
        kind = without.kind if without else ""
        self._without = without
        self._node = without.node if without and kind in ("alternative", "count", "member") else None
        self._keeps_case = kind == "case"
        self._no_start = edge if kind == "before" else -1
        self._no_end = edge if kind == "after" else -1

    def find_all(self, root: Series, start: int = 0, stop: int | None = None) -> list[Match]:
        """Returns the matches that begin from `start` and before `stop`, apart from empty ones.

        It raises `TooSlow` if that takes too many steps.
        """
        matches = []
        whole = _chained(root.parts, None, forward=True)
        while start < (stop or len(self._text)):
            found = None if start == self._no_start else self._run(whole, start, None, {}, self._no_end, True)
            if found and found.end > start:
                matches.append(found)
                start = found.end
            else:
                start += 1
        return matches

    def _run(
        self, to_do: Chain, start: int, trail: Chain, groups: dict[int, str], no_end: int, forward: bool
    ) -> Match | None:
        """Returns the first match of the parts `to_do` at `start` that does not end at `no_end`, or None.

        It backtracks with a stack of states. A `break` gives up the current state, and goes on with the one
        that was pushed last. A lookbehind is matched with `forward` false, from right to left.
        """
        text = self._text
        states: list[_State] = [(to_do, start, trail, groups)]
        while states:
            to_do, at, trail, groups = states.pop()
            while to_do:
                self._steps_left -= 1
                if self._steps_left < 0:
                    raise TooSlow
                node, to_do = to_do
                kind = type(node)
                if kind is Chars:
                    offset = at if forward else at - 1
                    if not (0 <= offset < len(text) and self._takes(node, text[offset])):
                        break
                    trail = ((node, offset), trail)
                    at += 1 if forward else -1
                elif kind is Anchor:
                    if not node.holds(text, at):
                        break
                elif kind is Series:
                    if node.number is not None:
                        to_do = (_Close(node.number, at), to_do)
                    to_do = _chained(node.parts, to_do, forward)
                elif kind is _Close:
                    groups = {**groups, node.number: text[min(node.start, at) : max(node.start, at)]}
                elif kind is Alternation:
                    for number in reversed(self._alternatives(node, at, forward)):
                        states.append(
                            ((node.alternatives[number], to_do), at, ((node, number), trail), groups)
                        )
                    break
                elif kind is Repeat or kind is _Again:
                    repeat, done, since = (node, 0, -1) if kind is Repeat else node
                    ways: list[_State] = []
                    if done >= repeat.least and not (repeat is self._node and self._forbids(done)):
                        ways.append((to_do, at, ((repeat, done), trail), groups))
                    if done != repeat.most and (at != since or done < repeat.least):
                        ways.append(((repeat.body, (_Again(repeat, done + 1, at), to_do)), at, trail, groups))
                    states += reversed(ways) if repeat.lazy else ways
                    break
                elif kind is Look:
                    seen = self._look(node, at, trail, groups)
                    if (seen is None) != node.negated:
                        break
                    trail = seen.trail if seen else trail
                elif kind is Backreference:
                    again = groups.get(node.number)
                    if again is None or not text.startswith(again, at):
                        break
                    at += len(again)
            else:
                if at != no_end:
                    return Match(start, at, trail)
        return None

    def _look(self, look: Look, at: int, trail: Chain, groups: dict[int, str]) -> Match | None:
        return self._run((look.body, None), at, trail, groups, -1, look.ahead)

    def _takes(self, chars: Chars, character: str) -> bool:
        """Tells whether a part matches a character, given what is forbidden."""
        if self._keeps_case:
            return chars.contains(character)
        if chars is self._node and self._without and chars.spelling(character) == self._without.text:
            return False
        return chars.accepts(character)

    def _forbids(self, number: int) -> bool:
        return self._without is not None and self._without.number == number

    def _alternatives(self, choice: Alternation, at: int, forward: bool) -> list[int]:
        """Returns the numbers of the alternatives that are allowed, and that may match at an offset."""
        character = self._text[at : at + 1] if forward else ""
        if character not in choice.starting_with:
            choice.starting_with[character] = [
                number for number, one in enumerate(choice.alternatives) if _may_start(one, character)
            ]
        numbers = choice.starting_with[character]
        if choice is self._node:
            return [number for number in numbers if not self._forbids(number)]
        return numbers


def _may_start(node: Node, character: str) -> bool:
    """Tells whether a part may begin with a character. In any doubt it says yes."""
    while isinstance(node, Series) and node.parts:
        node = node.parts[0]
    return not character or not isinstance(node, Chars) or node.accepts(character)


def _chained(parts: list[Node], rest: Chain, forward: bool) -> Chain:
    """Returns a chain of some parts and then `rest`, with the parts in the order of matching."""
    for part in reversed(parts) if forward else parts:
        rest = (part, rest)
    return rest
