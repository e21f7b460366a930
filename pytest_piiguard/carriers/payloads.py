"""Makes a carrier from each data file in `formats/`, for guards that take a dict.

A file `NAME.toml` is `--piiguard-takes=NAME`. Its `payload` is JSON with holes such as `<place>`. Each hole
is a tag, whose table in `[tags]` has a piece of JSON for each of its values, and those pieces may have holes
too. A document's id chooses among a tag's `choices`, and the tags that were reached are its layout.

These stand for more than themselves, and `templates` says how each is filled in and read back:

    "$text"                          the text
    "$boxed"                         the text, which may stand in a tuple or another of Python's containers
    "$key"                           a dict whose only key is the text
    "$numbers"                       a dict with the text's long numbers as integers
    {"$fixed": "user"}               a string that must come back unchanged
    {"$json": ..., "ascii": true}    JSON inside a string
"""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..model import Document, Returned, Tags
from .base import Shipment, pick, travels_as_number, wrong_type
from .containers import CONTAINER
from .data import DataCarrier
from .templates import KEY, NUMBERS, TEXT, Encoded, Fixed, filled, read, read_field, text_in

_FORMATS = Path(__file__).parent / "formats"
HOLE = re.compile(r"<(\w+)>")
_BOXED = "$boxed"
_SLOTS = {"$text": TEXT, "$key": KEY, "$numbers": NUMBERS}


class PayloadCarrier(DataCarrier):
    """Puts a text into nested dicts and lists, as one data file lays them out."""

    def __init__(self, path: Path) -> None:
        table = tomllib.loads(path.read_text("utf-8"))
        self.name, self.tag_names = path.stem, (CONTAINER, *table["tags"])
        self.plainest, self.plainest_is = table["plainest"]["tags"], table["plainest"]["is"]
        self.container_layout = self.plainest if _BOXED in str(table["tags"]) else None
        self._tags, self._payload = table["tags"], table["payload"]
        self._plainest_payload = table["plainest"].get("payload", self._payload)
        self._templates: dict[tuple[tuple[str, str], ...], Any] = {}

    def layout_of_text(self, document: Document) -> Tags:
        chosen: dict[str, str] = {}
        names = HOLE.findall(self._payload)
        for name in names:  # it grows as the chosen pieces bring holes of their own
            tag = self._tags[name]
            takes_numbers = "for_numbers" in tag and travels_as_number(document)
            chosen[name] = tag["for_numbers"] if takes_numbers else pick(document.id, name, tag["choices"])
            piece = self._piece(name, chosen)
            names += HOLE.findall(piece)
            if _BOXED in piece:
                chosen.update(self.container_for(document))
        return {name: chosen[name] for name in self.tag_names if name in chosen}

    def pack_text(self, text: str, layout: Tags) -> Shipment:
        return _shipment(self._template(layout), text, read)

    def pack_field(self, template: dict[str, Any], text: str) -> Shipment:
        # A scrubber may rightly remove the only field, and another then shows that the rest came through.
        return _shipment(template if len(template) > 1 else {"status": "ok", **template}, text, read_field)

    def _piece(self, name: str, layout: Tags) -> str:
        """Returns the JSON for a tag's value. A value with no piece of its own stands for itself."""
        return str(self._tags[name].get(layout[name], layout[name]))

    def _template(self, layout: Tags) -> Any:
        """Returns the template for a layout, with every hole filled. Each is built only once."""
        key = tuple(layout.items())
        if key not in self._templates:
            text = self._plainest_payload if layout == self.plainest else self._payload
            while HOLE.search(text):
                text = HOLE.sub(lambda hole: self._piece(hole[1], layout), text)
            self._templates[key] = with_slots(json.loads(text), layout.get(CONTAINER, ""))
        return self._templates[key]


def payload_carriers() -> list[PayloadCarrier]:
    """Makes the carrier of each file in `formats/`."""
    return [PayloadCarrier(path) for path in sorted(_FORMATS.glob("*.toml"))]


def dict_after(payload: Any, result: Any) -> Any:
    """Returns the dict that a guard has made of a payload, whether it returned one or changed it in place."""
    if result is not None and not isinstance(result, Mapping):
        raise wrong_type(result, "a dict, or None after changing it in place")
    return payload if result is None else result


def _shipment(template: Any, text: str, reader: Callable[[Any, Any], Returned]) -> Shipment:
    payload = filled(template, text)
    return Shipment(payload, lambda result: reader(template, dict_after(payload, result)))


def with_slots(value: Any, container: str = "") -> Any:
    """Turns parsed JSON into a template, in which "$text" and the like are objects of `templates`."""
    if isinstance(value, list):
        return [with_slots(inner, container) for inner in value]
    if not isinstance(value, dict):
        return text_in(container) if value == _BOXED else _SLOTS.get(value, value)
    if "$fixed" in value:
        return Fixed(value["$fixed"])
    if "$json" in value:
        return Encoded(with_slots(value["$json"], container), ascii_only=value.get("ascii", False))
    return {key: with_slots(inner, container) for key, inner in value.items()}
