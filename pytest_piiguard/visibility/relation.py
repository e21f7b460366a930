"""Tells a redacted text from a reply that merely lacks the values.

An error page and a refusal show none of the values either. Taken for redactions, they would make a broken
redactor look perfect. No guard can be asked which of its replies are errors, so this is the one place that
goes by words.
"""

import re
from collections.abc import Sequence

from ..entities import LABEL_WORDS
from ..model import Doubt, Edit
from .alignment import TAG, Alignment, WordKind
from .edits import BRACKETED, shared_end, shared_start
from .placeholders import Kind, Placeholder, Style
from .residue import MASK
from .words import BLOB, Words, keys_of, prose_words, weight

LONG = 20
"""A text of this many words is too long to be nothing but a value or two."""

WORDS_OF_A_VALUE = 10
_LEAST_SURVIVING = 30
"""A reply that is cut short must have this many letters of the text."""
_ENOUGH = 4_000
"""So many characters are enough to tell whether a text is long."""
_RUN_WEIGHT, _WORDS_BESIDE_A_RUN = 500, 100
_LEAST_IN_CONTEXT = 0.12
"""This share of the text, and of the reply, must have stayed in its context."""
SCRUBBED = re.compile(
    r"[<\[{(*]*(?:filtered|redacted|masked|scrubbed|hidden|removed)[>\]})*]*|\*{3,}|<None>", re.I
)
"""This matches what the usual scrubbers leave of a field that they hide whole. The last is Presidio's."""
_ONE_WORD = re.compile("[!-~]+")
_STARS = re.compile(r"[*#•●█■_×Xx]")
_FAILURE = re.compile("ERR|FAIL|TIME_?OUT")
_FAILURE_WORDS = re.compile(
    r"\b(\w*(error|exception|unavailable|timeout)s?|err|fail(ed|ure)?|timed out|traceback|fatal|crashed"
    r"|unreachable|offline|overloaded|busy|(service|server|upstream|backend|api) down|maintenance|gateway"
    r"|rate ?limit\w*|throttl\w+|quota|exceeded|exhausted|too (many|long|short|large)|retry|try again"
    r"|denied|forbidden|unauthori[sz]ed|unauthenticated|expired|suspended|refused|rejected|aborted"
    r"|cancell?ed|invalid|unsupported|bad request|not (found|available|ready|supported|implemented)"
    r"|no (response|result|content)|cannot|unable|null|none|undefined|connection reset|temporarily"
    r"|object object|at 0x\w+|fehler|erreur|errore|erro|blad|nicht erreichbar|niedostepn\w+|50[0-4])\b"
)


def is_related(alignment: Alignment, style: Style) -> bool:
    """Tells whether the reply is a redaction of the text, and not some other message.

    It is if half of the text stayed, if a long repetitive run was masked, or if it is the start of the text.
    Otherwise a new word such as "error" rules it out. Without such a word, it is related if stars or
    placeholders account for what is missing, or if enough words stayed in their context. From a guard that
    passes other texts, it is enough that the text's first and last word stayed, or that the text may be one
    value.
    """
    text, reply = alignment.text, alignment.reply
    total = sum(map(weight, text.keys))
    kept = sum(weight(text.keys[i]) for i, _ in alignment.pairs)
    if kept >= total / 2:
        return True
    if _is_a_masked_run(alignment) or _is_the_start(alignment, kept):
        return True
    if _failure_words(reply.keys) - _failure_words(text.keys):
        return False
    if style.passes_text and (
        _has_both_ends(alignment) if alignment.pairs else size_of(text.raw) <= WORDS_OF_A_VALUE
    ):
        return True
    if style.passes_text and _is_one_token_for_one_value(text.raw, reply.raw):
        return True
    matched = {j for _, j in alignment.pairs}
    foreign_words = [
        key
        for j, key in enumerate(reply.keys)
        if j not in matched and alignment.kinds[j] is WordKind.PLAIN and not MASK.fullmatch(reply.spelling(j))
    ]
    stars = len(_STARS.findall(alignment.plain))
    if (
        style.passes_text and (matched or stars) and foreign_words in ([], reply.keys[-1:])
    ):  # a cut splits a word
        return True
    strange = len(_STARS.sub("", "".join(foreign_words)))  # a page of prose has its share of Xs too
    if stars >= max(strange, sum(map(len, text.keys)) - kept) / 2:
        return True
    foreign = sum(map(weight, foreign_words))
    replaceable = WORDS_OF_A_VALUE * _count_placeholders(reply.raw)
    if replaceable and not foreign and size_of(text.raw) - len(matched) <= replaceable:
        return True
    in_context = _weight_in_context(alignment)
    return in_context >= _LEAST_IN_CONTEXT * max(total, in_context + foreign)


def _is_the_start(alignment: Alignment, kept: int) -> bool:
    """Tells whether a reply is mostly words of the text, with no word of failure before the first."""
    keys = alignment.reply.keys
    if kept < max(_LEAST_SURVIVING, sum(map(weight, keys)) / 2):
        return False
    return not _failure_words(keys[: alignment.pairs[0][1]])


def _is_one_token_for_one_value(text: str, reply: str) -> bool:
    """Tells whether a reply is the text with a few words in one place replaced by a string with no space."""
    start = shared_start(text, reply)
    end = shared_end(text[start:], reply[start:])
    old, new = text[start : len(text) - end], reply[start : len(reply) - end]
    return size_of(old) <= WORDS_OF_A_VALUE and len(new.split()) <= 1


def _has_both_ends(alignment: Alignment) -> bool:
    last = len(alignment.text) - 1, len(alignment.reply) - 1
    return alignment.pairs[:1] == [(0, 0)] and alignment.pairs[-1] == last


def tells_of_failure(new: str, text: str) -> bool:
    """Tells whether a string has a word such as "error" that the text lacks."""
    found = _failure_words(keys_of(new))
    return bool(found and found - _failure_words(keys_of(text[:_ENOUGH])))


def is_scrubbed_whole(text: str, reply: str, style: Style) -> bool:
    """Tells whether a reply is a placeholder for all of a text, as `[Scrubbed due to 'password']` is.

    The config may say so. Otherwise the guard must pass other texts, and never be seen to replace only a part
    of one: from any other guard, such a reply may as well be an error message.
    """
    if len(reply) > _ENOUGH:
        return False
    if style.is_given(reply):
        return True
    looks_like_one = BRACKETED.fullmatch(reply) or SCRUBBED.fullmatch(reply)
    has_the_same_ends = (text[:1], text[-1:]) == (reply[:1], reply[-1:])  # then the brackets are the text's
    is_its_way = style.passes_text and not style.writes_in_place
    return bool(is_its_way and looks_like_one and not has_the_same_ends and not tells_of_failure(reply, text))


def is_one_word(text: str) -> bool:
    """Tells whether a text has no space in it, as a URL has none, and so may rightly be replaced whole."""
    return _ONE_WORD.fullmatch(text.strip()) is not None


def size_of(text: str) -> int:
    """Estimates the number of words of prose in a text, as far as that matters here."""
    return prose_words(text[:_ENOUGH])


def is_cut_off(text: str, reply: str, last: Edit, placeholders: Sequence[Placeholder]) -> bool:
    """Tells whether a reply's last edit drops the end of the text, with too few placeholders for so much."""
    start, end, new = last
    if 2 * len(new) >= end - start or keys_of(text[end : end + _ENOUGH]):
        return False
    in_the_reply = len(reply) - len(new) - (len(text) - end)
    count = max(sum(one.start >= in_the_reply for one in placeholders), _count_placeholders(new[:_ENOUGH]))
    return size_of(text[start:end]) - WORDS_OF_A_VALUE * count >= LONG


def doubt_about(text: str, reply: str, placeholders: Sequence[Placeholder], style: Style) -> Doubt | None:
    """Returns the reason why a reply that hides all of a text may be a failure, or None.

    Only the gold values can settle that doubt, so it is passed on with the answer.
    """
    count = max(len(placeholders), _count_placeholders(reply))
    if len(reply) == len(text) and _STARS.search(reply) and not BRACKETED.search(reply):
        return None  # no error message fits a text character for character
    if style.passes_text and style.writes(reply):  # it writes the same for a single value
        return None
    if tells_of_failure(reply, text) and not (style.writes_fakes and size_of(reply) >= WORDS_OF_A_VALUE):
        return Doubt.UNRELATED
    if style.passes_text and is_one_word(text):
        return None
    if size_of(text) > WORDS_OF_A_VALUE * max(count, 1):
        return Doubt.ONLY_A_PLACEHOLDER if style.writes_fakes and reply.strip() else Doubt.UNRELATED
    is_known = any(
        one.kind is not Kind.GUESSED or set(keys_of(one.filling)) <= LABEL_WORDS for one in placeholders
    )
    if is_known or (count and not placeholders):
        return Doubt.ONLY_A_PLACEHOLDER if count == 1 else None
    return Doubt.ONLY_UNKNOWN_TAGS


def _is_a_masked_run(alignment: Alignment) -> bool:
    """Tells whether the text is a long run of few different words, and a third of those stayed.

    One placeholder can stand for any length of 7.3.7.3, so in such a text each word counts once.
    """
    keys = alignment.text.keys
    distinct = set(keys)
    if sum(map(weight, keys)) < _RUN_WEIGHT or len(distinct) > _WORDS_BESIDE_A_RUN:
        return False
    return 3 * len({keys[i] for i, _ in alignment.pairs}) >= len(distinct) > LONG


def _failure_words(keys: Sequence[str]) -> set[str]:
    """Returns the words and phrases that are typical of an error message."""
    return {match[0] for match in _FAILURE_WORDS.finditer(" ".join(keys))}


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
