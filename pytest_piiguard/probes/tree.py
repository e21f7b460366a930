r"""Defines the tree of a regular expression, and the goals that such a tree has.

`parsing` builds a tree, `drawing` makes values from it, and `matching` runs it on a text. Its nodes are
called parts. They compare by identity, so each `\d` of `\d-\d` has goals of its own.

A `Goal` is one thing that the pattern allows. Each should have a probe that would leak without it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .surroundings import AFTER, BEFORE

_EVERY_COUNT_UP_TO = 12
_LONGEST = 600
_BEYOND_THE_LEAST = (0, 1, 2, 6, 20)
_LONG_RUN = 70
_MOST_BRANCHES = 8


@dataclass(eq=False, slots=True)
class Chars:
    """Matches one character. It stands for a literal, a class or a dot."""

    contains: Callable[[str], bool]
    """This tells whether a character is in the class as it stands, with no regard to IGNORECASE."""
    members: str
    """These members are worth a probe: all that are ASCII, the ends of ranges, and a few of other scripts."""
    ignores_case: bool
    usual: str
    """These members are drawn where any will do."""
    source: str
    spelt: str
    """These members are named one by one, and so may be part of a word. Separators are not among them."""
    outline: str
    """This is the source, with holes for the members in `spelt`."""
    known: dict[str, bool] = field(default_factory=dict)
    """This remembers the answers of `accepts`."""

    def accepts(self, character: str) -> bool:
        """Tells whether the part matches a character, in either case if case is ignored."""
        if character not in self.known:
            other = character.swapcase()
            by_case = self.ignores_case and len(other) == 1 and self.contains(other)
            self.known[character] = self.contains(character) or by_case
        return self.known[character]

    def spelling(self, character: str) -> str:
        """Returns the member that a character stands for: "A" for "a" in `[A-Z]`, if case is ignored."""
        return character if character in self.members or not self.ignores_case else character.swapcase()


@dataclass(eq=False, slots=True)
class Series:
    """Matches its parts one after another. It is a capturing group if it has a number."""

    parts: list["Node"]
    number: int | None = None


@dataclass(eq=False, slots=True)
class Alternation:
    """Matches one of its alternatives, as `a|b` does."""

    alternatives: list[Series]
    starting_with: dict[str, list[int]] = field(default_factory=dict)
    """Here `matching` remembers which alternatives can begin with a character."""


@dataclass(eq=False, slots=True)
class Repeat:
    """Matches its body from `least` to `most` times. If `most` is None, there is no upper limit."""

    body: "Node"
    least: int
    most: int | None
    lazy: bool = False


@dataclass(eq=False, slots=True)
class Look:
    """Stands for a lookahead or a lookbehind."""

    body: Series
    ahead: bool
    negated: bool


@dataclass(eq=False, slots=True)
class Anchor:
    r"""Matches a position and no character, as `^`, `$` and `\b` do."""

    source: str
    holds: Callable[[str, int], object]
    """Given a text and an offset, this returns something true if the anchor matches there."""


@dataclass(eq=False, slots=True)
class Backreference:
    """Matches again what a group has matched."""

    number: int


Node = Chars | Series | Alternation | Repeat | Look | Anchor | Backreference


def children(node: Node) -> list[Node]:
    """Returns the parts directly within a part that put characters into a text.

    The body of a negative lookaround puts none there, so it is left out.
    """
    if isinstance(node, Series):
        return node.parts
    if isinstance(node, Alternation):
        return list(node.alternatives)
    if isinstance(node, Repeat) or (isinstance(node, Look) and not node.negated):
        return [node.body]
    return []


def descendants(node: Node) -> Iterator[Node]:
    """Yields a part and all within it, from left to right."""
    yield node
    for child in children(node):
        yield from descendants(child)


class Goal(NamedTuple):
    """Names one thing that a pattern allows, and that a probe should need.

    match          the pattern matches at all
    case           a letter may be in the other case
    alternative    an `Alternation` may take the alternative `number`
    count          a `Repeat` may come `number` times
    member         a `Chars` takes the character `text`
    before, after  `text` may stand on that side of a match
    """

    node: Node
    kind: Literal["match", "case", "alternative", "count", "member", "before", "after"]
    number: int = 0
    """This says which alternative, or how many times."""
    text: str = ""
    """This says which member, or what stands before or after the match."""


def goals_of(root: Series) -> list[Goal]:
    """Returns a pattern's goals, apart from those of the surroundings.

    Those of the pattern's structure come before those of its characters.
    """
    structure, members = [Goal(root, "match")], []
    has_case = False
    for node in descendants(root):
        if isinstance(node, Alternation):
            structure += [Goal(node, "alternative", number) for number in range(len(node.alternatives))]
        elif isinstance(node, Repeat):
            structure += [Goal(node, "count", number) for number in _counts(node)]
        elif isinstance(node, Chars):
            has_case = has_case or (node.ignores_case and node.members != node.members.swapcase())
            if len(node.members) > 1:
                members += [Goal(node, "member", text=one) for one in node.members]
    if has_case:
        structure.append(Goal(root, "case"))
    return structure + members


def surroundings_of(branch: Series) -> list[Goal]:
    """Returns a goal for each text that might stand before a branch or after it."""
    goals = [Goal(branch, "before", text=one) for one in BEFORE]
    return goals + [Goal(branch, "after", text=one) for one in AFTER]


def branches_of(root: Series) -> list[Series]:
    r"""Returns the branches of a pattern, which are the parts that have a start and an end of their own.

    `\bA\b|\bB\b` has two. Any pattern that is not one choice among a few alternatives is its own only branch.
    """
    node: Node = root
    while isinstance(node, Series) and len(node.parts) == 1:
        node = node.parts[0]
    if isinstance(node, Alternation) and len(node.alternatives) <= _MOST_BRANCHES:
        return node.alternatives
    return [root]


def _counts(repeat: Repeat) -> list[int]:
    """Returns the counts that are goals: all of a short range, and else a few from the least to the most."""
    least, most = repeat.least, repeat.most
    if most == least:
        return []
    if most is not None and most - least <= _EVERY_COUNT_UP_TO:
        return list(range(least, most + 1))
    counts = [least + more for more in _BEYOND_THE_LEAST]
    if isinstance(repeat.body, Chars) and repeat.body.usual.isalnum():
        counts.append(least + _LONG_RUN)
    if most is not None:
        counts = [count for count in counts if count < most] + [min(most, least + _LONGEST)]
    return counts
