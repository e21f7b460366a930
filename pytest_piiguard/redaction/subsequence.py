"""The outermost longest common subsequences of two lists. Every other one lies between them.

A diff library gives one subsequence, of its own choice, which would settle a doubt by chance. Rows of the
table are the bits of an integer (Hyyrö, 2004), and a large table is halved (Hirschberg, 1975).
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import accumulate

Pair = tuple[int, int]

CELLS = 1 << 26
"""The largest table that is held whole."""


def earliest(a: Sequence[str], b: Sequence[str]) -> list[Pair]:
    """The matches on the best path that passes through `b` first, and so stays early in `a`."""
    if len(a) * len(b) > CELLS and len(a) > 1:
        half = len(a) // 2
        before, after = _lengths(a[:half], b), _lengths(a[half:][::-1], b[::-1])
        cut = max(range(len(b) + 1), key=lambda j: (before[j] + after[len(b) - j], j))
        rest = [(i + half, j + cut) for i, j in earliest(a[half:], b[cut:])]
        return earliest(a[:half], b[:cut]) + rest
    rows = list(_rows(a, b))
    pairs = []
    j = len(b)
    for i in reversed(range(len(a))):
        within = (1 << j) - 1
        above, here = ~rows[i] & within, ~rows[i + 1] & within
        if here.bit_count() > above.bit_count():
            j -= 1
            while b[j] != a[i]:
                j -= 1
            pairs.append((i, j))
    return pairs[::-1]


def latest(a: Sequence[str], b: Sequence[str]) -> list[Pair]:
    return [(len(a) - 1 - i, len(b) - 1 - j) for i, j in reversed(earliest(a[::-1], b[::-1]))]


def _rows(a: Sequence[str], b: Sequence[str]) -> Iterator[int]:
    """For each beginning of `a`, an integer with a 0 at each word of `b` that lengthens the subsequence."""
    places: defaultdict[str, int] = defaultdict(int)
    for j, word in enumerate(b):
        places[word] |= 1 << j
    row = ones = (1 << len(b)) - 1
    yield row
    for word in a:
        matched = row & places[word]
        row = ((row + matched) | (row - matched)) & ones
        yield row


def _lengths(a: Sequence[str], b: Sequence[str]) -> list[int]:
    last = deque(_rows(a, b), maxlen=1)[0]
    return list(accumulate((bit == "0" for bit in reversed(f"{last:0{len(b)}b}")), initial=0))
