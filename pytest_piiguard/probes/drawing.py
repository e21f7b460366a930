"""Draws a text from a tree, aimed at one goal, and taking along others that are still open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from .goals import Goal
from .tree import Backreference, Chars, Choice, Look, Node, Repeat, Series, children

_LONGEST_TEXT = 2_000
_LONGEST_PASSENGER = 12

Decisions = Mapping[Node, Sequence[int | str]]
"""What an earlier text had at each part, in order: an alternative, a count or a character."""


class Drawn(NamedTuple):
    """A value, with the text that its lookarounds ask for on each side."""

    lead: str
    value: str
    tail: str


@dataclass
class Wishes:
    """What a draw should do where it is free."""

    open_goals: Mapping[Node, Sequence[Goal]] = field(default_factory=dict)
    like: Decisions = field(default_factory=dict)
    other_scripts: bool = False
    """Whether members outside ASCII are taken along. Many checks refuse them, so they travel together."""
    other_case: bool = False
    shortest: bool = False


class Drawer:
    def __init__(self, root: Series, random: Random) -> None:
        self._root, self._random = root, random
        self._parents: dict[Node, Node] = {}
        self._places: dict[Node, int] = {}
        self._with_goals: dict[Node, list[Node]] = {}
        self._index(root)

    def draw(self, goal: Goal, wishes: Wishes) -> Drawn:
        self._goal, self._wishes = goal, wishes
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
        is_literal = isinstance(node, Chars) and len(node.members) == 1
        within: list[Node] = [] if is_literal or isinstance(node, Series) else [node]
        for place, child in enumerate(children(node)):
            self._parents[child], self._places[child] = node, place
            within += self._index(child)
        self._with_goals[node] = within
        return within

    def _path_to(self, node: Node) -> dict[Node, Node]:
        """For each part above a node, its child on the way there."""
        path = {}
        while node in self._parents:
            path[self._parents[node]] = node
            node = self._parents[node]
        return path

    def _draw(self, node: Node, aimed: bool) -> None:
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
        elif isinstance(node, Choice):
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
        earlier = self._earlier(chars)
        if aimed and chars is self._goal.node:
            character = self._goal.text
        elif len(chars.members) == 1:
            character = chars.members
        elif isinstance(earlier, str):
            return earlier
        elif self._hint and chars.accepts(self._hint[0]):
            character = self._hint[0]
        elif passenger := self._passenger(chars):
            character = passenger.text
        else:
            character = chars.usual[0] if self._wishes.shortest else self._random.choice(chars.usual)
        other = character.swapcase()
        return other if self._wishes.other_case and len(other) == 1 and chars.accepts(other) else character

    def _alternative(self, choice: Choice, aimed: bool) -> int:
        earlier = self._earlier(choice)
        if aimed and choice is self._goal.node:
            return self._goal.number
        if aimed and choice in self._path:
            return self._places[self._path[choice]]
        if isinstance(earlier, int):
            return earlier
        if self._wishes.shortest:
            return 0
        if passenger := self._passenger(choice):
            return passenger.number
        numbers = range(len(choice.alternatives))
        wanted = [one for one in numbers[:50] if self._has_open_goals(choice.alternatives[one])]
        return self._random.choice(wanted or numbers)

    def _count(self, repeat: Repeat, aimed: bool) -> int:
        earlier = self._earlier(repeat)
        if aimed and repeat is self._goal.node:
            return self._goal.number
        least = max(repeat.least, 1) if aimed and repeat in self._path else repeat.least
        if isinstance(earlier, int):
            return max(earlier, least)
        if self._wishes.shortest or repeat.most == repeat.least:
            return least
        if (passenger := self._passenger(repeat)) and passenger.number >= least:
            return passenger.number
        is_word = isinstance(repeat.body, Chars) and repeat.body.usual.isalnum()
        count = self._random.randint(least, repeat.least + (6 if is_word else 1))
        if is_word or self._has_open_goals(repeat.body):
            count += self._random.choice([0, 1, 1])
        return count if repeat.most is None else min(count, repeat.most)

    def _earlier(self, node: Node) -> int | str | None:
        decisions = self._wishes.like.get(node)
        if not decisions:
            return None
        visit = self._visits[node] = self._visits.get(node, -1) + 1
        return decisions[visit] if visit < len(decisions) else None

    def _passenger(self, node: Node) -> Goal | None:
        goals = self._wishes.open_goals.get(node)
        if not goals:
            return None
        first = self._random.randrange(len(goals))
        for step in range(len(goals)):
            goal = goals[(first + step) % len(goals)]
            is_too_long = goal.kind == "count" and goal.number > _LONGEST_PASSENGER
            if (
                goal not in self._taken
                and not is_too_long
                and (goal.text.isascii() or self._wishes.other_scripts)
            ):
                self._taken.add(goal)
                return goal
        return None

    def _has_open_goals(self, node: Node) -> bool:
        return any(self._wishes.open_goals.get(one) for one in self._with_goals[node])
