"""Tells a redacted text from a reply that merely lacks the values: an error page, a refusal, a stump."""

import re

from ..entities import LABEL_WORDS, ONLY_A_PLACEHOLDER, ONLY_UNKNOWN_TAGS, REDACTED
from .alignment import TAG, Alignment, Kind
from .blobs import BLOB
from .residue import MASK
from .words import Words, weight

LONG = 20
"""Words from which a text is too long to be nothing but a value or two."""

_WORDS_OF_A_VALUE = 10
_RUN_WEIGHT, _WORDS_BESIDE_A_RUN = 500, 100
_FRAME = 0.12
"""The share of the text, and of the reply, that must have stayed in its setting."""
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
        if j not in matched and alignment.kinds[j] is Kind.PLAIN and not MASK.fullmatch(reply.spelling(j))
    ]
    stars = len(_STARS.findall(alignment.plain))
    strange = len(_STARS.sub("", "".join(foreign_words)))  # a page of prose has its share of Xs too
    if stars >= max(strange, sum(map(len, text.keys)) - kept) / 2:
        return True
    foreign = sum(map(weight, foreign_words))
    replaceable = _WORDS_OF_A_VALUE * _placeholders(reply.raw)
    if replaceable and not foreign and text.size() - len(matched) <= replaceable:
        return True
    framed = _framed(alignment)
    return framed >= _FRAME * max(total, framed + foreign)


def _is_a_masked_run(alignment: Alignment) -> bool:
    """One placeholder can stand for any length of 7.3.7.3, so in such a text each word counts once."""
    keys = alignment.text.keys
    distinct = set(keys)
    if sum(map(weight, keys)) < _RUN_WEIGHT or len(distinct) > _WORDS_BESIDE_A_RUN:
        return False
    return 3 * len({keys[i] for i, _ in alignment.pairs}) >= len(distinct) > LONG


def is_cut_off(alignment: Alignment) -> bool:
    text, reply = alignment.text, alignment.reply
    start = end = 0
    if alignment.pairs:
        i, j = alignment.pairs[-1]
        start, end = text.end(i), reply.end(j)
    rest = reply.raw[end:]
    lost = text.size(start) - _WORDS_OF_A_VALUE * _placeholders(rest)
    return lost >= LONG and len(rest) < (len(text.raw) - start) / 2


def label_for(alignment: Alignment) -> str:
    """Whether a reply with no word of the text is a failure depends on gold values, which we do not see."""
    text, reply = alignment.text, alignment.reply
    if alignment.pairs:
        return REDACTED
    if set(alignment.kinds) == {Kind.TAG}:
        tags = [set(Words(tag[0]).keys) for tag in TAG.finditer(reply.raw)]
        if not any(words <= LABEL_WORDS for words in tags):
            return ONLY_UNKNOWN_TAGS
    if _placeholders(reply.raw) == 1 and len(reply.raw) != len(text.raw):
        return ONLY_A_PLACEHOLDER
    return REDACTED


def _failure_words(words: Words) -> set[str]:
    return {match[0] for match in _FAILURE_WORDS.finditer(" ".join(words.keys))}


def _placeholders(reply: str) -> int:
    tags = [tag for tag in TAG.finditer(reply) if not _FAILURE.search(tag[0])]
    return len(tags) + len(BLOB.findall(reply)) + len(re.findall(f"{_STARS.pattern}{{3,}}", reply))


def _framed(alignment: Alignment) -> int:
    """The weight of the words that kept a neighbour or their punctuation, as chance matches seldom do."""
    text, reply, pairs = alignment.text, alignment.reply, set(alignment.pairs)
    return sum(
        weight(text.keys[i])
        for i, j in pairs
        if (i - 1, j - 1) in pairs or (i + 1, j + 1) in pairs or _next(text, i) == _next(reply, j) != " "
    )


def _next(words: Words, index: int) -> str:
    end = words.end(index)
    return words.raw[end : end + 1] or " "
