"""Defines what a language's table holds, and reads the words around a number by it.

In a table, a list of words is one string, divided by commas. `*` stands for any ending. Letter case and
accents do not matter, and a space also matches `_`, `-` or nothing, as in the name of a field.

`ContextWords` decides what those words say about a number. It reads a fixed distance, so time stays linear.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from ...text.characters import LETTERS
from ...text.folding import fold

_BEFORE, _AFTER, _NEXT_TO = 80, 40, 32

_NUMBER = re.compile(r"\d(?:[ ./-]?\d){3}")
# A full stop after a short word is taken for an abbreviation: "tel. Anny", "Nr. 5".
_NEW_TOPIC = re.compile(r"\d{3}|[!?;।。؟]|\w{5}\.\s|\n\s*\n")
_CLAUSE_END = re.compile(r"[\d,.!?;।。؟\n]")
_OWN_VALUE = re.compile(r"[^\d,!?;।。؟\n)]{0,20}\d")


class Certainty(Enum):
    """Says what evidence an identifier needs, by how rarely something else passes its shape and check."""

    CERTAIN = auto()
    """It counts wherever it stands."""
    STRONG = auto()
    """It counts unless the words before it call it something else."""
    WEAK = auto()
    """It needs a context word, its printed grouping, or the option `bare`."""
    SHAPE = auto()
    """It has no checksum, so it needs a context word or its printed grouping."""


@dataclass(frozen=True)
class Identifier:
    """Describes one kind of identifier: its entity, its shape and its check."""

    entity: str
    shape: str
    """This is a regular expression for the value in upper case, without separators."""
    certainty: Certainty
    check: Callable[[str], bool] = bool
    printed: str = ""
    """This is a regular expression for a grouping that other numbers seldom have."""


@dataclass(frozen=True)
class Language:
    """Holds all that the rules know about one language."""

    region: str | None = None
    """A phone number without a country code follows the numbering plan of this region."""
    identifiers: tuple[Identifier, ...] = ()
    cues: Mapping[str, str] = field(default_factory=dict)
    """This maps each entity to its context words."""
    lookalikes: str = ""
    """These words announce a number that is not personal."""
    titles: str = ""
    """A name follows these words directly."""
    titles_after: str = ""
    """These words follow a name directly."""
    labels: str = ""
    """A name follows these words after a colon."""
    stops: str = ""
    """These words are no part of a name, in a script without capitals."""
    addresses: tuple[str, ...] = ()
    """These are regular expressions for street addresses, with the placeholders of `words.ADDRESS_PARTS`."""


def any_word(*lists: str) -> str:
    """Returns a regular expression for any whole word of the lists, in folded text."""
    words = {word.strip() for word in fold(",".join(lists)).split(",")} - {""}
    spaced, unspaced = [], []
    for word in sorted(words, key=lambda word: (-len(word), word)):
        pattern = re.escape(word).replace(r"\*", f"[{LETTERS}]{{0,12}}").replace(r"\ ", "[ _-]?")
        if re.match(f"[{LETTERS}]", word):
            spaced.append(pattern)
        else:
            unspaced.append(pattern)
    # A change to upper case also divides words, as in customerPhoneNumber.
    edge = "(?<=[a-z])(?=[A-Z])"
    start, end = f"(?:(?<![{LETTERS}])|{edge})", f"(?:(?![{LETTERS}])|(?<![{LETTERS}])|{edge})"
    choices = [f"{start}(?i:{'|'.join(spaced)}){end}"] if spaced else []
    return f"(?:{'|'.join(choices + unspaced) or '(?!)'})"


class ContextWords:
    """Decides what the words around a number say about it."""

    def __init__(self, tables: Sequence[Language]) -> None:
        self._tables = tables
        self._cues = {}
        for entity in set().union(*(table.cues for table in tables)):
            self._cues[entity] = re.compile(any_word(*(table.cues.get(entity, "") for table in tables)))

    @cached_property
    def _lookalikes(self) -> re.Pattern[str]:
        return re.compile(any_word(*(table.lookalikes for table in self._tables)))

    def distance(self, entity: str, text: str, start: int, end: int, *, checked: bool) -> int | None:
        """Returns how far off a context word is that speaks of this value, or None if there is none.

        A word reaches over other numbers, as in a list, only to a value that passed a check. A word after the
        value counts as farther off than any before it.
        """
        cues = self._cues[entity]
        if cue := _last(cues, text, start - _BEFORE, start):
            contradiction = self._contradiction(entity, text, cue.end(), start)
            if checked:
                holds = not contradiction or not _NEW_TOPIC.search(text, cue.end(), contradiction.start())
            else:
                holds = not contradiction and not _NUMBER.search(text, cue.end(), start)
            if holds:
                return start - cue.end()
        cue = cues.search(text, end, end + _AFTER)
        if cue and not _CLAUSE_END.search(text, end, cue.start()) and not _OWN_VALUE.match(text, cue.end()):
            return None if self.denies(entity, text, start) else _BEFORE + cue.start() - end
        return None

    def denies(self, entity: str, text: str, start: int) -> bool:
        """Tells whether the words just before a value call it an order number, a phone number or the like."""
        contradiction = self._contradiction(entity, text, start - _NEXT_TO, start)
        return contradiction is not None and not _NEW_TOPIC.search(text, contradiction.end(), start)

    def _contradiction(self, entity: str, text: str, start: int, end: int) -> re.Match[str] | None:
        """Returns the last word in a range that announces another kind of number than this entity."""
        contradiction = _last(self._lookalikes, text, start, end)
        if entity == "PHONE":
            return contradiction
        return (
            _last(self._cues["PHONE"], text, contradiction.end() if contradiction else start, end)
            or contradiction
        )


def _last(pattern: re.Pattern[str], text: str, start: int, end: int) -> re.Match[str] | None:
    """Returns the last match of a pattern in a range of the text."""
    matches = list(pattern.finditer(text, max(start, 0), end))
    return matches[-1] if matches else None
