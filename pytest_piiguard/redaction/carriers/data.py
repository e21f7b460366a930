"""`takes = "json"`: the text stands somewhere in nested dicts and lists, as in an event or a trace."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ...model import Document, Tags
from .base import Carrier, Returned, Shipment, pick, travels_as_number, wrong_type
from .templates import KEY, NUMBERS, TEXT, Encoded, filled, read

PLACES = ("field", "list", "list_in_list", "dict_in_list", "key", "json_string", "repeated")
DEPTHS = ("1", "1", "2", "3", "6", "12", "24")
FIELDS = ("message", "note", "value", "id", "url", "_meta")
"""Guards tend to pass over some names. None of these is one whose whole value a scrubber would drop."""
INDICES = ("0", "0", "2", "2", "30")


class JsonCarrier(Carrier):
    name = "json"
    tag_names = ("place", "depth", "field", "index", "escapes")
    plainest: ClassVar[Tags] = {"place": "field", "depth": "1", "field": "message"}
    plainest_is = "as one string in a dict"

    def layout(self, document: Document) -> Tags:
        id = document.id
        place = "number" if travels_as_number(document) else pick(id, "place", PLACES)
        layout = {"place": place, "depth": pick(id, "depth", DEPTHS), "field": pick(id, "field", FIELDS)}
        if "list" in place:
            layout["index"] = pick(id, "index", INDICES)
        if place == "json_string":
            layout["escapes"] = pick(id, "escapes", ("few", "ascii"))
        return layout

    def pack(self, document: Document, layout: Tags) -> Shipment:
        text = document.text
        template: dict[str, Any] = {layout["field"]: _holder(layout)}
        if layout["place"] == "number":
            template["numbers"] = NUMBERS
        for _ in range(int(layout["depth"]) - 1):
            template = {"data": template}
        if layout != self.plainest:
            template = {"status": "ok", **template, "attempt": 2, "final": True, "parent": None}
        payload = filled(template, text)

        def unpack(result: Any) -> Returned:
            if result is None:  # it was changed in place
                return read(template, payload)
            if not isinstance(result, Mapping):
                raise wrong_type(result, "a dict, or None after changing it in place")
            return read(template, result)

        return Shipment(payload, unpack)


def _holder(layout: Tags) -> Any:
    """What stands in the field."""
    before = ["ok"] * int(layout.get("index", 0))
    holders = {
        "list": [*before, TEXT],
        "list_in_list": [*before, [TEXT]],
        "dict_in_list": [*before, {"text": TEXT}],
        "key": KEY,
        "json_string": Encoded({"text": TEXT}, ascii_only=layout.get("escapes") == "ascii"),
        "repeated": {"old": TEXT, "new": TEXT},
    }
    return holders.get(layout["place"], TEXT)
