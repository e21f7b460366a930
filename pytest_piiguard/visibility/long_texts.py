"""Compares a long or a shortened reply with its text, in time and memory that are linear in their length.

The two are walked side by side. Where they differ, the walk goes on from the nearest place at which they are
in step again, and what lies between becomes a *window* that `comparing` can read.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from ..model import Doubt, Edit, Range
from ..text.offsets import united
from .alignment import Alignment
from .changes import Changes, with_letters
from .comparing import by_words, exactly
from .edits import WINDOW, WORD, shared_start
from .placeholders import Kind, Style, starred
from .relation import is_related
from .words import keys_of

_ANCHOR = 24
"""After a difference, two texts are in step again where they share so many characters."""
_MARGIN = 80
"""A window has up to this many unchanged characters on each side, so that each word has its surroundings."""
_MOST_ANCHORS = 4_096
_OVERLAP = 1_000


class Window(NamedTuple):
    """Holds a stretch of a text, and the stretch of the reply that it became."""

    start: int
    end: int
    low: int
    high: int


def is_short(text: str, reply: str) -> bool:
    """Tells whether a text and its reply can be lined up at once."""
    return not _is_lopsided(Window(0, len(text), 0, len(reply)))


def by_windows(text: str, reply: str, style: Style) -> Changes:
    """Reads a reply window by window."""
    windows = list(_windows(text, reply))
    changed = sum(one.end - one.start for one in windows)
    if 2 * changed > len(text) and not _has_a_related_end(text, reply, style):
        return Changes(doubt=Doubt.UNRELATED)
    hidden: list[Range] = []
    edits, written, unexplained = list[Edit](), list[Edit](), list[Edit]()
    moved: list[str] = []
    for window in windows:
        start, is_lopsided = window.start, _is_lopsided(window)
        own = _read_window(text[start : window.end], reply[window.low : window.high], style, is_lopsided)
        hidden += [(start + first, start + last) for first, last in own.hidden]
        edits += _shifted(own.edits, start)
        written += _shifted(own.written, start)
        unexplained += _shifted(own.unexplained, start)
        moved += own.moved
        # A word may have gone to another window. Among many fakes, though, any word stands somewhere.
        if is_lopsided or (len(windows) > 1 and not style.writes_fakes):
            moved += [edit.text for edit in own.unexplained]
    return Changes(united(hidden), edits, written, unexplained, moved)


def _has_a_related_end(text: str, reply: str, style: Style) -> bool:
    """Tells whether the start or the end of a reply is a redaction of that of a long text."""
    size = min(WINDOW, max(2 * len(reply), WINDOW // 10))
    for old, new in ((text[:size], reply[:WINDOW]), (text[-size:], reply[-WINDOW:])):
        known = [one for one in style.placeholders_in(old, new) if one.kind is not Kind.GUESSED]
        alignment = Alignment(old, starred(new, known))
        if (alignment.pairs or known or len(reply) > WINDOW) and is_related(alignment, style):
            return True
    return False


def _read_window(text: str, reply: str, style: Style, is_lopsided: bool) -> Changes:
    """Reads one window. A lopsided one is read in blocks, and makes a single edit."""
    placeholders = style.placeholders_in(text, reply)
    if changes := exactly(text, reply, style, placeholders):
        return changes
    if not is_lopsided:
        return by_words(text, reply, style, placeholders, is_all=False)
    if len(reply) > _OVERLAP and (hidden := _missing_words(text, reply)):
        return Changes(hidden, [Edit(0, len(text), reply)])
    hidden = list[Range]()
    for start, end, low, high in _blocks(len(text), len(reply)):
        if keys_of(new := reply[low:high]):
            old = text[start:end]
            own = by_words(old, new, style, style.placeholders_in(old, new), is_all=False)
            hidden += [(start + first, start + last) for first, last in own.hidden]
        else:
            hidden.append((start, end))
    rest = style.without_constants(reply)
    written = [Edit(0, len(text), rest)] if keys_of(rest) else []
    return Changes(list(with_letters(text, united(hidden))), [Edit(0, len(text), reply)], written, written)


def _missing_words(text: str, reply: str) -> list[Range]:
    """Returns the runs of words that a reply has nowhere, or nothing if it has any word of its own."""
    kept = set(WORD.findall(reply))
    if not kept.issubset(WORD.findall(text)):
        return []
    runs = (
        list(run)
        for is_kept, run in groupby(WORD.finditer(text), lambda word: word[0] in kept)
        if not is_kept
    )
    return [(run[0].start(), run[-1].end()) for run in runs]


def _blocks(old: int, new: int) -> Iterator[Window]:
    """Cuts a window of these two lengths into parts, each with as much of the reply as it can have become.

    Where most of the text is lost, what is left of it is its start or its end, and the rest has no reply.
    Otherwise the reply is shared out evenly, with a wide overlap.
    """
    if new <= _OVERLAP and old > 2 * (reach := new + _MARGIN):
        yield from (
            Window(0, reach, 0, new),
            Window(reach, old - reach, 0, 0),
            Window(old - reach, old, 0, new),
        )
        return
    for start in range(0, old, WINDOW):
        end, low = min(start + WINDOW, old), start * new // old
        high = min(end * new // old, low + 4 * WINDOW)
        yield Window(start, end, max(low - _OVERLAP, 0), min(high + _OVERLAP, new))


def _shifted(edits: Iterable[Edit], by: int) -> list[Edit]:
    return [Edit(start + by, end + by, new) for start, end, new in edits]


def _windows(text: str, reply: str) -> Iterator[Window]:
    """Yields, in order, stretches that hold all the differences between a text and a reply.

    Differences that lie close together share a window. One that is long, or that has lost much of the text,
    gets a window of its own with no margins, which `_blocks` can cut further.
    """
    differences = list(_differences(text, reply))
    current: Window | None = None
    done = 0
    for number, one in enumerate(differences):
        following = differences[number + 1].start if number + 1 < len(differences) else None
        room = (following - one.end) // 2 if following is not None else len(text) - one.end
        margin = _ANCHOR // 2 if _is_lopsided(one) else _MARGIN
        before = _up_to_a_space(text[max(done, one.start - margin) : one.start][::-1])
        after = _up_to_a_space(text[one.end : one.end + min(room, margin)])
        wide = Window(one.start - before, one.end + after, one.low - before, one.high + after)
        if current and not _is_lopsided(current) and not _is_lopsided(wide) and _fit_together(current, wide):
            current = current._replace(end=wide.end, high=wide.high)
        else:
            if current:
                yield current
            current = wide
        done = wide.end
    if current:
        yield current


def _is_lopsided(window: Window) -> bool:
    """Tells whether a window is too long to be lined up at once, or its reply has lost most of its text."""
    old, new = window.end - window.start, window.high - window.low
    return max(old, new) > WINDOW or old > 2 * new + 4 * _MARGIN


def _fit_together(first: Window, second: Window) -> bool:
    return second.start - first.end < _MARGIN and not _is_lopsided(
        Window(first.start, second.end, first.low, second.high)
    )


def _up_to_a_space(margin: str) -> int:
    """Returns how much of a margin to take so that it ends between two words, if it has two."""
    return last + 1 if (last := max(margin.rfind(" "), margin.rfind("\n"))) >= 0 else len(margin)


def _differences(text: str, reply: str) -> Iterator[Window]:
    """Yields the stretches in which two texts differ, each ending where they are next in step."""
    start = low = 0
    while True:
        size = _ANCHOR
        while True:  # in growing steps, so that a near difference costs little and a far one few rounds
            shared = shared_start(text[start : start + size], reply[low : low + size])
            start, low = start + shared, low + shared
            if shared < size:
                break
            size *= 2
        if start == len(text) and low == len(reply):
            return
        end, high = _next_in_step(text, start, reply, low)
        yield Window(start, end, low, high)
        start, low = end, high


def _next_in_step(text: str, start: int, reply: str, low: int) -> tuple[int, int]:
    """Returns the nearest offsets from which a text and a reply share a long run, or else their ends."""
    reach = 4 * _ANCHOR
    while True:
        anchors: dict[str, int] = {}
        last = min(low + reach, len(reply) - _ANCHOR)
        for at in range(low, last + 1, 1 + (last - low) // _MOST_ANCHORS if last > low else 1):
            anchors.setdefault(reply[at : at + _ANCHOR], at)
        nearest: tuple[int, int] | None = None
        for at in range(start, min(start + reach, len(text))) if anchors else ():
            if nearest and at + low >= sum(nearest):
                break
            found = anchors.get(text[at : at + _ANCHOR])
            if found is not None and (nearest is None or at + found < sum(nearest)):
                nearest = at, found
        if nearest:
            return nearest
        if start + reach >= len(text) and low + reach >= len(reply):
            return len(text), len(reply)
        reach *= 4
