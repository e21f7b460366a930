"""Finds where a short reply differs from its text, word by word and with no knowledge of the guard."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress, count
from operator import ne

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
_SHORT_WORD = re.compile(r"[^\n]{1,8}")


def edits_between(text: str, reply: str) -> list[Edit]:
    """Returns edits that turn a text into a reply. They hold whole words, and no punctuation that stayed.

    For example, `edits_between("Hi (Ann Lee)!", "Hi (<name>)!")` is `[Edit(4, 11, "<name>")]`.
    """
    first = text.rfind(" ", 0, shared_start(text, reply)) + 1
    ending = text[len(text) - shared_end(text[first:], reply[first:]) :]
    last = len(ending) - ending.find(" ") if " " in ending else 0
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


def shared_end(one: str, other: str) -> int:
    """Counts the characters that two strings both end with: `shared_end("Anna", "Donna")` is `3`."""
    return shared_start(one[::-1], other[::-1])
