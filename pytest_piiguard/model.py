"""The values that every layer shares. Offsets are code points, end exclusive."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Literal, NamedTuple

Tags = Mapping[str, str]
NO_TAGS: Tags = MappingProxyType({})

Match = Literal["masked", "found", "typed", "exact"]
Range = tuple[int, int]

FALSE_ALARMS = "false_alarms"
PINNED = "pinned"
VALID_RESULTS = "valid_results"
RESULT = "result"
"""The tag that says why what a guard returned for a document is no longer valid."""
LIMITS, REFUSALS, GROWTH = "limits", "refusals", "growth"
"""A corpus, and the two items that only it has."""
UNKNOWN_LANGUAGE = "und"


class Span(NamedTuple):
    """A gold value: text that must not stay visible."""

    start: int
    end: int
    entity: str
    tags: Tags = NO_TAGS


class Negative(NamedTuple):
    """A hard negative: text that looks like PII and is not."""

    start: int
    end: int
    kind: str
    tags: Tags = NO_TAGS


class Prediction(NamedTuple):
    """A span that a detector would mask, under the detector's own label."""

    start: int
    end: int
    label: str
    score: float | None = None


@dataclass(frozen=True, slots=True, repr=False)
class Document:
    """One text of a corpus, with its gold values and hard negatives."""

    id: str
    language: str
    text: str
    spans: tuple[Span, ...] = ()
    negatives: tuple[Negative, ...] = ()
    tags: Tags = field(default_factory=dict)
    private: bool = False
    """The text may hold real PII, so nothing prints or stores it."""
    fingerprint: str = ""
    """Changes when the document is edited. Empty in a frozen corpus, whose version says as much."""
    origin: str = ""
    """The file and line it was read from. Print `shown_origin`."""
    hidden: Mapping[str, str] = field(default_factory=dict)
    """Those of its tags, kinds, ids and file names that give a value away, each with its shape."""
    hidden_id: str = ""
    """The id in its file, if that is not used. An older baseline knows the document by it."""
    hidden_fingerprint: str = ""
    """The fingerprint that goes with `hidden_id`."""
    ignored: tuple[Range, ...] = ()
    """Where its file has values that `labels` ignores. They are scored as clean text."""

    @property
    def language_for_detectors(self) -> str:
        """A built-in region such as "en-GB" is plain English to a detector. A user's own code stays whole."""
        return self.language if self.fingerprint else language_code(self.language)

    @property
    def file(self) -> str:
        return self.origin.rpartition(":")[0]

    @property
    def shown_origin(self) -> str:
        return self.shown(self.file) + self.origin.removeprefix(self.file)

    def shown(self, metadata: str) -> str:
        """A tag, a kind or a file name as it may be printed: only its shape if it gives a value away."""
        return self.hidden.get(metadata, metadata) if self.private else metadata

    def shown_tags(self, tags: Tags) -> Tags:
        if not self.hidden:
            return tags
        return {self.shown(name): self.shown(value) for name, value in tags.items()}

    def __repr__(self) -> str:
        # pytest prints reprs for --showlocals and for failed assertions.
        text = f"<{len(self.text)} characters>" if self.private else repr(self.text)
        return f"Document(id={self.id!r}, language={self.language!r}, text={text})"


class Place(NamedTuple):
    """A stretch of the document with this id."""

    document: str
    start: int
    end: int


class Unit(NamedTuple):
    """One corpus in one language. The detector runs once for all of its items."""

    corpus: str
    language: str

    def __str__(self) -> str:
        return f"{self.corpus} {self.language}"


class ItemKey(NamedTuple):
    """Names a test item. For an item that is no cell, `entity` is the name that its kind gives it."""

    corpus: str
    language: str
    entity: str

    @property
    def unit(self) -> Unit:
        return Unit(self.corpus, self.language)

    @property
    def id(self) -> str:
        """Its name in a report, such as `core::pl::PESEL`."""
        return "::".join(self)

    def prefix(self, depth: int) -> str:
        """The pytest id of its corpus (1), its language (2) or itself (3). A "*" is left out."""
        return "::".join(["piiguard", *(part for part in self[:depth] if part != "*")])

    def __str__(self) -> str:
        return "::".join(("piiguard", *self))


def language_code(text: str) -> str:
    """The plain code of a language: "pl" for "PL", "pl-PL" and "pl_PL"."""
    return plain_name(text.strip().lower().replace("_", "-").partition("-")[0])


def composed(text: str) -> str:
    """With each accent joined to its letter, so that two spellings which look the same are equal."""
    return unicodedata.normalize("NFC", text)


def plain_name(text: str) -> str:
    """Fit for an item's id, which pytest prints as it is and splits at "::"."""
    return "".join(one if one.isprintable() else "_" for one in text).replace("::", "_")
