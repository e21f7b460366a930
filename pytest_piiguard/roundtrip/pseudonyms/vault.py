"""Puts placeholders in the place of names, and the names back."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from ...model import Range

_PLACEHOLDER = re.compile(r"<PERSON_\d+>")
_WORD = re.compile(r"\w+")
_REACH = 60
_WORDS = 3

_Context = tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Vault:
    """What restores one text, and any reply to it."""

    text: str
    masked: str
    forms: dict[_Context, str] = field(default_factory=dict)
    """By a placeholder and up to three words before it."""

    def restore(self, text: str) -> str:
        """In a reply, a placeholder gets the form that followed the same words, or else its first."""
        if text == self.masked:
            return self.text

        def form(match: re.Match[str]) -> str:
            known = (self.forms[context] for context in _contexts(match) if context in self.forms)
            return next(known, match[0])

        return _PLACEHOLDER.sub(form, text)


def hide(text: str, spans: Sequence[Range], people: Sequence[Hashable]) -> Vault:
    """`spans` are in order and apart. Those with an equal entry in `people` get one placeholder."""
    spans, people = _whole_names(text, spans, people)
    taken = set(_PLACEHOLDER.findall(text))
    free = (one for number in count(1) if (one := f"<PERSON_{number}>") not in taken)
    placeholders = dict(zip(dict.fromkeys(people), free, strict=False))
    pieces, done = [], 0
    for (start, end), person in zip(spans, people, strict=True):
        pieces += [text[done:start], placeholders[person]]
        done = end
    vault = Vault(text, "".join(pieces) + text[done:])
    ours = (match for match in _PLACEHOLDER.finditer(vault.masked) if match[0] not in taken)
    for match, (start, end) in zip(ours, spans, strict=True):
        for context in _contexts(match):
            vault.forms.setdefault(context, text[start:end])
    return vault


def _whole_names(
    text: str, spans: Sequence[Range], people: Sequence[Hashable]
) -> tuple[list[Range], list[Hashable]]:
    """A detector may cut a name in two. The same placeholder twice would restore the name twice."""
    whole: list[Range] = []
    whose: list[Hashable] = []
    for (start, end), person in zip(spans, people, strict=True):
        if whose[-1:] == [person] and text[whole[-1][1] : start] in ("", " ", "-"):
            whole[-1] = (whole[-1][0], end)
        else:
            whole.append((start, end))
            whose.append(person)
    return whole, whose


def _contexts(match: re.Match[str]) -> Iterator[_Context]:
    """The longest first, down to the placeholder alone."""
    before = _WORD.findall(match.string[max(match.start() - _REACH, 0) : match.start()].lower())[-_WORDS:]
    return ((*before[first:], match[0]) for first in range(len(before) + 1))
