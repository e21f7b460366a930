"""Stretches of a text, as pairs of offsets."""

from collections.abc import Iterable, Iterator

from ..model import Range


def united(ranges: Iterable[Range]) -> list[Range]:
    """In order and apart: `united([(4, 6), (0, 2), (1, 3)])` is `[(0, 3), (4, 6)]`."""
    result: list[Range] = []
    for start, end in sorted(ranges):
        if result:
            last_start, last_end = result[-1]
            if start <= last_end:
                result[-1] = (last_start, max(end, last_end))
                continue
        result.append((start, end))
    return result


def outside(whole: Range, holes: Iterable[Range]) -> Iterator[Range]:
    """What sorted holes leave of a range: `list(outside((0, 5), [(1, 2)]))` is `[(0, 1), (2, 5)]`."""
    start, end = whole
    for low, high in holes:
        if start < min(low, end):
            yield start, min(low, end)
        start = max(start, high)
    if start < end:
        yield start, end
