"""The freedoms that a pattern allows. Each should have a probe that would leak without it."""

from typing import Literal, NamedTuple

from .surroundings import AFTER, BEFORE
from .tree import Chars, Choice, Node, Repeat, Series, descendants

_EVERY_COUNT_UP_TO = 12
_LONGEST = 600
_BEYOND_THE_LEAST = (0, 1, 2, 6, 20)
_LONG_RUN = 70
_MOST_BRANCHES = 8


class Goal(NamedTuple):
    """Such as "this class takes a 7", "this part may come 3 times" or "a comma may follow"."""

    node: Node
    kind: Literal["match", "case", "alternative", "count", "member", "before", "after"]
    number: int = 0
    """Which alternative, or how many times."""
    text: str = ""
    """Which member, or what stands before or after the match."""


def goals_of(root: Series) -> list[Goal]:
    """All but those of the surroundings; the pattern's structure comes before its characters."""
    structure, members = [Goal(root, "match")], []
    has_case = False
    for node in descendants(root):
        if isinstance(node, Choice):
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
    goals = [Goal(branch, "before", text=one) for one in BEFORE]
    return goals + [Goal(branch, "after", text=one) for one in AFTER]


def branches_of(root: Series) -> list[Series]:
    """The parts that have a start and an end of their own: the two of `\\bA\\b|\\bB\\b`, else the whole."""
    node: Node = root
    while isinstance(node, Series) and len(node.parts) == 1:
        node = node.parts[0]
    if isinstance(node, Choice) and len(node.alternatives) <= _MOST_BRANCHES:
        return node.alternatives
    return [root]


def _counts(repeat: Repeat) -> list[int]:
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
