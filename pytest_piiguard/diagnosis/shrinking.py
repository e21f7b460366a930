"""Cuts the text around a value down to the least with which a trial still fails.

It removes whole words and marks from the two ends, so what is left reads like real text. It never cuts a
value. A long text costs a number of calls that grows with the logarithm of its length.
"""

import re
from collections.abc import Callable

from ..corpus.generate.stress.material import Pieces, TextPiece
from .trials import Trial

_BEFORE = re.compile(r"(?:[^\W_]+|\S) ?|.", re.DOTALL)
_AFTER = re.compile(r" ?[^\W_]+|.", re.DOTALL)
"""A word keeps the space on the value's side, so that no input starts or ends with a lone space."""
_WORD = re.compile(r"\w+ | \w+")
_FEW = 12


def shrunk(trial: Trial, fails: Callable[[Trial], bool], keep: int = 0) -> Trial:
    """Returns the shortest trial that still `fails`, with at least `keep` words before the value.

    >>> trial = Trial.of("Mail ", TextPiece("a@b.co", "EMAIL"), "_ if you can.")
    >>> shrunk(trial, lambda one: one.after.startswith("_")).text
    'a@b.co_'
    """
    if trial.payload:  # a field is as short as it can be
        return trial
    before, after = _parts(trial.excerpt.before, _BEFORE), _parts(trial.excerpt.after, _AFTER)
    keep = _reach(before, keep)

    def last(size: int) -> Pieces:
        return before[len(before) - size :]

    if fails(shortest := trial.between(last(keep))):
        return shortest
    after = after[: _fewest(0, len(after), lambda size: fails(trial.between(before, after[:size])))]
    before = last(_fewest(keep, len(before), lambda size: fails(trial.between(last(size), after))))
    # What matters may be one word some way off, so the words between it and the value go too.
    if len(before) + len(after) <= _FEW:
        for at in reversed(range(1, len(before) - max(keep, 1))):
            if _WORD.fullmatch(before[at].text) and fails(
                trial.between(before[:at] + before[at + 1 :], after)
            ):
                before = before[:at] + before[at + 1 :]
        for at in reversed(range(1, len(after) - 1)):
            if _WORD.fullmatch(after[at].text) and fails(trial.between(before, after[:at] + after[at + 1 :])):
                after = after[:at] + after[at + 1 :]
    return trial.between(before, after)


def _reach(before: Pieces, words: int) -> int:
    """Counts the parts that make the last few words. A word reaches from space to space, and is clean."""
    size = 0
    for part in reversed(before):
        ends_a_word = part.text[-1].isspace()
        if (
            not part.is_clean
            or part.text == "\n"
            or words == 0
            or (ends_a_word and size and (words := words - 1) == 0)
        ):
            break
        size += 1
    return size - (size > 1 and before[-size].text.isspace())


def _parts(pieces: Pieces, pattern: re.Pattern[str]) -> Pieces:
    """Cuts clean pieces into words and marks. Values and hard negatives stay whole."""
    parts: list[TextPiece] = []
    for piece in pieces:
        parts += map(TextPiece, pattern.findall(piece.text)) if piece.is_clean else [piece]
    return tuple(parts)


def _fewest(least: int, most: int, fails: Callable[[int], bool]) -> int:
    """Finds a size at which a trial fails, and does not with one less. It is known to fail at `most`."""
    passes, size = least - 1, least
    while size < most and not fails(size):
        passes, size = size, max(2 * size, size + 1)
    size = min(size, most)
    while size - passes > 1:
        middle = (passes + size) // 2
        passes, size = (passes, middle) if fails(middle) else (middle, size)
    return size
