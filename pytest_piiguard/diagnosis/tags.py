"""Finds the tags that tell failed trials from the others."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from ..config.floors import Tag
from ..model import Tags

_MOST_TOGETHER = 3


def telling_tags(failed: Sequence[Tags], passed: Sequence[Tags]) -> list[tuple[Tag, ...]]:
    """Gives, for each failure, the fewest of its tags that no sound trial has all of.

    Among those it takes the ones that most failures share. A failure that nothing sets apart gets none.

    >>> telling_tags([{"role": "tool", "turn": "last"}], [{"role": "user", "turn": "last"}])
    [(('role', 'tool'),)]
    """
    harmless = {one for tags in passed for one in _choices(tags)}
    counts = Counter(one for tags in failed for one in _choices(tags) if one not in harmless)
    telling = ([one for one in _choices(tags) if one in counts] for tags in failed)
    return [max(own, key=lambda one: (counts[one], -len(one)), default=()) for own in telling]


def _choices(tags: Tags) -> Iterator[tuple[Tag, ...]]:
    for size in range(1, _MOST_TOGETHER + 1):
        yield from combinations(sorted(tags.items()), size)
