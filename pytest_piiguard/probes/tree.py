"""The parts of a regular expression, in the form that matching and drawing need."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field


@dataclass(eq=False, slots=True)
class Chars:
    """One character: a literal, a class or a dot."""

    is_written: Callable[[str], bool]
    """Whether a character is in the class as it is written, with no regard to IGNORECASE."""
    members: str
    """Those worth a probe: all that are ASCII, the ends of ranges, and a few of other scripts."""
    ignores_case: bool
    usual: str
    """The members to draw where any will do."""
    source: str
    spelt: str
    """The members that are written out one by one, and so may be part of a word. Separators are not."""
    outline: str
    """Its source, with holes for those."""
    known: dict[str, bool] = field(default_factory=dict)

    def accepts(self, character: str) -> bool:
        if character not in self.known:
            other = character.swapcase()
            by_case = self.ignores_case and len(other) == 1 and self.is_written(other)
            self.known[character] = self.is_written(character) or by_case
        return self.known[character]

    def spelling(self, character: str) -> str:
        """The member that a character stands for: "A" for "a" in `[A-Z]`, if case is ignored."""
        return character if character in self.members or not self.ignores_case else character.swapcase()


@dataclass(eq=False, slots=True)
class Series:
    """Parts that follow one another. It is a capturing group if it has a number."""

    parts: list["Node"]
    number: int | None = None


@dataclass(eq=False, slots=True)
class Choice:
    alternatives: list[Series]
    starting_with: dict[str, list[int]] = field(default_factory=dict)
    """Matching's memory of which alternatives can begin with a character."""


@dataclass(eq=False, slots=True)
class Repeat:
    body: "Node"
    least: int
    most: int | None
    lazy: bool = False


@dataclass(eq=False, slots=True)
class Look:
    """A lookahead or a lookbehind."""

    body: Series
    ahead: bool
    negated: bool


@dataclass(eq=False, slots=True)
class Anchor:
    """`^`, `$`, `\\b` and their like."""

    source: str
    holds: Callable[[str, int], object]
    """Of a text and an offset."""


@dataclass(eq=False, slots=True)
class Backreference:
    """What a group matched, again."""

    number: int


Node = Chars | Series | Choice | Repeat | Look | Anchor | Backreference


def children(node: Node) -> list[Node]:
    """The parts that put characters into a text, which a negative lookaround's do not."""
    if isinstance(node, Series):
        return node.parts
    if isinstance(node, Choice):
        return list(node.alternatives)
    if isinstance(node, Repeat) or (isinstance(node, Look) and not node.negated):
        return [node.body]
    return []


def descendants(node: Node) -> Iterator[Node]:
    """A part and all within it, from left to right."""
    yield node
    for child in children(node):
        yield from descendants(child)
