"""Defines what the carriers of structured data share: dicts, log records, tables and spans.

They differ from the others in two ways. A document that is a field, such as one of `fields`, travels under
its own name and in its own place. And some of them put texts into Python's containers, as far as a guard
accepts those.
"""

from abc import abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Any, Self

from ..model import NO_TAGS, Document, Returned, Tags
from .base import Carrier, Shipment, pick
from .containers import CONTAINER, CONTAINERS
from .literals import payload_of
from .templates import with_only

_SOMETIMES = (*CONTAINERS, *[""] * len(CONTAINERS))
"""Half of the texts that could travel in a container do."""


class DataCarrier(Carrier):
    """Packs texts and fields into one shape of structured data."""

    containers: Sequence[str] = ()
    """These of `containers.CONTAINERS` are in use."""
    container_layout: Tags | None = None
    """A container is tried in this layout. It is None if the shape has no room for any."""

    @abstractmethod
    def layout_of_text(self, document: Document) -> Tags:
        """Chooses how a document travels that is no field."""

    @abstractmethod
    def pack_text(self, text: str, layout: Tags) -> Shipment:
        """Puts a text into a payload of a layout."""

    @abstractmethod
    def pack_field(self, template: dict[str, Any], text: str) -> Shipment:
        """Puts a text into its own template, and that into a payload."""

    def choose_layout(self, document: Document) -> Tags:
        """Chooses how a document travels. A field has no layout, since its own tags say where it stands."""
        return NO_TAGS if document.payload else self.layout_of_text(document)

    def pack(self, document: Document, layout: Tags) -> Shipment:
        if layout or not (own := payload_of(document)):
            return self.pack_text(document.text, layout or self.plainest)
        template, start, end = own
        shipment = self.pack_field(with_only(self.containers, template), document.text[start:end])

        def unpack(result: Any) -> Returned:
            returned = shipment.unpack(result)
            returned.part = start, end
            return returned

        return Shipment(shipment.payload, unpack)

    def with_containers(self, containers: Sequence[str]) -> Self:
        """Returns the same carrier with these containers in use, if its shape has room for any."""
        carrier = copy(self)
        carrier.containers = containers if self.container_layout else ()
        return carrier

    def container_for(self, document: Document) -> Tags:
        """Picks a container for a document, and returns its tag. Many documents get none.

        Which are in use plays no part in the choice, so giving one up moves no document of another.
        """
        container = pick(document.id, CONTAINER, _SOMETIMES) if self.containers else ""
        return {CONTAINER: container} if container in self.containers else {}
