"""Cuts long documents into overlapping windows, and groups pieces of work under a budget."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

T = TypeVar("T")

FEWEST_ROWS = 16
"""A product of fewer rows takes another kernel, which rounds differently, so it is filled up to this.

Otherwise a document's logits would depend, in their last bits, on what else is in its batch. Where two
experts nearly tie, that can change a span.
"""


class Window(NamedTuple):
    """The model reads tokens start:end of a document, and its answer counts for keep_start:keep_end."""

    document: int
    start: int
    end: int
    keep_start: int
    keep_end: int

    @property
    def size(self) -> int:
        return self.end - self.start


def cut_windows(lengths: Iterable[int], size: int, margin: int) -> list[Window]:
    """Every token is kept once, from a window with `margin` tokens on each side of it, or all there are."""
    windows = []
    for document, length in enumerate(lengths):
        kept = 0
        while kept < length:
            start = max(0, kept - margin)
            end = min(length, start + size)
            keep_end = end if end == length else end - margin
            windows.append(Window(document, start, end, kept, keep_end))
            kept = keep_end
    return windows


def fill(items: Iterable[T], cost: Callable[[T], int], budget: int) -> Iterator[list[T]]:
    """Groups items in their order: `fill(["ab", "c", "defg"], len, 3)` gives ["ab", "c"], then ["defg"]."""
    group: list[T] = []
    total = 0
    for item in items:
        if group and total + cost(item) > budget:
            yield group
            group, total = [], 0
        group.append(item)
        total += cost(item)
    if group:
        yield group
