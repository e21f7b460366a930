"""Learns how a guard writes, from its results for some texts.

Something is the guard's own if it stands in for several different values, and they do not have it. That needs
no list of words, and holds for any case, language or brackets.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from ..entities import GROUP_OF
from ..model import Returned
from ..text.characters import is_telling
from ..text.escapes import without_added_escapes
from .alignment import Alignment
from .edits import BRACKETED, WINDOW, edits_between, in_the_case_of, shared_end, shared_start
from .placeholders import PIECE, Style, is_telling_filling
from .relation import is_related
from .words import keys_of, letters_of

_SEVERAL = 3
"""A placeholder must be seen for this many different values."""
_MOST = 0.85
"""This share of a frame's fillings must be alike. The others are neighbours that were taken for one."""
_LONGEST = 200
_SHORTEST_TOKEN = 6
"""A filling with no word before it must be this long."""

_WORD = re.compile(r"[^\W_]+=*")
_NUMBERED_WORD = re.compile(r"([^\W\d_]{2,})\d+")
_APART = re.compile(r"[\s,;|]")
_USER_NAME = re.compile(r"[a-z]{3,}[0-9]*")
_COUNTER = re.compile("[0-9]{1,7}")
_BASE64 = "A-Za-z0-9+/_-"
_ONE_TOKEN = re.compile(rf"(?=.*[a-z])(?=.*[A-Z])[{_BASE64}]+=*")
_ALPHABETS = ("0-9", "0-9a-f", "0-9A-F", "0-9a-f-", "0-9./:-", "a-z0-9", "A-Z0-9", "A-Za-z0-9", f"={_BASE64}")
"""A filling is drawn from the first of these that has all of its characters."""
_ENTITY_NAMES = {
    re.compile(rf"(?<![A-Za-z])(?:{'|'.join(names)})(?![A-Za-z])"): names
    for names in (
        sorted(map(spell, GROUP_OF), key=len, reverse=True) for spell in (str.upper, str.lower, str.title)
    )
}
"""This has the names of the entities in each letter case, under an expression that finds one."""


class Exchange(NamedTuple):
    """Holds a text, and what came out of the guard for it."""

    text: str
    returned: Returned


class _Frame(NamedTuple):
    """Holds what stands before and after the part of a replacement that may vary."""

    before: str
    after: str


def learn(exchanges: Sequence[Exchange], style: Style) -> Style:
    """Adds what some exchanges show to a style.

    >>> seen = [Exchange(f"Call {name} now.", Returned(["Call anyone now."])) for name in ("Al", "Bo", "Cy")]
    >>> learn(seen, Style()).constants
    ['anyone']
    """
    pairs = [
        (in_the_case_of(reply, text), without_added_escapes(text, reply))
        for text, returned in exchanges
        for reply in dict.fromkeys(returned.texts)
    ]
    whole = {_first_word(reply) for text, reply in pairs if reply != text and BRACKETED.fullmatch(reply)}
    times = Counter(reply for _, reply in set(pairs))  # what answers several texts alike is a message
    redactions = [
        (text, reply) for text, reply in pairs if times[reply] == 1 and _is_a_redaction(text, reply)
    ]
    replaced: defaultdict[str, set[str]] = defaultdict(set)
    texts: dict[str, str] = {}
    for text, reply in redactions:
        for start, end, new in edits_between(text, reply):
            if keys_of(text[start:end]) and 0 < len(new.strip()) <= _LONGEST:
                replaced[new.strip()].add(text[start:end])
                texts[new.strip()] = text
    constants = {*_constants(replaced, [reply for _, reply in redactions]), *_glued_constants(replaced)}
    style = replace(
        style,
        constants=sorted({*constants, *_for_other_entities(constants)}),
        frames=[*_repeats(replaced), *dict.fromkeys(_frames(replaced))],
        answers_alike=len(times) == 1 < times.total(),
        own_pieces=_own_pieces(exchanges),
        passes_text=bool(redactions) or any(text == reply for text, reply in pairs),
        writes_in_place=any(_first_word(new) not in whole for new in replaced)
        or bool(redactions and not replaced),
    )
    fakes = [new for new, text in texts.items() if style.is_a_fake(new, text)]
    return replace(style, writes_fakes=len(fakes) >= max(_SEVERAL, sum(map(len, replaced.values())) / 8))


def _is_a_redaction(text: str, reply: str) -> bool:
    """Tells whether a reply has changed a text and kept some of it, so that no error message is learned."""
    if reply == text or max(len(text), len(reply)) > WINDOW or BRACKETED.fullmatch(reply):
        return False
    alignment = Alignment(text, reply)
    return bool(alignment.pairs) and is_related(alignment, Style())


def _first_word(string: str) -> str:
    return "".join(keys_of(string)[:1])


def _constants(replaced: Mapping[str, set[str]], replies: Sequence[str]) -> Iterator[str]:
    """Yields the strings that stood in for several values.

    Where john.doe@mail.com replaced an address that ends in .com, only john.doe@mail seems new. So a string
    that always has the same words beside it gives way to the longer one, or to none if that was never seen
    new.
    """
    for new, olds in replaced.items():
        if not _is_constant(new, olds) or _has_an_end_of(new, olds):
            continue
        around = [reply.partition(new) for reply in replies if new in reply]
        before = _shared_words([one[0][::-1] for one in around])[::-1] if is_telling(new[0]) else ""
        after = _shared_words([one[2] for one in around]) if is_telling(new[-1]) else ""
        longer = [one for one in replaced if new in one and one.strip("+( ") in f"{before}{new}{after}"]
        if not (before or after):
            yield new
        elif len(longest := max(longer, key=len)) > len(new) + 1:
            yield longest


def _for_other_entities(constants: Iterable[str]) -> Iterator[str]:
    """Yields what the guard would write for entities that the sample lacks, if it writes others in one way.

    From (email removed) and (phone removed) follows (url removed).
    """
    ways: Counter[tuple[str, str, re.Pattern[str]]] = Counter()
    for constant, names in product(constants, _ENTITY_NAMES):
        if found := names.search(constant):
            ways[constant[: found.start()], constant[found.end() :], names] += 1
    for (before, after, names), count in ways.items():
        if count > 1 and (before or after):
            yield from (before + name + after for name in _ENTITY_NAMES[names])


def _for_any_entity(before: str) -> str:
    """Returns an expression for the start of a frame, in which the name of an entity stands for any other."""
    for names, spelt in _ENTITY_NAMES.items():
        if found := names.search(before):
            return (
                f"{re.escape(before[: found.start()])}(?:{'|'.join(spelt)}){re.escape(before[found.end() :])}"
            )
    return re.escape(before)


def _has_an_end_of(new: str, olds: Collection[str]) -> bool:
    """Tells whether a string starts or ends as most of its values do, and so may have kept that of them."""
    letters, values = letters_of(new), [letters_of(old) for old in olds]
    starts = sum(value[0] == letters[0] for value in values) if is_telling(new[0]) and letters else 0
    ends = sum(value[-1] == letters[-1] for value in values) if is_telling(new[-1]) and letters else 0
    return 3 * max(starts, ends) > 2 * len(values)


def _glued_constants(replaced: Mapping[str, set[str]]) -> Iterator[str]:
    """Yields the constants to which the rest of a word clings, as to the "hidden" of Jhidden and Khidden."""
    olds_of: defaultdict[str, set[str]] = defaultdict(set)
    for new, olds in replaced.items():
        for old in olds:
            start, end = shared_start(new, old), len(new) - shared_end(new, old)
            if _SEVERAL < end - start < len(new):
                olds_of[new[start:end]].add(old)
    for core, olds in olds_of.items():
        wholes = [new for new in replaced if core in new and new.replace(core, "").isalnum()]
        if len(wholes) >= _SEVERAL and _is_constant(core, olds):
            yield core


def _shared_words(strings: Sequence[str]) -> str:
    """Returns the start that all strings share, up to the end of its last whole word."""
    first = strings[0]
    shared = min(shared_start(first, one) for one in strings)
    ends = [word.end() for word in _WORD.finditer(first) if word.end() <= shared]
    return first[: max(ends, default=0)]


def _is_constant(new: str, olds: Iterable[str]) -> bool:
    """Tells whether a string stood in for several values.

    Each of its words must be foreign to two of them.
    """
    values = {tuple(keys_of(old)) for old in olds}
    if len(values) < _SEVERAL or _is_a_repeat(new):
        return False
    return all(sum(not _may_come_from(key, value) for value in values) >= 2 for key in keys_of(new))


def _may_come_from(key: str, value: Sequence[str]) -> bool:
    """Tells whether a word may be a part of a value. A short one must be an end of a word, or initials."""
    if len(key) <= 2:
        has_an_end = any(word.startswith(key) for word in value) or value[-1].endswith(key)
        return has_an_end or (
            key.isalpha() and all(any(word[0] == letter for word in value) for letter in key)
        )
    return key in "".join(value) or key == "".join(word[0] for word in value)


def _is_a_repeat(new: str) -> bool:
    return len(new) > 2 and len(set(new)) == 1


def _repeats(replaced: Mapping[str, set[str]]) -> Iterator[str]:
    """Yields an expression for each character of which the guard writes runs, such as XXXX."""
    values: Counter[str] = Counter()
    for new, olds in replaced.items():
        if _is_a_repeat(new):
            values[new[0]] += len(olds)
    yield from (f"{re.escape(one)}{{3,}}" for one, count in values.items() if count >= _SEVERAL)


def _frames(replaced: Mapping[str, set[str]]) -> Iterator[str]:
    """Yields an expression for each frame whose fillings are counters or tokens."""
    filled: defaultdict[_Frame, list[tuple[str, str]]] = defaultdict(list)
    for new, olds in replaced.items():
        if words := list(_WORD.finditer(new)):
            varying = [word for word in words if any(map(str.isdigit, word[0]))] or words[-1:]
            start, end = varying[0].start(), varying[-1].end()
            if _APART.search(new, start, end):  # it is several placeholders, or a fake
                continue
            filled[_Frame(new[:start], new[end:])] += [(new[start:end], old) for old in olds]
            if (start, end) != (0, len(new)) and _ONE_TOKEN.fullmatch(new):  # its - or _ may be any character
                filled[_Frame("", "")] += [(new, old) for old in olds]
            if numbered := _NUMBERED_WORD.fullmatch(new, start, end):  # such as PERSON1
                filled[_Frame(new[: numbered.end(1)], new[end:])] += [
                    (new[numbered.end(1) : end], old) for old in olds
                ]
    for frame, pairs in sorted(filled.items(), key=lambda one: -len(one[0].before + one[0].after)):
        is_own = _is_constant(f"<{frame.before} {frame.after}>", [old for _, old in pairs])
        if is_own and not _are_telling(pairs) and (filling := _filling(frame, {new for new, _ in pairs})):
            yield _for_any_entity(frame.before) + filling + re.escape(frame.after)


def _are_telling(pairs: Sequence[tuple[str, str]]) -> bool:
    """Tells whether fillings have more of their values than chance would give, as last digits do."""
    much = sum(is_telling_filling(new, old, 4, 3) for new, old in pairs)
    some = sum(
        is_telling_filling(new, old, 1 if len(new) > 2 or new.isalpha() else 2, 1) for new, old in pairs
    )
    return much >= 2 or 2 * some > len(pairs)


def _filling(frame: _Frame, fillings: set[str]) -> str:
    """Returns an expression for the fillings of a frame, or "" if it could not tell where one ends."""
    has_word, is_closed = bool(keys_of(frame.before)), bool(frame.before and frame.after)
    counters = [one for one in fillings if _COUNTER.fullmatch(one)]
    if (has_word or is_closed) and len(counters) >= _MOST * len(fillings):
        return "([0-9]+)"  # it will outgrow the width that it has in the sample
    for alphabet in _ALPHABETS:
        fitting = [one for one in fillings if re.fullmatch(f"[{alphabet}]+", one)]
        if len(fitting) >= max(_SEVERAL, _MOST * len(fillings)):
            break
    else:
        return ""
    size, count = Counter(map(len, sorted(fitting))).most_common(1)[0]
    sizes = {size} if count >= _MOST * len(fitting) else set(map(len, fitting))
    has_digit = any(map(str.isdigit, "".join(fitting)))
    if not (has_word or (has_digit and min(sizes) >= _SHORTEST_TOKEN)):
        return ""
    if not has_word and 2 * sum(bool(_USER_NAME.fullmatch(one)) for one in fitting) > len(fitting):
        return ""  # they are fakes
    apart = _BASE64 if "+" in alphabet else alphabet.rstrip("./:-")
    before, after = "" if frame.before else f"(?<![{apart}])", "" if frame.after else f"(?![{apart}])"
    if is_closed and has_digit:
        return f"([{alphabet}]{{{min(*sizes, _SHORTEST_TOKEN)},{WINDOW}}})"
    if "+" in alphabet and all(
        size % 4 == 0 and size > 16 for size in sizes
    ):  # a cipher text grows with its value
        return f"{before}((?:[{_BASE64}]{{4}}){{4,}}+(?:[{_BASE64}]{{2}}[={_BASE64}]=)?)(?!=){after}"
    if len(sizes) == 1:
        return f"{before}([{alphabet}]{{{sizes.pop()}}}){'' if has_word else after}"
    return "([0-9]+)" if has_word and alphabet == "0-9" else ""


def _own_pieces(exchanges: Sequence[Exchange]) -> frozenset[str]:
    """Returns the pieces that stand elsewhere in the results for several texts that lack them."""
    counts: Counter[str] = Counter()
    for text, returned in exchanges:
        if returned.elsewhere:
            letters = letters_of(text)
            pieces = set(PIECE.findall(" ".join(returned.elsewhere)))
            counts.update(piece for piece in pieces if letters_of(piece) not in letters)
    # The same bytes recur in any list of them, and blanking those would hide the value that it spells.
    recurring = [piece for piece, count in counts.items() if count >= _SEVERAL]
    return frozenset(
        piece for piece in recurring if not re.fullmatch(r"\d{3}|(0x)?[0-9a-f]{2}", letters_of(piece))
    )
