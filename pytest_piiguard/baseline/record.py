"""Defines what a baseline holds for one item. It is stored data, and knows nothing of a run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from typing import NamedTuple

from ..corpus.base import twin_id
from ..detectors.base import APIS, CONTAINERS_IN_USE, TAKES, TEXT
from ..errors import BaselineError
from ..model import PINNED, Document, Place, Policy, Range, with_policies
from .pins import Pin, Pins, places_of
from .probes import Probes

OWN = "own"
"""This stands in place of a version for a corpus that is not built in, and so may change."""
NEGATIVE, OVERMASKED, FAILED = "negative", "overmasked", "failed"
"""These mark the faults that are no leak: a masked hard negative, other masked clean text, and any other."""


class Fault(NamedTuple):
    """Is one thing that went wrong: a value that leaks or misses the configured match, or a false alarm."""

    document: str
    start: int
    end: int
    visible: tuple[Range, ...] = ()
    """These are the runs of a leaking value that can still be read."""
    missed: bool = False
    """The value is not found, typed or exact, whichever `match` asks for."""
    alarm: str = ""
    """This is empty for a gold value, and otherwise NEGATIVE, OVERMASKED or FAILED."""

    @property
    def place(self) -> Range:
        return self.start, self.end

    @property
    def where(self) -> Place:
        return Place(self.document, self.start, self.end)


class Seen(NamedTuple):
    """Describes one of the user's documents well enough to find it again, and without a word of its text."""

    fingerprint: str
    """This is a digest of the document's shape and labels, so it changes when the document is edited."""
    length: int | None = None
    places: tuple[Range, ...] | None = None
    """The item's values, hard negatives or pins stand here. Format 1 stored neither these nor the length."""
    labels: tuple[str, ...] = ()
    """For pinned text, this has what the detector called each place."""

    @classmethod
    def pinned(cls, fingerprint: str, length: int, pins: Pins) -> "Seen":
        """Describes a text that has no labels by what is masked in it."""
        labels = tuple([pin.label for pin in pins])
        return cls(fingerprint, length, places_of(pins), labels if any(labels) else ())

    @property
    def pins(self) -> Pins:
        pairs = zip(self.places or (), self.labels or repeat(""), strict=False)
        return tuple([Pin(start, end, label) for (start, end), label in pairs])


@dataclass(frozen=True)
class Record:
    """Holds one item's result as it is stored: what the detector ran with, counts, and every fault."""

    corpus: str
    """This is the version of a built-in corpus or a benchmark, and else OWN."""
    match: str
    """This is the `match` setting. A check that does not use it says here what it measures instead."""
    versions: Mapping[str, str] = field(default_factory=dict)
    """These are the versions and the settings that the detector ran with."""
    counts: Mapping[str, int] = field(default_factory=dict)
    faults: tuple[Fault, ...] = ()
    seen: Mapping[str, Seen] = field(default_factory=dict)
    """This has each document by its id, unless the corpus is built in and its version says it all."""
    policies: tuple[Policy, ...] = ()
    probes: Probes | None = None
    configured_in: str = field(default="", compare=False)
    """This names the config file whose gate has the item. It is empty if only flags asked for it."""

    @property
    def takes(self) -> str:
        """Names the carrier that the documents went in."""
        return self.versions.get(TAKES, TEXT)

    @property
    def containers(self) -> tuple[str, ...]:
        """Names the containers of Python's that the carrier used."""
        return tuple(self.versions.get(CONTAINERS_IN_USE, "").replace(",", " ").split())

    @property
    def apis(self) -> tuple[str, ...]:
        """Names the APIs that a gateway was tested in. It is empty if that was only chat."""
        return tuple(filter(None, self.versions.get(APIS, "").split(", ")))

    @property
    def setup(self) -> dict[str, str]:
        """Gives the versions and the policies together, as messages show them."""
        return with_policies(self.versions, self.policies)

    @property
    def is_pinned(self) -> bool:
        """Tells whether it pins text. Then a missing line weakens the gate, where a missing fault cannot."""
        return PINNED in self.counts


class Unsettled(NamedTuple):
    """Is the record of an item that a merge of two branches has left in doubt."""

    message: str
    sides: Sequence[Record]
    """A run must hold against each of these."""
    has_markers: bool
    """If this is false, the record only has fewer faults than its counts say."""


Recorded = Record | Unsettled | BaselineError | None
"""An item's record may be found whole, unsettled or damaged, or be missing."""


def seen_documents(documents: Iterable[Document], places: Mapping[str, Sequence[Range]]) -> dict[str, Seen]:
    """Describes labelled documents for a record. `places` has each one's values or hard negatives."""
    own = sorted((document for document in documents if document.fingerprint), key=attrgetter("id"))
    return {one.id: Seen(one.fingerprint, len(one.text), tuple(places.get(one.id, ()))) for one in own}


class Numbered(Mapping[str, Seen]):
    """Names texts that have no id after their fingerprint, and numbers those that share one.

    A log may have a million lines, and as a rule only their order is needed. So the ids are made on demand.
    """

    def __init__(self, texts: Iterable[Seen]) -> None:
        self._texts = list(texts)

    @cached_property
    def _by_id(self) -> dict[str, Seen]:
        ranks: Counter[str] = Counter()
        return {next_id(seen.fingerprint, ranks): seen for seen in self._texts}

    def __getitem__(self, id: str) -> Seen:
        return self._by_id[id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_id)

    def __len__(self) -> int:
        return len(self._texts)

    def __eq__(self, other: object) -> bool:
        return (isinstance(other, Numbered) and self._texts == other._texts) or super().__eq__(other)

    def values(self) -> Sequence[Seen]:  # type: ignore[override]
        return self._texts


def next_id(fingerprint: str, ranks: Counter[str]) -> str:
    """Counts one more text with this fingerprint, and gives its id."""
    rank = ranks[fingerprint] = ranks.get(fingerprint, 0) + 1
    return twin_id(fingerprint, rank)
