"""What making probes gives back."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ..model import Range
from ..text.printing import clipped, printable
from .holes import as_shape

if TYPE_CHECKING:
    from .loaded.references import Reference


class Probe(NamedTuple):
    """A made-up text, and what the detector masked in it."""

    text: str
    masked: tuple[Range, ...]
    """Sorted, and without overlaps."""
    origin: str
    """The name of the pattern that it came from, or the label under which a black box masked it."""
    values: tuple[Range, ...] = ()
    """Where the values stand that were drawn from a pattern."""
    start: int = 0
    """What stands before this offset is not pinned."""


class Exclusion(NamedTuple):
    """A way to make a masked neighbour of a loaded text that the detector leaves alone."""

    origin: str
    edit: str
    before: str
    after: str
    """The made-up text on each side of it."""
    following: str
    """If it is not empty, the text stays as it is, and this value after it must be masked."""


class BlindSpot(NamedTuple):
    """A value that is masked, and ordinary ways to write it that are not."""

    value: str
    misses: tuple[str, ...]
    """Such as "in lower case"."""
    origin: str

    def __str__(self) -> str:
        return (
            f"masks `{printable(as_shape(self.value))}` but not {', or '.join(self.misses)} ({self.origin})"
        )


class Trouble(NamedTuple):
    """A text on which the detector hung or raised. It is no probe, since no gate could replay it."""

    text: str
    what: str
    """Such as "hung: no answer in 5 s". An exception's message is not kept: it may quote a loaded word."""
    origin: str

    @property
    def kind(self) -> str:
        """Such as "hung" or "raised ValueError"."""
        return self.what.partition(":")[0]

    def __str__(self) -> str:
        return f"{self.what} on `{printable(clipped(as_shape(self.text), 100))}` ({self.origin})"


class Unparsed(NamedTuple):
    """A pattern from which no text can be made."""

    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


@dataclass
class Findings:
    """The probes of one detector in one language, and what the search for them showed."""

    probes: list[Probe] = field(default_factory=list)
    references: list["Reference"] = field(default_factory=list)
    exclusions: list[Exclusion] = field(default_factory=list)
    blind_spots: list[BlindSpot] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)
    unparsed: list[Unparsed] = field(default_factory=list)
    unprobed: list[tuple[str, str]] = field(default_factory=list)
    """The name and the title of each pattern that got no probe."""
    calls: int = 0
    """How many texts the detector was given."""
    stopped: str = ""
    """Why the search ended early, if it did."""
