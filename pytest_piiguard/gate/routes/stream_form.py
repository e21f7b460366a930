"""Tries whether a gateway's streams still have the form that an API's clients expect.

Many clients do without a content type or a last event, so no floor counts these routes. The baseline still
notices when a gateway loses either.
"""

from collections.abc import Iterator
from functools import partial

from ...carriers.api_files import CONTENT, Api
from ...carriers.templates import filled
from ...detectors.gateway.detector import GatewayDetector
from ...detectors.gateway.link import harmless_text
from ...detectors.gateway.routes import route_to
from ...detectors.gateway.wire import Received
from ...model import Tags
from .results import RouteOutcome, RouteResult, attempt


def stream_form_routes(detector: GatewayDetector) -> Iterator[RouteResult]:
    """Yields two routes for each API that the gateway streams."""

    def trial(api: Api, layout: Tags) -> RouteOutcome:
        received = detector.reply_to(harmless_text(), "all is well", layout)
        if layout["stream"] == "content_type":
            is_right = received.content_type.lower().startswith("text/event-stream")
            return RouteOutcome(problem="" if is_right else "the stream is not sent as text/event-stream")
        return RouteOutcome(
            problem="" if _has_its_ending(api, received) else "the stream lacks its last event"
        )

    for name, (api, streams, *_) in detector.carrier.served.items():
        for aspect in ("content_type", "ending") if streams else ():
            layout = {**route_to(name, "stream", api.file.replies[CONTENT]), "stream": aspect}
            outcome = attempt(detector, partial(trial, api, layout), is_private=False)
            yield RouteResult(layout, outcome._replace(is_counted=False))


def _has_its_ending(api: Api, received: Received) -> bool:
    """Tells whether a stream has the data that ends it, or else the type of its template's last event."""
    assert api.file.streaming
    if done := api.file.streaming.done:
        return received.last_data == done
    last = filled(api.places["stream"][api.file.replies[CONTENT]].template[-1], "").get("type", "")
    return any(channel[0] == last for channel in received.channels)
