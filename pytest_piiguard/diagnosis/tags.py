"""Finds the tags that tell failed trials from the others."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from ..config.floors import Tag
from ..model import Tags

_MOST_TOGETHER = 3
_LATE = 4


def telling_tags(
    failed: Sequence[Tags], passed: Sequence[Tags], order: Sequence[str] = ()
) -> list[tuple[Tag, ...]]:
    """Gives, for each failure, a few of its tags that no sound trial has all of.

    It takes those that most failures share, and prefers the names that come first in `order`. A failure that
    nothing sets apart gets none.

    >>> telling_tags([{"role": "tool", "turn": "last"}], [{"role": "user", "turn": "last"}])
    [(('role', 'tool'),)]
    """

    def position(tag: Tag) -> int:
        return order.index(tag[0]) if tag[0] in order else len(order)

    def worth(tags: tuple[Tag, ...]) -> float:
        return counts[tags] / (len(tags) + sum(min(position(tag), _LATE) for tag in tags) / 2)

    harmless = {one for tags in passed for one in _choices(tags)}
    counts = Counter(one for tags in failed for one in _choices(tags) if one not in harmless)
    telling = (
        max((one for one in _choices(tags) if one in counts), key=worth, default=()) for tags in failed
    )
    return [tuple(sorted(tags, key=position)) for tags in telling]


def _choices(tags: Tags) -> Iterator[tuple[Tag, ...]]:
    for size in range(1, _MOST_TOGETHER + 1):
        yield from combinations(sorted(tags.items()), size)
