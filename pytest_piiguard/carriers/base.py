"""Defines what every carrier provides, and the helpers with which it chooses a layout.

A carrier needs only a document's id and text, so a corpus without labels travels like any other.
Baselines depend on where each document goes: `tests/carriers` pins that by a digest.
"""

import inspect
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeVar

from ..errors import CorpusError, DetectorError
from ..model import AS_A_FIELD, SENT_AS, Document, Returned, Tags

if TYPE_CHECKING:
    from .api_files import Marked

T = TypeVar("T")

_NUMBER = re.compile(r"[1-9](?<![\w.+/=@-].)[0-9]{7,18}(?![\w@]|[./-]\w)")
_MOST_NUMBERS = 8


class Shipment(NamedTuple):
    """Holds a payload with one text in it, and the function that takes the guard's result apart."""

    payload: Any
    """The guard is called with this, and may change it."""
    unpack: Callable[[Any], Returned]
    """This takes what the guard returned. A result of a wrong type altogether is a `DetectorError`."""


class Carrier(ABC):
    """Packs texts into one shape of input.

    Its *layout* for a document is a set of tags, which say all that varies.

    >>> from pytest_piiguard.carriers import CARRIERS
    >>> carrier = CARRIERS["messages"]
    >>> shipment = carrier.pack(Document("d1", "en", "I am Ann."), carrier.plainest)
    >>> shipment.payload
    [{'role': 'user', 'content': 'I am Ann.'}]
    >>> shipment.unpack([{"role": "user", "content": "I am ***."}]).texts
    ['I am ***.']
    """

    name: str
    tag_names: tuple[str, ...]
    """These are the names of all its tags. The one that best explains a failure comes first."""
    plainest: Tags
    """This is the layout that any guard of this shape handles."""
    plainest_is: str
    """This describes the plainest layout in a message, such as "as one chunk"."""
    has_routes = False
    """It has more ways to send a text than a corpus meets, and the item `routes` tries those."""
    restores = False
    """The guard must give a client its own values back, which only a gateway can."""
    is_json = True
    """Its payloads can be written as JSON, so a guard in another language can take them."""

    def layout(self, document: Document) -> Tags:
        """Says how a document travels: as its tag `sent_as` demands of this carrier, or else as chosen."""
        name, _, demanded = document.tags.get(SENT_AS, "").partition(" ")
        if name != self.name or document.payload:
            return self.choose_layout(document)
        try:
            tags = [tag.split("=", 1) for tag in shlex.split(demanded) if tag != AS_A_FIELD]
            layout = dict(tags) or self.plainest
            with suppress(_Packed):
                self.exchange(Document("", document.language, "text"), layout, _stop_at_the_call)
        except (LookupError, ValueError):
            raise CorpusError(
                f"{document.shown_origin}: its tag {SENT_AS} names no layout of {name}"
            ) from None
        return layout

    @abstractmethod
    def choose_layout(self, document: Document) -> Tags:
        """Chooses how a document travels. The choice is the same on every run."""

    @abstractmethod
    def pack(self, document: Document, layout: Tags) -> Shipment:
        """Puts a document's text into a payload. It builds a new one each time, as a guard may change it."""

    def exchange(self, document: Document, layout: Tags, send: Callable[[Any], Any]) -> Returned:
        """Takes a document through a guard. `send` gives it a payload and returns its result."""
        shipment = self.pack(document, layout)
        return shipment.unpack(send(shipment.payload))

    def function_of(self, guard: Any) -> Callable[..., Any]:
        """Returns the function to call with a payload, given the attribute that the user named."""
        if not callable(guard):
            raise DetectorError(f"a {type(guard).__name__} cannot take {self.name}: it must be a function")
        return guard  # type: ignore[no-any-return]

    def with_containers(self, containers: Sequence[str]) -> "Carrier":
        """Returns the carrier that also uses these of Python's containers. Most shapes have room for none."""
        return self

    def on_every_route(self, document: Document) -> list[Document]:
        """Returns a copy of a document for each guard behind this carrier. Most carriers have only one.

        This is for a corpus so small that choosing by chance would miss a guard.
        """
        return [document]

    def every_place(self) -> list[Tags]:
        """Lists a layout for each place of the carrier's APIs."""
        return []

    def streams(self) -> list[Tags]:
        """Lists the layouts in which a text is a stream, so that `chunks` may be set to cut it."""
        return []

    def opaque_places(self) -> list[tuple[Tags, "Marked"]]:
        """Lists the places of images, signatures and ids, which a guard must leave as they are."""
        return []

    def strings_after(self, data: str, layout: Tags, send: Callable[[Any], Any]) -> list[str]:
        """Takes some data through a guard in one of `opaque_places`, and gives all strings that came out."""
        raise NotImplementedError

    def tagged(self, document: Document) -> Document:
        """Returns the document with its layout among its tags, so that a failure can name the cause."""
        return document._replace(tags={**document.tags, **self.layout(document)})


class _Packed(Exception):
    """Ends a trial run of a layout, once it has given a payload."""


def _stop_at_the_call(payload: Any) -> NoReturn:
    raise _Packed


def pick(id: str, what: str, choices: Sequence[T]) -> T:
    """Picks one of the choices by a hash of a document's id.

    `what` names the choice, and each is made independently of the others. To make a choice likelier, list it
    more than once.
    """
    digest = sha256(f"{what} {id}".encode(errors="surrogatepass")).digest()
    return choices[int.from_bytes(digest[:4]) % len(choices)]


def numbers_in(text: str) -> list[int]:
    """Returns the first few long runs of digits in a text, which a program might hold as integers.

    For example, `numbers_in("no. 12345678")` is `[12345678]`.
    """
    return [int(digits) for digits in _NUMBER.findall(text)[:_MOST_NUMBERS]]


def travels_as_number(document: Document) -> bool:
    """Tells whether a document's long numbers are also sent as integers.

    Few documents have such a number, so a large share of those that do, a third, is sent this way.
    """
    return pick(document.id, "number", (True, False, False)) and _NUMBER.search(document.text) is not None


def takes_arguments(function: Any, count: int) -> bool:
    """Tells whether a function can be called with this many positional arguments."""
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True


def wrong_type(result: object, wanted: str) -> DetectorError:
    """Returns the error for a result of the wrong type. It names the type, and never the content."""
    returned = "None" if result is None else f"a {type(result).__name__}"
    return DetectorError(f"it returned {returned}, not {wanted}")
