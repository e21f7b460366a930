"""Finds where a reply differs from its text, with no knowledge of the guard.

`edits_between` compares two short texts word by word. `windows` first cuts two long ones into pairs of short
ones, which is what keeps the time and the memory of a reading linear.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from ..model import Edit
from ..text.characters import HAN_OR_KANA, Translation
from .alignment import Pair, earliest

WINDOW = 3_000
"""Up to this many characters of a text are lined up with the reply at once."""

_INSIDE = r"""[^<>\[\]{}⟦⟧【】«»"*\n]{1,100}"""
BRACKETED = re.compile(
    rf"<+{_INSIDE}>+|\[+{_INSIDE}\]+|\{{+{_INSIDE}\}}+|⟦{_INSIDE}⟧|【{_INSIDE}】|«{_INSIDE}»|\(\({_INSIDE}\)\)"
)
"""This matches what may be a tag, in any brackets."""

_NOT_IN_A_WORD = r"\s!-/:-@\[-`{-~«»“”„‘’‹›…–—•●█■⟦⟧،؛؟।\u3000-\u303f\uff01-\uff0f\uff1a-\uff20"
WORD = re.compile(rf"{HAN_OR_KANA.pattern}|[^{_NOT_IN_A_WORD}{HAN_OR_KANA.pattern[1:-1]}]+")
_LOWER = Translation(lambda one: one.lower() if len(one.lower()) == 1 else one)
_UPPER = Translation(lambda one: one.upper() if len(one.upper()) == 1 else one)
_LONG_WORD = 4
_SHORT_WORD = re.compile(r"[!-~]{1,8}")
_ANCHOR = 24
"""After a difference, two texts are in step again where they share so many characters."""
_MARGIN = 80
"""A window has up to this many unchanged characters on each side, so that each word has its surroundings."""
_MOST_ANCHORS = 4_096
_OVERLAP = 1_000


def edits_between(text: str, reply: str) -> list[Edit]:
    """Returns edits that turn a text into a reply. They hold whole words, and no punctuation that stayed.

    For example, `edits_between("Hi (Ann Lee)!", "Hi (<name>)!")` is `[Edit(4, 11, "<name>")]`.
    """
    first = text.rfind(" ", 0, shared_start(text, reply)) + 1
    shared_end = text[len(text) - shared_start(text[first:][::-1], reply[first:][::-1]) :]
    last = len(shared_end) - shared_end.find(" ") if " " in shared_end else 0
    ours = list(WORD.finditer(text, first, len(text) - last))
    theirs = list(WORD.finditer(_without_new_tags(text, reply), first, len(reply) - last))
    pairs = _drawn_together(_kept_words(ours, theirs), ours, theirs)
    kept = [(ours[i].span(), theirs[j].span()) for i, j in pairs]
    edits, start, low = [], first, first
    for (end, after), (high, beyond) in [*kept, ((len(text) - last, 0), (len(reply) - last, 0))]:
        if (old := text[start:end]) != (new := reply[low:high]):
            head = _shared_punctuation(old, new)
            tail = _shared_punctuation(old[head:][::-1], new[head:][::-1])
            edits.append(Edit(start + head, end - tail, new[head : len(new) - tail]))
        start, low = after, beyond
    return edits


def in_the_case_of(reply: str, text: str) -> str:
    """Puts a text in lower or upper case if a guard has done so with its reply. All offsets stay.

    For example, `in_the_case_of("CALL <NAME> NOW", "Call Ann now")` is `"CALL ANN NOW"`.
    """
    words, new_words = set(text[:WINDOW].split()), set(reply[:WINDOW].split())
    gone, gained = words - new_words, new_words - words
    for table, change in ((_LOWER, str.lower), (_UPPER, str.upper)):
        has_changed = any(change(word) in gained for word in gone if len(word) > 1)
        if has_changed and all(change(word) == word for word in words & new_words):
            return text.translate(table)
    return text


def _without_new_tags(text: str, reply: str) -> str:
    """Blanks the tags that a reply has gained, so that their words do not line up with those of the text."""

    def blanked(tag: re.Match[str]) -> str:
        is_new = tag[0] not in text and reply.count(tag[0][0]) > text.count(tag[0][0])
        return " " * len(tag[0]) if is_new else tag[0]

    return BRACKETED.sub(blanked, reply)


def _kept_words(ours: Sequence[re.Match[str]], theirs: Sequence[re.Match[str]]) -> list[Pair]:
    """Pairs the words that two texts share. A long word counts twice, as a short one may match by chance."""
    first, second = (
        [at for at, word in enumerate(words) for _ in range(1 + (len(word[0]) >= _LONG_WORD))]
        for words in (ours, theirs)
    )
    pairs: list[Pair] = []
    for i, j in earliest([ours[at][0] for at in first], [theirs[at][0] for at in second]):
        if not pairs or (first[i] > pairs[-1][0] and second[j] > pairs[-1][1]):
            pairs.append((first[i], second[j]))
    return pairs


def _drawn_together(
    pairs: list[Pair], ours: Sequence[re.Match[str]], theirs: Sequence[re.Match[str]]
) -> list[Pair]:
    """Moves each pair that stands apart from the one before it up to the next, if the same word stands there.

    Of two equal words, the one that stayed is the one that still has its neighbour.
    """

    def follows(one: Pair, other: Pair) -> bool:
        (i, j), (k, m) = one, other
        if (k, m) != (i + 1, j + 1):
            return False
        gap, new_gap = (
            ours[i].string[ours[i].end() : ours[k].start()],
            theirs[j].string[theirs[j].end() : theirs[m].start()],
        )
        return gap == new_gap

    for at in reversed(range(len(pairs) - 1)):
        (i, j), after = pairs[at], pairs[at + 1]
        moved = after[0] - 1, after[1] - 1
        is_the_same = moved != (i, j) and ours[moved[0]][0] == theirs[moved[1]][0] == ours[i][0]
        if (
            is_the_same
            and follows(moved, after)
            and not (follows(pairs[at - 1], (i, j)) if at else (i, j) == (0, 0))
        ):
            pairs[at] = moved
    return pairs


def joined(text: str, edits: Iterable[Edit]) -> list[Edit]:
    """Joins the edits that have only a short word between them, since an encoding may have that by chance."""
    found: list[Edit] = []
    for edit in edits:
        if found and _SHORT_WORD.fullmatch(text, found[-1].end, edit.start):
            first = found.pop()
            found.append(Edit(first.start, edit.end, first.text + text[first.end : edit.start] + edit.text))
        else:
            found.append(edit)
    return found


def _shared_punctuation(one: str, other: str) -> int:
    """Counts the characters before the first word that two strings both start with."""
    shared = shared_start(one, other)
    return word.start() if (word := WORD.search(one, 0, shared)) else shared


def shared_start(one: str, other: str) -> int:
    """Counts the characters that two strings both start with: `shared_start("Anna", "Anny")` is `3`."""
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))


class Window(NamedTuple):
    """Holds a stretch of a text, and the stretch of the reply that it became."""

    start: int
    end: int
    low: int
    high: int


def windows(text: str, reply: str) -> Iterator[Window]:
    """Yields, in order, stretches that hold all the differences between a text and a reply.

    Differences that lie close together share a window. One that is long, or that has lost much of the text,
    gets a window of its own with no margins, which `blocks` can cut further.
    """
    differences = list(_differences(text, reply))
    current: Window | None = None
    done = 0
    for number, one in enumerate(differences):
        following = differences[number + 1].start if number + 1 < len(differences) else None
        room = (following - one.end) // 2 if following is not None else len(text) - one.end
        margin = _ANCHOR // 2 if is_lopsided(one) else _MARGIN
        before = _up_to_a_space(text[max(done, one.start - margin) : one.start][::-1])
        after = _up_to_a_space(text[one.end : one.end + min(room, margin)])
        wide = Window(one.start - before, one.end + after, one.low - before, one.high + after)
        if current and not is_lopsided(current) and not is_lopsided(wide) and _fit_together(current, wide):
            current = current._replace(end=wide.end, high=wide.high)
        else:
            if current:
                yield current
            current = wide
        done = wide.end
    if current:
        yield current


def is_lopsided(window: Window) -> bool:
    """Tells whether a window is too long to be lined up at once, or its reply has lost most of its text."""
    old, new = window.end - window.start, window.high - window.low
    return max(old, new) > WINDOW or old > 2 * new + 4 * _MARGIN


def _fit_together(first: Window, second: Window) -> bool:
    return second.start - first.end < _MARGIN and not is_lopsided(
        Window(first.start, second.end, first.low, second.high)
    )


def _up_to_a_space(margin: str) -> int:
    """Returns how much of a margin to take so that it ends between two words, or all of it if it has no
    space.
    """
    return last + 1 if (last := max(margin.rfind(" "), margin.rfind("\n"))) >= 0 else len(margin)


def blocks(window: Window) -> Iterator[Window]:
    """Cuts a lopsided window into parts, each with as much of the reply as it can have become.

    Where most of the text is lost, what is left of it is its start or its end, and the rest has no reply.
    Otherwise the reply is shared out evenly, with a wide overlap.
    """
    start, end, low, high = window
    old, new = end - start, high - low
    if new <= _OVERLAP and old > 2 * (reach := new + _MARGIN):
        yield Window(start, start + reach, low, high)
        yield Window(start + reach, end - reach, low, low)
        yield Window(end - reach, end, low, high)
        return
    for at in range(0, old, WINDOW):
        until = min(at + WINDOW, old)
        first, last = (
            at * new // old - _OVERLAP,
            min(until * new // old, at * new // old + 4 * WINDOW) + _OVERLAP,
        )
        yield Window(start + at, start + until, low + max(first, 0), low + min(last, new))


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
