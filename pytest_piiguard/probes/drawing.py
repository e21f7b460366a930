"""Draws random values from the tree of a pattern.

Each draw aims at one goal. Wherever that leaves it a choice, it takes up extra goals that still lack a probe,
so that one probe serves many. A draw ignores anchors and negative lookarounds, so the caller must check that
the pattern matches it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from .patterns import Pattern, Patterns
from .tree import Alternation, Backreference, Chars, Goal, Look, Node, Repeat, Series, children

_LONGEST_TEXT = 2_000
_HIGHEST_EXTRA_COUNT = 12
_MOST_PATTERNS, _LONGEST_MATCH = 60, 120

Decisions = Mapping[Node, Sequence[int | str]]
"""This maps each part to what an earlier text had there, in order: alternatives, counts or characters."""


class Drawn(NamedTuple):
    """Holds a value, with the text that its lookarounds ask for before it (`lead`) and after it (`tail`)."""

    lead: str
    value: str
    tail: str


@dataclass
class DrawOptions:
    """Holds the options of a draw, which say what to do where its goal leaves a choice."""

    open_goals: Mapping[Node, Sequence[Goal]] = field(default_factory=dict)
    """These goals still lack a probe, and the draw takes up those that it can."""
    like: Decisions = field(default_factory=dict)
    """The draw repeats these decisions of an earlier text."""
    other_scripts: bool = False
    """This allows extra goals outside ASCII. Many checks refuse those, so they go into the same texts."""
    other_case: bool = False
    """This swaps the case of each letter where the pattern allows it."""
    shortest: bool = False
    """This takes the least count, the first alternative and the first usual member everywhere."""


class Drawer:
    """Draws values from one pattern. The same state of `random` gives the same values."""

    def __init__(self, root: Series, random: Random) -> None:
        self._root, self._random = root, random
        self._parents: dict[Node, Node] = {}
        self._positions: dict[Node, int] = {}
        self._with_goals: dict[Node, list[Node]] = {}
        self._index(root)

    def draw(self, goal: Goal, options: DrawOptions) -> Drawn:
        """Returns a value that is made to use a goal."""
        self._goal, self._options = goal, options
        self._path = self._path_to(goal.node)
        self._text = self._hint = self._tail = ""
        self._start = self._tail_at = 0
        self._groups: dict[int, str] = {}
        self._visits: dict[Node, int] = {}
        self._taken = {goal}
        self._draw(self._root, aimed=True)
        tail = self._tail if self._tail_at == len(self._text) else ""
        return Drawn(self._text[: self._start], self._text[self._start :], tail)

    def _index(self, node: Node) -> list[Node]:
        """Notes the parent and position of each part within a node, and returns those that may have goals."""
        is_literal = isinstance(node, Chars) and len(node.members) == 1
        within: list[Node] = [] if is_literal or isinstance(node, Series) else [node]
        for position, child in enumerate(children(node)):
            self._parents[child], self._positions[child] = node, position
            within += self._index(child)
        self._with_goals[node] = within
        return within

    def _path_to(self, node: Node) -> dict[Node, Node]:
        """Maps each part above a node to its child on the way there."""
        path = {}
        while node in self._parents:
            path[self._parents[node]] = node
            node = self._parents[node]
        return path

    def _draw(self, node: Node, aimed: bool) -> None:
        """Adds the characters of one part to the text.

        `aimed` is true in just one round of each repeat around the goal, so that the other rounds stay free.
        """
        if len(self._text) > _LONGEST_TEXT:
            return
        if isinstance(node, Chars):
            self._text += self._character(node, aimed)
            self._hint = self._hint[1:]
        elif isinstance(node, Series):
            start = len(self._text)
            for part in node.parts:
                self._draw(part, aimed)
            if node.number is not None:
                self._groups[node.number] = self._text[start:]
        elif isinstance(node, Alternation):
            self._draw(node.alternatives[self._alternative(node, aimed)], aimed)
        elif isinstance(node, Repeat):
            count = self._count(node, aimed)
            aimed_turn = self._random.randrange(count) if count and node in self._path else -1
            for turn in range(count):
                self._draw(node.body, aimed and turn == aimed_turn)
        elif isinstance(node, Backreference):
            self._text += self._groups.get(node.number, "")
        elif isinstance(node, Look) and not node.negated:
            self._look(node, aimed)

    def _look(self, look: Look, aimed: bool) -> None:
        """Draws what a positive lookaround asks for. A lookbehind is drawn only at the start of the text."""
        start = len(self._text)
        if look.ahead:
            # What it asks for follows the value if nothing else does, and else guides the next characters.
            self._draw(look.body, aimed)
            self._text, self._tail, self._tail_at = self._text[:start], self._text[start:], start
            if look in self._path or self._random.random() < 0.4:
                self._hint = self._tail
        elif start == 0:
            self._draw(look.body, aimed)
            self._start = len(self._text)

    def _character(self, chars: Chars, aimed: bool) -> str:
        """Chooses a character: the goal's, an earlier text's, a lookahead's, an extra goal's, or any."""
        earlier = self._earlier(chars)
        if aimed and chars is self._goal.node:
            character = self._goal.text
        elif len(chars.members) == 1:
            character = chars.members
        elif isinstance(earlier, str):
            return earlier
        elif self._hint and chars.accepts(self._hint[0]):
            character = self._hint[0]
        elif extra := self._take_extra_goal(chars):
            character = extra.text
        else:
            character = chars.usual[0] if self._options.shortest else self._random.choice(chars.usual)
        other = character.swapcase()
        return other if self._options.other_case and len(other) == 1 and chars.accepts(other) else character

    def _alternative(self, choice: Alternation, aimed: bool) -> int:
        """Chooses an alternative: the one that the goal needs, an earlier text's, an extra goal's, or any."""
        earlier = self._earlier(choice)
        if aimed and choice is self._goal.node:
            return self._goal.number
        if aimed and choice in self._path:
            return self._positions[self._path[choice]]
        if isinstance(earlier, int):
            return earlier
        if self._options.shortest:
            return 0
        if extra := self._take_extra_goal(choice):
            return extra.number
        numbers = range(len(choice.alternatives))
        wanted = [one for one in numbers[:50] if self._has_open_goals(choice.alternatives[one])]
        return self._random.choice(wanted or numbers)

    def _count(self, repeat: Repeat, aimed: bool) -> int:
        """Chooses a count: the goal's, an earlier text's, an extra goal's, or a small one."""
        earlier = self._earlier(repeat)
        if aimed and repeat is self._goal.node:
            return self._goal.number
        least = max(repeat.least, 1) if aimed and repeat in self._path else repeat.least
        if isinstance(earlier, int):
            return max(earlier, least)
        if self._options.shortest or repeat.most == repeat.least:
            return least
        if (extra := self._take_extra_goal(repeat)) and extra.number >= least:
            return extra.number
        is_word = isinstance(repeat.body, Chars) and repeat.body.usual.isalnum()
        count = self._random.randint(least, repeat.least + (6 if is_word else 1))
        if is_word or self._has_open_goals(repeat.body):
            count += self._random.choice([0, 1, 1])
        return count if repeat.most is None else min(count, repeat.most)

    def _earlier(self, node: Node) -> int | str | None:
        """Returns the next decision that the earlier text took at a part, or None if it has no more."""
        decisions = self._options.like.get(node)
        if not decisions:
            return None
        visit = self._visits[node] = self._visits.get(node, -1) + 1
        return decisions[visit] if visit < len(decisions) else None

    def _take_extra_goal(self, node: Node) -> Goal | None:
        """Picks an open goal of a part that this draw has not yet taken up, if one is suitable."""
        goals = self._options.open_goals.get(node)
        if not goals:
            return None
        first = self._random.randrange(len(goals))
        for step in range(len(goals)):
            goal = goals[(first + step) % len(goals)]
            is_too_long = goal.kind == "count" and goal.number > _HIGHEST_EXTRA_COUNT
            if (
                goal not in self._taken
                and not is_too_long
                and (goal.text.isascii() or self._options.other_scripts)
            ):
                self._taken.add(goal)
                return goal
        return None

    def _has_open_goals(self, node: Node) -> bool:
        return any(self._options.open_goals.get(one) for one in self._with_goals[node])


def drawn_matches(patterns: Patterns) -> list[tuple[Pattern, str]]:
    """Draws one short match of each of the first written patterns. A loaded one may be private."""
    written = [one for one in patterns.readable if not one.is_loaded][:_MOST_PATTERNS]
    drawn = [Drawer(one.root, Random(0)).draw(Goal(one.root, "match"), DrawOptions()) for one in written]
    pairs = zip(written, (one.value for one in drawn), strict=True)
    return [(pattern, value) for pattern, value in pairs if 0 < len(value.strip()) <= _LONGEST_MATCH]
