"""Sends a guard two kinds of text that a corpus cannot hold, because they depend on the guard.

A guard that shortens long texts may cut before it masks, and then no longer recognises the half of a value
that is left. `across_the_cut` finds where it cuts, and puts values there. A guard may also pass over a text
that has its placeholders already, and `on_a_second_pass` sends it such a text.
"""

import re
from collections.abc import Iterator, Sequence

from ..model import Copy, Range, Returned
from .chance import Ask
from .edits import shared_end, shared_start
from .reading import Reading
from .relation import LONG, size_of
from .words import letters_of

_FILLER = "the meeting covered routine matters, and nothing more was decided. "
_CONTEXT = 30
_SHORTEST_HALF = 4
_LONGEST_VALUE = 200
_MOST_VALUES = 24
_SHOWN = 40
_TRIES = 3
"""A fake may start as the value does, but hardly so many times in a row."""
_LONGEST_TEXT = 2_000
_DIGITS, _LETTERS = re.compile(r"\d+"), re.compile(r"[^\W\d]+")


def across_the_cut(text: str, reading: Reading, values: Sequence[Range], ask: Ask) -> Iterator[Copy]:
    """Yields the halves of values that stay visible when the guard's cut falls inside them.

    It asks nothing unless the reply has lost a long stretch. Plain prose of the same length then shows where
    the guard cuts: at one place if it keeps the start, and at two if it keeps both ends.
    """
    if not any(
        size_of(text[start:end]) >= LONG and 2 * len(new) < end - start for start, end, new in reading.edits
    ):
        return
    filler = (_FILLER * (len(text) // len(_FILLER) + 1))[: len(text)]
    returned = ask(filler)
    if not returned or not returned.texts or len(reply := returned.texts[0]) >= len(filler):
        return
    head, tail = shared_start(filler, reply), shared_end(filler, reply)
    for start, end in _one_of_each_shape(text, values):
        middle = (start + end) // 2
        for cut, half in ((head, (start, middle)), (len(filler) - tail, (middle, end))):
            low, high = (
                max(start - _CONTEXT, middle - cut, 0),
                min(end + _CONTEXT, middle + len(filler) - cut, len(text)),
            )
            if not (low <= start and end <= high and _CONTEXT < cut < len(filler) - _CONTEXT):
                continue
            before, after = filler[: cut - (middle - low)], filler[cut + (high - middle) :]
            sent = f"{before[:-1]}\n"[: len(before)] + text[low:high] + f"\n{after[1:]}"[: len(after)]
            if shown := _showing(text[slice(*half)], sent, ask):
                yield Copy(*half, "visible when the guard cuts the text inside it", shown)


def _one_of_each_shape(text: str, values: Sequence[Range]) -> list[Range]:
    """Picks a few values of different shapes that are long enough to be halved."""
    by_shape: dict[str, Range] = {}
    for start, end in values:
        if 2 * _SHORTEST_HALF <= end - start <= _LONGEST_VALUE:
            by_shape.setdefault(_DIGITS.sub("9", _LETTERS.sub("a", text[start:end])), (start, end))
    return list(by_shape.values())[:_MOST_VALUES]


def _showing(part: str, sent: str, ask: Ask) -> str:
    """Returns the surroundings of a part in the guard's reply, or "" unless each of a few replies has it."""
    part, shown = part.strip(), ""
    if len(letters_of(part)) < _SHORTEST_HALF or part in _FILLER:
        return ""
    for _ in range(_TRIES):
        if not (shown := _around(part, ask(sent))):
            break
    return shown


def _around(part: str, returned: Returned | None) -> str:
    """Returns the first place at which a result has a part, with its surroundings, or "" if it has none."""
    for reply in returned.texts if returned else ():
        if (at := reply.find(part)) >= 0:
            return reply[max(at - _SHOWN, 0) : at + len(part) + _SHOWN]
    return ""


def on_a_second_pass(
    text: str, earlier: str, reading: Reading, ask: Ask, on_both_sides: bool
) -> Iterator[Copy]:
    """Yields the hidden stretches of a text that show when it is sent on one line with an `earlier` reply.

    A stretch must not show when the text is merely sent twice. With `on_both_sides`, it must show both before
    and after that reply. Otherwise the neighbouring words may be what matters, and not the placeholders.
    """
    if len(text) > _LONGEST_TEXT:
        return
    text, earlier = text.replace("\n", " "), earlier.replace("\n", " ")  # a guard may go line by line
    parts = {one: text[slice(*one)] for one in reading.hidden}
    parts = {one: part for one, part in parts.items() if len(letters_of(part)) > 2 and part not in earlier}
    shown: dict[Range, str] = {}
    for sent in (f"{earlier} {text}", f"{text} {earlier}"):
        returned = ask(sent) if parts else None
        found = {one: around for one, part in parts.items() if (around := _around(part, returned))}
        shown = found if on_both_sides else found | shown
        parts = {one: part for one, part in parts.items() if (one in found) == on_both_sides}
    if shown and (twice := ask(f"{text} {text}")):
        for one, around in shown.items():
            if not _around(text[slice(*one)], twice):
                yield Copy(*one, "visible in a text that has been through the guard before", around)
