"""What every carrier provides.

A carrier needs only a document's id and text, so a corpus without labels travels like any other.
Baselines depend on where each document goes: `tests/redaction/carriers` pins that by a digest.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, ClassVar, NamedTuple, TypeVar

from ...errors import DetectorError
from ...model import Document, Tags

T = TypeVar("T")

_NUMBER = re.compile(r"[1-9](?<![\w.+/=@-].)[0-9]{7,18}(?![\w@]|[./-]\w)")
_MOST_NUMBERS = 8


@dataclass
class Returned:
    """A guard's result, taken apart."""

    texts: list[str] = field(default_factory=list)
    """What stands at each place where the text was put."""
    elsewhere: list[str] = field(default_factory=list)
    """Whatever else in the result may hold a copy of a value."""
    problem: str = ""
    """Why the result is no longer valid, as a tag's value: "broken_json"."""

    def fail(self, problem: str) -> None:
        """The first problem is the cause, and later ones may only follow from it."""
        self.problem = self.problem or problem


class Shipment(NamedTuple):
    """One text, packed."""

    payload: Any
    """What the guard is called with. It may change it."""
    unpack: Callable[[Any], Returned]
    """Takes what the guard returned. A result of a wrong type altogether is a `DetectorError`."""


class Carrier(ABC):
    """One shape of input. Its *layout* for a document is a set of tags, which say all that varies.

    >>> from pytest_piiguard.redaction.carriers import CARRIERS
    >>> carrier = CARRIERS["messages"]
    >>> shipment = carrier.pack(Document("d1", "en", "I am Ann."), carrier.plainest)
    >>> shipment.payload
    [{'role': 'user', 'content': 'I am Ann.'}]
    >>> shipment.unpack([{"role": "user", "content": "I am ***."}]).texts
    ['I am ***.']
    """

    name: ClassVar[str]
    tag_names: ClassVar[tuple[str, ...]]
    """Those of all its tags, the most telling first."""
    plainest: ClassVar[Tags]
    """The layout that any guard of this shape handles."""
    plainest_is: ClassVar[str]
    """The same in words, as in "as one chunk"."""

    @abstractmethod
    def layout(self, document: Document) -> Tags:
        """Chooses how a document travels. The choice is the same on every run."""

    @abstractmethod
    def pack(self, document: Document, layout: Tags) -> Shipment:
        """Builds a new payload on each call."""

    def exchange(self, document: Document, layout: Tags, send: Callable[[Any], Any]) -> Returned:
        """Takes a document through a guard. `send` gives it a payload and returns its result."""
        shipment = self.pack(document, layout)
        return shipment.unpack(send(shipment.payload))

    def function_of(self, guard: Any) -> Callable[..., Any]:
        """What to call with a payload, given the attribute that the user named."""
        if not callable(guard):
            raise DetectorError(f"a {type(guard).__name__} cannot take {self.name}: it must be a function")
        return guard  # type: ignore[no-any-return]

    def on_every_route(self, document: Document) -> list[Document]:
        """A copy for each guard behind this carrier, for a corpus so small that chance would miss one."""
        return [document]

    def tagged(self, document: Document) -> Document:
        """The document with its layout among its tags, so that a failure can name the cause."""
        return replace(document, tags={**document.tags, **self.layout(document)})


def pick(id: str, what: str, choices: Sequence[T]) -> T:
    """One of the choices, by the document's id. Each `what` is chosen independently of the others."""
    digest = sha256(f"{what} {id}".encode(errors="surrogatepass")).digest()
    return choices[int.from_bytes(digest[:4]) % len(choices)]


def numbers_in(text: str) -> list[int]:
    """The long runs of digits that a program might hold as integers: `numbers_in("no. 12345678")`."""
    return [int(digits) for digits in _NUMBER.findall(text)[:_MOST_NUMBERS]]


def travels_as_number(document: Document) -> bool:
    """Few documents have a number, so a large share of those that do is sent this way."""
    return pick(document.id, "number", (True, False, False)) and _NUMBER.search(document.text) is not None


def wrong_type(result: object, wanted: str) -> DetectorError:
    returned = "None" if result is None else f"a {type(result).__name__}"
    return DetectorError(f"it returned {returned}, not {wanted}")
