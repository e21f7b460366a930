"""Defines what the search for probes returns: `SearchResult`, and the things that it lists."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ..model import Range
from ..text.printing import clipped, printable
from .holes import as_shape

if TYPE_CHECKING:
    from .loaded.references import Reference


class Probe(NamedTuple):
    """Holds a made-up text, and what the detector masked in it."""

    text: str
    masked: tuple[Range, ...]
    """These stretches were masked. They are sorted, and do not overlap."""
    origin: str
    """This is the name of the pattern that it came from, or the label under which a black box masked it."""
    values: tuple[Range, ...] = ()
    """The values that were drawn from a pattern stand at these offsets."""
    start: int = 0
    """What stands before this offset is not pinned."""


class ExclusionProbe(NamedTuple):
    """Describes how to make a masked neighbour of a loaded text that the detector leaves alone.

    The neighbour itself would give the loaded text away, so only the edit that makes it is stored.
    """

    origin: str
    edit: str
    """This names the edit, such as "longer at the end"."""
    before: str
    after: str
    """`before` and `after` are the made-up text on each side of the neighbour."""
    following: str
    """If this is not empty, the loaded text is not edited, and this value after it must be masked."""


class BlindSpot(NamedTuple):
    """Holds a value that the detector masks, and the ordinary ways to write it that it does not mask."""

    value: str
    misses: tuple[str, ...]
    """Each is a phrase for the report, such as "in lower case"."""
    origin: str

    def __str__(self) -> str:
        return (
            f"masks `{printable(as_shape(self.value))}` but not {', or '.join(self.misses)} ({self.origin})"
        )


class Trouble(NamedTuple):
    """Holds a text on which the detector hung or raised. It is no probe, since no gate could replay it."""

    text: str
    what: str
    """This says what happened, such as "hung: no answer in 5 s".

    An exception's message is not kept, since it may quote a loaded word.
    """
    origin: str

    @property
    def kind(self) -> str:
        """Returns what happened without its details, such as "hung" or "raised ValueError"."""
        return self.what.partition(":")[0]

    def __str__(self) -> str:
        return f"{self.what} on `{printable(clipped(as_shape(self.text), 100))}` ({self.origin})"


class Unparsed(NamedTuple):
    """Names a pattern that could not be parsed, so that no text can be made from it."""

    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


@dataclass
class SearchResult:
    """Holds the probes of one detector in one language, and what else the search for them showed."""

    probes: list[Probe] = field(default_factory=list)
    references: list["Reference"] = field(default_factory=list)
    exclusions: list[ExclusionProbe] = field(default_factory=list)
    blind_spots: list[BlindSpot] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)
    unparsed: list[Unparsed] = field(default_factory=list)
    unprobed: list[tuple[str, str]] = field(default_factory=list)
    """This lists the name and the title of each pattern that got no probe."""
    calls: int = 0
    """The detector was given this many texts."""
    stopped: str = ""
    """This says why the search ended early. It is empty if the search ran to its end."""
