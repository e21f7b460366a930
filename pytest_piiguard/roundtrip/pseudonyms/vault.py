"""Puts placeholders in the place of names, and the names back."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from ...model import Range

_PLACEHOLDER = re.compile(r"<PERSON_\d+>")
_WORD = re.compile(r"\w+")
_REACH = 60
_WORDS = 3

_Context = tuple[str, ...]


class HiddenMention(NamedTuple):
    """Holds the range of a mention in a vault's `history`, and the placeholder that it got."""

    start: int
    end: int
    placeholder: str


@dataclass(frozen=True, repr=False)
class Vault:
    """Holds what restores one text, and any reply to it or to the turns before it."""

    text: str
    masked: str
    forms: dict[_Context, str] = field(default_factory=dict)
    """This maps a placeholder, with up to three words before it, to the form of the name that stood there."""
    history: str = ""
    """This holds every turn up to this one, each with a line end."""
    hidden: tuple[HiddenMention, ...] = ()

    def restore(self, text: str) -> str:
        """Returns the original of the masked text, or a reply with names in place of its placeholders.

        In a reply, a placeholder gets the form that followed the same words, or else its first. An unknown
        placeholder stays as it is.
        """
        if text == self.masked:
            return self.text

        def form(match: re.Match[str]) -> str:
            contexts = _contexts(text, match.start(), match[0])
            known = (self.forms[context] for context in contexts if context in self.forms)
            return next(known, match[0])

        return _PLACEHOLDER.sub(form, text)


def hide(text: str, spans: Sequence[Range], people: Sequence[Hashable], earlier: Vault) -> Vault:
    """Replaces the spans of a text by placeholders, and returns the vault that holds the result.

    `spans` are in order and apart. Those with an equal entry in `people` get one placeholder.

    `people` has an entry for each mention in `earlier.hidden`, and then one for each span.
    """
    known = len(earlier.hidden)
    placeholders = _given_out(earlier.hidden, people[:known])
    spans, people = _whole_names(text, spans, people[known:])
    history = f"{earlier.history}{text}\n"
    taken = {*_PLACEHOLDER.findall(history), *(one.placeholder for one in earlier.hidden)}
    free = (one for number in count(1) if (one := f"<PERSON_{number}>") not in taken)
    forms, hidden, shift = dict(earlier.forms), list(earlier.hidden), len(earlier.history)
    masked, done = "", 0
    for (start, end), person in zip(spans, people, strict=True):
        if person not in placeholders:
            placeholders[person] = next(free)
        masked += text[done:start]
        for context in _contexts(masked, len(masked), placeholders[person]):
            forms.setdefault(context, text[start:end])
        hidden.append(HiddenMention(start + shift, end + shift, placeholders[person]))
        masked += placeholders[person]
        done = end
    return Vault(text, masked + text[done:], forms, history, tuple(hidden))


def _given_out(hidden: Sequence[HiddenMention], people: Sequence[Hashable]) -> dict[Hashable, str]:
    """Maps each person to the placeholder that they got in an earlier turn.

    If a later turn has put a short mention in doubt, the longest mention keeps the placeholder.
    """
    whose = dict(zip(hidden, people, strict=True))
    placeholders: dict[Hashable, str] = {}
    for mention in sorted(hidden, key=lambda one: one.start - one.end):
        if mention.placeholder not in placeholders.values():
            placeholders.setdefault(whose[mention], mention.placeholder)
    return placeholders


def _whole_names(
    text: str, spans: Sequence[Range], people: Sequence[Hashable]
) -> tuple[list[Range], list[Hashable]]:
    """Joins neighbouring spans of one person, and returns the spans with their people.

    A detector may cut a name in two. The same placeholder twice would restore the name twice.
    """
    whole: list[Range] = []
    whose: list[Hashable] = []
    for (start, end), person in zip(spans, people, strict=True):
        if whose[-1:] == [person] and text[whole[-1][1] : start] in ("", " ", "-"):
            whole[-1] = (whole[-1][0], end)
        else:
            whole.append((start, end))
            whose.append(person)
    return whole, whose


def _contexts(text: str, at: int, placeholder: str) -> Iterator[_Context]:
    """Yields the keys of `Vault.forms` for a placeholder at an offset, the longest first."""
    before = _WORD.findall(text[max(at - _REACH, 0) : at].lower())[-_WORDS:]
    return ((*before[first:], placeholder) for first in range(len(before) + 1))
