"""Finds the long start and end that a reply shares with its text, so that they need not be lined up."""

from os.path import commonprefix

_LEAST = 8_000
"""Fewer shared characters than these are lined up like the rest."""
_MARGIN = 1_000
"""What is kept of each, so that every changed word has its surroundings."""


def unchanged_ends(text: str, reply: str) -> tuple[int, int]:
    """How many characters can be left off each end of both: `unchanged_ends("a b", "a *")` is `(0, 0)`."""
    if min(len(text), len(reply)) < _LEAST:
        return 0, 0
    head = _shared(text, reply)
    tail = _shared(text[head:][::-1], reply[head:][::-1])
    if head + tail < max(_LEAST, len(text) / 2):
        return 0, 0
    return max(head - _MARGIN, 0), max(tail - _MARGIN, 0)


def _shared(first: str, second: str) -> int:
    return len(commonprefix([first, second]))  # noqa: RUF071  (by character is what is wanted)
