"""The shape of a language's table.

A list of words is one string, divided by commas. `*` stands for any ending. Letter case and accents
do not matter, and a space also matches `_`, `-` or nothing, as in the name of a field.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from ...text.characters import LETTERS
from ...text.folding import fold


class Proof(Enum):
    """How rarely something else passes an identifier's shape and check."""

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
    entity: str
    shape: str
    """A regular expression for the value in upper case, without separators."""
    proof: Proof
    check: Callable[[str], bool] = bool
    printed: str = ""
    """A regular expression for a grouping that other numbers seldom have."""


@dataclass(frozen=True)
class Language:
    region: str | None = None
    """Whose numbering plan a phone number without a country code follows."""
    identifiers: tuple[Identifier, ...] = ()
    cues: Mapping[str, str] = field(default_factory=dict)
    """The context words of each entity."""
    lookalikes: str = ""
    """Words that announce a number which is not personal."""
    titles: str = ""
    """Words that a name follows directly."""
    titles_after: str = ""
    labels: str = ""
    """Words that a name follows after a colon."""
    stops: str = ""
    """Words that are no part of a name, in a script without capitals."""
    addresses: tuple[str, ...] = ()
    """Regular expressions, with the placeholders of `addresses.PARTS`."""


def any_word(*lists: str) -> str:
    """A regular expression for any whole word of the lists, in folded text."""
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
