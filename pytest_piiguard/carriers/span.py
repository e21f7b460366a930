"""Provides `takes = "span"`, which puts the text somewhere in a span of the real OpenTelemetry SDK.

The payload is a dict that describes a span. `span_guards` makes the real span from it, takes that through the
guard, and describes what would be exported in the same way. So `templates` can read the result.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import Any

from ..errors import DetectorError, install_command
from ..model import Document, Returned, Tags
from .base import Shipment, pick, travels_as_number
from .data import DataCarrier
from .templates import NUMBERS, TEXT, filled, flattened, read, read_field, strings_in

KEYS = ("note", "note", "url.full", "db.query.text", "gen_ai.input.messages", "app.comment")
_PLACES = (
    "name", "attribute", "attribute", "array", "event_name", "event_attribute", "exception", "status",
    "resource", "link",
)  # fmt: skip
_OUR_WORDS = {"name", "work", "attributes", "events", "exception", "status", "resource", "links"}
"""Every span has these, so they need not be searched for copies."""
_WITH_A_KEY = ("attribute", "array", "event_attribute", "resource", "link")


class SpanCarrier(DataCarrier):
    """Puts a text into a span's name, attributes, events, exception, status, resource or links."""

    name = "span"
    is_json = False
    tag_names = ("place", "field", "set")
    plainest = MappingProxyType({"place": "attribute", "field": "note", "set": "at_start"})
    plainest_is = "as one attribute of a span"

    def layout_of_text(self, document: Document) -> Tags:
        id = document.id
        layout = {"place": "number" if travels_as_number(document) else pick(id, "place", _PLACES)}
        if layout["place"] in (*_WITH_A_KEY, "number"):
            layout["field"] = pick(id, "field", KEYS)
        if layout["place"] in ("name", "attribute", "array"):
            layout["set"] = pick(id, "set", ("at_start", "later"))
        return layout

    def pack_text(self, text: str, layout: Tags) -> Shipment:
        template = _template(layout)
        span = {**filled(template, text), "is_set_later": layout.get("set") == "later"}
        if layout["place"] == "number":  # an attribute holds at most 64 bits
            span["attributes"] |= {key: one for key, one in filled(NUMBERS, text).items() if one < 2**63}
        reader = _read_exception if layout["place"] == "exception" else partial(read, template)
        return Shipment(span, partial(_unpack, reader))

    def pack_field(self, template: dict[str, Any], text: str) -> Shipment:
        attributes = {"app.status": "ok", **flattened(template)}

        def read_span(span: dict[str, Any]) -> Returned:
            returned = read_field(attributes, span.pop("attributes"))
            returned.elsewhere += strings_in(span)
            return returned

        return Shipment({"attributes": filled(attributes, text)}, partial(_unpack, read_span))

    def function_of(self, guard: Any) -> Callable[..., Any]:
        try:
            from .span_guards import Tracing
        except ModuleNotFoundError:
            raise DetectorError(
                f'takes = "span" needs opentelemetry-sdk\nto install: {install_command("spans")}'
            ) from None
        return Tracing(guard).exported


def _template(layout: Tags) -> dict[str, Any]:
    """Returns the template of those parts of a span that hold the text."""
    attributes = {layout.get("field", ""): TEXT}
    by_place: dict[str, dict[str, Any]] = {
        "name": {"name": TEXT},
        "array": {"attributes": {layout.get("field", ""): ["ok", TEXT]}},
        "event_name": {"events": [{"name": TEXT}]},
        "event_attribute": {"events": [{"name": "saved", "attributes": attributes}]},
        "exception": {"exception": TEXT},
        "status": {"status": TEXT},
        "resource": {"resource": attributes},
        "link": {"links": [attributes]},
    }
    return by_place.get(layout["place"], {"attributes": attributes})


def _read_exception(span: dict[str, Any]) -> Returned:
    """Reads an exception's event, which has the text as its message and once more in its stack trace.

    A guard may remove either of the two.
    """
    returned = Returned()
    for attributes in (event["attributes"] for event in span["events"]):
        attributes.pop("exception.type", None)
        message, trace = (
            attributes.pop("exception.message", None),
            attributes.pop("exception.stacktrace", None),
        )
        if trace:
            trace = str(trace).removeprefix("ValueError: ").removesuffix("\n")
        returned.texts += [str(one) for one in (message, trace) if one]
    returned.elsewhere += strings_in(span)
    return returned if returned.texts else replace(returned, problem="lost_text")


def _unpack(read_span: Callable[[dict[str, Any]], Returned], spans: list[dict[str, Any]]) -> Returned:
    """Reads all that would be exported. A guard may have several exporters, and each one counts."""
    returned = Returned(problem="" if spans else "lost_span")
    for one in map(read_span, spans):
        returned.texts += one.texts
        returned.elsewhere += [string for string in one.elsewhere if string not in _OUR_WORDS]
        returned.fail(one.problem)
    return returned
