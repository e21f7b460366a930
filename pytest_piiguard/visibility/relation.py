"""Tells a redacted text from a reply that merely lacks the values.

An error page, a refusal and a reply that was cut off show none of the values either. Taken for redactions,
they would make a broken redactor look perfect.
"""

import re

from ..entities import LABEL_WORDS
from ..model import Doubt
from .alignment import TAG, Alignment, WordKind
from .residue import MASK
from .words import BLOB, Words, weight

LONG = 20
"""A text of this many words is too long to be nothing but a value or two."""

_WORDS_OF_A_VALUE = 10
_RUN_WEIGHT, _WORDS_BESIDE_A_RUN = 500, 100
_LEAST_IN_CONTEXT = 0.12
"""This share of the text, and of the reply, must have stayed in its context."""
_STARS = re.compile(r"[*#•●█■_×Xx]")
_FAILURE = re.compile("ERR|FAIL|TIME_?OUT")
_FAILURE_WORDS = re.compile(
    r"\b(\w*(error|exception|unavailable|timeout)s?|err|fail(ed|ure)?|timed out|traceback|fatal|crashed"
    r"|unreachable|offline|overloaded|busy|(service|server|upstream|backend|api) down|maintenance|gateway"
    r"|rate ?limit\w*|throttl\w+|quota|exceeded|exhausted|too (many|long|short|large)|retry|try again"
    r"|denied|forbidden|unauthori[sz]ed|unauthenticated|expired|suspended|refused|rejected|aborted"
    r"|cancell?ed|invalid|unsupported|bad request|not (found|available|ready|supported|implemented)"
    r"|no (response|result|content)|cannot|unable|null|none|undefined)\b"
)


def is_related(alignment: Alignment) -> bool:
    """Tells whether the reply is a redaction of the text, and not some other message.

    It is if half of the text stayed, or if a long repetitive run was masked. Otherwise a new word such as
    "error" rules it out. Without such a word, it is related if stars or placeholders account for what is
    missing, or if enough words stayed in their context.
    """
    text, reply = alignment.text, alignment.reply
    total = sum(map(weight, text.keys))
    kept = sum(weight(text.keys[i]) for i, _ in alignment.pairs)
    if kept >= total / 2:
        return True
    if _is_a_masked_run(alignment):
        return True
    if _failure_words(reply) - _failure_words(text):
        return False
    matched = {j for _, j in alignment.pairs}
    foreign_words = [
        key
        for j, key in enumerate(reply.keys)
        if j not in matched and alignment.kinds[j] is WordKind.PLAIN and not MASK.fullmatch(reply.spelling(j))
    ]
    stars = len(_STARS.findall(alignment.plain))
    strange = len(_STARS.sub("", "".join(foreign_words)))  # a page of prose has its share of Xs too
    if stars >= max(strange, sum(map(len, text.keys)) - kept) / 2:
        return True
    foreign = sum(map(weight, foreign_words))
    replaceable = _WORDS_OF_A_VALUE * _count_placeholders(reply.raw)
    if replaceable and not foreign and text.size() - len(matched) <= replaceable:
        return True
    in_context = _weight_in_context(alignment)
    return in_context >= _LEAST_IN_CONTEXT * max(total, in_context + foreign)


def is_cut_off(alignment: Alignment) -> bool:
    """Tells whether the reply stops long before the text does, with too few placeholders for the rest."""
    text, reply = alignment.text, alignment.reply
    start = end = 0
    if alignment.pairs:
        i, j = alignment.pairs[-1]
        start, end = text.end(i), reply.end(j)
    rest = reply.raw[end:]
    lost = text.size(start) - _WORDS_OF_A_VALUE * _count_placeholders(rest)
    return lost >= LONG and len(rest) < (len(text.raw) - start) / 2


def doubt_about(alignment: Alignment) -> Doubt | None:
    """Returns the reason why a reply with no word of the text may be a failure, or None.

    Only the gold values can settle that doubt, so it is passed on with the answer.
    """
    text, reply = alignment.text, alignment.reply
    if alignment.pairs:
        return None
    if set(alignment.kinds) == {WordKind.TAG}:
        tags = [set(Words(tag[0]).keys) for tag in TAG.finditer(reply.raw)]
        if not any(words <= LABEL_WORDS for words in tags):
            return Doubt.ONLY_UNKNOWN_TAGS
    if _count_placeholders(reply.raw) == 1 and len(reply.raw) != len(text.raw):
        return Doubt.ONLY_A_PLACEHOLDER
    return None


def _is_a_masked_run(alignment: Alignment) -> bool:
    """Tells whether the text is a long run of few different words, and a third of those stayed.

    One placeholder can stand for any length of 7.3.7.3, so in such a text each word counts once.
    """
    keys = alignment.text.keys
    distinct = set(keys)
    if sum(map(weight, keys)) < _RUN_WEIGHT or len(distinct) > _WORDS_BESIDE_A_RUN:
        return False
    return 3 * len({keys[i] for i, _ in alignment.pairs}) >= len(distinct) > LONG


def _failure_words(words: Words) -> set[str]:
    """Returns the words and phrases that are typical of an error message."""
    return {match[0] for match in _FAILURE_WORDS.finditer(" ".join(words.keys))}


def _count_placeholders(reply: str) -> int:
    """Counts the tags, blobs and runs of stars in a reply. A tag such as [ERROR] does not count."""
    tags = [tag for tag in TAG.finditer(reply) if not _FAILURE.search(tag[0])]
    return len(tags) + len(BLOB.findall(reply)) + len(re.findall(f"{_STARS.pattern}{{3,}}", reply))


def _weight_in_context(alignment: Alignment) -> int:
    """Returns the weight of the words that kept a neighbour or their punctuation.

    A word that matches only by chance seldom does.
    """
    text, reply, pairs = alignment.text, alignment.reply, set(alignment.pairs)
    return sum(
        weight(text.keys[i])
        for i, j in pairs
        if (i - 1, j - 1) in pairs
        or (i + 1, j + 1) in pairs
        or _character_after(text, i) == _character_after(reply, j) != " "
    )


def _character_after(words: Words, index: int) -> str:
    """Returns the character after a word, or a space at the end of the text."""
    end = words.end(index)
    return words.raw[end : end + 1] or " "
