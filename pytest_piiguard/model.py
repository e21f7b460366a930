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
from typing import Any, Literal, NamedTuple

from msgspec import Struct, structs

Tags = Mapping[str, str]
NO_TAGS: Tags = MappingProxyType({})

Match = Literal["masked", "found", "typed", "exact"]
Range = tuple[int, int]

FALSE_ALARMS = "false_alarms"
PINNED = "pinned"
VALID_RESULTS = "valid_results"
ROUTES = "routes"
RESULT = "result"
"""This tag says why what a guard returned for a document is no longer valid."""
FIELDS = "fields"
"""This is the name of the corpus whose values only their names give away."""
FIELD = "field"
"""This tag names the field of the user's records in which a value stands."""
SENT_AS = "sent_as"
"""With this tag, a document says how a carrier must send it, as in "stream chunks=at_5 ending=kept"."""
AS_A_FIELD = "field"
"""This follows the carrier's name in that tag, if the text spells out the data that is to be sent."""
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
    """Says why a reply may be a failure and not masking.

    For the first two, only the gold values can tell, since a text that is only a name is rightly answered so.
    """

    ONLY_A_PLACEHOLDER = "only a placeholder"
    """The reply is one placeholder, such as `<PERSON>`."""
    ONLY_UNKNOWN_TAGS = "only unknown tags"
    """The reply is tags that name no entity, such as `[BUSY]`, or is a fake value or nothing."""
    UNRELATED = "unrelated"
    """The reply is some other message. That needs no gold values to settle, and masks nothing."""
    CUT_OFF = "cut off"
    """The reply stops long before the text does. What survives is scored, and the rest counts as masked."""


@dataclass
class Returned:
    """Holds what came out of a guard that returns text or a payload, taken apart."""

    texts: list[str] = field(default_factory=list)
    """This has what stands at each place where the text was put."""
    elsewhere: list[str] = field(default_factory=list)
    """This has whatever else in the result may hold a copy of a value."""
    problem: str = ""
    """This says why the result is no longer valid. It is a tag's value, such as "broken_json"."""
    part: Range | None = None
    """If this is set, only this stretch of the text was sent, as a field. With no `texts`, it was removed."""

    def fail(self, problem: str) -> None:
        """Notes a problem, unless there is one already. Later ones may only follow from the first."""
        self.problem = self.problem or problem


class Edit(NamedTuple):
    """Holds a stretch of a text, and what stands in its place in a guard's reply."""

    start: int
    end: int
    text: str


class Copy(NamedTuple):
    """Marks a stretch that is gone from its place in the reply, and can be read all the same."""

    start: int
    end: int
    how: str
    """This completes "left ..." in a failure, as "as Base64" does."""
    text: str = ""
    """This is the part of a result that gives it away, unless that is what stands in its place."""
    is_faint: bool = False
    """So few characters show it that a random token may have them too."""


class Answer(NamedTuple):
    """Holds all that a detector made of one text. A crash is no answer, but a `DetectorError`."""

    predictions: Sequence[Prediction] = ()
    """These are the stretches that it masked, or that its refusal kept back."""
    refusal: Refusal | None = None
    problem: str = ""
    """This says why a carrier's result is no longer valid, such as "broken_json"."""
    doubt: Doubt | None = None
    returned: Returned | None = None
    """This is what came out of a guard that gives no spans. The gate reads it, and fills in the rest."""
    edits: Sequence[Edit] = ()
    """These turn the text into the guard's reply, so that a failure can show both."""
    copies: Sequence[Copy] = ()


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


HASHES = Policy("hashes", "on")


def with_policies(versions: Mapping[str, str], policies: Sequence[Policy]) -> dict[str, str]:
    """Lists all that a detector ran with under one set of names, as messages and reports show it."""
    named = {name: str(value) for name, value in versions.items()}
    return named | {policy.title: policy.value for policy in policies}


class Payload(NamedTuple):
    """Holds the data in which a stretch of a document travels, where no carrier is to choose a place for it.

    `template` is one of `carriers.templates`. Without one, the text spells its data out, as
    `{"password": "tovaki47"}` does, or else travels as one plain string.
    """

    template: Any = None
    start: int = 0
    end: int = 0


SPELT_OUT = Payload()


class Document(Struct, frozen=True, gc=False):
    """Holds one text of a corpus, with its gold values and hard negatives.

    A run may make millions. A dataclass would take ten times as long, and keep the garbage collector busy.
    """

    id: str
    language: str
    text: str
    spans: tuple[Span, ...] = ()
    negatives: tuple[Negative, ...] = ()
    tags: Tags = NO_TAGS
    private: bool = False
    """If true, the text may hold real PII, so nothing prints or stores it."""
    fingerprint: str = ""
    """This changes when the document is edited. It is empty in a frozen corpus, whose version says that."""
    origin: str = ""
    """This is the file and line that it was read from. To print them, use `shown_origin`."""
    hidden: Mapping[str, str] = NO_TAGS
    """This maps each of its tags, kinds, ids and file names that gives a value away to its shape."""
    hidden_id: str = ""
    """This is the id in its file, if that is not used. An older baseline knows the document by it."""
    hidden_fingerprint: str = ""
    """This is the fingerprint that the document would have under `hidden_id`."""
    ignored: tuple[Range, ...] = ()
    """These are the values in its file that `labels` ignores. They are scored as clean text."""
    payload: Payload | None = None
    """This is set if the document is a field, whose name and place are what is tested."""

    def _replace(self, **changes: Any) -> "Document":
        """Returns a copy with other values in some fields, as a named tuple's method of this name does."""
        return structs.replace(self, **changes)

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
