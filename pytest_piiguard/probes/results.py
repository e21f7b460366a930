"""What making probes gives back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..model import Range
from ..text.printing import clipped, printable


class Probe(NamedTuple):
    """A made-up text, and what the detector masked in it."""

    text: str
    masked: tuple[Range, ...]
    """Sorted, and without overlaps."""
    origin: str
    """The name of the pattern that it came from, or the label under which a black box masked it."""


class BlindSpot(NamedTuple):
    """A value that is masked, and ordinary ways to write it that are not."""

    value: str
    misses: tuple[str, ...]
    """Such as "in lower case"."""
    origin: str

    def __str__(self) -> str:
        return f"masks `{printable(self.value)}` but not {', or '.join(self.misses)} ({self.origin})"


class Trouble(NamedTuple):
    """A text on which the detector hung or raised. It is no probe, since no gate could replay it."""

    text: str
    what: str
    """Such as "hung: no answer in 5 s"."""
    origin: str

    @property
    def kind(self) -> str:
        """Such as "hung" or "raised ValueError"."""
        return self.what.partition(":")[0]

    def __str__(self) -> str:
        return f"{self.what} on `{printable(clipped(self.text, 100))}` ({self.origin})"


class Unparsed(NamedTuple):
    """A pattern from which no text can be made."""

    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


class WordCount(NamedTuple):
    """All that is kept of a deny list, or of a pattern that is a list of words."""

    name: str
    masked: int
    entries: int


@dataclass
class Findings:
    """The probes of one detector in one language, and what the search for them showed."""

    probes: list[Probe] = field(default_factory=list)
    blind_spots: list[BlindSpot] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)
    unparsed: list[Unparsed] = field(default_factory=list)
    unmasked: list[str] = field(default_factory=list)
    """Names of the patterns for which no text was found that the detector masks."""
    word_counts: list[WordCount] = field(default_factory=list)
    calls: int = 0
    """How many texts the detector was given."""
    stopped: str = ""
    """Why the search ended early, if it did."""
