"""Defines the values that every layer shares.

A `Document` is a text with its gold values (`Span`) and its hard negatives (`Negative`). A detector gives an
`Answer` for each document, which holds its `Prediction`s. `Unit` and `ItemKey` name the parts of a run.

All offsets count code points, and the end of a range is exclusive.
"""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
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
"""This tag says why what a guard returned for a document is no longer valid."""
LIMITS, REFUSALS, GROWTH = "limits", "refusals", "growth"
"""These are the names of a corpus, and of the two items that only it has."""
UNKNOWN_LANGUAGE = "und"


class Span(NamedTuple):
    """Marks a gold value, which is a stretch of text that must not stay visible."""

    start: int
    end: int
    entity: str
    tags: Tags = NO_TAGS


class Negative(NamedTuple):
    """Marks a hard negative, which is a stretch of text that looks like PII and is not."""

    start: int
    end: int
    kind: str
    tags: Tags = NO_TAGS


class Prediction(NamedTuple):
    """Marks a stretch that a detector would mask, under the detector's own label."""

    start: int
    end: int
    label: str
    score: float | None = None


class Refusal(Enum):
    """Says why a guard gave its configured refusal in place of a result."""

    BLOCKED = "blocked"
    """The guard found PII, and let nothing through."""
    TOO_LONG = "too long"
    """The guard cannot scan so long a text."""


class Doubt(Enum):
    """Says why a reply with no word of the text may be a failure and not masking.

    Only the gold values can tell, since a text that is nothing but a name is rightly answered so.
    """

    ONLY_A_PLACEHOLDER = "only a placeholder"
    """The reply is one placeholder, such as `<PERSON>`."""
    ONLY_UNKNOWN_TAGS = "only unknown tags"
    """The reply is tags that name no entity, such as `[BUSY]`."""


class Answer(NamedTuple):
    """Holds all that a detector made of one text. A crash is no answer, but a `DetectorError`."""

    predictions: Sequence[Prediction] = ()
    """These are the stretches that it masked, or that its refusal kept back."""
    refusal: Refusal | None = None
    problem: str = ""
    """This says why a carrier's result is no longer valid, such as "broken_json"."""
    doubt: Doubt | None = None


class Policy(NamedTuple):
    """Names a setting that makes the gate easier to pass, such as leaving a card's last four digits."""

    name: str
    value: str
    entity: str = ""
    """The policy holds only for this entity. If it is empty, the policy holds for all."""

    @property
    def title(self) -> str:
        """Returns its name in messages and reports, such as "policy last_four of CREDIT_CARD"."""
        return f"policy {self.name} of {self.entity}" if self.entity else f"policy {self.name}"


def with_policies(versions: Mapping[str, str], policies: Sequence[Policy]) -> dict[str, str]:
    """Lists all that a detector ran with under one set of names, as messages and reports show it."""
    named = {name: str(value) for name, value in versions.items()}
    return named | {policy.title: policy.value for policy in policies}


@dataclass(frozen=True, slots=True, repr=False)
class Document:
    """Holds one text of a corpus, with its gold values and hard negatives."""

    id: str
    language: str
    text: str
    spans: tuple[Span, ...] = ()
    negatives: tuple[Negative, ...] = ()
    tags: Tags = field(default_factory=dict)
    private: bool = False
    """If true, the text may hold real PII, so nothing prints or stores it."""
    fingerprint: str = ""
    """This changes when the document is edited. It is empty in a frozen corpus, whose version says that."""
    origin: str = ""
    """This is the file and line that it was read from. To print them, use `shown_origin`."""
    hidden: Mapping[str, str] = field(default_factory=dict)
    """This maps each of its tags, kinds, ids and file names that gives a value away to its shape."""
    hidden_id: str = ""
    """This is the id in its file, if that is not used. An older baseline knows the document by it."""
    hidden_fingerprint: str = ""
    """This is the fingerprint that the document would have under `hidden_id`."""
    ignored: tuple[Range, ...] = ()
    """These are the values in its file that `labels` ignores. They are scored as clean text."""

    @property
    def language_for_detectors(self) -> str:
        """Returns the language that a detector is told.

        A built-in region such as "en-GB" becomes plain "en". The code in a user's own corpus stays whole.
        """
        return self.language if self.fingerprint else language_code(self.language)

    @property
    def file(self) -> str:
        """Returns the name of the file that the document was read from, without the line."""
        return self.origin.rpartition(":")[0]

    @property
    def shown_origin(self) -> str:
        """Returns the file and line as they may be printed."""
        return self.shown(self.file) + self.origin.removeprefix(self.file)

    def shown(self, metadata: str) -> str:
        """Returns a tag, a kind or a file name for printing: only its shape if it gives a value away."""
        return self.hidden.get(metadata, metadata) if self.private else metadata

    def shown_tags(self, tags: Tags) -> Tags:
        """Returns tags as they may be printed, with `shown` applied to each name and value."""
        if not self.hidden:
            return tags
        return {self.shown(name): self.shown(value) for name, value in tags.items()}

    def __repr__(self) -> str:
        # pytest prints reprs for --showlocals and for failed assertions.
        text = f"<{len(self.text)} characters>" if self.private else repr(self.text)
        return f"Document(id={self.id!r}, language={self.language!r}, text={text})"


class Place(NamedTuple):
    """Points to a stretch of the document with this id."""

    document: str
    start: int
    end: int


class Unit(NamedTuple):
    """Names one corpus in one language. The detector runs once for all of its items."""

    corpus: str
    language: str

    def __str__(self) -> str:
        return f"{self.corpus} {self.language}"


class ItemKey(NamedTuple):
    """Names a test item by its corpus, its language and its entity.

    An item that tests no single entity has the name of its check in that place, such as "false_alarms".
    """

    corpus: str
    language: str
    entity: str

    @property
    def unit(self) -> Unit:
        return Unit(self.corpus, self.language)

    @property
    def id(self) -> str:
        """Returns its name in a report, such as `core::pl::PESEL`."""
        return "::".join(self)

    def prefix(self, depth: int) -> str:
        """Returns the pytest id of its corpus (depth 1), its language (2) or itself (3), without any "*"."""
        return "::".join(["piiguard", *(part for part in self[:depth] if part != "*")])

    def __str__(self) -> str:
        return "::".join(("piiguard", *self))


def language_tag(text: str) -> str:
    """Spells a language and its region in one way: `language_tag(" pt_BR")` is `"pt-br"`."""
    return text.strip().lower().replace("_", "-")


def language_code(text: str) -> str:
    """Returns the plain code of a language, which is "pl" for "PL", "pl-PL" and "pl_PL"."""
    return plain_name(language_tag(text).partition("-")[0])


def composed(text: str) -> str:
    """Joins each accent to its letter, so that two spellings which look the same are equal."""
    return unicodedata.normalize("NFC", text)


def plain_name(text: str) -> str:
    """Makes a text fit for an item's id, which pytest prints as it is and splits at "::"."""
    return "".join(one if one.isprintable() else "_" for one in text).replace("::", "_")
